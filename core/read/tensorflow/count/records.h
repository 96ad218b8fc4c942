/* The records of one RunMetadata, held until it ends: only then is it known which of them repeat
 * others, and what shapes each node's inputs had. */
#ifndef PT_READ_TENSORFLOW_COUNT_RECORDS_H
#define PT_READ_TENSORFLOW_COUNT_RECORDS_H

#include "core/read/tensorflow/count/allocations.h"
#include "core/read/tensorflow/count/devices.h"

enum pt_tf_record_flag {
    PT_TF_COPY = 1 << 0,        /* between host and device */
    PT_TF_SUFFIXED = 1 << 1,    /* named NAME:OP */
    PT_TF_MEMORY_ONLY = 1 << 2, /* no execution, but what a saved profile knows of several */
};

typedef struct {
    int64_t start_ns, length_ns; /* the start is 0 if it is not known */
    pt_node_id vertex;
    uint32_t device; /* an index into `devices` */
    uint32_t thread;
    uint32_t effect; /* index + 1 into `effects`; 0 if it says nothing of memory */
    uint32_t flags;  /* enum pt_tf_record_flag */
    pt_node_id node; /* where it was counted, or PT_NO_NODE */
} pt_tf_record;

/* What a record says of memory. Many say the same, and share one. */
typedef struct {
    pt_tf_use use;
    pt_tf_list outputs;
} pt_tf_effect;

static inline void pt_tf_set_use(pt_values *values, const pt_tf_use *use)
{
    pt_values_set(values, PT_BYTES, use->requested);
    pt_values_set(values, PT_PEAK_BYTES, use->peak);
    pt_values_set(values, PT_RESIDUAL_BYTES, use->residual);
    pt_values_set(values, PT_OUTPUT_BYTES, use->output);
}

/* The rest of a record, as tfprof reads it. */
typedef struct {
    int64_t start_us, op_end_us;
    int64_t temp, persistent, gpu_in_use;
    pt_tf_range outputs, allocations; /* in the step's `outputs` and `gpu_allocations` */
} pt_tf_record_detail;

typedef struct pt_tf_step {
    int64_t number;
    PT_ARRAY(pt_tf_record) records;
    PT_ARRAY(pt_tf_effect) effects;
    pt_tf_memo known_effects;
    PT_ARRAY(pt_tf_device) devices;
    uint64_t negatives; /* durations and sizes that were read as 0 */

    /* Only for counting as tfprof does. */
    PT_ARRAY(pt_tf_record_detail) details; /* one for each record */
    PT_ARRAY(pt_tf_output) outputs;
    PT_ARRAY(pt_tf_allocation) gpu_allocations;

    pt_tf_allocations memory;
    size_t first_allocation; /* from there on, an event's `node` is still a record's index */

    /* Guesses at what the next record names, which spare a look-up in the large table of strings.
     */
    pt_str latest_allocator;
    pt_ids follower_of_vertex[2]; /* whose op, and whose kernel, came next the last time: id + 1 */
} pt_tf_step;

static inline pt_tf_list pt_tf_outputs_of(const pt_tf_step *step, const pt_tf_record *record)
{
    return record->effect ? step->effects.items[record->effect - 1].outputs : 0;
}

#endif
