/* tfprof's options, by the names and in the spellings that its prompt took.
 * Every failure but running out of memory is PT_BAD_USAGE, and names the option. */
#ifndef PT_TFPROF_OPTIONS_H
#define PT_TFPROF_OPTIONS_H

#include "core/base/buffer.h"

#include <stdint.h>

/* The words of -select and -order_by. The numbers come first. */
typedef enum {
    PT_TFPROF_BYTES,
    PT_TFPROF_PEAK_BYTES,
    PT_TFPROF_RESIDUAL_BYTES,
    PT_TFPROF_OUTPUT_BYTES,
    PT_TFPROF_MICROS,
    PT_TFPROF_ACCELERATOR_MICROS,
    PT_TFPROF_CPU_MICROS,
    PT_TFPROF_PARAMS,
    PT_TFPROF_FLOAT_OPS,
    PT_TFPROF_OCCURRENCE,
    PT_TFPROF_DEVICE,
    PT_TFPROF_OP_TYPES,
    PT_TFPROF_INPUT_SHAPES,
    PT_TFPROF_TENSOR_VALUE,
    PT_TFPROF_NAME,
} pt_tfprof_field;

enum { PT_TFPROF_METRICS = PT_TFPROF_OCCURRENCE };

typedef enum {
    PT_TFPROF_ACCOUNT,
    PT_TFPROF_START,
    PT_TFPROF_TRIM,
    PT_TFPROF_SHOW,
    PT_TFPROF_HIDE,
    PT_TFPROF_LISTS,
} pt_tfprof_list;

typedef enum {
    PT_TFPROF_TO_STDOUT,
    PT_TFPROF_TO_NONE,
    PT_TFPROF_TO_FILE,
    PT_TFPROF_TO_TIMELINE,
    PT_TFPROF_TO_PPROF,
    PT_TFPROF_TO_PROTO,
} pt_tfprof_output;

typedef struct {
    int64_t max_depth;
    int64_t minimum[PT_TFPROF_OCCURRENCE + 1]; /* by pt_tfprof_field */
    int64_t step;                              /* below 0 for the mean */
    pt_tfprof_field order_by;
    char *regexes[PT_TFPROF_LISTS]; /* joined by commas; NULL for the default */
    bool account_displayed_op_only;
    uint32_t select; /* a bit for each pt_tfprof_field */
    pt_tfprof_output output;
    char *outfile;
    bool keep_common; /* show the frames that every stack shares */
} pt_tfprof_options;

/* Those of tfprof's command line. Needs no memory. */
pt_tfprof_options pt_tfprof_default_options(void);
void pt_tfprof_options_free(pt_tfprof_options *options);

/* Free `copy` either way. */
bool pt_tfprof_options_copy(pt_tfprof_options *copy, const pt_tfprof_options *options,
                            pt_error *err);

/* Reads the option that `words` begin with: `-name value`, `--name=value` or a lone switch.
 * Returns how many words it took, or 0 on failure. */
size_t pt_tfprof_take_option(pt_tfprof_options *options, const pt_bytes *words, size_t count,
                             pt_error *err);

/* Reads a line such as "-max_depth 4 -select micros". A failure changes nothing. */
bool pt_tfprof_parse_options(pt_tfprof_options *options, pt_bytes line, pt_error *err);

/* Appends the settings, one to a line. */
void pt_tfprof_print_options(const pt_tfprof_options *options, pt_buffer *into);

/* The name of each option in turn, then NULL. */
const char *pt_tfprof_option_name(size_t index);

const char *pt_tfprof_field_name(pt_tfprof_field field);

/* A list's regexes, joined by commas. */
const char *pt_tfprof_regexes(const pt_tfprof_options *options, pt_tfprof_list list);

static inline bool pt_tfprof_selects(const pt_tfprof_options *options, pt_tfprof_field field)
{
    return options->select >> field & 1;
}

#endif
