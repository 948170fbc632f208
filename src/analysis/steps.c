#include "analysis/steps.h"

#include "analysis/launch_loop.h"

#include <math.h>

/* Below this share of kernels in steps of the usual size, steps are not comparable. */
#define REGULAR_COVERAGE 0.4
/* First-time work after this many steps without any is a spike in the steady state. */
#define STARTUP_LULL 4
#define TYPICAL 0.03

static Id busiest_thread(const Activity *activity)
{
    Id busiest = activity_call(activity, 0).thread;
    for (Id thread = 0; thread < activity->trace->threads->len; thread++)
        if (activity->lanes[thread] &&
            activity->lanes[thread]->calls.len > activity->lanes[busiest]->calls.len)
            busiest = thread;
    return busiest;
}

static Id last_not_after(const Id *values, size_t count, Id value)
{
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (values[middle] <= value)
            low = middle + 1;
        else
            high = middle;
    }
    return (Id)low - 1;
}

Id steps_at(const Steps *steps, int64_t time)
{
    size_t low = 0, high = steps->count;
    if (steps->count == 0 || time < steps->bounds[0] || time >= steps->bounds[steps->count])
        return NO_ID;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(steps->bounds[middle] <= time ? &low : &high) = middle;
    }
    return low;
}

/* NO_ID if there is none. It is seldom another than `likely` or the next. */
static inline Id step_of_call(const Steps *steps, Id call, Id likely)
{
    if (call < steps->first_call[0] || call >= steps->first_call[steps->count])
        return NO_ID;
    for (Id step = likely; likely != NO_ID && step <= likely + 1 && call >= steps->first_call[step];
         step++)
        if (call < steps->first_call[step + 1])
            return step;
    return last_not_after(steps->first_call, steps->count, call);
}

/* Returns how many steps have all their device times. */
static size_t wait_for_ops(const Activity *activity, Steps *steps)
{
    size_t with_times = 0;
    Id step = NO_ID;
    for (size_t i = 0; i < activity->ops->len; i++) {
        Id call = activity_launch_of(activity, i);
        step = step_of_call(steps, call, step);
        if (i < activity->queued_before || call < steps->first_call[0])
            steps->bounds[0] = MAX(steps->bounds[0], op_at(activity->ops, i).end);
        if (step != NO_ID) {
            steps->bounds[step + 1] = MAX(steps->bounds[step + 1], op_at(activity->ops, i).end);
            with_times = MAX(with_times, (size_t)step + 1);
        }
    }
    return with_times;
}

static void place_ops(const Activity *activity, Steps *steps)
{
    Id step = NO_ID;
    /* An operation that was placed by its call has ended by then. */
    size_t end =
        steps->count ? packed_first_from(activity->ops, steps->bounds[steps->count] + 1) : 0;
    for (size_t i = 0; i < end; i++) {
        Id call = activity_launch_of(activity, i);
        step = call == NO_ID ? steps_at(steps, op_at(activity->ops, i).start)
                             : step_of_call(steps, call, step);
        numbers_append(&steps->step_of_op, (int32_t)step);
    }
    numbers_finish(&steps->step_of_op);
}

void steps_renumber_ops(Steps *steps, const Id *new_numbers)
{
    Numbers renumbered = {0};
    for (size_t op = 0; op < steps->step_of_op.len; op++) {
        Id step = steps_of_op(steps, op);
        numbers_append(&renumbered, (int32_t)(step == NO_ID ? NO_ID : new_numbers[step]));
    }
    numbers_finish(&renumbered);
    numbers_clear(&steps->step_of_op);
    steps->step_of_op = renumbered;
}

/* `opening` is when the first step begins, if that is before its first call. */
static Steps *steps_new(const Activity *activity, const Id *starts, size_t count, int64_t opening)
{
    Steps *steps = g_new0(Steps, 1);
    steps->count = count;
    steps->bounds = g_new0(int64_t, count + 1);
    steps->first_call = count ? g_memdup2(starts, (count + 1) * sizeof(Id)) : g_new0(Id, 1);
    for (size_t step = 0; step < count; step++) {
        if (step == 0)
            steps->bounds[0] = MIN(opening, activity_call(activity, starts[0]).start);
        steps->bounds[step + 1] = steps_calls_end(activity, steps, step);
    }
    size_t with_times = wait_for_ops(activity, steps);
    /* A run that was killed has calls whose device times never came, and its last may be partial.
     */
    if (activity->by_calls)
        steps_mark_timing(activity, steps, with_times);
    else if (with_times > 0 && with_times < count)
        steps->count = with_times - 1;
    for (size_t step = 0; step < count; step++)
        steps->bounds[step + 1] = MAX(steps->bounds[step + 1], steps->bounds[step]);
    place_ops(activity, steps);
    return steps;
}

/* Start-up lasts while first-time work keeps coming. A loop may allocate for ever, so that counts
 * only at first. */
static size_t count_startup_steps(const Activity *activity, const Steps *steps)
{
    size_t startup = MIN(1, steps->count);
    for (size_t step = 1; step < MIN(steps->count / 4, startup + STARTUP_LULL); step++) {
        for (Id call = steps->first_call[step]; call < steps->first_call[step + 1]; call++) {
            CallKind kind = activity_request(activity, call)->kind;
            if (activity_loads_code(activity, call, activity_request(activity, call)) ||
                (step <= STARTUP_LULL && (kind == CALL_ALLOCATION || kind == CALL_GRAPH_BUILD)))
                startup = step + 1;
        }
    }
    return startup;
}

/* A window that opens in mid-run has no start-up. */
static gboolean first_is_typical(const Steps *steps)
{
    double first = steps->bounds[1] - steps->bounds[0],
           rest = steps->bounds[steps->count] - steps->bounds[1];
    return steps->count > 1 && fabs(first * (steps->count - 1) - rest) <= TYPICAL * rest;
}

Steps *steps_find(const Activity *activity)
{
    /* Threads that run loops of their own interleave at random; one of them alone does not. */
    const struct {
        Id thread;
        CallKind work;
    } attempts[] = {
        {NO_ID, CALL_LAUNCH}, {busiest_thread(activity), CALL_LAUNCH}, {NO_ID, CALL_COPY}};
    g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(Id));
    double best = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(attempts) && best < REGULAR_COVERAGE; i++) {
        if (attempts[i].work == CALL_COPY && starts->len > 0)
            break;
        double coverage;
        g_autoptr(GArray) found =
            launch_loop_find(activity, attempts[i].thread, attempts[i].work, &coverage);
        if (coverage > best) {
            best = coverage;
            g_array_unref(starts);
            starts = g_array_ref(found);
        }
    }
    Marks marks =
        steps_from_ranges(activity, best >= REGULAR_COVERAGE ? starts->len - 1 : SIZE_MAX);
    g_autoptr(GArray) marked = marks.starts;
    const GArray *chosen = marks.name ? marked : starts;
    Steps *steps =
        steps_new(activity, (const Id *)chosen->data, MAX(chosen->len, 1) - 1, marks.opening);
    if (marks.named_as_step ? steps->count == 1 : steps_are_layers(activity, steps)) {
        steps_free(steps);
        return steps_single(activity, 0, 0);
    }
    steps->range = marks.name;
    steps->regular = marks.name || best >= REGULAR_COVERAGE;
    /* A recording that begins in mid-run may begin in mid-step. */
    gboolean joined = activity_was_joined(activity);
    steps->startup = joined ? MIN(1, steps->count) : count_startup_steps(activity, steps);
    if ((activity->imported || joined) && steps->startup == 1 && first_is_typical(steps))
        steps->startup = 0;
    if (steps->timing && steps->regular)
        steps_discount_timing(steps);
    steps_narrow(activity, steps);
    return steps;
}

Steps *steps_between(const Activity *activity, const Id *starts, size_t count)
{
    return steps_new(activity, starts, count, INT64_MAX);
}

Steps *steps_single(const Activity *activity, Id first_call, Id end_call)
{
    return steps_between(activity, (Id[]){first_call, end_call}, end_call > first_call);
}

double steps_time_from(const Steps *steps, size_t first)
{
    double time = steps->bounds[steps->count] - steps->bounds[first];
    for (size_t step = first; steps->costs && step < steps->count; step++)
        time -= steps->costs[step];
    return time;
}

void steps_free(Steps *steps)
{
    g_free(steps->bounds);
    g_free(steps->first_call);
    numbers_clear(&steps->step_of_op);
    g_free(steps->timing);
    g_free(steps->timed_share);
    g_free(steps->costs);
    g_free(steps);
}
