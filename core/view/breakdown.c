#include "core/view/breakdown.h"

#include "core/base/map.h"
#include "core/view/tree_state.h"

/* With this many nodes, a table of all the profile's strings is quicker and smaller than a map. */
enum { STRINGS_PER_NODE = 16 };

typedef struct {
    pt_map number_of_name;
    uint32_t *number_by_name; /* in its place, unless NULL */
    PT_ARRAY(pt_named_cost) parts;
} tally;

/* 0 leaves the node out. */
static pt_str name_of_part(const pt_profile *profile, const pt_node *node, pt_breakdown_key key)
{
    if (key == PT_BY_OP)
        return node->flags & PT_NODE_WAITS ? 0 : node->op;
    if (key == PT_BY_KERNEL)
        return node->flags & PT_NODE_KERNEL ? pt_kernel_name(profile, node) : 0;
    return node->shapes;
}

static bool add(tally *all, pt_str name, int64_t value)
{
    uint32_t *number =
        all->number_by_name ? &all->number_by_name[name] : pt_map_at(&all->number_of_name, name);
    if (!number)
        return false;
    const uint32_t index = *number - 1;
    if (index < all->parts.count) {
        all->parts.items[index].value = pt_add(all->parts.items[index].value, value);
        return true;
    }
    *number = (uint32_t)all->parts.count + 1;
    return PT_PUSH(all->parts, (pt_named_cost){name, value});
}

static void rank_part(pt_breakdown *breakdown, pt_named_cost part)
{
    size_t place = breakdown->count < PT_LARGEST_PARTS ? breakdown->count : PT_LARGEST_PARTS;
    for (; place > 0 && part.value > breakdown->largest[place - 1].value; place--)
        if (place < PT_LARGEST_PARTS)
            breakdown->largest[place] = breakdown->largest[place - 1];
    if (place < PT_LARGEST_PARTS)
        breakdown->largest[place] = part;
    breakdown->count++;
}

static bool have_nodes(const pt_tree *tree, pt_id_list rows, size_t least)
{
    size_t count = 0;
    for (size_t i = 0; i < rows.count && count < least; i++)
        count += pt_group(&tree->nodes, rows.items[i]).count;
    return count >= least;
}

/* A row's only node has the row's self, which spares reading its cells. A row's calls may also hold
 * those of its kernels. False if the node is not counted. */
static bool value_of(const pt_tree *tree, pt_row row, size_t index, pt_metric metric,
                     int64_t *value)
{
    const pt_id_list nodes = pt_group(&tree->nodes, row);
    *value = nodes.count == 1 && metric != PT_CALLS ? pt_self_of(tree, row, metric) : PT_UNKNOWN;
    if (*value != PT_UNKNOWN)
        return true;
    pt_values values;
    if (!pt_tree_node_values(tree, nodes.items[index], &values))
        return false;
    *value = pt_values_get(&values, metric);
    return true;
}

bool pt_break_down(const pt_tree *tree, pt_row row, pt_breakdown_key key, pt_metric metric,
                   pt_breakdown *breakdown, pt_progress progress, pt_error *err)
{
    const pt_profile *profile = pt_tree_profile(tree);
    const bool is_one_op = row != PT_ROOT && pt_tree_is_flat(tree);
    const pt_id_list rows =
        key == PT_BY_OP || is_one_op ? pt_tree_subtree(tree, row) : (pt_id_list){&row, 1};
    tally all = {0};
    const size_t names = pt_strings_count(&profile->strings);
    const bool is_large = have_nodes(tree, rows, names / STRINGS_PER_NODE);
    all.number_by_name = is_large ? pt_zeroed(names, sizeof *all.number_by_name) : NULL;
    bool ok =
        !is_large || (all.number_by_name && PT_RESERVE(all.parts, names)) || pt_fail_memory(err);
    *breakdown = (pt_breakdown){0};
    for (size_t i = 0, done = 0; ok && i < rows.count; i++) {
        const pt_id_list nodes = pt_group(&tree->nodes, rows.items[i]);
        for (size_t n = 0; ok && n < nodes.count; n++) {
            const pt_str name = name_of_part(profile, &profile->nodes.items[nodes.items[n]], key);
            int64_t value;
            ok = pt_progress_tick(progress, "adding up", done++, 0, err);
            if (!ok || !value_of(tree, rows.items[i], n, metric, &value))
                continue;
            breakdown->whole = pt_add(breakdown->whole, value);
            ok = !name || add(&all, name, value) || pt_fail_memory(err);
        }
    }
    for (size_t i = 0; i < all.parts.count; i++)
        rank_part(breakdown, all.parts.items[i]);
    pt_map_free(&all.number_of_name);
    free(all.number_by_name);
    free(all.parts.items);
    return ok;
}
