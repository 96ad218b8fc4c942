/* Many kernels that run for about as long as it takes to launch one. */
#include "core/advise/checker.h"

enum { TINY_NS = 10 * 1000, LEAST_COUNT = 50, LEAST_PERCENT = 40 };

typedef struct {
    int64_t all, tiny, tiny_ns;
    int64_t *tiny_by_op; /* by pt_str */
    pt_node_id worst;    /* one of the op with the most */
} kernels;

static void count_kernels(const pt_checking *checking, kernels *count)
{
    const pt_node *nodes = checking->profile->nodes.items;
    for (pt_node_id node = 0; node < checking->profile->nodes.count; node++) {
        pt_values values;
        if (!pt_checking_values(checking, node, &values))
            continue;
        const int64_t time = pt_values_get(&values, PT_ACCEL_TIME);
        const int64_t calls = pt_values_get(&values, PT_CALLS);
        if (time <= 0 || calls <= 0)
            continue;
        count->all = pt_add(count->all, calls);
        if (time / calls >= TINY_NS)
            continue;
        count->tiny = pt_add(count->tiny, calls);
        count->tiny_ns = pt_add(count->tiny_ns, time);
        int64_t *of_op = &count->tiny_by_op[nodes[node].op];
        *of_op = pt_add(*of_op, calls);
        if (count->worst == PT_NO_NODE || *of_op > count->tiny_by_op[nodes[count->worst].op])
            count->worst = node;
    }
}

static bool report(pt_checking *checking, const kernels *count)
{
    const pt_str op = checking->profile->nodes.items[count->worst].op;
    const pt_tree *tree = pt_checking_tree(checking, PT_VIEW_OP);
    if (!tree)
        return false;
    const pt_advice_item item = {
        .checker = "tiny-kernels",
        .finding = pt_checking_text(checking, "%s%% of the kernels are tiny, averaging under %s",
                                    pt_format_percent(count->tiny, count->all).text,
                                    pt_time_text(TINY_NS).text),
        .evidence = pt_checking_text(
            checking, "%s of %s kernels, %s in all; %s of them from %.120s",
            pt_format_grouped((uint64_t)count->tiny).text,
            pt_format_grouped((uint64_t)count->all).text, pt_time_text(count->tiny_ns).text,
            pt_format_grouped((uint64_t)count->tiny_by_op[op]).text,
            pt_profile_text(checking->profile, op)),
        .remedy = "Launching one costs about as much as running it: fuse them (torch.compile, XLA, "
                  "fused optimisers) or replay them as a CUDA graph.",
        .metric = PT_CALLS,
        .rank = checking->selection.rank,
    };
    return pt_checking_add(
        checking, item,
        pt_tree_child_named(tree, PT_ROOT, pt_profile_bytes(checking->profile, op)));
}

bool pt_check_tiny_kernels(pt_checking *checking)
{
    const pt_profile *profile = checking->profile;
    if (!(profile->nonzero & PT_METRIC_BIT(PT_ACCEL_TIME)) || profile->kind == PT_KIND_SAMPLES)
        return true;
    kernels count = {.tiny_by_op = pt_zeroed(pt_strings_count(&profile->strings), sizeof(int64_t)),
                     .worst = PT_NO_NODE};
    if (!count.tiny_by_op)
        return pt_fail_memory(checking->err);
    count_kernels(checking, &count);
    const bool are_many =
        count.tiny >= LEAST_COUNT && (double)count.tiny * 100 >= (double)count.all * LEAST_PERCENT;
    const bool ok = !are_many || report(checking, &count);
    free(count.tiny_by_op);
    return ok;
}
