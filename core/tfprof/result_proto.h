/* A view's displayed rows as a GraphNodeProto (scope, graph) or MultiGraphNodeProto (op, code). */
#ifndef PT_TFPROF_RESULT_PROTO_H
#define PT_TFPROF_RESULT_PROTO_H

#include "core/tfprof/view.h"

bool pt_tfprof_write_result(const pt_tfprof_view *view, pt_output *out, pt_error *err);

#endif
