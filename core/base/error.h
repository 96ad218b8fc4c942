/* Failures: a kind, which picks the exit status, and one message worded "cause; what to do". */
#ifndef PT_BASE_ERROR_H
#define PT_BASE_ERROR_H

#include <stdbool.h>

#define PT_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

typedef enum {
    PT_OK,
    PT_BAD_INPUT,
    PT_BAD_USAGE,
    PT_WRITE_FAILED,
    PT_NO_MEMORY,
    PT_CANCELLED,
} pt_status;

typedef struct {
    pt_status status;
    char message[1024]; /* may quote a profile's bytes: escape before showing */
} pt_error;

void pt_error_set(pt_error *err, pt_status status, const char *format, ...) PT_PRINTF(3, 4);
void pt_error_set_errno(pt_error *err, pt_status status, int number, const char *advice);

/* Puts "PREFIX: " in front. A long prefix loses its start, so that the cause always fits. */
void pt_error_prefix(pt_error *err, const char *prefix);

/* A call rather than a literal, so that a bare `pt_fail(...);` draws no unused-value warning. */
static inline bool pt_false(void)
{
    return false;
}

/* Fills `err` and is false, visibly to static analysis: `return pt_fail(err, ...)`. */
#define pt_fail(err, ...) (pt_error_set(err, __VA_ARGS__), pt_false())

static inline bool pt_fail_memory(pt_error *err)
{
    return pt_fail(err, PT_NO_MEMORY,
                   "out of memory; raise --max-memory, or open fewer or smaller files");
}

#endif
