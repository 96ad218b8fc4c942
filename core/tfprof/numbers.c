#include "core/tfprof/numbers.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>

enum { LONGEST_NUMBER = DBL_MAX_10_EXP + 32 };

/* A program that embeds the library may have chosen a locale with another decimal point. */
static void add_with_point(pt_buffer *into, const char *text)
{
    static const char portable[] = "+-0123456789aefin";
    const size_t before = strspn(text, portable);
    pt_buffer_add(into, (pt_bytes){text, before});
    if (text[before]) {
        pt_buffer_char(into, '.');
        pt_buffer_text(into, text + before + strcspn(text + before, portable));
    }
}

void pt_tfprof_add_fixed(pt_buffer *into, double value)
{
    char text[LONGEST_NUMBER];
    snprintf(text, sizeof text, "%.2f", value);
    add_with_point(into, text);
}

void pt_tfprof_add_general(pt_buffer *into, double value)
{
    char text[LONGEST_NUMBER];
    snprintf(text, sizeof text, "%g", value);
    add_with_point(into, text);
}

double pt_tfprof_six_digits(double value)
{
    char text[LONGEST_NUMBER];
    snprintf(text, sizeof text, "%g", value);
    return strtod(text, NULL);
}

void pt_tfprof_add_number(pt_buffer *into, pt_tfprof_field field, int64_t value)
{
    static const char *const counts[] = {"", "k", "m", "b", NULL};
    static const char *const times[] = {"us", "ms", "sec", NULL};
    static const char *const bytes[] = {"B", "KB", "MB", NULL};
    const char *const *unit = pt_tfprof_is_bytes(field)  ? bytes
                              : pt_tfprof_is_time(field) ? times
                                                         : counts;
    int64_t scale = 1;
    for (; unit[1] && value >= scale * 1000; unit++)
        scale *= 1000;
    if (scale == 1)
        pt_buffer_integer(into, value);
    else
        pt_tfprof_add_fixed(into, (double)value / (double)scale);
    pt_buffer_text(into, *unit);
}
