/* What is known of one TensorFlow run while its files are read: graphs first, then op logs and
 * checkpoints, then run data, one RunMetadata at a time.
 *
 * As with a Builder, failures stick: code that parses a record carries on harmlessly, and whoever
 * reads the file calls pt_tf_check after each. */
#ifndef PT_READ_TENSORFLOW_RUN_H
#define PT_READ_TENSORFLOW_RUN_H

#include "core/base/map.h"
#include "core/model/builder.h"
#include "core/read/tensorflow/execs.h"
#include "core/read/tensorflow/lists.h"
#include "core/read/tensorflow/memo.h"
#include "core/read/tensorflow/message.h"

enum { PT_TF_CONTROL_PORT = -1 };

/* An input, by name, since nodes come in any order. */
typedef struct {
    pt_str producer;
    int32_t port;
} pt_tf_edge;

/* What a node does. */
typedef struct {
    pt_str op;
    pt_tf_list attrs; /* indexed by pt_tf_attr */
    pt_tf_range edges;
} pt_tf_definition;

enum pt_tf_vertex_flag {
    PT_TF_DEFINED = 1 << 0,   /* by a graph, and not just named by a record */
    PT_TF_TOP_LEVEL = 1 << 1, /* and outside any function, where tfprof sees it */
    PT_TF_DECLARES_OUTPUTS = 1 << 2,
    PT_TF_TRAINABLE = 1 << 3,
    PT_TF_LABELLED = 1 << 4,   /* `ran` is from a record's label or a partition graph */
    PT_TF_EXECUTED = 1 << 5,   /* an executor ran it */
    PT_TF_INCOMPLETE = 1 << 6, /* its flops lack a shape, and the user has been told */
    PT_TF_HAS_FLOPS = 1 << 7,
    PT_TF_EXPANDED = 1 << 8, /* a call, whose inputs are now the results of its body */
    PT_TF_INITIALISES = 1 << 9,
};

/* A node, under the name that the files give it. Lists of outputs hold a shape for each port. */
typedef struct {
    pt_str name;
    pt_tf_definition written;
    pt_tf_definition ran; /* the optimiser may have made another op of it */
    pt_str requested_device;
    pt_tf_shape shape;           /* the attr of that name */
    pt_tf_list outputs;          /* declared or inferred */
    pt_tf_list recorded_outputs; /* by the latest execution */
    pt_tf_list filled_outputs;   /* `outputs`, completed by the first records as TensorFlow does */
    uint32_t stack;              /* index + 1 into `stacks` */
    uint32_t flags;              /* enum pt_tf_vertex_flag */
    int64_t logged_flops;
} pt_tf_vertex;

typedef struct {
    pt_tf_range frames; /* in the model's `stack` */
    pt_path path;
} pt_tf_stack;

/* Nodes whose flops could not be counted for want of a shape. */
enum { PT_TF_EXAMPLES = 5 };
typedef struct {
    uint64_t count;
    pt_str examples[PT_TF_EXAMPLES];
    bool lacks_batch_size;
} pt_tf_shortfall;

typedef struct pt_tf_run {
    pt_builder *builder;
    pt_profile *profile;
    pt_build_options options;
    bool is_damaged, is_out_of_memory;
    pt_error cancellation; /* PT_OK until the user stops the work */

    PT_ARRAY(pt_tf_vertex) vertices;
    pt_ids vertex_of_name; /* by pt_str: index + 1 */
    PT_ARRAY(pt_tf_edge) edges;
    PT_ARRAY(pt_tf_stack) stacks;
    pt_tf_lists shapes, lists;
    PT_ARRAY(int64_t) unfinished; /* the items of lists being made, innermost last */
    pt_buffer text;               /* scratch */
    pt_arena unpacked;            /* scratch */
    pt_tf_memo known_attrs, known_descriptions;

    /* By the start of a name, up to a slash or its end. See layers.h. */
    pt_map moved_names, layer_of_scope;
    bool is_saved_model;

    pt_map flop_rule_of_op;
    pt_tf_shortfall shortfall;
    uint64_t
        uncertain_calls; /* loops and branches, whose bodies a graph cannot say how often it runs */

    pt_tf_model *model;                /* has frames and tensors even when it is not to be kept */
    struct pt_tf_as_tfprof *as_tfprof; /* counts as tfprof does; NULL if nobody asked for that */
    struct pt_tf_correct *correct;     /* counts correctly; NULL under tfprof's rules */
    struct pt_tf_step *step;

    bool has_graph, has_steps, has_logged_flops, knows_trainable;
    bool is_saved_profile; /* its edges have the ports that tfprof goes by */
} pt_tf_run;

static inline bool pt_tf_keeps(const pt_tf_run *run, pt_tf_detail detail)
{
    return run->options.keep_tensorflow >= detail;
}

/* A load for tfprof's commands alone, none of which shows at_peak. */
static inline bool pt_tf_skips_allocations(const pt_tf_run *run)
{
    return pt_tf_keeps(run, PT_TF_FOR_TABLES) && !pt_tf_keeps(run, PT_TF_IN_FULL);
}

/* Passes on whether an allocation succeeded, and remembers if not. */
static inline bool pt_tf_require(pt_tf_run *run, bool allocated)
{
    run->is_out_of_memory |= !allocated;
    return allocated;
}

#define PT_TF_PUSH(run, array, ...) pt_tf_require(run, PT_PUSH(array, __VA_ARGS__))

/* Reads a field as pt_wire_next does, and remembers damage. */
static inline __attribute__((always_inline)) bool pt_tf_next(bool *is_damaged, pt_wire *wire,
                                                             pt_field *field)
{
    if (pt_wire_next(wire, field))
        return true;
    *is_damaged |= wire->damaged;
    return false;
}

/* Runs the statement that follows with each `field` of a message. Damage sets the `is_damaged` of
 * `owner`, which is mostly the run. */
#define PT_TF_EACH_FIELD(owner, field, message)                                                    \
    for (pt_wire field##_wire = pt_wire_over(message); field##_wire.at; field##_wire.at = NULL)    \
        for (pt_field field; pt_tf_next(&(owner)->is_damaged, &field##_wire, &field);)

/* The last field with `tag`; one that is absent has tag 0, and is empty and zero. */
pt_field pt_tf_field(pt_tf_run *run, pt_bytes message, uint32_t tag);

static inline pt_bytes pt_tf_bytes(pt_tf_run *run, pt_bytes message, uint32_t number)
{
    return pt_tf_field(run, message, BYTES_FIELD(number)).bytes;
}

static inline int64_t pt_tf_number(pt_tf_run *run, pt_bytes message, uint32_t number)
{
    return pt_known((int64_t)pt_tf_field(run, message, NUMBER_FIELD(number)).value);
}

/* A small, cold message, which protobuf-c builds whole in `unpacked`. NULL after a failure. Never
 * for a type that can hold an AttrValue or a Tensor: see the .proto file. */
void *pt_tf_parse(pt_tf_run *run, const ProtobufCMessageDescriptor *type, pt_bytes message);

/* For the condition of a long loop that reads no file: false once the work is cancelled. */
static inline bool pt_tf_goes_on(pt_tf_run *run, size_t done, size_t total)
{
    return done < total && run->cancellation.status == PT_OK &&
           pt_progress_tick(run->options.progress, "counting", done, total, &run->cancellation);
}

/* False, with `err` filled, once memory has run out, a limit was passed or the user cancelled. */
bool pt_tf_check_run(const pt_tf_run *run, pt_error *err);

/* The same, and false if the current field of `message`, called `what`, was damaged. */
bool pt_tf_check(pt_tf_run *run, pt_tf_message *message, const char *what);

static inline pt_str pt_tf_string(pt_tf_run *run, pt_bytes bytes)
{
    return pt_builder_string(run->builder, bytes);
}

static inline pt_bytes pt_tf_text(const pt_tf_run *run, pt_str id)
{
    return pt_profile_bytes(run->profile, id);
}

/* Interns `text` and empties it. */
pt_str pt_tf_take_text(pt_tf_run *run);

/* A list is made by noting the mark, adding items, and ending it in a table. */
static inline size_t pt_tf_begin_list(const pt_tf_run *run)
{
    return run->unfinished.count;
}

static inline void pt_tf_add_item(pt_tf_run *run, int64_t item)
{
    PT_TF_PUSH(run, run->unfinished, item);
}

pt_tf_list pt_tf_end_list(pt_tf_run *run, pt_tf_lists *table, size_t mark);

/* The same for a shape, which is unknown if it has more dimensions than TensorFlow allows. */
pt_tf_shape pt_tf_end_shape(pt_tf_run *run, size_t mark);

/* Adds the numbers of a repeated field, packed or not. */
void pt_tf_add_numbers(pt_tf_run *run, const pt_field *field);

/* From a TensorShapeProto. */
pt_tf_shape pt_tf_read_shape(pt_tf_run *run, pt_bytes message);
pt_tf_shape pt_tf_unpacked_shape(pt_tf_run *run, const PtTf__Shape *shape);

/* PT_UNKNOWN unless the shape is fully known. */
int64_t pt_tf_element_count(const pt_tf_run *run, pt_tf_shape shape);

static inline pt_node_id pt_tf_vertex_of(const pt_tf_run *run, pt_str name)
{
    return (name < run->vertex_of_name.count ? run->vertex_of_name.items[name] : 0) - 1;
}

/* Both give PT_NO_NODE when there is none: the second only after a failure. */
pt_node_id pt_tf_find_vertex(const pt_tf_run *run, pt_bytes name);
pt_node_id pt_tf_need_vertex(pt_tf_run *run, pt_bytes name);

/* Saves a search where files list nodes in the same order, as they mostly do. Any guess will do. */
static inline bool pt_tf_is_named(const pt_tf_run *run, pt_node_id guess, pt_bytes name)
{
    return guess < run->vertices.count &&
           pt_bytes_equal(pt_tf_text(run, run->vertices.items[guess].name), name);
}

/* From `node`, `node:2` or `^node`. */
pt_tf_edge pt_tf_read_edge(pt_tf_run *run, pt_bytes input);

/* Whether `word` is one of the space-separated `words`. */
bool pt_tf_is_one_of(pt_bytes word, const char *words);

#endif
