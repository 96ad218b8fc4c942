#include "core/view/diff.h"
#include "core/view/stable_name.h"
#include "tests/support/profiles.h"

static const pt_tree *compare(const char *base, const char *changed, pt_view view)
{
    const pt_tree_options options = {.view = view, .keep_common = true};
    return diff_of(tree_with(trace_from_text(base), options),
                   tree_with(trace_from_text(changed), options));
}

START_TEST(rows_are_sorted_by_the_size_of_their_change_and_marked)
{
    const pt_tree *diff =
        compare("net/a time=100\nnet/b time=50\nold time=7\nsame time=1",
                "net/a time=110\nnet/b time=20\nnew time=9\nsame time=1", PT_VIEW_SCOPE);
    ck_assert_str_eq(outline(diff), "all=-18(net=-20(b=-30 a=10) new=9 old=-7 same=0)");
    ck_assert_int_eq(pt_diff_before(diff, row_at(diff, "net"), PT_TIME), 150);
    ck_assert_int_eq(pt_diff_after(diff, row_at(diff, "net"), PT_TIME), 130);
    ck_assert_int_eq(pt_diff_before(diff, row_at(diff, "new"), PT_TIME), PT_UNKNOWN);
    ck_assert_int_eq(pt_diff_presence(diff, row_at(diff, "new")), PT_ADDED);
    ck_assert_int_eq(pt_diff_presence(diff, row_at(diff, "old")), PT_REMOVED);
    ck_assert_int_eq(pt_diff_presence(diff, row_at(diff, "same")), PT_IN_BOTH);
    /* 10% of the base's 158. */
    const pt_query large = {.filter = filter_of(pt_tree_profile(diff), "time>10%")};
    ck_assert_str_eq(outline_of(diff, large), "all=-18(net=-20(b=-30))");
}
END_TEST

START_TEST(three_steps_against_five_is_no_regression_and_a_warm_up_hides_none)
{
    const pt_tree *diff = compare("fc step=1 time=100\nfc step=2 time=102\nfc step=3 time=98\n"
                                  "io step=1 time=10\nio step=2 time=14\nio step=3 time=12\n",
                                  "fc step=1 time=900\nfc step=2 time=140\nfc step=3 time=141\n"
                                  "fc step=4 time=139\nfc step=5 time=140\nfc step=6 time=1\n"
                                  "io step=1 time=13\nio step=2 time=13\nio step=3 time=13\n"
                                  "io step=4 time=13\nio step=5 time=13\nonce step=1 time=500\n"
                                  "step 6 0 0 partial\n",
                                  PT_VIEW_SCOPE);
    ck_assert_str_eq(outline(diff), "all=43(fc=40 io=1 once=0)");
    ck_assert(!pt_diff_is_within_spread(diff, row_at(diff, "fc"), PT_TIME));
    ck_assert(pt_diff_is_within_spread(diff, row_at(diff, "io"), PT_TIME));
    ck_assert(pt_diff_base_steps(diff) == 3 && pt_diff_changed_steps(diff) == 5);
}
END_TEST

START_TEST(frames_match_although_their_lines_moved)
{
    const pt_tree *diff =
        compare("mm time=5 stack=m.py:10:f\nx time=1 stack=m.py:1:g\nx time=2 stack=m.py:2:g",
                "mm time=8 stack=m.py:14:f\nx time=4 stack=m.py:7:g", PT_VIEW_CODE);
    ck_assert_str_eq(outline(diff), "all=4(m.py:14:f=3(mm=3) m.py:g=1(x=1))");
}
END_TEST

START_TEST(only_what_varies_between_runs_leaves_a_name)
{
    static const char *const pairs[][2] = {
        {"torch/nn/linear.py(130): forward", "torch/nn/linear.py: forward"},
        {"encode (json/encoder.py:202)", "encode (json/encoder.py)"},
        {"<string>:3:<module> (gradient)", "<string>:<module> (gradient)"},
        {"<method of Engine object at 0x7f52c1a3e6b0>", "<method of Engine object at 0x>"},
        {"thread 7730 (python)", "thread (python)"},
        {"0x401000ab", "0x401000ab"},
        {"conv1:0", "conv1:0"},
        {"/device:GPU:1", "/device:GPU:1"},
        {"fusion.12(3", "fusion.12(3"},
    };
    for (size_t i = 0; i < PT_COUNT(pairs); i++) {
        pt_buffer name = {0};
        pt_stable_name(&name, pt_bytes_of(pairs[i][0]));
        ck_assert_str_eq(pt_buffer_string(&name), pairs[i][1]);
        pt_buffer_free(&name);
    }
}
END_TEST

START_TEST(only_metrics_of_both_sides_are_compared)
{
    const pt_tree *diff = compare("a time=1 bytes=5", "a time=2", PT_VIEW_SCOPE);
    ck_assert_int_eq(total_at(diff, "", PT_BYTES), PT_UNKNOWN);
    pt_error err;
    ck_assert_ptr_null(pt_tree_diff(tree_of(trace_from_text("a bytes=5"), PT_VIEW_SCOPE),
                                    tree_of(trace_from_text("a time=5"), PT_VIEW_SCOPE),
                                    (pt_progress){0}, &err));
    assert_contains(err.message, "no metric in common");
}
END_TEST

START_TEST(a_profile_does_not_differ_from_itself)
{
    const pt_tree *tree =
        tree_of(random_profile((uint64_t)_i, PT_KIND_GRAPH), (pt_view)(_i % PT_VIEW_COUNT));
    const pt_tree *diff = diff_of(tree, tree);
    ck_assert_int_gt(pt_diff_before(diff, PT_ROOT, PT_TIME), 0);
    ck_assert_int_eq(pt_diff_before(diff, PT_ROOT, PT_PARAMS), total_at(tree, "", PT_PARAMS));
    for (pt_row row = 0; row < pt_tree_size(diff); row++)
        ck_assert(pt_or_zero(pt_tree_total(diff, row, PT_TIME)) == 0 &&
                  pt_diff_presence(diff, row) == PT_IN_BOTH);
}
END_TEST

START_TEST(idle_steps_rank_between_negative_and_positive_values)
{
    const char *steps = "a step=1 time=-9\na step=2 time=-4\na step=3 time=0\na step=4 time=7\n"
                        "b step=1 time=-6\nb step=2 time=-2\nb step=3 time=-8\n"
                        "c step=2 time=5\nc step=3 time=3\nc step=4 time=9\nc params=11\n";
    const pt_tree *diff = compare("x step=1 time=1 params=1", steps, PT_VIEW_SCOPE);
    ck_assert_int_eq(pt_diff_after(diff, row_at(diff, "a"), PT_TIME), -2);
    ck_assert_int_eq(pt_diff_after(diff, row_at(diff, "b"), PT_TIME), -4);
    ck_assert_int_eq(pt_diff_after(diff, row_at(diff, "c"), PT_TIME), 4);
    ck_assert_int_eq(pt_diff_after(diff, PT_ROOT, PT_TIME), -3);
    ck_assert_int_eq(pt_diff_after(diff, PT_ROOT, PT_PARAMS), 11);
}
END_TEST

TEST_SUITE(diff)
{
    tcase_add_test(tests, rows_are_sorted_by_the_size_of_their_change_and_marked);
    tcase_add_test(tests, three_steps_against_five_is_no_regression_and_a_warm_up_hides_none);
    tcase_add_test(tests, frames_match_although_their_lines_moved);
    tcase_add_test(tests, only_what_varies_between_runs_leaves_a_name);
    tcase_add_test(tests, only_metrics_of_both_sides_are_compared);
    tcase_add_loop_test(tests, a_profile_does_not_differ_from_itself, 0, 10);
    tcase_add_test(tests, idle_steps_rank_between_negative_and_positive_values);
}
