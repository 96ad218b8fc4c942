/* Reads options from words and lines. */
#include "core/base/array.h"
#include "core/base/number.h"
#include "core/tfprof/option_table.h"
#include "core/tfprof/patterns.h"
#include "core/tfprof/words.h"

enum { QUOTED_SIZE = 200 };

static const uint32_t selectable = BIT(PT_TFPROF_NAME) - 1;
static const uint32_t orderable = (BIT(PT_TFPROF_OCCURRENCE + 1) - 1) | BIT(PT_TFPROF_NAME);

static bool parse_field(pt_bytes word, uint32_t allowed, pt_tfprof_field *field, pt_error *err)
{
    for (size_t i = 0; i <= PT_TFPROF_NAME; i++) {
        if (allowed & BIT(i) && pt_bytes_is(word, pt_tfprof_field_name((pt_tfprof_field)i))) {
            *field = (pt_tfprof_field)i;
            return true;
        }
    }
    pt_buffer words = {0};
    pt_tfprof_add_fields(&words, allowed, ", ");
    if (pt_buffer_check(&words, err))
        pt_fail(err, PT_BAD_USAGE, "choose from %s", pt_buffer_string(&words));
    pt_buffer_free(&words);
    return false;
}

static bool is_quote(char c)
{
    return c == '"' || c == '\'';
}

static pt_bytes without_quotes(pt_bytes value)
{
    while (value.size && is_quote(value.data[0]))
        value = pt_bytes_after(value, 1);
    while (value.size && is_quote(value.data[value.size - 1]))
        value.size--;
    return value;
}

static bool parse_select(pt_bytes value, uint32_t *select, pt_error *err)
{
    uint32_t fields = 0;
    for (pt_bytes word; pt_next_word(&value, ",", &word);) {
        pt_tfprof_field field;
        if (!parse_field(word, selectable, &field, err))
            return false;
        fields |= BIT(field);
    }
    *select = fields;
    return true;
}

/* Takes over `text`. */
static bool replace_text(char **slot, pt_buffer *text, pt_error *err)
{
    pt_buffer_char(text, '\0');
    if (!pt_buffer_check(text, err)) {
        pt_buffer_free(text);
        return false;
    }
    free(*slot);
    *slot = text->data;
    return true;
}

static bool parse_regexes(pt_bytes value, char **list, pt_error *err)
{
    pt_patterns patterns = {0};
    const bool is_valid = pt_patterns_compile(&patterns, value, err);
    pt_patterns_free(&patterns);
    if (!is_valid)
        return false;
    pt_buffer joined = {0};
    for (pt_bytes pattern; pt_next_word(&value, ",", &pattern);) {
        pt_buffer_text(&joined, joined.size ? "," : "");
        pt_buffer_add(&joined, pattern);
    }
    return replace_text(list, &joined, err);
}

static bool parse_switch(pt_bytes value, bool *is_on, pt_error *err)
{
    static const char *const words[][2] = {
        {"false", "true"}, {"f", "t"}, {"no", "yes"}, {"n", "y"}, {"0", "1"},
    };
    for (size_t pair = 0; pair < PT_COUNT(words); pair++) {
        for (size_t side = 0; side < 2; side++) {
            if (pt_bytes_is_in_any_case(value, words[pair][side])) {
                *is_on = side == 1;
                return true;
            }
        }
    }
    return pt_fail(err, PT_BAD_USAGE, "give true or false");
}

static bool parse_number(pt_bytes value, int64_t *number, pt_error *err)
{
    int64_t parsed;
    if (!pt_parse_integer(value, &parsed))
        return pt_fail(err, PT_BAD_USAGE, "give a whole number");
    *number = parsed;
    return true;
}

static bool parse_output(pt_bytes value, pt_tfprof_options *options, pt_error *err)
{
    const pt_bytes type = pt_bytes_before(value, ':');
    size_t output = 0;
    while (value.size && output < PT_TFPROF_OUTPUTS &&
           !pt_bytes_is(type, pt_tfprof_output_names[output]))
        output++;
    bool ok = output < PT_TFPROF_OUTPUTS;

    pt_bytes pairs = pt_bytes_after(value, type.size + (type.size < value.size)), path = {"", 0};
    for (pt_bytes pair; ok && pt_next_word(&pairs, ",", &pair);) {
        ok = output >= PT_TFPROF_TO_FILE && pt_bytes_starts(pair, OUTFILE_KEY);
        if (ok)
            path = pt_bytes_after(pair, strlen(OUTFILE_KEY));
    }
    if (!ok || (output >= PT_TFPROF_TO_FILE && path.size == 0))
        return pt_fail(err, PT_BAD_USAGE,
                       "give stdout, none, or TYPE:outfile=FILE where TYPE is file, timeline, "
                       "pprof or proto");
    pt_buffer text = {0};
    pt_buffer_add(&text, path);
    if (!replace_text(&options->outfile, &text, err))
        return false;
    options->output = (pt_tfprof_output)output;
    return true;
}

static bool parse_value(pt_tfprof_options *options, const option *which, pt_bytes value,
                        pt_error *err)
{
    if (value.size && memchr(value.data, '\0', value.size))
        return pt_fail(err, PT_BAD_USAGE, "leave out the NUL byte");
    switch (which->kind) {
    case DEPTH:
        return parse_number(value, &options->max_depth, err);
    case MINIMUM:
        return parse_number(value, &options->minimum[which->index], err);
    case STEP:
        return parse_number(value, &options->step, err);
    case ORDER:
        return parse_field(value, orderable, &options->order_by, err);
    case REGEXES:
        return parse_regexes(without_quotes(value), &options->regexes[which->index], err);
    case DISPLAYED_ONLY:
        return parse_switch(value, &options->account_displayed_op_only, err);
    case SELECT:
        return parse_select(without_quotes(value), &options->select, err);
    case OUTPUT:
        return parse_output(value, options, err);
    case KEEP_COMMON:
        break;
    }
    return parse_switch(value, &options->keep_common, err);
}

/* `word` is the name as it was written. */
static const option *find_option(pt_bytes name, pt_bytes word, pt_error *err)
{
    for (size_t i = 0; i < pt_tfprof_option_count; i++)
        if (pt_bytes_is(name, pt_tfprof_all_options[i].name))
            return &pt_tfprof_all_options[i];
    pt_fail(err, PT_BAD_USAGE, "Invalid option '%.*s'; `proftree help` lists the options",
            pt_quoted_size(word, QUOTED_SIZE), word.data);
    return NULL;
}

static bool set_value(pt_tfprof_options *options, const option *which, pt_bytes value,
                      pt_error *err)
{
    if (parse_value(options, which, value, err))
        return true;
    if (err->status == PT_BAD_USAGE) {
        const pt_error cause = *err;
        pt_fail(err, PT_BAD_USAGE, "Invalid option '-%s' value: '%.*s'; %s", which->name,
                pt_quoted_size(value, QUOTED_SIZE), value.data, cause.message);
    }
    return false;
}

size_t pt_tfprof_take_option(pt_tfprof_options *options, const pt_bytes *words, size_t count,
                             pt_error *err)
{
    const pt_flag flag = pt_split_flag(words[0]);
    const option *which = find_option(flag.name, pt_bytes_before(words[0], '='), err);
    if (!which)
        return 0;
    if (flag.has_value)
        return set_value(options, which, flag.value, err);
    const bool ends_here = count == 1 || pt_bytes_starts(words[1], "-");
    if (which->kind == KEEP_COMMON || (which->kind == DISPLAYED_ONLY && ends_here))
        return set_value(options, which, pt_bytes_of("true"), err);
    if (count == 1)
        return pt_fail(err, PT_BAD_USAGE, "Invalid option '-%s' value: ''; give it a value",
                       which->name);
    return set_value(options, which, words[1], err) ? 2 : 0;
}

static bool take_all(pt_tfprof_options *options, pt_bytes line, pt_error *err)
{
    for (pt_bytes words[2]; pt_next_word(&line, PT_BLANKS, &words[0]);) {
        pt_bytes after_value = line;
        const size_t count = pt_next_word(&after_value, PT_BLANKS, &words[1]) ? 2 : 1;
        const size_t taken = pt_tfprof_take_option(options, words, count, err);
        if (taken == 0)
            return false;
        if (taken == 2)
            line = after_value;
    }
    return true;
}

bool pt_tfprof_parse_options(pt_tfprof_options *options, pt_bytes line, pt_error *err)
{
    pt_tfprof_options changed;
    const bool ok = pt_tfprof_options_copy(&changed, options, err) && take_all(&changed, line, err);
    pt_tfprof_options_free(ok ? options : &changed);
    if (ok)
        *options = changed;
    return ok;
}
