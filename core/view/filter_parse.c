#include "core/model/cells.h"
#include "core/view/filter_terms.h"
#include "core/view/units.h"

enum { MOST_QUOTED = 120 };

/* One term, taken apart. `relation` is empty in a bare word. */
typedef struct {
    pt_bytes whole, key, relation, value;
    bool negated;
} term_text;

static const char *const field_names[] = {
    [PT_FIELD_NAME] = "name",   [PT_FIELD_OP] = "op",       [PT_FIELD_DEVICE] = "device",
    [PT_FIELD_SCOPE] = "scope", [PT_FIELD_PHASE] = "phase", [PT_FIELD_RANK] = "rank",
};

static const char *const comparison_signs[] = {
    [PT_BELOW] = "<", [PT_AT_MOST] = "<=", [PT_EQUAL] = "=", [PT_AT_LEAST] = ">=", [PT_ABOVE] = ">",
};

static const char *const example_values[] = {
    [PT_UNIT_COUNT] = "1000, 2.5M or 5%",
    [PT_UNIT_NANOSECONDS] = "100us, 1.5ms, 2s or 5%",
    [PT_UNIT_BYTES] = "512kB, 2MiB or 5%",
};

/* Copies one term into `plain` without its quotes, and returns its size in `text`. */
static size_t unquote(const char *text, pt_buffer *plain, bool *is_closed)
{
    char quote = '\0';
    size_t size = 0;
    for (; text[size] && (quote || !pt_is_space(text[size])); size++) {
        if (text[size] == quote)
            quote = '\0';
        else if (!quote && (text[size] == '"' || text[size] == '\''))
            quote = text[size];
        else
            pt_buffer_char(plain, text[size]);
    }
    *is_closed = quote == '\0';
    return size;
}

static term_text take_apart(const char *text)
{
    static const char key_letters[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-";
    static const char *const relations[] = {"<=", ">=", "==", "!=", "!~", "=~", "<", ">", "=", "~"};
    term_text term = {0};
    for (; *text == '!'; text++)
        term.negated = !term.negated;
    term.whole = pt_bytes_of(text);
    term.key = (pt_bytes){text, strspn(text, key_letters)};
    const pt_bytes rest = pt_bytes_after(term.whole, term.key.size);
    /* <module> and <lambda> are words. */
    if (term.key.size == 0 && text[0] == '<' && (text[1] < '0' || text[1] > '='))
        return term;
    for (size_t i = 0; i < PT_COUNT(relations) && term.relation.size == 0; i++) {
        if (!pt_bytes_starts(rest, relations[i]))
            continue;
        term.value = pt_bytes_after(rest, strlen(relations[i]));
        term.negated ^= relations[i][0] == '!';
        const bool has_spare_sign = strchr("!=", relations[i][0]) && relations[i][1];
        term.relation = pt_bytes_of(relations[i] + has_spare_sign);
    }
    return term;
}

static bool add_metric_term(pt_filter *filter, const term_text *text, pt_metric_term term,
                            pt_error *err)
{
    const pt_metric_info *metric = &filter->profile->metrics[term.metric];
    for (term.comparison = 0; !pt_bytes_is(text->relation, comparison_signs[term.comparison]);)
        if (++term.comparison == PT_COUNT(comparison_signs))
            return pt_fail(err, PT_BAD_USAGE, "a metric takes <, <=, =, >= or >");
    pt_bytes value = text->value;
    term.negated = text->negated;
    term.is_percent = pt_bytes_ends(value, "%");
    value.size -= term.is_percent;
    if (!pt_parse_value(value, term.is_percent ? PT_UNIT_COUNT : metric->unit, &term.limit))
        return pt_fail(err, PT_BAD_USAGE, "%.60s needs a value such as %s", metric->name,
                       example_values[metric->unit]);
    return PT_PUSH(filter->metric_terms, term) || pt_fail_memory(err);
}

static bool read_phase(pt_bytes value, pt_node_term *term, pt_error *err)
{
    term->backward = pt_bytes_is(value, "backward") || pt_bytes_is(value, "bwd");
    return term->backward || pt_bytes_is(value, "forward") || pt_bytes_is(value, "fwd") ||
           pt_fail(err, PT_BAD_USAGE, "a phase is forward or backward");
}

static bool read_rank(const pt_profile *profile, pt_bytes value, pt_node_term *term, pt_error *err)
{
    int64_t number;
    pt_selection selection;
    if (!pt_parse_integer(value, &number))
        return pt_fail(err, PT_BAD_USAGE, "a rank is a whole number");
    if (!pt_select_rank(profile, number, &selection, err))
        return false;
    term->rank = selection.rank;
    return true;
}

static bool read_pattern(pt_bytes value, pt_node_term *term, pt_error *err)
{
    /* Producers disagree on whether it is gpu or GPU. */
    pt_buffer pattern = {0};
    pt_buffer_text(&pattern, term->field == PT_FIELD_DEVICE ? "(?i)" : "");
    pt_buffer_add(&pattern, value);
    if (pt_buffer_check(&pattern, err))
        term->regex = pt_regex_compile(pt_buffer_bytes(&pattern), PT_REGEX_ANYWHERE, err);
    pt_buffer_free(&pattern);
    return term->regex != NULL;
}

static bool add_node_term(pt_filter *filter, const term_text *text, pt_node_field field,
                          pt_error *err)
{
    const bool takes_regex = field != PT_FIELD_PHASE && field != PT_FIELD_RANK;
    const bool is_regex = takes_regex && pt_bytes_is(text->relation, "~");
    pt_node_term term = {.field = field, .text = text->value, .negated = text->negated};
    if (!is_regex && !pt_bytes_is(text->relation, "="))
        return pt_fail(err, PT_BAD_USAGE, "%s takes =%s", field_names[field],
                       takes_regex ? " (the whole value) or ~ (a regex)" : "");
    if (text->value.size == 0)
        return pt_fail(err, PT_BAD_USAGE, "the value is missing; put no spaces inside a term");
    if (!PT_RESERVE(filter->node_terms, 1))
        return pt_fail_memory(err);
    if ((is_regex && !read_pattern(text->value, &term, err)) ||
        (field == PT_FIELD_PHASE && !read_phase(text->value, &term, err)) ||
        (field == PT_FIELD_RANK && !read_rank(filter->profile, text->value, &term, err)))
        return false;
    filter->node_terms.items[filter->node_terms.count++] = term;
    return true;
}

static bool fail_unknown_key(const pt_profile *profile, pt_bytes key, pt_error *err)
{
    pt_buffer known = {0};
    pt_profile_list_metrics(profile, &known);
    pt_fail(err, PT_BAD_USAGE,
            "no metric or field is called '%.*s'; use %sname, op, scope, device, "
            "phase or rank",
            pt_quoted_size(key, MOST_QUOTED), key.data, pt_buffer_string(&known));
    pt_buffer_free(&known);
    return false;
}

static bool add_term(pt_filter *filter, const char *plain, pt_error *err)
{
    const term_text text = take_apart(plain);
    if (text.whole.size == 0)
        return pt_fail(err, PT_BAD_USAGE, "it is empty; put ! directly before what it negates");
    if (text.relation.size == 0)
        return PT_PUSH(filter->node_terms,
                       (pt_node_term){.text = text.whole, .negated = text.negated}) ||
               pt_fail_memory(err);
    if (text.key.size == 0)
        return pt_fail(err, PT_BAD_USAGE,
                       "nothing is compared; write it with no spaces, as time>1ms");
    for (pt_node_field field = PT_FIELD_NAME; field < PT_COUNT(field_names); field++)
        if (pt_bytes_is(text.key, field_names[field]))
            return add_node_term(filter, &text, field, err);

    pt_bytes name = text.key;
    pt_metric_term term = {.of_self = pt_take_self_prefix(&name)};
    if (!pt_profile_find_metric(filter->profile, name, &term.metric))
        return fail_unknown_key(filter->profile, name, err);
    return add_metric_term(filter, &text, term, err);
}

static bool parse_term(pt_filter *filter, const char *text, pt_span *span, pt_error *err)
{
    pt_buffer plain = {0};
    bool is_closed;
    span->size = unquote(text + span->start, &plain, &is_closed);
    const char *kept = plain.failed ? NULL : pt_arena_copy(&filter->arena, pt_buffer_bytes(&plain));
    pt_buffer_free(&plain);
    if (!kept)
        return pt_fail_memory(err);
    if (is_closed ? add_term(filter, kept, err)
                  : pt_fail(err, PT_BAD_USAGE, "its quote is never closed; add the other one"))
        return true;
    if (err->status == PT_BAD_USAGE) {
        const pt_error cause = *err;
        pt_fail(err, PT_BAD_USAGE, "bad filter term '%.*s' at column %zu: %s",
                span->size < MOST_QUOTED ? (int)span->size : MOST_QUOTED, text + span->start,
                span->start + 1, cause.message);
    }
    return false;
}

pt_filter *pt_filter_parse(const pt_profile *profile, const char *text, pt_span *bad_term,
                           pt_error *err)
{
    pt_filter *filter = calloc(1, sizeof *filter);
    pt_span span = {0};
    bool ok = filter || pt_fail_memory(err);
    if (ok)
        filter->profile = profile;
    while (ok && text[span.start]) {
        span.size = 1;
        ok = pt_is_space(text[span.start]) || parse_term(filter, text, &span, err);
        span.start += ok ? span.size : 0;
    }
    if (ok)
        return filter;
    if (bad_term)
        *bad_term = span;
    pt_filter_free(filter);
    return NULL;
}

void pt_filter_free(pt_filter *filter)
{
    if (!filter)
        return;
    for (size_t i = 0; i < filter->node_terms.count; i++)
        pt_regex_free(filter->node_terms.items[i].regex);
    free(filter->node_terms.items);
    free(filter->metric_terms.items);
    pt_arena_free(&filter->arena);
    free(filter);
}
