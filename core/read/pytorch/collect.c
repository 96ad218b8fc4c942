/* Turns events into the records of a pt_torch_trace. */
#include "core/read/pytorch/trace.h"

static const struct {
    const char *category;
    pt_torch_kind kind;
} categories[] = {
    {"cpu_op", PT_TORCH_OP},
    {"python_function", PT_TORCH_FRAME},
    {"kernel", PT_TORCH_KERNEL},
    {"cuda_runtime", PT_TORCH_LAUNCH},
    {"user_annotation", PT_TORCH_ANNOTATION},
    {"cuda_driver", PT_TORCH_LAUNCH},
    {"gpu_memcpy", PT_TORCH_KERNEL},
    {"gpu_memset", PT_TORCH_KERNEL},
    {"xpu_runtime", PT_TORCH_LAUNCH},
    {"xpu_driver", PT_TORCH_LAUNCH},
    {"mtia_runtime", PT_TORCH_LAUNCH},
    {"privateuse1_runtime", PT_TORCH_LAUNCH},
    {"privateuse1_driver", PT_TORCH_LAUNCH},
    /* As written in 2021. */
    {"Operator", PT_TORCH_OP},
    {"Runtime", PT_TORCH_LAUNCH},
    {"Kernel", PT_TORCH_KERNEL},
    {"Memcpy", PT_TORCH_KERNEL},
    {"Memset", PT_TORCH_KERNEL},
};

static pt_torch_kind kind_of(const pt_event *event)
{
    const pt_bytes category = pt_event_raw(event, PT_EVENT_CATEGORY);
#pragma GCC unroll 32
    for (size_t i = 0; i < PT_COUNT(categories); i++)
        if (pt_bytes_is(category, categories[i].category))
            return categories[i].kind;
    return PT_TORCH_IGNORED;
}

bool pt_torch_is_op(const pt_event *event)
{
    return kind_of(event) == PT_TORCH_OP;
}

pt_torch_trace *pt_torch_new(pt_tracks *tracks)
{
    pt_torch_trace *trace = calloc(1, sizeof *trace);
    if (trace)
        *trace = (pt_torch_trace){
            .tracks = tracks, .builder = tracks->builder, .first_host_ns = INT64_MAX};
    return trace;
}

void pt_torch_free_thread(pt_torch_thread *thread)
{
    free(thread->hosts.items);
    free(thread->frames.items);
    free(thread->allocations.items);
    pt_map_free(&thread->flow_ends);
    free(thread->places);
    free(thread->marks);
    *thread = (pt_torch_thread){0};
}

void pt_torch_free(pt_torch_trace *trace)
{
    if (!trace)
        return;
    for (size_t i = 0; i < trace->threads.count; i++)
        pt_torch_free_thread(&trace->threads.items[i]);
    free(trace->threads.items);
    pt_buffer_free(&trace->text);
    free(trace->calls.items);
    pt_strings_free(&trace->call_keys);
    free(trace->links.items);
    pt_map_free(&trace->flow_starts);
    free(trace->steps.items);
    free(trace->kernels.items);
    free(trace->launches.items);
    pt_map_free(&trace->launch_of);
    free(trace->allocations.items);
    free(trace->allocators.items);
    pt_map_free(&trace->allocator_of);
    free(trace);
}

pt_torch_thread *pt_torch_thread_of(pt_torch_trace *trace, pt_event *event, uint32_t *track)
{
    if (!pt_tracks_find(trace->tracks, event, track))
        return NULL;
    while (trace->threads.count <= *track)
        if (!PT_PUSH(trace->threads, (pt_torch_thread){0}))
            return NULL;
    return &trace->threads.items[*track];
}

/* Makes the span's item, which is a call, a link if the event has a number that ties it. */
static bool add_link(pt_torch_trace *trace, pt_event *event, pt_torch_kind kind, pt_span *span)
{
    pt_torch_link link = {.call = span->item};
    link.number =
        pt_event_integer(event, kind == PT_TORCH_LAUNCH ? PT_ARG_CORRELATION : PT_ARG_SEQUENCE);
    if (link.number < 0)
        return true;
    if (kind != PT_TORCH_LAUNCH) {
        const int64_t thread = pt_event_integer(event, PT_ARG_FORWARD_THREAD);
        link.forward_thread = (uint32_t)pt_min(pt_max(thread, 0), UINT32_MAX);
    }
    span->item = PT_TORCH_LINKED | (uint32_t)trace->links.count;
    return trace->links.count < PT_TORCH_LINKED && PT_PUSH(trace->links, link);
}

static bool take_host(pt_torch_trace *trace, pt_event *event, pt_torch_kind kind, uint32_t track,
                      pt_span span)
{
    if (!pt_torch_find_call(trace, event, kind, &span.item))
        return false;
    const pt_torch_call *call = &trace->calls.items[span.item];
    if (call->kind == PT_TORCH_IGNORED)
        return true;
    trace->first_host_ns = pt_min(trace->first_host_ns, span.start);
    return (!call->is_step || pt_torch_take_step(trace, event, track, span)) &&
           add_link(trace, event, kind, &span) && PT_PUSH(trace->threads.items[track].hosts, span);
}

static bool take_frame(pt_torch_trace *trace, pt_event *event, pt_torch_thread *thread,
                       pt_span span)
{
    /* The names of built-in functions hold addresses, so no two runs would agree on them. */
    const pt_bytes name = pt_or_unnamed(pt_event_path(event, PT_EVENT_NAME));
    span.item = pt_bytes_starts(name, "<built-in ") ? 0 : pt_builder_string(trace->builder, name);
    trace->has_stacks = true;
    return PT_PUSH(thread->frames, span);
}

static bool take_kernel(pt_torch_trace *trace, pt_event *event, uint32_t track, pt_span span)
{
    pt_torch_kernel kernel = {
        .start_ns = span.start, .length_ns = span.end - span.start, .track = track};
    kernel.correlation = pt_event_integer(event, PT_ARG_CORRELATION);
    kernel.name =
        pt_builder_string(trace->builder, pt_or_unnamed(pt_event_text(event, PT_EVENT_NAME)));
    return PT_PUSH(trace->kernels, kernel);
}

static bool take_span(pt_torch_trace *trace, pt_event *event)
{
    const pt_torch_kind kind = kind_of(event);
    pt_span span = {0};
    if (kind == PT_TORCH_IGNORED || !pt_event_times(event, &span.start, &span.end))
        return true;
    uint32_t track;
    pt_torch_thread *thread = pt_torch_thread_of(trace, event, &track);
    if (!thread)
        return false;
    trace->reached_ns = span.start;
    trace->ends_in_kernel = kind == PT_TORCH_KERNEL;
    return kind == PT_TORCH_KERNEL  ? take_kernel(trace, event, track, span)
           : kind == PT_TORCH_FRAME ? take_frame(trace, event, thread, span)
                                    : take_host(trace, event, kind, track, span);
}

/* An arrow from a forward op (`s`) to its backward event (`f`). */
static bool take_flow(pt_torch_trace *trace, pt_event *event)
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
                            : ~pt_builder_string(trace->builder, written);
    uint32_t track;
    pt_torch_thread *thread = pt_torch_thread_of(trace, event, &track);
    return thread && (event->phase == 's' ? pt_map_put(&trace->flow_starts, id, track + 1)
                                          : pt_map_put(&thread->flow_ends, (uint64_t)at_ns, id));
}

bool pt_torch_take(pt_torch_trace *trace, pt_event *event)
{
    switch (event->phase) {
    case 'X':
        return take_span(trace, event);
    case 's':
    case 'f':
        return take_flow(trace, event);
    case 'i':
    case 'I':
        return !pt_event_is(event, PT_EVENT_NAME, PT_TORCH_MEMORY_NAME) ||
               pt_torch_take_allocation(trace, event);
    case 'B':
        trace->unpaired += kind_of(event) != PT_TORCH_IGNORED;
        return true;
    case 'M': /* names come after everything that is measured */
        trace->reached_ns = INT64_MAX;
        trace->ends_in_kernel = false;
        return true;
    default:
        return true;
    }
}
