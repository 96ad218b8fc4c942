#include "core/model/names.h"

#include "core/model/builder_state.h"

/* Takes off the text up to the first slash outside parentheses. */
static pt_bytes next_part(pt_bytes *name)
{
    size_t size = 0;
    for (size_t depth = 0; size < name->size && (depth || name->data[size] != '/'); size++) {
        depth += name->data[size] == '(';
        depth -= name->data[size] == ')' && depth;
    }
    const pt_bytes part = {name->data, size};
    *name = pt_bytes_after(*name, size + (size < name->size));
    return part;
}

static bool unwrap(pt_bytes *part, const char *opening)
{
    if (!pt_bytes_starts(*part, opening) || !pt_bytes_ends(*part, ")"))
        return false;
    *part = pt_bytes_after(*part, strlen(opening));
    part->size--;
    return true;
}

static bool is_gradient_marker(pt_bytes part)
{
    static const char numbered[] = "gradients_";
    if (!pt_bytes_starts(part, "gradient"))
        return false;
    if (!pt_bytes_starts(part, numbered) || pt_bytes_is(part, numbered))
        return pt_bytes_is(part, "gradients") || pt_bytes_is(part, "gradient_tape");
    for (size_t i = sizeof numbered - 1; i < part.size; i++)
        if (!pt_is_digit(part.data[i]))
            return false;
    return true;
}

/* What a part is called once the marks of differentiation are off; empty if it is only a mark. */
static pt_bytes plain_part(pt_bytes part, bool *is_gradient)
{
    for (;;) {
        if (unwrap(&part, "transpose("))
            *is_gradient = true;
        else if (!unwrap(&part, "jvp("))
            break;
    }
    if (is_gradient_marker(part)) {
        *is_gradient = true;
        part.size = 0;
    } else if (*is_gradient && pt_bytes_ends(part, "_grad")) {
        part.size -= strlen("_grad");
    }
    return part;
}

static pt_place append_parts(pt_builder *builder, pt_place place, pt_bytes name, bool *is_gradient)
{
    while (name.size) {
        const pt_bytes part = plain_part(next_part(&name), is_gradient);
        if (part.size == 0)
            continue;
        if (place.leaf)
            place.path = pt_builder_path(builder, place.path, place.leaf);
        place.leaf = pt_builder_string(builder, part);
    }
    return place;
}

/* A layer's nodes share all but their last part, so each such beginning is split only once. */
static pt_place split_beginning(pt_builder *builder, pt_bytes beginning, bool *is_gradient)
{
    pt_known_scopes *known = &builder->known_scopes;
    const pt_str id = pt_intern(&known->beginnings, beginning);
    if (id == 0 || !pt_builder_require(builder, PT_RESERVE(known->splits, 1))) {
        pt_builder_require(builder, !known->beginnings.failed);
        return (pt_place){0};
    }
    if (id > known->splits.count) {
        pt_split_name split = {0};
        split.place = append_parts(builder, split.place, beginning, &split.is_gradient);
        known->splits.items[known->splits.count++] = split;
    }
    *is_gradient = known->splits.items[id - 1].is_gradient;
    return known->splits.items[id - 1].place;
}

pt_place pt_split_scope(pt_builder *builder, pt_bytes name, bool *is_gradient)
{
    *is_gradient = false;
    name = pt_bytes_before(name, ';');
    /* A slash inside parentheses divides nothing. */
    if (pt_builder_failed(builder) || pt_bytes_before(name, '(').size < name.size)
        return append_parts(builder, (pt_place){0}, name, is_gradient);
    const pt_bytes last = pt_bytes_after_last(name, '/');
    const pt_place layer =
        split_beginning(builder, (pt_bytes){name.data, name.size - last.size}, is_gradient);
    return append_parts(builder, layer, last, is_gradient);
}
