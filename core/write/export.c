#include "core/write/export.h"

#include "core/view/diff.h"

#include <sys/stat.h>

bool pt_check_not_an_input(const pt_profile *profile, const char *path, pt_error *err)
{
    struct stat target;
    if (strcmp(path, "-") == 0 || stat(path, &target) != 0 || !S_ISREG(target.st_mode))
        return true;
    for (size_t i = 0; i < profile->files.count; i++) {
        const char *name = pt_profile_text(profile, profile->files.items[i]);
        struct stat input;
        if ((strcmp(name, "-") == 0 ? fstat(0, &input) : stat(name, &input)) == 0 &&
            input.st_dev == target.st_dev && input.st_ino == target.st_ino) {
            pt_fail(err, PT_WRITE_FAILED,
                    "this is one of the profile's own files; choose another name");
            pt_error_prefix(err, path);
            return false;
        }
    }
    return true;
}

bool pt_export(pt_exporter *exporter, const pt_tree *tree, pt_row root, pt_metric metric,
               const char *path, pt_progress progress, pt_error *err)
{
    pt_output out;
    if (!pt_check_not_an_input(pt_tree_profile(tree), path, err) ||
        (pt_tree_is_diff(tree) &&
         !pt_check_not_an_input(pt_tree_profile(pt_diff_base(tree)), path, err)) ||
        !pt_output_open(&out, path, err))
        return false;
    out.progress = progress;
    return pt_output_close(&out, exporter(tree, root, metric, &out, err), err);
}
