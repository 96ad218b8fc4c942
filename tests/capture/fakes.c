/* A clock that tests move, and an allocator that fails on request; the linker puts them in. */
#include "tests/capture/fixtures.h"

#include <errno.h>
#include <time.h>

enum { NS_IN_S = 1000000000 };

static int64_t stopped_clock_ns;
static long allocations_left = -1;
static bool has_failed;

void let_time_pass(int64_t ns)
{
    /* Check times each test by this clock too, and gives up if it goes back. */
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    stopped_clock_ns = (stopped_clock_ns ? stopped_clock_ns : (now.tv_sec + 1) * NS_IN_S) + ns;
}

void fail_allocation(long countdown)
{
    allocations_left = countdown;
    has_failed = false;
}

bool allocation_has_failed(void)
{
    return has_failed;
}

static bool may_allocate(void)
{
    if (allocations_left < 0 || allocations_left-- > 0)
        return true;
    has_failed = true;
    errno = ENOMEM;
    return false;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names. */
int __real_clock_gettime(clockid_t clock, struct timespec *now);
int __wrap_clock_gettime(clockid_t clock, struct timespec *now);

int __wrap_clock_gettime(clockid_t clock, struct timespec *now)
{
    if (clock != CLOCK_MONOTONIC || stopped_clock_ns == 0)
        return __real_clock_gettime(clock, now);
    *now = (struct timespec){stopped_clock_ns / NS_IN_S, stopped_clock_ns % NS_IN_S};
    return 0;
}

#define FALLIBLE(type, name, parameters, arguments)                                                \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters;                                                                 \
    type __wrap_##name parameters                                                                  \
    {                                                                                              \
        return may_allocate() ? __real_##name arguments : NULL;                                    \
    }

FALLIBLE(void *, malloc, (size_t size), (size))
FALLIBLE(void *, calloc, (size_t count, size_t size), (count, size))
FALLIBLE(void *, realloc, (void *old, size_t size), (old, size))
FALLIBLE(char *, strdup, (const char *text), (text))
/* NOLINTEND(bugprone-reserved-identifier) */
