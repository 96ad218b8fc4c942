/* A span takes more room than the event that it stands for, so a long line is nested in batches,
 * cut where everything written earlier ends before anything written later begins. */
#ifndef PT_READ_XPLANE_BATCHES_H
#define PT_READ_XPLANE_BATCHES_H

#include "core/read/xplane/plane.h"

typedef struct {
    size_t end;       /* in the line's message; it starts where the batch before ends */
    int64_t clear_ps; /* an event that starts now or later nests with none up to `end` */
} pt_xbatch;

typedef PT_ARRAY(pt_xbatch) pt_xbatches;

/* Fills the zeroed `batches`, which the caller frees either way. */
bool pt_xline_batches(const pt_xplane *plane, const pt_xline *line, pt_xbatches *batches,
                      pt_error *err);

#endif
