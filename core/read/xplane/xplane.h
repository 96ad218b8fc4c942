/* XSpace files (.xplane.pb), which the profilers of TensorFlow 2 and JAX write. */
#ifndef PT_READ_XPLANE_XPLANE_H
#define PT_READ_XPLANE_XPLANE_H

#include "core/read/reader.h"

extern const pt_reader pt_reader_xplane;

/* Reads on to the host name that the file records, which is valid until the source is next used.
 * Leaves `*host` alone if there is none; `err` is filled only if that is for a failure. */
void pt_xplane_peek_host(pt_source *source, pt_bytes *host, pt_error *err);

#endif
