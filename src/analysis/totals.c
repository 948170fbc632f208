#include "analysis/report.h"

/* A kernel's launches, or under no name those of all graphs' kernels. */
typedef struct {
    double timed[2], time[2]; /* before the first pause, and after it */
    double untimed;
} Launches;

typedef struct {
    const Activity *activity;
    const uint8_t *kept;
    int64_t from, to;
    Launches *by_name; /* NULL unless timing was in windows */
    int64_t first_pause;
    int64_t kernels, time;
    double overlap; /* timed kernels' time, over the time for which any of them ran */
    gboolean counted, timed;
} Count;

static void count_ops(Count *count)
{
    const Activity *activity = count->activity;
    double summed = 1, busy = 1;
    int64_t busy_until = 0;
    for (size_t index = 0; index < activity->ops->len; index++) {
        Op op = op_at(activity->ops, index);
        const Work *work = trace_work(activity->trace, &op);
        if (work->kind != WORK_KERNEL)
            continue;
        gboolean inside = op.start >= count->from && op.start < count->to;
        if (count->by_name) {
            Launches *launches = &count->by_name[work->in_graph ? 0 : work->name];
            launches->timed[inside && op.start > count->first_pause]++;
            launches->time[inside && op.start > count->first_pause] += op.end - op.start;
            summed += op.end - op.start;
            busy += MAX(op.end, busy_until) - MAX(op.start, busy_until);
            busy_until = MAX(busy_until, op.end);
        }
        if (inside && count->kept[work->name]) {
            count->kernels++;
            count->time += MIN(op.end - op.start, INT64_MAX - count->time);
        }
    }
    count->overlap = summed / busy;
}

/* Launches whose kernels have no device times. */
static void count_calls(Count *count)
{
    const Activity *activity = count->activity;
    gboolean all_kept = focus_keeps_kernel(activity->trace, NO_ID);
    size_t end = packed_first_from(activity->calls, count->to);
    for (size_t call = packed_first_from(activity->calls, count->from); call < end; call++) {
        const Request *request = activity_request(activity, call);
        gboolean is_graph = request->kind == CALL_GRAPH_LAUNCH;
        if (request->kind > CALL_GRAPH_LAUNCH || (activity->timed && !request->untimed) ||
            !(is_graph || count->kept[request->kernel]))
            continue;
        int64_t kernels = is_graph ? CLAMP(request->amount, MISSING, INT32_MAX) : 1;
        count->counted &= !is_graph || (kernels != MISSING && all_kept);
        count->timed &= activity->timed && count->counted;
        count->kernels += kernels;
        count->first_pause = MIN(count->first_pause, activity_call(activity, call).start);
        if (count->by_name)
            count->by_name[request->kernel].untimed += kernels;
    }
}

/* Each took as long as its like did in the windows, or failing that at other times; but a slow
 * spell in a window cannot stand for more time than there was. */
static void estimate_untimed(Count *count, int64_t measured)
{
    const Activity *activity = count->activity;
    double time = 0;
    for (Id name = 0; name < activity->trace->texts->len; name++) {
        const Launches *launches = &count->by_name[name];
        gboolean later = launches->timed[TRUE] > 0;
        if (launches->untimed <= 0)
            continue;
        count->timed &= launches->timed[later] > 0;
        time += launches->untimed * launches->time[later] / launches->timed[later];
    }
    double span = (double)MIN(count->to, activity_call(activity, activity->calls->len - 1).end) -
                  MAX(count->from, activity_call(activity, 0).start);
    time = fmax(0, fmin(time, span * count->overlap - measured));
    count->time += MIN(llround(fmin(time, 0x1p62)), INT64_MAX - count->time);
}

void activities_count_kernels(const GPtrArray *activities, int64_t *kernels, int64_t *total_time)
{
    Count count = {.counted = activities->len > 0, .timed = activities->len > 0};
    for (size_t i = 0; i < activities->len; i++) {
        const Activity *activity = count.activity = activities->pdata[i];
        g_autofree uint8_t *kept = focus_mark_kernels(activity->trace);
        g_autofree Launches *by_name =
            activity->by_calls ? g_new0(Launches, activity->trace->texts->len) : NULL;
        count.kept = kept;
        count.by_name = by_name;
        count.first_pause = INT64_MAX;
        focus_window(activity->trace, &count.from, &count.to);
        if (by_name || !(activity->timed || activity->imported))
            count_calls(&count);
        int64_t of_others = count.time;
        count_ops(&count);
        if (by_name)
            estimate_untimed(&count, count.time - of_others);
    }
    *kernels = count.counted ? count.kernels : MISSING;
    *total_time = count.timed ? count.time : MISSING;
}

void report_count_kernels(Report *report, const GPtrArray *activities)
{
    const Trace *trace = report->trace;
    activities_count_kernels(activities, &report->kernels, &report->kernel_time);
    /* A timeline that holds only the host's events. */
    if (activities->len == 0 && trace_fact(trace, SCOPE_RUN, 0, FACT_EXACT_LAUNCHES) &&
        trace->timings->len == 0)
        report->kernels = report->kernel_time = 0;
}
