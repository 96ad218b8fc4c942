#include "core/read/xplane/allocations.h"

#include "core/base/sort.h"

#include <inttypes.h>
#include <stdio.h>

/* A TPU's allocator has no name, only the chip's number. */
static pt_str allocator_of(pt_builder *builder, const pt_xstats *stats)
{
    const pt_bytes name = pt_xstats_text(stats, PT_XSTAT_ALLOCATOR_NAME);
    if (name.size)
        return pt_builder_string(builder, name);
    char numbered[32];
    snprintf(numbered, sizeof numbered, "device %" PRId64,
             pt_or_zero(pt_xstats_number(stats, PT_XSTAT_INDEX_ON_HOST)));
    return pt_builder_string(builder, pt_bytes_of(numbered));
}

bool pt_xallocations_add(pt_xallocations *log, pt_builder *builder, pt_allocation event,
                         const pt_xstats *stats)
{
    const int64_t address = pt_xstats_number(stats, PT_XSTAT_ADDRESS);
    if (address == PT_UNKNOWN)
        return true;                       /* its free could not be told from any other */
    event.address = (uint64_t)address + 1; /* a TPU's memory starts at 0, which means unknown */
    event.allocator = allocator_of(builder, stats);
    return PT_PUSH(log->events, event) &&
           PT_PUSH(log->in_use, pt_xstats_number(stats, PT_XSTAT_BYTES_ALLOCATED));
}

static int by_allocator_then_time(const void *context, uint32_t a, uint32_t b)
{
    const pt_allocation *events = context;
    const int order = pt_order(events[a].allocator, events[b].allocator);
    return order ? order : pt_order(events[a].at_ns, events[b].at_ns);
}

/* A TPU's frees give no size. It is that of the allocation at the address, else the fall in use. */
static bool size_frees(pt_xallocations *log, const uint32_t *order, size_t count)
{
    pt_map live = {0}; /* address -> its allocation's index + 1 */
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        pt_allocation *event = &log->events.items[order[i]];
        const int64_t before = i ? log->in_use.items[order[i - 1]] : PT_UNKNOWN;
        const int64_t after = log->in_use.items[order[i]];
        const uint32_t made = pt_map_get(&live, event->address);
        if (event->bytes == PT_UNKNOWN && made)
            event->bytes = -log->events.items[made - 1].bytes;
        else if (event->bytes == PT_UNKNOWN)
            event->bytes = after != PT_UNKNOWN && after < before ? pt_subtract(after, before) : 0;
        ok = pt_map_put(&live, event->address, event->bytes > 0 ? order[i] + 1 : 0);
    }
    pt_map_free(&live);
    return ok;
}

/* An allocator's first event tells what it held before the capture. */
static pt_memory_baseline baseline_before(const pt_xallocations *log, uint32_t first)
{
    const pt_allocation *event = &log->events.items[first];
    const int64_t after = log->in_use.items[first];
    return (pt_memory_baseline){event->allocator,
                                after > 0 ? pt_max(pt_subtract(after, event->bytes), 0) : 0};
}

bool pt_xallocations_replay(pt_xallocations *log, pt_builder *builder, pt_error *err)
{
    const pt_allocation *events = log->events.items;
    const size_t count = log->events.count;
    if (count == 0)
        return true;
    PT_ARRAY(pt_memory_baseline) baselines = {0};
    uint32_t *order = pt_ids_in_order(count, by_allocator_then_time, events);
    bool ok = order != NULL;
    for (size_t first = 0, end = 0; ok && first < count; first = end) {
        while (end < count && events[order[end]].allocator == events[order[first]].allocator)
            end++;
        ok = size_frees(log, order + first, end - first) &&
             PT_PUSH(baselines, baseline_before(log, order[first]));
    }
    free(order);
    ok = ok ? pt_replay_memory(builder, events, count, baselines.items, baselines.count, err)
            : pt_fail_memory(err);
    free(baselines.items);
    return ok;
}

void pt_xallocations_free(pt_xallocations *log)
{
    free(log->events.items);
    free(log->in_use.items);
}
