#include "record/window.h"

#include "base/clock.h"

#define LONGEST_PATIENCE SECOND
#define UNDECIDED INT64_MAX

/* The analysis pairs the k-th operation of a kind with the k-th call of that kind, so work that is
 * still queued at an edge must go where its call went. A kernel's name is its kind. */
enum { KIND_COPY, KIND_MEMSET, KIND_GRAPH, KIND_FIRST_KERNEL };

typedef struct {
    int64_t early_calls, kept_calls, ops;
    uint32_t last_correlation; /* a graph's nodes share one */
} Tally;

typedef struct {
    int64_t from, until;
    gboolean launched;   /* before the window */
    gboolean waited;     /* at its start */
    Id earlier_requests; /* see FACT_EARLIER_REQUESTS */
    GArray *tallies;     /* by kind */
} Cut;

static void cut_clear(gpointer cut)
{
    g_array_unref(((Cut *)cut)->tallies);
}

void window_init(Window *window, int64_t start, int64_t delay, int64_t duration)
{
    *window =
        (Window){.from = delay ? start + delay : 0,
                 .until = duration ? start + delay + duration : INT64_MAX,
                 .patience = duration ? MIN(LONGEST_PATIENCE, duration / 4) : LONGEST_PATIENCE,
                 .cuts = g_array_new(FALSE, FALSE, sizeof(Cut))};
    g_array_set_clear_func(window->cuts, cut_clear);
}

void window_clear(Window *window)
{
    g_array_unref(window->cuts);
}

static Tally *tally_of(const Cut *cut, Id kind)
{
    g_array_set_size(cut->tallies, MAX(cut->tallies->len, kind + 1));
    return ROW(Tally, cut->tallies, kind);
}

static Id kind_asked(const Request *request)
{
    if (request->untimed)
        return NO_ID;
    if (request->kind == CALL_LAUNCH || request->kind == CALL_GRAPH_LAUNCH)
        return request->kind == CALL_LAUNCH ? KIND_FIRST_KERNEL + request->kernel : KIND_GRAPH;
    if (request->kind > CALL_MEMSET || request->amount == 0)
        return NO_ID;
    return request->kind == CALL_COPY ? KIND_COPY : KIND_MEMSET;
}

static Id kind_done(const Work *work)
{
    if (work->in_graph || work->kind == WORK_KERNEL)
        return work->in_graph ? KIND_GRAPH : KIND_FIRST_KERNEL + work->name;
    return work->kind == WORK_COPY ? KIND_COPY : work->kind == WORK_MEMSET ? KIND_MEMSET : NO_ID;
}

/* Where the edge at `time` falls, if this call decides it. */
static int64_t place_edge(const Window *window, int64_t time, const Call *call,
                          const Request *request)
{
    if (call->start - window->patience >= time)
        return call->start;
    return request->blocks && call->end >= time ? call->end : UNDECIDED;
}

static gboolean is_between(Window *window, int64_t time, int64_t from, int64_t until)
{
    window->left_out_end |= time >= until;
    return time >= from && time < until;
}

static gboolean is_in_cut(Window *window, const Cut *cut, int64_t time)
{
    return is_between(window, time, cut->launched ? cut->from : window->from, cut->until);
}

static gboolean keeps_call(Window *window, Trace *trace, const Call *call)
{
    Id process = ROW(Thread, trace->threads, call->thread)->process;
    Cut *cut = ROW(Cut, window->cuts, process);
    const Request *request = trace_request(trace, call);
    Id kind = kind_asked(request);
    if (cut->until == UNDECIDED)
        cut->until = place_edge(window, window->until, call, request);
    if (call->start < window->from)
        cut->launched |= kind != NO_ID && kind >= KIND_GRAPH;
    gboolean was_undecided = cut->from == UNDECIDED;
    if (cut->launched && was_undecided) {
        cut->from = place_edge(window, window->from, call, request);
        cut->waited = cut->from == call->end;
    }

    gboolean kept = is_in_cut(window, cut, call->start), early = !kept && call->start < cut->until;
    if (early)
        cut->earlier_requests = MAX(cut->earlier_requests, call->request + 1);
    if (was_undecided && cut->from != UNDECIDED)
        trace_set_number(trace, SCOPE_PROCESS, process, FACT_EARLIER_REQUESTS,
                         cut->earlier_requests);
    if (kind != NO_ID) {
        tally_of(cut, kind)->early_calls += early;
        tally_of(cut, kind)->kept_calls += kept;
    }
    return kept;
}

static gboolean keeps_op(Window *window, const Trace *trace, const Op *op)
{
    const Cut *cut = ROW(Cut, window->cuts, ROW(Queue, trace->queues, op->queue)->process);
    Id kind = kind_done(trace_work(trace, op));
    /* Not every copy leaves a record, so counting them is the last resort. */
    if (kind != NO_ID && (kind >= KIND_GRAPH || (cut->launched && !cut->waited))) {
        Tally *tally = tally_of(cut, kind);
        tally->ops +=
            kind != KIND_GRAPH || tally->ops == 0 || op->correlation > tally->last_correlation;
        tally->last_correlation = MAX(tally->last_correlation, op->correlation);
        /* Work that escaped the wrapper has no call, so time has a say as well. */
        if (tally->ops <= tally->early_calls + tally->kept_calls)
            return tally->ops > tally->early_calls && op->end >= window->from;
    }
    return is_in_cut(window, cut, op->start);
}

static gboolean keeps(Window *window, Trace *trace, Table table, const void *row)
{
    int64_t time = *(const int64_t *)row;
    if (table == TABLE_CALLS)
        return keeps_call(window, trace, row);
    if (table == TABLE_OPS)
        return keeps_op(window, trace, row);
    if (table == TABLE_SPANS) {
        Id process = ROW(Thread, trace->threads, ((const Span *)row)->thread)->process;
        return is_in_cut(window, ROW(Cut, window->cuts, process), time);
    }
    if (table == TABLE_READINGS && ((const Reading *)row)->metric == METRIC_WALL_CLOCK_OFFSET)
        return TRUE;
    /* Samples and totals cover the furthest that an edge can move. */
    return time >= window->from && is_between(window, time - window->patience, 0, window->until);
}

static void trim_table(Window *window, Trace *trace, Table table)
{
    GArray *rows = trace->tables[table];
    size_t size = schemas[table].row_size, kept = 0;
    for (size_t i = 0; i < rows->len; i++)
        if (keeps(window, trace, table, rows->data + i * size))
            memmove(rows->data + kept++ * size, rows->data + i * size, size);
    g_array_set_size(rows, kept);
}

void window_trim(Window *window, Trace *trace)
{
    if (window->from == 0 && window->until == INT64_MAX)
        return;
    while (window->cuts->len < trace->processes->len) {
        Cut cut = {UNDECIDED, UNDECIDED, .tallies = g_array_new(FALSE, TRUE, sizeof(Tally))};
        g_array_append_val(window->cuts, cut);
    }
    trace_sort(trace);
    /* Calls come first, as they place the edges. */
    trim_table(window, trace, TABLE_CALLS);
    for (Table table = FIRST_EVENT_TABLE; table < TABLE_COUNT; table++)
        if (table != TABLE_CALLS)
            trim_table(window, trace, table);
}
