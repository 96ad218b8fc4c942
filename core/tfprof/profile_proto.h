/* A profile as tfprof saved it: one ProfileProto in place of graph, run data and op log. */
#ifndef PT_TFPROF_PROFILE_PROTO_H
#define PT_TFPROF_PROFILE_PROTO_H

#include "core/base/io/output.h"
#include "core/model/profile.h"

/* `profile` was built with PT_RULES_TFPROF and PT_TF_IN_FULL; any other is refused. The caller
 * closes `out`. */
bool pt_write_profile_proto(const pt_profile *profile, pt_output *out, pt_error *err);

#endif
