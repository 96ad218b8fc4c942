/* The two checksummed formats: event files and checkpoints. */
#include "core/base/io/crc32c.h"
#include "core/base/io/snappy.h"
#include "core/base/syntax/encode.h"
#include "core/read/tensorflow/files/event_framing.h"
#include "core/read/tensorflow/files/table.h"
#include "core/read/tensorflow/files/tensor_value.h"
#include "core/read/tensorflow/sniff.h"
#include "tests/support/framing.h"
#include "tests/support/tensorflow_files.h"

#include <unistd.h>

#define BYTES(text) ((pt_bytes){text, sizeof(text) - 1})

static pt_bytes field_of(uint32_t number, pt_bytes payload, pt_bytes more)
{
    pt_buffer field = {0};
    pt_encode_bytes(&field, number, payload);
    pt_buffer_add(&field, more);
    return keep_buffer(&field);
}

static pt_bytes field(uint32_t number, pt_bytes payload)
{
    return field_of(number, payload, BYTES(""));
}

static void add_event(pt_buffer *file, char step, pt_bytes what)
{
    pt_buffer event = {0};
    pt_encode_present_int(&event, PT_TF_EVENT_STEP, step);
    pt_buffer_add(&event, what);
    add_event_record(file, keep_buffer(&event));
}

/* The graph comes last, and step 5 is left and met again. */
static pt_buffer event_file(void)
{
    const pt_bytes run =
        wire_of(&pt_tf__run_metadata__descriptor,
                STEP(ON(CPU, RAN("n", 1, 3, "memory{allocation_records{alloc_bytes:8}}"))));
    const pt_bytes plugin = field(9, field(1, field(1, BYTES("graph_run_metadata"))));
    pt_buffer file = {0};
    add_event(&file, 0, field(PT_TF_EVENT_VERSION, BYTES("brain.Event:2")));
    add_event(&file, 5, field(PT_TF_EVENT_RUN_METADATA, field(2, run)));
    add_event(&file, 6, field(PT_TF_EVENT_SUMMARY, field(1, field_of(8, field(8, run), plugin))));
    add_event(&file, 5, field(PT_TF_EVENT_RUN_METADATA, field(2, run)));
    add_event(&file, 0,
              field(PT_TF_EVENT_GRAPH,
                    wire_of(&pt_tf__graph_def__descriptor, NODE("n", "Mul", OUTPUT(D(4))))));
    return file;
}

START_TEST(an_event_file_gives_its_graph_and_steps)
{
    pt_buffer file = event_file();
    const pt_input input = named_input("events", pt_buffer_bytes(&file));
    const pt_profile *profile = load_inputs(_i ? AS_TFPROF : CORRECT, &input, 1);
    ck_assert_int_eq(total_in_step(profile, 5, PT_TIME), 6000);
    ck_assert_int_eq(total_in_step(profile, 6, PT_FLOPS), 4);
    ck_assert_int_eq(total_in_step(profile, 5, PT_AT_PEAK), 8);
    ck_assert_int_eq(trace_warning(profile, "had already left"), 1);
    pt_tf_execs unpacked = {0};
    ck_assert(!_i || (pt_tf_unpack_exec(profile, 0, 5, &unpacked) &&
                      PT_LAST(unpacked.execs).run_count == 2));
    pt_tf_execs_free(&unpacked);

    write_bytes("events", input.bytes);
    assert_contains(run("cat events | proftree report --format json --step 6 -").out,
                    "\"flops\": 4");
    pt_buffer_free(&file);
}
END_TEST

START_TEST(a_cut_event_file_keeps_what_came_before_but_a_changed_one_is_refused)
{
    pt_buffer file = event_file();
    const pt_input cut = named_input("events", (pt_bytes){file.data, file.size - 9});
    const pt_profile *profile = load_inputs(CORRECT, &cut, 1);
    ck_assert_int_eq(total_in_step(profile, 6, PT_TIME), 3000);
    ck_assert_int_eq(trace_warning(profile, "ended inside a record"), 1);

    file.data[file.size - 5] ^= 1;
    assert_contains(refusal_for(named_input("events", pt_buffer_bytes(&file))), "wrong checksum");
    file.data[34] ^= 1;
    assert_contains(refusal_for(named_input("events", pt_buffer_bytes(&file))),
                    "length of the event at byte 33");
    ck_assert_int_eq(pt_reader_events.sniff((pt_head){{file.data, 33}, true}), PT_MATCH_MAYBE);
    pt_buffer_free(&file);
}
END_TEST

/* `tensors` are pairs of a name and a BundleEntry. The block is stored as one Snappy literal. */
static void write_index(const char *path, pt_bytes header, const char *const *tensors)
{
    pt_buffer block = {0}, stored = {0}, file = {0};
    add_table_entry(&block, BYTES(""), header);
    for (; *tensors; tensors += 2)
        add_table_entry(&block, pt_bytes_of(tensors[0]),
                        wire_of(&pt_tf__bundle_entry__descriptor, tensors[1]));
    end_table_block(&block);
    pt_encode_varint(&stored, block.size);
    pt_buffer_char(&stored, (char)(61 << 2));
    add_little_endian(&stored, block.size - 1, 2);
    pt_buffer_add(&stored, keep_buffer(&block));
    pt_buffer_char(&stored, 1);
    write_table(&file, keep_buffer(&stored));
    write_bytes(path, keep_buffer(&file));
}

static void write_checkpoint(void)
{
    static const char data[] = "\0\0\xC0\x3F\0\0\0\xC0"
                               "\xFE\xFF\xFF\xFF"
                               "\2\1CRC!abc";
    pt_buffer weights = {0}, step = {0};
    pt_buffer_format(&weights, "dtype:DT_FLOAT shape{" D(2) "} size:8 crc32c:%u",
                     pt_crc32c_masked((pt_bytes){data, 8}));
    pt_buffer_format(&step, "dtype:DT_INT32 offset:8 size:4 crc32c:%u",
                     pt_crc32c_masked((pt_bytes){data + 8, 4}));
    const char *const tensors[] = {
        "net/k/.ATTRIBUTES/VARIABLE_VALUE",
        "dtype:DT_FLOAT shape{" D(100) "} slices:''",
        "optimizer/m/.ATTRIBUTES/VARIABLE_VALUE",
        "dtype:DT_FLOAT shape{" D(100) "} offset:99 size:400",
        "step",
        pt_buffer_string(&step),
        "text",
        "dtype:DT_STRING shape{" D(2) "} offset:12 size:9",
        "w",
        pt_buffer_string(&weights),
        "w/Adam",
        "dtype:DT_FLOAT shape{" D(2) "} size:8 crc32c:1",
        NULL,
    };
    write_index("d/m.index", BYTES("\x08\x01"), tensors);
    write_bytes("d/m.data-00000-of-00001", BYTES(data));
    pt_buffer_free(&weights);
    pt_buffer_free(&step);
}

START_TEST(a_lone_checkpoint_opens_as_estimated_params)
{
    write_checkpoint();
    write_text("d/checkpoint", "model_checkpoint_path: '/on/another/machine/m'");
    const pt_profile *profile = load_path(CORRECT, _i ? "d/checkpoint" : "d/m.index");
    ck_assert_int_eq(scope_total(profile, "net > k", PT_PARAMS), 100);
    ck_assert_int_eq(scope_total(profile, "", PT_PARAMS), 102);
    ck_assert_uint_eq(profile->estimated, PT_METRIC_BIT(PT_PARAMS));
    ck_assert_int_eq(unlink("d/m.index"), 0);
    assert_contains(refusal_for((pt_input){.path = "d/checkpoint"}), "which is not there");
}
END_TEST

START_TEST(a_tensor_is_read_on_demand_and_checked)
{
    write_checkpoint();
    const pt_profile *profile = load_path(AS_TFPROF, "d/m.index");
    pt_tf_tensor_value values[6] = {0};
    pt_error errors[6] = {0};
    for (size_t i = 0; i < PT_COUNT(values); i++)
        ck_assert(pt_tf_read_tensor(profile, &profile->tensorflow->tensors.items[i], &values[i],
                                    &errors[i]) == (i != 1 && i != 5));
    ck_assert_uint_eq(values[0].reals.count, 0);
    assert_contains(errors[1].message, "m.data-00000-of-00001: too short");
    ck_assert_int_eq(values[2].integers.items[0], -2);
    ck_assert(pt_bytes_is(values[3].strings.items[0], "ab") &&
              pt_bytes_is(values[3].strings.items[1], "c"));
    ck_assert(values[4].reals.items[0] == 1.5 && values[4].reals.items[1] == -2);
    assert_contains(errors[5].message, "wrong checksum for the tensor w/Adam");
    for (size_t i = 0; i < PT_COUNT(values); i++)
        pt_tf_tensor_value_free(&values[i]);
}
END_TEST

START_TEST(a_damaged_or_old_checkpoint_is_named)
{
    pt_buffer index = {0};
    pt_buffer_add(&index, read_bytes(DATA("tf/checkpoint/model.ckpt.index")));
    ck_assert_ptr_nonnull(index.data);
    assert_contains(refusal_for(named_input("i", (pt_bytes){index.data, index.size - 1})),
                    "cut short");
    index.data[40] ^= 1;
    assert_contains(refusal_for(named_input("i", pt_buffer_bytes(&index))), "wrong checksum");
    write_index("old", BYTES("\x0A\x00"), (const char *[]){NULL});
    assert_contains(refusal_for((pt_input){.path = "old"}), "old single-file format");
    write_index("again", BYTES("\x08\x01"), (const char *[]){"w", "size:4", "w", "size:4", NULL});
    assert_contains(refusal_for((pt_input){.path = "again"}), "damaged block");
    pt_buffer_free(&index);
}
END_TEST

START_TEST(snappy_copies_may_overlap_but_not_reach_outside)
{
    pt_buffer text = {0};
    ck_assert(pt_snappy_inflate(BYTES("\x0C\x04"
                                      "ab\x05\x02\x06\x07\x00\x0B\x01\x00\x00\x00"),
                                &text));
    ck_assert_str_eq(pt_buffer_string(&text), "abababaabbbb");
    ck_assert(!pt_snappy_inflate(BYTES("\x06\x04"
                                       "ab\x01\x03"),
                                 &text));
    ck_assert(!pt_snappy_inflate(BYTES("\x03\x08"
                                       "ab"),
                                 &text));
    ck_assert(!pt_snappy_inflate(BYTES("\x03\x04"
                                       "ab"),
                                 &text));
    pt_buffer_free(&text);
}
END_TEST

START_TEST(other_files_are_not_taken_for_tensorflows)
{
    static const char *const others[] = {"version: 2\nnodes:\n  - a\n",
                                         "nodes: 4\n",
                                         "steps:\n  - run: x\nnode: {a: b}\n",
                                         "version: 1 # node {\nname: 'node {'",
                                         "{\"node\": {}}",
                                         "main;work 3\n",
                                         "\n\n"};
    for (size_t i = 0; i < PT_COUNT(others); i++)
        ck_assert_int_eq(pt_tf_kind_of((pt_head){pt_bytes_of(others[i]), true}), PT_TF_NO_KIND);
    const pt_bytes xplane =
        read_bytes(DATA("traces/tf2-conv/plugins/profile/run1/host0.xplane.pb"));
    ck_assert_int_eq(pt_tf_kind_of((pt_head){xplane, true}), PT_TF_NO_KIND);
    ck_assert_int_eq(pt_tf_kind_of((pt_head){read_inflated(DATA("traces/go-cpu/cpu.pb.gz")), true}),
                     PT_TF_NO_KIND);
    uint64_t seed = 5;
    for (int round = 0; round < 2000; round++) {
        char noise[64] = {'\n'};
        for (size_t i = 1; i < sizeof noise; i++)
            noise[i] = (char)random_below(&seed, 256);
        ck_assert_int_eq(pt_tf_kind_of((pt_head){{noise, sizeof noise}, true}), PT_TF_NO_KIND);
    }
}
END_TEST

START_TEST(the_index_that_a_pointer_names_is_never_overwritten)
{
    write_checkpoint();
    write_text("d/checkpoint", "model_checkpoint_path: 'm'");
    const pt_bytes before = read_bytes("d/m.index");
    assert_contains(run("proftree export --force -o d/m.index d/checkpoint").err,
                    "profile's own files");
    ck_assert(pt_bytes_equal(read_bytes("d/m.index"), before));
}
END_TEST

START_TEST(text_is_known_whichever_field_comes_first)
{
    static const struct {
        const char *text;
        pt_tf_kind kind;
    } cases[] = {
        {"version:0 node{name:'a'}", PT_TF_GRAPH},
        {"version: 0, node: [ # first\n <name:'a'>]", PT_TF_GRAPH},
        {"id_to_string{key:1 value:'} nodes {\\''} log_entries{name:'a'}", PT_TF_OP_LOG},
        {"id_to_string{key:1 value:'} log_entries {'} nodes{key:1}", PT_TF_PROFILE},
        {"id_to_string{key:1 value:'a long table, cut", PT_TF_OP_LOG},
        {"steps:[0,1] steps:2 nodes{key:1}", PT_TF_PROFILE},
        {"miss_accelerator_stream:true", PT_TF_PROFILE},
        {"session_metadata{name:'a'} step_stats{}", PT_TF_RUN_METADATA},
        {"asset_file_def{} graph_def{}", PT_TF_META_GRAPH},
        {"last_preserved_timestamp:1.5 model_checkpoint_path:'m'", PT_TF_CHECKPOINT_POINTER},
    };
    for (size_t i = 0; i < PT_COUNT(cases); i++)
        ck_assert_msg(pt_tf_kind_of((pt_head){pt_bytes_of(cases[i].text), true}) == cases[i].kind,
                      "%s", cases[i].text);
    const pt_profile *profile = load_texts(
        CORRECT, "id_to_string{key:1 value:'x'} steps:7 nodes{key:1 value{name:'a' op:'b'}}");
    ck_assert_int_eq(profile->step_numbers.items[0], 7);
}
END_TEST

TEST_SUITE(tensorflow_stores)
{
    tcase_add_loop_test(tests, an_event_file_gives_its_graph_and_steps, 0, 2);
    tcase_add_test(tests, a_cut_event_file_keeps_what_came_before_but_a_changed_one_is_refused);
    tcase_add_loop_test(tests, a_lone_checkpoint_opens_as_estimated_params, 0, 2);
    tcase_add_test(tests, a_tensor_is_read_on_demand_and_checked);
    tcase_add_test(tests, a_damaged_or_old_checkpoint_is_named);
    tcase_add_test(tests, snappy_copies_may_overlap_but_not_reach_outside);
    tcase_add_test(tests, other_files_are_not_taken_for_tensorflows);
    tcase_add_test(tests, the_index_that_a_pointer_names_is_never_overwritten);
    tcase_add_test(tests, text_is_known_whichever_field_comes_first);
}
