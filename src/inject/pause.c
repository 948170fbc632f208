#include "inject/pause.h"

#include "base/clock.h"
#include "inject/activity.h"
#include "inject/emit.h"
#include "inject/handles.h"

#include <pthread.h>

/* How long a switch is put off for a wait to come. Each try that fails doubles that. */
#define DEFERRAL (20 * MILLISECOND)
#define MOST_DOUBLINGS 8
/* Another thread's call may itself be waiting for this thread. */
#define LOCK_PATIENCE MILLISECOND

static pthread_rwlock_t working = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
static _Atomic bool allowed, paused;
static _Atomic int64_t due;      /* for a switch without a wait; 0 if none is asked for */
static _Atomic int64_t retry_at; /* after a try that failed */
static _Atomic int failures;

void pause_allow(void)
{
    allowed = true;
}

static void try_switch(Ring *ring, int64_t now)
{
    int doublings = failures;
    failures = doublings + (doublings < MOST_DOUBLINGS);
    retry_at = now + (DEFERRAL << doublings);
    due = retry_at + (DEFERRAL << doublings);
    /* A thread that was cancelled inside CUPTI would keep the lock. */
    int cancellable;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellable);
    /* ThreadSanitizer knows only the timed locks that go by the wall clock. */
    struct timespec deadline = clock_timespec(clock_read(CLOCK_REALTIME) + LOCK_PATIENCE);
    if (pthread_rwlock_timedwrlock(&working, &deadline) == 0) {
        bool wanted = ring->pause_timing;
        if (wanted == paused || activity_pause(wanted, &deadline)) {
            paused = wanted;
            due = 0;
            retry_at = 0;
            failures = 0;
        }
        pthread_rwlock_unlock(&working);
    }
    pthread_setcancelstate(cancellable, NULL);
    emit_span(SPAN_RECORDER, 0, now, clock_now());
}

static void follow_request(bool at_once)
{
    Ring *ring = emit_ring;
    if (ring->pause_timing == paused) {
        if (due != 0)
            due = 0;
        return;
    }
    int64_t now = clock_now();
    if (due == 0)
        due = now + DEFERRAL;
    if (now >= due || (at_once && now >= retry_at))
        try_switch(ring, now);
}

/* A new kernel may open a new phase, or run only once. */
static bool must_be_timed(const Api *api, const Word *arguments)
{
    if (api->kind == CALL_GRAPH_LAUNCH)
        return handles_graph_kernels(arguments[0]) == MISSING;
    return api->kind == CALL_LAUNCH &&
           !handles_was_launched(arguments[api->role == ROLE_LAUNCH_CONFIG]);
}

WorkTiming pause_begin_work(const Api *api, const Word *arguments, bool capturing)
{
    if (!allowed || api->kind > CALL_MEMSET)
        return WORK_UNGUARDED;
    bool urgent = (paused || emit_ring->pause_timing) && must_be_timed(api, arguments);
    if (urgent)
        emit_ring->pause_timing = false;
    if (!capturing)
        follow_request(urgent);
    pthread_rwlock_rdlock(&working);
    return paused ? WORK_UNTIMED : WORK_TIMED;
}

void pause_end_work(WorkTiming timing, int64_t graph_kernels)
{
    if (timing == WORK_TIMED && graph_kernels > 0)
        activity_await_graph(graph_kernels);
    if (timing != WORK_UNGUARDED)
        pthread_rwlock_unlock(&working);
}

void pause_after_wait(bool capturing)
{
    if (allowed && !capturing)
        follow_request(true);
}
