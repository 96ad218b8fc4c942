/* The joins of a PyTorch trace in their order, and what to say of the options it was made without.
 */
#include "core/read/pytorch/trace.h"

static void name_missing_options(const pt_torch_trace *trace)
{
    pt_profile *profile = pt_builder_profile(trace->builder);
    const char **lacks = profile->metric_lacks;
    if (!trace->has_scopes)
        profile->view_lacks[PT_VIEW_SCOPE] = "no modules or annotations; record with "
                                             "with_stack=True, or mark code with record_function";
    if (!trace->has_stacks)
        profile->view_lacks[PT_VIEW_CODE] = "no Python stacks; record with with_stack=True";
    lacks[PT_ACCEL_TIME] = "no kernels; add ProfilerActivity.CUDA to the activities";
    lacks[PT_BYTES] = "no memory events; record with profile_memory=True";
    lacks[PT_AT_PEAK] = trace->lacks_addresses
                            ? "the memory events have no addresses; record with a newer PyTorch"
                            : lacks[PT_BYTES];
    if (!trace->has_shapes)
        lacks[PT_FLOPS] = "no shapes; record with record_shapes=True";
    lacks[PT_PARAMS] = "no modules with shapes; record with with_stack=True and record_shapes=True";
}

bool pt_torch_finish(pt_torch_trace *trace, bool is_cut, pt_error *err)
{
    pt_builder_profile(trace->builder)->format = "PyTorch trace";
    pt_builder_warn(trace->builder, trace->unpaired,
                    "of the events had to be skipped; PyTorch writes spans as X, not as B and E");
    pt_strings_free(&trace->call_keys);
    pt_torch_sort_steps(trace);
    if (!pt_torch_place_events(trace, err))
        return false;
    if (!pt_torch_join_backward(trace))
        return pt_fail_memory(err);
    for (uint32_t track = 0; track < trace->threads.count; track++) {
        if (!pt_torch_pour_thread(trace, track, err))
            return false;
        pt_torch_free_thread(&trace->threads.items[track]);
    }
    pt_torch_declare_steps(trace, is_cut);
    name_missing_options(trace);
    return pt_torch_pour_kernels(trace, err) && pt_torch_replay_allocations(trace, err);
}
