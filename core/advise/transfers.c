/* Time lost between host and device: copies, and the host waiting for the device. */
#include "core/advise/checker.h"

typedef struct {
    const char *checker, *what, *remedy;
    pt_metric metric;
    int least_percent;
    const char *const *words;
} transfer_kind;

static const char *const copy_words[] = {
    "HtoD",           "DtoH",           "H2D", "D2H", "HostToDevice", "DeviceToHost",
    "Host -> Device", "Device -> Host", NULL};
static const char *const wait_words[] = {"Synchronize", "_local_scalar_dense", "BlockHostUntil",
                                         "block_until_ready", NULL};

static const transfer_kind kinds[] = {
    {"copies", "copies between host and device take",
     "Pin host memory, copy asynchronously ahead of need, and keep tensors on the device.",
     PT_ACCEL_TIME, 2, copy_words},
    {"synchronisation", "waiting for the device takes",
     "Unless the device is busy throughout, remove .item(), .cpu(), prints and explicit "
     "synchronisation from the step, so that the host can run ahead.",
     PT_CPU_TIME, 5, wait_words},
};

static bool check_kind(pt_checking *checking, const transfer_kind *kind)
{
    int64_t whole = 0;
    int64_t time = 0;
    int64_t calls = 0;
    int64_t most = 0;
    pt_node_id heaviest = PT_NO_NODE;
    for (pt_node_id node = 0; node < checking->profile->nodes.count; node++) {
        pt_values values;
        const int64_t own =
            pt_checking_values(checking, node, &values) ? pt_values_get(&values, kind->metric) : 0;
        whole = pt_add(whole, own);
        if (own <= 0 || !pt_checking_is_named(checking, node, kind->words))
            continue;
        time = pt_add(time, own);
        calls = pt_add(calls, pt_values_get(&values, PT_CALLS));
        heaviest = own > most ? node : heaviest;
        most = pt_max(most, own);
    }
    if (time == 0 || (double)time * 100 < (double)whole * kind->least_percent)
        return true;
    const pt_tree *tree = pt_checking_tree(checking, PT_VIEW_OP);
    if (!tree)
        return false;
    const pt_profile *profile = checking->profile;
    const pt_advice_item item = {
        .checker = kind->checker,
        .finding = pt_checking_text(checking, "%s %s%% of %s", kind->what,
                                    pt_format_percent(time, whole).text,
                                    profile->metrics[kind->metric].name),
        .evidence = pt_checking_text(
            checking, "%s of %s in %s call%s; the most in %.120s", pt_time_text(time).text,
            pt_time_text(whole).text, pt_format_grouped((uint64_t)pt_max(calls, 0)).text,
            calls == 1 ? "" : "s", pt_profile_text(profile, profile->nodes.items[heaviest].name)),
        .remedy = kind->remedy,
        .metric = kind->metric,
        .rank = checking->selection.rank,
    };
    return pt_checking_add(checking, item, pt_tree_row_of(tree, heaviest));
}

bool pt_check_transfers(pt_checking *checking)
{
    if (!(checking->profile->nonzero & PT_METRIC_BIT(PT_ACCEL_TIME)))
        return true;
    for (size_t i = 0; i < PT_COUNT(kinds); i++)
        if (!check_kind(checking, &kinds[i]))
            return false;
    return true;
}
