/* Hands the tests' written inputs to the fuzzers, since they reach rules that no sample does. */
#ifndef PT_TESTS_SUPPORT_SEED_H
#define PT_TESTS_SUPPORT_SEED_H

#include "core/read/reader.h"

/* Separates the files of one run in an input of the fuzz target `detect`. */
#define NEXT_FILE "\n--next file--\n"

/* Saves the inputs, joined, in the folder $FUZZ_SEEDS if that is set. */
void offer_as_seed(const pt_input *inputs, size_t count);

#endif
