#include "core/view/opening.h"

#include "core/view/order.h"

/* Shares of the root's total that earn a line. */
#define TOP_ROW_SHARE 0.01     /* before any row beneath gets one */
#define FIRST_CHILD_SHARE 0.02 /* which opens its parent */
#define SIBLING_SHARE 0.005
#define CROWD_SHARE 0.1 /* of small siblings together: then any of them may have one */

/* What a row is worth for each level of depth, so that one long chain leaves lines for others; and
 * beneath a frame's gradient twin, which repeats the forward frames. */
#define DEPTH_DISCOUNT 0.9
#define GRADIENT_DISCOUNT 0.1

/* Opening a row that is nearly all one leaf splits nothing: it only names the op. */
#define NEARLY_ALL 0.9
#define NAMING_DISCOUNT 0.3

enum { CHILDREN_LOOKED_AT = 4, FEW_TO_FOLD = 3 };

/* A row that has a line, and has children. */
typedef struct {
    pt_row row;
    pt_id_list children;
    size_t shown;
    double discount;
    double unshown; /* the weight of the other children */
} branch;

typedef struct {
    pt_listing *listing;
    const pt_tree *tree;
    pt_metric metric;
    double whole;
    size_t spare; /* lines */
    PT_ARRAY(branch) branches;
} opening;

static double weight_of(const pt_tree *tree, pt_row row, pt_metric metric)
{
    return (double)pt_or_zero(pt_row_weight(tree, row, metric, false));
}

static double work_of(const pt_tree *tree, pt_row row, pt_metric metric)
{
    return weight_of(tree, row, metric) - (double)pt_or_zero(pt_tree_waiting(tree, row, metric));
}

/* The folded children have one line between them. */
static size_t lines_for(const branch *of, size_t shown)
{
    return shown + (shown > 0 && shown < of->children.count);
}

static bool fits(const opening *self, const branch *of, size_t shown)
{
    return lines_for(of, shown) - lines_for(of, of->shown) <= self->spare;
}

static bool add_branch(opening *self, pt_row row, double discount, pt_error *err)
{
    const double own = (double)pt_or_zero(pt_row_weight(self->tree, row, self->metric, true));
    branch added = {.row = row,
                    .discount = discount,
                    .unshown = weight_of(self->tree, row, self->metric) - own};
    if (pt_tree_options_of(self->tree)->view == PT_VIEW_CODE && discount > GRADIENT_DISCOUNT &&
        pt_bytes_ends(pt_tree_name(self->tree, row), PT_GRADIENT_SUFFIX))
        added.discount *= GRADIENT_DISCOUNT;
    if (!pt_listing_children(self->listing, row, &added.children, err))
        return false;
    /* Beneath the top level, the listing leaves out the last ones if the metric is not known. */
    const pt_row *children = added.children.items;
    while (self->branches.count && added.children.count &&
           pt_tree_total(self->tree, children[added.children.count - 1], self->metric) ==
               PT_UNKNOWN)
        added.children.count--;
    return added.children.count == 0 || PT_PUSH(self->branches, added) || pt_fail_memory(err);
}

/* Gives a line to the next child of a branch, and to the last one rather than fold it alone. */
static bool show_next(opening *self, size_t index, pt_error *err)
{
    const branch was = self->branches.items[index];
    const size_t shown = was.shown + 1 + (was.shown + 2 == was.children.count);
    const size_t cost = lines_for(&was, shown) - lines_for(&was, was.shown);
    self->spare -= cost < self->spare ? cost : self->spare;
    self->branches.items[index].shown = shown;
    self->branches.items[index].unshown -=
        weight_of(self->tree, was.children.items[was.shown], self->metric);
    /* What a flat tree has to tell is in its top rows. */
    if (was.row == PT_ROOT && pt_tree_is_flat(self->tree))
        return true;
    for (size_t i = was.shown; i < shown; i++)
        if (!add_branch(self, was.children.items[i], was.discount * DEPTH_DISCOUNT, err))
            return false;
    return true;
}

static bool is_one_leaf(const opening *self, const branch *of)
{
    const pt_row first = of->children.items[0];
    return !pt_listing_has_children(self->listing, first) &&
           weight_of(self->tree, first, self->metric) >=
               NEARLY_ALL * weight_of(self->tree, of->row, self->metric);
}

/* A wait may come first among the children, with the work just behind it. */
static double worth_of_next(const opening *self, const branch *of)
{
    double most = 0;
    for (size_t i = of->shown; i < of->children.count && i < of->shown + CHILDREN_LOOKED_AT; i++) {
        const double work = work_of(self->tree, of->children.items[i], self->metric);
        most = work > most ? work : most;
    }
    const bool is_list = of->row == PT_ROOT && pt_tree_is_flat(self->tree);
    const bool is_crowd = of->shown && of->unshown >= CROWD_SHARE * self->whole;
    const double least = is_list || is_crowd ? 0 : of->shown ? SIBLING_SHARE : FIRST_CHILD_SHARE;
    if (most < least * self->whole || !fits(self, of, of->shown + 1))
        return 0;
    if (of->shown)
        return most * of->discount;
    return most * of->discount * (is_one_leaf(self, of) ? NAMING_DISCOUNT : 1) /
           (double)lines_for(of, 1);
}

static bool show_top_level(opening *self, pt_error *err)
{
    const size_t kept_for_beneath = self->spare / 2;
    for (;;) {
        const branch *top = self->branches.items;
        if (top->shown == top->children.count ||
            (top->shown && (self->spare <= kept_for_beneath ||
                            weight_of(self->tree, top->children.items[top->shown], self->metric) <
                                TOP_ROW_SHARE * self->whole)))
            return true;
        if (!show_next(self, 0, err))
            return false;
    }
}

static bool show_largest(opening *self, pt_error *err)
{
    for (;;) {
        size_t best = 0;
        double most = 0;
        for (size_t i = 0; i < self->branches.count; i++) {
            const double worth = worth_of_next(self, &self->branches.items[i]);
            best = worth > most ? i : best;
            most = worth > most ? worth : most;
        }
        if (most <= 0)
            return true;
        if (!show_next(self, best, err))
            return false;
    }
}

/* Lines that are left over go to folds that save few, and to a top level that nothing ranks. */
static void unfold_few(opening *self)
{
    for (size_t i = 0; i < self->branches.count; i++) {
        branch *of = &self->branches.items[i];
        const size_t all = of->children.count;
        if (of->shown && (all - of->shown <= FEW_TO_FOLD || self->whole == 0) &&
            fits(self, of, all)) {
            self->spare -= all - lines_for(of, of->shown);
            of->shown = all;
        }
    }
}

static bool plan(opening *self, pt_row root, pt_error *err)
{
    if (!add_branch(self, root, 1, err))
        return false;
    if (self->branches.count == 0)
        return true;
    /* In a diff, large changes can cancel. */
    const double largest =
        weight_of(self->tree, self->branches.items[0].children.items[0], self->metric);
    self->whole = largest > self->whole ? largest : self->whole;
    if (!show_top_level(self, err) || !show_largest(self, err))
        return false;
    unfold_few(self);
    return true;
}

bool pt_listing_open_largest(pt_listing *listing, size_t lines, pt_error *err)
{
    const pt_query *query = pt_listing_query_of(listing);
    const pt_tree *tree = pt_listing_tree(listing);
    opening self = {listing, tree, query->sort.metric,
                    weight_of(tree, query->root, query->sort.metric),
                    .spare = lines ? lines - 1 : 0};
    bool ok = pt_listing_set_subtree_open(listing, PT_ROOT, false, err);
    if (ok && pt_sort_is_largest_first(query->sort))
        ok = plan(&self, query->root, err);
    for (size_t i = 0; ok && i < self.branches.count; i++) {
        const branch *of = &self.branches.items[i];
        ok = of->shown == 0 || pt_listing_show_first(listing, of->row, (uint32_t)of->shown, err);
    }
    free(self.branches.items);
    /* Last, because until the plan has folded them that would list all its children. */
    return ok && pt_listing_set_open(listing, query->root, true, err);
}

bool pt_listing_open_heaviest(pt_listing *listing, pt_row row, pt_row *last, pt_error *err)
{
    const pt_tree *tree = pt_listing_tree(listing);
    const pt_metric metric = pt_listing_query_of(listing)->sort.metric;
    for (*last = PT_NO_ROW; row != *last;) {
        pt_id_list children;
        double most = 0;
        *last = row;
        if (!pt_listing_children(listing, row, &children, err))
            return false;
        for (size_t i = 0; i < children.count; i++) {
            const double work = work_of(tree, children.items[i], metric);
            row = work > most ? children.items[i] : row;
            most = work > most ? work : most;
        }
    }
    return pt_listing_reveal(listing, row, err) && pt_listing_set_open(listing, row, true, err);
}
