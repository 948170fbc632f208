#include "analysis/diagnosis.h"

/* Only a hostile recording has more. */
#define MOST_LIMITS 1000

void limits_add(Report *report, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *sentence = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (report->limits->len < MOST_LIMITS &&
        !g_ptr_array_find_with_equal_func(report->limits, sentence, g_str_equal, NULL))
        g_ptr_array_add(report->limits, g_steal_pointer(&sentence));
}

const char *limits_how_to_time(const Activity *activity)
{
    return activity->imported ? "record it with `gpuwhy run`" : "record at the default depth";
}

static void add_drops(Report *report)
{
    int64_t events = 0, ops = 0;
    for (Id process = 0; process < report->trace->processes->len; process++) {
        events += MAX(0, trace_number(report->trace, SCOPE_PROCESS, process, FACT_DROPPED));
        ops += MAX(0, trace_number(report->trace, SCOPE_PROCESS, process, FACT_DROPPED_OPS));
    }
    if (events > 0)
        limits_add(report,
                   "%" G_GINT64_FORMAT " records were dropped because gpuwhy fell behind, so "
                   "counts are low; leave it a free core.",
                   events);
    if (ops > 0)
        limits_add(report,
                   "CUPTI dropped %" G_GINT64_FORMAT
                   " GPU operations or did not see them end, so counts are low; have the program "
                   "wait for the GPU before it exits.",
                   ops);
}

static void add_pauses(Report *report)
{
    const Trace *trace = report->trace;
    if (!requests_have_pauses(trace->requests))
        return;
    g_autofree gboolean *yielded = g_new(gboolean, trace->processes->len + 1);
    for (Id process = 0; process < trace->processes->len; process++)
        yielded[process] = timing_was_yielded(trace, SCOPE_PROCESS, process);
    double ops[2] = {0};
    for (size_t index = 0; index < trace->calls->len; index++) {
        Call call = call_at(trace->calls, index);
        const Request *request = trace_request(trace, &call);
        if (request->kind <= CALL_GRAPH_LAUNCH &&
            !yielded[ROW(Thread, trace->threads, call.thread)->process])
            ops[request->untimed] += request_ops(request);
    }
    if (ops[TRUE] > 0)
        limits_add(report,
                   LIMIT_WINDOWS "%s of them. Every step and launch is counted, but kernel time is "
                                 "an estimate; gpuwhy run --complete times them all.",
                   units_share(ops[FALSE] / (ops[FALSE] + ops[TRUE])).text);
}

void limits_add_recorded(Report *report)
{
    const Trace *trace = report->trace;
    FOR_ROWS (Fact, fact, trace->facts) {
        const char *key = trace_text(trace, fact->key), *value = trace_text(trace, fact->value);
        if (g_str_has_prefix(key, FACT_LIMIT))
            limits_add(report, "%s", value);
        else if (g_str_equal(key, FACT_PROFILER) &&
                 timing_was_yielded(trace, fact->scope, fact->owner))
            limits_add(report,
                       "gpuwhy yielded CUPTI to %s and carried on at calls depth, so kernels were "
                       "not timed; run without that tool to time them.",
                       value);
        else if (g_str_equal(key, FACT_NO_COUNTERS))
            limits_add(
                report,
                "Hardware counters were not read (%s); they would tell slower code paths, stalls, "
                "cold caches and host memory reads apart, and need "
                "NVreg_RestrictProfilingToAdminUsers=0 or root, and no DCGM or Nsight on them.",
                value);
    }
    add_pauses(report);
    add_drops(report);
}
