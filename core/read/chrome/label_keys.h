/* Tells equal events from different ones. A job repeats itself, so the event that followed the same
 * dozen the last time is tried first, and that needs no hashing. */
#ifndef PT_READ_CHROME_LABEL_KEYS_H
#define PT_READ_CHROME_LABEL_KEYS_H

#include "core/base/strings.h"
#include "core/read/chrome/event.h"

enum { PT_GUESS_BITS = 13 };

/* Starts zeroed. */
typedef struct {
    uint32_t history;
    pt_str after[1 << PT_GUESS_BITS];
} pt_guesses;

static inline pt_str pt_guess(const pt_guesses *guesses)
{
    return guesses->after[guesses->history];
}

static inline void pt_guesses_learn(pt_guesses *guesses, pt_str came)
{
    guesses->after[guesses->history] = came;
    guesses->history = (guesses->history << 1 ^ came * 0x9E3779B9U >> (32 - PT_GUESS_BITS)) %
                       PT_COUNT(guesses->after);
}

/* Starts zeroed. */
typedef struct {
    pt_strings keys;
    pt_buffer key;
    pt_guesses guesses;
} pt_label_keys;

/* A number for the `tag`, the event's name and its `fields`, which are PT_FIELD_BITs. They count
 * from 1 in order of arrival; 0 means that memory ran out. */
pt_str pt_label_key(pt_label_keys *known, pt_event *event, uint8_t tag, uint64_t fields);
void pt_label_keys_free(pt_label_keys *known);

#endif
