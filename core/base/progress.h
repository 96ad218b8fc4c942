/* How long work reports itself, and learns that it should stop. */
#ifndef PT_BASE_PROGRESS_H
#define PT_BASE_PROGRESS_H

#include "core/base/error.h"

#include <stdint.h>

/* A zeroed one reports to nobody. */
typedef struct {
    /* Called often, on the thread that asked for the work. `total` is 0 when it is not known.
     * Returns false to cancel. */
    bool (*report)(void *context, const char *stage, uint64_t done, uint64_t total);
    void *context;
} pt_progress;

/* False, with `err` filled, when the work is cancelled. */
static inline bool pt_progress_report(pt_progress progress, const char *stage, uint64_t done,
                                      uint64_t total, pt_error *err)
{
    return !progress.report || progress.report(progress.context, stage, done, total) ||
           pt_fail(err, PT_CANCELLED, "cancelled");
}

/* For the top of a hot loop: reports once in many turns. */
static inline bool pt_progress_tick(pt_progress progress, const char *stage, uint64_t done,
                                    uint64_t total, pt_error *err)
{
    return (done & 0x7FFF) != 0x7FFF || pt_progress_report(progress, stage, done, total, err);
}

#endif
