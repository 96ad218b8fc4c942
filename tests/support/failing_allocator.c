/* Linked into tests/proftree-failing: allocation number $FAIL_ALLOCATION, counted from 1, fails,
 * and leaves the file `allocation-failed` to show that it was reached. */
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

static bool is_exiting;

/* A build for coverage allocates after main, and does not check. */
__attribute__((destructor)) static void stop_failing(void)
{
    is_exiting = true;
}

static bool should_fail(void)
{
    static atomic_long made;
    const char *chosen = getenv("FAIL_ALLOCATION");
    if (!chosen || is_exiting || ++made != strtol(chosen, NULL, 10))
        return false;
    close(creat("allocation-failed", 0666));
    errno = ENOMEM;
    return true;
}

/* The linker's --wrap chooses these names. NOLINTBEGIN(bugprone-reserved-identifier) */
#define WRAP(result, name, parameters, arguments)                                                  \
    result __real_##name parameters;                                                               \
    result __wrap_##name parameters;                                                               \
    result __wrap_##name parameters                                                                \
    {                                                                                              \
        return should_fail() ? NULL : __real_##name arguments;                                     \
    }

WRAP(void *, malloc, (size_t size), (size))
WRAP(void *, calloc, (size_t count, size_t size), (count, size))
WRAP(void *, realloc, (void *old, size_t size), (old, size))
WRAP(char *, strdup, (const char *text), (text))
/* NOLINTEND(bugprone-reserved-identifier) */
