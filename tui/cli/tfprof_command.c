#include "tui/cli/tfprof_command.h"

#include "core/tfprof/words.h"
#include "tui/cli/prompt.h"
#include "tui/cli/tfprof_inputs.h"
#include "tui/cli/tfprof_print.h"
#include "tui/memory_limit.h"

#include <unistd.h>

typedef enum { NO_ACTION, ANSWER, PROMPT, HELP } action;

typedef struct {
    action action;
    pt_tfprof_command command; /* for ANSWER */
    pt_tfprof_options options;
    tfprof_inputs inputs;
    uint64_t max_memory;
} request;

static action action_named(const char *word, pt_tfprof_command *command)
{
    if (pt_tfprof_command_from_name(pt_bytes_of(word), command))
        return ANSWER;
    if (strcmp(word, "prompt") == 0)
        return PROMPT;
    return strcmp(word, "help") == 0 ? HELP : NO_ACTION;
}

bool is_tfprof_command(int count, char *const *arguments)
{
    pt_tfprof_command command;
    if (count > 0 &&
        (action_named(arguments[0], &command) != NO_ACTION || strcmp(arguments[0], "-help") == 0))
        return true;
    if (count > 0 && arguments[0][0] != '-' && access(arguments[0], F_OK) != 0)
        return false; /* no PATH, so it names another command */
    for (int i = 0; i < count && strcmp(arguments[i], "--") != 0; i++) {
        input_flag flag;
        if (find_input_flag(pt_split_flag(pt_bytes_of(arguments[i])).name, &flag))
            return true;
    }
    return false;
}

/* The `take_` functions return how many arguments they took, or 0 on failure. */

static size_t take_option(request *asked, char *const *rest, size_t count, pt_error *err)
{
    const pt_bytes words[] = {pt_bytes_of(rest[0]), pt_bytes_of(count > 1 ? rest[1] : "")};
    const size_t taken = pt_tfprof_take_option(&asked->options, words, count > 1 ? 2 : 1, err);
    /* What failed as a value is a PATH if it exists, so the option stands alone. */
    if (taken == 0 && count > 1 && err->status == PT_BAD_USAGE && access(rest[1], F_OK) == 0)
        return pt_tfprof_take_option(&asked->options, words, 1, err);
    return taken;
}

static bool parse_batch(const char *value, int64_t *batch, pt_error *err)
{
    return (pt_parse_integer(pt_bytes_of(value), batch) && *batch > 0) ||
           pt_fail(err, PT_BAD_USAGE, "--batch '%s' is no batch size; give a number above 0",
                   value);
}

static size_t take_flag(request *asked, char *const *rest, size_t count, pt_error *err)
{
    const pt_flag flag = pt_split_flag(pt_bytes_of(rest[0]));
    input_flag input;
    const bool is_input = find_input_flag(flag.name, &input);
    const bool is_batch = pt_bytes_is(flag.name, "batch");
    if (!is_input && !is_batch && !pt_bytes_is(flag.name, "max-memory"))
        return take_option(asked, rest, count, err);
    if (!flag.has_value && count == 1)
        return pt_fail(err, PT_BAD_USAGE, "%s needs a value; see `proftree help`", rest[0]);
    const char *value = flag.has_value ? flag.value.data : rest[1];
    if (is_input)
        asked->inputs.flagged[input] = *value ? value : NULL; /* scripts pass --op_log_path= */
    else if (is_batch ? !parse_batch(value, &asked->inputs.batch, err)
                      : !parse_memory_limit(value, &asked->max_memory, err))
        return 0;
    return flag.has_value ? 1 : 2;
}

static size_t take_paths(request *asked, char *const *paths, size_t count, pt_error *err)
{
    for (size_t i = 0; i < count; i++)
        if (!PT_PUSH(asked->inputs.paths, paths[i]))
            return pt_fail_memory(err);
    return count;
}

static size_t take_argument(request *asked, char *const *rest, size_t count, pt_error *err)
{
    const pt_bytes word = pt_bytes_of(rest[0]);
    if (pt_bytes_is(word, "--"))
        return count == 1 || take_paths(asked, rest + 1, count - 1, err) ? count : 0;
    if (pt_bytes_is(word, "--help") || pt_bytes_is(word, "-help") || pt_bytes_is(word, "-h")) {
        asked->action = HELP;
        return count;
    }
    if (pt_bytes_is(word, "--as-tfprof"))
        return 1;
    if (pt_bytes_is(word, "--demo") || pt_bytes_starts(word, "--demo=")) {
        asked->inputs.demo = true;
        return pt_bytes_is(word, "--demo") || pt_bytes_is(word, "--demo=tensorflow") ||
               pt_fail(err, PT_BAD_USAGE,
                       "tfprof's commands have one demo, which is TensorFlow's; write --demo");
    }
    if (word.size > 1 && word.data[0] == '-')
        return take_flag(asked, rest, count, err);
    /* tfprof took its command after the flags as well as before them. */
    if (asked->action == NO_ACTION && asked->inputs.paths.count == 0) {
        asked->action = action_named(rest[0], &asked->command);
        if (asked->action != NO_ACTION)
            return 1;
    }
    return take_paths(asked, rest, 1, err);
}

static bool parse_arguments(request *asked, char *const *arguments, size_t count, pt_error *err)
{
    for (size_t at = 0, taken; at < count; at += taken) {
        taken = take_argument(asked, arguments + at, count - at, err);
        if (taken == 0)
            return false;
    }
    if (asked->action == NO_ACTION)
        asked->action = has_tfprof_inputs(&asked->inputs) ? PROMPT : HELP;
    if (asked->action == PROMPT && reads_standard_input(&asked->inputs))
        return pt_fail(err, PT_BAD_USAGE,
                       "the prompt reads its commands from standard input; give the profile as a "
                       "file");
    return true;
}

static exit_status carry_out(request *asked)
{
    pt_error err;
    if (asked->action == HELP)
        return print_tfprof_help(&err) ? STATUS_DONE : say_error(&err);
    limit_memory(asked->max_memory);
    asked->inputs.detail = asked->action == ANSWER
                               ? pt_tfprof_detail_for(asked->command, &asked->options)
                               : PT_TF_FOR_TIMELINES;
    pt_profile *profile = load_tfprof_inputs(&asked->inputs, &err);
    if (!profile)
        return say_error(&err);
    print_load_notices(profile);
    exit_status status = STATUS_DONE;
    if (asked->action == PROMPT)
        status = run_prompt(profile, &asked->options);
    else if (!print_answer(profile, asked->command, &asked->options, &err))
        status = say_error(&err);
    pt_profile_free(profile);
    return status;
}

exit_status run_tfprof_command(int count, char *const *arguments)
{
    request asked = {.options = pt_tfprof_default_options()};
    pt_error err;
    const exit_status status = parse_arguments(&asked, arguments, (size_t)count, &err)
                                   ? carry_out(&asked)
                                   : say_error(&err);
    pt_tfprof_options_free(&asked.options);
    free(asked.inputs.paths.items);
    return status;
}
