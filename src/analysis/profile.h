/* What an average step of one set of steps does. Rules compare the fast set's with the slow set's.
 * Times, counts and bytes are for one step. What was not measured is NAN. */
#pragma once

#include "analysis/steps.h"
#include "stats/patterns.h"

/* A copy this small costs its round trip and no more. */
#define SMALL_COPY_BYTES 16384

typedef struct {
    double launches, time;
    double blocks, threads, resources; /* summed over launches; threads and resources of a block */
    double company;                    /* other kernels beside it, weighted by time */
    double idle_before;                /* summed over launches */
    double counters[COUNTER_KINDS];    /* from the samples that it had to itself; NAN if too few */
    double counted_time;
    Id work; /* of its last launch */
} KernelUse;

typedef struct {
    Id function, library;
    double samples;
} CodeUse;

typedef struct {
    const Activity *activity;
    size_t steps;
    double wall;
    double accounts[ACCOUNT_COUNT];

    /* Only where timing was in windows; else 0. `activity` is then the view that was taken. */
    size_t sampled_steps;  /* that stand for all */
    double bare_wall;      /* the mean of all, less what timing added */
    gboolean mixes_timing; /* neither timed nor untimed steps would do alone */

    /* GPU work. */
    KernelUse *kernels; /* by the name's text */
    KernelUse all_kernels;
    double copy_bytes, pageable_bytes, upload_bytes, copies;
    double migrated_bytes, faults, remote_bytes;
    double returned_bytes; /* of the migrated ones, to the host */
    double long_gpu_waits; /* time for which queued work waited longer than any launch takes */
    double aliased_time; /* for which ready kernels stood behind another stream's on one channel */

    /* Calls. */
    double calls[CALL_KINDS], call_time[CALL_KINDS];
    double waits, first_launches, requested_bytes;
    double compiled_loads;  /* modules that were not part of a library */
    double sleeping_waits;  /* waits in which the thread gave up its CPU */
    double *exposed_by_api; /* by the API's text: time in it while the GPU had nothing to do */

    /* The host. */
    double states[STATE_KINDS]; /* how often a calling thread was seen in each */
    GArray *code;               /* CodeUse */
    double far_from_gpu;        /* share of the time spent on another NUMA node than the GPU's */

    /* The device. */
    double readings[METRIC_GPU_PROCESSES + 1]; /* means; for reasons, see below */
    double reasons[9];                         /* share of the time with each ClockReason bit */
    double counters[COUNTER_KINDS];            /* the clock is its mean during kernels */
    double foreign_busy;                       /* time the GPU was active with no work of ours */
} Profile;

/* Profiles the steps that `sides` marks as fast and as slow. Either may have none. */
void profiles_build(const Activity *activity, const Steps *steps, const uint8_t *sides,
                    Profile *fast, Profile *slow);
/* The same from every marked step, whether or not it was timed. */
void profiles_build_exactly(const Activity *activity, const Steps *steps, const uint8_t *sides,
                            Profile *fast, Profile *slow);
/* These change times, counts and bytes, and leave means such as readings as they are. */
void profile_divide(Profile *profile, double divisor);
void profile_add(Profile *profile, const Profile *other);
void profile_clear(Profile *profile);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Profile, profile_clear)

/* Calls `take` with the accounts of each step in turn. */
typedef void StepLedger(Id step, const double *accounts, gpointer data);
void ledger_each_step(const Activity *activity, const Steps *steps, StepLedger *take,
                      gpointer data);

/* The largest share of the time that any of the ClockReason bits was set, or NAN. */
double profile_reason_share(const Profile *profile, unsigned reasons);

/* For the parts of profiles_build(), which each add sums to the profile of a step's side. */
typedef struct {
    const Activity *activity;
    const Steps *steps;
    const uint8_t *sides;
    Profile *by_side[3];
} Profiler;

static inline Profile *profiler_side(const Profiler *profiler, Id step)
{
    return step == NO_ID ? NULL : profiler->by_side[profiler->sides[step]];
}

void profiler_add_ledger(const Profiler *profiler);
void profiler_add_host(const Profiler *profiler);
/* These two work on finished means. */
void profiler_set_readings(const Profiler *profiler);
void profiler_set_counters(const Profiler *profiler);
