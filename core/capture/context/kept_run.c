#include "core/capture/context/kept_run.h"

#include "core/base/syntax/encode.h"
#include "core/base/syntax/wire.h"
#include "core/capture/context/graph_text.h"
#include "core/read/load.h"
#include "core/read/tensorflow/message.h"
#include "core/read/tensorflow/model.h"
#include "core/read/tensorflow/sniff.h"
#include "core/tfprof/profile_proto.h"
#include "proto/tf_fields.h"

static pt_input graph_input(pt_bytes bytes)
{
    return (pt_input){.path = "GraphDef", .bytes = bytes, .reader = &pt_reader_graph_def};
}

static pt_input op_log_input(pt_bytes bytes)
{
    return (pt_input){
        .path = "OpLogProto", .bytes = bytes, .lacks_flops = true, .reader = &pt_reader_op_log};
}

static pt_input trace_input(pt_bytes bytes, int64_t step)
{
    return (pt_input){.path = "RunMetadata",
                      .bytes = bytes,
                      .has_step = true,
                      .step = step,
                      .reader = &pt_reader_run_metadata};
}

static pt_profile *load(const pt_input *inputs, size_t count, pt_error *err)
{
    const pt_load_options options = {
        .build = {.rules = PT_RULES_TFPROF, .keep_tensorflow = PT_TF_IN_FULL},
        .jobs = 1, /* the host's threads are its own business */
    };
    return pt_load(inputs, count, &options, err);
}

pt_profile *pt_kept_load(const pt_kept_run *run, const pt_traced_step *traces, size_t count,
                         pt_error *err)
{
    if (count == 0 && run->graph.size == 0) {
        pt_fail(err, PT_BAD_USAGE, "there is nothing to profile; give a graph or a RunMetadata");
        return NULL;
    }
    pt_input *inputs = calloc(count + 2, sizeof *inputs);
    if (!inputs) {
        pt_fail_memory(err);
        return NULL;
    }
    size_t used = 0;
    if (run->graph.size)
        inputs[used++] = graph_input(pt_buffer_bytes(&run->graph));
    if (run->op_log.size)
        inputs[used++] = op_log_input(pt_buffer_bytes(&run->op_log));
    for (size_t i = 0; i < count; i++)
        inputs[used++] = trace_input(pt_buffer_bytes(&traces[i].run_metadata), traces[i].step);
    pt_profile *profile = load(inputs, used, err);
    free(inputs);
    return profile;
}

/* The readers also take text and gzip, but those could not be joined or dumped. */
static bool check_is_binary(const pt_input *input, pt_error *err)
{
    if (!input->bytes.data || input->bytes.size == 0)
        return pt_fail(err, PT_BAD_INPUT, "%s: it is empty; pass the serialized message",
                       input->path);
    pt_wire wire = pt_wire_over(input->bytes);
    size_t sound = 0;
    for (pt_field field; pt_wire_next(&wire, &field);)
        sound = input->bytes.size - (size_t)(wire.end - wire.at);
    return !wire.damaged ||
           pt_fail(err, PT_BAD_INPUT,
                   "%s: cut, damaged or not binary from byte %zu on; pass the whole serialized "
                   "message",
                   input->path, sound);
}

/* Protobuf would read one kind of message as another, and find nothing in it. */
static bool check_kind(const pt_input *input, pt_tf_kind expected, pt_error *err)
{
    const pt_tf_kind kind = pt_tf_kind_of((pt_head){input->bytes, true});
    return kind == expected || kind == PT_TF_NO_KIND ||
           pt_fail(err, PT_BAD_INPUT,
                   "%s: these bytes are another kind of TensorFlow message; pass the right one",
                   input->path);
}

static bool check_loads(const pt_input *inputs, size_t count, pt_error *err)
{
    pt_profile *profile = load(inputs, count, err);
    const bool ok = profile != NULL;
    pt_profile_free(profile);
    return ok;
}

/* A step in which nothing ran. With it, even a graph of no nodes is a profile. */
static pt_input empty_step(void)
{
    static const char no_step_stats[] = {PT_TAG(PT_RUN_STEP_STATS, PT_WIRE_BYTES), 0};
    return trace_input((pt_bytes){no_step_stats, sizeof no_step_stats}, 0);
}

static bool check_graph(pt_bytes graph, pt_error *err)
{
    const pt_input inputs[] = {graph_input(graph), empty_step()};
    return check_is_binary(inputs, err) && check_kind(inputs, PT_TF_GRAPH, err) &&
           pt_graph_check(graph, err) && check_loads(inputs, PT_COUNT(inputs), err);
}

/* An entry is read only if it names a node, so the check uses a graph that has them all. */
static void make_graph_for(pt_bytes op_log, pt_buffer *graph)
{
    pt_wire wire = pt_wire_over(op_log);
    for (pt_field entry, name; pt_wire_next(&wire, &entry);) {
        if (entry.tag != PT_TAG(PT_OP_LOG_ENTRY, PT_WIRE_BYTES) ||
            !pt_wire_find(entry.bytes, PT_TAG(PT_ENTRY_NAME, PT_WIRE_BYTES), &name))
            continue;
        const size_t node = pt_encode_begin(graph, PT_GRAPH_NODE);
        pt_encode_bytes(graph, PT_DEF_NAME, name.bytes);
        pt_encode_bytes(graph, PT_DEF_OP, pt_bytes_of("NoOp"));
        pt_encode_end(graph, node);
    }
}

static bool check_op_log(pt_bytes op_log, pt_error *err)
{
    const pt_input input = op_log_input(op_log);
    if (!check_is_binary(&input, err) || !check_kind(&input, PT_TF_OP_LOG, err))
        return false;
    pt_buffer graph = {0};
    make_graph_for(op_log, &graph);
    const pt_input inputs[] = {input, empty_step(), graph_input(pt_buffer_bytes(&graph))};
    const bool ok = pt_buffer_check(&graph, err) && check_loads(inputs, graph.size ? 3 : 2, err);
    pt_buffer_free(&graph);
    return ok;
}

static bool check_trace(pt_bytes run_metadata, pt_error *err)
{
    const pt_input input = trace_input(run_metadata, 0);
    return check_is_binary(&input, err) && check_kind(&input, PT_TF_RUN_METADATA, err) &&
           check_loads(&input, 1, err);
}

static bool replace(pt_buffer *kept, pt_bytes bytes, pt_error *err)
{
    pt_buffer copy = {0};
    pt_buffer_add(&copy, bytes);
    if (!pt_buffer_check(&copy, err))
        return false;
    pt_buffer_free(kept);
    *kept = copy;
    return true;
}

bool pt_kept_set_graph(pt_kept_run *run, pt_bytes graph, pt_error *err)
{
    return check_graph(graph, err) && replace(&run->graph, graph, err);
}

bool pt_kept_set_op_log(pt_kept_run *run, pt_bytes op_log, pt_error *err)
{
    return check_op_log(op_log, err) && replace(&run->op_log, op_log, err);
}

pt_traced_step *pt_kept_find_trace(const pt_kept_run *run, int64_t step)
{
    size_t count = run->traces.count;
    while (count > 0 && run->traces.items[count - 1].step > step)
        count--;
    pt_traced_step *trace = count > 0 ? &run->traces.items[count - 1] : NULL;
    return trace && trace->step == step ? trace : NULL;
}

bool pt_kept_add_trace(pt_kept_run *run, int64_t step, pt_bytes run_metadata, pt_error *err)
{
    if (!check_trace(run_metadata, err))
        return false;
    pt_traced_step *trace = pt_kept_find_trace(run, step);
    if (trace) {
        pt_buffer_add(&trace->run_metadata, run_metadata);
        const bool ok = pt_buffer_check(&trace->run_metadata, err);
        trace->run_metadata.failed = false;
        return ok;
    }
    pt_traced_step first = {.step = step};
    if (!PT_RESERVE(run->traces, 1))
        return pt_fail_memory(err);
    return replace(&first.run_metadata, run_metadata, err) && PT_PUSH(run->traces, first);
}

static bool has_flops(pt_bytes op_log)
{
    pt_wire wire = pt_wire_over(op_log);
    for (pt_field entry, flops; pt_wire_next(&wire, &entry);)
        if (entry.tag == PT_TAG(PT_OP_LOG_ENTRY, PT_WIRE_BYTES) &&
            pt_wire_find(entry.bytes, PT_TAG(PT_ENTRY_FLOAT_OPS, PT_WIRE_VARINT), &flops))
            return true;
    return false;
}

static void log_flops(const pt_profile *profile, pt_buffer *op_log)
{
    const pt_tf_model *model = profile->tensorflow;
    for (size_t i = 0; i < model->nodes.count; i++) {
        const pt_tf_node *node = &model->nodes.items[i];
        /* A node that is not in the graph has its name for an op, and no place in the log. */
        if (node->op == node->name && node->static_flops == 0)
            continue;
        const size_t entry = pt_encode_begin(op_log, PT_OP_LOG_ENTRY);
        pt_encode_bytes(op_log, PT_ENTRY_NAME, pt_profile_bytes(profile, node->name));
        pt_encode_int(op_log, PT_ENTRY_FLOAT_OPS, node->static_flops);
        pt_encode_end(op_log, entry);
    }
}

void pt_kept_add_op_log(const pt_kept_run *run, const pt_profile *loaded, pt_buffer *into)
{
    pt_buffer_add(into, pt_buffer_bytes(&run->op_log));
    if (run->graph.size > 0 && !has_flops(pt_buffer_bytes(&run->op_log)))
        log_flops(loaded, into);
}

/* The nodes of the ProfileProto hold a frozen graph's weights already. */
static bool add_graph_without_weights(pt_bytes graph, pt_buffer *into, pt_error *err)
{
    pt_source *source = pt_source_from_bytes(graph, err);
    if (!source)
        return false;
    pt_tf_parser parser;
    pt_tf_message message =
        pt_tf_message_open(&parser, source, &pt_tf__graph_def__descriptor, false, err);
    const size_t mark = pt_encode_begin(into, PT_SAVED_ORIGINAL_GRAPH);
    const bool ok = pt_tf_message_copy(&message, into);
    pt_encode_end(into, mark);
    pt_buffer_free(&parser.scratch);
    pt_source_close(source);
    return ok;
}

/* tfprof's own fields lose the ops that really ran, each run's shapes, nanoseconds and the CPU's
 * allocations. So the messages follow as they were given, in fields that tfprof passes over. */
bool pt_kept_write_profile(const pt_kept_run *run, const pt_profile *loaded, pt_output *out,
                           pt_error *err)
{
    pt_buffer *into = &out->buffer;
    if (!pt_write_profile_proto(loaded, out, err) ||
        (run->graph.size && !add_graph_without_weights(pt_buffer_bytes(&run->graph), into, err)))
        return false;
    const size_t op_log = pt_encode_begin(into, PT_SAVED_ORIGINAL_OP_LOG);
    pt_kept_add_op_log(run, loaded, into);
    pt_encode_end(into, op_log);
    bool ok = pt_output_drain(out, err);
    for (size_t i = 0; ok && i < run->traces.count; i++) {
        const size_t step = pt_encode_begin(into, PT_SAVED_ORIGINAL_STEP);
        pt_encode_int(into, PT_MAP_KEY, run->traces.items[i].step);
        pt_encode_bytes(into, PT_MAP_VALUE, pt_buffer_bytes(&run->traces.items[i].run_metadata));
        pt_encode_end(into, step);
        ok = pt_output_drain(out, err);
    }
    return ok;
}

void pt_kept_drop_traces(pt_kept_run *run)
{
    for (size_t i = 0; i < run->traces.count; i++)
        pt_buffer_free(&run->traces.items[i].run_metadata);
    run->traces.count = 0;
}

void pt_kept_free(pt_kept_run *run)
{
    pt_kept_drop_traces(run);
    free(run->traces.items);
    pt_buffer_free(&run->graph);
    pt_buffer_free(&run->op_log);
}
