/* tfprof's commands, with its own accounting and its exact tables. */
#ifndef PT_TFPROF_TFPROF_H
#define PT_TFPROF_TFPROF_H

#include "core/base/io/output.h"
#include "core/model/builder.h"
#include "core/tfprof/options.h"

typedef enum {
    PT_TFPROF_SCOPE,
    PT_TFPROF_GRAPH,
    PT_TFPROF_OP,
    PT_TFPROF_CODE,
    PT_TFPROF_ADVISE,
    PT_TFPROF_COMMANDS,
} pt_tfprof_command;

const char *pt_tfprof_command_name(pt_tfprof_command command);
bool pt_tfprof_command_from_name(pt_bytes name, pt_tfprof_command *command);

/* Where a command appends its answers. Any may be NULL. */
typedef struct {
    /* The table or the advice, when -output is stdout. A zeroed pt_output collects it in its
     * buffer; an open one streams it. */
    pt_output *text;
    pt_buffer *notices; /* lines for standard error, unescaped */
    pt_buffer *proto;   /* a GraphNodeProto, MultiGraphNodeProto or AdviceProto */
} pt_tfprof_answer;

/* False, with a message that says what to use instead, unless the profile is TensorFlow's. */
bool pt_tfprof_accepts(const pt_profile *profile, pt_error *err);

/* The least that a load must keep for the command. */
pt_tf_detail pt_tfprof_detail_for(pt_tfprof_command command, const pt_tfprof_options *options);

/* Runs one command on a profile built with PT_RULES_TFPROF and that detail, and writes the
 * files that -output names. A step that is not there is PT_BAD_USAGE. */
bool pt_tfprof_run(const pt_profile *profile, pt_tfprof_command command,
                   const pt_tfprof_options *options, pt_tfprof_answer answer, pt_error *err);

#endif
