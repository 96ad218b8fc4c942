/* One call from the host program. While it lasts the thread has the C locale, and the signals that
 * a failed write raises are held back:
 *
 *     pt_call call;
 *     return pt_call_end(&call, pt_call_begin(&call, failure) && work(&call.err));
 */
#ifndef PT_CAPTURE_CALL_H
#define PT_CAPTURE_CALL_H

#include "core/base/buffer.h"
#include "core/capture/proftree/capture.h"

#include <locale.h>
#include <signal.h>

/* A handle's latest failure, safe to show. */
typedef struct {
    char text[2048];
} pt_failure;

typedef struct {
    pt_error err;
    pt_failure *failure;
    locale_t c_locale, host_locale;
    sigset_t host_mask, host_pending;
} pt_call;

/* `failure` is NULL if the host passed no handle, which fails the call. */
bool pt_call_begin(pt_call *call, pt_failure *failure);
proftree_status pt_call_end(pt_call *call, bool succeeded);

const char *pt_failure_text(const pt_failure *failure);

/* These two are false if the host passed no place for a result. */
bool pt_check_result(const void *result, pt_error *err);
bool pt_clear_result(proftree_bytes *result, pt_error *err);

static inline proftree_bytes pt_give_bytes(const pt_buffer *buffer)
{
    return (proftree_bytes){pt_buffer_bytes(buffer).data, buffer->size};
}

#endif
