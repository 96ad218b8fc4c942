/* Runs a small multi-layer perceptron in plain C, and records it.
 *
 *     cc mlp.c $(pkg-config --cflags --libs proftree) -o mlp
 *     ./mlp profile && proftree profile
 */
#include <proftree/capture.h>

#include <stdio.h>

enum { BATCH = 32, INPUTS = 64, HIDDEN = 128, OUTPUTS = 10, STEPS = 20 };

typedef struct {
    int64_t shape[2];
    float *at;
} matrix;

#define MATRIX(rows, columns)                                                                      \
    {                                                                                              \
        {rows, columns}, (float[(rows) * (columns)])                                               \
        {                                                                                          \
            0                                                                                      \
        }                                                                                          \
    }

static matrix x = MATRIX(BATCH, INPUTS), hidden = MATRIX(BATCH, HIDDEN), y = MATRIX(BATCH, OUTPUTS);
static matrix weights[] = {MATRIX(INPUTS, HIDDEN), MATRIX(HIDDEN, OUTPUTS)};
static proftree_recorder *recorder;

static int64_t size_of(const matrix *m)
{
    return m->shape[0] * m->shape[1];
}

static void multiply(const matrix *in, const matrix *w, matrix *out)
{
    proftree_op *op = PROFTREE_OP_BEGIN(recorder, "matmul", "MatMul", "cpu");
    if (op) {
        proftree_op_add_input(op, in->shape, 2);
        proftree_op_add_input(op, w->shape, 2);
        proftree_op_add_output(op, out->shape, 2);
        proftree_op_set_parameters(op, size_of(w));
        proftree_op_set_bytes(op, size_of(out) * (int64_t)sizeof(float));
    }
    const int64_t depth = w->shape[0], width = w->shape[1];
    for (int64_t i = 0; i < size_of(out); i++) {
        float sum = 0;
        for (int64_t k = 0; k < depth; k++)
            sum += in->at[i / width * depth + k] * w->at[k * width + i % width];
        out->at[i] = sum;
    }
    PROFTREE_OP_END(op);
}

static void relu(matrix *m)
{
    proftree_op *op = PROFTREE_OP_BEGIN(recorder, "relu", "Relu", "cpu");
    proftree_op_add_input(op, m->shape, 2);
    proftree_op_add_output(op, m->shape, 2);
    for (int64_t i = 0; i < size_of(m); i++)
        m->at[i] = m->at[i] > 0 ? m->at[i] : 0;
    PROFTREE_OP_END(op);
}

static void dense(const char *name, const matrix *in, const matrix *w, matrix *out, bool rectify)
{
    proftree_push_scope(recorder, name);
    PROFTREE_PUSH_FRAME(recorder);
    multiply(in, w, out);
    if (rectify)
        relu(out);
    proftree_pop_frame(recorder);
    proftree_pop_scope(recorder);
}

static void predict(void)
{
    proftree_push_scope(recorder, "mlp");
    PROFTREE_PUSH_FRAME(recorder);
    dense("hidden", &x, &weights[0], &hidden, true);
    proftree_pop_frame(recorder);
    PROFTREE_PUSH_FRAME(recorder);
    dense("logits", &hidden, &weights[1], &y, false);
    proftree_pop_frame(recorder);
    proftree_pop_scope(recorder);
}

static void fill(matrix *m)
{
    for (int64_t i = 0; i < size_of(m); i++)
        m->at[i] = (float)(i % 17 - 8) / 64;
}

int main(int argc, char **argv)
{
    fill(&x);
    fill(&weights[0]);
    fill(&weights[1]);
    recorder = proftree_recorder_new(0);
    predict(); /* a warm-up, which is not recorded */

    proftree_recorder_enable(recorder);
    for (int step = 0; step < STEPS; step++)
        predict();
    proftree_recording *recording = proftree_recorder_export(recorder);

    const bool saved =
        proftree_recording_save(recording, argc > 1 ? argv[1] : "profile") == PROFTREE_OK;
    if (saved)
        printf("recorded %llu ops, dropped %llu\n",
               (unsigned long long)proftree_recording_ops(recording),
               (unsigned long long)proftree_recording_dropped(recording));
    else
        fprintf(stderr, "mlp: %s\n", proftree_recording_error(recording));
    proftree_recording_free(recording);
    proftree_recorder_free(recorder);
    return saved ? 0 : 1;
}
