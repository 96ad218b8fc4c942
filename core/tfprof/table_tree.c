/* A row of the scope, graph or code table: `  net/W (32x40, 1.28k/1.28k params, 0us/0us)`. */
#include "core/base/text.h"
#include "core/tfprof/nodes.h"
#include "core/tfprof/numbers.h"
#include "core/tfprof/table.h"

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

static void add_metric(pt_buffer *into, const pt_tfprof_view *view, const pt_tfprof_row *row,
                       pt_tfprof_field field)
{
    if (field == PT_TFPROF_PARAMS && row->node != PT_NO_NODE) {
        const pt_tf_dims dims =
            pt_tf_shape_dims(view->model, view->model->nodes.items[row->node].shape);
        pt_tfprof_add_shape(into, dims);
        pt_buffer_text(into, dims.count ? ", " : "");
    }
    add_pair(into, row, field, row->own.of[field], row->total.of[field]);
    if (field == PT_TFPROF_PARAMS)
        pt_buffer_text(into, " params");
    else if (field == PT_TFPROF_FLOAT_OPS)
        pt_buffer_text(into, " flops");
}

static void add_cell(pt_buffer *into, const pt_tfprof_view *view, const pt_tfprof_row *row,
                     pt_tfprof_field field)
{
    const bool is_code = view->command == PT_TFPROF_CODE;
    if (field < PT_TFPROF_OCCURRENCE) {
        add_metric(into, view, row, field);
    } else if (field == PT_TFPROF_OP_TYPES && !is_code && row->node == PT_NO_NODE) {
        pt_buffer_text(into, pt_tfprof_made_up_type(view));
    } else if (field == PT_TFPROF_DEVICE || field == PT_TFPROF_OP_TYPES) {
        pt_tfprof_add_set(into, view, row, field);
    } else if (is_code) {
        pt_buffer_format(into, "%s N/A in code view", pt_tfprof_field_name(field));
    } else if (field == PT_TFPROF_OCCURRENCE) {
        add_pair(into, row, field, row->own.of[field], row->total.of[field]);
        pt_buffer_char(into, '|');
        add_pair(into, row, field, row->own.definitions, row->total.definitions);
    } else if (row->node != PT_NO_NODE) {
        pt_tfprof_add_input_shapes(into, view, row->node, "|");
    }
}

static bool has_device_cell(const pt_tfprof_view *view, const pt_tfprof_row *row)
{
    return row->node == PT_NO_NODE ? row->picks.count > 0
                                   : view->model->nodes.items[row->node].device != 0;
}

void pt_tfprof_add_tree_row(pt_buffer *into, const pt_tfprof_view *view, const pt_tfprof_row *row,
                            const pt_tfprof_columns *columns)
{
    pt_buffer_repeat(into, ' ', (size_t)row->level * INDENT);
    pt_text_add_safe(into, row->name);
    pt_buffer_text(into, " (");
    const char *separator = "";
    for (size_t i = 0; i < columns->count; i++) {
        if (columns->fields[i] == PT_TFPROF_DEVICE && !has_device_cell(view, row))
            continue;
        pt_buffer_text(into, separator);
        add_cell(into, view, row, columns->fields[i]);
        separator = ", ";
    }
    pt_buffer_text(into, ")\n");
}
