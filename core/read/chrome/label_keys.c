/* A key is a head, each field's size and text, and the name. */
#include "core/read/chrome/label_keys.h"

typedef uint32_t part_size;

/* Texts here are so short that a call of memcmp costs more than the comparison. */
static inline bool are_equal(const char *a, const char *b, size_t size)
{
    if (size < 4)
        return size == 0 ||
               ((*a == *b) & (a[size / 2] == b[size / 2]) & (a[size - 1] == b[size - 1]));
    if (size < 8)
        return (memcmp(a, b, 4) == 0) & (memcmp(a + size - 4, b + size - 4, 4) == 0);
    if (size <= 16)
        return (memcmp(a, b, 8) == 0) & (memcmp(a + size - 8, b + size - 8, 8) == 0);
    for (size_t done = 0; size - done > 16; done += 16)
        if (memcmp(a + done, b + done, 16) != 0)
            return false;
    return memcmp(a + size - 16, b + size - 16, 16) == 0;
}

static bool is_key_of(pt_bytes key, uint64_t head, const pt_event *event, pt_bytes name)
{
    if (key.size < sizeof head || memcmp(key.data, &head, sizeof head) != 0)
        return false;
    const char *at = key.data + sizeof head;
    for (uint64_t rest = head >> 8; rest; rest &= rest - 1) {
        const pt_bytes part = pt_event_value(event, __builtin_ctzll(rest)).raw;
        part_size size;
        memcpy(&size, at, sizeof size);
        if (size != part.size || !are_equal(at + sizeof size, part.data, size))
            return false;
        at += sizeof size + size;
    }
    return at + name.size == key.data + key.size && are_equal(at, name.data, name.size);
}

static pt_str look_up(pt_label_keys *known, uint64_t head, const pt_event *event, pt_bytes name)
{
    pt_buffer *key = &known->key;
    key->size = 0;
    pt_buffer_add(key, (pt_bytes){(const char *)&head, sizeof head});
    for (uint64_t rest = head >> 8; rest; rest &= rest - 1) {
        const pt_bytes part = pt_event_value(event, __builtin_ctzll(rest)).raw;
        const part_size size = (part_size)part.size;
        pt_buffer_add(key, (pt_bytes){(const char *)&size, sizeof size});
        pt_buffer_add(key, part);
    }
    pt_buffer_add(key, name);
    return key->failed ? 0 : pt_intern(&known->keys, pt_buffer_bytes(key));
}

pt_str pt_label_key(pt_label_keys *known, pt_event *event, uint8_t tag, uint64_t fields)
{
    _Static_assert(PT_EVENT_FIELDS <= 56, "the head holds them all");
    const uint64_t head = (fields & event->fields.present) << 8 | tag;
    const pt_bytes name = pt_event_text(event, PT_EVENT_NAME);
    pt_str id = pt_guess(&known->guesses);
    if (!is_key_of(pt_strings_bytes(&known->keys, id), head, event, name))
        id = look_up(known, head, event, name);
    pt_guesses_learn(&known->guesses, id);
    return id;
}

void pt_label_keys_free(pt_label_keys *known)
{
    pt_strings_free(&known->keys);
    pt_buffer_free(&known->key);
    known->guesses = (pt_guesses){0};
}
