#include "tui/screen/timeline.h"

#include <math.h>

enum { SHORTEST_WINDOW_NS = 100, FEWEST_LEVELS = 3 };

static bool has_rank(pt_selection selection, uint16_t rank)
{
    return selection.rank == PT_ALL_RANKS || selection.rank == rank;
}

/* The picked step, or else the last whole one: the first ones are often warm-up. */
static const pt_step *step_to_show(const pt_profile *profile, pt_selection selection)
{
    const pt_step *found = NULL;
    for (size_t i = 0; i < profile->steps.count; i++) {
        const pt_step *step = &profile->steps.items[i];
        const bool suits =
            selection.mode == PT_STEPS_ONE ? step->number == selection.step : !step->partial;
        if (suits && has_rank(selection, step->rank) && step->end_ns > step->start_ns &&
            (!found || found->number != step->number))
            found = step;
    }
    return found;
}

static struct interval span_of(const struct tracks *tracks, const pt_step *step)
{
    return (struct interval){tracks_offset(tracks, step->start_ns),
                             tracks_offset(tracks, step->end_ns)};
}

/* Takes in the same step of other ranks, unless their clocks put it far away. */
static struct interval span_on_all_ranks(const struct tracks *tracks, const pt_step *first,
                                         pt_selection selection)
{
    const pt_step *end = tracks->profile->steps.items + tracks->profile->steps.count;
    struct interval span = span_of(tracks, first);
    for (const pt_step *step = first; step < end && step->number == first->number; step++) {
        const struct interval other = span_of(tracks, step);
        if (has_rank(selection, step->rank) && other.from < span.to && other.to > span.from)
            span = (struct interval){fmin(span.from, other.from), fmax(span.to, other.to)};
    }
    return span;
}

static void find_home(struct timeline *timeline, pt_selection selection)
{
    const struct tracks *tracks = &timeline->tracks;
    const pt_step *step = step_to_show(tracks->profile, selection);
    timeline->selection = selection;
    timeline->has_home = true;
    timeline->has_step = step != NULL;
    timeline->step = step ? step->number : 0;
    timeline->home =
        step ? span_on_all_ranks(tracks, step, selection) : (struct interval){0, tracks->length_ns};
    timeline_show(timeline, timeline->home.from, 0, timeline->home.to - timeline->home.from);
}

static bool has_work(const struct tracks *tracks, uint32_t track, struct interval window)
{
    const struct stretch stretch = tracks_within(tracks, track, window);
    return stretch.start < stretch.end;
}

/* Counting the step's work too keeps lanes from coming and going as the window narrows. */
static uint32_t levels_in_sight(const struct timeline *timeline, const struct lane_tracks *lane)
{
    uint32_t levels = has_rank(timeline->selection, lane->lane->rank) ? lane->track_count : 0;
    while (levels && !has_work(&timeline->tracks, lane->first_track + levels - 1, timeline->home) &&
           !has_work(&timeline->tracks, lane->first_track + levels - 1, timeline->window))
        levels--;
    return levels;
}

static bool list_lines(struct timeline *timeline, uint32_t most_levels, bool *is_whole)
{
    timeline->lines.count = 0;
    *is_whole = true;
    for (size_t i = 0; i < timeline->tracks.lanes.count; i++) {
        const struct lane_tracks *lane = &timeline->tracks.lanes.items[i];
        const uint32_t levels = levels_in_sight(timeline, lane);
        const uint32_t shown = levels < most_levels ? levels : most_levels;
        *is_whole &= shown == levels;
        for (uint32_t level = 0; levels && level <= shown; level++)
            if (!PT_PUSH(timeline->lines,
                         (struct timeline_line){lane, level, levels - shown, level == shown}))
                return false;
    }
    return true;
}

/* Deepens all lanes alike for as long as they fit. */
static bool list_lines_to_fit(struct timeline *timeline, int height)
{
    bool is_whole;
    for (uint32_t levels = FEWEST_LEVELS;; levels++) {
        if (!list_lines(timeline, timeline->shows_all_levels ? UINT32_MAX : levels, &is_whole))
            return false;
        if (!timeline->shows_all_levels && (int64_t)timeline->lines.count > height)
            return levels == FEWEST_LEVELS || list_lines(timeline, levels - 1, &is_whole);
        if (is_whole)
            return true;
    }
}

bool timeline_lay_out(struct timeline *timeline, pt_selection selection, int height, pt_error *err)
{
    const pt_selection last = timeline->selection;
    if (!timeline->has_home || selection.mode != last.mode || selection.step != last.step ||
        selection.rank != last.rank)
        find_home(timeline, selection);
    if (!list_lines_to_fit(timeline, height))
        return pt_fail_memory(err);
    const int64_t last_first = (int64_t)timeline->lines.count - pt_max(height, 1);
    timeline->first_line = (int)pt_max(0, pt_min(timeline->first_line, last_first));
    return true;
}

void timeline_free(struct timeline *timeline)
{
    tracks_free(&timeline->tracks);
    free(timeline->lines.items);
    *timeline = (struct timeline){0};
}

void timeline_show(struct timeline *timeline, double time, double fraction, double length)
{
    const double first = fmin(timeline->home.from, 0);
    const double last = fmax(timeline->home.to, timeline->tracks.length_ns);
    /* Far from the origin a double has no room for single nanoseconds. */
    const double shortest = fmax(SHORTEST_WINDOW_NS, (last - first) * 1e-12);
    length = fmax(shortest, fmin(length, last - first));
    const double from = fmax(first, fmin(time - fraction * length, last - length));
    timeline->window = (struct interval){from, from + length};
    timeline->has_found = false;
}

bool timeline_is_under(const struct timeline *timeline, uint32_t place, const pt_tree *tree,
                       pt_row row)
{
    const pt_row own = pt_tree_row_of(tree, tracks_execution(&timeline->tracks, place)->node);
    return row != PT_NO_ROW && own != PT_NO_ROW && pt_tree_is_within(tree, own, row);
}

bool timeline_find(const struct timeline *timeline, const pt_tree *tree, pt_row row, double time,
                   bool backward, struct interval *found)
{
    const struct tracks *tracks = &timeline->tracks;
    double nearest = INFINITY;
    for (uint32_t place = 0; place < tracks->profile->executions.count; place++) {
        const struct interval interval = tracks_interval(tracks, place);
        const double ahead = (interval.from + interval.to) / 2 - time;
        const double distance = backward ? -ahead : ahead;
        const pt_lane *lane = &tracks->profile->lanes.items[tracks_execution(tracks, place)->lane];
        if (distance > 0 && distance < nearest && has_rank(timeline->selection, lane->rank) &&
            timeline_is_under(timeline, place, tree, row)) {
            nearest = distance;
            *found = interval;
        }
    }
    return isfinite(nearest);
}
