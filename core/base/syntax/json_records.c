#include "core/base/syntax/json_records.h"

#include "core/base/limits.h"

#include <stdlib.h>

_Static_assert(PT_MAX_RECORD_BYTES <= 1 << (64 - PT_JSON_SIZE_SHIFT), "a value fits in a word");

enum {
    TEXT_SIZE = PT_SOURCE_PADDING,
    HALF = TEXT_SIZE / 2,
    NEVER = TEXT_SIZE + 1,
    MOST_STEPS = 512,
    MOST_CHOICES = 12,
    MOST_KINDS = 6,
    MOST_STRIKES = 4,
    SOON = 256, /* in records */
    ARRAY_SET_BITS = 8,
    ARRAYS_IN_SET = 2,
    SHORT_ARRAY = 127,
};

typedef enum { STEADY, OPEN, LAST } step_role;

/* Its text is a lead: all that lies between one value and the next, or the object's end. A steady
 * step's goes on through the value and one byte more, which shows that the value ends. Any
 * digit will do for one of a number, so the next step need not wait for a search for its end. */
typedef struct step {
    _Alignas(16) char text[TEXT_SIZE];
    uint8_t leeway[TEXT_SIZE]; /* how far each byte may lie above the text's */
    struct step *next, *other; /* the first choice after it, and the next choice in its place */
    uint64_t bit;              /* of its id, or 0 */
    pt_json_word value;        /* of a steady one, as if the record began with the text */
    uint32_t learned_at;       /* the number of the record */
    uint8_t strikes;           /* how often in a row its value changed soon after that */
    uint8_t size;              /* NEVER if the text cannot stand for the step */
    uint8_t lead_size;
    uint8_t role;
    uint8_t id; /* a steady null is ignored */
    bool is_inner, is_last_resort;
} step;

/* Shapes come again and again, and one that equals an array seen before needs no parsing. */
typedef struct {
    char text[SHORT_ARRAY];
    uint8_t size;
} short_array;

struct pt_json_layouts {
    const pt_json_key_rule *rules, *inner_rules;
    size_t step_count;
    uint32_t record_count;
    short_array arrays[1 << ARRAY_SET_BITS][ARRAYS_IN_SET]; /* by their first bytes */
    step steps[MOST_STEPS]; /* the first stands before every object */
};

const pt_json_key_rule *pt_json_rule_of(pt_bytes key, const pt_json_key_rule *rules)
{
    while (rules->name && !pt_bytes_is(key, rules->name))
        rules++;
    return rules;
}

pt_json_layouts *pt_json_layouts_new(const pt_json_key_rule *rules)
{
    pt_json_layouts *seen = calloc(1, sizeof *seen);
    if (!seen)
        return NULL;
    seen->rules = rules;
    seen->step_count = 1;
    for (; rules->name; rules++)
        seen->inner_rules = rules->inner ? rules->inner : seen->inner_rules;
    return seen;
}

/* Whether the half of the text from `from` on suits the step. */
PT_JSON_INLINE bool half_fits(const char *at, const step *expected, size_t from)
{
#ifdef __SSE2__
    __m128i beyond = _mm_setzero_si128();
    for (size_t i = from; i < from + HALF; i += sizeof beyond) {
        const __m128i *text = (const void *)(expected->text + i);
        const __m128i *leeway = (const void *)(expected->leeway + i);
        beyond |= _mm_subs_epu8(_mm_sub_epi8(pt_json_load(at + i), *text), *leeway);
    }
    return _mm_movemask_epi8(_mm_cmpeq_epi8(beyond, _mm_setzero_si128())) == UINT16_MAX;
#else
    for (size_t i = from; i < from + HALF && i < expected->size; i++)
        if ((uint8_t)(at[i] - expected->text[i]) > expected->leeway[i])
            return false;
    return true;
#endif
}

PT_JSON_INLINE bool fits(const char *at, const step *expected)
{
    return half_fits(at, expected, 0) &&
           (expected->size <= HALF || (expected->size != NEVER && half_fits(at, expected, HALF)));
}

static const char *after_any_value(pt_json *json, const step *before, const char *at,
                                   pt_json_value *value)
{
    json->depth = 1 + before->is_inner;
    at = pt_json_after_value(json, pt_json_after_space(at), value);
    json->depth = 0;
    return at;
}

PT_JSON_INLINE short_array *set_of_array(pt_json_layouts *seen, const char *at)
{
    uint64_t words[3];
    _Static_assert(sizeof words <= PT_SOURCE_PADDING, "they can be read");
    memcpy(words, at, sizeof words);
    const uint64_t mixed = ((words[0] * 31 + words[1]) * 31 + words[2]) * 0x9E3779B97F4A7C15U;
    return seen->arrays[mixed >> (64 - ARRAY_SET_BITS)];
}

static __attribute__((noinline)) const char *take_rare_value(pt_json *json, pt_json_layouts *seen,
                                                             const step *open, const char *start,
                                                             pt_json_record *record)
{
    pt_json_value value;
    const char *const end = after_any_value(json, open, start, &value);
    pt_json_keep(record, open->id, value);
    if (*start == '[' && !json->fault && !json->met_bare_value && value.raw.size <= SHORT_ARRAY &&
        !memchr(start, '\0', value.raw.size)) {
        short_array *slot = set_of_array(seen, start);
        memmove(slot + 1, slot, (ARRAYS_IN_SET - 1) * sizeof *slot);
        slot->size = (uint8_t)value.raw.size;
        memcpy(slot->text, start, slot->size);
    }
    return end;
}

/* NULL for any but a plain string, a simple number or a known array. */
PT_JSON_INLINE const char *after_usual_value(pt_json_layouts *seen, const char *at,
                                             pt_json_value *value)
{
    const char *end;
    if (*at == '"') {
        if (*(end = pt_json_after_plain(at + 1)) != '"')
            return NULL;
        *value = (pt_json_value){pt_bytes_between(at + 1, end), PT_JSON_PLAIN_STRING};
        return end + 1;
    }
    if (*at == '[') {
        const short_array *known = set_of_array(seen, at);
        for (size_t left = ARRAYS_IN_SET; left && known->size; left--, known++) {
            if (pt_json_starts_with(at, known->text, known->size)) {
                *value = (pt_json_value){{at, known->size}, PT_JSON_ARRAY};
                return at + known->size;
            }
        }
        return NULL;
    }
    if ((end = pt_json_after_simple_number(at)) != NULL)
        *value = (pt_json_value){pt_bytes_between(at, end), PT_JSON_NUMBER};
    return end;
}

/* ---- Learning */

/* Sets `found->is_inner`, and gives the rule of the key, or NULL at the object's end. */
static const pt_json_key_rule *read_lead(pt_json *json, const pt_json_layouts *seen,
                                         const step *before, step *found, const char **at)
{
    found->is_inner = before->is_inner;
    *at = before == seen->steps ? *at + 1 : pt_json_after_comma(json, *at);
    for (;;) {
        *at = pt_json_after_space(*at);
        if (**at == '}') {
            ++*at;
            if (!found->is_inner)
                return NULL;
            found->is_inner = false;
            *at = pt_json_after_comma(json, *at);
            continue;
        }
        pt_bytes key;
        *at = pt_json_after_space(pt_json_after_key(json, *at, &key));
        const pt_json_key_rule *rule =
            pt_json_rule_of(key, found->is_inner ? seen->inner_rules : seen->rules);
        if (!rule->inner || **at != '{')
            return rule;
        found->is_inner = true;
        ++*at;
    }
}

static void make_steady(step *found, const char *start, const char *end, pt_json_value value)
{
    if (end - start >= TEXT_SIZE || (*end != ',' && *end != '\n' && *end != '}'))
        return;
    found->role = STEADY;
    found->size = (uint8_t)(end - start + 1);
    found->value = pt_json_word_of(start, value);
    for (size_t i = found->lead_size; value.kind == PT_JSON_NUMBER && i < found->size; i++) {
        if (pt_is_digit(found->text[i])) {
            found->text[i] = '0';
            found->leeway[i] = 9;
        }
    }
    if (value.kind == PT_JSON_NULL) {
        found->id = PT_JSON_IGNORED;
        found->bit = 0;
    }
}

static bool has_same_lead(const step *a, const step *b)
{
    return a->lead_size == b->lead_size && a->is_inner == b->is_inner &&
           (a->lead_size == NEVER || memcmp(a->text, b->text, a->lead_size) == 0);
}

/* Puts `found` among the choices after `before`, or `open` once its value has proved to vary. What
 * follows a step holds for any other at the same depth, so one may take another's place. */
static step *remember(pt_json_layouts *seen, step *before, const step *found, const step *open,
                      bool tells_kind)
{
    step **place = &before->next, *same = NULL;
    unsigned kinds = 0;
    for (unsigned choices = 1; *place; place = &(*place)->other, choices++) {
        if (has_same_lead(*place, found)) {
            same = *place;
            kinds++;
        }
        if (choices == MOST_CHOICES)
            break;
    }
    const bool replaces = same && (!tells_kind || kinds >= MOST_KINDS);
    const bool is_soon = replaces && seen->record_count - same->learned_at < SOON;
    const uint8_t strikes = is_soon ? same->strikes + (same->strikes < MOST_STRIKES) : 0;
    const bool varies = replaces && (tells_kind || strikes == MOST_STRIKES);
    step *into = replaces ? same : *place;
    if (!into && seen->step_count == MOST_STEPS) {
        /* All is forgotten, and the rest of this object hangs on a step that nothing leads to. */
        seen->steps[0].next = NULL;
        seen->step_count = 2;
        *(into = &seen->steps[1]) = (step){0};
    } else if (!into) {
        *(into = *place = &seen->steps[seen->step_count++]) = (step){0};
    }
    const step old = *into;
    *into = varies ? *open : *found;
    if (into->size < TEXT_SIZE)
        memset(into->leeway + into->size, UINT8_MAX, TEXT_SIZE - into->size);
    into->learned_at = seen->record_count;
    into->strikes = strikes;
    into->other = old.other;
    into->next = old.is_inner == into->is_inner ? old.next : NULL;
    into->is_last_resort = tells_kind && into->role == OPEN;
    return into;
}

/* Parses what no step expected. NULL at the object's end and after a fault. */
static __attribute__((noinline)) step *learn(pt_json *json, pt_json_layouts *seen, step *before,
                                             pt_json_record *record)
{
    const char *const start = json->at;
    step open = {.role = LAST};
    const pt_json_key_rule *rule = read_lead(json, seen, before, &open, &json->at);
    if (json->fault)
        return NULL;
    memcpy(open.text, start, TEXT_SIZE);
    open.size = open.lead_size =
        json->at - start <= TEXT_SIZE ? (uint8_t)(json->at - start) : NEVER;
    if (!rule) {
        remember(seen, before, &open, &open, false);
        return NULL;
    }
    open.role = OPEN;
    open.id = rule->id;
    open.bit = rule->id == PT_JSON_IGNORED ? 0 : (uint64_t)1 << rule->id;
    open.size = rule->inner ? NEVER : open.size; /* an object would be read in another way */
    pt_json_value value;
    json->at = after_any_value(json, &open, json->at, &value);
    pt_json_keep(record, rule->id, value);
    if (json->fault)
        return NULL;
    step found = open;
    if (!json->met_bare_value)
        make_steady(&found, start, json->at, value);
    return remember(seen, before, &found, &open, rule->tells_kind);
}

/* Among the later choices. It becomes the first, unless it would hide better ones. */
static inline step *find_other(step *before, const char *at)
{
    for (step *passed = before->next, *choice; passed && (choice = passed->other);
         passed = choice) {
        if (!fits(at, choice))
            continue;
        if (!choice->is_last_resort) {
            passed->other = choice->other;
            choice->other = before->next;
            before->next = choice;
        }
        return choice;
    }
    return NULL;
}

void pt_json_take_record(pt_json *json, pt_json_layouts *seen, pt_json_record *record)
{
    const char *const first = record->start = json->at, *at = first;
    pt_json_word *const values = record->values;
    uint64_t present = 0;
    seen->record_count++;
    for (step *before = seen->steps, *next; before; before = next) {
        next = before->next;
        if (__builtin_expect(!next || !fits(at, next), false) && !(next = find_other(before, at))) {
            json->at = at;
            record->present = present;
            next = learn(json, seen, before, record);
            present = record->present;
            at = json->at;
            continue;
        }
        pt_json_value value;
        const char *const start = at + next->size;
        if (next->role == STEADY) {
            values[next->id] = next->value + (uint64_t)(at - first);
            present |= next->bit;
            at = start - 1;
        } else if (next->role == LAST) {
            at = start;
            break;
        } else if (__builtin_expect((at = after_usual_value(seen, start, &value)) != NULL, true)) {
            values[next->id] = pt_json_word_of(first, value);
            present |= next->bit;
        } else {
            record->present = present;
            at = take_rare_value(json, seen, next, start, record);
            present = record->present;
            if (json->fault)
                break;
        }
    }
    record->present = present;
    json->at = at;
}
