/* A parsed filter, as filter_parse.c makes it and filter.c applies it. */
#ifndef PT_VIEW_FILTER_TERMS_H
#define PT_VIEW_FILTER_TERMS_H

#include "core/base/regex.h"
#include "core/view/filter.h"

typedef enum {
    PT_FIELD_ANY, /* a bare word */
    PT_FIELD_NAME,
    PT_FIELD_OP,
    PT_FIELD_DEVICE,
    PT_FIELD_SCOPE,
    PT_FIELD_PHASE,
    PT_FIELD_RANK,
} pt_node_field;

typedef struct {
    pt_node_field field;
    pt_bytes text;   /* the word, or the whole value */
    pt_regex *regex; /* instead of `text`, for ~ */
    int32_t rank;
    bool backward, negated;
} pt_node_term;

struct pt_filter {
    const pt_profile *profile;
    PT_ARRAY(pt_node_term) node_terms;
    PT_ARRAY(pt_metric_term) metric_terms;
    pt_arena arena;
};

#endif
