/* An array that finds its first item at or below a bound in logarithmic time. */
#ifndef PT_TFPROF_MIN_TREE_H
#define PT_TFPROF_MIN_TREE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    int64_t *least; /* a binary heap's layout: 1 is the top, and the items are the leaves */
    size_t leaves;
} pt_min_tree;

/* At least `count` items, all `value`. False when memory runs out; free it either way. */
bool pt_min_tree_init(pt_min_tree *tree, size_t count, int64_t value);
void pt_min_tree_free(pt_min_tree *tree);

void pt_min_tree_set(pt_min_tree *tree, size_t index, int64_t value);

/* The first index from `start` on whose item is at most `bound`, or SIZE_MAX. */
size_t pt_min_tree_find(const pt_min_tree *tree, size_t start, int64_t bound);

#endif
