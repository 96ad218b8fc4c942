#include "core/tfprof/min_tree.h"

#include "core/base/array.h"
#include "core/base/number.h"

bool pt_min_tree_init(pt_min_tree *tree, size_t count, int64_t value)
{
    tree->leaves = 1;
    while (tree->leaves < count)
        tree->leaves *= 2;
    tree->least = pt_zeroed(tree->leaves, 2 * sizeof *tree->least);
    for (size_t at = 1; tree->least && at < 2 * tree->leaves; at++)
        tree->least[at] = value;
    return tree->least != NULL;
}

void pt_min_tree_free(pt_min_tree *tree)
{
    free(tree->least);
}

void pt_min_tree_set(pt_min_tree *tree, size_t index, int64_t value)
{
    size_t at = tree->leaves + index;
    tree->least[at] = value;
    for (at /= 2; at > 0; at /= 2)
        tree->least[at] = pt_min(tree->least[2 * at], tree->least[2 * at + 1]);
}

size_t pt_min_tree_find(const pt_min_tree *tree, size_t start, int64_t bound)
{
    if (start >= tree->leaves)
        return SIZE_MAX;
    size_t at = tree->leaves + start;
    for (; tree->least[at] > bound; at++) {
        while (at % 2 == 1) /* a right child: what follows it follows its parent */
            at /= 2;
        if (at == 0)
            return SIZE_MAX;
    }
    while (at < tree->leaves)
        at = 2 * at + (tree->least[2 * at] > bound);
    return at - tree->leaves;
}
