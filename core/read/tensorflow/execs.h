/* What each node did in each step, as tfprof counts it. Steps add up to far more than the graph,
 * so the model holds them packed in one log, in the files' order, and whoever needs an exec unpacks
 * it. Times are in microseconds. */
#ifndef PT_READ_TENSORFLOW_EXECS_H
#define PT_READ_TENSORFLOW_EXECS_H

#include "core/read/tensorflow/model.h"

typedef struct {
    int64_t start_us, length_us;
    pt_str device; /* in lower case */
    bool is_accelerator;
} pt_tf_interval;

typedef struct {
    int64_t bytes;
    uint64_t address;
    int32_t slot;
} pt_tf_output;

typedef struct {
    int64_t requested, peak, residual, output;
} pt_tf_use;

/* What one execution on the node's own device did to memory. */
typedef struct {
    int64_t at_us;
    int64_t host_temp, host_persistent, accelerator_temp, accelerator_persistent;
    pt_tf_use use;
    int64_t allocator_in_use;
    pt_tf_range outputs;
} pt_tf_memory;

/* By an allocator whose name contains GPU. */
typedef struct {
    int64_t at_us, bytes;
} pt_tf_allocation;

/* ---- Writing. Each function is false when memory runs out. */

/* The sums of one node in one RunMetadata; a step that has several has a tally for each. */
typedef struct {
    pt_node_id node;
    int64_t step, run_count;
    int64_t start_us, end_us; /* 0 if no record had a start */
    int64_t cpu_us, accelerator_us, accelerator_persistent;
    pt_tf_use use;
    bool has_use;

    /* What was logged for it last. */
    pt_str latest_device; /* + 1 */
    int64_t latest_us;
    size_t latest_item; /* its offset in the log + 1 */
} pt_tf_tally;

bool pt_tf_log_device(pt_buffer *log, pt_tf_tally *tally, pt_str device);
bool pt_tf_log_interval(pt_buffer *log, pt_tf_tally *tally, pt_tf_interval interval);
bool pt_tf_log_allocation(pt_buffer *log, pt_tf_tally *tally, pt_tf_allocation allocation);

/* An output belongs to the memory that was logged last, whose `outputs` are not read. */
bool pt_tf_log_memory(pt_buffer *log, pt_tf_tally *tally, const pt_tf_memory *memory);
bool pt_tf_log_output(pt_buffer *log, pt_tf_tally *tally, pt_tf_output output);

/* The tally itself comes last. */
bool pt_tf_log_tally(pt_buffer *log, pt_tf_tally *tally);

/* ---- Reading */

/* Finds the first tally from `offset` on, and moves past it. False at the end of the log. */
bool pt_tf_next_tally(const pt_buffer *log, size_t *offset, pt_tf_tally *tally);

/* One node in one step. The ranges are in the arrays of its pt_tf_execs. */
typedef struct {
    int64_t step, run_count;
    int64_t start_us, end_us; /* 0 if no record had a start */
    pt_tf_range devices;      /* every one that a record was kept from, in name order */
    pt_tf_range intervals;    /* by device in name order, then as recorded */
    pt_tf_range memory, allocations;
} pt_tf_exec;

/* Starts zeroed. */
typedef struct {
    PT_ARRAY(pt_tf_exec) execs;
    pt_ids devices; /* pt_str */
    PT_ARRAY(pt_tf_interval) intervals;
    PT_ARRAY(pt_tf_memory) memory;
    PT_ARRAY(pt_tf_output) outputs;
    PT_ARRAY(pt_tf_allocation) allocations;
} pt_tf_execs;

/* Adds one exec, which is empty if the node lacks the step. False when memory runs out. */
bool pt_tf_unpack_exec(const pt_profile *profile, pt_node_id node, int64_t step, pt_tf_execs *into);
void pt_tf_execs_free(pt_tf_execs *execs);

/* The earlier of two starts, of which 0 is none. */
static inline int64_t pt_tf_earlier_start(int64_t a_us, int64_t b_us)
{
    return a_us && b_us ? pt_min(a_us, b_us) : a_us + b_us;
}

#endif
