#include "analysis/figures.h"

#include "analysis/figures_ranks.h"
#include "analysis/kernel_times.h"
#include "stats/robust.h"

#define STEP_TIME "Time of each step"

void figures_init(Figures *figures, const Report *report)
{
    const Comparison *comparison = report->comparison;
    *figures = (Figures){report, comparison ? BOTH : 1};
    Run *runs = figures->runs;
    for (size_t i = 0; i < figures->count; i++)
        run_init(&runs[i], comparison ? comparison->traces[i] : report->trace);
    if (comparison && comparison->measure == MEASURE_STEP &&
        run_times_cut_differently(&runs[OLD].times, &runs[NEW].times)) {
        int finer = runs[NEW].times.steps > runs[OLD].times.steps ? NEW : OLD;
        run_join_steps(&runs[finer], runs[!finer].times.steps);
    }
}

void figures_clear(Figures *figures)
{
    for (size_t i = 0; i < figures->count; i++)
        run_clear(&figures->runs[i]);
}

void figure_clear(Figure *figure)
{
    g_clear_pointer(&figure->course, course_free);
    for (Side side = 0; side < SIDES; side++)
        g_clear_pointer(&figure->typical[side], step_timeline_free);
}

static int slower_input(const Report *report)
{
    return report->comparison->change == CHANGE_FASTER ? OLD : NEW;
}

uint8_t *course_overlay(Course *course, const Report *report, int input, size_t count)
{
    Side side = input == slower_input(report) ? SIDE_SLOW : SIDE_FAST;
    course->overlaid = TRUE;
    course->side_names[side] =
        report->run_set ? (input == OLD ? "fast run" : "slow run") : side_name(input);
    return memset(g_malloc(count + 1), side, count + 1);
}

static double launch_time(const Activity *activity, const Steps *steps, size_t step)
{
    double time = 0;
    for (Id index = steps->first_call[step]; index < steps->first_call[step + 1]; index++)
        if (activity_request(activity, index)->kind == CALL_LAUNCH)
            time += activity_call(activity, index).end - activity_call(activity, index).start;
    return time;
}

/* Adds the series in which the finding's pattern lies, and returns it; for NULL, the steps'. */
static double *add_subject(Course *course, const Stepped *run, const Finding *finding)
{
    const Steps *steps = run->steps;
    gboolean of_kernel = finding && finding->kernel != NO_ID && run->activity->timed,
             of_launches = finding && g_str_equal(finding->subject_kind, "series");
    double *times = of_kernel ? kernel_times_by_step(run->activity, steps, finding->kernel)
                              : g_new0(double, steps->count + 1);
    for (size_t step = 0; step < steps->count; step++) {
        if (step < steps->startup)
            times[step] = NAN;
        else if (!of_kernel)
            times[step] =
                of_launches ? launch_time(run->activity, steps, step) : steps_time(steps, step);
    }
    g_autofree char *name = of_kernel ? g_strdup_printf("Time of a launch of %s", finding->subject)
                                      : g_strdup(of_launches ? "Time in launch calls" : STEP_TIME);
    course_add_times(course, name, SCALE_TIME, times, steps->count, run->sides);
    return times;
}

static gboolean is_more_typical(const Steps *steps, const double *times, double level, Id a, Id b)
{
    return steps_is_timed(steps, a) != steps_is_timed(steps, b)
               ? steps_is_timed(steps, a)
               : fabs(times[a] - level) < fabs(times[b] - level);
}

/* The step of a side whose time is nearest to `level`, timed if any is; or NO_ID. */
static Id nearest_step(const Stepped *run, const double *times, Side side, double level)
{
    Id best = NO_ID;
    for (Id step = 0; step < run->steps->count; step++)
        if (stepped_side(run, step) == side && times[step] > 0 &&
            (best == NO_ID || is_more_typical(run->steps, times, level, step, best)))
            best = step;
    return best;
}

/* Each array is by Side. */
static void add_typical(Figure *figure, const Stepped *const *runs, const Id *steps)
{
    int64_t width = 0;
    for (Side side = SIDE_FAST; side <= SIDE_SLOW; side++) {
        if (steps[side] == NO_ID)
            return;
        const int64_t *bounds = runs[side]->steps->bounds + steps[side];
        width = MAX(width, bounds[1] - bounds[0]);
    }
    for (Side side = SIDE_FAST; side <= SIDE_SLOW; side++)
        figure->typical[side] =
            step_timeline_new(runs[side]->activity, runs[side]->steps, steps[side], width);
}

/* The finding's rank, or the one process that has its pid; else NULL. */
static const Activity *activity_of(const Figures *figures, const Finding *finding)
{
    const Run *run = figures->runs;
    const Job *job = figures->report->job;
    if (job && (!finding || finding->rank))
        return rank_activity(job->typical, run->activities);
    if (!finding || run->activities->len == 1)
        return run->main;
    const Activity *found = NULL;
    for (size_t i = 0; i < run->activities->len; i++) {
        const Activity *activity = run->activities->pdata[i];
        if (ROW(Process, run->trace->processes, activity->process)->pid != finding->pid)
            continue;
        if (found)
            return NULL;
        found = activity;
    }
    return found;
}

/* Whether a finding without sides is a cost that the steps pay, and not the start-up. */
static gboolean is_in_every_step(const Finding *finding)
{
    const int64_t *ledger = finding->ledger;
    return g_str_equal(finding->pattern, "constant") &&
           ledger[ACCOUNT_JIT] + ledger[ACCOUNT_LOADING] + ledger[ACCOUNT_CONTEXT] <
               finding->lost / 2;
}

static void add_median_step(Figure *figure, const Stepped *run, const double *times)
{
    g_autofree float *known = g_new(float, run->steps->count);
    size_t count = 0;
    for (size_t step = 0; step < run->steps->count; step++)
        if (times[step] > 0)
            known[count++] = times[step];
    Id step = count ? nearest_step(run, times, SIDE_NEITHER, robust_median(known, count)) : NO_ID;
    if (step != NO_ID)
        figure->typical[SIDE_NEITHER] =
            step_timeline_new(run->activity, run->steps, step,
                              run->steps->bounds[step + 1] - run->steps->bounds[step]);
}

static void figure_of_steps(Figure *figure, const Figures *figures, const Finding *finding)
{
    const Run *input = figures->runs;
    const Activity *activity = activity_of(figures, finding);
    if (!activity || (finding && !finding->sides && !is_in_every_step(finding)))
        return;
    g_autoptr(Steps) others = activity == input->main ? NULL : steps_find(activity);
    Stepped run = {activity, others ? others : input->steps, finding ? finding->sides : NULL};
    if (run.steps->count < run.steps->startup + 2)
        return;
    Course *course = figure->course = course_new("step", run.steps->count);
    course_set_times(course, run.steps->bounds);
    g_autofree double *times = add_subject(course, &run, finding);
    course_add_evidence(course, &run, 1, finding);
    if (!run.sides) {
        add_median_step(figure, &run, times);
        return;
    }
    course_name_sides(course);
    add_typical(figure, (const Stepped *[]){NULL, &run, &run},
                (Id[]){NO_ID, nearest_step(&run, times, SIDE_FAST, finding->fast),
                       nearest_step(&run, times, SIDE_SLOW, finding->slow)});
}

/* The time of the steps that hold the loss, which may be few: each weighs as much as it loses. */
static double losing_level(const double *times, size_t count, double fast)
{
    double sum = 0, weights = 0;
    for (size_t step = 0; step < count; step++) {
        if (times[step] > fast) {
            sum += times[step] * (times[step] - fast);
            weights += times[step] - fast;
        }
    }
    return weights > 0 ? sum / weights : fast;
}

static void figure_of_pair(Figure *figure, const Figures *figures, const Finding *finding)
{
    const Run *inputs = figures->runs;
    int slower = slower_input(figures->report);
    Course *course = figure->course =
        course_new("step", MAX(inputs[OLD].steps->count, inputs[NEW].steps->count));
    Stepped runs[BOTH];
    Id steps[SIDES];
    for (int i = OLD; i < BOTH; i++) {
        size_t count = inputs[i].steps->count;
        runs[i] = (Stepped){inputs[i].main, inputs[i].steps,
                            course_overlay(course, figures->report, i, count)};
        g_autofree double *times = add_subject(course, &runs[i], NULL);
        double fast = inputs[!slower].times.step;
        steps[*runs[i].sides] = nearest_step(&runs[i], times, *runs[i].sides,
                                             i == slower ? losing_level(times, count, fast) : fast);
    }
    course_add_evidence(course, runs, BOTH, finding);
    if (finding)
        add_typical(figure, (const Stepped *[]){NULL, &runs[!slower], &runs[slower]}, steps);
    g_free((gpointer)runs[OLD].sides);
    g_free((gpointer)runs[NEW].sides);
}

Figure figure_of(const Figures *figures, const Finding *finding)
{
    const Comparison *comparison = figures->report->comparison;
    Content content = trace_content(figures->runs->trace);
    Figure figure = {0};
    if (!comparison && finding_is_of_job(figures->report->job, finding))
        figure.course = course_of_job(figures->report->job, finding);
    else if (comparison ? comparison->measure == MEASURE_LIST : content == CONTENT_LISTS)
        figure.course = course_of_lists(figures, finding);
    else if (comparison ? comparison->measure == MEASURE_CLOCK : content == CONTENT_READINGS)
        figure.course = course_of_readings(figures, finding);
    else if (comparison && comparison->measure == MEASURE_STEP)
        figure_of_pair(&figure, figures, finding);
    else if (!comparison && content == CONTENT_EVENTS)
        figure_of_steps(&figure, figures, finding);
    if (figure.course && (figure.course->tracks->len == 0 ||
                          track_extent(figure.course->tracks->pdata[0]).count < 2))
        figure_clear(&figure);
    return figure;
}
