/* Readers pour one file, or one TensorFlow run, into a Builder, which becomes a Profile.
 *
 * No call but the last reports failure. After one (memory, a limit) the rest give harmless ids and
 * do nothing; a reader should look at pt_builder_check now and then, so as to stop early. */
#ifndef PT_MODEL_BUILDER_H
#define PT_MODEL_BUILDER_H

#include "core/base/progress.h"
#include "core/model/profile.h"

typedef struct pt_builder pt_builder;

/* How much the profile keeps of a TensorFlow run as tfprof sees it. Each includes those before. */
typedef enum {
    PT_TF_NO_DETAIL,
    PT_TF_FOR_TABLES,    /* the nodes; this and the next leave at_peak out of the profile */
    PT_TF_FOR_TIMELINES, /* the records of each step, so enough for all of tfprof's commands */
    PT_TF_IN_FULL,       /* attrs and outputs, for writing a ProfileProto */
} pt_tf_detail;

typedef struct {
    pt_rules rules;
    int64_t batch;        /* stands for an unknown batch size; 0 for none */
    pt_chip peaks;        /* stand for those of every device, unless all 0 */
    bool keep_executions; /* for a timeline, and the single calls of a row */
    pt_tf_detail keep_tensorflow;
    size_t most_packed_bytes; /* if not 0, kept executions are left packed; see calls.h */
    pt_progress progress;
    unsigned threads; /* that the reading of one file may use; the load sets it */
} pt_build_options;

pt_builder *pt_builder_new(const pt_build_options *options, pt_error *err);
void pt_builder_free(pt_builder *builder); /* accepts NULL */

/* Frees the builder whether or not it succeeds. */
pt_profile *pt_builder_finish(pt_builder *builder, pt_error *err);

bool pt_builder_check(const pt_builder *builder, pt_error *err);

/* Between passes over all the nodes, if they are many. A cancel fails the builder. */
bool pt_builder_report(pt_builder *builder, const char *stage);
const pt_build_options *pt_builder_options(const pt_builder *builder);

/* The profile so far. A reader may read its strings, paths and nodes, and sets these itself:
 * kind, rules, format, estimated, lower_bounds, default_metric (for PT_KIND_SAMPLES),
 * view_lacks, metric_lacks (dropped where there is data after all), tensorflow. */
pt_profile *pt_builder_profile(pt_builder *builder);

pt_str pt_builder_string(pt_builder *builder, pt_bytes bytes);

/* `parent` with `name` appended. */
pt_path pt_builder_path(pt_builder *builder, pt_path parent, pt_str name);

/* Says where the stack element `name` is in the source. The first word on a name stands. */
void pt_builder_frame(pt_builder *builder, pt_str name, pt_frame frame);

/* The node equal to `node`, added if new. Ids count up from 0. */
pt_node_id pt_builder_node(pt_builder *builder, const pt_node *node);

/* Adds a node without looking for an equal one, which is faster and smaller. */
pt_node_id pt_builder_new_node(pt_builder *builder, const pt_node *node);

/* Gives `node` its next input; nodes must come in ascending order. Nodes that share a name
 * (one op on two devices) are one vertex of the graph: use the first of them. */
void pt_builder_input(pt_builder *builder, pt_node_id node, pt_node_id input);

/* Adds self cost. `step` is a number, PT_STEP_OUTSIDE or PT_STEP_STATIC. A step exists once it is
 * named here or in pt_builder_step. Empty values still say that the node was seen in the step. */
void pt_builder_add(pt_builder *builder, pt_node_id node, int64_t step, const pt_values *values);
void pt_builder_add_one(pt_builder *builder, pt_node_id node, int64_t step, pt_metric metric,
                        int64_t value);

/* Declares a step, or widens it. Equal times declare it and no more. */
void pt_builder_step(pt_builder *builder, int64_t number, int64_t start_ns, int64_t end_ns,
                     bool partial);

/* The metric with this name: a built-in one if the unit is that one's too. False past
 * PT_NAMED_METRICS. `unit` is "nanoseconds", "bytes", "count" or any other word. */
bool pt_builder_metric(pt_builder *builder, pt_bytes name, pt_bytes unit, pt_metric *metric);

/* The rank that the file says it belongs to. */
void pt_builder_rank(pt_builder *builder, int64_t number);

uint32_t pt_builder_lane(pt_builder *builder, pt_str process, pt_str thread, bool is_accelerator);

/* Call for every execution: it extends the recorded span, and is stored only on request. The facts
 * are in calls.h. */
struct pt_call_facts;
void pt_builder_execution(pt_builder *builder, pt_execution execution,
                          const struct pt_call_facts *facts);

/* With a count, `format` reads on from it ("events overlap their neighbours; ..."), and the
 * counts of equal texts add up; a count of 0 adds nothing. A remark stands alone. */
void pt_builder_warn(pt_builder *builder, uint64_t count, const char *format, ...) PT_PRINTF(3, 4);
void pt_builder_remark(pt_builder *builder, const char *format, ...) PT_PRINTF(2, 3);

/* Warns of timed events that no rule counts. `which` reads on from "12 of the events", as in
 * "have the category", and `name` follows it. */
void pt_builder_uncounted(pt_builder *builder, uint64_t count, int64_t length_ns, const char *which,
                          pt_bytes name);

#endif
