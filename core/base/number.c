#include "core/base/number.h"

bool pt_parse_integer(pt_bytes text, int64_t *value)
{
    const bool negative = pt_bytes_starts(text, "-");
    if (negative || pt_bytes_starts(text, "+"))
        text = pt_bytes_after(text, 1);
    int64_t magnitude = 0;
    for (size_t i = 0; i < text.size; i++) {
        const int digit = text.data[i] - '0';
        if (digit < 0 || digit > 9 || magnitude > (INT64_MAX - digit) / 10)
            return false;
        magnitude = magnitude * 10 + digit;
    }
    *value = negative ? -magnitude : magnitude;
    return text.size > 0;
}
