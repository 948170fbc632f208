#include "analysis/ranks/job.h"
#include "analysis/result.h"
#include "analysis/sources.h"

Finding *finding_new(void)
{
    Finding *finding = g_new(Finding, 1);
    *finding =
        (Finding){.kernel = NO_ID, .at = MISSING, .period = MISSING, .fast = NAN, .slow = NAN};
    return finding;
}

void finding_scale_loss(Finding *finding, double factor)
{
    double accounts[ACCOUNT_COUNT];
    for (Account account = 0; account < ACCOUNT_COUNT; account++)
        accounts[account] = finding->ledger[account];
    finding->lost = ledger_round(accounts, factor, finding->ledger);
}

void finding_free(Finding *finding)
{
    g_free(finding->subject);
    g_free(finding->full_name);
    g_free(finding->next);
    g_free(finding->sides);
    g_ptr_array_unref(finding->evidence);
    g_ptr_array_unref(finding->ruled_out);
    g_free(finding);
}

Series *series_new(const char *name, size_t count, double median)
{
    Series *series = g_new(Series, 1);
    *series = (Series){g_strdup(name),
                       count,
                       median,
                       MISSING,
                       g_array_new(FALSE, FALSE, sizeof(size_t)),
                       g_array_new(FALSE, FALSE, sizeof(size_t))};
    return series;
}

static void series_free(gpointer data)
{
    Series *series = data;
    g_free(series->name);
    g_array_unref(series->changes);
    g_array_unref(series->spikes);
    g_free(series);
}

static int most_lost_first(gconstpointer a, gconstpointer b)
{
    const Finding *first = *(Finding *const *)a, *second = *(Finding *const *)b;
    if (first->lost != second->lost)
        return first->lost < second->lost ? 1 : -1;
    return (first->share < second->share) - (first->share > second->share);
}

static Report *report_begin(const Trace *trace)
{
    Report *report = g_new(Report, 1);
    *report = (Report){.trace = trace,
                       .startup.time = MISSING,
                       .series = g_ptr_array_new_with_free_func(series_free),
                       .findings = g_ptr_array_new_with_free_func((GDestroyNotify)finding_free),
                       .limits = g_ptr_array_new_with_free_func(g_free),
                       .experiments = g_ptr_array_new_with_free_func((GDestroyNotify)result_free)};
    return report;
}

static const char *gpu_of(const Trace *trace, const Activity *activity)
{
    return trace_fact(trace, SCOPE_DEVICE, activity ? activity->device : 0, FACT_NAME);
}

Report *report_of_job(Job *job, TraceSource *source, gpointer data, double min_effect)
{
    Report *report = report_begin(source(job->typical->input, data));
    report->job = job;
    /* This comes first, as it adds other ranks' texts to the trace. */
    job_add_causes(report, source, data, min_effect);
    g_autoptr(GPtrArray) activities = activities_new(report->trace);
    report->gpu = gpu_of(report->trace, rank_activity(job->typical, activities));
    job_add_typical(report, activities, min_effect);
    g_ptr_array_sort(report->findings, most_lost_first);
    if (report->verdict == VERDICT_NOT_ENOUGH_DATA)
        limits_explain_silence(report, activities);
    return report;
}

static void add_processes(Report *report, const GPtrArray *activities, double min_effect)
{
    report->job = job_of_activities(activities, min_effect);
    if (report->job) {
        job_add_causes(report, NULL, NULL, min_effect);
        job_add_typical(report, activities, min_effect);
    }
    for (size_t i = 0; i < activities->len; i++) {
        const Activity *activity = activities->pdata[i];
        g_autoptr(GPtrArray) findings = g_ptr_array_new();
        if (!report->job || !job_has_process(report->job, activity->process))
            diagnose_process(&(Diagnosis){report, activity, activities, .min_effect = min_effect,
                                          .findings = findings});
    }
    if (!report->job && activities->len > 0)
        limits_add_lone_rank(report, activities->pdata[0]);
}

Report *report_new(const Trace *trace, double min_effect)
{
    Report *report = report_begin(trace);
    limits_add_recorded(report);
    g_autoptr(GPtrArray) activities = activities_new(trace);
    report->gpu = gpu_of(trace, activities->len ? activities->pdata[0] : NULL);

    Content content = trace_content(trace);
    if (content == CONTENT_EVENTS)
        add_processes(report, activities, min_effect);
    report_count_kernels(report, activities);
    if (content == CONTENT_LISTS)
        report_add_lists(report, min_effect);
    if (content == CONTENT_READINGS)
        report_add_devices(report, min_effect);
    if (trace->totals->len > 0)
        report_add_summary(report, min_effect);
    if (trace_has_pasted_runs(trace))
        report_add_pasted_runs(report, min_effect);
    g_ptr_array_sort(report->findings, most_lost_first);
    if (report->verdict == VERDICT_NOT_ENOUGH_DATA &&
        (content == CONTENT_EVENTS || !trace_is_imported(trace))) {
        limits_explain_silence(report, activities);
    } else if (content == CONTENT_SUMMARY && report->findings->len == 0) {
        g_autofree char *command = settling_command(trace);
        limits_add(report, "Set it against another with gpuwhy compare, or: %s", command);
    }
    return report;
}

void report_free(Report *report)
{
    g_ptr_array_unref(report->series);
    g_ptr_array_unref(report->findings);
    g_ptr_array_unref(report->limits);
    g_ptr_array_unref(report->experiments);
    g_clear_pointer(&report->job, job_free);
    g_free(report);
}
