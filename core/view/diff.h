/* What changed between two profiles, as a Tree whose self and total are the change. */
#ifndef PT_VIEW_DIFF_H
#define PT_VIEW_DIFF_H

#include "core/view/tree.h"

/* Both trees are counted, show one view and must outlive the result. Rows match by their path of
 * names, ignoring line numbers and addresses. Each side is taken per step: the median of its
 * whole steps, unless its selection is one step or it has none. */
pt_tree *pt_tree_diff(const pt_tree *base, const pt_tree *changed, pt_progress progress,
                      pt_error *err);

bool pt_tree_is_diff(const pt_tree *tree);

typedef enum { PT_IN_BOTH, PT_ADDED, PT_REMOVED } pt_presence;
pt_presence pt_diff_presence(const pt_tree *diff, pt_row row);

/* Totals per step. */
int64_t pt_diff_before(const pt_tree *diff, pt_row row, pt_metric metric);
int64_t pt_diff_after(const pt_tree *diff, pt_row row, pt_metric metric);

/* Whether the change lies within the spread from step to step, and so may be noise. */
bool pt_diff_is_within_spread(const pt_tree *diff, pt_row row, pt_metric metric);

/* The two trees that were compared, and the row of `changed` (or PT_NO_ROW) behind a diff's. */
const pt_tree *pt_diff_base(const pt_tree *diff);
const pt_tree *pt_diff_changed(const pt_tree *diff);
pt_row pt_diff_changed_row(const pt_tree *diff, pt_row row);

/* How many steps stand behind each side's values. */
size_t pt_diff_base_steps(const pt_tree *diff);
size_t pt_diff_changed_steps(const pt_tree *diff);

#endif
