/* Nodes and their costs as tfprof counts them. They become the profile under its rules, and the
 * model on request. Every function here does nothing for a run whose `as_tfprof` is NULL. */
#ifndef PT_READ_TENSORFLOW_COUNT_AS_TFPROF_H
#define PT_READ_TENSORFLOW_COUNT_AS_TFPROF_H

#include "core/read/tensorflow/count/records.h"

typedef struct {
    pt_node_id vertex;
    pt_str device;
    pt_path where;
    uint32_t latest_tally; /* index + 1 */
    bool is_covered, has_run;
    pt_tf_range edges; /* as written, before any call was expanded */
    pt_bytes attrs;
} pt_tf_entry;

typedef struct {
    uint32_t entry;
    pt_str type;
} pt_tf_typing;

typedef struct pt_tf_as_tfprof {
    PT_ARRAY(pt_tf_entry) entries; /* by tfprof's id */
    pt_ids entry_of_vertex;        /* index + 1 */
    PT_ARRAY(pt_tf_tally) tallies; /* of the current step; then they go to the model's log */
    PT_ARRAY(pt_tf_typing) types;
    size_t covered;
} pt_tf_as_tfprof;

static inline pt_node_id pt_tf_entry_of(const pt_tf_as_tfprof *as_tfprof, pt_node_id vertex)
{
    return (vertex < as_tfprof->entry_of_vertex.count ? as_tfprof->entry_of_vertex.items[vertex]
                                                      : 0) -
           1;
}

/* Enters a node of a graph, whose attr entries are the fields `attr_field` of `message`. */
void pt_tf_as_tfprof_add_node(pt_tf_run *run, pt_node_id vertex, pt_bytes message,
                              uint32_t attr_field);

/* Adds to the node's types; `_trainable_variables` counts even without `as_tfprof`. */
void pt_tf_add_type(pt_tf_run *run, pt_node_id vertex, pt_bytes type);
void pt_tf_mark_trainable(pt_tf_run *run, pt_node_id vertex); /* accepts PT_NO_NODE */

/* Counts the records of the current step. */
void pt_tf_as_tfprof_add_step(pt_tf_run *run);
void pt_tf_as_tfprof_note_coverage(pt_tf_run *run);

/* Counts what a saved profile says of a node in the current step. */
void pt_tf_as_tfprof_add_saved(pt_tf_run *run, pt_node_id vertex, const PtTf__ExecProfile *exec);
void pt_tf_as_tfprof_set_device(pt_tf_run *run, pt_node_id vertex, const pt_tf_device *device);

/* Gives the builder a node for each entry, and its costs. */
void pt_tf_as_tfprof_build_profile(pt_tf_run *run);

/* Completes the run's model, which takes over its shapes. */
void pt_tf_as_tfprof_build_model(pt_tf_run *run);

/* Those of the op log, else by TensorFlow's formulas. */
int64_t pt_tf_static_flops(pt_tf_run *run, pt_node_id vertex);

void pt_tf_as_tfprof_free(pt_tf_as_tfprof *as_tfprof); /* accepts NULL */

#endif
