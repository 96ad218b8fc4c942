/* What this process may use of the machine, within its cgroups and CPU affinity. */
#ifndef PT_BASE_MACHINE_H
#define PT_BASE_MACHINE_H

#include <stdint.h>

/* `root` is put before /proc and /sys; "" but for tests. */
int64_t pt_memory_allowed(const char *root); /* bytes */
int64_t pt_cores_allowed(const char *root);  /* at least 1 */

#endif
