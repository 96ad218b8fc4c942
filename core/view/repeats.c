/* Merging the siblings that differ only in a number, all the way down. */
#include "core/view/repeats.h"

#include "core/view/tree_state.h"

/* PT_GROUP_MANY_REPEATS merges when runs of this many siblings hold this share of the cost. */
enum { MANY_SIBLINGS = 4, MANY_SIBLINGS_PERCENT = 2 };

enum { LAST_INDEX = 63 }; /* has a bit of its own; any further share it */

/* ---- The numbers in a name that only count */

static bool is_letter(char c)
{
    return pt_lower(c) >= 'a' && pt_lower(c) <= 'z';
}

static pt_bytes last_letters(pt_bytes text)
{
    size_t start = text.size;
    while (start > 0 && is_letter(text.data[start - 1]))
        start--;
    return pt_bytes_after(text, start);
}

/* Whether a number after `before` is a source line, as in `model.py:12` and `model.py(12)`. */
static bool starts_line_number(pt_bytes before)
{
    if (!pt_bytes_ends(before, ":") && !pt_bytes_ends(before, "("))
        return false;
    before.size--;
    const size_t extension = last_letters(before).size;
    before.size -= extension;
    return pt_bytes_ends(before, extension ? "." : ">");
}

/* Not so in Conv2d, 128x64, bf16, log10 or AddV2, where another number means another thing. */
static bool is_index(pt_bytes before, pt_bytes after)
{
    static const char *const meaningful[] = {"atan", "bf",  "complex", "exp", "f",  "float", "fp",
                                             "int",  "log", "relu",    "sha", "sm", "uint",  "utf"};
    const pt_bytes word = last_letters(before);
    if ((after.size && is_letter(after.data[0])) || starts_line_number(before) ||
        pt_bytes_ends(word, "V") ||
        (word.size < before.size && word.size && pt_is_digit(word.data[-1])))
        return false;
    for (size_t i = 0; word.size && i < PT_COUNT(meaningful); i++)
        if (pt_lower(word.data[0]) == meaningful[i][0] &&
            pt_bytes_is_in_any_case(word, meaningful[i]))
            return false;
    return true;
}

/* The first index at or after `from`; empty, at the end of the name, if there is none. */
static pt_bytes next_index(pt_bytes name, const char *from)
{
    const char *const end = name.data + name.size;
    while (from < end) {
        const char *stop = from;
        while (stop < end && pt_is_digit(*stop))
            stop++;
        if (stop > from && is_index(pt_bytes_between(name.data, from), pt_bytes_between(stop, end)))
            return pt_bytes_between(from, stop);
        from = stop > from ? stop : from + 1;
    }
    return (pt_bytes){end, 0};
}

static const char *end_of(pt_bytes bytes)
{
    return bytes.data + bytes.size;
}

static uint64_t bit_of_index(unsigned place)
{
    return (uint64_t)1 << (place < LAST_INDEX ? place : LAST_INDEX);
}

static pt_bytes without_gradient(pt_bytes name)
{
    name.size -= pt_bytes_ends(name, PT_GRADIENT_SUFFIX) ? strlen(PT_GRADIENT_SUFFIX) : 0;
    return name;
}

/* Writes `name` with a star for each index in `varying`. One that ends the name goes without a
 * trace, so that `dense` is a repeat of `dense_1`. A count above 0 follows. */
static void write_pattern(pt_buffer *into, pt_bytes whole, uint64_t varying, uint32_t count)
{
    const pt_bytes name = without_gradient(whole);
    const char *at = name.data;
    into->size = 0;
    for (unsigned place = 0; at < end_of(name); place++) {
        const pt_bytes index = next_index(name, at);
        const bool varies = index.size && varying & bit_of_index(place);
        pt_buffer_add(into, pt_bytes_between(at, varies ? index.data : end_of(index)));
        at = end_of(index);
        if (varies && (at < end_of(name) || into->size < 2))
            pt_buffer_char(into, '*');
        else if (varies)
            into->size -= pt_is_one_of(index.data[-1], "_.:#/- ");
    }
    if (count)
        pt_buffer_format(into, PT_REPEAT_MARK "%u", (unsigned)count);
    pt_buffer_add(into, pt_bytes_after(whole, name.size));
}

static uint64_t differing_indices(pt_bytes a, pt_bytes b)
{
    uint64_t differing = 0;
    a = without_gradient(a), b = without_gradient(b);
    pt_bytes x = {a.data, 0}, y = {b.data, 0};
    for (unsigned place = 0; place == 0 || x.size || y.size; place++) {
        x = next_index(a, end_of(x)), y = next_index(b, end_of(y));
        differing |= pt_bytes_equal(x, y) ? 0 : bit_of_index(place);
    }
    return differing;
}

/* ---- Merging */

typedef struct {
    pt_str first_name;
    uint32_t rows, names;      /* how many went into it */
    uint64_t varying, indices; /* those that differ, and once any do, all that might */
} merged_row;

typedef struct {
    pt_tree *tree;
    pt_str *pattern_of_name; /* 0 until known */
    pt_path_list rows;       /* named by their patterns */
    PT_ARRAY(merged_row) about;
    pt_row *merged_of_row;
    pt_str last_pattern;              /* which the next name often has too */
    pt_bytes last_before, last_after; /* around the first index of the name that had it */
    pt_map further_names;             /* by merged row and name */
    pt_buffer text;
} merging;

/* A number in a kernel's name is a tile size, or tells one compiled program from another. */
static void keep_kernels_apart(const merging *self)
{
    const pt_profile *profile = self->tree->profile;
    for (size_t i = 0; i < profile->nodes.count && profile->kind != PT_KIND_GRAPH; i++) {
        const pt_node *node = &profile->nodes.items[i];
        const pt_str names[] = {node->where.leaf, node->scope.leaf, node->code.leaf};
        for (size_t n = 0; n < PT_COUNT(names) && node->flags & PT_NODE_KERNEL; n++)
            if (pt_names_kernel(profile, node, names[n]))
                self->pattern_of_name[names[n]] = names[n];
    }
}

static bool differs_only_in_index(const merging *self, pt_bytes text)
{
    const pt_bytes before = self->last_before, after = self->last_after;
    if (!self->last_pattern || text.size <= before.size + after.size)
        return false;
    for (size_t at = before.size; at < text.size - after.size; at++)
        if (!pt_is_digit(text.data[at]))
            return false;
    return pt_bytes_equal((pt_bytes){text.data, before.size}, before) &&
           pt_bytes_equal(pt_bytes_after(text, text.size - after.size), after);
}

static pt_str pattern_of(merging *self, pt_str name)
{
    pt_str *pattern = &self->pattern_of_name[name];
    if (*pattern)
        return *pattern;
    const pt_bytes text = pt_tree_text(self->tree, name);
    if (differs_only_in_index(self, text))
        return *pattern = self->last_pattern;
    const pt_bytes index = next_index(text, text.data);
    if (index.size == 0)
        return *pattern = name;
    self->last_before = pt_bytes_between(text.data, index.data);
    self->last_after = pt_bytes_between(end_of(index), end_of(text));
    write_pattern(&self->text, text, UINT64_MAX, 0);
    return *pattern = self->last_pattern =
               pt_tree_add_name(self->tree, pt_buffer_bytes(&self->text));
}

static bool count_row(merging *self, pt_row merged, pt_str name)
{
    if (merged == self->about.count)
        return PT_PUSH(self->about, (merged_row){name, .rows = 1, .names = 1});
    self->about.items[merged].rows++;
    return true;
}

/* The children of one parent have distinct names, so only cousins need looking up. */
static bool count_name(merging *self, pt_row merged, pt_str name)
{
    merged_row *about = &self->about.items[merged];
    if (name == about->first_name)
        return true;
    if (self->about.items[self->rows.items[merged].parent].rows > 1) {
        uint32_t *times = pt_map_at(&self->further_names, pt_pair(merged, name));
        if (!times || (*times)++)
            return times != NULL;
    }
    const pt_bytes first = pt_tree_text(self->tree, about->first_name);
    if (about->names++ == 1)
        about->indices = differing_indices(first, pt_bytes_of(""));
    if (!about->varying || about->indices & ~about->varying)
        about->varying |= differing_indices(first, pt_tree_text(self->tree, name));
    return true;
}

static bool merge_rows(merging *self, pt_id_list shape_rows, pt_error *err)
{
    const pt_path_list *rows = &self->tree->rows;
    pt_trie trie = {0};
    bool ok = (pt_trie_start(&trie, &self->rows, rows->items[PT_ROOT].name) &&
               count_row(self, PT_ROOT, rows->items[PT_ROOT].name)) ||
              pt_fail_memory(err);
    for (pt_row row = 1, next_shape = 0; ok && row < rows->count; row++) {
        const pt_path_entry entry = rows->items[row];
        const bool is_shape = next_shape < shape_rows.count && shape_rows.items[next_shape] == row;
        const pt_row merged = pt_trie_child(&trie, &self->rows, self->merged_of_row[entry.parent],
                                            is_shape ? entry.name : pattern_of(self, entry.name));
        next_shape += is_shape;
        self->merged_of_row[row] = merged;
        ok = ((merged && count_row(self, merged, entry.name)) || pt_fail_memory(err)) &&
             pt_progress_tick(self->tree->options.progress, "grouping", row, rows->count, err);
    }
    pt_trie_free(&trie);
    return ok;
}

static bool tick(const merging *self, size_t done, size_t total, pt_error *err)
{
    return pt_progress_tick(self->tree->options.progress, "grouping", done, total, err);
}

/* `in_run` is by merged row, and starts false. */
static bool group_if_many(const merging *self, bool *in_run, pt_error *err)
{
    const pt_profile *profile = self->tree->profile;
    bool any = false;
    for (pt_row row = 1; row < self->rows.count; row++) {
        const pt_row parent = self->rows.items[row].parent;
        in_run[row] = in_run[parent] ||
                      self->about.items[row].rows / self->about.items[parent].rows >= MANY_SIBLINGS;
        any |= in_run[row];
    }
    double whole = 0, repeated = 0;
    for (pt_node_id node = 0; any && node < profile->nodes.count; node++) {
        const pt_row row = self->tree->row_of_node[node];
        pt_values values;
        if (!tick(self, node, profile->nodes.count, err))
            return false;
        pt_node_values(profile, node, pt_selection_default(profile), true, &values);
        const double cost = (double)pt_or_zero(pt_values_get(&values, profile->default_metric));
        whole += cost;
        repeated += row != PT_NO_ROW && in_run[self->merged_of_row[row]] ? cost : 0;
    }
    if (any && repeated * 100 >= whole * MANY_SIBLINGS_PERCENT)
        self->tree->options.grouping |= PT_GROUP_REPEATS;
    return true;
}

/* Gives the tree the merged rows, and keeps those that it had as their members. */
static bool adopt(merging *self, pt_error *err)
{
    pt_tree *tree = self->tree;
    const size_t node_count = tree->profile->nodes.count;
    pt_unmerged *members = &tree->unmerged;
    for (pt_row row = 1; row < tree->rows.count; row++)
        if (!tick(self, row, tree->rows.count, err) ||
            !(count_name(self, self->merged_of_row[row], tree->rows.items[row].name) ||
              pt_fail_memory(err)))
            return false;
    pt_row *row_of_node = pt_zeroed(node_count, sizeof *row_of_node);
    *members = (pt_unmerged){tree->rows, tree->row_of_node, self->merged_of_row,
                             pt_zeroed(self->rows.count, sizeof(uint32_t))};
    tree->rows = self->rows;
    tree->row_of_node = row_of_node;
    self->rows = (pt_path_list){0};
    self->merged_of_row = NULL;
    if (!row_of_node || !members->counts)
        return pt_fail_memory(err);
    for (size_t node = 0; node < node_count; node++) {
        const pt_row row = members->row_of_node[node];
        row_of_node[node] = row == PT_NO_ROW ? row : members->merged_of_row[row];
    }
    for (pt_row row = 0; row < tree->rows.count; row++) {
        const merged_row *about = &self->about.items[row];
        pt_str name = about->first_name;
        if (about->names > 1) {
            write_pattern(&self->text, pt_tree_text(tree, name), about->varying, about->names);
            name = pt_tree_add_name(tree, pt_buffer_bytes(&self->text));
        }
        tree->rows.items[row].name = name;
        members->counts[row] = about->names;
    }
    return true;
}

/* Settles whether the tree is grouped by repeats. */
static bool decide(const merging *self, pt_error *err)
{
    if (self->tree->options.grouping & PT_GROUP_REPEATS)
        return true;
    bool *in_run = pt_zeroed(self->rows.count, sizeof *in_run);
    const bool ok = in_run ? group_if_many(self, in_run, err) : pt_fail_memory(err);
    free(in_run);
    return ok;
}

bool pt_tree_merge_repeats(pt_tree *tree, pt_id_list shape_rows, pt_error *err)
{
    merging self = {.tree = tree,
                    .pattern_of_name = pt_zeroed(pt_tree_name_count(tree), sizeof(pt_str)),
                    .merged_of_row = pt_zeroed(tree->rows.count, sizeof(pt_row))};
    bool ok = (self.pattern_of_name && self.merged_of_row) || pt_fail_memory(err);
    if (ok)
        keep_kernels_apart(&self);
    ok = ok && merge_rows(&self, shape_rows, err) && decide(&self, err) &&
         (!(tree->options.grouping & PT_GROUP_REPEATS) || adopt(&self, err)) &&
         pt_buffer_check(&self.text, err);
    free(self.pattern_of_name);
    free(self.rows.items);
    free(self.about.items);
    free(self.merged_of_row);
    pt_map_free(&self.further_names);
    pt_buffer_free(&self.text);
    return ok;
}

uint32_t pt_tree_member_count(const pt_tree *tree, pt_row row)
{
    return tree->unmerged.counts ? tree->unmerged.counts[row] : 1;
}
