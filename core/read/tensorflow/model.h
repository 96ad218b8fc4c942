/* A TensorFlow run as tfprof sees it, whatever the rules of the profile that holds it: the detail
 * behind tfprof's commands and a ProfileProto. Each pt_str is the profile's. Under PT_RULES_TFPROF
 * node i here is node i there. Times are in microseconds. pt_tf_detail says how much is kept. */
#ifndef PT_READ_TENSORFLOW_MODEL_H
#define PT_READ_TENSORFLOW_MODEL_H

#include "core/model/profile.h"

/* Items start to start + count - 1 of the model's array that has the member's name. */
typedef struct {
    uint32_t start, count;
} pt_tf_range;

/* An index into `shapes`; equal shapes have one id. 0 is no shape, or one of unknown rank. */
typedef uint32_t pt_tf_shape;

typedef struct {
    pt_node_id node;   /* PT_NO_NODE if the graph has none of that name */
    int32_t port;      /* the one tfprof goes by: 0, unless a ProfileProto gave another */
    pt_tf_shape shape; /* the producer's output at that port */
} pt_tf_input;

typedef struct {
    pt_str file, function, source; /* as logged, and in full */
    int32_t line, start_line;
} pt_tf_frame;

/* Where the log has a tally; see execs.h. */
typedef struct {
    int64_t step;
    size_t place; /* its offset + 1 */
} pt_tf_tally_place;

/* The times of a node's last exec, which even PT_TF_FOR_TABLES keeps; 0 if it has none. */
typedef struct {
    int64_t step, start_us, end_us, accelerator_us;
} pt_tf_last_exec;

typedef struct {
    pt_str name, op;
    pt_str device;      /* in lower case; 0 for none */
    pt_str data_format; /* the attr; 0 for none */
    pt_tf_shape shape;
    uint32_t tensor; /* index + 1 into `tensors`, if a checkpoint has this name */
    int64_t params, static_flops;
    int64_t most_persistent; /* on the accelerator, in any one step */
    pt_tf_range types;       /* in name order */
    pt_tf_range inputs;      /* all of them, control inputs too */
    pt_tf_range output_shapes;
    pt_tf_range stack;   /* its own, outermost first; nodes with equal stacks share a range */
    pt_tf_range tallies; /* by step, then as logged */
    pt_bytes attrs; /* a message whose fields PT_TF_ATTR_FIELD are the NodeDef's attr entries */
} pt_tf_node;

enum { PT_TF_ATTR_FIELD = 5 };

/* An entry of a checkpoint's index. core/read/tensorflow/files/tensor_value.h reads its data. */
typedef struct {
    pt_str name;
    pt_str shard;     /* the path of its data file; 0 if it is stored in slices */
    pt_tf_range dims; /* none for a scalar */
    int32_t dtype;    /* TensorFlow's DataType */
    uint32_t crc;     /* masked */
    int64_t offset, size;
    bool is_big_endian;
} pt_tf_tensor;

typedef struct pt_tf_model {
    PT_ARRAY(pt_tf_node) nodes;           /* by tfprof's id */
    PT_ARRAY(pt_tf_last_exec) last_execs; /* likewise, as far as any node ran */
    PT_ARRAY(pt_tf_range) shapes;
    PT_ARRAY(int64_t) dims;
    pt_ids types;         /* pt_str */
    pt_ids output_shapes; /* pt_tf_shape */
    pt_ids stack;         /* indices into `frames` */
    PT_ARRAY(pt_tf_input) inputs;
    PT_ARRAY(pt_tf_frame) frames;
    pt_buffer log;
    PT_ARRAY(pt_tf_tally_place) tallies;
    PT_ARRAY(pt_tf_tensor) tensors;
    PT_ARRAY(int64_t) steps;   /* ascending */
    PT_ARRAY(double) coverage; /* after each RunMetadata: the share of nodes that records named */
    pt_arena attrs;
    uint32_t unaccounted_gradients; /* forward names that name no node with a stack */
    bool has_trace;                 /* some op log entry had a code_def */
    bool misses_accelerator_stream;
} pt_tf_model;

void pt_tf_model_free(pt_tf_model *model); /* accepts NULL */

typedef struct {
    const int64_t *sizes; /* negative where not known */
    size_t count;
} pt_tf_dims;

/* The sizes as tfprof lists them: none for shape 0, and a single 1 for a scalar. */
pt_tf_dims pt_tf_shape_dims(const pt_tf_model *model, pt_tf_shape shape);

/* Orders two of the profile's strings by name. */
int pt_tf_compare_strings(const void *profile, uint32_t a, uint32_t b);

/* Puts ids of the profile's strings in name order, each once. False when memory runs out. */
bool pt_tf_sort_strings(const pt_profile *profile, pt_ids *strings);

/* The name of the node that `name` is the gradient of. False if tfprof takes it for forward work.
 */
bool pt_tf_forward_name(pt_bytes name, pt_bytes *forward);

#endif
