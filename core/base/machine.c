#include "core/base/machine.h"

#include "core/base/ascii.h"
#include "core/base/bytes.h"
#include "core/base/number.h"

#include <stdio.h>
#include <unistd.h>

enum { LONGEST_LINE = 4096 };

/* The limit that the cgroup in `folder` sets; INT64_MAX for none. */
typedef int64_t limit_reader(const char *folder);

static FILE *open_in(const char *folder, const char *name)
{
    char path[3 * LONGEST_LINE];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return fopen(path, "r");
}

/* The first or the last word of a file. INT64_MAX if it is missing, or says "max" or -1. */
static int64_t number_in(const char *folder, const char *name, bool is_last)
{
    char line[64] = "";
    FILE *file = open_in(folder, name);
    if (!file)
        return INT64_MAX;
    const pt_bytes words = pt_bytes_trim(pt_bytes_of(fgets(line, sizeof line, file) ? line : ""));
    fclose(file);
    const pt_bytes word = is_last ? pt_bytes_after_last(words, ' ') : pt_bytes_before(words, ' ');
    int64_t value;
    return pt_parse_integer(word, &value) && value > 0 ? value : INT64_MAX;
}

static int64_t memory_limit_in(const char *folder)
{
    return pt_min(number_in(folder, "memory.max", false),
                  number_in(folder, "memory.limit_in_bytes", false));
}

static int64_t cores_for(int64_t quota, int64_t period)
{
    return quota == INT64_MAX || period == INT64_MAX ? INT64_MAX : (quota - 1) / period + 1;
}

static int64_t core_limit_in(const char *folder)
{
    return pt_min(
        cores_for(number_in(folder, "cpu.max", false), number_in(folder, "cpu.max", true)),
        cores_for(number_in(folder, "cpu.cfs_quota_us", false),
                  number_in(folder, "cpu.cfs_period_us", false)));
}

/* A limit on any enclosing group binds too. */
static int64_t least_above(const char *root, const char *mount, pt_bytes group, limit_reader *read)
{
    for (int64_t least = INT64_MAX;;) {
        char folder[2 * LONGEST_LINE];
        snprintf(folder, sizeof folder, "%s/sys/fs/cgroup/%s%.*s", root, mount, (int)group.size,
                 group.data);
        least = pt_min(least, read(folder));
        const size_t last_size = pt_bytes_after_last(group, '/').size;
        if (last_size == group.size)
            return least;
        group.size -= last_size + 1;
    }
}

static bool lists(pt_bytes controllers, const char *controller)
{
    pt_bytes name;
    while (pt_split_next(&controllers, ',', &name))
        if (pt_bytes_is(name, controller))
            return true;
    return false;
}

/* Each line is ID:CONTROLLERS:GROUP, and that of version 2 has no controllers. */
static int64_t cgroup_limit(const char *root, const char *controller, limit_reader *read)
{
    int64_t least = INT64_MAX;
    FILE *groups = open_in(root, "proc/self/cgroup");
    if (!groups)
        return least;
    for (char line[LONGEST_LINE]; fgets(line, sizeof line, groups);) {
        pt_bytes group = pt_bytes_trim(pt_bytes_of(line)), id, controllers;
        if (!pt_split_next(&group, ':', &id) || !pt_split_next(&group, ':', &controllers) ||
            !group.size)
            continue;
        if (controllers.size == 0)
            least = pt_min(least, least_above(root, "", group, read));
        else if (lists(controllers, controller))
            least = pt_min(least, least_above(root, controller, group, read));
    }
    fclose(groups);
    return least;
}

/* The bits of the affinity mask, which is how Slurm and taskset share out a machine. */
static int64_t affinity_limit(const char *root)
{
    static const char key[] = "Cpus_allowed:";
    int64_t cores = 0;
    FILE *status = open_in(root, "proc/self/status");
    if (!status)
        return INT64_MAX;
    for (char line[LONGEST_LINE]; fgets(line, sizeof line, status);)
        if (pt_bytes_starts(pt_bytes_of(line), key))
            for (const char *digit = line + strlen(key); *digit; digit++)
                cores += __builtin_popcount(pt_digit_value(*digit) % PT_NO_DIGIT);
    fclose(status);
    return cores ? cores : INT64_MAX;
}

int64_t pt_memory_allowed(const char *root)
{
    const long pages = sysconf(_SC_PHYS_PAGES);
    const int64_t machine = pages > 0 ? pt_multiply(pages, sysconf(_SC_PAGESIZE)) : INT64_MAX;
    return pt_min(machine, cgroup_limit(root, "memory", memory_limit_in));
}

int64_t pt_cores_allowed(const char *root)
{
    return pt_min(affinity_limit(root), pt_min(pt_max(sysconf(_SC_NPROCESSORS_ONLN), 1),
                                               cgroup_limit(root, "cpu", core_limit_in)));
}
