/* AcceleratorUtilizationChecker: how much of its working span each GPU was busy. */
#include "core/base/sort.h"
#include "core/base/text.h"
#include "core/tfprof/advice.h"
#include "core/tfprof/nodes.h"
#include "core/tfprof/numbers.h"

#define LOW_UTILIZATION 0.5

static pt_bytes device_of(const pt_profile *profile, pt_node_id node)
{
    return pt_profile_bytes(profile, profile->tensorflow->nodes.items[node].device);
}

static int compare_devices(const void *profile, uint32_t a, uint32_t b)
{
    return pt_bytes_compare(device_of(profile, a), device_of(profile, b));
}

/* As in tfprof, each node is taken at its own last step. */
static void report_device(const pt_profile *profile, const uint32_t *nodes, size_t count,
                          pt_buffer *reports)
{
    const pt_tf_model *model = profile->tensorflow;
    int64_t start_us = 0, end_us = 0, busy_us = 0;
    for (size_t i = 0; i < count; i++) {
        const pt_tf_range execs = model->nodes.items[nodes[i]].execs;
        const pt_tf_exec *last = &model->execs.items[execs.start + execs.count - 1];
        if (last->start_us != 0 && (start_us == 0 || last->start_us < start_us))
            start_us = last->start_us;
        end_us = pt_max(end_us, last->end_us);
        busy_us = pt_add(busy_us, last->accelerator_us);
    }
    const int64_t span_us = pt_subtract(end_us, start_us);
    if (span_us <= 0)
        return;
    const double utilization = (double)busy_us / (double)span_us;
    pt_buffer_text(reports, "device: ");
    pt_text_add_safe(reports, device_of(profile, nodes[0]));
    pt_buffer_text(reports,
                   utilization < LOW_UTILIZATION ? " low utilization: " : " utilization: ");
    pt_tfprof_add_fixed(reports, utilization);
    pt_tfprof_end_report(reports);
}

bool pt_tfprof_check_utilization(const pt_profile *profile, pt_buffer *reports, pt_error *err)
{
    const pt_tf_model *model = profile->tensorflow;
    pt_ids nodes = {0};
    bool ok = true;
    for (pt_node_id id = 0; ok && id < model->nodes.count; id++) {
        const pt_tf_node *node = &model->nodes.items[id];
        if (node->execs.count > 0 && pt_tfprof_is_on(profile, node, "gpu"))
            ok = PT_PUSH(nodes, id);
    }
    ok = ok && pt_sort_ids(nodes.items, nodes.count, compare_devices, profile);
    for (size_t start = 0, end = 0; ok && start < nodes.count; start = end) {
        while (end < nodes.count &&
               compare_devices(profile, nodes.items[start], nodes.items[end]) == 0)
            end++;
        report_device(profile, nodes.items + start, end - start, reports);
    }
    free(nodes.items);
    return ok || pt_fail_memory(err);
}
