#include "core/view/per_step.h"

#include "core/view/series.h"
#include "core/view/tree_state.h"

enum { ENOUGH_TO_DROP_EXTREMES = 5 };

/* A block has, for each of `metrics` in turn, a value for each slot: a slot is a step, or the
 * one total of a side that is not taken by step. */
typedef struct {
    pt_diff_side *side;
    const pt_tree *merged;
    pt_metric_set metrics;
    bool by_step;
    size_t slot_count, block_size;
    bool *is_partial;          /* by slot */
    PT_ARRAY(int64_t) beneath; /* by depth: a block that sums the finished rows of that depth */
    int64_t *own, *sorted;
    pt_groups rows; /* of the side, by merged row */
} totalling;

static void clear_block(const totalling *self, int64_t *block)
{
    for (size_t i = 0; i < self->block_size; i++)
        block[i] = PT_UNKNOWN;
}

static void add_block(const totalling *self, int64_t *sums, const int64_t *block)
{
    for (size_t i = 0; i < self->block_size; i++)
        sums[i] = pt_add(sums[i], block[i]);
}

static void add_node(totalling *self, pt_node_id node)
{
    pt_values values;
    if (self->by_step) {
        pt_add_node_series(self->side->tree, node, self->metrics, self->own);
    } else if (pt_tree_node_values(self->side->tree, node, &values)) {
        int64_t *sum = self->own;
        for (pt_metric_set rest = self->metrics; rest; sum++)
            *sum = pt_add(*sum, pt_values_get(&values, pt_metric_take(&rest)));
    }
}

static int compare_values(const void *a, const void *b)
{
    return pt_order(*(const int64_t *)a, *(const int64_t *)b);
}

/* A step in which the row did nothing counts as 0, so rare work does not pass for typical. The
 * spread is the range, less the two extremes when there are enough: one warm-up step would
 * otherwise excuse any change. */
static int64_t median_of(const totalling *self, const int64_t *series, int64_t *spread)
{
    size_t count = 0;
    bool is_known = false;
    for (size_t slot = 0; slot < self->slot_count; slot++) {
        if (!self->is_partial[slot]) {
            is_known |= series[slot] != PT_UNKNOWN;
            self->sorted[count++] = pt_or_zero(series[slot]);
        }
    }
    *spread = 0;
    if (!is_known)
        return PT_UNKNOWN;
    qsort(self->sorted, count, sizeof(int64_t), compare_values);
    const size_t dropped = count >= ENOUGH_TO_DROP_EXTREMES;
    *spread = pt_subtract(self->sorted[count - 1 - dropped], self->sorted[dropped]);
    const int64_t low = self->sorted[(count - 1) / 2];
    return low + pt_subtract(self->sorted[count / 2], low) / 2;
}

static void store_medians(const totalling *self, pt_row row, int64_t *medians, int64_t *spreads)
{
    const size_t width = self->merged->width;
    for (size_t column = 0; column < width; column++) {
        const pt_metric_set earlier = PT_METRIC_BIT(self->side->metrics[column]) - 1;
        const size_t series = (size_t)__builtin_popcount(self->metrics & earlier);
        medians[row * width + column] =
            median_of(self, self->own + series * self->slot_count, &spreads[row * width + column]);
    }
}

/* Rows come in reverse pre-order, so each one's children were summed just before it. */
static bool total_row(totalling *self, pt_row row)
{
    const size_t depth = self->merged->depths[row];
    while (self->beneath.count < (depth + 2) * self->block_size) {
        if (!PT_RESERVE(self->beneath, self->block_size))
            return false;
        clear_block(self, self->beneath.items + self->beneath.count);
        self->beneath.count += self->block_size;
    }
    clear_block(self, self->own);
    const pt_id_list rows = pt_group(&self->rows, row);
    for (size_t i = 0; i < rows.count; i++) {
        const pt_id_list nodes = pt_tree_nodes(self->side->tree, rows.items[i]);
        for (size_t n = 0; n < nodes.count; n++)
            add_node(self, nodes.items[n]);
    }
    int64_t *siblings = self->beneath.items + depth * self->block_size;
    int64_t *children = siblings + self->block_size;
    store_medians(self, row, self->side->selves, self->side->spreads);
    add_block(self, self->own, children);
    store_medians(self, row, self->side->totals, self->side->spreads);
    add_block(self, siblings, self->own);
    clear_block(self, children);
    return true;
}

static bool choose_slots(totalling *self)
{
    const pt_profile *profile = self->side->tree->profile;
    const pt_selection selection = pt_tree_selection(self->side->tree);
    size_t whole = profile->step_numbers.count;
    self->is_partial = pt_zeroed(whole, sizeof(bool));
    if (!self->is_partial)
        return false;
    for (size_t i = 0; i < profile->steps.count; i++) {
        const pt_step *step = &profile->steps.items[i];
        bool *is_partial = &self->is_partial[pt_step_index(profile, step->number)];
        if (step->partial && !*is_partial &&
            (selection.rank == PT_ALL_RANKS || selection.rank == step->rank)) {
            *is_partial = true;
            whole--;
        }
    }
    self->by_step = selection.mode != PT_STEPS_ONE && whole > 0;
    self->is_partial[0] &= self->by_step;
    self->slot_count = self->by_step ? profile->step_numbers.count : 1;
    self->side->step_count = self->by_step ? whole : selection.mode == PT_STEPS_ONE;
    return true;
}

static bool prepare(totalling *self)
{
    pt_diff_side *side = self->side;
    const size_t row_count = self->merged->rows.count;
    const size_t width = self->merged->width;
    for (size_t column = 0; column < width; column++)
        self->metrics |= PT_METRIC_BIT(side->metrics[column]);
    if (!choose_slots(self))
        return false;
    self->block_size = width * self->slot_count;
    self->own = pt_zeroed(self->block_size, sizeof(int64_t));
    self->sorted = pt_zeroed(self->slot_count, sizeof(int64_t));
    side->totals = pt_zeroed(row_count * width, sizeof(int64_t));
    side->selves = pt_zeroed(row_count * width, sizeof(int64_t));
    side->spreads = pt_zeroed(row_count * width, sizeof(int64_t));
    return self->own && self->sorted && side->totals && side->selves && side->spreads &&
           pt_group_ids(&self->rows, row_count, side->merged_row, 1, 0, side->tree->rows.count);
}

bool pt_total_per_step(pt_diff_side *side, const pt_tree *merged, pt_progress progress,
                       pt_error *err)
{
    const size_t count = merged->rows.count;
    totalling self = {.side = side, .merged = merged};
    bool ok = prepare(&self) || pt_fail_memory(err);
    for (size_t done = 0; ok && done < count; done++)
        ok = (total_row(&self, merged->preorder[count - 1 - done]) || pt_fail_memory(err)) &&
             (done % 1024 || pt_progress_report(progress, "comparing", done, count, err));
    free(self.is_partial);
    free(self.beneath.items);
    free(self.own);
    free(self.sorted);
    pt_groups_free(&self.rows);
    return ok;
}
