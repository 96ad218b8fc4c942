/* Where each fuzz target starts from. */
#include "core/base/syntax/encode.h"
#include "core/base/syntax/wire.h"
#include "core/read/tensorflow/tensorflow.h"
#include "core/tfprof/profile_proto.h"
#include "tests/fuzz/exercise.h"
#include "tests/fuzz/targets.h"
#include "tests/support/loading.h"
#include "tests/support/packing.h"

#include <glob.h>

enum { LARGEST_SEED = 200 * 1000 };
enum { SAVED_META_GRAPH = 2, EVENT_GRAPH = 4, EVENT_RUN = 8, TAGGED_RUN_METADATA = 2 };

#define DATA_FOLDER PT_SOURCE_DIR "/tests/data/"

typedef struct {
    const fuzz_target *target;
    seed_user *use;
    void *context;
} seeding;

static const struct {
    const char *target, *text;
} written_seeds[] = {
    {"filter", "time>1.5us !op=Conv2D self.bytes<=2MiB params>=1e2 flops>5%"},
    {"filter", "name~'^DW[0-9]?' device~cpu phase=forward rank=0 scope!=x \"a word\""},
    {"tfprof-options",
     "-max_depth 4 --min_micros=1 -select micros,bytes,input_shapes -order_by params"},
    {"tfprof-options",
     "-account_type_regexes Conv.*,.*V2 -trim_name_regexes DW -account_displayed_op_only "
     "-step 0 -output file:outfile=x -hide_name_regexes \"\" -start_name_regexes .*2"},
    {"signature",
     "void at::native::(anonymous namespace)::kernel<4, c::Add<float>, {lambda(int)#1}>(int, T*)"},
    {"signature", "_ZN7cutlass6KernelI23cutlass_80_simt_sgemmLi128EEEvNT_6ParamsE"},
    {"checkpoint-pointer",
     "model_checkpoint_path: \"model.ckpt\"\nall_model_checkpoint_paths: \"old\"\n"},
    {"json",
     "{\"a\": [1.5e3, -2, \"\\u00e9\\ud83d\\ude00\\n\", nan, {\"b\": null}], \"c\": \"x\\y\",}"},
    {"text-proto", "node <name: 'a' \"b\\x41\\101\\u00e9\"; input: ['x', '^y'] # note\n"
                   "attr {key: 'k' value: {list {f: [1., .5f, -inf] i: 0x1F type: DT_FLOAT}}}>"},
};

/* Appends the file, inflated. Returns its reader, or NULL if it is no small profile. */
static const pt_reader *read_seed(const char *path, pt_buffer *into)
{
    const pt_reader *reader = NULL;
    pt_error err;
    pt_source *source = pt_input_open(&(pt_input){.path = path}, &reader, &err);
    const bool is_small = source && !pt_source_need(source, LARGEST_SEED);
    if (is_small)
        pt_buffer_add(into, pt_source_window(source));
    pt_source_close(source);
    return is_small ? reader : NULL;
}

static bool is_named(const seeding *self, const char *name)
{
    return strcmp(self->target->name, name) == 0;
}

/* The first block of an index ends where its footer says that the meta block begins. */
static pt_bytes first_block_of(pt_bytes index)
{
    enum { FOOTER_SIZE = 48, CHECKSUM_SIZE = 4 };
    uint64_t end;
    pt_wire footer = pt_wire_over(pt_bytes_after(index, index.size - FOOTER_SIZE));
    insist(pt_wire_varint(&footer, &end) && end <= index.size, "the seed is an index");
    return (pt_bytes){index.data, (size_t)end - CHECKSUM_SIZE};
}

static void seed_event(const seeding *self, const pt_reader *reader, pt_bytes file)
{
    pt_buffer event = {0};
    if (reader == &pt_reader_graph_def) {
        pt_encode_bytes(&event, EVENT_GRAPH, file);
    } else if (reader == &pt_reader_run_metadata) {
        const size_t mark = pt_encode_begin(&event, EVENT_RUN);
        pt_encode_bytes(&event, TAGGED_RUN_METADATA, file);
        pt_encode_end(&event, mark);
    }
    if (event.size)
        self->use(self->target, pt_buffer_bytes(&event), self->context);
    pt_buffer_free(&event);
}

static void seed_from_file(const seeding *self, const char *path)
{
    pt_buffer contents = {0};
    const pt_reader *reader = read_seed(path, &contents);
    const pt_bytes file = pt_buffer_bytes(&contents);
    pt_field field;
    if (reader && (reader == self->target->reader || is_named(self, "detect") ||
                   (is_named(self, "graph-text") && reader == &pt_reader_graph_def) ||
                   (is_named(self, "text-proto") && strstr(path, ".pbtxt")) ||
                   (is_named(self, "json") && strstr(path, ".json"))))
        self->use(self->target, file, self->context);
    else if (reader && is_named(self, "checkpoint-table") &&
             pt_bytes_ends(pt_bytes_of(path), ".index"))
        self->use(self->target, first_block_of(file), self->context);
    else if (reader == &pt_reader_saved_model && is_named(self, "meta-graph") &&
             pt_wire_find(file, PT_TAG(SAVED_META_GRAPH, PT_WIRE_BYTES), &field))
        self->use(self->target, field.bytes, self->context);
    else if (reader && is_named(self, "event-record"))
        seed_event(self, reader, file);
    pt_buffer_free(&contents);
}

static void seed_from_theme(const seeding *self, const char *path)
{
    pt_error err;
    pt_source *source = pt_source_open(path, &err);
    insist(source && !pt_source_need(source, LARGEST_SEED), "a theme is small");
    self->use(self->target, pt_source_window(source), self->context);
    pt_source_close(source);
}

static void seed_from_files(const seeding *self, const char *pattern,
                            void (*seed)(const seeding *self, const char *path))
{
    glob_t found = {0};
    if (glob(pattern, 0, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            seed(self, found.gl_pathv[i]);
    globfree(&found);
}

static void seed_from_run(const seeding *self, const char *const *paths, size_t count)
{
    pt_buffer run = {0};
    for (size_t i = 0; i < count; i++) {
        pt_buffer_text(&run, i ? NEXT_FILE : "");
        read_seed(paths[i], &run);
    }
    self->use(self->target, pt_buffer_bytes(&run), self->context);
    pt_buffer_free(&run);
}

/* Real ones are too large to mutate well. */
static void seed_profile_proto(const seeding *self)
{
    static const char *const path = DATA_FOLDER "tf/one-layer";
    const pt_load_options options = {
        .build = {.rules = PT_RULES_TFPROF, .keep_tensorflow = PT_TF_IN_FULL}};
    pt_output out = {0};
    pt_error err;
    pt_profile *profile = load_first_run(path, &options, &err);
    insist(profile && pt_write_profile_proto(profile, &out, &err), "the seed is written");
    self->use(self->target, pt_buffer_bytes(&out.buffer), self->context);
    pt_buffer_free(&out.buffer);
    pt_profile_free(profile);
}

static void seed_archives(const seeding *self)
{
    static const char *const forms[][2] = {{"zip"},         {"pax"},       {"pax", "zstd"},
                                           {"raw", "zstd"}, {"raw", "xz"}, {"raw", "bzip2"},
                                           {"raw", "lz4"}};
    static const char *const names[] = {"d/h_1.1700000001.pt.trace.json",
                                        "d/h_2.1700000002.pt.trace.json", "d/copy.json",
                                        "d/front.json"};
    static const char *const headers[] = {"\"distributedInfo\":{\"rank\":0,\"world_size\":3},",
                                          "\"distributedInfo\":{\"rank\":1,\"world_size\":3},",
                                          "\"distributedInfo\":{\"rank\":1,\"world_size\":3},", ""};
    pt_buffer texts[PT_COUNT(names)] = {0}, archive = {0};
    packed_file files[PT_COUNT(names)];
    for (size_t i = 0; i < PT_COUNT(names); i++) {
        pt_buffer_format(&texts[i],
                         "{%s\"traceEvents\":[{\"ph\":\"X\",\"pid\":1,\"ts\":0,\"dur\":5}]}",
                         headers[i]);
        files[i] = (packed_file){names[i], pt_buffer_bytes(&texts[i])};
    }
    for (size_t i = 0; i < PT_COUNT(forms); i++, archive.size = 0) {
        add_packed(&archive, forms[i][0], forms[i][1], files,
                   strcmp(forms[i][0], "raw") == 0 ? 1 : PT_COUNT(files));
        self->use(self->target, pt_buffer_bytes(&archive), self->context);
    }
    for (size_t i = 0; i < PT_COUNT(names); i++)
        pt_buffer_free(&texts[i]);
    pt_buffer_free(&archive);
}

void for_each_seed(const fuzz_target *target, seed_user *use, void *context)
{
    static const char *const patterns[] = {DATA_FOLDER "*/*/*", DATA_FOLDER "*/*/*/*",
                                           DATA_FOLDER "*/*/plugins/profile/*/*"};
    static const char *const tensorflow_run[] = {DATA_FOLDER "tf/one-layer/run_metadata_0",
                                                 DATA_FOLDER "tf/one-layer/tfprof_log",
                                                 DATA_FOLDER "tf/one-layer/graph.pbtxt"};
    static const char *const two_ranks[] = {DATA_FOLDER "traces/written/torch.json",
                                            DATA_FOLDER "traces/written/torch.json"};
    const seeding self = {target, use, context};
    for (size_t i = 0; i < PT_COUNT(written_seeds); i++)
        if (is_named(&self, written_seeds[i].target))
            use(target, pt_bytes_of(written_seeds[i].text), context);
    for (size_t i = 0; i < PT_COUNT(patterns); i++)
        seed_from_files(&self, patterns[i], seed_from_file);
    if (is_named(&self, "profile-proto"))
        seed_profile_proto(&self);
    if (is_named(&self, "archive"))
        seed_archives(&self);
    if (is_named(&self, "theme"))
        seed_from_files(&self, PT_SOURCE_DIR "/themes/*.theme", seed_from_theme);
    if (is_named(&self, "detect")) {
        seed_from_run(&self, tensorflow_run, PT_COUNT(tensorflow_run));
        seed_from_run(&self, two_ranks, PT_COUNT(two_ranks));
    }
}
