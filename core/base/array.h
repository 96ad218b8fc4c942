/* Growable arrays. One starts zeroed and ends with free(array.items). */
#ifndef PT_BASE_ARRAY_H
#define PT_BASE_ARRAY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define PT_ARRAY(type)                                                                             \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

typedef PT_ARRAY(uint32_t) pt_ids;

/* The program has blocks of this size mapped by themselves. They then grow without being copied,
 * leave no holes in the heap, and take memory only as far as they are used. */
enum { PT_MAPPED_BYTES = 512 * 1024 };

/* Half again, not double: --max-memory counts what is reserved, touched or not. */
static inline size_t pt_grown_size(size_t bytes)
{
    const size_t grown = bytes + bytes / 2;
    return grown > PT_MAPPED_BYTES / 4 && grown < PT_MAPPED_BYTES ? PT_MAPPED_BYTES : grown;
}

/* Returns the items with room for `extra` more. On failure returns them as they were, with
 * `capacity` unchanged. An array stays under 2^32 items, so an index always fits in 32 bits. */
void *pt_array_grow(void *items, size_t count, size_t *capacity, size_t extra, size_t item_size);

#define PT_HAS_ROOM(array, extra) ((array).capacity - (array).count >= (size_t)(extra))

/* These two are false when memory runs out. They evaluate `array` and `extra` more than once. */
#define PT_RESERVE(array, extra)                                                                   \
    (PT_HAS_ROOM(array, extra) ||                                                                  \
     ((array).items = pt_array_grow((array).items, (array).count, &(array).capacity, (extra),      \
                                    sizeof((array).items[0])),                                     \
      PT_HAS_ROOM(array, extra)))

#define PT_PUSH(array, ...)                                                                        \
    (PT_RESERVE(array, 1) && ((array).items[(array).count] = (__VA_ARGS__), ++(array).count > 0))

/* Frees the items, and leaves the array as it started. */
#define PT_CLEAR(array)                                                                            \
    (free((array).items), (array).items = NULL, (array).count = (array).capacity = 0)

#define PT_LAST(array) ((array).items[(array).count - 1])

/* Zeroed room for `count` items. NULL means out of memory, even when `count` is 0. */
static inline void *pt_zeroed(size_t count, size_t item_size)
{
    return calloc(count ? count : 1, item_size);
}

/* The same for a table that will be written nearly all over. A large one asks for huge pages,
 * which take a third of the time to come by. */
void *pt_zeroed_dense(size_t count, size_t item_size);

/* Lengthens `ids` to at least `count`, with zeros: a table indexed by ids that keep coming. */
bool pt_ids_extend(pt_ids *ids, size_t count);

#endif
