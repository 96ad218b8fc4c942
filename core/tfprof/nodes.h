/* What a query needs to know of single nodes. */
#ifndef PT_TFPROF_NODES_H
#define PT_TFPROF_NODES_H

#include "core/tfprof/view.h"

pt_bytes pt_tfprof_node_name(const pt_profile *profile, pt_node_id node);

/* Fills the empty `nodes` with all of them. False when memory runs out. */
bool pt_tfprof_list_nodes(const pt_profile *profile, pt_ids *nodes);
bool pt_tfprof_nodes_by_name(const pt_profile *profile, pt_ids *nodes);

bool pt_tfprof_is_on(const pt_profile *profile, const pt_tf_node *node, const char *device_part);

/* The node's own values at the view's step. */
pt_tfprof_values pt_tfprof_node_values(const pt_tfprof_view *view, pt_node_id node);

void pt_tfprof_values_add(pt_tfprof_values *sum, const pt_tfprof_values *values);

/* How many regexes of the account list match one of the node's types. */
size_t pt_tfprof_times_picked(const pt_tfprof_view *view, pt_node_id node);

/* The only type of a row that is no node. */
const char *pt_tfprof_made_up_type(const pt_tfprof_view *view);

#endif
