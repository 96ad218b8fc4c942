/* UTF-8, whatever the locale. */
#ifndef PT_BASE_UTF8_H
#define PT_BASE_UTF8_H

#include "core/base/bytes.h"

#include <stdint.h>

enum { PT_REPLACEMENT = 0xFFFD };

/* Takes one character off the non-empty `text`. An invalid byte gives PT_REPLACEMENT. */
uint32_t pt_utf8_next(pt_bytes *text);

/* Writes 1 to 4 bytes and returns how many. What is no character becomes PT_REPLACEMENT. */
size_t pt_utf8_encode(uint32_t code, char *into);

bool pt_utf8_is_valid(pt_bytes text);

static inline bool pt_is_high_surrogate(uint32_t unit)
{
    return unit >= 0xD800 && unit < 0xDC00;
}

static inline bool pt_is_low_surrogate(uint32_t unit)
{
    return unit >= 0xDC00 && unit < 0xE000;
}

static inline uint32_t pt_join_surrogates(uint32_t high, uint32_t low)
{
    return 0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00);
}

#endif
