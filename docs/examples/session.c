/* Profiles a TF_SessionRun loop on TensorFlow's C API.
 *
 *     cc session.c $(pkg-config --cflags --libs proftree) -ltensorflow -ltensorflow_framework \
 *         -o session
 *     ./session profile && proftree profile
 */
#include <proftree/capture.h>
#include <tensorflow/c/c_api.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BATCH = 64, INPUTS = 256, HIDDEN = 512, OUTPUTS = 10, STEPS = 10 };

static TF_Graph *graph;
static TF_Status *status;
static proftree_context *context;

static void check_tf(void)
{
    if (TF_GetCode(status) != TF_OK) {
        fprintf(stderr, "session: %s\n", TF_Message(status));
        exit(1);
    }
}

/* A job that matters more than its profile would only log this. */
static void check(proftree_status result)
{
    if (result != PROFTREE_OK) {
        fprintf(stderr, "session: %s\n", proftree_context_error(context));
        exit(1);
    }
}

static TF_Tensor *zeros(int64_t rows, int64_t columns)
{
    const size_t size = (size_t)(rows * columns) * sizeof(float);
    TF_Tensor *tensor = TF_AllocateTensor(TF_FLOAT, (int64_t[]){rows, columns}, 2, size);
    memset(TF_TensorData(tensor), 0, size);
    return tensor;
}

static TF_Output finish(TF_OperationDescription *node)
{
    const TF_Output output = {TF_FinishOperation(node, status), 0};
    check_tf();
    return output;
}

static TF_Output source(const char *type, const char *name, int64_t rows, int64_t columns)
{
    TF_OperationDescription *node = TF_NewOperation(graph, type, name);
    TF_SetAttrType(node, "dtype", TF_FLOAT);
    TF_SetAttrShape(node, "shape", (int64_t[]){rows, columns}, 2);
    return finish(node);
}

static TF_Output apply(const char *type, const char *name, const TF_Output *inputs, int count)
{
    TF_OperationDescription *node = TF_NewOperation(graph, type, name);
    for (int i = 0; i < count; i++)
        TF_AddInput(node, inputs[i]);
    return finish(node);
}

static void run(TF_Session *session, TF_Output in, TF_Tensor *value, TF_Output out, bool trace)
{
    const TF_Buffer full_trace = {"\x08\x03", 2, NULL}; /* RunOptions {trace_level: FULL_TRACE} */
    TF_Buffer *metadata = TF_NewBuffer();
    TF_Tensor *result = NULL;
    TF_SessionRun(session, trace ? &full_trace : NULL, &in, &value, 1, &out, &result, 1, NULL, 0,
                  metadata, status);
    check_tf();
    if (trace)
        check(proftree_context_add_run_metadata(context, metadata->data, metadata->length));
    TF_DeleteBuffer(metadata);
    TF_DeleteTensor(result);
    TF_DeleteTensor(value);
}

static void set_up_profiling(const char *folder)
{
    context = proftree_context_new(folder);
    TF_Buffer *graph_def = TF_NewBuffer();
    TF_GraphToGraphDef(graph, graph_def, status);
    check_tf();
    check(proftree_context_set_graph(context, graph_def->data, graph_def->length));
    TF_DeleteBuffer(graph_def);

    const int64_t last = STEPS - 1;
    check(proftree_context_trace_steps(context, (int64_t[]){5, 6, 7, 8}, 4));
    check(proftree_context_dump_steps(context, &last, 1));
    check(proftree_context_add_auto_profiling(
        context, "scope", "-select micros,bytes,float_ops -order_by micros", &last, 1));
}

int main(int argc, char **argv)
{
    graph = TF_NewGraph();
    status = TF_NewStatus();
    const TF_Output x = source("Placeholder", "x", BATCH, INPUTS);
    const TF_Output start = source("Placeholder", "start", -1, -1);
    const TF_Output w1 = source("VariableV2", "hidden/weights", INPUTS, HIDDEN);
    const TF_Output w2 = source("VariableV2", "logits/weights", HIDDEN, OUTPUTS);
    const TF_Output set_w1 = apply("Assign", "hidden/set", (TF_Output[]){w1, start}, 2);
    const TF_Output set_w2 = apply("Assign", "logits/set", (TF_Output[]){w2, start}, 2);
    const TF_Output product = apply("MatMul", "hidden/matmul", (TF_Output[]){x, w1}, 2);
    const TF_Output hidden = apply("Relu", "hidden/relu", &product, 1);
    const TF_Output logits = apply("MatMul", "logits/matmul", (TF_Output[]){hidden, w2}, 2);

    TF_SessionOptions *options = TF_NewSessionOptions();
    TF_Session *session = TF_NewSession(graph, options, status);
    check_tf();
    run(session, start, zeros(INPUTS, HIDDEN), set_w1, false);
    run(session, start, zeros(HIDDEN, OUTPUTS), set_w2, false);

    set_up_profiling(argc > 1 ? argv[1] : "profile");
    for (int step = 0; step < STEPS; step++) {
        const bool trace = proftree_context_begin_step(context);
        run(session, x, zeros(BATCH, INPUTS), logits, trace);
        check(proftree_context_end_step(context));
    }

    const proftree_profiles *tables;
    check(proftree_context_get_profiles(context, "scope", &tables));
    fputs(proftree_profiles_text(tables, 0), stdout);

    proftree_context_free(context);
    TF_DeleteSession(session, status);
    TF_DeleteSessionOptions(options);
    TF_DeleteGraph(graph);
    TF_DeleteStatus(status);
    return 0;
}
