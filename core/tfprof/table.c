#include "core/tfprof/table.h"

#include "core/base/text.h"
#include "core/tfprof/nodes.h"
#include "core/tfprof/numbers.h"
#include "core/tfprof/tensors.h"

static const char *const titles[] = {
    [PT_TFPROF_BYTES] = "requested bytes",
    [PT_TFPROF_PEAK_BYTES] = "peak bytes",
    [PT_TFPROF_RESIDUAL_BYTES] = "residual bytes",
    [PT_TFPROF_OUTPUT_BYTES] = "output bytes",
    [PT_TFPROF_MICROS] = "total execution time",
    [PT_TFPROF_ACCELERATOR_MICROS] = "accelerator execution time",
    [PT_TFPROF_CPU_MICROS] = "cpu execution time",
    [PT_TFPROF_PARAMS] = "# parameters",
    [PT_TFPROF_FLOAT_OPS] = "# float_ops",
    [PT_TFPROF_OCCURRENCE] = "op count (run|defined)",
    [PT_TFPROF_DEVICE] = "assigned devices",
    [PT_TFPROF_OP_TYPES] = "op types",
    [PT_TFPROF_INPUT_SHAPES] = "input shapes",
};

static void add_columns(pt_tfprof_columns *columns, const pt_tfprof_options *options,
                        pt_tfprof_field first, pt_tfprof_field last)
{
    for (pt_tfprof_field field = first; field <= last; field++)
        if (pt_tfprof_selects(options, field) ||
            (pt_tfprof_is_time(field) && pt_tfprof_selects(options, PT_TFPROF_MICROS)))
            columns->fields[columns->count++] = field;
}

static pt_tfprof_columns choose_columns(const pt_tfprof_view *view)
{
    pt_tfprof_columns columns = {0};
    if (pt_tfprof_has_groups(view)) {
        add_columns(&columns, view->options, PT_TFPROF_BYTES, PT_TFPROF_FLOAT_OPS);
    } else {
        add_columns(&columns, view->options, PT_TFPROF_PARAMS, PT_TFPROF_FLOAT_OPS);
        add_columns(&columns, view->options, PT_TFPROF_BYTES, PT_TFPROF_CPU_MICROS);
    }
    add_columns(&columns, view->options, PT_TFPROF_DEVICE, PT_TFPROF_OP_TYPES);
    add_columns(&columns, view->options, PT_TFPROF_OCCURRENCE, PT_TFPROF_OCCURRENCE);
    add_columns(&columns, view->options, PT_TFPROF_INPUT_SHAPES, PT_TFPROF_INPUT_SHAPES);
    return columns;
}

static void add_header(pt_buffer *into, const pt_tfprof_view *view,
                       const pt_tfprof_columns *columns)
{
    pt_buffer_text(into, "node name | ");
    for (size_t i = 0; i < columns->count; i++) {
        const pt_tfprof_field field = columns->fields[i];
        pt_buffer_text(into, i ? " | " : "");
        if (field == PT_TFPROF_OCCURRENCE && pt_tfprof_has_groups(view))
            pt_buffer_text(into, "op occurrence (run|defined)");
        else
            pt_buffer_text(into, titles[field]);
    }
    pt_buffer_char(into, '\n');
}

bool pt_tfprof_write_table(const pt_tfprof_view *view, pt_output *out, pt_error *err)
{
    const pt_tfprof_columns columns = choose_columns(view);
    const bool is_flat = view->command == PT_TFPROF_OP;
    pt_tfprof_tensors tensors;
    bool ok = pt_tfprof_tensors_open(&tensors, view, err);
    add_header(&out->buffer, view, &columns);
    for (size_t i = is_flat ? 1 : 0; ok && i < view->shown.count; i++) {
        const pt_tfprof_row *row = pt_tfprof_shown(view, i);
        (is_flat ? pt_tfprof_add_op_row : pt_tfprof_add_tree_row)(&out->buffer, view, row,
                                                                  &columns);
        ok = pt_tfprof_add_tensor_text(&out->buffer, &tensors, row->name, err) &&
             pt_output_drain(out, err);
    }
    pt_tfprof_tensors_close(&tensors);
    return ok && pt_buffer_check(&out->buffer, err);
}

void pt_tfprof_add_shape(pt_buffer *into, pt_tf_dims dims)
{
    for (size_t i = 0; i < dims.count; i++) {
        pt_buffer_text(into, i ? "x" : "");
        pt_buffer_integer(into, dims.sizes[i]);
    }
}

void pt_tfprof_add_input_shapes(pt_buffer *into, const pt_tfprof_view *view, pt_node_id node,
                                const char *separator)
{
    const pt_tf_model *model = view->model;
    const pt_tf_range inputs = model->nodes.items[node].inputs;
    for (uint32_t i = 0; i < inputs.count; i++) {
        const pt_tf_dims dims =
            pt_tf_shape_dims(model, model->inputs.items[inputs.start + i].shape);
        pt_buffer_text(into, i ? separator : "");
        pt_buffer_integer(into, i);
        pt_buffer_text(into, dims.count ? ":" : ":unknown");
        pt_tfprof_add_shape(into, dims);
    }
}

static bool collect(const pt_tf_model *model, pt_node_id id, pt_tfprof_field field, pt_ids *set)
{
    const pt_tf_node *node = &model->nodes.items[id];
    if (field == PT_TFPROF_DEVICE)
        return PT_PUSH(*set, node->device);
    for (uint32_t i = 0; i < node->types.count; i++)
        if (!PT_PUSH(*set, model->types.items[node->types.start + i]))
            return false;
    return true;
}

void pt_tfprof_add_set(pt_buffer *into, const pt_tfprof_view *view, const pt_tfprof_row *row,
                       pt_tfprof_field field)
{
    pt_ids set = {0};
    bool ok = row->node == PT_NO_NODE || collect(view->model, row->node, field, &set);
    for (uint32_t i = 0; ok && i < row->picks.count; i++)
        ok = collect(view->model, pt_tfprof_pick(view, row, i), field, &set);
    ok = ok && pt_tfprof_sort_strings(view->profile, &set);
    for (size_t i = 0; ok && i < set.count; i++) {
        pt_buffer_text(into, i ? "|" : "");
        pt_text_add_safe(into, pt_profile_bytes(view->profile, set.items[i]));
    }
    into->failed |= !ok;
    free(set.items);
}
