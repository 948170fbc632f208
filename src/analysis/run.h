/* One input as a whole, to be set against others. */
#pragma once

#include "analysis/profile.h"
#include "trace/content.h"

typedef enum { MEASURE_STEP, MEASURE_TOTAL, MEASURE_GPU, MEASURE_LIST, MEASURE_CLOCK } Measure;

/* What is kept of a run once its trace is gone. */
typedef struct {
    /* The command's time; NAN if it failed or its end was not recorded. For another tool's file
     * without steps, the time of the work that it holds. */
    double total;
    double step; /* the mean after start-up; NAN without enough steps that do the same work */
    double jit;  /* compiling PTX in start-up, for want of machine code */
    size_t steps, steady_steps;
    double launches; /* in all steps */
    Scale scale;
    guint kind; /* only runs of one kind can be set against each other */
    gboolean timed_throughout;
    double timing_cost; /* left out of `step`, where timing was in windows */
} RunTimes;

typedef struct {
    const Trace *trace;
    GPtrArray *activities;
    const Activity *main; /* the busiest process, or NULL */
    Steps *steps;         /* NULL without one */
    RunTimes times;
    Account jit_account;
} Run;

void run_init(Run *run, const Trace *trace);
void run_clear(Run *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)

/* Whether the runs launch the same work, and it was only cut into steps differently. */
gboolean run_times_cut_differently(const RunTimes *a, const RunTimes *b);

/* Joins neighbouring steps until there are `count`. */
void run_join_steps(Run *run, size_t count);

/* Drops all but the first `count`, which must reach past start-up. */
void run_keep_steps(Run *run, size_t count);

static inline double run_step_time(const Run *run, size_t step)
{
    return steps_time(run->steps, step);
}

/* The times of the steps after start-up. Free them. */
double *run_step_times(const Run *run);

/* Makes `count` runs' times comparable, in `times`. Steps are the measure if every run has them.
 * PTX JIT that only some runs pay is spread over their steps. Beside a run that was timed
 * throughout, those that were timed in windows count as if they had been too. */
Measure run_times_align(const RunTimes *runs, size_t count, double *times);

/* An average step after start-up. */
void profile_steady_steps(const Activity *activity, const Steps *steps, Profile *profile);

/* The calls before `end_call` as one step. */
void profile_calls_until(const Activity *activity, Id end_call, Profile *profile);
