#include "tui/screen/shorten.h"

#include "core/model/profile.h"

enum { DIGEST_BYTES = 512, SCANNED_BYTES = 4096, ROOM_FOR_SUFFIX = 20 };

#define SHORT_GRADIENT_SUFFIX " (grad)"

struct digest {
    char text[DIGEST_BYTES + 1];
    size_t size;
};

static void add(struct digest *digest, pt_bytes bytes)
{
    if (bytes.size <= DIGEST_BYTES - digest->size) {
        memcpy(digest->text + digest->size, bytes.data, bytes.size);
        digest->size += bytes.size;
        digest->text[digest->size] = '\0';
    }
}

static bool is_word_byte(char c)
{
    return c == '_' || (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

static pt_bytes take_word(pt_bytes *text)
{
    pt_bytes word = {text->data, 0};
    while (word.size < text->size && is_word_byte(text->data[word.size]))
        word.size++;
    *text = pt_bytes_after(*text, word.size);
    return word;
}

/* Words that most kernels share, and that so tell none from another. */
static bool is_dull(pt_bytes word)
{
    static const char *const words[] = {
        "void",      "bool",        "char",      "short",     "int",       "long",
        "unsigned",  "signed",      "float",     "double",    "const",     "true",
        "false",     "lambda",      "operator",  "anonymous", "namespace", "Array",
        "array",     "tuple",       "Half",      "half",      "BFloat16",  "Tensor",
        "TensorMap", "MakePointer", "GpuDevice", "DSizes",    "ReduceOp",  "Scalar",
    };
    static const char *const starts[] = {
        "TensorIterator",
        "OffsetCalculator",
        "TrivialOffsetCalculator",
        "LoadWith",
        "StoreWith",
        "gpu_kernel",
        "TensorEvaluator",
        "TensorAssignOp",
        "TensorCwise",
        "func_wrapper",
        "TensorListMetadata",
        "TensorListScalarListMetadata",
        "__",
    };
    static const char *const wrappers[] = {"BinaryFunctor", "AUnaryFunctor", "BUnaryFunctor"};
    bool dull = word.data[0] >= '0' && word.data[0] <= '9';
    for (size_t i = 0; !dull && i < PT_COUNT(words); i++)
        dull = pt_bytes_is(word, words[i]);
    for (size_t i = 0; !dull && i < PT_COUNT(starts); i++)
        dull = pt_bytes_starts(word, starts[i]);
    for (size_t i = 0; !dull && i < PT_COUNT(wrappers); i++)
        dull = pt_bytes_is(word, wrappers[i]);
    return dull;
}

static bool has_word(const struct digest *digest, pt_bytes word)
{
    for (pt_bytes rest = {digest->text, digest->size}; rest.size;) {
        if (pt_bytes_equal(take_word(&rest), word))
            return true;
        rest = pt_bytes_after(rest, rest.size > 0);
    }
    return false;
}

/* `void a::b<4, c::Add<float>>(int)` becomes `b<Add>`. */
static void digest_signature(pt_bytes text, struct digest *digest)
{
    int angles = 0, parentheses = 0, words = 0;
    while (text.size) {
        const pt_bytes word = take_word(&text);
        if (!word.size) {
            const char c = text.data[0];
            angles += (c == '<') - (c == '>' && angles > 0);
            parentheses += (c == '(') - (c == ')' && parentheses > 0);
            text = pt_bytes_after(text, 1);
        } else if (!pt_bytes_starts(text, "::") && (angles || !parentheses) &&
                   !(parentheses && words > 1) && !is_dull(word) && !has_word(digest, word)) {
            add(digest, pt_bytes_of(words == 0 ? "" : words == 1 ? "<" : ", "));
            add(digest, word);
            words++;
        }
    }
    if (words > 1)
        add(digest, pt_bytes_of(">"));
}

static bool is_signature(pt_bytes name)
{
    const pt_bytes head = pt_bytes_before(pt_bytes_before(name, '<'), '(');
    const bool has_brackets = head.size < name.size;
    return pt_bytes_starts(name, "void ") ||
           (has_brackets && pt_bytes_find(head, "::") && !pt_bytes_find(head, ": "));
}

/* Drops leading folders until the rest fits or none is left. */
static pt_bytes without_folders(pt_bytes name, int room)
{
    while (text_width(name, room) > room) {
        const pt_bytes folder = pt_bytes_before(pt_bytes_after(name, 1), '/');
        if (folder.size + 2 >= name.size || pt_bytes_find(folder, " "))
            break;
        name = pt_bytes_after(name, folder.size + 1);
    }
    return name;
}

static void pen_without_middle(struct pen *pen, enum role role, pt_bytes name)
{
    const int room = pen_room(pen);
    if (text_width(name, room) <= room) {
        pen_bytes(pen, role, name);
        return;
    }
    pen_bytes(pen, role, text_start(name, room * 2 / 5));
    pen_text(pen, role, "…");
    pen_bytes(pen, role, text_end(name, pen_room(pen)));
}

static void pen_shortened(struct pen *pen, enum role role, pt_bytes name)
{
    const pt_bytes start = {name.data, name.size < SCANNED_BYTES ? name.size : SCANNED_BYTES};
    struct digest digest = {.size = 0};
    if (is_signature(start))
        digest_signature(start, &digest);
    if (digest.size) {
        pen_without_middle(pen, role, (pt_bytes){digest.text, digest.size});
        return;
    }
    const int room = pen_room(pen);
    pt_bytes rest = text_width(name, room) <= room ? name : without_folders(name, room - 1);
    if (rest.size < name.size && text_width(rest, room) < room)
        pen_text(pen, role, "…");
    else if (rest.size < name.size)
        rest = pt_bytes_after(rest, 1);
    pen_without_middle(pen, role, rest);
}

void pen_name(struct pen *pen, enum role role, pt_bytes name)
{
    const int room = pen_room(pen);
    if (room == 0 || text_width(name, room) <= room) {
        pen_bytes(pen, role, name);
    } else if (room >= ROOM_FOR_SUFFIX && pt_bytes_ends(name, PT_GRADIENT_SUFFIX)) {
        struct pen before = *pen;
        pen_take_last(&before, (int)strlen(SHORT_GRADIENT_SUFFIX));
        pen_shortened(&before, role, (pt_bytes){name.data, name.size - strlen(PT_GRADIENT_SUFFIX)});
        pen->x = before.x;
        pen_text(pen, role, SHORT_GRADIENT_SUFFIX);
    } else {
        pen_shortened(pen, role, name);
    }
}
