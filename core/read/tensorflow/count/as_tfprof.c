#include "core/read/tensorflow/count/as_tfprof.h"

#include "core/base/syntax/encode.h"

#define TRAINABLE_TYPE "_trainable_variables"

static pt_node_id add_entry(pt_tf_run *run, pt_node_id vertex)
{
    pt_tf_as_tfprof *as_tfprof = run->as_tfprof;
    if (pt_tf_require(run, pt_ids_extend(&as_tfprof->entry_of_vertex, (size_t)vertex + 1)) &&
        PT_TF_PUSH(run, as_tfprof->entries,
                   (pt_tf_entry){.vertex = vertex,
                                 .edges = run->vertices.items[vertex].written.edges,
                                 .attrs = {"", 0}}))
        as_tfprof->entry_of_vertex.items[vertex] = (uint32_t)as_tfprof->entries.count;
    return pt_tf_entry_of(as_tfprof, vertex);
}

void pt_tf_as_tfprof_add_node(pt_tf_run *run, pt_node_id vertex, pt_bytes message,
                              uint32_t attr_field)
{
    run->vertices.items[vertex].flags |= PT_TF_TOP_LEVEL;
    if (!run->as_tfprof || add_entry(run, vertex) == PT_NO_NODE || !pt_tf_keeps(run, PT_TF_IN_FULL))
        return;
    PT_TF_EACH_FIELD (run, field, message)
        if (field.tag == BYTES_FIELD(attr_field))
            pt_encode_bytes(&run->text, PT_TF_ATTR_FIELD, field.bytes);
    const char *copy = pt_arena_copy(&run->model->attrs, pt_buffer_bytes(&run->text));
    if (pt_tf_require(run, copy != NULL))
        PT_LAST(run->as_tfprof->entries).attrs = (pt_bytes){copy, run->text.size};
    run->text.size = 0;
}

void pt_tf_add_type(pt_tf_run *run, pt_node_id vertex, pt_bytes type)
{
    if (pt_bytes_is(type, TRAINABLE_TYPE)) {
        run->vertices.items[vertex].flags |= PT_TF_TRAINABLE;
        run->knows_trainable = true;
    }
    const pt_node_id entry =
        run->options.keep_tensorflow ? pt_tf_entry_of(run->as_tfprof, vertex) : PT_NO_NODE;
    if (entry != PT_NO_NODE)
        PT_TF_PUSH(run, run->as_tfprof->types, (pt_tf_typing){entry, pt_tf_string(run, type)});
}

void pt_tf_mark_trainable(pt_tf_run *run, pt_node_id vertex)
{
    if (vertex != PT_NO_NODE)
        pt_tf_add_type(run, vertex, pt_bytes_of(TRAINABLE_TYPE));
}

void pt_tf_as_tfprof_set_device(pt_tf_run *run, pt_node_id vertex, const pt_tf_device *device)
{
    const pt_node_id id = run->as_tfprof ? pt_tf_entry_of(run->as_tfprof, vertex) : PT_NO_NODE;
    if (id == PT_NO_NODE)
        return;
    run->as_tfprof->entries.items[id].device = device->lower;
    run->as_tfprof->entries.items[id].where = device->where;
}

/* NULL after a failure. */
static pt_tf_tally *tally_of(pt_tf_run *run, pt_node_id id)
{
    pt_tf_as_tfprof *as_tfprof = run->as_tfprof;
    uint32_t *latest = &as_tfprof->entries.items[id].latest_tally;
    if (!*latest) {
        if (!PT_TF_PUSH(run, as_tfprof->tallies,
                        (pt_tf_tally){.node = id, .step = run->step->number}))
            return NULL;
        *latest = (uint32_t)as_tfprof->tallies.count;
        as_tfprof->entries.items[id].has_run = true;
    }
    return &as_tfprof->tallies.items[*latest - 1];
}

static void log_tallies(pt_tf_run *run)
{
    pt_tf_as_tfprof *as_tfprof = run->as_tfprof;
    for (size_t i = 0; i < as_tfprof->tallies.count; i++) {
        pt_tf_tally *tally = &as_tfprof->tallies.items[i];
        as_tfprof->entries.items[tally->node].latest_tally = 0;
        if (!run->options.keep_tensorflow) /* the profile has no use for these long numbers */
            tally->start_us = tally->end_us = 0;
        pt_tf_require(run, pt_tf_log_tally(&run->model->log, tally));
    }
    as_tfprof->tallies.count = 0;
}

static void add_device(pt_tf_run *run, pt_tf_tally *tally, pt_str device)
{
    if (pt_tf_keeps(run, PT_TF_IN_FULL) && tally->latest_device != device + 1)
        pt_tf_require(run, pt_tf_log_device(&run->model->log, tally, device));
    tally->latest_device = device + 1;
}

static void add_interval(pt_tf_run *run, pt_tf_tally *tally, pt_tf_interval interval)
{
    int64_t *sum = interval.is_accelerator ? &tally->accelerator_us : &tally->cpu_us;
    *sum = pt_add(*sum, interval.length_us);
    if (pt_tf_keeps(run, PT_TF_FOR_TIMELINES))
        pt_tf_require(run, pt_tf_log_interval(&run->model->log, tally, interval));
}

static void add_memory(pt_tf_run *run, pt_tf_tally *tally, pt_tf_memory memory)
{
    const pt_tf_use sum = tally->use, use = memory.use;
    tally->use = (pt_tf_use){pt_add(sum.requested, use.requested), pt_add(sum.peak, use.peak),
                             pt_add(sum.residual, use.residual), pt_add(sum.output, use.output)};
    tally->has_use = true;
    tally->accelerator_persistent =
        pt_add(tally->accelerator_persistent, memory.accelerator_persistent);
    if (pt_tf_keeps(run, PT_TF_FOR_TIMELINES))
        pt_tf_require(run, pt_tf_log_memory(&run->model->log, tally, &memory));
}

static void add_output(pt_tf_run *run, pt_tf_tally *tally, pt_tf_output output)
{
    if (pt_tf_keeps(run, PT_TF_IN_FULL))
        pt_tf_require(run, pt_tf_log_output(&run->model->log, tally, output));
}

static void add_allocation(pt_tf_run *run, pt_tf_tally *tally, pt_tf_allocation allocation)
{
    if (pt_tf_keeps(run, PT_TF_FOR_TIMELINES))
        pt_tf_require(run, pt_tf_log_allocation(&run->model->log, tally, allocation));
}

static void add_record_memory(pt_tf_run *run, pt_tf_tally *tally, const pt_tf_record *record,
                              const pt_tf_record_detail *detail)
{
    const pt_tf_step *step = run->step;
    const pt_tf_use use =
        record->effect ? step->effects.items[record->effect - 1].use : (pt_tf_use){0};
    const bool is_host =
        pt_bytes_find(pt_tf_text(run, step->devices.items[record->device].lower), "cpu");
    const pt_tf_memory memory = {
        .at_us = pt_add(detail->start_us, detail->op_end_us),
        .host_temp = is_host ? detail->temp : 0,
        .host_persistent = is_host ? detail->persistent : 0,
        .accelerator_temp = is_host ? 0 : detail->temp,
        .accelerator_persistent = is_host ? 0 : detail->persistent,
        .use = use,
        .allocator_in_use = detail->gpu_in_use,
    };
    add_memory(run, tally, memory);
    for (uint32_t i = 0; i < detail->outputs.count; i++)
        add_output(run, tally, step->outputs.items[detail->outputs.start + i]);
    for (uint32_t i = 0; i < detail->allocations.count; i++)
        add_allocation(run, tally, step->gpu_allocations.items[detail->allocations.start + i]);
}

/* Unknown sizes take the recorded ones; a conflict changes nothing. */
static pt_tf_shape merge_shapes(pt_tf_run *run, pt_tf_shape known, pt_tf_shape recorded)
{
    const pt_tf_dims a = pt_tf_lists_get(&run->shapes, known),
                     b = pt_tf_lists_get(&run->shapes, recorded);
    if (!known || !recorded || a.count != b.count)
        return known ? known : recorded;
    for (size_t i = 0; i < a.count; i++)
        if (a.sizes[i] >= 0 && a.sizes[i] != b.sizes[i])
            return known;
    return recorded;
}

static void fill_outputs(pt_tf_run *run, const pt_tf_record *record)
{
    pt_tf_vertex *vertex = &run->vertices.items[record->vertex];
    const pt_tf_list outputs = pt_tf_outputs_of(run->step, record);
    const pt_tf_list known = vertex->filled_outputs ? vertex->filled_outputs : vertex->outputs;
    const size_t count = pt_tf_lists_get(&run->lists, outputs).count;
    if (!outputs || record->flags & PT_TF_SUFFIXED || outputs == known ||
        (vertex->flags & PT_TF_DECLARES_OUTPUTS &&
         pt_tf_lists_get(&run->lists, known).count != count))
        return;
    const size_t mark = pt_tf_begin_list(run);
    for (size_t port = 0; port < count; port++)
        pt_tf_add_item(run, merge_shapes(run, (pt_tf_shape)pt_tf_lists_at(&run->lists, known, port),
                                         (pt_tf_shape)pt_tf_lists_at(&run->lists, outputs, port)));
    vertex->filled_outputs = pt_tf_end_list(run, &run->lists, mark);
}

/* PT_NO_NODE for the records that tfprof passes over. */
static pt_node_id entry_named_by(pt_tf_run *run, const pt_tf_record *record)
{
    pt_tf_as_tfprof *as_tfprof = run->as_tfprof;
    const pt_node_id id = pt_tf_entry_of(as_tfprof, record->vertex);
    if (id != PT_NO_NODE) {
        as_tfprof->covered += !as_tfprof->entries.items[id].is_covered;
        as_tfprof->entries.items[id].is_covered = true;
        return id;
    }
    const pt_bytes name = pt_tf_text(run, run->vertices.items[record->vertex].name);
    const bool is_ignored =
        pt_tf_is_one_of(name, "_SOURCE RecvTensor") || pt_bytes_find(name, "MEMCPY");
    return is_ignored ? PT_NO_NODE : add_entry(run, record->vertex);
}

/* False if the record is lost for being on the node's second device. */
static bool add_record(pt_tf_run *run, pt_node_id id, pt_tf_record *record,
                       const pt_tf_record_detail *detail)
{
    const pt_tf_device *device = &run->step->devices.items[record->device];
    const bool is_canonical = device->tfprof_class == PT_TF_CANONICAL;
    if (is_canonical && !run->as_tfprof->entries.items[id].device)
        pt_tf_as_tfprof_set_device(run, record->vertex, device);
    if (is_canonical && run->as_tfprof->entries.items[id].device != device->lower)
        return false;
    pt_tf_tally *tally = tally_of(run, id);
    if (tally)
        add_device(run, tally, device->lower);
    if (!tally || detail->start_us <= 0)
        return true;
    const int64_t length_us = pt_max(detail->op_end_us, 1);
    tally->start_us =
        tally->start_us ? pt_min(tally->start_us, detail->start_us) : detail->start_us;
    tally->end_us = pt_max(tally->end_us, pt_add(detail->start_us, length_us));
    if (device->tfprof_class == PT_TF_UNTIMED)
        return true;
    record->node = id;
    add_interval(run, tally,
                 (pt_tf_interval){detail->start_us, length_us, device->lower, !is_canonical});
    tally->run_count += is_canonical;
    if (is_canonical)
        add_record_memory(run, tally, record, detail);
    return true;
}

static bool misses_accelerator_stream(const pt_tf_run *run)
{
    bool has_gpu = false, has_stream = false;
    for (size_t i = 0; i < run->step->devices.count; i++) {
        const pt_tf_device *device = &run->step->devices.items[i];
        const bool is_gpu = pt_bytes_find(pt_tf_text(run, device->lower), "gpu");
        has_gpu |= is_gpu;
        has_stream |= is_gpu && device->tfprof_class == PT_TF_ACCELERATOR;
    }
    return has_gpu && !has_stream;
}

void pt_tf_as_tfprof_add_step(pt_tf_run *run)
{
    pt_tf_step *step = run->step;
    uint64_t lost = 0;
    PT_TF_PUSH(run, run->model->steps, step->number);
    for (size_t i = 0; i < step->records.count; i++) {
        pt_tf_record *record = &step->records.items[i];
        if (run->is_saved_profile) { /* it was counted node by node */
            record->node = pt_tf_entry_of(run->as_tfprof, record->vertex);
            continue;
        }
        if (!run->has_logged_flops)
            fill_outputs(run, record);
        const pt_node_id id = entry_named_by(run, record);
        lost += id != PT_NO_NODE && !add_record(run, id, record, &step->details.items[i]);
    }
    log_tallies(run);
    run->model->misses_accelerator_stream |=
        !run->is_saved_profile && misses_accelerator_stream(run);
    pt_builder_warn(run->builder, run->correct ? 0 : lost,
                    "of the records lay on a node's second device, which tfprof's rules leave out");
}

void pt_tf_as_tfprof_note_coverage(pt_tf_run *run)
{
    const pt_tf_as_tfprof *as_tfprof = run->as_tfprof;
    if (as_tfprof)
        PT_TF_PUSH(run, run->model->coverage,
                   (double)as_tfprof->covered / ((double)as_tfprof->entries.count + 1e-10));
}

static void add_saved_intervals(pt_tf_run *run, pt_tf_tally *tally,
                                PtTf__ExecTimeEntry *const *entries, size_t count,
                                bool is_accelerator)
{
    for (size_t i = 0; i < count; i++) {
        const pt_str device = pt_tf_string(run, pt_bytes_of(entries[i]->key));
        for (size_t k = 0; entries[i]->value && k < entries[i]->value->n_times; k++) {
            const PtTf__Tuple *time = entries[i]->value->times[k];
            if (time->n_int64_values >= 2)
                add_interval(run, tally,
                             (pt_tf_interval){pt_known(time->int64_values[0]),
                                              pt_max(time->int64_values[1], 0), device,
                                              is_accelerator});
        }
    }
}

static void add_saved_memory(pt_tf_run *run, pt_tf_tally *tally, const PtTf__ExecMemory *saved)
{
    const pt_tf_memory memory = {
        .at_us = pt_known(saved->memory_micros),
        .host_temp = pt_max(saved->host_temp_bytes, 0),
        .host_persistent = pt_max(saved->host_persistent_bytes, 0),
        .accelerator_temp = pt_max(saved->accelerator_temp_bytes, 0),
        .accelerator_persistent = pt_max(saved->accelerator_persistent_bytes, 0),
        .use = {pt_max(saved->requested_bytes, 0), pt_max(saved->peak_bytes, 0),
                pt_max(saved->residual_bytes, 0), pt_max(saved->output_bytes, 0)},
        .allocator_in_use = pt_max(saved->allocator_bytes_in_use, 0),
    };
    add_memory(run, tally, memory);
    for (size_t i = 0; i < saved->n_output_memory; i++) {
        const PtTf__OutputMemory *buffer = saved->output_memory[i]->value;
        add_output(run, tally,
                   (pt_tf_output){buffer ? pt_max(buffer->bytes, 0) : 0, buffer ? buffer->ptr : 0,
                                  saved->output_memory[i]->key});
    }
}

void pt_tf_as_tfprof_add_saved(pt_tf_run *run, pt_node_id vertex, const PtTf__ExecProfile *exec)
{
    const pt_node_id id = run->as_tfprof ? pt_tf_entry_of(run->as_tfprof, vertex) : PT_NO_NODE;
    pt_tf_tally *tally = id == PT_NO_NODE ? NULL : tally_of(run, id);
    if (!tally)
        return;
    tally->run_count = pt_max(exec->run_count, 0);
    tally->start_us = pt_max(exec->all_start_micros, 0);
    tally->end_us = pt_max(exec->latest_end_micros, 0);
    for (size_t i = 0; i < exec->n_devices; i++)
        add_device(run, tally, pt_tf_string(run, pt_bytes_of(exec->devices[i])));
    add_saved_intervals(run, tally, exec->cpu_execs, exec->n_cpu_execs, false);
    add_saved_intervals(run, tally, exec->accelerator_execs, exec->n_accelerator_execs, true);
    for (size_t i = 0; i < exec->n_memory_execs; i++)
        add_saved_memory(run, tally, exec->memory_execs[i]);
    for (size_t i = 0; i < exec->n_allocations; i++)
        add_allocation(run, tally,
                       (pt_tf_allocation){pt_known(exec->allocations[i]->alloc_micros),
                                          pt_known(exec->allocations[i]->alloc_bytes)});
}

void pt_tf_as_tfprof_free(pt_tf_as_tfprof *as_tfprof)
{
    if (!as_tfprof)
        return;
    free(as_tfprof->entries.items);
    free(as_tfprof->entry_of_vertex.items);
    free(as_tfprof->tallies.items);
    free(as_tfprof->types.items);
    free(as_tfprof);
}
