/* libFuzzer's entry points. FUZZ_TARGET names the target ("list" prints the names), and its seeds
 * are written into the folder FUZZ_SEEDS. */
#include "core/base/output.h"
#include "tests/fuzz/exercise.h"
#include "tests/fuzz/targets.h"

#include <stdio.h>

int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static fuzz_target target;

static void save_seed(const fuzz_target *unused, pt_bytes seed, void *folder)
{
    static unsigned count;
    char path[4096];
    pt_error err;
    (void)unused;
    snprintf(path, sizeof path, "%s/%u", (const char *)folder, count++);
    insist(pt_write_file(path, seed, &err), "the seed folder can be written");
}

int LLVMFuzzerInitialize(int *count, char ***arguments)
{
    const char *name = getenv("FUZZ_TARGET");
    char *folder = getenv("FUZZ_SEEDS");
    (void)count, (void)arguments;
    for (size_t i = 0; name && fuzz_target_at(i, &target); i++) {
        if (strcmp(name, target.name) != 0)
            continue;
        if (folder)
            for_each_seed(&target, save_seed, folder);
        return 0;
    }
    for (size_t i = 0; fuzz_target_at(i, &target); i++)
        puts(target.name);
    exit(name && strcmp(name, "list") == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    target.accepts(&target, (pt_bytes){(const char *)data, size});
    return 0;
}
