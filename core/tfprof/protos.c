#include "core/tfprof/protos.h"

#include "core/base/text.h"
#include "core/base/utf8.h"

void pt_tfprof_encode_text(pt_buffer *into, uint32_t number, pt_bytes text)
{
    const size_t mark = pt_encode_begin(into, number);
    (pt_utf8_is_valid(text) ? pt_buffer_add : pt_text_add_safe)(into, text);
    pt_encode_end(into, mark);
}

void pt_tfprof_encode_list(pt_buffer *into, uint32_t number, const int64_t *items, size_t count)
{
    if (count == 0)
        return;
    const size_t mark = pt_encode_begin(into, number);
    for (size_t i = 0; i < count; i++)
        pt_encode_varint(into, (uint64_t)items[i]);
    pt_encode_end(into, mark);
}

pt_tfprof_entry pt_tfprof_begin_entry(pt_buffer *into, uint32_t number, int64_t key)
{
    const size_t entry = pt_encode_begin(into, number);
    pt_encode_present_int(into, PT_MAP_KEY, key);
    return (pt_tfprof_entry){entry, pt_encode_begin(into, PT_MAP_VALUE)};
}

pt_tfprof_entry pt_tfprof_begin_named_entry(pt_buffer *into, uint32_t number, pt_bytes key)
{
    const size_t entry = pt_encode_begin(into, number);
    pt_tfprof_encode_text(into, PT_MAP_KEY, key);
    return (pt_tfprof_entry){entry, pt_encode_begin(into, PT_MAP_VALUE)};
}

void pt_tfprof_end_entry(pt_buffer *into, pt_tfprof_entry marks)
{
    pt_encode_end(into, marks.value);
    pt_encode_end(into, marks.entry);
}
