/* A Listing as text: its query's root and the rows beneath it, open or not. A diff's has before,
 * after and change. */
#ifndef PT_WRITE_REPORT_H
#define PT_WRITE_REPORT_H

#include "core/base/output.h"
#include "core/view/listing.h"

typedef struct {
    pt_row root;         /* where to start */
    uint32_t most_depth; /* below the root; UINT32_MAX for no limit */
    bool ascii;
} pt_report_options;

typedef bool pt_report_writer(pt_listing *listing, const pt_report_options *options, pt_output *out,
                              pt_error *err);
pt_report_writer pt_write_table, pt_write_json, pt_write_csv;

/* Appends which steps and ranks the values are of, as in "mean of 5 steps, rank 3". ASCII. */
void pt_describe_selection(const pt_profile *profile, pt_selection selection, pt_buffer *into);

#endif
