#include "core/base/map.h"

static pt_map_entry *find(const pt_map *map, uint64_t key, pt_probe *probe)
{
    *probe = pt_index_probe(&map->index, pt_hash_word(map->index.key, key));
    for (uint32_t id; (id = pt_index_next(&map->index, probe)) != 0;)
        if (map->entries.items[id - 1].key == key)
            return &map->entries.items[id - 1];
    return NULL;
}

uint32_t pt_map_get(const pt_map *map, uint64_t key)
{
    pt_probe probe;
    const pt_map_entry *entry = map->entries.count ? find(map, key, &probe) : NULL;
    return entry ? entry->value : 0;
}

static __attribute__((noinline)) uint32_t *find_or_add(pt_map *map, uint64_t key)
{
    if (!pt_index_reserve(&map->index))
        return NULL;
    pt_probe probe;
    pt_map_entry *entry = find(map, key, &probe);
    if (!entry) {
        if (!PT_PUSH(map->entries, (pt_map_entry){key, 0}))
            return NULL;
        pt_index_insert(&map->index, &probe, (uint32_t)map->entries.count);
        entry = &PT_LAST(map->entries);
    }
    map->latest = (uint32_t)(entry - map->entries.items);
    return &entry->value;
}

/* A key is often asked for again, and the steps of a job ask for theirs in the same order. */
uint32_t *pt_map_at(pt_map *map, uint64_t key)
{
    for (size_t at = map->latest; at < map->entries.count && at <= map->latest + 1; at++) {
        if (map->entries.items[at].key == key) {
            map->latest = (uint32_t)at;
            return &map->entries.items[at].value;
        }
    }
    return find_or_add(map, key);
}

bool pt_map_put(pt_map *map, uint64_t key, uint32_t value)
{
    uint32_t *at = pt_map_at(map, key);
    if (at)
        *at = value;
    return at != NULL;
}

void pt_map_free(pt_map *map)
{
    free(map->entries.items);
    pt_index_free(&map->index);
    *map = (pt_map){0};
}
