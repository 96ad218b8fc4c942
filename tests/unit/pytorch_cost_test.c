/* Flops and parameters of PyTorch's ops. */
#include "tests/support/trace_events.h"

#define INPUTS(dims, values) "'Input Dims':[" dims "],'Concrete Inputs':[" values "]"
#define ONE_OP(name, dims, values) TORCH_TRACE(OP("aten::" name, 0, 1, INPUTS(dims, values)))
#define WINDOW(stride, padding, dilation) "'','','','" stride "','" padding "','" dilation "'"
#define GRADIENTS(transposed, wanted) "'','','','','','','','" transposed "','','1','" wanted "'"
#define HEADS "[2,3,5,8],[2,3,7,8],[2,3,7,4]"

static const struct {
    const char *text;
    int64_t flops;
} formulas[] = {
    {ONE_OP("add", "[4,5],[5],[]", ""), 20},
    {ONE_OP("mul", "[],[]", ""), 1},
    {ONE_OP("mul", "[2,2,2,2,2,2,2]", ""), 128},
    {ONE_OP("add_", "[4,5],[5],[]", ""), PT_UNKNOWN},
    {ONE_OP("mm", "[2,3],[3,5]", ""), 60},
    {ONE_OP("mm", "[2,3]", ""), PT_UNKNOWN},
    {ONE_OP("mm", "[2,-3],[3,5]", ""), PT_UNKNOWN},
    {ONE_OP("mm", "[4e9,4e9],[4e9,4e9]", ""), INT64_MAX},
    {ONE_OP("bmm", "[7,2,3],[7,3,5]", ""), 420},
    {ONE_OP("bmm", "[2,3],[3,5]", ""), PT_UNKNOWN},
    {ONE_OP("addmm", "[5],[2,3],[3,5],[],[]", ""), 60},
    {ONE_OP("baddbmm", "[5],[7,2,3],[7,3,5]", ""), 420},
    /* Outputs of 2x4x4, 2x4x5x7, 2x4x6x6x6; each element takes 3x3, 3x3x3, 3x3x3x3 products. */
    {ONE_OP("conv1d", "[2,3,8],[4,3,3]", WINDOW("[2]", "[1]", "[1]")), 2 * 32 * 9},
    {ONE_OP("conv2d", "[2,3,9,9],[4,3,3,3]", WINDOW("[2, 1]", "[1, 1]", "[1, 2]")), 2 * 280 * 27},
    {ONE_OP("conv3d", "[2,3,8,8,8],[4,3,3,3,3]", WINDOW("[1]", "[0]", "[1]")), 2 * 1728 * 81},
    {ONE_OP("conv2d", "[2,3,9,9],[4,3,3,3]", ""), PT_UNKNOWN},
    {ONE_OP("conv2d", "[2,3,9,9],[4,3,3,3]", WINDOW("[0]", "[0]", "[1]")), PT_UNKNOWN},
    {ONE_OP("conv2d", "[2,3,2,2],[4,3,3,3]", WINDOW("[1]", "[0]", "[1]")), PT_UNKNOWN},
    /* Each of 150 inputs is spread over 4 channels of 2x2. */
    {ONE_OP("conv_transpose2d", "[2,3,5,5],[3,4,2,2]", ""), 2 * 150 * 16},
    {ONE_OP("convolution", "[2,3,5,5],[3,4,2,2]", WINDOW("", "", "") ",'True'"), 2 * 150 * 16},
    {ONE_OP("convolution_backward", "[2,4,7,7],[2,3,9,9],[4,3,3,3]",
            GRADIENTS("False", "[True, True, True]")),
     2 * 2 * 392 * 27},
    {ONE_OP("convolution_backward", "[2,4,6,6],[2,3,5,5],[3,4,2,2]",
            GRADIENTS("True", "[False, True, True]")),
     2 * 150 * 16},
    {ONE_OP("convolution_backward", "[2,4,7,7],[2,3,9,9],[4,3,3,3]", ""), PT_UNKNOWN},
    {ONE_OP("_scaled_dot_product_flash_attention", HEADS, ""), 2 * 210 * 12},
    {ONE_OP("_scaled_dot_product_cudnn_attention_backward", "[2,3,5,4]," HEADS, ""), 2 * 210 * 32},
    {ONE_OP("_scaled_dot_product_efficient_attention", "[2,3,5]", ""), PT_UNKNOWN},
};

START_TEST(flops_follow_from_shapes_or_are_unknown)
{
    ck_assert_int_eq(trace_total(trace_of(formulas[_i].text), PT_VIEW_OP, "", PT_FLOPS),
                     formulas[_i].flops);
}
END_TEST

// clang-format off
#define CONVOLVE(name, ts, dur, padding)                                                           \
    OP("aten::" name, ts, dur, INPUTS("[1,1,4,4],[1,1,3,3]", WINDOW("[1]", padding, "[1]")))
static const char *const convolutions[] = {
    /* Autocast's repeat, and then the ops that do the work. */
    TORCH_TRACE(CONVOLVE("conv2d", 0, 9, "[1]") CONVOLVE("conv2d", 1, 7, "[1]")
                CONVOLVE("convolution", 2, 5, "[1]") CONVOLVE("_convolution", 3, 3, "[1]")),
    /* padding="same" is a number only further down. */
    TORCH_TRACE(CONVOLVE("conv2d", 0, 9, "") OP("aten::_convolution_mode", 1, 7, "")
                CONVOLVE("convolution", 2, 5, "[1]") CONVOLVE("_convolution", 3, 3, "[1]")),
    /* As compiled code calls it. */
    TORCH_TRACE(CONVOLVE("convolution", 2, 5, "[1]") CONVOLVE("_convolution", 3, 3, "[1]")),
};

#define LINEAR(ts, dur, dims) OP("aten::linear", ts, dur, INPUTS(dims, ""))
#define MODULE(name, ts) EVENT("python_function", "nn.Module: " name, ts, 10, "")
static const char modules[] = TORCH_TRACE(
    MODULE("Linear_0", 50) LINEAR(51, 5, "[8,3],[4,3],[4]")
    EVENT_ON(1, 2, "python_function", "nn.Module: Linear_0", 0, 10, "")
    EVENT_ON(1, 2, "cpu_op", "aten::linear", 1, 5, INPUTS("[8,3],[4,3],[4]", ""))
    MODULE("Linear_1", 10) LINEAR(11, 5, "[8,4],[2,4],[]") LINEAR(12, 2, "[8,4],[2,4],[]")
    MODULE("LSTM_0", 20) OP("aten::lstm", 21, 5, INPUTS("[1,2,3],[[1,5]],[[20,3],[20,5],[20]]", ""))
    MODULE("Norm_0", 30) OP("aten::layer_norm", 31, 5, INPUTS("[8,6],[],[6],[6]", ""))
    LINEAR(70, 5, "[8,3],[100,3],[100]"));
// clang-format on

START_TEST(a_convolution_counts_once_however_many_ops_it_passes_through)
{
    const pt_profile *profile = trace_of(convolutions[_i]);
    ck_assert_int_eq(trace_total(profile, PT_VIEW_OP, "", PT_FLOPS), 2 * 16 * 9);
    ck_assert_uint_eq(profile->lower_bounds, 0);
}
END_TEST

START_TEST(flops_are_a_lower_bound_when_a_formula_lacks_its_inputs)
{
    const pt_profile *profile =
        trace_of(TORCH_TRACE(OP("aten::add", 0, 1, INPUTS("[4]", "")) OP("aten::mm", 1, 1, "")));
    ck_assert_uint_eq(profile->lower_bounds, PT_METRIC_BIT(PT_FLOPS));
}
END_TEST

START_TEST(parameters_come_from_the_first_call_of_each_module)
{
    const pt_profile *profile = trace_of(modules);
    ck_assert_int_eq(trace_total(profile, PT_VIEW_DEVICE, "pid 1 > tid 2", PT_PARAMS), 16);
    ck_assert_int_eq(trace_total(profile, PT_VIEW_SCOPE, "Linear_1", PT_PARAMS), 8);
    ck_assert_int_eq(trace_total(profile, PT_VIEW_SCOPE, "LSTM_0", PT_PARAMS), 180);
    ck_assert_int_eq(trace_total(profile, PT_VIEW_SCOPE, "", PT_PARAMS), 16 + 8 + 180 + 12);
    ck_assert_uint_eq(profile->estimated, PT_METRIC_BIT(PT_PARAMS));
}
END_TEST

TEST_SUITE(pytorch_cost)
{
    tcase_add_loop_test(tests, flops_follow_from_shapes_or_are_unknown, 0, PT_COUNT(formulas));
    tcase_add_loop_test(tests, a_convolution_counts_once_however_many_ops_it_passes_through, 0,
                        PT_COUNT(convolutions));
    tcase_add_test(tests, flops_are_a_lower_bound_when_a_formula_lacks_its_inputs);
    tcase_add_test(tests, parameters_come_from_the_first_call_of_each_module);
}
