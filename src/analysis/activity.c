#include "analysis/activity.h"

#include "base/parallel.h"

/* About half of the launches that a queue holds. */
#define DEEP_QUEUE 500

static Activity *activity_new(const Trace *trace, Id process)
{
    Activity *activity = g_new0(Activity, 1);
    *activity = (Activity){.trace = trace,
                           .process = process,
                           .device = NO_ID,
                           .calls = packed_new(),
                           .requests = g_array_ref(trace->requests),
                           .imported = trace_fact(trace, SCOPE_RUN, 0, FACT_FORMAT) != NULL,
                           .timed_until = MISSING,
                           .spans = g_array_new(FALSE, FALSE, sizeof(Span)),
                           .ops = packed_new()};
    return activity;
}

/* For each device, the sum of its readings of utilisation. */
static double *sum_utilisation(const Trace *trace)
{
    double *sums = g_new0(double, trace->devices->len + 1);
    FOR_ROWS (Reading, reading, trace->readings)
        if (reading->metric == METRIC_GPU_PERCENT && reading->owner < trace->devices->len)
            sums[reading->owner] += reading->value;
    return sums;
}

/* Without device times, the GPU that was busiest at all is the best guess. */
static Id busiest_device(const Activity *activity, const double *utilisation)
{
    const Trace *trace = activity->trace;
    if (trace->devices->len < 2)
        return trace->devices->len ? 0 : NO_ID;
    g_autofree double *use = g_memdup2(utilisation, trace->devices->len * sizeof *use);
    for (size_t index = 0; index < activity->ops->len; index++) {
        Op op = op_at(activity->ops, index);
        use[ROW(Queue, trace->queues, op.queue)->device] += 1.0 + (op.end - op.start);
    }
    Id busiest = 0;
    for (Id device = 1; device < trace->devices->len; device++)
        if (use[device] > use[busiest])
            busiest = device;
    return busiest;
}

static void index_kernels(Activity *activity)
{
    const Trace *trace = activity->trace;
    activity->first_run = no_ids_new(trace->texts->len);
    activity->module_of = no_ids_new(trace->texts->len);
    Numbers next_run = {0};
    for (Id op = activity->ops->len; op-- > 0;) {
        const Work *work = trace_work_at(trace, activity->ops, op);
        gboolean is_kernel = work->kind == WORK_KERNEL;
        /* What is no kernel has none; its own index is the value that packs best. */
        numbers_append(&next_run, is_kernel ? activity->first_run[work->name] : op);
        if (is_kernel)
            activity->first_run[work->name] = op;
    }
    numbers_finish(&next_run);
    activity->next_run = next_run;
    FOR_ROWS (Function, function, trace->functions)
        if (ROW(Module, trace->modules, function->module)->process == activity->process)
            activity->module_of[function->name] = function->module;
}

static void survey_kernels(void *activity)
{
    index_kernels(activity);
    activity_measure_overlap(activity);
}

static void join(void *activity)
{
    activity_join(activity);
}

gboolean timing_was_yielded(const Trace *trace, Scope scope, Id owner)
{
    return g_strcmp0(trace_fact(trace, scope, owner, FACT_DEVICE_TIMING), TIMING_YIELDED) == 0;
}

static void prepare(Activity *activity, const double *utilisation)
{
    const Trace *trace = activity->trace;
    activity->device = busiest_device(activity, utilisation);
    /* Times for a part of the run would make its rest look like a change. */
    activity->timed =
        activity->ops->len > 0 && !timing_was_yielded(trace, SCOPE_PROCESS, activity->process);
    if (!activity->timed) {
        for (size_t index = 0; index < activity->ops->len; index++) {
            Op op = op_at(activity->ops, index);
            activity->timed_until = MAX(activity->timed_until, op.end);
        }
        packed_unref(activity->ops);
        activity->ops = packed_new();
    }
    activity_infer_calls(activity);
    run_both((Task){join, activity}, (Task){survey_kernels, activity}, activity->ops->len);
}

static int busier_first(gconstpointer a, gconstpointer b)
{
    guint first = (*(Activity *const *)a)->calls->len, second = (*(Activity *const *)b)->calls->len;
    return (first < second) - (first > second);
}

static gboolean has_one_cuda_process(const Trace *trace, Id *process)
{
    *process = NO_ID;
    for (size_t index = 0; index < trace->calls->len; index++) {
        Call call = call_at(trace->calls, index);
        Id owner = ROW(Thread, trace->threads, call.thread)->process;
        if (*process != NO_ID && owner != *process)
            return FALSE;
        *process = owner;
    }
    FOR_ROWS (Queue, queue, trace->queues)
        if (queue->process != *process)
            return FALSE;
    return *process != NO_ID;
}

static void share_out_rows(const Trace *trace, Activity **by_process)
{
    Id process;
    if (has_one_cuda_process(trace, &process)) { /* the usual case needs no copy */
        Activity *activity = by_process[process] = activity_new(trace, process);
        packed_unref(activity->calls);
        packed_unref(activity->ops);
        activity->calls = packed_ref(trace->calls);
        activity->ops = packed_ref(trace->ops);
        return;
    }
    for (size_t index = 0; index < trace->calls->len; index++) {
        Call call = call_at(trace->calls, index);
        process = ROW(Thread, trace->threads, call.thread)->process;
        if (!by_process[process])
            by_process[process] = activity_new(trace, process);
        packed_add_call(by_process[process]->calls, &call);
    }
    for (size_t index = 0; index < trace->ops->len; index++) {
        Op op = op_at(trace->ops, index);
        process = ROW(Queue, trace->queues, op.queue)->process;
        if (!by_process[process] && trace_fact(trace, SCOPE_RUN, 0, FACT_FORMAT))
            by_process[process] = activity_new(trace, process);
        if (by_process[process])
            packed_add_op(by_process[process]->ops, &op);
    }
    for (process = 0; process < trace->processes->len; process++) {
        if (by_process[process]) {
            packed_finish(by_process[process]->calls);
            packed_finish(by_process[process]->ops);
        }
    }
}

static void share_out_spans(const Trace *trace, Activity **by_process)
{
    FOR_ROWS (Span, span, trace->spans) {
        Activity *activity = by_process[ROW(Thread, trace->threads, span->thread)->process];
        if (activity)
            g_array_append_vals(activity->spans, span, 1);
    }
}

static void digest_setups(const Trace *trace, Activity **by_process)
{
    const char *const prefixes[] = {SETUP_PREFIXES};
    FOR_ROWS (Fact, fact, trace->facts) {
        if (fact->scope != SCOPE_PROCESS || fact->owner >= trace->processes->len ||
            !by_process[fact->owner])
            continue;
        uint64_t *digest = &by_process[fact->owner]->setup;
        for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
            if (g_str_has_prefix(trace_text(trace, fact->key), prefixes[i]))
                *digest = (*digest ^ *digest >> 32 ^ (uint64_t)fact->key << 32 ^ fact->value) *
                          UINT64_C(0x9e3779b97f4a7c15);
    }
}

gboolean requests_have_pauses(const GArray *requests)
{
    FOR_ROWS (Request, request, requests)
        if (request->untimed)
            return TRUE;
    return FALSE;
}

static gboolean is_mostly_queued_deep(const Activity *activity)
{
    size_t deep = 0;
    for (size_t op = 0; op < activity->ops->len; op++) {
        Id call = activity_launch_of(activity, op);
        deep += call != NO_ID && activity->calls->len - call > DEEP_QUEUE &&
                activity_call(activity, call + DEEP_QUEUE).end < op_at(activity->ops, op).start;
    }
    return 2 * deep > activity->ops->len;
}

/* It borrows all but its empty operations. */
static void add_view_by_calls(Activity *activity)
{
    size_t call = 0;
    while (call < activity->calls->len && !activity_request(activity, call)->untimed)
        call++;
    if (!activity->timed || call == activity->calls->len)
        return;
    Activity *view = g_memdup2(activity, sizeof *activity);
    view->timed = FALSE;
    view->queue_is_full = is_mostly_queued_deep(activity);
    view->ops = packed_new();
    activity->by_calls = view;
}

GPtrArray *activities_new(const Trace *trace)
{
    g_assert(trace->op_rows->len + trace->call_rows->len == 0); /* see trace_finish() */
    g_autofree Activity **by_process = g_new0(Activity *, trace->processes->len + 1);
    share_out_rows(trace, by_process);
    share_out_spans(trace, by_process);
    g_autofree double *utilisation = sum_utilisation(trace);
    GPtrArray *activities = g_ptr_array_new_with_free_func((GDestroyNotify)activity_free);
    for (Id process = 0; process < trace->processes->len; process++) {
        if (by_process[process]) {
            prepare(by_process[process], utilisation);
            g_ptr_array_add(activities, by_process[process]);
        }
    }
    digest_setups(trace, by_process);
    activities_share_readings(trace, (Activity **)activities->pdata, activities->len);
    activities_build_lanes(trace, activities);
    gboolean has_pauses = requests_have_pauses(trace->requests);
    for (size_t i = 0; i < activities->len; i++) {
        activity_mark_lanes(activities->pdata[i]);
        if (has_pauses)
            add_view_by_calls(activities->pdata[i]);
    }
    g_ptr_array_sort(activities, busier_first);
    return activities;
}

Activity *activity_of_device(const Trace *trace, Id device)
{
    Activity *activity = activity_new(trace, NO_ID);
    activity->device = device;
    activities_share_readings(trace, &activity, 1);
    return activity;
}

void activity_free(Activity *activity)
{
    for (Id thread = 0; activity->lanes && thread <= activity->trace->threads->len; thread++)
        g_clear_pointer(&activity->lanes[thread], lane_free);
    for (Metric metric = 0; metric < METRIC_KINDS; metric++)
        g_array_unref(activity->readings[metric]);
    packed_unref(activity->calls);
    g_array_unref(activity->requests);
    g_array_unref(activity->spans);
    packed_unref(activity->ops);
    numbers_clear(&activity->launch_of);
    g_free(activity->company);
    g_free(activity->first_launch);
    g_free(activity->first_run);
    numbers_clear(&activity->next_run);
    g_free(activity->module_of);
    g_free(activity->lanes);
    if (activity->by_calls)
        packed_unref(activity->by_calls->ops);
    g_free(activity->by_calls);
    g_free(activity);
}

gboolean activities_overlap(const Activity *a, const Activity *b)
{
    return activity_call(a, 0).start < activity_call(b, b->calls->len - 1).end &&
           activity_call(b, 0).start < activity_call(a, a->calls->len - 1).end;
}

gboolean activity_was_joined(const Activity *activity)
{
    return trace_fact(activity->trace, SCOPE_PROCESS, activity->process, FACT_EARLIER_REQUESTS) !=
           NULL;
}

const char *activity_variable(const Activity *activity, const char *name)
{
    g_autofree char *key = g_strconcat(FACT_ENVIRONMENT, name, NULL);
    return trace_fact(activity->trace, SCOPE_PROCESS, activity->process, key);
}

int64_t activity_device_number(const Activity *activity, const char *key)
{
    return trace_number(activity->trace, SCOPE_DEVICE, activity->device, key);
}

const Module *activity_module(const Activity *activity, Id kernel)
{
    Id module = activity->module_of[kernel];
    return module == NO_ID ? NULL : ROW(Module, activity->trace->modules, module);
}
