#include "core/view/per_step.h"

#include "core/base/sort.h"
#include "core/view/series.h"
#include "core/view/tree_state.h"

enum { ENOUGH_TO_DROP_EXTREMES = 5 };

/* Sums by slot. A slot is a step, but the last holds what counts in every step: static values, or
 * all of a side that is not taken by step. Work follows the slots in use, which may be few. */
typedef struct {
    int64_t *sums; /* the merged tree's width for each slot; stale unless it is in use */
    bool *is_used;
    uint32_t *used, *used_count;
} block;

typedef struct {
    pt_diff_side *side;
    const pt_tree *merged;
    bool by_step;
    uint32_t every_step; /* the last slot */
    size_t whole_steps;
    bool *is_partial; /* by slot */
    block blocks;     /* end to end: the row at hand, then the finished rows of each depth */
    int64_t *sorted;
    pt_groups rows; /* of the side, by merged row */
} totalling;

static block block_at(const totalling *self, size_t index)
{
    const size_t start = index * (self->every_step + 1);
    return (block){self->blocks.sums + start * self->merged->width, self->blocks.is_used + start,
                   self->blocks.used + start, self->blocks.used_count + index};
}

static int64_t *use_slot(const totalling *self, block of, uint32_t slot)
{
    int64_t *sums = of.sums + slot * self->merged->width;
    if (!of.is_used[slot]) {
        of.is_used[slot] = true;
        of.used[(*of.used_count)++] = slot;
        for (size_t column = 0; column < self->merged->width; column++)
            sums[column] = PT_UNKNOWN;
    }
    return sums;
}

/* Leaves `from` empty. */
static void pour(const totalling *self, block from, block into)
{
    const size_t width = self->merged->width;
    while (*from.used_count > 0) {
        const uint32_t slot = from.used[--*from.used_count];
        int64_t *sums = use_slot(self, into, slot);
        for (size_t column = 0; column < width; column++)
            sums[column] = pt_add(sums[column], from.sums[slot * width + column]);
        from.is_used[slot] = false;
    }
}

static void add_values(const totalling *self, block into, uint32_t slot, const pt_values *values)
{
    if (self->is_partial[slot])
        return;
    int64_t *sums = use_slot(self, into, slot);
    for (size_t column = 0; column < self->merged->width; column++)
        sums[column] = pt_add(sums[column], pt_values_get(values, self->side->metrics[column]));
}

static void add_node(const totalling *self, block into, pt_node_id node)
{
    const pt_tree *tree = self->side->tree;
    pt_cell_cursor cell;
    if (!self->by_step) {
        if (pt_tree_node_values(tree, node, &cell.values))
            add_values(self, into, self->every_step, &cell.values);
        return;
    }
    for (pt_cells_begin(tree->profile, node, &cell); pt_next_step_cell(tree, node, &cell);) {
        const size_t slot = cell.step == PT_STEP_STATIC ? self->every_step
                                                        : pt_step_index(tree->profile, cell.step);
        add_values(self, into, (uint32_t)slot, &cell.values);
    }
}

/* A row's values in all whole steps, in order. The zeros are not stored. */
typedef struct {
    const int64_t *others;
    size_t negatives, zeros;
} ranking;

static int64_t value_at(ranking values, size_t place)
{
    if (place < values.negatives)
        return values.others[place];
    return place < values.negatives + values.zeros ? 0 : values.others[place - values.zeros];
}

/* A step in which the row did nothing counts as 0, so rare work does not pass for typical. The
 * spread is the range, less the two extremes when there are enough: one warm-up step would
 * otherwise excuse any change. */
static int64_t median_of(const totalling *self, block of, size_t column, int64_t *spread)
{
    ranking values = {.others = self->sorted};
    int64_t in_every_step = 0;
    size_t count = 0;
    bool is_known = false;
    for (uint32_t i = 0; i < *of.used_count; i++) {
        const int64_t value = of.sums[of.used[i] * self->merged->width + column];
        is_known |= value != PT_UNKNOWN;
        if (of.used[i] == self->every_step) {
            in_every_step = pt_or_zero(value);
        } else if (pt_or_zero(value) != 0) {
            self->sorted[count++] = value;
            values.negatives += value < 0;
        }
    }
    *spread = 0;
    if (!is_known)
        return PT_UNKNOWN;
    pt_sort_numbers(self->sorted, count);
    const size_t steps = self->whole_steps, dropped = steps >= ENOUGH_TO_DROP_EXTREMES;
    values.zeros = steps - count;
    *spread = pt_subtract(value_at(values, steps - 1 - dropped), value_at(values, dropped));
    const int64_t low = value_at(values, (steps - 1) / 2);
    return pt_add(in_every_step, low + pt_subtract(value_at(values, steps / 2), low) / 2);
}

static void store_medians(const totalling *self, block of, pt_row row, int64_t *medians)
{
    const size_t width = self->merged->width;
    for (size_t column = 0, at = row * width; column < width; column++, at++)
        medians[at] = median_of(self, of, column, &self->side->spreads[at]);
}

/* Rows come in reverse pre-order, so each one's children were summed just before it. */
static void total_row(const totalling *self, pt_row row)
{
    const block own = block_at(self, 0);
    const size_t depth = self->merged->depths[row];
    const pt_id_list rows = pt_group(&self->rows, row);
    for (size_t i = 0; i < rows.count; i++) {
        const pt_id_list nodes = pt_tree_nodes(self->side->tree, rows.items[i]);
        for (size_t n = 0; n < nodes.count; n++)
            add_node(self, own, nodes.items[n]);
    }
    store_medians(self, own, row, self->side->selves);
    pour(self, block_at(self, depth + 2), own);
    store_medians(self, own, row, self->side->totals);
    pour(self, own, block_at(self, depth + 1));
}

static bool choose_slots(totalling *self)
{
    const pt_profile *profile = self->side->tree->profile;
    const pt_selection selection = pt_tree_selection(self->side->tree);
    size_t whole = profile->step_numbers.count;
    self->is_partial = pt_zeroed(whole + 1, sizeof(bool));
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
    self->every_step = self->by_step ? (uint32_t)profile->step_numbers.count : 0;
    self->is_partial[self->every_step] = false;
    self->whole_steps = self->by_step ? whole : 1;
    self->side->step_count = self->by_step ? whole : selection.mode == PT_STEPS_ONE;
    return true;
}

static bool make_blocks(totalling *self)
{
    size_t count = 0;
    for (size_t row = 0; row < self->merged->rows.count; row++)
        count = (size_t)pt_max((int64_t)count, (int64_t)self->merged->depths[row] + 3);
    const size_t slots = count * (self->every_step + 1);
    self->blocks = (block){pt_zeroed(slots, self->merged->width * sizeof(int64_t)),
                           pt_zeroed(slots, sizeof(bool)), pt_zeroed(slots, sizeof(uint32_t)),
                           pt_zeroed(count, sizeof(uint32_t))};
    return self->blocks.sums && self->blocks.is_used && self->blocks.used &&
           self->blocks.used_count;
}

static bool prepare(totalling *self)
{
    pt_diff_side *side = self->side;
    const size_t row_count = self->merged->rows.count;
    const size_t width = self->merged->width;
    if (!choose_slots(self) || !make_blocks(self))
        return false;
    self->sorted = pt_zeroed(self->whole_steps, sizeof(int64_t));
    side->totals = pt_zeroed(row_count * width, sizeof(int64_t));
    side->selves = pt_zeroed(row_count * width, sizeof(int64_t));
    side->spreads = pt_zeroed(row_count * width, sizeof(int64_t));
    return self->sorted && side->totals && side->selves && side->spreads &&
           pt_group_ids(&self->rows, row_count, side->merged_row, 1, 0, side->tree->rows.count);
}

bool pt_total_per_step(pt_diff_side *side, const pt_tree *merged, pt_progress progress,
                       pt_error *err)
{
    const size_t count = merged->rows.count;
    totalling self = {.side = side, .merged = merged};
    bool ok = prepare(&self) || pt_fail_memory(err);
    for (size_t done = 0; ok && done < count; done++) {
        total_row(&self, merged->preorder[count - 1 - done]);
        ok = done % 1024 || pt_progress_report(progress, "comparing", done, count, err);
    }
    free(self.is_partial);
    free(self.blocks.sums);
    free(self.blocks.is_used);
    free(self.blocks.used);
    free(self.blocks.used_count);
    free(self.sorted);
    pt_groups_free(&self.rows);
    return ok;
}
