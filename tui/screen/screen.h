/* The explorer. */
#ifndef PT_TUI_SCREEN_SCREEN_H
#define PT_TUI_SCREEN_SCREEN_H

#include "tui/message.h"
#include "tui/options.h"

/* Whether standard output is a terminal that can hold the explorer. */
bool screen_is_possible(void);

/* Loads what the options name and explores it until the user quits. Says its own errors. */
exit_status screen_run(const struct options *options);

/* For --help, from the tables that the screen itself uses. */
void screen_describe_keys(pt_buffer *into);
void screen_list_themes(pt_buffer *into);

/* False, as PT_BAD_USAGE, if `theme` is neither a theme's name nor a good theme file. */
bool screen_check_theme(const char *theme, pt_error *err);

#endif
