#include "tests/fuzz/targets.h"

#include "core/base/io/crc32c.h"
#include "core/base/syntax/json.h"
#include "core/base/syntax/json_value.h"
#include "core/base/syntax/textproto.h"
#include "core/base/syntax/wire.h"
#include "core/base/utf8.h"
#include "core/capture/context/graph_text.h"
#include "core/read/chrome/chrome.h"
#include "core/read/chrome/peek.h"
#include "core/read/detect.h"
#include "core/read/tensorflow/tensorflow.h"
#include "core/tfprof/tfprof.h"
#include "core/view/listing.h"
#include "proto/tensorflow.pb-c.h"
#include "tests/fuzz/exercise.h"
#include "tests/support/framing.h"
#include "tests/support/loading.h"
#include "tests/support/text_format.h"
#include "tui/screen/signature.h"
#include "tui/screen/terminal/theme.h"

enum { MOST_FILES = 4 };

static pt_error err;

/* The same input always makes the same choices. */
static uint32_t choice_of(pt_bytes input)
{
    return pt_crc32c_masked(input);
}

static bool load_and_exercise(const pt_input *inputs, size_t count, uint32_t choice)
{
    const pt_load_options options = {
        .build = {.rules = choice & 1 ? PT_RULES_TFPROF : PT_RULES_CORRECT,
                  .batch = choice & 2,
                  .keep_executions = true,
                  .keep_tensorflow = choice & 5 ? PT_TF_IN_FULL : PT_TF_NO_DETAIL},
        .jobs = 1};
    err = (pt_error){0};
    pt_profile *profile = pt_load(inputs, count, &options, &err);
    insist(profile || (err.status != PT_OK && err.message[0]), "a refusal has a message");
    if (profile)
        exercise_profile(profile, choice >> 3);
    pt_profile_free(profile);
    return profile != NULL;
}

static bool read_as(const pt_reader *reader, pt_bytes contents)
{
    /* It stands in a folder where a checkpoint finds its other files. An op log needs a graph. */
    const pt_input inputs[] = {{.path = PT_SOURCE_DIR "/tests/data/tf/checkpoint/model.ckpt.index",
                                .bytes = {contents.size ? contents.data : "", contents.size},
                                .reader = reader},
                               {.path = PT_SOURCE_DIR "/tests/data/tf/one-layer/graph.pbtxt"}};
    return load_and_exercise(inputs, reader == &pt_reader_op_log ? 2 : 1, choice_of(contents));
}

/* A search of folders looks into a trace in this way. */
static void peek(const pt_reader *reader, pt_bytes input)
{
    pt_source *source = pt_source_from_bytes(input, &err);
    if (source && reader->peek)
        reader->peek(source, false, &(pt_origin){.rank = PT_UNKNOWN});
    pt_source_close(source);
    source = reader == &pt_reader_trace_events ? pt_source_from_bytes(input, &err) : NULL;
    if (source)
        pt_survey_trace(source, &(pt_trace_survey){0});
    pt_source_close(source);
}

static bool fuzz_reader(const fuzz_target *self, pt_bytes input)
{
    peek(self->reader, input);
    return read_as(self->reader, input);
}

static bool fuzz_detection(const fuzz_target *self, pt_bytes input)
{
    const uint32_t choice = choice_of(input);
    pt_input files[MOST_FILES];
    size_t count = 0;
    (void)self;
    for (const char *end; count < MOST_FILES - 1 && (end = pt_bytes_find(input, NEXT_FILE));) {
        files[count++] =
            (pt_input){.path = "/nonexistent/part", .bytes = pt_bytes_between(input.data, end)};
        input = pt_bytes_between(end + strlen(NEXT_FILE), input.data + input.size);
    }
    files[count++] = (pt_input){.path = "/nonexistent/last",
                                .bytes = {input.size ? input.data : "", input.size}};
    return load_and_exercise(files, count, choice);
}

static bool read_and_free(const pt_reader *reader, pt_buffer *file)
{
    const bool accepted = read_as(reader, pt_buffer_bytes(file));
    pt_buffer_free(file);
    return accepted;
}

/* No mutation gets past a checksum, so these two put right ones around the input: an Event here. */
static bool fuzz_event_record(const fuzz_target *self, pt_bytes input)
{
    pt_buffer file = {0};
    (void)self;
    add_event_record(&file, pt_bytes_of("\x1A\015brain.Event:2"));
    add_event_record(&file, input);
    return read_and_free(&pt_reader_events, &file);
}

/* And here a data block. */
static bool fuzz_checkpoint_table(const fuzz_target *self, pt_bytes input)
{
    pt_buffer file = {0};
    (void)self;
    write_table(&file, input);
    return read_and_free(&pt_reader_checkpoint_index, &file);
}

static bool fuzz_text_proto(const fuzz_target *self, pt_bytes input)
{
    pt_buffer message = {0};
    (void)self;
    const bool accepted = text_to_wire(input, &pt_tf__graph_def__descriptor, &message, &err);
    pt_wire wire = pt_wire_over(pt_buffer_bytes(&message));
    for (pt_field field; accepted && pt_wire_next(&wire, &field);)
        continue;
    insist(!wire.damaged, "text becomes a well-formed message");
    pt_buffer_free(&message);
    return accepted;
}

static void take_json_value(pt_json *json, pt_buffer *scratch)
{
    int64_t number;
    const pt_json_value value = pt_json_take(json);
    pt_json_fixed_point(value.raw, 3, &number);
    pt_json_unescape(value.raw, value.raw.size % 2, scratch);
    scratch->size = 0;
}

static void take_json(pt_json *json, void *scratch)
{
    pt_bytes key;
    if (pt_json_enter(json, '{'))
        while (pt_json_key(json, &key))
            take_json_value(json, scratch);
    else if (pt_json_enter(json, '['))
        while (pt_json_item(json))
            take_json_value(json, scratch);
    else
        take_json_value(json, scratch);
}

static bool fuzz_json(const fuzz_target *self, pt_bytes input)
{
    pt_source *source = pt_source_from_bytes(input, &err);
    pt_buffer scratch = {0};
    pt_json json = {0};
    (void)self;
    const bool accepted = source && pt_json_pull(source, &json, take_json, &scratch) == PT_JSON_OK;
    pt_buffer_free(&scratch);
    pt_source_close(source);
    return accepted;
}

/* What filters and options are tried on. */
static const pt_profile *small_profile(void)
{
    static const char *const path = PT_SOURCE_DIR "/tests/data/tf/small";
    static const pt_profile *profile;
    const pt_load_options options = {
        .build = {.rules = PT_RULES_TFPROF, .keep_tensorflow = PT_TF_IN_FULL}};
    if (!profile)
        profile = load_first_run(path, &options, &err);
    insist(profile != NULL, "the small profile loads");
    return profile;
}

static bool fuzz_filter(const fuzz_target *self, pt_bytes input)
{
    const pt_profile *profile = small_profile();
    pt_buffer text = {0};
    pt_span bad = {0};
    (void)self;
    pt_buffer_add(&text, input);
    pt_filter *filter = pt_filter_parse(profile, pt_buffer_string(&text), &bad, &err);
    insist(filter || (bad.size > 0 && bad.start + bad.size <= input.size),
           "an error points at a term");
    pt_tree *tree = filter ? pt_tree_build(profile, &(pt_tree_options){0}, &err) : NULL;
    pt_listing *listing = tree ? pt_listing_new(tree, &err) : NULL;
    const bool accepted =
        listing &&
        pt_tree_count(tree, pt_selection_default(profile), filter, (pt_progress){0}, &err) &&
        pt_listing_query(listing, &(pt_query){.filter = filter}, (pt_progress){0}, &err);
    insist(!accepted || pt_tree_total(tree, PT_ROOT, PT_TIME) <= pt_tree_unfiltered(tree, PT_TIME),
           "a filter adds nothing");
    pt_listing_free(listing);
    pt_tree_free(tree);
    pt_filter_free(filter);
    pt_buffer_free(&text);
    return accepted;
}

static bool fuzz_tfprof_options(const fuzz_target *self, pt_bytes input)
{
    pt_tfprof_options options = pt_tfprof_default_options();
    pt_output text = {0};
    (void)self;
    bool accepted = pt_tfprof_parse_options(&options, input, &err);
    pt_tfprof_print_options(&options, &text.buffer);
    options.output = PT_TFPROF_TO_STDOUT; /* never a file of the fuzzer's choosing */
    accepted = accepted && pt_tfprof_run(small_profile(),
                                         (pt_tfprof_command)(choice_of(input) % PT_TFPROF_ADVISE),
                                         &options, (pt_tfprof_answer){.text = &text}, &err);
    pt_buffer_free(&text.buffer);
    pt_tfprof_options_free(&options);
    return accepted;
}

static bool fuzz_theme(const fuzz_target *self, pt_bytes input)
{
    struct theme theme = {0};
    (void)self;
    const bool accepted = theme_parse(input, &theme, &err);
    for (size_t role = 0; accepted && role < ROLE_COUNT; role++)
        insist(theme.of[role].ink.basic < BASIC_COLOURS &&
                   theme.of[role].paper.basic < BASIC_COLOURS,
               "every theme works on 8 colours");
    return accepted;
}

static bool fuzz_graph_text(const fuzz_target *self, pt_bytes input)
{
    pt_output out = {0};
    (void)self;
    const bool accepted = pt_graph_write_text(input, &out, &err);
    insist(accepted == pt_graph_check(input, &err), "the check fails where writing does");
    insist(pt_utf8_is_valid(pt_buffer_bytes(&out.buffer)), "a graph's text is UTF-8");
    pt_buffer_free(&out.buffer);
    return accepted;
}

static bool fuzz_signature(const fuzz_target *self, pt_bytes input)
{
    struct digest digest;
    (void)self;
    const bool accepted = digest_signature(input, &digest);
    insist(!accepted || (digest.size > 0 && digest.size <= DIGEST_BYTES), "a digest has a size");
    return accepted;
}

/* Compressed data, with or without an archive inside. */
static bool fuzz_archive(const fuzz_target *self, pt_bytes input)
{
    const pt_input file = {.path = "x", .bytes = input};
    pt_verdict verdict;
    pt_runs runs = {0};
    (void)self;
    pt_source *source = pt_detect(&file, &verdict, &err);
    bool accepted = source != NULL;
    if (accepted && !verdict.is_archive)
        accepted = load_and_exercise(&file, 1, choice_of(input));
    else if (accepted)
        accepted = pt_find_runs_in_archive("x", source, (pt_progress){0}, &runs, &err) &&
                   load_and_exercise(runs.runs.items[0].inputs, runs.runs.items[0].input_count,
                                     choice_of(input));
    pt_source_close(source);
    pt_runs_free(&runs);
    return accepted;
}

static const fuzz_target others[] = {
    {"archive", fuzz_archive, NULL},
    {"detect", fuzz_detection, NULL},
    {"event-record", fuzz_event_record, NULL},
    {"checkpoint-table", fuzz_checkpoint_table, NULL},
    {"text-proto", fuzz_text_proto, NULL},
    {"json", fuzz_json, NULL},
    {"filter", fuzz_filter, NULL},
    {"tfprof-options", fuzz_tfprof_options, NULL},
    {"theme", fuzz_theme, NULL},
    {"graph-text", fuzz_graph_text, NULL},
    {"signature", fuzz_signature, NULL},
};

bool fuzz_target_at(size_t index, fuzz_target *target)
{
    if (index < pt_reader_count)
        *target = (fuzz_target){pt_readers[index]->name, fuzz_reader, pt_readers[index]};
    else if (index < pt_reader_count + PT_COUNT(others))
        *target = others[index - pt_reader_count];
    return index < pt_reader_count + PT_COUNT(others);
}
