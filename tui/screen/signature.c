#include "tui/screen/signature.h"

#include "core/base/number.h"

enum { SCANNED_BYTES = 4096, SHORTEST_MANGLED_WORD = 3 };

static pt_bytes take_while(pt_bytes *text, bool (*belongs)(char c))
{
    pt_bytes run = {text->data, 0};
    while (run.size < text->size && belongs(text->data[run.size]))
        run.size++;
    *text = pt_bytes_after(*text, run.size);
    return run;
}

static bool is_listed(pt_bytes word, const char *list, bool as_start)
{
    for (pt_bytes rest = pt_bytes_of(list); rest.size;) {
        const pt_bytes entry = take_while(&rest, pt_is_word_byte);
        const size_t size = as_start && entry.size < word.size ? entry.size : word.size;
        if (entry.size && pt_bytes_equal((pt_bytes){word.data, size}, entry))
            return true;
        rest = pt_bytes_after(rest, rest.size > 0);
    }
    return false;
}

/* Words that most kernels share. */
static bool is_dull(pt_bytes word)
{
    static const char words[] =
        "void bool char short int long unsigned signed float double const true false lambda "
        "operator anonymous namespace array tuple half Array Half BFloat16 Scalar ReduceOp "
        "BinaryFunctor AUnaryFunctor BUnaryFunctor DefaultPtrTraits RestrictPtrTraits "
        "Tensor TensorMap MakePointer GpuDevice DSizes";
    static const char starts[] =
        "__ _GLOBAL_ gpu_kernel func_wrapper LoadWith StoreWith OffsetCalculator TrivialOffset "
        "TensorIterator TensorList TensorEvaluator TensorAssignOp TensorCwise";
    return pt_is_digit(word.data[0]) || is_listed(word, words, false) ||
           is_listed(word, starts, true);
}

static void append(struct digest *digest, pt_bytes bytes)
{
    if (bytes.size < DIGEST_BYTES - digest->size) {
        memcpy(digest->text + digest->size, bytes.data, bytes.size);
        digest->size += bytes.size;
        digest->text[digest->size] = '\0';
    }
}

static void add_word(struct digest *digest, pt_bytes word)
{
    if (is_dull(word) || is_listed(word, digest->text, false))
        return;
    append(digest, pt_bytes_of(digest->words == 0 ? "" : digest->words == 1 ? "<" : ", "));
    append(digest, word);
    digest->words++;
}

/* Namespaces are left out, and so are parameters once a template argument has been found. */
static void add_written_words(struct digest *digest, pt_bytes text)
{
    int angles = 0, parentheses = 0;
    while (text.size) {
        const pt_bytes word = take_while(&text, pt_is_word_byte);
        if (!word.size) {
            const char c = text.data[0];
            parentheses += (c == '(') - (c == ')' && parentheses > 0);
            angles += parentheses ? 0 : (c == '<') - (c == '>' && angles > 0);
            text = pt_bytes_after(text, 1);
        } else if (!pt_bytes_starts(text, "::") &&
                   (!parentheses || (angles && digest->words < 2))) {
            add_word(digest, word);
        }
    }
}

/* A mangled word is its length and then its letters; a namespace is followed by the next length. */
static void add_mangled_words(struct digest *digest, pt_bytes text)
{
    while (text.size) {
        const char before = text.data[0];
        text = pt_bytes_after(text, !pt_is_digit(before));
        const pt_bytes digits = take_while(&text, pt_is_digit);
        const bool is_literal = digits.size && digits.data[-2] == 'L'; /* as in Li128E */
        int64_t size;
        if (is_literal || before == 'S' || before == 'T' || !pt_parse_integer(digits, &size) ||
            size < SHORTEST_MANGLED_WORD || (size_t)size > text.size)
            continue;
        const pt_bytes word = {text.data, (size_t)size};
        text = pt_bytes_after(text, word.size);
        if (!text.size || !pt_is_digit(text.data[0]))
            add_word(digest, word);
    }
}

static bool is_written_signature(pt_bytes name)
{
    pt_bytes rest = name;
    take_while(&rest, pt_is_word_byte);
    const bool has_arguments = pt_bytes_find(rest, "<") || pt_bytes_find(rest, "*");
    return pt_bytes_starts(name, "void ") ||
           (has_arguments && (pt_bytes_starts(rest, "::") || pt_bytes_ends(rest, ")")) &&
            !pt_bytes_find(rest, ": ") && !pt_bytes_find(rest, "/") &&
            !pt_bytes_starts(rest, " ") && !pt_bytes_starts(rest, "."));
}

bool digest_signature(pt_bytes name, struct digest *digest)
{
    name.size = name.size < SCANNED_BYTES ? name.size : SCANNED_BYTES;
    *digest = (struct digest){0};
    if (pt_bytes_starts(name, "_Z"))
        add_mangled_words(digest, name);
    else if (is_written_signature(name))
        add_written_words(digest, name);
    if (digest->words > 1)
        append(digest, pt_bytes_of(">"));
    return digest->size > 0;
}
