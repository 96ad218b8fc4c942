/* The op view: a flat list of op types, whose totals are running sums from the bottom. */
#include "core/base/map.h"
#include "core/tfprof/nodes.h"
#include "core/tfprof/rows.h"

static bool add_op_rows(pt_tfprof_view *view, pt_map *row_of_op)
{
    pt_ids ops = {0};
    bool ok = true;
    for (size_t node = 0; ok && node < view->model->nodes.count; node++)
        ok = pt_map_put(row_of_op, view->model->nodes.items[node].op, PT_TFPROF_ROOT);
    for (size_t i = 0; ok && i < row_of_op->entries.count; i++)
        ok = PT_PUSH(ops, (pt_str)row_of_op->entries.items[i].key);
    ok = ok && pt_tf_sort_strings(view->profile, &ops);
    for (size_t i = 0; ok && i < ops.count; i++)
        ok = pt_tfprof_add_row(view, PT_TFPROF_ROOT,
                               pt_profile_bytes(view->profile, ops.items[i])) &&
             pt_map_put(row_of_op, ops.items[i], pt_tfprof_last_row(view));
    free(ops.items);
    return ok;
}

bool pt_tfprof_grow_ops(pt_tfprof_view *view)
{
    pt_map row_of_op = {0};
    pt_ids nodes = {0}, row_of_node = {0};
    bool ok = add_op_rows(view, &row_of_op) && pt_tfprof_nodes_by_name(view->profile, &nodes);
    for (size_t node = 0; ok && node < nodes.count; node++)
        ok = PT_PUSH(row_of_node, pt_map_get(&row_of_op, view->model->nodes.items[node].op));
    ok = ok && pt_tfprof_fill_groups(view, &nodes, row_of_node.items);
    pt_map_free(&row_of_op);
    free(nodes.items);
    free(row_of_node.items);
    return ok;
}

static void sum_from_the_bottom(pt_tfprof_view *view)
{
    pt_tfprof_values sum = {0};
    for (size_t i = view->shown.count; i-- > 0;) {
        pt_tfprof_row *row = &view->rows.items[view->shown.items[i]];
        pt_tfprof_values_add(&sum, &row->own);
        row->total = sum;
    }
}

static size_t find_start(const pt_tfprof_view *view)
{
    const pt_patterns *list = &view->lists[PT_TFPROF_START];
    size_t start = 1;
    while (list->count > 0 && start < view->shown.count &&
           !pt_patterns_match_any(list, pt_tfprof_shown(view, start)->name))
        start++;
    return start;
}

static void keep_visible(pt_tfprof_view *view)
{
    const size_t start = find_start(view);
    uint32_t *shown = view->shown.items;
    size_t kept = 1;
    for (size_t i = start; i < view->shown.count; i++) {
        const pt_tfprof_row *row = pt_tfprof_shown(view, i);
        if ((int64_t)(i - start) > view->options->max_depth ||
            pt_patterns_match_any(&view->lists[PT_TFPROF_TRIM], row->name))
            break;
        if (pt_tfprof_passes_filters(view, row)) {
            view->shown_parents.items[shown[i]] = shown[kept - 1];
            shown[kept++] = shown[i];
        }
    }
    view->shown.count = kept;
}

bool pt_tfprof_display_ops(pt_tfprof_view *view)
{
    for (uint32_t i = PT_TFPROF_ROOT + 1; i < view->rows.count; i++) {
        pt_tfprof_row *row = &view->rows.items[i];
        row->total = row->own;
        if (row->is_accounted && !PT_PUSH(view->shown, i))
            return false;
    }
    if (!pt_tfprof_sort_rows(view, view->shown.items + 1, view->shown.count - 1))
        return false;
    sum_from_the_bottom(view);
    keep_visible(view);
    if (view->options->account_displayed_op_only)
        sum_from_the_bottom(view);
    return true;
}
