/* The steps of building a view. Each is false only when memory runs out. */
#ifndef PT_TFPROF_ROWS_H
#define PT_TFPROF_ROWS_H

#include "core/tfprof/view.h"

/* These add a view's rows under the root, with their own values. */
bool pt_tfprof_grow_scope(pt_tfprof_view *view);
bool pt_tfprof_grow_graph(pt_tfprof_view *view);
bool pt_tfprof_grow_code(pt_tfprof_view *view);
bool pt_tfprof_grow_ops(pt_tfprof_view *view);

/* These work out the totals and what is shown. */
bool pt_tfprof_display_tree(pt_tfprof_view *view);
bool pt_tfprof_display_ops(pt_tfprof_view *view);

/* ---- Shared by the above */

bool pt_tfprof_add_row(pt_tfprof_view *view, uint32_t parent, pt_bytes name);

/* A row of the scope or graph view. `node` may be PT_NO_NODE. */
bool pt_tfprof_add_node_row(pt_tfprof_view *view, uint32_t parent, pt_bytes name, pt_node_id node);

static inline uint32_t pt_tfprof_last_row(const pt_tfprof_view *view)
{
    return (uint32_t)view->rows.count - 1;
}

/* Gives the groups their picks and own values. `group_of` is by node, and PT_TFPROF_ROOT for a
 * node that is in none. */
bool pt_tfprof_fill_groups(pt_tfprof_view *view, const pt_ids *nodes_by_name,
                           const uint32_t *group_of);

/* Whether the row passes the show and hide lists and every minimum. */
bool pt_tfprof_passes_filters(const pt_tfprof_view *view, const pt_tfprof_row *row);

/* Puts rows that share a shown parent together, in -order_by's order. Ties stay as they were. */
bool pt_tfprof_sort_rows(const pt_tfprof_view *view, uint32_t *rows, size_t count);

#endif
