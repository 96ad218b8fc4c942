/* An item of the log is a kind byte and then signed varints: the distance back to the previous item
 * of its tally, or 0, and as many numbers as its kind has. The time of a record is kept as its
 * distance from the one before in its tally, in a quarter of the room. */
#include "core/read/tensorflow/execs.h"

#include "core/base/sort.h"
#include "core/model/packing.h"

typedef enum { DEVICE, INTERVAL, ALLOCATION, MEMORY, OUTPUT, TALLY } item_kind;

enum { MOST_NUMBERS = 13 };
static const uint8_t numbers_in[] = {
    [DEVICE] = 1, [INTERVAL] = 4, [ALLOCATION] = 2, [MEMORY] = 10, [OUTPUT] = 3, [TALLY] = 13,
};

static bool log_item(pt_buffer *log, pt_tf_tally *tally, item_kind kind, const int64_t *numbers)
{
    if (!pt_buffer_reserve(log, 1 + (1 + MOST_NUMBERS) * PT_LONGEST_VARINT))
        return false;
    const size_t place = log->size + 1;
    char *at = log->data + log->size;
    *at++ = (char)kind;
    at = pt_pack_signed(at, tally->latest_item ? (int64_t)(place - tally->latest_item) : 0);
    for (size_t i = 0; i < numbers_in[kind]; i++)
        at = pt_pack_signed(at, numbers[i]);
    log->size = (size_t)(at - log->data);
    tally->latest_item = place;
    return true;
}

/* This and time_after wrap around, so that every time comes back as it was. */
static int64_t time_since(int64_t *latest_us, int64_t at_us)
{
    const uint64_t distance = (uint64_t)at_us - (uint64_t)*latest_us;
    *latest_us = at_us;
    return (int64_t)distance;
}

static int64_t time_after(int64_t *latest_us, int64_t distance)
{
    return *latest_us = (int64_t)((uint64_t)*latest_us + (uint64_t)distance);
}

bool pt_tf_log_device(pt_buffer *log, pt_tf_tally *tally, pt_str device)
{
    return log_item(log, tally, DEVICE, (const int64_t[]){device});
}

bool pt_tf_log_interval(pt_buffer *log, pt_tf_tally *tally, pt_tf_interval interval)
{
    return log_item(log, tally, INTERVAL,
                    (const int64_t[]){time_since(&tally->latest_us, interval.start_us),
                                      interval.length_us, interval.device,
                                      interval.is_accelerator});
}

bool pt_tf_log_allocation(pt_buffer *log, pt_tf_tally *tally, pt_tf_allocation allocation)
{
    return log_item(
        log, tally, ALLOCATION,
        (const int64_t[]){time_since(&tally->latest_us, allocation.at_us), allocation.bytes});
}

bool pt_tf_log_memory(pt_buffer *log, pt_tf_tally *tally, const pt_tf_memory *memory)
{
    return log_item(log, tally, MEMORY,
                    (const int64_t[]){time_since(&tally->latest_us, memory->at_us),
                                      memory->host_temp, memory->host_persistent,
                                      memory->accelerator_temp, memory->accelerator_persistent,
                                      memory->use.requested, memory->use.peak, memory->use.residual,
                                      memory->use.output, memory->allocator_in_use});
}

bool pt_tf_log_output(pt_buffer *log, pt_tf_tally *tally, pt_tf_output output)
{
    return log_item(log, tally, OUTPUT,
                    (const int64_t[]){output.bytes, (int64_t)output.address, output.slot});
}

/* Neither time is negative, and their difference packs smaller than the end. */
bool pt_tf_log_tally(pt_buffer *log, pt_tf_tally *tally)
{
    return log_item(log, tally, TALLY,
                    (const int64_t[]){tally->node, tally->step, tally->run_count, tally->start_us,
                                      tally->end_us - tally->start_us, tally->cpu_us,
                                      tally->accelerator_us, tally->accelerator_persistent,
                                      tally->use.requested, tally->use.peak, tally->use.residual,
                                      tally->use.output, tally->has_use});
}

typedef struct {
    item_kind kind;
    size_t place, previous; /* offsets + 1; there is no previous one at 0 */
    int64_t numbers[MOST_NUMBERS];
} item;

/* Returns the offset of the next item. */
static size_t read_item(const pt_buffer *log, size_t offset, item *into)
{
    const uint8_t *const start = (const uint8_t *)log->data, *at = start + offset;
    into->kind = *at++;
    into->place = offset + 1;
    const size_t distance = (size_t)pt_unpack_signed(&at);
    into->previous = distance ? into->place - distance : 0;
    for (size_t i = 0; i < numbers_in[into->kind]; i++)
        into->numbers[i] = pt_unpack_signed(&at);
    return (size_t)(at - start);
}

static pt_tf_tally tally_in(const item *found)
{
    const int64_t *n = found->numbers;
    return (pt_tf_tally){.node = (pt_node_id)n[0],
                         .step = n[1],
                         .run_count = n[2],
                         .start_us = n[3],
                         .end_us = n[3] + n[4],
                         .cpu_us = n[5],
                         .accelerator_us = n[6],
                         .accelerator_persistent = n[7],
                         .use = {n[8], n[9], n[10], n[11]},
                         .has_use = n[12] != 0,
                         .latest_item = found->place};
}

bool pt_tf_next_tally(const pt_buffer *log, size_t *offset, pt_tf_tally *tally)
{
    for (item found = {0}; *offset < log->size;) {
        *offset = read_item(log, *offset, &found);
        if (found.kind == TALLY) {
            *tally = tally_in(&found);
            return true;
        }
    }
    return false;
}

static void add_tally(pt_tf_exec *exec, pt_tf_tally tally)
{
    exec->run_count = pt_add(exec->run_count, tally.run_count);
    exec->start_us = pt_tf_earlier_start(exec->start_us, tally.start_us);
    exec->end_us = pt_max(exec->end_us, tally.end_us);
}

/* To the last exec. */
static bool add_item(pt_tf_execs *into, const item *found, int64_t *latest_us)
{
    pt_tf_exec *exec = &PT_LAST(into->execs);
    const int64_t *n = found->numbers;
    switch (found->kind) {
    case DEVICE:
        exec->devices.count++;
        return PT_PUSH(into->devices, (pt_str)n[0]);
    case INTERVAL:
        exec->intervals.count++;
        return PT_PUSH(into->intervals, (pt_tf_interval){time_after(latest_us, n[0]), n[1],
                                                         (pt_str)n[2], n[3] != 0});
    case ALLOCATION:
        exec->allocations.count++;
        return PT_PUSH(into->allocations, (pt_tf_allocation){time_after(latest_us, n[0]), n[1]});
    case MEMORY:
        exec->memory.count++;
        return PT_PUSH(into->memory, (pt_tf_memory){.at_us = time_after(latest_us, n[0]),
                                                    .host_temp = n[1],
                                                    .host_persistent = n[2],
                                                    .accelerator_temp = n[3],
                                                    .accelerator_persistent = n[4],
                                                    .use = {n[5], n[6], n[7], n[8]},
                                                    .allocator_in_use = n[9],
                                                    .outputs = {(uint32_t)into->outputs.count, 0}});
    case OUTPUT:
        PT_LAST(into->memory).outputs.count++;
        return PT_PUSH(into->outputs, (pt_tf_output){n[0], (uint64_t)n[1], (int32_t)n[2]});
    case TALLY:
        add_tally(exec, tally_in(found));
        break;
    }
    return true;
}

/* Adds the items of the tally at `place`, in the order that they were logged. */
static bool add_items(pt_tf_execs *into, const pt_buffer *log, size_t place)
{
    PT_ARRAY(size_t) places = {0};
    item found = {0};
    bool ok = true;
    for (; ok && place; place = found.previous) {
        read_item(log, place - 1, &found);
        ok = PT_PUSH(places, place);
    }
    int64_t latest_us = 0;
    for (size_t i = places.count; ok && i > 0; i--) {
        read_item(log, places.items[i - 1] - 1, &found);
        ok = add_item(into, &found, &latest_us);
    }
    free(places.items);
    return ok;
}

static bool order_devices(const pt_profile *profile, pt_tf_execs *execs)
{
    pt_tf_range *range = &PT_LAST(execs->execs).devices;
    if (range->count < 2)
        return true;
    pt_ids devices = {.items = execs->devices.items + range->start, .count = range->count};
    const bool ok = pt_tf_sort_strings(profile, &devices);
    range->count = (uint32_t)devices.count;
    return ok;
}

typedef struct {
    const pt_profile *profile;
    pt_tf_interval *items;
} interval_list;

static int compare_intervals(const void *context, uint32_t a, uint32_t b)
{
    const interval_list *list = context;
    return pt_tf_compare_strings(list->profile, list->items[a].device, list->items[b].device);
}

static bool order_intervals(const pt_profile *profile, pt_tf_execs *execs)
{
    const pt_tf_range range = PT_LAST(execs->execs).intervals;
    if (range.count < 2)
        return true;
    const interval_list list = {profile, execs->intervals.items + range.start};
    uint32_t *order = pt_ids_in_order(range.count, compare_intervals, &list);
    if (!order)
        return false;
    PT_REARRANGE(pt_tf_interval, list.items, order, range.count);
    free(order);
    return true;
}

bool pt_tf_unpack_exec(const pt_profile *profile, pt_node_id node, int64_t step, pt_tf_execs *into)
{
    const pt_tf_model *model = profile->tensorflow;
    const pt_tf_range range = model->nodes.items[node].tallies;
    const pt_tf_tally_place *tallies = model->tallies.items;
    const size_t end = (size_t)range.start + range.count;
    size_t at;
    PT_FIRST_WHERE(at, range.start, end, tallies[at].step >= step);
    bool ok = PT_PUSH(into->execs, (pt_tf_exec){
                                       .step = step,
                                       .devices.start = (uint32_t)into->devices.count,
                                       .intervals.start = (uint32_t)into->intervals.count,
                                       .memory.start = (uint32_t)into->memory.count,
                                       .allocations.start = (uint32_t)into->allocations.count,
                                   });
    for (; ok && at < end && tallies[at].step == step; at++)
        ok = add_items(into, &model->log, tallies[at].place);
    return ok && order_devices(profile, into) && order_intervals(profile, into);
}

void pt_tf_execs_free(pt_tf_execs *execs)
{
    free(execs->execs.items);
    free(execs->devices.items);
    free(execs->intervals.items);
    free(execs->memory.items);
    free(execs->outputs.items);
    free(execs->allocations.items);
}
