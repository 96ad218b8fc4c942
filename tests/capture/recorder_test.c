/* What the recorder keeps, and what it drops. */
#include "tests/capture/fixtures.h"

#include <stdio.h>

#define TIMES "scope -select cpu_micros saved"
#define HEADER "node name | cpu execution time\n"

START_TEST(an_export_has_what_came_since_the_last_enable_or_export)
{
    proftree_recorder *recorder = proftree_recorder_new(0);
    record_op(recorder, "before", 1);
    assert_export(recorder, 0, 0);

    proftree_recorder_enable(recorder);
    record_op(recorder, "a", 1);
    record_op(recorder, "a", 1);
    assert_export(recorder, 2, 0);
    assert_export(recorder, 0, 0);

    record_op(recorder, "forgotten", 1);
    proftree_recorder_enable(recorder);
    record_op(recorder, "b", 7);
    save_and_free(recorder);
    ck_assert_str_eq(output_of(TIMES), HEADER "_TFProfRoot (--/7us)\n  b (7us/7us)\n");
}
END_TEST

START_TEST(disabling_drops_what_was_recorded)
{
    proftree_recorder *recorder = enabled_recorder();
    record_op(recorder, "a", 1);
    proftree_op *open = PROFTREE_OP_BEGIN(recorder, "open", "Work", NULL);
    proftree_recorder_disable(recorder);
    ck_assert_ptr_null(PROFTREE_OP_BEGIN(recorder, "off", "Work", NULL));
    assert_export(recorder, 0, 0);

    proftree_recorder_enable(recorder);
    proftree_op_end(open);
    assert_export(recorder, 0, 0);
    proftree_recorder_free(recorder);
}
END_TEST

START_TEST(an_op_that_spans_an_export_comes_in_the_next)
{
    proftree_recorder *recorder = enabled_recorder();
    proftree_push_scope(recorder, "net");
    proftree_op *op = PROFTREE_OP_BEGIN(recorder, "slow", "Work", NULL);
    let_time_pass(5000);
    assert_export(recorder, 0, 0);
    proftree_pop_scope(recorder);
    let_time_pass(4000);
    proftree_op_end(op);
    save_and_free(recorder);
    assert_contains(output_of(TIMES), "net/slow (9us/9us)");
}
END_TEST

START_TEST(scopes_are_followed_while_disabled)
{
    let_time_pass(0);
    proftree_recorder *recorder = proftree_recorder_new(0);
    char name[] = "net";
    proftree_push_scope(recorder, name);
    name[0] = 'X';
    proftree_recorder_enable(recorder);
    proftree_push_scope(recorder, "layer");
    record_op(recorder, "a", 10);
    proftree_pop_scope(recorder);
    proftree_push_scope(recorder, "other");
    record_op(recorder, "a", 20);
    for (int i = 0; i < 4; i++) /* two too many */
        proftree_pop_scope(recorder);
    record_op(recorder, "a", 40);
    save_and_free(recorder);
    ck_assert_str_eq(output_of(TIMES), HEADER "_TFProfRoot (--/70us)\n"
                                              "  a (40us/40us)\n"
                                              "  net (0us/30us)\n"
                                              "    net/layer (0us/10us)\n"
                                              "      net/layer/a (10us/10us)\n"
                                              "    net/other (0us/20us)\n"
                                              "      net/other/a (20us/20us)\n");
}
END_TEST

START_TEST(frames_make_the_code_view)
{
    proftree_recorder *recorder = enabled_recorder();
    proftree_push_frame(recorder, "src/main.c", 10, "main");
    proftree_push_scope(recorder, "net");
    proftree_op *op = proftree_op_begin(recorder, "a", "Work", NULL, "src/ops.c", 7, "add");
    let_time_pass(3000);
    proftree_op_end(op);
    proftree_pop_frame(recorder); /* the two stacks need not nest */
    PROFTREE_PUSH_FRAME(recorder);
    const int line = __LINE__ - 1;
    record_op(recorder, "b", 5);
    save_and_free(recorder);

    const char *table = output_of("code -select cpu_micros saved");
    assert_contains(table, "\n  main.c:10:main (0us/3us)\n    ops.c:7:add (3us/3us)\n");
    char row[64];
    snprintf(row, sizeof row, "\n  recorder_test.c:%d:frames_make_the_c... (5us/5us)\n", line);
    assert_contains(table, row);
    assert_contains(output_of(TIMES), "net/b (5us/5us)");
}
END_TEST

START_TEST(nested_ops_count_no_time_twice)
{
    proftree_recorder *recorder = enabled_recorder();
    proftree_op *outer = PROFTREE_OP_BEGIN(recorder, "outer", "Work", NULL);
    let_time_pass(1000);
    proftree_op *middle = PROFTREE_OP_BEGIN(recorder, "middle", "Work", NULL);
    record_op(recorder, "inner", 30);
    let_time_pass(8000);
    proftree_op_end(middle);
    let_time_pass(1000);
    proftree_op_end(outer);
    save_and_free(recorder);
    ck_assert_str_eq(output_of(TIMES), HEADER "_TFProfRoot (--/40us)\n"
                                              "  inner (30us/30us)\n"
                                              "  middle (8us/8us)\n"
                                              "  outer (2us/2us)\n");
}
END_TEST

START_TEST(an_op_that_is_never_ended_is_dropped_with_the_one_around_it)
{
    proftree_recorder *recorder = enabled_recorder();
    proftree_op *outer = PROFTREE_OP_BEGIN(recorder, "outer", "Work", NULL);
    proftree_op *inner = PROFTREE_OP_BEGIN(recorder, "inner", "Work", NULL);
    proftree_op_end(outer);
    proftree_op_end(inner);
    proftree_op_end(outer);
    assert_export(recorder, 1, 1);
    proftree_recorder_free(recorder);
}
END_TEST

START_TEST(memory_is_bounded_and_what_is_dropped_is_counted)
{
    enum { OPS = 10000, MAX_BYTES = 32 * 1024, LEAST_FOR_AN_OP = 32 };
    proftree_recorder *recorder = proftree_recorder_new(MAX_BYTES);
    proftree_recorder_enable(recorder);
    for (int round = 0; round < 2; round++) {
        char name[16] = "same";
        for (int i = 0; i < OPS; i++) {
            if (_i == 1)
                snprintf(name, sizeof name, "op%d", i);
            record_op(recorder, name, 1);
        }
        proftree_recording *recording = proftree_recorder_export(recorder);
        const uint64_t kept = proftree_recording_ops(recording);
        ck_assert_uint_ge(kept, 100);
        ck_assert_uint_le(kept, MAX_BYTES / LEAST_FOR_AN_OP);
        ck_assert_uint_eq(proftree_recording_dropped(recording), OPS - kept);
        proftree_recording_free(recording);
    }
    assert_export(recorder, 0, 0);
    proftree_recorder_free(recorder);
}
END_TEST

START_TEST(the_program_warns_of_dropped_ops)
{
    proftree_recorder *recorder = proftree_recorder_new(8000); /* room for one page of 100 */
    proftree_recorder_enable(recorder);
    for (int i = 0; i < 123; i++)
        record_op(recorder, "a", 1);
    save_and_free(recorder);
    assert_contains(output_of("report --format json saved"), "23 of the ops had to be dropped");
}
END_TEST

START_TEST(ops_beyond_the_limits_are_dropped_and_the_rest_stay_in_place)
{
    enum { LEVELS = 20000, NESTED = 40, MOST_NESTED = 32 };
    static char long_name[70000];
    memset(long_name, 'n', sizeof long_name - 1);
    proftree_recorder *recorder = enabled_recorder();
    record_op(recorder, long_name, 1);
    proftree_op *shapeless = PROFTREE_OP_BEGIN(recorder, "a", "Work", NULL);
    proftree_op_add_input(shapeless, NULL, 2);
    proftree_op_end(shapeless);
    assert_export(recorder, 0, 2);

    proftree_op *open[NESTED];
    for (int i = 0; i < NESTED; i++)
        open[i] = PROFTREE_OP_BEGIN(recorder, "a", "Work", NULL);
    for (int i = NESTED; i-- > 0;)
        proftree_op_end(open[i]);
    assert_export(recorder, MOST_NESTED, NESTED - MOST_NESTED);

    for (int i = 0; i < LEVELS; i++)
        proftree_push_scope(recorder, "level");
    record_op(recorder, "deep", 1);
    assert_export(recorder, 0, 1);
    for (int i = 1; i < LEVELS; i++)
        proftree_pop_scope(recorder);
    record_op(recorder, "a", 2);
    save_and_free(recorder);
    assert_contains(output_of(TIMES), "\n    level/a (2us/2us)\n");
}
END_TEST

START_TEST(two_recorders_keep_apart)
{
    proftree_recorder *first = enabled_recorder(), *second = enabled_recorder();
    proftree_push_scope(first, "first");
    record_op(first, "a", 1);
    record_op(second, "b", 2);
    assert_export(first, 1, 0);
    proftree_recorder_free(first);
    save_and_free(second);
    ck_assert_str_eq(output_of(TIMES), HEADER "_TFProfRoot (--/2us)\n  b (2us/2us)\n");
}
END_TEST

TEST_SUITE(recorder)
{
    tcase_add_test(tests, an_export_has_what_came_since_the_last_enable_or_export);
    tcase_add_test(tests, disabling_drops_what_was_recorded);
    tcase_add_test(tests, an_op_that_spans_an_export_comes_in_the_next);
    tcase_add_test(tests, scopes_are_followed_while_disabled);
    tcase_add_test(tests, frames_make_the_code_view);
    tcase_add_test(tests, nested_ops_count_no_time_twice);
    tcase_add_test(tests, an_op_that_is_never_ended_is_dropped_with_the_one_around_it);
    tcase_add_loop_test(tests, memory_is_bounded_and_what_is_dropped_is_counted, 0, 2);
    tcase_add_test(tests, the_program_warns_of_dropped_ops);
    tcase_add_test(tests, ops_beyond_the_limits_are_dropped_and_the_rest_stay_in_place);
    tcase_add_test(tests, two_recorders_keep_apart);
}
