/* TensorFlow's files for tests, written in the text format in a few lines. */
#ifndef PT_TESTS_TENSORFLOW_FILES_H
#define PT_TESTS_TENSORFLOW_FILES_H

#include "core/read/load.h"
#include "core/read/tensorflow/execs.h"
#include "core/read/tensorflow/message.h"
#include "tests/support/trace_events.h"

#define D(n) "dim{size:" #n "}"
#define ATTR(key, value) "attr{key:'" key "' value{" value "}}"
#define OUTPUT(dims) ATTR("_output_shapes", "list{shape{" dims "}}")
#define SHAPE(dims) ATTR("shape", "shape{" dims "}")
#define FROM(name) "input:'" name "' "
#define NODE(name, op, more) "node{name:'" name "' op:'" op "' " more "}\n"

#define CPU "/job:localhost/replica:0/task:0/device:CPU:0"
#define GPU "/job:localhost/replica:0/task:0/device:GPU:0"
#define STEP(devices) "step_stats{" devices "}"
#define ON(device, records) "dev_stats{device:'" device "' " records "}"
#define RAN(name, start_us, length_us, more)                                                       \
    "node_stats{node_name:'" name "' all_start_micros:" #start_us " op_end_rel_micros:" #length_us \
    " " more "}"
#define LABEL(text) "timeline_label:'" text "' "
#define GAVE(dims) "output{tensor_description{shape{" dims "}}}"

#define FRAME(file, line, function)                                                                \
    "traces{file:'" file "' lineno:" #line " function:'" function "'}"
#define LOGGED(name, more) "log_entries{name:'" name "' " more "}"
#define STACK(frames) "code_def{" frames "}"

#define CORRECT ((pt_build_options){0})
#define AS_TFPROF ((pt_build_options){.rules = PT_RULES_TFPROF, .keep_tensorflow = PT_TF_IN_FULL})

/* All of these results live until the test ends. */
pt_bytes wire_of(const ProtobufCMessageDescriptor *type, const char *text);
pt_input named_input(const char *path, pt_bytes contents);
const pt_profile *load_inputs(pt_build_options options, const pt_input *inputs, size_t count);
const pt_profile *load_path(pt_build_options options, const char *path);

/* Joins texts that have no file names. */
#define load_texts(options, ...) load_text_list(options, (const char *[]){__VA_ARGS__, NULL})
const pt_profile *load_text_list(pt_build_options options, const char *const *texts);

/* The message with which an input is refused. */
const char *refusal_for(pt_input input);

/* In the scope view. */
int64_t scope_total(const pt_profile *profile, const char *row, pt_metric metric);
int64_t total_in_step(const pt_profile *profile, int64_t step, pt_metric metric);

#endif
