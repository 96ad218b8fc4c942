#include "core/read/xplane/allocations.h"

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

/* Each event says how much is in use after it, so the earliest tells what was there before. */
static bool note_baseline(pt_xallocations *log, const pt_allocation *event, int64_t in_use)
{
    const pt_memory_baseline baseline = {event->allocator,
                                         pt_max(pt_subtract(in_use, event->bytes), 0)};
    uint32_t *known = pt_map_at(&log->baseline_of_allocator, event->allocator);
    if (!known)
        return false;
    if (*known == 0) {
        *known = (uint32_t)log->baselines.count + 1;
        return PT_PUSH(log->baselines, baseline) && PT_PUSH(log->baseline_times, event->at_ns);
    }
    if (event->at_ns < log->baseline_times.items[*known - 1]) {
        log->baselines.items[*known - 1] = baseline;
        log->baseline_times.items[*known - 1] = event->at_ns;
    }
    return true;
}

bool pt_xallocations_add(pt_xallocations *log, pt_builder *builder, pt_allocation event,
                         const pt_xstats *stats)
{
    const int64_t address = pt_xstats_number(stats, PT_XSTAT_ADDRESS);
    const int64_t in_use = pt_xstats_number(stats, PT_XSTAT_BYTES_ALLOCATED);
    if (address == PT_UNKNOWN)
        return true;                       /* its free could not be told from any other */
    event.address = (uint64_t)address + 1; /* a TPU's memory starts at 0, which means unknown */
    event.allocator = allocator_of(builder, stats);
    return PT_PUSH(log->events, event) &&
           (in_use == PT_UNKNOWN || note_baseline(log, &event, in_use));
}

bool pt_xallocations_replay(const pt_xallocations *log, pt_builder *builder, pt_error *err)
{
    return log->events.count == 0 ||
           pt_replay_memory(builder, log->events.items, log->events.count, log->baselines.items,
                            log->baselines.count, err);
}

void pt_xallocations_free(pt_xallocations *log)
{
    free(log->events.items);
    free(log->baselines.items);
    free(log->baseline_times.items);
    pt_map_free(&log->baseline_of_allocator);
}
