#include "core/tfprof/rows.h"

#include "core/base/sort.h"
#include "core/tfprof/nodes.h"

bool pt_tfprof_add_row(pt_tfprof_view *view, uint32_t parent, pt_bytes name)
{
    return PT_PUSH(view->parents, parent) &&
           PT_PUSH(view->rows, (pt_tfprof_row){.name = name, .node = PT_NO_NODE});
}

bool pt_tfprof_add_node_row(pt_tfprof_view *view, uint32_t parent, pt_bytes name, pt_node_id node)
{
    if (!pt_tfprof_add_row(view, parent, name))
        return false;
    pt_tfprof_row *row = &PT_LAST(view->rows);
    row->node = node;
    if (node == PT_NO_NODE) {
        row->own.definitions = 1;
        row->is_accounted = pt_patterns_match_any(&view->lists[PT_TFPROF_ACCOUNT],
                                                  pt_bytes_of(pt_tfprof_made_up_type(view)));
    } else {
        row->own = pt_tfprof_node_values(view, node);
        row->is_accounted = pt_tfprof_times_picked(view, node) > 0;
    }
    return true;
}

/* As in tfprof, a node counts once for each regex that picks it. */
static bool pick_members(pt_tfprof_view *view, const pt_ids *nodes, const uint32_t *group_of,
                         pt_ids *picked)
{
    for (size_t i = 0; i < nodes->count; i++) {
        const pt_node_id node = nodes->items[i];
        size_t times = group_of[node] == PT_TFPROF_ROOT ? 0 : pt_tfprof_times_picked(view, node);
        if (times == 0)
            continue;
        pt_tfprof_row *group = &view->rows.items[group_of[node]];
        const pt_tfprof_values values = pt_tfprof_node_values(view, node);
        for (; times > 0; times--)
            pt_tfprof_values_add(&group->own, &values);
        group->picks.count++;
        if (!PT_PUSH(*picked, node))
            return false;
    }
    return true;
}

bool pt_tfprof_fill_groups(pt_tfprof_view *view, const pt_ids *nodes_by_name,
                           const uint32_t *group_of)
{
    pt_ids picked = {0};
    const bool ok = pick_members(view, nodes_by_name, group_of, &picked) &&
                    pt_ids_extend(&view->picks, picked.count);
    const bool accounts_all = pt_patterns_are_wildcard(&view->lists[PT_TFPROF_ACCOUNT]);
    uint32_t start = 0;
    for (size_t i = PT_TFPROF_ROOT + 1; ok && i < view->rows.count; i++) {
        pt_tfprof_row *group = &view->rows.items[i];
        group->is_accounted = accounts_all || group->picks.count > 0;
        group->picks.start = start;
        start += group->picks.count;
        group->picks.count = 0;
    }
    for (size_t i = 0; ok && i < picked.count; i++) {
        pt_tf_range *picks = &view->rows.items[group_of[picked.items[i]]].picks;
        view->picks.items[picks->start + picks->count++] = picked.items[i];
    }
    free(picked.items);
    return ok;
}

static bool reaches_minimum(const pt_tfprof_view *view, const pt_tfprof_row *row,
                            pt_tfprof_field field)
{
    const int64_t minimum = view->options->minimum[field];
    if (!pt_tfprof_has_groups(view))
        return (field >= PT_TFPROF_PARAMS ? row->own : row->total).of[field] >= minimum;
    if (field == PT_TFPROF_OCCURRENCE)
        return view->command == PT_TFPROF_CODE || row->picks.count >= minimum;
    return row->total.of[field] >= minimum;
}

bool pt_tfprof_passes_filters(const pt_tfprof_view *view, const pt_tfprof_row *row)
{
    for (pt_tfprof_field field = 0; field <= PT_TFPROF_OCCURRENCE; field++)
        if (!reaches_minimum(view, row, field))
            return false;
    return !row->is_common && pt_patterns_match_any(&view->lists[PT_TFPROF_SHOW], row->name) &&
           !pt_patterns_match_any(&view->lists[PT_TFPROF_HIDE], row->name);
}

static int compare_rows(const void *context, uint32_t a, uint32_t b)
{
    const pt_tfprof_view *view = context;
    const uint32_t *parents = view->shown_parents.items;
    if (parents[a] != parents[b])
        return pt_order(parents[a], parents[b]);
    const pt_tfprof_row *first = &view->rows.items[a], *second = &view->rows.items[b];
    const pt_tfprof_field order = view->options->order_by;
    if (order < PT_TFPROF_OCCURRENCE)
        return pt_order(second->total.of[order], first->total.of[order]);
    if (order == PT_TFPROF_OCCURRENCE && pt_tfprof_has_groups(view))
        return pt_order(second->picks.count, first->picks.count);
    return pt_bytes_compare(first->name, second->name);
}

bool pt_tfprof_sort_rows(const pt_tfprof_view *view, uint32_t *rows, size_t count)
{
    return pt_sort_ids(rows, count, compare_rows, view);
}
