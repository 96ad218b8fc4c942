/* `-select tensor_value`: the value that a checkpoint holds under a row's name. */
#ifndef PT_TFPROF_TENSORS_H
#define PT_TFPROF_TENSORS_H

#include "core/base/map.h"
#include "core/tfprof/view.h"

typedef struct {
    const pt_profile *profile;
    pt_map by_name; /* pt_str to index + 1; empty unless the view shows values */
} pt_tfprof_tensors;

/* Close it either way. */
bool pt_tfprof_tensors_open(pt_tfprof_tensors *tensors, const pt_tfprof_view *view, pt_error *err);
void pt_tfprof_tensors_close(pt_tfprof_tensors *tensors);

/* These add nothing if there is no such tensor, or tfprof does not print its type. */
bool pt_tfprof_add_tensor_text(pt_buffer *into, const pt_tfprof_tensors *tensors, pt_bytes name,
                               pt_error *err);

/* As a TFProfTensorProto in field `number`. */
bool pt_tfprof_encode_tensor(pt_buffer *into, uint32_t number, const pt_tfprof_tensors *tensors,
                             pt_bytes name, pt_error *err);

#endif
