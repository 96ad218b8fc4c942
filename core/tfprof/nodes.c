#include "core/tfprof/nodes.h"

#include "core/base/sort.h"

pt_bytes pt_tfprof_node_name(const pt_profile *profile, pt_node_id node)
{
    return pt_profile_bytes(profile, profile->tensorflow->nodes.items[node].name);
}

bool pt_tfprof_list_nodes(const pt_profile *profile, pt_ids *nodes)
{
    for (pt_node_id node = 0; node < profile->tensorflow->nodes.count; node++)
        if (!PT_PUSH(*nodes, node))
            return false;
    return true;
}

static pt_bytes name_of(const void *profile, uint32_t node)
{
    return pt_tfprof_node_name(profile, node);
}

bool pt_tfprof_nodes_by_name(const pt_profile *profile, pt_ids *nodes)
{
    return pt_tfprof_list_nodes(profile, nodes) &&
           pt_sort_by_name(nodes->items, nodes->count, name_of, profile);
}

bool pt_tfprof_is_on(const pt_profile *profile, const pt_tf_node *node, const char *device_part)
{
    return pt_bytes_find(pt_profile_bytes(profile, node->device), device_part) != NULL;
}

pt_tfprof_values pt_tfprof_node_values(const pt_tfprof_view *view, pt_node_id node)
{
    static const struct {
        pt_metric metric;
        int64_t divisor;
    } sources[] = {
        [PT_TFPROF_BYTES] = {PT_BYTES, 1},
        [PT_TFPROF_PEAK_BYTES] = {PT_PEAK_BYTES, 1},
        [PT_TFPROF_RESIDUAL_BYTES] = {PT_RESIDUAL_BYTES, 1},
        [PT_TFPROF_OUTPUT_BYTES] = {PT_OUTPUT_BYTES, 1},
        [PT_TFPROF_MICROS] = {PT_TIME, PT_NS_PER_US},
        [PT_TFPROF_ACCELERATOR_MICROS] = {PT_ACCEL_TIME, PT_NS_PER_US},
        [PT_TFPROF_CPU_MICROS] = {PT_CPU_TIME, PT_NS_PER_US},
        [PT_TFPROF_PARAMS] = {PT_PARAMS, 1},
        [PT_TFPROF_FLOAT_OPS] = {PT_FLOPS, 1},
        [PT_TFPROF_OCCURRENCE] = {PT_CALLS, 1},
    };
    pt_values measured;
    pt_node_values(view->profile, node, view->selection, true, &measured);
    pt_tfprof_values values = {.definitions = 1};
    for (size_t field = 0; field < PT_COUNT(sources); field++)
        values.of[field] =
            pt_or_zero(pt_values_get(&measured, sources[field].metric)) / sources[field].divisor;
    return values;
}

void pt_tfprof_values_add(pt_tfprof_values *sum, const pt_tfprof_values *values)
{
    for (size_t field = 0; field < PT_COUNT(sum->of); field++)
        sum->of[field] = pt_add(sum->of[field], values->of[field]);
    sum->definitions += values->definitions;
}

size_t pt_tfprof_times_picked(const pt_tfprof_view *view, pt_node_id node)
{
    const pt_patterns *list = &view->lists[PT_TFPROF_ACCOUNT];
    const pt_tf_range types = view->model->nodes.items[node].types;
    size_t times = 0;
    for (size_t regex = 0; regex < list->count; regex++) {
        bool matches = false;
        for (uint32_t i = 0; i < types.count && !matches; i++) {
            const pt_str type = view->model->types.items[types.start + i];
            matches = pt_patterns_match_one(list, regex, pt_profile_bytes(view->profile, type));
        }
        times += matches;
    }
    return times;
}

const char *pt_tfprof_made_up_type(const pt_tfprof_view *view)
{
    return view->command == PT_TFPROF_GRAPH ? "_TFGraphParent" : "_kTFScopeParent";
}
