#include "core/read/chrome/collector.h"

pt_str pt_collector_name(pt_collector *collector, pt_event *event, pt_event_field field)
{
    return pt_builder_string(collector->trace.builder, pt_or_unnamed(pt_event_text(event, field)));
}

/* The id of `text`, which is mostly `guess`. */
static pt_str string_of(pt_collector *collector, pt_str guess, pt_bytes text)
{
    return pt_bytes_equal(pt_trace_text(&collector->trace, guess), text)
               ? guess
               : pt_builder_string(collector->trace.builder, text);
}

pt_str pt_collector_frame(pt_collector *collector, pt_bytes name)
{
    const pt_str id = string_of(collector, pt_guess(&collector->frames), name);
    pt_guesses_learn(&collector->frames, id);
    return id;
}

bool pt_collector_label(pt_collector *collector, pt_event *event, const pt_label_rule *rule,
                        uint32_t *label)
{
    _Static_assert(PT_DIALECT_COUNT <= 16, "the tag holds them all");
    const pt_str id = pt_label_key(&collector->label_keys, event,
                                   (uint8_t)(rule->dialect << 4 | rule->kind), rule->fields);
    if (id == 0)
        return false;
    *label = id - 1;
    if (*label < collector->trace.labels.count)
        return true;
    const pt_label made = rule->make(collector, event, rule->kind);
    const pt_str earlier = collector->origins.count ? PT_LAST(collector->origins).category : 0;
    pt_label_origin origin = {.dialect = (uint8_t)rule->dialect};
    origin.name =
        string_of(collector, made.name, pt_or_unnamed(pt_event_text(event, PT_EVENT_NAME)));
    origin.category = string_of(collector, earlier, pt_event_text(event, PT_EVENT_CATEGORY));
    return !collector->text.failed && PT_PUSH(collector->origins, origin) &&
           pt_trace_label(&collector->trace, &made, label);
}

pt_taken pt_collector_range(pt_collector *collector, pt_event *event, const pt_timed *span,
                            const pt_label_rule *rule)
{
    pt_link link = {.number = PT_UNKNOWN};
    return pt_taken_if(
        pt_collector_label(collector, event, rule, &link.label) &&
        pt_trace_range(&collector->trace, span->track, span->start_ns, span->end_ns, link));
}

bool pt_collector_step(pt_collector *collector, pt_event *event, const pt_timed *span)
{
    int64_t number;
    const pt_bytes digits = pt_bytes_after_last(pt_event_text(event, PT_EVENT_NAME), '#');
    return !pt_parse_integer(digits, &number) || number < 0 ||
           pt_trace_step(&collector->trace, span->track, number, span->start_ns, span->end_ns);
}

static bool take_span(pt_collector *collector, pt_event *event)
{
    pt_timed span;
    if (!pt_event_times(event, &span.start_ns, &span.end_ns))
        return true;
    collector->timed_events++;
    collector->latest_ns = pt_max(collector->latest_ns, span.end_ns);
    if (!pt_tracks_find(&collector->tracks, event, &span.track))
        return false;
    if (event->phase != 'X') {
        const uint32_t opened = (uint32_t)collector->trace.tracks.items[span.track].ranges.count;
        const pt_edge edge = {span.start_ns, span.track, event->phase == 'B' ? opened : PT_NO_SPAN};
        if (!PT_PUSH(collector->edges, edge))
            return false;
    }
    /* The last dialect takes any span. */
    pt_taken taken = event->phase == 'E' ? PT_TAKEN : PT_NOT_MINE;
    for (const pt_dialect *const *next = collector->dialects; taken == PT_NOT_MINE; next++)
        if ((*next)->needs & event->fields.present)
            taken = (*next)->take_span(collector, event, &span);
    return taken == PT_TAKEN;
}

static bool take_event(void *context, pt_event *event)
{
    pt_collector *collector = context;
    if (event->phase == 'X' || event->phase == 'B' || event->phase == 'E')
        return take_span(collector, event);
    if (pt_is_async(event))
        return pt_async_take(&collector->async, event);
    collector->timed_events += event->phase == 'i' || event->phase == 'I';
    if (event->phase == 'M' && !pt_tracks_take_metadata(&collector->tracks, event))
        return false;
    for (size_t i = 0; i < PT_DIALECT_COUNT; i++)
        if (collector->dialects[i]->take_mark &&
            !collector->dialects[i]->take_mark(collector, event))
            return false;
    return true;
}

void pt_collector_start(pt_collector *collector, pt_builder *builder,
                        const pt_dialect *const dialects[PT_DIALECT_COUNT])
{
    *collector = (pt_collector){.dialects = dialects,
                                .document = {.take = take_event, .context = collector},
                                .trace = {.builder = builder},
                                .tracks = {.trace = &collector->trace},
                                .latest_ns = PT_UNKNOWN,
                                .recording_end_ns = PT_UNKNOWN,
                                .latest_start_ns = PT_UNKNOWN};
    const pt_bytes none = {"", 0};
    pt_op_inputs_parse((pt_op_input_texts){none, none, none, none}, &collector->no_inputs);
}

typedef struct {
    uint64_t count;
    int64_t length_ns;
    pt_verdict verdict;
} sifted;

bool pt_collector_sift(pt_collector *collector, pt_judge *judge)
{
    pt_trace *trace = &collector->trace;
    sifted *by_label = pt_zeroed(trace->labels.count, sizeof *by_label);
    if (!by_label)
        return false;
    for (size_t i = 0; i < trace->labels.count; i++)
        by_label[i].verdict = judge(collector, &collector->origins.items[i]);
    for (size_t track = 0; track < trace->tracks.count; track++) {
        pt_spans *ranges = &trace->tracks.items[track].ranges;
        size_t kept = 0;
        for (size_t i = 0; i < ranges->count; i++) {
            const pt_span range = ranges->items[i];
            sifted *own = &by_label[pt_range_label_index(trace, &range)];
            if (own->verdict == PT_COUNTS) {
                ranges->items[kept++] = range;
            } else if (own->verdict == PT_HAS_NO_RULE) {
                own->count++;
                own->length_ns = pt_add(own->length_ns, pt_subtract(range.end, range.start));
            }
        }
        ranges->count = kept;
    }
    for (size_t i = 0; i < trace->labels.count; i++)
        if (by_label[i].count)
            pt_builder_uncounted(trace->builder, by_label[i].count, by_label[i].length_ns,
                                 "have the category",
                                 pt_trace_text(trace, collector->origins.items[i].category));
    free(by_label);
    return true;
}

static bool add_plain_range(pt_collector *collector, uint32_t track, pt_span span, uint32_t label)
{
    return pt_trace_range(&collector->trace, track, span.start, span.end,
                          (pt_link){PT_UNKNOWN, label, 0});
}

static bool find_plain_label(pt_collector *collector, pt_str name, uint32_t *index)
{
    const pt_label label = pt_label_of(PT_LABEL_PLAIN, name);
    *index = pt_map_get(&collector->plain_labels, name) - 1;
    return *index != UINT32_MAX ||
           (PT_PUSH(collector->origins, (pt_label_origin){name, 0, PT_DIALECT_PLAIN}) &&
            pt_trace_label(&collector->trace, &label, index) &&
            pt_map_put(&collector->plain_labels, name, *index + 1));
}

bool pt_collector_make_plain(pt_collector *collector, uint32_t track)
{
    pt_trace *trace = &collector->trace;
    const pt_spans *ranges = &trace->tracks.items[track].ranges;
    for (size_t i = 0; i < ranges->count; i++) {
        pt_span *range = &ranges->items[i];
        uint32_t *label = range->item & PT_LINKED
                              ? &trace->links.items[range->item & ~PT_LINKED].label
                              : &range->item;
        if (trace->labels.items[*label].op &&
            !find_plain_label(collector, collector->origins.items[*label].name, label))
            return false;
    }
    return true;
}

bool pt_collector_make_kernels(pt_collector *collector, uint32_t track)
{
    pt_trace *trace = &collector->trace;
    const pt_track *stream = &trace->tracks.items[track];
    if (!pt_sort_keyed(stream->flow_ends.items, stream->flow_ends.count))
        return false;
    for (size_t i = 0; i < stream->ranges.count; i++) {
        const pt_span *range = &stream->ranges.items[i];
        const pt_link *own = pt_range_link(trace, range);
        pt_link link = own ? *own : (pt_link){PT_UNKNOWN, range->item, 0};
        const uint32_t arrow = pt_flows_get(&stream->flow_ends, (uint64_t)range->start);
        link.number = arrow ? arrow : link.number;
        if (!pt_trace_kernel(trace,
                             pt_kernel_of(&(pt_timed){range->start, range->end, track}, link)))
            return false;
    }
    return true;
}

static bool frames_fall_back(pt_collector *collector, uint32_t track)
{
    pt_spans *frames = &collector->trace.tracks.items[track].frames;
    for (uint32_t i = 0, label; i < frames->count; i++)
        if (!find_plain_label(collector, frames->items[i].item, &label) ||
            !add_plain_range(collector, track, frames->items[i], label))
            return false;
    frames->count = 0;
    return true;
}

static bool kernels_fall_back(pt_collector *collector)
{
    pt_kernels *kernels = &collector->trace.kernels;
    size_t kept = 0;
    for (size_t i = 0; i < kernels->list.count; i++) {
        const pt_kernel kernel = kernels->list.items[i];
        const pt_span span = {kernel.start_ns, kernel.start_ns + kernel.length_ns, 0, 0};
        if (collector->origins.items[kernel.label].dialect != PT_DIALECT_PLAIN)
            kernels->list.items[kept++] = kernel;
        else if (!add_plain_range(collector, kernel.track, span, kernel.label))
            return false;
    }
    kernels->list.count = kept;
    return true;
}

static bool fall_back(pt_collector *collector)
{
    pt_trace *trace = &collector->trace;
    for (size_t i = 0; i < trace->labels.count; i++) {
        pt_label_origin *origin = &collector->origins.items[i];
        if (origin->dialect != PT_DIALECT_PLAIN && !collector->proved[origin->dialect]) {
            origin->dialect = PT_DIALECT_PLAIN;
            trace->labels.items[i] = pt_label_of(PT_LABEL_PLAIN, origin->name);
        }
    }
    if (collector->proved[PT_DIALECT_PYTORCH])
        return kernels_fall_back(collector);

    /* Only PyTorch's events become these. */
    bool ok = true;
    for (uint32_t track = 0; ok && track < trace->tracks.count; track++)
        ok = frames_fall_back(collector, track);
    pt_trace_drop_allocations(trace);
    if (!collector->proved[PT_DIALECT_XLA] && !collector->proved[PT_DIALECT_PADDLE])
        trace->steps.count = 0;
    return ok && kernels_fall_back(collector);
}

static const pt_dialect *choose_dialect(pt_collector *collector)
{
    const pt_dialect *chosen = collector->dialects[PT_DIALECT_PLAIN];
    for (size_t i = 0; i < PT_DIALECT_PLAIN; i++) {
        collector->proved[i] |=
            collector->dialects[i]->is_proved && collector->dialects[i]->is_proved(collector);
        chosen = collector->proved[i] ? collector->dialects[i] : chosen;
    }
    return chosen;
}

static const char *why_empty(const pt_collector *collector)
{
    if (collector->has_stacks)
        return "the trace holds Python calls, but no op or module that they ran; this process may "
               "only hand work to others, so open their traces";
    if (collector->timed_events || collector->async.count)
        return "none of the trace's events is a span of work that proftree counts";
    return "the trace holds no timed events; the profiler was not active while the work ran";
}

bool pt_collector_finish(pt_collector *collector, pt_error *err)
{
    pt_builder *builder = collector->trace.builder;
    pt_profile *profile = pt_builder_profile(builder);
    const pt_dialect *dialect = choose_dialect(collector);
    profile->format = dialect->format;
    pt_label_keys_free(&collector->label_keys);
    const bool ok =
        pt_close_ranges(&collector->trace, &collector->edges, collector->latest_ns) &&
        fall_back(collector) &&
        (dialect->prepare ? dialect : collector->dialects[PT_DIALECT_PLAIN])->prepare(collector);
    free(collector->edges.items);
    collector->edges = (pt_edges){0};
    if (!(ok ? pt_trace_join(&collector->trace, err) : pt_fail_memory(err)))
        return false;
    if (dialect->give_hints)
        dialect->give_hints(collector);
    pt_async_report(&collector->async, builder);
    if (profile->nodes.count == 0 && !profile->is_partial)
        pt_builder_remark(builder, "%s", why_empty(collector));
    return true;
}

void pt_collector_free(pt_collector *collector)
{
    pt_trace_free(&collector->trace);
    pt_tracks_free(&collector->tracks);
    pt_buffer_free(&collector->text);
    pt_buffer_free(&collector->document.recorded);
    pt_buffer_free(&collector->document.devices);
    pt_label_keys_free(&collector->label_keys);
    free(collector->origins.items);
    pt_map_free(&collector->plain_labels);
    pt_async_free(&collector->async);
    pt_strings_free(&collector->arrow_ids);
    pt_strings_free(&collector->rank_labels);
    free(collector->edges.items);
    pt_map_free(&collector->allocators);
}
