#include "core/read/tensorflow/count/step.h"
#include "core/model/calls.h"

#include "core/read/tensorflow/count/as_tfprof.h"
#include "core/read/tensorflow/count/correct.h"

void pt_tf_step_begin(pt_tf_run *run, int64_t number)
{
    pt_tf_step *step = run->step;
    number = pt_max(number, PT_STEP_OUTSIDE + 1);
    if (number != step->number || pt_tf_skips_allocations(run)) {
        pt_map_free(&step->memory.gauge_of_allocator);
        if (run->correct) /* under tfprof's rules there are no nodes until the end */
            pt_tf_replay_allocations(run, &step->memory);
    }
    step->number = number;
    step->records.count = step->effects.count = step->devices.count = 0;
    step->details.count = step->outputs.count = step->gpu_allocations.count = 0;
    pt_tf_memo_free(&step->known_effects);
    step->negatives = 0;
    step->first_allocation = step->memory.events.count;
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
            run->builder, (pt_execution){record->start_ns, record->length_ns, record->node, lane},
            &(pt_call_facts){.step = step->number});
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
    if (run->as_tfprof)
        pt_tf_as_tfprof_add_step(run);
    if (run->correct)
        pt_tf_correct_add_step(run);
    report_times(run);
    if (pt_tf_skips_allocations(run))
        step->memory.events.count = step->memory.gauges.count = 0;
    for (size_t i = step->first_allocation; i < step->memory.events.count; i++)
        step->memory.events.items[i].node =
            step->records.items[step->memory.events.items[i].node].node;
    pt_builder_warn(run->builder, step->negatives,
                    "of the durations and sizes lay below zero, and counted as 0");
}

void pt_tf_step_drop_records(pt_tf_step *step)
{
    free(step->records.items);
    free(step->effects.items);
    pt_tf_memo_free(&step->known_effects);
    free(step->devices.items);
    free(step->details.items);
    free(step->outputs.items);
    free(step->gpu_allocations.items);
    for (size_t i = 0; i < PT_COUNT(step->follower_of_vertex); i++)
        free(step->follower_of_vertex[i].items);
    *step = (pt_tf_step){.memory = step->memory};
}

void pt_tf_step_free(pt_tf_step *step)
{
    if (!step)
        return;
    pt_tf_step_drop_records(step);
    pt_tf_allocations_free(&step->memory);
    free(step);
}
