/* Takes a loaded profile through everything that the program can do with one. */
#ifndef PT_TESTS_FUZZ_EXERCISE_H
#define PT_TESTS_FUZZ_EXERCISE_H

#include "core/model/profile.h"

/* Aborts, naming the promise, unless it is kept. */
void insist(bool is_kept, const char *promise);

/* `choice` picks among the options, so that one input need not pay for them all. */
void exercise_profile(const pt_profile *profile, uint32_t choice);

#endif
