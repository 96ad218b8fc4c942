/* A Tree's values: the one piece of code that sums upward. */
#include "core/view/tree_state.h"

bool pt_counts_start(const pt_tree *tree, pt_counts *counts, pt_error *err)
{
    counts->present = pt_zeroed(tree->rows.count, sizeof(bool));
    counts->written = pt_zeroed(tree->rows.count, sizeof(uint8_t));
    const size_t sums = tree->rows.count * tree->width;
    /* Many of a graph's nodes never run, and their rows take no memory until they are written. */
    counts->totals = tree->profile->kind == PT_KIND_GRAPH ? pt_zeroed(sums, sizeof(int64_t))
                                                          : pt_zeroed_dense(sums, sizeof(int64_t));
    counts->selves = pt_zeroed(tree->self_slot_count * tree->width, sizeof(int64_t));
    return (counts->present && counts->written && counts->totals && counts->selves) ||
           pt_fail_memory(err);
}

void pt_counts_free(pt_counts *counts)
{
    free(counts->kept);
    free(counts->rounded_up);
    free(counts->present);
    free(counts->written);
    free(counts->totals);
    free(counts->selves);
    *counts = (pt_counts){0};
}

void pt_tree_apply_view(const pt_tree *tree, pt_node_id node, pt_values *values)
{
    if (tree->profile->nodes.items[node].flags & PT_NODE_OWNED &&
        tree->options.view != PT_VIEW_DEVICE)
        values->known &= ~PT_METRIC_BIT(PT_CALLS);
}

static bool is_on_rank(const pt_tree *tree, pt_selection selection, pt_node_id node)
{
    return selection.rank == PT_ALL_RANKS ||
           selection.rank == tree->profile->nodes.items[node].rank;
}

bool pt_tree_selects(const pt_tree *tree, pt_node_id node)
{
    return tree->counts.kept && tree->counts.kept[node] && tree->row_of_node[node] != PT_NO_ROW &&
           is_on_rank(tree, tree->counts.selection, node);
}

/* A graph's nodes are listed even if they never ran. */
static bool measure(const pt_tree *tree, const pt_counts *counts, pt_node_id node,
                    pt_values *values, pt_remainders *remainders)
{
    const pt_profile *profile = tree->profile;
    const bool with_static = profile->nodes.items[node].rank == counts->static_rank;
    const bool seen =
        pt_node_floor_values(profile, node, counts->selection, with_static, values, remainders);
    pt_tree_apply_view(tree, node, values);
    remainders->inexact &= values->known;
    return seen || profile->kind == PT_KIND_GRAPH;
}

/* Ranks hold copies of one model, so only the first that is counted gives the parameters. */
static uint16_t choose_static_rank(const pt_tree *tree, const pt_counts *counts)
{
    const pt_profile *profile = tree->profile;
    if (counts->selection.rank != PT_ALL_RANKS)
        return (uint16_t)counts->selection.rank;
    uint16_t first = UINT16_MAX;
    for (size_t node = 0; node < profile->nodes.count && first > 0; node++) {
        const uint16_t rank = profile->nodes.items[node].rank;
        if (rank < first && counts->kept[node] && profile->ranks.items[rank].has_static)
            first = rank;
    }
    return first == UINT16_MAX ? 0 : first;
}

static void add_to_column(const pt_tree *tree, int64_t *sums, size_t sum, int64_t value)
{
    const uint8_t column = tree->column_of[sum];
    if (column != PT_NO_COLUMN)
        sums[column] = pt_add(sums[column], value);
}

/* Outside traces a node's flops and the time that they took lie together. Beside an accelerator,
 * a host's time may be only that of launching. */
static void rate_own_flops(const pt_tree *tree, const pt_values *values, int64_t *sums)
{
    const bool on_device = tree->profile->nonzero & PT_METRIC_BIT(PT_ACCEL_TIME);
    const int64_t time = pt_values_get(values, on_device ? PT_ACCEL_TIME : PT_TIME);
    if (time > 0 && pt_values_get(values, PT_FLOPS) > 0) {
        add_to_column(tree, sums, PT_RATED_FLOPS, values->of[PT_FLOPS]);
        add_to_column(tree, sums, PT_RATED_TIME, time);
    }
}

static void add_node(const pt_tree *tree, pt_node_id node, const pt_values *values, int64_t *sums)
{
    for (pt_metric_set rest = values->known; rest;) {
        const pt_metric metric = pt_metric_take(&rest);
        add_to_column(tree, sums, metric, values->of[metric]);
    }
    const pt_phase phase = pt_node_phase(&tree->profile->nodes.items[node]);
    if (tree->has_phases && phase != PT_PHASE_FORWARD) {
        add_to_column(tree, sums, PT_SUM_PHASE_TIME + phase, pt_values_get(values, PT_TIME));
        add_to_column(tree, sums, PT_SUM_PHASE_ACCEL_TIME + phase,
                      pt_values_get(values, PT_ACCEL_TIME));
    }
    if (tree->profile->kind != PT_KIND_TRACE)
        rate_own_flops(tree, values, sums);
    if (tree->profile->nodes.items[node].flags & PT_NODE_WAITS)
        add_to_column(tree, sums, PT_SUM_WAITING_TIME, pt_values_get(values, PT_CPU_TIME));
}

/* Fractions of means that no node has been given yet. They start just over a half, so that sums
 * round to the nearest and no error of floating point can tip an exact one. */
typedef struct {
    double of[PT_MAX_METRICS];
} carries;

static carries no_carries(void)
{
    carries fresh;
    for (size_t i = 0; i < PT_MAX_METRICS; i++)
        fresh.of[i] = 0.5 + 1e-7;
    return fresh;
}

/* Which of the node's means to round up. */
static pt_metric_set carry(carries *carried, const pt_remainders *remainders)
{
    pt_metric_set raised = 0;
    for (pt_metric_set rest = remainders->inexact; rest;) {
        const pt_metric metric = pt_metric_take(&rest);
        carried->of[metric] += (double)remainders->of[metric] / (double)remainders->steps;
        if (carried->of[metric] >= 1) {
            carried->of[metric] -= 1;
            raised |= PT_METRIC_BIT(metric);
        }
    }
    return raised;
}

/* `carried` has one entry for the nodes that the filter drops, and one for those it keeps. */
static void count_node(const pt_tree *tree, pt_counts *counts, pt_node_id node, carries *carried)
{
    const pt_row row = tree->row_of_node[node];
    pt_values values;
    pt_remainders remainders;
    if (row == PT_NO_ROW || !is_on_rank(tree, counts->selection, node) ||
        !measure(tree, counts, node, &values, &remainders))
        return;
    if (counts->rounded_up) {
        counts->rounded_up[node] = carry(&carried[counts->kept[node]], &remainders);
        pt_round_up(&values, counts->rounded_up[node]);
    }
    if (counts->kept[node]) {
        counts->present[row] = true;
        if (values.known)
            add_node(tree, node, &values, pt_totals_to_change(tree, counts, row));
        return;
    }
    for (pt_metric_set rest = values.known; rest;) {
        const pt_metric metric = pt_metric_take(&rest);
        pt_values_add(&counts->unfiltered, metric, values.of[metric]);
    }
}

static bool add_nodes(const pt_tree *tree, pt_counts *counts, pt_progress progress, pt_error *err)
{
    const size_t count = tree->profile->nodes.count;
    carries carried[2] = {no_carries(), no_carries()};
    for (pt_node_id node = 0; !counts->rounded_up && node < count; node++) {
        if (!pt_progress_tick(progress, "counting", node, count, err))
            return false;
        count_node(tree, counts, node, carried);
    }
    /* In pre-order the nodes beneath each row come together, so its mean is off by less than 1. */
    for (size_t at = 0, done = 0; counts->rounded_up && at < tree->rows.count; at++) {
        const pt_id_list nodes = pt_group(&tree->nodes, tree->preorder[at]);
        for (size_t i = 0; i < nodes.count; i++) {
            if (!pt_progress_tick(progress, "counting", done++, count, err))
                return false;
            count_node(tree, counts, nodes.items[i], carried);
        }
    }
    return true;
}

static bool has_fractions(const pt_profile *profile, pt_selection selection)
{
    return selection.mode == PT_STEPS_MEAN && profile->rules != PT_RULES_TFPROF &&
           profile->steps.count > 1;
}

static bool sum_upward(const pt_tree *tree, pt_counts *counts, pt_progress progress, pt_error *err)
{
    /* Copies, which the compiler need not read again after each byte that is written. */
    const size_t width = tree->width, count = tree->rows.count;
    const pt_path_entry *const rows = tree->rows.items;
    int64_t *const totals = counts->totals;
    uint8_t *const written = counts->written;
    bool *const present = counts->present;
    for (size_t row = 0; tree->self_slot_count && row < count; row++) {
        if (!tree->self_slots[row] || !written[row])
            continue;
        memcpy(counts->selves + (tree->self_slots[row] - 1) * width, totals + row * width,
               width * sizeof(int64_t));
        written[row] |= PT_SELF_WRITTEN;
    }
    for (size_t row = count - 1; row > 0; row--) {
        if (!pt_progress_tick(progress, "adding up", count - row, count, err))
            return false;
        const pt_row parent = rows[row].parent;
        if (present[row])
            present[parent] = true;
        if (!written[row])
            continue;
        const int64_t *part = totals + row * width;
        int64_t *whole = totals + parent * width;
        if (written[parent]) {
            for (size_t column = 0; column < width; column++)
                whole[column] = pt_add(whole[column], part[column]);
            continue;
        }
        for (size_t column = 0; column < width; column++)
            whole[column] = part[column];
        written[parent] = PT_TOTAL_WRITTEN;
    }
    counts->present[PT_ROOT] = true;
    for (size_t i = 0; i < tree->links.entries.count; i++) {
        const pt_map_entry link = tree->links.entries.items[i];
        counts->present[link.key] =
            counts->present[link.value] && counts->present[tree->rows.items[link.key].parent];
    }
    return true;
}

bool pt_tree_count(pt_tree *tree, pt_selection selection, const pt_filter *filter,
                   pt_progress progress, pt_error *err)
{
    const size_t node_count = tree->profile->nodes.count;
    pt_counts counts = {.selection = selection, .kept = pt_zeroed(node_count, sizeof(bool))};
    bool ok = (counts.kept || pt_fail_memory(err)) && pt_counts_start(tree, &counts, err);
    if (ok && has_fractions(tree->profile, selection))
        ok = (counts.rounded_up = pt_zeroed(node_count, sizeof(pt_metric_set))) != NULL ||
             pt_fail_memory(err);
    if (ok) {
        memset(counts.kept, true, node_count * sizeof(bool));
        ok = pt_filter_nodes(filter, counts.kept, progress, err);
        counts.static_rank = choose_static_rank(tree, &counts);
    }
    if (!ok || !add_nodes(tree, &counts, progress, err) ||
        !sum_upward(tree, &counts, progress, err)) {
        pt_counts_free(&counts);
        return false;
    }
    if (tree->holds_counts)
        tree->held_counts = tree->counts;
    else
        pt_counts_free(&tree->counts);
    tree->counts = counts;
    for (pt_metric_set rest = tree->metrics; rest;) {
        const pt_metric metric = pt_metric_take(&rest);
        pt_values_add(&tree->counts.unfiltered, metric, pt_tree_total(tree, PT_ROOT, metric));
    }
    return true;
}

void pt_tree_hold_counts(pt_tree *tree)
{
    tree->holds_counts = true;
}

void pt_tree_release_counts(pt_tree *tree, bool restore)
{
    if (restore && tree->held_counts.totals) {
        const pt_counts newer = tree->counts;
        tree->counts = tree->held_counts;
        tree->held_counts = newer;
    }
    pt_counts_free(&tree->held_counts);
    tree->holds_counts = false;
}

pt_selection pt_tree_selection(const pt_tree *tree)
{
    return tree->counts.selection;
}

pt_metric_set pt_tree_metrics(const pt_tree *tree)
{
    return tree->metrics;
}

bool pt_tree_is_present(const pt_tree *tree, pt_row row)
{
    return row == PT_ROOT || (tree->counts.present && tree->counts.present[row]);
}

int64_t pt_tree_total(const pt_tree *tree, pt_row row, pt_metric metric)
{
    return pt_total_of(tree, row, metric);
}

int64_t pt_tree_self(const pt_tree *tree, pt_row row, pt_metric metric)
{
    return pt_self_of(tree, row, metric);
}

static int64_t marked_phase(const pt_tree *tree, pt_row row, pt_metric metric, pt_phase phase)
{
    const int64_t time = pt_or_zero(pt_total_of(tree, row, PT_SUM_PHASE_TIME + phase));
    const int64_t accel = pt_or_zero(pt_total_of(tree, row, PT_SUM_PHASE_ACCEL_TIME + phase));
    return metric == PT_TIME ? time : metric == PT_ACCEL_TIME ? accel : pt_subtract(time, accel);
}

int64_t pt_tree_phase(const pt_tree *tree, pt_row row, pt_metric metric, pt_phase phase)
{
    int64_t rest =
        metric <= PT_ACCEL_TIME && tree->has_phases ? pt_tree_total(tree, row, metric) : PT_UNKNOWN;
    if (rest == PT_UNKNOWN)
        return PT_UNKNOWN;
    if (phase != PT_PHASE_FORWARD)
        return marked_phase(tree, row, metric, phase);
    for (pt_phase other = PT_PHASE_BACKWARD; other < PT_PHASE_COUNT; other++)
        rest = pt_subtract(rest, marked_phase(tree, row, metric, other));
    return rest;
}

int64_t pt_tree_waiting(const pt_tree *tree, pt_row row, pt_metric metric)
{
    return metric == PT_TIME || metric == PT_CPU_TIME ? pt_total_of(tree, row, PT_SUM_WAITING_TIME)
                                                      : PT_UNKNOWN;
}

int64_t pt_tree_unfiltered(const pt_tree *tree, pt_metric metric)
{
    return pt_values_get(&tree->counts.unfiltered, metric);
}

bool pt_tree_node_values(const pt_tree *tree, pt_node_id node, pt_values *values)
{
    values->known = 0;
    pt_remainders remainders;
    if (!pt_tree_selects(tree, node) || !measure(tree, &tree->counts, node, values, &remainders))
        return false;
    if (tree->counts.rounded_up)
        pt_round_up(values, tree->counts.rounded_up[node]);
    return true;
}

void pt_tree_outside_steps(const pt_tree *tree, pt_values *outside)
{
    outside->known = 0;
    bool has_any = false;
    for (size_t rank = 0; rank < tree->profile->ranks.count; rank++)
        has_any |= pt_rank_has_outside(&tree->profile->ranks.items[rank]);
    for (pt_node_id node = 0; has_any && node < tree->profile->nodes.count; node++) {
        pt_values values;
        if (!pt_tree_selects(tree, node))
            continue;
        pt_node_outside_steps(tree->profile, node, &values);
        pt_tree_apply_view(tree, node, &values);
        for (pt_metric_set rest = values.known & PT_NOT_DETAILS; rest;) {
            const pt_metric metric = pt_metric_take(&rest);
            pt_values_add(outside, metric, values.of[metric]);
        }
    }
}
