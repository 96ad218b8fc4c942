/* Interned byte strings: equal bytes get one small id. A table starts zeroed. */
#ifndef PT_BASE_STRINGS_H
#define PT_BASE_STRINGS_H

#include "core/base/arena.h"
#include "core/base/array.h"
#include "core/base/index.h"

typedef uint32_t pt_str; /* 0 is the empty string; the rest count up in order of arrival */

typedef struct {
    PT_ARRAY(const char *) texts; /* of id - 1; the 32-bit size lies just before each */
    pt_arena arena;
    pt_index index;
    bool failed; /* memory ran out, and some pt_intern gave 0 for it */
} pt_strings;

pt_str pt_intern(pt_strings *strings, pt_bytes bytes);

/* The id of bytes that were interned, else 0. */
pt_str pt_strings_find(const pt_strings *strings, pt_bytes bytes);

/* One more than the greatest id. */
static inline size_t pt_strings_count(const pt_strings *strings)
{
    return strings->texts.count + 1;
}

/* Ends in NUL, and stays where it is until the table is freed. */
static inline const char *pt_strings_text(const pt_strings *strings, pt_str id)
{
    return id ? strings->texts.items[id - 1] : "";
}

static inline pt_bytes pt_strings_bytes(const pt_strings *strings, pt_str id)
{
    const char *text = pt_strings_text(strings, id);
    uint32_t size = 0;
    if (id)
        memcpy(&size, text - sizeof size, sizeof size);
    return (pt_bytes){text, size};
}

void pt_strings_free(pt_strings *strings);

#endif
