/* The profile of --demo: one training step of a small residual network, recorded by TensorFlow. */
#include "tui/options.h"

static const unsigned char graph[] = {
#include "tui/demo_graph.inc"
};
static const unsigned char op_log[] = {
#include "tui/demo_op_log.inc"
};
static const unsigned char run_metadata[] = {
#include "tui/demo_run_metadata.inc"
};

static const pt_input inputs[] = {
    {.path = "demo/graph.pbtxt", .bytes = {(const char *)graph, sizeof graph}},
    {.path = "demo/tfprof_log", .bytes = {(const char *)op_log, sizeof op_log}},
    {.path = "demo/run_metadata", .bytes = {(const char *)run_metadata, sizeof run_metadata}},
};

const pt_run *demo_run(void)
{
    static const pt_run run = {
        .name = "demo",
        .summary = "TensorFlow profile",
        .inputs = inputs,
        .input_count = PT_COUNT(inputs),
        .stored_size = sizeof graph + sizeof op_log + sizeof run_metadata,
    };
    return &run;
}
