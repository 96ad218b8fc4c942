#include "core/base/sort.h"

#include "core/base/array.h"
#include "core/base/number.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { SHORT_RUN = 8, FEW_KEYS = 48, DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };

enum { LONG_LIST = 1 << 15 };

/* Follows a pass over `count` items. */
static bool report_pass(size_t count, pt_progress progress, pt_error *err)
{
    return count < LONG_LIST || pt_progress_report(progress, "sorting", 0, 0, err);
}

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

bool pt_sort_ids_watched(uint32_t *ids, size_t count, pt_compare_ids *compare, const void *context,
                         pt_progress progress, pt_error *err)
{
    const ordering by = {compare, context};
    for (size_t start = 0; start < count; start += SHORT_RUN) {
        insert_ids(ids + start, at_most(SHORT_RUN, count - start), by);
        if (start % LONG_LIST == 0 && !report_pass(count, progress, err))
            return false;
    }
    if (count <= SHORT_RUN)
        return true;
    uint32_t *spare = malloc(count * sizeof *spare);
    if (!spare)
        return pt_fail_memory(err);
    bool ok = true;
    for (size_t run = SHORT_RUN; ok && run < count; run *= 2) {
        for (size_t start = 0; ok && start + run < count; start += 2 * run) {
            merge(ids + start, run, at_most(2 * run, count - start), spare, by);
            ok = start % LONG_LIST || report_pass(count, progress, err);
        }
    }
    free(spare);
    return ok;
}

bool pt_sort_ids(uint32_t *ids, size_t count, pt_compare_ids *compare, const void *context)
{
    pt_error err;
    return pt_sort_ids_watched(ids, count, compare, context, (pt_progress){0}, &err);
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

/* The processor cannot foresee writes to so many runs at once, so each asks for its next line. */
enum { CACHE_LINE = 64 };
#define PUT(list, count, place, item)                                                              \
    do {                                                                                           \
        const size_t at = (place);                                                                 \
        (list)[at] = (item);                                                                       \
        __builtin_prefetch((list) + at_most(at + CACHE_LINE / sizeof *(list), count), 1);          \
    } while (0)

/* Turns the count of each digit into the place where its first item goes. */
static void counts_to_starts(uint32_t *starts, size_t digits)
{
    for (uint32_t digit = 0, before = 0; digit < digits; digit++) {
        const uint32_t here = starts[digit];
        starts[digit] = before;
        before += here;
    }
}

static void scatter_by_digit(const pt_keyed *from, pt_keyed *to, size_t count, unsigned shift)
{
    uint32_t starts[DIGITS] = {0};
    for (size_t i = 0; i < count; i++)
        starts[from[i].key >> shift & (DIGITS - 1)]++;
    counts_to_starts(starts, DIGITS);
    for (size_t i = 0; i < count; i++)
        PUT(to, count, starts[from[i].key >> shift & (DIGITS - 1)]++, from[i]);
}

static bool sort_wide_keys(pt_keyed *items, size_t count, uint64_t varying, pt_progress progress,
                           pt_error *err)
{
    pt_keyed *const spare = calloc(count, sizeof *spare);
    if (!spare)
        return pt_fail_memory(err);
    pt_keyed *from = items;
    bool ok = true;
    for (unsigned shift = 0; ok && shift < 64 && varying >> shift; shift += DIGIT_BITS) {
        shift += (unsigned)__builtin_ctzll(varying >> shift);
        pt_keyed *to = from == items ? spare : items;
        scatter_by_digit(from, to, count, shift);
        from = to;
        ok = report_pass(count, progress, err);
    }
    if (from != items)
        memcpy(items, from, count * sizeof *items);
    free(spare);
    return ok;
}

/* Every key is `least` plus a number of `bits` bits, moved up by `shift`. */
typedef struct {
    uint64_t least;
    unsigned shift, bits;
} key_range;

typedef struct __attribute__((may_alias)) {
    uint32_t key, id;
} narrow_item;

enum { NARROW_BITS = 32, NARROW_PASSES = (NARROW_BITS + DIGIT_BITS - 1) / DIGIT_BITS };
_Static_assert(2 * sizeof(narrow_item) <= sizeof(pt_keyed), "the list holds two narrow ones");

/* Narrow items are half the size, so they move twice as fast, and the list is its own spare. */
static bool sort_narrow_keys(pt_keyed *items, size_t count, key_range range, pt_progress progress,
                             pt_error *err)
{
    const unsigned passes = (range.bits + DIGIT_BITS - 1) / DIGIT_BITS;
    const unsigned width = (range.bits + passes - 1) / passes, mask = (1U << width) - 1;
    narrow_item *const front = (narrow_item *)items, *const back = front + count;
    uint32_t starts[NARROW_PASSES][DIGITS];
    for (unsigned pass = 0; pass < passes; pass++)
        memset(starts[pass], 0, (mask + 1) * sizeof **starts);
    for (size_t i = 0; i < count; i++) {
        const uint32_t key = (uint32_t)((items[i].key - range.least) >> range.shift);
        front[i] = (narrow_item){key, items[i].id};
        for (unsigned pass = 0; pass < passes; pass++)
            starts[pass][key >> pass * width & mask]++;
    }
    const narrow_item *from = front;
    bool ok = true;
    for (unsigned pass = 0; ok && pass < passes; pass++) {
        narrow_item *to = from == front ? back : front;
        counts_to_starts(starts[pass], mask + 1);
        for (size_t i = 0; i < count; i++)
            PUT(to, count, starts[pass][from[i].key >> pass * width & mask]++, from[i]);
        from = to;
        ok = report_pass(count, progress, err);
    }
    /* In the direction that overwrites only what has been read. */
    for (size_t done = 0; done < count; done++) {
        const size_t i = from == back ? done : count - 1 - done;
        const narrow_item item = from[i];
        items[i] = (pt_keyed){range.least + ((uint64_t)item.key << range.shift), item.id};
    }
    return ok;
}

bool pt_sort_keyed_watched(pt_keyed *items, size_t count, pt_progress progress, pt_error *err)
{
    if (count <= FEW_KEYS) {
        insert_keyed(items, count);
        return true;
    }
    uint64_t varying = 0, least = items[0].key, most = least;
    bool in_order = true;
    for (size_t i = 1; i < count; i++) {
        const uint64_t key = items[i].key;
        varying |= key ^ items[0].key;
        in_order &= most <= key;
        least = key < least ? key : least;
        most = key > most ? key : most;
    }
    if (in_order)
        return true;
    const unsigned shift = (unsigned)__builtin_ctzll(varying);
    const key_range range = {least, shift, 64 - (unsigned)__builtin_clzll((most - least) >> shift)};
    return report_pass(count, progress, err) &&
           (range.bits <= NARROW_BITS ? sort_narrow_keys(items, count, range, progress, err)
                                      : sort_wide_keys(items, count, varying, progress, err));
}

bool pt_sort_keyed(pt_keyed *items, size_t count)
{
    pt_error err;
    return pt_sort_keyed_watched(items, count, (pt_progress){0}, &err);
}

/* ---- By name. Comparing a million names pair by pair would miss the cache at every step. */

enum { FEW_NAMES = 256, KEY_BYTES = 8 };

typedef struct {
    pt_name_of *name_of;
    const void *context;
    pt_progress progress;
    pt_error *err;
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
    const size_t size = offset < name.size ? at_most(name.size - offset, KEY_BYTES) : 0;
    uint64_t key = 0;
    for (size_t i = 0; i < size; i++)
        key |= (uint64_t)(unsigned char)name.data[offset + i] << (KEY_BYTES - 1 - i) * CHAR_BIT;
    return key;
}

/* Names have few of the possible bytes in each place, such as ten digits. Counting in those alone
 * keeps the order, and leaves the sort far fewer bits. */
static void shorten_keys(pt_keyed *keyed, size_t count)
{
    uint64_t worth[KEY_BYTES][UCHAR_MAX + 1] = {{0}};
    for (size_t i = 0; i < count; i++) {
#pragma GCC unroll 8
        for (unsigned place = 0; place < KEY_BYTES; place++)
            worth[place][keyed[i].key >> place * CHAR_BIT & UCHAR_MAX] = 1;
    }
    uint64_t unit = 1;
    for (unsigned place = 0; place < KEY_BYTES; place++) {
        uint64_t next = 0;
        for (unsigned byte = 0; byte <= UCHAR_MAX; byte++) {
            const bool is_used = worth[place][byte];
            worth[place][byte] = next;
            next += is_used ? unit : 0;
        }
        unit = next;
    }
    for (size_t i = 0; i < count; i++) {
        uint64_t key = 0;
#pragma GCC unroll 8
        for (unsigned place = 0; place < KEY_BYTES; place++)
            key += worth[place][keyed[i].key >> place * CHAR_BIT & UCHAR_MAX];
        keyed[i].key = key;
    }
}

static bool split_group(const names *all, uint32_t *all_ids, group next, pt_keyed *keyed,
                        group_list *waiting)
{
    uint32_t *ids = all_ids + next.start;
    const size_t offset =
        next.count <= FEW_NAMES ? SIZE_MAX : first_difference(all, ids, next.count, next.agreed);
    if (offset == SIZE_MAX)
        return pt_sort_ids_watched(ids, next.count, compare_names, all, all->progress, all->err);
    if (!report_pass(next.count, all->progress, all->err))
        return false;

    for (size_t i = 0; i < next.count; i++)
        keyed[i] = (pt_keyed){key_at(all->name_of(all->context, ids[i]), offset), ids[i]};
    shorten_keys(keyed, next.count);
    if (!pt_sort_keyed_watched(keyed, next.count, all->progress, all->err))
        return false;
    for (size_t start = 0, end = 0; start < next.count; start = end) {
        for (; end < next.count && keyed[end].key == keyed[start].key; end++)
            ids[end] = keyed[end].id;
        const group tied = {next.start + start, end - start, offset + KEY_BYTES};
        if (tied.count > 1 && !PT_PUSH(*waiting, tied))
            return pt_fail_memory(all->err);
    }
    return true;
}

bool pt_sort_by_name_watched(uint32_t *ids, size_t count, pt_name_of *name_of, const void *context,
                             pt_progress progress, pt_error *err)
{
    const names all = {name_of, context, progress, err};
    if (count <= FEW_NAMES)
        return pt_sort_ids_watched(ids, count, compare_names, &all, progress, err);
    pt_keyed *keyed = pt_zeroed_dense(count, sizeof *keyed);
    group_list waiting = {0};
    bool ok = (keyed && PT_PUSH(waiting, (group){0, count, 0})) || pt_fail_memory(err);
    for (size_t unreported = 0; ok && waiting.count; unreported *= unreported < LONG_LIST) {
        const group next = waiting.items[--waiting.count];
        unreported += next.count;
        ok =
            split_group(&all, ids, next, keyed, &waiting) && report_pass(unreported, progress, err);
    }
    free(waiting.items);
    free(keyed);
    return ok;
}

bool pt_sort_by_name(uint32_t *ids, size_t count, pt_name_of *name_of, const void *context)
{
    pt_error err;
    return pt_sort_by_name_watched(ids, count, name_of, context, (pt_progress){0}, &err);
}
