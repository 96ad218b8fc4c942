/* One of tfprof's lists of regexes, each of which must match a whole name. It starts zeroed. */
#ifndef PT_TFPROF_PATTERNS_H
#define PT_TFPROF_PATTERNS_H

#include "core/base/array.h"
#include "core/base/regex.h"

typedef PT_ARRAY(pt_regex *) pt_patterns; /* NULL stands for `.*`, which needs no matching */

/* Adds the comma-separated `list`. Free the patterns either way. */
bool pt_patterns_compile(pt_patterns *patterns, pt_bytes list, pt_error *err);
void pt_patterns_free(pt_patterns *patterns);

bool pt_patterns_match_one(const pt_patterns *patterns, size_t index, pt_bytes text);
bool pt_patterns_match_any(const pt_patterns *patterns, pt_bytes text);

/* Whether the list is exactly `.*`. */
bool pt_patterns_are_wildcard(const pt_patterns *patterns);

/* Call after the last match. False if any was given up as too much work. */
bool pt_patterns_check(const pt_patterns *patterns, pt_error *err);

#endif
