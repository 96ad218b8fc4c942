/* A row of the op table, and the list of input shapes that may follow it. */
#include "core/base/sort.h"
#include "core/base/text.h"
#include "core/tfprof/nodes.h"
#include "core/tfprof/numbers.h"
#include "core/tfprof/table.h"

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

static void add_metric(pt_buffer *into, const pt_tfprof_view *view, const pt_tfprof_row *row,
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

static void add_cell(pt_buffer *into, const pt_tfprof_view *view, const pt_tfprof_row *row,
                     pt_tfprof_field field)
{
    const size_t start = into->size;
    if (field < PT_TFPROF_OCCURRENCE) {
        add_metric(into, view, row, field);
        align_right(into, start, METRIC_WIDTH);
    } else if (field == PT_TFPROF_OCCURRENCE) {
        add_occurrence(into, view, row);
        align_right(into, start, OCCURRENCE_WIDTH);
    } else {
        pt_tfprof_add_set(into, view, row, field);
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
        pt_tfprof_add_input_shapes(&text, view, node, ",\t");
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

void pt_tfprof_add_op_row(pt_buffer *into, const pt_tfprof_view *view, const pt_tfprof_row *row,
                          const pt_tfprof_columns *columns)
{
    const size_t start = into->size;
    pt_text_add_safe(into, row->name);
    pt_buffer_repeat(into, ' ', room_left(into, start, NAME_WIDTH));
    for (size_t i = 0; i < columns->count && columns->fields[i] != PT_TFPROF_INPUT_SHAPES; i++) {
        pt_buffer_text(into, i ? ", " : "");
        add_cell(into, view, row, columns->fields[i]);
    }
    pt_buffer_char(into, '\n');
    if (pt_tfprof_selects(view->options, PT_TFPROF_INPUT_SHAPES))
        add_signatures(into, view, row);
}
