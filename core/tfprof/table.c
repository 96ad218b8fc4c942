#include "core/tfprof/table.h"

#include "core/base/sort.h"
#include "core/base/text.h"
#include "core/tfprof/nodes.h"
#include "core/tfprof/numbers.h"
#include "core/tfprof/tensors.h"

typedef struct {
    pt_tfprof_field fields[PT_TFPROF_TENSOR_VALUE];
    size_t count;
} column_list;

/* As in 3x3x6. */
static void add_shape(pt_buffer *into, pt_tf_dims dims)
{
    for (size_t i = 0; i < dims.count; i++) {
        pt_buffer_text(into, i ? "x" : "");
        pt_buffer_integer(into, dims.sizes[i]);
    }
}

/* As in 0:8x32|1:unknown. */
static void add_input_shapes(pt_buffer *into, const pt_tfprof_view *view, pt_node_id node,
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
        add_shape(into, dims);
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

/* The distinct values of PT_TFPROF_DEVICE or PT_TFPROF_OP_TYPES over the row's nodes. */
static void add_set(pt_buffer *into, const pt_tfprof_view *view, const pt_tfprof_row *row,
                    pt_tfprof_field field)
{
    pt_ids set = {0};
    bool ok = row->node == PT_NO_NODE || collect(view->model, row->node, field, &set);
    for (uint32_t i = 0; ok && i < row->picks.count; i++)
        ok = collect(view->model, pt_tfprof_pick(view, row, i), field, &set);
    ok = ok && pt_tf_sort_strings(view->profile, &set);
    for (size_t i = 0; ok && i < set.count; i++) {
        pt_buffer_text(into, i ? "|" : "");
        pt_text_add_safe(into, pt_profile_bytes(view->profile, set.items[i]));
    }
    into->failed |= !ok;
    free(set.items);
}

/* ---- A row of the scope, graph or code table: `  net/W (32x40, 1.28k/1.28k params, 0us/0us)`. */

enum { INDENT = 2 };

static void add_pair(pt_buffer *into, const pt_tfprof_row *row, pt_tfprof_field field, int64_t own,
                     int64_t total)
{
    if (row->is_accounted)
        pt_tfprof_add_number(into, field, own);
    else
        pt_buffer_text(into, "--");
    pt_buffer_char(into, '/');
    pt_tfprof_add_number(into, field, total);
}

static void add_tree_metric(pt_buffer *into, const pt_tfprof_view *view, const pt_tfprof_row *row,
                            pt_tfprof_field field)
{
    if (field == PT_TFPROF_PARAMS && row->node != PT_NO_NODE) {
        const pt_tf_dims dims =
            pt_tf_shape_dims(view->model, view->model->nodes.items[row->node].shape);
        add_shape(into, dims);
        pt_buffer_text(into, dims.count ? ", " : "");
    }
    add_pair(into, row, field, row->own.of[field], row->total.of[field]);
    if (field == PT_TFPROF_PARAMS)
        pt_buffer_text(into, " params");
    else if (field == PT_TFPROF_FLOAT_OPS)
        pt_buffer_text(into, " flops");
}

static void add_tree_cell(pt_buffer *into, const pt_tfprof_view *view, const pt_tfprof_row *row,
                          pt_tfprof_field field)
{
    const bool is_code = view->command == PT_TFPROF_CODE;
    if (field < PT_TFPROF_OCCURRENCE) {
        add_tree_metric(into, view, row, field);
    } else if (field == PT_TFPROF_OP_TYPES && !is_code && row->node == PT_NO_NODE) {
        pt_buffer_text(into, pt_tfprof_made_up_type(view));
    } else if (field == PT_TFPROF_DEVICE || field == PT_TFPROF_OP_TYPES) {
        add_set(into, view, row, field);
    } else if (is_code) {
        pt_buffer_format(into, "%s N/A in code view", pt_tfprof_field_name(field));
    } else if (field == PT_TFPROF_OCCURRENCE) {
        add_pair(into, row, field, row->own.of[field], row->total.of[field]);
        pt_buffer_char(into, '|');
        add_pair(into, row, field, row->own.definitions, row->total.definitions);
    } else if (row->node != PT_NO_NODE) {
        add_input_shapes(into, view, row->node, "|");
    }
}

static bool has_device_cell(const pt_tfprof_view *view, const pt_tfprof_row *row)
{
    return row->node == PT_NO_NODE ? row->picks.count > 0
                                   : view->model->nodes.items[row->node].device != 0;
}

static void add_tree_row(pt_buffer *into, const pt_tfprof_view *view, const pt_tfprof_row *row,
                         const column_list *columns)
{
    pt_buffer_repeat(into, ' ', (size_t)row->level * INDENT);
    pt_text_add_safe(into, row->name);
    pt_buffer_text(into, " (");
    const char *separator = "";
    for (size_t i = 0; i < columns->count; i++) {
        if (columns->fields[i] == PT_TFPROF_DEVICE && !has_device_cell(view, row))
            continue;
        pt_buffer_text(into, separator);
        add_tree_cell(into, view, row, columns->fields[i]);
        separator = ", ";
    }
    pt_buffer_text(into, ")\n");
}

/* ---- A row of the op table, and the list of input shapes that may follow it. */

enum { NAME_WIDTH = 25, METRIC_WIDTH = 30, OCCURRENCE_WIDTH = 10 };

static size_t room_left(const pt_buffer *into, size_t start, size_t width)
{
    return into->size - start < width ? width - (into->size - start) : 0;
}

static void align_right(pt_buffer *into, size_t start, size_t width)
{
    const size_t size = into->size - start, padding = room_left(into, start, width);
    pt_buffer_repeat(into, ' ', padding);
    if (padding > 0 && !into->failed) {
        memmove(into->data + start + padding, into->data + start, size);
        memset(into->data + start, ' ', padding);
    }
}

static void add_percent(pt_buffer *into, int64_t part, int64_t whole)
{
    pt_tfprof_add_fixed(into, whole ? 100.0 * (double)part / (double)whole : 0);
    pt_buffer_char(into, '%');
}

static void add_op_metric(pt_buffer *into, const pt_tfprof_view *view, const pt_tfprof_row *row,
                          pt_tfprof_field field)
{
    const int64_t own = row->own.of[field], total = row->total.of[field];
    const bool is_blank = (pt_tfprof_is_bytes(field) ? own : total) <= 0;
    const int64_t whole = is_blank ? 0 : view->rows.items[PT_TFPROF_ROOT].total.of[field];
    pt_tfprof_add_number(into, field, own);
    if (field >= PT_TFPROF_PARAMS)
        pt_buffer_format(into, " %s", pt_tfprof_field_name(field));
    pt_buffer_text(into, " (");
    add_percent(into, total, whole);
    pt_buffer_text(into, ", ");
    add_percent(into, own, whole);
    pt_buffer_char(into, ')');
}

static void add_occurrence(pt_buffer *into, const pt_tfprof_view *view, const pt_tfprof_row *row)
{
    int64_t runs = 0;
    for (uint32_t i = 0; i < row->picks.count; i++) {
        const pt_tfprof_values values = pt_tfprof_node_values(view, pt_tfprof_pick(view, row, i));
        runs = pt_add(runs, values.of[PT_TFPROF_OCCURRENCE]);
    }
    pt_buffer_integer(into, runs);
    pt_buffer_char(into, '|');
    pt_buffer_integer(into, row->picks.count);
}

static void add_op_cell(pt_buffer *into, const pt_tfprof_view *view, const pt_tfprof_row *row,
                        pt_tfprof_field field)
{
    const size_t start = into->size;
    if (field < PT_TFPROF_OCCURRENCE) {
        add_op_metric(into, view, row, field);
        align_right(into, start, METRIC_WIDTH);
    } else if (field == PT_TFPROF_OCCURRENCE) {
        add_occurrence(into, view, row);
        align_right(into, start, OCCURRENCE_WIDTH);
    } else {
        add_set(into, view, row, field);
    }
}

/* A row's nodes, summed by their input shapes. */
typedef struct {
    pt_strings keys;
    pt_tfprof_values *sums; /* by key */
    pt_ids order;
} signatures;

static int compare_signatures(const void *context, uint32_t a, uint32_t b)
{
    const signatures *all = context;
    const int by_runs =
        pt_order(all->sums[b].of[PT_TFPROF_OCCURRENCE], all->sums[a].of[PT_TFPROF_OCCURRENCE]);
    return by_runs
               ? by_runs
               : pt_bytes_compare(pt_strings_bytes(&all->keys, a), pt_strings_bytes(&all->keys, b));
}

static bool sum_signatures(const pt_tfprof_view *view, const pt_tfprof_row *row, signatures *all)
{
    pt_buffer text = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < row->picks.count; i++) {
        const pt_node_id node = pt_tfprof_pick(view, row, i);
        text.size = 0;
        add_input_shapes(&text, view, node, ",\t");
        const pt_str key = pt_intern(&all->keys, pt_buffer_bytes(&text));
        ok = !text.failed && !all->keys.failed &&
             (all->sums[key].definitions > 0 || PT_PUSH(all->order, key));
        const pt_tfprof_values values = pt_tfprof_node_values(view, node);
        pt_tfprof_values_add(&all->sums[key], &values);
    }
    pt_buffer_free(&text);
    return ok && pt_sort_ids(all->order.items, all->order.count, compare_signatures, all);
}

static void add_signatures(pt_buffer *into, const pt_tfprof_view *view, const pt_tfprof_row *row)
{
    signatures all = {.sums = pt_zeroed((size_t)row->picks.count + 1, sizeof *all.sums)};
    const bool ok = all.sums && sum_signatures(view, row, &all);
    pt_buffer_char(into, '\n');
    for (size_t i = 0; ok && i < all.order.count; i++) {
        const pt_tfprof_values *sum = &all.sums[all.order.items[i]];
        pt_buffer_format(into, "input_type: %s\t(run*%lld|defined*%lld)\texec_time: ",
                         pt_strings_text(&all.keys, all.order.items[i]),
                         (long long)sum->of[PT_TFPROF_OCCURRENCE], (long long)sum->definitions);
        pt_tfprof_add_number(into, PT_TFPROF_MICROS, sum->of[PT_TFPROF_MICROS]);
        pt_buffer_char(into, '\n');
    }
    pt_buffer_char(into, '\n');
    into->failed |= !ok;
    pt_strings_free(&all.keys);
    free(all.sums);
    free(all.order.items);
}

static void add_op_row(pt_buffer *into, const pt_tfprof_view *view, const pt_tfprof_row *row,
                       const column_list *columns)
{
    const size_t start = into->size;
    pt_text_add_safe(into, row->name);
    pt_buffer_repeat(into, ' ', room_left(into, start, NAME_WIDTH));
    for (size_t i = 0; i < columns->count && columns->fields[i] != PT_TFPROF_INPUT_SHAPES; i++) {
        pt_buffer_text(into, i ? ", " : "");
        add_op_cell(into, view, row, columns->fields[i]);
    }
    pt_buffer_char(into, '\n');
    if (pt_tfprof_selects(view->options, PT_TFPROF_INPUT_SHAPES))
        add_signatures(into, view, row);
}

/* ---- The table */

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

static void add_columns(column_list *columns, const pt_tfprof_options *options,
                        pt_tfprof_field first, pt_tfprof_field last)
{
    for (pt_tfprof_field field = first; field <= last; field++)
        if (pt_tfprof_selects(options, field) ||
            (pt_tfprof_is_time(field) && pt_tfprof_selects(options, PT_TFPROF_MICROS)))
            columns->fields[columns->count++] = field;
}

static column_list choose_columns(const pt_tfprof_view *view)
{
    column_list columns = {0};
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

static void add_header(pt_buffer *into, const pt_tfprof_view *view, const column_list *columns)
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
    const column_list columns = choose_columns(view);
    const bool is_flat = view->command == PT_TFPROF_OP;
    pt_tfprof_tensors tensors;
    bool ok = pt_tfprof_tensors_open(&tensors, view, err);
    add_header(&out->buffer, view, &columns);
    for (size_t i = is_flat ? 1 : 0; ok && i < view->shown.count; i++) {
        const pt_tfprof_row *row = pt_tfprof_shown(view, i);
        (is_flat ? add_op_row : add_tree_row)(&out->buffer, view, row, &columns);
        ok = pt_tfprof_add_tensor_text(&out->buffer, &tensors, row->name, err) &&
             pt_output_drain(out, err);
    }
    pt_tfprof_tensors_close(&tensors);
    return ok && pt_buffer_check(&out->buffer, err);
}
