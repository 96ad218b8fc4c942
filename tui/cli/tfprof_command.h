/* The commands that tfprof had: scope, graph, op, code, advise and the prompt. */
#ifndef PT_TUI_CLI_TFPROF_COMMAND_H
#define PT_TUI_CLI_TFPROF_COMMAND_H

#include "tui/message.h"

/* Whether the arguments (those after the program's name) are in tfprof's dialect: they begin with
 * one of its commands, or name no command and use one of its input flags. */
bool is_tfprof_command(int count, char *const *arguments);

exit_status run_tfprof_command(int count, char *const *arguments);

#endif
