#include "core/model/trie.h"

#include "core/base/map.h"

static pt_path append(pt_trie *trie, pt_path_list *list, pt_path_entry entry)
{
    if (!PT_RESERVE(*list, 1) || !PT_PUSH(trie->first_child, 0))
        return 0;
    const pt_path added = (pt_path)list->count++;
    list->items[added] = entry;
    if (trie->first_child.items[entry.parent] == 0)
        trie->first_child.items[entry.parent] = added;
    if (trie->first_of_name.items[entry.name] == 0)
        trie->first_of_name.items[entry.name] = added;
    return added;
}

bool pt_trie_reserve(pt_trie *trie, pt_path_list *list, size_t paths, size_t names)
{
    return PT_RESERVE(*list, paths) && PT_RESERVE(trie->first_child, paths) &&
           pt_ids_extend(&trie->first_of_name, names);
}

bool pt_trie_start(pt_trie *trie, pt_path_list *list, pt_str root_name)
{
    if (pt_ids_extend(&trie->first_of_name, (size_t)root_name + 1))
        append(trie, list, (pt_path_entry){0, root_name});
    return list->count == 1;
}

pt_path pt_trie_child(pt_trie *trie, pt_path_list *list, pt_path parent, pt_str name)
{
    pt_path child = trie->first_child.items[parent];
    if (child && list->items[child].name == name)
        return child;
    if (name >= trie->first_of_name.count && !pt_ids_extend(&trie->first_of_name, (size_t)name + 1))
        return 0;
    const pt_path namesake = trie->first_of_name.items[name];
    if (child == 0 || namesake == 0)
        return append(trie, list, (pt_path_entry){parent, name});
    if (list->items[namesake].parent == parent)
        return namesake;

    pt_index *others = &trie->others;
    if (!pt_index_reserve(others))
        return 0;
    pt_probe probe = pt_index_probe(others, pt_hash_word(others->key, pt_pair(parent, name)));
    while ((child = pt_index_next(others, &probe)) != 0)
        if (list->items[child].parent == parent && list->items[child].name == name)
            return child;
    child = append(trie, list, (pt_path_entry){parent, name});
    if (child)
        pt_index_insert(others, &probe, child);
    return child;
}

void pt_trie_free(pt_trie *trie)
{
    free(trie->first_child.items);
    free(trie->first_of_name.items);
    pt_index_free(&trie->others);
    *trie = (pt_trie){0};
}
