/* One process's part of a trace, with what must be worked out before any question is asked. */
#pragma once

#include "analysis/accounts.h"
#include "base/clock.h"
#include "trace/trace.h"

#define QUICKEST_LOAD MILLISECOND

/* Host time of which `share` belongs to `account`. */
typedef struct {
    int64_t start, end;
    float share;
    Account account;
} Stretch;

/* One thread. All lists are in order of time. */
typedef struct {
    Numbers calls;   /* indices into Activity.calls */
    GArray *usage;   /* Usage */
    GArray *states;  /* Reading */
    GArray *off_cpu; /* Stretch */
    GArray *marks;   /* Stretch: what spans say that it did */
} Lane;

/* The facts that say how a process was set up. */
#define SETUP_PREFIXES FACT_ENVIRONMENT, FACT_LIBRARY, FACT_PROFILER

typedef struct Activity {
    const Trace *trace;
    Id process;
    Id device; /* the one it used most, or NO_ID */
    Packed *calls;
    GArray *requests; /* Request, of those calls */
    Packed *ops;      /* empty unless device times go on to the run's end */
    GArray *spans;    /* Span */
    gboolean timed;   /* whether they do */
    /* If they do so only in windows: the same process, seen by its calls alone. Else NULL. */
    struct Activity *by_calls;
    gboolean queue_is_full;  /* only in that view: the windows show that launches wait for room */
    gboolean imported;       /* from another profiler's file, which may be a window on the run */
    gboolean calls_inferred; /* the file has none, so each op stands in for its own */
    int64_t timed_until;     /* when device times gave way to the program's profiler, or MISSING */
    Numbers launch_of;       /* for each op, the call that queued it, or NO_ID */
    Id queued_before;        /* how many ops at the start were queued before a window began */
    Id after_loads;          /* no call from this one on loads a module */
    float *company;          /* for each op, how many other kernels ran beside it on average */
    Id *first_launch; /* for each text, the first call that launched the kernel of that name */
    Id *first_run;    /* for each text, the first op that is the kernel of that name */
    Numbers next_run; /* for each such op, the next, or NO_ID; from the last op back */
    Id *module_of;    /* for each text, the module of the kernel of that name, or NO_ID */
    uint64_t setup;   /* a digest of its facts under SETUP_PREFIXES */
    Lane **lanes;     /* for each thread, and one for inferred calls; NULL if it made no call */
    GArray *readings[METRIC_KINDS]; /* of its device and of the process itself */
    double active_rate; /* the most active cycles a nanosecond that its device counted */
} Activity;

/* One for each process that used CUDA, the busiest first. */
GPtrArray *activities_new(const Trace *trace);

/* A GPU seen from outside: it has readings and nothing else. */
Activity *activity_of_device(const Trace *trace, Id device);

void activity_free(Activity *activity);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Activity, activity_free)

ALWAYS_INLINE Call activity_call(const Activity *activity, size_t index)
{
    return call_at(activity->calls, index);
}

ALWAYS_INLINE const Request *activity_request(const Activity *activity, size_t call)
{
    return ROW(Request, activity->requests, activity_call(activity, call).request);
}

ALWAYS_INLINE Id activity_launch_of(const Activity *activity, size_t op)
{
    return numbers_at(&activity->launch_of, op);
}

ALWAYS_INLINE Id activity_next_run(const Activity *activity, size_t op)
{
    return numbers_at(&activity->next_run, activity->ops->len - 1 - op);
}

ALWAYS_INLINE Id lane_call(const Lane *lane, size_t nth)
{
    return numbers_at(&lane->calls, nth);
}

/* Whether the two processes were using CUDA at the same time. */
gboolean activities_overlap(const Activity *a, const Activity *b);

/* Whether the call loads code: a kernel's first launch does too. */
static inline gboolean activity_loads_code(const Activity *activity, Id call,
                                           const Request *request)
{
    if (request->kind != CALL_LAUNCH)
        return request->kind == CALL_MODULE_LOAD;
    /* In a window on a run, a kernel may have run many times before its first launch there. */
    if (activity->imported && numbers_at(&activity->calls->duration, call) < QUICKEST_LOAD)
        return FALSE;
    /* Two modules may each have a kernel of one name. */
    return activity->first_launch[request->kernel] == call ||
           (call > 0 && call <= activity->after_loads &&
            activity_request(activity, call - 1)->kind == CALL_MODULE_LOAD);
}

/* Whether it was launching work before the recording began. */
gboolean activity_was_joined(const Activity *activity);

/* A variable as the process saw it, or NULL. */
const char *activity_variable(const Activity *activity, const char *name);

/* A fact of its device, or MISSING. */
int64_t activity_device_number(const Activity *activity, const char *key);

/* Where the kernel's code came from, or NULL. */
const Module *activity_module(const Activity *activity, Id kernel);

/* Whether gpuwhy gave CUPTI up to another profiler there. */
gboolean timing_was_yielded(const Trace *trace, Scope scope, Id owner);

/* Whether any was made in a pause of device timing. */
gboolean requests_have_pauses(const GArray *requests);

/* Parts of activities_new(). */
void activity_infer_calls(Activity *activity);
void activity_join(Activity *activity);
void activity_measure_overlap(Activity *activity);
void activities_build_lanes(const Trace *trace, const GPtrArray *activities);
void activities_share_readings(const Trace *trace, Activity **activities, size_t count);
void activity_mark_lanes(Activity *activity);
void lane_free(Lane *lane);
