/* Mutations that keep an input well formed, so that it gets past the parser to the code behind.
 * Each appends a changed copy, or returns false if the input is not of its kind. */
#ifndef PT_TESTS_FUZZ_MUTATE_H
#define PT_TESTS_FUZZ_MUTATE_H

#include "core/base/buffer.h"

#include <stdint.h>

/* Changes one field, at any depth, of a protobuf message, and mends the lengths around it. */
bool mutate_message(pt_bytes message, uint64_t *random, pt_buffer *into);

/* Changes one number, string or bracketed group of JSON or a text proto. */
bool mutate_text(pt_bytes text, uint64_t *random, pt_buffer *into);

/* libFuzzer's own mutation, which knows the strings that the code has compared. */
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

static inline void add_scrambled(pt_buffer *into, pt_bytes bytes)
{
    enum { MOST_GROWTH = 48 };
    const size_t start = into->size;
    pt_buffer_add(into, bytes);
    if (pt_buffer_reserve(into, MOST_GROWTH))
        into->size = start + LLVMFuzzerMutate((uint8_t *)into->data + start, bytes.size,
                                              bytes.size + MOST_GROWTH);
}

#endif
