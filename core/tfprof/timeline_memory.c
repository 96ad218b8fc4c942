/* A device's memory counters: the bytes in use, and the nodes that hold the most of them. */
#include "core/base/sort.h"
#include "core/tfprof/min_tree.h"
#include "core/tfprof/nodes.h"
#include "core/tfprof/numbers.h"
#include "core/tfprof/timeline.h"

enum { TOP_COUNT = 10, LEAST_GAP_US = 100 };
#define BYTES_PER_MB 1e6
#define NOT_HELD INT64_MAX

/* What a node holds from one of its allocations until the next. */
typedef struct {
    int64_t bytes;
    pt_node_id node;
    uint32_t place; /* in `by_size` */
} holding;

typedef struct {
    const pt_tfprof_view *view;
    const pt_tf_execs *step;
    PT_ARRAY(pt_keyed) points;  /* a time, and an index into the step's `memory` */
    PT_ARRAY(holding) holdings; /* node by node, in time order */
    PT_ARRAY(pt_keyed) changes; /* when each holding begins */
    pt_ids by_size;             /* holdings, largest first */
    pt_min_tree current;        /* by place: the bytes, while the holding lasts */
} replay;

static bool add_holding(replay *state, pt_node_id node, int64_t since_us, int64_t bytes)
{
    const uint32_t id = (uint32_t)state->holdings.count;
    return PT_PUSH(state->holdings, (holding){.bytes = bytes, .node = node}) &&
           PT_PUSH(state->changes, (pt_keyed){pt_ascending(since_us), id}) &&
           PT_PUSH(state->by_size, id);
}

static int compare_allocations(const void *context, uint32_t a, uint32_t b)
{
    const pt_tf_allocation *allocations = context;
    return pt_order(allocations[a].at_us, allocations[b].at_us);
}

static bool add_node(replay *state, pt_node_id node)
{
    const pt_tf_execs *step = state->step;
    const pt_tf_exec *exec = &step->execs.items[node];
    int64_t held = state->view->model->nodes.items[node].most_persistent;
    bool ok = add_holding(state, node, INT64_MIN, held);
    for (uint32_t i = exec->memory.start; ok && i < exec->memory.start + exec->memory.count; i++)
        ok = PT_PUSH(state->points, (pt_keyed){pt_ascending(step->memory.items[i].at_us), i});

    pt_ids order = {0};
    for (uint32_t i = 0; ok && i < exec->allocations.count; i++)
        ok = PT_PUSH(order, exec->allocations.start + i);
    ok = ok && pt_sort_ids(order.items, order.count, compare_allocations, step->allocations.items);
    for (size_t i = 0; ok && i < order.count; i++) {
        const pt_tf_allocation *allocation = &step->allocations.items[order.items[i]];
        held = pt_add(held, allocation->bytes);
        ok = add_holding(state, node, allocation->at_us, held);
    }
    free(order.items);
    return ok;
}

static int compare_holdings(const void *context, uint32_t a, uint32_t b)
{
    const replay *state = context;
    const holding *first = &state->holdings.items[a], *second = &state->holdings.items[b];
    if (first->bytes != second->bytes)
        return pt_order(second->bytes, first->bytes);
    return pt_bytes_compare(pt_tfprof_node_name(state->view->profile, first->node),
                            pt_tfprof_node_name(state->view->profile, second->node));
}

static bool prepare(replay *state, const uint32_t *nodes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!add_node(state, nodes[i]))
            return false;
    if (!pt_sort_ids(state->by_size.items, state->by_size.count, compare_holdings, state))
        return false;
    for (uint32_t place = 0; place < state->by_size.count; place++)
        state->holdings.items[state->by_size.items[place]].place = place;
    return pt_sort_keyed(state->points.items, state->points.count) &&
           pt_sort_keyed(state->changes.items, state->changes.count) &&
           pt_min_tree_init(&state->current, state->by_size.count, NOT_HELD);
}

static void begin_holding(replay *state, uint32_t id)
{
    const holding *next = &state->holdings.items[id];
    if (id > 0 && next[-1].node == next->node)
        pt_min_tree_set(&state->current, next[-1].place, NOT_HELD);
    if (next->bytes > 0)
        pt_min_tree_set(&state->current, next->place, next->bytes);
}

static void add_holder(pt_buffer *args, const replay *state, const holding *top)
{
    pt_buffer size = {0};
    pt_tfprof_add_general(&size, (double)top->bytes / BYTES_PER_MB);
    pt_buffer_text(&size, " MB from ");
    pt_tfprof_add_joined_json(args, pt_buffer_string(&size),
                              pt_tfprof_node_name(state->view->profile, top->node), "");
    args->failed |= size.failed;
    pt_buffer_free(&size);
}

static void add_top_holders(pt_buffer *args, const replay *state, int64_t left)
{
    const holding *top[TOP_COUNT];
    size_t count = 0;
    for (size_t place = 0; count < TOP_COUNT; place++) {
        place = pt_min_tree_find(&state->current, place, pt_min(left, NOT_HELD - 1));
        if (place == SIZE_MAX)
            break;
        top[count] = &state->holdings.items[state->by_size.items[place]];
        left -= top[count++]->bytes;
    }
    pt_buffer_text(args, "\"Not Displayed\":\"");
    pt_tfprof_add_fixed(args, (double)left / BYTES_PER_MB);
    pt_buffer_text(args, " MB\"");
    for (size_t i = count > 0 ? 0 : 1; i < TOP_COUNT; i++) {
        pt_buffer_format(args, ",\"Top Allocation %02zu\":", i);
        if (i < count)
            add_holder(args, state, top[i]);
        else
            pt_buffer_text(args, "\"N/A\"");
    }
}

static bool write_point(pt_tfprof_trace *trace, const replay *state, const pt_tf_memory *point,
                        uint32_t pid)
{
    pt_buffer in_use = {0}, holders = {0};
    pt_buffer_text(&in_use, "\"Allocator Bytes in Use\":");
    pt_buffer_integer(&in_use, point->allocator_in_use);
    add_top_holders(&holders, state, point->allocator_in_use);
    const bool ok = pt_tfprof_trace_counter(trace, "Allocated Bytes",
                                            (pt_tfprof_spot){pid, 0, point->at_us}, &in_use) &&
                    pt_tfprof_trace_counter(trace, "Top Allocations",
                                            (pt_tfprof_spot){pid + 1, 0, point->at_us}, &holders);
    pt_buffer_free(&in_use);
    pt_buffer_free(&holders);
    return ok;
}

static bool write_points(pt_tfprof_trace *trace, replay *state, uint32_t pid)
{
    const pt_keyed *points = state->points.items, *changes = state->changes.items;
    int64_t drawn_us = 0;
    for (size_t i = 0, changed = 0; i < state->points.count; i++) {
        const pt_tf_memory *point = &state->step->memory.items[points[i].id];
        const bool is_replaced = i + 1 < state->points.count && points[i + 1].key == points[i].key;
        if (is_replaced || pt_subtract(point->at_us, drawn_us) < LEAST_GAP_US)
            continue;
        drawn_us = point->at_us;
        for (; changed < state->changes.count && changes[changed].key < points[i].key; changed++)
            begin_holding(state, changes[changed].id);
        if (!write_point(trace, state, point, pid))
            return false;
    }
    return true;
}

bool pt_tfprof_trace_memory(pt_tfprof_trace *trace, const pt_tfprof_view *view,
                            const pt_tf_execs *step, const uint32_t *nodes, size_t count,
                            uint32_t pid)
{
    replay state = {.view = view, .step = step};
    const bool ok = (prepare(&state, nodes, count) || pt_fail_memory(trace->err)) &&
                    write_points(trace, &state, pid);
    free(state.points.items);
    free(state.holdings.items);
    free(state.changes.items);
    free(state.by_size.items);
    pt_min_tree_free(&state.current);
    return ok;
}
