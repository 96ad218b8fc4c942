#include "tests/fuzz/mutate.h"
#include "tests/support/random.h"

enum { MOST_DEPTH = 64 };

typedef enum { NUMBER, STRING, GROUP, TOKEN_KINDS } token_kind;

/* Picks evenly among the tokens that it is offered. */
typedef struct {
    token_kind kind;
    uint64_t *random, offered;
    pt_bytes picked;
} lottery;

static void offer(lottery *draw, token_kind kind, const char *start, const char *end)
{
    if (kind == draw->kind && random_below(draw->random, ++draw->offered) == 0)
        draw->picked = pt_bytes_between(start, end);
}

static const char *end_of_string(const char *at, const char *end)
{
    while (at < end && *at != '"')
        at += *at == '\\' && at + 1 < end ? 2 : 1;
    return at;
}

/* A group of a text proto takes its field's name along. */
static const char *start_of_group(const char *text, const char *brace)
{
    while (brace > text && (pt_is_letter(brace[-1]) || brace[-1] == '_' || brace[-1] == ' '))
        brace--;
    return brace;
}

/* Its data is NULL if there is none. A string comes without its quotes. */
static pt_bytes pick_token(pt_bytes text, token_kind kind, uint64_t *random)
{
    lottery draw = {kind, random, 0, {0}};
    const char *const end = text.data + text.size, *open[MOST_DEPTH];
    size_t depth = 0;
    for (const char *at = text.data; at < end;) {
        const char *const start = at++;
        if (*start == '"') {
            at = end_of_string(at, end);
            offer(&draw, STRING, start + 1, at);
            at += at < end;
        } else if (pt_is_digit(*start) || *start == '-') {
            while (at < end && (pt_is_digit(*at) || *at == '.'))
                at++;
            offer(&draw, NUMBER, start, at);
        } else if ((*start == '{' || *start == '[') && depth < MOST_DEPTH) {
            open[depth++] = start_of_group(text.data, start);
        } else if ((*start == '}' || *start == ']') && depth) {
            offer(&draw, GROUP, open[--depth], at + (at < end && *at == ','));
        }
    }
    return draw.picked;
}

static const char *edge_number(uint64_t *random)
{
    static const char *const edges[] = {"0",
                                        "1",
                                        "-1",
                                        "2",
                                        "0.001",
                                        "65536",
                                        "2147483648",
                                        "4294967296",
                                        "9223372036854775",
                                        "-9223372036854775",
                                        "4611686018427387",
                                        "9223372036854775807",
                                        "-9223372036854775808",
                                        "18446744073709551615",
                                        "1e308",
                                        "null"};
    return edges[random_below(random, PT_COUNT(edges))];
}

bool mutate_text(pt_bytes text, uint64_t *random, pt_buffer *into)
{
    const token_kind kind = (token_kind)random_below(random, TOKEN_KINDS);
    const pt_bytes old = pick_token(text, kind, random);
    if (!old.data)
        return false;
    pt_buffer_add(into, pt_bytes_between(text.data, old.data));
    if (random_below(random, 3) == 0) {
        pt_buffer_add(into, pick_token(text, kind, random));
    } else if (kind == NUMBER) {
        pt_buffer_text(into, edge_number(random));
    } else if (kind == STRING) {
        add_scrambled(into, old);
    } else if (random_below(random, 3) == 0) { /* or else the group is dropped */
        pt_buffer_add(into, random_below(random, 2) ? old : pick_token(text, kind, random));
        pt_buffer_add(into, old);
    }
    pt_buffer_add(into, pt_bytes_between(old.data + old.size, text.data + text.size));
    return true;
}
