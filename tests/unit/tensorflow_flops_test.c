#include "tests/support/tensorflow_files.h"

#define NONE PT_UNKNOWN
#define INTS(key, items) ATTR(key, "list{i:[" items "]}")
#define TEXT(key, text) ATTR(key, "s:'" text "'")
#define WINDOW INTS("ksize", "1,2,3,1")
#define STRIDES INTS("strides", "1,2,2,1")

/* Shapes are written as "2x3", and a graph's as "IN IN > OUT". */
static void add_dims(pt_buffer *graph, pt_bytes shape)
{
    for (pt_bytes size; (size = pt_bytes_before(shape, 'x')).size > 0 && size.data[0] != 's';) {
        pt_buffer_format(graph, "dim{size:%.*s}", (int)size.size, size.data);
        shape = pt_bytes_after(shape, size.size + (size.size < shape.size));
    }
}

/* One node `n` on placeholders. An input "=1,2" is an integer constant. */
static const char *graph_of(const char *op, const char *shapes, const char *attrs)
{
    pt_buffer graph = {0}, inputs = {0};
    pt_bytes rest = pt_bytes_of(shapes);
    for (int i = 0; rest.size > 0 && rest.data[0] != '>'; i++) {
        const pt_bytes shape = pt_bytes_before(rest, ' ');
        size_t items = 1;
        for (size_t k = 0; k < shape.size; k++)
            items += shape.data[k] == ',';
        if (shape.data[0] == '=') {
            pt_buffer_format(
                &graph,
                NODE("i%d", "Const",
                     ATTR("value",
                          "tensor{dtype:DT_INT32 tensor_shape{dim{size:%zu}} int_val:[%.*s]}")),
                i, items, (int)shape.size - 1, shape.data + 1);
        } else {
            pt_buffer_format(&graph,
                             "node{name:'i%d' op:'Placeholder' attr{key:'shape' value{shape{", i);
            add_dims(&graph, shape);
            pt_buffer_text(&graph, "}}}}");
        }
        pt_buffer_format(&inputs, FROM("i%d"), i);
        rest = pt_bytes_after(rest, shape.size + (shape.size < rest.size));
    }
    pt_buffer_format(&graph, "versions{producer:27} node{name:'n' op:'%s' %s %s", op,
                     pt_buffer_string(&inputs), attrs);
    if (rest.size > 0) {
        pt_buffer_text(&graph, "attr{key:'_output_shapes' value{list{shape{");
        add_dims(&graph, pt_bytes_after(rest, strlen("> ")));
        pt_buffer_text(&graph, "}}}}");
    }
    pt_buffer_text(&graph, "}");
    const char *kept = keep_until_test_ends(pt_buffer_bytes(&graph)).data;
    pt_buffer_free(&graph);
    pt_buffer_free(&inputs);
    return kept;
}

static const struct {
    const char *op, *shapes, *attrs;
    int64_t right, tfprofs;
} costs[] = {
    {"Square", "2x3 > 2x3", "", 6, 6},
    {"Softmax", "2x3 > 2x3", "", 30, 30},
    {"L2Loss", "2x3 > s", "", 17, 17},
    {"L2Loss", "0 > s", "", 0, -1},
    {"Add", "2x1 3 > 2x3", "", 6, 6},
    {"AddN", "6 6 > 6", FROM("^i0"), 6, 12},
    {"Sum", "2x3 s > 2", "", 4, 4},
    {"Mean", "2x3 s > -1", "", 6, NONE},
    {"MatMul", "5x2 5x7 > 2x7", ATTR("transpose_a", "b:true"), 140, 140},
    {"BatchMatMulV2", "2x5x3 2x5x7 > 2x3x7", ATTR("adj_x", "b:true"), 420, 252},
    {"Conv2D", "1x7x7x3 3x3x3x5 > 1x3x3x5", "", 2430, 2430},
    {"DepthwiseConv2dNative", "1x7x7x3 3x3x3x2 > 1x3x3x6", "", 972, 972},
    {"Conv2DBackpropInput", "4 3x3x3x5 1x3x3x5 > 1x7x7x3", STRIDES, 2430, 3307},
    {"Conv2DBackpropFilter", "1x7x7x3 4 1x3x3x5 > 3x3x3x5", STRIDES, 2430, 3307},
    {"Conv2DBackpropFilter", "1x3x7x7 4 1x5x3x3 > 3x3x3x5", TEXT("data_format", "NCHW"), 2430,
     NONE},
    {"MaxPool", "1x4x6x1 > 1x2x2x1", WINDOW, 24, 24},
    {"MaxPool", "1x1x4x6 > 1x1x2x2", WINDOW TEXT("data_format", "NCHW"), 24, NONE},
    {"AvgPoolGrad", "4 1x2x2x1 > 1x4x6x1", WINDOW, 48, 48},
    {"MaxPoolGrad", "1x4x6x1 1x2x2x1 > 1x4x6x1", WINDOW, 28, 28},
    {"_MklMatMul", "2x5 5x7 > 2x7", "", 140, NONE},
    {"_FusedMatMul", "2x5 5x7 7 > 2x7", ATTR("fused_ops", "list{s:['BiasAdd','Relu']}"), 168, NONE},
    {"_MklNativeFusedConv2D", "1x7x7x3 3x3x3x5 > 1x3x3x5",
     ATTR("fused_ops", "list{s:'FusedBatchNorm'}"), 2520, NONE},
    {"_MklConv2DWithBias", "1x7x7x3 3x3x3x5 5 > 1x3x3x5", "", 2475, NONE},
    {"Conv3DBackpropFilterV2", "1 5 1x2x2x2x5 > 1x2x3x4x5", "", 1920, NONE},
    {"Einsum", "4x2x3 1x3x5 > 4x2x5", TEXT("equation", "...ab,...bc->...ac"), 240, NONE},
    {"Einsum", "2 3 > 2x3", TEXT("equation", "a,b->ab"), 6, NONE},
    {"Einsum", "2x3 > 2", TEXT("equation", "ab->a"), 4, NONE},
    {"Einsum", "2x3 > 2", TEXT("equation", "abc->a"), NONE, NONE},
    {"FusedBatchNormV3", "10 > 10", "", 60, NONE},
    {"FusedBatchNormGradV3", "10 > 10", ATTR("is_training", "b:false"), 50, NONE},
    {"_FusedBatchNormEx", "10 > 10", ATTR("num_side_inputs", "i:1") TEXT("activation_mode", "Relu"),
     80, NONE},
    {"LRN", "10 > 10", ATTR("depth_radius", "i:2"), 130, NONE},
    {"ResourceApplyMomentum", "s s s 10", "", 40, NONE},
    {"Reshape", "6 2 > 2x3", "", 0, NONE},
    {"Cholesky", "3x3 > 3x3", "", NONE, NONE},
    {"Mul", "s s > 4611686018427387904x4", "", INT64_MAX, INT64_MAX},
};

START_TEST(an_op_costs_what_its_formula_says)
{
    const char *graph = graph_of(costs[_i].op, costs[_i].shapes, costs[_i].attrs);
    ck_assert_int_eq(scope_total(load_texts(CORRECT, graph), "n", PT_FLOPS), costs[_i].right);
    ck_assert_int_eq(scope_total(load_texts(AS_TFPROF, graph), "n", PT_FLOPS), costs[_i].tfprofs);
}
END_TEST

static const struct {
    const char *op, *inputs, *attrs, *described;
} inferences[] = {
    {"Relu", "-1x3", "", "?x3 -> ?x3"},
    {"Mul", "-1x1x3 4x1", "", "?x1x3, 4x1 -> ?x4x3"},
    {"BatchMatMulV2", "2x3x5 7x5", ATTR("adj_y", "b:true"), "2x3x5, 7x5 -> 2x3x7"},
    {"Conv2D", "1x7x8x3 3x3x3x5", STRIDES TEXT("padding", "VALID"), "1x7x8x3, 3x3x3x5 -> 1x3x3x5"},
    {"DepthwiseConv2dNative", "1x3x7x7 3x3x3x2",
     INTS("strides", "1,1,2,1") TEXT("padding", "SAME") TEXT("data_format", "NCHW"),
     "1x3x7x7, 3x3x3x2 -> 1x6x4x7"},
    {"MaxPool", "1x7x7x3", WINDOW STRIDES TEXT("padding", "VALID"), "1x7x7x3 -> 1x3x3x3"},
    {"Reshape", "4x6 =-1,3", "", "4x6, 2 -> 8x3"},
    {"Mean", "4x5x6 =0,-1", "", "4x5x6, 2 -> 5"},
    {"Sum", "4x5 =1", ATTR("keep_dims", "b:true"), "4x5, 1 -> 4x1"},
    {"Sum", "4x5 =2", "", "4x5, 1"},
    {"Squeeze", "1x5x1", "", "1x5x1 -> 5"},
    {"Transpose", "2x3x4 =2,0,1", "", "2x3x4, 3 -> 4x2x3"},
    {"Pad", "2x3 =0,1,2,3", "", "2x3, 4 -> 3x8"},
    {"ConcatV2", "2x3 2x4 =-1", "", "2x3, 2x4, 1 -> 2x7"},
    {"RandomUniform", "=2,9", "", "2 -> 2x9"},
    {"L2Loss", "9", "", "9 -> scalar"},
    {"Where", "9", "", "9"},
};

START_TEST(a_graph_without_shapes_gets_those_that_are_certain)
{
    const pt_profile *profile = load_texts(
        CORRECT, graph_of(inferences[_i].op, inferences[_i].inputs, inferences[_i].attrs));
    ck_assert_str_eq(pt_profile_text(profile, trace_node(profile, "n")->shapes),
                     inferences[_i].described);
}
END_TEST

/* clang-format off */
static const char dense[] =
    NODE("relu", "Relu", FROM("add") OUTPUT(D(-1) D(7)))
    NODE("add", "BiasAdd", FROM("mm") FROM("b") OUTPUT(D(-1) D(7)))
    NODE("mm", "MatMul", FROM("x") FROM("read") OUTPUT(D(-1) D(7)))
    NODE("read", "ReadVariableOp", FROM("w"))
    NODE("x", "Placeholder", SHAPE(D(-1) D(5)))
    NODE("w", "VarHandleOp", SHAPE(D(5) D(7)))
    NODE("w/Momentum", "VarHandleOp", SHAPE(D(5) D(7)))
    NODE("b", "VariableV2", SHAPE(D(7)))
    NODE("init", "Mul", OUTPUT(D(1000)));

#define FUSED_RECORDS ON(CPU, \
    RAN("relu", 9, 5, LABEL("[cpu 1KB] relu = _MklNativeFusedMatMul(x/_3, read, b)") GAVE(D(2) D(7))) \
    RAN("_arg_x_0_0", 1, 1, LABEL("_arg_x_0_0 = _Arg()") GAVE(D(2) D(5))))
static const char fused[] = STEP(FUSED_RECORDS);
static const char fused_with_graph[] = STEP(FUSED_RECORDS) "partition_graphs{"
    NODE("relu", "_FusedMatMul", FROM("_arg_x_0_0") FROM("read") ATTR("fused_ops", "list{s:'BiasAdd'}")) "}";

static const char growing[] = STEP(ON(CPU,
    RAN("mm", 1, 1, GAVE(D(2) D(7))) RAN("add", 2, 1, GAVE(D(2) D(7)))
    RAN("mm", 3, 1, GAVE(D(3) D(7))) RAN("add", 4, 1, GAVE(D(3) D(7)))));
/* clang-format on */

START_TEST(an_unknown_batch_is_a_lower_bound_until_it_is_given)
{
    const pt_profile *profile = load_texts(CORRECT, dense);
    ck_assert_int_eq(scope_total(profile, "", PT_FLOPS), 1000);
    ck_assert_uint_eq(profile->lower_bounds, PT_METRIC_BIT(PT_FLOPS));
    ck_assert_int_eq(trace_warning(profile, "(relu, add, mm); --batch N"), 3);

    profile = load_texts((pt_build_options){.batch = 10}, dense);
    ck_assert_int_eq(scope_total(profile, "", PT_FLOPS), 1000 + 700 + 70 + 70);
    ck_assert_uint_eq(profile->lower_bounds, 0);
}
END_TEST

START_TEST(a_fused_kernel_has_the_flops_of_what_it_replaced)
{
    const pt_profile *profile = load_texts(CORRECT, dense, fused);
    ck_assert_int_eq(trace_total(profile, PT_VIEW_OP, "FusedMatMul", PT_FLOPS), 140 + 14 + 14);
    ck_assert_int_eq(scope_total(profile, "", PT_FLOPS), 168);
    ck_assert_int_eq(scope_total(load_texts(CORRECT, dense, fused_with_graph), "", PT_FLOPS), 154);
    ck_assert_int_eq(scope_total(load_texts(CORRECT, fused_with_graph,
                                            NODE("read", "Variable", SHAPE(D(5) D(7)))),
                                 "", PT_FLOPS),
                     154);
}
END_TEST

START_TEST(each_execution_has_its_own_shapes_but_tfprof_keeps_the_first)
{
    ck_assert_int_eq(scope_total(load_texts(CORRECT, dense, growing), "add", PT_FLOPS), 14 + 21);
    const pt_profile *profile = load_texts(AS_TFPROF, dense, growing);
    ck_assert_int_eq(scope_total(profile, "add", PT_FLOPS), 14 + 14);
    ck_assert_int_eq(scope_total(profile, "init", PT_FLOPS), 1000);
    ck_assert_uint_eq(trace_node(profile, "init")->where.leaf, 0);
}
END_TEST

START_TEST(the_op_log_is_the_fallback_but_tfprof_trusts_it_alone)
{
    const char *log = LOGGED("mm", "float_ops:55") LOGGED("init", "float_ops:1");
    ck_assert_int_eq(scope_total(load_texts(CORRECT, dense, log), "", PT_FLOPS), 1055);
    ck_assert_int_eq(scope_total(load_texts(AS_TFPROF, dense, log), "", PT_FLOPS), 56);

    const char *notes = LOGGED("mm", "types:'mine'");
    pt_input inputs[] = {named_input("graph", pt_bytes_of(dense)),
                         named_input("log", pt_bytes_of(notes))};
    inputs[1].lacks_flops = true;
    ck_assert_int_eq(scope_total(load_inputs(AS_TFPROF, inputs, 2), "", PT_FLOPS), 1000);
    write_text("run/graph.pbtxt", dense);
    write_text("run/tfprof_log", notes);
    ck_assert_int_eq(scope_total(load_path(AS_TFPROF, "run"), "", PT_FLOPS), NONE);
}
END_TEST

START_TEST(params_are_the_variables_that_train)
{
    const pt_profile *profile =
        load_texts(CORRECT, dense, LOGGED("b", "types:'_trainable_variables'"));
    ck_assert_int_eq(scope_total(profile, "", PT_PARAMS), 7);
    ck_assert_uint_eq(profile->estimated, 0);

    const char *update =
        NODE("enter", "Enter", FROM("w")) NODE("u", "ResourceApplyMomentum", FROM("enter"));
    profile = load_texts(CORRECT, dense, update);
    ck_assert_int_eq(scope_total(profile, "", PT_PARAMS), 35);
    ck_assert_uint_eq(profile->estimated, PT_METRIC_BIT(PT_PARAMS));
    ck_assert_int_eq(scope_total(load_texts(CORRECT, dense), "", PT_PARAMS), 77);
    ck_assert_int_eq(scope_total(load_texts(AS_TFPROF, dense, update), "", PT_PARAMS), 77);
}
END_TEST

TEST_SUITE(tensorflow_flops)
{
    tcase_add_loop_test(tests, an_op_costs_what_its_formula_says, 0, PT_COUNT(costs));
    tcase_add_loop_test(tests, a_graph_without_shapes_gets_those_that_are_certain, 0,
                        PT_COUNT(inferences));
    tcase_add_test(tests, an_unknown_batch_is_a_lower_bound_until_it_is_given);
    tcase_add_test(tests, a_fused_kernel_has_the_flops_of_what_it_replaced);
    tcase_add_test(tests, each_execution_has_its_own_shapes_but_tfprof_keeps_the_first);
    tcase_add_test(tests, the_op_log_is_the_fallback_but_tfprof_trusts_it_alone);
    tcase_add_test(tests, params_are_the_variables_that_train);
}
