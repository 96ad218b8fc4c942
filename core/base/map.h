/* A map from 64-bit keys to 32-bit values. It starts zeroed. */
#ifndef PT_BASE_MAP_H
#define PT_BASE_MAP_H

#include "core/base/array.h"
#include "core/base/index.h"

typedef struct {
    uint64_t key;
    uint32_t value;
} pt_map_entry;

typedef struct {
    PT_ARRAY(pt_map_entry) entries; /* in order of arrival */
    pt_index index;
    uint32_t latest; /* the entry that pt_map_at gave last */
} pt_map;

static inline uint64_t pt_pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

/* The key's value, which is 0 for an absent key. */
uint32_t pt_map_get(const pt_map *map, uint64_t key);

/* Where the key's value is kept, until the next call; 0 at first. NULL when memory runs out. */
uint32_t *pt_map_at(pt_map *map, uint64_t key);

bool pt_map_put(pt_map *map, uint64_t key, uint32_t value);
void pt_map_free(pt_map *map);

#endif
