#include "core/view/order.h"
#include "core/view/tree_state.h"

struct pt_listing {
    const pt_tree *tree;
    pt_name_order names;
    pt_row_order order;
    bool *is_open;
    pt_ids lines;
    uint32_t *line_of; /* by row; to be believed only if `lines` agrees */
};

typedef PT_ARRAY(pt_id_list) unvisited;

/* Pre-order without recursion. With `is_open`, closed rows are not entered. */
static bool walk(pt_row_order *order, pt_row from, uint32_t most_depth, const bool *is_open,
                 pt_visit_row *visit, void *context, pt_error *err)
{
    unvisited stack = {0};
    bool ok = PT_PUSH(stack, (pt_id_list){&from, 1}) || pt_fail_memory(err);
    while (ok && stack.count) {
        pt_id_list *siblings = &PT_LAST(stack);
        if (siblings->count == 0) {
            stack.count--;
            continue;
        }
        const pt_row row = *siblings->items++;
        const uint32_t depth = (uint32_t)stack.count - 1;
        siblings->count--;
        ok = visit(context, row, depth, err);
        if (ok && depth < most_depth && (!is_open || is_open[row]) &&
            pt_row_order_has_children(order, row)) {
            pt_id_list children;
            ok = (pt_row_order_children(order, row, &children) && PT_PUSH(stack, children)) ||
                 pt_fail_memory(err);
        }
    }
    free(stack.items);
    return ok;
}

bool pt_listing_walk(pt_listing *listing, pt_row from, uint32_t most_depth, pt_visit_row *visit,
                     void *context, pt_error *err)
{
    return walk(&listing->order, from, most_depth, NULL, visit, context, err);
}

typedef struct {
    pt_ids rows;
    pt_progress progress;
} new_lines;

static bool add_line(void *context, pt_row row, uint32_t depth, pt_error *err)
{
    new_lines *lines = context;
    (void)depth;
    return pt_progress_tick(lines->progress, "listing", lines->rows.count, 0, err) &&
           (PT_PUSH(lines->rows, row) || pt_fail_memory(err));
}

static bool list_lines(pt_listing *listing, pt_row_order *order, pt_progress progress,
                       pt_error *err)
{
    new_lines lines = {.progress = progress};
    if (!(PT_RESERVE(lines.rows, listing->lines.count) || pt_fail_memory(err)) ||
        !walk(order, order->query.root, UINT32_MAX, listing->is_open, add_line, &lines, err)) {
        free(lines.rows.items);
        return false;
    }
    free(listing->lines.items);
    listing->lines = lines.rows;
    for (uint32_t line = 0; line < lines.rows.count; line++)
        listing->line_of[lines.rows.items[line]] = line;
    return true;
}

static bool relist(pt_listing *listing, pt_error *err)
{
    return list_lines(listing, &listing->order, (pt_progress){0}, err);
}

pt_listing *pt_listing_new(const pt_tree *tree, pt_error *err)
{
    pt_listing *listing = calloc(1, sizeof *listing);
    if (listing) {
        listing->tree = tree;
        listing->is_open = pt_zeroed(pt_tree_size(tree), sizeof(bool));
        listing->line_of = pt_zeroed(pt_tree_size(tree), sizeof(uint32_t));
        if (listing->is_open && listing->line_of && PT_PUSH(listing->lines, PT_ROOT))
            return listing;
    }
    pt_listing_free(listing);
    pt_fail_memory(err);
    return NULL;
}

void pt_listing_free(pt_listing *listing)
{
    if (!listing)
        return;
    pt_row_order_free(&listing->order);
    pt_name_order_free(&listing->names);
    free(listing->is_open);
    free(listing->lines.items);
    free(listing->line_of);
    free(listing);
}

bool pt_listing_query(pt_listing *listing, const pt_query *query, pt_progress progress,
                      pt_error *err)
{
    pt_row_order order;
    const bool ok =
        pt_row_order_start(&order, listing->tree, query, &listing->names, progress, err) &&
        list_lines(listing, &order, progress, err);
    pt_row_order_free(ok ? &listing->order : &order);
    if (ok)
        listing->order = order;
    return ok;
}

const pt_tree *pt_listing_tree(const pt_listing *listing)
{
    return listing->tree;
}

const pt_query *pt_listing_query_of(const pt_listing *listing)
{
    return &listing->order.query;
}

size_t pt_listing_size(const pt_listing *listing)
{
    return listing->lines.count;
}

pt_row pt_listing_row(const pt_listing *listing, size_t line)
{
    return listing->lines.items[line];
}

size_t pt_listing_line(const pt_listing *listing, pt_row row)
{
    for (; row != PT_NO_ROW; row = pt_tree_parent(listing->tree, row)) {
        const uint32_t line = listing->line_of[row];
        if (line < listing->lines.count && listing->lines.items[line] == row)
            return line;
    }
    return 0;
}

bool pt_listing_is_open(const pt_listing *listing, pt_row row)
{
    return listing->is_open[row];
}

bool pt_listing_has_children(const pt_listing *listing, pt_row row)
{
    return pt_row_order_has_children(&listing->order, row);
}

bool pt_listing_children(pt_listing *listing, pt_row row, pt_id_list *children, pt_error *err)
{
    return pt_row_order_children(&listing->order, row, children) || pt_fail_memory(err);
}

bool pt_listing_set_open(pt_listing *listing, pt_row row, bool open, pt_error *err)
{
    if (listing->is_open[row] == open)
        return true;
    listing->is_open[row] = open;
    return !pt_listing_has_children(listing, row) || relist(listing, err);
}

bool pt_listing_set_subtree_open(pt_listing *listing, pt_row row, bool open, pt_error *err)
{
    const pt_id_list rows = pt_tree_subtree(listing->tree, row);
    for (size_t i = 0; i < rows.count; i++)
        listing->is_open[rows.items[i]] = open;
    return relist(listing, err);
}

bool pt_listing_reveal(pt_listing *listing, pt_row row, pt_error *err)
{
    bool changed = false;
    while ((row = pt_tree_parent(listing->tree, row)) != PT_NO_ROW) {
        changed |= !listing->is_open[row];
        listing->is_open[row] = true;
    }
    return !changed || relist(listing, err);
}

bool pt_listing_open_heaviest(pt_listing *listing, pt_row row, double least_share, pt_row *last,
                              pt_error *err)
{
    const pt_sort sort = listing->order.query.sort;
    const pt_metric metric = sort.metric;
    const bool is_heaviest_first = !sort.by_name && !sort.by_self && !sort.reversed;
    const double least =
        least_share * (double)pt_or_zero(pt_row_weight(listing->tree, row, metric, false));
    int64_t most;
    do {
        pt_id_list children;
        *last = row;
        listing->is_open[row] = true;
        if (!pt_listing_children(listing, row, &children, err))
            return false;
        most = 0;
        for (size_t i = 0; i < children.count && !(is_heaviest_first && i > 0); i++) {
            const int64_t weight = pt_row_weight(listing->tree, children.items[i], metric, false);
            if (weight > most) {
                most = weight;
                row = children.items[i];
            }
        }
    } while (most > 0 && (double)most >= least);
    return relist(listing, err);
}

/* An open row of another tree may lie beneath closed ones, so all with children are matched. */
bool pt_listing_copy_open(pt_listing *listing, const pt_listing *other, pt_error *err)
{
    const pt_tree *tree = listing->tree;
    pt_map child_named = {0};
    pt_row *match = pt_zeroed(pt_tree_size(other->tree), sizeof *match);
    bool ok = match != NULL;
    for (pt_row row = 1; ok && row < tree->rows.count; row++) {
        const pt_path_entry entry = tree->rows.items[row];
        if (tree->subtree_sizes[row] > 1)
            ok = pt_map_put(&child_named, pt_pair(entry.parent, entry.name), row);
    }
    listing->is_open[PT_ROOT] |= other->is_open[PT_ROOT];
    for (pt_row row = 1; ok && row < pt_tree_size(other->tree); row++) {
        const pt_row parent = pt_tree_parent(other->tree, row);
        if (other->tree->subtree_sizes[row] == 1 || (parent != PT_ROOT && match[parent] == PT_ROOT))
            continue;
        const pt_str name = pt_strings_find(tree->strings, pt_tree_name(other->tree, row));
        match[row] = pt_map_get(&child_named, pt_pair(match[parent], name));
        if (match[row] != PT_ROOT)
            listing->is_open[match[row]] |= other->is_open[row];
    }
    pt_map_free(&child_named);
    free(match);
    return (ok || pt_fail_memory(err)) && relist(listing, err);
}
