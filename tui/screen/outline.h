/* One view of a profile, or of a diff, and the user's place in it. */
#ifndef PT_TUI_SCREEN_OUTLINE_H
#define PT_TUI_SCREEN_OUTLINE_H

#include "core/view/diff.h"
#include "tui/screen/choices.h"

enum { REMEMBERED_ZOOMS = 64 };

struct counted_tree {
    pt_filter *filter;
    pt_tree *tree;
};

struct outline {
    struct choices choices;
    struct counted_tree current, base; /* `base` and `diff` are empty unless comparing */
    pt_tree *diff;
    const pt_tree *tree; /* the one shown: `diff`, or else `current.tree` */
    pt_listing *listing;
    bool is_spoilt; /* memory ran out with the totals changed and the lines not */

    pt_row root;   /* the row zoomed into */
    pt_row cursor; /* `wanted`, or the nearest ancestor that the filter leaves */
    pt_row wanted;
    pt_row zoomed_from[REMEMBERED_ZOOMS];
    size_t zoom_count;
    size_t first_line; /* scrolled off the top */
    int first_depth;   /* levels scrolled off the left */
    int name_cells;    /* that most of the first names need; fixed, so that columns stay put */
};

/* Borrows the profiles; `base` may be NULL. The place and the open rows are those of `like`, which
 * may be of another profile; without it the heaviest path is open. */
struct outline *outline_new(const pt_profile *profile, const pt_profile *base,
                            const struct choices *choices, const struct outline *like,
                            pt_progress progress, pt_error *err);
void outline_free(struct outline *outline); /* accepts NULL */

/* Whether outline_update can meet these choices, or they need a new outline. */
bool outline_can_update(const struct outline *outline, const struct choices *choices);

/* After a failure the outline is as before, unless it is spoilt. */
bool outline_update(struct outline *outline, const struct choices *choices, pt_progress progress,
                    pt_error *err);

bool outline_zoom(struct outline *outline, pt_row root, pt_progress progress, pt_error *err);

/* Puts the cursor on `row` and opens its ancestors. */
bool outline_go_to(struct outline *outline, pt_row row, pt_error *err);

/* Puts the cursor on a row whose ancestors need not be open. */
static inline void outline_point_at(struct outline *outline, pt_row row)
{
    outline->cursor = outline->wanted = row;
}

/* Whether the cursor's children are listed. */
static inline bool outline_is_unfolded(const struct outline *outline)
{
    return pt_listing_has_children(outline->listing, outline->cursor) &&
           pt_listing_is_open(outline->listing, outline->cursor);
}

/* The row of `current.tree` behind a shown row; PT_NO_ROW for one that a diff removed. */
static inline pt_row outline_current_row(const struct outline *outline, pt_row row)
{
    return outline->diff ? pt_diff_changed_row(outline->diff, row) : row;
}

#endif
