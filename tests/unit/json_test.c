#include "core/base/limits.h"
#include "core/base/syntax/json_records.h"
#include "core/base/syntax/json_value.h"
#include "tests/support/trace_events.h"

#include <inttypes.h>
#include <stdio.h>

/* Writes each member as "key=KIND:raw;". */
static void list_members(pt_json *json, void *context)
{
    pt_buffer *list = context;
    list->size = 0;
    if (!pt_json_enter(json, '{'))
        json->at = pt_json_fail(json, json->at);
    for (pt_bytes key; pt_json_key(json, &key);) {
        const pt_json_value value = pt_json_take(json);
        pt_buffer_add(list, key);
        pt_buffer_format(list, "=%c:", "-bnpsao"[value.kind]);
        pt_buffer_add(list, value.raw);
        pt_buffer_char(list, ';');
    }
}

typedef struct {
    pt_json_fault fault;
    bool met_bare_value;
    const char *members;
} parsed;

static parsed parse(pt_bytes text)
{
    pt_error err = {0};
    pt_source *source = pt_source_from_bytes(text, &err);
    assert_ok(source, err);
    pt_json json;
    pt_buffer list = {0};
    const pt_json_fault fault = pt_json_pull(source, &json, list_members, &list);
    const parsed result = {fault, json.met_bare_value,
                           keep_until_test_ends(pt_buffer_bytes(&list)).data};
    pt_buffer_free(&list);
    pt_source_close(source);
    return result;
}

static const char every_kind[] =
    " {'a' : -1.5e+3 ,\r\n\t'b':'x','c':'\\'é','d':[1,{'e':[ ]},'}'],'f':{},'g':true,'h':null}";

START_TEST(values_of_every_kind_come_as_written)
{
    const parsed result = parse(with_quotes(every_kind));
    ck_assert_int_eq(result.fault, PT_JSON_OK);
    ck_assert(!result.met_bare_value);
    ck_assert_str_eq(
        result.members,
        with_quotes("a=n:-1.5e+3;b=p:x;c=s:\\'é;d=a:[1,{'e':[ ]},'}'];f=o:{};g=b:true;h=-:null;")
            .data);
}
END_TEST

START_TEST(a_record_cut_at_any_byte_is_cut_not_damaged)
{
    const pt_bytes whole = with_quotes(every_kind);
    for (size_t size = 0; size < whole.size; size++)
        ck_assert_int_eq(parse((pt_bytes){whole.data, size}).fault, PT_JSON_CUT);
}
END_TEST

START_TEST(empty_and_unquoted_values_are_null)
{
    const parsed result = parse(with_quotes("{'a': ,'b':-inf,'c':cuda:0 x ,'d':1e,'e':[nan,],}"));
    ck_assert_int_eq(result.fault, PT_JSON_OK);
    ck_assert(result.met_bare_value);
    ck_assert_str_eq(result.members, "a=-:;b=-:-inf;c=-:cuda:0 x;d=-:1e;e=a:[nan,];");
}
END_TEST

static const char *const damaged[] = {
    "{'a' 1}",   "{a:1}",         "{'a':1 'b':2}",   "{'a':'x'y'}",
    "{'a':[1}}", "{'a':{'b':1]}", "{'a':{'b':1,2}}", "{'a':1]",
};

START_TEST(broken_structure_is_damage)
{
    ck_assert_int_eq(parse(with_quotes(damaged[_i])).fault, PT_JSON_DAMAGED);
}
END_TEST

START_TEST(nesting_is_refused_only_past_the_limit)
{
    const size_t brackets = PT_MAX_NESTING - 1 + (size_t)_i;
    pt_buffer text = {0};
    pt_buffer_text(&text, "{\"a\":");
    pt_buffer_repeat(&text, '[', brackets);
    pt_buffer_repeat(&text, ']', brackets);
    pt_buffer_char(&text, '}');
    ck_assert_int_eq(parse(pt_buffer_bytes(&text)).fault, _i ? PT_JSON_TOO_DEEP : PT_JSON_OK);
    pt_buffer_free(&text);
}
END_TEST

START_TEST(a_record_may_be_larger_than_the_window)
{
    pt_buffer text = {0};
    pt_buffer_text(&text, "{\"a\":\"");
    pt_buffer_repeat(&text, 'x', 3 * PT_SOURCE_WINDOW);
    pt_buffer_text(&text, "\",\"b\":7}");
    const parsed result = parse(pt_buffer_bytes(&text));
    ck_assert_int_eq(result.fault, PT_JSON_OK);
    ck_assert_str_eq(result.members + strlen("a=p:") + 3 * PT_SOURCE_WINDOW, ";b=n:7;");
    pt_buffer_free(&text);
}
END_TEST

static const pt_json_key_rule inner_rules[] = {
    {"ts", .id = 4}, {"dims", .id = 5}, {NULL, .id = PT_JSON_IGNORED}};
static const pt_json_key_rule outer_rules[] = {
    {"ts", .id = 0},
    {"kind", 1, .tells_kind = true},
    {"a key that is much too long to be remembered, whatever its value may be", .id = 2},
    {"args", 3, .inner = inner_rules},
    {NULL, .id = PT_JSON_IGNORED}};

/* What pt_json_take_record must give, with nothing remembered. */
static void take_plainly(pt_json *json, pt_json_record *record)
{
    record->start = json->at;
    pt_json_enter(json, '{');
    for (pt_bytes key; pt_json_key(json, &key);) {
        const pt_json_key_rule *rule = pt_json_rule_of(key, outer_rules);
        if (!rule->inner || !pt_json_enter(json, '{'))
            pt_json_keep(record, rule->id, pt_json_take(json));
        else
            while (pt_json_key(json, &key))
                pt_json_keep(record, pt_json_rule_of(key, inner_rules)->id, pt_json_take(json));
    }
}

/* Mostly the first, so that values stay the same for a while. */
static const char *pick(uint64_t *seed, unsigned odds, const char *const *list, size_t count)
{
    return list[random_below(seed, odds) ? 0 : random_below(seed, count)];
}

static void write_members(uint64_t *seed, unsigned odds, bool is_inner, pt_buffer *text)
{
    static const char *const keys[] = {
        "'ts':",
        "'kind': ",
        "\n      'dims' : ",
        "'tts':",
        "'args': ",
        "'':",
        "'a key that is much too long to be remembered, whatever its value may be':"};
    static const char *const values[] = {
        "12",       "123",    "1",    "12.5", "-12",    "12e3",   " 12",       "12 ",
        "'12'",     "'1\\''", "null", "true", "true 1", "[1, 2]", "[1, 2, 3]", "[1,nan]",
        "{'ts':1}", "nan",    "",     "'",    "90",     "1:",     "/2",        "09.9"};
    static const char *const ends[] = {",", ",\n", " ,", ""};
    for (size_t i = 0; i < 4; i++) {
        if (random_below(seed, 4 * odds) == 0)
            pt_buffer_format(text, "'new%d':1,", (int)random_below(seed, 1000));
        pt_buffer_text(text,
                       keys[random_below(seed, odds) ? i : random_below(seed, PT_COUNT(keys))]);
        pt_buffer_text(text, pick(seed, odds, values, PT_COUNT(values)));
        pt_buffer_text(text, i == 3 && is_inner ? "" : pick(seed, 4 * odds, ends, PT_COUNT(ends)));
    }
}

START_TEST(remembered_layouts_give_what_a_plain_parse_gives)
{
    uint64_t seed = (uint64_t)_i + 1;
    const unsigned odds = 2U << _i;
    pt_json_layouts *seen = pt_json_layouts_new(outer_rules);
    pt_buffer text = {0};
    unsigned sound = 0;
    for (int round = 0; round < 2000; round++) {
        text.size = 0;
        pt_buffer_char(&text, '{');
        write_members(&seed, odds, false, &text);
        pt_buffer_text(&text, "'args': {");
        write_members(&seed, odds, true, &text);
        pt_buffer_text(&text, "} }");
        text.size -= random_below(&seed, 10) ? 0 : random_below(&seed, text.size);
        for (size_t i = 0; i < text.size; i++)
            text.data[i] = (char)(text.data[i] == '\'' ? '"' : text.data[i]);
        const size_t size = text.size;
        pt_buffer_repeat(&text, '\0', PT_SOURCE_PADDING);

        pt_json fast = {.at = text.data, .end = text.data + size}, plain = fast;
        pt_json_word room[2][PT_JSON_IDS];
        pt_json_record got = {.values = room[0]}, wanted = {.values = room[1]};
        pt_json_take_record(&fast, seen, &got);
        take_plainly(&plain, &wanted);
        bool is_same =
            fast.fault == plain.fault && got.present == wanted.present &&
            (fast.fault ? fast.fault_at == plain.fault_at
                        : fast.at == plain.at && fast.met_bare_value == plain.met_bare_value);
        for (unsigned id = 0; id < PT_JSON_IGNORED; id++)
            is_same &= !(wanted.present >> id & 1) || got.values[id] == wanted.values[id];
        if (!is_same)
            ck_abort_msg("round %d: %s", round, text.data);
        sound += !fast.fault;
    }
    ck_assert_uint_gt(sound, 500);
    pt_buffer_free(&text);
    free(seen);
}
END_TEST

START_TEST(the_short_way_with_numbers_gives_what_the_long_one_does)
{
    static const char *const tails[] = {"", ".5", ".505", ".5055", "e2", ".1e2", "."};
    uint64_t seed = 5;
    for (int round = 0; round < 5000; round++) {
        char text[PT_SOURCE_PADDING] = "-";
        size_t size = random_below(&seed, 8) == 0;
        for (size_t digits = 1 + random_below(&seed, 20); digits; digits--)
            text[size++] = (char)('0' + random_below(&seed, 10));
        snprintf(text + size, sizeof text - size, "%s",
                 tails[random_below(&seed, PT_COUNT(tails))]);
        for (unsigned decimals = 0; decimals <= 3; decimals += 3) {
            int64_t got = 0, wanted = 0;
            const bool fits = pt_json_fixed_point(pt_bytes_of(text), decimals, &wanted);
            if (pt_json_number(pt_bytes_of(text), decimals, &got) != fits ||
                (fits && got != wanted))
                ck_abort_msg("%s with %u decimals", text, decimals);
        }
    }
}
END_TEST

static const struct {
    const char *raw, *text;
    bool is_path;
    unsigned flaws;
} strings[] = {
    {"a\\n\\t\\\"\\\\\\/", "a\n\t\"\\/", false, 0},
    {"\\u00e9\\u003C\\ud83d\\uDE00", "é<\xF0\x9F\x98\x80", false, 0},
    {"\\ud83d!", "\xEF\xBF\xBD!", false, 0},
    {"torch\\nn\\modules\\utils.py", "torch\\nn\\modules\\utils.py", false, PT_JSON_BARE_BACKSLASH},
    {"torch\\nn\\functional.py", "torch\\nn\\functional.py", true, PT_JSON_BARE_BACKSLASH},
    {"torch\\\\nn", "torch\\nn", true, 0},
    {"two\nlines", "two\nlines", false, PT_JSON_CONTROL_BYTE},
    {"caf\xE9", "caf\xE9", false, PT_JSON_INVALID_UTF8},
};

START_TEST(strings_are_unescaped_and_their_flaws_named)
{
    pt_buffer text = {0};
    ck_assert_uint_eq(pt_json_unescape(pt_bytes_of(strings[_i].raw), strings[_i].is_path, &text),
                      strings[_i].flaws);
    ck_assert_str_eq(pt_buffer_string(&text), strings[_i].text);
    pt_buffer_free(&text);
}
END_TEST

static const struct {
    const char *text;
    int64_t thousandths;
} numbers[] = {
    {"1712195495519689.25", 1712195495519689250},
    {"1712195495519689.047", 1712195495519689047},
    {"7", 7000},
    {"0.0005", 1},
    {"0.00049999", 0},
    {"-2.0015", -2002},
    {"1.5e3", 1500000},
    {"25E-4", 3},
    {"1e+0", 1000},
    {"0e99999999999999999999", 0},
    {"1e-99999999999999999999", 0},
    {"9223372036854775.807", INT64_MAX},
    {"9223372036854775.808", PT_UNKNOWN},
    {"9223372036854775.8075", PT_UNKNOWN},
    {"1e300", PT_UNKNOWN},
    {"", PT_UNKNOWN},
    {"1e", PT_UNKNOWN},
    {"1.2.345", PT_UNKNOWN},
    {"1234:678", PT_UNKNOWN},
    {"1234567/", PT_UNKNOWN},
    {"nan", PT_UNKNOWN},
};

START_TEST(decimals_become_fixed_point_exactly)
{
    int64_t value;
    const bool fits = pt_json_fixed_point(pt_bytes_of(numbers[_i].text), 3, &value);
    ck_assert_int_eq(fits ? value : PT_UNKNOWN, numbers[_i].thousandths);
}
END_TEST

START_TEST(the_fast_path_for_numbers_agrees_with_the_general_one)
{
    uint64_t seed = 1;
    for (int round = 0; round < 2000; round++) {
        const int64_t expected = (int64_t)(random_below(&seed, INT64_MAX) >> round % 63);
        char simple[32], general[32];
        snprintf(simple, sizeof simple, "%" PRId64 ".%03d", expected / 1000,
                 (int)(expected % 1000));
        snprintf(general, sizeof general, "%" PRId64 "e-3", expected);
        int64_t first, second;
        ck_assert(pt_json_fixed_point(pt_bytes_of(simple), 3, &first) && first == expected &&
                  pt_json_fixed_point(pt_bytes_of(general), 3, &second) && second == expected);
    }
}
END_TEST

TEST_SUITE(json)
{
    tcase_add_test(tests, values_of_every_kind_come_as_written);
    tcase_add_test(tests, a_record_cut_at_any_byte_is_cut_not_damaged);
    tcase_add_test(tests, empty_and_unquoted_values_are_null);
    tcase_add_loop_test(tests, broken_structure_is_damage, 0, PT_COUNT(damaged));
    tcase_add_loop_test(tests, nesting_is_refused_only_past_the_limit, 0, 2);
    tcase_add_test(tests, a_record_may_be_larger_than_the_window);
    tcase_add_loop_test(tests, remembered_layouts_give_what_a_plain_parse_gives, 0, 6);
    tcase_add_test(tests, the_short_way_with_numbers_gives_what_the_long_one_does);
    tcase_add_loop_test(tests, strings_are_unescaped_and_their_flaws_named, 0, PT_COUNT(strings));
    tcase_add_loop_test(tests, decimals_become_fixed_point_exactly, 0, PT_COUNT(numbers));
    tcase_add_test(tests, the_fast_path_for_numbers_agrees_with_the_general_one);
}
