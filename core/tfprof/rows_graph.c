/* The graph view: from the outputs down, each node under the first consumer to reach it. */
#include "core/tfprof/nodes.h"
#include "core/tfprof/rows.h"

typedef struct {
    pt_node_id node;
    uint32_t parent;
} visit;

typedef struct {
    PT_ARRAY(visit) pending; /* the next one is last */
    bool *is_input, *is_placed;
} graph_walk;

static bool queue_outputs(const pt_tfprof_view *view, graph_walk *walk)
{
    const pt_tf_model *model = view->model;
    for (size_t node = 0; node < model->nodes.count; node++) {
        const pt_tf_range inputs = model->nodes.items[node].inputs;
        for (uint32_t i = 0; i < inputs.count; i++)
            if (model->inputs.items[inputs.start + i].node != PT_NO_NODE)
                walk->is_input[model->inputs.items[inputs.start + i].node] = true;
    }
    pt_ids nodes = {0};
    bool ok = pt_tfprof_nodes_by_name(view->profile, &nodes);
    for (size_t i = nodes.count; ok && i-- > 0;)
        if (!walk->is_input[nodes.items[i]])
            ok = PT_PUSH(walk->pending, (visit){nodes.items[i], PT_TFPROF_ROOT});
    free(nodes.items);
    return ok;
}

static bool place(pt_tfprof_view *view, graph_walk *walk, visit next)
{
    walk->is_placed[next.node] = true;
    const pt_bytes name = pt_tfprof_node_name(view->profile, next.node);
    if (!pt_tfprof_add_node_row(view, next.parent, name, next.node))
        return false;
    const pt_tf_range inputs = view->model->nodes.items[next.node].inputs;
    for (uint32_t i = inputs.count; i-- > 0;) {
        const pt_node_id input = view->model->inputs.items[inputs.start + i].node;
        if (input != PT_NO_NODE &&
            !PT_PUSH(walk->pending, (visit){input, pt_tfprof_last_row(view)}))
            return false;
    }
    return true;
}

bool pt_tfprof_grow_graph(pt_tfprof_view *view)
{
    graph_walk walk = {
        .is_input = pt_zeroed(view->model->nodes.count, sizeof(bool)),
        .is_placed = pt_zeroed(view->model->nodes.count, sizeof(bool)),
    };
    bool ok = walk.is_input && walk.is_placed && queue_outputs(view, &walk);
    while (ok && walk.pending.count > 0) {
        const visit next = walk.pending.items[--walk.pending.count];
        ok = walk.is_placed[next.node] || place(view, &walk, next);
    }
    free(walk.pending.items);
    free(walk.is_input);
    free(walk.is_placed);
    return ok;
}
