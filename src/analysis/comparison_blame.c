/* Why the slower of two inputs is slower. */
#include "analysis/comparison.h"
#include "analysis/evidence.h"
#include "analysis/ranks/job.h"
#include "analysis/sources.h"

#define FEW_STEPS 0.8
#define HELD_WITHIN 0.2

/* These are inferred from clocks and counters, on the ground that the GPU is the same. */
static gboolean assumes_one_gpu(const Cause *cause)
{
    return g_str_has_prefix(cause->id, "clock") ||
           g_strv_contains((const char *[]){"kernel/data-path", "kernel/stalls",
                                            "kernel/cold-cache", "kernel", NULL},
                           cause->id);
}

static const char *gpu_name(const Activity *activity)
{
    return trace_fact(activity->trace, SCOPE_DEVICE, activity->device, FACT_NAME);
}

void comparison_temper(Finding *finding, const Profile *fast, const Profile *slow, size_t processes)
{
    const char *gpus[] = {gpu_name(fast->activity), gpu_name(slow->activity)};
    g_autofree char *variables =
        evidence_setup_change(fast->activity, slow->activity, FACT_ENVIRONMENT);
    if (gpus[0] && gpus[1] && !g_str_equal(gpus[0], gpus[1]) &&
        (assumes_one_gpu(finding->cause) || finding->cause == cause_find("setup/version"))) {
        gboolean in_kernels = 2 * finding->ledger[ACCOUNT_KERNELS] > finding->lost;
        finding->cause = cause_find(in_kernels ? "kernel" : "unknown");
        finding->certainty = in_kernels ? CERTAINTY_LIKELY : CERTAINTY_UNKNOWN;
        g_ptr_array_set_size(finding->evidence, 0);
        g_ptr_array_add(finding->evidence,
                        g_strdup_printf("another GPU: %s -> %s", gpus[0], gpus[1]));
    } else if (variables && cause_is_family(finding->cause)) {
        finding->cause = cause_find("setup/environment");
        finding->certainty = CERTAINTY_LIKELY;
        g_ptr_array_insert(finding->evidence, 0, g_steal_pointer(&variables));
    } else if (finding->cause == cause_find("host/sleep") && processes > 1 &&
               slow->states[STATE_TIMER] <= slow->states[STATE_LOCK] + slow->states[STATE_PEER]) {
        finding->cause = cause_find("host");
        finding->certainty = CERTAINTY_LIKELY;
        g_ptr_array_add(finding->evidence, g_strdup("it may wait for another of its processes"));
    } else if (finding->cause == cause_find("kernel/data-path")) {
        finding->certainty = CERTAINTY_LIKELY;
        g_ptr_array_add(finding->evidence, g_strdup("a change to its code would look the same"));
    }
    g_ptr_array_remove(finding->ruled_out, (gpointer)finding->cause);
}

/* Marks the steps that hold the difference, as a mean over all would dilute what happens in them.
 * NULL if it is spread evenly, or if such steps hold too much of it: then noise picked them. */
static uint8_t *find_slower_steps(const Run *fast, const Run *slow, double more_a_step)
{
    size_t count = slow->steps->count, marked = 0;
    gboolean in_step = fast->steps->count == count;
    g_autofree uint8_t *sides = g_new0(uint8_t, count + 1);
    double held = 0;
    for (size_t step = MAX(fast->steps->startup, slow->steps->startup); step < count; step++) {
        double more =
            run_step_time(slow, step) - (in_step ? run_step_time(fast, step) : fast->times.step);
        sides[step] = more > more_a_step / 2 ? SIDE_SLOW : SIDE_FAST;
        marked += sides[step] == SIDE_SLOW;
        held += sides[step] == SIDE_SLOW ? more : 0;
    }
    size_t steady = slow->times.steady_steps;
    gboolean holds_it = fabs(held / (more_a_step * steady) - 1) < HELD_WITHIN;
    return holds_it && marked < FEW_STEPS * steady ? g_steal_pointer(&sides) : NULL;
}

static void profile_marked(const Run *run, const uint8_t *sides, Profile *profile)
{
    g_autofree uint8_t *marked = g_new0(uint8_t, run->steps->count + 1);
    for (size_t step = 0; step < run->steps->count; step++)
        marked[step] = sides[step] == SIDE_SLOW ? SIDE_SLOW : SIDE_NEITHER;
    g_auto(Profile) none = {0};
    profiles_build(run->main, run->steps, marked, &none, profile);
}

static void blame_side(Comparison *comparison, const Run *runs, const Profile *profiles, int slower,
                       double min_effect)
{
    gboolean by_step = comparison->measure == MEASURE_STEP;
    const Profile *fast = &profiles[!slower], *slow = &profiles[slower];
    g_autoptr(GPtrArray) findings = g_ptr_array_new();
    const Steps whole = {.count = 1};
    Diagnosis diagnosis = {.report = comparison->report,
                           .activity = slow->activity,
                           .peers = runs[slower].activities,
                           .steps = by_step ? runs[slower].steps : &whole,
                           .min_effect = min_effect,
                           .time = slow->wall * slow->steps,
                           .findings = findings};
    g_autofree uint8_t *sides =
        by_step ? find_slower_steps(&runs[!slower], &runs[slower], slow->wall - fast->wall) : NULL;
    g_auto(Profile) fast_part = {0};
    g_auto(Profile) slow_part = {0};
    if (sides) {
        profile_marked(&runs[slower], sides, &slow_part);
        slow = &slow_part;
    }
    if (sides && runs[OLD].steps->count == runs[NEW].steps->count) {
        profile_marked(&runs[!slower], sides, &fast_part);
        fast = &fast_part;
    }
    g_autoptr(GPtrArray) blamed = diagnosis_contrast_runs(&diagnosis, sides, fast, slow);
    job_blame_between_runs(blamed, runs[!slower].activities, slow->activity, diagnosis.peers,
                           min_effect);
    for (size_t i = 0; i < blamed->len; i++) {
        Finding *finding = blamed->pdata[i];
        comparison_temper(finding, fast, slow, diagnosis.peers->len);
        finding->fast = comparison->time[!slower];
        finding->slow = comparison->time[slower];
        if (sides)
            g_ptr_array_add(finding->evidence,
                            g_strdup_printf("taken over the %zu of %zu steps that differ",
                                            slow->steps, profiles[slower].steps));
        diagnosis_add(&diagnosis, finding);
    }
}

void comparison_blame(Comparison *comparison, const Run *runs, const Profile *profiles,
                      double min_effect)
{
    if (change_is_difference(comparison->change)) {
        blame_side(comparison, runs, profiles, comparison->change == CHANGE_SLOWER ? NEW : OLD,
                   min_effect);
        return;
    }
    /* A few long steps widen the interval of a single pair. If their cause is found, they are no
     * noise. */
    Change by_size = ratio_judge((Ratio){comparison->ratio.value, NAN, NAN}, min_effect);
    if (comparison->interleaved || comparison->runs[OLD] + comparison->runs[NEW] > BOTH ||
        !change_is_difference(by_size))
        return;
    GPtrArray *findings = comparison->report->findings;
    blame_side(comparison, runs, profiles, by_size == CHANGE_SLOWER ? NEW : OLD, min_effect);
    if (findings->len == 0 || cause_is_family(((Finding *)findings->pdata[0])->cause)) {
        g_ptr_array_set_size(findings, 0);
        return;
    }
    comparison->change = by_size;
    limits_add(comparison->report, "The interval is wide because a few steps hold the difference; "
                                   "it is called because its cause was found.");
}

void comparison_blame_unknown(Comparison *comparison)
{
    int slower = comparison->change == CHANGE_SLOWER ? NEW : OLD;
    double fast = comparison->time[!slower], slow = comparison->time[slower],
           steps = MAX(comparison->steps[slower], 1);
    Finding *finding = report_add_unplaced(comparison->report, "run", "run", cause_find("unknown"),
                                           SCALE_TIME, fmax(0, slow - fast) * steps, slow * steps);
    finding->fast = fast;
    finding->slow = slow;
}
