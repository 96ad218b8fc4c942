#include "core/base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_PREFIX = 400 };

void pt_error_set(pt_error *err, pt_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    err->status = status;
    vsnprintf(err->message, sizeof err->message, format, arguments);
    va_end(arguments);
}

void pt_error_set_errno(pt_error *err, pt_status status, int number, const char *advice)
{
    char cause[128];
    if (number == ENOMEM) {
        pt_fail_memory(err);
        return;
    }
    if (strerror_r(number, cause, sizeof cause) != 0)
        snprintf(cause, sizeof cause, "system error %d", number);
    pt_error_set(err, status, "%s; %s", cause, advice);
}

void pt_error_prefix(pt_error *err, const char *prefix)
{
    const pt_error cause = *err;
    const size_t length = strlen(prefix);
    const bool cut = length > LONGEST_PREFIX;
    pt_error_set(err, cause.status, "%s%s: %s", cut ? "..." : "",
                 cut ? prefix + length - LONGEST_PREFIX : prefix, cause.message);
}
