/* What the program's own timer shows when it never waits: the pace of its launch calls. That can
 * change while the GPU's does not, and then no time is lost, but the person is misled. */
#include "analysis/diagnosis.h"

/* In a long loop the few launches before the queue fills mislead no one. */
#define LEAST_MISLED 0.1

void diagnose_launch_pace(Diagnosis *diagnosis)
{
    const Activity *activity = diagnosis->activity;
    const Steps *steps = diagnosis->steps;
    const Cause *queue_full = cause_find("driver/queue-full");
    g_autofree double *times = g_new0(double, steps->count + 1);
    size_t waits = 0;
    for (size_t step = 0; step < steps->count; step++) {
        for (Id call = steps->first_call[step]; call < steps->first_call[step + 1]; call++) {
            waits += activity_request(activity, call)->blocks;
            if (activity_request(activity, call)->kind == CALL_LAUNCH)
                times[step] +=
                    activity_call(activity, call).end - activity_call(activity, call).start;
        }
    }
    /* Timing in windows changes the pace of calls, and comes only in a long loop. */
    if (waits > 1 || activity->calls_inferred || activity->by_calls)
        return;
    g_autoptr(Patterns) patterns = diagnosis_add_series(diagnosis, "launch calls", times);
    FOR_ROWS (Pattern, pattern, patterns->patterns) {
        g_auto(Profile) fast = {0};
        g_auto(Profile) slow = {0};
        profiles_build(activity, steps, pattern->sides, &fast, &slow);
        if (fast.steps < LEAST_MISLED * steps->count)
            continue;
        slow.waits = 0;
        Contrast contrast = diagnosis_contrast(diagnosis, steps, pattern->sides, &fast, &slow);
        contrast.left[ACCOUNT_LAUNCH_CALLS] = MORE(&contrast, call_time[CALL_LAUNCH]);
        g_autoptr(GPtrArray) evidence = g_ptr_array_new_with_free_func(g_free);
        Claim claim = {.evidence = evidence};
        if (queue_full->explains(&contrast, &claim) != ANSWER_YES)
            continue;
        claim_evidence(&claim, "the GPU takes %s a step before and %s after",
                       units_time(fast.wall).text, units_time(slow.wall).text);
        Finding *finding = finding_new();
        finding->subject_kind = "series";
        finding->subject = g_strdup("launch calls");
        finding->cause = queue_full;
        finding->certainty = CERTAINTY_OBSERVED;
        finding->slow_steps = slow.steps;
        finding->evidence = g_ptr_array_ref(evidence);
        finding->ruled_out = g_ptr_array_new();
        diagnosis_describe(diagnosis, finding, pattern, times);
        diagnosis_add(diagnosis, finding);
        return;
    }
}
