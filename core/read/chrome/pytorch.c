/* The dialect of PyTorch's profiler, Kineto. */
#include "core/read/chrome/collector.h"
#include "core/read/chrome/pytorch_devices.h"
#include "core/read/chrome/recorded.h"
#include "core/read/chrome/shapes.h"
#include "core/read/op_inputs.h"
#include "core/trace/op_cost.h"
#include "core/trace/op_work.h"

#include <inttypes.h>

#define STEP_PREFIX "ProfilerStep#"

/* Not the kind of a label: a frame has none. */
enum { FRAME = PT_LABEL_KERNEL + 1 };

#define CATEGORY(name, kind)                                                                       \
    {                                                                                              \
        name, sizeof name - 1, kind                                                                \
    }
static const struct {
    char name[32]; /* as long as pt_json_equal_start reads */
    uint8_t size, kind;
} categories[] = {
    CATEGORY("python_function", FRAME),
    CATEGORY("cpu_op", PT_LABEL_OP),
    CATEGORY("kernel", PT_LABEL_KERNEL),
    CATEGORY("cuda_runtime", PT_LABEL_LAUNCH),
    CATEGORY("user_annotation", PT_LABEL_ANNOTATION),
    CATEGORY("cuda_driver", PT_LABEL_LAUNCH),
    CATEGORY("gpu_memcpy", PT_LABEL_KERNEL),
    CATEGORY("gpu_memset", PT_LABEL_KERNEL),
    CATEGORY("xpu_runtime", PT_LABEL_LAUNCH),
    CATEGORY("xpu_driver", PT_LABEL_LAUNCH),
    CATEGORY("mtia_runtime", PT_LABEL_LAUNCH),
    CATEGORY("mtia_ccp_events", PT_LABEL_KERNEL),
    CATEGORY("privateuse1_runtime", PT_LABEL_LAUNCH),
    CATEGORY("privateuse1_driver", PT_LABEL_LAUNCH),
    /* As written in 2021. */
    CATEGORY("Operator", PT_LABEL_OP),
    CATEGORY("Runtime", PT_LABEL_LAUNCH),
    CATEGORY("Kernel", PT_LABEL_KERNEL),
    CATEGORY("Memcpy", PT_LABEL_KERNEL),
    CATEGORY("Memset", PT_LABEL_KERNEL),
};

/* These draw time that other events hold. */
static const char *const repeating_categories[] = {"gpu_user_annotation", "cuda_sync", "overhead",
                                                   "Trace"};

/* By c10::DeviceType. */
static const char *const device_types[] = {
    [0] = "cpu",  [1] = "cuda", [6] = "hip",   [9] = "xla",          [12] = "xpu",
    [13] = "mps", [15] = "hpu", [19] = "mtia", [20] = "privateuse1",
};

static bool is_proved(const pt_collector *collector)
{
    return collector->proved[PT_DIALECT_PYTORCH] || collector->document.has_schema_version;
}

/* `frames` are innermost first, with `;` between them. */
static pt_path parse_call_stack(pt_trace *trace, pt_bytes frames)
{
    pt_path stack = 0;
    while (frames.size) {
        const pt_bytes frame = pt_bytes_after_last(frames, ';');
        if (frame.size)
            stack = pt_trace_add_frame(trace, stack, pt_builder_string(trace->builder, frame));
        frames.size -= frame.size + (frame.size < frames.size);
    }
    return stack;
}

/* Annotations have none, and a trace may give each one a name of its own. */
static const pt_op_inputs *inputs_of(const pt_collector *collector, const pt_event *event,
                                     pt_op_inputs *parsed)
{
    const pt_op_input_texts texts = {pt_event_array(event, PT_ARG_INPUT_DIMS).raw,
                                     pt_event_array(event, PT_ARG_INPUT_STRIDES).raw,
                                     pt_event_array(event, PT_ARG_INPUT_TYPES).raw,
                                     pt_event_array(event, PT_ARG_CONCRETE_INPUTS).raw};
    if (!texts.dims.size && !texts.strides.size && !texts.types.size && !texts.values.size)
        return &collector->no_inputs;
    pt_op_inputs_parse(texts, parsed);
    return parsed;
}

static pt_label host_label(pt_collector *collector, pt_event *event, pt_label_kind kind)
{
    pt_builder *builder = collector->trace.builder;
    const pt_bytes name = pt_or_unnamed(pt_event_text(event, PT_EVENT_NAME));
    const pt_json_value dims = pt_event_array(event, PT_ARG_INPUT_DIMS);
    pt_op_inputs parsed;
    const pt_op_inputs *inputs = inputs_of(collector, event, &parsed);
    const pt_op_cost cost = pt_op_cost_of(name, inputs);
    pt_label label =
        pt_bytes_starts(name, STEP_PREFIX)
            ? pt_label_of(PT_LABEL_STEP, pt_builder_string(builder, pt_bytes_of("ProfilerStep*")))
            : pt_label_of(kind, pt_builder_string(builder, name));
    label.flops = cost.flops;
    label.params = cost.weights;
    label.cost = cost.traits;
    collector->text.failed |=
        !pt_trace_work(&collector->trace, pt_op_work_of(name, inputs, cost.flops), &label);
    if (pt_bytes_starts(name, "autograd::engine::evaluate_function"))
        label.flags = PT_NODE_BACKWARD;

    collector->text.size = 0;
    pt_shapes_describe(dims.raw, &collector->text);
    label.shapes = pt_builder_string(builder, pt_buffer_bytes(&collector->text));
    label.stack = parse_call_stack(&collector->trace, pt_event_path(event, PT_ARG_CALL_STACK));
    collector->text.failed |= !pt_torch_message(&collector->trace, event, &label) ||
                              !pt_torch_note(&collector->trace, inputs, &label);
    collector->has_shapes |= dims.kind == PT_JSON_ARRAY;
    collector->has_stacks |= label.stack != 0;
    return label;
}

/* Each rank counts correlations and flows from the same start. Where one file holds several, they
 * are whole traces in a row, or their pids have a label, as in "[TP01] 4101". 0 for the usual one.
 */
static uint32_t rank_within_file(pt_collector *collector, const pt_event *event)
{
    const pt_bytes pid = pt_event_raw(event, PT_EVENT_PID);
    const uint32_t labelled = pt_bytes_starts(pid, "[")
                                  ? pt_intern(&collector->rank_labels, pt_bytes_before(pid, ']'))
                                  : 0;
    return labelled + (collector->document.traces_ended << 8);
}

static int64_t correlation_of(pt_collector *collector, pt_event *event)
{
    const int64_t number = pt_event_integer(event, PT_ARG_CORRELATION);
    return number < 0 ? PT_UNKNOWN
                      : number ^ (int64_t)(rank_within_file(collector, event) & 0x3FFFFF) << 40;
}

static bool take_host(pt_collector *collector, pt_event *event, const pt_timed *span,
                      pt_label_kind kind)
{
    pt_trace *trace = &collector->trace;
    pt_label_rule rule = {PT_DIALECT_PYTORCH, kind,
                          PT_FIELD_BIT(PT_ARG_INPUT_DIMS) | PT_FIELD_BIT(PT_ARG_INPUT_STRIDES) |
                              PT_FIELD_BIT(PT_ARG_INPUT_TYPES) | PT_FIELD_BIT(PT_ARG_CALL_STACK),
                          host_label};
    const pt_bytes name = pt_event_raw(event, PT_EVENT_NAME);
    rule.fields |= PT_TORCH_MESSAGE_FIELDS;
    if (pt_op_cost_needs_values(name) || pt_op_work_needs_values(name))
        rule.fields |= PT_FIELD_BIT(PT_ARG_CONCRETE_INPUTS);
    pt_link link = {0};
    if (!pt_collector_label(collector, event, &rule, &link.label))
        return false;
    link.number = kind == PT_LABEL_LAUNCH ? correlation_of(collector, event)
                                          : pt_event_integer(event, PT_ARG_SEQUENCE);
    if (link.number >= 0 && kind != PT_LABEL_LAUNCH) {
        const int64_t thread = pt_event_integer(event, PT_ARG_FORWARD_THREAD);
        link.forward_thread = (uint32_t)pt_min(pt_max(thread, 0), UINT32_MAX);
    }
    return (trace->labels.items[link.label].kind != PT_LABEL_STEP ||
            pt_collector_step(collector, event, span)) &&
           pt_trace_range(trace, span->track, span->start_ns, span->end_ns, link);
}

/* The names of built-in functions hold addresses, so no two runs would agree on them. */
static bool is_builtin(pt_bytes frame)
{
    return pt_bytes_starts(frame, "<built-in ");
}

static bool take_frame(pt_collector *collector, pt_event *event, const pt_timed *span)
{
    const pt_bytes name = pt_or_unnamed(pt_event_path(event, PT_EVENT_NAME));
    collector->has_stacks = true;
    if (is_builtin(name)) {
        const pt_span call = {span->start_ns, span->end_ns, 0, PT_NO_SPAN};
        if (!PT_PUSH(collector->trace.tracks.items[span->track].builtins, call))
            return false;
        if (is_proved(collector))
            return true;
        collector->has_builtin_frames = true;
    }
    return pt_trace_frame(&collector->trace, span->track, span->start_ns, span->end_ns,
                          pt_collector_frame(collector, name));
}

static bool is_copy(const pt_event *event)
{
    const pt_bytes category = pt_event_raw(event, PT_EVENT_CATEGORY);
    return pt_bytes_ends(category, "emcpy") || pt_bytes_ends(category, "emset");
}

static pt_label kernel_label(pt_collector *collector, pt_event *event, pt_label_kind kind)
{
    pt_trace *trace = &collector->trace;
    pt_label label = pt_label_of(kind, pt_collector_name(collector, event, PT_EVENT_NAME));
    label.full_name = pt_builder_string(trace->builder, pt_event_text(event, PT_ARG_MODULE));
    label.is_copy = is_copy(event);
    collector->text.failed |=
        !pt_torch_message(trace, event, &label) || !pt_torch_copy(trace, event, &label);
    return label;
}

static bool take_kernel(pt_collector *collector, pt_event *event, const pt_timed *span)
{
    const pt_label_rule rule = {PT_DIALECT_PYTORCH, PT_LABEL_KERNEL,
                                PT_FIELD_BIT(PT_ARG_MODULE) | PT_FIELD_BIT(PT_ARG_COPIED_BYTES) |
                                    PT_TORCH_MESSAGE_FIELDS |
                                    (is_copy(event) ? PT_FIELD_BIT(PT_EVENT_CATEGORY) : 0),
                                kernel_label};
    pt_kernel kernel = {span->start_ns, span->end_ns - span->start_ns,
                        correlation_of(collector, event), .track = span->track};
    return pt_collector_label(collector, event, &rule, &kernel.label) &&
           pt_torch_geometry(&collector->trace, event, &kernel) &&
           pt_trace_kernel(&collector->trace, kernel);
}

/* PyTorch writes one run of events after another (each thread's ops, allocations, Python frames,
 * kernels), each in order of time. A cut leaves the earlier runs whole, takes the later ones from
 * all steps alike, and leaves the steps that its own run had not passed unlike the others. */
static void note_progress(pt_collector *collector, int64_t at_ns, bool in_kernel)
{
    collector->trace.cut.at_ns = at_ns;
    collector->trace.cut.in_kernel = in_kernel;
}

static pt_taken take_span(pt_collector *collector, pt_event *event, const pt_timed *span)
{
    const pt_bytes category = pt_event_raw(event, PT_EVENT_CATEGORY);
    size_t row = 0;
    while (row < PT_COUNT(categories) &&
           (category.size != categories[row].size ||
            pt_json_equal_start(category.data, categories[row].name) < category.size))
        row++;
    if (row == PT_COUNT(categories)) {
        if (pt_bytes_is(category, "Trace"))
            collector->recording_end_ns = pt_max(collector->recording_end_ns, span->end_ns);
        return PT_NOT_MINE;
    }
    collector->latest_start_ns = pt_max(collector->latest_start_ns, span->start_ns);
    const unsigned kind = categories[row].kind;
    if (event->phase != 'X' && (kind == FRAME || kind == PT_LABEL_KERNEL))
        return PT_NOT_MINE;
    collector->proved[PT_DIALECT_PYTORCH] |= kind == PT_LABEL_OP;
    note_progress(collector, span->start_ns, kind == PT_LABEL_KERNEL);
    return pt_taken_if(kind == FRAME             ? take_frame(collector, event, span)
                       : kind == PT_LABEL_KERNEL ? take_kernel(collector, event, span)
                                                 : take_host(collector, event, span, kind));
}

/* An arrow from a forward op (`s`) to its backward event (`f`). */
static bool take_flow(pt_collector *collector, pt_event *event)
{
    int64_t at_ns, end_ns;
    if ((!pt_event_is(event, PT_EVENT_CATEGORY, "fwdbwd") &&
         !pt_event_is(event, PT_EVENT_CATEGORY, "forward_backward")) ||
        !pt_event_times(event, &at_ns, &end_ns))
        return true;
    /* Ids count up, so within one trace their low bits tell them apart. */
    int64_t number;
    const pt_bytes written = pt_event_raw(event, PT_EVENT_ID);
    const uint32_t id = pt_json_fixed_point(written, 0, &number)
                            ? (uint32_t)(number & INT32_MAX) + 1
                            : ~pt_builder_string(collector->trace.builder, written);
    uint32_t track;
    return pt_tracks_find(&collector->tracks, event, &track) &&
           pt_trace_flow(&collector->trace, track, at_ns,
                         id ^ rank_within_file(collector, event) << 24, event->phase == 's');
}

static pt_str name_allocator(pt_collector *collector, int64_t type, int64_t id)
{
    pt_buffer *name = &collector->text;
    name->size = 0;
    if (type >= 0 && type < (int64_t)PT_COUNT(device_types) && device_types[type])
        pt_buffer_text(name, device_types[type]);
    else
        pt_buffer_format(name, "device type %" PRId64, type);
    if (id >= 0)
        pt_buffer_format(name, ":%" PRId64, id);
    return pt_builder_string(collector->trace.builder, pt_buffer_bytes(name));
}

static bool take_allocation(pt_collector *collector, pt_event *event)
{
    pt_allocation added = {.bytes = pt_or_zero(pt_event_integer(event, PT_ARG_BYTES))};
    int64_t end_ns;
    if (added.bytes == 0 || !pt_event_times(event, &added.at_ns, &end_ns))
        return true;
    const int64_t type = pt_or_zero(pt_event_integer(event, PT_ARG_DEVICE_TYPE));
    const int64_t id = type ? pt_max(pt_event_integer(event, PT_ARG_DEVICE_ID), -1) : -1;
    pt_str *allocator = pt_map_at(&collector->allocators, pt_pair((uint32_t)type, (uint32_t)id));
    if (!allocator)
        return false;
    added.allocator = *allocator = *allocator ? *allocator : name_allocator(collector, type, id);
    /* The host's total counts only the blocks that were allocated under a profiler. */
    if (type == 0)
        collector->trace.forgetful_allocator = added.allocator;
    added.address = (uint64_t)pt_or_zero(pt_event_integer(event, PT_ARG_ADDRESS));
    added.in_use = pt_event_integer(event, PT_ARG_TOTAL_ALLOCATED);
    note_progress(collector, added.at_ns, false);
    uint32_t track;
    return !collector->text.failed && pt_tracks_find(&collector->tracks, event, &track) &&
           pt_trace_allocation(&collector->trace, track, added);
}

static bool take_mark(pt_collector *collector, pt_event *event)
{
    switch (event->phase) {
    case 's':
    case 'f':
        return take_flow(collector, event);
    case 'i':
    case 'I':
        return !pt_event_is(event, PT_EVENT_NAME, "[memory]") || take_allocation(collector, event);
    case 'M': /* names come after everything that is measured */
        note_progress(collector, INT64_MAX, false);
        return true;
    default:
        return true;
    }
}

static bool is_one_of(const pt_trace *trace, pt_str text, const char *const *list, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (pt_bytes_is(pt_trace_text(trace, text), list[i]))
            return true;
    return false;
}

static pt_verdict judge(const pt_collector *collector, const pt_label_origin *origin)
{
    const pt_trace *trace = &collector->trace;
    if (origin->dialect == PT_DIALECT_PYTORCH)
        return pt_op_is_bookkeeping(pt_trace_text(trace, origin->name)) ? PT_REPEATS : PT_COUNTS;
    if (pt_is_viztracer_call(pt_trace_text(trace, origin->category)))
        return PT_COUNTS;
    return is_one_of(trace, origin->category, repeating_categories, PT_COUNT(repeating_categories))
               ? PT_REPEATS
               : PT_HAS_NO_RULE;
}

static void drop_builtin_frames(const pt_trace *trace, pt_spans *frames)
{
    size_t kept = 0;
    for (size_t i = 0; i < frames->count; i++)
        if (!is_builtin(pt_trace_text(trace, frames->items[i].item)))
            frames->items[kept++] = frames->items[i];
    frames->count = kept;
}

static void name_devices(pt_collector *collector)
{
    pt_trace *trace = &collector->trace;
    const pt_str host = pt_builder_string(trace->builder, pt_bytes_of("CPU"));
    for (size_t i = 0; i < trace->tracks.count; i++)
        trace->tracks.items[i].device = host;
    for (size_t i = 0; i < trace->kernels.list.count; i++) {
        pt_track *stream = &trace->tracks.items[trace->kernels.list.items[i].track];
        if (stream->device != host)
            continue;
        /* A process without a label is named "python", whatever its device. */
        stream->device = pt_map_get(&collector->tracks.process_labels, stream->pid)
                             ? stream->process
                             : pt_tracks_numbered(&collector->tracks, "GPU", stream->pid);
    }
}

/* The ranks of a merged file each call their host "CPU". */
static bool name_ranks(pt_collector *collector)
{
    pt_trace *trace = &collector->trace;
    pt_buffer *text = &collector->text;
    for (size_t i = 0; i < trace->tracks.count; i++) {
        pt_track *track = &trace->tracks.items[i];
        const pt_bytes pid = pt_trace_text(trace, track->pid);
        const pt_bytes process = pt_trace_text(trace, track->process);
        if (!pt_bytes_starts(pid, "[") || pt_bytes_find(process, "["))
            continue;
        text->size = 0;
        pt_buffer_add(text, pt_bytes_before(pid, ']'));
        pt_buffer_text(text, "] ");
        pt_buffer_add(text, process);
        track->process = pt_builder_string(trace->builder, pt_buffer_bytes(text));
    }
    return !text->failed && !collector->rank_labels.failed;
}

static bool prepare(pt_collector *collector)
{
    pt_trace *trace = &collector->trace;
    trace->cut.is_cut = collector->document.is_cut;
    pt_tracks_name(&collector->tracks, true);
    trace->clock_ns = collector->document.base_time_ns;
    if (!name_ranks(collector) || !pt_torch_add_chips(trace, &collector->document.devices))
        return false;
    name_devices(collector);
    for (size_t i = 0; collector->has_builtin_frames && i < trace->tracks.count; i++)
        drop_builtin_frames(trace, &trace->tracks.items[i].frames);
    if (!pt_collector_sift(collector, judge))
        return false;
    /* The profiler's own span says when it stopped. Without it, allow for a real, long last op. */
    const int64_t stopped_ns = collector->recording_end_ns;
    if (stopped_ns != PT_UNKNOWN &&
        pt_subtract(stopped_ns, PT_UNFINISHED_NS) < collector->latest_start_ns) {
        if (pt_subtract(collector->latest_ns, stopped_ns) > PT_UNFINISHED_NS)
            pt_trace_end_unfinished(trace, stopped_ns);
    } else if (pt_subtract(collector->latest_ns, collector->latest_start_ns) >
               365 * PT_UNFINISHED_NS) {
        pt_trace_end_unfinished(trace, collector->latest_start_ns);
    }
    /* Traces that were joined each number their modules anew, so no one's names fit them all. */
    const uint32_t recorded = collector->document.recorded_count;
    return (recorded != 1 || pt_recorded_take_model(collector)) &&
           (recorded == 0 || pt_recorded_set_hooks_apart(collector));
}

const pt_dialect pt_dialect_pytorch = {
    "PyTorch trace",      PT_FIELD_BIT(PT_EVENT_CATEGORY), take_span, take_mark, is_proved, prepare,
    pt_pytorch_give_hints};
