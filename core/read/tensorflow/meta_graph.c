/* A MetaGraphDef, alone or in a SavedModel: a graph that says which of its variables train. */
#include "core/read/tensorflow/files.h"
#include "core/read/tensorflow/graph.h"
#include "core/read/tensorflow/ledger.h"
#include "core/read/tensorflow/shapes.h"

enum { META_INFO = 1, META_GRAPH, META_COLLECTION = 4, META_SIGNATURE, META_OBJECT_GRAPH = 7 };
enum { INFO_OP_LIST = 2, INFO_TAG = 4, OP_LIST_OP = 1, SAVED_META_GRAPH = 2 };
enum { COLLECTION_BYTES = 2, BYTES_VALUE = 1, VARIABLE_NAME = 1 };

static void mark_trainable(pt_tf_run *run, pt_node_id vertex)
{
    if (vertex != PT_NO_NODE)
        pt_tf_add_type(run, vertex, pt_bytes_of("_trainable_variables"));
}

static pt_node_id producer_of(const pt_tf_run *run, pt_bytes tensor)
{
    return pt_tf_find_vertex(run, pt_bytes_before(tensor, ':'));
}

static void read_collection(pt_tf_run *run, pt_bytes entry)
{
    const pt_bytes name = pt_tf_bytes(run, entry, PT_TF_MAP_KEY);
    run->knows_trainable |= pt_bytes_is(name, "variables");
    if (!pt_bytes_is(name, "trainable_variables"))
        return;
    PT_TF_EACH_FIELD (run, field,
                      pt_tf_bytes(run, pt_tf_bytes(run, entry, PT_TF_MAP_VALUE), COLLECTION_BYTES))
        if (field.tag == BYTES_FIELD(BYTES_VALUE))
            mark_trainable(run, producer_of(run, pt_tf_bytes(run, field.bytes, VARIABLE_NAME)));
}

/* Signatures are different ways into one model, so only one of them is counted. */
static const PtTf__SignatureEntry *choose_signature(pt_tf_run *run, pt_bytes message,
                                                    uint64_t *count)
{
    const PtTf__SignatureEntry *chosen = NULL;
    PT_TF_EACH_FIELD (run, field, message) {
        const PtTf__SignatureEntry *entry =
            field.tag == BYTES_FIELD(META_SIGNATURE)
                ? pt_tf_parse(run, &pt_tf__signature_entry__descriptor, field.bytes)
                : NULL;
        if (!entry || !entry->value || pt_bytes_starts(pt_bytes_of(entry->key), "__saved_model_"))
            continue;
        ++*count;
        if (!chosen || strcmp(entry->key, "serving_default") == 0 ||
            (strcmp(chosen->key, "serving_default") != 0 && strcmp(entry->key, chosen->key) < 0))
            chosen = entry;
    }
    return chosen;
}

static void find_roots(pt_tf_graph *graph, pt_bytes message)
{
    pt_tf_run *run = graph->run;
    uint64_t count = 0;
    const PtTf__SignatureEntry *chosen = choose_signature(run, message, &count);
    graph->has_root = true;
    if (!chosen) {
        pt_builder_remark(run->builder, "the SavedModel has no signature, so only its variables "
                                        "are shown; save it with signatures=");
        return;
    }
    pt_builder_warn(run->builder, count - 1, "other signatures were left out in favour of %.200s",
                    chosen->key);
    for (size_t i = 0; i < chosen->value->n_outputs; i++)
        if (chosen->value->outputs[i]->value)
            PT_TF_PUSH(run, graph->roots,
                       producer_of(run, pt_bytes_of(chosen->value->outputs[i]->value->name)));
}

/* Links the variables of a TensorFlow 2 object graph to their handles in the graph. */
typedef struct {
    pt_tf_run *run;
    const PtTf__ObjectGraph *objects;
    bool *is_linked; /* by object */
    pt_map is_taken; /* by vertex */
} linker;

static void link_variable(linker *self, size_t object, pt_node_id handle)
{
    pt_tf_run *run = self->run;
    const PtTf__SavedVariable *variable =
        object < self->objects->n_nodes ? self->objects->nodes[object]->variable : NULL;
    if (!variable || self->is_linked[object] || handle == PT_NO_NODE ||
        pt_map_get(&self->is_taken, handle))
        return;
    const pt_tf_vertex *vertex = &run->vertices.items[handle];
    if (!pt_bytes_is(pt_tf_text(run, vertex->written.op), "VarHandleOp") ||
        vertex->shape != pt_tf_unpacked_shape(run, variable->shape))
        return;
    self->is_linked[object] = pt_tf_require(run, pt_map_put(&self->is_taken, handle, true));
    if (variable->trainable)
        mark_trainable(run, handle);
}

/* A function's bound inputs are the last inputs of a call to it. */
static void link_by_position(linker *self, pt_node_id first)
{
    pt_tf_run *run = self->run;
    pt_map function_of_name = {0};
    for (uint32_t i = 0; i < self->objects->n_concrete_functions; i++)
        pt_tf_require(
            run,
            pt_map_put(&function_of_name,
                       pt_tf_string(run, pt_bytes_of(self->objects->concrete_functions[i]->key)),
                       i + 1));
    for (pt_node_id id = first; id < run->vertices.count; id++) {
        const pt_tf_definition call = run->vertices.items[id].written;
        const uint32_t known =
            pt_map_get(&function_of_name, (uint64_t)pt_tf_attr_of(run, call, PT_TF_FIRST_FUNCTION));
        const PtTf__ConcreteFunction *function =
            known ? self->objects->concrete_functions[known - 1]->value : NULL;
        const size_t inputs = pt_tf_data_input_count(run, call);
        for (size_t i = 0;
             function && function->n_bound_inputs <= inputs && i < function->n_bound_inputs; i++) {
            const pt_tf_edge edge =
                run->edges.items[call.edges.start + inputs - function->n_bound_inputs + i];
            link_variable(self, (size_t)function->bound_inputs[i],
                          pt_tf_vertex_of(run, edge.producer));
        }
    }
    pt_map_free(&function_of_name);
}

/* A handle is named after its variable, with a number where names repeat. */
static void link_by_name(linker *self, size_t object, uint32_t *repeats)
{
    pt_tf_run *run = self->run;
    const char *name = self->objects->nodes[object]->variable->name;
    link_variable(self, object, pt_tf_find_vertex(run, pt_bytes_of(name)));
    while (!self->is_linked[object] && !run->text.failed) {
        pt_buffer_format(&run->text, "%s_%lu", name, (unsigned long)++*repeats);
        const pt_node_id handle = pt_tf_find_vertex(run, pt_buffer_bytes(&run->text));
        run->text.size = 0;
        if (handle == PT_NO_NODE)
            break;
        link_variable(self, object, handle);
    }
}

static void link_by_names(linker *self)
{
    pt_tf_run *run = self->run;
    pt_map repeats_of_name = {0};
    for (size_t i = 0; i < self->objects->n_nodes; i++) {
        const PtTf__SavedVariable *variable = self->objects->nodes[i]->variable;
        if (!variable || self->is_linked[i])
            continue;
        uint32_t *repeats =
            pt_map_at(&repeats_of_name, pt_tf_string(run, pt_bytes_of(variable->name)));
        if (pt_tf_require(run, repeats != NULL))
            link_by_name(self, i, repeats);
        if (self->is_linked[i] || !variable->trainable || !run->charges)
            continue;
        /* No handle was found, but its parameters must count. */
        pt_buffer_format(&run->text, "%s (object %zu)", variable->name, i);
        const pt_tf_node_def node = {.name = pt_tf_text(run, pt_tf_take_text(run)),
                                     .definition.op = pt_tf_string(run, pt_bytes_of("VarHandleOp")),
                                     .shape = pt_tf_unpacked_shape(run, variable->shape)};
        mark_trainable(run, pt_tf_define(run, &node));
    }
    pt_map_free(&repeats_of_name);
}

static void read_objects(pt_tf_graph *graph, pt_bytes message)
{
    pt_tf_run *run = graph->run;
    linker self = {.run = run,
                   .objects = pt_tf_parse(run, &pt_tf__object_graph__descriptor, message)};
    self.is_linked = self.objects ? pt_zeroed(self.objects->n_nodes, sizeof *self.is_linked) : NULL;
    if (self.objects && pt_tf_require(run, self.is_linked != NULL)) {
        run->knows_trainable = true;
        link_by_position(&self, graph->first);
        link_by_names(&self);
    }
    free(self.is_linked);
    pt_map_free(&self.is_taken);
}

bool pt_tf_add_meta_graph(pt_tf_run *run, pt_bytes message, pt_error *err)
{
    pt_tf_graph graph = pt_tf_graph_begin(run, true);
    pt_arena_reset(&run->unpacked);
    PT_TF_EACH_FIELD (run, field, message)
        if (field.tag == BYTES_FIELD(META_GRAPH))
            pt_tf_graph_add_all(&graph, field.bytes);
    PT_TF_EACH_FIELD (run, field, message)
        if (field.tag == BYTES_FIELD(META_COLLECTION))
            read_collection(run, field.bytes);
    PT_TF_EACH_FIELD (run, field,
                      pt_tf_bytes(run, pt_tf_bytes(run, message, META_INFO), INFO_OP_LIST))
        if (field.tag == BYTES_FIELD(OP_LIST_OP) && graph.library.size > 0)
            pt_tf_learn_ports(&graph, field.bytes);
    const pt_bytes objects = pt_tf_bytes(run, message, META_OBJECT_GRAPH);
    if (objects.size > 0)
        read_objects(&graph, objects);
    if (objects.size > 0 && run->charges)
        find_roots(&graph, message);
    return pt_tf_graph_end(&graph, true, err);
}

static bool add_held(pt_tf_run *run, pt_tf_message *file, pt_buffer *message)
{
    const bool ok = !file->parser->failed && pt_buffer_check(message, file->parser->err) &&
                    pt_tf_add_meta_graph(run, pt_buffer_bytes(message), file->parser->err) &&
                    pt_tf_check(run, file, "meta graph that ends");
    pt_buffer_free(message);
    return ok;
}

bool pt_tf_read_meta_graph(pt_tf_run *run, pt_tf_message *file)
{
    pt_buffer message = {0};
    pt_tf_message_copy(file, &message);
    return add_held(run, file, &message);
}

static bool is_for_serving(pt_tf_run *run, pt_bytes meta_graph)
{
    PT_TF_EACH_FIELD (run, field, pt_tf_bytes(run, meta_graph, META_INFO))
        if (field.tag == BYTES_FIELD(INFO_TAG) && pt_bytes_is(field.bytes, "serve"))
            return true;
    return false;
}

bool pt_tf_read_saved_model(pt_tf_run *run, pt_tf_message *file)
{
    pt_buffer chosen = {0};
    uint64_t others = 0;
    for (bool has_choice = false, is_settled = false; pt_tf_message_next(file);) {
        if (file->field.tag != BYTES_FIELD(SAVED_META_GRAPH))
            continue;
        others += has_choice;
        if (is_settled || !pt_tf_message_load(file))
            continue;
        is_settled = is_for_serving(run, file->field.bytes);
        if (is_settled || !has_choice) {
            chosen.size = 0;
            pt_buffer_add(&chosen, file->field.bytes);
        }
        has_choice = true;
    }
    pt_builder_warn(run->builder, others,
                    "other meta graphs of the SavedModel were left out, in favour of the one "
                    "tagged serve, or else the first");
    return add_held(run, file, &chosen);
}
