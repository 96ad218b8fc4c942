/* One rank that the others wait for. They wait inside collectives, which makes all ranks' totals
 * alike, so the straggler is the one with the most work outside those. */
#include "core/advise/checker.h"
#include "core/base/sort.h"

enum { LEAST_EXCESS_PERCENT = 10 };

static const char *const collective_words[] = {
    "nccl",           "rccl",           "gloo:",      "all-reduce", "allreduce",
    "all_reduce",     "all-gather",     "all_gather", "allgather",  "all-to-all",
    "reduce-scatter", "reduce_scatter", NULL};

/* Ranks may have recorded different numbers of steps, so each is taken per step. */
static void sum_work(const pt_checking *checking, pt_metric metric, pt_keyed *work)
{
    const pt_profile *profile = checking->profile;
    pt_checking per_step = *checking;
    per_step.selection.rank = PT_ALL_RANKS;
    if (per_step.selection.mode == PT_STEPS_SUM)
        per_step.selection.mode = PT_STEPS_MEAN;
    for (uint32_t rank = 0; rank < profile->ranks.count; rank++)
        work[rank].id = rank;
    for (pt_node_id node = 0; node < profile->nodes.count; node++) {
        pt_values values;
        pt_keyed *sum = &work[profile->nodes.items[node].rank];
        if (pt_checking_values(&per_step, node, &values) && pt_values_get(&values, metric) > 0 &&
            !pt_checking_is_named(checking, node, collective_words))
            sum->key = (uint64_t)pt_add((int64_t)sum->key, values.of[metric]);
    }
}

static bool report(pt_checking *checking, pt_metric metric, pt_keyed slowest, int64_t usual)
{
    const pt_profile *profile = checking->profile;
    const pt_metric_info *info = &profile->metrics[metric];
    const pt_bytes label = pt_profile_bytes(profile, profile->ranks.items[slowest.id].label);
    const pt_tree *tree = pt_checking_tree(checking, PT_VIEW_DEVICE);
    if (!tree)
        return false;
    const pt_row row = pt_tree_child_named(tree, PT_ROOT, label);
    const pt_advice_item item = {
        .checker = "straggler",
        .finding = pt_checking_text(checking, "%.120s does %s%% more work than the other ranks",
                                    label.data,
                                    pt_format_percent((int64_t)slowest.key - usual, usual).text),
        .evidence = pt_checking_text(checking,
                                     "%s of %.40s outside collectives, against their median of %s",
                                     pt_format_value((int64_t)slowest.key, info->unit).text,
                                     info->name, pt_format_value(usual, info->unit).text),
        .remedy = "The others wait for it: check its share of the data, its device's clocks and "
                  "what else runs on its machine.",
        .metric = metric,
        .rank = (int32_t)slowest.id,
    };
    return pt_checking_add(checking, item, row == PT_NO_ROW ? PT_ROOT : row);
}

bool pt_check_straggler(pt_checking *checking)
{
    const size_t count = checking->profile->ranks.count;
    const pt_metric metric = checking->profile->default_metric;
    if (count < 2)
        return true;
    pt_keyed *work = pt_zeroed(count, sizeof *work);
    if (work)
        sum_work(checking, metric, work);
    bool ok = (work && pt_sort_keyed(work, count)) || pt_fail_memory(checking->err);
    if (ok) {
        const int64_t usual =
            (int64_t)((work[(count - 2) / 2].key + work[(count - 1) / 2].key) / 2);
        if (usual > 0 &&
            (double)work[count - 1].key * 100 >= (double)usual * (100 + LEAST_EXCESS_PERCENT))
            ok = report(checking, metric, work[count - 1], usual);
    }
    free(work);
    return ok;
}
