#include "core/view/order.h"

#include "core/base/sort.h"
#include "core/view/diff.h"
#include "core/view/tree_state.h"

#include <math.h>

enum { SHOWN = 1, HAS_CHILDREN = 2, SORTED = 4, FEW_CHILDREN = 32, MANY_CHILDREN = 200000 };

/* The last children are small if they are this many, and have this share of all together. */
enum { FEWEST_SMALL = 4, SMALL_PERCENT = 2 };

static inline int64_t weight_of(const pt_tree *tree, pt_row row, pt_metric metric, bool of_self)
{
    const int64_t value = of_self ? pt_self_of(tree, row, metric) : pt_total_of(tree, row, metric);
    return tree->diff && value < 0 && value != PT_UNKNOWN ? -value : value;
}

int64_t pt_row_weight(const pt_tree *tree, pt_row row, pt_metric metric, bool of_self)
{
    return weight_of(tree, row, metric, of_self);
}

int64_t pt_whole_at(const pt_tree *tree, pt_row row, pt_metric metric)
{
    const int64_t base = pt_values_get(&pt_tree_profile(tree)->base_totals, metric);
    return row == PT_ROOT && base != PT_UNKNOWN ? base : pt_tree_total(tree, row, metric);
}

static bool passes(const pt_tree *tree, pt_row row, const pt_metric_term *terms, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const pt_metric metric = terms[i].metric;
        const int64_t whole =
            tree->diff ? pt_diff_before(tree, PT_ROOT, metric) : pt_whole_at(tree, PT_ROOT, metric);
        if (!pt_metric_term_holds(&terms[i], pt_row_weight(tree, row, metric, terms[i].of_self),
                                  whole))
            return false;
    }
    return true;
}

bool pt_row_order_start(pt_row_order *order, const pt_tree *tree, const pt_query *query,
                        pt_name_order *names, pt_progress progress, pt_error *err)
{
    const size_t count = tree->rows.count;
    *order = (pt_row_order){tree,
                            *query,
                            names,
                            pt_zeroed(count, sizeof(uint8_t)),
                            pt_zeroed(count, sizeof(pt_row)),
                            pt_zeroed(count, sizeof(uint32_t)),
                            pt_zeroed(query->folds ? count : 0, sizeof(uint32_t))};
    order->query.folds &= pt_sort_is_largest_first(query->sort);
    if (!names->children)
        names->children = pt_zeroed(count, sizeof(pt_row));
    if (!names->is_sorted)
        names->is_sorted = pt_zeroed(count, sizeof(bool));
    if (!order->marks || !order->children || !order->counts || !order->majors || !names->children ||
        !names->is_sorted)
        return pt_fail_memory(err);

    size_t term_count;
    const pt_metric_term *terms = pt_filter_metric_terms(query->filter, &term_count);
    const bool *present = tree->counts.present;
    for (pt_row row = (pt_row)count - 1; present && row > PT_ROOT; row--) {
        if (!pt_progress_tick(progress, "listing", count - row, count, err))
            return false;
        if (order->marks[row] || (present[row] && passes(tree, row, terms, term_count))) {
            order->marks[row] |= SHOWN;
            order->marks[tree->rows.items[row].parent] |= HAS_CHILDREN;
        }
    }
    return true;
}

void pt_row_order_free(pt_row_order *order)
{
    free(order->marks);
    free(order->children);
    free(order->counts);
    free(order->majors);
    *order = (pt_row_order){0};
}

void pt_name_order_free(pt_name_order *names)
{
    free(names->children);
    free(names->is_sorted);
    *names = (pt_name_order){0};
}

bool pt_row_order_has_children(const pt_row_order *order, pt_row row)
{
    return order->marks && order->marks[row] & HAS_CHILDREN;
}

static pt_bytes name_of_row(const void *tree, uint32_t row)
{
    return pt_tree_name(tree, row);
}

static const pt_row *children_by_name(const pt_row_order *order, pt_row row, pt_progress progress,
                                      pt_error *err)
{
    const pt_id_list all = pt_tree_children(order->tree, row);
    pt_row *sorted = order->names->children + order->tree->children.starts[row];
    if (!order->names->is_sorted[row]) {
        memcpy(sorted, all.items, all.count * sizeof *sorted);
        order->names->is_sorted[row] =
            pt_sort_by_name_watched(sorted, all.count, name_of_row, order->tree, progress, err);
    }
    return order->names->is_sorted[row] ? sorted : NULL;
}

static double size_in(pt_keyed sorted)
{
    return fabs((double)(int64_t)pt_ascending((int64_t)sorted.key));
}

/* How many of the `shown` children are not small. The first `known` have a value, in `sorted`. */
static uint32_t count_majors(const pt_keyed *sorted, size_t known, uint32_t shown)
{
    known = known < shown ? known : shown;
    double whole = 0;
    for (size_t i = 0; i < known; i++)
        whole += size_in(sorted[i]);
    uint32_t majors = 0;
    for (double left = whole; majors < shown && left * 100 >= whole * SMALL_PERCENT; majors++)
        left -= majors < known ? size_in(sorted[majors]) : 0;
    return shown - majors < FEWEST_SMALL ? shown : majors;
}

/* `rows` are the `count` children of `row`, and `keyed` has room for them. */
static bool sort_by_metric(pt_row_order *order, pt_row row, pt_row *rows, size_t count,
                           pt_keyed *keyed, pt_progress progress, pt_error *err)
{
    const pt_sort sort = order->query.sort;
    size_t known = 0;
    size_t unknown = 0;
    for (size_t i = 0; i < count; i++) {
        if (!pt_progress_tick(progress, "sorting", i, count, err))
            return false;
        const int64_t value = weight_of(order->tree, rows[i], sort.metric, sort.by_self);
        if (value == PT_UNKNOWN)
            rows[unknown++] = rows[i];
        else
            keyed[known++] = (pt_keyed){pt_ascending(sort.reversed ? value : -value), rows[i]};
    }
    memmove(rows + known, rows, unknown * sizeof *rows);
    if (!pt_sort_keyed_watched(keyed, known, progress, err))
        return false;
    for (size_t i = 0; i < known; i++)
        rows[i] = keyed[i].id;
    if (order->query.folds)
        order->majors[row] = count_majors(keyed, known, order->counts[row]);
    return true;
}

static bool sort_children(pt_row_order *order, pt_row row, pt_row *rows, pt_progress progress,
                          pt_error *err)
{
    const pt_query *query = &order->query;
    const size_t all = pt_tree_children(order->tree, row).count;
    const pt_row *by_name = children_by_name(order, row, progress, err);
    if (!by_name)
        return false;
    const bool backward = query->sort.by_name && query->sort.reversed;
    uint32_t count = 0;
    for (size_t i = 0; i < all; i++) {
        const pt_row child = by_name[backward ? all - 1 - i : i];
        if (order->marks[child] & SHOWN)
            rows[count++] = child;
    }
    order->counts[row] = query->top && query->top < count ? query->top : count;
    if (!query->sort.by_name) {
        pt_keyed few[FEW_CHILDREN];
        pt_keyed *many = count > FEW_CHILDREN ? malloc(count * sizeof *many) : NULL;
        const bool ok = (many || count <= FEW_CHILDREN || pt_fail_memory(err)) &&
                        sort_by_metric(order, row, rows, count, many ? many : few, progress, err);
        free(many);
        if (!ok)
            return false;
    }
    order->marks[row] |= SORTED;
    return true;
}

bool pt_row_order_children(pt_row_order *order, pt_row row, pt_id_list *children,
                           pt_progress progress, pt_error *err)
{
    *children = (pt_id_list){0};
    if (!pt_row_order_has_children(order, row))
        return true;
    pt_row *rows = order->children + order->tree->children.starts[row];
    if (!(order->marks[row] & SORTED) && !sort_children(order, row, rows, progress, err))
        return false;
    *children = (pt_id_list){rows, order->counts[row]};
    return true;
}

bool pt_row_order_sort_wide(pt_row_order *order, pt_progress progress, pt_error *err)
{
    const pt_tree *tree = order->tree;
    const pt_id_list rows = pt_tree_subtree(tree, order->query.root);
    for (size_t i = 0; i < rows.count;) {
        const pt_row row = rows.items[i];
        pt_id_list children;
        if (pt_tree_children(tree, row).count >= MANY_CHILDREN &&
            !pt_row_order_children(order, row, &children, progress, err))
            return false;
        i += tree->subtree_sizes[row] > MANY_CHILDREN ? 1 : tree->subtree_sizes[row];
    }
    return true;
}
