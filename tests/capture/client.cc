#include <proftree/capture.h>

int main()
{
    proftree_recorder *recorder = proftree_recorder_new(0);
    proftree_recorder_enable(recorder);
    PROFTREE_PUSH_FRAME(recorder);
    PROFTREE_OP_END(PROFTREE_OP_BEGIN(recorder, "add", "Add", nullptr));
    proftree_pop_frame(recorder);
    proftree_recording *recording = proftree_recorder_export(recorder);
    const bool recorded = proftree_recording_ops(recording) == 1;
    proftree_recording_free(recording);
    proftree_recorder_free(recorder);
    return recorded ? 0 : 1;
}
