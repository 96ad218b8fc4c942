#include "core/base/map.h"
#include "core/base/sort.h"
#include "core/tfprof/min_tree.h"
#include "core/tfprof/nodes.h"
#include "core/tfprof/timeline.h"

typedef struct {
    const pt_tf_interval *interval;
    pt_node_id node;
    uint32_t pid, tid;
    uint32_t rank; /* its place in the file */
} slice;

typedef struct {
    const pt_tfprof_view *view;
    pt_tf_execs step; /* an exec for each node */
    pt_ids nodes;     /* those displayed that ran in the step, in pre-order */
    pt_map devices;   /* pt_str; the entries are in order of pid */
    PT_ARRAY(slice) slices;
    pt_ids by_time;           /* slices by device name, then start, without those that tie */
    pt_ids by_lane;           /* the same by pid, tid and start */
    PT_ARRAY(pt_keyed) flows; /* the producing slice's rank, and the consuming slice */
    pt_ids memory_nodes;      /* those of `nodes` that are not on a CPU, by device name */
} schedule;

static bool unpack_step(schedule *plan)
{
    const pt_tfprof_view *view = plan->view;
    for (pt_node_id node = 0; node < view->model->nodes.count; node++)
        if (!pt_tf_unpack_exec(view->profile, node, view->options->step, &plan->step))
            return false;
    return true;
}

/* NULL for PT_NO_NODE, and unless the node has a device and a start in the step. */
static const pt_tf_exec *tracked_exec(const schedule *plan, pt_node_id node)
{
    if (node >= plan->step.execs.count || !plan->view->model->nodes.items[node].device)
        return NULL;
    const pt_tf_exec *exec = &plan->step.execs.items[node];
    return exec->start_us != 0 ? exec : NULL;
}

static int64_t end_us(const pt_tf_interval *interval)
{
    return pt_add(interval->start_us, interval->length_us);
}

static bool add_slices(schedule *plan, pt_node_id node, const pt_tf_exec *exec)
{
    for (uint32_t i = 0; i < exec->intervals.count; i++) {
        const pt_tf_interval *interval = &plan->step.intervals.items[exec->intervals.start + i];
        uint32_t *ordinal = pt_map_at(&plan->devices, interval->device);
        if (!ordinal)
            return false;
        if (*ordinal == 0)
            *ordinal = (uint32_t)plan->devices.entries.count;
        if (!PT_PUSH(plan->slices,
                     (slice){.interval = interval, .node = node, .pid = *ordinal - 1}) ||
            !PT_PUSH(plan->by_time, (uint32_t)plan->slices.count - 1))
            return false;
    }
    return true;
}

static int compare_intervals(const schedule *plan, const pt_tf_interval *a, const pt_tf_interval *b)
{
    const int by_device = pt_tf_compare_strings(plan->view->profile, a->device, b->device);
    return by_device ? by_device : pt_order(a->start_us, b->start_us);
}

static int compare_times(const void *context, uint32_t a, uint32_t b)
{
    const schedule *plan = context;
    return compare_intervals(plan, plan->slices.items[a].interval, plan->slices.items[b].interval);
}

static bool collect_slices(schedule *plan)
{
    for (size_t i = 0; i < plan->view->shown.count; i++) {
        const pt_node_id node = pt_tfprof_shown(plan->view, i)->node;
        const pt_tf_exec *exec = tracked_exec(plan, node);
        if (exec && !(PT_PUSH(plan->nodes, node) && add_slices(plan, node, exec)))
            return false;
    }
    return true;
}

/* As in tfprof, of the executions that start together on a device only the first is drawn. */
static bool order_by_time(schedule *plan)
{
    if (!pt_sort_ids(plan->by_time.items, plan->by_time.count, compare_times, plan))
        return false;
    uint32_t *ids = plan->by_time.items;
    size_t kept = 0;
    for (size_t i = 0; i < plan->by_time.count; i++)
        if (kept == 0 || compare_times(plan, ids[kept - 1], ids[i]) != 0)
            ids[kept++] = ids[i];
    plan->by_time.count = kept;
    return true;
}

/* Gives each of one device's slices the lowest lane that is free when it starts. */
static bool assign_lanes(slice *slices, const uint32_t *ids, size_t count)
{
    pt_min_tree busy_until;
    const bool ok = pt_min_tree_init(&busy_until, count, INT64_MIN);
    for (size_t i = 0; ok && i < count; i++) {
        slice *next = &slices[ids[i]];
        next->tid = (uint32_t)pt_min_tree_find(&busy_until, 0, next->interval->start_us);
        pt_min_tree_set(&busy_until, next->tid, end_us(next->interval));
    }
    pt_min_tree_free(&busy_until);
    return ok;
}

static int compare_lanes(const void *context, uint32_t a, uint32_t b)
{
    const slice *slices = context;
    return slices[a].pid != slices[b].pid ? pt_order(slices[a].pid, slices[b].pid)
                                          : pt_order(slices[a].tid, slices[b].tid);
}

static bool lay_out(schedule *plan)
{
    slice *slices = plan->slices.items;
    const uint32_t *ids = plan->by_time.items;
    for (size_t start = 0, end = 0; start < plan->by_time.count; start = end) {
        for (; end < plan->by_time.count && slices[ids[end]].pid == slices[ids[start]].pid; end++)
            if (!PT_PUSH(plan->by_lane, ids[end]))
                return false;
        if (!assign_lanes(slices, ids + start, end - start))
            return false;
    }
    if (!pt_sort_ids(plan->by_lane.items, plan->by_lane.count, compare_lanes, slices))
        return false;
    for (uint32_t rank = 0; rank < plan->by_lane.count; rank++)
        slices[plan->by_lane.items[rank]].rank = rank;
    return true;
}

static const slice *slice_in_place(const schedule *plan, size_t place)
{
    return &plan->slices.items[plan->by_time.items[place]];
}

/* The slice that starts when and where `interval` does, or NULL. */
static const slice *slice_at(const schedule *plan, const pt_tf_interval *interval)
{
    size_t place;
    PT_FIRST_WHERE(place, 0, plan->by_time.count,
                   compare_intervals(plan, slice_in_place(plan, place)->interval, interval) >= 0);
    const slice *found = place < plan->by_time.count ? slice_in_place(plan, place) : NULL;
    return found && compare_intervals(plan, found->interval, interval) == 0 ? found : NULL;
}

static bool add_flows_from(schedule *plan, pt_node_id input, uint32_t consumer)
{
    const pt_tf_model *model = plan->view->model;
    const pt_tf_exec *exec = tracked_exec(plan, input);
    if (!exec ||
        model->nodes.items[input].device == plan->slices.items[consumer].interval->device ||
        pt_tfprof_times_picked(plan->view, input) == 0)
        return true;
    for (uint32_t i = 0; i < exec->intervals.count; i++) {
        const pt_tf_interval *interval = &plan->step.intervals.items[exec->intervals.start + i];
        const slice *producer = interval->is_accelerator ? NULL : slice_at(plan, interval);
        if (producer && !PT_PUSH(plan->flows, (pt_keyed){producer->rank, consumer}))
            return false;
    }
    return true;
}

static bool collect_flows(schedule *plan)
{
    const pt_tf_model *model = plan->view->model;
    for (size_t i = 0; i < plan->by_time.count; i++) {
        const slice *consumer = &plan->slices.items[plan->by_time.items[i]];
        const pt_tf_range inputs = model->nodes.items[consumer->node].inputs;
        for (uint32_t k = 0; k < inputs.count && !consumer->interval->is_accelerator; k++)
            if (!add_flows_from(plan, model->inputs.items[inputs.start + k].node,
                                plan->by_time.items[i]))
                return false;
    }
    return pt_sort_keyed(plan->flows.items, plan->flows.count);
}

static pt_str device_of(const schedule *plan, pt_node_id node)
{
    return plan->view->model->nodes.items[node].device;
}

static int compare_node_devices(const void *context, uint32_t a, uint32_t b)
{
    const schedule *plan = context;
    return pt_tf_compare_strings(plan->view->profile, device_of(plan, a), device_of(plan, b));
}

static bool collect_memory_nodes(schedule *plan)
{
    const pt_tfprof_view *view = plan->view;
    for (size_t i = 0; i < plan->nodes.count; i++) {
        const pt_node_id node = plan->nodes.items[i];
        if (!pt_tfprof_is_on(view->profile, &view->model->nodes.items[node], "cpu") &&
            !PT_PUSH(plan->memory_nodes, node))
            return false;
    }
    return pt_sort_ids(plan->memory_nodes.items, plan->memory_nodes.count, compare_node_devices,
                       plan);
}

/* ---- Writing */

static pt_tfprof_spot spot_on(const slice *lane, int64_t at_us)
{
    return (pt_tfprof_spot){lane->pid, lane->tid, at_us};
}

static bool write_slices(const schedule *plan, pt_tfprof_trace *trace)
{
    const pt_profile *profile = plan->view->profile;
    bool ok = true;
    for (uint32_t pid = 0; ok && pid < plan->devices.entries.count; pid++) {
        const pt_bytes device =
            pt_profile_bytes(profile, (pt_str)plan->devices.entries.items[pid].key);
        const char *kind =
            pt_bytes_find(device, "stream") ? "Op execution threads: " : "Op scheduling threads: ";
        ok = pt_tfprof_trace_process(trace, pid, kind, device, "");
    }
    for (size_t i = 0; ok && i < plan->by_lane.count; i++) {
        const slice *next = &plan->slices.items[plan->by_lane.items[i]];
        ok = pt_tfprof_trace_slice(trace, pt_tfprof_node_name(profile, next->node),
                                   spot_on(next, next->interval->start_us),
                                   next->interval->length_us, false);
    }
    return ok;
}

static bool write_flows(const schedule *plan, pt_tfprof_trace *trace)
{
    for (size_t i = 0; i < plan->flows.count; i++) {
        const slice *from = &plan->slices.items[plan->by_lane.items[plan->flows.items[i].key]];
        const slice *to = &plan->slices.items[plan->flows.items[i].id];
        if (!pt_tfprof_trace_flow(trace, pt_tfprof_node_name(plan->view->profile, from->node),
                                  spot_on(from, end_us(from->interval)),
                                  spot_on(to, to->interval->start_us), i + 1))
            return false;
    }
    return true;
}

typedef bool device_writer(const schedule *plan, pt_tfprof_trace *trace, const uint32_t *nodes,
                           size_t count, uint32_t pid);

static bool name_memory_processes(const schedule *plan, pt_tfprof_trace *trace,
                                  const uint32_t *nodes, size_t count, uint32_t pid)
{
    const pt_bytes device =
        pt_profile_bytes(plan->view->profile, device_of(plan, nodes[count - 1]));
    return pt_tfprof_trace_process(trace, pid, "mem usage on:", device, "") &&
           pt_tfprof_trace_process(trace, pid + 1, "mem usage on:", device, " allocations");
}

static bool write_counters(const schedule *plan, pt_tfprof_trace *trace, const uint32_t *nodes,
                           size_t count, uint32_t pid)
{
    return pt_tfprof_trace_memory(trace, plan->view, &plan->step, nodes, count, pid);
}

static bool write_each_memory(const schedule *plan, pt_tfprof_trace *trace, device_writer *write)
{
    const pt_ids *nodes = &plan->memory_nodes;
    uint32_t pid = (uint32_t)plan->devices.entries.count;
    for (size_t start = 0, end = 0; start < nodes->count; start = end, pid += 2) {
        const pt_str device = device_of(plan, nodes->items[start]);
        while (end < nodes->count && device_of(plan, nodes->items[end]) == device)
            end++;
        if (!write(plan, trace, nodes->items + start, end - start, pid))
            return false;
    }
    return true;
}

bool pt_tfprof_write_schedule(const pt_tfprof_view *view, pt_output *out, pt_error *err)
{
    schedule plan = {.view = view};
    const bool is_planned = unpack_step(&plan) && collect_slices(&plan) && order_by_time(&plan) &&
                            lay_out(&plan) && collect_flows(&plan) && collect_memory_nodes(&plan);
    pt_tfprof_trace trace = pt_tfprof_trace_begin(out, err);
    const bool ok =
        (is_planned || pt_fail_memory(err)) && write_slices(&plan, &trace) &&
        write_each_memory(&plan, &trace, name_memory_processes) && write_flows(&plan, &trace) &&
        write_each_memory(&plan, &trace, write_counters) &&
        pt_patterns_check(&view->lists[PT_TFPROF_ACCOUNT], err) && pt_tfprof_trace_end(&trace);
    pt_tf_execs_free(&plan.step);
    free(plan.nodes.items);
    pt_map_free(&plan.devices);
    free(plan.slices.items);
    free(plan.by_time.items);
    free(plan.by_lane.items);
    free(plan.flows.items);
    free(plan.memory_nodes.items);
    return ok;
}
