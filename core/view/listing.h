/* A Listing is the rows of a Tree that a query and the open or closed state leave visible, in
 * order. Children are sorted when first shown, so cost follows the screen, not the profile. */
#ifndef PT_VIEW_LISTING_H
#define PT_VIEW_LISTING_H

#include "core/view/tree.h"

typedef struct pt_listing pt_listing;

/* Metrics descend, ties go by name and unknown comes last. In a diff, size counts and not sign. */
typedef struct {
    pt_metric metric;
    bool by_name, by_self, reversed;
} pt_sort;

typedef struct {
    pt_sort sort;
    const pt_filter *filter; /* borrowed; its metric terms hide rows. May be NULL */
    pt_row root;             /* the first line */
    uint32_t top;            /* children shown of each row; 0 for all */
} pt_query;

/* Borrows `tree`. Every row starts closed. Nothing is listed before pt_listing_query. */
pt_listing *pt_listing_new(const pt_tree *tree, pt_error *err);
void pt_listing_free(pt_listing *listing); /* accepts NULL */

/* Lists again; also call it after each pt_tree_count. Rows stay open or closed as they were.
 * After a failure or a cancel the lines are as before. */
bool pt_listing_query(pt_listing *listing, const pt_query *query, pt_progress progress,
                      pt_error *err);

size_t pt_listing_size(const pt_listing *listing); /* lines, at least 1 */
pt_row pt_listing_row(const pt_listing *listing, size_t line);

/* The line of `row`, or else of its nearest ancestor that has one; 0 if it is outside the root. */
size_t pt_listing_line(const pt_listing *listing, pt_row row);

bool pt_listing_is_open(const pt_listing *listing, pt_row row);

/* Whether the query leaves the row any child. Constant time. */
bool pt_listing_has_children(const pt_listing *listing, pt_row row);

/* The children that the query leaves, sorted, whether or not the row is open. Valid until the
 * next query. */
bool pt_listing_children(pt_listing *listing, pt_row row, pt_id_list *children, pt_error *err);

/* The rest change which rows are open, and fail only for lack of memory. */
bool pt_listing_set_open(pt_listing *listing, pt_row row, bool open, pt_error *err);
bool pt_listing_set_subtree_open(pt_listing *listing, pt_row row, bool open, pt_error *err);

/* Opens the ancestors of `row`. */
bool pt_listing_reveal(pt_listing *listing, pt_row row, pt_error *err);

/* Opens `row`, its child with the greatest total, and so on, while that child holds at least
 * `least_share` (0 to 1) of the total of `row`. `last` is the deepest row so reached. */
bool pt_listing_open_heaviest(pt_listing *listing, pt_row row, double least_share, pt_row *last,
                              pt_error *err);

/* Opens the rows whose paths of names are open in `other`, which lists another tree. */
bool pt_listing_copy_open(pt_listing *listing, const pt_listing *other, pt_error *err);

typedef struct {
    pt_row row;           /* PT_NO_ROW if nothing matches */
    size_t number, count; /* "3 of 17" */
} pt_search_result;

/* The next row after `from` (or before) whose name has `word`, in listing order, closed rows too,
 * wrapping round. It opens nothing. */
bool pt_listing_search(pt_listing *listing, const char *word, pt_row from, bool backward,
                       pt_search_result *result, pt_progress progress, pt_error *err);

/* Visits the query's root and the rows beneath it, open or not, in listing order, down to
 * `most_depth` levels below it. Stops, false, when `visit` does. */
typedef bool pt_visit_row(void *context, pt_row row, uint32_t depth, pt_error *err);
bool pt_listing_walk(pt_listing *listing, pt_row from, uint32_t most_depth, pt_visit_row *visit,
                     void *context, pt_error *err);

const pt_tree *pt_listing_tree(const pt_listing *listing);
const pt_query *pt_listing_query_of(const pt_listing *listing);

#endif
