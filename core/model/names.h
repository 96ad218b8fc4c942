/* The rules that turn a framework's op names into scopes. */
#ifndef PT_MODEL_NAMES_H
#define PT_MODEL_NAMES_H

#include "core/model/builder.h"

/* Splits a TensorFlow, JAX or ONNX name at `/` and moves backward work into its layer:
 * `gradients/net/fc/MatMul_grad/MatMul_1` and `jit(f)/transpose(jvp(head))/dot` lose their
 * gradient markers and set `*is_gradient`. The leaf is 0 if nothing is left. */
pt_place pt_split_scope(pt_builder *builder, pt_bytes name, bool *is_gradient);

#endif
