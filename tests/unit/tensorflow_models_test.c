/* Functions, meta graphs, SavedModels and saved profiles. */
#include "tests/support/tensorflow_files.h"

/* clang-format off */
#define INNER(name, op, more) "node_def{name:'" name "' op:'" op "' " more "}"
#define FUNCTION(name, nodes, result) \
    "function{signature{name:'" name "' input_arg{name:'x'} output_arg{name:'y'}}" nodes \
    "ret{key:'y' value:'" result "'}}"
#define NAMES(attr, function) ATTR(attr, "func{name:'" function "'}")
#define SQUARE FUNCTION("square", INNER("sq", "Square", FROM("x")), "sq:y:0")

static const char calls[] =
    NODE("in", "Placeholder", SHAPE(D(10)))
    NODE("call", "PartitionedCall", FROM("in") NAMES("f", "twice"))
    NODE("after", "Neg", FROM("call"))
    NODE("loop", "While", FROM("in") NAMES("cond", "square") NAMES("body", "square"))
    NODE("if", "If", FROM("p") FROM("in") NAMES("then_branch", "square") NAMES("else_branch", "gone"))
    NODE("case", "Case", FROM("p") FROM("in") ATTR("branches", "list{func{name:'square'} func{name:'self'}}"))
    "library{" SQUARE
    FUNCTION("unused", INNER("m", "Mul", OUTPUT(D(1000))), "m:z:0")
    FUNCTION("twice", INNER("a", "square", FROM("x")) INNER("b", "square", FROM("a:y:0") FROM("^a")), "b:y:0")
    FUNCTION("self", INNER("again", "self", FROM("x")), "again:y:0") "}";

static const char ports[] =
    NODE("call", "f", "")
    "library{" FUNCTION("f",
        INNER("bn", "FusedBatchNormV3", ATTR("_output_shapes", "list{shape{" D(100) "} shape{" D(3) "} shape{" D(5) "}}"))
        INNER("n", "Neg", FROM("bn:batch_variance:0")), "n:y:0") "}";

#define HANDLE(name, dims) NODE(name, "VarHandleOp", SHAPE(dims))
#define VARIABLE(name, dims, trainable) "nodes{variable{name:'" name "' shape{" dims "} trainable:" #trainable "}}"
#define SIGNATURE(key, output) "signature_def{key:'" key "' value{outputs{key:'y' value{name:'" output "'}}}}"
static const char saved_model[] =
    "meta_graphs{meta_info_def{tags:'train'} graph_def{" NODE("wrong", "Mul", OUTPUT(D(999))) "}}"
    "meta_graphs{meta_info_def{tags:'serve'} graph_def{"
    HANDLE("v", D(2)) HANDLE("v_1", D(2)) HANDLE("v_2", D(2)) HANDLE("idle", D(30)) HANDLE("mean", D(400))
    NODE("in", "Placeholder", SHAPE(D(10)))
    NODE("serve", "StatefulPartitionedCall", FROM("in") FROM("v_1") FROM("mean") NAMES("f", "square"))
    NODE("other", "StatefulPartitionedCall", FROM("in") NAMES("f", "square"))
    NODE("save", "StatefulPartitionedCall", FROM("in") NAMES("f", "square"))
    "library{" SQUARE "}}"
    SIGNATURE("__saved_model_init_op", "save") SIGNATURE("serving_default", "serve:0") SIGNATURE("a", "other:0")
    "object_graph_def{nodes{}" VARIABLE("v", D(2), true) VARIABLE("mean", D(400), false) VARIABLE("v", D(2), true)
    VARIABLE("idle", D(30), true) VARIABLE("lost", D(5000), true)
    "concrete_functions{key:'square' value{bound_inputs:[1,2]}}}}";

#define TIMES(device, start, length) "{key:'" device "' value{times{int64_values:[" #start "," #length "]}}}"
#define LOWER_GPU "/job:localhost/replica:0/task:0/device:gpu:0"
static const char saved_profile[] =
    "nodes{key:7 value{name:'mm' op:'MatMul' float_ops:11 canonical_device:'" LOWER_GPU "' "
    "  inputs{key:1 value:0} src_output_index{key:0 value:1} trace{traces{file_id:1 lineno:2 function_id:1}}"
    "  execs{key:20 value{run_count:1 cpu_execs" TIMES(LOWER_GPU, 100, 4) "devices:'" LOWER_GPU "'"
    "    accelerator_execs" TIMES("/device:gpu:0/stream:all", 104, 30)
    "    memory_execs{requested_bytes:64 output_memory{key:0 value{bytes:64}}} allocations{alloc_micros:101 alloc_bytes:64}}}"
    "  execs{key:10 value{run_count:1 cpu_execs" TIMES(LOWER_GPU, 50, 2) "}}}}"
    "nodes{value{name:'w' op:'VariableV2' shape:[2,3] op_types:'_trainable_variables'"
    "  output_shapes{key:1 value{int64_values:[2,3]}}}}"
    "has_trace:true steps:[10,20,30] id_to_string{key:1 value:'m'}";
/* clang-format on */

START_TEST(a_function_counts_once_for_each_call)
{
    const pt_profile *profile = load_texts(CORRECT, calls);
    ck_assert_int_eq(scope_total(profile, "call > b > sq", PT_FLOPS), 10);
    ck_assert_int_eq(scope_total(profile, "after", PT_FLOPS), 10);
    ck_assert_int_eq(scope_total(profile, "loop > body", PT_FLOPS), 10);
    ck_assert_int_eq(scope_total(profile, "if > then", PT_FLOPS), 10);
    ck_assert_int_eq(scope_total(profile, "case > branch_0", PT_FLOPS), 10);
    ck_assert_int_eq(scope_total(profile, "", PT_FLOPS), 70);
    ck_assert_int_eq(trace_warning(profile, "library lacks"), 1);
    ck_assert_int_eq(trace_warning(profile, "recursed"), 1);
    ck_assert_int_eq(trace_warning(profile, "loops and conditionals"), 3);
    ck_assert_uint_eq(load_texts(AS_TFPROF, calls)->nodes.count, 6);
    ck_assert_int_eq(scope_total(load_texts(CORRECT, ports), "call > n", PT_FLOPS), 5);
}
END_TEST

START_TEST(a_library_that_doubles_at_each_level_is_refused)
{
    pt_buffer graph = {0};
    pt_buffer_text(&graph, NODE("top", "f0", "") "library{");
    for (int i = 0; i < 60; i++) {
        pt_buffer_format(
            &graph, "function{signature{name:'f%d'}" INNER("a", "f%d", "") INNER("b", "f%d", ""), i,
            i + 1, i + 1);
        pt_buffer_text(&graph, "node_def{name:'c' attr{key:'note' value{s:'");
        pt_buffer_repeat(&graph, 'x', 40000);
        pt_buffer_text(&graph, "'}}}}");
    }
    pt_buffer_text(&graph, "}");
    assert_contains(refusal_for(named_input("g", pt_buffer_bytes(&graph))),
                    "calls expand to more than");
    pt_buffer_free(&graph);
}
END_TEST

START_TEST(a_saved_model_shows_one_signature_and_each_variable_once)
{
    const pt_input input = named_input(
        "m", _i ? wire_of(&pt_tf__saved_model__descriptor, saved_model) : pt_bytes_of(saved_model));
    const pt_profile *profile = load_inputs(CORRECT, &input, 1);
    ck_assert_int_eq(scope_total(profile, "serve > sq", PT_FLOPS), 10);
    ck_assert_int_eq(scope_total(profile, "", PT_FLOPS), 10);
    ck_assert_int_eq(scope_total(profile, "v_1", PT_PARAMS), 2);
    ck_assert_int_eq(scope_total(profile, "", PT_PARAMS), 5032);
    ck_assert_int_eq(trace_warning(profile, "of the signatures"), 1);
    ck_assert_int_eq(trace_warning(profile, "SavedModel's meta graphs"), 1);
}
END_TEST

START_TEST(a_real_saved_model_has_its_ops)
{
    const pt_profile *profile =
        load_path((pt_build_options){.batch = 3}, DATA("tf/savedmodel-tf2"));
    ck_assert_int_eq(scope_total(profile, "", PT_PARAMS), 20 * 32 + 32 + 32 * 5 + 1);
    ck_assert_int_eq(trace_total(profile, PT_VIEW_OP, "MatMul", PT_FLOPS),
                     2 * 3 * (20 * 32 + 32 * 5));
}
END_TEST

/* clang-format off */
#define TEN OUTPUT(D(10))
static const char initialised[] =
    HANDLE("w", D(10)) NODE("x", "Placeholder", TEN) NODE("c", "Const", TEN)
    NODE("scaled", "Mul", FROM("c") FROM("c") TEN) NODE("first", "Neg", FROM("scaled") TEN)
    NODE("a", "AssignVariableOp", FROM("w") FROM("first")) NODE("init", "NoOp", FROM("^a"))
    NODE("also_used", "Neg", FROM("c") TEN) NODE("b", "Assign", FROM("w") FROM("also_used"))
    NODE("out", "Mul", FROM("also_used") FROM("x") TEN)
    NODE("read", "ReadVariableOp", FROM("w") TEN) NODE("decay", "Neg", FROM("read") TEN)
    NODE("d", "AssignVariableOp", FROM("w") FROM("decay"))
    NODE("fed", "Neg", FROM("x") TEN) NODE("e", "AssignVariableOp", FROM("w") FROM("fed"))
    NODE("Initializer/unused", "Neg", FROM("c") TEN);

/* As Keras 3 names things: the layer `fc` is called twice, and `fc_1` is another. */
#define LAYER(scope, weights, input) \
    INNER("net/" scope "/Read", "ReadVariableOp", FROM(weights) OUTPUT(D(4) D(4))) \
    INNER("net/" scope "/MatMul", "MatMul", FROM(input) FROM("net/" scope "/Read:value:0") OUTPUT(D(1) D(4)))
#define TRAINED(name) "nodes{variable{name:'" name "' trainable:true shape{" D(4) D(4) "}}}"
static const char keras_model[] =
    "saved_model_schema_version:1 meta_graphs{graph_def{"
    HANDLE("fc/kernel", D(4) D(4)) HANDLE("fc_1/kernel", D(4) D(4))
    NODE("in", "Placeholder", OUTPUT(D(1) D(4)))
    NODE("StatefulPartitionedCall_1", "StatefulPartitionedCall",
         FROM("in") FROM("fc/kernel") FROM("fc_1/kernel") NAMES("f", "net"))
    "library{function{signature{name:'net' input_arg{name:'x'} input_arg{name:'a'} input_arg{name:'b'}}"
    LAYER("fc_1", "a", "x") LAYER("fc_3", "a", "x") LAYER("fc_1_2", "b", "x") "}}}"
    "signature_def{key:'serving_default' value{outputs{key:'y' value{name:'StatefulPartitionedCall_1:0'}}}}"
    "object_graph_def{" TRAINED("fc/kernel") TRAINED("fc_1/kernel") "}}";
/* clang-format on */

START_TEST(without_run_data_only_pure_initialisers_cost_nothing)
{
    const pt_profile *profile = load_texts(CORRECT, initialised);
    ck_assert_int_eq(scope_total(profile, "scaled", PT_FLOPS), 0);
    ck_assert_int_eq(scope_total(profile, "first", PT_FLOPS), 0);
    ck_assert_int_eq(scope_total(profile, "", PT_FLOPS), 50);
    ck_assert_int_eq(scope_total(load_texts(AS_TFPROF, initialised), "", PT_FLOPS), 70);
}
END_TEST

START_TEST(a_keras_layer_has_its_parameters_and_flops_on_one_row)
{
    const pt_profile *profile = load_texts(CORRECT, keras_model);
    ck_assert_int_eq(scope_total(profile, "net > fc", PT_PARAMS), 16);
    ck_assert_int_eq(scope_total(profile, "net > fc", PT_FLOPS), 2 * 32);
    ck_assert_int_eq(scope_total(profile, "net > fc_1", PT_PARAMS), 16);
    ck_assert_int_eq(scope_total(profile, "net > fc_1", PT_FLOPS), 32);
    ck_assert_int_eq(scope_total(profile, "", PT_PARAMS), 32);
}
END_TEST

START_TEST(a_meta_graph_says_which_variables_train)
{
    const char *text = "graph_def{" HANDLE("w", D(6)) HANDLE(
        "w/Adam",
        D(6)) "}"
              "collection_def{key:'trainable_variables' value{bytes_list{value:'\\n\\003w:0'}}}";
    const pt_input input =
        named_input("m", _i ? wire_of(&pt_tf__meta_graph__descriptor, text) : pt_bytes_of(text));
    const pt_profile *profile = load_inputs(CORRECT, &input, 1);
    ck_assert_int_eq(scope_total(profile, "", PT_PARAMS), 6);
    ck_assert_uint_eq(profile->estimated, 0);
}
END_TEST

START_TEST(a_frozen_graph_counts_its_weights_without_holding_them)
{
    pt_buffer text = {0};
    pt_buffer_text(&text,
                   NODE("half", "Const", ATTR("value", "tensor{dtype:DT_FLOAT tensor_shape{}}")));
    pt_buffer_text(&text,
                   "node{name:'w' op:'Const' attr{key:'value' value{tensor{tensor_content:'");
    pt_buffer_repeat(&text, 'w', 400000);
    pt_buffer_text(&text,
                   "' dtype:DT_FLOAT tensor_shape{" D(100000) "}}}}}" NODE("n", "Neg", FROM("w")));
    const pt_input input =
        named_input("g", _i ? wire_of(&pt_tf__graph_def__descriptor, pt_buffer_string(&text))
                            : pt_buffer_bytes(&text));
    const pt_profile *profile = load_inputs(CORRECT, &input, 1);
    ck_assert_int_eq(scope_total(profile, "", PT_PARAMS), 100000);
    ck_assert_int_eq(scope_total(profile, "n", PT_FLOPS), 100000);
    ck_assert_uint_gt(load_inputs(AS_TFPROF, &input, 1)->tensorflow->nodes.items[1].attrs.size,
                      400000);
    pt_buffer_free(&text);
}
END_TEST

START_TEST(run_metadata_with_only_graphs_opens_as_a_graph)
{
    static const char *const texts[] = {
        "partition_graphs{" NODE("n", "Mul", OUTPUT(D(4))) "}",
        "function_graphs{partition_graphs{" NODE("n", "Mul", OUTPUT(D(4))) "}}",
        "function_graphs{partition_graphs{" NODE(
            "m", "Mul", OUTPUT(D(9))) "} pre_optimization_graph{" NODE("n", "Mul",
                                                                       OUTPUT(D(4))) "}}",
    };
    const pt_input input = named_input("r", wire_of(&pt_tf__run_metadata__descriptor, texts[_i]));
    ck_assert_int_eq(scope_total(load_inputs(CORRECT, &input, 1), "", PT_FLOPS), 4);
}
END_TEST

START_TEST(only_the_latest_saved_profile_counts)
{
    const pt_input inputs[] = {
        named_input("profile_100", wire_of(&pt_tf__profile__descriptor, saved_profile)),
        named_input("profile_20", pt_bytes_of("nodes{value{name:'old' op:'NoOp'}}")),
        named_input("run_meta_20", pt_bytes_of(STEP(ON(GPU, RAN("mm", 100, 4, ""))))),
    };
    const pt_build_options options = {
        .rules = (pt_rules)_i, .keep_tensorflow = PT_TF_IN_FULL, .keep_executions = true};
    const pt_profile *profile = load_inputs(options, inputs, PT_COUNT(inputs));
    ck_assert_int_eq(trace_warning(profile, "profile_100 holds the whole run"), 2);
    ck_assert_uint_eq(profile->step_numbers.count, 3);
    ck_assert_uint_eq(profile->executions.count, 3);
    ck_assert_int_eq(total_in_step(profile, 20, PT_TIME), 34000);
    ck_assert_int_eq(total_in_step(profile, 20, PT_AT_PEAK), 64);
    ck_assert_int_eq(trace_total(profile, PT_VIEW_CODE, "m:2:m", PT_CPU_TIME),
                     _i == PT_RULES_TFPROF ? 3000 : 2000);
    ck_assert_int_eq(scope_total(profile, "", PT_FLOPS), _i == PT_RULES_TFPROF ? 11 : 7);
    ck_assert_int_eq(scope_total(profile, "", PT_PARAMS), 6);

    const pt_tf_model *model = profile->tensorflow;
    const pt_tf_input *inputs_of_product = &model->inputs.items[model->nodes.items[1].inputs.start];
    ck_assert_uint_eq(inputs_of_product[0].node, PT_NO_NODE);
    ck_assert_int_eq(pt_tf_shape_dims(model, inputs_of_product[1].shape).sizes[1], 3);
}
END_TEST

/* Under the sanitizers this also shows that no such file is read out of bounds. */
START_TEST(a_file_with_wrong_bytes_loads_or_is_refused)
{
    const pt_bytes files[] = {
        wire_of(&pt_tf__graph_def__descriptor, calls),
        wire_of(&pt_tf__saved_model__descriptor, saved_model),
        wire_of(&pt_tf__profile__descriptor, saved_profile),
        read_bytes(DATA("tf/small/run_metadata")),
        pt_bytes_of(saved_model),
    };
    uint64_t seed = 11;
    for (int round = 0; round < 300; round++) {
        pt_buffer file = {0};
        pt_buffer_add(&file, files[_i]);
        ck_assert_ptr_nonnull(file.data);
        for (int i = 0; i <= round % 3; i++)
            file.data[random_below(&seed, file.size)] =
                (char)random_below(&seed, round % 2 ? 256 : 16);
        pt_error err = {0};
        const pt_input input = named_input("damaged", pt_buffer_bytes(&file));
        pt_profile *profile =
            pt_load(&input, 1, &(pt_load_options){.build = round % 4 ? CORRECT : AS_TFPROF}, &err);
        ck_assert_msg(profile || (err.status == PT_BAD_INPUT && strstr(err.message, "damaged: ")),
                      "%s", err.message);
        pt_profile_free(profile);
        pt_buffer_free(&file);
    }
}
END_TEST

TEST_SUITE(tensorflow_models)
{
    tcase_add_test(tests, a_function_counts_once_for_each_call);
    tcase_add_test(tests, a_library_that_doubles_at_each_level_is_refused);
    tcase_add_loop_test(tests, a_saved_model_shows_one_signature_and_each_variable_once, 0, 2);
    tcase_add_test(tests, without_run_data_only_pure_initialisers_cost_nothing);
    tcase_add_test(tests, a_keras_layer_has_its_parameters_and_flops_on_one_row);
    tcase_add_test(tests, a_real_saved_model_has_its_ops);
    tcase_add_loop_test(tests, a_meta_graph_says_which_variables_train, 0, 2);
    tcase_add_loop_test(tests, a_frozen_graph_counts_its_weights_without_holding_them, 0, 2);
    tcase_add_loop_test(tests, run_metadata_with_only_graphs_opens_as_a_graph, 0, 3);
    tcase_add_loop_test(tests, only_the_latest_saved_profile_counts, 0, 2);
    tcase_add_loop_test(tests, a_file_with_wrong_bytes_loads_or_is_refused, 0, 5);
}
