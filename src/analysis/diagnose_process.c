/* The questions asked of one process, in their order. */
#include "analysis/diagnosis.h"

#define FAR_FROM_MEAN 1.5
#define FEW_STEPS 50

/* Whether the file opens in mid-run, as far as its first steps show. */
static gboolean is_window(const Activity *activity, const Steps *steps)
{
    double opening = steps->bounds[steps->startup] - activity_call(activity, 0).start,
           steady = steps->bounds[steps->count] - steps->bounds[steps->startup];
    return activity->imported &&
           opening * (steps->count - steps->startup) < (steps->startup + 0.5) * steady;
}

static void add_startup(Report *report, const Activity *activity, const Steps *steps)
{
    g_autoptr(Steps) startup = steps_single(activity, 0, steps->first_call[steps->startup]);
    report->startup = (Startup){.time = MISSING};
    if (startup->count == 0 || steps->skipped > 0 || activity_was_joined(activity) ||
        is_window(activity, steps))
        return;
    g_auto(Profile) none = {0};
    g_auto(Profile) profile = {0};
    profiles_build(activity, startup, (const uint8_t[]){SIDE_SLOW}, &none, &profile);
    report->startup.steps = steps->startup;
    report->startup.time = ledger_round(profile.accounts, 1, report->startup.ledger);
}

/* Whether a fifth of the steps are far from the mean, so that no pattern does not mean steady. */
static gboolean steps_scatter(const Steps *steps)
{
    size_t count = steps->count - steps->startup, far = 0;
    double mean = (double)(steps->bounds[steps->count] - steps->bounds[steps->startup]) / count;
    for (size_t step = steps->startup; step < steps->count; step++)
        far +=
            fabs(log((steps->bounds[step + 1] - steps->bounds[step]) / mean)) > log(FAR_FROM_MEAN);
    return steps->regular && count >= PATTERNS_MIN_VALUES && count < FEW_STEPS && 5 * far > count;
}

static double total_lost(const GPtrArray *findings)
{
    double lost = 0;
    for (size_t i = 0; i < findings->len; i++)
        lost += ((const Finding *)findings->pdata[i])->lost;
    return lost;
}

void diagnose_process(Diagnosis *diagnosis)
{
    Report *report = diagnosis->report;
    const Activity *activity = diagnosis->activity;
    g_autoptr(Steps) steps = steps_find(activity);
    diagnosis->steps = steps;
    diagnosis->time = steps_time_from(steps, MIN(steps->startup, steps->count));
    diagnosis->is_main = report->steps == 0;
    Verdict of_others = report->verdict;
    gboolean all_work = focus_keeps_kernel(activity->trace, NO_ID);
    if (steps->count > 0) {
        if (all_work && steps->regular) {
            diagnose_steps(diagnosis);
            diagnose_runs(diagnosis);
        } else if (all_work) {
            limits_add(report, "No two steps do the same work, so only kernels were compared; mark "
                               "steps with an NVTX range named \"step\".");
        }
        /* The headline's steps and its loss are those of one process. */
        double share = total_lost(diagnosis->findings) / diagnosis->time;
        gboolean heads_report = diagnosis->is_main || share > report->lost_share;
        report->lost_share = fmax(report->lost_share, share);
        size_t of_steps = diagnosis->findings->len;
        diagnose_kernels(diagnosis);
        diagnosis_forget_pattern(diagnosis);
        if (total_lost(diagnosis->findings) > 0 || diagnosis->findings->len > of_steps) {
            report->verdict = VERDICT_VARIES;
        } else if (activity->timed && all_work) {
            diagnose_launch_pace(diagnosis);
        } else if (diagnosis_has_cause(diagnosis, cause_find("driver/queue-full"))) {
            report->verdict = of_others;
            limits_add(report, "The loop never waits, so its calls do not show the GPU's pace; %s.",
                       limits_how_to_time(activity));
        }
        if (all_work && activity->imported && diagnosis->findings->len == 0 &&
            steps_scatter(steps)) {
            report->verdict = of_others;
            limits_add(report, "Step times differ widely, in no pattern that so few steps can "
                               "prove; profile more iterations.");
        }
        if (all_work)
            diagnose_host_events(diagnosis);
        if (heads_report) {
            report->steps = steps->count;
            report->steps_time = steps->bounds[steps->count] - steps->bounds[0];
            add_startup(report, activity, steps);
        }
    }
    int64_t from, to;
    if (focus_window(activity->trace, &from, &to) && diagnosis->is_main &&
        steps->count < steps->startup + PATTERNS_MIN_VALUES)
        limits_add(report, "Few steps lie wholly between --from and --to; choose a longer time.");
    diagnose_constants(diagnosis);
}
