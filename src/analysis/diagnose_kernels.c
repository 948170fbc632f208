/* Why a kernel's own time varies, where the steps do not already show it. */
#include "analysis/diagnosis.h"
#include "analysis/kernel_times.h"
#include "base/demangle.h"

#define LEAST_SHARE_OF_KERNEL_TIME 0.01
/* Each costs a pass over the whole trace. */
#define MAX_CONTRASTS 6
/* Short kernels' times move by this much with the pace of launches. */
#define LEAST_CHANGE MICROSECOND
#define LEAST_COMPANY 0.1

typedef struct {
    Diagnosis *diagnosis;
    double explained; /* kernel time that findings about steps account for */
    double all_time;
    int contrasts;
} Search;

static double loss_of(const Pattern *pattern, const double *times, size_t count)
{
    double sums[3] = {0}, counts[3] = {0};
    for (size_t step = 0; step < count; step++) {
        sums[pattern->sides[step]] += times[step];
        counts[pattern->sides[step]]++;
    }
    return sums[SIDE_SLOW] - counts[SIDE_SLOW] * sums[SIDE_FAST] / counts[SIDE_FAST];
}

/* Launches that overlap share their time, so they lose no more than the GPU is busy for longer. */
static void keep_to_wall_time(Finding *finding, const Contrast *contrast)
{
    if (contrast->slow->kernels[contrast->kernel].company < LEAST_COMPANY)
        return;
    double busier =
        MORE(contrast, accounts[ACCOUNT_KERNELS]) + MORE(contrast, accounts[ACCOUNT_MIGRATION]);
    finding_scale_loss(finding, CLAMP(busier / contrast->extra, 0, 1));
}

/* Where timing was in windows, their steps stand for those between. */
static void extend_to_pauses(Finding *finding, const Steps *steps)
{
    size_t opening = steps_opening(steps), timed = 0, slow_later = 0;
    for (size_t step = opening; step < steps->count; step++) {
        timed += steps_is_timed(steps, step);
        slow_later += finding->sides[step] == SIDE_SLOW;
    }
    if (slow_later == 0)
        return;
    size_t unseen = slow_later * (steps->count - opening - timed) / timed;
    finding_scale_loss(finding, 1 + (double)unseen / finding->slow_steps);
    finding->slow_steps += unseen;
}

/* The search for patterns stretches a period over the values that are missing. */
static void unstretch_period(Finding *finding, const Steps *steps)
{
    size_t first = steps->count, last = 0, timed = 0;
    for (size_t step = steps->startup; step < steps->count; step++) {
        if (steps_is_timed(steps, step)) {
            first = MIN(first, step);
            last = step;
            timed++;
        }
    }
    if (finding->period > 0 && last > first)
        finding->period = lround((double)finding->period * (timed - 1) / (last - first));
}

static void explain_pattern(Search *search, Id kernel, const Pattern *pattern, const double *times)
{
    Diagnosis *diagnosis = search->diagnosis;
    Contrast contrast = diagnosis_contrast_pattern(diagnosis, pattern);
    contrast.kernel = kernel;
    contrast.of_kernel = TRUE;
    /* If the step lengthens with the kernel, and that was reported, this is the same thing. */
    double gained = MORE(&contrast, kernels[kernel].time);
    if (MORE(&contrast, accounts[ACCOUNT_KERNELS]) + MORE(&contrast, accounts[ACCOUNT_MIGRATION]) >=
            gained / 2 / (1 + contrast.slow->all_kernels.company) &&
        search->explained >=
            gained * contrast.slow->steps / 2 / (1 + contrast.slow->all_kernels.company))
        return;
    g_autoptr(GArray) kernels = g_array_new(FALSE, FALSE, sizeof(Id));
    g_autoptr(GPtrArray) findings = blame_contrast(&contrast, diagnosis->min_effect, kernels);
    for (size_t i = 0; i < findings->len; i++) {
        Finding *finding = findings->pdata[i];
        diagnosis_describe(diagnosis, finding, pattern, times);
        diagnosis_name_kernel(diagnosis, finding, kernel);
        finding->of_kernel = TRUE;
        keep_to_wall_time(finding, &contrast);
        extend_to_pauses(finding, diagnosis->steps);
        unstretch_period(finding, diagnosis->steps);
        diagnosis_add(diagnosis, finding);
    }
}

static void search_kernel(Search *search, Id kernel, double total_time)
{
    Diagnosis *diagnosis = search->diagnosis;
    size_t count = diagnosis->steps->count;
    g_autofree double *times = kernel_times_by_step(diagnosis->activity, diagnosis->steps, kernel);
    g_autofree char *name = demangle_short(trace_text(diagnosis->activity->trace, kernel));
    g_autoptr(Patterns) patterns = diagnosis_add_series(diagnosis, name, times);
    double sum = 0;
    for (size_t step = 0; step < count; step++)
        sum += isnan(times[step]) ? 0 : times[step];
    FOR_ROWS (Pattern, pattern, patterns->patterns) {
        double lost = loss_of(pattern, times, count) / sum * total_time;
        if (pattern->slow - pattern->fast >= LEAST_CHANGE &&
            lost >= diagnosis->min_effect / 4 * search->all_time &&
            search->contrasts++ < MAX_CONTRASTS)
            explain_pattern(search, kernel, pattern, times);
    }
}

static int larger_first(gconstpointer a, gconstpointer b, gpointer times)
{
    double first = ((double *)times)[*(const Id *)a], second = ((double *)times)[*(const Id *)b];
    return (first < second) - (first > second);
}

void diagnose_kernels(Diagnosis *diagnosis)
{
    const Steps *steps = diagnosis->steps;
    Search search = {.diagnosis = diagnosis};
    for (size_t i = 0; i < diagnosis->findings->len; i++) {
        const Finding *finding = diagnosis->findings->pdata[i];
        search.explained +=
            MAX(0, finding->ledger[ACCOUNT_KERNELS] + finding->ledger[ACCOUNT_MIGRATION] +
                       /* In untimed steps, that is where kernel time shows. */
                       (finding->untimed ? finding->ledger[ACCOUNT_GPU_WAIT] : 0));
    }
    g_autofree double *totals = kernel_times_total(diagnosis->activity, steps, &search.all_time);
    g_autoptr(GArray) kernels = g_array_new(FALSE, FALSE, sizeof(Id));
    for (Id name = 0; name < diagnosis->activity->trace->texts->len; name++)
        if (totals[name] > LEAST_SHARE_OF_KERNEL_TIME * search.all_time)
            g_array_append_val(kernels, name);
    g_array_sort_with_data(kernels, larger_first, totals);
    FOR_ROWS (Id, kernel, kernels)
        search_kernel(&search, *kernel, totals[*kernel]);
}
