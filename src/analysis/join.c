/* Pairs each GPU operation with the call that queued it. CUPTI's own link needs its API records,
 * which slow every launch; but its correlation numbers give the order of the calls, so the k-th
 * operation of a kind belongs to the k-th call of that kind. A kernel's name is its kind, so a
 * launch that escaped the wrapper unpairs that kernel alone. */
#include "analysis/activity.h"

enum { KIND_COPY, KIND_MEMSET, KIND_GRAPH, KIND_FIRST_KERNEL };

#define NO_KEY INT64_MAX
#define BATCH 4096

typedef struct {
    size_t calls, ops;
    Id next_call;
} Kind;

static Id kind_of_call(const Request *request)
{
    switch (request->kind) {
    case CALL_LAUNCH:
        return KIND_FIRST_KERNEL + request->kernel;
    case CALL_GRAPH_LAUNCH:
        return KIND_GRAPH;
    case CALL_COPY:
        return request->amount == 0 ? NO_ID : KIND_COPY;
    case CALL_MEMSET:
        return request->amount == 0 ? NO_ID : KIND_MEMSET;
    default:
        return NO_ID;
    }
}

static Id kind_of_op(const Work *work)
{
    if (work->in_graph)
        return KIND_GRAPH;
    return work->kind == WORK_KERNEL   ? KIND_FIRST_KERNEL + work->name
           : work->kind == WORK_COPY   ? KIND_COPY
           : work->kind == WORK_MEMSET ? KIND_MEMSET
                                       : NO_ID;
}

/* Its correlation and then its index, or NO_KEY for an operation that no call queues. */
static inline int64_t key_of(const Activity *activity, size_t index)
{
    Op op = op_at(activity->ops, index);
    return kind_of_op(trace_work(activity->trace, &op)) == NO_ID
               ? NO_KEY
               : (int64_t)op.correlation << 31 | (int64_t)index;
}

/* Indices of operations. They start in nearly this order, so few need to be held at a time. */
static Numbers in_call_order(const Activity *activity)
{
    size_t count = activity->ops->len, batches = count / BATCH + 1;
    g_autofree int64_t *least_from = g_new(int64_t, batches + 1);
    least_from[batches] = NO_KEY;
    for (size_t batch = batches; batch-- > 0;) {
        int64_t least = least_from[batch + 1];
        for (size_t index = batch * BATCH; index < MIN(count, (batch + 1) * BATCH); index++) {
            int64_t key = key_of(activity, index);
            least = MIN(least, key);
        }
        least_from[batch] = least;
    }
    Numbers order = {0};
    g_autoptr(GArray) held = g_array_new(FALSE, FALSE, sizeof(int64_t));
    for (size_t batch = 0, left = 0; batch < batches; batch++) {
        size_t filled = held->len;
        g_array_set_size(held, filled + BATCH);
        for (size_t index = batch * BATCH; index < MIN(count, (batch + 1) * BATCH); index++)
            filled += (*ROW(int64_t, held, filled) = key_of(activity, index)) != NO_KEY;
        g_array_set_size(held, filled);
        if (held->len < 2 * left && batch + 1 < batches)
            continue;
        trace_sort_events(held);
        size_t ready = trace_first_from(held, least_from[batch + 1]);
        for (size_t i = 0; i < ready; i++)
            numbers_append(&order, *ROW(int64_t, held, i) & INT32_MAX);
        left = g_array_remove_range(held, 0, ready)->len;
    }
    numbers_finish(&order);
    return order;
}

static gboolean lost_records(const Activity *activity)
{
    return trace_fact(activity->trace, SCOPE_PROCESS, activity->process, FACT_DROPPED) ||
           trace_fact(activity->trace, SCOPE_PROCESS, activity->process, FACT_DROPPED_OPS);
}

/* With `launches` NULL it only counts. A graph's nodes share one call. */
static void walk_ops(const Activity *activity, const Numbers *order, Kind *kinds,
                     const Numbers *following, Id *launches)
{
    uint64_t graph = UINT64_MAX;
    Id call = NO_ID;
    gboolean complete = !lost_records(activity);
    for (size_t i = 0; i < order->len; i++) {
        Id index = numbers_at(order, i);
        Id id = kind_of_op(trace_work_at(activity->trace, activity->ops, index));
        Kind *kind = &kinds[id];
        uint64_t before = graph;
        graph = id == KIND_GRAPH ? op_at(activity->ops, index).correlation : UINT64_MAX;
        gboolean same_call = id == KIND_GRAPH && graph == before;
        if (!launches) {
            kind->ops += !same_call;
            continue;
        }
        /* A launch always leaves a record, so what is missing is the tail of a run cut short. */
        if (kind->ops != kind->calls && !(complete && id >= KIND_GRAPH && kind->ops < kind->calls))
            continue;
        if (!same_call) {
            call = kind->next_call;
            kind->next_call = numbers_at(following, following->len - 1 - call);
        }
        launches[index] = call;
    }
}

static void pair_by_order(Activity *activity, Kind *kinds, const Numbers *following)
{
    size_t count = activity->ops->len;
    g_auto(Numbers) order = in_call_order(activity);
    g_autofree Id *launches = no_ids_new(count);
    walk_ops(activity, &order, kinds, following, NULL);
    walk_ops(activity, &order, kinds, following, launches);
    for (size_t op = 0; op < count; op++)
        numbers_append(&activity->launch_of, (int32_t)launches[op]);
    numbers_finish(&activity->launch_of);
}

/* Another profiler's file says which call it was, unless the call came before the file begins. */
static void take_exact_launches(Activity *activity)
{
    for (Id i = 0; i < activity->ops->len; i++) {
        Id call = activity->calls_inferred ? i : op_at(activity->ops, i).correlation - 1;
        numbers_append(&activity->launch_of, (int32_t)(call < activity->calls->len ? call : NO_ID));
    }
    numbers_finish(&activity->launch_of);
    for (Id i = 0; i < activity->ops->len && activity_launch_of(activity, i) == NO_ID; i++)
        if (trace_work_at(activity->trace, activity->ops, i)->kind <= WORK_MEMSET)
            activity->queued_before = i + 1;
}

void activity_join(Activity *activity)
{
    size_t texts = activity->trace->texts->len;
    g_autofree Kind *kinds = g_new0(Kind, KIND_FIRST_KERNEL + texts);
    /* For each call, from the last back, the next of its kind. */
    g_auto(Numbers) following = {0};
    activity->first_launch = no_ids_new(texts);
    for (size_t call = activity->calls->len; call-- > 0;) {
        const Request *request = activity_request(activity, call);
        if (request->kind == CALL_MODULE_LOAD)
            activity->after_loads = MAX(activity->after_loads, call + 1);
        if (request->kind == CALL_LAUNCH)
            activity->first_launch[request->kernel] = call;
        Id id = request->untimed ? NO_ID : kind_of_call(request);
        numbers_append(&following, id == NO_ID ? (Id)call : kinds[id].next_call);
        if (id == NO_ID)
            continue;
        kinds[id].next_call = call;
        kinds[id].calls++;
    }
    numbers_finish(&following);
    const GArray *requests = activity->trace->requests;
    int64_t earlier =
        trace_number(activity->trace, SCOPE_PROCESS, activity->process, FACT_EARLIER_REQUESTS);
    for (int64_t i = 0; i < MIN(earlier, (int64_t)requests->len); i++)
        if (ROW(Request, requests, i)->kind == CALL_LAUNCH)
            activity->first_launch[ROW(Request, requests, i)->kernel] = NO_ID;
    if (activity->calls_inferred || trace_fact(activity->trace, SCOPE_RUN, 0, FACT_EXACT_LAUNCHES))
        take_exact_launches(activity);
    else
        pair_by_order(activity, kinds, &following);
}
