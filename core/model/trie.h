/* Lists of names that share their beginnings: scopes, call stacks and the rows of a view. */
#ifndef PT_MODEL_TRIE_H
#define PT_MODEL_TRIE_H

#include "core/base/strings.h"

/* A list of names, as an entry of a trie. 0 is the empty list; a parent's id is the smaller. */
typedef uint32_t pt_path;
typedef struct {
    pt_path parent;
    pt_str name;
} pt_path_entry;
typedef PT_ARRAY(pt_path_entry) pt_path_list;

/* What finds an entry's children while a list grows. Most entries are their parent's first child
 * (a deep stack) or the first of their name (a million siblings). Those are remembered directly,
 * and only the others are hashed. */
typedef struct {
    pt_ids first_child, first_of_name;
    pt_index others;
} pt_trie;

/* Gives an empty `list` its root. False when memory runs out. */
bool pt_trie_start(pt_trie *trie, pt_path_list *list, pt_str root_name);

/* The child of `parent` called `name`, added if new. 0 when memory runs out. */
pt_path pt_trie_child(pt_trie *trie, pt_path_list *list, pt_path parent, pt_str name);

/* Spares a large list the copying as it grows. False when memory runs out. */
bool pt_trie_reserve(pt_trie *trie, pt_path_list *list, size_t paths, size_t names);

/* Leaves the list. */
void pt_trie_free(pt_trie *trie);

#endif
