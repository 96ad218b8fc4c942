/* Which stretch of time, and which tracks, the timeline shows. */
#ifndef PT_TUI_SCREEN_TIMELINE_H
#define PT_TUI_SCREEN_TIMELINE_H

#include "core/view/tree.h"
#include "tui/screen/tracks.h"

/* One line of the timeline: a track, or the line of marks that ends each lane. */
struct timeline_line {
    const struct lane_tracks *lane;
    uint32_t level;  /* the track's; for the marks, how many tracks are above them */
    uint32_t hidden; /* for the marks: levels left out to save room */
    bool is_marks;
};

/* Starts zeroed. */
struct timeline {
    struct tracks tracks;
    pt_selection selection; /* that `home` was found for */
    bool has_home, has_step;
    int64_t step;
    struct interval home;   /* the step, or everything */
    struct interval window; /* what is shown */
    bool has_found;         /* the window was last moved to an execution, */
    double found_ns;        /* whose middle is here */
    bool shows_all_levels;
    PT_ARRAY(struct timeline_line) lines;
    int first_line; /* scrolled off the top */
};

/* Follows the selection, and lists the lanes that have work in sight, to fit `height` lines. */
bool timeline_lay_out(struct timeline *timeline, pt_selection selection, int height, pt_error *err);
void timeline_free(struct timeline *timeline);

/* Shows `length` nanoseconds, within bounds, with `time` at `fraction` (0 to 1) of the way. */
void timeline_show(struct timeline *timeline, double time, double fraction, double length);

static inline double timeline_length(const struct timeline *timeline)
{
    return timeline->window.to - timeline->window.from;
}

static inline double timeline_time_at(const struct timeline *timeline, double fraction)
{
    return timeline->window.from + fraction * timeline_length(timeline);
}

/* Whether the execution at `place` counts under `row`, which may be PT_NO_ROW. */
bool timeline_is_under(const struct timeline *timeline, uint32_t place, const pt_tree *tree,
                       pt_row row);

/* The execution under `row` whose middle comes next after `time`, or last before it. */
bool timeline_find(const struct timeline *timeline, const pt_tree *tree, pt_row row, double time,
                   bool backward, struct interval *found);

#endif
