#include "core/read/tensorflow/model.h"

#include "core/base/sort.h"

void pt_tf_model_free(pt_tf_model *model)
{
    if (!model)
        return;
    free(model->nodes.items);
    free(model->last_execs.items);
    free(model->shapes.items);
    free(model->dims.items);
    free(model->types.items);
    free(model->output_shapes.items);
    free(model->stack.items);
    free(model->inputs.items);
    free(model->frames.items);
    pt_buffer_free(&model->log);
    free(model->tallies.items);
    free(model->tensors.items);
    free(model->steps.items);
    free(model->coverage.items);
    pt_arena_free(&model->attrs);
    free(model);
}

pt_tf_dims pt_tf_shape_dims(const pt_tf_model *model, pt_tf_shape shape)
{
    static const int64_t scalar = 1;
    if (shape == 0)
        return (pt_tf_dims){&scalar, 0};
    const pt_tf_range dims = model->shapes.items[shape];
    if (dims.count == 0)
        return (pt_tf_dims){&scalar, 1};
    return (pt_tf_dims){model->dims.items + dims.start, dims.count};
}

int pt_tf_compare_strings(const void *profile, uint32_t a, uint32_t b)
{
    if (a == b)
        return 0;
    return pt_bytes_compare(pt_profile_bytes(profile, a), pt_profile_bytes(profile, b));
}

bool pt_tf_sort_strings(const pt_profile *profile, pt_ids *strings)
{
    if (!pt_sort_ids(strings->items, strings->count, pt_tf_compare_strings, profile))
        return false;
    size_t distinct = 0;
    for (size_t i = 0; i < strings->count; i++)
        if (distinct == 0 || strings->items[i] != strings->items[distinct - 1])
            strings->items[distinct++] = strings->items[i];
    strings->count = distinct;
    return true;
}

bool pt_tf_forward_name(pt_bytes name, pt_bytes *forward)
{
    const char *marker = pt_bytes_find(name, "gradients/"), *end = pt_bytes_find(name, "_grad/");
    const char *start = marker ? marker + strlen("gradients/") : NULL;
    if (!start || !end || start == end)
        return false;
    *forward = pt_bytes_between(start, end > start ? end : name.data + name.size);
    return true;
}
