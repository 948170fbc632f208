#include "inject/session.h"

#include "base/clock.h"
#include "inject/activity.h"
#include "inject/calls.h"
#include "inject/driver.h"
#include "inject/emit.h"
#include "inject/lookup.h"
#include "inject/python.h"
#include "inject/setup.h"
#include "trace/facts.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

/* A process that is killed loses about this much of its device times. */
#define FLUSH_PERIOD (200 * MILLISECOND)
/* The last flush can be stuck behind a lock that the exiting thread holds. */
#define EXIT_PATIENCE (2 * SECOND)
#define COUNTERS_PATIENCE (3 * SECOND)

Driver driver;
static sem_t flush_asked, flush_done;
static _Atomic bool exiting;
static _Atomic pid_t owner;

static bool wait_for(sem_t *semaphore, int64_t patience)
{
    struct timespec deadline = clock_timespec(clock_now() + patience);
    return TEMP_FAILURE_RETRY(sem_clockwait(semaphore, CLOCK_MONOTONIC, &deadline)) == 0;
}

/* Does what is too slow, or takes too many locks, for the program's own threads. */
static void *tend(void *unused)
{
    calls_ignore_thread();
    for (bool last = false; !last;) {
        bool asked = wait_for(&flush_asked, FLUSH_PERIOD);
        last = asked && exiting;
        activity_flush(asked);
        setup_emit_libraries();
        if (asked)
            sem_post(&flush_done);
    }
    return unused;
}

void session_flush(bool last)
{
    if (owner != getpid() || exiting)
        return;
    exiting = last;
    /* A thread that was cancelled in the wait would never end the process. */
    int cancellable;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellable);
    sem_post(&flush_asked);
    wait_for(&flush_done, EXIT_PATIENCE);
    pthread_setcancelstate(cancellable, NULL);
}

static void flush_at_exit(void)
{
    session_flush(true);
}

static void start_tending(void)
{
    sem_init(&flush_asked, 0, 0);
    sem_init(&flush_done, 0, 0);
    pthread_t thread;
    if (pthread_create(&thread, NULL, tend, NULL) != 0)
        return;
    pthread_setname_np(thread, "gpuwhy");
    pthread_detach(thread);
    owner = getpid();
    atexit(flush_at_exit);
    at_quick_exit(flush_at_exit);
}

void session_await_counters(void)
{
    Ring *ring = emit_ring;
    if (ring->counters_settled)
        return;
    int64_t began = clock_now();
    while (!ring->counters_settled && clock_now() - began < COUNTERS_PATIENCE)
        nanosleep(&(struct timespec){.tv_nsec = MILLISECOND}, NULL);
    ring->counters_settled = true;
    emit_span(SPAN_RECORDER, 0, began, clock_now());
}

static _Atomic int first_result;

static void start(void)
{
    int64_t began = clock_now();
    if (!emit_attach())
        return;
    LIBRARY_BIND(dlopen(DRIVER_LIBRARY, RTLD_LAZY), lookup_unwrapped, DRIVER_FUNCTIONS, driver);
    if (first_result != CUDA_SUCCESS) {
        const char *reason = NULL;
        if (driver.cuGetErrorString)
            driver.cuGetErrorString(first_result, &reason);
        emit_fact(MISSING, FACT_LIMIT "cuda",
                  "CUDA did not start (%s); check nvidia-smi and CUDA_VISIBLE_DEVICES.",
                  reason ? reason : "the driver gave no reason");
        return;
    }
    /* The threads made here, CUPTI's too, must never be handed the program's signals. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    setup_emit_process();
    activity_start();
    python_watch_collector();
    start_tending();
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    dlerror();
    emit_span(SPAN_RECORDER, 0, began, clock_now());
}

void session_start(int init_result)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    first_result = init_result;
    pthread_once(&once, start);
}
