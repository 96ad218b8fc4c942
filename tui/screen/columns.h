/* The tree's columns: the sorted metric first, then as many others with data as fit. */
#ifndef PT_TUI_SCREEN_COLUMNS_H
#define PT_TUI_SCREEN_COLUMNS_H

#include "tui/screen/explorer.h"

enum column_kind {
    COLUMN_NAME,
    COLUMN_VALUE,
    COLUMN_PERCENT,
    COLUMN_BAR,
    COLUMN_FORWARD,
    COLUMN_BACKWARD,
    COLUMN_BEFORE,
    COLUMN_AFTER,
    COLUMN_VERDICT, /* in a diff: new, gone or noise */
};

struct column {
    enum column_kind kind;
    pt_metric metric;
    int width;
    char title[48];
};

struct columns {
    struct column items[PT_MAX_METRICS + COLUMN_VERDICT];
    size_t count;
};

/* The name comes first, and takes what the others and a margin leave of `width`. */
void columns_choose(const struct explorer *explorer, int width, struct columns *columns);

const struct column *column_at(const struct columns *columns, int x); /* or NULL */

#endif
