/* The program's iterations. A step runs from the moment that the one before it was done, on the GPU
 * and on the host, to the moment that it is. So a host that runs ahead does not shorten it. */
#pragma once

#include "analysis/activity.h"
#include "analysis/focus.h"

typedef enum {
    STEP_TIMED,   /* its GPU work was, and so was that of the step before */
    STEP_UNTIMED, /* neither's was */
    STEP_MIXED,
    STEP_BACKLOG, /* the GPU lagged behind the calls, untimed, so its time is a share of a sum */
} StepTiming;

typedef struct {
    size_t count;
    size_t startup;     /* how many at the start do first-time work */
    size_t skipped;     /* how many before the first lie outside the focus */
    gboolean regular;   /* whether they do the same work, so that their times can be compared */
    const char *range;  /* the NVTX range that marks them, or NULL */
    int64_t *bounds;    /* count + 1 times */
    Id *first_call;     /* count + 1 indices into the activity's calls */
    Numbers step_of_op; /* up to the last operation that is in one */
    /* Only where timing was in windows; else NULL and 0. */
    uint8_t *timing;     /* the StepTiming of each */
    float *timed_share;  /* of its operations */
    float *costs;        /* what timing added to each; only where steps are regular */
    double usual_cost;   /* and to a step that is timed throughout */
    int64_t known_until; /* the last end of a step that a wait or a device time shows */
    double most_ops;     /* in a step */
} Steps;

/* Has no steps if nothing repeats. */
Steps *steps_find(const Activity *activity);

/* One step that holds all calls from `first_call` up to `end_call`. */
Steps *steps_single(const Activity *activity, Id first_call, Id end_call);

/* `starts` has the first call of each, and where the last ends. */
Steps *steps_between(const Activity *activity, const Id *starts, size_t count);

/* One step that holds all calls in the focus. */
Steps *steps_of_focus(const Activity *activity);

void steps_free(Steps *steps);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Steps, steps_free)

/* Less what timing added, where that is known. */
static inline double steps_time(const Steps *steps, size_t step)
{
    return (double)(steps->bounds[step + 1] - steps->bounds[step]) -
           (steps->costs ? steps->costs[step] : 0);
}

/* The same of all steps from `first` on. */
double steps_time_from(const Steps *steps, size_t first);

/* Whether its device times are whole, given that the process has any. */
static inline gboolean steps_is_timed(const Steps *steps, size_t step)
{
    return !steps->timing || steps->timing[step] == STEP_TIMED;
}

static inline int64_t steps_calls_end(const Activity *activity, const Steps *steps, size_t step)
{
    return activity_call(activity, MAX(steps->first_call[step + 1], 1) - 1).end;
}

/* When its first work had been queued; or its start, if it has none. */
int64_t steps_first_queued(const Activity *activity, const Steps *steps, size_t step);

/* How many at the start are timed. */
size_t steps_opening(const Steps *steps);

/* NO_ID outside all steps. */
ALWAYS_INLINE Id steps_of_op(const Steps *steps, size_t op)
{
    return op < steps->step_of_op.len ? numbers_at(&steps->step_of_op, op) : NO_ID;
}

/* Moves each step's operations to the step that `new_numbers` gives it, which may be NO_ID. */
void steps_renumber_ops(Steps *steps, const Id *new_numbers);

/* The step that `time` falls in, or NO_ID. */
Id steps_at(const Steps *steps, int64_t time);

typedef struct {
    const char *name; /* NULL if the program marks no steps */
    gboolean named_as_step;
    GArray *starts;  /* the call at which each begins, and where the last ends */
    int64_t opening; /* when the first begins, or INT64_MAX */
} Marks;

/* The repeated range that best marks steps. `found` is how many the launches alone show. */
Marks steps_from_ranges(const Activity *activity, size_t found);

/* Parts of finding steps where timing was in windows. `with_times` is past the last that has any.
 */
void steps_mark_timing(const Activity *activity, Steps *steps, size_t with_times);
void steps_discount_timing(Steps *steps);

/* Drops the steps before `first`, and those from `end` on. */
void steps_keep(Steps *steps, size_t first, size_t end);

/* Drops the steps that are not wholly in the focus. */
void steps_narrow(const Activity *activity, Steps *steps);

/* Whether they are the unlike layers of one pass through a network, and no iterations. */
gboolean steps_are_layers(const Activity *activity, const Steps *steps);
