#include "tui/memory_limit.h"

#include "core/view/units.h"

#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

/* Sanitizers reserve terabytes of their own, which a limit would count. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define IS_SANITIZED 1
#elif defined(__has_feature)
#define IS_SANITIZED (__has_feature(address_sanitizer) || __has_feature(thread_sanitizer))
#else
#define IS_SANITIZED 0
#endif

enum { LONGEST_PATH = 4096 };

bool parse_memory_limit(const char *text, uint64_t *bytes, pt_error *err)
{
    double value;
    if (!pt_parse_value(pt_bytes_of(text), PT_UNIT_BYTES, &value) || value < 1e6 || value > 1e18)
        return pt_fail(err, PT_BAD_USAGE,
                       "--max-memory '%.100s': give a size of at least 1M, such as 512MiB or 4G",
                       text);
    *bytes = (uint64_t)value;
    return true;
}

/* INT64_MAX if the file is missing or says "max". */
static int64_t number_in_file(const char *path)
{
    char line[32];
    int64_t value;
    FILE *file = fopen(path, "r");
    if (!file)
        return INT64_MAX;
    const bool is_number = fgets(line, sizeof line, file) &&
                           pt_parse_integer(pt_bytes_trim(pt_bytes_of(line)), &value) && value > 0;
    fclose(file);
    return is_number ? value : INT64_MAX;
}

/* A limit on any enclosing group binds too. */
static int64_t least_limit_above(const char *mount, pt_bytes group, const char *file)
{
    int64_t least = INT64_MAX;
    for (;;) {
        char path[2 * LONGEST_PATH];
        snprintf(path, sizeof path, "%s%.*s/%s", mount, (int)group.size, group.data, file);
        least = pt_min(least, number_in_file(path));
        const size_t last_size = pt_bytes_after_last(group, '/').size;
        if (last_size == group.size)
            return least;
        group.size -= last_size + 1;
    }
}

static int64_t cgroup_limit(void)
{
    int64_t least = INT64_MAX;
    char line[LONGEST_PATH];
    FILE *groups = fopen("/proc/self/cgroup", "r");
    if (!groups)
        return least;
    while (fgets(line, sizeof line, groups)) {
        const char *slash = strchr(line, '/');
        const pt_bytes group = pt_bytes_trim(pt_bytes_of(slash ? slash : ""));
        if (pt_bytes_starts(pt_bytes_of(line), "0::"))
            least = pt_min(least, least_limit_above("/sys/fs/cgroup", group, "memory.max"));
        else if (strstr(line, ":memory:"))
            least = pt_min(
                least, least_limit_above("/sys/fs/cgroup/memory", group, "memory.limit_in_bytes"));
    }
    fclose(groups);
    return least;
}

static uint64_t half_of_what_is_allowed(void)
{
    const long pages = sysconf(_SC_PHYS_PAGES);
    const int64_t machine = pages > 0 ? pt_multiply(pages, sysconf(_SC_PAGESIZE)) : INT64_MAX;
    return (uint64_t)pt_min(machine, cgroup_limit()) / 2;
}

/* Freed blocks of at least `bytes` go back to the system, and smaller ones are used again. */
static void give_back_from(int bytes)
{
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, bytes);
    mallopt(M_TRIM_THRESHOLD, 2 * bytes);
#else
    (void)bytes;
#endif
}

void reuse_freed_memory(void)
{
    give_back_from(32 << 20);
}

void limit_memory(uint64_t bytes)
{
    struct rlimit limit;
    /* Left alone, glibc grows a load's arrays inside its heap, and keeps the holes they leave. */
    give_back_from(512 << 10);
    if (IS_SANITIZED || getrlimit(RLIMIT_DATA, &limit) != 0)
        return;
    bytes = bytes ? bytes : half_of_what_is_allowed();
    if (limit.rlim_cur == RLIM_INFINITY || bytes < limit.rlim_cur) {
        limit.rlim_cur = (rlim_t)bytes;
        setrlimit(RLIMIT_DATA, &limit);
    }
}
