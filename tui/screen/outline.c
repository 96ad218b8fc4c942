#include "tui/screen/outline.h"

/* The path that is open at first ends where it holds less than this of the whole. */
#define OPENING_SHARE 0.1

enum { SAMPLED_LINES = 40, LINES_PER_CUT_NAME = 10, WIDEST_NAME = 120 };

static bool count_tree(struct counted_tree *counted, const pt_profile *profile,
                       const struct choices *choices, pt_selection selection, pt_progress progress,
                       pt_error *err)
{
    pt_tree_options shape = choices->shape;
    shape.invert = choices_invert(choices);
    shape.progress = progress;
    counted->filter = pt_filter_parse(profile, choices->filter, NULL, err);
    counted->tree = counted->filter ? pt_tree_build(profile, &shape, err) : NULL;
    return counted->tree && pt_tree_count(counted->tree, selection, counted->filter, progress, err);
}

static bool make_trees(struct outline *outline, const pt_profile *profile, const pt_profile *base,
                       pt_progress progress, pt_error *err)
{
    const struct choices *choices = &outline->choices;
    if (!count_tree(&outline->current, profile, choices, choices->selection, progress, err))
        return false;
    outline->tree = outline->current.tree;
    if (!base)
        return true;
    const pt_selection of_base = selection_carried(choices->selection, profile, base);
    if (!count_tree(&outline->base, base, choices, of_base, progress, err))
        return false;
    outline->diff = pt_tree_diff(outline->base.tree, outline->current.tree, progress, err);
    outline->tree = outline->diff;
    return outline->diff != NULL;
}

static bool list(struct outline *outline, pt_sort sort, const pt_filter *filter, pt_row root,
                 pt_progress progress, pt_error *err)
{
    const pt_query query = {.sort = sort, .filter = filter, .root = root};
    return pt_listing_query(outline->listing, &query, progress, err);
}

static void find_cursor(struct outline *outline)
{
    const size_t line = pt_listing_line(outline->listing, outline->wanted);
    outline->cursor = pt_listing_row(outline->listing, line);
}

static bool open_heaviest(struct outline *outline, pt_error *err)
{
    pt_row last;
    return pt_listing_open_heaviest(outline->listing, outline->root, OPENING_SHARE, &last, err);
}

/* Hiding frames changes the paths of names, but a row's nodes can still be found. */
static pt_row same_row(const struct outline *outline, const struct outline *like, pt_row row)
{
    const pt_id_list nodes = pt_tree_nodes(like->tree, row);
    if (nodes.count && !outline->diff &&
        pt_tree_profile(outline->tree) == pt_tree_profile(like->tree)) {
        const pt_row found = pt_tree_row_of(outline->tree, nodes.items[0]);
        if (found != PT_NO_ROW &&
            pt_bytes_equal(pt_tree_name(outline->tree, found), pt_tree_name(like->tree, row)))
            return found;
    }
    return pt_tree_match(outline->tree, like->tree, row);
}

static bool take_place(struct outline *outline, const struct outline *like, pt_progress progress,
                       pt_error *err)
{
    const pt_row wanted = same_row(outline, like, like->cursor);
    outline->root = pt_tree_match(outline->tree, like->tree, like->root);
    outline->first_line = like->first_line;
    if (outline->root == PT_NO_ROW || wanted == PT_NO_ROW)
        return pt_fail_memory(err);
    return list(outline, outline->choices.sort, outline->current.filter, outline->root, progress,
                err) &&
           pt_listing_copy_open(outline->listing, like->listing, err) &&
           (choices_share_rows(&outline->choices, &like->choices) || open_heaviest(outline, err)) &&
           outline_go_to(outline, wanted, err);
}

static bool fill(struct outline *outline, const struct outline *like, pt_progress progress,
                 pt_error *err)
{
    const struct choices *choices = &outline->choices;
    outline->listing = pt_listing_new(outline->tree, err);
    if (!outline->listing)
        return false;
    if (like && like->choices.shape.view == choices->shape.view &&
        choices_invert(&like->choices) == choices_invert(choices))
        return take_place(outline, like, progress, err);
    if (!list(outline, choices->sort, outline->current.filter, PT_ROOT, progress, err))
        return false;
    /* What the op view and a bottom-up tree have to tell is in their top rows. */
    if (choices->shape.view == PT_VIEW_OP || choices_invert(choices))
        return pt_listing_set_open(outline->listing, PT_ROOT, true, err);
    return open_heaviest(outline, err);
}

static int usual_name_cells(const struct outline *outline)
{
    int lines_of_width[WIDEST_NAME + 1] = {0}, lines = 0;
    for (; lines < SAMPLED_LINES && (size_t)lines < pt_listing_size(outline->listing); lines++) {
        const pt_row row = pt_listing_row(outline->listing, (size_t)lines);
        const size_t level =
            pt_tree_depth(outline->tree, row) - pt_tree_depth(outline->tree, outline->root);
        lines_of_width[pt_min((int64_t)(level + pt_tree_name(outline->tree, row).size),
                              WIDEST_NAME)]++;
    }
    int cells = WIDEST_NAME;
    for (int cut = lines_of_width[cells]; cut <= lines / LINES_PER_CUT_NAME;
         cut += lines_of_width[cells])
        cells--;
    return cells;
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
    if (!make_trees(outline, profile, base, progress, err) || !fill(outline, like, progress, err)) {
        outline_free(outline);
        return NULL;
    }
    outline->name_cells = usual_name_cells(outline);
    return outline;
}

void outline_free(struct outline *outline)
{
    if (!outline)
        return;
    pt_listing_free(outline->listing);
    pt_tree_free(outline->diff);
    pt_tree_free(outline->base.tree);
    pt_filter_free(outline->base.filter);
    pt_tree_free(outline->current.tree);
    pt_filter_free(outline->current.filter);
    free(outline);
}

bool outline_can_update(const struct outline *outline, const struct choices *choices)
{
    return choices_share_rows(&outline->choices, choices) &&
           (!outline->diff || choices_share_totals(&outline->choices, choices));
}

static bool recount(struct outline *outline, const struct choices *choices, pt_progress progress,
                    pt_error *err)
{
    pt_tree *tree = outline->current.tree;
    pt_filter *filter = pt_filter_parse(pt_tree_profile(tree), choices->filter, NULL, err);
    if (!filter || !pt_tree_count(tree, choices->selection, filter, progress, err)) {
        pt_filter_free(filter);
        return false;
    }
    /* The totals have changed, so it is too late to cancel. */
    outline->is_spoilt =
        !list(outline, choices->sort, filter, outline->root, (pt_progress){0}, err);
    pt_filter_free(outline->current.filter);
    outline->current.filter = filter;
    return !outline->is_spoilt;
}

bool outline_update(struct outline *outline, const struct choices *choices, pt_progress progress,
                    pt_error *err)
{
    bool ok = true;
    if (!choices_share_totals(&outline->choices, choices))
        ok = recount(outline, choices, progress, err);
    else if (!choices_share_order(&outline->choices, choices))
        ok = list(outline, choices->sort, outline->current.filter, outline->root, progress, err);
    if (ok) {
        outline->choices = *choices;
        find_cursor(outline);
    }
    return ok;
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
    const bool ok = pt_listing_reveal(outline->listing, row, err);
    outline->wanted = row;
    find_cursor(outline);
    return ok;
}
