/* One line of text, edited with a shell's keys. */
#ifndef PT_TUI_SCREEN_EDITOR_H
#define PT_TUI_SCREEN_EDITOR_H

#include <stdbool.h>
#include <stddef.h>

enum { LINE_BYTES = 4096, HISTORY_LINES = 32 };

/* Starts zeroed. */
struct history {
    char lines[HISTORY_LINES][LINE_BYTES]; /* a ring */
    size_t count;                          /* of all that were ever added */
};

struct editor {
    char text[LINE_BYTES];
    size_t caret; /* in bytes */
    struct history *history;
    size_t recalled;        /* how many lines back `text` came from */
    char draft[LINE_BYTES]; /* what was typed before going back */
};

void editor_start(struct editor *editor, struct history *history, const char *text);

/* Keys that edit nothing are ignored. */
void editor_press(struct editor *editor, int key);

/* Adds the text to the history. */
void editor_remember(const struct editor *editor);

#endif
