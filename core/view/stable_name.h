/* A row's name without what changes from run to run. */
#ifndef PT_VIEW_STABLE_NAME_H
#define PT_VIEW_STABLE_NAME_H

#include "core/base/buffer.h"

/* Appends `name` less its line numbers, memory addresses, and process and thread ids. */
void pt_stable_name(pt_buffer *into, pt_bytes name);

#endif
