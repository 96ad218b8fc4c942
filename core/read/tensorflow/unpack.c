#include "core/read/tensorflow/unpack.h"

typedef struct {
    pt_arena *arena;
    bool ran_out;
} pool;

static void *allocate(void *context, size_t size)
{
    pool *from = context;
    void *memory = pt_arena_alloc(from->arena, size);
    from->ran_out |= !memory;
    return memory;
}

static void leave_to_arena(void *context, void *memory)
{
    (void)context;
    (void)memory;
}

void *pt_tf_unpack(const ProtobufCMessageDescriptor *type, pt_bytes bytes, pt_arena *arena,
                   pt_status *status)
{
    pool from = {.arena = arena};
    ProtobufCAllocator allocator = {allocate, leave_to_arena, &from};
    void *message =
        protobuf_c_message_unpack(type, &allocator, bytes.size, (const uint8_t *)bytes.data);
    *status = from.ran_out ? PT_NO_MEMORY : message ? PT_OK : PT_BAD_INPUT;
    return *status == PT_OK ? message : NULL;
}
