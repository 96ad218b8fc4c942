/* For O_TMPFILE. NOLINTNEXTLINE(bugprone-reserved-identifier) */
#define _GNU_SOURCE

#include "core/base/io/output.h"
#include "core/base/number.h"
#include "core/base/real.h"
#include "core/base/sort.h"
#include "core/base/strings.h"
#include "core/base/syntax/encode.h"
#include "core/base/syntax/wire.h"
#include "core/base/text.h"
#include "tests/support/support.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define BYTES(literal) ((pt_bytes){literal, sizeof(literal) - 1})

static pt_error err;

/* All that a source gives; `err` says how it ended. */
static pt_bytes drained(pt_bytes stored, bool *is_whole)
{
    pt_source *source = pt_source_from_bytes(stored, &err);
    *is_whole = false;
    if (!source)
        return pt_bytes_of(err.message);
    pt_source_need(source, SIZE_MAX);
    const pt_bytes contents = keep_until_test_ends(pt_source_window(source));
    *is_whole = pt_source_check(source, false, &err);
    pt_source_close(source);
    return contents;
}

START_TEST(a_source_undoes_gzip_members_marks_and_utf16)
{
    bool is_whole;
    pt_buffer members = {0};
    pt_buffer_add(&members, gzipped(BYTES("\xEF\xBB\xBFone ")));
    pt_buffer_add(&members, gzipped(BYTES("two")));
    pt_buffer_repeat(&members, 0, 100);
    ck_assert_str_eq(drained(pt_buffer_bytes(&members), &is_whole).data, "one two");
    ck_assert(is_whole);
    pt_buffer_free(&members);
    ck_assert_str_eq(drained(BYTES("\xFF\xFE"
                                   "a\0\xE9\0\x3D\xD8\0\xDE"),
                             &is_whole)
                         .data,
                     "a\xC3\xA9\xF0\x9F\x98\x80");
    ck_assert_str_eq(drained(gzipped(BYTES("\xFE\xFF\0a\xD8\0\0b")), &is_whole).data,
                     "a\xEF\xBF\xBD"
                     "b");
}
END_TEST

START_TEST(cut_and_damaged_gzip_are_told_apart)
{
    bool is_whole;
    pt_bytes packed = gzipped(BYTES("some contents"));
    ck_assert_str_eq(drained((pt_bytes){packed.data, packed.size - 3}, &is_whole).data,
                     "some contents");
    ck_assert(!is_whole);
    assert_contains(err.message, "cut short");
    ((char *)packed.data)[packed.size - 6] ^= 1;
    ck_assert_ptr_null(pt_source_from_bytes(packed, &err));
    assert_contains(err.message, "damaged gzip");
}
END_TEST

START_TEST(reals_are_bounded_and_rounded_as_libm_does)
{
    static const double values[] = {0, 0.49999999999999994, 0.5, -0.5, 2.5, -7.4, 0x1p53 + 2, NAN};
    for (size_t i = 0; i < PT_COUNT(values); i++) {
        ck_assert(isnan(values[i]) || pt_round(values[i]) == llround(values[i]));
        ck_assert(pt_min_real(1, values[i]) == fmin(1, values[i]));
        ck_assert(pt_max_real(values[i], 1) == fmax(values[i], 1));
    }
    ck_assert_int_eq(pt_round(INFINITY), 9000000000000000000);
}
END_TEST

static int64_t sum_of_nested_numbers(pt_bytes message)
{
    pt_source *source = pt_source_from_bytes(message, &err);
    pt_wire_stream outer = pt_wire_stream_open(source, &err);
    int64_t sum = 0;
    for (pt_field field; pt_wire_stream_next(&outer, &field);) {
        if (field.tag != PT_TAG(1, PT_WIRE_BYTES))
            continue;
        pt_wire_stream inner = pt_wire_stream_enter(&outer);
        while (pt_wire_stream_next(&inner, &field))
            sum += (int64_t)field.value;
        outer.failed = inner.failed;
    }
    pt_source_close(source);
    return outer.failed ? -1 : sum;
}

START_TEST(a_message_streams_through_the_window_and_a_cut_names_its_byte)
{
    pt_buffer message = {0};
    size_t mark = pt_encode_begin(&message, 2);
    pt_buffer_repeat(&message, 'x', 3 * PT_SOURCE_WINDOW);
    pt_encode_end(&message, mark);
    mark = pt_encode_begin(&message, 1);
    for (int i = 1; i <= 100000; i++)
        pt_encode_int(&message, 7, i);
    pt_encode_end(&message, mark);
    ck_assert_int_eq(sum_of_nested_numbers(pt_buffer_bytes(&message)), 5000050000);
    ck_assert_int_eq(sum_of_nested_numbers((pt_bytes){message.data, 900000}), -1);
    assert_contains(err.message, "cut short at byte 900000");
    ck_assert_int_eq(sum_of_nested_numbers(BYTES("\x0A\x02\x0A\x7F")), -1);
    assert_contains(err.message, "damaged length at byte 2");
    pt_buffer_free(&message);
}
END_TEST

START_TEST(varints_of_every_length_are_read_near_the_end_and_far_from_it)
{
    uint64_t seed = 1;
    for (unsigned round = 0; round < 64 * 12; round++) {
        const uint64_t written =
            (random_below(&seed, UINT64_MAX) | (uint64_t)1 << 63) >> round % 64;
        char bytes[2 * PT_LONGEST_VARINT + 2];
        memset(bytes, 0xFF, sizeof bytes);
        const char *end = pt_varint_store(bytes, written);
        uint64_t read;
        pt_wire wire = pt_wire_over(pt_bytes_between(bytes, end + round / 64));
        ck_assert(pt_wire_varint(&wire, &read) && read == written && (const char *)wire.at == end);
        wire = pt_wire_over(pt_bytes_between(bytes, end - 1));
        ck_assert(!pt_wire_varint(&wire, &read) && wire.damaged);
    }
}
END_TEST

START_TEST(a_discarded_output_leaves_the_old_file_and_no_litter)
{
    pt_output out;
    write_text("folder/file", "old");
    assert_ok(pt_output_open(&out, "folder/file", &err), err);
    pt_buffer_repeat(&out.buffer, 'x', 1000000);
    assert_ok(pt_output_drain(&out, &err), err);
    ck_assert(!pt_output_close(&out, false, &err));
    ck_assert_str_eq(run("cat folder/file; ls -A folder").out, "oldfile\n");
}
END_TEST

START_TEST(a_writer_that_is_killed_leaves_the_old_file)
{
    write_text("folder/file", "old");
    const pid_t writer = fork();
    if (writer == 0) {
        pt_output out;
        pt_output_open(&out, "folder/file", &err);
        pt_buffer_repeat(&out.buffer, 'x', 1000000);
        pt_output_drain(&out, &err);
        raise(SIGKILL);
    }
    ck_assert_int_eq(waitpid(writer, NULL, 0), writer);
    const bool has_unnamed_files = open("folder", O_TMPFILE | O_WRONLY, 0600) >= 0;
    ck_assert_str_eq(run("cat folder/file; ls -A folder | wc -l").out,
                     has_unnamed_files ? "old1\n" : "old2\n");
}
END_TEST

START_TEST(replacing_a_file_keeps_its_mode_and_links_to_it)
{
    struct stat about;
    write_text("file", "old");
    ck_assert(chmod("file", 0600) == 0 && symlink("file", "link") == 0);
    assert_ok(pt_write_file("link", BYTES("new"), &err), err);
    ck_assert_str_eq(read_bytes("file").data, "new");
    ck_assert(stat("file", &about) == 0 && (about.st_mode & 0777) == 0600);
}
END_TEST

START_TEST(compressed_output_inflates_to_what_was_written)
{
    pt_output out;
    pt_buffer plain = {0};
    uint64_t seed = 1;
    assert_ok(pt_output_open(&out, "file.gz", &err) && pt_output_gzip(&out, &err), err);
    for (int i = 0; i < 300000; i++) {
        const char byte = (char)random_below(&seed, 256);
        pt_buffer_char(&plain, byte);
        pt_buffer_char(&out.buffer, byte);
        if (i % 100000 == 99000)
            assert_ok(pt_output_drain(&out, &err), err);
    }
    assert_ok(pt_output_close(&out, true, &err), err);
    ck_assert(pt_bytes_equal(read_inflated("file.gz"), pt_buffer_bytes(&plain)));
    pt_buffer_free(&plain);
}
END_TEST

START_TEST(overlong_and_cut_characters_are_replaced_without_eating_the_next)
{
    pt_buffer text = {0};
    pt_text_add_safe(&text, BYTES("\xC0\x9B"
                                  "a\xE2\x82"
                                  "b\xC2\x9B"
                                  "c\xC3\xA9"));
#define X "\xEF\xBF\xBD"
    ck_assert_str_eq(pt_buffer_string(&text), X X "a" X X "b" X "c\xC3\xA9");
    text.size = 0;
    pt_text_add_ascii(&text, BYTES("\xC3\xA9\x1B"));
    ck_assert_str_eq(pt_buffer_string(&text), "??");
    pt_buffer_free(&text);
}
END_TEST

START_TEST(integers_saturate_and_never_become_unknown)
{
    int64_t value;
    ck_assert(pt_add(-INT64_MAX, -1) == -INT64_MAX && pt_add(INT64_MAX, 1) == INT64_MAX);
    ck_assert(pt_multiply(INT64_MAX, -2) == -INT64_MAX && pt_multiply(PT_UNKNOWN, 0) == PT_UNKNOWN);
    ck_assert(pt_parse_integer(BYTES("-9223372036854775807"), &value) && value == -INT64_MAX);
    ck_assert(!pt_parse_integer(BYTES("9223372036854775808"), &value) &&
              !pt_parse_integer(BYTES("-"), &value));
}
END_TEST

/* A first word equal to the key's left half is multiplied as 0, which hides the second word. */
START_TEST(names_that_collide_under_a_known_key_stay_apart_and_spread_under_a_drawn_one)
{
    enum { NAMES = 500 };
    const pt_hash_key known = {0x0123456789ABCDEF, 0xFEDCBA9876543211};
    pt_strings tables[2] = {0};
    ck_assert(pt_index_reserve(&tables[0].index) && pt_index_reserve(&tables[1].index));
    ck_assert_uint_ne(tables[0].index.key.left, tables[1].index.key.left);
    tables[0].index.key = known;
    for (size_t which = 0; which < 2; which++) {
        pt_strings *table = &tables[which];
        size_t like_the_last = 0;
        uint32_t last_hash = 0;
        for (uint64_t i = 0; i < 2 * NAMES; i++) {
            const uint64_t words[] = {known.left, i % NAMES};
            const pt_bytes name = {(const char *)words, sizeof words};
            ck_assert_uint_eq(pt_intern(table, name), 1 + i % NAMES);
            like_the_last += pt_hash_bytes(table->index.key, name) == last_hash;
            last_hash = pt_hash_bytes(table->index.key, name);
        }
        ck_assert(which == 0 ? like_the_last == 2 * NAMES - 1 : like_the_last < 5);
        pt_strings_free(table);
    }
}
END_TEST

/* Blocks that differ only in their top bits cancel out in many unkeyed hashes. */
START_TEST(names_built_to_collide_spread_over_the_table)
{
    enum { BLOCKS = 16, NAMES = 1 << BLOCKS };
    pt_strings strings = {0};
    for (uint32_t choice = 0; choice < NAMES; choice++) {
        char name[BLOCKS * 16] = {0};
        for (size_t block = 0; block < BLOCKS; block++)
            name[block * 16 + 7] = name[block * 16 + 15] = (char)((choice >> block & 1) << 7);
        if (pt_intern(&strings, (pt_bytes){name, sizeof name}) != choice + 1)
            ck_abort_msg("name %u got another's id", (unsigned)choice);
    }
    uint64_t displacement = 0;
    for (uint32_t at = 0; at <= strings.index.mask; at++)
        if (strings.index.slots[at].id)
            displacement += (at - strings.index.slots[at].hash) & strings.index.mask;
    ck_assert_uint_lt(displacement, 2 * NAMES);
    pt_strings_free(&strings);
}
END_TEST

START_TEST(the_binary_search_finds_the_first_of_equals_or_else_the_end)
{
    static const int sorted[] = {1, 3, 3, 3, 8};
    for (size_t high = 1; high <= PT_COUNT(sorted); high++)
        for (int wanted = 0; wanted < 10; wanted++) {
            size_t found, expected = 1;
            while (expected < high && sorted[expected] < wanted)
                expected++;
            PT_FIRST_WHERE(found, 1, high, sorted[found] >= wanted);
            ck_assert_uint_eq(found, expected);
        }
}
END_TEST

static pt_bytes name_of(const void *strings, uint32_t id)
{
    return pt_strings_bytes(strings, id);
}

START_TEST(the_radix_sort_of_names_agrees_with_comparing_them)
{
    static const pt_bytes pieces[] = {
        {"", 0}, {"\0", 1}, {"a", 1}, {"\xFF", 1}, {"a_long_shared_part/", 19}};
    uint64_t seed = (uint64_t)_i;
    pt_strings strings = {0};
    uint32_t ids[5000];
    for (size_t i = 0; i < PT_COUNT(ids); i++) {
        pt_buffer name = {0};
        for (uint64_t left = random_below(&seed, 4 + 4 * (uint64_t)_i); left > 0; left--)
            pt_buffer_add(&name, pieces[random_below(&seed, PT_COUNT(pieces))]);
        ids[i] = pt_intern(&strings, pt_buffer_bytes(&name));
        pt_buffer_free(&name);
    }
    ck_assert(pt_sort_by_name(ids, PT_COUNT(ids), name_of, &strings));
    for (size_t i = 1; i < PT_COUNT(ids); i++)
        if (pt_bytes_compare(name_of(&strings, ids[i - 1]), name_of(&strings, ids[i])) > 0)
            ck_abort_msg("name %zu is out of order", i);
    pt_strings_free(&strings);
}
END_TEST

START_TEST(the_radix_sort_is_stable_and_keeps_its_keys_whatever_their_range)
{
    enum { COUNT = 777 };
    uint64_t seed = (uint64_t)_i, keys[COUNT];
    pt_keyed items[COUNT];
    for (unsigned bits = 1; bits < 64; bits++) {
        const uint64_t shift = random_below(&seed, 64 - bits + 1);
        const uint64_t base = _i ? pt_ascending(-(int64_t)random_below(&seed, 1 << 20)) : 0;
        for (uint32_t i = 0; i < COUNT; i++) {
            keys[i] = base + (random_below(&seed, (uint64_t)1 << bits) << shift);
            items[i] = (pt_keyed){keys[i], i};
        }
        ck_assert(pt_sort_keyed(items, COUNT));
        for (size_t i = 0; i < COUNT; i++)
            if (items[i].key != keys[items[i].id] ||
                (i && (items[i - 1].key > items[i].key ||
                       (items[i - 1].key == items[i].key && items[i - 1].id >= items[i].id))))
                ck_abort_msg("with %u bits, item %zu is wrong", bits, i);
    }
}
END_TEST

TEST_SUITE(base)
{
    tcase_add_test(tests, the_binary_search_finds_the_first_of_equals_or_else_the_end);
    tcase_add_test(tests,
                   names_that_collide_under_a_known_key_stay_apart_and_spread_under_a_drawn_one);
    tcase_add_test(tests, a_source_undoes_gzip_members_marks_and_utf16);
    tcase_add_test(tests, cut_and_damaged_gzip_are_told_apart);
    tcase_add_test(tests, reals_are_bounded_and_rounded_as_libm_does);
    tcase_add_test(tests, a_message_streams_through_the_window_and_a_cut_names_its_byte);
    tcase_add_test(tests, varints_of_every_length_are_read_near_the_end_and_far_from_it);
    tcase_add_test(tests, a_discarded_output_leaves_the_old_file_and_no_litter);
    tcase_add_test(tests, a_writer_that_is_killed_leaves_the_old_file);
    tcase_add_test(tests, replacing_a_file_keeps_its_mode_and_links_to_it);
    tcase_add_test(tests, compressed_output_inflates_to_what_was_written);
    tcase_add_test(tests, overlong_and_cut_characters_are_replaced_without_eating_the_next);
    tcase_add_test(tests, integers_saturate_and_never_become_unknown);
    tcase_add_test(tests, names_built_to_collide_spread_over_the_table);
    tcase_add_loop_test(tests, the_radix_sort_is_stable_and_keeps_its_keys_whatever_their_range, 0,
                        3);
    tcase_add_loop_test(tests, the_radix_sort_of_names_agrees_with_comparing_them, 0, 4);
}
