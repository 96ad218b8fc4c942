/* OperationChecker: ops that have a faster form. */
#include "core/tfprof/advice.h"
#include "core/tfprof/nodes.h"

static bool has_type(const pt_profile *profile, const pt_tf_node *node, const char *type)
{
    for (uint32_t i = 0; i < node->types.count; i++) {
        const pt_str id = profile->tensorflow->types.items[node->types.start + i];
        if (pt_bytes_is(pt_profile_bytes(profile, id), type))
            return true;
    }
    return false;
}

bool pt_tfprof_check_operations(const pt_profile *profile, pt_buffer *reports, pt_error *err)
{
    bool has_batch_norm = false, has_fused_batch_norm = false, has_nhwc_on_gpu = false;
    for (size_t i = 0; i < profile->tensorflow->nodes.count; i++) {
        const pt_tf_node *node = &profile->tensorflow->nodes.items[i];
        has_batch_norm |= pt_bytes_find(pt_profile_bytes(profile, node->name), "BatchNorm") != NULL;
        has_fused_batch_norm |= has_type(profile, node, "FusedBatchNorm");
        has_nhwc_on_gpu |= pt_bytes_is(pt_profile_bytes(profile, node->data_format), "NHWC") &&
                           pt_tfprof_is_on(profile, node, "gpu");
    }
    if (has_batch_norm && !has_fused_batch_norm) {
        pt_buffer_text(reports, "Maybe use faster FusedBatchNorm instead of BatchNorm");
        pt_tfprof_end_report(reports);
    }
    if (has_nhwc_on_gpu) {
        pt_buffer_text(reports,
                       "Found operation using NHWC data_format on GPU. Maybe NCHW is faster.");
        pt_tfprof_end_report(reports);
    }
    return pt_buffer_check(reports, err);
}
