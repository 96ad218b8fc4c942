/* The timed events of one rank, between a decoder and the Builder. Ops, frames, allocations and
 * kernels come in any order, so a decoder first adds them all and then calls pt_trace_join.
 * A gigabyte of JSON is millions of events, so each is a small record of ids.
 *
 * Strings and paths are the builder's. A call without `err` is false only when memory runs out. */
#ifndef PT_TRACE_TRACE_H
#define PT_TRACE_TRACE_H

#include "core/base/map.h"
#include "core/model/memory.h"
#include "core/model/phase.h"
#include "core/trace/chips.h"
#include "core/trace/devices.h"
#include "core/trace/kernels.h"
#include "core/trace/model.h"
#include "core/trace/nest.h"
#include "core/trace/steps.h"

/* A frame with this before its name is the call of a module, and so a scope. */
#define PT_MODULE_FRAME "nn.Module: "

typedef enum {
    PT_LABEL_OP,         /* owns the kernels that are launched inside it */
    PT_LABEL_ANNOTATION, /* a scope for what lies inside it */
    PT_LABEL_STEP,       /* an annotation that is no scope; see also pt_trace_step */
    PT_LABEL_LAUNCH,     /* any call of a driver */
    PT_LABEL_PLAIN,      /* both a scope and a stack frame for what lies inside it */
    PT_LABEL_KERNEL,
} pt_label_kind;

/* What equal events share. Start one with pt_label_of. */
typedef struct {
    int64_t flops, params, bytes; /* of one event; PT_UNKNOWN where it does not say */
    pt_str name, shapes;

    /* For the op of a graph, or its kernel: the op's type, its full name if it has one, and its
     * place in the scope view. A kernel with a full name alone continues its launch's scopes. */
    pt_str op, full_name;
    pt_place scope;

    pt_path stack;    /* for an event that carries its own, where there are no frames */
    uint16_t flags;   /* enum pt_node_flag, for it and all inside it */
    uint8_t cost;     /* enum pt_op_trait */
    uint8_t kind : 4; /* pt_label_kind */

    /* For a device's budget. */
    bool is_copy : 1;    /* a kernel that copies or fills, whatever its name */
    bool multiplies : 1; /* this and the next are set by pt_trace_work */
    uint32_t work;
    uint32_t message; /* see pt_trace_message */
} pt_label;

static inline pt_label pt_label_of(pt_label_kind kind, pt_str name)
{
    return (pt_label){PT_UNKNOWN, PT_UNKNOWN, PT_UNKNOWN, .name = name, .kind = (uint8_t)kind};
}

/* Gives the op of a graph its full name, and the scopes that this spells. */
void pt_label_name_node(pt_builder *builder, pt_label *label, pt_bytes full_name);

/* A range's label, and the number that ties it to others: a launch's correlation, or the sequence
 * number that a forward op shares with its backward events. */
typedef struct {
    int64_t number; /* negative for none */
    uint32_t label;
    uint32_t forward_thread; /* above 0 for a backward event */
} pt_link;

/* Whether a range's link, if it has one, is a correlation. */
static inline bool pt_may_launch(const pt_label *label)
{
    return label->kind == PT_LABEL_LAUNCH || label->kind == PT_LABEL_PLAIN;
}

/* A range's item is the index of its label or, with this bit, of its link. */
#define PT_LINKED ((uint32_t)1 << 31)

typedef struct {
    uint32_t track, range;
} pt_range_id;

/* A backward event whose forward op was found, and the place that it takes from that op. */
typedef struct pt_backward_event {
    int64_t start_ns;
    pt_range_id forward;
    struct pt_backward_event *follows; /* while it is being placed */
    pt_path stack, scopes;
    bool is_placed;
} pt_backward_event;

/* One track's, each as its changes from the one before: a third of their size. */
typedef struct {
    pt_buffer changes;
    uint32_t count;
    bool is_unordered;  /* in time */
    pt_allocation last; /* its `node` is its place among all the trace's */
    pt_node_id *nodes;  /* by allocation, once the track is poured */
    pt_node_id outside; /* the node of those that no range made, if there are any */
} pt_packed_allocations;

/* The ends of flows, of which few are ever looked up. */
typedef PT_ARRAY(pt_keyed) pt_flows;

/* Once they are sorted: the id of the last one that came with this key, or 0. */
uint32_t pt_flows_get(const pt_flows *flows, uint64_t key);

/* A thread or a stream. */
typedef struct {
    pt_str pid, tid; /* steps and sequence numbers hold within one pid */

    /* The decoder sets these before the join. The first two are the device view's top rows. */
    pt_str process, thread, device;
    bool is_device;  /* its ranges are a device's work, as kernels always are */
    uint32_t lender; /* 0, or the track + 1 that it works for, and in whose scopes it lies */

    pt_spans ranges;
    pt_spans frames;   /* an item is the name */
    pt_spans builtins; /* calls of built-in functions, which can only be blamed for idle time */
    pt_spans launches; /* those that are no ranges; an item is the correlation */
    pt_packed_allocations allocations;
    pt_flows flow_ends; /* the start of a backward event, and the id of its flow */

    /* The join's. */
    struct pt_places *places;
} pt_track;

typedef struct {
    pt_str pid, model;
    pt_chip chip;
} pt_known_chip;

/* Starts zeroed but for `builder`. */
typedef struct {
    pt_builder *builder;
    PT_ARRAY(pt_track) tracks;
    pt_map track_of_ids; /* (pid, tid) to index + 1 */
    PT_ARRAY(pt_label) labels;
    PT_ARRAY(pt_link) links;
    pt_flows flow_starts; /* the id of a flow, and its forward track + 1 */
    pt_steps steps;
    pt_kernels kernels;
    pt_strings geometries; /* see calls.h; needed only if executions are kept */
    uint32_t allocation_count;
    PT_ARRAY(pt_message) messages;
    PT_ARRAY(pt_work) works;
    PT_ARRAY(pt_known_chip) chips;
    int64_t clock_ns; /* added to its times, makes them comparable with other ranks' */
    pt_model model;

    /* For a file that is cut short: how far it came, or the kernel it ended in, which says so
     * through its launch. Steps that end later are partial. */
    struct {
        bool is_cut, in_kernel;
        int64_t at_ns;
    } cut;
    bool has_no_launches; /* the format records none, so a kernel without one is as it should be */
    pt_str forgetful_allocator; /* knows nothing of what it held before the recording; or 0 */
    bool has_exact_params;      /* the decoder adds them itself, so none are to be worked out */

    /* Kept by their stages; NULL where those have nothing to do. */
    struct pt_params *params;
    struct pt_flops *flops;
    struct pt_budgeting *budgeting;
    pt_classes classes;

    /* What the join found. */
    PT_ARRAY(pt_backward_event) backward_events;
    PT_ARRAY(pt_allocation) allocations;
    int64_t first_range_ns;
    uint64_t overlaps;
    size_t kernel_count;
    bool has_scopes, has_plain_stacks, lacks_addresses;
} pt_trace;

void pt_trace_free(pt_trace *trace);

/* Finds the track, or adds it. Tracks are numbered from 0 in order of arrival. */
bool pt_trace_track(pt_trace *trace, pt_str pid, pt_str tid, uint32_t *track);

/* Always adds one: the decoder knows best which events are equal. */
bool pt_trace_label(pt_trace *trace, const pt_label *label, uint32_t *index);

/* In these, start_ns <= end_ns. */
bool pt_trace_range(pt_trace *trace, uint32_t track, int64_t start_ns, int64_t end_ns,
                    pt_link link);

/* A Python call, which nests apart from the ranges. "FILE(LINE): FUNCTION" gives its source. */
bool pt_trace_frame(pt_trace *trace, uint32_t track, int64_t start_ns, int64_t end_ns, pt_str name);

bool pt_trace_kernel(pt_trace *trace, pt_kernel kernel);

/* A launch that is no range of its own, but a part of the innermost one around it. */
bool pt_trace_launch_in(pt_trace *trace, uint32_t track, int64_t start_ns, int64_t end_ns,
                        uint32_t correlation);

/* Says what the label's kernels send, or those launched inside its ranges. */
bool pt_trace_message(pt_trace *trace, const pt_message *message, pt_label *label);

/* Says what the kernels that are launched inside the label's ranges must do. */
bool pt_trace_work(pt_trace *trace, pt_work work, pt_label *label);

/* Names the chip of the device `pid`. The first one stands for any device that is not named. */
bool pt_trace_chip(pt_trace *trace, pt_str pid, const pt_chip_facts *facts);

/* A step holds for all the threads of the track's process. */
bool pt_trace_step(pt_trace *trace, uint32_t track, int64_t number, int64_t start_ns,
                   int64_t end_ns);

/* One end of an arrow from a forward op to its backward event. `id` is not 0. */
bool pt_trace_flow(pt_trace *trace, uint32_t track, int64_t at_ns, uint32_t id, bool is_start);

/* The join gives it its step and its node. */
bool pt_trace_allocation(pt_trace *trace, uint32_t track, pt_allocation allocation);
void pt_trace_drop_allocations(pt_trace *trace);

/* `stack` with the frame `name` appended. */
pt_path pt_trace_add_frame(pt_trace *trace, pt_path stack, pt_str name);

/* Profilers give an event that was still running when they stopped an absurd end. Those that end
 * this much after `end_ns` are ended there, with a warning. */
#define PT_UNFINISHED_NS ((int64_t)24 * 3600 * 1000 * 1000 * 1000)
void pt_trace_end_unfinished(pt_trace *trace, int64_t end_ns);

/* Pours everything into the builder, and frees the ranges, frames and kernels as it goes. */
bool pt_trace_join(pt_trace *trace, pt_error *err);

static inline const pt_link *pt_range_link(const pt_trace *trace, const pt_span *range)
{
    return range->item & PT_LINKED ? &trace->links.items[range->item & ~PT_LINKED] : NULL;
}

static inline uint32_t pt_range_label_index(const pt_trace *trace, const pt_span *range)
{
    const pt_link *link = pt_range_link(trace, range);
    return link ? link->label : range->item;
}

static inline const pt_label *pt_range_label(const pt_trace *trace, const pt_span *range)
{
    return &trace->labels.items[pt_range_label_index(trace, range)];
}

static inline pt_bytes pt_trace_text(const pt_trace *trace, pt_str id)
{
    return pt_profile_bytes(pt_builder_profile(trace->builder), id);
}

#endif
