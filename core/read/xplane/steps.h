/* Training steps: host events with a `step_num`, and the events of a device's line `Steps`. */
#ifndef PT_READ_XPLANE_STEPS_H
#define PT_READ_XPLANE_STEPS_H

#include "core/base/sort.h"
#include "core/model/builder.h"
#include "core/read/xplane/plane.h"

typedef struct {
    int64_t number, start_ns, end_ns;
    uint32_t longest; /* of this and those that start earlier, the one that ends last */
} pt_xstep;

typedef PT_ARRAY(pt_xstep) pt_xstep_list;

/* Starts zeroed. */
typedef struct {
    pt_xstep_list shared; /* the host's steps; failing those, all devices' */
    pt_xstep_list *own;   /* by plane: those of its line `Steps` */
    size_t plane_count;
    bool host_has_steps;
    PT_ARRAY(pt_keyed) launches; /* correlation ids, each with its step in `shared`, from 1 */
    bool launches_are_sorted;
} pt_xsteps;

/* Finds the steps, and declares them `clock_ns` later than the file says. Free them either way. */
bool pt_xsteps_find(pt_xsteps *steps, const pt_xplane *planes, size_t count, pt_builder *builder,
                    int64_t clock_ns, pt_error *err);

/* The step in which an event starts, or PT_STEP_OUTSIDE. A kernel is in its launch's step however
 * late it runs, so ask about host events first. False when memory runs out. */
bool pt_xsteps_place(pt_xsteps *steps, size_t plane, bool is_device, const pt_xevent *event,
                     int64_t start_ns, int64_t *step);

void pt_xsteps_free(pt_xsteps *steps);

#endif
