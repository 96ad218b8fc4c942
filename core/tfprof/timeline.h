/* `-output timeline:`, a Chrome trace of the displayed rows. */
#ifndef PT_TFPROF_TIMELINE_H
#define PT_TFPROF_TIMELINE_H

#include "core/read/tensorflow/execs.h"
#include "core/tfprof/trace.h"
#include "core/tfprof/view.h"

/* Scope and code: an icicle chart of total time. */
bool pt_tfprof_write_icicle(const pt_tfprof_view *view, pt_output *out, pt_error *err);

/* Graph, for one step: executions at their real times, flows between devices, and memory. */
bool pt_tfprof_write_schedule(const pt_tfprof_view *view, pt_output *out, pt_error *err);

/* The two counters of `device`, on processes `pid` and `pid + 1`. `nodes` are its displayed nodes
 * that ran in the view's step, and `step` has that step's exec of every node. */
bool pt_tfprof_trace_memory(pt_tfprof_trace *trace, const pt_tfprof_view *view,
                            const pt_tf_execs *step, const uint32_t *nodes, size_t count,
                            uint32_t pid);

#endif
