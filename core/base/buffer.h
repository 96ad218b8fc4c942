/* Bytes being put together. A buffer starts zeroed. When memory runs out it sets `failed` and
 * ignores what follows, so one check at the end is enough. */
#ifndef PT_BASE_BUFFER_H
#define PT_BASE_BUFFER_H

#include "core/base/bytes.h"
#include "core/base/error.h"

typedef struct {
    char *data;
    size_t size, capacity;
    bool failed;
} pt_buffer;

bool pt_buffer_grow(pt_buffer *buffer, size_t extra);

/* Makes room for `extra` bytes at data + size, and one more for a NUL. */
static inline bool pt_buffer_reserve(pt_buffer *buffer, size_t extra)
{
    return buffer->capacity - buffer->size > extra || pt_buffer_grow(buffer, extra);
}

static inline void pt_buffer_add(pt_buffer *buffer, pt_bytes bytes)
{
    if (bytes.size && pt_buffer_reserve(buffer, bytes.size)) {
        memcpy(buffer->data + buffer->size, bytes.data, bytes.size);
        buffer->size += bytes.size;
    }
}

static inline void pt_buffer_text(pt_buffer *buffer, const char *text)
{
    pt_buffer_add(buffer, pt_bytes_of(text));
}

static inline void pt_buffer_char(pt_buffer *buffer, char c)
{
    if (pt_buffer_reserve(buffer, 1))
        buffer->data[buffer->size++] = c;
}

static inline pt_bytes pt_buffer_bytes(const pt_buffer *buffer)
{
    return (pt_bytes){buffer->data ? buffer->data : "", buffer->size};
}

void pt_buffer_repeat(pt_buffer *buffer, char c, size_t count);
void pt_buffer_integer(pt_buffer *buffer, long long value);
void pt_buffer_format(pt_buffer *buffer, const char *format, ...) PT_PRINTF(2, 3);

/* The contents with a NUL after them, valid until the next change. Never NULL. */
const char *pt_buffer_string(pt_buffer *buffer);

/* False, with `err` filled, if anything was lost. */
static inline bool pt_buffer_check(const pt_buffer *buffer, pt_error *err)
{
    return !buffer->failed || pt_fail_memory(err);
}

void pt_buffer_free(pt_buffer *buffer);

#endif
