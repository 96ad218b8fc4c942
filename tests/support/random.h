/* Seeded random numbers, the same on every machine. */
#ifndef PT_TESTS_RANDOM_H
#define PT_TESTS_RANDOM_H

#include <stdint.h>

static inline uint64_t random_below(uint64_t *state, uint64_t bound)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    const uint64_t mixed = (*state ^ *state >> 31) * 0x9E3779B97F4A7C15U;
    return (mixed ^ mixed >> 32) % bound;
}

#endif
