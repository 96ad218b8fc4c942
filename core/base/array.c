/* MADV_HUGEPAGE is Linux's own. NOLINTNEXTLINE(bugprone-reserved-identifier) */
#define _GNU_SOURCE

#include "core/base/array.h"

#include <string.h>
#include <sys/mman.h>

static const size_t most_items = UINT32_MAX - 1;

void *pt_array_grow(void *items, size_t count, size_t *capacity, size_t extra, size_t item_size)
{
    if (extra > most_items - count)
        return items;
    size_t wanted = pt_grown_size(*capacity * item_size) / item_size + 8;
    if (wanted < count + extra || wanted > most_items)
        wanted = count + extra;
    void *grown = wanted <= SIZE_MAX / item_size ? realloc(items, wanted * item_size) : NULL;
    if (!grown)
        return items;
    *capacity = wanted;
    return grown;
}

void *pt_zeroed_dense(size_t count, size_t item_size)
{
    char *block = pt_zeroed(count, item_size);
#ifdef MADV_HUGEPAGE
    enum { HUGE_PAGE = 2 << 20 };
    const size_t bytes = count * item_size, skipped = -(uintptr_t)block % HUGE_PAGE;
    if (block && bytes >= skipped + HUGE_PAGE)
        madvise(block + skipped, (bytes - skipped) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
#endif
    return block;
}

bool pt_ids_extend(pt_ids *ids, size_t count)
{
    if (count <= ids->count)
        return true;
    if (!PT_RESERVE(*ids, count - ids->count))
        return false;
    memset(ids->items + ids->count, 0, (count - ids->count) * sizeof ids->items[0]);
    ids->count = count;
    return true;
}
