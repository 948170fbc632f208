#include "analysis/diagnosis.h"

#include "base/demangle.h"

/* Enough to place a median. */
#define MEDIAN_SAMPLES 1001

static int compare_doubles(gconstpointer a, gconstpointer b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median_of(const double *values, size_t count)
{
    g_autoptr(GArray) sample = g_array_new(FALSE, FALSE, sizeof(double));
    for (size_t i = 0; i < count; i += (count / MEDIAN_SAMPLES) | 1)
        if (values[i] > 0)
            g_array_append_val(sample, values[i]);
    g_array_sort(sample, compare_doubles);
    return sample->len ? *ROW(double, sample, sample->len / 2) : NAN;
}

static int64_t pid_of(const Activity *activity)
{
    return activity->process == NO_ID
               ? MISSING
               : ROW(Process, activity->trace->processes, activity->process)->pid;
}

Patterns *diagnosis_add_series(Diagnosis *diagnosis, const char *name, double *values)
{
    const Steps *steps = diagnosis->steps;
    for (size_t step = 0; step < steps->startup; step++)
        values[step] = NAN;
    Patterns *patterns = patterns_find(values, steps->count, diagnosis->min_effect);
    Series *series = g_new(Series, 1);
    *series = (Series){
        .name = diagnosis->is_main
                    ? g_strdup(name)
                    : g_strdup_printf("%s (process %d)", name, (int)pid_of(diagnosis->activity)),
        .count = steps->count,
        .median = median_of(values, steps->count),
        .settles_at = patterns->settled < steps->count ? (int64_t)patterns->settled : MISSING,
        .changes = g_array_ref(patterns->changes),
        .spikes = g_array_ref(patterns->spikes),
    };
    g_ptr_array_add(diagnosis->report->series, series);
    if (steps->count - steps->startup >= PATTERNS_MIN_VALUES)
        diagnosis->report->verdict = MAX(diagnosis->report->verdict, VERDICT_STEADY);
    return patterns;
}

Contrast diagnosis_contrast(const Diagnosis *diagnosis, const Steps *steps, const uint8_t *sides,
                            const Profile *fast, const Profile *slow)
{
    const Activity *activity = diagnosis->activity;
    return (Contrast){slow->activity == activity->by_calls ? slow->activity : activity,
                      diagnosis->peers,
                      steps,
                      sides,
                      fast,
                      slow,
                      .kernel = NO_ID};
}

void diagnosis_forget_pattern(Diagnosis *diagnosis)
{
    if (!diagnosis->last_sides)
        return;
    g_clear_pointer(&diagnosis->last_sides, g_free);
    profile_clear(&diagnosis->last_fast);
    profile_clear(&diagnosis->last_slow);
}

/* Kernels often change in the same steps as each other and as the step does, and each profile is a
 * pass over the whole trace. */
Contrast diagnosis_contrast_pattern(Diagnosis *diagnosis, const Pattern *pattern)
{
    const Steps *steps = diagnosis->steps;
    if (!diagnosis->last_sides ||
        memcmp(diagnosis->last_sides, pattern->sides, steps->count) != 0) {
        diagnosis_forget_pattern(diagnosis);
        diagnosis->last_sides = g_memdup2(pattern->sides, steps->count);
        profiles_build(diagnosis->activity, steps, pattern->sides, &diagnosis->last_fast,
                       &diagnosis->last_slow);
    }
    Contrast contrast = diagnosis_contrast(diagnosis, steps, pattern->sides, &diagnosis->last_fast,
                                           &diagnosis->last_slow);
    contrast.pattern = pattern->kind;
    return contrast;
}

void diagnosis_describe(const Diagnosis *diagnosis, Finding *finding, const Pattern *pattern,
                        const double *values)
{
    static const char *const names[] = {
        [PATTERN_WARMUP] = "warmup", [PATTERN_DRIFT] = "drift",       [PATTERN_SHIFT] = "shift",
        [PATTERN_SPIKES] = "spikes", [PATTERN_PERIODIC] = "periodic", [PATTERN_MODES] = "modes"};
    finding->pattern = names[pattern->kind];
    finding->at = pattern->at;
    finding->period = pattern->period ? pattern->period : MISSING;
    finding->fast = pattern->fast;
    finding->slow = pattern->slow;
    finding->sides = g_memdup2(pattern->sides, diagnosis->steps->count);

    size_t first = diagnosis->steps->startup, count = diagnosis->steps->count - first, step = first;
    while (pattern->sides[step] == SIDE_NEITHER)
        step++;
    finding->ends_slow = pattern->sides[step] == SIDE_FAST;
    finding->spark_points = MIN(count, SPARK_POINTS);
    for (size_t point = 0; point < finding->spark_points; point++) {
        size_t from = first + point * count / finding->spark_points,
               to = first + (point + 1) * count / finding->spark_points;
        double peak = NAN;
        for (step = from; step < to; step++)
            peak = fmax(peak, values[step]);
        finding->spark[point] =
            pattern->kind >= PATTERN_SPIKES ? peak : median_of(values + from, to - from);
    }
}

void diagnosis_name_kernel(const Diagnosis *diagnosis, Finding *finding, Id kernel)
{
    const char *symbol = trace_text(diagnosis->activity->trace, kernel);
    finding->subject_kind = "kernel";
    finding->kernel = kernel;
    finding->subject = demangle_short(symbol);
    finding->full_name = demangle_full(symbol);
}

char *settling_command(const Trace *trace)
{
    const char *settled_by = trace_fact(trace, SCOPE_RUN, 0, FACT_SETTLED_BY),
               *command = trace_fact(trace, SCOPE_RUN, 0, FACT_COMMAND);
    return settled_by ? g_strdup(settled_by)
                      : g_strconcat("gpuwhy run -- ", command ? command : "COMMAND", NULL);
}

static char *next_command(const Activity *activity, const Finding *finding)
{
    const Trace *trace = activity->trace;
    if (trace_fact(trace, SCOPE_RUN, 0, FACT_FORMAT))
        return settling_command(trace);
    const char *command = trace_fact(trace, SCOPE_RUN, 0, FACT_COMMAND);
    if (finding->untimed && finding->certainty != CERTAINTY_OBSERVED && command)
        return g_strdup_printf("gpuwhy run --complete -- %s", command);
    if (activity->timed || finding->certainty == CERTAINTY_OBSERVED || !command)
        return g_strdup_printf("gpuwhy causes %s", finding->cause->id);
    /* The same command would yield CUPTI again. */
    const char *profiler = trace_fact(trace, SCOPE_PROCESS, activity->process, FACT_PROFILER);
    return profiler ? g_strdup_printf("gpuwhy run -- COMMAND, without %s", profiler)
                    : g_strdup_printf("gpuwhy run --depth kernels -- %s", command);
}

void diagnosis_add(Diagnosis *diagnosis, Finding *finding)
{
    if (!finding->subject)
        finding->subject = g_strdup(finding->subject_kind);
    finding->pid = diagnosis->peers->len > 1 ? pid_of(diagnosis->activity) : MISSING;
    finding->share = fmin(1, finding->lost / diagnosis->time);
    finding->next = next_command(diagnosis->activity, finding);
    g_ptr_array_add(diagnosis->findings, finding);
    g_ptr_array_add(diagnosis->report->findings, finding);
}

gboolean diagnosis_has_cause(const Diagnosis *diagnosis, const Cause *cause)
{
    for (size_t i = 0; i < diagnosis->findings->len; i++)
        if (((const Finding *)diagnosis->findings->pdata[i])->cause == cause)
            return TRUE;
    return FALSE;
}
