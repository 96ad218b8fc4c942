/* Which frames the code view hides, and where frames are in the source. */
#ifndef PT_VIEW_FRAMES_H
#define PT_VIEW_FRAMES_H

#include "core/view/tree.h"

/* Starts zeroed, hiding nothing. Its owner frees `by_name`. */
typedef struct {
    bool *by_name;
    size_t common_count, library_count;
} pt_hidden_frames;

/* Common frames occur in every forward stack, provided that two of those differ. Gradient twins
 * are hidden with their frames. False when memory runs out. */
bool pt_hide_frames(const pt_profile *profile, bool common, bool library, pt_hidden_frames *hidden);

static inline bool pt_is_hidden(const pt_hidden_frames *hidden, pt_str name)
{
    return hidden->by_name && hidden->by_name[name];
}

/* Whether the frame called `name` belongs to an installed package or a language's own library. */
bool pt_is_library_frame(const pt_profile *profile, pt_str name);

bool pt_frame_source(const pt_profile *profile, pt_str name, pt_source_line *line);

#endif
