/* Takes a loaded profile through everything that the program can do with one. */
#ifndef PT_TESTS_FUZZ_EXERCISE_H
#define PT_TESTS_FUZZ_EXERCISE_H

#include "core/model/profile.h"

_Noreturn void abort_on_broken(const char *promise);

static inline void insist(bool is_kept, const char *promise)
{
    if (!is_kept)
        abort_on_broken(promise);
}

/* `choice` picks among the options, so that one input need not pay for them all. */
void exercise_profile(const pt_profile *profile, uint32_t choice);

#endif
