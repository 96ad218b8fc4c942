/* Walks the parts of a text: `for (pt_bytes line; pt_split_next(&rest, '\n', &line);)`. */
#ifndef PT_READ_SPLIT_H
#define PT_READ_SPLIT_H

#include "core/base/bytes.h"

/* Takes the next part, and its separator, off `rest`. False when nothing is left. */
static inline bool pt_split_next(pt_bytes *rest, char separator, pt_bytes *part)
{
    if (rest->size == 0)
        return false;
    *part = pt_bytes_before(*rest, separator);
    *rest = pt_bytes_after(*rest, part->size < rest->size ? part->size + 1 : part->size);
    return true;
}

#endif
