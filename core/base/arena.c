#include "core/base/arena.h"

#include <stdint.h>
#include <stdlib.h>

enum { FIRST_BLOCK = 4096, USUAL_BLOCK = 1 << 20, ALIGNMENT = 8 };

struct pt_arena_block {
    struct pt_arena_block *older;
    size_t size;
    _Alignas(ALIGNMENT) char bytes[];
};

static void *take(pt_arena *arena, size_t start, size_t size)
{
    struct pt_arena_block *block = arena->newest;
    if (!block || start > block->size || size > block->size - start) {
        size_t wanted = block ? 2 * block->size : FIRST_BLOCK;
        wanted = wanted > USUAL_BLOCK ? USUAL_BLOCK : wanted;
        wanted = wanted < size ? size : wanted;
        block = wanted < SIZE_MAX / 2 ? malloc(sizeof *block + wanted) : NULL;
        if (!block)
            return NULL;
        block->older = arena->newest;
        block->size = wanted;
        arena->newest = block;
        start = 0;
    }
    arena->used = start + size;
    return block->bytes + start;
}

void *pt_arena_alloc(pt_arena *arena, size_t size)
{
    return take(arena, (arena->used + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT, size);
}

char *pt_arena_copy(pt_arena *arena, pt_bytes bytes)
{
    char *copy = take(arena, arena->used, bytes.size + 1);
    if (!copy)
        return NULL;
    if (bytes.size)
        memcpy(copy, bytes.data, bytes.size);
    copy[bytes.size] = '\0';
    return copy;
}

static void free_blocks(struct pt_arena_block *block)
{
    while (block) {
        struct pt_arena_block *older = block->older;
        free(block);
        block = older;
    }
}

void pt_arena_reset(pt_arena *arena)
{
    if (arena->newest) {
        free_blocks(arena->newest->older);
        arena->newest->older = NULL;
    }
    arena->used = 0;
}

void pt_arena_free(pt_arena *arena)
{
    free_blocks(arena->newest);
    *arena = (pt_arena){0};
}
