/* Joins backward events to forward ops. Both carry the sequence number of their autograd node, and
 * of the ops that show one number the last is the one that made the node. */
#include "core/base/sort.h"
#include "core/trace/stages.h"

/* A range with a sequence number. */
typedef struct {
    uint32_t track, host;
    bool is_enclosed; /* by a backward event */
} numbered;

typedef struct {
    pt_trace *trace;
    PT_ARRAY(numbered) events;
    pt_map forward_tracks; /* (pid, PyTorch's own number for a thread) to the track + 1 */
    /* The last forward op so far with a number: index + 1. */
    pt_map latest_in_process, latest_in_track;
    bool needs_process, needs_track; /* whether any backward event will look there */
    uint64_t orphans;
} joining;

static const pt_span *span_of(const joining *self, const numbered *event)
{
    return &self->trace->tracks.items[event->track].ranges.items[event->host];
}

static const pt_link *link_of(const joining *self, const numbered *event)
{
    return &self->trace->links.items[span_of(self, event)->item & ~PT_LINKED];
}

static bool list_numbered(joining *self, uint32_t track)
{
    const pt_spans *hosts = &self->trace->tracks.items[track].ranges;
    /* The backward event around; all inside it come straight after. */
    uint32_t outermost = PT_NO_SPAN;
    for (uint32_t i = 0; i < hosts->count; i++) {
        const pt_span *host = &hosts->items[i];
        const pt_link *link = pt_range_link(self->trace, host);
        if (host->parent == PT_NO_SPAN || host->parent < outermost)
            outermost = PT_NO_SPAN;
        if (!link || pt_may_launch(pt_range_label(self->trace, host)))
            continue;
        if (!PT_PUSH(self->events, (numbered){track, i, outermost != PT_NO_SPAN}))
            return false;
        if (link->forward_thread && outermost == PT_NO_SPAN)
            outermost = i;
    }
    return true;
}

/* As nested, but for one thing: a forward op comes after the backward events that start with it. */
static int compare_events(const void *context, uint32_t a, uint32_t b)
{
    const joining *self = context;
    const numbered *first = &self->events.items[a], *second = &self->events.items[b];
    int order = pt_order(span_of(self, first)->start, span_of(self, second)->start);
    if (order == 0)
        order = !link_of(self, first)->forward_thread - !link_of(self, second)->forward_thread;
    return order ? order : pt_order(span_of(self, second)->end, span_of(self, first)->end);
}

static uint64_t forward_thread_key(const joining *self, const numbered *event)
{
    return pt_pair(self->trace->tracks.items[event->track].pid,
                   link_of(self, event)->forward_thread);
}

/* Sequence numbers count per thread, and only a flow says which thread a backward event means. */
static bool learn_forward_track(joining *self, const numbered *event)
{
    if (!link_of(self, event)->forward_thread)
        return true;
    uint32_t *track = pt_map_at(&self->forward_tracks, forward_thread_key(self, event));
    if (track && !*track) {
        const pt_flows *flow_ends = &self->trace->tracks.items[event->track].flow_ends;
        const uint32_t flow = pt_flows_get(flow_ends, (uint64_t)span_of(self, event)->start);
        *track = pt_flows_get(&self->trace->flow_starts, flow);
    }
    return track != NULL;
}

/* The numbers of one trace lie close together, so their low bits tell them apart. */
static uint64_t number_key(const joining *self, uint32_t owner, const numbered *event)
{
    return pt_pair(owner, (uint32_t)link_of(self, event)->number);
}

static uint32_t find_forward(const joining *self, const numbered *event)
{
    const pt_str pid = self->trace->tracks.items[event->track].pid;
    const uint32_t track = pt_map_get(&self->forward_tracks, forward_thread_key(self, event));
    if (!track)
        return pt_map_get(&self->latest_in_process, number_key(self, pid, event));
    return self->trace->tracks.items[track - 1].pid == pid
               ? pt_map_get(&self->latest_in_track, number_key(self, track - 1, event))
               : 0;
}

static bool note_forward(const joining *self, const numbered *event, const numbered *forward)
{
    pt_trace *trace = self->trace;
    const pt_backward_event found = {.start_ns = span_of(self, event)->start,
                                     .forward = {forward->track, forward->host}};
    uint32_t *backward = trace->tracks.items[event->track].places->ranges.backward;
    /* The engine's range and the function inside it name the same op, and share one record. */
    const uint32_t parent = span_of(self, event)->parent;
    const uint32_t outer = parent == PT_NO_SPAN ? 0 : backward[parent];
    if (!PT_RESERVE(trace->backward_events, 1))
        return false;
    pt_backward_event *all = trace->backward_events.items;
    const bool is_new = !outer || all[outer - 1].forward.track != forward->track ||
                        all[outer - 1].forward.range != forward->host;
    if (is_new)
        all[trace->backward_events.count++] = found;
    backward[event->host] = is_new ? (uint32_t)trace->backward_events.count : outer;
    return pt_params_note_forward(trace, (pt_range_id){event->track, event->host}, found.forward);
}

/* Events come in order of time. */
static bool join_event(joining *self, uint32_t index)
{
    const numbered *event = &self->events.items[index];
    if (link_of(self, event)->forward_thread) {
        const uint32_t forward = find_forward(self, event);
        self->orphans += !forward && !event->is_enclosed;
        return !forward || note_forward(self, event, &self->events.items[forward - 1]);
    }
    const pt_str pid = self->trace->tracks.items[event->track].pid;
    return (!self->needs_process ||
            pt_map_put(&self->latest_in_process, number_key(self, pid, event), index + 1)) &&
           (!self->needs_track ||
            pt_map_put(&self->latest_in_track, number_key(self, event->track, event), index + 1));
}

static bool join_in_order(joining *self)
{
    const size_t count = self->events.count;
    uint32_t *order = pt_ids_in_order(count, compare_events, self);
    bool ok = order != NULL;
    for (size_t i = 0; ok && i < count; i++)
        ok = learn_forward_track(self, &self->events.items[order[i]]);
    for (size_t i = 0; i < self->forward_tracks.entries.count; i++) {
        self->needs_track |= self->forward_tracks.entries.items[i].value != 0;
        self->needs_process |= self->forward_tracks.entries.items[i].value == 0;
    }
    for (size_t i = 0; ok && i < count; i++)
        ok = join_event(self, order[i]);
    free(order);
    return ok;
}

bool pt_join_backward(pt_trace *trace)
{
    if (trace->links.count == 0)
        return true;
    joining self = {.trace = trace};
    bool ok = pt_sort_keyed(trace->flow_starts.items, trace->flow_starts.count);
    for (uint32_t track = 0; ok && track < trace->tracks.count; track++) {
        const pt_flows *ends = &trace->tracks.items[track].flow_ends;
        ok = pt_sort_keyed(ends->items, ends->count) && list_numbered(&self, track);
    }
    ok = ok && join_in_order(&self);
    for (size_t i = 0; i < trace->tracks.count; i++) {
        pt_places_hand_down(&trace->tracks.items[i]);
        PT_CLEAR(trace->tracks.items[i].flow_ends);
    }
    PT_CLEAR(trace->flow_starts);
    pt_builder_warn(trace->builder, self.orphans,
                    "of the backward ops had no forward op in the trace, and kept their own stack");
    free(self.events.items);
    pt_map_free(&self.forward_tracks);
    pt_map_free(&self.latest_in_process);
    pt_map_free(&self.latest_in_track);
    return ok;
}
