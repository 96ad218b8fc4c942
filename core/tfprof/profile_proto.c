#include "core/tfprof/profile_proto.h"

#include "core/base/map.h"
#include "core/base/syntax/wire.h"
#include "core/read/tensorflow/execs.h"
#include "core/tfprof/protos.h"
#include "core/tfprof/tfprof.h"
#include "proto/tf_fields.h"

enum {
    EXEC_RUN_COUNT = 1,
    EXEC_START = 2,
    EXEC_END = 3,
    EXEC_ACCELERATOR_TIMES = 4,
    EXEC_CPU_TIMES = 5,
    EXEC_DEVICES = 6,
    EXEC_MEMORY = 7,
    EXEC_ALLOCATIONS = 11,
};
enum {
    MEMORY_TIME = 1,
    MEMORY_HOST_TEMP = 2,
    MEMORY_HOST_PERSISTENT = 3,
    MEMORY_ACCELERATOR_TEMP = 4,
    MEMORY_ACCELERATOR_PERSISTENT = 5,
    MEMORY_REQUESTED = 6,
    MEMORY_PEAK = 7,
    MEMORY_RESIDUAL = 8,
    MEMORY_OUTPUT = 9,
    MEMORY_IN_USE = 10,
    MEMORY_OUTPUTS = 11,
};
enum { TIMES_TUPLES = 1 };
enum { OUTPUT_BYTES = 1, OUTPUT_ADDRESS = 2 };
enum { ALLOCATION_TIME = 1, ALLOCATION_BYTES = 2 };

typedef struct {
    const pt_profile *profile;
    const pt_tf_model *model;
    pt_buffer *into;
    pt_map frame_strings; /* pt_str to its key in id_to_string */
} profile_writer;

static void write_text(const profile_writer *writer, uint32_t number, pt_str text)
{
    pt_tfprof_encode_text(writer->into, number, pt_profile_bytes(writer->profile, text));
}

static void write_int_entry(pt_buffer *into, uint32_t number, int64_t key, int64_t value)
{
    const size_t mark = pt_encode_begin(into, number);
    pt_encode_present_int(into, PT_MAP_KEY, key);
    pt_encode_present_int(into, PT_MAP_VALUE, value);
    pt_encode_end(into, mark);
}

/* Writes those at the start of `intervals` that share a device, and returns how many. */
static uint32_t write_device_times(const profile_writer *writer, const pt_tf_interval *intervals,
                                   uint32_t count)
{
    const pt_tfprof_entry entry = pt_tfprof_begin_named_entry(
        writer->into, intervals->is_accelerator ? EXEC_ACCELERATOR_TIMES : EXEC_CPU_TIMES,
        pt_profile_bytes(writer->profile, intervals->device));
    uint32_t done = 0;
    for (; done < count && intervals[done].device == intervals->device; done++) {
        const int64_t pair[] = {intervals[done].start_us, intervals[done].length_us};
        const size_t mark = pt_encode_begin(writer->into, TIMES_TUPLES);
        pt_tfprof_encode_list(writer->into, PT_TUPLE_VALUES, pair, PT_COUNT(pair));
        pt_encode_end(writer->into, mark);
    }
    pt_tfprof_end_entry(writer->into, entry);
    return done;
}

static void write_memory(pt_buffer *into, const pt_tf_execs *unpacked, const pt_tf_memory *memory)
{
    const size_t mark = pt_encode_begin(into, EXEC_MEMORY);
    pt_encode_int(into, MEMORY_TIME, memory->at_us);
    pt_encode_int(into, MEMORY_HOST_TEMP, memory->host_temp);
    pt_encode_int(into, MEMORY_HOST_PERSISTENT, memory->host_persistent);
    pt_encode_int(into, MEMORY_ACCELERATOR_TEMP, memory->accelerator_temp);
    pt_encode_int(into, MEMORY_ACCELERATOR_PERSISTENT, memory->accelerator_persistent);
    pt_encode_int(into, MEMORY_REQUESTED, memory->use.requested);
    pt_encode_int(into, MEMORY_PEAK, memory->use.peak);
    pt_encode_int(into, MEMORY_RESIDUAL, memory->use.residual);
    pt_encode_int(into, MEMORY_OUTPUT, memory->use.output);
    pt_encode_int(into, MEMORY_IN_USE, memory->allocator_in_use);
    for (uint32_t i = 0; i < memory->outputs.count; i++) {
        const pt_tf_output *output = &unpacked->outputs.items[memory->outputs.start + i];
        const pt_tfprof_entry entry = pt_tfprof_begin_entry(into, MEMORY_OUTPUTS, output->slot);
        pt_encode_int(into, OUTPUT_BYTES, output->bytes);
        pt_encode_int(into, OUTPUT_ADDRESS, (int64_t)output->address);
        pt_tfprof_end_entry(into, entry);
    }
    pt_encode_end(into, mark);
}

static void write_exec(const profile_writer *writer, const pt_tf_execs *unpacked)
{
    const pt_tf_exec *exec = &PT_LAST(unpacked->execs);
    pt_buffer *into = writer->into;
    const pt_tfprof_entry entry = pt_tfprof_begin_entry(into, PT_SAVED_NODE_EXECS, exec->step);
    pt_encode_int(into, EXEC_RUN_COUNT, exec->run_count);
    pt_encode_int(into, EXEC_START, exec->start_us);
    pt_encode_int(into, EXEC_END, exec->end_us);
    for (uint32_t i = 0; i < exec->intervals.count;)
        i += write_device_times(writer, &unpacked->intervals.items[exec->intervals.start + i],
                                exec->intervals.count - i);
    for (uint32_t i = 0; i < exec->devices.count; i++)
        write_text(writer, EXEC_DEVICES, unpacked->devices.items[exec->devices.start + i]);
    for (uint32_t i = 0; i < exec->memory.count; i++)
        write_memory(into, unpacked, &unpacked->memory.items[exec->memory.start + i]);
    for (uint32_t i = 0; i < exec->allocations.count; i++) {
        const pt_tf_allocation *allocation =
            &unpacked->allocations.items[exec->allocations.start + i];
        const size_t mark = pt_encode_begin(into, EXEC_ALLOCATIONS);
        pt_encode_int(into, ALLOCATION_TIME, allocation->at_us);
        pt_encode_int(into, ALLOCATION_BYTES, allocation->bytes);
        pt_encode_end(into, mark);
    }
    pt_tfprof_end_entry(into, entry);
}

static void write_execs(const profile_writer *writer, pt_node_id id)
{
    const pt_tf_range range = writer->model->nodes.items[id].tallies;
    pt_tf_execs unpacked = {0};
    for (uint32_t i = 0; i < range.count && !writer->into->failed; i++) {
        const pt_tf_tally_place *tally = &writer->model->tallies.items[range.start + i];
        if (i > 0 && tally[-1].step == tally->step)
            continue;
        if (pt_tf_unpack_exec(writer->profile, id, tally->step, &unpacked))
            write_exec(writer, &unpacked);
        else
            writer->into->failed = true;
    }
    pt_tf_execs_free(&unpacked);
}

/* The ids are new, since those of two op logs would clash. */
static void write_string_id(profile_writer *writer, uint32_t number, pt_str text)
{
    uint32_t *id = pt_map_at(&writer->frame_strings, text);
    if (id && *id == 0)
        *id = (uint32_t)writer->frame_strings.entries.count;
    writer->into->failed |= !id;
    pt_encode_int(writer->into, number, id ? *id : 0);
}

static void write_stack(profile_writer *writer, pt_tf_range stack)
{
    const pt_tf_model *model = writer->model;
    if (stack.count == 0)
        return;
    const size_t code = pt_encode_begin(writer->into, PT_SAVED_NODE_TRACE);
    for (uint32_t i = 0; i < stack.count; i++) {
        const pt_tf_frame *frame = &model->frames.items[model->stack.items[stack.start + i]];
        const size_t mark = pt_encode_begin(writer->into, PT_CODE_TRACE);
        pt_encode_int(writer->into, PT_TRACE_LINE, frame->line);
        pt_encode_int(writer->into, PT_TRACE_START_LINE, frame->start_line);
        write_string_id(writer, PT_TRACE_FILE_ID, frame->file);
        write_string_id(writer, PT_TRACE_FUNCTION_ID, frame->function);
        write_string_id(writer, PT_TRACE_SOURCE_ID, frame->source);
        pt_encode_end(writer->into, mark);
    }
    pt_encode_end(writer->into, code);
}

/* A canonical device ends in cpu:N or gpu:N; the host of a GPU is cpu:0 beside it. */
static void write_devices(const profile_writer *writer, pt_str device)
{
    if (!device)
        return;
    write_text(writer, PT_SAVED_NODE_DEVICE, device);
    const pt_bytes name = pt_profile_bytes(writer->profile, device);
    const char *gpu = pt_bytes_find(pt_bytes_after_last(name, '/'), "gpu:");
    pt_buffer host = {0};
    pt_buffer_add(&host, gpu ? pt_bytes_between(name.data, gpu) : name);
    pt_buffer_text(&host, gpu ? "cpu:0" : "");
    pt_tfprof_encode_text(writer->into, PT_SAVED_NODE_HOST_DEVICE, pt_buffer_bytes(&host));
    writer->into->failed |= host.failed;
    pt_buffer_free(&host);
}

static void write_edges(const profile_writer *writer, const pt_tf_node *node)
{
    const pt_tf_model *model = writer->model;
    for (uint32_t i = 0; i < node->inputs.count; i++) {
        const pt_tf_input *input = &model->inputs.items[node->inputs.start + i];
        if (input->node == PT_NO_NODE)
            continue;
        write_int_entry(writer->into, PT_SAVED_NODE_INPUTS, i, input->node);
        write_int_entry(writer->into, PT_SAVED_NODE_INPUT_PORTS, input->node, input->port);
    }
    for (uint32_t port = 0; port < node->output_shapes.count; port++) {
        const pt_tf_dims dims =
            pt_tf_shape_dims(model, model->output_shapes.items[node->output_shapes.start + port]);
        const pt_tfprof_entry entry =
            pt_tfprof_begin_entry(writer->into, PT_SAVED_NODE_OUTPUT_SHAPES, port);
        pt_tfprof_encode_list(writer->into, PT_TUPLE_VALUES, dims.sizes, dims.count);
        pt_tfprof_end_entry(writer->into, entry);
    }
}

static void write_node(profile_writer *writer, pt_node_id id)
{
    const pt_tf_model *model = writer->model;
    const pt_tf_node *node = &model->nodes.items[id];
    const pt_tf_dims shape = pt_tf_shape_dims(model, node->shape);
    pt_buffer *into = writer->into;
    const pt_tfprof_entry entry = pt_tfprof_begin_entry(into, PT_SAVED_NODES, id);
    write_text(writer, PT_SAVED_NODE_NAME, node->name);
    write_text(writer, PT_SAVED_NODE_OP, node->op);
    pt_encode_int(into, PT_SAVED_NODE_ID, id);
    pt_encode_int(into, PT_SAVED_NODE_FLOPS, node->static_flops);
    pt_tfprof_encode_list(into, PT_SAVED_NODE_SHAPE, shape.sizes, shape.count);
    for (uint32_t i = 0; i < node->types.count; i++)
        write_text(writer, PT_SAVED_NODE_TYPES, model->types.items[node->types.start + i]);
    write_devices(writer, node->device);
    write_edges(writer, node);
    write_stack(writer, node->stack);
    pt_wire attrs = pt_wire_over(node->attrs);
    for (pt_field field; pt_wire_next(&attrs, &field);)
        if (field.tag == PT_TAG(PT_TF_ATTR_FIELD, PT_WIRE_BYTES))
            pt_encode_bytes(into, PT_SAVED_NODE_ATTRS, field.bytes);
    write_execs(writer, id);
    pt_tfprof_end_entry(into, entry);
}

static void write_summary(const profile_writer *writer)
{
    const pt_tf_model *model = writer->model;
    pt_buffer *into = writer->into;
    pt_encode_int(into, PT_SAVED_HAS_TRACE, model->has_trace);
    pt_tfprof_encode_list(into, PT_SAVED_STEPS, model->steps.items, model->steps.count);
    for (size_t i = 0; i < writer->frame_strings.entries.count; i++) {
        const pt_map_entry *string = &writer->frame_strings.entries.items[i];
        const size_t mark = pt_encode_begin(into, PT_SAVED_STRINGS);
        pt_encode_present_int(into, PT_MAP_KEY, string->value);
        write_text(writer, PT_MAP_VALUE, (pt_str)string->key);
        pt_encode_end(into, mark);
    }
    pt_encode_int(into, PT_SAVED_MISSES_STREAM, model->misses_accelerator_stream);
}

bool pt_write_profile_proto(const pt_profile *profile, pt_output *out, pt_error *err)
{
    if (!pt_tfprof_accepts(profile, err))
        return false;
    profile_writer writer = {
        .profile = profile, .model = profile->tensorflow, .into = &out->buffer};
    bool ok = true;
    for (pt_node_id id = 0; ok && id < writer.model->nodes.count; id++) {
        write_node(&writer, id);
        ok = pt_output_drain(out, err);
    }
    if (ok)
        write_summary(&writer);
    pt_map_free(&writer.frame_strings);
    return ok && pt_output_drain(out, err);
}
