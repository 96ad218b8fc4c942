/* Puts the detail of `as_tfprof`, which came in the files' order, in the order of the model. */
#include "core/base/sort.h"
#include "core/read/tensorflow/count/as_tfprof.h"
#include "core/read/tensorflow/count/gradients.h"
#include "core/read/tensorflow/ops/flops.h"
#include "core/read/tensorflow/ops/node_def.h"

int64_t pt_tf_static_flops(pt_tf_run *run, pt_node_id vertex)
{
    if (run->has_logged_flops || run->is_saved_profile)
        return run->vertices.items[vertex].logged_flops;
    if (!(run->vertices.items[vertex].flags & PT_TF_TOP_LEVEL))
        return 0;
    return pt_or_zero(pt_tf_count_flops(run, vertex, PT_TF_AS_TFPROF));
}

static int compare_types(const void *context, uint32_t a, uint32_t b)
{
    const pt_tf_run *run = context;
    const pt_tf_typing *types = run->as_tfprof->types.items;
    const int order = pt_order(types[a].entry, types[b].entry);
    return order ? order : pt_tf_compare_strings(run->profile, types[a].type, types[b].type);
}

static void extend(pt_tf_range *range, size_t index)
{
    if (range->count++ == 0)
        range->start = (uint32_t)index;
}

static pt_tf_input input_of(const pt_tf_run *run, pt_tf_edge edge)
{
    const pt_node_id producer = pt_tf_vertex_of(run, edge.producer);
    pt_tf_input input = {pt_tf_entry_of(run->as_tfprof, producer),
                         run->is_saved_profile ? edge.port : 0, 0};
    if (input.node != PT_NO_NODE && run->vertices.items[producer].flags & PT_TF_DECLARES_OUTPUTS)
        input.shape = (pt_tf_shape)pt_tf_lists_at(
            &run->lists, run->vertices.items[producer].outputs, (size_t)input.port);
    return input;
}

static void add_node(pt_tf_run *run, const pt_tf_entry *entry)
{
    pt_tf_model *model = run->model;
    const pt_tf_vertex *vertex = &run->vertices.items[entry->vertex];
    pt_tf_node node = {
        .name = vertex->name, .op = vertex->name, .device = entry->device, .attrs = entry->attrs};
    if (vertex->flags & PT_TF_TOP_LEVEL) {
        node.op = vertex->written.op;
        node.data_format = (pt_str)pt_tf_attr_of(run, vertex->written, PT_TF_DATA_FORMAT);
        node.shape = vertex->shape;
        node.params = pt_or_zero(pt_tf_element_count(run, vertex->shape));
        node.static_flops = pt_tf_static_flops(run, entry->vertex);
        node.stack = vertex->stack ? run->stacks.items[vertex->stack - 1].frames : node.stack;
        for (uint32_t i = 0; i < entry->edges.count; i++)
            if (PT_TF_PUSH(run, model->inputs,
                           input_of(run, run->edges.items[entry->edges.start + i])))
                extend(&node.inputs, model->inputs.count - 1);
        const pt_tf_dims outputs = pt_tf_lists_get(
            &run->lists, vertex->flags & PT_TF_DECLARES_OUTPUTS ? vertex->outputs : 0);
        for (size_t i = 0; i < outputs.count; i++)
            if (PT_TF_PUSH(run, model->output_shapes, (pt_tf_shape)outputs.sizes[i]))
                extend(&node.output_shapes, model->output_shapes.count - 1);
    }
    const uint32_t id = (uint32_t)model->nodes.count;
    PT_TF_PUSH(run, model->nodes, node);
    PT_TF_PUSH(run, run->as_tfprof->types, (pt_tf_typing){id, node.op});
    if (node.device)
        PT_TF_PUSH(run, run->as_tfprof->types, (pt_tf_typing){id, node.device});
}

static void add_types(pt_tf_run *run)
{
    pt_tf_model *model = run->model;
    uint32_t *order = pt_ids_in_order(run->as_tfprof->types.count, compare_types, run);
    pt_tf_require(run, order != NULL);
    for (size_t i = 0; order && i < run->as_tfprof->types.count; i++) {
        const pt_tf_typing typing = run->as_tfprof->types.items[order[i]];
        pt_tf_range *types = &model->nodes.items[typing.entry].types;
        if ((types->count == 0 || PT_LAST(model->types) != typing.type) &&
            PT_TF_PUSH(run, model->types, typing.type))
            extend(types, model->types.count - 1);
    }
    free(order);
}

static bool note_last_exec(pt_tf_model *model, const pt_tf_tally *tally)
{
    while (model->last_execs.count <= tally->node)
        if (!PT_PUSH(model->last_execs, (pt_tf_last_exec){.step = INT64_MIN}))
            return false;
    pt_tf_last_exec *last = &model->last_execs.items[tally->node];
    if (tally->step > last->step)
        *last = (pt_tf_last_exec){.step = tally->step};
    if (tally->step == last->step)
        *last = (pt_tf_last_exec){tally->step, pt_tf_earlier_start(last->start_us, tally->start_us),
                                  pt_max(last->end_us, tally->end_us),
                                  pt_add(last->accelerator_us, tally->accelerator_us)};
    return true;
}

static int compare_places(const void *first, const void *second)
{
    const pt_tf_tally_place *a = first, *b = second;
    return a->step != b->step ? pt_order(a->step, b->step)
                              : pt_order((int64_t)a->place, (int64_t)b->place);
}

static int64_t most_persistent(const pt_tf_model *model, pt_tf_range range)
{
    int64_t most = 0, in_step = 0;
    for (size_t i = range.start; i < (size_t)range.start + range.count; i++) {
        const pt_tf_tally_place *found = &model->tallies.items[i];
        pt_tf_tally tally;
        pt_tf_next_tally(&model->log, &(size_t){found->place - 1}, &tally);
        const bool goes_on = i > range.start && found[-1].step == found->step;
        in_step = pt_add(goes_on ? in_step : 0, tally.accelerator_persistent);
        most = pt_max(most, in_step);
    }
    return most;
}

/* Each node's range comes with its count, and is filled here. */
static bool index_tallies(pt_tf_model *model, size_t count)
{
    if (!PT_RESERVE(model->tallies, count))
        return false;
    for (size_t i = 0; i < model->nodes.count; i++) {
        pt_tf_range *range = &model->nodes.items[i].tallies;
        range->start = (uint32_t)model->tallies.count;
        model->tallies.count += range->count;
        range->count = 0;
    }
    pt_tf_tally tally;
    for (size_t at = 0; pt_tf_next_tally(&model->log, &at, &tally);) {
        pt_tf_range *range = &model->nodes.items[tally.node].tallies;
        model->tallies.items[range->start + range->count++] =
            (pt_tf_tally_place){tally.step, tally.latest_item};
    }
    for (size_t i = 0; count > 0 && i < model->nodes.count; i++) {
        pt_tf_node *node = &model->nodes.items[i];
        qsort(model->tallies.items + node->tallies.start, node->tallies.count,
              sizeof *model->tallies.items, compare_places);
        node->most_persistent = most_persistent(model, node->tallies);
    }
    return true;
}

static bool add_steps(pt_tf_model *model, bool keeps_log)
{
    size_t count = 0;
    pt_tf_tally tally;
    for (size_t at = 0; pt_tf_next_tally(&model->log, &at, &tally); count++) {
        if (!note_last_exec(model, &tally))
            return false;
        model->nodes.items[tally.node].tallies.count += keeps_log;
    }
    if (!keeps_log)
        pt_buffer_free(&model->log);
    return !keeps_log || index_tallies(model, count);
}

static void sort_step_numbers(pt_tf_model *model)
{
    const size_t count = model->steps.count;
    pt_sort_numbers(model->steps.items, count);
    model->steps.count = 0;
    for (size_t i = 0; i < count; i++)
        if (i == 0 || model->steps.items[i] != PT_LAST(model->steps))
            model->steps.items[model->steps.count++] = model->steps.items[i];
}

static void link_tensors(pt_tf_run *run)
{
    pt_tf_model *model = run->model;
    for (uint32_t i = (uint32_t)model->tensors.count; i > 0; i--) {
        const pt_node_id id =
            pt_tf_entry_of(run->as_tfprof, pt_tf_vertex_of(run, model->tensors.items[i - 1].name));
        if (id != PT_NO_NODE)
            model->nodes.items[id].tensor = i;
    }
}

#define MOVE_ARRAY(to, from)                                                                       \
    ((to).items = (from).items, (to).count = (to).capacity = (from).count, (from).items = NULL)

void pt_tf_as_tfprof_build_model(pt_tf_run *run)
{
    pt_tf_model *model = run->model;
    for (size_t i = 0; i < run->as_tfprof->entries.count; i++)
        add_node(run, &run->as_tfprof->entries.items[i]);
    if (run->is_out_of_memory)
        return;
    add_types(run);
    pt_tf_require(run, add_steps(model, pt_tf_keeps(run, PT_TF_FOR_TIMELINES)));
    sort_step_numbers(model);
    link_tensors(run);
    model->unaccounted_gradients = pt_tf_count_missing_forward_names(run);
    MOVE_ARRAY(model->shapes, run->shapes.ranges);
    MOVE_ARRAY(model->dims, run->shapes.items);
}
