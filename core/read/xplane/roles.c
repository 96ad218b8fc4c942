#include "core/read/xplane/roles.h"

#include "core/model/names.h"

#define DIGITS "0123456789"
#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ_"
#define WORD CAPITALS DIGITS "abcdefghijklmnopqrstuvwxyz"

static bool is_made_of(pt_bytes text, const char *allowed)
{
    for (size_t i = 0; i < text.size; i++)
        if (!pt_is_one_of(text.data[i], allowed))
            return false;
    return text.size > 0;
}

/* What precedes the last `separator`, or everything. */
static pt_bytes before_last(pt_bytes text, char separator)
{
    const size_t tail = pt_bytes_after_last(text, separator).size;
    return tail < text.size ? (pt_bytes){text.data, text.size - tail - 1} : text;
}

/* Takes a final separator and digits off `text`, and gives the digits; none if it lacks them. */
static pt_bytes take_digits(pt_bytes *text, char separator)
{
    const pt_bytes tail = pt_bytes_after_last(*text, separator);
    if (tail.size == text->size || !is_made_of(tail, DIGITS))
        return (pt_bytes){"", 0};
    *text = before_last(*text, separator);
    return tail;
}

/* TensorFlow names an op's events `scope/name:Type`. */
static bool split_typed_name(pt_bytes text, pt_bytes *name, pt_bytes *type)
{
    *name = before_last(text, ':');
    *type = pt_bytes_after_last(text, ':');
    return name->size < text.size && is_made_of(*name, WORD "./>-") && is_made_of(*type, WORD) &&
           is_made_of((pt_bytes){type->data, 1}, CAPITALS);
}

/* A line of `source_stack` is FILE:LINE:COLUMN. */
static pt_path push_source_line(pt_xroles *self, pt_path stack, pt_bytes text)
{
    const pt_bytes last = take_digits(&text, ':'), before = take_digits(&text, ':');
    int64_t line;
    if (text.size == 0)
        return stack;
    if (!pt_parse_integer(before.size ? before : last, &line))
        line = 0;
    return pt_hlo_push_frame(self->hlo->builder, stack, text, line, (pt_bytes){"", 0},
                             &self->scratch);
}

static bool is_at(pt_bytes line, pt_bytes source)
{
    return source.size && line.size > source.size && line.data[source.size] == ':' &&
           pt_bytes_equal((pt_bytes){line.data, source.size}, source);
}

static pt_path source_stack(pt_xroles *self, const pt_xstats *stats)
{
    const pt_bytes source = pt_xstats_text(stats, PT_XSTAT_SOURCE);
    pt_bytes rest = pt_bytes_trim(pt_xstats_text(stats, PT_XSTAT_SOURCE_STACK)), line;
    pt_path stack = 0;
    /* `source` is the innermost frame, which some versions list first. */
    if (!is_at(rest, source) || is_at(pt_bytes_after_last(rest, '\n'), source)) {
        while (pt_split_next(&rest, '\n', &line))
            stack = push_source_line(self, stack, line);
        return stack;
    }
    do {
        line = pt_bytes_after_last(rest, '\n');
        stack = push_source_line(self, stack, line);
        rest = line.size < rest.size ? before_last(rest, '\n') : (pt_bytes){"", 0};
    } while (rest.size);
    return stack;
}

static void place_op(pt_builder *builder, pt_bytes op, pt_bytes framework_name, pt_xrole *role)
{
    role->op = pt_builder_string(builder, op);
    role->scope = pt_split_scope(builder, framework_name, &role->is_gradient);
    if (!role->scope.leaf)
        role->scope = (pt_place){.leaf = role->op};
}

static bool describe_instruction(pt_xroles *self, const pt_xevent *event, pt_xrole *role)
{
    const pt_xstats *stats = &event->stats;
    const pt_bytes named = pt_xstats_text(stats, PT_XSTAT_HLO_OP);
    const pt_bytes instruction = named.size ? named : self->plane->types.items[event->type].label;
    const pt_bytes tf_op = pt_xstats_text(stats, PT_XSTAT_TF_OP);
    const int64_t program = pt_xstats_number(stats, PT_XSTAT_PROGRAM_ID);
    pt_hlo_origin origin = {.op_name = {"", 0}};
    if (program != PT_UNKNOWN && !pt_hlo_find(self->hlo, (uint64_t)program, instruction, &origin))
        return false;
    if (origin.op_name.size == 0 && !pt_bytes_starts(tf_op, "XlaModule"))
        origin.op_name = before_last(tf_op, ':');

    pt_bytes op = instruction;
    take_digits(&op, '.');
    place_op(self->hlo->builder, op.size ? op : instruction, origin.op_name, role);
    role->stack = origin.stack ? origin.stack : source_stack(self, stats);
    role->shapes = role->shapes ? role->shapes : origin.shape;
    return true;
}

/* The Python tracer names a call `$api.py:3105 block_until_ready`. */
static void note_python_call(pt_builder *builder, pt_bytes label, pt_str name)
{
    pt_bytes function = label, file;
    int64_t line;
    if (!pt_bytes_starts(label, "$") || !pt_split_next(&function, ' ', &file) ||
        !pt_parse_integer(take_digits(&file, ':'), &line) || line > INT32_MAX)
        return;
    pt_builder_frame(builder, name,
                     (pt_frame){.file = pt_builder_string(builder, pt_bytes_after(file, 1)),
                                .function = pt_builder_string(builder, function),
                                .line = (int32_t)line});
}

/* A launch on the host carries a copy of its kernel's stats, but is not that op. */
static bool is_launch(const pt_xplane *plane, const pt_xevent *event)
{
    return !plane->is_device && pt_xstats_has(&event->stats, PT_XSTAT_CORRELATION_ID);
}

static pt_bytes first_text(const pt_xstats *stats, pt_xstat_kind first, pt_xstat_kind second)
{
    const pt_bytes text = pt_xstats_text(stats, first);
    return text.size ? text : pt_xstats_text(stats, second);
}

static bool describe(pt_xroles *self, const pt_xevent *event, pt_xrole *role)
{
    pt_builder *builder = self->hlo->builder;
    const pt_xplane *plane = self->plane;
    const pt_xevent_type *type = &plane->types.items[event->type];
    const pt_xstats *stats = &event->stats;
    const pt_str label = pt_builder_string(builder, type->label);
    const pt_bytes shapes = first_text(stats, PT_XSTAT_SHAPE, PT_XSTAT_SHAPE_WITH_LAYOUT);
    *role = (pt_xrole){label, label, label, .shapes = pt_builder_string(builder, shapes)};

    const bool may_be_op = !is_launch(plane, event);
    if (may_be_op &&
        (pt_xstats_has(stats, PT_XSTAT_HLO_OP) || pt_xstats_has(stats, PT_XSTAT_HLO_CATEGORY)))
        return describe_instruction(self, event, role);
    const pt_bytes typed =
        plane->is_device ? first_text(stats, PT_XSTAT_TF_OP, PT_XSTAT_LEVEL_0) : type->name;
    pt_bytes name, op;
    if (may_be_op && split_typed_name(typed, &name, &op)) {
        place_op(builder, op, name, role);
        role->name = plane->is_device ? label : pt_builder_string(builder, name);
    } else {
        role->is_plain = true;
        note_python_call(builder, type->label, label);
    }
    return true;
}

static pt_bytes key_of(pt_xroles *self, const pt_xevent *event, uint32_t naming_stats)
{
    pt_buffer *key = &self->scratch;
    const uint32_t head[] = {event->type, naming_stats, is_launch(self->plane, event)};
    key->size = 0;
    pt_buffer_add(key, (pt_bytes){(const char *)head, sizeof head});
    for (pt_xstat_kind kind = 0; kind < PT_XSTAT_NAMING; kind++) {
        if (naming_stats & PT_XSTAT_BIT(kind)) {
            const pt_xstat *stat = &event->stats.of[kind];
            const int64_t numbers[] = {stat->number, (int64_t)stat->text.size};
            pt_buffer_add(key, (pt_bytes){(const char *)numbers, sizeof numbers});
            pt_buffer_add(key, stat->text);
        }
    }
    return pt_buffer_bytes(key);
}

static bool find_by_key(pt_xroles *self, const pt_xevent *event, uint32_t naming_stats,
                        uint32_t *number)
{
    *number = pt_intern(&self->keys, key_of(self, event, naming_stats));
    if (self->scratch.failed || self->keys.failed)
        return false;
    pt_xrole role;
    return *number <= self->roles.count ||
           (describe(self, event, &role) && !self->scratch.failed && PT_PUSH(self->roles, role));
}

bool pt_xroles_find(pt_xroles *roles, const pt_xevent *event, uint32_t *role)
{
    const uint32_t naming_stats = event->own_stats & (PT_XSTAT_BIT(PT_XSTAT_NAMING) - 1);
    uint32_t keyed = 0, *number = &keyed;
    if (!naming_stats && !is_launch(roles->plane, event)) {
        if (!pt_ids_extend(&roles->role_of_type, roles->plane->types.count))
            return false;
        number = &roles->role_of_type.items[event->type];
    }
    if (*number == 0 && !find_by_key(roles, event, naming_stats, number))
        return false;
    *role = *number - 1;
    return true;
}

void pt_xroles_free(pt_xroles *roles)
{
    free(roles->roles.items);
    free(roles->role_of_type.items);
    pt_strings_free(&roles->keys);
    pt_buffer_free(&roles->scratch);
}
