/* The one hash table: it finds the ids of items that its owner stores and compares.
 *
 *     if (!pt_index_reserve(&index)) fail;
 *     pt_probe probe = pt_index_probe(&index, pt_hash_word(index.key, word));
 *     for (uint32_t id; (id = pt_index_next(&index, &probe)) != 0;)
 *         if (items[id] == word) return id;
 *     pt_index_insert(&index, &probe, new_id);
 */
#ifndef PT_BASE_INDEX_H
#define PT_BASE_INDEX_H

#include "core/base/hash.h"

typedef struct {
    uint32_t hash, id; /* id 0 marks a free slot */
} pt_slot;

/* Starts zeroed. It can be probed once pt_index_reserve has succeeded. */
typedef struct {
    pt_slot *slots;
    uint32_t mask, room;
    pt_hash_key key;
} pt_index;

typedef struct {
    uint32_t hash, at;
} pt_probe;

/* Makes room for `extra` more ids at once. False when memory runs out. */
bool pt_index_grow(pt_index *index, size_t extra);

static inline bool pt_index_reserve(pt_index *index)
{
    return index->room > 0 || pt_index_grow(index, 1);
}

static inline pt_probe pt_index_probe(const pt_index *index, uint32_t hash)
{
    return (pt_probe){hash, hash & index->mask};
}

/* The next id with the probe's hash, or 0 at the end. */
static inline uint32_t pt_index_next(const pt_index *index, pt_probe *probe)
{
    for (;;) {
        const pt_slot slot = index->slots[probe->at];
        if (slot.id == 0)
            return 0;
        probe->at = (probe->at + 1) & index->mask;
        if (slot.hash == probe->hash)
            return slot.id;
    }
}

/* `probe` must have reached its end, with no other change to the index since it began. */
static inline void pt_index_insert(pt_index *index, const pt_probe *probe, uint32_t id)
{
    index->slots[probe->at] = (pt_slot){probe->hash, id};
    index->room--;
}

void pt_index_free(pt_index *index);

#endif
