#include "core/view/series.h"

#include "core/view/tree_state.h"

size_t pt_step_index(const pt_profile *profile, int64_t number)
{
    size_t low = 0;
    for (size_t high = profile->step_numbers.count - 1; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (profile->step_numbers.items[middle] < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void pt_add_node_series(const pt_tree *tree, pt_node_id node, pt_metric_set metrics, int64_t *sums)
{
    const pt_profile *profile = tree->profile;
    const pt_node *about = &profile->nodes.items[node];
    const size_t step_count = profile->step_numbers.count;
    const bool with_static =
        about->rank == tree->counts.static_rank && !(about->flags & PT_NODE_REPEATED);
    if (!pt_tree_selects(tree, node))
        return;
    pt_cell_cursor cell;
    for (pt_cells_begin(profile, node, &cell); pt_cells_next(&cell);) {
        const bool is_static = cell.step == PT_STEP_STATIC;
        pt_tree_apply_view(tree, node, &cell.values);
        if (cell.step == PT_STEP_OUTSIDE || (is_static && !with_static))
            continue;
        const size_t first = is_static ? 0 : pt_step_index(profile, cell.step);
        const size_t end = is_static ? step_count : first + 1;
        int64_t *series = sums;
        for (pt_metric_set rest = metrics; rest; series += step_count) {
            const int64_t value = pt_values_get(&cell.values, pt_metric_take(&rest));
            for (size_t step = first; step < end && value != PT_UNKNOWN; step++)
                series[step] = pt_add(series[step], value);
        }
    }
}

void pt_tree_by_step(const pt_tree *tree, pt_row row, pt_metric metric, int64_t *values)
{
    for (size_t step = 0; step < tree->profile->step_numbers.count; step++)
        values[step] = PT_UNKNOWN;
    const pt_id_list rows = pt_tree_subtree(tree, row);
    for (size_t i = 0; i < rows.count; i++) {
        const pt_id_list nodes = pt_tree_nodes(tree, rows.items[i]);
        for (size_t n = 0; n < nodes.count; n++)
            pt_add_node_series(tree, nodes.items[n], PT_METRIC_BIT(metric), values);
    }
}

void pt_tree_by_rank(const pt_tree *tree, pt_row row, pt_metric metric, int64_t *values)
{
    const pt_profile *profile = tree->profile;
    for (size_t rank = 0; rank < profile->ranks.count; rank++)
        values[rank] = PT_UNKNOWN;
    const pt_id_list rows = pt_tree_subtree(tree, row);
    for (size_t i = 0; i < rows.count && tree->counts.kept; i++) {
        const pt_id_list nodes = pt_tree_nodes(tree, rows.items[i]);
        for (size_t n = 0; n < nodes.count; n++) {
            const pt_node_id node = nodes.items[n];
            if (!tree->counts.kept[node])
                continue;
            pt_values own;
            pt_node_values(profile, node, tree->counts.selection, true, &own);
            pt_tree_apply_view(tree, node, &own);
            int64_t *sum = &values[profile->nodes.items[node].rank];
            *sum = pt_add(*sum, pt_values_get(&own, metric));
        }
    }
}
