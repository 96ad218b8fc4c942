/* What the tfprof commands print: answers on standard output, all else on standard error. */
#ifndef PT_TUI_CLI_TFPROF_PRINT_H
#define PT_TUI_CLI_TFPROF_PRINT_H

#include "core/tfprof/tfprof.h"

/* The profile's warnings, and the coverage after each RunMetadata. */
void print_load_notices(const pt_profile *profile);

bool print_answer(const pt_profile *profile, pt_tfprof_command command,
                  const pt_tfprof_options *options, pt_error *err);

bool print_settings(const pt_tfprof_options *options, pt_error *err);
bool print_tfprof_help(pt_error *err);

#endif
