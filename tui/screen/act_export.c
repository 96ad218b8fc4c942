/* Taking the cursor's subtree away: to a file, or to the clipboard. */
#include "core/write/export.h"
#include "core/write/report.h"
#include "tui/screen/actions.h"
#include "tui/screen/canvas.h"
#include "tui/screen/figures.h"
#include "tui/screen/terminal.h"

#include <stdio.h>
#include <sys/stat.h>

enum {
    MOST_STEM_BYTES = 40,
    ROWS_WORTH_ANNOUNCING = 20000,
    MOST_COPIED_ROWS = 400,
    MOST_COPIED_LEVELS = 64,
    MOST_COPIED_BYTES = 64 * 1024, /* many terminals drop a longer request */
};

static bool is_plain(char c)
{
    return c == '_' || (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

static void add_for_shell(pt_buffer *into, const char *path)
{
    bool needs_quotes = false;
    for (const char *at = path; *at; at++)
        needs_quotes |= !is_plain(*at) && !strchr("-./", *at);
    pt_buffer_text(into, needs_quotes ? "'" : "");
    pt_buffer_text(into, *path == '-' ? "./" : "");
    for (const char *at = path; *at; at++)
        pt_buffer_add(into, *at == '\'' ? pt_bytes_of("'\\''") : (pt_bytes){at, 1});
    pt_buffer_text(into, needs_quotes ? "'" : "");
}

static void report_export(struct explorer *explorer, const char *path, pt_exporter *exporter)
{
    const pt_tree *tree = explorer->outline->tree;
    const pt_metric metric = explorer_metric(explorer);
    pt_error err;
    pt_buffer text = {0};
    pt_buffer_format(
        &text, "Wrote %s, with %s %s.", path, explorer_profile(explorer)->metrics[metric].name,
        tree_figure(tree, metric, pt_tree_total(tree, explorer->outline->cursor, metric)).text);
    if (exporter == pt_write_pprof) {
        pt_buffer_text(&text, " To open it:\n  go tool pprof -http=: ");
        add_for_shell(&text, path);
        pt_buffer_text(&text, "\n  pprof -top ");
        add_for_shell(&text, path);
    }
    if (pt_buffer_check(&text, &err))
        explorer_say(explorer, ROLE_TEXT, "%s", pt_buffer_string(&text));
    else
        explorer_complain(explorer, &err);
    pt_buffer_free(&text);
}

static pt_exporter *exporter_for(const char *path)
{
    if (pt_bytes_ends(pt_bytes_of(path), ".folded"))
        return pt_write_folded;
    return pt_bytes_ends(pt_bytes_of(path), ".json") ? pt_write_timeline : pt_write_pprof;
}

static bool write_export(struct explorer *explorer, const char *path)
{
    pt_error err;
    pt_exporter *exporter = exporter_for(path);
    if (exporter == pt_write_timeline && explorer->base) {
        explorer_say(explorer, ROLE_ERROR, "A diff has no timeline; end the name in .pb.gz");
        return false;
    }
    if (exporter == pt_write_timeline && !prepare_timeline(explorer))
        return false;
    const struct outline *outline = explorer->outline;
    if (pt_tree_subtree(outline->tree, outline->cursor).count > ROWS_WORTH_ANNOUNCING)
        meter_announce("writing");
    if (!pt_export(exporter, outline->tree, outline->cursor, explorer_metric(explorer), path, &err))
        return explorer_complain(explorer, &err);
    report_export(explorer, path, exporter);
    return true;
}

static bool accept_overwriting(struct explorer *explorer, const char *path)
{
    write_export(explorer, path);
    return true;
}

static bool spares_inputs(const struct explorer *explorer, const char *path, pt_error *err)
{
    return pt_check_not_an_input(explorer_profile(explorer), path, err) &&
           (!explorer->base || pt_check_not_an_input(explorer->base->profile, path, err));
}

static bool accept_path(struct explorer *explorer, const char *typed)
{
    static const struct question overwrite = {"Overwrite it? (y/n) ", .topic = TOPIC_PATH,
                                              .is_yes_or_no = true, .accept = accept_overwriting};
    pt_error err;
    char path[LINE_BYTES];
    struct stat about;
    if (!*typed)
        return true;
    if (!expand_path(explorer, typed, path))
        return false;
    const bool exists = stat(path, &about) == 0;
    /* Standard output is the screen, and a pipe with no reader would freeze it. */
    if (strcmp(path, "-") == 0 || (exists && !S_ISREG(about.st_mode))) {
        explorer_say(explorer, ROLE_ERROR, "%s: not a regular file; name one", path);
        return false;
    }
    if (!spares_inputs(explorer, path, &err))
        return explorer_complain(explorer, &err);
    if (!exists)
        return write_export(explorer, path);
    explorer_say(explorer, ROLE_WARNING, "%s exists.", path);
    explorer_ask(explorer, &overwrite, path);
    return true;
}

/* The plain bytes of `name`, with a dash for each run of others. */
static void make_stem(pt_bytes name, char stem[MOST_STEM_BYTES + 1])
{
    size_t size = 0;
    for (size_t i = 0; i < name.size && size + 1 < MOST_STEM_BYTES; i++) {
        if (!is_plain(name.data[i]))
            continue;
        if (size && !is_plain(name.data[i - 1]))
            stem[size++] = '-';
        stem[size++] = name.data[i];
    }
    stem[size] = '\0';
}

void ask_export(struct explorer *explorer)
{
    static const struct question question = {
        "export to: ", "pprof, or by the name's ending: .folded for stacks, .json for a timeline",
        TOPIC_PATH, .accept = accept_path};
    const struct outline *outline = explorer->outline;
    char stem[MOST_STEM_BYTES + 1], proposal[MOST_STEM_BYTES + 32];
    pt_error clash;
    make_stem(pt_tree_name(outline->tree, outline->cursor), stem);
    snprintf(proposal, sizeof proposal, "%s.pb.gz", *stem ? stem : "row");
    for (int copy = 2; copy < 100 && !spares_inputs(explorer, proposal, &clash); copy++)
        snprintf(proposal, sizeof proposal, "%s-%d.pb.gz", *stem ? stem : "row", copy);
    explorer_ask(explorer, &question, proposal);
}

/* ---- The clipboard */

/* The most levels, at least one, whose rows fit a clipboard; UINT32_MAX if all do. */
static uint32_t levels_to_copy(const pt_tree *tree, pt_row row)
{
    size_t rows_at[MOST_COPIED_LEVELS + 1] = {0}, rows = 0;
    const pt_id_list subtree = pt_tree_subtree(tree, row);
    for (size_t i = 0; i < subtree.count; i++) {
        const uint32_t level = pt_tree_depth(tree, subtree.items[i]) - pt_tree_depth(tree, row);
        rows_at[pt_min(level, MOST_COPIED_LEVELS)] += pt_tree_is_present(tree, subtree.items[i]);
    }
    for (uint32_t level = 0; level <= MOST_COPIED_LEVELS; level++) {
        rows += rows_at[level];
        if (rows > MOST_COPIED_ROWS)
            return level > 1 ? level - 1 : 1;
    }
    return UINT32_MAX;
}

static bool write_subtree(struct explorer *explorer, uint32_t levels, pt_output *out, pt_error *err)
{
    const struct outline *outline = explorer->outline;
    const pt_report_options options = {outline->cursor, levels, canvas_is_ascii()};
    pt_query query = *pt_listing_query_of(outline->listing);
    query.root = outline->cursor;
    query.top = MOST_COPIED_ROWS;
    pt_listing *listing = pt_listing_new(outline->tree, err);
    const bool ok =
        listing && pt_listing_query(listing, &query, explorer_progress(explorer), err) &&
        pt_write_table(listing, &options, out, err) && pt_buffer_check(&out->buffer, err);
    pt_listing_free(listing);
    return ok;
}

/* Shows whole lines of `text`, as many as can be copied, and returns those. */
static pt_bytes show_copy(struct page *page, pt_bytes text)
{
    size_t size = 0;
    while (size < text.size) {
        const pt_bytes line = pt_bytes_before(pt_bytes_after(text, size), '\n');
        if (size && size + line.size >= MOST_COPIED_BYTES)
            break;
        page_add(page, "", ROLE_TEXT, line);
        size += line.size + 1;
    }
    return (pt_bytes){text.data, size < text.size ? size : text.size};
}

void copy_subtree(struct explorer *explorer)
{
    pt_error err;
    pt_output out = {0};
    const uint32_t levels = levels_to_copy(explorer->outline->tree, explorer->outline->cursor);
    bool ok = write_subtree(explorer, levels, &out, &err);
    if (ok) {
        explorer->page = (struct page){.title = "Copied", .is_verbatim = true};
        const pt_bytes copied = show_copy(&explorer->page, pt_buffer_bytes(&out.buffer));
        if (levels != UINT32_MAX || copied.size < out.buffer.size)
            explorer->page.title = "Copied its top rows; e exports them all";
        ok = terminal_copy(copied, &err);
    }
    if (ok)
        explorer_say(explorer, ROLE_TEXT,
                     "If the terminal did not take it, select it here. q closes.");
    else
        explorer_complain(explorer, &err);
    pt_buffer_free(&out.buffer);
}
