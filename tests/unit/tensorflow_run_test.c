#include "core/advise/advise.h"
#include "tests/support/reading.h"
#include "tests/support/tensorflow_files.h"

/* clang-format off */
static const char two_nodes[] = NODE("a", "Relu", "") NODE("b", "Tanh", FROM("a"));

static const char on_gpu[] = STEP(
    ON("/device:GPU:0/stream:7", RAN("a:Relu", 110, 30, "") RAN("e:MEMCPYHtoD", 90, 4, ""))
    ON("/host:CPU", RAN("a:Relu", 100, 9, ""))
    ON(GPU, RAN("_SOURCE", 99, 1, "") RAN("a", 100, 2, ""))
    ON("/device:GPU:0/stream:all", RAN("a:Relu", 110, 10, "") RAN("a:Relu", 120, 20, ""))
    ON("/device:GPU:0/memcpy", RAN("e:MEMCPYHtoD", 90, 4, ""))
    ON("/device:GPU:0/sync", RAN("wait", 90, 50, "")));

static const char without_union[] = STEP(
    ON("/host:CPU", "node_stats{node_name:'a:Relu' all_start_micros:5 all_end_rel_micros:9}")
    ON("/device:GPU:0/stream:7", RAN("a:Relu", 110, 30, ""))
    ON("/device:GPU:0/stream:8", RAN("a:Relu", 110, 5, "")));

static const char on_two_devices[] = STEP(
    ON(CPU, RAN("a", 100, 2, "op_end_rel_nanos:1500") RAN("b", 105, 0, ""))
    ON("/job:worker/task:1/device:CPU:0", RAN("a", 100, 7, "") RAN("b", 110, -3, "")));

static const char layers[] =
    NODE("fc/MatMul", "MatMul", "")
    NODE("fc/Relu", "Relu", "")
    NODE("gradients/fc/MatMul_grad/MatMul_1", "MatMul", "")
    NODE("train/gradients_1/fc/MatMul_grad/MatMul", "MatMul", "")
    NODE("gradient_tape/fc/ReluGrad", "ReluGrad", "")
    NODE("gradients/AddN", "AddN", "")
    NODE("gradients/gone_grad/Mul", "Mul", "");

#define TRAINING STACK(FRAME("m.py", 9, "train"))
static const char layers_log[] =
    LOGGED("fc/MatMul", STACK(FRAME("dir/m.py", 3, "a_function_with_a_long_name")))
    LOGGED("fc/Relu", STACK("traces{file_id:1 lineno:4 function_id:7}"))
    LOGGED("gradients/fc/MatMul_grad/MatMul_1", TRAINING)
    LOGGED("train/gradients_1/fc/MatMul_grad/MatMul", TRAINING)
    LOGGED("gradient_tape/fc/ReluGrad", TRAINING)
    LOGGED("gradients/AddN", TRAINING)
    LOGGED("gradients/gone_grad/Mul", TRAINING)
    LOGGED("stranger", TRAINING)
    "id_to_string{key:1 value:'m.py'}";

static const char layers_step[] = STEP(ON(CPU,
    RAN("fc/MatMul", 1, 1, "")
    RAN("fc/Relu", 1, 2, "")
    RAN("gradients/fc/MatMul_grad/MatMul_1", 1, 4, "")
    RAN("train/gradients_1/fc/MatMul_grad/MatMul", 1, 8, "")
    RAN("gradient_tape/fc/ReluGrad", 1, 16, "")
    RAN("gradients/AddN", 1, 32, "")
    RAN("gradients/gone_grad/Mul", 1, 64, "")));

#define HELD(at, bytes) "allocation_records{alloc_micros:" #at " alloc_bytes:" #bytes "}"
static const char allocating[] = STEP(ON(GPU,
    RAN("a", 10, 5, "memory{allocator_name:'GPU_0_bfc' total_bytes:150 peak_bytes:150 live_bytes:100 "
                    "allocator_bytes_in_use:1100 " HELD(11, 100) HELD(12, 50) HELD(13, -50) HELD(30, -100) "}"
                    "memory_stats{temp_memory_size:7 persistent_memory_size:2}"
                    "output{tensor_description{allocation_description{requested_bytes:90 allocated_bytes:96 ptr:5}}}")
    RAN("b", 20, 5, "memory{allocator_name:'GPU_0_bfc' total_bytes:70 " HELD(21, 70) HELD(40, -70) "}")));
/* clang-format on */

START_TEST(work_that_is_reported_twice_counts_once)
{
    const pt_profile *profile = load_texts(CORRECT, two_nodes, on_gpu);
    ck_assert_int_eq(scope_total(profile, "", PT_CPU_TIME), 2000);
    ck_assert_int_eq(scope_total(profile, "a", PT_ACCEL_TIME), 30000);
    ck_assert_int_eq(trace_total(profile, PT_VIEW_DEVICE, "gpu:0 > memcpy", PT_ACCEL_TIME), 4000);
    ck_assert_int_eq(trace_total(profile, PT_VIEW_OP, "MEMCPYHtoD", PT_TIME), 4000);
    ck_assert_int_eq(trace_warning(profile, "only waited"), 1);
    ck_assert_int_eq(profile->steps.items[0].end_ns - profile->steps.items[0].start_ns, 50000);

    profile = load_texts(AS_TFPROF, two_nodes, on_gpu);
    ck_assert_int_eq(scope_total(profile, "", PT_TIME), 32000);
    ck_assert(!profile->tensorflow->misses_accelerator_stream);
}
END_TEST

START_TEST(a_gpu_that_idles_or_copies_gets_advice_and_is_not_called_the_host)
{
    pt_error err;
    pt_advice advice = {0};
    const pt_profile *profile = load_texts(CORRECT, two_nodes, on_gpu);
    assert_ok(pt_advise(profile, pt_selection_default(profile), 0, &advice, (pt_progress){0}, &err),
              err);
    ck_assert_uint_eq(advice.items.count, 2);
    const pt_advice_item *idle = &advice.items.items[0], *copies = &advice.items.items[1];
    ck_assert_str_eq(idle->gain, "could save at most 16.0us of 50.0us a step (32.0%)");
    ck_assert_str_eq(idle->evidence, "gpu:0 is busy for only 34.0us");
    ck_assert_str_eq(copies->checker, "host-copies");
    ck_assert_int_eq(copies->saving_ns, 4000);
    pt_advice_free(&advice);

    pt_summary summary;
    assert_ok(pt_summarise(profile, pt_selection_default(profile), NULL, &summary, (pt_progress){0},
                           &err),
              err);
    ck_assert_str_eq(summary.devices.items[0].name, "All devices");
    pt_summary_free(&summary);
}
END_TEST

START_TEST(a_repeat_counts_when_nothing_better_was_recorded)
{
    const pt_profile *profile = load_texts(CORRECT, without_union);
    ck_assert_int_eq(trace_total(profile, PT_VIEW_OP, "Relu", PT_CPU_TIME), 9000);
    ck_assert_int_eq(scope_total(profile, "", PT_ACCEL_TIME), 35000);

    profile = load_texts(AS_TFPROF, without_union);
    ck_assert_int_eq(scope_total(profile, "", PT_TIME), 0);
    ck_assert(profile->tensorflow->misses_accelerator_stream);
}
END_TEST

START_TEST(only_tfprof_loses_a_second_device_and_nanoseconds)
{
    const pt_profile *profile = load_texts(CORRECT, two_nodes, on_two_devices);
    ck_assert_int_eq(scope_total(profile, "", PT_TIME), 8500);
    ck_assert_int_eq(trace_total(profile, PT_VIEW_DEVICE, "job:worker/task:1/cpu:0", PT_TIME),
                     7000);
    ck_assert_int_eq(trace_warning(profile, "below zero"), 1);

    profile = load_texts(AS_TFPROF, two_nodes, on_two_devices);
    ck_assert_int_eq(scope_total(profile, "", PT_TIME), 3000);
    ck_assert_int_eq(trace_warning(profile, "second device"), 2);
}
END_TEST

START_TEST(steps_come_from_file_names_and_their_parts_add_up)
{
    const pt_input inputs[] = {
        named_input("d/run_metadata_20.1", pt_bytes_of(STEP(ON(CPU, RAN("a", 1, 1, ""))))),
        named_input("d/RUN_META_0", pt_bytes_of(STEP(ON(CPU, RAN("a", 1, 2, ""))))),
        named_input("d/run_metadata_20.0.gz", pt_bytes_of(STEP(ON(CPU, RAN("a", 1, 4, ""))))),
        named_input("d/other",
                    wire_of(&pt_tf__step_stats__descriptor, ON(CPU, RAN("a", 1, 8, "")))),
        {"run_metadata_3", pt_bytes_of(ON(CPU, RAN("a", 1, 17, ""))), .has_step = true, .step = 7},
    };
    const pt_profile *profile = load_inputs(_i ? AS_TFPROF : CORRECT, inputs, PT_COUNT(inputs));
    ck_assert_int_eq(total_in_step(profile, 0, PT_TIME), 2000);
    ck_assert_int_eq(total_in_step(profile, 1, PT_TIME), 8000);
    ck_assert_int_eq(total_in_step(profile, 7, PT_TIME), 17000);
    ck_assert_int_eq(total_in_step(profile, 20, PT_TIME), 5000);
    ck_assert_int_eq(scope_total(profile, "a", PT_TIME), 8000);
}
END_TEST

START_TEST(backward_work_sits_under_its_forward_stack)
{
    const pt_profile *profile = load_texts(CORRECT, layers_step, layers_log, layers);
    const char *const name = "m.py:3:a_function_with_a_long_name (gradient)";
    ck_assert_int_eq(trace_total(profile, PT_VIEW_CODE, name, PT_TIME), 12000);
    ck_assert_int_eq(trace_total(profile, PT_VIEW_CODE, "m.py:4:? (gradient)", PT_TIME), 16000);
    ck_assert_int_eq(trace_total(profile, PT_VIEW_CODE, "m.py:9:train", PT_TIME), 32000);
    ck_assert_int_eq(scope_total(profile, "fc", PT_TIME), 23000);
    ck_assert_int_eq(trace_warning(profile, "no forward node"), 1);
    ck_assert_int_eq(trace_warning(profile, "named no node"), 1);
    ck_assert_int_eq(trace_warning(profile, "no text in the op log"), 1);
    const pt_frame *frame =
        pt_profile_frame(profile, pt_strings_find(&profile->strings, pt_bytes_of(name)));
    ck_assert_str_eq(pt_profile_text(profile, frame->file), "dir/m.py");
    ck_assert_str_eq(pt_profile_text(profile, frame->function), "m:a_function_with_a_long_name");
}
END_TEST

START_TEST(tfprof_knows_one_kind_of_gradient_and_shortens_names)
{
    const pt_profile *profile = load_texts(AS_TFPROF, layers, layers_log, layers_step);
    ck_assert_int_eq(
        trace_total(profile, PT_VIEW_CODE, "m.py:3:a_function_with_a... (gradient)", PT_TIME),
        4000);
    ck_assert_int_eq(trace_total(profile, PT_VIEW_CODE, "m.py:9:train", PT_TIME), 56000);
    ck_assert_int_eq(scope_total(profile, "gradients", PT_TIME), 100000);
    ck_assert_uint_eq(profile->tensorflow->unaccounted_gradients, 1);
}
END_TEST

START_TEST(the_peak_is_what_was_live_at_one_moment)
{
    const pt_profile *profile = load_texts(_i ? AS_TFPROF : CORRECT, two_nodes, allocating);
    ck_assert_int_eq(scope_total(profile, "a", PT_BYTES), 159);
    ck_assert_int_eq(scope_total(profile, "a", PT_RESIDUAL_BYTES), 102);
    ck_assert_int_eq(scope_total(profile, "a", PT_OUTPUT_BYTES), 96);
    ck_assert_int_eq(scope_total(profile, "a", PT_AT_PEAK), 100);
    ck_assert_int_eq(scope_total(profile, "b", PT_AT_PEAK), 70);
    ck_assert_int_eq(profile->peaks.items[0].before_capture, 1000);
    ck_assert_int_eq(profile->peaks.items[0].bytes, 1170);
}
END_TEST

START_TEST(the_model_is_tfprofs_under_either_rules)
{
    const pt_build_options options = {.rules = (pt_rules)_i, .keep_tensorflow = PT_TF_IN_FULL};
    const pt_profile *profile = load_texts(options, two_nodes, allocating, on_gpu);
    const pt_tf_model *model = profile->tensorflow;
    ck_assert_uint_eq(model->nodes.count, 4);
    ck_assert_str_eq(pt_profile_text(profile, model->nodes.items[2].op), "e");
    ck_assert_uint_eq(model->inputs.items[model->nodes.items[1].inputs.start].node, 0);
    ck_assert_double_eq_tol(model->coverage.items[0], 1, 1e-6);

    pt_tf_execs unpacked = {0};
    ck_assert(pt_tf_unpack_exec(profile, 1, 1, &unpacked));
    ck_assert_uint_eq(PT_LAST(unpacked.execs).devices.count, 0);

    ck_assert(pt_tf_unpack_exec(profile, 0, 0, &unpacked));
    const pt_tf_exec *exec = &PT_LAST(unpacked.execs);
    const pt_tf_memory *memory = &unpacked.memory.items[exec->memory.start];
    ck_assert(memory->at_us == 15 && memory->accelerator_temp == 7 &&
              memory->allocator_in_use == 1100);
    ck_assert_uint_eq(unpacked.outputs.items[memory->outputs.start].address, 5);
    ck_assert_uint_eq(exec->allocations.count, 4);

    ck_assert(pt_tf_unpack_exec(profile, 0, 1, &unpacked));
    exec = &PT_LAST(unpacked.execs);
    ck_assert(exec->start_us == 100 && exec->end_us == 140);
    ck_assert(exec->run_count == 1 && exec->devices.count == 4 && exec->intervals.count == 3);
    ck_assert_int_eq(unpacked.intervals.items[exec->intervals.start + 1].start_us, 120);
    ck_assert_int_eq(model->last_execs.items[0].accelerator_us, 30);
    pt_tf_execs_free(&unpacked);
}
END_TEST

#define KEPT(start_us, bytes)                                                                      \
    pt_bytes_of(                                                                                   \
        STEP(ON(GPU, RAN("a", start_us, 2, "memory_stats{persistent_memory_size:" #bytes "}"))))

START_TEST(an_exec_joins_the_parts_of_its_step)
{
    const pt_input inputs[] = {
        named_input("graph.pbtxt", pt_bytes_of(two_nodes)),
        named_input("run_metadata_7.1", KEPT(9000000000000000000, 30)),
        named_input("run_metadata_7.2", KEPT(5, 40)),
        named_input("run_metadata_8", KEPT(100, 60)),
    };
    const pt_build_options options = {.rules = PT_RULES_TFPROF,
                                      .keep_tensorflow = PT_TF_FOR_TIMELINES};
    const pt_profile *profile = load_inputs(options, inputs, PT_COUNT(inputs));
    ck_assert_int_eq(profile->tensorflow->nodes.items[0].most_persistent, 70);

    pt_tf_execs unpacked = {0};
    ck_assert(pt_tf_unpack_exec(profile, 0, 7, &unpacked));
    const pt_tf_exec exec = PT_LAST(unpacked.execs);
    ck_assert(exec.run_count == 2 && exec.start_us == 5 && exec.end_us == 9000000000000000002);
    ck_assert(exec.intervals.count == 2 && exec.memory.count == 2);
    ck_assert_int_eq(unpacked.intervals.items[0].start_us, 9000000000000000000);
    ck_assert_int_eq(unpacked.memory.items[1].at_us, 7);
    pt_tf_execs_free(&unpacked);
}
END_TEST

START_TEST(a_cut_run_is_never_a_smaller_total)
{
    const pt_bytes whole = read_bytes(DATA("tf/small/run_metadata"));
    for (size_t size = 100; size < whole.size; size += 7)
        assert_contains(refusal_for(named_input("step", (pt_bytes){whole.data, size})),
                        "step: cut short at byte");
}
END_TEST

START_TEST(what_cannot_stand_alone_says_what_it_needs)
{
    assert_contains(refusal_for(named_input("log", pt_bytes_of(layers_log))), "give the graph too");
    assert_contains(refusal_for(named_input("run", pt_bytes_of("cost_graph {}"))), "FULL_TRACE");
    const pt_profile *profile = load_texts(CORRECT, two_nodes, "cost_graph {}");
    ck_assert_int_eq(trace_warning(profile, "no step_stats"), 1);
    assert_contains(profile->metric_lacks[PT_TIME], "no run data");
    assert_contains(profile->view_lacks[PT_VIEW_CODE], "op log");
}
END_TEST

static bool stop_counting(void *context, const char *stage, uint64_t done, uint64_t total)
{
    (void)context;
    return strcmp(stage, "counting") != 0 || done >= total;
}

START_TEST(a_load_can_be_cancelled_after_its_files_are_read)
{
    pt_buffer graph = {0};
    for (int i = 0; i < 40000; i++)
        pt_buffer_format(&graph, NODE("n%d", "NoOp", ""), i);
    const pt_input input = named_input("graph", pt_buffer_bytes(&graph));
    const pt_load_options options = {
        .build = {.rules = (pt_rules)_i, .progress.report = stop_counting}};
    pt_error err = {0};
    ck_assert_ptr_null(pt_load(&input, 1, &options, &err));
    ck_assert_int_eq(err.status, PT_CANCELLED);
    pt_buffer_free(&graph);
}
END_TEST

static void add_oracle_record(const PtTf__NodeExecStats *record, pt_values *sums)
{
    const PtTf__MemoryStats *stats = record->memory_stats;
    pt_values_add(sums, PT_TIME, record->op_end_rel_nanos);
    pt_values_add(sums, PT_CALLS, 1);
    pt_values_add(sums, PT_BYTES,
                  stats ? stats->temp_memory_size + stats->persistent_memory_size : 0);
    for (size_t i = 0; i < record->n_memory; i++)
        pt_values_add(sums, PT_BYTES, record->memory[i]->total_bytes);
    for (size_t i = 0; i < record->n_output; i++) {
        const PtTf__AllocationDescription *buffer =
            record->output[i]->tensor_description->allocation_description;
        pt_values_add(sums, PT_OUTPUT_BYTES,
                      buffer ? pt_max(buffer->allocated_bytes, buffer->requested_bytes) : 0);
    }
}

START_TEST(records_read_as_protobuf_c_reads_them)
{
    const pt_bytes file = read_bytes(DATA("tf/resnet/run_metadata"));
    const pt_profile *profile = load_path(CORRECT, DATA("tf/resnet/run_metadata"));
    PtTf__RunMetadata *run =
        pt_tf__run_metadata__unpack(NULL, file.size, (const uint8_t *)file.data);
    const PtTf__DeviceStepStats *device = run->step_stats->dev_stats[0];
    ck_assert_uint_eq(device->n_node_stats, profile->nodes.count + 1); /* the first is _SOURCE */
    for (size_t i = 1; i < device->n_node_stats; i++) {
        pt_values expected = {0}, got = {0};
        add_oracle_record(device->node_stats[i], &expected);
        const pt_node *node = trace_node(profile, device->node_stats[i]->node_name);
        pt_node_values(profile, (pt_node_id)(node - profile->nodes.items),
                       pt_selection_default(profile), true, &got);
        for (pt_metric_set rest = expected.known; rest;) {
            const pt_metric metric = pt_metric_take(&rest);
            ck_assert_int_eq(pt_or_zero(pt_values_get(&got, metric)), expected.of[metric]);
        }
    }
    pt_tf__run_metadata__free_unpacked(run, NULL);
}
END_TEST

static const char *logged_string(const PtTf__OpLog *log, int64_t id)
{
    size_t i = 0;
    while (log->id_to_string[i]->key != id)
        i++;
    return log->id_to_string[i]->value;
}

START_TEST(stacks_read_as_protobuf_c_reads_them)
{
    const pt_bytes file = read_bytes(DATA("tf/small/tfprof_log"));
    const pt_profile *profile = load_path(AS_TFPROF, DATA("tf/small"));
    const pt_tf_model *model = profile->tensorflow;
    PtTf__OpLog *log = pt_tf__op_log__unpack(NULL, file.size, (const uint8_t *)file.data);
    ck_assert_uint_gt(log->n_log_entries, 10);
    for (size_t i = 0; i < log->n_log_entries; i++) {
        const PtTf__CodeDef *code = log->log_entries[i]->code_def;
        const pt_tf_range stack =
            model->nodes
                .items[trace_node(profile, log->log_entries[i]->name) - profile->nodes.items]
                .stack;
        ck_assert_uint_eq(stack.count, code->n_traces);
        for (size_t k = 0; k < code->n_traces; k++) {
            const pt_tf_frame *frame = &model->frames.items[model->stack.items[stack.start + k]];
            ck_assert_int_eq(frame->line, code->traces[k]->lineno);
            ck_assert_str_eq(pt_profile_text(profile, frame->file),
                             logged_string(log, code->traces[k]->file_id));
            ck_assert_str_eq(pt_profile_text(profile, frame->function),
                             logged_string(log, code->traces[k]->function_id));
        }
    }
    pt_tf__op_log__free_unpacked(log, NULL);
}
END_TEST

/* More distinct attrs, shapes and sizes than are remembered, and each of them twice. */
START_TEST(every_node_keeps_its_own_shapes_however_many_differ)
{
    enum { DISTINCT = 5000 };
    pt_buffer graph = {0}, step = {0};
    pt_buffer_text(&step, "step_stats{dev_stats{device:'" CPU "' ");
    for (int i = 0; i < 2 * DISTINCT; i++) {
        const int size = 1 + i / 4 * 2 + i % 2;
        pt_buffer_format(&graph, NODE("n%d", "Neg", OUTPUT("dim{size:%d}")), i, size);
        pt_buffer_format(&step, RAN("n%d", 1, 1, "memory{total_bytes:%d}"), i, size);
    }
    pt_buffer_text(&step, "}}");
    const pt_profile *profile =
        load_texts(CORRECT, pt_buffer_string(&graph), pt_buffer_string(&step));
    pt_buffer_free(&graph);
    pt_buffer_free(&step);
    ck_assert_uint_eq(profile->nodes.count, (size_t)2 * DISTINCT);
    for (pt_node_id node = 0; node < profile->nodes.count; node++) {
        int64_t size = 0;
        ck_assert(
            pt_parse_integer(pt_profile_bytes(profile, profile->nodes.items[node].shapes), &size));
        ck_assert_int_eq(size, 1 + node / 4 * 2 + node % 2);
    }
    ck_assert_int_eq(root_total(profile, "bytes"), (int64_t)DISTINCT * (DISTINCT + 1));
}
END_TEST

/* Each name shares some of its start with the one before. */
START_TEST(a_scope_does_not_depend_on_the_name_before_it)
{
    const pt_profile *profile = load_texts(
        CORRECT, STEP(ON(CPU, RAN("net/block_10/a", 1, 1, "") RAN("net/block_1/a", 1, 2, "")
                                  RAN("net/block_1", 1, 3, "") RAN("net/block_1//b/", 1, 4, "")
                                      RAN("net/gradients/c_grad/d", 1, 5, "")
                                          RAN("net/c_grad/d", 1, 6, ""))));
    ck_assert_str_eq(self_values(profile, PT_VIEW_SCOPE, "time"), "net > block_1 3000\n"
                                                                  "net > block_1 > a 2000\n"
                                                                  "net > block_1 > b 4000\n"
                                                                  "net > block_10 > a 1000\n"
                                                                  "net > c > d (gradient) 5000\n"
                                                                  "net > c_grad > d 6000\n");
}
END_TEST

TEST_SUITE(tensorflow_run)
{
    tcase_add_test(tests, work_that_is_reported_twice_counts_once);
    tcase_add_test(tests, a_gpu_that_idles_or_copies_gets_advice_and_is_not_called_the_host);
    tcase_add_test(tests, a_repeat_counts_when_nothing_better_was_recorded);
    tcase_add_test(tests, only_tfprof_loses_a_second_device_and_nanoseconds);
    tcase_add_loop_test(tests, steps_come_from_file_names_and_their_parts_add_up, 0, 2);
    tcase_add_test(tests, backward_work_sits_under_its_forward_stack);
    tcase_add_test(tests, tfprof_knows_one_kind_of_gradient_and_shortens_names);
    tcase_add_loop_test(tests, the_peak_is_what_was_live_at_one_moment, 0, 2);
    tcase_add_loop_test(tests, the_model_is_tfprofs_under_either_rules, 0, 2);
    tcase_add_test(tests, an_exec_joins_the_parts_of_its_step);
    tcase_add_test(tests, a_cut_run_is_never_a_smaller_total);
    tcase_add_test(tests, what_cannot_stand_alone_says_what_it_needs);
    tcase_add_loop_test(tests, a_load_can_be_cancelled_after_its_files_are_read, 0, 2);
    tcase_add_test(tests, every_node_keeps_its_own_shapes_however_many_differ);
    tcase_add_test(tests, a_scope_does_not_depend_on_the_name_before_it);
    tcase_add_test(tests, records_read_as_protobuf_c_reads_them);
    tcase_add_test(tests, stacks_read_as_protobuf_c_reads_them);
}
