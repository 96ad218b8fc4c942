/* A node's self cost: step by step, or combined over a choice of steps and ranks. */
#ifndef PT_MODEL_CELLS_H
#define PT_MODEL_CELLS_H

#include "core/model/profile.h"

typedef enum {
    /* The sum over a rank's whole steps, divided by their number. Only tfprof's rules average each
     * node over the steps in which it ran. */
    PT_STEPS_MEAN,
    PT_STEPS_SUM,
    PT_STEPS_ONE,
} pt_steps_mode;

enum { PT_ALL_RANKS = -1 };

typedef struct {
    pt_steps_mode mode;
    int64_t step; /* its number, for PT_STEPS_ONE */
    int32_t rank; /* an index into the profile's ranks, or PT_ALL_RANKS */
} pt_selection;

/* All ranks; the mean for a graph, else the sum. */
pt_selection pt_selection_default(const pt_profile *profile);

/* Whether the selection counts this step of this rank. */
bool pt_selection_counts(const pt_profile *profile, pt_selection selection, uint16_t rank,
                         int64_t step);

/* Each fails with PT_BAD_USAGE and lists what there is. */
bool pt_select_step(const pt_profile *profile, int64_t number, pt_selection *selection,
                    pt_error *err);
bool pt_select_rank(const pt_profile *profile, int64_t number, pt_selection *selection,
                    pt_error *err);

/* The node's own values over the selected steps; the selection's rank is the caller's business.
 * Over several steps, at_peak is that of the step with the highest mark. Returns whether the node
 * was seen in any of them, or has static values that count. */
bool pt_node_values(const pt_profile *profile, pt_node_id node, pt_selection selection,
                    bool with_static, pt_values *values);

/* What rounding a mean down has left over: for each metric in `inexact`, so many `steps`ths. */
typedef struct {
    pt_metric_set inexact;
    int64_t steps;
    int64_t of[PT_MAX_METRICS];
} pt_remainders;

/* As pt_node_values, which rounds to the nearest, but rounding down. Whoever adds up nodes needs
 * the remainders, or all rare work would round away. */
bool pt_node_floor_values(const pt_profile *profile, pt_node_id node, pt_selection selection,
                          bool with_static, pt_values *values, pt_remainders *remainders);

/* Adds 1 to each metric of `which`, a part of the remainders' `inexact`. */
void pt_round_up(pt_values *values, pt_metric_set which);

/* Whether the rank has whole steps, and something that lies outside them all. */
static inline bool pt_rank_has_outside(const pt_rank *rank)
{
    return rank->whole_steps > 0 && rank->has_outside;
}

/* What the node cost outside every step; nothing if its rank has no whole step. */
void pt_node_outside_steps(const pt_profile *profile, pt_node_id node, pt_values *values);

/* Walks one node's cells: static first, then outside, then the steps in order, each once. Their
 * at_peak lacks the node's holdings. */
typedef struct {
    const uint8_t *at, *end;
    pt_metric_set stored;
    int64_t step;
    bool partial;
    pt_values values;
} pt_cell_cursor;

void pt_cells_begin(const pt_profile *profile, pt_node_id node, pt_cell_cursor *cursor);
bool pt_cells_next(pt_cell_cursor *cursor);

#endif
