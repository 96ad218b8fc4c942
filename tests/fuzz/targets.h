/* One fuzz target for each parser. A target aborts if the code breaks a promise. */
#ifndef PT_TESTS_FUZZ_TARGETS_H
#define PT_TESTS_FUZZ_TARGETS_H

#include "core/read/reader.h"
#include "tests/support/seed.h"

typedef struct fuzz_target {
    const char *name;
    bool (*accepts)(const struct fuzz_target *self, pt_bytes input); /* whether it parsed */
    const pt_reader *reader;                                         /* for a reader's target */
} fuzz_target;

/* The targets by index: those of the readers, then the rest. False past the last. */
bool fuzz_target_at(size_t index, fuzz_target *target);

/* Calls `use` with each of the target's seeds, which are made from tests/data. */
typedef void seed_user(const fuzz_target *target, pt_bytes seed, void *context);
void for_each_seed(const fuzz_target *target, seed_user *use, void *context);

#endif
