/* A ProfileProto is tfprof's own table of nodes, saved. Its maps come in no order, so it is held
 * whole while its nodes are taken by id, and then their executions by step. */
#include "core/base/sort.h"
#include "core/read/tensorflow/count/as_tfprof.h"
#include "core/read/tensorflow/count/step.h"
#include "core/read/tensorflow/files/files.h"
#include "core/read/tensorflow/files/graph.h"
#include "core/read/tensorflow/files/stacks.h"
#include "proto/tf_fields.h"

enum { MOST_SKIPPED_POSITIONS = 64 };

typedef struct {
    pt_node_id vertex;
    pt_str device;
    pt_bytes message;
} saved_exec;

typedef PT_ARRAY(pt_keyed) keyed_list;

typedef struct {
    pt_tf_run *run;
    pt_tf_stack_reader stacks;
    PT_ARRAY(pt_bytes) nodes, entries;
    PT_ARRAY(saved_exec) execs;
    keyed_list node_order, entry_order, exec_order; /* an exec's id is its index + 1, or 0 */
    pt_map name_of_id;
    pt_map device_of_name; /* in the current step: index + 1 */
} reader;

static int64_t key_of(pt_keyed keyed)
{
    return (int64_t)(keyed.key ^ pt_ascending(0));
}

static bool sort(pt_tf_run *run, keyed_list *list)
{
    return pt_tf_require(run, pt_sort_keyed(list->items, list->count));
}

/* Leaves in `entry_order` the entries of the map `number`, which is keyed by position. */
static void sort_entries(reader *self, pt_bytes node, uint32_t number)
{
    pt_tf_run *run = self->run;
    self->entries.count = self->entry_order.count = 0;
    PT_TF_EACH_FIELD (run, field, node)
        if (field.tag == BYTES_FIELD(number) && PT_TF_PUSH(run, self->entries, field.bytes))
            PT_TF_PUSH(run, self->entry_order,
                       (pt_keyed){pt_ascending(pt_tf_number(run, field.bytes, PT_MAP_KEY)),
                                  (uint32_t)self->entries.count - 1});
    sort(run, &self->entry_order);
}

/* How many positions the entry `index` leaves out before it. */
static int64_t gap_before(const reader *self, size_t index)
{
    const int64_t previous = index ? key_of(self->entry_order.items[index - 1]) : -1;
    return pt_min(pt_subtract(key_of(self->entry_order.items[index]), pt_add(previous, 1)),
                  MOST_SKIPPED_POSITIONS);
}

/* tfprof lists a scalar as [1], and has no sizes for an unknown shape. */
static pt_tf_shape read_sizes(pt_tf_run *run, pt_bytes message, uint32_t number)
{
    const size_t mark = pt_tf_begin_list(run);
    PT_TF_EACH_FIELD (run, field, message)
        if (field.tag >> 3 == number)
            pt_tf_add_numbers(run, &field);
    return run->unfinished.count > mark ? pt_tf_end_shape(run, mark) : 0;
}

static pt_tf_list read_output_shapes(reader *self, pt_bytes node)
{
    pt_tf_run *run = self->run;
    sort_entries(self, node, PT_SAVED_NODE_OUTPUT_SHAPES);
    const size_t mark = pt_tf_begin_list(run);
    for (size_t i = 0; i < self->entry_order.count; i++) {
        for (int64_t gap = gap_before(self, i); gap > 0; gap--)
            pt_tf_add_item(run, 0);
        const pt_bytes entry = self->entries.items[self->entry_order.items[i].id];
        pt_tf_add_item(run,
                       read_sizes(run, pt_tf_bytes(run, entry, PT_MAP_VALUE), PT_TUPLE_VALUES));
    }
    return self->entry_order.count ? pt_tf_end_list(run, &run->lists, mark) : 0;
}

static pt_tf_range read_inputs(reader *self, pt_bytes node)
{
    pt_tf_run *run = self->run;
    pt_map port_of_producer = {0};
    PT_TF_EACH_FIELD (run, field, node) {
        const int64_t port = field.tag == BYTES_FIELD(PT_SAVED_NODE_INPUT_PORTS)
                                 ? pt_tf_number(run, field.bytes, PT_MAP_VALUE)
                                 : 0;
        if (port > 0 && port <= INT32_MAX)
            pt_tf_require(run, pt_map_put(&port_of_producer,
                                          (uint64_t)pt_tf_number(run, field.bytes, PT_MAP_KEY),
                                          (uint32_t)port));
    }
    sort_entries(self, node, PT_SAVED_NODE_INPUTS);
    const uint32_t start = (uint32_t)run->edges.count;
    for (size_t i = 0; i < self->entry_order.count; i++) {
        for (int64_t gap = gap_before(self, i); gap > 0; gap--)
            PT_TF_PUSH(run, run->edges, (pt_tf_edge){0});
        const uint64_t id = (uint64_t)pt_tf_number(
            run, self->entries.items[self->entry_order.items[i].id], PT_MAP_VALUE);
        PT_TF_PUSH(run, run->edges,
                   (pt_tf_edge){pt_map_get(&self->name_of_id, id),
                                (int32_t)pt_map_get(&port_of_producer, id)});
    }
    pt_map_free(&port_of_producer);
    return (pt_tf_range){start, (uint32_t)run->edges.count - start};
}

static void note_exec(reader *self, pt_node_id vertex, pt_str device, pt_bytes entry)
{
    pt_tf_run *run = self->run;
    const int64_t step = pt_max(pt_tf_number(run, entry, PT_MAP_KEY), PT_STEP_OUTSIDE + 1);
    const saved_exec exec = {vertex, device, pt_tf_bytes(run, entry, PT_MAP_VALUE)};
    if (PT_TF_PUSH(run, self->execs, exec))
        PT_TF_PUSH(run, self->exec_order,
                   (pt_keyed){pt_ascending(step), (uint32_t)self->execs.count});
}

static void read_node(reader *self, pt_bytes message)
{
    pt_tf_run *run = self->run;
    pt_tf_node_def node = {.name = pt_tf_bytes(run, message, PT_SAVED_NODE_NAME)};
    pt_tf_read_attrs(run, message, PT_SAVED_NODE_ATTRS, &node);
    node.definition.op = pt_tf_string(run, pt_tf_bytes(run, message, PT_SAVED_NODE_OP));
    node.definition.edges = read_inputs(self, message);
    node.shape = read_sizes(run, message, PT_SAVED_NODE_SHAPE);
    const pt_tf_list outputs = read_output_shapes(self, message);
    node.outputs = outputs ? outputs : node.outputs;
    const pt_node_id id = pt_tf_define(run, &node);
    if (id == PT_NO_NODE)
        return;
    pt_tf_as_tfprof_add_node(run, id, message, PT_SAVED_NODE_ATTRS);
    run->vertices.items[id].logged_flops = pt_tf_number(run, message, PT_SAVED_NODE_FLOPS);
    const pt_str device = pt_tf_string(run, pt_tf_bytes(run, message, PT_SAVED_NODE_DEVICE));
    if (device && run->as_tfprof) {
        const pt_tf_device described = pt_tf_describe_device(run, pt_tf_text(run, device));
        pt_tf_as_tfprof_set_device(run, id, &described);
    }
    PT_TF_EACH_FIELD (run, field, message) {
        if (field.tag == BYTES_FIELD(PT_SAVED_NODE_TYPES))
            pt_tf_add_type(run, id, field.bytes);
        else if (field.tag == BYTES_FIELD(PT_SAVED_NODE_TRACE))
            pt_tf_stacks_add(&self->stacks, id, field.bytes);
        else if (field.tag == BYTES_FIELD(PT_SAVED_NODE_EXECS))
            note_exec(self, id, device, field.bytes);
    }
}

static uint32_t device_named(reader *self, pt_str name)
{
    pt_tf_run *run = self->run;
    uint32_t *known = pt_map_at(&self->device_of_name, name);
    if (!pt_tf_require(run, known != NULL))
        return 0;
    if (*known == 0 &&
        PT_TF_PUSH(run, run->step->devices, pt_tf_describe_device(run, pt_tf_text(run, name))))
        *known = (uint32_t)run->step->devices.count;
    return *known - 1;
}

static void add_intervals(reader *self, pt_node_id vertex, PtTf__ExecTimeEntry *const *entries,
                          size_t count)
{
    pt_tf_run *run = self->run;
    for (size_t i = 0; i < count; i++) {
        const uint32_t device = device_named(self, pt_tf_string(run, pt_bytes_of(entries[i]->key)));
        for (size_t k = 0; entries[i]->value && k < entries[i]->value->n_times; k++) {
            const PtTf__Tuple *time = entries[i]->value->times[k];
            if (time->n_int64_values < 2)
                continue;
            run->step->negatives += time->int64_values[1] < 0;
            PT_TF_PUSH(run, run->step->records,
                       (pt_tf_record){
                           .start_ns = pt_multiply(pt_max(time->int64_values[0], 0), PT_NS_PER_US),
                           .length_ns = pt_multiply(pt_max(time->int64_values[1], 0), PT_NS_PER_US),
                           .vertex = vertex,
                           .device = device});
        }
    }
}

static void add_memory(reader *self, const saved_exec *saved, const PtTf__ExecProfile *exec)
{
    pt_tf_run *run = self->run;
    pt_tf_step *step = run->step;
    pt_tf_use use = {0};
    for (size_t i = 0; i < exec->n_memory_execs; i++) {
        const PtTf__ExecMemory *memory = exec->memory_execs[i];
        use = (pt_tf_use){pt_add(use.requested, pt_max(memory->requested_bytes, 0)),
                          pt_add(use.peak, pt_max(memory->peak_bytes, 0)),
                          pt_add(use.residual, pt_max(memory->residual_bytes, 0)),
                          pt_add(use.output, pt_max(memory->output_bytes, 0))};
    }
    const uint32_t device = device_named(self, saved->device);
    if (run->is_out_of_memory || !PT_TF_PUSH(run, step->effects, (pt_tf_effect){.use = use}) ||
        !PT_TF_PUSH(run, step->records,
                    (pt_tf_record){.vertex = saved->vertex,
                                   .device = device,
                                   .effect = (uint32_t)step->effects.count,
                                   .flags = PT_TF_MEMORY_ONLY}))
        return;
    for (size_t i = 0; i < exec->n_allocations; i++)
        PT_TF_PUSH(run, step->memory.events,
                   (pt_allocation){.at_ns = pt_multiply(
                                       pt_known(exec->allocations[i]->alloc_micros), PT_NS_PER_US),
                                   .bytes = pt_known(exec->allocations[i]->alloc_bytes),
                                   .step = step->number,
                                   .node = (pt_node_id)step->records.count - 1,
                                   .allocator = step->devices.items[device].label});
}

static void read_exec(reader *self, const saved_exec *saved)
{
    pt_tf_run *run = self->run;
    pt_arena_reset(&run->unpacked);
    const PtTf__ExecProfile *exec =
        pt_tf_parse(run, &pt_tf__exec_profile__descriptor, saved->message);
    if (!exec)
        return;
    pt_tf_as_tfprof_add_saved(run, saved->vertex, exec);
    add_intervals(self, saved->vertex, exec->cpu_execs, exec->n_cpu_execs);
    add_intervals(self, saved->vertex, exec->accelerator_execs, exec->n_accelerator_execs);
    if (exec->n_memory_execs > 0)
        add_memory(self, saved, exec);
}

static void read_steps(reader *self, pt_tf_message *file)
{
    const pt_keyed *order = self->exec_order.items;
    for (size_t start = 0, end = 0; start < self->exec_order.count && !file->parser->failed;
         start = end) {
        pt_tf_step_begin(self->run, key_of(order[start]));
        for (; end < self->exec_order.count && order[end].key == order[start].key; end++)
            if (order[end].id)
                read_exec(self, &self->execs.items[order[end].id - 1]);
        if (pt_tf_check(self->run, file, "execution in the profile that ends"))
            pt_tf_step_end(self->run);
        pt_map_free(&self->device_of_name);
    }
}

static void note_node(reader *self, pt_bytes entry)
{
    pt_tf_run *run = self->run;
    const int64_t id = pt_tf_number(run, entry, PT_MAP_KEY);
    const pt_bytes node = pt_tf_bytes(run, entry, PT_MAP_VALUE);
    pt_tf_require(run, pt_map_put(&self->name_of_id, (uint64_t)id,
                                  pt_tf_string(run, pt_tf_bytes(run, node, PT_SAVED_NODE_NAME))));
    if (PT_TF_PUSH(run, self->nodes, node))
        PT_TF_PUSH(run, self->node_order,
                   (pt_keyed){pt_ascending(id), (uint32_t)self->nodes.count - 1});
}

static void survey(reader *self, pt_bytes profile)
{
    pt_tf_run *run = self->run;
    const size_t steps = pt_tf_begin_list(run);
    PT_TF_EACH_FIELD (run, field, profile) {
        if (field.tag == BYTES_FIELD(PT_SAVED_NODES))
            note_node(self, field.bytes);
        else if (field.tag == BYTES_FIELD(PT_SAVED_STRINGS))
            pt_tf_stacks_add_string(&self->stacks, field.bytes);
        else if (field.tag >> 3 == PT_SAVED_STEPS)
            pt_tf_add_numbers(run, &field);
        else if (field.tag == NUMBER_FIELD(PT_SAVED_HAS_TRACE))
            run->model->has_trace = field.value;
        else if (field.tag == NUMBER_FIELD(PT_SAVED_MISSES_STREAM))
            run->model->misses_accelerator_stream = field.value;
    }
    for (; run->unfinished.count > steps; run->unfinished.count--)
        PT_TF_PUSH(
            run, self->exec_order,
            (pt_keyed){pt_ascending(pt_max(PT_LAST(run->unfinished), PT_STEP_OUTSIDE + 1)), 0});
}

static void read_as_saved(pt_tf_run *run, pt_tf_message *file, pt_bytes profile)
{
    reader self = {.run = run, .stacks.run = run};
    run->is_saved_profile = run->has_graph = true;
    survey(&self, profile);
    if (sort(run, &self.node_order))
        for (size_t i = 0; i < self.node_order.count; i++)
            read_node(&self, self.nodes.items[self.node_order.items[i].id]);
    pt_tf_stacks_end(&self.stacks);
    sort(run, &self.exec_order);
    if (pt_tf_check(run, file, "node in the profile that ends"))
        read_steps(&self, file);
    free(self.nodes.items);
    free(self.entries.items);
    free(self.execs.items);
    free(self.node_order.items);
    free(self.entry_order.items);
    free(self.exec_order.items);
    pt_map_free(&self.name_of_id);
}

static bool read_original(pt_tf_run *run, const pt_field *field, pt_error *err)
{
    if (field->tag == BYTES_FIELD(PT_SAVED_ORIGINAL_GRAPH))
        return pt_tf_add_graph(run, field->bytes, true, err);
    const bool is_step = field->tag == BYTES_FIELD(PT_SAVED_ORIGINAL_STEP);
    if (!is_step && field->tag != BYTES_FIELD(PT_SAVED_ORIGINAL_OP_LOG))
        return true;
    pt_source *source = pt_source_from_bytes(
        is_step ? pt_tf_bytes(run, field->bytes, PT_MAP_VALUE) : field->bytes, err);
    if (!source)
        return false;
    pt_tf_parser parser;
    pt_tf_message message = pt_tf_message_open(
        &parser, source, is_step ? &pt_tf__run_metadata__descriptor : &pt_tf__op_log__descriptor,
        false, err);
    const bool ok =
        is_step ? pt_tf_read_run_data(run, &message, pt_tf_number(run, field->bytes, PT_MAP_KEY))
                : pt_tf_read_op_log(run, &message);
    pt_buffer_free(&parser.scratch);
    pt_source_close(source);
    return ok;
}

/* A dump of the capture library ends with the messages that it was made from, which say more. */
static void read_originals(pt_tf_run *run, pt_tf_message *file, pt_bytes profile)
{
    pt_tf_parser *parser = file->parser;
    PT_TF_EACH_FIELD (run, field, profile)
        parser->failed = parser->failed || !read_original(run, &field, parser->err);
    pt_tf_check(run, file, "graph in the profile that ends");
}

bool pt_tf_read_profile(pt_tf_run *run, pt_tf_message *file)
{
    pt_buffer profile = {0};
    if (pt_tf_message_copy(file, &profile)) {
        const pt_bytes whole = pt_buffer_bytes(&profile);
        if (run->correct && pt_tf_field(run, whole, BYTES_FIELD(PT_SAVED_ORIGINAL_STEP)).tag)
            read_originals(run, file, whole);
        else
            read_as_saved(run, file, whole);
    }
    pt_buffer_free(&profile);
    return !file->parser->failed;
}
