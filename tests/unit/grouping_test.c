/* Regrouping: which rows merge, and that no total changes. */
#include "core/view/diff.h"
#include "core/view/repeats.h"
#include "tests/support/profiles.h"
#include "tests/support/trace_text.h"

static pt_error err;

static pt_tree *grouped(const char *text, pt_grouping grouping)
{
    return tree_with(trace_from_text(text), (pt_tree_options){PT_VIEW_SCOPE, .grouping = grouping});
}

START_TEST(siblings_that_differ_only_in_an_index_merge)
{
    static const char *const cases[][3] = {
        {"layer_0", "layer_17", "layer ×2"},
        {"stage0", "stage1", "stage ×2"},
        {"dense", "dense_1", "dense ×2"},
        {"Conv2d_0", "Conv2d_1", "Conv2d ×2"},
        {"0", "1", "* ×2"},
        {"layers.3.fc1", "layers.4.fc1", "layers.*.fc1 ×2"},
        {"Conv1d_0", "Conv2d_0"},
        {"aten::log2", "aten::log10"},
        {"cast_fp16", "cast_fp32"},
        {"gemm_128x64", "gemm_128x32"},
        {"fc_1_a", "fc_2_b"},
        {"fc_1_a", "fc_1x2_a"},
        {"fc_1_a", "fc__a"},
        {"NormV2", "NormV3"},
        {"model.py:12", "model.py:13"},
        {"model.py(12):forward", "model.py(13):forward"},
    };
    const char *const *names = cases[_i];
    pt_buffer text = {0};
    pt_buffer_format(&text, "%s/mm time=1\n%s/mm time=2\n", names[0], names[1]);
    const pt_tree *tree = grouped(keep_buffer(&text).data, PT_GROUP_REPEATS);
    ck_assert_int_eq(total_at(tree, names[2] ? names[2] : names[1], PT_TIME), names[2] ? 3 : 2);
}
END_TEST

START_TEST(repeats_merge_all_the_way_down_but_kernels_stay_apart)
{
    ck_assert_str_eq(
        outline(grouped("b_0/lin_0/mm time=1\nb_0/lin_1/mm time=2\nb_1/lin_2/mm time=4\n"
                        "b_1/relu time=8\nfusion.1 kernel time=32\nfusion.2 kernel time=16\n",
                        PT_GROUP_REPEATS)),
        "all=63(fusion.1=32 fusion.2=16 b ×2=15(relu=8 lin ×3=7(mm=7)))");
}
END_TEST

START_TEST(repeats_merge_by_themselves_if_they_are_many_and_matter)
{
    static const char *const cases[] = {
        "a_1 time=1\na_2 time=1\na_3 time=1\na_4 time=1\nb time=100",
        "a_1 time=1\na_2 time=1\na_3 time=1\nb time=1",
        "a_1 time=1\na_2 time=1\na_3 time=1\na_4 time=1\nb time=1000",
        "a_1/c_1 time=1\na_1/c_2 time=1\na_2/c_3 time=1\na_2/c_4 time=1",
    };
    ck_assert_uint_eq(pt_tree_options_of(grouped(cases[_i], PT_GROUP_MANY_REPEATS))->grouping,
                      _i == 0 ? PT_GROUP_REPEATS : 0);
}
END_TEST

START_TEST(one_member_stands_out_but_not_one_of_a_larger_kind)
{
    pt_member_list list = {0};
    const pt_tree *tree = grouped("a_0 time=10\na_1 time=30\na_2 time=11\na_3 time=10\n"
                                  "b_0 time=10\nb_1 time=30\nb_2 time=10\nb_3 time=31\n",
                                  PT_GROUP_REPEATS);
    assert_ok(pt_weigh_members(tree, PT_TIME, &list, (pt_progress){0}, &err), err);
    const pt_members *a = pt_members_of(&list, row_at(tree, "a ×4"));
    ck_assert(a->stands_out && a->least == 10 && a->median == 10 && a->most == 30);
    ck_assert_str_eq(a->largest.data, "a_1");
    ck_assert(!pt_members_of(&list, row_at(tree, "b ×4"))->stands_out);
    ck_assert_ptr_null(pt_members_of(&list, PT_ROOT));
    free(list.items);
}
END_TEST

START_TEST(cousins_of_one_name_are_one_member)
{
    pt_member_list list = {0};
    const pt_tree *tree =
        grouped("r_0/l_0 time=1\nr_0/l_1 time=5\nr_1/l_0 time=6\nr_1/l_1 time=1", PT_GROUP_REPEATS);
    assert_ok(pt_weigh_members(tree, PT_TIME, &list, (pt_progress){0}, &err), err);
    const pt_members *layers = pt_members_of(&list, row_at(tree, "r ×2 > l ×2"));
    ck_assert(layers->least == 6 && layers->most == 7);
    ck_assert_str_eq(layers->largest.data, "l_0");
    free(list.items);
}
END_TEST

START_TEST(a_diff_matches_repeats_whose_number_changed)
{
    const pt_tree *diff = diff_of(grouped("l_0 time=5\nl_1 time=5", PT_GROUP_REPEATS),
                                  grouped("l_0 time=5\nl_1 time=5\nl_2 time=5", PT_GROUP_REPEATS));
    ck_assert_str_eq(outline(diff), "all=5(l ×3=5)");
}
END_TEST

START_TEST(no_grouping_changes_a_total)
{
    const pt_profile *profile =
        random_profile((uint64_t)_i, _i % 2 ? PT_KIND_GRAPH : PT_KIND_TRACE);
    for (pt_view view = 0; view < PT_VIEW_COUNT; view++) {
        const pt_tree *plain = pt_view_can_regroup(view) ? tree_of(profile, view) : NULL;
        for (pt_grouping grouping = 1; plain && grouping < PT_GROUP_MANY_REPEATS; grouping++) {
            const pt_tree *tree =
                tree_with(profile, (pt_tree_options){view, _i % 3 == 0, .grouping = grouping});
            for (pt_metric metric = 0; metric < PT_BUILTIN_METRICS; metric++)
                ck_assert(pt_tree_total(tree, PT_ROOT, metric) ==
                          pt_tree_total(plain, PT_ROOT, metric));
        }
    }
}
END_TEST

static void write_model(void)
{
#define PRODUCT(layer, ts, dims, id)                                                               \
    EVENT("user_annotation", layer, ts, 30, "")                                                    \
    OP("aten::mm", ts, 20, "'Input Dims':" dims)                                                   \
    EVENT("cuda_runtime", "cudaLaunchKernel", ts, 5, "'correlation':" #id)                         \
    EVENT_ON(0, id, "kernel", "gemm", ts, id, "'correlation':" #id)
    // clang-format off
    write_trace("model.json", TORCH_TRACE(
        PRODUCT("l_0", 100, "[[8]]", 1) PRODUCT("l_0", 200, "[[16]]", 2) PRODUCT("l_1", 300, "[[16]]", 4)));
    // clang-format on
}

START_TEST(reports_and_exports_take_a_grouping)
{
    static const char *const cases[][2] = {
        {"repeats", "l ×2;aten::mm 7000\n"},
        {"shape", "l_0;aten::mm;16 2000\nl_0;aten::mm;8 1000\nl_1;aten::mm;16 4000\n"},
        {"shape --group repeats", "l ×2;aten::mm;16 6000\nl ×2;aten::mm;8 1000\n"},
        {"shape,repeats --view op", "aten::mm;16;l ×2;gemm 6000\naten::mm;8;l_0;gemm 1000\n"},
        {"shape,repeats --invert", "aten::mm;16;l ×2 6000\naten::mm;8;l_0 1000\n"},
        {"kernel", "gemm;aten::mm;l_0 3000\ngemm;aten::mm;l_1 4000\n"},
        {"kernel,repeats --view device", "gemm;aten::mm;l ×2 7000\n"},
    };
    write_model();
    ck_assert_str_eq(
        run("proftree export --format folded -o - model.json --group %s", cases[_i][0]).out,
        cases[_i][1]);
    ck_assert_str_eq(
        run("proftree report --format folded model.json --group %s | LC_ALL=C sort", cases[_i][0])
            .out,
        cases[_i][1]);
}
END_TEST

START_TEST(a_report_says_how_it_is_grouped)
{
    write_model();
    const char *json = run("proftree report --format json --group repeats,shape model.json").out;
    assert_contains(json, "\"group\": [\"repeats\", \"shape\"]");
    assert_contains(json, "\"name\": \"l ×2\", \"members\": 2");
    const char *table = run("proftree report --ascii --group repeats,kernel model.json").out;
    assert_contains(table, "scope view by repeats and kernel");
    assert_contains(table, "l x2\n");
    assert_contains(table, "(host)\n");
    assert_contains(run("proftree report --group kernel $DATA/traces/torch-tiny").err,
                    "no kernels");
}
END_TEST

START_TEST(a_report_has_the_chosen_columns)
{
    write_model();
    assert_contains(run("proftree report --columns calls,time model.json | tr -s ' '").out,
                    "accel_time % self calls time name\n");
    assert_contains(run("proftree report --format csv --columns calls model.json").out,
                    "depth,name,accel_time,self.accel_time,calls,self.calls\n");
    assert_lacks(run("proftree report --format json --columns none model.json").out, "cpu_time");
}
END_TEST

START_TEST(a_bad_grouping_or_column_is_bad_usage)
{
    static const char *const cases[][2] = {{"--group layer", "give repeats, shape or kernel"},
                                           {"--group shape --view graph", "cannot be regrouped"},
                                           {"--columns calls,flop", "no metric is called 'flop'"}};
    write_model();
    const outcome refused = run("proftree report model.json %s", cases[_i][0]);
    ck_assert_int_eq(refused.status, 2);
    assert_contains(refused.err, cases[_i][1]);
}
END_TEST

TEST_SUITE(grouping)
{
    tcase_add_loop_test(tests, siblings_that_differ_only_in_an_index_merge, 0, 16);
    tcase_add_test(tests, repeats_merge_all_the_way_down_but_kernels_stay_apart);
    tcase_add_loop_test(tests, repeats_merge_by_themselves_if_they_are_many_and_matter, 0, 4);
    tcase_add_test(tests, one_member_stands_out_but_not_one_of_a_larger_kind);
    tcase_add_test(tests, cousins_of_one_name_are_one_member);
    tcase_add_test(tests, a_diff_matches_repeats_whose_number_changed);
    tcase_add_loop_test(tests, no_grouping_changes_a_total, 0, 12);
    tcase_add_loop_test(tests, reports_and_exports_take_a_grouping, 0, 7);
    tcase_add_test(tests, a_report_says_how_it_is_grouped);
    tcase_add_test(tests, a_report_has_the_chosen_columns);
    tcase_add_loop_test(tests, a_bad_grouping_or_column_is_bad_usage, 0, 3);
}
