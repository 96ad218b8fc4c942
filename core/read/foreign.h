/* Files that no reader takes, but that we can name, with what to do about each. */
#ifndef PT_READ_FOREIGN_H
#define PT_READ_FOREIGN_H

#include "core/read/reader.h"

typedef struct {
    const char *message; /* "cause; what to do" */
    bool is_meant;       /* worth a word when it lies in a folder */
} pt_foreign;

/* NULL if it is none of them. */
const pt_foreign *pt_foreign_kind(pt_bytes path, pt_head head);

/* For `PREFIX.data-00000-of-00002`, gives PREFIX. A shard is raw numbers: only its name tells. */
bool pt_shard_prefix(pt_bytes path, pt_bytes *prefix);

#endif
