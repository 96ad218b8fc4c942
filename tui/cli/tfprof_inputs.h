/* What a tfprof command reads: PATHs, tfprof's input flags, or both. */
#ifndef PT_TUI_CLI_TFPROF_INPUTS_H
#define PT_TUI_CLI_TFPROF_INPUTS_H

#include "tui/options.h"

typedef enum {
    INPUT_PROFILE,
    INPUT_GRAPH,
    INPUT_OP_LOG,
    INPUT_RUN_META,
    INPUT_CHECKPOINT,
    INPUT_FLAGS,
} input_flag;

/* Texts point into argv. */
typedef struct {
    word_list paths;
    const char *flagged[INPUT_FLAGS]; /* NULL when not given */
    bool demo;
    int64_t batch;
    pt_tf_detail detail;
} tfprof_inputs;

/* `name` has no dashes. */
bool find_input_flag(pt_bytes name, input_flag *flag);

bool has_tfprof_inputs(const tfprof_inputs *inputs);
bool reads_standard_input(const tfprof_inputs *inputs);

/* A TensorFlow profile under tfprof's rules, which the caller frees; else NULL. */
pt_profile *load_tfprof_inputs(const tfprof_inputs *inputs, pt_error *err);

#endif
