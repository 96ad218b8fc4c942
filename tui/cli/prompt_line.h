/* Reading one line at the prompt: with history and completion when built with libedit. */
#ifndef PT_TUI_CLI_PROMPT_LINE_H
#define PT_TUI_CLI_PROMPT_LINE_H

#include "core/base/buffer.h"

/* Replaces what `line` holds. Prompts only when `is_typed`. The end of input is PT_CANCELLED. */
bool read_prompt_line(pt_buffer *line, bool is_typed, pt_error *err);

#endif
