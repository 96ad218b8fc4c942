/* A message in the text format is known by the names of its outermost fields, in any order. */
#include "core/read/tensorflow/sniff.h"

enum { TEXT_SAMPLE_BYTES = 4096 };

#define KIND(name) (1U << PT_TF_##name)

/* Much YAML has `version:`, `steps:` or `nodes:`, but no brackets that close around fields. */
typedef enum { PROVES_NOTHING, PROVES_WITH_BRACKET, PROVES } proof;

typedef struct {
    const char *name;
    unsigned kinds;
    proof proof;
} known_field;

static const known_field known_fields[] = {
    {"node", KIND(GRAPH), PROVES_WITH_BRACKET},
    {"library", KIND(GRAPH), PROVES_WITH_BRACKET},
    {"versions", KIND(GRAPH), PROVES_WITH_BRACKET},
    {"debug_info", KIND(GRAPH), PROVES_WITH_BRACKET},
    {"version", KIND(GRAPH), PROVES_NOTHING},
    {"step_stats", KIND(RUN_METADATA), PROVES_WITH_BRACKET},
    {"cost_graph", KIND(RUN_METADATA), PROVES_WITH_BRACKET},
    {"partition_graphs", KIND(RUN_METADATA), PROVES_WITH_BRACKET},
    {"function_graphs", KIND(RUN_METADATA), PROVES_WITH_BRACKET},
    {"session_metadata", KIND(RUN_METADATA), PROVES_WITH_BRACKET},
    {"dev_stats", KIND(STEP_STATS), PROVES_WITH_BRACKET},
    {"log_entries", KIND(OP_LOG), PROVES_WITH_BRACKET},
    {"id_to_string", KIND(OP_LOG) | KIND(PROFILE), PROVES_WITH_BRACKET},
    {"nodes", KIND(PROFILE), PROVES_WITH_BRACKET},
    {"has_trace", KIND(PROFILE), PROVES},
    {"miss_accelerator_stream", KIND(PROFILE), PROVES},
    {"steps", KIND(PROFILE), PROVES_NOTHING},
    {"meta_info_def", KIND(META_GRAPH), PROVES_WITH_BRACKET},
    {"graph_def", KIND(META_GRAPH), PROVES_WITH_BRACKET},
    {"collection_def", KIND(META_GRAPH), PROVES_WITH_BRACKET},
    {"saver_def", KIND(META_GRAPH), PROVES_WITH_BRACKET},
    {"signature_def", KIND(META_GRAPH), PROVES_WITH_BRACKET},
    {"asset_file_def", KIND(META_GRAPH), PROVES_WITH_BRACKET},
    {"object_graph_def", KIND(META_GRAPH), PROVES_WITH_BRACKET},
    {"saved_model_schema_version", KIND(SAVED_MODEL), PROVES},
    {"meta_graphs", KIND(SAVED_MODEL), PROVES},
    {"model_checkpoint_path", KIND(CHECKPOINT_POINTER), PROVES},
    {"all_model_checkpoint_paths", KIND(CHECKPOINT_POINTER), PROVES},
    {"all_model_checkpoint_timestamps", KIND(CHECKPOINT_POINTER), PROVES},
    {"last_preserved_timestamp", KIND(CHECKPOINT_POINTER), PROVES},
};

static pt_bytes after_blanks(pt_bytes text)
{
    while (text.size && (pt_is_space(text.data[0]) || text.data[0] == '#'))
        text = pt_bytes_after(text, text.data[0] == '#' ? pt_bytes_before(text, '\n').size : 1);
    return text;
}

/* A binary message usually starts with a newline, so the first byte proves nothing. */
pt_bytes pt_tf_first_text_field(pt_bytes head)
{
    const pt_bytes none = {"", 0};
    for (size_t i = 0; i < head.size && i < TEXT_SAMPLE_BYTES; i++)
        if ((unsigned char)head.data[i] < ' ' && !pt_is_space(head.data[i]))
            return none;
    const pt_bytes text = after_blanks(head);
    size_t size = 0;
    while (size < text.size &&
           (text.data[size] == '_' || (text.data[size] >= 'a' && text.data[size] <= 'z')))
        size++;
    const pt_bytes rest = after_blanks(pt_bytes_after(text, size));
    return rest.size && pt_is_one_of(rest.data[0], ":{<[") ? (pt_bytes){text.data, size} : none;
}

static pt_bytes after_string(pt_bytes text)
{
    size_t size = 1;
    while (size < text.size && text.data[size] != text.data[0])
        size += text.data[size] == '\\' ? 2 : 1;
    return pt_bytes_after(text, size < text.size ? size + 1 : text.size);
}

/* Takes off all up to the next word outside brackets and strings, and that word. */
static bool next_outer_word(pt_bytes *text, pt_bytes *word)
{
    for (size_t depth = 0; (*text = after_blanks(*text)).size;) {
        const char first = text->data[0];
        if (depth == 0 && pt_is_word_byte(first)) {
            for (*word = (pt_bytes){text->data, 0}; text->size && pt_is_word_byte(text->data[0]);
                 word->size++)
                *text = pt_bytes_after(*text, 1);
            return true;
        }
        depth += pt_is_one_of(first, "{<[");
        depth -= pt_is_one_of(first, "}>]") && depth > 0;
        *text = pt_is_one_of(first, "\"'") ? after_string(*text) : pt_bytes_after(*text, 1);
    }
    return false;
}

static bool opens_a_message(pt_bytes after_name)
{
    pt_bytes rest = after_blanks(after_name);
    while (rest.size && pt_is_one_of(rest.data[0], ":["))
        rest = after_blanks(pt_bytes_after(rest, 1));
    return rest.size && pt_is_one_of(rest.data[0], "{<");
}

static const known_field *field_named(pt_bytes name)
{
    for (size_t i = 0; i < PT_COUNT(known_fields); i++)
        if (pt_bytes_is(name, known_fields[i].name))
            return &known_fields[i];
    return NULL;
}

pt_tf_kind pt_tf_text_kind(pt_bytes head)
{
    const known_field *first = field_named(pt_tf_first_text_field(head));
    unsigned kinds = first ? first->kinds : 0;
    bool is_proven = false;
    for (pt_bytes name; __builtin_popcount(kinds) > is_proven && next_outer_word(&head, &name);) {
        const known_field *field = field_named(name);
        if (field) {
            kinds &= field->kinds;
            is_proven |= field->proof == PROVES ||
                         (field->proof == PROVES_WITH_BRACKET && opens_a_message(head));
        }
    }
    return kinds && is_proven ? (pt_tf_kind)__builtin_ctz(kinds) : PT_TF_NO_KIND;
}
