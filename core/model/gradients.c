/* Backward work sits beside its forward work, under twin names that end in " (gradient)". */
#include "core/model/builder_state.h"

typedef struct {
    pt_builder *builder;
    pt_str *twin_of_name;
    pt_path *twin_of_path;
    pt_ids pending;
    pt_buffer text;
} twins;

static pt_str twin_name(twins *all, pt_str name)
{
    if (name == 0 || all->twin_of_name[name])
        return all->twin_of_name[name];
    pt_profile *profile = all->builder->profile;
    all->text.size = 0;
    pt_buffer_add(&all->text, pt_profile_bytes(profile, name));
    pt_buffer_text(&all->text, PT_GRADIENT_SUFFIX);
    pt_builder_require(all->builder, !all->text.failed);
    const pt_str twin = pt_intern(&profile->strings, pt_buffer_bytes(&all->text));
    const pt_frame *frame = pt_profile_frame(profile, name);
    if (frame)
        pt_builder_frame(all->builder, twin, *frame);
    return all->twin_of_name[name] = twin;
}

static pt_path twin_path(twins *all, pt_path path)
{
    const pt_path_list *paths = &all->builder->profile->paths;
    for (; path && !all->twin_of_path[path]; path = paths->items[path].parent)
        if (!pt_builder_require(all->builder, PT_PUSH(all->pending, path)))
            return 0;
    pt_path twin = all->twin_of_path[path];
    while (all->pending.count) {
        path = all->pending.items[--all->pending.count];
        twin = pt_builder_path(all->builder, twin, twin_name(all, paths->items[path].name));
        all->twin_of_path[path] = twin;
    }
    return twin;
}

void pt_builder_name_gradients(pt_builder *builder)
{
    pt_profile *profile = builder->profile;
    twins all = {
        .builder = builder,
        .twin_of_name = pt_zeroed(pt_strings_count(&profile->strings), sizeof(pt_str)),
        .twin_of_path = pt_zeroed(profile->paths.count, sizeof(pt_path)),
    };
    const bool allocated = all.twin_of_name && all.twin_of_path;
    for (size_t i = 0; allocated && i < profile->nodes.count && !pt_builder_failed(builder); i++) {
        pt_node *node = &profile->nodes.items[i];
        if (node->flags & PT_NODE_SCOPE_GRADIENT)
            node->scope.leaf = twin_name(&all, node->scope.leaf);
        if (node->flags & PT_NODE_CODE_GRADIENT)
            node->code =
                (pt_place){twin_path(&all, node->code.path), twin_name(&all, node->code.leaf)};
    }
    pt_builder_require(builder, allocated);
    free(all.twin_of_name);
    free(all.twin_of_path);
    free(all.pending.items);
    pt_buffer_free(&all.text);
}
