/* `-output pprof:`, the code view as the pprof profile that tfprof wrote, quirks included. */
#ifndef PT_TFPROF_CODE_PPROF_H
#define PT_TFPROF_CODE_PPROF_H

#include "core/tfprof/view.h"

/* False, with PT_BAD_USAGE, unless -select is exactly one number. */
bool pt_tfprof_pprof_metric(const pt_tfprof_options *options, pt_tfprof_field *metric,
                            pt_error *err);

/* Turns on gzip. */
bool pt_tfprof_write_pprof(const pt_tfprof_view *view, pt_output *out, pt_error *err);

#endif
