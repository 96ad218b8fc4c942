/* Sorting by name. Comparing a million names pair by pair would miss the cache at every step. */
#include "core/base/array.h"
#include "core/base/sort.h"

enum { FEW_NAMES = 256, KEY_BYTES = 8 };

typedef struct {
    pt_name_of *name_of;
    const void *context;
} names;

/* Ids whose names agree in their first `agreed` bytes. */
typedef struct {
    size_t start, count, agreed;
} group;
typedef PT_ARRAY(group) group_list;

static int compare_names(const void *context, uint32_t a, uint32_t b)
{
    const names *all = context;
    return pt_bytes_compare(all->name_of(all->context, a), all->name_of(all->context, b));
}

/* Where the names stop agreeing; SIZE_MAX if one of them ends before `agreed`. */
static size_t first_difference(const names *all, const uint32_t *ids, size_t count, size_t agreed)
{
    const pt_bytes first = all->name_of(all->context, ids[0]);
    size_t end = first.size;
    for (size_t i = 0; i < count; i++) {
        const pt_bytes name = all->name_of(all->context, ids[i]);
        if (name.size < agreed)
            return SIZE_MAX;
        size_t at = agreed;
        while (at < end && at < name.size && name.data[at] == first.data[at])
            at++;
        end = at;
    }
    return end;
}

static uint64_t key_at(pt_bytes name, size_t offset)
{
    uint64_t key = 0;
    for (size_t at = offset; at < offset + KEY_BYTES; at++)
        key = key << 8 | (at < name.size ? (unsigned char)name.data[at] : 0U);
    return key;
}

static bool split_group(const names *all, uint32_t *all_ids, group next, pt_keyed *keyed,
                        group_list *waiting)
{
    uint32_t *ids = all_ids + next.start;
    const size_t offset =
        next.count <= FEW_NAMES ? SIZE_MAX : first_difference(all, ids, next.count, next.agreed);
    if (offset == SIZE_MAX)
        return pt_sort_ids(ids, next.count, compare_names, all);

    for (size_t i = 0; i < next.count; i++)
        keyed[i] = (pt_keyed){key_at(all->name_of(all->context, ids[i]), offset), ids[i]};
    if (!pt_sort_keyed(keyed, next.count))
        return false;
    for (size_t start = 0, end = 0; start < next.count; start = end) {
        for (; end < next.count && keyed[end].key == keyed[start].key; end++)
            ids[end] = keyed[end].id;
        const group tied = {next.start + start, end - start, offset + KEY_BYTES};
        if (tied.count > 1 && !PT_PUSH(*waiting, tied))
            return false;
    }
    return true;
}

bool pt_sort_by_name(uint32_t *ids, size_t count, pt_name_of *name_of, const void *context)
{
    const names all = {name_of, context};
    if (count <= FEW_NAMES)
        return pt_sort_ids(ids, count, compare_names, &all);
    pt_keyed *keyed = calloc(count, sizeof *keyed);
    group_list waiting = {0};
    bool ok = keyed && PT_PUSH(waiting, (group){0, count, 0});
    while (ok && waiting.count)
        ok = split_group(&all, ids, waiting.items[--waiting.count], keyed, &waiting);
    free(waiting.items);
    free(keyed);
    return ok;
}
