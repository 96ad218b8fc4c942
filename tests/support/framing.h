/* Puts right lengths and checksums around the parts of an event file or a checkpoint's index. */
#ifndef PT_TESTS_SUPPORT_FRAMING_H
#define PT_TESTS_SUPPORT_FRAMING_H

#include "core/base/buffer.h"

#include <stdint.h>

void add_little_endian(pt_buffer *into, uint64_t value, size_t size);

void add_event_record(pt_buffer *file, pt_bytes event);

void add_table_entry(pt_buffer *block, pt_bytes key, pt_bytes value);
void end_table_block(pt_buffer *block);

/* Fills the empty `file` with a table of one block, whose last byte says how it is compressed. */
void write_table(pt_buffer *file, pt_bytes stored_block);

#endif
