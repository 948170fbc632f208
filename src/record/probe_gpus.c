#include "base/clock.h"
#include "record/gpus.h"
#include "record/probes.h"

/* The readings themselves change about ten times a second. */
#define PERIOD (50 * MILLISECOND)
/* Listing processes can stall the program. */
#define PROCESS_PERIOD SECOND

typedef struct {
    Gpu gpu;
    Id id;
    int64_t listed_at;
} Progress;

/* All GPUs are read until the program shows which it uses. */
static gboolean is_of_interest(Sink *sink, Id device)
{
    SINK_LOCKED(sink);
    return g_hash_table_size(sink->used_devices) == 0 ||
           g_hash_table_contains(sink->used_devices, GUINT_TO_POINTER(device));
}

static void read_gpu(Sink *sink, Progress *progress)
{
    const Gpu *gpu = &progress->gpu;
    int64_t now = clock_now(), values[GPU_METRICS];
    gpu_read(gpu, values);
    /* A count, not pids: in a container NVML's pids are the host's. */
    if (sink_sees_work(sink) && now - progress->listed_at >= PROCESS_PERIOD) {
        GpuProcesses processes;
        gpu_list_processes(gpu, &processes);
        values[METRIC_GPU_PROCESSES] = processes.count;
        progress->listed_at = now;
    }
    SINK_LOCKED(sink);
    for (Metric metric = 0; metric < GPU_METRICS; metric++)
        sink_reading(sink, now, metric, progress->id, values[metric]);
}

static void follow(Sink *sink, GArray *followed, const Gpu *gpu, const char *uuid)
{
    SINK_LOCKED(sink);
    Progress progress = {*gpu, sink_device(sink, uuid)};
    gpu_describe(gpu, sink->trace, progress.id);
    g_array_append_val(followed, progress);
}

/* NULL if there is no such device yet. */
static char *copy_uuid(Sink *sink, Id device)
{
    SINK_LOCKED(sink);
    const Trace *trace = sink->trace;
    return device < trace->devices->len
               ? g_strdup(trace_text(trace, ROW(Device, trace->devices, device)->uuid))
               : NULL;
}

static gboolean is_followed(const GArray *followed, Id device)
{
    for (size_t i = 0; i < followed->len; i++)
        if (ROW(Progress, followed, i)->id == device)
            return TRUE;
    return FALSE;
}

/* A device that CUDA shows and NVML does not list may be a MIG instance. */
static void follow_new_instances(Sink *sink, GArray *followed, Id *unseen)
{
    for (char *uuid; (uuid = copy_uuid(sink, *unseen)); ++*unseen) {
        Gpu instance;
        if (!is_followed(followed, *unseen) && gpu_open_instance(uuid, &instance))
            follow(sink, followed, &instance, uuid);
        g_free(uuid);
    }
}

gpointer probe_gpus(gpointer data)
{
    Sink *sink = data;
    g_autoptr(GError) error = NULL;
    GArray *gpus = gpus_open(&error);
    if (!gpus) {
        sink_limit(sink, "nvml", "%s", error->message);
        return NULL;
    }
    g_autoptr(GArray) followed = g_array_new(FALSE, FALSE, sizeof(Progress));
    for (size_t i = 0; i < gpus->len; i++)
        follow(sink, followed, ROW(Gpu, gpus, i), ROW(Gpu, gpus, i)->uuid);
    Id unseen = 0;
    do {
        follow_new_instances(sink, followed, &unseen);
        for (size_t i = 0; i < followed->len; i++)
            if (is_of_interest(sink, ROW(Progress, followed, i)->id))
                read_gpu(sink, ROW(Progress, followed, i));
    } while (sink_sleep(sink, PERIOD));
    gpus_close(gpus);
    return NULL;
}
