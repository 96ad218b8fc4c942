#include "core/read/xplane/steps.h"

typedef struct {
    pt_xsteps *steps;
    PT_ARRAY(int64_t) group_numbers; /* what `step_of_group` counts in */
    pt_map step_of_group;
    pt_error *err;
} finder;

static int by_start(const void *left, const void *right)
{
    const pt_xstep *a = left, *b = right;
    if (a->start_ns != b->start_ns)
        return pt_order(a->start_ns, b->start_ns);
    return a->end_ns != b->end_ns ? pt_order(b->end_ns, a->end_ns) : pt_order(a->number, b->number);
}

static void put_in_order(pt_xstep_list *list)
{
    if (list->count > 1)
        qsort(list->items, list->count, sizeof *list->items, by_start);
    for (uint32_t i = 0, longest = 0; i < list->count; i++) {
        longest = list->items[i].end_ns > list->items[longest].end_ns ? i : longest;
        list->items[i].longest = longest;
    }
}

/* The latest step to have begun and not ended, counted from 1; 0 if there is none. */
static uint32_t step_at(const pt_xstep_list *list, int64_t time_ns)
{
    uint32_t begun = 0;
    for (uint32_t end = (uint32_t)list->count; begun < end;) {
        const uint32_t middle = begun + (end - begun) / 2;
        if (list->items[middle].start_ns <= time_ns)
            begun = middle + 1;
        else
            end = middle;
    }
    if (begun == 0)
        return 0;
    const pt_xstep *latest = &list->items[begun - 1];
    if (time_ns < latest->end_ns || time_ns == latest->start_ns)
        return begun;
    return time_ns < list->items[latest->longest].end_ns ? latest->longest + 1 : 0;
}

static int64_t number_of(const pt_xstep_list *list, uint32_t step)
{
    return step ? list->items[step - 1].number : PT_STEP_OUTSIDE;
}

/* A device counts its steps by itself, so where the host has steps too, theirs is the number. */
static int64_t device_step_number(const finder *self, const pt_xplane *plane,
                                  const pt_xevent *event, int64_t start_ns, size_t position)
{
    const pt_xsteps *steps = self->steps;
    const int64_t group = pt_xstats_number(&event->stats, PT_XSTAT_GROUP_ID);
    const uint32_t grouped = pt_map_get(&self->step_of_group, (uint64_t)group);
    int64_t number;
    if (grouped)
        return self->group_numbers.items[grouped - 1];
    if (steps->host_has_steps)
        return number_of(&steps->shared, step_at(&steps->shared, start_ns));
    if (pt_parse_integer(plane->types.items[event->type].name, &number))
        return number;
    return group != PT_UNKNOWN ? group : (int64_t)position;
}

static bool note_group(finder *self, const pt_xevent *event, int64_t number)
{
    const int64_t group = pt_xstats_number(&event->stats, PT_XSTAT_GROUP_ID);
    return group == PT_UNKNOWN ||
           (PT_PUSH(self->group_numbers, number) &&
            pt_map_put(&self->step_of_group, (uint64_t)group, (uint32_t)self->group_numbers.count));
}

static bool search_line(finder *self, const pt_xplane *plane, const pt_xline *line,
                        pt_xstep_list *into)
{
    const bool is_step_line = pt_bytes_is(line->name, "Steps");
    if (!is_step_line && !(plane->named_stats & PT_XSTAT_BIT(PT_XSTAT_STEP_NUM)))
        return true;
    pt_wire wire = pt_wire_over(line->message);
    for (pt_field field; pt_wire_next(&wire, &field);) {
        pt_xevent event;
        if (field.tag != PT_XLINE_EVENT)
            continue;
        if (!pt_xplane_event(plane, field.bytes, true, &event, self->err))
            return false;
        pt_xstep step = {.number = pt_xstats_number(&event.stats, PT_XSTAT_STEP_NUM),
                         .start_ns = pt_xline_time_ns(line, event.offset_ps)};
        if (step.number == PT_UNKNOWN && is_step_line)
            step.number = device_step_number(self, plane, &event, step.start_ns, into->count);
        if (step.number <= PT_STEP_OUTSIDE || event.occurrences != PT_UNKNOWN)
            continue;
        step.end_ns = pt_add(step.start_ns, pt_max(event.duration_ps, 0) / 1000);
        if (!PT_PUSH(*into, step) || !note_group(self, &event, step.number))
            return pt_fail_memory(self->err);
    }
    return true;
}

static bool search_planes(finder *self, const pt_xplane *planes, bool on_devices)
{
    pt_xsteps *steps = self->steps;
    for (size_t i = 0; i < steps->plane_count; i++) {
        const pt_xplane *plane = &planes[i];
        pt_xstep_list *into = on_devices ? &steps->own[i] : &steps->shared;
        for (size_t k = 0; plane->is_device == on_devices && k < plane->lines.count; k++)
            if (!search_line(self, plane, &plane->lines.items[k], into))
                return false;
    }
    return true;
}

static void declare(const pt_xstep_list *list, pt_builder *builder, int64_t clock_ns)
{
    for (size_t i = 0; i < list->count; i++)
        pt_builder_step(builder, list->items[i].number, pt_add(clock_ns, list->items[i].start_ns),
                        pt_add(clock_ns, list->items[i].end_ns), false);
}

static bool add_device_steps(pt_xsteps *steps, pt_builder *builder, int64_t clock_ns)
{
    for (size_t i = 0; i < steps->plane_count; i++) {
        pt_xstep_list *own = &steps->own[i];
        put_in_order(own);
        declare(own, builder, clock_ns);
        for (size_t k = 0; !steps->host_has_steps && k < own->count; k++)
            if (!PT_PUSH(steps->shared, own->items[k]))
                return false;
    }
    put_in_order(&steps->shared);
    return true;
}

bool pt_xsteps_find(pt_xsteps *steps, const pt_xplane *planes, size_t count, pt_builder *builder,
                    int64_t clock_ns, pt_error *err)
{
    steps->own = pt_zeroed(count, sizeof *steps->own);
    if (!steps->own)
        return pt_fail_memory(err);
    steps->plane_count = count;
    finder self = {.steps = steps, .err = err};
    bool ok = search_planes(&self, planes, false);
    steps->host_has_steps = steps->shared.count > 0;
    put_in_order(&steps->shared);
    declare(&steps->shared, builder, clock_ns);
    ok = ok && search_planes(&self, planes, true) &&
         (add_device_steps(steps, builder, clock_ns) || pt_fail_memory(err));
    free(self.group_numbers.items);
    pt_map_free(&self.step_of_group);
    return ok;
}

/* NULL if it was not recorded. */
static const pt_keyed *launch_of(const pt_xsteps *steps, uint64_t correlation)
{
    const pt_keyed *launches = steps->launches.items;
    size_t first = 0;
    for (size_t end = steps->launches.count; first < end;) {
        const size_t middle = first + (end - first) / 2;
        if (launches[middle].key < correlation)
            first = middle + 1;
        else
            end = middle;
    }
    return first < steps->launches.count && launches[first].key == correlation ? &launches[first]
                                                                               : NULL;
}

bool pt_xsteps_place(pt_xsteps *steps, size_t plane, bool is_device, const pt_xevent *event,
                     int64_t start_ns, int64_t *step)
{
    const int64_t correlation = pt_xstats_number(&event->stats, PT_XSTAT_CORRELATION_ID);
    const pt_xstep_list *list = steps->own[plane].count ? &steps->own[plane] : &steps->shared;
    const uint32_t by_time = step_at(list, start_ns);
    *step = number_of(list, by_time);
    if (correlation == PT_UNKNOWN || !steps->host_has_steps)
        return true;
    if (!is_device)
        return PT_PUSH(steps->launches, (pt_keyed){(uint64_t)correlation, by_time});

    if (!steps->launches_are_sorted && !pt_sort_keyed(steps->launches.items, steps->launches.count))
        return false;
    steps->launches_are_sorted = true;
    const pt_keyed *launch = launch_of(steps, (uint64_t)correlation);
    if (launch)
        *step = number_of(&steps->shared, launch->id);
    return true;
}

void pt_xsteps_free(pt_xsteps *steps)
{
    for (size_t i = 0; i < steps->plane_count; i++)
        free(steps->own[i].items);
    free(steps->own);
    free(steps->shared.items);
    free(steps->launches.items);
}
