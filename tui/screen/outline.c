#include "tui/screen/outline.h"

#include "core/view/calls.h"
#include "core/view/invert.h"
#include "core/view/opening.h"

enum { FIRST_INVERTED_LEVELS = 8 };

enum { SAMPLED_LINES = 40, LINES_PER_CUT_NAME = 10, WIDEST_NAME = 120, LARGE_FOLD = 256 };

static bool count_tree(struct counted_tree *counted, const pt_profile *profile,
                       const struct choices *choices, pt_selection selection, pt_tree_options shape,
                       pt_error *err)
{
    counted->filter = pt_filter_parse(profile, choices->filter, NULL, err);
    counted->tree = counted->filter ? pt_tree_build(profile, &shape, err) : NULL;
    return counted->tree &&
           pt_tree_count(counted->tree, selection, counted->filter, shape.progress, err);
}

static void free_trees(struct outline *outline)
{
    pt_tree_free(outline->diff);
    pt_tree_free(outline->base.tree);
    pt_filter_free(outline->base.filter);
    pt_tree_free(outline->current.tree);
    pt_filter_free(outline->current.filter);
    outline->diff = NULL;
    outline->base = outline->current = (struct counted_tree){0};
}

static bool make_trees(struct outline *outline, const pt_profile *profile, const pt_profile *base,
                       pt_tree_options shape, pt_error *err)
{
    const struct choices *choices = &outline->choices;
    const pt_progress progress = shape.progress;
    shape.levels = outline->levels;
    shape.whole_nodes = base ? NULL : outline->whole_nodes; /* two profiles share no nodes */
    free_trees(outline);
    if (!count_tree(&outline->current, profile, choices, choices->selection, shape, err))
        return false;
    outline->ungroupable =
        pt_grouping_lacks(profile, pt_tree_options_of(outline->current.tree)->grouping);
    outline->tree = outline->current.tree;
    if (!base)
        return pt_tree_add_kernel_calls(outline->current.tree, progress, err);
    const pt_selection of_base = selection_carried(choices->selection, profile, base);
    if (!count_tree(&outline->base, base, choices, of_base, shape, err))
        return false;
    outline->diff = pt_tree_diff(outline->base.tree, outline->current.tree, progress, err);
    outline->tree = outline->diff;
    return outline->diff != NULL;
}

static bool list(struct outline *outline, pt_sort sort, const pt_filter *filter, pt_row root,
                 pt_progress progress, pt_error *err)
{
    const pt_query query = {.sort = sort, .filter = filter, .root = root, .folds = true};
    outline->sum_count = 0;
    return pt_listing_query(outline->listing, &query, progress, err);
}

static void find_cursor(struct outline *outline)
{
    const size_t index = outline->is_on_fold
                             ? pt_listing_fold_line(outline->listing, outline->wanted)
                             : pt_listing_line(outline->listing, outline->wanted);
    const pt_line line = pt_listing_at(outline->listing, index);
    outline->cursor = line.row;
    outline->is_on_fold = line.is_fold;
}

static bool reveal_cursor(struct outline *outline, pt_error *err)
{
    const bool ok = pt_listing_reveal(outline->listing, outline->wanted, err);
    find_cursor(outline);
    return ok;
}

/* The heaviest row, no deeper than `depth`, that has some of the nodes beneath `row` of `like`. */
static pt_row row_of_same_nodes(const struct outline *outline, const struct outline *like,
                                pt_row row, uint32_t depth)
{
    const pt_tree *tree = outline->tree;
    const pt_metric metric = outline->choices.sort.metric;
    const pt_id_list beneath = pt_tree_subtree(like->tree, row);
    pt_row best = PT_ROOT, last = PT_ROOT;
    for (size_t i = 0; i < beneath.count; i++) {
        const pt_id_list nodes = pt_tree_nodes(like->tree, beneath.items[i]);
        for (size_t n = 0; n < nodes.count; n++) {
            const pt_row found = pt_tree_row_of(tree, nodes.items[n]);
            if (found == PT_NO_ROW || (last != PT_ROOT && pt_tree_is_within(tree, found, last)))
                continue;
            for (last = found; pt_tree_depth(tree, last) > depth;)
                last = pt_tree_parent(tree, last);
            if (best == PT_ROOT ||
                pt_tree_total(tree, last, metric) > pt_tree_total(tree, best, metric))
                best = last;
        }
    }
    return best;
}

static pt_grouping grouping_of(const struct outline *outline)
{
    return pt_tree_options_of(outline->tree)->grouping;
}

/* How deep the counterpart of a row lies when the grouping changes. */
static uint32_t depth_regrouped(const struct outline *outline, const struct outline *like,
                                pt_row row)
{
    const pt_grouping change = grouping_of(outline) ^ grouping_of(like);
    if (!(change & PT_GROUP_KERNEL) && !(change & PT_GROUP_SHAPE && pt_tree_is_flat(outline->tree)))
        return pt_tree_depth(like->tree, row);
    return pt_tree_is_flat(outline->tree) ? 1 : UINT32_MAX;
}

/* Regrouping and hiding frames change the paths of names, but a row's nodes can still be found. */
static pt_row same_row(const struct outline *outline, const struct outline *like, pt_row row)
{
    if (row == PT_ROOT || outline->diff ||
        pt_tree_profile(outline->tree) != pt_tree_profile(like->tree))
        return pt_tree_match(outline->tree, like->tree, row);
    if (grouping_of(outline) != grouping_of(like))
        return row_of_same_nodes(outline, like, row, depth_regrouped(outline, like, row));
    const pt_id_list nodes = pt_tree_nodes(like->tree, row);
    const pt_row found = nodes.count ? pt_tree_row_of(outline->tree, nodes.items[0]) : PT_NO_ROW;
    if (found != PT_NO_ROW &&
        pt_bytes_equal(pt_tree_name(outline->tree, found), pt_tree_name(like->tree, row)))
        return found;
    return pt_tree_match(outline->tree, like->tree, row);
}

static bool take_place(struct outline *outline, const struct outline *like, pt_progress progress,
                       pt_error *err)
{
    const pt_grouping change = grouping_of(outline) ^ grouping_of(like);
    outline->wanted = same_row(outline, like, like->cursor);
    outline->root = change & PT_GROUP_KERNEL ? PT_ROOT : same_row(outline, like, like->root);
    if (outline->root == PT_NO_ROW || outline->wanted == PT_NO_ROW)
        return pt_fail_memory(err);
    if (!list(outline, outline->choices.sort, outline->current.filter, outline->root, progress,
              err))
        return false;
    outline->is_touched = like->is_touched;
    if (!like->is_touched || change || !choices_share_rows(&outline->choices, &like->choices))
        return true;
    outline->first_line = like->first_line;
    outline->opened_for = like->opened_for;
    outline->is_on_fold = like->is_on_fold;
    return pt_listing_copy_open(outline->listing, like->listing, err) &&
           reveal_cursor(outline, err);
}

static bool fill(struct outline *outline, const struct outline *like, pt_progress progress,
                 pt_error *err)
{
    const struct choices *choices = &outline->choices;
    outline->listing = pt_listing_new(outline->tree, err);
    if (!outline->listing ||
        !pt_weigh_members(outline->tree, choices->sort.metric, &outline->members, progress, err))
        return false;
    if (like && like->choices.shape.view == choices->shape.view &&
        like->choices.shape.invert == choices->shape.invert)
        return take_place(outline, like, progress, err);
    return list(outline, choices->sort, outline->current.filter, PT_ROOT, progress, err);
}

static int usual_name_cells(const struct outline *outline)
{
    int lines_of_width[WIDEST_NAME + 1] = {0}, lines = 0;
    for (; lines < SAMPLED_LINES && (size_t)lines < pt_listing_size(outline->listing); lines++) {
        const pt_line line = pt_listing_at(outline->listing, (size_t)lines);
        const size_t size = line.is_fold ? 0 : pt_tree_name(outline->tree, line.row).size;
        lines_of_width[pt_min((int64_t)(line.level + size), WIDEST_NAME)]++;
    }
    int cells = WIDEST_NAME;
    for (int cut = lines_of_width[cells]; cut <= lines / LINES_PER_CUT_NAME;
         cut += lines_of_width[cells])
        cells--;
    return cells;
}

static void note_first_lines(struct outline *outline)
{
    outline->name_cells = usual_name_cells(outline);
    outline->in_sight = 0;
    for (size_t at = 1; at < SAMPLED_LINES && at < pt_listing_size(outline->listing); at++) {
        const pt_line line = pt_listing_at(outline->listing, at);
        for (pt_metric_set rest = line.is_fold ? 0 : pt_tree_metrics(outline->tree); rest;) {
            const pt_metric metric = pt_metric_take(&rest);
            if (pt_or_zero(pt_tree_total(outline->tree, line.row, metric)) != 0)
                outline->in_sight |= PT_METRIC_BIT(metric);
        }
    }
}

bool outline_fit(struct outline *outline, int lines, pt_error *err)
{
    lines = lines > 1 ? lines : 1;
    if (outline->opened_for && (outline->is_touched || outline->opened_for == lines))
        return true;
    outline->opened_for = lines;
    outline->first_line = 0;
    const bool ok = pt_listing_open_largest(outline->listing, (size_t)lines, err) &&
                    reveal_cursor(outline, err);
    note_first_lines(outline);
    return ok;
}

static bool reach_as_far(struct outline *outline, const struct outline *like,
                         const pt_profile *profile, pt_error *err)
{
    outline->levels = like->levels;
    outline->whole_nodes = pt_zeroed(profile->nodes.count, sizeof(bool));
    if (!outline->whole_nodes)
        return pt_fail_memory(err);
    if (like->whole_nodes && profile == pt_tree_profile(like->tree))
        memcpy(outline->whole_nodes, like->whole_nodes, profile->nodes.count * sizeof(bool));
    return true;
}

struct outline *outline_new(const pt_profile *profile, const pt_profile *base,
                            const struct choices *choices, const struct outline *like,
                            pt_progress progress, pt_error *err)
{
    struct outline *outline = calloc(1, sizeof *outline);
    if (!outline) {
        pt_fail_memory(err);
        return NULL;
    }
    outline->choices = *choices;
    outline->levels = FIRST_INVERTED_LEVELS;
    pt_tree_options shape = choices_shape(choices, base != NULL);
    shape.progress = progress;
    bool ok =
        (!like || !choices_share_rows(&like->choices, choices) ||
         (like->diff != NULL) != (base != NULL) || reach_as_far(outline, like, profile, err)) &&
        make_trees(outline, profile, base, shape, err);
    if (ok && !pt_tree_suits_filter(outline->tree, outline->current.filter)) {
        outline->levels = 0;
        ok = make_trees(outline, profile, base, shape, err);
    }
    if (!ok || !fill(outline, like, progress, err)) {
        outline_free(outline);
        return NULL;
    }
    note_first_lines(outline);
    return outline;
}

/* Each rebuilding at least doubles the levels, so all of them together cost twice the last. */
static void reach_further(struct outline *outline, const struct outline *like, pt_row row,
                          uint32_t levels)
{
    const int64_t needed = (int64_t)pt_tree_depth(like->tree, row) + levels;
    if (levels != UINT32_MAX)
        outline->levels = (uint32_t)pt_min(pt_max(needed, 2 * (int64_t)like->levels), UINT32_MAX);
    else if (like->diff || row == PT_ROOT)
        outline->levels = 0;
    else
        pt_mark_nodes_beneath(like->tree, row, outline->whole_nodes);
}

/* The same rows are there, and more, so everything can stay as the user sees it. */
static bool keep_place(struct outline *outline, const struct outline *like, pt_progress progress,
                       pt_error *err)
{
    bool ok = true;
    outline->root = pt_tree_match(outline->tree, like->tree, like->root);
    outline->wanted = pt_tree_match(outline->tree, like->tree, like->cursor);
    for (; outline->zoom_count < like->zoom_count; outline->zoom_count++) {
        pt_row *from = &outline->zoomed_from[outline->zoom_count];
        *from = pt_tree_match(outline->tree, like->tree, like->zoomed_from[outline->zoom_count]);
        ok &= *from != PT_NO_ROW;
    }
    outline->is_on_fold = like->is_on_fold;
    outline->first_line = like->first_line;
    outline->first_depth = like->first_depth;
    outline->opened_for = like->opened_for;
    outline->is_touched = like->is_touched;
    outline->name_cells = like->name_cells;
    outline->in_sight = like->in_sight;
    return ((ok && outline->root != PT_NO_ROW && outline->wanted != PT_NO_ROW) ||
            pt_fail_memory(err)) &&
           list(outline, like->choices.sort, outline->current.filter, outline->root, progress,
                err) &&
           pt_listing_copy_open(outline->listing, like->listing, err) &&
           reveal_cursor(outline, err);
}

struct outline *outline_extend(const struct outline *like, pt_row row, uint32_t levels,
                               pt_progress progress, pt_error *err)
{
    const pt_profile *profile = pt_tree_profile(like->tree);
    const pt_profile *base = like->diff ? pt_tree_profile(like->base.tree) : NULL;
    struct outline *outline = calloc(1, sizeof *outline);
    if (!outline) {
        pt_fail_memory(err);
        return NULL;
    }
    outline->choices = like->choices;
    pt_tree_options shape = *pt_tree_options_of(like->tree);
    shape.progress = progress;
    if (reach_as_far(outline, like, profile, err)) {
        reach_further(outline, like, row, levels);
        if (make_trees(outline, profile, base, shape, err) && fill(outline, NULL, progress, err) &&
            keep_place(outline, like, progress, err))
            return outline;
    }
    outline_free(outline);
    return NULL;
}

void outline_free(struct outline *outline)
{
    if (!outline)
        return;
    pt_listing_free(outline->listing);
    free_trees(outline);
    free(outline->whole_nodes);
    free(outline->members.items);
    free(outline);
}

bool outline_can_update(const struct outline *outline, const struct choices *choices)
{
    const bool may_need_more_rows = strcmp(choices->filter, outline->choices.filter) != 0 &&
                                    pt_tree_is_cut(outline->tree, PT_ROOT, UINT32_MAX);
    return choices_share_rows(&outline->choices, choices) && !may_need_more_rows &&
           (!outline->diff || choices_share_totals(&outline->choices, choices));
}

/* Weighs the members if `reweighs`, and lists. It changes nothing if it fails. */
static bool rearrange(struct outline *outline, pt_sort sort, const pt_filter *filter, bool reweighs,
                      pt_progress progress, pt_error *err)
{
    pt_member_list members = {0};
    const bool ok =
        (!reweighs || pt_weigh_members(outline->tree, sort.metric, &members, progress, err)) &&
        list(outline, sort, filter, outline->root, progress, err);
    const bool replaces = ok && reweighs;
    free(replaces ? outline->members.items : members.items);
    if (replaces)
        outline->members = members;
    return ok;
}

static bool recount(struct outline *outline, const struct choices *choices, pt_progress progress,
                    pt_error *err)
{
    pt_tree *tree = outline->current.tree;
    pt_filter *filter = pt_filter_parse(pt_tree_profile(tree), choices->filter, NULL, err);
    pt_tree_hold_counts(tree);
    const bool ok = filter && pt_tree_count(tree, choices->selection, filter, progress, err) &&
                    pt_tree_add_kernel_calls(tree, progress, err) &&
                    rearrange(outline, choices->sort, filter, true, progress, err);
    pt_tree_release_counts(tree, !ok);
    pt_filter_free(ok ? outline->current.filter : filter);
    if (ok)
        outline->current.filter = filter;
    return ok;
}

bool outline_update(struct outline *outline, const struct choices *choices, pt_progress progress,
                    pt_error *err)
{
    const bool recounts = !choices_share_totals(&outline->choices, choices);
    const bool reweighs = choices->sort.metric != outline->choices.sort.metric;
    if (recounts ? !recount(outline, choices, progress, err)
                 : (reweighs || !choices_share_order(&outline->choices, choices)) &&
                       !rearrange(outline, choices->sort, outline->current.filter, reweighs,
                                  progress, err))
        return false;
    /* From step to step the rows stay as they are, for the eye to follow. */
    if (!outline->is_touched && pt_sort_is_largest_first(choices->sort) &&
        (reweighs || strcmp(choices->filter, outline->choices.filter) != 0))
        outline->opened_for = 0;
    outline->choices = *choices;
    outline->is_spoilt = !reveal_cursor(outline, err);
    return !outline->is_spoilt;
}

bool outline_zoom(struct outline *outline, pt_row root, pt_progress progress, pt_error *err)
{
    if (!list(outline, outline->choices.sort, outline->current.filter, root, progress, err))
        return false;
    outline->root = root;
    outline->first_line = 0;
    if (!pt_tree_is_within(outline->tree, outline->cursor, root))
        outline_point_at(outline, root);
    return pt_listing_set_open(outline->listing, root, true, err) &&
           outline_go_to(outline, outline->cursor, err);
}

bool outline_go_to(struct outline *outline, pt_row row, pt_error *err)
{
    outline_point_at(outline, row);
    return reveal_cursor(outline, err);
}

/* A fold of most of its siblings is added up in the order in which they lie, to spare the cache. */
static int64_t add_up(const pt_tree *tree, pt_id_list rows, row_value *get, pt_metric metric)
{
    enum { SPARSEST = 16 };
    const size_t size = pt_tree_size(tree);
    bool *is_wanted = rows.count >= LARGE_FOLD && rows.count >= size / SPARSEST
                          ? pt_zeroed(size, sizeof *is_wanted)
                          : NULL;
    for (size_t i = 0; is_wanted && i < rows.count; i++)
        is_wanted[rows.items[i]] = true;
    if (is_wanted)
        rows = pt_tree_children(tree, pt_tree_parent(tree, rows.items[0]));
    int64_t sum = PT_UNKNOWN;
    for (size_t i = 0; i < rows.count; i++)
        if (!is_wanted || is_wanted[rows.items[i]])
            sum = pt_add(sum, get(tree, rows.items[i], metric));
    free(is_wanted);
    return sum;
}

int64_t outline_sum(struct outline *outline, pt_id_list rows, row_value *get, pt_metric metric)
{
    const bool is_large = rows.count >= LARGE_FOLD;
    for (size_t i = 0; is_large && i < outline->sum_count && i < REMEMBERED_SUMS; i++) {
        const struct remembered_sum *known = &outline->sums[i];
        if (known->rows.items == rows.items && known->get == get && known->metric == metric)
            return known->value;
    }
    const int64_t sum = add_up(outline->tree, rows, get, metric);
    if (is_large)
        outline->sums[outline->sum_count++ % REMEMBERED_SUMS] =
            (struct remembered_sum){rows, get, metric, sum};
    return sum;
}
