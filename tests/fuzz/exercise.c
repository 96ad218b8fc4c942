#include "tests/fuzz/exercise.h"

#include "core/advise/advise.h"
#include "core/base/utf8.h"
#include "core/read/load.h"
#include "core/view/diff.h"
#include "core/write/export.h"
#include "core/write/report.h"
#include "core/write/summary.h"

#include <stdio.h>

/* A whole inverted tree has a row for each end of each stack, so a chain costs its square. */
enum { MOST_INVERTED_PATHS = 1000 };

static pt_error err;

void abort_on_broken(const char *promise)
{
    fprintf(stderr, "broken: %s (last message: %s)\n", promise, err.message);
    abort();
}

static pt_tree *counted(const pt_profile *profile, pt_tree_options options, pt_selection selection)
{
    pt_tree *tree = pt_tree_build(profile, &options, &err);
    insist(tree && pt_tree_count(tree, selection, NULL, (pt_progress){0}, &err), "a view builds");
    return tree;
}

/* Once a sum saturates, the order of adding shows. */
static pt_metric_set far_from_saturating(const pt_tree *tree)
{
    const pt_profile *profile = pt_tree_profile(tree);
    const int64_t limit = INT64_MAX / (int64_t)(profile->nodes.count + 1);
    pt_metric_set safe = pt_tree_metrics(tree);
    for (pt_node_id node = 0; node < profile->nodes.count; node++) {
        pt_values values;
        pt_tree_node_values(tree, node, &values);
        for (pt_metric_set rest = values.known; rest;) {
            const pt_metric metric = pt_metric_take(&rest);
            if (values.of[metric] > limit || values.of[metric] < -limit)
                safe &= ~PT_METRIC_BIT(metric);
        }
    }
    return safe;
}

static void write_report(const pt_tree *tree, uint32_t *choice)
{
    static pt_report_writer *const writers[] = {pt_write_json, pt_write_table, pt_write_csv,
                                                pt_write_folded_report};
    const pt_query query = {.sort.metric = pt_tree_profile(tree)->default_metric};
    const pt_report_options options = {.most_depth = 100};
    pt_listing *listing = pt_listing_new(tree, &err);
    pt_output out = {0};
    insist(listing && pt_listing_query(listing, &query, (pt_progress){0}, &err) &&
               writers[pick(choice, PT_COUNT(writers))](listing, &options, &out, &err),
           "a report is written");
    insist(pt_utf8_is_valid(pt_buffer_bytes(&out.buffer)) &&
               !pt_bytes_find(pt_buffer_bytes(&out.buffer), "\x1B"),
           "a report is harmless UTF-8");
    pt_buffer_free(&out.buffer);
    pt_listing_free(listing);
}

pt_profile *read_back(pt_output *out, pt_build_options options)
{
    insist(pt_output_close(out, true, &err), "an export is completed");
    const pt_input input = {.path = "export", .bytes = pt_buffer_bytes(&out->buffer)};
    pt_profile *profile = pt_load(&input, 1, &(pt_load_options){.build = options}, &err);
    pt_buffer_free(&out->buffer);
    return profile;
}

static void export_pprof(const pt_tree *tree, pt_metric_set safe)
{
    const pt_metric metric = pt_tree_profile(tree)->default_metric;
    pt_output out = {0};
    insist(pt_write_pprof(&(pt_export_request){tree, PT_ROOT, .metric = metric}, &out, &err),
           "pprof is written");
    pt_profile *profile = read_back(&out, (pt_build_options){0});
    /* Odd names of a file's own metrics can become equal once they are made harmless. */
    if (pt_tree_profile(tree)->metric_count == PT_BUILTIN_METRICS) {
        insist(profile != NULL, "our own pprof is read");
        pt_tree *again = counted(profile, (pt_tree_options){0}, pt_selection_default(profile));
        insist(!(safe & PT_METRIC_BIT(metric)) ||
                   pt_or_zero(pt_tree_total(again, PT_ROOT, metric)) ==
                       pt_or_zero(pt_tree_total(tree, PT_ROOT, metric)),
               "an export sums to its row");
        pt_tree_free(again);
    }
    pt_profile_free(profile);
}

static void export_timeline(const pt_tree *tree)
{
    pt_output out = {0};
    if (pt_write_timeline(&(pt_export_request){tree, PT_ROOT, .metric = PT_TIME}, &out, &err))
        insist(pt_utf8_is_valid(pt_buffer_bytes(&out.buffer)), "a timeline is UTF-8");
    pt_buffer_free(&out.buffer);
}

static void export_page(const pt_tree *tree)
{
    const pt_export_request request = {tree, PT_ROOT,
                                       .metric = pt_tree_profile(tree)->default_metric};
    pt_output out = {0};
    insist(pt_write_html(&request, &out, &err), "a page is written");
    insist(pt_utf8_is_valid(pt_buffer_bytes(&out.buffer)), "a page is UTF-8");
    pt_buffer_free(&out.buffer);
}

static void compare_with_itself(const pt_tree *tree, uint32_t *choice)
{
    pt_tree *diff = pt_tree_diff(tree, tree, (pt_progress){0}, &err);
    for (pt_metric metric = 0; diff && metric < PT_BUILTIN_METRICS; metric++)
        insist(pt_or_zero(pt_tree_total(diff, PT_ROOT, metric)) == 0,
               "nothing differs from itself");
    if (diff)
        write_report(diff, choice);
    pt_tree_free(diff);
}

static void break_down(const pt_tree *tree, uint32_t *choice)
{
    const pt_profile *profile = pt_tree_profile(tree);
    const pt_row row = pick(choice, (uint32_t)pt_tree_size(tree));
    int64_t *values =
        pt_zeroed(profile->step_numbers.count + profile->ranks.count + 1, sizeof *values);
    insist(values != NULL, "there is memory");
    pt_tree_by_step(tree, row, profile->default_metric, values);
    pt_tree_by_rank(tree, row, profile->default_metric, values);
    free(values);
}

static void summarise(const pt_tree *tree)
{
    pt_summary summary;
    pt_buffer text = {0};
    insist(pt_summarise(pt_tree_profile(tree), pt_tree_selection(tree), NULL, &summary,
                        (pt_progress){0}, &err),
           "a summary is made");
    pt_write_summary_table(&summary, false, &text);
    pt_write_summary_json(&summary, &text);
    pt_buffer_free(&text);
    pt_summary_free(&summary);
}

static void use_tree(const pt_tree *tree, pt_metric_set safe, uint32_t *choice)
{
    pt_advice advice = {0};
    switch (pick(choice, 6)) {
    case 0:
        export_pprof(tree, safe);
        break;
    case 1:
        export_timeline(tree);
        export_page(tree);
        break;
    case 2:
        compare_with_itself(tree, choice);
        break;
    case 3:
        insist(pt_advise(pt_tree_profile(tree), pt_tree_selection(tree),
                         pt_tree_options_of(tree)->grouping, &advice, (pt_progress){0}, &err),
               "advice is given");
        pt_advice_free(&advice);
        summarise(tree);
        break;
    case 4:
        break_down(tree, choice);
        break;
    default:
        write_report(tree, choice);
    }
}

void exercise_profile(const pt_profile *profile, uint32_t choice)
{
    const pt_selection selection = {(pt_steps_mode)pick(&choice, 3),
                                    profile->steps.count ? profile->steps.items[0].number : 0,
                                    PT_ALL_RANKS};
    pt_tree_options options = {.invert = pick(&choice, 4) == 0, .hide_library = pick(&choice, 2)};
    options.invert &= profile->paths.count <= MOST_INVERTED_PATHS;
    const pt_view used = (pt_view)pick(&choice, PT_VIEW_COUNT);
    pt_tree *reference = counted(profile, (pt_tree_options){.view = PT_VIEW_DEVICE}, selection);
    const pt_metric_set safe = far_from_saturating(reference);
    for (options.view = 0; options.view < PT_VIEW_COUNT; options.view++) {
        pt_tree *tree = counted(profile, options, selection);
        pt_metric_set rest =
            profile->rules == PT_RULES_CORRECT ? safe & ~PT_METRIC_BIT(PT_CALLS) : 0;
        while (rest) {
            const pt_metric metric = pt_metric_take(&rest);
            insist(pt_tree_total(tree, PT_ROOT, metric) ==
                       pt_tree_total(reference, PT_ROOT, metric),
                   "every view has one root total");
        }
        if (options.view == used)
            use_tree(tree, safe, &choice);
        pt_tree_free(tree);
    }
    pt_tree_free(reference);
    if (profile->rules == PT_RULES_TFPROF && profile->tensorflow)
        exercise_tfprof(profile, choice);
}
