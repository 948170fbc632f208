/* A run that was timed in windows gets the findings that its program deserves, and none of
 * timing's. */
#include "analysis/comparison.h"
#include "program_builder.h"

#define STEPS 2400
#define KERNELS 40
#define OPENING 300
#define WINDOW 25
#define SHORT_KERNEL (2 * MICROSECOND)
#define MAIN_KERNEL (100 * MICROSECOND)
#define ONSET 1210
#define SEEDS 8

typedef struct {
    int64_t timing_cost, main_kernel;
    int waits_every;
    gboolean as_graph, complete;
    double noise;
    int64_t slower_kernel;           /* from the onset on */
    int64_t sleep, sleep_period;     /* in each step whose number the period divides */
    int64_t slower_every;            /* or the kernel is slower in those of this period */
    int64_t slower_host, host_onset; /* or, with no onset, in half of the steps at random */
    int64_t burst_from, burst_to;    /* the only steps in which the kernel is slower */
    int queue_steps;                 /* that the host may lead by, if not 0 */
    guint32 seed;
} Plan;

static const Plan usual = {.timing_cost = 2 * MICROSECOND, MAIN_KERNEL, 1, .noise = 0.02};

typedef struct {
    Program *program;
    Report *report;
    gboolean untimed[STEPS];
    int64_t done[STEPS];
    int64_t kernel_time;
} Outcome;

static void outcome_clear(Outcome *outcome)
{
    report_free(outcome->report);
    program_free(outcome->program);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Outcome, outcome_clear)

static void run_step(const Plan *plan, int step, GRand *random, Outcome *outcome)
{
    Program *program = outcome->program;
    double jitter = g_rand_double_range(random, 1 - plan->noise, 1 + plan->noise);
    program->timing_cost = (int64_t)(plan->timing_cost * g_rand_double_range(random, 0.9, 1.1));
    if (plan->sleep_period && step % plan->sleep_period == plan->sleep_period - 1)
        program_sleep(program, plan->sleep);
    program_compute(program, (int64_t)(50 * MICROSECOND * jitter));
    if (plan->slower_host && (plan->host_onset ? step >= plan->host_onset : g_rand_boolean(random)))
        program_compute(program, plan->slower_host);
    if (plan->as_graph)
        program_graph(program, KERNELS - 1, SHORT_KERNEL);
    for (int kernel = 1; !plan->as_graph && kernel < KERNELS; kernel++)
        program_launch(program, "short", SHORT_KERNEL);
    gboolean slow = plan->slower_every ? step % plan->slower_every == 0 : step >= ONSET;
    if (plan->burst_to)
        slow = step >= plan->burst_from && step < plan->burst_to;
    int64_t time =
        (int64_t)(plan->main_kernel * (1 + (jitter - 1) / 10)) + slow * plan->slower_kernel;
    int64_t asked = program->now;
    if (plan->queue_steps && step >= plan->queue_steps)
        program_compute(program, MAX(0, outcome->done[step - plan->queue_steps] - asked));
    Id launch = program_launch(program, "main", time);
    ROW(Call, program->trace->call_rows, launch)->start = asked;
    outcome->done[step] = program->stream_done[0];
    outcome->kernel_time += time + (KERNELS - 1) * SHORT_KERNEL;
    if (step % plan->waits_every == plan->waits_every - 1)
        program_wait(program);
}

static Outcome run(Plan plan)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(plan.seed);
    Outcome outcome = {program_new(SECOND)};
    Program *program = outcome.program;
    for (int step = 0, next_switch = plan.complete ? STEPS : OPENING; step < STEPS; step++) {
        int64_t start = program->now;
        if (step == next_switch) {
            program->untimed = !program->untimed;
            next_switch += program->untimed ? g_rand_int_range(random, 75, 125) : WINDOW;
            program_compute(program, program->untimed ? 10 * MICROSECOND : 200 * MICROSECOND);
        }
        outcome.untimed[step] = program->untimed;
        run_step(&plan, step, random, &outcome);
        program_span(program, SPAN_RANGE, "step", start);
    }
    program_wait(program);
    trace_finish(program->trace);
    outcome.report = report_new(program->trace, DEFAULT_MIN_EFFECT);
    return outcome;
}

static const Finding *only_finding(const Report *report, const char *cause, const char *pattern)
{
    g_assert_cmpuint(report->findings->len, ==, 1);
    const Finding *finding = report->findings->pdata[0];
    g_assert_true(g_pattern_match_simple(cause, finding->cause->id));
    g_assert_cmpstr(finding->pattern, ==, pattern);
    return finding;
}

static const Series *step_series(const Report *report)
{
    return report->series->pdata[0];
}

static void assert_near(double value, double expected, double share)
{
    g_assert_cmpfloat_with_epsilon(value, expected, share * expected);
}

static void test_timing_is_no_pattern(void)
{
    for (guint32 seed = 0; seed < 8 * SEEDS; seed++) {
        Plan plan = usual;
        plan.seed = seed;
        plan.as_graph = seed & 1;
        plan.noise = seed & 2 ? 0.2 : 0.002;
        plan.timing_cost = seed & 4 ? 2 * MICROSECOND : MICROSECOND / 4;
        plan.waits_every = seed & 8 ? 20 : 1;
        plan.main_kernel = seed & 16 ? 5 * MAIN_KERNEL : MAIN_KERNEL;
        g_test_message("seed %u", seed);
        g_auto(Outcome) outcome = run(plan);
        g_assert_cmpuint(step_series(outcome.report)->count, ==, STEPS);
        /* The step after a wait is truly slower, as it finds the GPU idle. */
        if (plan.waits_every > 1 && outcome.report->findings->len > 0)
            g_assert_cmpint(only_finding(outcome.report, "host*", "periodic")->period, ==,
                            plan.waits_every);
        if (plan.waits_every > 1)
            continue;
        g_assert_cmpint(outcome.report->verdict, ==, VERDICT_STEADY);
        g_assert_cmpuint(step_series(outcome.report)->changes->len, ==, 0);
    }
}

static void test_counts_are_exact_and_the_report_says_so(void)
{
    for (int as_graph = FALSE; as_graph <= TRUE; as_graph++) {
        Plan plan = usual;
        plan.as_graph = as_graph;
        plan.slower_kernel = MAIN_KERNEL;
        g_auto(Outcome) outcome = run(plan);
        g_assert_cmpint(outcome.report->kernels, ==, (int64_t)STEPS * KERNELS);
        assert_near(outcome.report->kernel_time, outcome.kernel_time, 0.03);
        g_assert_true(g_str_has_prefix(outcome.report->limits->pdata[0], LIMIT_WINDOWS));
    }
}

static void test_step_time_is_the_untimed_one(void)
{
    Plan free_of_cost = usual;
    free_of_cost.timing_cost = 0;
    free_of_cost.complete = TRUE;
    g_auto(Outcome) bare = run(free_of_cost);
    g_auto(Outcome) windowed = run(usual);
    assert_near(step_series(windowed.report)->median, step_series(bare.report)->median, 0.005);
}

static void test_a_shift_keeps_its_place_cost_and_kernel(void)
{
    for (guint32 seed = 0; seed < SEEDS; seed++) {
        Plan plan = usual;
        plan.seed = seed;
        plan.slower_kernel = MAIN_KERNEL;
        g_auto(Outcome) outcome = run(plan);
        const Finding *finding = only_finding(outcome.report, "kernel", "shift");
        g_assert_cmpstr(finding->subject, ==, "main");
        g_assert_cmpint(ABS(finding->at - ONSET), <=, 1);
        assert_near(finding->lost, (STEPS - ONSET) * MAIN_KERNEL, 0.05);
    }
}

static void test_a_host_that_runs_ahead(void)
{
    Plan plan = usual;
    plan.waits_every = 20;
    plan.main_kernel = plan.slower_kernel = 5 * MAIN_KERNEL;
    g_auto(Outcome) outcome = run(plan);
    const Finding *finding = only_finding(outcome.report, "kernel", "shift");
    g_assert_cmpint(ABS(finding->at - ONSET), <=, plan.waits_every);
    assert_near(finding->lost, (STEPS - ONSET) * plan.slower_kernel, 0.05);
}

static void test_no_slow_step_is_lost(void)
{
    for (guint32 seed = 0; seed < SEEDS; seed++) {
        Plan plan = usual;
        plan.seed = seed;
        plan.sleep = 3 * MILLISECOND;
        plan.sleep_period = 37;
        g_auto(Outcome) outcome = run(plan);
        const Finding *finding = only_finding(outcome.report, "host/sleep", "periodic");
        g_assert_cmpint(finding->period, ==, plan.sleep_period);
        g_assert_cmpuint(finding->slow_steps, ==, STEPS / plan.sleep_period);
        assert_near(finding->lost, (double)finding->slow_steps * plan.sleep, 0.02);
    }
}

static void test_a_stall_in_a_pause_is_read_from_calls(void)
{
    Plan plan = usual;
    plan.sleep = 100 * MILLISECOND;
    plan.sleep_period = OPENING + STEPS / 2 - 20;
    g_auto(Outcome) outcome = run(plan);
    g_assert_true(outcome.untimed[plan.sleep_period - 1]);
    const Finding *finding = only_finding(outcome.report, "host/sleep", "spikes");
    g_assert_true(finding->untimed);
    assert_near(finding->lost, plan.sleep, 0.01);
}

static void test_a_kernel_that_the_host_hides_keeps_its_period(void)
{
    Plan plan = usual;
    plan.waits_every = STEPS;
    plan.main_kernel = 20 * MICROSECOND;
    plan.slower_kernel = 25 * MICROSECOND;
    plan.slower_every = 5;
    g_auto(Outcome) outcome = run(plan);
    const Finding *finding = outcome.report->findings->pdata[0];
    g_assert_cmpstr(finding->subject, ==, "main");
    g_assert_true(finding->period == plan.slower_every || g_str_equal(finding->pattern, "modes"));
    assert_near(finding->lost, (double)STEPS / plan.slower_every * plan.slower_kernel, 0.15);
}

static void test_two_modes_stay_two(void)
{
    for (guint32 seed = 0; seed < SEEDS; seed++) {
        Plan plan = usual;
        plan.seed = seed;
        plan.slower_host = 2 * MAIN_KERNEL;
        g_auto(Outcome) outcome = run(plan);
        assert_near(only_finding(outcome.report, "host/compute", "modes")->lost,
                    STEPS / 2.0 * plan.slower_host, 0.1);
    }
}

static void test_a_shift_near_the_first_pause_is_kept(void)
{
    for (int onset = OPENING - 10; onset <= OPENING + 10; onset += 10) {
        Plan plan = usual;
        plan.slower_host = 3 * MAIN_KERNEL;
        plan.host_onset = onset;
        g_auto(Outcome) outcome = run(plan);
        const Finding *finding = only_finding(outcome.report, "host/compute", "shift");
        g_assert_cmpint(ABS(finding->at - onset), <=, 1);
    }
}

static void test_a_wait_after_the_loop_ends_its_last_pause(void)
{
    g_autoptr(Program) program = program_new(SECOND);
    for (int step = 0; step < STEPS; step++) {
        program->untimed = step >= OPENING;
        program_launch(program, "short", SHORT_KERNEL);
        program_launch(program, "main", MAIN_KERNEL);
    }
    program_wait(program);
    const Steps *steps = program_analyse(program);
    g_assert_cmpuint(steps->count, ==, STEPS);
    assert_near(steps_time(steps, STEPS / 2), SHORT_KERNEL + MAIN_KERNEL, 0.01);
}

static void test_a_full_queue_places_a_shift_in_a_pause(void)
{
    Plan plan = usual;
    plan.waits_every = STEPS;
    plan.queue_steps = 8;
    plan.main_kernel = plan.slower_kernel = 5 * MAIN_KERNEL;
    plan.burst_from = OPENING + 50;
    plan.burst_to = STEPS;
    g_auto(Outcome) outcome = run(plan);
    const Finding *finding = only_finding(outcome.report, "kernel", "shift");
    g_assert_cmpint(ABS(finding->at - plan.burst_from), <=, 3);
    assert_near(finding->lost, (STEPS - plan.burst_from) * plan.slower_kernel, 0.02);
}

static void assert_spike_behind_full_queue(int64_t main_kernel, const char *cause)
{
    Plan plan = usual;
    plan.waits_every = STEPS;
    plan.queue_steps = 25;
    plan.main_kernel = main_kernel;
    plan.slower_kernel = 200 * MILLISECOND;
    plan.burst_from = OPENING + STEPS / 2 - 21;
    plan.burst_to = plan.burst_from + 1;
    g_auto(Outcome) outcome = run(plan);
    g_assert_true(outcome.untimed[plan.burst_from]);
    assert_near(only_finding(outcome.report, cause, "spikes")->lost, plan.slower_kernel, 0.2);
}

static void test_a_launch_that_waits_for_room_waits_for_the_gpu(void)
{
    assert_spike_behind_full_queue(5 * MAIN_KERNEL, "kernel");
    assert_spike_behind_full_queue(SHORT_KERNEL, "unknown");
}

static void test_kernels_take_no_longer_than_the_pauses_last(void)
{
    Plan plan = usual;
    plan.slower_kernel = 100 * MAIN_KERNEL;
    plan.burst_from = OPENING + 75;
    plan.burst_to = OPENING + 125 + WINDOW;
    g_auto(Outcome) outcome = run(plan);
    g_assert_cmpint(outcome.report->kernel_time, <=, outcome.report->steps_time + MILLISECOND);
}

static void test_no_windows_are_told_of_once_timing_is_yielded(void)
{
    g_auto(Outcome) outcome = run(usual);
    Trace *trace = outcome.program->trace;
    trace_set_fact(trace, SCOPE_PROCESS, 0, FACT_DEVICE_TIMING, TIMING_YIELDED);
    g_autoptr(Report) report = report_new(trace, DEFAULT_MIN_EFFECT);
    for (size_t i = 0; i < report->limits->len; i++)
        g_assert_false(g_str_has_prefix(report->limits->pdata[i], LIMIT_WINDOWS));
}

static Change compare(Plan old, Plan new, const char *cause)
{
    new.seed++;
    g_auto(Outcome) before = run(old);
    g_auto(Outcome) after = run(new);
    g_autoptr(Comparison) comparison =
        comparison_new(before.program->trace, after.program->trace, DEFAULT_MIN_EFFECT, NULL);
    const GPtrArray *findings = comparison->report->findings;
    g_assert_cmpstr(findings->len ? ((Finding *)findings->pdata[0])->cause->id : NULL, ==, cause);
    return comparison->change;
}

static void test_comparing(void)
{
    Plan complete = usual, slower = usual;
    complete.complete = TRUE;
    slower.slower_kernel = 4 * MAIN_KERNEL;
    g_assert_cmpint(compare(usual, usual, NULL), ==, CHANGE_NONE);
    g_assert_cmpint(compare(complete, usual, NULL), ==, CHANGE_UNCLEAR);
    g_assert_cmpint(compare(usual, slower, "kernel"), ==, CHANGE_SLOWER);
    g_assert_cmpint(compare(slower, complete, "kernel"), ==, CHANGE_FASTER);
}

static void test_a_profile_of_the_whole_run_counts_the_pauses(void)
{
    g_auto(Outcome) outcome = run(usual);
    g_autoptr(GPtrArray) activities = activities_new(outcome.program->trace);
    const Activity *activity = activities->pdata[0];
    g_auto(Profile) whole = {0};
    profile_calls_until(activity, activity->calls->len, &whole);
    assert_near(whole.all_kernels.launches, STEPS * KERNELS, 0.01);
    assert_near(whole.accounts[ACCOUNT_KERNELS], outcome.kernel_time, 0.01);
}

int main(int count, char **arguments)
{
    g_test_init(&count, &arguments, NULL);
    g_test_add_func("/windows/no-pattern", test_timing_is_no_pattern);
    g_test_add_func("/windows/counts", test_counts_are_exact_and_the_report_says_so);
    g_test_add_func("/windows/step-time", test_step_time_is_the_untimed_one);
    g_test_add_func("/windows/shift", test_a_shift_keeps_its_place_cost_and_kernel);
    g_test_add_func("/windows/runs-ahead", test_a_host_that_runs_ahead);
    g_test_add_func("/windows/slow-steps", test_no_slow_step_is_lost);
    g_test_add_func("/windows/stall-in-pause", test_a_stall_in_a_pause_is_read_from_calls);
    g_test_add_func("/windows/hidden-kernel", test_a_kernel_that_the_host_hides_keeps_its_period);
    g_test_add_func("/windows/modes", test_two_modes_stay_two);
    g_test_add_func("/windows/shift-at-pause", test_a_shift_near_the_first_pause_is_kept);
    g_test_add_func("/windows/last-wait", test_a_wait_after_the_loop_ends_its_last_pause);
    g_test_add_func("/windows/full-queue", test_a_full_queue_places_a_shift_in_a_pause);
    g_test_add_func("/windows/blocked", test_a_launch_that_waits_for_room_waits_for_the_gpu);
    g_test_add_func("/windows/kernel-time", test_kernels_take_no_longer_than_the_pauses_last);
    g_test_add_func("/windows/yielded", test_no_windows_are_told_of_once_timing_is_yielded);
    g_test_add_func("/windows/comparing", test_comparing);
    g_test_add_func("/windows/whole-run", test_a_profile_of_the_whole_run_counts_the_pauses);
    return g_test_run();
}
