/* Knowing TensorFlow's files by their content. */
#ifndef PT_READ_TENSORFLOW_SNIFF_H
#define PT_READ_TENSORFLOW_SNIFF_H

#include "core/read/tensorflow/tensorflow.h"

typedef enum {
    PT_TF_NO_KIND,
    PT_TF_GRAPH,
    PT_TF_RUN_METADATA,
    PT_TF_STEP_STATS,
    PT_TF_OP_LOG,
    PT_TF_PROFILE,
    PT_TF_META_GRAPH,
    PT_TF_SAVED_MODEL,
    PT_TF_EVENTS,
    PT_TF_CHECKPOINT_INDEX,
    PT_TF_CHECKPOINT_POINTER,
} pt_tf_kind;

pt_tf_kind pt_tf_kind_of(pt_head head);

enum { PT_TF_RECORD_HEADER = 12, PT_TF_RECORD_TRAILER = 4 };
enum {
    PT_TF_EVENT_STEP = 2,
    PT_TF_EVENT_VERSION = 3,
    PT_TF_EVENT_GRAPH = 4,
    PT_TF_EVENT_SUMMARY = 5,
    PT_TF_EVENT_RUN_METADATA = 8,
    PT_TF_EVENT_META_GRAPH = 9,
};

/* Whether `bytes` begin as a record of an event file does: a length and its checksum. */
bool pt_tf_has_record_header(pt_bytes bytes);

/* An unsigned number of 1 to 8 bytes. */
uint64_t pt_tf_little_endian(const char *at, size_t size);

#endif
