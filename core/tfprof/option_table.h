/* What reading and printing the options share. */
#ifndef PT_TFPROF_OPTION_TABLE_H
#define PT_TFPROF_OPTION_TABLE_H

#include "core/tfprof/options.h"

#define BIT(field) ((uint32_t)1 << (field))
#define OUTFILE_KEY "outfile="

enum { PT_TFPROF_OUTPUTS = PT_TFPROF_TO_PROTO + 1 };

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

extern const option pt_tfprof_all_options[];
extern const size_t pt_tfprof_option_count;
extern const char *const pt_tfprof_output_names[PT_TFPROF_OUTPUTS];

/* Appends the names of the fields whose bits are set, in alphabetical order. */
void pt_tfprof_add_fields(pt_buffer *into, uint32_t fields, const char *separator);

#endif
