/* A plain trace, whose spans are known by name and nesting alone, but for the ops of TensorFlow's
 * timeline and of ONNX Runtime. */
#ifndef PT_READ_CHROME_PLAIN_H
#define PT_READ_CHROME_PLAIN_H

#include "core/read/chrome/tracks.h"

typedef struct pt_plain_trace pt_plain_trace;

/* Borrows `tracks`. NULL when memory runs out. */
pt_plain_trace *pt_plain_new(pt_tracks *tracks);
void pt_plain_free(pt_plain_trace *trace); /* accepts NULL */

/* False when memory runs out. */
bool pt_plain_take(pt_plain_trace *trace, pt_event *event);

/* Pours what was taken into the builder of the tracks. */
bool pt_plain_finish(pt_plain_trace *trace, pt_error *err);

#endif
