#include "tui/screen/spread.h"

enum { CHEAP_CELLS = 20000 };

const struct spread *spreads_find(const struct spreads *spreads, pt_row row)
{
    for (size_t i = 0; i < KEPT_SPREADS; i++)
        if (spreads->costly[i].is_valid && spreads->costly[i].row == row)
            return &spreads->costly[i];
    return spreads->cheap.is_valid && spreads->cheap.row == row ? &spreads->cheap : NULL;
}

static size_t several(size_t count)
{
    return count > 1 ? count : 0;
}

bool spread_is_costly(const pt_tree *tree, pt_row row)
{
    const pt_profile *profile = pt_tree_profile(tree);
    const size_t each = 1 + several(profile->step_numbers.count) + several(profile->ranks.count);
    const int64_t calls =
        (pt_tree_is_flat(tree) ? pt_tree_total : pt_tree_self)(tree, row, PT_CALLS);
    if (row != PT_ROOT && profile->executions_kept &&
        pt_multiply(calls, (int64_t)each) > CHEAP_CELLS)
        return true;
    const pt_id_list rows = pt_tree_subtree(tree, row);
    size_t cells = rows.count * each;
    for (size_t i = 0; i < rows.count && cells <= CHEAP_CELLS; i++)
        cells += pt_tree_nodes(tree, rows.items[i]).count * each;
    return cells > CHEAP_CELLS;
}

static bool top_rows_are_ops(const pt_tree *tree)
{
    return pt_tree_is_flat(tree) && !(pt_tree_options_of(tree)->grouping & PT_GROUP_REPEATS);
}

bool spreads_add(struct spreads *spreads, const pt_tree *tree, pt_row row, pt_metric metric,
                 pt_progress progress, pt_error *err)
{
    const pt_profile *profile = pt_tree_profile(tree);
    const size_t steps = several(profile->step_numbers.count),
                 ranks = several(profile->ranks.count);
    struct spread *spread = spread_is_costly(tree, row)
                                ? &spreads->costly[spreads->costly_count++ % KEPT_SPREADS]
                                : &spreads->cheap;
    spread->by_step.count = spread->by_rank.count = 0;
    spread->is_valid = PT_RESERVE(spread->by_step, steps) && PT_RESERVE(spread->by_rank, ranks);
    if (!spread->is_valid)
        return pt_fail_memory(err);
    spread->row = row;
    spread->by_step.count = steps;
    spread->by_rank.count = ranks;
    if (steps)
        pt_tree_by_step(tree, row, metric, spread->by_step.items);
    if (ranks)
        pt_tree_by_rank(tree, row, metric, spread->by_rank.items);
    spread->ops = (pt_breakdown){0};
    const pt_metric weight = pt_tree_total(tree, row, metric) > 0 ? metric : PT_TIME;
    spread->is_valid =
        (row != PT_ROOT || top_rows_are_ops(tree) ||
         pt_break_down(tree, row, PT_BY_OP, metric, &spread->ops, progress, err)) &&
        pt_break_down(tree, row, PT_BY_SHAPES, weight, &spread->shapes, progress, err) &&
        pt_break_down(tree, row, PT_BY_KERNEL, weight, &spread->kernels, progress, err) &&
        pt_calls_of_row(tree, row, &spreads->call_index, &spread->calls, err);
    return spread->is_valid;
}

void spreads_forget(struct spreads *spreads)
{
    pt_call_index_free(&spreads->call_index);
    spreads->cheap.is_valid = false;
    for (size_t i = 0; i < KEPT_SPREADS; i++)
        spreads->costly[i].is_valid = false;
}

static void free_spread(struct spread *spread)
{
    free(spread->by_step.items);
    free(spread->by_rank.items);
}

void spreads_free(struct spreads *spreads)
{
    pt_call_index_free(&spreads->call_index);
    free_spread(&spreads->cheap);
    for (size_t i = 0; i < KEPT_SPREADS; i++)
        free_spread(&spreads->costly[i]);
}
