/* What the recorder adds to an op, as a ratio to two clock_gettime calls. Exits with 1 when a goal
 * is missed. Each figure is the best of many short rounds, in this thread's CPU time. */
#include <proftree/capture.h>

#include <stdio.h>
#include <time.h>

enum { ROUNDS = 40, OPS_IN_ROUND = 50000, NAMES = 100, SCOPES = 3, FRAMES = 10 };

static char names[NAMES][16];

static void read_clock_twice(proftree_recorder *unused)
{
    (void)unused;
    for (int i = 0; i < OPS_IN_ROUND; i++) {
        struct timespec start, end;
        clock_gettime(CLOCK_MONOTONIC, &start);
        clock_gettime(CLOCK_MONOTONIC, &end);
    }
}

static void run_plain_ops(proftree_recorder *recorder)
{
    for (int i = 0; i < OPS_IN_ROUND / NAMES; i++)
        for (int name = 0; name < NAMES; name++)
            PROFTREE_OP_END(PROFTREE_OP_BEGIN(recorder, names[name], "MatMul", "cpu"));
}

static void run_described_op(proftree_recorder *recorder, const char *name)
{
    static const int64_t in[] = {32, 784}, weights[] = {784, 128}, out[] = {32, 128};
    proftree_op *op = PROFTREE_OP_BEGIN(recorder, name, "MatMul", "cpu");
    if (op) {
        proftree_op_add_input(op, in, 2);
        proftree_op_add_input(op, weights, 2);
        proftree_op_add_output(op, out, 2);
        proftree_op_set_bytes(op, 16384);
        proftree_op_set_parameters(op, 100352);
    }
    PROFTREE_OP_END(op);
}

static void run_described_ops(proftree_recorder *recorder)
{
    for (int i = 0; i < SCOPES; i++)
        proftree_push_scope(recorder, "encoder_layer");
    for (int i = 0; i < FRAMES; i++)
        proftree_push_frame(recorder, "src/runtime/executor.c", i, "run_subgraph");
    for (int i = 0; i < OPS_IN_ROUND / NAMES; i++)
        for (int name = 0; name < NAMES; name++)
            run_described_op(recorder, names[name]);
    for (int i = 0; i < FRAMES; i++)
        proftree_pop_frame(recorder);
    for (int i = 0; i < SCOPES; i++)
        proftree_pop_scope(recorder);
}

static double cpu_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

typedef struct {
    const char *name;
    void (*run)(proftree_recorder *recorder);
    bool is_enabled;
    double goal; /* the greatest ratio allowed */
    double best_ns;
} workload;

/* False unless exactly the ops that should be were recorded. */
static bool measure(workload *work, proftree_recorder *recorder)
{
    if (work->is_enabled)
        proftree_recorder_enable(recorder);
    const double start = cpu_ns();
    work->run(recorder);
    const double each = (cpu_ns() - start) / OPS_IN_ROUND;
    if (work->best_ns == 0 || each < work->best_ns)
        work->best_ns = each;

    proftree_recording *recording = proftree_recorder_export(recorder);
    const uint64_t recorded = proftree_recording_ops(recording);
    proftree_recording_free(recording);
    proftree_recorder_disable(recorder);
    return recorded == (work->is_enabled ? OPS_IN_ROUND : 0);
}

int main(void)
{
    workload works[] = {
        {"two clock_gettime calls", read_clock_twice, false, 1, 0},
        {"recorded op", run_plain_ops, true, 4, 0},
        {"recorded op with shapes, 3 scopes, 10 frames", run_described_ops, true, 4, 0},
        {"disabled op", run_described_ops, false, 0.1, 0},
    };
    const size_t count = sizeof works / sizeof works[0];
    for (int i = 0; i < NAMES; i++)
        snprintf(names[i], sizeof names[i], "dense_%d", i);

    proftree_recorder *recorder = proftree_recorder_new(0);
    bool ok = true;
    for (int round = 0; round < ROUNDS; round++)
        for (size_t i = 0; i < count; i++)
            ok &= measure(&works[i], recorder);
    proftree_recorder_free(recorder);
    if (!ok) {
        fputs("recorder-bench: the wrong number of ops was recorded\n", stderr);
        return 1;
    }

    printf("%-46s %7s %6s %5s\n", "", "ns", "ratio", "goal");
    for (size_t i = 0; i < count; i++) {
        const double ratio = works[i].best_ns / works[0].best_ns;
        printf("%-46s %7.1f %6.2f %5g%s\n", works[i].name, works[i].best_ns, ratio, works[i].goal,
               ratio <= works[i].goal ? "" : "  missed");
        ok &= ratio <= works[i].goal;
    }
    return ok ? 0 : 1;
}
