/* Steps: the `ProfilerStep#N` events, each of which holds for all the threads of its process. */
#include "core/read/pytorch/trace.h"

bool pt_torch_take_step(pt_torch_trace *trace, pt_event *event, uint32_t track, pt_span span)
{
    pt_torch_step step = {
        .start_ns = span.start, .end_ns = span.end, .pid = pt_torch_pid(trace, track)};
    const pt_bytes digits = pt_bytes_after_last(pt_event_text(event, PT_EVENT_NAME), '#');
    return !pt_parse_integer(digits, &step.number) || step.number < 0 ||
           PT_PUSH(trace->steps, step);
}

static int compare_starts(const pt_torch_step *a, const pt_torch_step *b)
{
    return a->pid != b->pid ? pt_order(a->pid, b->pid) : pt_order(a->start_ns, b->start_ns);
}

static int compare_steps(const void *first, const void *second)
{
    const pt_torch_step *a = first, *b = second;
    int order = compare_starts(a, b);
    if (order == 0)
        order = pt_order(a->end_ns, b->end_ns);
    return order ? order : pt_order(a->number, b->number);
}

void pt_torch_sort_steps(pt_torch_trace *trace)
{
    if (trace->steps.count)
        qsort(trace->steps.items, trace->steps.count, sizeof(pt_torch_step), compare_steps);
}

int64_t pt_torch_step_at(const pt_torch_trace *trace, uint32_t track, int64_t at_ns)
{
    const pt_torch_step moment = {.start_ns = at_ns, .pid = pt_torch_pid(trace, track)};
    size_t begun = 0;
    for (size_t beyond = trace->steps.count; begun < beyond;) {
        const size_t middle = begun + (beyond - begun) / 2;
        if (compare_starts(&trace->steps.items[middle], &moment) <= 0)
            begun = middle + 1;
        else
            beyond = middle;
    }
    const pt_torch_step *last = begun ? &trace->steps.items[begun - 1] : NULL;
    return last && last->pid == moment.pid && (at_ns < last->end_ns || at_ns == last->start_ns)
               ? last->number
               : PT_STEP_OUTSIDE;
}

/* PyTorch writes one run of events after another (each thread's ops, allocations, Python frames,
 * kernels), each in order of time. A cut leaves the earlier runs whole, takes the later ones from
 * all steps alike, and leaves the steps that its own run had not passed unlike the others. */
static int64_t host_time_reached(const pt_torch_trace *trace)
{
    const pt_torch_launch *launch =
        trace->ends_in_kernel ? pt_torch_launch_of(trace, &PT_LAST(trace->kernels)) : NULL;
    return launch ? launch->start_ns : trace->reached_ns;
}

void pt_torch_declare_steps(pt_torch_trace *trace, bool is_cut)
{
    const int64_t whole_until_ns = is_cut ? host_time_reached(trace) : INT64_MAX;
    uint64_t partial_steps = 0;
    for (size_t i = 0; i < trace->steps.count; i++) {
        const pt_torch_step *step = &trace->steps.items[i];
        const bool partial = step->end_ns > whole_until_ns;
        pt_builder_step(trace->builder, step->number, step->start_ns, step->end_ns, partial);
        partial_steps += partial;
    }
    pt_builder_warn(trace->builder, partial_steps,
                    "of the steps had not ended where the file is cut, and will stay out of means");
    if (whole_until_ns < INT64_MAX)
        pt_builder_remark(trace->builder,
                          "PyTorch writes each thread's ops, then memory events, Python stacks and "
                          "kernels, so even whole steps lack whichever of these the cut took");
}
