#include "core/model/names.h"
#include "core/model/phase.h"
#include "core/trace/budgets.h"
#include "core/trace/stages.h"

void pt_track_free_places(pt_track *track)
{
    PT_CLEAR(track->frames);
    PT_CLEAR(track->builtins);
    pt_places *places = track->places;
    if (!places)
        return;
    free(places->frames);
    free(places->ranges.frame);
    pt_map_free(&places->scopes);
    pt_map_free(&places->recomputed);
    free(places->pending_frames.items);
    free(places->pending_scopes.items);
    *places = (pt_places){.step = places->step};
}

void pt_track_free_events(pt_track *track)
{
    free(track->ranges.items);
    free(track->flow_ends.items);
    free(track->launches.items);
    pt_track_free_places(track);
    free(track->places);
    *track = (pt_track){track->pid,
                        track->tid,
                        track->process,
                        track->thread,
                        track->device,
                        .is_device = track->is_device,
                        .allocations = track->allocations};
}

void pt_trace_free(pt_trace *trace)
{
    pt_params_free(trace->params);
    pt_flops_free(trace->flops);
    pt_budgeting_free(trace->budgeting);
    pt_trace_drop_allocations(trace);
    for (size_t i = 0; i < trace->tracks.count; i++)
        pt_track_free_events(&trace->tracks.items[i]);
    free(trace->tracks.items);
    pt_map_free(&trace->track_of_ids);
    free(trace->labels.items);
    pt_strings_free(&trace->geometries);
    free(trace->links.items);
    free(trace->messages.items);
    free(trace->works.items);
    free(trace->chips.items);
    free(trace->flow_starts.items);
    free(trace->steps.items);
    free(trace->backward_events.items);
    pt_kernels_free(&trace->kernels);
    free(trace->allocations.items);
    pt_model_free(&trace->model);
    pt_classes_free(&trace->classes);
}

bool pt_trace_track(pt_trace *trace, pt_str pid, pt_str tid, uint32_t *track)
{
    uint32_t *number = pt_map_at(&trace->track_of_ids, pt_pair(pid, tid));
    if (!number || (!*number && !PT_PUSH(trace->tracks, (pt_track){.pid = pid, .tid = tid})))
        return false;
    if (!*number)
        *number = (uint32_t)trace->tracks.count;
    *track = *number - 1;
    return true;
}

bool pt_trace_label(pt_trace *trace, const pt_label *label, uint32_t *index)
{
    *index = (uint32_t)trace->labels.count;
    if (*index >= PT_LINKED || !PT_PUSH(trace->labels, *label))
        return false;
    if (label->op)
        PT_LAST(trace->labels).flags |= pt_phase_of_op_type(pt_trace_text(trace, label->op));
    else if (label->kind != PT_LABEL_KERNEL)
        PT_LAST(trace->labels).flags |= pt_phase_of_event(pt_trace_text(trace, label->name));
    return true;
}

void pt_label_name_node(pt_builder *builder, pt_label *label, pt_bytes full_name)
{
    bool is_gradient;
    label->full_name = pt_builder_string(builder, full_name);
    label->scope = pt_split_scope(builder, full_name, &is_gradient);
    if (!label->scope.leaf)
        label->scope.leaf = label->op;
    label->flags |= is_gradient ? PT_NODE_GRADIENT : 0;
}

bool pt_trace_range(pt_trace *trace, uint32_t track, int64_t start_ns, int64_t end_ns, pt_link link)
{
    pt_span range = {start_ns, end_ns, link.label, PT_NO_SPAN};
    if (link.number >= 0) {
        range.item = PT_LINKED | (uint32_t)trace->links.count;
        if (trace->links.count >= PT_LINKED || !PT_PUSH(trace->links, link))
            return false;
    }
    return PT_PUSH(trace->tracks.items[track].ranges, range);
}

bool pt_trace_frame(pt_trace *trace, uint32_t track, int64_t start_ns, int64_t end_ns, pt_str name)
{
    return PT_PUSH(trace->tracks.items[track].frames,
                   (pt_span){start_ns, end_ns, name, PT_NO_SPAN});
}

bool pt_trace_kernel(pt_trace *trace, pt_kernel kernel)
{
    return PT_PUSH(trace->kernels.list, kernel);
}

bool pt_trace_launch_in(pt_trace *trace, uint32_t track, int64_t start_ns, int64_t end_ns,
                        uint32_t correlation)
{
    return PT_PUSH(trace->tracks.items[track].launches,
                   (pt_span){start_ns, end_ns, correlation, PT_NO_SPAN});
}

bool pt_trace_message(pt_trace *trace, const pt_message *message, pt_label *label)
{
    label->message = PT_PUSH(trace->messages, *message) ? (uint32_t)trace->messages.count : 0;
    return label->message != 0;
}

bool pt_trace_work(pt_trace *trace, pt_work work, pt_label *label)
{
    label->multiplies = work.multiplies;
    label->work = work.bytes && PT_PUSH(trace->works, work) ? (uint32_t)trace->works.count : 0;
    return label->work || !work.bytes;
}

bool pt_trace_chip(pt_trace *trace, pt_str pid, const pt_chip_facts *facts)
{
    const pt_known_chip known = {pid, pt_builder_string(trace->builder, facts->name),
                                 pt_chip_of(facts)};
    return PT_PUSH(trace->chips, known);
}

bool pt_trace_step(pt_trace *trace, uint32_t track, int64_t number, int64_t start_ns,
                   int64_t end_ns)
{
    return PT_PUSH(trace->steps,
                   (pt_marked_step){number, start_ns, end_ns, trace->tracks.items[track].pid, 0});
}

bool pt_trace_flow(pt_trace *trace, uint32_t track, int64_t at_ns, uint32_t id, bool is_start)
{
    return is_start
               ? PT_PUSH(trace->flow_starts, (pt_keyed){id, track + 1})
               : PT_PUSH(trace->tracks.items[track].flow_ends, (pt_keyed){(uint64_t)at_ns, id});
}

uint32_t pt_flows_get(const pt_flows *flows, uint64_t key)
{
    size_t after;
    PT_FIRST_WHERE(after, 0, flows->count, flows->items[after].key > key);
    return after && flows->items[after - 1].key == key ? flows->items[after - 1].id : 0;
}

/* The line in a frame's name is that of the `def`. */
static void locate_frame(pt_trace *trace, pt_str name)
{
    const pt_bytes text = pt_trace_text(trace, name);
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

pt_path pt_trace_add_frame(pt_trace *trace, pt_path stack, pt_str name)
{
    const pt_profile *profile = pt_builder_profile(trace->builder);
    const size_t known_paths = profile->paths.count;
    const pt_path longer = pt_builder_path(trace->builder, stack, name);
    if (profile->paths.count > known_paths)
        locate_frame(trace, name);
    return longer;
}
