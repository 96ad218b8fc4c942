/* A node's cost step by step, for sparklines and for the medians of a diff. */
#ifndef PT_VIEW_SERIES_H
#define PT_VIEW_SERIES_H

#include "core/view/tree.h"

/* Adds to `sums`, which has for each of `metrics` in turn one value for each of the profile's
 * step_numbers. Static values count in every step. */
void pt_add_node_series(const pt_tree *tree, pt_node_id node, pt_metric_set metrics, int64_t *sums);

/* The index of a step that exists, in step_numbers. */
size_t pt_step_index(const pt_profile *profile, int64_t number);

#endif
