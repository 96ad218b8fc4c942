/* The few words of a C++ kernel's name that tell it from others. */
#ifndef PT_TUI_SCREEN_SIGNATURE_H
#define PT_TUI_SCREEN_SIGNATURE_H

#include "core/base/bytes.h"

enum { DIGEST_BYTES = 512 };

struct digest {
    char text[DIGEST_BYTES];
    size_t size;
    int words;
};

/* `void a::b<4, c::Add<float>>(int)`, or its mangled form, becomes `b<Add>`. False if `name` is not
 * such a signature. */
bool digest_signature(pt_bytes name, struct digest *digest);

#endif
