#include "core/tfprof/option_table.h"

#include "core/base/array.h"

enum { DEFAULT_DEPTH = 10, NAME_COLUMN = 27 };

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

const char *const pt_tfprof_output_names[PT_TFPROF_OUTPUTS] = {
    [PT_TFPROF_TO_STDOUT] = "stdout", [PT_TFPROF_TO_NONE] = "none",
    [PT_TFPROF_TO_FILE] = "file",     [PT_TFPROF_TO_TIMELINE] = "timeline",
    [PT_TFPROF_TO_PPROF] = "pprof",   [PT_TFPROF_TO_PROTO] = "proto",
};

const option pt_tfprof_all_options[] = {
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
const size_t pt_tfprof_option_count = PT_COUNT(pt_tfprof_all_options);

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
    return index < pt_tfprof_option_count ? pt_tfprof_all_options[index].name : NULL;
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

void pt_tfprof_add_fields(pt_buffer *into, uint32_t fields, const char *separator)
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
        pt_tfprof_add_fields(into, options->select, ",");
        break;
    case OUTPUT:
        pt_buffer_format(into, "%s:", pt_tfprof_output_names[options->output]);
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
    for (size_t i = 0; i < pt_tfprof_option_count; i++) {
        /* tfprof has no such option, so its block stays as it was unless this one is set. */
        if (pt_tfprof_all_options[i].kind == KEEP_COMMON && !options->keep_common)
            continue;
        pt_buffer_format(into, "-%-*s", NAME_COLUMN, pt_tfprof_all_options[i].name);
        add_value(into, options, &pt_tfprof_all_options[i]);
        pt_buffer_char(into, '\n');
    }
}
