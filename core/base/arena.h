/* Memory for things that die together. An arena starts zeroed. */
#ifndef PT_BASE_ARENA_H
#define PT_BASE_ARENA_H

#include "core/base/bytes.h"

typedef struct {
    struct pt_arena_block *newest;
    size_t used;
} pt_arena;

/* Aligned for pointers and 64-bit numbers, not zeroed. NULL when memory runs out. */
void *pt_arena_alloc(pt_arena *arena, size_t size);

/* A copy with a NUL after it, not aligned. NULL when memory runs out. */
char *pt_arena_copy(pt_arena *arena, pt_bytes bytes);

/* Forgets everything but keeps the newest block, so reuse touches no fresh memory. */
void pt_arena_reset(pt_arena *arena);
void pt_arena_free(pt_arena *arena);

#endif
