/* Text from a profile, made harmless for a terminal, for JSON and for CSV. */
#ifndef PT_BASE_TEXT_H
#define PT_BASE_TEXT_H

#include "core/base/buffer.h"

#include <stdint.h>

/* Takes one character off the non-empty `text`. Controls, direction marks and invalid bytes
 * become U+FFFD, except that tabs and line ends become spaces. */
uint32_t pt_text_next(pt_bytes *text);

/* Appends `text` as pt_text_next reads it: one line of valid UTF-8. */
void pt_text_add_safe(pt_buffer *into, pt_bytes text);

/* The same, with `?` for everything outside ASCII. */
void pt_text_add_ascii(pt_buffer *into, pt_bytes text);

/* Terminal cells that the safe form takes, by the locale's widths. */
size_t pt_text_width(pt_bytes text);

/* Appends a JSON string with its quotes. Controls and direction marks are escaped. */
void pt_text_add_json(pt_buffer *into, pt_bytes text);

/* Appends one CSV cell that a spreadsheet will take as text, never as a formula. */
void pt_text_add_csv(pt_buffer *into, pt_bytes text);

#endif
