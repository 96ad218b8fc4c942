/* A piece holds whole fields only. What fits in none, or is cut or has a bad length, is left in the
 * source for the plain loop, which words the failure. */
#include "core/read/tensorflow/files/fields.h"

#include "core/base/relay.h"
#include "core/read/tensorflow/files/record.h"
#include "proto/tf_fields.h"

/* Adding takes about a third of the time and is the caller's alone, so more threads would wait. */
enum { PIECE_BYTES = 64 * 1024, FEWEST_PIECES = 3, MOST_THREADS = 4, SPARE_SLOTS = 2 };

enum { NEXT_DEVICE = 0 }; /* as a tag, which no field has */

typedef struct {
    pt_field field;
    uint64_t offset;
} placed_field;

typedef struct {
    pt_buffer bytes;
    PT_ARRAY(placed_field) fields;
    pt_tf_batch batch;
    uint64_t stored_read;
} piece;

typedef struct {
    pt_tf_run *run;
    const pt_tf_field_reader *reader;
    pt_tf_message *whole;
    pt_tf_message *list; /* whose fields are being read: the whole, or a device in it */
    pt_source *source;
    uint64_t list_start, list_end; /* of the one that is being fetched */
    uint64_t stored_size, pieces_from;
    pt_progress progress;
    piece pieces[MOST_THREADS + SPARE_SLOTS];
} reading;

static bool is_record(const reading *self, const pt_field *field)
{
    return field->tag == BYTES_FIELD(PT_DEVICE_RECORD) && self->reader->end_device;
}

/* These two list what is whole at the start of `bytes`, which lie at `offset`, and give its size.
 * Lack of memory only ends the pieces early. */
static size_t list_fields(piece *into, pt_bytes bytes, uint64_t offset)
{
    pt_wire wire = pt_wire_over(bytes);
    size_t whole = 0;
    for (pt_field field; pt_wire_next(&wire, &field) &&
                         PT_PUSH(into->fields, (placed_field){field, offset + whole});)
        whole = (size_t)((const char *)wire.at - bytes.data);
    return whole;
}

static size_t list_next_device(reading *self, piece *into, pt_bytes bytes, uint64_t offset)
{
    pt_wire wire = pt_wire_over(bytes);
    pt_field field;
    if (!pt_wire_header(&wire, &field) || field.tag != BYTES_FIELD(PT_STEP_STATS_DEVICE))
        return 0;
    const size_t size = (size_t)((const char *)wire.at - bytes.data);
    if (field.value >= INT64_MAX || field.value > self->whole->wire.end - offset - size ||
        !PT_PUSH(into->fields, (placed_field){{.tag = NEXT_DEVICE}, offset}))
        return 0;
    self->list_start = offset;
    self->list_end = offset + size + field.value;
    return size;
}

static size_t list_all(reading *self, piece *into, pt_bytes bytes, uint64_t offset)
{
    size_t whole = 0, added;
    into->fields.count = 0;
    do {
        const uint64_t at = offset + whole, left = self->list_end - at;
        pt_bytes rest = pt_bytes_after(bytes, whole);
        if (left && left < rest.size)
            rest.size = (size_t)left;
        added = left ? list_fields(into, rest, at) : list_next_device(self, into, rest, at);
        whole += added;
    } while (added);
    return whole;
}

static bool fetch(void *context, size_t slot)
{
    reading *self = context;
    piece *next = &self->pieces[slot];
    const uint64_t start = pt_source_offset(self->source), left = self->whole->wire.end - start;
    if (!pt_buffer_reserve(&next->bytes, PIECE_BYTES))
        return false;
    const char *const data = next->bytes.data;
    const size_t room = left < PIECE_BYTES ? (size_t)left : PIECE_BYTES;
    const bool is_held = pt_source_window(self->source).size >= room;
    const size_t size = pt_source_read(self->source, next->bytes.data, room);
    const size_t whole = list_all(self, next, (pt_bytes){data, size}, start);
    if (is_held) /* the rest is still in the window, which need not move */
        self->source->at -= size - whole;
    else
        pt_source_unread(self->source, (pt_bytes){data + whole, size - whole});
    next->stored_read = pt_source_stored_read(self->source);
    return whole > 0;
}

static void decode(void *context, size_t slot)
{
    reading *self = context;
    piece *next = &self->pieces[slot];
    pt_tf_batch_clear(&next->batch);
    for (size_t i = 0; self->reader->end_device && i < next->fields.count; i++)
        if (is_record(self, &next->fields.items[i].field))
            pt_tf_decode_record(&next->batch, next->fields.items[i].field.bytes);
}

/* Another core fetched the piece, so its bytes are slow to reach. A record needs only its name. */
static void ask_ahead(const reading *self, const piece *next, size_t index)
{
    enum {
        FIELDS_AHEAD = 4,
        CACHE_LINE = 64,
        NAME_BYTES = 2 * CACHE_LINE,
        MOST_BYTES = 8 * CACHE_LINE
    };
    if (index + FIELDS_AHEAD >= next->fields.count)
        return;
    const pt_bytes bytes = next->fields.items[index + FIELDS_AHEAD].field.bytes;
    const size_t most = self->reader->end_device ? NAME_BYTES : MOST_BYTES;
    for (size_t at = 0; at < bytes.size && at < most; at += CACHE_LINE)
        __builtin_prefetch(bytes.data + at);
}

static bool take(void *context, size_t slot)
{
    const reading *self = context;
    const piece *next = &self->pieces[slot];
    pt_tf_parser *parser = self->list->parser;
    parser->failed = !pt_progress_report(self->progress, "reading", next->stored_read,
                                         self->stored_size, parser->err);
    for (size_t i = 0, records = 0; !parser->failed && i < next->fields.count; i++) {
        const placed_field *placed = &next->fields.items[i];
        ask_ahead(self, next, i);
        if (is_record(self, &placed->field))
            pt_tf_add_record(self->run, &next->batch, records++);
        else if (placed->field.tag == NEXT_DEVICE && self->reader->end_device)
            self->reader->end_device(self->reader->context);
        else
            self->reader->add(self->reader->context, &placed->field);
        if (self->run->is_damaged || self->run->is_out_of_memory || i + 1 == next->fields.count) {
            self->list->wire.field_start = placed->offset;
            pt_tf_check(self->run, self->list, self->reader->what);
        }
    }
    return !parser->failed;
}

/* Only a failure leaves pieces untaken, and nothing is read after one. */
static void drop(void *context, size_t slot)
{
    (void)context;
    (void)slot;
}

static void read_pieces(reading *self)
{
    const unsigned threads = (unsigned)pt_min(self->run->options.threads, MOST_THREADS);
    self->list_start = self->whole->wire.field_start;
    self->list_end = self->list->wire.end;
    /* Progress is told on this thread alone. */
    self->progress = pt_source_watch(self->source, (pt_progress){0});
    pt_relay_run(&(pt_relay){threads, threads > 1 ? threads + SPARE_SLOTS : 1, self, fetch, decode,
                             take, drop});
    pt_source_watch(self->source, self->progress);
    self->whole->wire.field_start = self->list_start;
    self->whole->wire.field_end = self->list->wire.end = self->list_end;
    self->list->wire.field_end = pt_source_offset(self->source);
    self->pieces_from = self->list->wire.field_end + PIECE_BYTES;
}

static void read_current_field(reading *self)
{
    const pt_field *field = &self->list->field;
    pt_tf_batch *batch = &self->pieces[0].batch;
    if (!is_record(self, field)) {
        self->reader->add(self->reader->context, field);
        return;
    }
    pt_tf_batch_clear(batch);
    pt_tf_decode_record(batch, field->bytes);
    pt_tf_add_record(self->run, batch, 0);
}

static void read_list(reading *self, pt_tf_message *list)
{
    self->list = list;
    while (pt_tf_message_next(list) && pt_tf_message_load(list)) {
        read_current_field(self);
        const uint64_t at = list->wire.field_end;
        if (pt_tf_check(self->run, list, self->reader->what) && self->stored_size &&
            at >= self->pieces_from && (self->whole->wire.end - at) / PIECE_BYTES >= FEWEST_PIECES)
            read_pieces(self);
    }
    self->list = NULL;
}

static void read_devices(reading *self)
{
    while (pt_tf_message_next(self->whole)) {
        if (self->whole->field.tag != BYTES_FIELD(PT_STEP_STATS_DEVICE))
            continue;
        pt_tf_message device = pt_tf_message_enter(self->whole);
        read_list(self, &device);
        self->reader->end_device(self->reader->context);
        pt_tf_check(self->run, self->whole, "device");
    }
}

void pt_tf_read_fields(pt_tf_run *run, pt_tf_message *message, const pt_tf_field_reader *reader)
{
    reading self = {run, reader, message, .source = message->wire.source};
    for (size_t i = 0; i < PT_COUNT(self.pieces); i++)
        self.pieces[i].batch = (pt_tf_batch){.wants_details = run->as_tfprof != NULL,
                                             .wants_outputs = pt_tf_keeps(run, PT_TF_IN_FULL)};
    /* A pipe has no size, and a thread that waits for one could not be cancelled. */
    self.stored_size = message->parser->is_text ? 0 : pt_source_stored_size(self.source);
    self.pieces_from = PIECE_BYTES; /* small files start no thread */
    if (reader->end_device)
        read_devices(&self);
    else
        read_list(&self, message);
    for (size_t i = 0; i < PT_COUNT(self.pieces); i++) {
        pt_buffer_free(&self.pieces[i].bytes);
        free(self.pieces[i].fields.items);
        pt_tf_batch_free(&self.pieces[i].batch);
    }
}
