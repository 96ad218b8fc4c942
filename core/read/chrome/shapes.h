/* Tensor shapes, from JSON to a form for people. */
#ifndef PT_READ_CHROME_SHAPES_H
#define PT_READ_CHROME_SHAPES_H

#include "core/base/buffer.h"

/* Appends each innermost list of sizes in `json`, as in "8x32, 64". A long result is cut off. */
void pt_shapes_describe(pt_bytes json, pt_buffer *into);

#endif
