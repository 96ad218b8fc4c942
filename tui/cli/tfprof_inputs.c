#include "tui/cli/tfprof_inputs.h"

#include "core/tfprof/tfprof.h"
#include "core/tfprof/words.h"

#include <unistd.h>

static const char *const flag_names[INPUT_FLAGS] = {
    [INPUT_PROFILE] = "profile_path",       [INPUT_GRAPH] = "graph_path",
    [INPUT_OP_LOG] = "op_log_path",         [INPUT_RUN_META] = "run_meta_path",
    [INPUT_CHECKPOINT] = "checkpoint_path",
};

bool find_input_flag(pt_bytes name, input_flag *flag)
{
    for (*flag = 0; *flag < INPUT_FLAGS; ++*flag)
        if (pt_bytes_is(name, flag_names[*flag]))
            return true;
    return false;
}

bool has_tfprof_inputs(const tfprof_inputs *inputs)
{
    bool has_any = inputs->demo || inputs->paths.count > 0;
    for (input_flag flag = 0; flag < INPUT_FLAGS; flag++)
        has_any |= inputs->flagged[flag] != NULL;
    return has_any;
}

bool reads_standard_input(const tfprof_inputs *inputs)
{
    bool reads = false;
    for (size_t i = 0; i < inputs->paths.count; i++)
        reads |= strcmp(inputs->paths.items[i], "-") == 0;
    for (input_flag flag = 0; flag < INPUT_FLAGS; flag++)
        reads |= inputs->flagged[flag] && strcmp(inputs->flagged[flag], "-") == 0;
    return reads;
}

typedef struct {
    PT_ARRAY(pt_input) files;
    pt_arena paths;
} file_list;

static bool add_file(file_list *list, pt_bytes path)
{
    const char *copy = pt_arena_copy(&list->paths, path);
    return copy && PT_PUSH(list->files, (pt_input){.path = copy});
}

static bool add_steps(file_list *list, pt_bytes paths)
{
    int64_t step = 0;
    for (pt_bytes path; pt_next_word(&paths, ",", &path); step++) {
        if (!add_file(list, path))
            return false;
        PT_LAST(list->files).has_step = true;
        PT_LAST(list->files).step = step;
    }
    return true;
}

/* A checkpoint is named by its prefix, though the name of one of its files will do. */
static bool add_checkpoint(file_list *list, const char *prefix)
{
    pt_buffer index = {0};
    pt_buffer_format(&index, "%s.index", prefix);
    const bool is_prefix = access(pt_buffer_string(&index), F_OK) == 0 || access(prefix, F_OK) != 0;
    const bool ok =
        !index.failed && add_file(list, is_prefix ? pt_buffer_bytes(&index) : pt_bytes_of(prefix));
    pt_buffer_free(&index);
    return ok;
}

static bool add_flagged(file_list *list, const tfprof_inputs *inputs)
{
    bool ok = true;
    for (input_flag flag = 0; ok && flag < INPUT_FLAGS; flag++) {
        const char *value = inputs->flagged[flag];
        if (value && flag == INPUT_RUN_META)
            ok = add_steps(list, pt_bytes_of(value));
        else if (value && flag == INPUT_CHECKPOINT)
            ok = add_checkpoint(list, value);
        else if (value)
            ok = add_file(list, pt_bytes_of(value));
    }
    return ok;
}

static bool add_run(file_list *list, const pt_run *run)
{
    for (size_t i = 0; i < run->input_count; i++)
        if (!PT_PUSH(list->files, run->inputs[i]))
            return false;
    return true;
}

static bool check_combination(const tfprof_inputs *inputs, pt_error *err)
{
    const char *const *flagged = inputs->flagged;
    if (flagged[INPUT_PROFILE] && (flagged[INPUT_GRAPH] || flagged[INPUT_RUN_META]))
        return pt_fail(err, PT_BAD_USAGE,
                       "--profile_path already holds a graph and its run data; leave out "
                       "--graph_path and --run_meta_path");
    tfprof_inputs others = *inputs;
    others.demo = false;
    if (inputs->demo && has_tfprof_inputs(&others))
        return pt_fail(err, PT_BAD_USAGE, "--demo stands in for the inputs; give one or the other");
    return true;
}

static pt_profile *load(const tfprof_inputs *inputs, file_list *list, pt_runs *runs, pt_error *err)
{
    const pt_load_options options = {
        .build = {.rules = PT_RULES_TFPROF,
                  .batch = inputs->batch,
                  .keep_tensorflow = inputs->detail},
    };
    if (inputs->demo)
        return pt_load(demo_tensorflow.run.inputs, demo_tensorflow.run.input_count, &options, err);
    if (inputs->paths.count > 0 &&
        !pt_find_runs(inputs->paths.items, inputs->paths.count, (pt_progress){0}, runs, err))
        return NULL;
    const pt_run *found = runs->runs.count > 0 ? &runs->runs.items[0] : NULL;
    if ((found && !add_run(list, found)) || !add_flagged(list, inputs))
        pt_fail_memory(err);
    else if (list->files.count == 0)
        pt_fail(err, PT_BAD_USAGE, "there is nothing to read; give a PATH, or see `proftree help`");
    else if (found && list->files.count == found->input_count)
        return pt_load_run(runs, 0, &options, err);
    else
        return pt_load(list->files.items, list->files.count, &options, err);
    return NULL;
}

pt_profile *load_tfprof_inputs(const tfprof_inputs *inputs, pt_error *err)
{
    file_list list = {0};
    pt_runs runs = {0};
    pt_profile *profile = check_combination(inputs, err) ? load(inputs, &list, &runs, err) : NULL;
    pt_runs_free(&runs);
    free(list.files.items);
    pt_arena_free(&list.paths);
    if (profile && !pt_tfprof_accepts(profile, err)) {
        pt_profile_free(profile);
        return NULL;
    }
    return profile;
}
