#include "analysis/run.h"

#include "analysis/blame.h"
#include "analysis/gpu_work.h"

/* Launches before and after the loop may or may not fall inside a step. */
#define SAME_WORK 0.03
/* Compiling the same code takes up to so many times as long in one run as in another. */
#define JIT_NOISE 4
#define CLEARLY_MORE 1.1

void profile_steady_steps(const Activity *activity, const Steps *steps, Profile *profile)
{
    g_autofree uint8_t *sides = g_new0(uint8_t, steps->count + 1);
    memset(sides + steps->startup, SIDE_SLOW, steps->count - steps->startup);
    g_auto(Profile) none = {0};
    profiles_build(activity, steps, sides, &none, profile);
}

void profile_calls_until(const Activity *activity, Id end_call, Profile *profile)
{
    g_autoptr(Steps) whole = steps_single(activity, 0, end_call);
    profile_steady_steps(activity, whole, profile);
}

static double total_time(const Trace *trace)
{
    int64_t started = trace_number(trace, SCOPE_RUN, 0, FACT_STARTED),
            ended = trace_number(trace, SCOPE_RUN, 0, FACT_ENDED);
    gboolean failed = trace_number(trace, SCOPE_RUN, 0, FACT_EXIT_STATUS) > 0;
    return started >= 0 && ended > started && !failed ? (double)(ended - started) : NAN;
}

static void find_startup_jit(Run *run)
{
    g_auto(Profile) none = {0};
    g_auto(Profile) startup = {0};
    profile_calls_until(run->main, 0, &none);
    profile_calls_until(run->main, run->steps->first_call[run->steps->startup], &startup);
    Contrast contrast = {run->main, run->activities, run->steps,     NULL,
                         &none,     &startup,        .kernel = NO_ID};
    g_autoptr(GArray) kernels = g_array_new(FALSE, FALSE, sizeof(Id));
    g_autoptr(GPtrArray) findings = blame_constants(&contrast, 0, kernels);
    g_ptr_array_set_free_func(findings, (GDestroyNotify)finding_free);
    for (size_t i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        if (finding->cause == cause_find("driver/ptx-jit"))
            run->times.jit = finding->lost;
    }
    run->jit_account = run->main->timed ? ACCOUNT_JIT : ACCOUNT_LOADING;
}

static void time_steps(Run *run)
{
    const Steps *steps = run->steps;
    double time = steps_time_from(steps, steps->startup);
    run->times.timed_throughout = run->main->timed && !steps->timing;
    run->times.timing_cost = steps->usual_cost;
    run->times.steps = steps->count;
    run->times.steady_steps = steps->count - steps->startup;
    run->times.step = time > 0 ? time / run->times.steady_steps : NAN;
}

/* Several lists count as their geometric mean, and only beside lists of the same names. */
static void time_lists(Run *run)
{
    const GPtrArray *lists = run->trace->timings;
    RunTimes *times = &run->times;
    *times =
        (RunTimes){NAN, 1, .steps = 1, .steady_steps = 1, .scale = timings_scale(lists->pdata[0])};
    times->kind = 1 + times->scale;
    for (size_t i = 0; i < lists->len; i++) {
        const Timings *list = lists->pdata[i];
        double mean = timings_sum(list).mean;
        times->step *= mean > 0 ? pow(mean, 1.0 / lists->len) : NAN;
        times->kind += lists->len > 1 ? g_str_hash(list->name) : 0;
    }
}

/* The GPU's, or failing that the host's. */
static double time_of_work(const Trace *trace)
{
    g_auto(GpuWork) work = {0};
    gpu_work_init(&work, trace, NO_ID);
    if (work.profile.wall > 0)
        return work.profile.wall;
    int64_t start = INT64_MAX, end = 0;
    for (size_t index = 0; index < trace->calls->len; index++) {
        Call call = call_at(trace->calls, index);
        start = MIN(start, call.start);
        end = MAX(end, call.end);
    }
    FOR_ROWS (Span, span, trace->spans) {
        start = MIN(start, span->start);
        end = MAX(end, span->end);
    }
    double time = end > start ? end - start : 0;
    FOR_ROWS (Total, total, trace->totals)
        time += end > start ? 0 : MAX(total->time, 0);
    return time > 0 ? time : NAN;
}

/* A profiler's window may hold only a few steps, which will do if the program marked them. */
static gboolean has_steps(const Run *run)
{
    const Steps *steps = run->steps;
    return steps && steps->regular && !trace_has_pasted_runs(run->trace) &&
           steps->count >=
               steps->startup + (run->main->imported && steps->range ? 1 : PATTERNS_MIN_VALUES);
}

static double working_time(const Activity *activity)
{
    Id first = 0, count = activity->calls->len;
    while (first < count && activity_request(activity, first)->kind > CALL_GRAPH_LAUNCH)
        first++;
    return first < count
               ? activity_call(activity, count - 1).end - activity_call(activity, first).start
               : 0;
}

/* The busiest, unless one of its like works clearly longer: the job ends only when that one does.
 */
static const Activity *pace_setter(const GPtrArray *activities)
{
    const Activity *busiest = activities->pdata[0], *slowest = busiest;
    for (size_t i = 1; i < activities->len; i++) {
        const Activity *other = activities->pdata[i];
        if (CLEARLY_MORE * other->calls->len >= busiest->calls->len &&
            working_time(other) > fmax(working_time(slowest), CLEARLY_MORE * working_time(busiest)))
            slowest = other;
    }
    return slowest;
}

void run_init(Run *run, const Trace *trace)
{
    *run = (Run){trace, activities_new(trace), .times = {total_time(trace), NAN}};
    if (trace_content(trace) == CONTENT_LISTS) {
        time_lists(run);
        return;
    }
    if (run->activities->len > 0) {
        run->main = pace_setter(run->activities);
        run->steps = steps_find(run->main);
    }
    if (!has_steps(run)) {
        if (trace_is_imported(trace))
            run->times = (RunTimes){time_of_work(trace), NAN, .kind = G_MAXUINT};
        return;
    }
    const Steps *steps = run->steps;
    time_steps(run);
    find_startup_jit(run);
    for (Id call = steps->first_call[0]; call < steps->first_call[steps->count]; call++) {
        CallKind kind = activity_request(run->main, call)->kind;
        run->times.launches += kind == CALL_LAUNCH || kind == CALL_GRAPH_LAUNCH;
    }
}

void run_clear(Run *run)
{
    g_clear_pointer(&run->steps, steps_free);
    g_clear_pointer(&run->activities, g_ptr_array_unref);
}

gboolean run_times_cut_differently(const RunTimes *a, const RunTimes *b)
{
    return fabs(log(a->launches / b->launches)) < SAME_WORK &&
           fabs(log((double)a->steps / b->steps)) > 2 * SAME_WORK;
}

static void join_timing(Steps *steps, size_t joined, size_t first, size_t end)
{
    StepTiming timing = steps->timing[first];
    double cost = 0, share = 0;
    for (size_t step = first; step < end; step++) {
        timing = steps->timing[step] == timing ? timing : STEP_MIXED;
        cost += steps->costs[step];
        share += steps->timed_share[step];
    }
    steps->timing[joined] = timing;
    steps->costs[joined] = cost;
    steps->timed_share[joined] = share / MAX(end - first, 1);
}

void run_join_steps(Run *run, size_t count)
{
    Steps *steps = run->steps;
    size_t finer = steps->count;
    g_assert(finer > 0 && count > 0);
    for (size_t step = 0; step <= count; step++) {
        size_t first = (step * finer + count - 1) / count;
        steps->bounds[step] = steps->bounds[first];
        steps->first_call[step] = steps->first_call[first];
        if (steps->costs && step < count)
            join_timing(steps, step, first, ((step + 1) * finer + count - 1) / count);
    }
    steps->usual_cost *= (double)finer / count;
    g_autofree Id *joined = g_new(Id, finer);
    for (size_t step = 0; step < finer; step++)
        joined[step] = step * count / finer;
    steps_renumber_ops(steps, joined);
    steps->startup = (steps->startup * count + finer - 1) / finer;
    steps->count = count;
    time_steps(run);
}

void run_keep_steps(Run *run, size_t count)
{
    steps_keep(run->steps, 0, count);
    time_steps(run);
}

double *run_step_times(const Run *run)
{
    double *times = g_new(double, run->times.steady_steps);
    for (size_t step = 0; step < run->times.steady_steps; step++)
        times[step] = run_step_time(run, run->steps->startup + step);
    return times;
}

Measure run_times_align(const RunTimes *runs, size_t count, double *times)
{
    gboolean all_step = TRUE, as_if_timed = FALSE;
    double least_jit = INFINITY, most_jit = 0;
    const RunTimes *coarsest = runs;
    for (const RunTimes *run = runs; run < runs + count; run++) {
        all_step &= !isnan(run->step);
        as_if_timed |= run->timed_throughout;
        least_jit = fmin(least_jit, run->jit);
        most_jit = fmax(most_jit, run->jit);
        coarsest = run->steps < coarsest->steps ? run : coarsest;
    }
    gboolean all_compile = JIT_NOISE * least_jit > most_jit;
    for (size_t i = 0; i < count; i++) {
        const RunTimes *run = &runs[i];
        times[i] =
            all_step ? run->step + (all_compile ? 0 : run->jit / run->steady_steps) : run->total;
        if (all_step && as_if_timed)
            times[i] += run->timing_cost;
        if (all_step && run_times_cut_differently(run, coarsest))
            times[i] *= (double)run->steps / coarsest->steps;
    }
    return all_step ? MEASURE_STEP : MEASURE_TOTAL;
}
