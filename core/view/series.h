/* A node's cost step by step, for sparklines and for the medians of a diff. */
#ifndef PT_VIEW_SERIES_H
#define PT_VIEW_SERIES_H

#include "core/view/tree.h"

/* As pt_cells_next, but gives only the cells that the tree counts in a step: those of steps, and
 * the static one, which counts in every step. */
bool pt_next_step_cell(const pt_tree *tree, pt_node_id node, pt_cell_cursor *cell);

/* The index of a step that exists, in step_numbers. */
size_t pt_step_index(const pt_profile *profile, int64_t number);

#endif
