#include "core/read/ranks.h"

#include "core/base/machine.h"
#include "core/model/merge.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>

enum {
    SHARES_OF_A_FILE = 1000,
    REPORT_EVERY_NS = 50 * 1000 * 1000,
    NS_PER_S = 1000 * 1000 * 1000,
    WORKER_STACK_BYTES = 1 << 20,
};

/* One file being read, on a thread of its own where one can be had. */
typedef struct {
    struct pool *pool;
    const pt_file *file;
    pthread_t thread;
    bool has_thread, is_done; /* `is_done` is guarded by the pool's lock */
    atomic_uint shares_read;
    pt_profile *part;
    pt_error error;
} job;

typedef struct pool {
    pt_build_options options;
    job *jobs; /* file i uses jobs[i % job_count] */
    size_t job_count, file_count;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    atomic_bool stopped;
} pool;

bool pt_read_file(pt_builder *into, const pt_file *file, pt_error *err)
{
    const pt_reader *reader = file->input.reader;
    pt_source *source = file->source ? file->source : pt_input_open(&file->input, &reader, err);
    if (!source)
        return false;
    pt_source_watch(source, pt_builder_options(into)->progress);
    const bool ok = reader->read(into, source, err) && pt_builder_check(into, err);
    if (!ok)
        pt_error_prefix(err, pt_input_name(&file->input));
    if (source != file->source)
        pt_source_close(source);
    return ok;
}

static bool note_progress(void *context, const char *stage, uint64_t done, uint64_t total)
{
    job *self = context;
    if (total && strcmp(stage, "reading") == 0)
        self->shares_read = (unsigned)((double)done / (double)total * SHARES_OF_A_FILE);
    return !self->pool->stopped;
}

static void *read_part(void *context)
{
    job *self = context;
    pt_build_options options = self->pool->options;
    if (self->pool->job_count > 1)
        options.progress = (pt_progress){note_progress, self};
    pt_builder *builder = pt_builder_new(&options, &self->error);
    if (builder && pt_read_file(builder, self->file, &self->error))
        self->part = pt_builder_finish(builder, &self->error);
    else
        pt_builder_free(builder);

    pthread_mutex_lock(&self->pool->lock);
    self->is_done = true;
    pthread_cond_signal(&self->pool->changed);
    pthread_mutex_unlock(&self->pool->lock);
    return NULL;
}

/* Workers block every signal, which leaves the host's handlers on the host's threads. */
static bool start_thread(job *self)
{
    pthread_attr_t attributes;
    sigset_t all;
    sigset_t before;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    pthread_attr_setstacksize(&attributes, WORKER_STACK_BYTES);
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    const bool started = pthread_create(&self->thread, &attributes, read_part, self) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

static void start_job(pool *all, const pt_file *files, size_t index)
{
    job *self = &all->jobs[index % all->job_count];
    *self = (job){.pool = all, .file = &files[index]};
    self->has_thread = all->job_count > 1 && start_thread(self);
    if (!self->has_thread)
        read_part(self);
}

static bool wait_briefly(job *self)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec += (until.tv_nsec + REPORT_EVERY_NS) / NS_PER_S;
    until.tv_nsec = (until.tv_nsec + REPORT_EVERY_NS) % NS_PER_S;
    pthread_mutex_lock(&self->pool->lock);
    if (!self->is_done)
        pthread_cond_timedwait(&self->pool->changed, &self->pool->lock, &until);
    const bool is_done = self->is_done;
    pthread_mutex_unlock(&self->pool->lock);
    return is_done;
}

static bool await_job(pool *all, size_t index, pt_error *err)
{
    job *self = &all->jobs[index % all->job_count];
    while (!wait_briefly(self)) {
        uint64_t shares = (uint64_t)index * SHARES_OF_A_FILE;
        for (size_t i = 0; i < all->job_count; i++)
            shares += all->jobs[i].shares_read;
        if (!pt_progress_report(all->options.progress, "reading", shares,
                                (uint64_t)all->file_count * SHARES_OF_A_FILE, err))
            return false;
    }
    if (!self->part)
        *err = self->error;
    return self->part != NULL;
}

static void end_job(job *self)
{
    if (self->has_thread)
        pthread_join(self->thread, NULL);
    pt_profile_free(self->part);
    *self = (job){0};
}

static bool merge_job(pt_builder *into, const job *self, size_t index, pt_error *err)
{
    const char *name = pt_input_name(&self->file->input);
    const bool ok = pt_builder_merge(into, self->part, pt_bytes_after_last(pt_bytes_of(name), '/'),
                                     (int64_t)index, err);
    if (!ok)
        pt_error_prefix(err, name);
    return ok;
}

static size_t jobs_to_use(unsigned asked, size_t file_count)
{
    const size_t jobs = asked ? asked : (size_t)pt_cores_allowed("");
    return jobs < file_count ? jobs : file_count;
}

bool pt_read_ranks(pt_builder *into, const pt_file *files, size_t count, unsigned jobs,
                   pt_error *err)
{
    pool all = {.options = *pt_builder_options(into),
                .job_count = jobs_to_use(jobs, count),
                .file_count = count,
                .lock = PTHREAD_MUTEX_INITIALIZER,
                .changed = PTHREAD_COND_INITIALIZER};
    all.jobs = pt_zeroed(all.job_count, sizeof *all.jobs);
    if (!all.jobs)
        return pt_fail_memory(err);
    bool ok = true;
    for (size_t started = 0, index = 0; ok && index < count; index++) {
        for (; started < count && started < index + all.job_count; started++)
            start_job(&all, files, started);
        job *next = &all.jobs[index % all.job_count];
        ok = await_job(&all, index, err) && merge_job(into, next, index, err);
        all.stopped = !ok;
        end_job(next);
    }
    for (size_t i = 0; i < all.job_count; i++)
        end_job(&all.jobs[i]);
    free(all.jobs);
    pthread_cond_destroy(&all.changed);
    pthread_mutex_destroy(&all.lock);
    return ok;
}
