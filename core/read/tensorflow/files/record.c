/* Adds a decoded record to the step: the part of reading it that needs the run's tables. */
#include "core/read/tensorflow/files/record.h"

enum { MOST_SKIPPED_SLOTS = 64 };

static pt_str allocator_named(pt_tf_run *run, pt_bytes name)
{
    pt_str *latest = &run->step->latest_allocator;
    if (!pt_bytes_equal(pt_tf_text(run, *latest), name))
        *latest = pt_tf_string(run, name);
    return *latest;
}

static void add_allocations(pt_tf_run *run, const pt_tf_batch *batch, const pt_tf_decoded *decoded)
{
    pt_tf_step *step = run->step;
    pt_tf_gauge gauge = {0}; /* of its last allocator that has one */
    for (uint32_t i = 0; i < decoded->allocators.count; i++) {
        const pt_tf_allocator_use *use = &batch->allocators.items[decoded->allocators.start + i];
        const pt_str allocator = allocator_named(run, use->allocator);
        for (uint32_t k = 0; k < use->allocations.count; k++) {
            const pt_tf_allocation *event = &batch->allocations.items[use->allocations.start + k];
            PT_TF_PUSH(run, step->memory.events,
                       (pt_allocation){.at_ns = pt_multiply(event->at_us, PT_NS_PER_US),
                                       .bytes = event->bytes,
                                       .step = step->number,
                                       .node = (pt_node_id)step->records.count,
                                       .allocator = allocator});
        }
        if (use->in_use > 0 && use->allocations.count > 0)
            gauge = (pt_tf_gauge){allocator, step->number,
                                  pt_add(decoded->start_ns, decoded->length_ns), use->in_use};
    }
    if (gauge.in_use)
        pt_tf_note_gauge(run, &step->memory, gauge);
}

static void add_detail(pt_tf_run *run, const pt_tf_batch *batch, size_t index)
{
    pt_tf_step *step = run->step;
    const pt_tf_decoded *decoded = &batch->records.items[index];
    pt_tf_record_detail detail = batch->details.items[index];
    const pt_tf_range outputs = detail.outputs;
    detail.outputs = (pt_tf_range){(uint32_t)step->outputs.count, 0};
    detail.allocations = (pt_tf_range){(uint32_t)step->gpu_allocations.count, 0};
    for (uint32_t i = 0; i < outputs.count; i++)
        detail.outputs.count +=
            PT_TF_PUSH(run, step->outputs, batch->outputs.items[outputs.start + i]);
    for (uint32_t i = 0; pt_tf_keeps(run, PT_TF_FOR_TIMELINES) && i < decoded->allocators.count;
         i++) {
        const pt_tf_allocator_use *use = &batch->allocators.items[decoded->allocators.start + i];
        if (!pt_bytes_find(use->allocator, "GPU")) /* tfprof follows no others */
            continue;
        detail.gpu_in_use = pt_max(detail.gpu_in_use, use->in_use);
        for (uint32_t k = 0; k < use->allocations.count; k++)
            detail.allocations.count += PT_TF_PUSH(
                run, step->gpu_allocations, batch->allocations.items[use->allocations.start + k]);
    }
    PT_TF_PUSH(run, step->details, detail);
}

static void set_output_shape(pt_tf_run *run, size_t mark, int32_t slot, pt_tf_shape shape)
{
    const size_t count = run->unfinished.count - mark;
    if (slot < 0 || (size_t)slot > count + MOST_SKIPPED_SLOTS)
        return;
    for (size_t i = count; i <= (size_t)slot; i++)
        pt_tf_add_item(run, 0);
    if (!run->is_out_of_memory)
        run->unfinished.items[mark + (size_t)slot] = shape;
}

static pt_tf_list read_output_shapes(pt_tf_run *run, pt_bytes shapes)
{
    const size_t mark = pt_tf_begin_list(run);
    while (shapes.size) {
        pt_tf_shape_header header;
        memcpy(&header, shapes.data, sizeof header);
        const pt_bytes shape = {shapes.data + sizeof header, (size_t)pt_max(header.size, 0)};
        set_output_shape(run, mark, header.slot,
                         header.size < 0 ? 0 : pt_tf_read_shape(run, shape));
        shapes = pt_bytes_after(shapes, sizeof header + shape.size);
    }
    return run->unfinished.count > mark ? pt_tf_end_list(run, &run->lists, mark) : 0;
}

static uint32_t effect_of(pt_tf_run *run, pt_bytes decoded)
{
    pt_tf_step *step = run->step;
    uint32_t *known = pt_tf_recall(&step->known_effects, decoded);
    if (*known)
        return *known;
    const pt_bytes shapes = {decoded.data, decoded.size - sizeof(pt_tf_use)};
    pt_tf_effect effect = {.outputs = read_output_shapes(run, shapes)};
    memcpy(&effect.use, shapes.data + shapes.size, sizeof effect.use);
    return *known = PT_TF_PUSH(run, step->effects, effect) ? (uint32_t)step->effects.count : 0;
}

static bool are_same_edges(const pt_tf_run *run, pt_tf_range a, pt_tf_range b)
{
    return a.count == b.count &&
           (a.count == 0 || memcmp(run->edges.items + a.start, run->edges.items + b.start,
                                   a.count * sizeof(pt_tf_edge)) == 0);
}

static pt_tf_range read_label_inputs(pt_tf_run *run, pt_bytes inputs, pt_tf_range written)
{
    pt_tf_range edges = {(uint32_t)run->edges.count, 0};
    for (pt_bytes input; pt_split_next(&inputs, ',', &input);) {
        const pt_bytes name = pt_bytes_trim(input);
        const pt_str usual = edges.count < written.count
                                 ? run->edges.items[written.start + edges.count].producer
                                 : 0;
        const pt_tf_edge edge = pt_bytes_equal(pt_tf_text(run, usual), name)
                                    ? (pt_tf_edge){usual, 0}
                                    : pt_tf_read_edge(run, name);
        edges.count += PT_TF_PUSH(run, run->edges, edge);
    }
    if (!are_same_edges(run, edges, written))
        return edges;
    run->edges.count = edges.start;
    return written;
}

/* An executor's label is `NAME = OP(INPUT, INPUT)`, with the op that really ran. */
static void read_label(pt_tf_run *run, pt_tf_vertex *vertex, pt_bytes label)
{
    const char *equals = pt_bytes_find(label, " = ");
    if (!equals || !pt_bytes_ends(label, ")"))
        return;
    const pt_bytes call = pt_bytes_between(equals + strlen(" = "), label.data + label.size - 1);
    const pt_bytes op = pt_bytes_before(call, '(');
    if (op.size == 0 || op.size == call.size)
        return;
    pt_bytes inputs = pt_bytes_after(call, op.size + 1);
    if (pt_tf_is_one_of(op,
                        "_Send _Recv _HostSend _HostRecv")) /* they name a tensor and a device */
        inputs.size = 0;
    vertex->ran =
        (pt_tf_definition){.op = pt_tf_string(run, op),
                           .edges = read_label_inputs(run, inputs, vertex->written.edges)};
    vertex->flags |= PT_TF_LABELLED;
}

static pt_node_id vertex_named(pt_tf_run *run, const pt_tf_decoded *decoded)
{
    pt_tf_step *step = run->step;
    const pt_bytes name = {decoded->name.data, decoded->name_size};
    pt_ids *followers = &step->follower_of_vertex[(decoded->flags & PT_TF_SUFFIXED) != 0];
    const pt_node_id previous = step->records.count ? PT_LAST(step->records).vertex : PT_NO_NODE;
    if (previous == PT_NO_NODE ||
        (previous >= followers->count &&
         !pt_tf_require(run, pt_ids_extend(followers, run->vertices.count))))
        return pt_tf_need_vertex(run, name);
    uint32_t *follower = &followers->items[previous];
    const pt_node_id guess = *follower ? *follower - 1 : previous + 1;
    *follower = (pt_tf_is_named(run, guess, name) ? guess : pt_tf_need_vertex(run, name)) + 1;
    return *follower - 1;
}

static pt_node_id vertex_of(pt_tf_run *run, const pt_tf_decoded *decoded)
{
    const pt_node_id id = vertex_named(run, decoded);
    if (id == PT_NO_NODE || !run->correct)
        return id;
    pt_tf_vertex *vertex = &run->vertices.items[id];
    if (decoded->label.size && !(vertex->flags & PT_TF_LABELLED))
        read_label(run, vertex, decoded->label);
    if (!vertex->ran.op && !vertex->written.op)
        vertex->ran.op = pt_tf_string(run, pt_tf_op_in_name(decoded));
    return id;
}

void pt_tf_add_record(pt_tf_run *run, const pt_tf_batch *batch, size_t index)
{
    if (!pt_tf_require(run, !batch->is_out_of_memory))
        return;
    pt_tf_step *step = run->step;
    const pt_tf_decoded *decoded = &batch->records.items[index];
    run->is_damaged |= decoded->is_damaged;
    step->negatives += decoded->negatives;
    if (decoded->allocators.count)
        add_allocations(run, batch, decoded);
    const pt_tf_range range = decoded->effect;
    const uint32_t effect =
        range.count ? effect_of(run, (pt_bytes){batch->effects.data + range.start, range.count})
                    : 0;
    const pt_node_id vertex = vertex_of(run, decoded);
    PT_TF_PUSH(run, step->records,
               (pt_tf_record){.start_ns = decoded->start_ns,
                              .length_ns = decoded->length_ns,
                              .vertex = vertex,
                              .device = (uint32_t)step->devices.count,
                              .thread = decoded->thread,
                              .effect = effect,
                              .flags = decoded->flags,
                              .node = PT_NO_NODE});
    if (run->as_tfprof)
        add_detail(run, batch, index);
}
