/* The names that TensorFlow gives to the files of single steps. */
#ifndef PT_READ_TENSORFLOW_STEP_NAMES_H
#define PT_READ_TENSORFLOW_STEP_NAMES_H

#include <stdbool.h>
#include <stdint.h>

/* Whether this names the run data of a step. */
bool pt_tf_is_step_name(const char *name);

/* Whether this is profile_STEP. */
bool pt_tf_is_dump_name(const char *name);

/* Reads run_metadata_STEP, run_metadata_STEP.PART, run_meta_STEP or profile_STEP, in any case. */
bool pt_tf_step_in_name(const char *path, int64_t *step, int64_t *part);

#endif
