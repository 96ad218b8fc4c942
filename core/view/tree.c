/* A Tree's shape. */
#include "core/view/frames.h"
#include "core/view/tree_state.h"

bool pt_group_ids(pt_groups *groups, size_t key_count, const uint32_t *key_of, size_t stride,
                  size_t first, size_t count)
{
    uint32_t *starts = groups->starts = pt_zeroed_dense(key_count + 2, sizeof *starts);
    groups->items = pt_zeroed_dense(count, sizeof *groups->items);
    if (!starts || !groups->items)
        return false;
    /* Counting two places ahead lets filling move each start into its own place. */
    for (size_t id = first; id < count; id++)
        if (key_of[id * stride] != UINT32_MAX)
            starts[(size_t)key_of[id * stride] + 2]++;
    for (size_t key = 2; key <= key_count; key++)
        starts[key] += starts[key - 1];
    for (size_t id = first; id < count; id++)
        if (key_of[id * stride] != UINT32_MAX)
            groups->items[starts[key_of[id * stride] + 1]++] = (uint32_t)id;
    return true;
}

void pt_groups_free(pt_groups *groups)
{
    free(groups->starts);
    free(groups->items);
    *groups = (pt_groups){0};
}

static void number_in_preorder(pt_tree *tree)
{
    const pt_path_entry *rows = tree->rows.items;
    const size_t count = tree->rows.count;
    /* Going backward, a row first learns how much of its parent's subtree comes after it. */
    for (size_t row = count - 1; row > 0; row--) {
        uint32_t *parent_size = &tree->subtree_sizes[rows[row].parent];
        *parent_size += ++tree->subtree_sizes[row];
        tree->positions[row] = *parent_size;
    }
    tree->subtree_sizes[PT_ROOT]++;
    for (pt_row row = 1; row < count; row++) {
        const pt_row parent = rows[row].parent;
        const uint32_t parent_end = tree->positions[parent] + tree->subtree_sizes[parent];
        tree->positions[row] = parent_end - tree->positions[row];
        tree->preorder[tree->positions[row]] = row;
        tree->depths[row] = tree->depths[parent] + 1;
    }
}

bool pt_tree_index_rows(pt_tree *tree, size_t node_count, pt_progress progress, pt_error *err)
{
    const size_t count = tree->rows.count;
    const size_t stride = sizeof(pt_path_entry) / sizeof(uint32_t);
    uint32_t **const by_row[] = {&tree->depths, &tree->positions, &tree->subtree_sizes,
                                 &tree->preorder, &tree->self_slots};
    for (size_t i = 0; i < PT_COUNT(by_row); i++)
        if ((*by_row[i] = pt_zeroed_dense(count, sizeof(uint32_t))) == NULL)
            return pt_fail_memory(err);
    if (!pt_group_ids(&tree->children, count, &tree->rows.items[0].parent, stride, 1, count))
        return pt_fail_memory(err);
    if (!pt_tree_report_pass(tree, "arranging", progress, err))
        return false;
    if (!pt_group_ids(&tree->nodes, count, tree->row_of_node, 1, 0, node_count))
        return pt_fail_memory(err);
    if (!pt_tree_report_pass(tree, "arranging", progress, err))
        return false;
    number_in_preorder(tree);
    for (pt_row row = 0; row < count; row++)
        if (tree->subtree_sizes[row] > 1 && (tree->diff || pt_group(&tree->nodes, row).count))
            tree->self_slots[row] = (uint32_t)++tree->self_slot_count;
    return true;
}

void pt_tree_choose_columns(pt_tree *tree, pt_metric_set metrics)
{
    memset(tree->column_of, PT_NO_COLUMN, sizeof tree->column_of);
    tree->metrics = metrics;
    while (metrics)
        tree->column_of[pt_metric_take(&metrics)] = (uint8_t)tree->width++;
}

void pt_tree_free(pt_tree *tree)
{
    if (!tree)
        return;
    if (tree->diff)
        tree->free_diff(tree->diff);
    pt_counts_free(&tree->counts);
    pt_groups_free(&tree->children);
    pt_groups_free(&tree->nodes);
    pt_map_free(&tree->links);
    pt_strings_free(&tree->made_names);
    free(tree->unmerged.rows.items);
    free(tree->unmerged.row_of_node);
    free(tree->unmerged.merged_of_row);
    free(tree->unmerged.counts);
    free(tree->rows.items);
    free(tree->row_of_node);
    free(tree->depths);
    free(tree->positions);
    free(tree->subtree_sizes);
    free(tree->preorder);
    free(tree->self_slots);
    free(tree);
}

const pt_profile *pt_tree_profile(const pt_tree *tree)
{
    return tree->profile;
}

const pt_tree_options *pt_tree_options_of(const pt_tree *tree)
{
    return &tree->options;
}

bool pt_tree_is_flat(const pt_tree *tree)
{
    const pt_tree_options *options = &tree->options;
    return options->view == PT_VIEW_OP || options->invert || options->grouping & PT_GROUP_KERNEL;
}

size_t pt_tree_hidden_common(const pt_tree *tree)
{
    return tree->hidden_common;
}

size_t pt_tree_hidden_library(const pt_tree *tree)
{
    return tree->hidden_library;
}

bool pt_tree_has_spared_stacks(const pt_tree *tree)
{
    return tree->has_spared_stacks;
}

size_t pt_tree_size(const pt_tree *tree)
{
    return tree->rows.count;
}

pt_row pt_tree_parent(const pt_tree *tree, pt_row row)
{
    return row == PT_ROOT ? PT_NO_ROW : tree->rows.items[row].parent;
}

uint32_t pt_tree_depth(const pt_tree *tree, pt_row row)
{
    return tree->depths[row];
}

pt_id_list pt_tree_children(const pt_tree *tree, pt_row row)
{
    return pt_group(&tree->children, row);
}

static pt_str last_given_name(const pt_tree *tree)
{
    return (pt_str)pt_strings_count(tree->strings) - 1;
}

pt_bytes pt_tree_text(const pt_tree *tree, pt_str name)
{
    return name <= last_given_name(tree)
               ? pt_strings_bytes(tree->strings, name)
               : pt_strings_bytes(&tree->made_names, name - last_given_name(tree));
}

pt_str pt_tree_find_name(const pt_tree *tree, pt_bytes text)
{
    const pt_str made = pt_strings_find(&tree->made_names, text);
    return made ? last_given_name(tree) + made : pt_strings_find(tree->strings, text);
}

pt_str pt_tree_add_name(pt_tree *tree, pt_bytes text)
{
    const pt_str known = pt_tree_find_name(tree, text);
    return known || text.size == 0 ? known
                                   : last_given_name(tree) + pt_intern(&tree->made_names, text);
}

size_t pt_tree_name_count(const pt_tree *tree)
{
    return last_given_name(tree) + pt_strings_count(&tree->made_names);
}

pt_bytes pt_tree_name(const pt_tree *tree, pt_row row)
{
    return pt_tree_text(tree, tree->rows.items[row].name);
}

pt_row pt_tree_child_named(const pt_tree *tree, pt_row row, pt_bytes name)
{
    const pt_str id = pt_tree_find_name(tree, name);
    const pt_id_list children = pt_tree_children(tree, row);
    for (size_t i = 0; i < children.count && (id || name.size == 0); i++)
        if (tree->rows.items[children.items[i]].name == id)
            return children.items[i];
    return PT_NO_ROW;
}

pt_row pt_tree_match(const pt_tree *tree, const pt_tree *other, pt_row row)
{
    const uint32_t depth = other->depths[row];
    pt_row *path = pt_zeroed(depth, sizeof *path);
    if (!path)
        return PT_NO_ROW;
    for (uint32_t at = depth; at > 0; row = other->rows.items[row].parent)
        path[--at] = row;
    pt_row match = PT_ROOT;
    for (uint32_t at = 0; at < depth; at++) {
        const pt_row child = pt_tree_child_named(tree, match, pt_tree_name(other, path[at]));
        if (child == PT_NO_ROW)
            break;
        match = child;
    }
    free(path);
    return match;
}

bool pt_tree_is_within(const pt_tree *tree, pt_row row, pt_row ancestor)
{
    return tree->positions[row] - tree->positions[ancestor] < tree->subtree_sizes[ancestor];
}

pt_id_list pt_tree_subtree(const pt_tree *tree, pt_row row)
{
    return (pt_id_list){tree->preorder + tree->positions[row], tree->subtree_sizes[row]};
}

pt_row pt_tree_link(const pt_tree *tree, pt_row row)
{
    const pt_row target = pt_map_get(&tree->links, row);
    return target ? target : PT_NO_ROW;
}

bool pt_tree_frame(const pt_tree *tree, pt_row row, pt_source_line *line)
{
    const pt_profile *profile = tree->profile;
    const pt_str name = tree->diff ? pt_strings_find(&profile->strings, pt_tree_name(tree, row))
                                   : tree->rows.items[row].name;
    if (row != PT_ROOT && pt_frame_source(profile, name, line))
        return true;
    /* A graph node was made on one line; a trace's row may stand for many. */
    const pt_id_list nodes = pt_tree_nodes(tree, row);
    if (row == PT_ROOT || profile->kind != PT_KIND_GRAPH || nodes.count == 0 ||
        tree->options.invert || tree->options.grouping ||
        !pt_node_source(profile, nodes.items[0], line))
        return false;
    line->function = "";
    line->start_line = 0;
    return true;
}

pt_id_list pt_tree_nodes(const pt_tree *tree, pt_row row)
{
    return pt_group(&tree->nodes, row);
}

pt_row pt_tree_row_of(const pt_tree *tree, pt_node_id node)
{
    return tree->row_of_node ? tree->row_of_node[node] : PT_NO_ROW;
}
