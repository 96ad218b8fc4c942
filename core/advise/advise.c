#include "core/advise/checker.h"

#include <stdarg.h>
#include <stdio.h>

/* Faults before plain facts. */
static pt_checker *const checkers[] = {pt_check_straggler, pt_check_idle_accelerator,
                                       pt_check_transfers, pt_check_tiny_kernels,
                                       pt_check_costliest};

bool pt_advise(const pt_profile *profile, pt_selection selection, pt_progress progress,
               pt_advice *advice, pt_error *err)
{
    pt_checking checking = {profile, selection, progress, advice, err, NULL};
    bool ok = true;
    for (size_t i = 0; ok && i < PT_COUNT(checkers); i++)
        ok = checkers[i](&checking);
    pt_tree_free(checking.tree);
    return ok;
}

void pt_advice_free(pt_advice *advice)
{
    free(advice->items.items);
    pt_arena_free(&advice->arena);
    *advice = (pt_advice){0};
}

const pt_tree *pt_checking_tree(pt_checking *checking, pt_view view)
{
    if (checking->tree && pt_tree_options_of(checking->tree)->view == view)
        return checking->tree;
    const pt_tree_options options = {.view = view, .progress = checking->progress};
    pt_tree_free(checking->tree);
    checking->tree = pt_tree_build(checking->profile, &options, checking->err);
    return checking->tree && pt_tree_count(checking->tree, checking->selection, NULL,
                                           checking->progress, checking->err)
               ? checking->tree
               : NULL;
}

bool pt_checking_values(const pt_checking *checking, pt_node_id node, pt_values *values)
{
    const int32_t rank = checking->selection.rank;
    return (rank == PT_ALL_RANKS || rank == checking->profile->nodes.items[node].rank) &&
           pt_node_values(checking->profile, node, checking->selection, false, values);
}

bool pt_checking_is_named(const pt_checking *checking, pt_node_id node, const char *const *words)
{
    enum { TELLING_BYTES = 64 }; /* past these a kernel's name only lists its arguments */
    const pt_node *about = &checking->profile->nodes.items[node];
    const bool is_graph = checking->profile->kind == PT_KIND_GRAPH;
    pt_bytes name = pt_profile_bytes(checking->profile, is_graph ? about->op : about->name);
    name.size = name.size < TELLING_BYTES ? name.size : TELLING_BYTES;
    for (; *words; words++)
        if (pt_has_word(name, pt_bytes_of(*words)))
            return true;
    return false;
}

const char *pt_checking_text(pt_checking *checking, const char *format, ...)
{
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return pt_arena_copy(&checking->advice->arena, pt_bytes_of(text));
}

bool pt_checking_add(pt_checking *checking, pt_advice_item item, pt_row row)
{
    const pt_tree *tree = checking->tree;
    const uint32_t depth = pt_tree_depth(tree, row);
    pt_bytes *path = pt_arena_alloc(&checking->advice->arena, (depth + 1) * sizeof *path);
    if (!path || !item.finding || !item.evidence)
        return pt_fail_memory(checking->err);
    for (uint32_t at = depth; at > 0; row = pt_tree_parent(tree, row))
        path[--at] = pt_tree_name(tree, row);
    item.view = pt_tree_options_of(tree)->view;
    item.path = path;
    item.path_length = depth;
    return PT_PUSH(checking->advice->items, item) || pt_fail_memory(checking->err);
}
