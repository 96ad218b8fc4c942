/* tfprof's prompt: commands from the terminal or a pipe, until the input ends. */
#ifndef PT_TUI_CLI_PROMPT_H
#define PT_TUI_CLI_PROMPT_H

#include "core/tfprof/tfprof.h"
#include "tui/message.h"

/* `set` changes `settings`. A rejected line does not change the status; a command that could not
 * read or write does, unless a person is typing. */
exit_status run_prompt(const pt_profile *profile, pt_tfprof_options *settings);

#endif
