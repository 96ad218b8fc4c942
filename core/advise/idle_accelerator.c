/* An accelerator that waits for much of the step. Streams that overlap only raise the busy time,
 * so the idle share found here is a lower bound. */
#include "core/advise/checker.h"
#include "core/base/map.h"

enum { LEAST_IDLE_PERCENT = 30 };

typedef struct {
    pt_node_id heaviest;
    int64_t heaviest_ns, busy_ns;
} device;
typedef PT_ARRAY(device) device_list;

/* The selected steps of one rank. */
typedef struct {
    int64_t sum_ns, count;
} step_lengths;

static void sum_steps(const pt_profile *profile, pt_selection selection, step_lengths *by_rank)
{
    for (size_t i = 0; i < profile->steps.count; i++) {
        const pt_step *step = &profile->steps.items[i];
        step_lengths *own = &by_rank[step->rank];
        if (selection.mode == PT_STEPS_ONE ? step->number == selection.step : !step->partial)
            *own = (step_lengths){pt_add(own->sum_ns, pt_subtract(step->end_ns, step->start_ns)),
                                  own->count + 1};
    }
}

/* The elapsed time that the selection's values belong to; 0 if that is not known. */
static int64_t elapsed_ns(const pt_rank *rank, pt_selection selection, step_lengths steps)
{
    if (steps.count == 0)
        return selection.mode == PT_STEPS_ONE ? 0 : pt_subtract(rank->end_ns, rank->start_ns);
    return steps.sum_ns / steps.count;
}

static bool sum_devices(const pt_checking *per_step, device_list *devices)
{
    pt_map index_of = {0};
    bool ok = true;
    for (pt_node_id id = 0; ok && id < per_step->profile->nodes.count; id++) {
        const pt_node *node = &per_step->profile->nodes.items[id];
        pt_values values;
        if (!pt_checking_values(per_step, id, &values) ||
            pt_values_get(&values, PT_ACCEL_TIME) <= 0)
            continue;
        uint32_t *index = pt_map_at(&index_of, pt_pair(node->rank, node->device));
        ok = index && (*index || PT_PUSH(*devices, (device){0}));
        if (!ok || devices->count == 0)
            break;
        *index = *index ? *index : (uint32_t)devices->count;
        device *sums = &devices->items[*index - 1];
        sums->busy_ns = pt_add(sums->busy_ns, values.of[PT_ACCEL_TIME]);
        if (values.of[PT_ACCEL_TIME] > sums->heaviest_ns)
            *sums = (device){id, values.of[PT_ACCEL_TIME], sums->busy_ns};
    }
    pt_map_free(&index_of);
    return ok;
}

static bool report(pt_checking *checking, const device *idlest, int64_t elapsed, size_t idle_count)
{
    const pt_profile *profile = checking->profile;
    const pt_node *node = &profile->nodes.items[idlest->heaviest];
    const pt_str label = profile->ranks.items[node->rank].label;
    const pt_tree *tree = pt_checking_tree(checking, PT_VIEW_DEVICE);
    if (!tree)
        return false;
    pt_row row = pt_tree_row_of(tree, idlest->heaviest);
    while (pt_tree_depth(tree, row) > (label ? 2U : 1U))
        row = pt_tree_parent(tree, row);
    const pt_advice_item item = {
        .checker = "idle-accelerator",
        .finding = pt_checking_text(checking, "%.80s%s%.60s is idle for at least %s%% of the %s",
                                    pt_profile_text(profile, node->device), label ? " of " : "",
                                    pt_profile_text(profile, label),
                                    pt_format_percent(elapsed - idlest->busy_ns, elapsed).text,
                                    profile->steps.count ? "step" : "recording"),
        .evidence = pt_checking_text(checking, "busy for %s of %s%s",
                                     pt_time_text(idlest->busy_ns).text, pt_time_text(elapsed).text,
                                     idle_count > 1 ? "; other accelerators idle too" : ""),
        .remedy = "The host does not keep it fed: look for data loading, Python overhead and "
                  "synchronisation in the timeline, or try a larger batch.",
        .metric = PT_ACCEL_TIME,
        .rank = checking->selection.rank,
    };
    return pt_checking_add(checking, item, row);
}

bool pt_check_idle_accelerator(pt_checking *checking)
{
    const pt_profile *profile = checking->profile;
    if (!(profile->nonzero & PT_METRIC_BIT(PT_ACCEL_TIME)))
        return true;
    pt_checking per_step = *checking;
    if (per_step.selection.mode == PT_STEPS_SUM)
        per_step.selection.mode = PT_STEPS_MEAN;
    device_list devices = {0};
    step_lengths *steps = pt_zeroed(profile->ranks.count, sizeof *steps);
    bool ok = (steps && sum_devices(&per_step, &devices)) || pt_fail_memory(checking->err);
    if (ok)
        sum_steps(profile, per_step.selection, steps);

    const device *idlest = NULL;
    int64_t idlest_elapsed = 0;
    size_t idle_count = 0;
    double least_busy = 1;
    for (size_t i = 0; ok && i < devices.count; i++) {
        const device *next = &devices.items[i];
        const uint16_t rank = profile->nodes.items[next->heaviest].rank;
        const int64_t elapsed =
            elapsed_ns(&profile->ranks.items[rank], per_step.selection, steps[rank]);
        const double busy = elapsed > 0 ? (double)next->busy_ns / (double)elapsed : 1;
        if (busy * 100 > 100 - LEAST_IDLE_PERCENT)
            continue;
        idle_count++;
        if (busy < least_busy) {
            least_busy = busy;
            idlest = next;
            idlest_elapsed = elapsed;
        }
    }
    ok = ok && (!idlest || report(checking, idlest, idlest_elapsed, idle_count));
    free(steps);
    free(devices.items);
    return ok;
}
