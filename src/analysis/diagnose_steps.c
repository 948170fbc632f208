/* Why some steps take longer than others. */
#include "analysis/diagnosis.h"
#include "analysis/evidence.h"
#include "analysis/kernel_times.h"

/* One kernel is the subject if it has this share of a finding's loss. */
#define MOSTLY_ONE_KERNEL 0.7
/* A shared or virtual CPU's own speed moves by a third from one moment to the next, whatever the
 * program does. That is a finding only from this multiple of the least effect: 50% by default. */
#define HOST_NOISE_EFFECTS 25
/* What timing costs is known to no better than this share of it. */
#define TIMING_ERROR 1.0

/* The pattern's levels, in the kernel's own time: the kernel rises as the step does. */
static void describe_kernel(const Diagnosis *diagnosis, const Contrast *contrast,
                            const Pattern *pattern, Id kernel, Finding *finding)
{
    const KernelUse *fast = &contrast->fast->kernels[kernel],
                    *slow = &contrast->slow->kernels[kernel];
    Pattern own = *pattern;
    own.fast = fast->time / fast->launches;
    own.slow = own.fast + (slow->time / slow->launches - own.fast) *
                              (pattern->slow - pattern->fast) / contrast->extra;
    g_autofree double *times = kernel_times_by_step(diagnosis->activity, diagnosis->steps, kernel);
    diagnosis_describe(diagnosis, finding, &own, times);
    diagnosis_name_kernel(diagnosis, finding, kernel);
}

static gboolean is_about(const Contrast *contrast, const Finding *finding, Id kernel)
{
    return kernel != NO_ID && contrast->fast->kernels[kernel].launches > 0 &&
           MORE(contrast, kernels[kernel].time) * contrast->slow->steps >=
               MOSTLY_ONE_KERNEL * finding->lost;
}

static gboolean is_host_noise(const Diagnosis *diagnosis, const Contrast *contrast,
                              const Finding *first)
{
    double slowdown = TIMES(contrast, wall);
    return first->cause == cause_find("host") &&
           slowdown - 1 < HOST_NOISE_EFFECTS * diagnosis->min_effect &&
           /* Timing slows launch calls too, so they tell nothing if it is on one side. */
           (evidence_cpu_slowdown(contrast) - 1 > (slowdown - 1) / 2 ||
            contrast->slow->mixes_timing);
}

/* Steps that now and then run other kernels besides, as an evaluation pass does, are not the same
 * code at another speed. */
static gboolean is_other_work(const Contrast *contrast, const Finding *first)
{
    if (!contrast->activity->timed)
        return contrast->pattern == PATTERN_PERIODIC && cause_is_family(first->cause) &&
               TIMES(contrast, calls[CALL_LAUNCH]) > 1.2;
    double new_launches = 0;
    for (Id name = 0; name < contrast->activity->trace->texts->len; name++)
        if (contrast->fast->kernels[name].launches == 0)
            new_launches += contrast->slow->kernels[name].launches;
    return (contrast->pattern == PATTERN_PERIODIC || contrast->pattern == PATTERN_SPIKES) &&
           new_launches >= 1 && MORE(contrast, all_kernels.launches) >= 1 &&
           (first->cause == cause_find("kernel") ||
            (TIMES(contrast, all_kernels.launches) > sqrt(TIMES(contrast, wall)) &&
             (cause_is_family(first->cause) || first->cause == cause_find("host/compute"))));
}

/* Says so in the report where a pattern is no finding. */
static gboolean dismiss(Diagnosis *diagnosis, const Contrast *contrast, const Finding *first)
{
    if (is_host_noise(diagnosis, contrast, first))
        diagnosis->host_noise = fmax(diagnosis->host_noise, TIMES(contrast, wall));
    else if (!contrast->activity->timed && contrast->fast->waits == 0 &&
             contrast->slow->waits > 0 && contrast->pattern >= PATTERN_SPIKES &&
             cause_is_family(first->cause))
        limits_add(diagnosis->report,
                   "Only some steps wait for the GPU, and they pay for the "
                   "others; %s to compare them.",
                   limits_how_to_time(contrast->activity));
    else if (is_other_work(contrast, first))
        limits_add(diagnosis->report,
                   "%zu steps also run other kernels and take %s longer; that is more work, and is "
                   "not counted as lost.",
                   contrast->slow->steps, units_time(contrast->extra).text);
    else
        return FALSE;
    return TRUE;
}

static size_t count_slow(const Pattern *pattern, const Pattern *fast_in, size_t steps)
{
    size_t count = 0;
    for (size_t step = 0; step < steps; step++)
        count +=
            pattern->sides[step] == SIDE_SLOW && (!fast_in || fast_in->sides[step] == SIDE_FAST);
    return count;
}

/* A shift's slow side ends where the next shift rises from it, but its cost goes on. */
static size_t steps_that_pay(const Patterns *all, const Pattern *pattern, size_t steps)
{
    size_t own = count_slow(pattern, NULL, steps);
    FOR_ROWS (Pattern, next, all->patterns)
        if (pattern->kind == PATTERN_SHIFT && next->kind == PATTERN_SHIFT &&
            next->slow > pattern->slow && 2 * count_slow(pattern, next, steps) > own)
            return own + steps_that_pay(all, next, steps);
    return own;
}

static void charge_steps(Finding *finding, const Contrast *contrast, size_t steps)
{
    /* A sample gives the shares, and all steps the sum. */
    double truer = contrast->slow->sampled_steps ? MORE(contrast, bare_wall) / contrast->extra : 1;
    finding_scale_loss(finding, truer * steps / finding->slow_steps);
    finding->slow_steps = steps;
}

/* Neither timed nor untimed steps show it among themselves, and an error in timing's cost would. */
static gboolean may_be_timing(const Contrast *contrast)
{
    double cost = MORE(contrast, wall) - MORE(contrast, bare_wall);
    return contrast->slow->mixes_timing && MORE(contrast, bare_wall) < TIMING_ERROR * fabs(cost);
}

static void forget_change(GArray *changes, int64_t at)
{
    for (size_t i = changes->len; i-- > 0;)
        if ((int64_t)*ROW(size_t, changes, i) == at)
            g_array_remove_index(changes, i);
}

static void explain_pattern(Diagnosis *diagnosis, const Patterns *all, const Pattern *pattern,
                            const double *times)
{
    size_t paying = steps_that_pay(all, pattern, diagnosis->steps->count);
    Contrast contrast = diagnosis_contrast_pattern(diagnosis, pattern);
    if (may_be_timing(&contrast)) {
        forget_change(all->changes, pattern->at);
        limits_add(diagnosis->report,
                   "Timed and untimed steps may differ by more than timing costs; record with "
                   "--complete, or at --depth calls, to tell.");
        return;
    }
    g_autoptr(GArray) kernels = g_array_new(FALSE, FALSE, sizeof(Id));
    g_autoptr(GPtrArray) findings = blame_contrast(&contrast, diagnosis->min_effect, kernels);
    if (findings->len > 0 && dismiss(diagnosis, &contrast, findings->pdata[0])) {
        g_ptr_array_set_free_func(findings, (GDestroyNotify)finding_free);
        return;
    }
    for (size_t i = 0; i < findings->len; i++) {
        Finding *finding = findings->pdata[i];
        finding->subject_kind = "step";
        if (is_about(&contrast, finding, *ROW(Id, kernels, i)))
            describe_kernel(diagnosis, &contrast, pattern, *ROW(Id, kernels, i), finding);
        else
            diagnosis_describe(diagnosis, finding, pattern, times);
        /* Launches that block show the GPU's pace at last; the GPU is no slower for it. */
        charge_steps(finding, &contrast,
                     finding->cause == cause_find("driver/queue-full") ? 0 : paying);
        diagnosis_add(diagnosis, finding);
    }
}

void diagnose_steps(Diagnosis *diagnosis)
{
    const Steps *steps = diagnosis->steps;
    g_autofree double *times = g_new(double, steps->count + 1);
    for (size_t step = 0; step < steps->count; step++)
        times[step] = steps_time(steps, step);
    g_autoptr(Patterns) patterns = diagnosis_add_series(diagnosis, "step", times);
    FOR_ROWS (Pattern, pattern, patterns->patterns)
        explain_pattern(diagnosis, patterns, pattern, times);
    if (diagnosis->host_noise > 0)
        limits_add(diagnosis->report,
                   "Some steps are %s slower because the CPU itself was, even in unchanged launch "
                   "calls; that is taken as this machine's noise, unless --min-effect is lower.",
                   units_ratio(diagnosis->host_noise).text);
}
