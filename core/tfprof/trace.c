#include "core/tfprof/trace.h"

#include "core/base/text.h"

#include <inttypes.h>

void pt_tfprof_add_joined_json(pt_buffer *into, const char *prefix, pt_bytes text,
                               const char *suffix)
{
    pt_buffer joined = {0};
    pt_buffer_text(&joined, prefix);
    pt_buffer_add(&joined, text);
    pt_buffer_text(&joined, suffix);
    pt_text_add_json(into, pt_buffer_bytes(&joined));
    into->failed |= joined.failed;
    pt_buffer_free(&joined);
}

pt_tfprof_trace pt_tfprof_trace_begin(pt_output *out, pt_error *err)
{
    pt_buffer_text(&out->buffer, "{\"traceEvents\":[");
    return (pt_tfprof_trace){.out = out, .err = err};
}

bool pt_tfprof_trace_end(pt_tfprof_trace *trace)
{
    pt_buffer_text(&trace->out->buffer, "]}\n");
    return pt_output_drain(trace->out, trace->err);
}

static pt_buffer *begin_event(pt_tfprof_trace *trace)
{
    pt_buffer_text(&trace->out->buffer, trace->has_events ? ",{" : "{");
    trace->has_events = true;
    return &trace->out->buffer;
}

static bool end_event(pt_tfprof_trace *trace, char phase, pt_tfprof_spot spot)
{
    pt_buffer_format(&trace->out->buffer,
                     ",\"ph\":\"%c\",\"pid\":%" PRIu32 ",\"tid\":%" PRIu32 ",\"ts\":%" PRId64 "}",
                     phase, spot.pid, spot.tid, spot.at_us);
    return pt_output_drain(trace->out, trace->err);
}

bool pt_tfprof_trace_process(pt_tfprof_trace *trace, uint32_t pid, const char *prefix,
                             pt_bytes name, const char *suffix)
{
    pt_buffer *into = begin_event(trace);
    pt_buffer_text(into, "\"args\":{\"name\":");
    pt_tfprof_add_joined_json(into, prefix, name, suffix);
    pt_buffer_format(into, "},\"name\":\"process_name\",\"ph\":\"M\",\"pid\":%" PRIu32 "}", pid);
    return pt_output_drain(trace->out, trace->err);
}

bool pt_tfprof_trace_slice(pt_tfprof_trace *trace, pt_bytes name, pt_tfprof_spot start,
                           int64_t length_us, bool names_op)
{
    pt_buffer *into = begin_event(trace);
    pt_buffer_text(into, "\"args\":{\"name\":");
    pt_text_add_json(into, name);
    if (names_op) {
        pt_buffer_text(into, ",\"op\":");
        pt_text_add_json(into, name);
    }
    pt_buffer_format(into, "},\"cat\":\"Op\",\"dur\":%" PRId64 ",\"name\":", length_us);
    pt_text_add_json(into, name);
    return end_event(trace, 'X', start);
}

static bool add_flow_end(pt_tfprof_trace *trace, pt_bytes producer, char phase, pt_tfprof_spot spot,
                         size_t id)
{
    pt_buffer *into = begin_event(trace);
    pt_buffer_format(into, "\"cat\":\"DataFlow\",\"id\":%zu,\"name\":", id);
    pt_tfprof_add_joined_json(into, "", producer, "_flow");
    return end_event(trace, phase, spot);
}

bool pt_tfprof_trace_flow(pt_tfprof_trace *trace, pt_bytes producer, pt_tfprof_spot from,
                          pt_tfprof_spot to, size_t id)
{
    return add_flow_end(trace, producer, 's', from, id) &&
           add_flow_end(trace, producer, 't', to, id);
}

bool pt_tfprof_trace_counter(pt_tfprof_trace *trace, const char *name, pt_tfprof_spot spot,
                             const pt_buffer *args)
{
    pt_buffer *into = begin_event(trace);
    pt_buffer_text(into, "\"args\":{");
    pt_buffer_add(into, pt_buffer_bytes(args));
    pt_buffer_format(into, "},\"cat\":\"Memory\",\"name\":\"%s\"", name);
    return pt_buffer_check(args, trace->err) && end_event(trace, 'C', spot);
}
