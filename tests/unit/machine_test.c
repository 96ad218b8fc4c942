#include "core/base/machine.h"
#include "tests/support/support.h"

#include <unistd.h>

#define GROUPS "./proc/self/cgroup"
#define CGROUP "./sys/fs/cgroup/"

START_TEST(without_limits_the_whole_machine_is_allowed)
{
    write_text(GROUPS, "0::/job\nnonsense\n::\n");
    write_text(CGROUP "job/memory.max", "max\n");
    write_text(CGROUP "job/cpu.max", "max 100000\n");
    ck_assert_int_eq(pt_memory_allowed("."), sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
    ck_assert_int_eq(pt_cores_allowed("."), sysconf(_SC_NPROCESSORS_ONLN));
    ck_assert_int_eq(pt_cores_allowed("missing"), sysconf(_SC_NPROCESSORS_ONLN));
}
END_TEST

START_TEST(the_least_limit_of_the_enclosing_groups_binds)
{
    write_text(GROUPS, "0::/slurm/job:7/step\n");
    write_text(CGROUP "slurm/job:7/step/memory.max", "9000000\n");
    write_text(CGROUP "slurm/job:7/memory.max", "5000000\n");
    write_text(CGROUP "slurm/other/memory.max", "1000\n");
    write_text(CGROUP "slurm/cpu.max", "50000 100000\n");
    ck_assert_int_eq(pt_memory_allowed("."), 5000000);
    ck_assert_int_eq(pt_cores_allowed("."), 1);
}
END_TEST

START_TEST(a_container_sees_its_own_group_at_the_top)
{
    write_text(GROUPS, "0::/\n");
    write_text(CGROUP "memory.max", "7000000\n");
    ck_assert_int_eq(pt_memory_allowed("."), 7000000);
}
END_TEST

START_TEST(version_1_has_a_tree_for_each_controller)
{
    write_text(GROUPS, "7:cpuset:/small\n5:cpu,cpuacct:/docker/a\n4:memory:/docker/a\n");
    write_text(CGROUP "memory/memory.limit_in_bytes", "3000000\n");
    write_text(CGROUP "cpu/small/cpu.cfs_quota_us", "100000\n");
    write_text(CGROUP "cpu/small/cpu.cfs_period_us", "100000\n");
    write_text(CGROUP "cpu/docker/a/cpu.cfs_period_us", "100000\n");
    write_text(CGROUP "cpu/docker/a/cpu.cfs_quota_us", "-1\n");
    ck_assert_int_eq(pt_memory_allowed("."), 3000000);
    ck_assert_int_eq(pt_cores_allowed("."), sysconf(_SC_NPROCESSORS_ONLN));
    write_text(CGROUP "cpu/docker/a/cpu.cfs_quota_us", "100000\n");
    ck_assert_int_eq(pt_cores_allowed("."), 1);
}
END_TEST

START_TEST(the_affinity_mask_bounds_the_cores)
{
    write_text("./proc/self/status",
               "Name:\tx\nCpus_allowed:\t0000,00800000\nCpus_allowed_list:\t23\n");
    ck_assert_int_eq(pt_cores_allowed("."), 1);
    write_text("./proc/self/status", "Cpus_allowed:\t0a\n");
    ck_assert_int_eq(pt_cores_allowed("."), sysconf(_SC_NPROCESSORS_ONLN) > 1 ? 2 : 1);
}
END_TEST

TEST_SUITE(machine)
{
    tcase_add_test(tests, without_limits_the_whole_machine_is_allowed);
    tcase_add_test(tests, the_least_limit_of_the_enclosing_groups_binds);
    tcase_add_test(tests, a_container_sees_its_own_group_at_the_top);
    tcase_add_test(tests, version_1_has_a_tree_for_each_controller);
    tcase_add_test(tests, the_affinity_mask_bounds_the_cores);
}
