/* The Tree's inside, shared by the files of this folder. */
#ifndef PT_VIEW_TREE_STATE_H
#define PT_VIEW_TREE_STATE_H

#include "core/base/map.h"
#include "core/view/tree.h"

/* Ids grouped by a key: those of key k are items[starts[k]..starts[k + 1]). */
typedef struct {
    uint32_t *starts, *items;
} pt_groups;

/* Groups the ids from `first` to below `count` by key_of[id], leaving out those whose key is
 * UINT32_MAX. `stride` is the distance between keys, in keys. False when memory runs out. */
bool pt_group_ids(pt_groups *groups, size_t key_count, const uint32_t *key_of, size_t stride,
                  size_t first, size_t count);
void pt_groups_free(pt_groups *groups);

static inline pt_id_list pt_group(const pt_groups *groups, uint32_t key)
{
    const uint32_t start = groups->starts[key];
    return (pt_id_list){groups->items + start, groups->starts[key + 1] - start};
}

/* Sums that are kept beside the metrics. */
enum {
    /* Each of these two plus a phase. The forward pass has none: it is what the others leave. */
    PT_SUM_PHASE_TIME = PT_MAX_METRICS,
    PT_SUM_PHASE_ACCEL_TIME = PT_SUM_PHASE_TIME + PT_PHASE_COUNT,
    PT_SUM_WAITING_TIME = PT_SUM_PHASE_ACCEL_TIME + PT_PHASE_COUNT,
    PT_SUM_COUNT,
    PT_NO_COLUMN = UINT8_MAX,
};

/* The memory of a row without values is never touched, and a graph has many that did not run. */
enum { PT_TOTAL_WRITTEN = 1, PT_SELF_WRITTEN = 2 };

/* All that one pt_tree_count produces, so that a cancelled one can be thrown away. */
typedef struct {
    pt_selection selection;
    uint16_t static_rank;      /* the one rank whose params count */
    bool *kept;                /* by node: passes the filter */
    pt_metric_set *rounded_up; /* by node; NULL unless the values are means */
    bool *present;             /* by row */
    uint8_t *written;          /* by row; what is not written is unknown */
    int64_t *totals;           /* `width` for each row */
    int64_t *selves;           /* `width` for each self slot */
    pt_values unfiltered;
} pt_counts;

/* A tree's rows before repeats were merged. All is NULL if they were not. */
typedef struct {
    pt_path_list rows;
    pt_row *row_of_node;
    pt_row *merged_of_row;
    uint32_t *counts; /* by merged row: its distinct names */
} pt_unmerged;

struct pt_tree {
    const pt_profile *profile;
    const pt_strings *strings; /* of the rows' names */
    pt_strings made_names;     /* for names that those lack; their ids come after */
    pt_tree_options options;
    size_t hidden_common, hidden_library;
    bool has_spared_stacks;
    bool is_cut; /* some branch of an inverted tree ends in a stand-in */

    pt_path_list rows;
    pt_groups children, nodes;
    pt_row *row_of_node;
    pt_map links;
    pt_unmerged unmerged;
    uint32_t *depths, *positions, *subtree_sizes;
    pt_row *preorder;

    /* A leaf's self is its total, and a row without nodes has none: only the rest need a slot. */
    uint32_t *self_slots; /* index + 1 */
    size_t self_slot_count;

    pt_metric_set metrics;
    uint8_t column_of[PT_SUM_COUNT];
    bool has_phases;
    size_t width;
    pt_counts counts, held_counts;
    bool holds_counts;

    struct pt_diff *diff;
    void (*free_diff)(struct pt_diff *diff);
};

/* Makes `rows`, `row_of_node` and `links` of the graph view. */
bool pt_tree_place_graph(pt_tree *tree, pt_trie *trie, pt_error *err);

#define PT_STAND_IN "(further callers)" /* see invert.h */

/* These three move the nodes that were placed. `trie` is that of `rows`; `shape_rows` ascend. */
bool pt_tree_invert(pt_tree *tree, pt_trie *trie, pt_error *err);
bool pt_tree_split_by_shape(pt_tree *tree, pt_trie *trie, pt_ids *shape_rows, pt_error *err);
bool pt_tree_merge_repeats(pt_tree *tree, pt_id_list shape_rows, pt_error *err);

/* The rows' names by id. Finding gives 0 for an unknown one; lack of memory fails `made_names`. */
pt_bytes pt_tree_text(const pt_tree *tree, pt_str name);
pt_str pt_tree_find_name(const pt_tree *tree, pt_bytes text);
pt_str pt_tree_add_name(pt_tree *tree, pt_bytes text);
size_t pt_tree_name_count(const pt_tree *tree);

/* Derives the rest of the shape from `rows` and `row_of_node`. */
bool pt_tree_index_rows(pt_tree *tree, size_t node_count, pt_progress progress, pt_error *err);

/* Follows a quick pass over all the rows, which counts only in a large tree. */
static inline bool pt_tree_report_pass(const pt_tree *tree, const char *stage, pt_progress progress,
                                       pt_error *err)
{
    return tree->rows.count < 1 << 16 || pt_progress_report(progress, stage, 0, 0, err);
}

/* Gives a column to each of `metrics`, in order, and none to anything else. */
void pt_tree_choose_columns(pt_tree *tree, pt_metric_set metrics);

/* Everything unknown and absent. Free `counts` whether or not it succeeds. */
bool pt_counts_start(const pt_tree *tree, pt_counts *counts, pt_error *err);
void pt_counts_free(pt_counts *counts);

static inline int64_t *pt_totals_to_change(const pt_tree *tree, pt_counts *counts, pt_row row)
{
    const size_t width = tree->width;
    int64_t *totals = counts->totals + row * width;
    if (!counts->written[row])
        for (size_t column = 0; column < width; column++)
            totals[column] = PT_UNKNOWN;
    counts->written[row] |= PT_TOTAL_WRITTEN;
    return totals;
}

/* For the loops over a million rows: pt_tree_total, of any sum, and pt_tree_self. */
static inline int64_t pt_total_of(const pt_tree *tree, pt_row row, size_t sum)
{
    const pt_counts *counts = &tree->counts;
    const uint8_t column = tree->column_of[sum];
    return column != PT_NO_COLUMN && counts->written && counts->written[row]
               ? counts->totals[row * tree->width + column]
               : PT_UNKNOWN;
}

static inline int64_t pt_self_of(const pt_tree *tree, pt_row row, pt_metric metric)
{
    if (tree->subtree_sizes[row] == 1)
        return pt_total_of(tree, row, metric);
    const pt_counts *counts = &tree->counts;
    const uint8_t column = tree->column_of[metric];
    return column != PT_NO_COLUMN && counts->written && counts->written[row] & PT_SELF_WRITTEN
               ? counts->selves[(tree->self_slots[row] - 1) * tree->width + column]
               : PT_UNKNOWN;
}

/* Drops from a node's values what this view does not count. */
void pt_tree_apply_view(const pt_tree *tree, pt_node_id node, pt_values *values);

/* Whether the node passes the filter, has a row, and is on the selected rank. */
bool pt_tree_selects(const pt_tree *tree, pt_node_id node);

#endif
