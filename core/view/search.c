/* Finding a row by its name. */
#include "core/view/listing.h"
#include "core/view/tree_state.h"

typedef struct {
    const pt_tree *tree;
    const bool *matches; /* by row */
    pt_row from;
    pt_progress progress;
    size_t visited;
    pt_ids found;
    size_t before; /* matches that precede `from` */
    bool is_on_match;
} searching;

/* Rows are tested in the order they were made, which is that of their names in memory. */
static bool test_names(const pt_tree *tree, const char *word, bool *matches, pt_progress progress,
                       pt_error *err)
{
    const pt_bytes sought = pt_bytes_of(word);
    for (pt_row row = 0; row < tree->rows.count; row++) {
        if (!pt_progress_tick(progress, "searching", row, 2 * tree->rows.count, err))
            return false;
        matches[row] = pt_has_word(pt_tree_name(tree, row), sought);
    }
    return true;
}

static bool note_row(void *context, pt_row row, uint32_t depth, pt_error *err)
{
    searching *self = context;
    const size_t count = self->tree->rows.count;
    (void)depth;
    if (row == self->from) {
        self->before = self->found.count;
        self->is_on_match = self->matches[row];
    }
    if (self->matches[row] && !PT_PUSH(self->found, row))
        return pt_fail_memory(err);
    return pt_progress_tick(self->progress, "searching", count + self->visited++, 2 * count, err);
}

bool pt_listing_search(pt_listing *listing, const char *word, pt_row from, bool backward,
                       pt_search_result *result, pt_progress progress, pt_error *err)
{
    const pt_tree *tree = pt_listing_tree(listing);
    bool *matches = pt_zeroed(tree->rows.count, sizeof *matches);
    searching self = {.tree = tree, .matches = matches, .from = from, .progress = progress};
    const bool ok = (matches || pt_fail_memory(err)) &&
                    test_names(tree, word, matches, progress, err) &&
                    pt_listing_walk(listing, pt_listing_query_of(listing)->root, UINT32_MAX,
                                    note_row, &self, err);
    const size_t count = ok ? self.found.count : 0;
    *result = (pt_search_result){.row = PT_NO_ROW, .count = count};
    if (count) {
        const size_t index =
            (backward ? self.before + count - 1 : self.before + self.is_on_match) % count;
        result->row = self.found.items[index];
        result->number = index + 1;
    }
    free(matches);
    free(self.found.items);
    return ok;
}
