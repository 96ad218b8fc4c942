#include "core/write/stacks.h"

#include "core/base/limits.h"
#include "core/view/diff.h"

bool pt_check_stack_volume(const pt_tree *tree, pt_row root, uint32_t most_depth,
                           pt_stack_unit unit, pt_error *err)
{
    const pt_id_list rows = pt_tree_subtree(tree, root);
    uint64_t frames = 0;
    for (size_t i = 0; i < rows.count; i++) {
        const pt_row row = rows.items[i];
        const uint32_t depth = pt_tree_depth(tree, row) - pt_tree_depth(tree, root);
        const uint64_t nodes = pt_tree_is_diff(tree) ? 1 : pt_tree_nodes(tree, row).count;
        if (depth <= most_depth && pt_tree_is_present(tree, row))
            frames += depth * (unit == PT_STACK_FOR_EACH_NODE ? nodes : nodes > 0);
    }
    return frames <= PT_MAX_STACK_FRAMES ||
           pt_fail(err, PT_WRITE_FAILED,
                   "this tree is so deep that its stacks would have %llu frames, over the limit of "
                   "%d; export a smaller subtree or another view",
                   (unsigned long long)frames, PT_MAX_STACK_FRAMES);
}

int64_t pt_remainder(const pt_tree *tree, pt_total_getter *total, pt_row row, pt_id_list children,
                     pt_metric metric)
{
    int64_t rest = total(tree, row, metric);
    for (size_t i = 0; i < children.count; i++)
        rest = pt_subtract(rest, total(tree, children.items[i], metric));
    return pt_or_zero(rest);
}
