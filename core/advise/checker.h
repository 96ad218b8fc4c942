/* What a checker is given, and how it reports. */
#ifndef PT_ADVISE_CHECKER_H
#define PT_ADVISE_CHECKER_H

#include "core/advise/advise.h"
#include "core/view/units.h"

typedef struct {
    const pt_profile *profile;
    pt_selection selection;
    pt_progress progress;
    pt_advice *advice;
    pt_error *err;
    pt_tree *tree; /* the one last asked for */
} pt_checking;

/* False, with checking->err filled, only if it could not finish. */
typedef bool pt_checker(pt_checking *checking);

pt_checker pt_check_straggler, pt_check_idle_accelerator, pt_check_transfers, pt_check_tiny_kernels,
    pt_check_costliest;

/* The counted tree of `view`, valid until another view is asked for. NULL on failure. */
const pt_tree *pt_checking_tree(pt_checking *checking, pt_view view);

/* The node's own values; false if the selection leaves it out. */
bool pt_checking_values(const pt_checking *checking, pt_node_id node, pt_values *values);

/* Whether the node's name has any of `words`, a list that ends in NULL, in any letter case. */
bool pt_checking_is_named(const pt_checking *checking, pt_node_id node, const char *const *words);

/* A text that lives as long as the advice. NULL when memory runs out, which pt_checking_add
 * reports. */
const char *pt_checking_text(pt_checking *checking, const char *format, ...) PT_PRINTF(2, 3);

/* Adds `item`, pointing it at `row` of the tree last asked for. */
bool pt_checking_add(pt_checking *checking, pt_advice_item item, pt_row row);

static inline pt_number_text pt_time_text(int64_t ns)
{
    return pt_format_value(ns, PT_UNIT_NANOSECONDS);
}

#endif
