/* A recorder's life: its desks, enabling and disabling, and handing over what was recorded. */
#include "core/capture/recorder.h"

#include "core/capture/recording.h"

enum {
    USUAL_MAX_BYTES = 64 << 20,
    UNSHARED_DESKS = 256, /* so many threads each keep a number of their own in the profile */
};

static bool init_locks(proftree_recorder *recorder)
{
    if (pthread_mutex_init(&recorder->export_lock, NULL) != 0)
        return false;
    if (pthread_mutex_init(&recorder->desks_lock, NULL) == 0)
        return true;
    pthread_mutex_destroy(&recorder->export_lock);
    return false;
}

proftree_recorder *proftree_recorder_new(size_t max_bytes)
{
    proftree_recorder *recorder = calloc(1, sizeof *recorder);
    if (recorder && pthread_key_create(&recorder->own_desk, NULL) == 0) {
        atomic_init(&recorder->budget, max_bytes ? max_bytes : USUAL_MAX_BYTES);
        if (init_locks(recorder))
            return recorder;
        pthread_key_delete(recorder->own_desk);
    }
    free(recorder);
    return NULL;
}

static pt_desk *add_desk(proftree_recorder *recorder)
{
    pt_desk *desk = PT_RESERVE(recorder->desks, 1) ? calloc(1, sizeof *desk) : NULL;
    if (!desk || pthread_mutex_init(&desk->lock, NULL) != 0) {
        free(desk);
        return NULL;
    }
    recorder->desks.items[recorder->desks.count++] = desk;
    desk->recorder = recorder;
    desk->number = (uint32_t)recorder->desks.count;
    desk->key = pt_hash_new_key();
    atomic_init(&desk->holder, pt_this_thread());
    for (size_t i = 0; i < PT_MAX_OPEN_OPS; i++)
        desk->ops[i].desk = desk;
    return desk;
}

static pt_desk *hold_idle_desk(const proftree_recorder *recorder)
{
    for (size_t i = recorder->desks.count; i-- > 0;)
        if (pt_desk_try_hold(recorder->desks.items[i]))
            return recorder->desks.items[i];
    return NULL;
}

pt_desk *pt_recorder_assign_desk(proftree_recorder *recorder)
{
    pthread_mutex_lock(&recorder->desks_lock);
    pt_desk *desk = recorder->desks.count >= UNSHARED_DESKS ? hold_idle_desk(recorder) : NULL;
    if (!desk)
        desk = add_desk(recorder);
    pthread_mutex_unlock(&recorder->desks_lock);
    if (desk && pthread_setspecific(recorder->own_desk, desk) != 0) {
        atomic_store(&desk->holder, NULL);
        return NULL;
    }
    return desk;
}

static void free_stack(pt_stack *stack)
{
    pt_buffer_free(&stack->items);
    free(stack->levels.items);
}

static void free_desk(pt_desk *desk)
{
    free_stack(&desk->scopes);
    free_stack(&desk->frames);
    for (size_t i = 0; i < PT_MAX_OPEN_OPS; i++)
        pt_buffer_free(&desk->ops[i].description);
    pt_journals_free(desk->journal);
    pthread_mutex_destroy(&desk->lock);
    free(desk);
}

void proftree_recorder_free(proftree_recorder *recorder)
{
    if (!recorder)
        return;
    for (size_t i = 0; i < recorder->desks.count; i++)
        free_desk(recorder->desks.items[i]);
    free(recorder->desks.items);
    pt_journals_free(recorder->unexported);
    pthread_mutex_destroy(&recorder->desks_lock);
    pthread_mutex_destroy(&recorder->export_lock);
    pthread_key_delete(recorder->own_desk);
    free(recorder);
}

/* Moves every desk's journal to `unexported`. A thread waits only for that one move. */
static void collect_journals(proftree_recorder *recorder)
{
    pthread_mutex_lock(&recorder->desks_lock);
    for (size_t i = recorder->desks.count; i-- > 0;) {
        pt_desk *desk = recorder->desks.items[i];
        pthread_mutex_lock(&desk->lock);
        pt_journal *journal = desk->journal;
        desk->journal = NULL;
        pthread_mutex_unlock(&desk->lock);
        if (journal) {
            journal->next = recorder->unexported;
            recorder->unexported = journal;
        }
    }
    pthread_mutex_unlock(&recorder->desks_lock);
}

static void free_unexported(proftree_recorder *recorder)
{
    pt_journals_free(recorder->unexported);
    recorder->unexported = NULL;
}

static void start_afresh(proftree_recorder *recorder, bool enabled)
{
    if (!recorder)
        return;
    pthread_mutex_lock(&recorder->export_lock);
    atomic_store(&recorder->period, 0);
    collect_journals(recorder);
    free_unexported(recorder);
    atomic_store(&recorder->dropped, 0);
    if (enabled) {
        recorder->unix_offset_ns = pt_clock_ns(CLOCK_REALTIME) - pt_clock_ns(CLOCK_MONOTONIC);
        atomic_store(&recorder->period, ++recorder->periods);
    }
    pthread_mutex_unlock(&recorder->export_lock);
}

void proftree_recorder_enable(proftree_recorder *recorder)
{
    start_afresh(recorder, true);
}

void proftree_recorder_disable(proftree_recorder *recorder)
{
    start_afresh(recorder, false);
}

proftree_recording *proftree_recorder_export(proftree_recorder *recorder)
{
    if (!recorder)
        return pt_recording_new(NULL, 0, 0);
    pthread_mutex_lock(&recorder->export_lock);
    collect_journals(recorder);
    const uint64_t dropped = atomic_load(&recorder->dropped);
    proftree_recording *recording =
        pt_recording_new(recorder->unexported, recorder->unix_offset_ns, dropped);
    if (recording) {
        free_unexported(recorder);
        atomic_fetch_sub(&recorder->dropped, dropped);
    }
    pthread_mutex_unlock(&recorder->export_lock);
    return recording;
}
