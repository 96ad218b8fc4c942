/* What the row is made of, where the tree has no rows for that: ops, members, shapes and kernels.
 */
#include "tui/screen/figures.h"
#include "tui/screen/panes/details.h"
#include "tui/screen/shorten.h"

enum { SHARE_CELLS = 5, MOST_FOLDED_NAMED = 12, LEAST_NAMED_PART = 200 };

static const struct spread *cursor_spread(const struct explorer *explorer)
{
    const struct outline *outline = explorer->outline;
    return spreads_find(&explorer->spreads, outline_current_row(outline, outline->cursor));
}

static void write_share(struct pen *pen, int64_t part, int64_t whole)
{
    if (part != PT_UNKNOWN && whole > 0) {
        struct pen share = pen_take(pen, SHARE_CELLS);
        pen_format(&share, ROLE_TEXT, "%3.0f%%", 100 * (double)part / (double)whole);
    }
}

/* `key` is the one that shows all the parts. */
static void write_parts(const pt_profile *profile, const char *label, const pt_breakdown *parts,
                        char key, struct flow *flow)
{
    const size_t count = (size_t)pt_min((int64_t)parts->count, PT_LARGEST_PARTS);
    struct name_slot slots[PT_LARGEST_PARTS];
    for (size_t i = 0; i < count; i++) {
        slots[i] = (struct name_slot){detail_line(flow, i == 0 ? label : ""), ROLE_TEXT,
                                      .name = pt_profile_bytes(profile, parts->largest[i].name)};
        write_share(&slots[i].pen, parts->largest[i].value, parts->whole);
    }
    pen_names(slots, count);
    if (key && parts->count > count) {
        struct pen pen = detail_line(flow, "");
        pen_format(&pen, ROLE_FAINT, "and %s more (%c)",
                   pt_format_grouped(parts->count - count).text, key);
    }
}

void write_largest_ops(const struct explorer *explorer, struct flow *flow)
{
    const struct outline *outline = explorer->outline;
    const struct spread *spread = cursor_spread(explorer);
    if (!spread || outline->diff)
        return;
    pt_breakdown ops = spread->ops;
    ops.count = (size_t)pt_min((int64_t)ops.count, PT_LARGEST_PARTS);
    while (ops.count &&
           ops.largest[ops.count - 1].value <= pt_or_zero(ops.whole) / LEAST_NAMED_PART)
        ops.count--;
    write_parts(explorer_profile(explorer), "most in", &ops, 0, flow);
}

void write_members(const struct explorer *explorer, struct flow *flow)
{
    const pt_profile *profile = explorer_profile(explorer);
    const pt_metric metric = explorer_metric(explorer);
    const pt_members *members =
        pt_members_of(&explorer->outline->members, explorer->outline->cursor);
    if (!members)
        return;
    struct pen pen = detail_line(flow, "each");
    pen_format(&pen, ROLE_TEXT, "%s (%s–%s)", figure(profile, metric, members->median).text,
               figure(profile, metric, members->least).text,
               figure(profile, metric, members->most).text);
    if (members->most > members->least) {
        pen = detail_line(flow, "largest");
        pen_name(&pen, members->stands_out ? ROLE_KEY : ROLE_TEXT, members->largest);
    }
}

void write_shapes_and_kernels(const struct explorer *explorer, struct flow *flow)
{
    const struct outline *outline = explorer->outline;
    const pt_profile *profile = explorer_profile(explorer);
    const struct spread *spread = cursor_spread(explorer);
    if (!spread)
        return;
    const pt_tree *tree = outline->current.tree;
    const pt_grouping grouping = pt_tree_options_of(tree)->grouping;
    const pt_bytes name = pt_tree_name(tree, spread->row);
    const pt_bytes shapes = pt_profile_bytes(profile, spread->shapes.largest[0].name);
    if (spread->shapes.count > 1)
        write_parts(profile, "shapes", &spread->shapes, grouping & PT_GROUP_SHAPE ? 0 : 'z', flow);
    else if (shapes.size && !pt_bytes_equal(shapes, name))
        flow_labelled(flow, ROLE_FAINT, "shapes", DETAIL_LABEL_CELLS, ROLE_TEXT, shapes);
    const bool is_its_kernel =
        spread->kernels.count == 1 &&
        pt_bytes_starts(name, pt_profile_text(profile, spread->kernels.largest[0].name));
    if (!is_its_kernel && profile->kind != PT_KIND_GRAPH && !(grouping & PT_GROUP_KERNEL))
        write_parts(profile, "kernels", &spread->kernels, 'K', flow);
}

void write_folded_rows(const struct explorer *explorer, struct flow *flow)
{
    const struct outline *outline = explorer->outline;
    const pt_id_list rows = outline_cursor_rows(outline);
    const pt_metric metric = explorer_metric(explorer);
    for (size_t i = 0; i < rows.count && i < MOST_FOLDED_NAMED; i++) {
        const int64_t total = pt_tree_total(outline->tree, rows.items[i], metric);
        struct pen pen = flow_line(flow);
        pen_cell(&pen, ROLE_TEXT, FIGURE_CELLS - 1, tree_figure(outline->tree, metric, total).text);
        pen_take(&pen, 1);
        pen_name(&pen, ROLE_TEXT, pt_tree_name(outline->tree, rows.items[i]));
    }
    if (rows.count > MOST_FOLDED_NAMED) {
        struct pen pen = flow_line(flow);
        pen_take(&pen, FIGURE_CELLS);
        pen_format(&pen, ROLE_FAINT, "and %s more (l)",
                   pt_format_grouped(rows.count - MOST_FOLDED_NAMED).text);
    }
}
