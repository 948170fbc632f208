#include "record/record.h"

#include "base/clock.h"
#include "base/error.h"
#include "record/channel.h"
#include "record/output.h"
#include "record/probes.h"
#include "record/program.h"
#include "record/setup.h"
#include "wire/environment.h"
#include "wire/handover.h"

#include <errno.h>
#include <sys/wait.h>
#include <unistd.h>

#define DRAIN_PERIOD (10 * MILLISECOND)

typedef struct {
    Sink *sink;
    Output *output;
    GPtrArray *channels;
    int listener;
    gboolean in_windows;
} Recorder;

static void admit_processes(Recorder *recorder)
{
    pid_t pid;
    for (int connection; (connection = handover_accept(recorder->listener, &pid)) >= 0;) {
        bool taken = true;
        Ring *ring = handover_give(connection, &taken);
        if (!taken)
            sink_limit(recorder->sink, "late",
                       "A process stopped waiting for gpuwhy, so its calls are missing; leave "
                       "gpuwhy a free CPU and a disk that answers.");
        if (ring)
            g_ptr_array_add(recorder->channels, channel_open(recorder->sink, pid, ring));
        else
            sink_limit(recorder->sink, "ring",
                       "A process could not be given shared memory, so its calls are missing; "
                       "raise `ulimit -f` and `ulimit -v`.");
    }
}

static void drain_channels(Recorder *recorder)
{
    gboolean (*drain)(Channel *) =
        output_is_closed(recorder->output) ? channel_skip : channel_drain;
    for (size_t i = recorder->channels->len; i-- > 0;)
        if (!drain(g_ptr_array_index(recorder->channels, i)))
            g_ptr_array_remove_index(recorder->channels, i);
}

static unsigned count_working(const Recorder *recorder)
{
    unsigned count = 0;
    for (size_t i = 0; i < recorder->channels->len; i++)
        count += channel_has_worked(recorder->channels->pdata[i]);
    return count;
}

/* Processes that work together would wait for whichever is being timed. */
static void steer_channels(const Recorder *recorder)
{
    Timing timing = output_is_closed(recorder->output)                     ? TIME_NOTHING
                    : recorder->in_windows && count_working(recorder) == 1 ? TIME_WINDOWS
                                                                           : TIME_ALL;
    for (size_t i = 0; i < recorder->channels->len; i++)
        channel_steer(recorder->channels->pdata[i], timing);
}

static void follow(Recorder *recorder, Program *program, int *wait_status)
{
    int64_t eager_until = clock_now() + SECOND;
    for (;;) {
        /* The program's first cuInit waits to be admitted. */
        gboolean eager = recorder->channels->len == 0 && clock_now() < eager_until;
        if (program_wait(program, eager ? MILLISECOND : DRAIN_PERIOD, wait_status))
            return;
        sink_watch_wall_clock(recorder->sink);
        admit_processes(recorder);
        drain_channels(recorder);
        steer_channels(recorder);
        output_advance(recorder->output);
        if (output_is_closed(recorder->output))
            sink_stop(recorder->sink);
    }
}

static void finish(Recorder *recorder, int64_t ended, int wait_status)
{
    drain_channels(recorder);
    unsigned orphans = count_working(recorder);
    if (orphans > 0)
        sink_limit(recorder->sink, "orphans",
                   "%u CUDA %s recorded only until its end; have it wait for %s.", orphans,
                   orphans == 1 ? "process outlived the command and is"
                                : "processes outlived the command and are",
                   orphans == 1 ? "that process" : "them");
    output_finish(recorder->output, ended,
                  WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : 128 + WTERMSIG(wait_status));
}

static void record(Recorder *recorder, const RecordOptions *options, Program *program,
                   int *wait_status)
{
    /* The counters come last, to be left out. */
    const GThreadFunc probes[] = {probe_gpus, probe_processes, probe_thread_states, probe_code,
                                  probe_counters};
    GThread *threads[G_N_ELEMENTS(probes)];
    gboolean counters = options->counters && !environment_profiler();
    size_t count = G_N_ELEMENTS(probes) - !counters;
    Sink *sink = recorder->sink;
    sink->program = program->pid;
    sink->injected = options->depth != DEPTH_OUTSIDE;
    sink->counters_starting = counters;
    for (size_t i = 0; i < count; i++)
        threads[i] = g_thread_new("probe", probes[i], sink);

    follow(recorder, program, wait_status);

    int64_t ended = clock_now();
    sink_stop(sink);
    for (size_t i = 0; i < count; i++)
        g_thread_join(threads[i]);
    finish(recorder, ended, *wait_status);
    program_release(program);
}

gboolean record_run(const RecordOptions *options, int *wait_status, GError **write_error,
                    GError **error)
{
    if (!program_check(options->command[0], error))
        return FALSE;
    g_autofree char *socket_name = g_uuid_string_random();
    g_auto(GStrv) environment = program_environment(options, socket_name, error);
    g_autoptr(StoreWriter) writer = environment ? store_create(options->folder, error) : NULL;
    if (!writer)
        return FALSE;
    g_autoptr(Sink) sink = sink_new();
    g_autoptr(GPtrArray) channels = g_ptr_array_new_with_free_func((GDestroyNotify)channel_close);
    Recorder recorder = {sink, NULL, channels, handover_listen(socket_name), options->in_windows};
    if (recorder.listener < 0)
        sink_limit(sink, "socket",
                   "No local socket could be opened (%s), so calls are missing; run outside this "
                   "sandbox.",
                   g_strerror(errno));
    sink_watch_wall_clock(sink);
    setup_record_run(sink, options);
    g_autoptr(Output) output = recorder.output = output_new(sink, writer, options);

    Program program;
    gboolean started = program_start(&program, options->command, environment, error);
    if (started)
        record(&recorder, options, &program, wait_status);
    else
        store_discard(writer);
    close(recorder.listener);
    output_check(output, write_error);
    return started;
}
