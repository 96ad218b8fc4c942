/* A key is a head, each field's size and text, and the name. */
#include "core/read/chrome/label_keys.h"

typedef uint32_t part_size;

/* Not 0 if the `width` bytes at `offset` differ. */
PT_JSON_INLINE uint64_t difference(const char *a, const char *b, size_t offset, size_t width)
{
    uint64_t words[2] = {0};
    memcpy(&words[0], a + offset, width);
    memcpy(&words[1], b + offset, width);
    return words[0] ^ words[1];
}

/* Texts here are so short that a call of memcmp costs more than the comparison. */
PT_JSON_INLINE bool are_equal(const char *a, const char *b, size_t size)
{
    if (size < 4)
        return size == 0 || (*a == *b && a[size / 2] == b[size / 2] && a[size - 1] == b[size - 1]);
    if (size < 8)
        return !(difference(a, b, 0, 4) | difference(a, b, size - 4, 4));
    uint64_t differs = difference(a, b, size - 8, 8);
    for (size_t done = 0; done + 8 < size; done += 8)
        differs |= difference(a, b, done, 8);
    return !differs;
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
