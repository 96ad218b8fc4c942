/* Every fuzz target on its seeds, on cut copies of them, and on the inputs that once broke it. */
#include "tests/fuzz/targets.h"
#include "tests/support/support.h"

#include <glob.h>
#include <stdio.h>

enum { CUTS = 12 };

static void replay_seed(const fuzz_target *target, pt_bytes seed, void *accepted)
{
    *(size_t *)accepted += target->accepts(target, seed);
    for (size_t cut = 0; cut < CUTS; cut++)
        target->accepts(target, (pt_bytes){seed.data, seed.size * cut / CUTS});
}

START_TEST(a_target_keeps_its_promises)
{
    fuzz_target target;
    size_t accepted = 0;
    ck_assert(fuzz_target_at((size_t)_i, &target));
    for_each_seed(&target, replay_seed, &accepted);
    ck_assert_msg(accepted > 0, "%s accepts none of its seeds", target.name);

    char pattern[4096];
    glob_t faults = {0};
    snprintf(pattern, sizeof pattern, PT_SOURCE_DIR "/tests/fuzz/faults/%s/*", target.name);
    if (glob(pattern, 0, NULL, &faults) == 0)
        for (size_t i = 0; i < faults.gl_pathc; i++)
            target.accepts(&target, read_bytes(faults.gl_pathv[i]));
    globfree(&faults);
}
END_TEST

TEST_SUITE(fuzz_replay)
{
    int count = 0;
    for (fuzz_target target; fuzz_target_at((size_t)count, &target);)
        count++;
    tcase_add_loop_test(tests, a_target_keeps_its_promises, 0, count);
}
