/* What the scope, graph and code views count and display. */
#include "core/tfprof/nodes.h"
#include "core/tfprof/rows.h"

/* An unaccounted row with something accounted beneath it stays, own values and all, except in
 * the graph view, where its children take its place. */
static void account(pt_tfprof_view *view)
{
    for (uint32_t i = pt_tfprof_last_row(view); i > PT_TFPROF_ROOT; i--) {
        pt_tfprof_row *row = &view->rows.items[i];
        pt_tfprof_row *parent = &view->rows.items[view->parents.items[i]];
        row->is_kept = row->is_accounted || (row->is_kept && view->command != PT_TFPROF_GRAPH);
        if (row->is_kept) {
            pt_tfprof_values_add(&row->total, &row->own);
            parent->is_kept = true;
        }
        pt_tfprof_values_add(&parent->total, &row->total);
    }
}

/* Rearranges `rows`, which begin with the root, into pre-order. Siblings keep their order. */
static bool arrange_in_preorder(pt_ids *rows, const pt_ids *parents)
{
    struct {
        uint32_t first_child, next_sibling;
    } *links = pt_zeroed(parents->count, sizeof *links);
    if (!links)
        return false;
    for (size_t i = rows->count - 1; i > 0; i--) {
        const uint32_t row = rows->items[i], parent = parents->items[row];
        links[row].next_sibling = links[parent].first_child;
        links[parent].first_child = row;
    }
    uint32_t row = PT_TFPROF_ROOT;
    for (size_t i = 1; i < rows->count; i++) {
        uint32_t next = links[row].first_child;
        for (; !next; row = parents->items[row])
            next = links[row].next_sibling;
        rows->items[i] = row = next;
    }
    free(links);
    return true;
}

/* What a row hands down to its children. */
typedef struct {
    enum { SEEKING_START, OPEN, CUT } state;
    uint32_t depth;
    uint32_t shown_parent;
} descent;

static bool is_cut(const pt_tfprof_view *view, const pt_tfprof_row *row, uint32_t depth)
{
    return depth > view->options->max_depth ||
           pt_patterns_match_any(&view->lists[PT_TFPROF_TRIM], row->name);
}

static descent descend(const pt_tfprof_view *view, uint32_t id, descent above)
{
    const pt_tfprof_row *row = &view->rows.items[id];
    if (!row->is_kept || above.state == CUT ||
        (above.state == SEEKING_START &&
         !pt_patterns_match_any(&view->lists[PT_TFPROF_START], row->name)))
        return above;
    descent below = {OPEN, above.depth + 1, above.shown_parent};
    if (is_cut(view, row, below.depth))
        below.state = CUT;
    const bool is_lost = below.depth > view->options->max_depth ||
                         (below.state == CUT && view->command == PT_TFPROF_CODE);
    if (!is_lost && pt_tfprof_passes_filters(view, row))
        below.shown_parent = id;
    return below;
}

static bool choose_visible(pt_tfprof_view *view)
{
    pt_ids order = {0};
    descent *descents = pt_zeroed(view->rows.count, sizeof *descents);
    bool ok = descents != NULL;
    for (uint32_t row = 0; ok && row < view->rows.count; row++)
        ok = PT_PUSH(order, row);
    ok = ok && order.count > 0 && arrange_in_preorder(&order, &view->parents);
    if (ok) {
        const bool is_alone = is_cut(view, &view->rows.items[PT_TFPROF_ROOT], 1);
        descents[PT_TFPROF_ROOT] = (descent){is_alone ? CUT : SEEKING_START, 1, PT_TFPROF_ROOT};
    }
    for (size_t i = 1; ok && i < order.count; i++) {
        const uint32_t row = order.items[i];
        const descent above = descents[view->parents.items[row]];
        descents[row] = descend(view, row, above);
        view->shown_parents.items[row] = above.shown_parent;
        if (descents[row].shown_parent == row)
            ok = PT_PUSH(view->shown, row);
    }
    free(order.items);
    free(descents);
    return ok;
}

static void account_displayed_only(pt_tfprof_view *view)
{
    pt_tfprof_row *rows = view->rows.items;
    const uint32_t *shown = view->shown.items;
    for (size_t i = 0; i < view->shown.count; i++)
        rows[shown[i]].total = rows[shown[i]].own;
    for (size_t i = view->shown.count - 1; i > 0; i--)
        pt_tfprof_values_add(&rows[view->shown_parents.items[shown[i]]].total,
                             &rows[shown[i]].total);
}

bool pt_tfprof_display_tree(pt_tfprof_view *view)
{
    account(view);
    if (!choose_visible(view))
        return false;
    if (view->options->account_displayed_op_only && view->command != PT_TFPROF_CODE)
        account_displayed_only(view);
    return pt_tfprof_sort_rows(view, view->shown.items + 1, view->shown.count - 1) &&
           arrange_in_preorder(&view->shown, &view->shown_parents);
}
