/* The scope view: every node under its name up to the last slash, and named in full. */
#include "core/base/sort.h"
#include "core/tfprof/nodes.h"
#include "core/tfprof/rows.h"

static size_t shared_size(pt_bytes a, pt_bytes b)
{
    size_t size = 0;
    while (size < a.size && size < b.size && a.data[size] == b.data[size])
        size++;
    return size;
}

/* The end of a name sorts first, then a slash, then every other byte. */
static int weight_at(pt_bytes name, size_t at)
{
    if (at == name.size)
        return -2;
    return name.data[at] == '/' ? -1 : (unsigned char)name.data[at];
}

/* Name order part by part, which is the tree's pre-order. */
static int compare_by_parts(const void *profile, uint32_t a, uint32_t b)
{
    const pt_bytes first = pt_tfprof_node_name(profile, a);
    const pt_bytes second = pt_tfprof_node_name(profile, b);
    const size_t at = shared_size(first, second);
    return weight_at(first, at) - weight_at(second, at);
}

/* In pre-order, what exists of a name's scopes is the newest row or among its ancestors. */
static uint32_t deepest_scope(const pt_tfprof_view *view, pt_bytes name)
{
    uint32_t row = pt_tfprof_last_row(view);
    const size_t shared = shared_size(view->rows.items[row].name, name);
    for (; row != PT_TFPROF_ROOT; row = view->parents.items[row]) {
        const size_t size = view->rows.items[row].name.size;
        if (size <= shared && size < name.size && name.data[size] == '/')
            break;
    }
    return row;
}

static bool add_node(pt_tfprof_view *view, pt_node_id node)
{
    const pt_bytes name = pt_tfprof_node_name(view->profile, node);
    uint32_t parent = deepest_scope(view, name);
    const size_t start = parent == PT_TFPROF_ROOT ? 0 : view->rows.items[parent].name.size + 1;
    for (size_t at = start; at < name.size; at++) {
        if (name.data[at] != '/')
            continue;
        if (!pt_tfprof_add_node_row(view, parent, (pt_bytes){name.data, at}, PT_NO_NODE))
            return false;
        parent = pt_tfprof_last_row(view);
    }
    return pt_tfprof_add_node_row(view, parent, name, node);
}

bool pt_tfprof_grow_scope(pt_tfprof_view *view)
{
    pt_ids nodes = {0};
    bool ok = pt_tfprof_list_nodes(view->profile, &nodes) &&
              pt_sort_ids(nodes.items, nodes.count, compare_by_parts, view->profile);
    for (size_t i = 0; ok && i < nodes.count; i++)
        ok = add_node(view, nodes.items[i]);
    free(nodes.items);
    return ok;
}
