/* ExpensiveOperationChecker: the slowest op types, scopes and lines of code. */
#include "core/base/text.h"
#include "core/tfprof/advice.h"
#include "core/tfprof/numbers.h"

enum { TOP_COUNT = 3, CODE_LEVELS = 4, LEAST_CODE_US = 1000, INDENT = 2 };

static void add_times(pt_buffer *into, pt_bytes name, const pt_tfprof_values *values)
{
    pt_text_add_safe(into, name);
    pt_buffer_text(into, ", cpu: ");
    pt_tfprof_add_number(into, PT_TFPROF_MICROS, values->of[PT_TFPROF_CPU_MICROS]);
    pt_buffer_text(into, ", accelerator: ");
    pt_tfprof_add_number(into, PT_TFPROF_MICROS, values->of[PT_TFPROF_ACCELERATOR_MICROS]);
    pt_buffer_text(into, ", total: ");
    pt_tfprof_add_number(into, PT_TFPROF_MICROS, values->of[PT_TFPROF_MICROS]);
}

static void report_op_types(const pt_tfprof_view *view, pt_buffer *reports)
{
    /* tfprof's guard against dividing by zero; it can move a percentage that lies on a tie. */
    const double all_us = (double)pt_tfprof_shown(view, 0)->total.of[PT_TFPROF_MICROS] + 1e-10;
    for (size_t rank = 1; rank <= TOP_COUNT && rank < view->shown.count; rank++) {
        const pt_tfprof_row *row = pt_tfprof_shown(view, rank);
        pt_buffer_format(reports, "%stop %zu operation type: ", rank > 1 ? "\n" : "", rank);
        add_times(reports, row->name, &row->own);
        pt_buffer_text(reports, " (");
        pt_tfprof_add_fixed(reports, 100.0 * (double)row->own.of[PT_TFPROF_MICROS] / all_us);
        pt_buffer_text(reports, "%)");
    }
    pt_tfprof_end_report(reports);
}

/* As in tfprof, scopes are ranked by their total time but printed with their own. */
static void report_scopes(const pt_tfprof_view *view, pt_buffer *reports)
{
    for (size_t i = 1, rank = 1; rank <= TOP_COUNT && i < view->shown.count; i++) {
        const pt_tfprof_row *row = pt_tfprof_shown(view, i);
        if (row->level > 1)
            continue;
        pt_buffer_format(reports, "%stop %zu graph node: ", rank > 1 ? "\n" : "", rank);
        add_times(reports, row->name, &row->own);
        rank++;
    }
    pt_tfprof_end_report(reports);
}

/* The position of the first displayed row that is not beneath the one at `position`. */
static size_t subtree_end(const pt_tfprof_view *view, size_t position)
{
    const uint32_t level = pt_tfprof_shown(view, position++)->level;
    while (position < view->shown.count && pt_tfprof_shown(view, position)->level > level)
        position++;
    return position;
}

/* Recurses at most CODE_LEVELS deep. */
static void list_code(const pt_tfprof_view *view, size_t parent, size_t level, pt_buffer *lines)
{
    const size_t end = subtree_end(view, parent);
    if (level == CODE_LEVELS || parent + 1 == end || subtree_end(view, parent + 1) == end)
        return;
    size_t child = parent + 1;
    for (size_t rank = 0; rank < TOP_COUNT && child < end; rank++) {
        const pt_tfprof_row *row = pt_tfprof_shown(view, child);
        if (row->total.of[PT_TFPROF_MICROS] >= LEAST_CODE_US) {
            pt_buffer_text(lines, lines->size > 0 ? "\n" : "");
            pt_buffer_repeat(lines, ' ', level * INDENT);
            add_times(lines, row->name, &row->total);
            list_code(view, child, level + 1, lines);
        }
        child = subtree_end(view, child);
    }
}

static void report_code(const pt_tfprof_view *view, pt_buffer *reports)
{
    size_t fork = 0;
    while (fork + 1 < view->shown.count && subtree_end(view, fork + 1) == view->shown.count)
        fork++;
    if (fork + 1 == view->shown.count)
        return;
    pt_buffer lines = {0};
    list_code(view, fork, 0, &lines);
    pt_buffer_add(reports, pt_buffer_bytes(&lines));
    pt_tfprof_end_report(reports);
    reports->failed |= lines.failed;
    pt_buffer_free(&lines);
}

bool pt_tfprof_check_expense(const pt_profile *profile, pt_buffer *reports, pt_error *err)
{
    static const struct {
        pt_tfprof_command command;
        int64_t max_depth, min_micros;
        void (*report)(const pt_tfprof_view *view, pt_buffer *reports);
    } queries[] = {
        {PT_TFPROF_OP, TOP_COUNT, 1, report_op_types},
        {PT_TFPROF_SCOPE, 100, 100, report_scopes},
        {PT_TFPROF_CODE, 100, 1, report_code},
    };
    pt_tfprof_options options = pt_tfprof_default_options();
    options.order_by = PT_TFPROF_MICROS;
    options.keep_common = true;
    bool ok = true;
    for (size_t i = 0; ok && i < PT_COUNT(queries); i++) {
        options.max_depth = queries[i].max_depth;
        options.minimum[PT_TFPROF_MICROS] = queries[i].min_micros;
        pt_tfprof_view view;
        ok = pt_tfprof_view_build(&view, profile, queries[i].command, &options, err);
        if (ok && view.shown.count > 1)
            queries[i].report(&view, reports);
        pt_tfprof_view_free(&view);
    }
    return ok;
}
