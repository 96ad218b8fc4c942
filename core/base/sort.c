#include "core/base/sort.h"

#include "core/base/array.h"
#include "core/base/number.h"

#include <stdlib.h>
#include <string.h>

enum { SHORT_RUN = 8, FEW_KEYS = 48, DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };

typedef struct {
    pt_compare_ids *compare;
    const void *context;
} ordering;

static void insert_ids(uint32_t *ids, size_t count, ordering by)
{
    for (size_t i = 1; i < count; i++) {
        const uint32_t id = ids[i];
        size_t at = i;
        for (; at > 0 && by.compare(by.context, ids[at - 1], id) > 0; at--)
            ids[at] = ids[at - 1];
        ids[at] = id;
    }
}

static void merge(uint32_t *ids, size_t middle, size_t count, uint32_t *spare, ordering by)
{
    if (by.compare(by.context, ids[middle - 1], ids[middle]) <= 0)
        return;
    memcpy(spare, ids, middle * sizeof *ids);
    size_t right = middle;
    for (size_t left = 0, out = 0; left < middle; out++) {
        if (right < count && by.compare(by.context, spare[left], ids[right]) > 0)
            ids[out] = ids[right++];
        else
            ids[out] = spare[left++];
    }
}

static size_t at_most(size_t a, size_t b)
{
    return a < b ? a : b;
}

bool pt_sort_ids(uint32_t *ids, size_t count, pt_compare_ids *compare, const void *context)
{
    const ordering by = {compare, context};
    for (size_t start = 0; start < count; start += SHORT_RUN)
        insert_ids(ids + start, at_most(SHORT_RUN, count - start), by);
    if (count <= SHORT_RUN)
        return true;
    uint32_t *spare = malloc(count * sizeof *spare);
    if (!spare)
        return false;
    for (size_t run = SHORT_RUN; run < count; run *= 2)
        for (size_t start = 0; start + run < count; start += 2 * run)
            merge(ids + start, run, at_most(2 * run, count - start), spare, by);
    free(spare);
    return true;
}

uint32_t *pt_ids_in_order(size_t count, pt_compare_ids *compare, const void *context)
{
    uint32_t *ids = pt_zeroed(count, sizeof *ids);
    for (uint32_t id = 0; ids && id < count; id++)
        ids[id] = id;
    if (ids && pt_sort_ids(ids, count, compare, context))
        return ids;
    free(ids);
    return NULL;
}

static int compare_numbers(const void *a, const void *b)
{
    return pt_order(*(const int64_t *)a, *(const int64_t *)b);
}

void pt_sort_numbers(int64_t *numbers, size_t count)
{
    if (count > 1)
        qsort(numbers, count, sizeof *numbers, compare_numbers);
}

static void insert_keyed(pt_keyed *items, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        const pt_keyed item = items[i];
        size_t at = i;
        for (; at > 0 && items[at - 1].key > item.key; at--)
            items[at] = items[at - 1];
        items[at] = item;
    }
}

static void scatter_by_digit(const pt_keyed *from, pt_keyed *to, size_t count, unsigned shift)
{
    uint32_t starts[DIGITS] = {0};
    for (size_t i = 0; i < count; i++)
        starts[from[i].key >> shift & (DIGITS - 1)]++;
    for (uint32_t digit = 0, before = 0; digit < DIGITS; digit++) {
        const uint32_t here = starts[digit];
        starts[digit] = before;
        before += here;
    }
    for (size_t i = 0; i < count; i++)
        to[starts[from[i].key >> shift & (DIGITS - 1)]++] = from[i];
}

bool pt_sort_keyed(pt_keyed *items, size_t count)
{
    if (count <= FEW_KEYS) {
        insert_keyed(items, count);
        return true;
    }
    uint64_t varying = 0;
    bool in_order = true;
    for (size_t i = 1; i < count; i++) {
        varying |= items[i].key ^ items[0].key;
        in_order &= items[i - 1].key <= items[i].key;
    }
    if (in_order)
        return true;
    pt_keyed *const spare = calloc(count, sizeof *spare);
    if (!spare)
        return false;
    pt_keyed *from = items;
    for (unsigned shift = 0; shift < 64 && varying >> shift; shift += DIGIT_BITS) {
        shift += (unsigned)__builtin_ctzll(varying >> shift);
        pt_keyed *to = from == items ? spare : items;
        scatter_by_digit(from, to, count, shift);
        from = to;
    }
    if (from != items)
        memcpy(items, from, count * sizeof *items);
    free(spare);
    return true;
}
