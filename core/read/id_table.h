/* A map from a file's ids, which may be any 64 bits but are nearly always small and close together,
 * so that an array does for most. It starts zeroed. */
#ifndef PT_READ_ID_TABLE_H
#define PT_READ_ID_TABLE_H

#include "core/base/map.h"

typedef struct {
    pt_ids small;
    pt_map large;
} pt_id_table;

/* 0 for an absent id. */
static inline uint32_t pt_id_table_get(const pt_id_table *table, uint64_t id)
{
    const uint32_t value = id < table->small.count ? table->small.items[id] : 0;
    return value ? value : pt_map_get(&table->large, id);
}

/* `value` is not 0. `most_small` bounds the array, so derive it from the input's size, and never
 * lower it. False when memory runs out. */
static inline bool pt_id_table_put(pt_id_table *table, uint64_t id, uint32_t value,
                                   size_t most_small)
{
    if (id > most_small)
        return pt_map_put(&table->large, id, value);
    if (!pt_ids_extend(&table->small, (size_t)id + 1))
        return false;
    table->small.items[id] = value;
    return true;
}

static inline void pt_id_table_free(pt_id_table *table)
{
    free(table->small.items);
    pt_map_free(&table->large);
}

#endif
