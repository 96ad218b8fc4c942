/* What the program says on standard error, and how it ends. */
#ifndef PT_TUI_MESSAGE_H
#define PT_TUI_MESSAGE_H

#include "core/model/profile.h"

typedef enum {
    STATUS_DONE = 0,
    STATUS_FAILED = 1, /* bad input or a failed write */
    STATUS_USAGE = 2,
    STATUS_REGRESSED = 3, /* --fail-if holds */
} exit_status;

/* Prints "proftree: TEXT" as one harmless line. Needs no heap. */
void say(const char *format, ...) PT_PRINTF(1, 2);

void say_warnings(const pt_profile *profile);

/* Says the error and gives its status. A cancel or a closed pipe is quiet, with status 0. */
exit_status say_error(const pt_error *err);

#endif
