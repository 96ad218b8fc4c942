/* Where the rows of a listing lie in a flame graph whose root is at the top. */
#ifndef PT_TUI_SCREEN_FLAME_H
#define PT_TUI_SCREEN_FLAME_H

#include "core/view/listing.h"

struct box {
    pt_row row;        /* for a crowd, the first of them */
    uint32_t crowd;    /* how many siblings, each under a cell wide, it stands for; else 0 */
    int level;         /* below the root */
    int left, width;   /* cells */
    double from, size; /* the same before rounding */
};

/* Starts zeroed. */
struct flame {
    PT_ARRAY(struct box) boxes; /* by level, then from the left */
    int width;                  /* that they were laid out for; 0 when they are stale */
    int first_level;            /* scrolled off the top */
};

/* Does nothing if the boxes are fresh. In a diff, widths are those of the newer profile. */
bool flame_lay_out(struct flame *flame, pt_listing *listing, int width, pt_error *err);

/* The row's own box; else the crowd that it is lost in; else its nearest ancestor's box. */
const struct box *flame_box_of(const struct flame *flame, const pt_tree *tree, pt_row row);

const struct box *flame_box_at(const struct flame *flame, int level, int x); /* or NULL */

#endif
