/* The profile under tfprof's rules: node i is entry i of `as_tfprof`. */
#include "core/read/tensorflow/count/as_tfprof.h"
#include "core/read/tensorflow/count/gradients.h"
#include "core/read/tensorflow/ops/shapes.h"

/* Every `/` makes a level, and nothing is tidied. */
static pt_place split_name(pt_tf_run *run, pt_bytes name)
{
    pt_path path = 0;
    for (pt_bytes part; (part = pt_bytes_before(name, '/')).size < name.size;) {
        path = pt_builder_path(run->builder, path, pt_tf_string(run, part));
        name = pt_bytes_after(name, part.size + 1);
    }
    return (pt_place){path, pt_tf_string(run, name)};
}

/* False for a gradient node that the code view loses. */
static bool add_node(pt_tf_run *run, const pt_tf_entry *entry)
{
    const pt_tf_vertex *vertex = &run->vertices.items[entry->vertex];
    const pt_tf_origin origin = pt_tf_origin_as_tfprof(run, entry->vertex);
    const pt_node node = {
        .name = vertex->name,
        .op = vertex->flags & PT_TF_TOP_LEVEL ? vertex->written.op : vertex->name,
        .device = entry->device,
        .scope = split_name(run, pt_tf_text(run, vertex->name)),
        .code.path = origin.stack,
        .where = {entry->where, entry->where ? vertex->name : 0},
        .flags = (origin.is_gradient ? PT_NODE_BACKWARD : 0) |
                 (origin.is_gradient && origin.stack ? PT_NODE_CODE_GRADIENT : 0),
        .shapes = pt_tf_describe_shapes(run, entry->vertex, PT_TF_AS_TFPROF),
    };
    const pt_node_id id = pt_builder_new_node(run->builder, &node);
    for (uint32_t i = 0; i < vertex->written.edges.count; i++) {
        const pt_str producer = run->edges.items[vertex->written.edges.start + i].producer;
        const pt_node_id input = pt_tf_entry_of(run->as_tfprof, pt_tf_vertex_of(run, producer));
        if (input != PT_NO_NODE)
            pt_builder_input(run->builder, id, input);
    }
    return !origin.is_gradient || origin.stack;
}

static void add_tally(pt_tf_run *run, const pt_tf_tally *tally, int64_t static_flops)
{
    pt_values values;
    values.known = 0;
    pt_values_set(&values, PT_CPU_TIME, pt_multiply(tally->cpu_us, PT_NS_PER_US));
    if (tally->accelerator_us)
        pt_values_set(&values, PT_ACCEL_TIME, pt_multiply(tally->accelerator_us, PT_NS_PER_US));
    if (tally->has_use)
        pt_tf_set_use(&values, &tally->use);
    pt_values_set(&values, PT_CALLS, tally->run_count);
    if (static_flops)
        pt_values_set(&values, PT_FLOPS, pt_multiply(static_flops, tally->run_count));
    pt_builder_add(run->builder, tally->node, tally->step, &values);
}

void pt_tf_as_tfprof_build_profile(pt_tf_run *run)
{
    pt_tf_as_tfprof *as_tfprof = run->as_tfprof;
    int64_t *static_flops = pt_zeroed(as_tfprof->entries.count, sizeof *static_flops);
    if (!pt_tf_require(run, static_flops != NULL))
        return;
    uint64_t dropped = 0;
    for (pt_node_id id = 0; pt_tf_goes_on(run, id, as_tfprof->entries.count); id++) {
        const pt_tf_entry *entry = &as_tfprof->entries.items[id];
        const int64_t params = pt_tf_element_count(run, run->vertices.items[entry->vertex].shape);
        dropped += !add_node(run, entry);
        static_flops[id] = pt_tf_static_flops(run, entry->vertex);
        if (params != PT_UNKNOWN)
            pt_builder_add_one(run->builder, id, PT_STEP_STATIC, PT_PARAMS, params);
        if (static_flops[id] && !entry->has_run)
            pt_builder_add_one(run->builder, id, PT_STEP_STATIC, PT_FLOPS, static_flops[id]);
    }
    pt_tf_tally tally;
    for (size_t at = 0; pt_tf_next_tally(&run->model->log, &at, &tally);)
        add_tally(run, &tally, static_flops[tally.node]);
    if (!run->options.keep_tensorflow)
        pt_buffer_free(&run->model->log);
    free(static_flops);
    pt_builder_warn(run->builder, dropped,
                    "of the gradient nodes had no forward node; tfprof's rules leave such nodes "
                    "out of the code view");
}
