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

/* The first field's name if `head` begins a message in the text format, else empty. */
pt_bytes pt_tf_first_text_field(pt_bytes head);

/* For a head that has such a field. */
pt_tf_kind pt_tf_text_kind(pt_bytes head);

#endif
