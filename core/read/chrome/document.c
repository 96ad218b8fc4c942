#include "core/read/chrome/document.h"

#include "core/base/limits.h"
#include "core/read/chrome/peek.h"
#include "core/read/chrome/pieces.h"

#include <inttypes.h>

enum {
    EVENTS_BETWEEN_CHECKS = 4096,
    LOOK_BACK = 256, /* a fault shows within so many bytes of the next event's start */
    LONGEST_KEY = 32,
    LONG_LIST_BYTES = 200 * 1000,
};

#define EVENTS_KEY "traceEvents"
#define RANK_KEY "distributedInfo"
#define SCHEMA_KEY "schemaVersion"
#define QUOTED(key) "\"" key "\""

/* By the bits of enum pt_json_flaw and enum pt_event_flaw. */
static const char *const flaw_warnings[PT_EVENT_FLAWS] = {
    "of the events had bare backslashes in a name, as in a Windows path; these were kept",
    "of the events had raw newlines or other control characters in a name; these were kept",
    "of the events had invalid UTF-8 in a name; the bad bytes show as replacement characters",
    "of the events had unescaped quotes in the name, which was repaired",
    "of the events held an empty or unquoted value, such as inf or nan; it was taken as missing",
    "of the events gave numbers as strings; these were read as numbers",
    "of the events had no usable time and had to be skipped",
};

typedef struct {
    pt_document *document;
    pt_source *source;
    pt_builder *builder;
    pt_error *err;
    pt_json json;
    pt_event event;
    pt_json_word values[PT_JSON_IDS]; /* those of an event that this thread parses */
    pt_json_layouts *layouts;
    bool has_event_list, ends_early;
    uint64_t events, lost_events, damaged_members;

    /* Past the end of a PyTorch trace, and in no other whole one. Two ranks that export to one path
     * leave the end of the longer trace there, whose kernels would join the wrong ops. */
    bool in_tail;
    uint64_t events_of_ended, tail_events;
    uint64_t shares_from; /* an offset */
    uint64_t flawed[PT_EVENT_FLAWS];
} reading;

/* One key and value of the top-level object. */
typedef struct {
    bool opens_events, is_schema_version, is_with_stack, is_recorded, is_devices, is_base_time;
    pt_json_value value;
    int64_t rank, world_size;
} member;

static void parse_member(pt_json *json, void *context)
{
    member *found = context;
    *found = (member){.rank = PT_UNKNOWN};
    pt_bytes key;
    json->depth = 1;
    if (!pt_json_key(json, &key))
        return;
    found->is_schema_version = pt_bytes_is(key, SCHEMA_KEY);
    found->is_recorded = pt_bytes_is(key, "proftree");
    found->is_devices = pt_bytes_is(key, "deviceProperties");
    found->is_base_time = pt_bytes_is(key, "baseTimeNanoseconds");
    found->is_with_stack = pt_bytes_is(key, "with_stack");
    if (pt_bytes_is(key, EVENTS_KEY) && pt_json_enter(json, '['))
        found->opens_events = true;
    else if (pt_bytes_is(key, RANK_KEY) && pt_json_enter(json, '{'))
        pt_parse_job(json, &found->rank, &found->world_size);
    else
        found->value = pt_json_take(json);
}

static void parse_anything(pt_json *json, void *context)
{
    (void)context;
    json->depth = 1;
    if (pt_json_item(json))
        pt_json_take(json);
}

static bool refuse_depth(reading *self)
{
    return pt_fail(
        self->err, PT_BAD_INPUT,
        "the JSON at byte %" PRIu64
        " nests deeper than the limit of %d brackets; the file is damaged or is no trace",
        pt_source_offset(self->source) + (uint64_t)(self->json.fault_at - self->source->at),
        PT_MAX_NESTING);
}

/* Leaves a damaged record. Never going back far keeps a file that is all damage linear. */
static void abandon_record(reading *self)
{
    const ptrdiff_t parsed = self->json.fault_at - self->source->at;
    self->source->at += parsed > LOOK_BACK ? parsed - LOOK_BACK : 1;
}

/* Moves to the next `{` that follows a comma or begins a line. At the end of the input, says
 * whether the file at least ends as a whole one does. */
static bool seek_event(pt_source *source, bool *ends_closed)
{
    char before = '\0';
    for (bool begins_line = false; pt_source_need(source, 1); source->at++) {
        const char c = *source->at;
        if (c == '{' && (begins_line || before == ','))
            return true;
        begins_line = c == '\n' || (begins_line && pt_json_is_space(c));
        if (!pt_json_is_space(c))
            before = c;
    }
    *ends_closed = before == '}' || before == ']';
    return false;
}

/* Moves to the next top-level key that matters. */
static bool seek_member(pt_source *source)
{
    for (; pt_source_need(source, LONGEST_KEY) || source->at < source->end; source->at++) {
        const pt_bytes rest = pt_source_window(source);
        if (pt_bytes_starts(rest, QUOTED(EVENTS_KEY)) || pt_bytes_starts(rest, QUOTED(RANK_KEY)) ||
            pt_bytes_starts(rest, QUOTED(SCHEMA_KEY)))
            return true;
    }
    return false;
}

static bool hand_over_event(void *context)
{
    reading *self = context;
    pt_event *event = &self->event;
    if (self->in_tail) {
        self->tail_events++;
        return true;
    }
    if (!self->document->take(self->document->context, event) || event->text.failed)
        return pt_fail_memory(self->err);
    for (unsigned flaws = event->flaws; flaws; flaws &= flaws - 1)
        self->flawed[__builtin_ctz(flaws)]++;
    return ++self->events % EVENTS_BETWEEN_CHECKS || pt_builder_check(self->builder, self->err);
}

static pt_json_fault pull_item(reading *self, int first_byte)
{
    self->event.fields = (pt_json_record){.values = self->values};
    return first_byte == '{' ? pt_event_pull(&self->event, self->layouts, self->source, &self->json)
                             : pt_json_pull(self->source, &self->json, parse_anything, NULL);
}

/* Other threads are worth starting only for a long list, and after they have stopped, only once as
 * much has been read as they read in vain. */
static bool share_out(reading *self)
{
    if (pt_source_offset(self->source) < self->shares_from)
        return true;
    const pt_piece_reader reader = {pt_builder_options(self->builder)->threads, &self->event, self,
                                    hand_over_event};
    size_t unused = 0;
    const bool ok = pt_read_in_pieces(&reader, self->source, &unused, self->err);
    self->shares_from = pt_source_offset(self->source) + unused;
    return ok;
}

/* Reads from inside the `[` through the `]`, or to the end of the input. */
static bool read_events(reading *self)
{
    pt_source *source = self->source;
    bool ends_closed = false;
    /* After damage, objects and brackets may be those of its `args`, until an event is found. */
    bool astray = false;
    while (!astray || seek_event(source, &ends_closed)) {
        const int next = pt_json_peek(source);
        if (next == ',' || next == ']') {
            source->at++;
            if (next == ']')
                return true;
            continue;
        }
        const pt_json_fault fault = pull_item(self, next);
        const bool is_event = pt_event_has(&self->event, PT_EVENT_PHASE);
        if (fault == PT_JSON_CUT)
            break;
        if (fault == PT_JSON_TOO_DEEP)
            return refuse_depth(self);
        if (fault == PT_JSON_DAMAGED) {
            self->lost_events += (is_event || !astray) && !self->in_tail;
            abandon_record(self);
            astray = true;
        } else if (is_event) {
            astray = false;
            if (!hand_over_event(self) || !share_out(self))
                return false;
        }
    }
    source->at = source->end;
    self->ends_early = self->document->is_cut = !ends_closed && !self->in_tail;
    return true;
}

static void note_member(pt_document *document, const member *found, pt_json_fault fault)
{
    const bool is_text = fault == PT_JSON_OK && (found->value.kind == PT_JSON_STRING ||
                                                 found->value.kind == PT_JSON_PLAIN_STRING);
    const bool is_version = is_text && pt_bytes_find(found->value.raw, ".");
    document->has_text_schema |= found->is_schema_version && is_version;
    document->has_schema_version |= found->is_schema_version && !is_version;
    if (fault == PT_JSON_OK && found->is_recorded && found->value.kind == PT_JSON_OBJECT) {
        pt_buffer_add(&document->recorded, found->value.raw);
        document->recorded_count++;
    }
    if (fault == PT_JSON_OK && found->is_devices && found->value.kind == PT_JSON_ARRAY &&
        document->devices.size == 0)
        pt_buffer_add(&document->devices, found->value.raw);
    if (fault == PT_JSON_OK && found->is_base_time &&
        !pt_json_fixed_point(found->value.raw, 0, &document->base_time_ns))
        document->base_time_ns = 0;
    if (fault == PT_JSON_OK && found->is_with_stack)
        document->asks_for_stacks = pt_bytes_is(found->value.raw, "1");
}

static bool read_members(reading *self)
{
    pt_source *source = self->source;
    for (int next; (next = pt_json_peek(source)) != '}';) {
        if (next == ',') {
            source->at++;
            continue;
        }
        if (next < 0 && self->lost_events)
            return true; /* the search for another event passed the end of the object */
        member found;
        const pt_json_fault fault = pt_json_pull(source, &self->json, parse_member, &found);
        note_member(self->document, &found, fault);
        if (fault == PT_JSON_TOO_DEEP)
            return refuse_depth(self);
        if (fault == PT_JSON_CUT) {
            source->at = source->end;
            self->ends_early = true;
            return true;
        }
        if (found.rank != PT_UNKNOWN)
            pt_builder_rank(self->builder, found.rank);
        if (fault == PT_JSON_DAMAGED) {
            self->damaged_members++;
            abandon_record(self);
            if (!seek_member(source))
                return true;
        }
        self->has_event_list |= found.opens_events;
        self->in_tail &= !found.opens_events;
        if (found.opens_events && !read_events(self))
            return false;
    }
    source->at++;
    if (self->events > self->events_of_ended && self->document->has_schema_version) {
        self->events_of_ended = self->events;
        self->document->traces_ended++;
        self->in_tail = true;
    }
    return true;
}

/* Goes on after the first list or object, as when traces were joined with `cat`, or damage
 * closed it early. Reaching the end also makes gzip verify its checksum. */
static bool read_all(reading *self)
{
    pt_source *source = self->source;
    for (int next; (next = pt_json_peek(source)) >= 0;) {
        if (next == '[' || next == '{') {
            source->at++;
        } else {
            self->damaged_members++;
            bool ends_closed;
            if (self->events ? !seek_event(source, &ends_closed) : !seek_member(source))
                break;
            next = self->events ? '[' : '{';
        }
        if (!(next == '[' ? read_events(self) : read_members(self)))
            return false;
    }
    return pt_source_check(source, true, self->err);
}

static bool check_is_trace(reading *self)
{
    if (self->events || (self->has_event_list && !self->lost_events && !self->ends_early))
        return true;
    if (self->ends_early)
        return pt_fail(self->err, PT_BAD_INPUT,
                       "the JSON ends at byte %" PRIu64
                       ", before its first whole event; copy or record it again",
                       pt_source_offset(self->source));
    if (self->lost_events)
        return pt_fail(self->err, PT_BAD_INPUT,
                       "no event in its %" PRIu64 " bytes is valid JSON; record it again",
                       pt_source_offset(self->source));
    return pt_fail(self->err, PT_BAD_INPUT,
                   "this JSON is no profile: it has no \"" EVENTS_KEY
                   "\" and is no list of events; --help lists the kinds of profile");
}

static void report_damage(const reading *self)
{
    pt_builder *builder = self->builder;
    pt_profile *profile = pt_builder_profile(builder);
    profile->is_cut = self->ends_early || pt_source_was_cut(self->source);
    profile->is_partial = pt_source_was_stopped(self->source);
    const bool is_damaged = profile->is_cut && !profile->is_partial;
    if (is_damaged && self->document->is_cut)
        pt_builder_warn(builder, self->events,
                        "of the events came before byte %" PRIu64
                        ", where the file is cut short; the rest are missing from every total",
                        pt_source_offset(self->source));
    else if (is_damaged)
        pt_builder_warn(builder, self->events,
                        "of the events, which is all of them, came before the file is cut short");
    pt_builder_warn(builder, self->lost_events,
                    "of the events held invalid JSON and had to be skipped");
    pt_builder_warn(builder, self->tail_events,
                    "of the events come after the end of the trace and were left out: two traces "
                    "are mixed, as when two ranks export to one path; give each rank its own file");
    if (self->document->traces_ended > 1)
        pt_builder_remark(builder,
                          "the file holds %" PRIu32 " traces one after another, which add up; "
                          "keep them in separate files to tell them apart",
                          self->document->traces_ended);
    pt_builder_warn(builder, self->tail_events ? 0 : self->damaged_members,
                    "of the entries outside the events held invalid JSON and had to be skipped");
    for (size_t i = 0; i < PT_EVENT_FLAWS; i++)
        if (1U << i != PT_EVENT_QUOTED_NUMBER || !self->document->quotes_numbers)
            pt_builder_warn(builder, self->flawed[i], "%s", flaw_warnings[i]);
}

bool pt_document_read(pt_document *document, pt_source *source, pt_builder *builder, pt_error *err)
{
    reading self = {.document = document, .source = source, .builder = builder, .err = err};
    const bool may_share =
        pt_builder_options(builder)->threads > 1 && pt_source_stored_size(source);
    self.shares_from = may_share ? LONG_LIST_BYTES : UINT64_MAX;
    self.layouts = pt_event_layouts_new();
    const bool ok =
        (self.layouts || pt_fail_memory(err)) && read_all(&self) && check_is_trace(&self);
    if (ok)
        report_damage(&self);
    free(self.layouts);
    pt_buffer_free(&self.event.text);
    return ok && (pt_source_shrink(source) || pt_fail_memory(err));
}
