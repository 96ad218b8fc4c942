/* Splitting tfprof's lines, lists and flags. There is no quoting. */
#ifndef PT_TFPROF_WORDS_H
#define PT_TFPROF_WORDS_H

#include "core/base/bytes.h"

#define PT_BLANKS " \t\r\n"

/* Takes the next non-empty word off `rest`. False when only separators are left. */
bool pt_next_word(pt_bytes *rest, const char *separators, pt_bytes *word);

/* `-name`, `--name`, or either with `=value`. Any other word has an empty name. */
typedef struct {
    pt_bytes name, value;
    bool has_value;
} pt_flag;

pt_flag pt_split_flag(pt_bytes word);

#endif
