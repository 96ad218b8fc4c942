#include "core/base/strings.h"

static pt_str find(const pt_strings *strings, pt_bytes bytes, pt_probe *probe)
{
    *probe = pt_index_probe(&strings->index, pt_hash_bytes(strings->index.key, bytes));
    for (pt_str id; (id = pt_index_next(&strings->index, probe)) != 0;)
        if (pt_bytes_equal(pt_strings_bytes(strings, id), bytes))
            return id;
    return 0;
}

static pt_str fail(pt_strings *strings)
{
    strings->failed = true;
    return 0;
}

pt_str pt_intern(pt_strings *strings, pt_bytes bytes)
{
    if (bytes.size == 0)
        return 0;
    if (bytes.size > INT32_MAX || !pt_index_reserve(&strings->index))
        return fail(strings);
    pt_probe probe;
    const pt_str known = find(strings, bytes, &probe);
    if (known)
        return known;

    const uint32_t size = (uint32_t)bytes.size;
    char *stored = pt_arena_alloc(&strings->arena, sizeof size + size + 1);
    if (!stored || !PT_PUSH(strings->texts, stored + sizeof size))
        return fail(strings);
    memcpy(stored, &size, sizeof size);
    memcpy(stored + sizeof size, bytes.data, size);
    stored[sizeof size + size] = '\0';
    pt_index_insert(&strings->index, &probe, (pt_str)strings->texts.count);
    return (pt_str)strings->texts.count;
}

pt_str pt_strings_find(const pt_strings *strings, pt_bytes bytes)
{
    pt_probe probe;
    return strings->index.slots ? find(strings, bytes, &probe) : 0;
}

void pt_strings_free(pt_strings *strings)
{
    free(strings->texts.items);
    pt_arena_free(&strings->arena);
    pt_index_free(&strings->index);
    *strings = (pt_strings){0};
}
