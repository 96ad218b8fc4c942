/* What the formats that spell out a whole stack for each sample share. */
#ifndef PT_WRITE_STACKS_H
#define PT_WRITE_STACKS_H

#include "core/view/tree.h"

typedef enum { PT_STACK_FOR_EACH_ROW, PT_STACK_FOR_EACH_NODE } pt_stack_unit;

/* Stacks grow as the square of a tree's depth. Fails if those of the rows down to `most_depth`
 * below `root` would pass PT_MAX_STACK_FRAMES. */
bool pt_check_stack_volume(const pt_tree *tree, pt_row root, uint32_t most_depth,
                           pt_stack_unit unit, pt_error *err);

typedef int64_t pt_total_getter(const pt_tree *tree, pt_row row, pt_metric metric);

/* The row's total less those of `children`. Medians do not add up, so in a diff it is this, and
 * not the row's self, that lets another tool sum its way back to every total. */
int64_t pt_remainder(const pt_tree *tree, pt_total_getter *total, pt_row row, pt_id_list children,
                     pt_metric metric);

#endif
