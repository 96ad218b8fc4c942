#include "core/read/xplane/batches.h"

enum { LEAST_BATCH_BYTES = 64 * 1024 };

static bool is_last_short(const pt_xbatches *batches)
{
    const size_t start = batches->count > 1 ? batches->items[batches->count - 2].end : 0;
    return batches->count > 0 && PT_LAST(*batches).end - start < LEAST_BATCH_BYTES;
}

bool pt_xline_batches(const pt_xplane *plane, const pt_xline *line, pt_xbatches *batches,
                      pt_error *err)
{
    int64_t clear_ps = PT_UNKNOWN;
    pt_wire wire = pt_wire_over(line->message);
    for (pt_field field; pt_wire_next(&wire, &field);) {
        pt_xevent event;
        if (field.tag != PT_XLINE_EVENT)
            continue;
        if (!pt_xplane_event(plane, field.bytes, false, &event, err))
            return false;
        while (batches->count > 0 &&
               (event.offset_ps < PT_LAST(*batches).clear_ps || is_last_short(batches)))
            batches->count--;
        /* Even an event of no length goes inside a longer one that starts with it. */
        clear_ps = pt_max(clear_ps, pt_add(event.offset_ps, pt_max(event.duration_ps, 1)));
        const size_t end = (size_t)((const char *)wire.at - line->message.data);
        if (!PT_PUSH(*batches, (pt_xbatch){end, clear_ps}))
            return pt_fail_memory(err);
    }
    return true;
}
