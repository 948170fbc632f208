/* Steps of a process whose GPU work was timed only in windows. */
#include "analysis/steps.h"
#include "stats/discount.h"

#include <math.h>

/* Twice what CUPTI was seen to add to an operation, and to one as timing restarts. */
#define MOST_COST (5 * MICROSECOND)
#define MOST_STALL (10 * MICROSECOND)
#define SWITCH_STALL MILLISECOND
/* More than a launch takes to reach an idle GPU. */
#define LEAST_BACKLOG (50 * MICROSECOND)
#define BACKLOG_STEPS 1.25
#define SAME_LEAD 1.25

typedef struct {
    double ops, timed_ops;
    int64_t last_queued;
    gboolean waits;
} Content;

static Content content_of(const Activity *activity, const Steps *steps, size_t step)
{
    Content content = {0};
    for (Id call = steps->first_call[step]; call < steps->first_call[step + 1]; call++) {
        const Request *request = activity_request(activity, call);
        content.waits |= request->blocks;
        if (request->kind > CALL_MEMSET)
            continue;
        content.last_queued = activity_call(activity, call).end;
        content.ops += request_ops(request);
        content.timed_ops += request->untimed ? 0 : request_ops(request);
    }
    return content;
}

int64_t steps_first_queued(const Activity *activity, const Steps *steps, size_t step)
{
    for (Id call = steps->first_call[step]; call < steps->first_call[step + 1]; call++)
        if (activity_request(activity, call)->kind <= CALL_MEMSET)
            return activity_call(activity, call).end;
    return steps->bounds[step];
}

/* Steps whose ends are not known, but for that of the last. */
typedef struct {
    size_t first, last;
    int64_t last_queued, end;
} Backlog;

/* By how many steps the host leads, if it gains no more meanwhile, as when the queue is
 * full. Else the number of steps. */
static size_t greatest_lead(const Activity *activity, const Steps *steps, Backlog backlog)
{
    size_t length = backlog.last + 1 - backlog.first, lead = 1;
    while (2 * lead < length && steps_calls_end(activity, steps, backlog.first + lead - 1) <=
                                    steps->bounds[backlog.first])
        lead++;
    if (lead == 1 || 2 * lead >= length)
        return length;
    double latest = steps_calls_end(activity, steps, backlog.last - 1) -
                    steps_calls_end(activity, steps, backlog.last - 1 - lead);
    return backlog.end - backlog.last_queued <= SAME_LEAD * latest ? lead : length;
}

/* For each step, the slowest even pace from there on that runs no step before its calls. */
static double *slowest_paces(const Steps *steps, Backlog backlog)
{
    double *paces = g_new(double, backlog.last + 1 - backlog.first);
    paces[backlog.last - backlog.first] = INFINITY;
    for (size_t step = backlog.last; step-- > backlog.first;) {
        double left = backlog.end - steps->bounds[step + 1], *pace = &paces[step - backlog.first];
        *pace = fmin(pace[1], fmax(0, left / (backlog.last - step)));
    }
    return paces;
}

/* The host ran ahead, so between two steps whose ends are known only the sum is. Each gets the
 * longest even share of it that the calls allow. */
static void spread_backlog(const Activity *activity, Steps *steps, Backlog backlog)
{
    size_t first = backlog.first, last = backlog.last;
    int64_t *bounds = steps->bounds, end = backlog.end;
    double done = MAX(bounds[first], steps_first_queued(activity, steps, first)),
           each = (end - done) / (last + 1 - first);
    if (end - backlog.last_queued < MAX(LEAST_BACKLOG, BACKLOG_STEPS * each))
        return;
    bounds[last + 1] = end;
    size_t lead = greatest_lead(activity, steps, backlog);
    g_autofree double *paces = slowest_paces(steps, backlog);
    each = fmin(each, paces[0]);
    for (size_t step = first; step <= last; step++) {
        done += each;
        if (step + lead < last && done > steps_calls_end(activity, steps, step + lead)) {
            done = steps_calls_end(activity, steps, step + lead);
            each = fmin((end - done) / (last - step), paces[step + 1 - first]);
        }
        if (step < last && done <= bounds[step + 1]) {
            done = bounds[step + 1];
            continue;
        }
        steps->timing[step] = STEP_BACKLOG;
        bounds[step + 1] = MAX(bounds[step + 1], (int64_t)done);
    }
}

/* When a wait that follows the last step saw its work end, or MISSING. */
static int64_t final_wait_end(const Activity *activity, const Steps *steps)
{
    for (Id index = steps->first_call[steps->count]; index < activity->calls->len; index++) {
        CallKind kind = activity_request(activity, index)->kind;
        Call call = activity_call(activity, index);
        if (kind <= CALL_MEMSET)
            break;
        if (kind == CALL_WAIT && call.end - call.start > LEAST_BACKLOG)
            return call.end;
    }
    return MISSING;
}

void steps_mark_timing(const Activity *activity, Steps *steps, size_t with_times)
{
    steps->timing = g_new(uint8_t, steps->count + 1);
    steps->timed_share = g_new(float, steps->count + 1);
    float before = 1;
    for (size_t step = 0, unknown_from = 0; step < steps->count; step++) {
        Content content = content_of(activity, steps, step);
        float share = content.ops > 0 ? content.timed_ops / content.ops : before;
        /* A run that was killed lacks its last times. */
        gboolean has_times = share == 1 && (with_times == steps->count || step + 1 < with_times);
        steps->timing[step] = has_times && before == 1                   ? STEP_TIMED
                              : share == 0 && (before == 0 || step == 0) ? STEP_UNTIMED
                                                                         : STEP_MIXED;
        steps->timed_share[step] = before = share;
        steps->most_ops = fmax(steps->most_ops, content.ops);
        int64_t end = has_times || content.waits ? steps->bounds[step + 1]
                      : step + 1 == steps->count ? final_wait_end(activity, steps)
                                                 : MISSING;
        if (end == MISSING)
            continue;
        if (step > unknown_from && content.ops > 0)
            spread_backlog(activity, steps,
                           (Backlog){unknown_from, step, content.last_queued, end});
        unknown_from = step + 1;
        steps->known_until = MAX(steps->known_until, end);
    }
}

void steps_discount_timing(Steps *steps)
{
    size_t first = steps->startup, count = steps->count - first;
    g_autofree float *times = g_new(float, count + 1);
    for (size_t step = 0; step < count; step++)
        times[step] = steps->bounds[first + step + 1] - steps->bounds[first + step];
    steps->costs = g_new0(float, steps->count + 1);
    Instrumented series = {times, steps->timed_share + first, count, MOST_COST * steps->most_ops,
                           SWITCH_STALL + MOST_STALL * steps->most_ops};
    steps->usual_cost = discount_estimate(&series, steps->costs + first);
}

size_t steps_opening(const Steps *steps)
{
    size_t step = 0;
    while (step < steps->count && steps_is_timed(steps, step))
        step++;
    return step;
}
