#include "core/read/tensorflow/lists.h"

static pt_bytes bytes_of(const int64_t *items, size_t count)
{
    return (pt_bytes){count ? (const char *)items : "", count * sizeof *items};
}

pt_tf_list pt_tf_lists_intern(pt_tf_lists *lists, const int64_t *items, size_t count)
{
    const pt_bytes key = bytes_of(items, count);
    if (!pt_index_reserve(&lists->index))
        return 0;
    pt_probe probe = pt_index_probe(&lists->index, pt_hash_bytes(lists->index.key, key));
    for (pt_tf_list id; (id = pt_index_next(&lists->index, &probe)) != 0;) {
        const pt_tf_dims known = pt_tf_lists_get(lists, id);
        if (pt_bytes_equal(bytes_of(known.sizes, known.count), key))
            return id;
    }
    const pt_tf_range range = {(uint32_t)lists->items.count, (uint32_t)count};
    if ((lists->ranges.count == 0 && !PT_PUSH(lists->ranges, (pt_tf_range){0})) ||
        !PT_RESERVE(lists->items, count) || !PT_PUSH(lists->ranges, range))
        return 0;
    for (size_t i = 0; i < count; i++)
        lists->items.items[lists->items.count++] = items[i];
    pt_index_insert(&lists->index, &probe, (uint32_t)lists->ranges.count - 1);
    return (uint32_t)lists->ranges.count - 1;
}

void pt_tf_lists_free(pt_tf_lists *lists)
{
    free(lists->ranges.items);
    free(lists->items.items);
    pt_index_free(&lists->index);
    *lists = (pt_tf_lists){0};
}
