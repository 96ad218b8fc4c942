/* Reads a run's files in the order that they depend on each other. */
#include "core/read/tensorflow/tensorflow.h"

#include "core/base/sort.h"
#include "core/read/tensorflow/count/as_tfprof.h"
#include "core/read/tensorflow/count/correct.h"
#include "core/read/tensorflow/count/step.h"
#include "core/read/tensorflow/files/files.h"
#include "core/read/tensorflow/ops/flops.h"
#include "core/read/tensorflow/sniff.h"
#include "core/read/tensorflow/step_names.h"

typedef enum { GRAPHS, OP_LOGS, CHECKPOINTS, STEPS, PHASE_COUNT } phase;

typedef struct {
    pt_input input;
    pt_source *source; /* the caller's, until it has been read */
    int64_t step, part;
    bool has_step, is_superseded;
    pt_buffer contents; /* of a pipe that must be read twice */
} job;

static bool is(const job *file, const pt_reader *reader)
{
    return file->input.reader == reader;
}

static const struct format {
    const pt_reader *reader;
    phase phase;
    const ProtobufCMessageDescriptor *type;            /* NULL if the file is no single message */
    bool (*read)(pt_tf_run *run, pt_tf_message *file); /* NULL if it needs more than that */
} formats[] = {
    {&pt_reader_graph_def, GRAPHS, &pt_tf__graph_def__descriptor, pt_tf_read_graph},
    {&pt_reader_meta_graph, GRAPHS, &pt_tf__meta_graph__descriptor, pt_tf_read_meta_graph},
    {&pt_reader_saved_model, GRAPHS, &pt_tf__saved_model__descriptor, pt_tf_read_saved_model},
    {&pt_reader_profile_proto, GRAPHS, &pt_tf__profile__descriptor, pt_tf_read_profile},
    {&pt_reader_events, GRAPHS, NULL, NULL},
    {&pt_reader_op_log, OP_LOGS, &pt_tf__op_log__descriptor, pt_tf_read_op_log},
    {&pt_reader_checkpoint_index, CHECKPOINTS, NULL, NULL},
    {&pt_reader_checkpoint_pointer, CHECKPOINTS, &pt_tf__checkpoint_state__descriptor, NULL},
    {&pt_reader_run_metadata, STEPS, &pt_tf__run_metadata__descriptor, NULL},
};

static const struct format *format_of(const job *file)
{
    size_t i = 0;
    while (i + 1 < PT_COUNT(formats) && !is(file, formats[i].reader))
        i++;
    return &formats[i];
}

static bool has_part_in(const job *file, phase which)
{
    return !file->is_superseded &&
           (which == format_of(file)->phase || (which == STEPS && is(file, &pt_reader_events)));
}

/* Files without a number become the steps that no other file has, in the order given. */
static bool number_steps(job *files, size_t count)
{
    pt_map taken = {0};
    bool ok = true;
    for (size_t i = 0; i < count; i++) {
        if (!files[i].has_step)
            files[i].has_step =
                pt_tf_step_in_name(files[i].input.path, &files[i].step, &files[i].part);
        if (files[i].has_step && is(&files[i], &pt_reader_run_metadata))
            ok = ok && pt_map_put(&taken, (uint64_t)files[i].step, true);
    }
    int64_t next = 0;
    for (size_t i = 0; i < count; i++) {
        if (files[i].has_step)
            continue;
        while (pt_map_get(&taken, (uint64_t)next))
            next++;
        files[i].step = is(&files[i], &pt_reader_run_metadata) ? next++ : 0;
    }
    pt_map_free(&taken);
    return ok;
}

static int compare_steps(const void *context, uint32_t a, uint32_t b)
{
    const job *files = context;
    const int order = pt_order(files[a].step, files[b].step);
    return order ? order : pt_order(files[a].part, files[b].part);
}

/* A saved profile holds the graph, the op log and every step so far: nothing may be added to it. */
static void prefer_saved_profile(pt_tf_run *run, job *files, size_t count)
{
    const job *latest = NULL;
    for (const job *file = files; file < files + count; file++)
        if (is(file, &pt_reader_profile_proto) && (!latest || file->step >= latest->step))
            latest = file;
    uint64_t superseded = 0;
    for (job *file = files; latest && file < files + count; file++) {
        file->is_superseded =
            file != latest && !has_part_in(file, CHECKPOINTS) && !has_part_in(file, OP_LOGS);
        superseded += file->is_superseded;
    }
    if (latest)
        pt_builder_warn(
            run->builder, superseded,
            "of the files went unread, because the saved profile %s holds the whole run",
            pt_bytes_after_last(pt_bytes_of(latest->input.path), '/').data);
}

static const ProtobufCMessageDescriptor *type_of(const job *file, pt_source *source)
{
    pt_source_need(source, PT_HEAD_SIZE);
    const bool is_bare =
        is(file, &pt_reader_run_metadata) &&
        pt_tf_kind_of((pt_head){pt_source_window(source), false}) == PT_TF_STEP_STATS;
    return is_bare ? &pt_tf__step_stats__descriptor : format_of(file)->type;
}

static bool read_message(pt_tf_run *run, const job *file, pt_source *source, pt_error *err)
{
    /* An op log is final for tfprof's command, while its API works out the flops that one lacks. */
    run->has_logged_flops |= is(file, &pt_reader_op_log) && !file->input.lacks_flops;
    pt_tf_parser parser;
    pt_tf_message message = pt_tf_message_open(&parser, source, type_of(file, source),
                                               pt_tf_keeps(run, PT_TF_IN_FULL), err);
    bool ok;
    if (is(file, &pt_reader_run_metadata))
        ok = pt_tf_read_run_data(run, &message, file->step);
    else if (is(file, &pt_reader_checkpoint_pointer))
        ok = pt_tf_read_checkpoint_pointer(run, &message, file->input.path);
    else
        ok = format_of(file)->read(run, &message);
    pt_buffer_free(&parser.scratch);
    return ok;
}

static bool read_source(pt_tf_run *run, const job *file, pt_source *source, phase which,
                        pt_error *err)
{
    pt_source_watch(source, run->options.progress);
    if (is(file, &pt_reader_events))
        return which == GRAPHS ? pt_tf_read_event_graphs(run, source, err)
                               : pt_tf_read_event_steps(run, source, err);
    if (is(file, &pt_reader_checkpoint_index))
        return pt_tf_read_checkpoint(run, source, file->input.path, err);
    return read_message(run, file, source, err);
}

static bool hold_contents(job *file, pt_error *err)
{
    const bool ok = pt_source_read_all(file->source, &file->contents, err);
    file->input.bytes = pt_buffer_bytes(&file->contents);
    file->source = NULL;
    return ok;
}

static bool read_file(pt_tf_run *run, job *file, phase which, pt_error *err)
{
    bool ok = !file->source || !is(file, &pt_reader_events) || hold_contents(file, err);
    if (ok) {
        const pt_reader *reader;
        pt_source *source = file->source ? file->source : pt_input_open(&file->input, &reader, err);
        if (!source)
            return false;
        ok = read_source(run, file, source, which, err);
        if (source != file->source)
            pt_source_close(source);
    }
    if (!ok)
        pt_error_prefix(err, pt_input_name(&file->input));
    return ok;
}

static bool read_files(pt_tf_run *run, job *files, size_t count, pt_error *err)
{
    bool has_run_data = false;
    for (size_t i = 0; i < count; i++)
        has_run_data |= has_part_in(&files[i], STEPS);
    uint32_t *by_step =
        number_steps(files, count) ? pt_ids_in_order(count, compare_steps, files) : NULL;
    if (!by_step)
        return pt_fail_memory(err);
    bool ok = true;
    prefer_saved_profile(run, files, count);
    for (phase which = 0; ok && which < PHASE_COUNT; which++) {
        for (size_t i = 0; ok && i < count; i++) {
            job *file = &files[which == STEPS ? by_step[i] : i];
            if (has_part_in(file, which))
                ok = read_file(run, file, which, err);
        }
        if (ok && which == CHECKPOINTS)
            pt_tf_join_tensors(run, !run->has_graph && !has_run_data);
    }
    free(by_step);
    return ok && pt_tf_check_run(run, err);
}

static void say_what_lacks(const pt_tf_run *run)
{
    static const char run_data[] = "there is no run data; save the RunMetadata of a Session.run "
                                   "with trace_level=FULL_TRACE beside the graph";
    static const char memory[] = "no memory use was recorded; run with trace_level=FULL_TRACE";
    pt_profile *profile = run->profile;
    if (run->stacks.count == 0)
        profile->view_lacks[PT_VIEW_CODE] = "there are no call stacks; write an op log with "
                                            "tf.compat.v1.profiler.write_op_log(graph, folder)";
    if (!run->has_steps)
        profile->view_lacks[PT_VIEW_DEVICE] = run_data;
    for (pt_metric metric = PT_TIME; metric <= PT_AT_PEAK; metric++)
        profile->metric_lacks[metric] = !run->has_steps      ? run_data
                                        : metric >= PT_BYTES ? memory
                                                             : NULL;
    if (run->has_steps)
        profile->metric_lacks[PT_ACCEL_TIME] =
            "no kernels were recorded; on a GPU, run with trace_level=FULL_TRACE and CUPTI on the "
            "library path";
    profile->metric_lacks[PT_CALLS] = run_data;
    profile->metric_lacks[PT_PARAMS] = run->has_graph
                                           ? "the graph has no trainable variable of a known shape"
                                           : "there is no graph; save it with tf.io.write_graph";
    profile->metric_lacks[PT_FLOPS] =
        "no op has known shapes; save the graph with as_graph_def(add_shapes=True)";
}

static void drop_nodes(pt_tf_run *run)
{
    free(run->vertices.items);
    run->vertices.items = NULL;
    pt_tf_as_tfprof_free(run->as_tfprof);
    run->as_tfprof = NULL;
}

static bool finish(pt_tf_run *run, const job *first, pt_error *err)
{
    pt_profile *profile = run->profile;
    pt_tf_step_drop_records(run->step);
    if (!pt_builder_report(run->builder, "finishing"))
        return pt_tf_check_run(run, err);
    if (run->correct)
        pt_tf_correct_finish(run);
    else
        pt_tf_as_tfprof_build_profile(run);
    if (run->options.keep_tensorflow)
        pt_tf_as_tfprof_build_model(run);
    drop_nodes(run); /* the last replay may need as much room again */
    pt_builder_report(run->builder, "finishing");
    pt_tf_replay_allocations(run, &run->step->memory);
    pt_tf_report_shortfall(run);
    say_what_lacks(run);
    if (!pt_tf_check_run(run, err))
        return false;
    if (profile->nodes.count == 0 && !run->has_steps) {
        pt_fail(err, PT_BAD_INPUT, "%s",
                is(first, &pt_reader_op_log)
                    ? "an op log only describes the nodes of a graph; give the graph too"
                    : "holds neither a graph nor times; record a RunMetadata with "
                      "trace_level=FULL_TRACE, or in TensorFlow 2 use tf.profiler.experimental");
        pt_error_prefix(err, first->input.path);
        return false;
    }
    if (run->options.keep_tensorflow) {
        profile->tensorflow = run->model;
        profile->free_tensorflow = pt_tf_model_free;
        run->model = NULL;
    }
    return true;
}

static bool begin(pt_tf_run *run, pt_builder *builder)
{
    *run = (pt_tf_run){.builder = builder,
                       .profile = pt_builder_profile(builder),
                       .options = *pt_builder_options(builder)};
    run->profile->kind = PT_KIND_GRAPH;
    run->profile->rules = run->options.rules;
    run->profile->format = "TensorFlow run";
    const bool as_tfprof = run->options.rules == PT_RULES_TFPROF;
    if ((as_tfprof || run->options.keep_tensorflow) &&
        !(run->as_tfprof = calloc(1, sizeof *run->as_tfprof)))
        return false;
    if (!as_tfprof && !(run->correct = calloc(1, sizeof *run->correct)))
        return false;
    run->model = calloc(1, sizeof *run->model);
    run->step = calloc(1, sizeof *run->step);
    return run->model && run->step;
}

static void end(pt_tf_run *run)
{
    drop_nodes(run);
    free(run->vertex_of_name.items);
    free(run->edges.items);
    free(run->stacks.items);
    pt_tf_lists_free(&run->shapes);
    pt_tf_lists_free(&run->lists);
    free(run->unfinished.items);
    pt_buffer_free(&run->text);
    pt_arena_free(&run->unpacked);
    pt_tf_memo_free(&run->known_attrs);
    pt_tf_memo_free(&run->known_descriptions);
    pt_map_free(&run->moved_names);
    pt_map_free(&run->layer_of_scope);
    pt_map_free(&run->flop_rule_of_op);
    pt_tf_model_free(run->model);
    pt_tf_correct_free(run->correct);
    pt_tf_step_free(run->step);
}

bool pt_read_tensorflow(pt_builder *into, const pt_file *files, size_t count, pt_error *err)
{
    job *jobs = pt_zeroed(count, sizeof *jobs);
    if (!jobs)
        return pt_fail_memory(err);
    for (size_t i = 0; i < count; i++)
        jobs[i] = (job){.input = files[i].input,
                        .source = files[i].source,
                        .step = files[i].input.step,
                        .has_step = files[i].input.has_step};
    pt_tf_run run;
    const bool ok = (begin(&run, into) || pt_fail_memory(err)) &&
                    read_files(&run, jobs, count, err) && finish(&run, jobs, err);
    end(&run);
    for (size_t i = 0; i < count; i++)
        pt_buffer_free(&jobs[i].contents);
    free(jobs);
    return ok;
}
