#include "tests/screen/profiles.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>

enum { MS = 1000, MB = 1000 * 1000, STEP_US = 20 * MS, START_US = 1000 * MS };

void write_stacks(void)
{
    write_text(STACKS, "train;forward;conv 400\n"
                       "train;forward;relu 100\n"
                       "train;backward 300\n"
                       "load 30\n"
                       "load;decode 120\n"
                       "log 50\n");
}

static void add_span(pt_buffer *trace, const char *category, const char *name, int start_us,
                     int length_us)
{
    pt_buffer_format(
        trace,
        ",\n{\"ph\": \"X\", \"cat\": \"%s\", \"name\": \"%s\", \"pid\": 1, \"tid\": 1, "
        "\"ts\": %d, \"dur\": %d, \"args\": {}}",
        category, name, start_us, length_us);
}

static void add_memory(pt_buffer *trace, int at_us, int address, int bytes, int total)
{
    pt_buffer_format(trace,
                     ",\n{\"ph\": \"i\", \"cat\": \"cpu_instant_event\", \"s\": \"t\", \"name\": "
                     "\"[memory]\", \"pid\": 1, \"tid\": 1, \"ts\": %d, \"args\": {\"Total "
                     "Allocated\": %d, \"Bytes\": %d, \"Addr\": %d, \"Device Id\": -1, "
                     "\"Device Type\": 0}}",
                     at_us, total, bytes, address);
}

static void add_step(pt_buffer *trace, const struct training *training, int step)
{
    static const char *const names[] = {"ProfilerStep#1", "ProfilerStep#2", "ProfilerStep#3"};
    const int start = START_US + step * STEP_US;
    add_span(trace, "user_annotation", names[step], start, STEP_US);
    add_span(trace, "user_annotation", "encoder", start, 11 * MS);
    add_span(trace, "cpu_op", "aten::conv2d", start, training->conv_ms[step] * MS);
    add_memory(trace, start + 100, 16, 2 * MB, 7 * MB);
    add_memory(trace, start + 200, 32, 1 * MB, 8 * MB);
    add_memory(trace, start + 300, 16, -2 * MB, 6 * MB);
    add_span(trace, "cpu_op", "aten::relu", start + 10 * MS, 1 * MS);
    add_span(trace, "user_annotation", "head", start + 15 * MS, 2 * MS);
    add_span(trace, "cpu_op", training->last_op ? training->last_op : "aten::linear",
             start + 15 * MS, 2 * MS);
    add_memory(trace, start + 16 * MS, 32, -1 * MB, 5 * MB);
}

pt_bytes training_trace(struct training training)
{
    pt_buffer trace = {0};
    pt_buffer_format(&trace,
                     "{\"schemaVersion\": 1, \"deviceProperties\": [], \"distributedInfo\": "
                     "{\"rank\": %d}, \"traceEvents\": [{\"ph\": \"M\", \"name\": \"thread_name\", "
                     "\"pid\": 1, \"tid\": 1, \"args\": {\"name\": \"trainer\"}}",
                     training.rank);
    for (int step = 0; step < 3; step++)
        add_step(&trace, &training, step);
    pt_buffer_repeat(&trace, ' ', (size_t)training.padding);
    pt_buffer_text(&trace, "]}\n");
    return keep_buffer(&trace);
}

void write_training(const char *path, struct training training)
{
    write_bytes(path, training_trace(training));
}

void set_age(const char *path, int seconds)
{
    const struct timespec then = {.tv_sec = time(NULL) - seconds};
    ck_assert_int_eq(utimensat(AT_FDCWD, path, (struct timespec[]){then, then}, 0), 0);
}
