/* Regular expressions (PCRE2), with a bound on the work that one match may take. */
#ifndef PT_BASE_REGEX_H
#define PT_BASE_REGEX_H

#include "core/base/bytes.h"
#include "core/base/error.h"

typedef struct pt_regex pt_regex;

typedef enum { PT_REGEX_ANYWHERE, PT_REGEX_WHOLE } pt_regex_extent;

/* A bad pattern is PT_BAD_USAGE, and the message quotes it. */
pt_regex *pt_regex_compile(pt_bytes pattern, pt_regex_extent extent, pt_error *err);
void pt_regex_free(pt_regex *regex); /* accepts NULL */

/* For one thread at a time. After a match that took too much work, nothing matches. */
bool pt_regex_matches(pt_regex *regex, pt_bytes text);

/* Call after the last match. False, with `err` filled, if any was given up. */
bool pt_regex_check(const pt_regex *regex, pt_error *err);

#endif
