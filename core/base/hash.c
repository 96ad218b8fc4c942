#include "core/base/hash.h"

#include <time.h>

pt_hash_key pt_hash_new_key(void)
{
    /* The clock and the randomised stack address: not a secret, but unknown to a file's author. */
    struct timespec now = {0};
    clock_gettime(CLOCK_REALTIME, &now);
    const uint64_t instant = (uint64_t)now.tv_sec << 30 ^ (uint64_t)now.tv_nsec;
    const uint64_t left = pt_hash_fold(instant ^ 0xC3A5C85C97CB3127U, ~(uint64_t)(uintptr_t)&now);
    return (pt_hash_key){left, pt_hash_fold(left ^ 0xB492B66FBE98F273U, 0x9AE16A3B2F90404FU) | 1};
}

static uint64_t load64(const char *at)
{
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return word;
}

static uint64_t load32(const char *at)
{
    uint32_t word;
    memcpy(&word, at, sizeof word);
    return word;
}

uint32_t pt_hash_bytes(pt_hash_key key, pt_bytes bytes)
{
    const char *const at = bytes.data;
    const size_t size = bytes.size;
    uint64_t state = key.right;
    uint64_t first = 0;
    uint64_t last = 0;
    if (size > 16) {
        for (size_t done = 0; size - done > 16; done += 16)
            state = pt_hash_fold(load64(at + done) ^ key.left, load64(at + done + 8) ^ state);
        first = load64(at + size - 16);
        last = load64(at + size - 8);
    } else if (size >= 8) {
        first = load64(at);
        last = load64(at + size - 8);
    } else if (size >= 4) {
        first = load32(at);
        last = load32(at + size - 4);
    } else {
        for (size_t i = 0; i < size; i++)
            first = first << 8 | (unsigned char)at[i];
    }
    state = pt_hash_fold(first ^ key.left, last ^ state);
    return (uint32_t)pt_hash_fold(state ^ size, 0x9E3779B97F4A7C15U);
}
