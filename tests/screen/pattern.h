/* Finds text on a screen whose columns may have any width. */
#ifndef PT_TESTS_SCREEN_PATTERN_H
#define PT_TESTS_SCREEN_PATTERN_H

/* In a pattern, one space matches any run of them and `*` anything within a line. NULL if it is
 * nowhere in `text`. */
const char *find_pattern(const char *text, const char *pattern);

#endif
