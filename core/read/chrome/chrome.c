#include "core/read/chrome/chrome.h"

#include "core/read/chrome/document.h"
#include "core/read/chrome/plain.h"
#include "core/read/pytorch/pytorch.h"

/* Until the file proves to be PyTorch's, which its last bytes may do, it is read both ways. */
typedef struct {
    pt_document document;
    pt_tracks tracks;
    pt_torch_trace *torch;
    pt_plain_trace *plain; /* NULL once it is PyTorch's */
} reading;

static bool has_key(pt_bytes text, const char *quoted_key)
{
    for (const char *found; (found = pt_bytes_find(text, quoted_key)) != NULL;) {
        text = pt_bytes_trim(pt_bytes_between(found + strlen(quoted_key), text.data + text.size));
        if (pt_bytes_starts(text, ":"))
            return true;
    }
    return false;
}

static pt_match sniff_trace_events(pt_head head)
{
    const pt_bytes text = pt_bytes_trim(head.bytes);
    const pt_bytes inside = pt_bytes_trim(pt_bytes_after(text, text.size > 0));
    const pt_match unproven = head.is_whole ? PT_MATCH_NO : PT_MATCH_MAYBE;
    if (pt_bytes_starts(text, "[") && (pt_bytes_starts(inside, "{") || inside.size == 0))
        return has_key(inside, "\"ph\"") ? PT_MATCH_SURE : unproven;
    if (!pt_bytes_starts(text, "{") || !pt_bytes_starts(inside, "\""))
        return PT_MATCH_NO;
    if (has_key(inside, "\"traceEvents\""))
        return PT_MATCH_SURE;
    /* PyTorch's header, cut before the events, deserves to be told so. */
    return has_key(inside, "\"schemaVersion\"") && has_key(inside, "\"deviceProperties\"")
               ? PT_MATCH_MAYBE
               : unproven;
}

static bool take_event(void *context, pt_event *event)
{
    reading *self = context;
    if (self->plain && (self->document.has_schema_version || pt_torch_is_op(event))) {
        pt_plain_free(self->plain);
        self->plain = NULL;
    }
    if (event->phase == 'M' && !pt_tracks_take_metadata(&self->tracks, event))
        return false;
    return pt_torch_take(self->torch, event) && (!self->plain || pt_plain_take(self->plain, event));
}

static bool finish(reading *self, pt_builder *into, pt_error *err)
{
    pt_profile *profile = pt_builder_profile(into);
    profile->kind = PT_KIND_TRACE;
    const bool ok = self->plain && !self->document.has_schema_version
                        ? pt_plain_finish(self->plain, err)
                        : pt_torch_finish(self->torch, self->document.is_cut, err);
    pt_builder_warn(
        into, self->tracks.overlaps,
        "of the events partly overlapped another on the same thread; both count in full");
    if (ok && profile->nodes.count == 0)
        pt_builder_remark(
            into,
            "the trace holds no timed events; the profiler was not active while the work ran");
    return ok && pt_builder_check(into, err);
}

static bool read_trace_events(pt_builder *into, pt_source *source, pt_error *err)
{
    reading self = {.document = {.take = take_event, .context = &self},
                    .tracks = {.builder = into}};
    self.torch = pt_torch_new(&self.tracks);
    self.plain = pt_plain_new(&self.tracks);
    const bool ok = ((self.torch && self.plain) || pt_fail_memory(err)) &&
                    pt_document_read(&self.document, source, into, err) &&
                    pt_builder_check(into, err) && finish(&self, into, err);
    pt_torch_free(self.torch);
    pt_plain_free(self.plain);
    pt_tracks_free(&self.tracks);
    return ok;
}

const pt_reader pt_reader_trace_events = {
    .name = "trace-events",
    .summary = "PyTorch, Chrome, TensorFlow 1 timeline and ONNX Runtime traces (JSON)",
    .family = PT_FAMILY_TRACE,
    .sniff = sniff_trace_events,
    .read = read_trace_events,
    .peek_rank = pt_document_rank,
};
