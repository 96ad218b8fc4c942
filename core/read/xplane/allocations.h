/* The allocators' own events, gathered for a replay. */
#ifndef PT_READ_XPLANE_ALLOCATIONS_H
#define PT_READ_XPLANE_ALLOCATIONS_H

#include "core/model/memory.h"
#include "core/read/xplane/plane.h"

/* Starts zeroed. */
typedef struct {
    PT_ARRAY(pt_allocation) events;
    PT_ARRAY(pt_memory_baseline) baselines;
    PT_ARRAY(int64_t) baseline_times; /* of the event that each baseline was worked out from */
    pt_map baseline_of_allocator;     /* counts from 1 */
} pt_xallocations;

/* Completes `event`, whose time, step, node and signed size are set, from its stats, and keeps
 * it. False when memory runs out. */
bool pt_xallocations_add(pt_xallocations *log, pt_builder *builder, pt_allocation event,
                         const pt_xstats *stats);

bool pt_xallocations_replay(const pt_xallocations *log, pt_builder *builder, pt_error *err);
void pt_xallocations_free(pt_xallocations *log);

#endif
