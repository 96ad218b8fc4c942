#include "core/tfprof/numbers.h"
#include "core/tfprof/options.h"
#include "tests/support/support.h"

static const char *settings_of(const pt_tfprof_options *options)
{
    pt_buffer text = {0};
    pt_tfprof_print_options(options, &text);
    return keep_buffer(&text).data;
}

static const char *settings_after(const char *line)
{
    pt_tfprof_options options = pt_tfprof_default_options();
    pt_error err;
    assert_ok(pt_tfprof_parse_options(&options, pt_bytes_of(line), &err), err);
    const char *settings = settings_of(&options);
    pt_tfprof_options_free(&options);
    return settings;
}

START_TEST(the_defaults_print_as_tfprof_printed_them)
{
    ck_assert_str_eq(settings_after(" \t"), "-max_depth                  10\n"
                                            "-min_bytes                  0\n"
                                            "-min_peak_bytes             0\n"
                                            "-min_residual_bytes         0\n"
                                            "-min_output_bytes           0\n"
                                            "-min_micros                 0\n"
                                            "-min_accelerator_micros     0\n"
                                            "-min_cpu_micros             0\n"
                                            "-min_params                 0\n"
                                            "-min_float_ops              0\n"
                                            "-min_occurrence             0\n"
                                            "-step                       -1\n"
                                            "-order_by                   name\n"
                                            "-account_type_regexes       .*\n"
                                            "-start_name_regexes         .*\n"
                                            "-trim_name_regexes          \n"
                                            "-show_name_regexes          .*\n"
                                            "-hide_name_regexes          \n"
                                            "-account_displayed_op_only  false\n"
                                            "-select                     micros\n"
                                            "-output                     stdout:\n");
}
END_TEST

static const char *const spellings[][2] = {
    {"-max_depth 4", "-max_depth                  4\n"},
    {"--max_depth=4", "-max_depth                  4\n"},
    {"-step 3 -step -2", "-step                       -2\n"},
    {"--min_cpu_micros 7", "-min_cpu_micros             7\n"},
    {"-order_by occurrence", "-order_by                   occurrence\n"},
    {"-select params,bytes,,device", "-select                     bytes,device,params\n"},
    {"-select \"\"", "-select                     \n"},
    {"-show_name_regexes 'a.*,,b=c'", "-show_name_regexes          a.*,b=c\n"},
    {"-start_name_regexes \"\"", "-start_name_regexes         \n"},
    {"-account_displayed_op_only", "-account_displayed_op_only  true\n"},
    {"-account_displayed_op_only -step 1", "-account_displayed_op_only  true\n"},
    {"-account_displayed_op_only YES", "-account_displayed_op_only  true\n"},
    {"-account_displayed_op_only --account_displayed_op_only=F", "_op_only  false\n"},
    {"-output timeline:outfile=a:b=c", "-output                     timeline:outfile=a:b=c\n"},
    {"-output none", "-output                     none:\n"},
    {"-output none --output=", "-output                     stdout:\n"},
    {"--keep-common", "-keep-common                true\n"},
};

START_TEST(every_spelling_of_an_option_is_understood)
{
    assert_contains(settings_after(spellings[_i][0]), spellings[_i][1]);
}
END_TEST

static const char *const mistakes[][2] = {
    {"-max_dept 3", "Invalid option '-max_dept'"},
    {"stray", "Invalid option 'stray'"},
    {"-max_depth", "Invalid option '-max_depth' value: ''"},
    {"-max_depth 3x", "Invalid option '-max_depth' value: '3x'"},
    {"-step 99999999999999999999", "whole number"},
    {"-order_by device", "choose from accelerator_micros, bytes, cpu_micros, float_ops"},
    {"-select micros,name", "Invalid option '-select' value: 'micros,name'"},
    {"-hide_name_regexes a,(", "bad regex '('"},
    {"-account_displayed_op_only maybe", "true or false"},
    {"-output file", "TYPE:outfile=FILE"},
    {"-output file:path=x", "TYPE:outfile=FILE"},
    {"-output stdout:outfile=x", "TYPE:outfile=FILE"},
    {"-output csv:outfile=x", "TYPE:outfile=FILE"},
};

START_TEST(a_bad_line_is_named_and_changes_nothing)
{
    pt_tfprof_options options = pt_tfprof_default_options();
    pt_error err;
    assert_ok(pt_tfprof_parse_options(&options, pt_bytes_of("-trim_name_regexes old"), &err), err);
    const char *before = settings_of(&options);
    pt_buffer line = {0};
    pt_buffer_format(&line, "-trim_name_regexes new -min_bytes 5 %s", mistakes[_i][0]);

    ck_assert(!pt_tfprof_parse_options(&options, pt_buffer_bytes(&line), &err));

    ck_assert_int_eq(err.status, PT_BAD_USAGE);
    assert_contains(err.message, mistakes[_i][1]);
    ck_assert_str_eq(settings_of(&options), before);
    pt_buffer_free(&line);
    pt_tfprof_options_free(&options);
}
END_TEST

static const struct {
    pt_tfprof_field field;
    int64_t value;
    const char *text;
} numbers[] = {
    {PT_TFPROF_PARAMS, 999, "999"},
    {PT_TFPROF_PARAMS, -5000, "-5000"},
    {PT_TFPROF_PARAMS, 1005, "1.00k"},
    {PT_TFPROF_PARAMS, 1125, "1.12k"},
    {PT_TFPROF_PARAMS, 1135, "1.14k"},
    {PT_TFPROF_PARAMS, 999999, "1000.00k"},
    {PT_TFPROF_FLOAT_OPS, 1000000, "1.00m"},
    {PT_TFPROF_FLOAT_OPS, INT64_MAX, "9223372036.85b"},
    {PT_TFPROF_MICROS, 0, "0us"},
    {PT_TFPROF_CPU_MICROS, 2500, "2.50ms"},
    {PT_TFPROF_MICROS, 3000000000, "3000.00sec"},
    {PT_TFPROF_OUTPUT_BYTES, 1280, "1.28KB"},
    {PT_TFPROF_BYTES, 5000000000, "5000.00MB"},
};

START_TEST(numbers_round_as_tfprof_rounded_them)
{
    pt_buffer text = {0};
    pt_tfprof_add_number(&text, numbers[_i].field, numbers[_i].value);
    ck_assert_str_eq(pt_buffer_string(&text), numbers[_i].text);
    pt_buffer_free(&text);
}
END_TEST

TEST_SUITE(tfprof_options)
{
    tcase_add_test(tests, the_defaults_print_as_tfprof_printed_them);
    tcase_add_loop_test(tests, every_spelling_of_an_option_is_understood, 0, PT_COUNT(spellings));
    tcase_add_loop_test(tests, a_bad_line_is_named_and_changes_nothing, 0, PT_COUNT(mistakes));
    tcase_add_loop_test(tests, numbers_round_as_tfprof_rounded_them, 0, PT_COUNT(numbers));
}
