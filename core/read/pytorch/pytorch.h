/* PyTorch's (Kineto's) trace events. Ops, Python frames, allocations and kernels come in separate
 * runs, so they are first collected, and joined once the file has ended. */
#ifndef PT_READ_PYTORCH_PYTORCH_H
#define PT_READ_PYTORCH_PYTORCH_H

#include "core/read/chrome/tracks.h"

typedef struct pt_torch_trace pt_torch_trace;

/* Only PyTorch writes such an event. */
bool pt_torch_is_op(const pt_event *event);

/* Borrows `tracks`. NULL when memory runs out. */
pt_torch_trace *pt_torch_new(pt_tracks *tracks);
void pt_torch_free(pt_torch_trace *trace); /* accepts NULL */

/* False when memory runs out. */
bool pt_torch_take(pt_torch_trace *trace, pt_event *event);

/* Pours what was taken into the builder of the tracks. `is_cut`: more events should have come. */
bool pt_torch_finish(pt_torch_trace *trace, bool is_cut, pt_error *err);

#endif
