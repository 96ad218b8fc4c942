/* The threads of a trace, numbered from 0 in order of appearance, and what they are called. */
#ifndef PT_READ_CHROME_TRACKS_H
#define PT_READ_CHROME_TRACKS_H

#include "core/base/map.h"
#include "core/model/builder.h"
#include "core/read/chrome/event.h"

typedef struct {
    pt_str pid, tid; /* as text, so that 7 and "7" are one */
    pt_str name;
} pt_track;

/* Starts zeroed but for `builder`. */
typedef struct {
    pt_builder *builder;
    PT_ARRAY(pt_track) list;
    pt_map by_ids;                        /* (pid, tid) to index + 1 */
    pt_map process_names, process_labels; /* by pid */
    uint64_t overlaps; /* spans found to overlap another of their track in part */
    uint32_t latest;
    pt_bytes latest_pid, latest_tid;
} pt_tracks;

/* A track as the device view and the timeline show it. */
typedef struct {
    pt_str process, thread;
    pt_path path;
} pt_track_names;

/* These are false when memory runs out. */
bool pt_tracks_find(pt_tracks *tracks, pt_event *event, uint32_t *track);
bool pt_tracks_take_metadata(pt_tracks *tracks, pt_event *event);

/* With `prefer_label`, a process goes by its label if it has one. */
bool pt_tracks_names(const pt_tracks *tracks, uint32_t track, bool prefer_label,
                     pt_track_names *names);

void pt_tracks_free(pt_tracks *tracks);

#endif
