/* One trace event: the few fields that any rule names, still as the file has them. */
#ifndef PT_READ_CHROME_EVENT_H
#define PT_READ_CHROME_EVENT_H

#include "core/base/number.h"
#include "core/base/syntax/json_records.h"
#include "core/base/syntax/json_value.h"

/* A parsed event takes room up to its last field while it waits, so usual ones go first. */
typedef enum {
    PT_EVENT_CATEGORY,
    PT_EVENT_NAME,
    PT_EVENT_PID,
    PT_EVENT_TID,
    PT_EVENT_ID,
    /* In `args`, of PyTorch: */
    PT_ARG_CORRELATION,
    PT_ARG_SEQUENCE,
    PT_ARG_FORWARD_THREAD,
    PT_ARG_INPUT_DIMS,
    PT_ARG_INPUT_STRIDES,
    PT_ARG_INPUT_TYPES,
    PT_ARG_CONCRETE_INPUTS,
    PT_ARG_BYTES,
    PT_ARG_ADDRESS,
    PT_ARG_TOTAL_ALLOCATED,
    PT_ARG_DEVICE_TYPE,
    PT_ARG_DEVICE_ID,
    PT_ARG_GRID,
    PT_ARG_BLOCK,
    PT_ARG_OCCUPANCY,
    /* of PyTorch and ONNX Runtime: */
    PT_ARG_STREAM,
    /* of metadata events: */
    PT_ARG_NAME,
    PT_ARG_LABELS,
    /* of TensorFlow and ONNX Runtime: */
    PT_ARG_OP,
    PT_ARG_OP_NAME,
    PT_ARG_OUTPUT_SIZE,
    PT_ARG_INPUT_SHAPES,
    PT_ARG_OUTPUT_SHAPES,
    PT_ARG_PARENT,
    /* of JAX: */
    PT_ARG_HLO_OP,
    PT_ARG_HLO_CATEGORY,
    PT_ARG_TF_OP,
    PT_ARG_SOURCE,
    PT_ARG_SOURCE_STACK,
    PT_ARG_STEP,
    PT_ARG_LAUNCH,
    /* of py-spy: */
    PT_ARG_FILE,
    PT_ARG_LINE,
    /* of PyTorch, more seldom: */
    PT_ARG_CALL_STACK,
    PT_ARG_MODULE,
    PT_ARG_COPIED_BYTES,
    PT_ARG_COLLECTIVE,
    PT_ARG_ELEMENTS_IN,
    PT_ARG_ELEMENTS_OUT,
    PT_ARG_ELEMENT_TYPE,
    PT_ARG_GROUP_SIZE,
    PT_ARG_GROUP_NAME,
    PT_ARG_GROUP_RANKS,
    /* Outside `args`: */
    PT_EVENT_ID2,
    PT_EVENT_ARGS,
    /* An event's `phase` and `times` stand for these once it is parsed. */
    PT_EVENT_PHASE,
    PT_EVENT_START,
    PT_EVENT_DURATION,
    PT_EVENT_FIELDS,
} pt_event_field;

/* What was wrong with an event. These bits follow those of enum pt_json_flaw. */
enum pt_event_flaw {
    PT_EVENT_BARE_QUOTES = 1 << 3,
    PT_EVENT_BARE_VALUE = 1 << 4,
    PT_EVENT_QUOTED_NUMBER = 1 << 5,
    PT_EVENT_BAD_TIME = 1 << 6,
    PT_EVENT_FLAWS = 7, /* how many bits there are */
};

/* `ts` and `dur`, which are read with the event, so that any thread may do it. */
typedef struct {
    int64_t start_ns, end_ns; /* the start is PT_UNKNOWN if they are unusable */
    uint16_t flaws;           /* these count only if the times are asked for */
} pt_event_times_read;

/* Starts zeroed but for `fields.values`, serves for event after event, and ends with
 * pt_buffer_free(&event.text). */
typedef struct {
    pt_json_record fields; /* by pt_event_field */
    unsigned flaws;        /* found in parsing, and in the fields asked for since */
    char phase;            /* the one letter of `ph`, else 0 */
    pt_event_times_read times;
    pt_buffer text;
} pt_event;

/* For the two below. NULL when memory runs out; free() ends it. */
pt_json_layouts *pt_event_layouts_new(void);

/* Pulls the object at the start of the source's window. A damaged one is not consumed. */
pt_json_fault pt_event_pull(pt_event *event, pt_json_layouts *seen, pt_source *source,
                            pt_json *json);

/* The same for an object that lies whole at `json->at`. False if not. */
bool pt_event_parse(pt_event *event, pt_json_layouts *seen, pt_json *json);

#define PT_FIELD_BIT(field) ((uint64_t)1 << (field))

static inline bool pt_event_has(const pt_event *event, pt_event_field field)
{
    return event->fields.present >> field & 1;
}

/* For a field that is there. PT_SOURCE_PADDING bytes can be read after it. */
static inline pt_json_value pt_event_value(const pt_event *event, pt_event_field field)
{
    return pt_json_value_of(&event->fields, field);
}

/* Empty if the field is absent. */
static inline pt_bytes pt_event_raw(const pt_event *event, pt_event_field field)
{
    return pt_event_has(event, field) ? pt_event_value(event, field).raw : (pt_bytes){"", 0};
}

static inline bool pt_event_is(const pt_event *event, pt_event_field field, const char *text)
{
    return pt_bytes_is(pt_event_raw(event, field), text);
}

/* A null value unless the field is an array. */
pt_json_value pt_event_array(const pt_event *event, pt_event_field field);

pt_bytes pt_event_unescape(pt_event *event, pt_event_field field, bool is_path);

static inline bool pt_event_has_escapes(const pt_event *event, pt_event_field field)
{
    return pt_event_has(event, field) && pt_event_value(event, field).kind == PT_JSON_STRING;
}

/* A string's text, or any other value as written; valid until the next of these calls. The second
 * is for text that holds file names, and so no control characters. */
static inline pt_bytes pt_event_text(pt_event *event, pt_event_field field)
{
    return pt_event_has_escapes(event, field) ? pt_event_unescape(event, field, false)
                                              : pt_event_raw(event, field);
}

static inline pt_bytes pt_event_path(pt_event *event, pt_event_field field)
{
    return pt_event_has_escapes(event, field) ? pt_event_unescape(event, field, true)
                                              : pt_event_raw(event, field);
}

/* PT_UNKNOWN if the field holds no number. */
int64_t pt_event_integer(pt_event *event, pt_event_field field);

/* When the event starts and ends, in nanoseconds. False if the file does not say. */
static inline bool pt_event_times(pt_event *event, int64_t *start_ns, int64_t *end_ns)
{
    *start_ns = event->times.start_ns;
    *end_ns = event->times.end_ns;
    event->flaws |= event->times.flaws;
    return *start_ns != PT_UNKNOWN;
}

#endif
