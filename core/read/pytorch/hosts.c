/* Makes a sample of each host event of one thread. */
#include "core/read/pytorch/trace.h"

/* What an event hands down to those inside it. */
typedef struct {
    uint32_t host;
    pt_torch_place place;
    pt_path where;
    pt_node_id op;     /* the innermost, which owns the kernels launched here */
    uint16_t flags;    /* enum pt_node_flag */
    bool is_convolved; /* the flops of this convolution are counted */
} ancestor;

typedef struct {
    pt_torch_trace *trace;
    uint32_t track, lane;
    pt_str device;
    pt_torch_thread *thread;
    int64_t *self_ns;
    pt_node_id *nodes;
    PT_ARRAY(ancestor) chain;
} pouring;

static const pt_torch_call *call_at(const pouring *self, uint32_t host)
{
    return pt_torch_call_of(self->trace, &self->thread->hosts.items[host]);
}

static void mark_parents(const pouring *self)
{
    uint8_t *marks = self->thread->marks;
    for (uint32_t i = 0; i < self->thread->hosts.count; i++) {
        const uint32_t parent = self->thread->hosts.items[i].parent;
        if (parent == PT_NO_SPAN)
            continue;
        marks[parent] |=
            marks[parent] & PT_TORCH_HAS_CHILD ? PT_TORCH_HAS_CHILDREN : PT_TORCH_HAS_CHILD;
        if (call_at(self, i)->name == call_at(self, parent)->name)
            marks[parent] |= PT_TORCH_REPEATS;
    }
}

/* As in PyTorch's table, an op that only dispatches to itself is one call. */
static int64_t calls_of(const pouring *self, uint32_t parent)
{
    const unsigned marks = parent == PT_NO_SPAN ? 0 : self->thread->marks[parent];
    return marks & PT_TORCH_REPEATS && !(marks & PT_TORCH_HAS_CHILDREN) ? 0 : 1;
}

static int64_t flops_of(const pouring *self, ancestor *event)
{
    const pt_torch_call *call = call_at(self, event->host);
    const bool convolves = call->cost & PT_TORCH_CONVOLVES;
    if (!(call->cost & PT_TORCH_HAS_FORMULA) || (convolves && event->is_convolved))
        return PT_UNKNOWN;
    /* Autocast records an op twice, one inside the other. */
    const unsigned marks = self->thread->marks[event->host];
    if (marks & PT_TORCH_REPEATS)
        return call->flops == PT_UNKNOWN ? PT_UNKNOWN : 0;
    event->is_convolved |= convolves && call->flops != PT_UNKNOWN;
    const bool may_follow = call->cost & PT_TORCH_WRAPS && marks & PT_TORCH_HAS_CHILD;
    if (call->flops == PT_UNKNOWN && !may_follow)
        pt_builder_profile(self->trace->builder)->lower_bounds |= PT_METRIC_BIT(PT_FLOPS);
    return call->flops;
}

/* `event` starts as a copy of its parent. */
static pt_node node_of(const pouring *self, ancestor *event)
{
    const pt_torch_call *call = call_at(self, event->host);
    const pt_torch_link *link =
        pt_torch_link_of(self->trace, &self->thread->hosts.items[event->host]);
    const bool found_forward = self->thread->marks[event->host] & PT_TORCH_FOUND_FORWARD;
    if (found_forward || event->flags != PT_NODE_GRADIENT)
        event->place = self->thread->places[event->host];
    if (found_forward)
        event->flags = PT_NODE_GRADIENT;
    else if (call->is_autograd || (link && link->forward_thread))
        event->flags |= PT_NODE_BACKWARD;
    return (pt_node){
        .name = call->name,
        .op = call->name,
        .device = self->device,
        .scope = {event->place.scopes, call->name},
        .code = {event->place.stack, call->name},
        .where = {event->where, call->name},
        .flags = event->flags,
        .shapes = call->shapes,
    };
}

static void add_costs(const pouring *self, ancestor *event, pt_node_id node, int64_t step)
{
    pt_builder *builder = self->trace->builder;
    const pt_span *span = &self->thread->hosts.items[event->host];
    pt_values values;
    values.known = 0;
    pt_values_add(&values, PT_CPU_TIME, self->self_ns[event->host]);
    pt_values_add(&values, PT_CALLS, calls_of(self, span->parent));
    pt_values_add(&values, PT_FLOPS, flops_of(self, event));
    pt_builder_add(builder, node, step, &values);
    pt_builder_execution(builder,
                         (pt_execution){span->start, span->end - span->start, node, self->lane});

    const int64_t params = call_at(self, event->host)->params;
    if (self->thread->marks[event->host] & PT_TORCH_OWNS_PARAMS && params != PT_UNKNOWN) {
        pt_builder_add_one(builder, node, PT_STEP_STATIC, PT_PARAMS, params);
        pt_builder_profile(builder)->estimated |= PT_METRIC_BIT(PT_PARAMS);
    }
}

static bool pour_event(pouring *self, uint32_t host)
{
    pt_torch_trace *trace = self->trace;
    const pt_span *span = &self->thread->hosts.items[host];
    while (self->chain.count > 1 && PT_LAST(self->chain).host != span->parent)
        self->chain.count--;
    ancestor event = PT_LAST(self->chain);
    event.host = host;

    const pt_node node = node_of(self, &event);
    const pt_node_id id = self->nodes[host] = pt_builder_node(trace->builder, &node);
    const int64_t step = pt_torch_step_at(trace, self->track, span->start);
    add_costs(self, &event, id, step);

    const pt_torch_kind kind = call_at(self, host)->kind;
    const pt_torch_link *link = pt_torch_link_of(trace, span);
    const bool is_owned = event.op != PT_NO_NODE;
    if (kind == PT_TORCH_LAUNCH && link &&
        !pt_torch_note_launch(
            trace, link->number,
            (pt_torch_launch){span->start, step, is_owned ? event.op : id, is_owned}))
        return false;

    if (!(self->thread->marks[host] & PT_TORCH_HAS_CHILD))
        return true;
    event.op = kind == PT_TORCH_OP ? id : event.op;
    event.where = pt_builder_path(trace->builder, event.where, node.name);
    return PT_PUSH(self->chain, event);
}

static bool pour_events(pouring *self, const pt_track_names *names, pt_error *err)
{
    pt_builder *builder = self->trace->builder;
    const size_t count = self->thread->hosts.count;
    const pt_progress progress = pt_builder_options(builder)->progress;
    if (!PT_PUSH(self->chain, (ancestor){.where = names->path, .op = PT_NO_NODE}))
        return pt_fail_memory(err);
    if (count)
        self->lane = pt_builder_lane(builder, names->process, names->thread, false);
    self->device = pt_builder_string(builder, pt_bytes_of(PT_TORCH_HOST_DEVICE));
    mark_parents(self);
    for (uint32_t i = 0; i < count; i++) {
        if (!pour_event(self, i))
            return pt_fail_memory(err);
        if (!pt_progress_tick(progress, "adding up ops", i, count, err))
            return false;
    }
    return pt_torch_charge_allocations(self->trace, self->track, self->nodes, names->path) ||
           pt_fail_memory(err);
}

bool pt_torch_pour_thread(pt_torch_trace *trace, uint32_t track, pt_error *err)
{
    pt_torch_thread *thread = &trace->threads.items[track];
    if (thread->hosts.count == 0 && thread->allocations.count == 0)
        return true;
    pouring self = {.trace = trace, .track = track, .thread = thread};
    self.self_ns = pt_self_times(thread->hosts.items, thread->hosts.count, 1);
    self.nodes = pt_zeroed(thread->hosts.count, sizeof *self.nodes);
    pt_track_names names;
    const bool ok =
        self.self_ns && self.nodes && pt_tracks_names(trace->tracks, track, true, &names)
            ? pour_events(&self, &names, err)
            : pt_fail_memory(err);
    free(self.self_ns);
    free(self.nodes);
    free(self.chain.items);
    return ok;
}
