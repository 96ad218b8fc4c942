#include "core/read/chrome/tracks.h"

static pt_bytes id_of(pt_event *event, pt_event_field field)
{
    return pt_event_has(event, field) ? pt_event_text(event, field) : pt_bytes_of("0");
}

bool pt_tracks_find(pt_tracks *tracks, pt_event *event, uint32_t *track)
{
    /* Events come in long runs from one thread. */
    if (tracks->list.count && pt_bytes_equal(id_of(event, PT_EVENT_TID), tracks->latest_tid) &&
        pt_bytes_equal(id_of(event, PT_EVENT_PID), tracks->latest_pid)) {
        *track = tracks->latest;
        return true;
    }
    const pt_str pid = pt_builder_string(tracks->builder, id_of(event, PT_EVENT_PID));
    const pt_str tid = pt_builder_string(tracks->builder, id_of(event, PT_EVENT_TID));
    uint32_t *number = pt_map_at(&tracks->by_ids, pt_pair(pid, tid));
    if (!number || (!*number && !PT_PUSH(tracks->list, (pt_track){.pid = pid, .tid = tid})))
        return false;
    if (!*number)
        *number = (uint32_t)tracks->list.count;
    const pt_profile *profile = pt_builder_profile(tracks->builder);
    tracks->latest_pid = pt_profile_bytes(profile, pid);
    tracks->latest_tid = pt_profile_bytes(profile, tid);
    *track = tracks->latest = *number - 1;
    return true;
}

static pt_str trimmed(const pt_tracks *tracks, pt_event *event, pt_event_field field)
{
    return pt_builder_string(tracks->builder, pt_bytes_trim(pt_event_text(event, field)));
}

bool pt_tracks_take_metadata(pt_tracks *tracks, pt_event *event)
{
    uint32_t index;
    if (!pt_tracks_find(tracks, event, &index))
        return false;
    pt_track *track = &tracks->list.items[index];
    if (pt_event_is(event, PT_EVENT_NAME, "process_name"))
        return pt_map_put(&tracks->process_names, track->pid, trimmed(tracks, event, PT_ARG_NAME));
    if (pt_event_is(event, PT_EVENT_NAME, "process_labels"))
        return pt_map_put(&tracks->process_labels, track->pid,
                          trimmed(tracks, event, PT_ARG_LABELS));
    if (pt_event_is(event, PT_EVENT_NAME, "thread_name"))
        track->name = trimmed(tracks, event, PT_ARG_NAME);
    return true;
}

static pt_str by_number(pt_builder *builder, const char *prefix, pt_str id, pt_buffer *text)
{
    text->size = 0;
    pt_buffer_text(text, prefix);
    pt_buffer_add(text, pt_profile_bytes(pt_builder_profile(builder), id));
    return pt_builder_string(builder, pt_buffer_bytes(text));
}

bool pt_tracks_names(const pt_tracks *tracks, uint32_t track, bool prefer_label,
                     pt_track_names *names)
{
    pt_builder *builder = tracks->builder;
    const pt_track *own = &tracks->list.items[track];
    pt_buffer text = {0};
    pt_str process = prefer_label ? pt_map_get(&tracks->process_labels, own->pid) : 0;
    if (!process)
        process = pt_map_get(&tracks->process_names, own->pid);
    names->process = process ? process : by_number(builder, "pid ", own->pid, &text);
    names->thread = own->name ? own->name : by_number(builder, "tid ", own->tid, &text);
    names->path =
        pt_builder_path(builder, pt_builder_path(builder, 0, names->process), names->thread);
    const bool ok = !text.failed;
    pt_buffer_free(&text);
    return ok;
}

void pt_tracks_free(pt_tracks *tracks)
{
    free(tracks->list.items);
    pt_map_free(&tracks->by_ids);
    pt_map_free(&tracks->process_names);
    pt_map_free(&tracks->process_labels);
}
