#include "core/model/cells.h"

#include "core/model/holdings.h"
#include "core/model/packing.h"

#include <inttypes.h>

enum { MOST_LISTED = 24 };

pt_selection pt_selection_default(const pt_profile *profile)
{
    return (pt_selection){.mode = profile->kind == PT_KIND_GRAPH ? PT_STEPS_MEAN : PT_STEPS_SUM,
                          .rank = PT_ALL_RANKS};
}

static int compare_steps(const void *left, const void *right)
{
    const pt_step *a = left, *b = right;
    return a->number != b->number ? pt_order(a->number, b->number) : pt_order(a->rank, b->rank);
}

bool pt_selection_counts(const pt_profile *profile, pt_selection selection, uint16_t rank,
                         int64_t step)
{
    if (selection.mode == PT_STEPS_ONE)
        return step == selection.step;
    if (selection.mode == PT_STEPS_SUM || profile->ranks.items[rank].whole_steps == 0)
        return true;
    const pt_step wanted = {.number = step, .rank = rank};
    const pt_step *found =
        bsearch(&wanted, profile->steps.items, profile->steps.count, sizeof wanted, compare_steps);
    return found && !found->partial;
}

/* Appends the `index`th of `count` numbers to a list that leaves out the middle of a long one. */
static void list_number(pt_buffer *list, size_t index, size_t count, int64_t number)
{
    if (index < MOST_LISTED || index == count - 1)
        pt_buffer_format(list, "%s%" PRId64, index ? ", " : "", number);
    else if (index == MOST_LISTED)
        pt_buffer_text(list, ", ...");
}

static bool fail_absent(const char *what, int64_t number, pt_buffer *list, pt_error *err)
{
    if (list->size)
        pt_fail(err, PT_BAD_USAGE, "there is no %s %" PRId64 "; choose one of %s", what, number,
                pt_buffer_string(list));
    else
        pt_fail(err, PT_BAD_USAGE, "there is no %s %" PRId64 "; this profile has no %ss", what,
                number, what);
    pt_buffer_free(list);
    return false;
}

bool pt_select_step(const pt_profile *profile, int64_t number, pt_selection *selection,
                    pt_error *err)
{
    const size_t count = profile->step_numbers.count;
    for (size_t i = 0; i < count; i++) {
        if (profile->step_numbers.items[i] == number) {
            selection->mode = PT_STEPS_ONE;
            selection->step = number;
            return true;
        }
    }
    pt_buffer list = {0};
    for (size_t i = 0; i < count; i++)
        list_number(&list, i, count, profile->step_numbers.items[i]);
    return fail_absent("step", number, &list, err);
}

bool pt_select_rank(const pt_profile *profile, int64_t number, pt_selection *selection,
                    pt_error *err)
{
    const size_t count = profile->ranks.count;
    for (size_t i = 0; i < count; i++) {
        if (profile->ranks.items[i].number == number) {
            selection->rank = (int32_t)i;
            return true;
        }
    }
    pt_buffer list = {0};
    for (size_t i = 0; i < count; i++)
        list_number(&list, i, count, profile->ranks.items[i].number);
    return fail_absent("rank", number, &list, err);
}

void pt_cells_begin(const pt_profile *profile, pt_node_id node, pt_cell_cursor *cursor)
{
    const uint8_t *cells = (const uint8_t *)profile->cells.data;
    cursor->at = cells + profile->cell_starts.items[node];
    cursor->step = PT_STEP_STATIC;
    cursor->stored = 0;
    cursor->end = cells + profile->cell_starts.items[node + 1];
}

static void derive_time(pt_values *values)
{
    values->of[PT_TIME] =
        pt_add(pt_values_get(values, PT_CPU_TIME), pt_values_get(values, PT_ACCEL_TIME));
    values->known |= PT_METRIC_BIT(PT_TIME);
}

/* Moves to the next cell's values. */
static inline void read_header(pt_cell_cursor *cursor, const uint8_t **at)
{
    const uint8_t header = *(*at)++;
    const pt_cell_kind kind = header & PT_CELL_KIND_BITS;
    cursor->partial = kind == PT_CELL_PARTIAL_STEP;
    if (kind < PT_CELL_STEP)
        cursor->step = kind == PT_CELL_STATIC ? PT_STEP_STATIC : PT_STEP_OUTSIDE;
    else
        cursor->step = header & PT_CELL_NEXT_STEP ? cursor->step + 1 : pt_unpack_signed(at);
    if (!(header & PT_CELL_SAME_METRICS))
        cursor->stored = (pt_metric_set)pt_unpack(at);
}

static inline void read_values(pt_cell_cursor *cursor, const uint8_t **at)
{
    cursor->values.known = cursor->stored;
    for (pt_metric_set rest = cursor->stored; rest;)
        cursor->values.of[pt_metric_take(&rest)] = pt_unpack_signed(at);
    if (cursor->stored & PT_PARTS_OF_TIME && !(cursor->stored & PT_METRIC_BIT(PT_TIME)))
        derive_time(&cursor->values);
}

bool pt_cells_next(pt_cell_cursor *cursor)
{
    const uint8_t *at = cursor->at;
    if (at == cursor->end)
        return false;
    read_header(cursor, &at);
    read_values(cursor, &at);
    cursor->at = at;
    return true;
}

static inline void add_values(pt_values *sums, const pt_values *values, pt_metric_set which)
{
    for (pt_metric_set rest = values->known & which; rest;) {
        const pt_metric metric = pt_metric_take(&rest);
        sums->of[metric] = sums->known >> metric & 1
                               ? pt_add_known(sums->of[metric], values->of[metric])
                               : values->of[metric];
    }
    sums->known |= values->known & which;
}

/* Each value is rounded down by itself, times in whole microseconds, and flops follow the
 * rounded number of runs. */
static void average_as_tfprof(pt_values *sums, int64_t steps)
{
    const int64_t runs = pt_values_get(sums, PT_CALLS);
    for (pt_metric_set rest = sums->known; rest;) {
        const pt_metric metric = pt_metric_take(&rest);
        int64_t *value = &sums->of[metric];
        if (metric == PT_FLOPS && runs > 0)
            *value = *value / runs * (runs / steps);
        else if (pt_builtin_metrics[metric].unit == PT_UNIT_NANOSECONDS)
            *value = *value / PT_NS_PER_US / steps * PT_NS_PER_US;
        else
            *value /= steps;
    }
}

static void average(pt_values *sums, pt_remainders *remainders)
{
    const bool is_time_derived = sums->known & PT_PARTS_OF_TIME;
    const int64_t steps = remainders->steps;
    for (pt_metric_set rest = sums->known & ~(is_time_derived ? PT_METRIC_BIT(PT_TIME) : 0);
         rest;) {
        const pt_metric metric = pt_metric_take(&rest);
        const int64_t left = sums->of[metric] % steps;
        sums->of[metric] = sums->of[metric] / steps - (left < 0);
        remainders->of[metric] = left < 0 ? left + steps : left;
        remainders->inexact |= left ? PT_METRIC_BIT(metric) : 0;
    }
    if (is_time_derived)
        derive_time(sums);
}

void pt_round_up(pt_values *values, pt_metric_set which)
{
    while (which) {
        const pt_metric metric = pt_metric_take(&which);
        pt_values_add(values, metric, 1);
        if (PT_METRIC_BIT(metric) & PT_PARTS_OF_TIME)
            pt_values_add(values, PT_TIME, 1);
    }
}

static bool is_selected(const pt_cell_cursor *cell, pt_selection selection, const pt_rank *rank)
{
    if (selection.mode == PT_STEPS_ONE)
        return cell->step == selection.step;
    return selection.mode == PT_STEPS_SUM || rank->whole_steps == 0 ||
           (cell->step != PT_STEP_OUTSIDE && !cell->partial);
}

/* Adds up the selected cells, and counts them. `once` gets what is neither summed nor averaged. */
static int64_t add_cells(const pt_profile *profile, pt_node_id node, pt_selection selection,
                         bool with_static, int64_t peak_step, pt_values *sums, pt_values *once)
{
    const pt_rank *rank = &profile->ranks.items[profile->nodes.items[node].rank];
    pt_values unusual; /* of the cells that must be looked at one by one */
    int64_t seen = 0;
    unusual.known = once->known = sums->known = 0;
    pt_cell_cursor cell;
    pt_cells_begin(profile, node, &cell);
    for (const uint8_t *at = cell.at; at < cell.end;) {
        read_header(&cell, &at);
        const bool counts = cell.step != PT_STEP_STATIC && is_selected(&cell, selection, rank);
        seen += counts;
        const bool has_peak = cell.step == peak_step && cell.stored & PT_METRIC_BIT(PT_AT_PEAK);
        if (counts && !has_peak && !(cell.stored & PT_METRIC_BIT(PT_TIME))) {
            pt_unpack_adding(&at, cell.stored, sums);
            continue;
        }
        read_values(&cell, &at);
        if (counts)
            add_values(&unusual, &cell.values, ~(pt_metric_set)0);
        if (cell.step == PT_STEP_STATIC ? with_static : cell.step == peak_step)
            add_values(once, &cell.values,
                       cell.step == PT_STEP_STATIC ? ~(pt_metric_set)0 : PT_METRIC_BIT(PT_AT_PEAK));
    }
    if (sums->known & PT_PARTS_OF_TIME)
        derive_time(sums);
    add_values(sums, &unusual, ~(pt_metric_set)0);
    sums->known &= ~PT_METRIC_BIT(PT_AT_PEAK);
    return seen;
}

bool pt_node_floor_values(const pt_profile *profile, pt_node_id node, pt_selection selection,
                          bool with_static, pt_values *values, pt_remainders *remainders)
{
    const pt_rank *rank = &profile->ranks.items[profile->nodes.items[node].rank];
    const int64_t peak_step = selection.mode == PT_STEPS_ONE ? selection.step : rank->peak_step;
    pt_values once;
    const int64_t seen = add_cells(profile, node, selection, with_static, peak_step, values, &once);
    if (profile->holdings.count)
        pt_values_add(&once, PT_AT_PEAK, pt_held_in_step(profile, node, peak_step));
    remainders->inexact = 0;
    remainders->steps = selection.mode == PT_STEPS_MEAN ? pt_max(rank->whole_steps, 1) : 1;
    if (selection.mode == PT_STEPS_MEAN && profile->rules == PT_RULES_TFPROF && seen > 1)
        average_as_tfprof(values, seen);
    else if (profile->rules != PT_RULES_TFPROF && remainders->steps > 1)
        average(values, remainders);
    add_values(values, &once, ~(pt_metric_set)0);
    return seen > 0 || once.known != 0;
}

bool pt_node_values(const pt_profile *profile, pt_node_id node, pt_selection selection,
                    bool with_static, pt_values *values)
{
    pt_remainders left;
    const bool seen = pt_node_floor_values(profile, node, selection, with_static, values, &left);
    while (left.inexact) {
        const pt_metric metric = pt_metric_take(&left.inexact);
        if (2 * left.of[metric] >= left.steps)
            pt_round_up(values, PT_METRIC_BIT(metric));
    }
    return seen;
}

void pt_node_outside_steps(const pt_profile *profile, pt_node_id node, pt_values *values)
{
    values->known = 0;
    const pt_rank *rank = &profile->ranks.items[profile->nodes.items[node].rank];
    if (!pt_rank_has_outside(rank))
        return;
    const size_t *starts = profile->cell_starts.items + node;
    if (starts[0] == starts[1] ||
        (profile->cells.data[starts[0]] & PT_CELL_KIND_BITS) >= PT_CELL_STEP)
        return;
    pt_cell_cursor cell;
    for (pt_cells_begin(profile, node, &cell);
         pt_cells_next(&cell) && cell.step <= PT_STEP_OUTSIDE;)
        if (cell.step == PT_STEP_OUTSIDE)
            add_values(values, &cell.values, ~PT_METRIC_BIT(PT_AT_PEAK));
}
