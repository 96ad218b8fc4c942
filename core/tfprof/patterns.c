#include "core/tfprof/patterns.h"

#include "core/tfprof/words.h"

bool pt_patterns_compile(pt_patterns *patterns, pt_bytes list, pt_error *err)
{
    for (pt_bytes text; pt_next_word(&list, ",", &text);) {
        if (!PT_PUSH(*patterns, NULL))
            return pt_fail_memory(err);
        if (pt_bytes_is(text, ".*"))
            continue;
        PT_LAST(*patterns) = pt_regex_compile(text, PT_REGEX_WHOLE, err);
        if (!PT_LAST(*patterns))
            return false;
    }
    return true;
}

void pt_patterns_free(pt_patterns *patterns)
{
    for (size_t i = 0; i < patterns->count; i++)
        pt_regex_free(patterns->items[i]);
    free(patterns->items);
}

bool pt_patterns_match_one(const pt_patterns *patterns, size_t index, pt_bytes text)
{
    return !patterns->items[index] || pt_regex_matches(patterns->items[index], text);
}

bool pt_patterns_match_any(const pt_patterns *patterns, pt_bytes text)
{
    for (size_t i = 0; i < patterns->count; i++)
        if (pt_patterns_match_one(patterns, i, text))
            return true;
    return false;
}

bool pt_patterns_are_wildcard(const pt_patterns *patterns)
{
    return patterns->count == 1 && !patterns->items[0];
}

bool pt_patterns_check(const pt_patterns *patterns, pt_error *err)
{
    for (size_t i = 0; i < patterns->count; i++)
        if (patterns->items[i] && !pt_regex_check(patterns->items[i], err))
            return false;
    return true;
}
