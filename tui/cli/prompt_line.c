#include "tui/cli/prompt_line.h"

#include "core/tfprof/tfprof.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#define PROMPT "tfprof> "

/* A program may wait for each answer, so lines cannot come through a pt_source, which reads ahead.
 */
static bool drop_byte_order_mark(pt_buffer *line, pt_error *err)
{
    static const char mark[] = "\xEF\xBB\xBF";
    const pt_bytes text = pt_buffer_bytes(line);
    if (pt_bytes_starts(text, "\xFF\xFE") || pt_bytes_starts(text, "\xFE\xFF"))
        return pt_fail(err, PT_BAD_INPUT,
                       "standard input: the commands are in UTF-16; pipe them through `iconv -f "
                       "UTF-16 -t UTF-8`");
    if (pt_bytes_starts(text, mark)) {
        line->size -= strlen(mark);
        memmove(line->data, line->data + strlen(mark), line->size);
    }
    return true;
}

static bool read_plain(pt_buffer *line, pt_error *err)
{
    int c = getchar();
    for (; c != EOF && c != '\n' && !line->failed; c = getchar())
        pt_buffer_char(line, (char)c);
    if (ferror(stdin)) {
        pt_error_set_errno(err, PT_BAD_INPUT, errno, "give the commands from a file or a pipe");
        pt_error_prefix(err, "standard input");
        return false;
    }
    return pt_buffer_check(line, err) && drop_byte_order_mark(line, err) &&
           (c != EOF || line->size > 0 || pt_fail(err, PT_CANCELLED, "end of input"));
}

#ifdef HAVE_LIBEDIT
#include <editline/readline.h>

enum { LONGEST_CANDIDATE = 64 };

static const char *command_word(size_t index)
{
    static const char *const others[] = {"set", "help", "quit", NULL};
    return index < PT_TFPROF_COMMANDS ? pt_tfprof_command_name((pt_tfprof_command)index)
                                      : others[index - PT_TFPROF_COMMANDS];
}

static const char *field_word(size_t index)
{
    return index <= PT_TFPROF_NAME ? pt_tfprof_field_name((pt_tfprof_field)index) : NULL;
}

/* Completion's state, since libedit passes its callbacks no context. */
static struct {
    const char *(*word)(size_t index);
    int dashes;
    size_t next;
} candidates;

static char *next_candidate(const char *typed, int calls_so_far)
{
    if (calls_so_far == 0)
        candidates.next = 0;
    for (const char *word; (word = candidates.word(candidates.next)) != NULL;) {
        char text[LONGEST_CANDIDATE];
        snprintf(text, sizeof text, "%.*s%s", candidates.dashes, "--", word);
        candidates.next++;
        if (pt_bytes_starts(pt_bytes_of(text), typed))
            return strdup(text);
    }
    return NULL;
}

static char **complete(const char *typed, int start, int end)
{
    (void)end;
    rl_attempted_completion_over = 1; /* never fall back on file names */
    const pt_bytes before = pt_bytes_trim((pt_bytes){rl_line_buffer, (size_t)start});
    const bool is_field = pt_bytes_ends(before, "-select") || pt_bytes_ends(before, "-order_by") ||
                          pt_bytes_ends(before, ",");
    const bool is_option = before.size > 0 && !is_field;
    candidates.word = is_option ? pt_tfprof_option_name : is_field ? field_word : command_word;
    candidates.dashes = !is_option ? 0 : pt_bytes_starts(pt_bytes_of(typed), "--") ? 2 : 1;
    return rl_completion_matches(typed, next_candidate);
}

static bool read_typed(pt_buffer *line, pt_error *err)
{
    static char separators[] = " \t,";
    rl_outstream = stderr; /* standard output may be going to a file */
    rl_basic_word_break_characters = rl_completer_word_break_characters = separators;
    rl_attempted_completion_function = complete;
    char *text = readline(PROMPT);
    if (!text) {
        fputc('\n', stderr);
        return pt_fail(err, PT_CANCELLED, "end of input");
    }
    if (*text)
        add_history(text);
    pt_buffer_text(line, text);
    free(text);
    return pt_buffer_check(line, err);
}
#else
static bool read_typed(pt_buffer *line, pt_error *err)
{
    fputs(PROMPT, stderr);
    return read_plain(line, err);
}
#endif

bool read_prompt_line(pt_buffer *line, bool is_typed, pt_error *err)
{
    line->size = 0;
    return is_typed ? read_typed(line, err) : read_plain(line, err);
}
