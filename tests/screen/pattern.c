#include "tests/screen/pattern.h"

#include <stdbool.h>
#include <string.h>

static bool starts_with(const char *text, const char *pattern)
{
    for (; *pattern && *pattern != '*'; pattern++) {
        if (*text++ != *pattern)
            return false;
        if (*pattern == ' ')
            text += strspn(text, " ");
    }
    for (; *pattern; text++) {
        if (starts_with(text, pattern + 1))
            return true;
        if (*text == '\n' || !*text)
            return false;
    }
    return true;
}

const char *find_pattern(const char *text, const char *pattern)
{
    for (; *text; text++)
        if (starts_with(text, pattern))
            return text;
    return NULL;
}
