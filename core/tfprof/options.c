#include "core/tfprof/options.h"

#include "core/base/number.h"
#include "core/tfprof/patterns.h"
#include "core/tfprof/words.h"

#define BIT(field) ((uint32_t)1 << (field))

enum { DEFAULT_DEPTH = 10, NAME_COLUMN = 27, QUOTED_SIZE = 200 };

static const char *const field_names[] = {
    [PT_TFPROF_BYTES] = "bytes",
    [PT_TFPROF_PEAK_BYTES] = "peak_bytes",
    [PT_TFPROF_RESIDUAL_BYTES] = "residual_bytes",
    [PT_TFPROF_OUTPUT_BYTES] = "output_bytes",
    [PT_TFPROF_MICROS] = "micros",
    [PT_TFPROF_ACCELERATOR_MICROS] = "accelerator_micros",
    [PT_TFPROF_CPU_MICROS] = "cpu_micros",
    [PT_TFPROF_PARAMS] = "params",
    [PT_TFPROF_FLOAT_OPS] = "float_ops",
    [PT_TFPROF_OCCURRENCE] = "occurrence",
    [PT_TFPROF_DEVICE] = "device",
    [PT_TFPROF_OP_TYPES] = "op_types",
    [PT_TFPROF_INPUT_SHAPES] = "input_shapes",
    [PT_TFPROF_TENSOR_VALUE] = "tensor_value",
    [PT_TFPROF_NAME] = "name",
};
static const uint32_t selectable = BIT(PT_TFPROF_NAME) - 1;
static const uint32_t orderable = (BIT(PT_TFPROF_OCCURRENCE + 1) - 1) | BIT(PT_TFPROF_NAME);

static const char *const output_names[] = {
    [PT_TFPROF_TO_STDOUT] = "stdout", [PT_TFPROF_TO_NONE] = "none",
    [PT_TFPROF_TO_FILE] = "file",     [PT_TFPROF_TO_TIMELINE] = "timeline",
    [PT_TFPROF_TO_PPROF] = "pprof",   [PT_TFPROF_TO_PROTO] = "proto",
};
#define OUTFILE_KEY "outfile="

typedef enum {
    DEPTH,
    MINIMUM,
    STEP,
    ORDER,
    REGEXES,
    DISPLAYED_ONLY,
    SELECT,
    OUTPUT,
    KEEP_COMMON,
} option_kind;

typedef struct {
    const char *name;
    option_kind kind;
    int index; /* which minimum, or which list */
} option;

static const option all_options[] = {
    {"max_depth", DEPTH, 0},
    {"min_bytes", MINIMUM, PT_TFPROF_BYTES},
    {"min_peak_bytes", MINIMUM, PT_TFPROF_PEAK_BYTES},
    {"min_residual_bytes", MINIMUM, PT_TFPROF_RESIDUAL_BYTES},
    {"min_output_bytes", MINIMUM, PT_TFPROF_OUTPUT_BYTES},
    {"min_micros", MINIMUM, PT_TFPROF_MICROS},
    {"min_accelerator_micros", MINIMUM, PT_TFPROF_ACCELERATOR_MICROS},
    {"min_cpu_micros", MINIMUM, PT_TFPROF_CPU_MICROS},
    {"min_params", MINIMUM, PT_TFPROF_PARAMS},
    {"min_float_ops", MINIMUM, PT_TFPROF_FLOAT_OPS},
    {"min_occurrence", MINIMUM, PT_TFPROF_OCCURRENCE},
    {"step", STEP, 0},
    {"order_by", ORDER, 0},
    {"account_type_regexes", REGEXES, PT_TFPROF_ACCOUNT},
    {"start_name_regexes", REGEXES, PT_TFPROF_START},
    {"trim_name_regexes", REGEXES, PT_TFPROF_TRIM},
    {"show_name_regexes", REGEXES, PT_TFPROF_SHOW},
    {"hide_name_regexes", REGEXES, PT_TFPROF_HIDE},
    {"account_displayed_op_only", DISPLAYED_ONLY, 0},
    {"select", SELECT, 0},
    {"output", OUTPUT, 0},
    {"keep-common", KEEP_COMMON, 0},
};

pt_tfprof_options pt_tfprof_default_options(void)
{
    return (pt_tfprof_options){
        .max_depth = DEFAULT_DEPTH,
        .step = -1,
        .order_by = PT_TFPROF_NAME,
        .select = BIT(PT_TFPROF_MICROS),
    };
}

void pt_tfprof_options_free(pt_tfprof_options *options)
{
    for (size_t list = 0; list < PT_TFPROF_LISTS; list++)
        free(options->regexes[list]);
    free(options->outfile);
    *options = pt_tfprof_default_options();
}

static bool duplicate(char **text)
{
    return !*text || (*text = strdup(*text)) != NULL;
}

bool pt_tfprof_options_copy(pt_tfprof_options *copy, const pt_tfprof_options *options,
                            pt_error *err)
{
    *copy = *options;
    bool ok = duplicate(&copy->outfile);
    for (size_t list = 0; list < PT_TFPROF_LISTS; list++)
        ok &= duplicate(&copy->regexes[list]);
    return ok || pt_fail_memory(err);
}

const char *pt_tfprof_option_name(size_t index)
{
    return index < PT_COUNT(all_options) ? all_options[index].name : NULL;
}

const char *pt_tfprof_field_name(pt_tfprof_field field)
{
    return field_names[field];
}

const char *pt_tfprof_regexes(const pt_tfprof_options *options, pt_tfprof_list list)
{
    if (options->regexes[list])
        return options->regexes[list];
    return list == PT_TFPROF_TRIM || list == PT_TFPROF_HIDE ? "" : ".*";
}

/* ---- Values */

static void add_fields(pt_buffer *into, uint32_t fields, const char *separator)
{
    for (const char *gap = ""; fields; gap = separator) {
        int first = __builtin_ctz(fields);
        for (int field = first; field <= PT_TFPROF_NAME; field++)
            if (fields & BIT(field) && strcmp(field_names[field], field_names[first]) < 0)
                first = field;
        pt_buffer_format(into, "%s%s", gap, field_names[first]);
        fields &= ~BIT(first);
    }
}

static bool parse_field(pt_bytes word, uint32_t allowed, pt_tfprof_field *field, pt_error *err)
{
    for (size_t i = 0; i < PT_COUNT(field_names); i++) {
        if (allowed & BIT(i) && pt_bytes_is(word, field_names[i])) {
            *field = (pt_tfprof_field)i;
            return true;
        }
    }
    pt_buffer words = {0};
    add_fields(&words, allowed, ", ");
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
    while (value.size && output < PT_COUNT(output_names) &&
           !pt_bytes_is(type, output_names[output]))
        output++;
    bool ok = output < PT_COUNT(output_names);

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

static void add_value(pt_buffer *into, const pt_tfprof_options *options, const option *which)
{
    switch (which->kind) {
    case DEPTH:
        pt_buffer_integer(into, options->max_depth);
        break;
    case MINIMUM:
        pt_buffer_integer(into, options->minimum[which->index]);
        break;
    case STEP:
        pt_buffer_integer(into, options->step);
        break;
    case ORDER:
        pt_buffer_text(into, field_names[options->order_by]);
        break;
    case REGEXES:
        pt_buffer_text(into, pt_tfprof_regexes(options, (pt_tfprof_list)which->index));
        break;
    case DISPLAYED_ONLY:
        pt_buffer_text(into, options->account_displayed_op_only ? "true" : "false");
        break;
    case SELECT:
        add_fields(into, options->select, ",");
        break;
    case OUTPUT:
        pt_buffer_format(into, "%s:", output_names[options->output]);
        if (options->output >= PT_TFPROF_TO_FILE)
            pt_buffer_format(into, OUTFILE_KEY "%s", options->outfile);
        break;
    case KEEP_COMMON:
        pt_buffer_text(into, "true");
        break;
    }
}

void pt_tfprof_print_options(const pt_tfprof_options *options, pt_buffer *into)
{
    for (size_t i = 0; i < PT_COUNT(all_options); i++) {
        /* tfprof has no such option, so its block stays as it was unless this one is set. */
        if (all_options[i].kind == KEEP_COMMON && !options->keep_common)
            continue;
        pt_buffer_format(into, "-%-*s", NAME_COLUMN, all_options[i].name);
        add_value(into, options, &all_options[i]);
        pt_buffer_char(into, '\n');
    }
}

/* ---- Names and lines */

static int quoted_size(pt_bytes text)
{
    return text.size < QUOTED_SIZE ? (int)text.size : QUOTED_SIZE;
}

/* `word` is the name as it was written. */
static const option *find_option(pt_bytes name, pt_bytes word, pt_error *err)
{
    for (size_t i = 0; i < PT_COUNT(all_options); i++)
        if (pt_bytes_is(name, all_options[i].name))
            return &all_options[i];
    pt_fail(err, PT_BAD_USAGE, "Invalid option '%.*s'; `proftree help` lists the options",
            quoted_size(word), word.data);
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
                quoted_size(value), value.data, cause.message);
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
