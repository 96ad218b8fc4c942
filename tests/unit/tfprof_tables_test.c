#include "tests/support/support.h"

#define LAYER "$DATA/tf/one-layer"
#define GRADIENT "gradients/net/mm_grad/MatMul"

static const char *const tables[][2] = {
    {"scope -select params,bytes,occurrence,input_shapes -start_name_regexes net,x",
     "node name | # parameters | requested bytes | op count (run|defined) | input shapes\n"
     "_TFProfRoot (--/1.54k params, --/5.76KB, --/3|--/8, )\n"
     "  net (0/1.28k params, 0B/640B, 0/2|1/3, )\n"
     "    net/W (32x40, 1.28k/1.28k params, 0B/0B, 1/1|1/1, )\n"
     "    net/mm (0/0 params, 640B/640B, 1/1|1/1, 0:8x32|1:32x40)\n"
     "  x (8x32, 256/256 params, 0B/0B, 0/0|1/1, )\n"},

    /* Each time is averaged by itself, so a total can exceed its two parts. */
    {"scope -show_name_regexes net/mm",
     "node name | total execution time | accelerator execution time | cpu execution time\n"
     "_TFProfRoot (--/2.01ms, --/1.79ms, --/213us)\n"
     "  net/mm (1.51ms/1.51ms, 1.50ms/1.50ms, 12us/12us)\n"},

    {"scope -step 1 -select cpu_micros,float_ops -min_cpu_micros 1",
     "node name | # float_ops | cpu execution time\n"
     "_TFProfRoot (--/20.48k flops, --/15us)\n"
     "  net (0/20.48k flops, 0us/15us)\n"
     "    net/mm (20.48k/20.48k flops, 15us/15us)\n"},

    {"scope -select params,device,op_types -account_type_regexes _trainable_variables",
     "node name | # parameters | assigned devices | op types\n"
     "_TFProfRoot (--/1.28k params, _kTFScopeParent)\n"
     "  net (--/1.28k params, _kTFScopeParent)\n"
     "    net/W (32x40, 1.28k/1.28k params, /cpu:0, /cpu:0|VariableV2|_trainable_variables)\n"},

    /* The minimum tests own values here, so the parent goes. */
    {"scope -select params -min_params 1 -order_by params -hide_name_regexes x "
     "-account_displayed_op_only",
     "node name | # parameters\n"
     "_TFProfRoot (--/1.28k params)\n"
     "  net/W (32x40, 1.28k/1.28k params)\n"},

    {"scope -select cpu_micros -order_by micros -trim_name_regexes net -max_depth 3",
     "node name | cpu execution time\n"
     "_TFProfRoot (--/213us)\n"
     "  net (0us/13us)\n"
     "  gradients (0us/200us)\n"
     "    gradients/net (0us/200us)\n"
     "  x (0us/0us)\n"},

    /* net/W is reached first through net/mm. Equal rows stay in input order. */
    {"graph -select cpu_micros -order_by bytes", "node name | cpu execution time\n"
                                                 "_TFProfRoot (--/213us)\n"
                                                 "  " GRADIENT " (200us/213us)\n"
                                                 "    net/mm (12us/13us)\n"
                                                 "      x (0us/0us)\n"
                                                 "      net/W (1us/1us)\n"},

    {"graph -select op_types -account_type_regexes 'Placeholder,/cpu:0' -max_depth 2",
     "node name | op types\n"
     "_TFProfRoot (_TFGraphParent)\n"
     "  net/W (/cpu:0|VariableV2|_trainable_variables)\n"
     "  x (Placeholder)\n"},

    {"code -select cpu_micros,float_ops,device,occurrence",
     "node name | cpu execution time | # float_ops | assigned devices | "
     "op occurrence (run|defined)\n"
     "_TFProfRoot (--/213us, --/40.96k flops, occurrence N/A in code view)\n"
     "  m.py:8:<module> (0us/0us, 0/0 flops, , occurrence N/A in code view)\n"
     "  m.py:9:<module> (0us/13us, 0/20.48k flops, occurrence N/A in code view)\n"
     "    m.py:3:build (1us/1us, 0/0 flops, /cpu:0, occurrence N/A in code view)\n"
     "    m.py:4:build (12us/12us, 20.48k/20.48k flops, /gpu:0, occurrence N/A in code view)\n"
     "  m.py:9:<module> (gradient) (0us/200us, 0/20.48k flops, occurrence N/A in code view)\n"
     "    m.py:4:build (gradient) (200us/200us, 20.48k/20.48k flops, /gpu:0, "
     "occurrence N/A in code view)\n"},

    /* Two regexes pick each MatMul, so it counts twice. A trimmed line goes altogether. */
    {"code -select cpu_micros -account_type_regexes MatMul,/gpu:0 -trim_name_regexes '.*gradient.'",
     "node name | cpu execution time\n"
     "_TFProfRoot (--/424us)\n"
     "  m.py:9:<module> (--/24us)\n"
     "    m.py:4:build (24us/24us)\n"},

    {"code -select params -max_depth 0", "node name | # parameters\n"
                                         "_TFProfRoot (--/1.54k params)\n"},

    {"op -select cpu_micros,occurrence,input_shapes -order_by occurrence -min_micros 1 "
     "-hide_name_regexes Placeholder",
     "node name | cpu execution time | op occurrence (run|defined) | input shapes\n"
     "MatMul                          212us (100.00%, 99.53%),        2|2\n"
     "\n"
     "input_type: 0:8x32,\t1:32x40\t(run*1|defined*1)\texec_time: 1.51ms\n"
     "input_type: 0:unknown,\t1:32x40\t(run*1|defined*1)\texec_time: 499us\n"
     "\n"
     "VariableV2                           1us (0.47%, 0.47%),        1|1\n"
     "\n"
     "input_type: \t(run*1|defined*1)\texec_time: 1us\n"
     "\n"},

    /* A byte column shows no share for a row without bytes of its own. */
    {"op -select bytes,params,device -order_by params -start_name_regexes Placeholder -max_depth 1",
     "node name | requested bytes | # parameters | assigned devices\n"
     "Placeholder                           0B (0.00%, 0.00%),    256 params (16.67%, 16.67%), \n"
     "MatMul                        5.76KB (100.00%, 100.00%),        0 params (0.00%, 0.00%), "
     "/gpu:0\n"},

    {"op -select params -trim_name_regexes VariableV2 -min_occurrence 1 -account_displayed_op_only",
     "node name | # parameters\n"
     "MatMul                        0 params (100.00%, 0.00%)\n"
     "Placeholder               256 params (100.00%, 100.00%)\n"},

    {"op -account_type_regexes '' -select float_ops", "node name | # float_ops\n"},

    /* The GPU is busy for 1001 + 299 of the 5000 microseconds from 1015 to 6015. */
    {"advise --keep-common",
     "\nAcceleratorUtilizationChecker:\n"
     "device: /gpu:0 low utilization: 0.26\n"
     "\nExpensiveOperationChecker:\n"
     "top 1 operation type: MatMul, cpu: 212us, accelerator: 1.79ms, total: 2.01ms (99.95%)\n"
     "top 2 operation type: VariableV2, cpu: 1us, accelerator: 0us, total: 1us (0.05%)\n"
     "top 1 graph node: net, cpu: 0us, accelerator: 0us, total: 0us\n"
     "top 2 graph node: gradients, cpu: 0us, accelerator: 0us, total: 0us\n"
     "m.py:9:<module>, cpu: 13us, accelerator: 1.50ms, total: 1.51ms\n"
     "  m.py:4:build, cpu: 12us, accelerator: 1.50ms, total: 1.51ms\n"
     "\nOperationChecker:\n"
     "Found operation using NHWC data_format on GPU. Maybe NCHW is faster.\n"},
};

START_TEST(a_query_prints_the_table_worked_out_by_hand)
{
    const outcome result = run("proftree %s " LAYER, tables[_i][0]);
    ck_assert_msg(result.status == 0, "%s", result.err);
    ck_assert_str_eq(result.out, tables[_i][1]);
}
END_TEST

START_TEST(a_saved_profile_gives_the_same_tables)
{
    ck_assert_int_eq(run("proftree export --format profile -o saved " LAYER).status, 0);
    for (size_t i = 0; i < PT_COUNT(tables); i++)
        ck_assert_str_eq(run("proftree %s --profile_path=saved", tables[i][0]).out, tables[i][1]);
}
END_TEST

START_TEST(odd_names_keep_their_place_and_stay_text)
{
    write_text("graph.pbtxt", "node { name: 'a/x' op: 'A' }  node { name: 'a-b' op: 'A' }\n"
                              "node { name: '/c' op: 'A' }   node { name: 'a/' op: 'A' }\n"
                              "node { name: '_TFProfRoot' op: 'A' input: 'gone' }\n"
                              "node { name: 'é\\033[2J' op: 'A' }\n");
    ck_assert_str_eq(run("proftree scope -select '' -order_by bytes graph.pbtxt").out,
                     "node name | \n"
                     "_TFProfRoot ()\n"
                     "   ()\n"
                     "    /c ()\n"
                     "  _TFProfRoot ()\n"
                     "  a ()\n"
                     "    a/ ()\n"
                     "    a/x ()\n"
                     "  a-b ()\n"
                     "  é\xEF\xBF\xBD[2J ()\n");
}
END_TEST

/* Each node is made at main.py:1, then layer.py:1 or 2, then ops.py:7. */
static void write_stacked_nodes(int count)
{
    pt_buffer graph = {0}, log = {0};
    for (int i = 0; i < count; i++) {
        pt_buffer_format(&graph, "node { name: 'n%d' op: 'Add' }\n", i);
        pt_buffer_format(&log,
                         "log_entries { name: 'n%d' float_ops: 1 code_def {"
                         " traces { file: 'main.py' lineno: 1 function: 'main' }"
                         " traces { file: 'layer.py' lineno: %d function: 'f' }"
                         " traces { file: 'ops.py' lineno: 7 function: 'create_op' } } }\n",
                         i, 1 + i % 2);
    }
    pt_buffer_text(&graph, "node { name: 'gradients/n1_grad/g' op: 'Add' }\n"
                           "node { name: 'gradients/gone_grad/g' op: 'Add' }\n");
    pt_buffer_text(&log, "log_entries { name: 'gradients/n1_grad/g' float_ops: 5"
                         " code_def { traces { file: 'train.py' function: 't' } } }\n"
                         "log_entries { name: 'gradients/gone_grad/g' float_ops: 5"
                         " code_def { traces { file: 'train.py' function: 't' } } }\n");
    write_bytes("run/graph.pbtxt", pt_buffer_bytes(&graph));
    write_bytes("run/tfprof_log", pt_buffer_bytes(&log));
    pt_buffer_free(&graph);
    pt_buffer_free(&log);
}

START_TEST(common_frames_are_hidden_above_a_hundred_forward_nodes)
{
    write_stacked_nodes(100);
    assert_contains(run("proftree code -select float_ops run").out, "  main.py:1:main (0/100");

    write_stacked_nodes(101);
    const outcome hidden = run("proftree code -select float_ops run");
    ck_assert_str_eq(hidden.out, "node name | # float_ops\n"
                                 "_TFProfRoot (--/106 flops)\n"
                                 "  layer.py:1:f (0/51 flops)\n"
                                 "  layer.py:2:f (0/50 flops)\n"
                                 "  layer.py:2:f (gradient) (0/5 flops)\n");
    assert_contains(hidden.err, "1 gradient nodes not accounted");
    assert_contains(run("proftree code -select float_ops --keep-common run").out,
                    "      ops.py:7:create_op (51/51 flops)\n");
}
END_TEST

START_TEST(a_chain_of_a_hundred_thousand_ops_is_no_trouble)
{
    pt_buffer graph = {0};
    for (int i = 1; i <= 100000; i++)
        pt_buffer_format(&graph, "node { name: 'n%d' op: 'Neg' input: 'n%d' }\n", i, i - 1);
    write_bytes("graph.pbtxt", pt_buffer_bytes(&graph));
    pt_buffer_free(&graph);

    const outcome result =
        run("ulimit -s 256; printf '%%s\\n' 'graph -show_name_regexes n1,n50000' "
            "'graph -output proto:outfile=deep.pb' | "
            "proftree prompt -select occurrence -max_depth 999999 graph.pbtxt");

    ck_assert_int_eq(result.status, 0);
    ck_assert_str_eq(result.out, "node name | op count (run|defined)\n"
                                 "_TFProfRoot (--/0|--/100.00k)\n"
                                 "  n50000 (0/0|1/50.00k)\n"
                                 "    n1 (0/0|1/1)\n");
    ck_assert_uint_gt(read_bytes("deep.pb").size, 100000 * strlen("n12345"));
}
END_TEST

#define CHECKPOINT "--checkpoint_path $DATA/tf/checkpoint/model.ckpt $DATA/tf/checkpoint/graph.pb"

START_TEST(tensor_values_follow_their_rows)
{
    ck_assert_str_eq(run("proftree scope -select tensor_value -show_name_regexes "
                         "extra/step,extra/doubles " CHECKPOINT)
                         .out,
                     "node name | \n"
                     "_TFProfRoot ()\n"
                     "  extra/doubles ()\n"
                     "[[1.00 -2.50 1234570.00 ],\n[0.00 -0.00 0.00 ],\n],\n"
                     "  extra/step ()\n"
                     "[12345678901 ],\n");

    const char *wide = strchr(
        run("proftree scope -select tensor_value -show_name_regexes extra/wide " CHECKPOINT).out,
        '[');
    ck_assert_ptr_nonnull(wide);
    ck_assert_str_eq(wide + 10000, "],\n...omitted from display\n\n");
}
END_TEST

/* The checkpoint holds bools `b`, a 2x0 `e`, and 2x2 strings `s`, one of them with an escape. */
START_TEST(strings_and_empty_tensors_print_and_other_types_do_not)
{
    write_text("graph.pbtxt", "node { name: 'b' op: 'VariableV2' }\n"
                              "node { name: 'e' op: 'VariableV2' }\n"
                              "node { name: 's' op: 'VariableV2' }\n");
    ck_assert_str_eq(run("proftree graph -select tensor_value -show_name_regexes b,e,s graph.pbtxt "
                         "--checkpoint_path $DATA/tf/odd-tensors/model")
                         .out,
                     "node name | \n"
                     "_TFProfRoot ()\n"
                     "  b ()\n"
                     "  e ()\n[[],\n[],\n],\n"
                     "  s ()\n[['ab' 'c\xEF\xBF\xBD' ],\n['' 'é' ],\n],\n");
}
END_TEST

START_TEST(unfused_batch_norm_and_missing_streams_are_pointed_out)
{
    write_text("run/graph.pbtxt", "node { name: 'BatchNorm/mul' op: 'Mul' }");
    write_text("run/run_metadata", "step_stats { dev_stats { device: '/gpu:0' node_stats {"
                                   " node_name: 'BatchNorm/mul' all_start_micros: 5 } } }");
    assert_contains(run("proftree advise run").out,
                    "OperationChecker:\nMaybe use faster FusedBatchNorm instead of BatchNorm\n");
    const outcome table = run("proftree op run");
    assert_contains(table.err, "stream:all");
    assert_lacks(table.out, "stream:all");
}
END_TEST

TEST_SUITE(tfprof_tables)
{
    tcase_add_loop_test(tests, a_query_prints_the_table_worked_out_by_hand, 0, PT_COUNT(tables));
    tcase_add_test(tests, a_saved_profile_gives_the_same_tables);
    tcase_add_test(tests, odd_names_keep_their_place_and_stay_text);
    tcase_add_test(tests, common_frames_are_hidden_above_a_hundred_forward_nodes);
    tcase_add_test(tests, a_chain_of_a_hundred_thousand_ops_is_no_trouble);
    tcase_add_test(tests, tensor_values_follow_their_rows);
    tcase_add_test(tests, strings_and_empty_tensors_print_and_other_types_do_not);
    tcase_add_test(tests, unfused_batch_norm_and_missing_streams_are_pointed_out);
}
