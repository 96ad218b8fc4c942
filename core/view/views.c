/* Builds a tree by its view's rule, which gives each node its row. */
#include "core/view/frames.h"
#include "core/view/tree_state.h"

/* The rows of the profile's paths, less some frames. */
typedef struct {
    pt_row *row_of_path; /* row + 1, once known */
    pt_hidden_frames hidden;
} path_rows;

typedef struct {
    pt_tree *tree;
    const pt_profile *profile;
    pt_trie trie;
    path_rows usual, with_library; /* the second only where library stacks are spared */
    bool has_own_frames;
    pt_str host_name;
    pt_ids pending;
    bool failed;
} placing;

const char *pt_view_lacks(const pt_profile *profile, pt_view view)
{
    return profile->view_lacks[view];
}

pt_view pt_default_view(const pt_profile *profile)
{
    if (profile->kind == PT_KIND_SAMPLES)
        return PT_VIEW_CODE;
    if (profile->kind == PT_KIND_GRAPH || !pt_view_lacks(profile, PT_VIEW_SCOPE))
        return PT_VIEW_SCOPE;
    return pt_view_lacks(profile, PT_VIEW_CODE) ? PT_VIEW_OP : PT_VIEW_CODE;
}

bool pt_view_can_regroup(pt_view view)
{
    return view == PT_VIEW_SCOPE || view == PT_VIEW_OP || view == PT_VIEW_CODE ||
           view == PT_VIEW_DEVICE;
}

static pt_row child_of(placing *self, pt_row parent, pt_str name)
{
    const pt_row row = pt_trie_child(&self->trie, &self->tree->rows, parent, name);
    self->failed |= row == 0;
    return row;
}

static pt_row row_of_path(placing *self, path_rows *known, pt_path path)
{
    const pt_path_entry *paths = self->profile->paths.items;
    for (; known->row_of_path[path] == 0; path = paths[path].parent)
        self->failed |= !PT_PUSH(self->pending, path);
    pt_row row = known->row_of_path[path] - 1;
    while (self->pending.count) {
        path = self->pending.items[--self->pending.count];
        if (!pt_is_hidden(&known->hidden, paths[path].name))
            row = child_of(self, row, paths[path].name);
        known->row_of_path[path] = row + 1;
    }
    return row;
}

static pt_row row_of_place(placing *self, pt_place place)
{
    pt_row row = row_of_path(self, &self->usual, place.path);
    self->has_own_frames |= row != PT_ROOT;
    if (row == PT_ROOT && self->with_library.row_of_path) {
        row = row_of_path(self, &self->with_library, place.path);
        self->tree->has_spared_stacks |= row != PT_ROOT;
    }
    return place.leaf ? child_of(self, row, place.leaf) : row;
}

static pt_row place_by_scope(placing *self, const pt_node *node)
{
    /* tfprof keeps the empty part that a trailing slash leaves. */
    if (self->profile->rules == PT_RULES_TFPROF && node->scope.leaf == 0)
        return child_of(self, row_of_place(self, node->scope), 0);
    return row_of_place(self, node->scope);
}

/* A trace's operations have no names of their own, so they are told apart by their layer. */
static pt_row place_by_op(placing *self, const pt_node *node)
{
    pt_row row = child_of(self, PT_ROOT, node->op);
    if (self->profile->kind != PT_KIND_GRAPH && node->scope.path)
        row = child_of(self, row, self->profile->paths.items[node->scope.path].name);
    return node->name && node->name != node->op ? child_of(self, row, node->name) : row;
}

static pt_row place_by_code(placing *self, const pt_node *node)
{
    const pt_profile *profile = self->profile;
    if (profile->kind != PT_KIND_GRAPH || node->code.path)
        return row_of_place(self, node->code);
    if (pt_view_lacks(profile, PT_VIEW_CODE) && profile->rules == PT_RULES_TFPROF)
        return PT_ROOT;
    if (profile->rules == PT_RULES_TFPROF)
        return PT_NO_ROW;
    return child_of(self, child_of(self, PT_ROOT, profile->unattributed_name), node->name);
}

static pt_row place_at_root(placing *self, const pt_node *node)
{
    (void)self, (void)node;
    return PT_ROOT;
}

static pt_row place_by_device(placing *self, const pt_node *node)
{
    if (self->profile->kind != PT_KIND_GRAPH || node->where.path || node->where.leaf)
        return row_of_place(self, node->where);
    return child_of(self, child_of(self, PT_ROOT, self->profile->unattributed_name), node->name);
}

static pt_row (*const rules[PT_VIEW_COUNT])(placing *self, const pt_node *node) = {
    [PT_VIEW_SCOPE] = place_by_scope,   [PT_VIEW_OP] = place_by_op,
    [PT_VIEW_CODE] = place_by_code,     [PT_VIEW_GRAPH] = place_at_root, /* when there is none */
    [PT_VIEW_DEVICE] = place_by_device,
};

/* Upside down, as yet: a kernel under its callers, and all else under its op. */
static pt_row place_by_kernel(placing *self, const pt_node *node)
{
    if (!(node->flags & PT_NODE_KERNEL))
        return child_of(self, row_of_place(self, (pt_place){0, node->op}), self->host_name);
    pt_place callers = self->tree->options.view == PT_VIEW_CODE ? node->code : node->scope;
    if (pt_names_kernel(self->profile, node, callers.leaf))
        callers.leaf = 0;
    return child_of(self, row_of_place(self, callers), pt_kernel_name(self->profile, node));
}

static bool start_paths(const placing *self, path_rows *paths, bool hide_library)
{
    const pt_tree_options *options = &self->tree->options;
    paths->row_of_path = pt_zeroed(self->profile->paths.count, sizeof(pt_row));
    if (!paths->row_of_path)
        return false;
    paths->row_of_path[0] = PT_ROOT + 1;
    return options->view != PT_VIEW_CODE ||
           pt_hide_frames(self->profile, !options->keep_common, hide_library, &paths->hidden);
}

static bool place_each(placing *self, pt_error *err)
{
    pt_tree *tree = self->tree;
    const pt_tree_options *options = &tree->options;
    const size_t count = self->profile->nodes.count;
    const bool by_kernel = options->grouping & PT_GROUP_KERNEL;
    if (!start_paths(self, &self->usual, options->hide_library))
        return pt_fail_memory(err);
    const bool spares = options->spare_library_stacks && self->usual.hidden.library_count;
    if (spares && !start_paths(self, &self->with_library, false))
        return pt_fail_memory(err);
    if (by_kernel)
        self->host_name = pt_tree_add_name(tree, pt_bytes_of(PT_HOST_ROW));
    for (size_t node = 0; node < count && !self->failed; node++) {
        if (!pt_progress_tick(options->progress, "arranging", node, count, err))
            return false;
        tree->row_of_node[node] = (by_kernel ? place_by_kernel : rules[options->view])(
            self, &self->profile->nodes.items[node]);
    }
    tree->hidden_common = self->usual.hidden.common_count;
    tree->hidden_library = spares && !self->has_own_frames ? 0 : self->usual.hidden.library_count;
    return !self->failed || pt_fail_memory(err);
}

static bool regroup(placing *self, pt_error *err)
{
    pt_tree *tree = self->tree;
    const pt_grouping grouping = tree->options.grouping;
    pt_ids shape_rows = {0};
    bool ok =
        !(grouping & PT_GROUP_SHAPE) || pt_tree_split_by_shape(tree, &self->trie, &shape_rows, err);
    pt_trie_free(&self->trie);
    if (ok && grouping & (PT_GROUP_REPEATS | PT_GROUP_MANY_REPEATS))
        ok = pt_tree_merge_repeats(tree, (pt_id_list){shape_rows.items, shape_rows.count}, err);
    tree->options.grouping &= ~(pt_grouping)PT_GROUP_MANY_REPEATS;
    free(shape_rows.items);
    return ok && (!tree->made_names.failed || pt_fail_memory(err));
}

/* Makes `rows`, `row_of_node` and `links`. */
static bool place_nodes(pt_tree *tree, pt_error *err)
{
    const pt_profile *profile = tree->profile;
    const bool turns_over = tree->options.invert || tree->options.grouping & PT_GROUP_KERNEL;
    const size_t ranks = profile->ranks.count;
    /* A wide tree has a row or two for each node, and ranks share theirs. */
    const size_t usual_rows = 2 * profile->nodes.count / (ranks ? ranks : 1) + 1;
    placing self = {.tree = tree, .profile = profile};
    tree->row_of_node = pt_zeroed(profile->nodes.count, sizeof(pt_row));
    bool ok = (tree->row_of_node &&
               pt_trie_reserve(&self.trie, &tree->rows, usual_rows,
                               pt_strings_count(&profile->strings)) &&
               pt_trie_start(&self.trie, &tree->rows, profile->root_name)) ||
              pt_fail_memory(err);
    if (tree->options.view == PT_VIEW_GRAPH && profile->kind == PT_KIND_GRAPH)
        ok = ok && pt_tree_place_graph(tree, &self.trie, err);
    else
        ok = ok && place_each(&self, err) &&
             (!turns_over || pt_tree_invert(tree, &self.trie, err)) && regroup(&self, err);
    pt_trie_free(&self.trie);
    free(self.usual.row_of_path);
    free(self.usual.hidden.by_name);
    free(self.with_library.row_of_path);
    free(self.with_library.hidden.by_name);
    free(self.pending.items);
    return ok;
}

static void add_derived_columns(pt_tree *tree)
{
    const pt_profile *profile = tree->profile;
    if (!(tree->metrics & PT_METRIC_BIT(PT_TIME)))
        return;
    unsigned flags = 0;
    bool has_phase[PT_PHASE_COUNT] = {false};
    for (size_t i = 0; i < profile->nodes.count; i++) {
        flags |= profile->nodes.items[i].flags;
        has_phase[pt_node_phase(&profile->nodes.items[i])] = true;
    }
    tree->has_phases = flags & (PT_NODE_BACKWARD | PT_NODE_OPTIMIZER | PT_NODE_DATA);
    if (flags & PT_NODE_WAITS)
        tree->column_of[PT_SUM_WAITING_TIME] = (uint8_t)tree->width++;
    for (pt_phase phase = PT_PHASE_BACKWARD; tree->has_phases && phase < PT_PHASE_COUNT; phase++) {
        if (has_phase[phase])
            tree->column_of[PT_SUM_PHASE_TIME + phase] = (uint8_t)tree->width++;
        if (has_phase[phase] && tree->metrics & PT_METRIC_BIT(PT_ACCEL_TIME))
            tree->column_of[PT_SUM_PHASE_ACCEL_TIME + phase] = (uint8_t)tree->width++;
    }
    const bool is_trace = profile->kind == PT_KIND_TRACE;
    if (tree->metrics & PT_METRIC_BIT(PT_FLOPS)) {
        tree->column_of[PT_RATED_FLOPS] = (uint8_t)tree->width++;
        tree->column_of[PT_RATED_TIME] = (uint8_t)tree->width++;
    }
    if (is_trace && profile->lower_bounds & PT_METRIC_BIT(PT_FLOPS))
        tree->column_of[PT_UNCOUNTED_CALLS] = (uint8_t)tree->width++;
    if (is_trace && tree->metrics & PT_METRIC_BIT(PT_BYTES))
        tree->column_of[PT_FREED_BYTES] = (uint8_t)tree->width++;
}

pt_tree *pt_tree_build(const pt_profile *profile, const pt_tree_options *options, pt_error *err)
{
    pt_tree *tree = calloc(1, sizeof *tree);
    if (!tree) {
        pt_fail_memory(err);
        return NULL;
    }
    tree->profile = profile;
    tree->strings = &profile->strings;
    tree->options = *options;
    tree->options.invert &= options->view == PT_VIEW_SCOPE || options->view == PT_VIEW_CODE;
    if (!pt_view_can_regroup(options->view))
        tree->options.grouping = 0;
    tree->options.invert &= !(options->grouping & PT_GROUP_KERNEL);
    tree->counts.selection = pt_selection_default(profile);
    pt_tree_choose_columns(tree, profile->with_data);
    add_derived_columns(tree);
    if (place_nodes(tree, err) &&
        pt_tree_index_rows(tree, profile->nodes.count, options->progress, err))
        return tree;
    pt_tree_free(tree);
    return NULL;
}
