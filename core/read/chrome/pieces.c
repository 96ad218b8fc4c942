#include "core/read/chrome/pieces.h"

#include "core/base/array.h"
#include "core/base/relay.h"

enum {
    PIECE_BYTES = 128 * 1024, /* it and its events stay in a core's own cache */
    LONGEST_OPENING = 32,
    SPARE_SLOTS = 2,
};

#define KEPT_FIELDS (PT_FIELD_BIT(PT_EVENT_PHASE) - 1)

typedef struct {
    uint64_t present;
    int64_t start_ns, end_ns;
    uint32_t offset; /* in its piece */
    uint8_t value_count;
    uint8_t flaws, time_flaws;
    char phase;
} packed_event;
_Static_assert(PT_EVENT_FLAWS <= 8, "they fit in a byte");

typedef struct {
    char text[PIECE_BYTES + PT_SOURCE_PADDING];
    size_t size, parsed;
    bool is_taken; /* as far as it was parsed */
    uint64_t stored_read;
    PT_ARRAY(packed_event) events;
    PT_ARRAY(pt_json_word) values; /* of each event in turn, up to its last kept field */
    pt_json_layouts *layouts;
} piece;

typedef struct {
    const pt_piece_reader *reader;
    pt_source *source;
    piece *pieces;
    pt_progress progress;
    uint64_t stored_size;
    pt_error *err;
    size_t unused;
    bool failed;
} reading;

static const char *after_separators(const char *at)
{
    if (memcmp(at, ",\n  {", 5) == 0) /* as PyTorch writes them */
        return at + 4;
    for (at = pt_json_after_space(at); *at == ',';)
        at = pt_json_after_space(at + 1);
    return at;
}

static bool follows_an_object(const char *text, const char *at)
{
    for (const char *wanted = ",}"; *wanted; wanted++) {
        while (at > text && pt_json_is_space(at[-1]))
            at--;
        if (at == text || *--at != *wanted)
            return false;
    }
    return true;
}

/* The last object that follows another, and opens with the key that the first one does; failing
 * that, with any key. 0 if there is none. */
static size_t last_event_start(const char *text, size_t size)
{
    const char *const first = after_separators(text);
    const pt_bytes rest = pt_bytes_between(first, text + size);
    const pt_bytes opening = pt_bytes_before(
        (pt_bytes){first, (size_t)pt_min((int64_t)rest.size, LONGEST_OPENING)}, ':');
    size_t any = 0;
    for (const char *at = text + size - 1; at > first; at--) {
        if (*at != '{' || !follows_an_object(text, at))
            continue;
        if (at + opening.size <= text + size && memcmp(at, opening.data, opening.size) == 0)
            return (size_t)(at - text);
        any = any ? any : (size_t)(at - text);
        if (text + size - at > PIECE_BYTES / 8)
            break;
    }
    return any;
}

static bool fetch(void *context, size_t slot)
{
    const reading *self = context;
    piece *next = &self->pieces[slot];
    const size_t size = pt_source_read(self->source, next->text, PIECE_BYTES);
    next->text[size] = '\0';
    next->size = size ? last_event_start(next->text, size) : 0;
    next->is_taken = false;
    next->stored_read = pt_source_stored_read(self->source);
    pt_source_unread(self->source, pt_bytes_between(next->text + next->size, next->text + size));
    memset(next->text + next->size, 0, PT_SOURCE_PADDING);
    return next->size > 0;
}

static inline void pack(piece *into, const pt_event *event)
{
    const uint64_t kept = event->fields.present & KEPT_FIELDS;
    const uint8_t value_count = (uint8_t)(64 - __builtin_clzll(kept | 1));
    into->events.items[into->events.count++] =
        (packed_event){event->fields.present,
                       event->times.start_ns,
                       event->times.end_ns,
                       (uint32_t)(event->fields.start - into->text),
                       value_count,
                       (uint8_t)event->flaws,
                       (uint8_t)event->times.flaws,
                       event->phase};
    into->values.count += value_count;
}

/* Lack of memory only ends the piece early: one thread then reads the rest. */
static void parse(void *context, size_t slot)
{
    piece *self = &((const reading *)context)->pieces[slot];
    const char *at = after_separators(self->text);
    pt_event event = {0};
    self->events.count = self->values.count = 0;
    while (*at == '{' && PT_RESERVE(self->values, PT_JSON_IDS) && PT_RESERVE(self->events, 1)) {
        pt_json json = {.at = at, .end = self->text + self->size};
        event.fields.values = self->values.items + self->values.count;
        if (!pt_event_parse(&event, self->layouts, &json))
            break;
        if (pt_event_has(&event, PT_EVENT_PHASE))
            pack(self, &event);
        at = after_separators(json.at);
    }
    self->parsed = (size_t)(at - self->text);
}

static bool take(void *context, size_t slot)
{
    reading *self = context;
    const piece *next = &self->pieces[slot];
    pt_event *event = self->reader->event;
    pt_json_word *values = next->values.items;
    self->failed = !pt_progress_report(self->progress, "reading", next->stored_read,
                                       self->stored_size, self->err);
    for (size_t i = 0; !self->failed && i < next->events.count; i++) {
        const packed_event *packed = &next->events.items[i];
        event->fields = (pt_json_record){next->text + packed->offset, packed->present, values};
        event->times = (pt_event_times_read){packed->start_ns, packed->end_ns, packed->time_flaws};
        event->flaws = packed->flaws;
        event->phase = packed->phase;
        values += packed->value_count;
        self->failed = !self->reader->take(self->reader->context);
    }
    self->pieces[slot].is_taken = true;
    return !self->failed && next->parsed == next->size;
}

static void give_back(void *context, size_t slot)
{
    reading *self = context;
    const piece *left = &self->pieces[slot];
    const pt_bytes rest =
        pt_bytes_between(left->text + (left->is_taken ? left->parsed : 0), left->text + left->size);
    pt_source_unread(self->source, rest);
    self->unused += rest.size;
}

/* Done on the caller's thread, whose heap will be used again. */
static bool equip(piece *self)
{
    enum { USUAL_EVENTS = PIECE_BYTES / 256, USUAL_VALUES = 12 * USUAL_EVENTS };
    return (self->layouts = pt_event_layouts_new()) != NULL &&
           PT_RESERVE(self->events, USUAL_EVENTS) && PT_RESERVE(self->values, USUAL_VALUES);
}

bool pt_read_in_pieces(const pt_piece_reader *reader, pt_source *source, size_t *unused,
                       pt_error *err)
{
    const size_t slots = (size_t)pt_min(reader->threads + SPARE_SLOTS, PT_MOST_RELAY_SLOTS);
    reading self = {reader, source, pt_zeroed(slots, sizeof(piece)),
                    .stored_size = pt_source_stored_size(source), .err = err};
    if (!self.pieces)
        return pt_fail_memory(err);
    for (size_t i = 0; !self.failed && i < slots; i++)
        self.failed = !equip(&self.pieces[i]) && !pt_fail_memory(err);
    /* Progress is told on this thread alone. */
    self.progress = pt_source_watch(source, (pt_progress){0});
    if (!self.failed)
        pt_relay_run(&(pt_relay){reader->threads, slots, &self, fetch, parse, take, give_back});
    pt_source_watch(source, self.progress);
    for (size_t i = 0; i < slots; i++) {
        free(self.pieces[i].layouts);
        free(self.pieces[i].events.items);
        free(self.pieces[i].values.items);
    }
    free(self.pieces);
    *unused = self.unused + PIECE_BYTES;
    return !self.failed;
}
