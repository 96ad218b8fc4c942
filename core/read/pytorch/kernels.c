/* Puts each kernel under the op that launched it. The two share a correlation number; a kernel's
 * `External id` is no use, since traces of 2022 and 2023 give it that of some other op. */
#include "core/read/pytorch/trace.h"

static const int64_t hour_ns = (int64_t)3600 * 1000 * 1000 * 1000;

typedef struct {
    pt_path where; /* 0 until the track's first kernel */
    pt_str device;
    uint32_t lane;
} stream;

bool pt_torch_note_launch(pt_torch_trace *trace, int64_t correlation, pt_torch_launch launch)
{
    uint32_t *number = pt_map_at(&trace->launch_of, (uint64_t)correlation);
    if (!number || (!*number && !PT_PUSH(trace->launches, launch)))
        return false;
    if (!*number)
        *number = (uint32_t)trace->launches.count;
    else if (launch.start_ns < trace->launches.items[*number - 1].start_ns)
        trace->launches.items[*number - 1] = launch;
    return true;
}

const pt_torch_launch *pt_torch_launch_of(const pt_torch_trace *trace,
                                          const pt_torch_kernel *kernel)
{
    const uint32_t number = pt_map_get(&trace->launch_of, (uint64_t)kernel->correlation);
    return number ? &trace->launches.items[number - 1] : NULL;
}

static bool open_stream(pt_torch_trace *trace, uint32_t track, stream *opened)
{
    pt_track_names names;
    if (!pt_tracks_names(trace->tracks, track, true, &names))
        return false;
    /* A process without a label is named "python", whatever its device. */
    const pt_str pid = pt_torch_pid(trace, track);
    trace->text.size = 0;
    pt_buffer_text(&trace->text, "GPU ");
    pt_buffer_add(&trace->text, pt_torch_text(trace, pid));
    opened->device = pt_map_get(&trace->tracks->process_labels, pid)
                         ? names.process
                         : pt_builder_string(trace->builder, pt_buffer_bytes(&trace->text));
    opened->where = names.path;
    opened->lane = pt_builder_lane(trace->builder, names.process, names.thread, true);
    return !trace->text.failed;
}

static pt_node node_of(const pt_torch_trace *trace, const pt_torch_kernel *kernel,
                       const pt_torch_launch *launch, const stream *on)
{
    pt_node node = {0};
    if (launch)
        node = pt_builder_profile(trace->builder)->nodes.items[launch->node];
    if (launch && launch->is_owned)
        node.flags |= PT_NODE_OWNED;
    else
        node.op = node.scope.leaf = node.code.leaf = kernel->name;
    node.flags |= PT_NODE_KERNEL;
    node.name = kernel->name;
    node.device = on->device;
    node.where = (pt_place){on->where, kernel->name};
    return node;
}

/* Drivers report 0 for a time that they failed to take. */
static bool lacks_start(const pt_torch_trace *trace, const pt_torch_kernel *kernel)
{
    return kernel->start_ns == 0 && trace->first_host_ns > 0 && trace->first_host_ns < INT64_MAX;
}

/* If only the start was lost, the "length" is the time on the clock. */
static bool lacks_length(const pt_torch_trace *trace, const pt_torch_kernel *kernel)
{
    return lacks_start(trace, kernel) && kernel->length_ns > pt_max(trace->first_host_ns, hour_ns);
}

static void pour_kernel(pt_torch_trace *trace, const pt_torch_kernel *kernel,
                        const pt_torch_launch *launch, const stream *on)
{
    const pt_node node = node_of(trace, kernel, launch, on);
    const pt_node_id id = pt_builder_node(trace->builder, &node);
    pt_values values;
    values.known = 0;
    pt_values_add(&values, PT_ACCEL_TIME,
                  lacks_length(trace, kernel) ? PT_UNKNOWN : kernel->length_ns);
    pt_values_add(&values, PT_CALLS, 1);
    pt_builder_add(trace->builder, id, launch ? launch->step : PT_STEP_OUTSIDE, &values);
    if (!lacks_start(trace, kernel))
        pt_builder_execution(trace->builder,
                             (pt_execution){kernel->start_ns, kernel->length_ns, id, on->lane});
}

bool pt_torch_pour_kernels(pt_torch_trace *trace, pt_error *err)
{
    const pt_progress progress = pt_builder_options(trace->builder)->progress;
    uint64_t unlaunched = 0, unstarted = 0, unmeasured = 0;
    stream *streams = pt_zeroed(trace->threads.count, sizeof *streams);
    /* The launches name nodes, which exist only if the builder has not failed. */
    bool ok = streams ? pt_builder_check(trace->builder, err) : pt_fail_memory(err);
    for (size_t i = 0; ok && i < trace->kernels.count; i++) {
        const pt_torch_kernel *kernel = &trace->kernels.items[i];
        const pt_torch_launch *launch = pt_torch_launch_of(trace, kernel);
        stream *on = &streams[kernel->track];
        ok = (on->where || open_stream(trace, kernel->track, on) || pt_fail_memory(err)) &&
             pt_progress_tick(progress, "adding up kernels", i, trace->kernels.count, err);
        pour_kernel(trace, kernel, launch, on);
        unlaunched += !launch;
        unstarted += lacks_start(trace, kernel) && !lacks_length(trace, kernel);
        unmeasured += lacks_length(trace, kernel);
    }
    free(streams);
    pt_builder_warn(trace->builder, unlaunched,
                    "of the kernels had no launch in the trace, as when queued before recording "
                    "began; such a kernel counts under its own name, outside every step");
    pt_builder_warn(
        trace->builder, unstarted,
        "of the kernels started at time zero; the length counts, but not in a timeline");
    pt_builder_warn(
        trace->builder, unmeasured,
        "of the kernels ran from time zero into the recording, so the length is unknown");
    return ok;
}
