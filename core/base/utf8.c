#include "core/base/utf8.h"

static bool is_character(uint32_t code)
{
    return code <= 0x10FFFF && !pt_is_high_surrogate(code) && !pt_is_low_surrogate(code);
}

/* The size of the first character, or 0 if it is invalid. */
static size_t decode(pt_bytes text, uint32_t *code)
{
    static const uint32_t least_of_size[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *at = (const unsigned char *)text.data;
    *code = at[0];
    if (at[0] < 0x80)
        return 1;
    const size_t size = at[0] >= 0xF0 ? 4 : at[0] >= 0xE0 ? 3 : 2;
    if (at[0] < 0xC0 || at[0] >= 0xF8 || size > text.size)
        return 0;
    *code &= 0x7FU >> size;
    for (size_t i = 1; i < size; i++) {
        if ((at[i] & 0xC0) != 0x80)
            return 0;
        *code = *code << 6 | (at[i] & 0x3FU);
    }
    return *code >= least_of_size[size] && is_character(*code) ? size : 0;
}

uint32_t pt_utf8_next(pt_bytes *text)
{
    uint32_t code;
    const size_t size = decode(*text, &code);
    *text = pt_bytes_after(*text, size ? size : 1);
    return size ? code : PT_REPLACEMENT;
}

size_t pt_utf8_encode(uint32_t code, char *into)
{
    if (code < 0x80) {
        into[0] = (char)code;
        return 1;
    }
    if (!is_character(code))
        code = PT_REPLACEMENT;
    const size_t size = code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    for (size_t i = size - 1; i > 0; i--, code >>= 6)
        into[i] = (char)(0x80 | (code & 0x3F));
    into[0] = (char)(0xF00U >> size | code);
    return size;
}

bool pt_utf8_is_valid(pt_bytes text)
{
    uint32_t code;
    for (size_t size; text.size; text = pt_bytes_after(text, size))
        if ((size = decode(text, &code)) == 0)
            return false;
    return true;
}
