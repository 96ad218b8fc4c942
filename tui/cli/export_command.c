#include "tui/cli/batch.h"
#include "tui/cli/commands.h"
#include "tui/exports.h"

#include <unistd.h>

/* Makes the load keep what the format needs. */
static bool prepare(const struct export_format *format, struct options *options, pt_error *err)
{
    if (format->is_binary && strcmp(options->output, "-") == 0 && isatty(STDOUT_FILENO))
        return pt_fail(err, PT_BAD_USAGE, "%s data is binary; give -o FILE or redirect it",
                       format->name);
    if (options->columns && format->write != pt_write_html)
        return pt_fail(err, PT_BAD_USAGE, "--columns is for an export as html, and this one is %s",
                       format->name);
    options->load.build.keep_executions = format->needs_executions;
    if (!format->needs_tensorflow)
        return true;
    options->load.build.keep_tensorflow = PT_TF_IN_FULL;
    options->load.build.rules = PT_RULES_TFPROF;
    return !(options->roots.count || options->filter || options->has_step) ||
           pt_fail(
               err, PT_BAD_USAGE,
               "a ProfileProto always holds the whole run; leave out --root, --filter and --step");
}

static bool write_export(const struct export_format *format, struct batch *batch,
                         const struct options *options, pt_error *err)
{
    pt_export_request request = batch_request(batch, batch->tree, options);
    return options_columns(options, batch->profile, &request.columns, NULL, err) &&
           pt_export(format->write, &request, options->output, (pt_progress){0}, err);
}

exit_status run_export(const struct options *options)
{
    struct options prepared = *options;
    struct batch batch = {0};
    pt_error err;
    const struct export_format *format =
        choose_export_format(options->format, options->output, false, &err);
    const bool ok = format && prepare(format, &prepared, &err) && check_output(options, &err) &&
                    batch_open(&batch, &prepared, &err) &&
                    write_export(format, &batch, options, &err);
    if (ok)
        say_tree_warnings(&batch, batch.tree);
    batch_free(&batch);
    return ok ? STATUS_DONE : say_error(&err);
}
