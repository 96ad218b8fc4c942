/* Runs a command, and sends its answer where -output says. */
#include "core/tfprof/tfprof.h"

#include "core/tfprof/advice.h"
#include "core/tfprof/code_pprof.h"
#include "core/tfprof/query.h"
#include "core/tfprof/result_proto.h"
#include "core/tfprof/table.h"
#include "core/tfprof/timeline.h"
#include "core/write/destination.h"

#include <inttypes.h>

static const char *const command_names[PT_TFPROF_COMMANDS] = {
    [PT_TFPROF_SCOPE] = "scope", [PT_TFPROF_GRAPH] = "graph",   [PT_TFPROF_OP] = "op",
    [PT_TFPROF_CODE] = "code",   [PT_TFPROF_ADVISE] = "advise",
};

const char *pt_tfprof_command_name(pt_tfprof_command command)
{
    return command_names[command];
}

bool pt_tfprof_command_from_name(pt_bytes name, pt_tfprof_command *command)
{
    for (pt_tfprof_command candidate = 0; candidate < PT_TFPROF_COMMANDS; candidate++) {
        if (pt_bytes_is(name, command_names[candidate])) {
            *command = candidate;
            return true;
        }
    }
    return false;
}

bool pt_tfprof_accepts(const pt_profile *profile, pt_error *err)
{
    return (profile->tensorflow && profile->rules == PT_RULES_TFPROF) ||
           pt_fail(err, PT_BAD_INPUT,
                   "tfprof's commands and messages need a TensorFlow graph or its run data, and "
                   "this is of another kind (%s); use `proftree report`, which reads every kind",
                   profile->format);
}

static bool asks_for_schedule(pt_tfprof_command command, const pt_tfprof_options *options)
{
    return command == PT_TFPROF_GRAPH && options->output == PT_TFPROF_TO_TIMELINE;
}

pt_tf_detail pt_tfprof_detail_for(pt_tfprof_command command, const pt_tfprof_options *options)
{
    return asks_for_schedule(command, options) ? PT_TF_FOR_TIMELINES : PT_TF_FOR_TABLES;
}

static bool check_request(const pt_profile *profile, pt_tfprof_command command,
                          const pt_tfprof_options *options, pt_error *err)
{
    const pt_tf_model *model = profile->tensorflow;
    const bool wants_timeline = options->output == PT_TFPROF_TO_TIMELINE;
    pt_tfprof_field metric;
    if (options->output == PT_TFPROF_TO_PPROF && command != PT_TFPROF_CODE)
        return pt_fail(err, PT_BAD_USAGE,
                       "only the code command has -output pprof; `proftree export` writes pprof "
                       "for any view");
    if (options->output == PT_TFPROF_TO_PPROF && !pt_tfprof_pprof_metric(options, &metric, err))
        return false;
    if (wants_timeline && (command == PT_TFPROF_OP || command == PT_TFPROF_ADVISE))
        return pt_fail(err, PT_BAD_USAGE, "%s has no -output timeline; use graph, scope or code",
                       command_names[command]);
    if (asks_for_schedule(command, options) && model->steps.count == 0)
        return pt_fail(err, PT_BAD_INPUT,
                       "a timeline needs run data, and there is none; add a RunMetadata file");
    if (command == PT_TFPROF_CODE && !model->has_trace)
        return pt_fail(
            err, PT_BAD_INPUT,
            "No code trace information; add an op log (tfprof_log) that has call stacks");
    return true;
}

static void add_notices(pt_buffer *notices, const pt_tf_model *model, pt_tfprof_command command,
                        const pt_tfprof_options *options)
{
    if (model->misses_accelerator_stream && command != PT_TFPROF_ADVISE)
        pt_buffer_text(notices, "the run data has a GPU but no stream:all records, so accelerator "
                                "times are missing; put libcupti on LD_LIBRARY_PATH and record "
                                "again\n");
    if (model->unaccounted_gradients > 0 && command == PT_TFPROF_CODE)
        pt_buffer_format(notices, "%" PRIu32 " gradient nodes not accounted\n",
                         model->unaccounted_gradients);
    if (pt_tfprof_selects(options, PT_TFPROF_TENSOR_VALUE) && model->tensors.count == 0)
        pt_buffer_text(notices, "tensor_value shows nothing without a checkpoint; name one with "
                                "--checkpoint_path\n");
}

/* tfprof replaced whatever was there, and scripts count on that for their own results. */
static bool open_outfile(pt_output *out, const pt_profile *profile, const char *path, pt_error *err)
{
    if (!pt_check_not_an_input(profile, path, err))
        return false;
    const pt_occupant found = pt_occupant_of(path);
    if (found.kind != PT_OCCUPANT_KNOWN)
        return pt_open_destination(out, path, profile, NULL, err);
    pt_fail(err, PT_WRITE_FAILED, "this is %s, which -output never replaces; choose another name",
            found.what);
    pt_error_prefix(err, path);
    return false;
}

typedef bool view_writer(const pt_tfprof_view *view, pt_output *out, pt_error *err);

static bool save_view(const pt_tfprof_view *view, view_writer *write, const char *path,
                      pt_error *err)
{
    pt_output out;
    return open_outfile(&out, view->profile, path, err) &&
           pt_output_close(&out, write(view, &out, err), err);
}

static bool save_timeline(const pt_tfprof_view *view, pt_buffer *notices, pt_error *err)
{
    pt_buffer path = {0};
    pt_buffer_format(&path, "%s_%" PRId64, view->options->outfile, view->options->step);
    view_writer *write =
        view->command == PT_TFPROF_GRAPH ? pt_tfprof_write_schedule : pt_tfprof_write_icicle;
    const bool ok =
        pt_buffer_check(&path, err) && save_view(view, write, pt_buffer_string(&path), err);
    if (ok && notices)
        pt_buffer_format(notices, "Timeline file is written to %s\n", pt_buffer_string(&path));
    pt_buffer_free(&path);
    return ok;
}

/* Real times belong to one step, so in place of the mean each step is queried and saved. */
static bool save_every_step(const pt_profile *profile, pt_tfprof_options options,
                            pt_buffer *notices, pt_error *err)
{
    const pt_tf_model *model = profile->tensorflow;
    bool ok = true;
    for (size_t i = 0; ok && i < model->steps.count; i++) {
        options.step = model->steps.items[i];
        pt_tfprof_view view;
        ok = pt_tfprof_view_build(&view, profile, PT_TFPROF_GRAPH, &options, err) &&
             save_timeline(&view, notices, err);
        pt_tfprof_view_free(&view);
    }
    return ok;
}

static bool send_view(const pt_tfprof_view *view, pt_tfprof_answer answer, pt_error *err)
{
    const pt_tfprof_options *options = view->options;
    switch (options->output) {
    case PT_TFPROF_TO_STDOUT:
        return !answer.text || pt_tfprof_write_table(view, answer.text, err);
    case PT_TFPROF_TO_FILE:
        return save_view(view, pt_tfprof_write_table, options->outfile, err);
    case PT_TFPROF_TO_PPROF:
        return save_view(view, pt_tfprof_write_pprof, options->outfile, err);
    case PT_TFPROF_TO_PROTO:
        return save_view(view, pt_tfprof_write_result, options->outfile, err);
    case PT_TFPROF_TO_TIMELINE:
        return save_timeline(view, answer.notices, err);
    case PT_TFPROF_TO_NONE:
        break;
    }
    return true;
}

static bool run_view(const pt_profile *profile, pt_tfprof_command command,
                     const pt_tfprof_options *options, pt_tfprof_answer answer, pt_error *err)
{
    const bool is_each_step = asks_for_schedule(command, options) && options->step < 0;
    if (is_each_step && !save_every_step(profile, *options, answer.notices, err))
        return false;
    if (is_each_step && !answer.proto)
        return true;
    pt_tfprof_view view;
    bool ok = pt_tfprof_view_build(&view, profile, command, options, err) &&
              (is_each_step || send_view(&view, answer, err));
    if (ok && answer.proto) {
        pt_output collected = {.buffer = *answer.proto};
        ok = pt_tfprof_write_result(&view, &collected, err);
        *answer.proto = collected.buffer;
    }
    pt_tfprof_view_free(&view);
    return ok;
}

static bool send_advice(const pt_profile *profile, const pt_tfprof_advice *advice,
                        const pt_tfprof_options *options, pt_output *text, pt_error *err)
{
    if (options->output == PT_TFPROF_TO_STDOUT && text) {
        pt_tfprof_add_advice_text(&text->buffer, advice);
        return pt_output_drain(text, err);
    }
    if (options->output < PT_TFPROF_TO_FILE)
        return true;
    pt_output out;
    if (!open_outfile(&out, profile, options->outfile, err))
        return false;
    if (options->output == PT_TFPROF_TO_PROTO)
        pt_tfprof_encode_advice(&out.buffer, advice);
    else
        pt_tfprof_add_advice_text(&out.buffer, advice);
    return pt_output_close(&out, true, err);
}

static bool run_advise(const pt_profile *profile, const pt_tfprof_options *options,
                       pt_tfprof_answer answer, pt_error *err)
{
    pt_tfprof_advice advice = {0};
    bool ok = pt_tfprof_advise(profile, &advice, err) &&
              send_advice(profile, &advice, options, answer.text, err);
    if (ok && answer.proto) {
        pt_tfprof_encode_advice(answer.proto, &advice);
        ok = pt_buffer_check(answer.proto, err);
    }
    pt_tfprof_advice_free(&advice);
    return ok;
}

bool pt_tfprof_run(const pt_profile *profile, pt_tfprof_command command,
                   const pt_tfprof_options *options, pt_tfprof_answer answer, pt_error *err)
{
    if (!pt_tfprof_accepts(profile, err) || !check_request(profile, command, options, err))
        return false;
    if (answer.notices)
        add_notices(answer.notices, profile->tensorflow, command, options);
    const bool ok = command == PT_TFPROF_ADVISE ? run_advise(profile, options, answer, err)
                                                : run_view(profile, command, options, answer, err);
    return ok && (!answer.notices || pt_buffer_check(answer.notices, err));
}
