/* TensorFlow's files. Several make one run, so they are read together. */
#ifndef PT_READ_TENSORFLOW_TENSORFLOW_H
#define PT_READ_TENSORFLOW_TENSORFLOW_H

#include "core/read/reader.h"

extern const pt_reader pt_reader_graph_def;
extern const pt_reader pt_reader_run_metadata; /* and a bare StepStats */
extern const pt_reader pt_reader_op_log;
extern const pt_reader pt_reader_profile_proto;
extern const pt_reader pt_reader_meta_graph;
extern const pt_reader pt_reader_saved_model;
extern const pt_reader pt_reader_events;
extern const pt_reader pt_reader_checkpoint_index;
extern const pt_reader pt_reader_checkpoint_pointer; /* the text file `checkpoint` */

/* Reads the files, given in any order, into an empty builder. Messages name the file. The caller
 * closes the sources that it passed. */
bool pt_read_tensorflow(pt_builder *into, const pt_file *files, size_t count, pt_error *err);

#endif
