/* Classes of ASCII characters. Unlike those of <ctype.h>, no locale changes them. */
#ifndef PT_BASE_ASCII_H
#define PT_BASE_ASCII_H

#include <stdbool.h>
#include <string.h>

static inline bool pt_is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline bool pt_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline char pt_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

static inline bool pt_is_letter(char c)
{
    return pt_lower(c) >= 'a' && pt_lower(c) <= 'z';
}

/* Whether it may be part of a name in C. */
static inline bool pt_is_word_byte(char c)
{
    return c == '_' || pt_is_digit(c) || pt_is_letter(c);
}

/* NUL is in no set. */
static inline bool pt_is_one_of(char c, const char *set)
{
    return c != '\0' && strchr(set, c) != NULL;
}

enum { PT_NO_DIGIT = 16 };

/* Of a digit in any base up to 16, else PT_NO_DIGIT. */
static inline unsigned pt_digit_value(char c)
{
    if (pt_is_digit(c))
        return (unsigned)(c - '0');
    return pt_lower(c) >= 'a' && pt_lower(c) <= 'f' ? (unsigned)(pt_lower(c) - 'a' + 10)
                                                    : PT_NO_DIGIT;
}

#endif
