#include "core/read/tensorflow/step.h"

#include "core/read/tensorflow/charges.h"
#include "core/read/tensorflow/ledger.h"

void pt_tf_step_begin(pt_tf_run *run, int64_t number)
{
    pt_tf_step *step = run->step;
    number = pt_max(number, PT_STEP_OUTSIDE + 1);
    if (number != step->number) {
        pt_map_free(&step->gauge_of_allocator);
        if (run->charges) /* under tfprof's rules there are no nodes until the end */
            pt_tf_replay_allocations(run);
    }
    step->number = number;
    step->records.count = step->uses.count = step->devices.count = 0;
    step->details.count = step->outputs.count = step->gpu_allocations.count = 0;
    step->negatives = 0;
    step->first_allocation = step->allocations.count;
}

static uint32_t lane_of(pt_tf_run *run, const pt_tf_record *record)
{
    const pt_tf_device *device = &run->step->devices.items[record->device];
    pt_buffer_add(&run->text, pt_tf_text(run, device->lane));
    if (record->thread && !pt_tf_is_on_accelerator(device))
        pt_buffer_format(&run->text, " %lu", (unsigned long)record->thread);
    return pt_builder_lane(run->builder, device->label, pt_tf_take_text(run),
                           pt_tf_is_on_accelerator(device));
}

/* Gives the builder the step's span, and the executions of the records that were counted. */
static void report_times(pt_tf_run *run)
{
    const pt_tf_step *step = run->step;
    const pt_tf_record *previous = NULL;
    int64_t start_ns = 0, end_ns = 0;
    uint32_t lane = 0;
    for (size_t i = 0; i < step->records.count; i++) {
        const pt_tf_record *record = &step->records.items[i];
        if (record->node == PT_NO_NODE || record->start_ns <= 0)
            continue;
        if (!previous || previous->device != record->device || previous->thread != record->thread)
            lane = lane_of(run, record);
        pt_builder_execution(
            run->builder, (pt_execution){record->start_ns, record->length_ns, record->node, lane});
        start_ns = previous ? pt_min(start_ns, record->start_ns) : record->start_ns;
        end_ns = pt_max(end_ns, pt_add(record->start_ns, record->length_ns));
        previous = record;
    }
    pt_builder_step(run->builder, step->number, start_ns, end_ns, false);
}

void pt_tf_step_end(pt_tf_run *run)
{
    pt_tf_step *step = run->step;
    run->has_steps = true;
    if (run->ledger)
        pt_tf_ledger_add_step(run);
    if (run->charges)
        pt_tf_charge_step(run);
    report_times(run);
    for (size_t i = step->first_allocation; i < step->allocations.count; i++)
        step->allocations.items[i].node = step->records.items[step->allocations.items[i].node].node;
    pt_builder_warn(run->builder, step->negatives,
                    "durations or sizes are negative, and count as 0");
}

/* What a gauge reads beyond the recorded allocations so far was there before the step. */
static bool find_baselines(const pt_tf_gauge *gauges, size_t gauge_count,
                           const pt_allocation *events, size_t count, pt_memory_baseline *baselines)
{
    pt_map index_of = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < gauge_count; i++) {
        baselines[i] = (pt_memory_baseline){gauges[i].allocator, gauges[i].in_use};
        ok = pt_map_put(&index_of, gauges[i].allocator, i + 1);
    }
    uint32_t known = 0;
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || events[i].allocator != events[i - 1].allocator)
            known = pt_map_get(&index_of, events[i].allocator);
        if (known && events[i].at_ns <= gauges[known - 1].at_ns)
            baselines[known - 1].bytes = pt_subtract(baselines[known - 1].bytes, events[i].bytes);
    }
    pt_map_free(&index_of);
    return ok;
}

static void replay_step(pt_tf_run *run, const pt_allocation *events, size_t count,
                        const pt_tf_gauge *gauges, size_t gauge_count)
{
    uint32_t *is_replayed = pt_map_at(&run->step->replayed, (uint64_t)events->step);
    if (!pt_tf_require(run, is_replayed != NULL))
        return;
    if (*is_replayed) {
        pt_builder_warn(
            run->builder, count,
            "allocations belong to a step that the file had already left, and are not in at_peak");
        return;
    }
    *is_replayed = true;
    pt_error err; /* the builder keeps it */
    pt_memory_baseline *baselines = pt_zeroed(gauge_count, sizeof *baselines);
    if (pt_tf_require(run,
                      baselines && find_baselines(gauges, gauge_count, events, count, baselines)))
        pt_replay_memory(run->builder, events, count, baselines, gauge_count, &err);
    free(baselines);
}

void pt_tf_replay_allocations(pt_tf_run *run)
{
    pt_tf_step *step = run->step;
    const pt_allocation *events = step->allocations.items;
    const pt_tf_gauge *gauges = step->gauges.items;
    for (size_t start = 0, end = 0, gauge = 0; start < step->allocations.count; start = end) {
        const size_t first_gauge = gauge;
        while (end < step->allocations.count && events[end].step == events[start].step)
            end++;
        while (gauge < step->gauges.count && gauges[gauge].step == events[start].step)
            gauge++;
        replay_step(run, events + start, end - start, gauges ? gauges + first_gauge : NULL,
                    gauge - first_gauge);
    }
    step->allocations.count = step->gauges.count = 0;
}

void pt_tf_step_free(pt_tf_step *step)
{
    if (!step)
        return;
    free(step->records.items);
    free(step->uses.items);
    free(step->devices.items);
    free(step->details.items);
    free(step->outputs.items);
    free(step->gpu_allocations.items);
    free(step->allocations.items);
    free(step->gauges.items);
    pt_map_free(&step->gauge_of_allocator);
    pt_map_free(&step->replayed);
    free(step);
}
