/* A fast way through objects that repeat their keys, their spacing and many of their values, as
 * events do. The objects seen so far make a tree of texts, so that one comparison mostly does for
 * a comma, a key, its look-up, and its value if that seldom changes, or only its digits do. */
#ifndef PT_BASE_SYNTAX_JSON_RECORDS_H
#define PT_BASE_SYNTAX_JSON_RECORDS_H

#include "core/base/syntax/json.h"

enum { PT_JSON_IDS = 64, PT_JSON_IGNORED = PT_JSON_IDS - 1 /* the id of an unknown key */ };

typedef struct pt_json_key_rule {
    const char *name; /* NULL ends a table, with the id PT_JSON_IGNORED */
    uint8_t id;
    bool tells_kind; /* it has few values, and those say what follows; this only saves time */
    const struct pt_json_key_rule *inner; /* of an object there; one key at most has it */
} pt_json_key_rule;

/* A pt_json_value in one word: its size, its kind, and its distance from the record's start. */
typedef uint64_t pt_json_word;
enum { PT_JSON_KIND_SHIFT = 31, PT_JSON_SIZE_SHIFT = 34 };

typedef struct {
    const char *start;
    uint64_t present;     /* a bit for each id whose value is there and not null */
    pt_json_word *values; /* by id; parsing may write all PT_JSON_IDS of them */
} pt_json_record;

const pt_json_key_rule *pt_json_rule_of(pt_bytes key, const pt_json_key_rule *rules);

static inline pt_json_word pt_json_word_of(const char *record_start, pt_json_value value)
{
    return (uint64_t)value.raw.size << PT_JSON_SIZE_SHIFT |
           (uint64_t)value.kind << PT_JSON_KIND_SHIFT | (uint64_t)(value.raw.data - record_start);
}

/* For an id that is present. */
static inline pt_json_value pt_json_value_of(const pt_json_record *record, unsigned id)
{
    const pt_json_word word = record->values[id];
    return (pt_json_value){{record->start + (word & INT32_MAX), word >> PT_JSON_SIZE_SHIFT},
                           (pt_json_kind)(word >> PT_JSON_KIND_SHIFT & 7)};
}

static inline void pt_json_keep(pt_json_record *record, unsigned id, pt_json_value value)
{
    if (id != PT_JSON_IGNORED && value.kind != PT_JSON_NULL) {
        record->values[id] = pt_json_word_of(record->start, value);
        record->present |= (uint64_t)1 << id;
    }
}

/* What has been seen. It serves one thread at a time. NULL when memory runs out; free() ends it. */
typedef struct pt_json_layouts pt_json_layouts;
pt_json_layouts *pt_json_layouts_new(const pt_json_key_rule *rules);

/* Takes the object that begins at `json->at`, outside any brackets of a record being pulled. After
 * a fault, `record` has what came before it. */
void pt_json_take_record(pt_json *json, pt_json_layouts *seen, pt_json_record *record);

#endif
