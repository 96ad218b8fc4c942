#include "core/view/diff.h"

#include "core/view/per_step.h"
#include "core/view/stable_name.h"
#include "core/view/tree_state.h"

enum { BASE, CHANGED, SIDES };

/* What a merged row was made from. */
typedef struct {
    pt_row rows[SIDES]; /* the first of each side, or PT_NO_ROW */
    bool is_blend;      /* of several rows of one side, so none of their names fits it */
} origin;

struct pt_diff {
    pt_strings names;
    pt_diff_side sides[SIDES];
    PT_ARRAY(origin) origins;
};

static void free_diff(struct pt_diff *diff)
{
    for (size_t i = 0; i < SIDES; i++) {
        free(diff->sides[i].merged_row);
        free(diff->sides[i].totals);
        free(diff->sides[i].selves);
        free(diff->sides[i].spreads);
    }
    pt_strings_free(&diff->names);
    free(diff->origins.items);
    free(diff);
}

/* A metric that only one side recorded would look like a change of everything. */
static bool match_metrics(pt_tree *tree, pt_error *err)
{
    pt_diff_side *sides = tree->diff->sides;
    const pt_profile *base = sides[BASE].tree->profile;
    pt_metric_set shared = 0;
    size_t column = 0;
    for (pt_metric_set rest = tree->profile->with_data; rest;) {
        const pt_metric metric = pt_metric_take(&rest);
        const pt_metric_info *info = &tree->profile->metrics[metric];
        pt_metric twin;
        if (pt_profile_find_metric(base, pt_bytes_of(info->name), &twin) &&
            base->with_data & PT_METRIC_BIT(twin) &&
            strcmp(base->metrics[twin].unit_name, info->unit_name) == 0) {
            shared |= PT_METRIC_BIT(metric);
            sides[BASE].metrics[column] = twin;
            sides[CHANGED].metrics[column++] = metric;
        }
    }
    pt_tree_choose_columns(tree, shared);
    return shared || pt_fail(err, PT_BAD_INPUT,
                             "the two profiles have no metric in common; compare two of one kind");
}

static bool merge_row(pt_tree *tree, pt_trie *trie, size_t which, pt_row row, pt_buffer *key)
{
    struct pt_diff *diff = tree->diff;
    pt_diff_side *side = &diff->sides[which];
    key->size = 0;
    pt_stable_name(key, pt_tree_name(side->tree, row));
    const pt_row merged =
        pt_trie_child(trie, &tree->rows, side->merged_row[pt_tree_parent(side->tree, row)],
                      pt_intern(&diff->names, pt_buffer_bytes(key)));
    if (merged == 0 || (merged == diff->origins.count &&
                        !PT_PUSH(diff->origins, (origin){{PT_NO_ROW, PT_NO_ROW}, false})))
        return false;
    origin *from = &diff->origins.items[merged];
    if (from->rows[which] == PT_NO_ROW)
        from->rows[which] = row;
    else if (side->tree->rows.items[from->rows[which]].name != side->tree->rows.items[row].name)
        from->is_blend = true;
    side->merged_row[row] = merged;
    return true;
}

static bool merge_rows(pt_tree *tree)
{
    struct pt_diff *diff = tree->diff;
    pt_trie trie = {0};
    pt_buffer key = {0};
    bool ok = pt_trie_start(&trie, &tree->rows, 0) && PT_PUSH(diff->origins, (origin){{0}, false});
    for (size_t which = 0; ok && which < SIDES; which++) {
        pt_diff_side *side = &diff->sides[which];
        ok = (side->merged_row = pt_zeroed(pt_tree_size(side->tree), sizeof(pt_row))) != NULL;
        for (pt_row row = 1; ok && row < pt_tree_size(side->tree); row++) {
            side->merged_row[row] = PT_NO_ROW;
            if (pt_tree_is_present(side->tree, row) && pt_tree_link(side->tree, row) == PT_NO_ROW)
                ok = merge_row(tree, &trie, which, row, &key);
        }
    }
    for (pt_row row = 0; ok && row < tree->rows.count; row++) {
        const origin *from = &diff->origins.items[row];
        const size_t which = from->rows[CHANGED] != PT_NO_ROW ? CHANGED : BASE;
        if (!from->is_blend)
            tree->rows.items[row].name =
                pt_intern(&diff->names, pt_tree_name(diff->sides[which].tree, from->rows[which]));
    }
    ok = ok && !key.failed && !diff->names.failed;
    pt_trie_free(&trie);
    pt_buffer_free(&key);
    return ok;
}

static void subtract_sides(pt_tree *tree)
{
    pt_diff_side *sides = tree->diff->sides;
    pt_counts *counts = &tree->counts;
    for (size_t row = 0; row < tree->rows.count; row++) {
        const uint32_t slot = tree->self_slots[row];
        counts->present[row] = true;
        for (size_t column = 0, at = row * tree->width; column < tree->width; column++, at++) {
            counts->totals[at] = pt_subtract(sides[CHANGED].totals[at], sides[BASE].totals[at]);
            if (slot)
                counts->selves[(slot - 1) * tree->width + column] =
                    pt_subtract(sides[CHANGED].selves[at], sides[BASE].selves[at]);
        }
    }
    for (pt_metric_set rest = tree->metrics; rest;) {
        const pt_metric metric = pt_metric_take(&rest);
        pt_values_add(&counts->unfiltered, metric, pt_tree_total(tree, PT_ROOT, metric));
    }
}

pt_tree *pt_tree_diff(const pt_tree *base, const pt_tree *changed, pt_progress progress,
                      pt_error *err)
{
    pt_tree *tree = calloc(1, sizeof *tree);
    struct pt_diff *diff = tree ? calloc(1, sizeof *diff) : NULL;
    if (!diff) {
        free(tree);
        pt_fail_memory(err);
        return NULL;
    }
    diff->sides[BASE].tree = base;
    diff->sides[CHANGED].tree = changed;
    *tree = (pt_tree){.profile = changed->profile,
                      .strings = &diff->names,
                      .options = changed->options,
                      .hidden_common = changed->hidden_common,
                      .hidden_library = changed->hidden_library,
                      .counts.selection = changed->counts.selection,
                      .diff = diff,
                      .free_diff = free_diff};
    if (match_metrics(tree, err) &&
        ((merge_rows(tree) && pt_tree_index_rows(tree, 0) &&
          pt_counts_start(tree, &tree->counts)) ||
         pt_fail_memory(err)) &&
        pt_total_per_step(&diff->sides[BASE], tree, progress, err) &&
        pt_total_per_step(&diff->sides[CHANGED], tree, progress, err)) {
        subtract_sides(tree);
        return tree;
    }
    pt_tree_free(tree);
    return NULL;
}

bool pt_tree_is_diff(const pt_tree *tree)
{
    return tree->diff != NULL;
}

pt_presence pt_diff_presence(const pt_tree *diff, pt_row row)
{
    const pt_row *rows = diff->diff->origins.items[row].rows;
    return rows[BASE] == PT_NO_ROW      ? PT_ADDED
           : rows[CHANGED] == PT_NO_ROW ? PT_REMOVED
                                        : PT_IN_BOTH;
}

static int64_t value_of(const pt_tree *diff, const int64_t *values, pt_row row, pt_metric metric)
{
    const uint8_t column = diff->column_of[metric];
    return column == PT_NO_COLUMN ? PT_UNKNOWN : values[row * diff->width + column];
}

int64_t pt_diff_before(const pt_tree *diff, pt_row row, pt_metric metric)
{
    return value_of(diff, diff->diff->sides[BASE].totals, row, metric);
}

int64_t pt_diff_after(const pt_tree *diff, pt_row row, pt_metric metric)
{
    return value_of(diff, diff->diff->sides[CHANGED].totals, row, metric);
}

bool pt_diff_is_within_spread(const pt_tree *diff, pt_row row, pt_metric metric)
{
    const pt_diff_side *sides = diff->diff->sides;
    const int64_t change = pt_or_zero(pt_tree_total(diff, row, metric));
    const int64_t spread = pt_max(value_of(diff, sides[BASE].spreads, row, metric),
                                  value_of(diff, sides[CHANGED].spreads, row, metric));
    return change != 0 && pt_diff_presence(diff, row) == PT_IN_BOTH &&
           pt_max(change, -change) <= spread;
}

const pt_tree *pt_diff_base(const pt_tree *diff)
{
    return diff->diff->sides[BASE].tree;
}

const pt_tree *pt_diff_changed(const pt_tree *diff)
{
    return diff->diff->sides[CHANGED].tree;
}

pt_row pt_diff_changed_row(const pt_tree *diff, pt_row row)
{
    return diff->diff->origins.items[row].rows[CHANGED];
}

size_t pt_diff_base_steps(const pt_tree *diff)
{
    return diff->diff->sides[BASE].step_count;
}

size_t pt_diff_changed_steps(const pt_tree *diff)
{
    return diff->diff->sides[CHANGED].step_count;
}
