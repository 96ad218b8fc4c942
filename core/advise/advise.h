/* Advice for a profile of any format. A checker is one file, and a line in advise.c. */
#ifndef PT_ADVISE_ADVISE_H
#define PT_ADVISE_ADVISE_H

#include "core/view/tree.h"

typedef struct {
    const char *checker;  /* a fixed word, such as "idle-accelerator" */
    const char *finding;  /* one line; may hold a profile's bytes, so escape all three */
    const char *evidence; /* the numbers behind it */
    const char *remedy;   /* what to try; may be "" */

    /* Its row: start at the root of `view`, built with default options, and follow the names. */
    pt_view view;
    const pt_bytes *path;
    size_t path_length;
    pt_metric metric; /* the one to sort by there */
    int32_t rank;     /* an index to pick, or PT_ALL_RANKS */
} pt_advice_item;

/* Starts zeroed. Its texts live until it or the profile is freed. */
typedef struct {
    PT_ARRAY(pt_advice_item) items; /* the most pressing first */
    pt_arena arena;
} pt_advice;

bool pt_advise(const pt_profile *profile, pt_selection selection, pt_progress progress,
               pt_advice *advice, pt_error *err);
void pt_advice_free(pt_advice *advice);

#endif
