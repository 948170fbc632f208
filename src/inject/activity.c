#include "inject/activity.h"

#include "base/clock.h"
#include "inject/activity_records.h"
#include "inject/driver.h"
#include "inject/emit.h"
#include "inject/lookup.h"
#include "inject/pause.h"
#include "trace/facts.h"
#include "wire/environment.h"

#include <cupti_version.h>
#include <pthread.h>
#include <stdlib.h>

/* About 600 kernels. CUPTI withholds a buffer until all its work has finished, so a large one
 * would lose minutes of a slow program that is killed. */
#define BUFFER_BYTES (128 << 10)
#define YIELD_PATIENCE SECOND
/* CUPTI 12.8 waits for the GPU when a kind is disabled, which could hang the program. */
#define FIRST_CUPTI_TO_PAUSE 130000

#define CUPTI_FUNCTIONS(X)               \
    X(cuptiSubscribe)                    \
    X(cuptiUnsubscribe)                  \
    X(cuptiGetVersion)                   \
    X(cuptiGetResultString)              \
    X(cuptiSetThreadIdType)              \
    X(cuptiActivityRegisterCallbacks)    \
    X(cuptiActivityEnable)               \
    X(cuptiActivityDisable)              \
    X(cuptiActivityFlushAll)             \
    X(cuptiActivityGetNextRecord)        \
    X(cuptiActivityGetNumDroppedRecords) \
    X(cuptiActivityConfigureUnifiedMemoryCounter)

static struct {
    CUPTI_FUNCTIONS(LIBRARY_FIELD)
} cupti;

/* Only the first is a must. The first four each slow every launch, and the last of them times
 * copies between GPUs. */
static const CUpti_ActivityKind kinds[] = {
    CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
    CUPTI_ACTIVITY_KIND_MEMCPY,
    CUPTI_ACTIVITY_KIND_MEMSET,
    CUPTI_ACTIVITY_KIND_MEMCPY2,
    CUPTI_ACTIVITY_KIND_JIT,
    CUPTI_ACTIVITY_KIND_OVERHEAD,
    CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER,
};
#define KIND_COUNT (sizeof kinds / sizeof *kinds)
#define COSTLY_KINDS 4

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static CUpti_SubscriberHandle subscriber;
static bool running, paused, has_graphs;
static _Atomic bool program_wants_cupti;
static _Atomic size_t dropped, buffers_out;
static _Atomic int64_t graph_kernels_out;

static void CUPTIAPI give_buffer(uint8_t **buffer, size_t *size, size_t *max_records)
{
    *buffer = malloc(BUFFER_BYTES);
    *size = *buffer ? BUFFER_BYTES : 0;
    *max_records = 0;
    buffers_out += *buffer != NULL;
}

static void CUPTIAPI take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                                 size_t used)
{
    (void)size;
    size_t lost = 0;
    cupti.cuptiActivityGetNumDroppedRecords(context, stream, &lost);
    CUpti_Activity *record = NULL;
    CUptiResult result;
    int64_t in_graphs = 0;
    while ((result = cupti.cuptiActivityGetNextRecord(buffer, used, &record)) == CUPTI_SUCCESS) {
        lost += !activity_emit_record(record);
        in_graphs += activity_is_graph_kernel(record);
    }
    graph_kernels_out -= in_graphs;
    /* An incomplete record, which also hides any behind it. */
    lost += result == CUPTI_ERROR_INVALID_KIND;
    buffers_out -= buffer != NULL;
    free(buffer);
    if (lost)
        emit_fact(MISSING, FACT_DROPPED_OPS, "%zu", atomic_fetch_add(&dropped, lost) + lost);
}

static void CUPTIAPI no_callback(void *context, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                 const void *data)
{
    (void)context, (void)domain, (void)id, (void)data;
}

static void configure_managed_memory(void)
{
#define COUNTER(name)                                                 \
    {CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_SCOPE_PROCESS_ALL_DEVICES, \
     CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_##name, 0, 1}
    CUpti_ActivityUnifiedMemoryCounterConfig counters[] = {
        COUNTER(BYTES_TRANSFER_HTOD), COUNTER(BYTES_TRANSFER_DTOH), COUNTER(BYTES_TRANSFER_DTOD),
        COUNTER(GPU_PAGE_FAULT), COUNTER(REMOTE_MAP)};
    if (cupti.cuptiActivityConfigureUnifiedMemoryCounter(
            counters, sizeof counters / sizeof *counters) != CUPTI_SUCCESS)
        emit_fact(MISSING, FACT_NO_MIGRATIONS, "1");
}

/* Also where CUPTI was not wanted: the counters are given up to it too. */
static void report_yield(const char *profiler)
{
    if (getenv(ENV_DEVICE_TIMING))
        emit_fact(MISSING, FACT_DEVICE_TIMING, TIMING_YIELDED);
    emit_fact(MISSING, FACT_PROFILER, "%s", profiler);
}

static void start_locked(void)
{
    const char *other = environment_profiler();
    if (other || program_wants_cupti) {
        report_yield(other ? other : PROFILER_IN_PROGRAM);
        return;
    }
    if (!getenv(ENV_DEVICE_TIMING))
        return;
    int version = 0;
    if (driver.cuDriverGetVersion)
        driver.cuDriverGetVersion(&version);
    if (!LIBRARY_BIND(library_open_cupti(version), lookup_unwrapped, CUPTI_FUNCTIONS, cupti)) {
        emit_fact(MISSING, FACT_LIMIT "cupti",
                  "No CUPTI library was found, so kernels were not timed; install the CUDA "
                  "toolkit's CUPTI, or set " ENV_CUPTI " to a libcupti.so.");
        return;
    }
    CUptiResult result = cupti.cuptiSubscribe(&subscriber, no_callback, NULL);
    if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED) {
        report_yield("another profiler");
        return;
    }
    cupti.cuptiSetThreadIdType(CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM);
    if (result == CUPTI_SUCCESS)
        result = cupti.cuptiActivityRegisterCallbacks(give_buffer, take_buffer);
    if (result == CUPTI_SUCCESS)
        result = cupti.cuptiActivityEnable(kinds[0]);
    if (result != CUPTI_SUCCESS) {
        const char *reason = "no reason given";
        cupti.cuptiGetResultString(result, &reason);
        cupti.cuptiUnsubscribe(subscriber);
        emit_fact(MISSING, FACT_LIMIT "cupti",
                  "CUPTI did not start (%s), so kernels were not timed; set " ENV_CUPTI
                  " to a libcupti.so that suits this driver and GPU.",
                  reason);
        return;
    }
    configure_managed_memory();
    for (size_t i = 1; i < KIND_COUNT; i++)
        cupti.cuptiActivityEnable(kinds[i]);
    running = true;
    uint32_t release = 0;
    if (cupti.cuptiGetVersion(&release) == CUPTI_SUCCESS && release >= FIRST_CUPTI_TO_PAUSE)
        pause_allow();
    emit_fact(MISSING, FACT_DEVICE_TIMING, TIMING_ON);
}

void activity_start(void)
{
    pthread_mutex_lock(&lock);
    start_locked();
    pthread_mutex_unlock(&lock);
}

void activity_flush(bool force)
{
    pthread_mutex_lock(&lock);
    if (running)
        cupti.cuptiActivityFlushAll(force ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
    if (force)
        emit_event(EVENT_FLUSHED, "", 0);
    pthread_mutex_unlock(&lock);
}

/* With every costly kind off, CUPTI 13.0 can leave graphs instrumented. */
static size_t kinds_to_switch(void)
{
    return COSTLY_KINDS - has_graphs;
}

static bool stop_timing(void)
{
    /* A graph's untimed launches overwrite the end times of its last timed one, until those have
     * been collected. */
    if (graph_kernels_out > 0)
        cupti.cuptiActivityFlushAll(0);
    if (graph_kernels_out > 0 || cupti.cuptiActivityDisable(kinds[0]) != CUPTI_SUCCESS)
        return false;
    for (size_t i = 1; i < kinds_to_switch(); i++)
        cupti.cuptiActivityDisable(kinds[i]);
    return true;
}

static bool restart_timing(void)
{
    if (cupti.cuptiActivityEnable(kinds[0]) != CUPTI_SUCCESS)
        return false;
    for (size_t i = 1; i < kinds_to_switch(); i++)
        cupti.cuptiActivityEnable(kinds[i]);
    return true;
}

bool activity_pause(bool pause, const struct timespec *deadline)
{
    if (pthread_mutex_timedlock(&lock, deadline) != 0)
        return false;
    bool switched = !running || (pause ? stop_timing() : restart_timing());
    paused = switched ? pause : paused;
    pthread_mutex_unlock(&lock);
    return switched;
}

void activity_await_graph(int64_t kernels)
{
    graph_kernels_out += kernels;
}

void activity_expect_graphs(void)
{
    int cancellable;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellable);
    pthread_mutex_lock(&lock);
    if (running && paused && !has_graphs)
        cupti.cuptiActivityEnable(kinds[COSTLY_KINDS - 1]);
    has_graphs = true;
    pthread_mutex_unlock(&lock);
    pthread_setcancelstate(cancellable, NULL);
}

/* Not by a wait for the GPU, which may in turn be waiting for this thread or for another rank. */
static void collect_queued_work(void)
{
    int64_t deadline = clock_now() + YIELD_PATIENCE;
    while (cupti.cuptiActivityFlushAll(0) == CUPTI_SUCCESS && buffers_out > 0 &&
           clock_now() < deadline)
        nanosleep(&(struct timespec){.tv_nsec = MILLISECOND}, NULL);
}

void activity_yield(void)
{
    bool first = !atomic_exchange(&program_wants_cupti, true);
    /* In a forked child the lock may be held for ever, and a flush hangs. */
    if (!emit_active())
        return;
    pthread_mutex_lock(&lock);
    if (running) {
        running = false;
        collect_queued_work();
        for (size_t i = 0; i < KIND_COUNT; i++)
            cupti.cuptiActivityDisable(kinds[i]);
        /* A buffer of ours left behind would be handed to the next client. cuptiFinalize is
         * not needed, and is unsafe while other threads are in CUDA. */
        cupti.cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
        cupti.cuptiSetThreadIdType(CUPTI_ACTIVITY_THREAD_ID_TYPE_DEFAULT);
        cupti.cuptiUnsubscribe(subscriber);
    }
    if (first && !environment_profiler())
        report_yield(PROFILER_IN_PROGRAM);
    pthread_mutex_unlock(&lock);
}
