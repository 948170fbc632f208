#include "analysis/comparison.h"

#include "analysis/diagnosis.h"
#include "analysis/gpu_work.h"

static void match_steps(Comparison *comparison, Run *runs)
{
    size_t fewer = MIN(runs[OLD].times.steps, runs[NEW].times.steps);
    int longer = runs[OLD].times.steps == fewer;
    const Trace *shorter = runs[!longer].trace;
    if (runs[longer].times.steps == fewer)
        return;
    if (run_times_cut_differently(&runs[OLD].times, &runs[NEW].times)) {
        run_join_steps(&runs[longer], fewer);
    } else if (!trace_is_imported(shorter) && !trace_fact(shorter, SCOPE_RUN, 0, FACT_ENDED) &&
               runs[longer].steps->startup < fewer) {
        /* Else a run whose speed changes would differ from its own start. */
        run_keep_steps(&runs[longer], fewer);
        limits_add(
            comparison->report,
            "The %s recording lacks its end, so only the first %zu steps of each run are compared.",
            side_name(!longer), fewer);
    } else {
        limits_add(comparison->report,
                   "The runs have %zu and %zu steps, and their mean steps are compared; if a step "
                   "is not the same work in both, mark it with an NVTX range named \"step\".",
                   runs[OLD].times.steps, runs[NEW].times.steps);
    }
}

/* The PTX JIT that run_times_align() spread over each of the side's steps. */
static double spread_jit(const Comparison *comparison, const Run *runs, int side)
{
    const RunTimes *own = &runs[side].times;
    double timing = runs[!side].times.timed_throughout ? own->timing_cost : 0;
    return comparison->time[side] - (own->step + timing);
}

/* What timing costs is known only roughly, and may differ between phases. */
static void allow_for_timing(Comparison *comparison, const Run *runs)
{
    int windowed = runs[NEW].steps->timing ? NEW : OLD;
    if (!runs[windowed].steps->timing)
        return;
    double doubt = 1 + fabs(runs[windowed].times.timing_cost) / runs[windowed].times.step;
    comparison->ratio.low /= doubt;
    comparison->ratio.high *= doubt;
    limits_add(comparison->report,
               "Only the %s run was timed in windows, which widens the interval; record both with "
               "--complete.",
               side_name(windowed));
}

static void measure_steps(Comparison *comparison, Run *runs)
{
    match_steps(comparison, runs);
    run_times_align((RunTimes[]){runs[OLD].times, runs[NEW].times}, BOTH, comparison->time);
    double *times[BOTH];
    for (int side = OLD; side < BOTH; side++) {
        double added = comparison->time[side] - runs[side].times.step;
        times[side] = run_step_times(&runs[side]);
        comparison->steps[side] = runs[side].times.steady_steps;
        for (size_t step = 0; step < comparison->steps[side]; step++)
            times[side][step] += added;
        if (spread_jit(comparison, runs, side) > 0)
            limits_add(comparison->report,
                       "Only one run compiles PTX as it starts; those %s are spread over its "
                       "steps.",
                       units_time(runs[side].times.jit).text);
    }
    comparison->ratio =
        ratio_of_series(times[OLD], comparison->steps[OLD], times[NEW], comparison->steps[NEW]);
    if (runs[OLD].times.timed_throughout != runs[NEW].times.timed_throughout)
        allow_for_timing(comparison, runs);
    g_free(times[OLD]);
    g_free(times[NEW]);
}

static void measure_totals(Comparison *comparison, const Run *runs)
{
    for (int side = OLD; side < BOTH; side++)
        comparison->time[side] = runs[side].times.total;
    comparison->ratio = (Ratio){comparison->time[NEW] / comparison->time[OLD], NAN, NAN};
}

/* The profile's accounts sum to the side's time. */
static void profile_side(const Comparison *comparison, const Run *runs, int side, Profile *profile)
{
    const Run *run = &runs[side];
    double time = comparison->time[side];
    gboolean by_step = comparison->measure == MEASURE_STEP;
    if (by_step)
        profile_steady_steps(run->main, run->steps, profile);
    else
        profile_calls_until(run->main, run->main->calls->len, profile);
    double jit = by_step ? spread_jit(comparison, runs, side) : 0;
    profile->accounts[run->jit_account] += jit;
    /* Also what a sample of the steps differs by from them all. */
    if (!by_step || run->steps->timing)
        profile->accounts[ACCOUNT_UNEXPLAINED] += time - profile->wall - jit;
    profile->wall = time;
}

static void explain(Comparison *comparison, const Run *runs, double min_effect)
{
    double accounts[ACCOUNT_COUNT] = {[ACCOUNT_UNEXPLAINED] =
                                          comparison->time[NEW] - comparison->time[OLD]};
    if (isnan(accounts[ACCOUNT_UNEXPLAINED])) {
        limits_add(comparison->report,
                   "The inputs have neither repeating steps nor a whole run's time in common; "
                   "record both with gpuwhy run, to their end.");
        return;
    }
    if (runs[OLD].main && runs[NEW].main && runs[OLD].main->timed == runs[NEW].main->timed) {
        Profile profiles[BOTH];
        for (int side = OLD; side < BOTH; side++)
            profile_side(comparison, runs, side, &profiles[side]);
        for (Account account = 0; account < ACCOUNT_COUNT; account++)
            accounts[account] = profiles[NEW].accounts[account] - profiles[OLD].accounts[account];
        comparison->kernels = kernel_pairs_find(profiles);
        comparison_blame(comparison, runs, profiles, min_effect);
        profile_clear(&profiles[OLD]);
        profile_clear(&profiles[NEW]);
    } else {
        limits_add(comparison->report,
                   "A cause can be named only if both runs call CUDA and were recorded at the same "
                   "depth, calls or kernels.");
    }
    comparison->difference = ledger_round(accounts, 1, comparison->ledger);
    if (change_is_difference(comparison->change) && comparison->report->findings->len == 0)
        comparison_blame_unknown(comparison);
}

static void note_inputs(Comparison *comparison, const Run *runs)
{
    Report *report = comparison->report;
    for (int side = NEW; side >= OLD; side--) { /* the report ends up as the old run's */
        int64_t status = trace_number(runs[side].trace, SCOPE_RUN, 0, FACT_EXIT_STATUS);
        if (status > 0)
            limits_add(report, "The %s run failed with status %d, so it may have done less work.",
                       side_name(side), (int)status);
        if (runs[side].activities->len > 1 && comparison->measure != MEASURE_GPU)
            limits_add(report,
                       "Of several CUDA processes, only the one that sets the pace is compared.");
        report->trace = runs[side].trace;
        limits_add_recorded(report);
    }
}

static void note_repeats(Report *report, const Repeats *repeats)
{
    if (!repeats)
        limits_add(report, ONE_RUN_A_SIDE);
    else if (!repeats->interleaved && !repeats->judgement.settled)
        limits_add(report, "The sides were not run in turn, so a machine that changed in between "
                           "looks the same; gpuwhy compare --run interleaves them.");
    else if (!repeats->judgement.settled)
        limits_add(report, "The runs ended before the interval was tight; a larger --budget "
                           "allows more of them.");
}

static void judge(Comparison *comparison, double min_effect, const Repeats *repeats)
{
    comparison->change = ratio_judge(comparison->ratio, min_effect);
    if (repeats) {
        comparison->ratio = repeats->judgement.ratio;
        comparison->change = repeats->judgement.change;
        comparison->interleaved = repeats->interleaved;
        memcpy(comparison->runs, repeats->runs, sizeof comparison->runs);
    }
}

static gboolean by_steps(const Run *runs, const Repeats *repeats)
{
    return runs[OLD].main && runs[NEW].main &&
           !isnan(runs[OLD].times.step + runs[NEW].times.step) &&
           !(repeats && repeats->measure == MEASURE_TOTAL);
}

static void compare_runs(Comparison *comparison, Run *runs, double min_effect,
                         const Repeats *repeats)
{
    note_repeats(comparison->report, repeats);
    if (by_steps(runs, repeats)) {
        comparison->measure = MEASURE_STEP;
        measure_steps(comparison, runs);
    } else {
        measure_totals(comparison, runs);
    }
    judge(comparison, min_effect, repeats);
    explain(comparison, runs, min_effect);
}

/* Another tool's file has no whole command's time, and may be of any program. */
static void compare_files(Comparison *comparison, Run *runs, double min_effect,
                          const Repeats *repeats)
{
    g_auto(WorkPair) pair = {0};
    work_pair_init(&pair, comparison->traces, (Id[]){NO_ID, NO_ID}, !repeats);
    gboolean host_only = pair.sides[OLD].profile.wall + pair.sides[NEW].profile.wall == 0 &&
                         isfinite(runs[OLD].times.total + runs[NEW].times.total);
    gboolean has_steps = by_steps(runs, repeats) && (pair.in_common || pair.kernels->len == 0);
    if (!pair.across_tools && (has_steps || host_only)) {
        compare_runs(comparison, runs, min_effect, repeats);
    } else if (pair.in_common) {
        note_repeats(comparison->report, repeats);
        comparison->measure = MEASURE_GPU;
        comparison->by_launch = pair.by_launch;
        comparison->ratio = work_pair_ratio(&pair);
        for (int side = OLD; side < BOTH; side++)
            comparison->time[side] = pair.sides[side].profile.wall;
        judge(comparison, min_effect, repeats);
        comparison_of_work(comparison, &pair, min_effect);
    } else {
        limits_add(comparison->report,
                   "The inputs have nothing in common to compare: %s; give two of one program, "
                   "taken the same way.",
                   pair.sides[OLD].profile.wall > 0 && pair.sides[NEW].profile.wall > 0
                       ? "they run different kernels"
                       : "they hold different kinds of data");
    }
}

Comparison *comparison_new(Trace *before, Trace *after, double min_effect, const Repeats *repeats)
{
    trace_share_ids(before, after);
    Comparison *comparison = g_new(Comparison, 1);
    *comparison = (Comparison){
        {before, after},          .report = report_new(before, min_effect),
        .measure = MEASURE_TOTAL, .ratio = {NAN, NAN, NAN},
        .runs = {1, 1},           .gate = NAN,
        .time = {NAN, NAN},       .lists = g_array_new(FALSE, FALSE, sizeof(ListPair))};
    comparison->report->comparison = comparison;
    g_ptr_array_set_size(comparison->report->findings, 0);
    g_ptr_array_set_size(comparison->report->limits, 0);
    Run runs[BOTH];
    for (int side = OLD; side < BOTH; side++) {
        run_init(&runs[side], comparison->traces[side]);
        comparison->total[side] =
            trace_is_imported(runs[side].trace) ? NAN : runs[side].times.total;
    }
    if (!trace_is_imported(before) && !trace_is_imported(after))
        compare_runs(comparison, runs, min_effect, repeats);
    else if (before->timings->len > 0 && after->timings->len > 0)
        comparison_of_lists(comparison, min_effect);
    else if (trace_content(before) == CONTENT_READINGS && trace_content(after) == CONTENT_READINGS)
        comparison_of_clocks(comparison, min_effect);
    else
        compare_files(comparison, runs, min_effect, repeats);
    if (!comparison->kernels)
        comparison->kernels = g_array_new(FALSE, FALSE, sizeof(KernelPair));
    comparison->changes = setup_changes_find(comparison, runs);
    if (comparison->measure == MEASURE_CLOCK && comparison->changes->len == 0 &&
        isnan(comparison->ratio.value))
        comparison->change = CHANGE_NONE;
    comparison->parting = parting_find(comparison, runs);
    note_inputs(comparison, runs);
    run_clear(&runs[OLD]);
    run_clear(&runs[NEW]);
    return comparison;
}

void comparison_free(Comparison *comparison)
{
    report_free(comparison->report);
    g_array_unref(comparison->kernels);
    g_array_unref(comparison->changes);
    g_array_unref(comparison->lists);
    g_free(comparison);
}
