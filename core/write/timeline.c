/* A subtree's executions as Chrome trace events, for Perfetto and chrome://tracing. */
#include "core/base/map.h"
#include "core/base/text.h"
#include "core/view/diff.h"
#include "core/write/export.h"

#include <inttypes.h>

typedef struct {
    int64_t start_ns, end_ns;
} window;

typedef struct {
    const pt_profile *profile;
    pt_buffer *into;
    bool *is_selected;     /* by node */
    window *windows;       /* by rank */
    int64_t origin_ns;     /* viewers hold times as doubles, so they count from here */
    uint32_t *pid_of_lane; /* 0 until the lane is named */
    pt_map pids;
    bool has_events;
} writing;

static void select_nodes(writing *self, const pt_tree *tree, pt_row root)
{
    for (pt_node_id node = 0; node < self->profile->nodes.count; node++) {
        pt_values values;
        self->is_selected[node] = pt_tree_node_values(tree, node, &values) &&
                                  pt_tree_is_within(tree, pt_tree_row_of(tree, node), root);
    }
}

static void select_times(writing *self, pt_selection selection)
{
    const pt_profile *profile = self->profile;
    self->origin_ns = INT64_MAX;
    for (size_t rank = 0; rank < profile->ranks.count; rank++) {
        self->origin_ns = pt_min(self->origin_ns, profile->ranks.items[rank].start_ns);
        if (selection.mode != PT_STEPS_ONE)
            self->windows[rank] = (window){INT64_MIN, INT64_MAX};
    }
    for (size_t i = 0; i < profile->steps.count && selection.mode == PT_STEPS_ONE; i++) {
        const pt_step *step = &profile->steps.items[i];
        if (step->number == selection.step)
            self->windows[step->rank] = (window){step->start_ns, step->end_ns};
    }
}

static void begin_event(writing *self, char phase, uint32_t pid, uint32_t lane)
{
    pt_buffer_format(self->into, "%s\n{\"ph\":\"%c\",\"pid\":%" PRIu32 ",\"tid\":%" PRIu32 ",",
                     self->has_events ? "," : "", phase, pid, lane + 1);
    self->has_events = true;
}

static void add_lane_name(writing *self, const char *kind, uint32_t lane, pt_str label, pt_str name)
{
    pt_buffer text = {0};
    pt_buffer_format(&text, "%s%s%s", pt_profile_text(self->profile, label), label ? " " : "",
                     pt_profile_text(self->profile, name));
    begin_event(self, 'M', self->pid_of_lane[lane], lane);
    pt_buffer_format(self->into, "\"name\":\"%s_name\",\"args\":{\"name\":", kind);
    pt_text_add_json(self->into, pt_buffer_bytes(&text));
    pt_buffer_text(self->into, "}}");
    self->into->failed |= text.failed;
    pt_buffer_free(&text);
}

static void name_lane(writing *self, uint32_t index)
{
    const pt_lane *lane = &self->profile->lanes.items[index];
    uint32_t *pid = pt_map_at(&self->pids, pt_pair(lane->rank, lane->process));
    if (!pid) {
        self->into->failed = true;
        return;
    }
    const bool is_new_process = *pid == 0;
    self->pid_of_lane[index] = *pid = is_new_process ? (uint32_t)self->pids.entries.count : *pid;
    if (is_new_process)
        add_lane_name(self, "process", index, self->profile->ranks.items[lane->rank].label,
                      lane->process);
    add_lane_name(self, "thread", index, 0, lane->thread);
}

static void add_time(pt_buffer *into, const char *key, int64_t ns)
{
    ns = pt_max(ns, 0);
    pt_buffer_format(into, "\"%s\":%" PRId64 ".%03d,", key, ns / PT_NS_PER_US,
                     (int)(ns % PT_NS_PER_US));
}

static void add_execution(writing *self, const pt_execution *execution)
{
    const pt_node *node = &self->profile->nodes.items[execution->node];
    const window when = self->windows[node->rank];
    if (!self->is_selected[execution->node] || execution->start_ns < when.start_ns ||
        execution->start_ns >= when.end_ns)
        return;
    if (!self->pid_of_lane[execution->lane])
        name_lane(self, execution->lane);
    begin_event(self, 'X', self->pid_of_lane[execution->lane], execution->lane);
    add_time(self->into, "ts", pt_subtract(execution->start_ns, self->origin_ns));
    add_time(self->into, "dur", execution->length_ns);
    pt_buffer_text(self->into, "\"name\":");
    pt_text_add_json(self->into, pt_profile_bytes(self->profile, node->name));
    pt_buffer_text(self->into, ",\"args\":{\"op\":");
    pt_text_add_json(self->into, pt_profile_bytes(self->profile, node->op));
    pt_buffer_text(self->into, "}}");
}

bool pt_write_timeline(const pt_tree *tree, pt_row root, pt_metric metric, pt_output *out,
                       pt_error *err)
{
    const pt_profile *profile = pt_tree_profile(tree);
    (void)metric;
    if (profile->executions.count == 0 || pt_tree_is_diff(tree))
        return pt_fail(err, PT_BAD_INPUT,
                       "this profile does not say when anything ran, so it has no timeline; export "
                       "it as pprof");
    writing self = {.profile = profile,
                    .into = &out->buffer,
                    .is_selected = pt_zeroed(profile->nodes.count, sizeof(bool)),
                    .windows = pt_zeroed(profile->ranks.count, sizeof(window)),
                    .pid_of_lane = pt_zeroed(profile->lanes.count, sizeof(uint32_t))};
    bool ok = (self.is_selected && self.windows && self.pid_of_lane) || pt_fail_memory(err);
    if (ok) {
        select_nodes(&self, tree, root);
        select_times(&self, pt_tree_selection(tree));
    }
    pt_buffer_text(self.into, "{\"otherData\":{\"producer\":\"proftree\"},\"traceEvents\":[");
    for (size_t i = 0; ok && i < profile->executions.count; i++) {
        add_execution(&self, &profile->executions.items[i]);
        ok = pt_output_drain(out, err);
    }
    pt_buffer_text(self.into, "\n]}\n");
    free(self.is_selected);
    free(self.windows);
    free(self.pid_of_lane);
    pt_map_free(&self.pids);
    return ok && pt_output_drain(out, err);
}
