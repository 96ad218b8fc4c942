/* Host events repeat a few names and shapes very often, so each such call is examined once. */
#include "core/read/chrome/shapes.h"
#include "core/read/pytorch/trace.h"

/* PyTorch's own table leaves these out. */
static const char *const dropped_names[] = {
    "aten::is_leaf",
    "aten::output_nr",
    "aten::_version",
    "profiler::_record_function_enter",
    "profiler::_record_function_enter_new",
    "profiler::_record_function_exit",
};

static bool is_dropped(pt_bytes name)
{
    for (size_t i = 0; i < PT_COUNT(dropped_names); i++)
        if (pt_bytes_is(name, dropped_names[i]))
            return true;
    return false;
}

/* A frame is named "FILE(LINE): FUNCTION", the line being that of the `def`. */
static void locate_frame(pt_torch_trace *trace, pt_str name)
{
    const pt_bytes text = pt_torch_text(trace, name);
    const char *const close = pt_bytes_find(text, "): ");
    if (!close)
        return;
    const pt_bytes place = pt_bytes_between(text.data, close);
    const pt_bytes digits = pt_bytes_after_last(place, '(');
    int64_t line;
    if (digits.size == place.size || !pt_parse_integer(digits, &line) || line < 0 ||
        line > INT32_MAX)
        return;
    const pt_bytes file = {place.data, place.size - digits.size - 1};
    pt_builder_frame(trace->builder, name,
                     (pt_frame){.file = pt_builder_string(trace->builder, file),
                                .line = (int32_t)line,
                                .start_line = (int32_t)line});
}

pt_path pt_torch_add_frame(pt_torch_trace *trace, pt_path stack, pt_str name)
{
    const pt_profile *profile = pt_builder_profile(trace->builder);
    const size_t known_paths = profile->paths.count;
    const pt_path longer = pt_builder_path(trace->builder, stack, name);
    if (profile->paths.count > known_paths)
        locate_frame(trace, name);
    return longer;
}

/* `frames` are innermost first, with `;` between them. */
static pt_path parse_call_stack(pt_torch_trace *trace, pt_bytes frames)
{
    pt_path stack = 0;
    while (frames.size) {
        const pt_bytes frame = pt_bytes_after_last(frames, ';');
        if (frame.size)
            stack = pt_torch_add_frame(trace, stack, pt_builder_string(trace->builder, frame));
        frames.size -= frame.size + (frame.size < frames.size);
    }
    return stack;
}

static pt_torch_call examine(pt_torch_trace *trace, pt_event *event, pt_torch_kind kind)
{
    const pt_bytes name = pt_or_unnamed(pt_event_text(event, PT_EVENT_NAME));
    const pt_json_value dims = pt_event_array(event, PT_ARG_INPUT_DIMS);
    const pt_torch_cost cost =
        pt_torch_cost_of(name, dims, pt_event_array(event, PT_ARG_CONCRETE_INPUTS));
    pt_torch_call call = {
        .flops = cost.flops,
        .params = cost.params,
        .kind = (uint8_t)(is_dropped(name) ? PT_TORCH_IGNORED : kind),
        .cost = cost.traits,
        .is_step = pt_bytes_starts(name, PT_TORCH_STEP_PREFIX),
        .is_autograd = pt_bytes_starts(name, "autograd::engine::evaluate_function"),
    };
    call.name =
        pt_builder_string(trace->builder, call.is_step ? pt_bytes_of("ProfilerStep*") : name);

    trace->text.size = 0;
    pt_shapes_describe(dims.raw, &trace->text);
    call.shapes = pt_builder_string(trace->builder, pt_buffer_bytes(&trace->text));
    call.stack = parse_call_stack(trace, pt_event_path(event, PT_ARG_CALL_STACK));
    trace->has_shapes |= dims.kind == PT_JSON_ARRAY;
    trace->has_stacks |= call.stack != 0;
    return call;
}

static void add_key_part(pt_buffer *key, pt_bytes part)
{
    const uint32_t size = (uint32_t)part.size;
    pt_buffer_add(key, (pt_bytes){(const char *)&size, sizeof size});
    pt_buffer_add(key, part);
}

bool pt_torch_find_call(pt_torch_trace *trace, pt_event *event, pt_torch_kind kind, uint32_t *index)
{
    pt_buffer *key = &trace->text;
    const pt_bytes name = pt_event_text(event, PT_EVENT_NAME);
    key->size = 0;
    pt_buffer_char(key, (char)kind);
    add_key_part(key, name);
    add_key_part(key, pt_event_raw(event, PT_ARG_INPUT_DIMS));
    if (pt_torch_cost_needs_values(name))
        add_key_part(key, pt_event_raw(event, PT_ARG_CONCRETE_INPUTS));
    pt_buffer_add(key, pt_event_raw(event, PT_ARG_CALL_STACK));

    const pt_str id = pt_intern(&trace->call_keys, pt_buffer_bytes(key));
    if (id == 0 || id > PT_TORCH_LINKED || key->failed)
        return false;
    *index = id - 1;
    if (*index < trace->calls.count)
        return true;
    const pt_torch_call call = examine(trace, event, kind);
    return !trace->text.failed && PT_PUSH(trace->calls, call);
}
