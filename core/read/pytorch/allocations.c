/* The `[memory]` events: who allocated how much, and who holds it at the peak. */
#include "core/base/sort.h"
#include "core/read/pytorch/trace.h"

#include <inttypes.h>

/* By c10::DeviceType. */
static const char *const device_types[] = {
    [0] = "cpu",  [1] = "cuda", [6] = "hip",   [9] = "xla",          [12] = "xpu",
    [13] = "mps", [15] = "hpu", [19] = "mtia", [20] = "privateuse1",
};

static pt_str name_allocator(pt_torch_trace *trace, int64_t type, int64_t id)
{
    pt_buffer *name = &trace->text;
    name->size = 0;
    if (type >= 0 && type < (int64_t)PT_COUNT(device_types) && device_types[type])
        pt_buffer_text(name, device_types[type]);
    else
        pt_buffer_format(name, "device type %" PRId64, type);
    if (id >= 0)
        pt_buffer_format(name, ":%" PRId64, id);
    return pt_builder_string(trace->builder, pt_buffer_bytes(name));
}

static pt_torch_allocator *find_allocator(pt_torch_trace *trace, pt_event *event)
{
    const int64_t type = pt_or_zero(pt_event_integer(event, PT_ARG_DEVICE_TYPE));
    const int64_t id = type ? pt_max(pt_event_integer(event, PT_ARG_DEVICE_ID), -1) : -1;
    uint32_t *number = pt_map_at(&trace->allocator_of, pt_pair((uint32_t)type, (uint32_t)id));
    if (number && !*number) {
        const pt_torch_allocator added = {INT64_MAX, {name_allocator(trace, type, id), 0}};
        if (trace->text.failed || !PT_PUSH(trace->allocators, added))
            return NULL;
        *number = (uint32_t)trace->allocators.count;
    }
    return number ? &trace->allocators.items[*number - 1] : NULL;
}

bool pt_torch_take_allocation(pt_torch_trace *trace, pt_event *event)
{
    pt_allocation added = {.bytes = pt_or_zero(pt_event_integer(event, PT_ARG_BYTES))};
    int64_t end_ns;
    if (added.bytes == 0 || !pt_event_times(event, &added.at_ns, &end_ns))
        return true;
    uint32_t track;
    pt_torch_thread *thread = pt_torch_thread_of(trace, event, &track);
    pt_torch_allocator *allocator = find_allocator(trace, event);
    if (!thread || !allocator)
        return false;
    if (added.at_ns < allocator->first_ns) {
        const int64_t after = pt_event_integer(event, PT_ARG_TOTAL_ALLOCATED);
        allocator->first_ns = added.at_ns;
        allocator->baseline.bytes =
            after == PT_UNKNOWN ? 0 : pt_max(pt_subtract(after, added.bytes), 0);
    }
    added.allocator = allocator->baseline.allocator;
    added.address = (uint64_t)pt_or_zero(pt_event_integer(event, PT_ARG_ADDRESS));
    added.node = PT_NO_NODE;
    trace->lacks_addresses |= added.address == 0;
    trace->reached_ns = added.at_ns;
    trace->ends_in_kernel = false;
    return PT_PUSH(thread->allocations, (uint32_t)trace->allocations.count) &&
           PT_PUSH(trace->allocations, added);
}

static int compare_times(const void *context, uint32_t a, uint32_t b)
{
    const pt_allocation *allocations = context;
    return pt_order(allocations[a].at_ns, allocations[b].at_ns);
}

static pt_node_id node_outside_ops(pt_builder *builder, pt_path where)
{
    const pt_str name = pt_builder_string(builder, pt_bytes_of(PT_TORCH_MEMORY_NAME));
    const pt_node node = {.name = name,
                          .op = name,
                          .device = pt_builder_string(builder, pt_bytes_of(PT_TORCH_HOST_DEVICE)),
                          .scope = {0, name},
                          .code = {0, name},
                          .where = {where, name}};
    return pt_builder_node(builder, &node);
}

/* For each host event, the nearest of it and its ancestors that is no launch. */
static uint32_t *find_payers(const pt_torch_trace *trace, const pt_spans *hosts)
{
    uint32_t *payers = pt_zeroed(hosts->count, sizeof *payers);
    for (uint32_t i = 0; payers && i < hosts->count; i++) {
        const uint32_t parent = hosts->items[i].parent;
        if (pt_torch_call_of(trace, &hosts->items[i])->kind != PT_TORCH_LAUNCH)
            payers[i] = i;
        else
            payers[i] = parent == PT_NO_SPAN ? PT_NO_SPAN : payers[parent];
    }
    return payers;
}

bool pt_torch_charge_allocations(pt_torch_trace *trace, uint32_t track, const pt_node_id *nodes,
                                 pt_path where)
{
    const pt_torch_thread *thread = &trace->threads.items[track];
    const pt_ids *own = &thread->allocations;
    if (own->count == 0)
        return true;
    pt_sweep sweep = {.spans = thread->hosts.items, .count = thread->hosts.count};
    uint32_t *payers = find_payers(trace, &thread->hosts);
    bool ok =
        payers && pt_sort_ids(own->items, own->count, compare_times, trace->allocations.items);
    for (size_t i = 0; ok && i < own->count; i++) {
        pt_allocation *next = &trace->allocations.items[own->items[i]];
        next->step = pt_torch_step_at(trace, track, next->at_ns);
        if (next->bytes < 0)
            continue;
        uint32_t host = PT_NO_SPAN;
        ok = pt_sweep_around(&sweep, next->at_ns, next->at_ns, &host);
        const uint32_t payer = host == PT_NO_SPAN ? PT_NO_SPAN : payers[host];
        next->node = payer == PT_NO_SPAN ? node_outside_ops(trace->builder, where) : nodes[payer];
        pt_builder_add_one(trace->builder, next->node, next->step, PT_BYTES, next->bytes);
    }
    free(payers);
    free(sweep.chain.items);
    return ok;
}

bool pt_torch_replay_allocations(pt_torch_trace *trace, pt_error *err)
{
    /* Another op frees what one allocated, so without addresses its holder cannot be known. */
    if (trace->allocations.count == 0 || trace->lacks_addresses)
        return true;
    pt_memory_baseline *baselines = pt_zeroed(trace->allocators.count, sizeof *baselines);
    if (!baselines)
        return pt_fail_memory(err);
    for (size_t i = 0; i < trace->allocators.count; i++)
        baselines[i] = trace->allocators.items[i].baseline;
    const bool ok =
        pt_replay_memory(trace->builder, trace->allocations.items, trace->allocations.count,
                         baselines, trace->allocators.count, err);
    free(baselines);
    return ok;
}
