/* A view as tfprof's table, byte for byte, except that names are made safe for a terminal. */
#ifndef PT_TFPROF_TABLE_H
#define PT_TFPROF_TABLE_H

#include "core/tfprof/view.h"

bool pt_tfprof_write_table(const pt_tfprof_view *view, pt_output *out, pt_error *err);

/* ---- Shared by the two kinds of row. Each sets into->failed when memory runs out. */

typedef struct {
    pt_tfprof_field fields[PT_TFPROF_TENSOR_VALUE];
    size_t count;
} pt_tfprof_columns;

void pt_tfprof_add_tree_row(pt_buffer *into, const pt_tfprof_view *view, const pt_tfprof_row *row,
                            const pt_tfprof_columns *columns);
void pt_tfprof_add_op_row(pt_buffer *into, const pt_tfprof_view *view, const pt_tfprof_row *row,
                          const pt_tfprof_columns *columns);

/* As in 3x3x6. */
void pt_tfprof_add_shape(pt_buffer *into, pt_tf_dims dims);

/* As in 0:8x32|1:unknown. */
void pt_tfprof_add_input_shapes(pt_buffer *into, const pt_tfprof_view *view, pt_node_id node,
                                const char *separator);

/* The distinct values of PT_TFPROF_DEVICE or PT_TFPROF_OP_TYPES over the row's nodes. */
void pt_tfprof_add_set(pt_buffer *into, const pt_tfprof_view *view, const pt_tfprof_row *row,
                       pt_tfprof_field field);

#endif
