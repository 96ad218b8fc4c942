/* Runs the built program as a user's shell would. */
#include "tests/support/support.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

outcome run(const char *format, ...)
{
    char command[8192];
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(command, sizeof command, format, arguments);
    va_end(arguments);
    ck_assert_int_lt(length, sizeof command);

    pt_buffer script = {0};
    pt_buffer_format(&script, "PATH='%s':$PATH DATA='%s'; (%s\n) </dev/null >.out 2>.err",
                     PT_BUILD_DIR, PT_SOURCE_DIR "/tests/data", command);
    const int status = system(pt_buffer_string(&script));
    pt_buffer_free(&script);

    const pt_bytes out = read_bytes(".out");
    const outcome result = {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                            out.data, read_bytes(".err").data, out.size};
    remove(".out");
    remove(".err");
    /* A sanitizer's status 1 must not pass for "bad input". */
    assert_lacks(result.err, "Sanitizer");
    assert_lacks(result.err, "runtime error");
    return result;
}
