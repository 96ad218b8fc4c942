/* The progress bar of work that takes longer than a blink, and the keys that cancel it. */
#ifndef PT_TUI_SCREEN_METER_H
#define PT_TUI_SCREEN_METER_H

#include "core/base/progress.h"

enum { BLINK_MS = 100 };

struct meter {
    int64_t next_ms; /* when to draw, and look at the keys, again */
    bool is_cancelled;
};

/* Starts timing one piece of work. The result points to `meter`. */
pt_progress meter_start(struct meter *meter);

/* For work that cannot report: says what is going on, at once. */
void meter_announce(const char *stage);

#endif
