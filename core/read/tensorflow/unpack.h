/* Small, cold messages, which protobuf-c builds whole. */
#ifndef PT_READ_TENSORFLOW_UNPACK_H
#define PT_READ_TENSORFLOW_UNPACK_H

#include "core/base/arena.h"
#include "core/base/error.h"

#include <protobuf-c/protobuf-c.h>

/* A whole message in `arena`, or NULL with the reason in `*status`. Never for a type that can hold
 * an AttrValue: see the .proto file. */
void *pt_tf_unpack(const ProtobufCMessageDescriptor *type, pt_bytes bytes, pt_arena *arena,
                   pt_status *status);

#endif
