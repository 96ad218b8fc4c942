/* Keyed hashing. Each table draws its own key, so no file can be made to collide in it, and
 * no result may depend on hash order. */
#ifndef PT_BASE_HASH_H
#define PT_BASE_HASH_H

#include "core/base/bytes.h"

#include <stdint.h>

typedef struct {
    uint64_t left, right;
} pt_hash_key;

pt_hash_key pt_hash_new_key(void);

static inline uint64_t pt_hash_fold(uint64_t a, uint64_t b)
{
#ifdef __SIZEOF_INT128__
    __extension__ const unsigned __int128 product = (unsigned __int128)a * b;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
#else
    const uint64_t mixed = (a ^ a >> 32) * (b | 1) + (b >> 32) * (a | 1);
    return mixed ^ mixed >> 29;
#endif
}

static inline uint32_t pt_hash_word(pt_hash_key key, uint64_t word)
{
    /* One round alone spreads consecutive ids badly under some keys. */
    return (uint32_t)pt_hash_fold(pt_hash_fold(word ^ key.left, key.right), 0x9E3779B97F4A7C15U);
}

uint32_t pt_hash_bytes(pt_hash_key key, pt_bytes bytes);

#endif
