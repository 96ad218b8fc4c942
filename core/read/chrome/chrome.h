/* Trace-event JSON, from PyTorch, TF 1, ONNX Runtime or any other producer. One reader takes them
 * all, since only the events tell which it is; it sets the profile's `format` accordingly. */
#ifndef PT_READ_CHROME_CHROME_H
#define PT_READ_CHROME_CHROME_H

#include "core/read/reader.h"

extern const pt_reader pt_reader_trace_events;

#endif
