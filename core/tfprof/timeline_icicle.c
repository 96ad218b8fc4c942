#include "core/tfprof/timeline.h"

#include <stdio.h>

static bool name_level(pt_tfprof_trace *trace, uint32_t level)
{
    char number[16];
    snprintf(number, sizeof number, "%u", (unsigned)level);
    return pt_tfprof_trace_process(trace, level, "Scope:", pt_bytes_of(number), "");
}

bool pt_tfprof_write_icicle(const pt_tfprof_view *view, pt_output *out, pt_error *err)
{
    int64_t *next_start_us = pt_zeroed(view->shown.count + 1, sizeof *next_start_us); /* by level */
    if (!next_start_us)
        return pt_fail_memory(err);
    pt_tfprof_trace trace = pt_tfprof_trace_begin(out, err);
    uint32_t named_levels = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < view->shown.count; i++) {
        const pt_tfprof_row *row = pt_tfprof_shown(view, i);
        const int64_t start_us = next_start_us[row->level];
        const int64_t length_us = row->total.of[PT_TFPROF_MICROS];
        if (length_us <= 0 && row->level > 0)
            continue;
        next_start_us[row->level] = pt_add(start_us, length_us);
        next_start_us[row->level + 1] = start_us;
        ok = (row->level < named_levels || name_level(&trace, named_levels++)) &&
             pt_tfprof_trace_slice(&trace, row->name, (pt_tfprof_spot){row->level, 0, start_us},
                                   length_us, true);
    }
    free(next_start_us);
    return ok && pt_tfprof_trace_end(&trace);
}
