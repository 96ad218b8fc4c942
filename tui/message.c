#include "tui/message.h"

#include "core/base/text.h"
#include "core/base/utf8.h"

#include <stdarg.h>
#include <stdio.h>

enum { LONGEST_MESSAGE = 2400, GROWTH_WHEN_ESCAPED = 3 };

void say(const char *format, ...)
{
    char raw[LONGEST_MESSAGE];
    char safe[GROWTH_WHEN_ESCAPED * LONGEST_MESSAGE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(raw, sizeof raw, format, arguments);
    va_end(arguments);

    size_t size = 0;
    for (pt_bytes rest = pt_bytes_of(raw); rest.size;)
        size += pt_utf8_encode(pt_text_next(&rest), safe + size);
    fprintf(stderr, "proftree: %.*s\n", (int)size, safe);
}

void say_warnings(const pt_profile *profile)
{
    pt_buffer text = {0};
    for (size_t i = 0; i < profile->warnings.count; i++, text.size = 0) {
        pt_profile_warning(profile, i, &text);
        say("warning: %s", pt_buffer_string(&text));
    }
    pt_buffer_free(&text);
}

exit_status say_error(const pt_error *err)
{
    if (err->status == PT_CANCELLED)
        return STATUS_DONE;
    say("%s", err->message);
    return err->status == PT_BAD_USAGE ? STATUS_USAGE : STATUS_FAILED;
}
