#include "analysis/step_timeline.h"

#include "analysis/profile.h"

#include <math.h>

#define MOST_STREAMS 8
#define MOST_BLOCKS 24
#define LEAST_BLOCK 0.02
/* Of the step, for a reason why the GPU is idle to be shown. */
#define LEAST_IDLE 0.08

static void strip_free(gpointer strip)
{
    g_array_unref(((Strip *)strip)->blocks);
    g_free(strip);
}

static Strip *add_strip(StepTimeline *timeline, StripKind kind, const char *name)
{
    Strip *strip = g_new0(Strip, 1);
    g_strlcpy(strip->name, name, sizeof strip->name);
    strip->kind = kind;
    strip->blocks = g_array_new(FALSE, FALSE, sizeof(Block));
    g_ptr_array_add(timeline->strips, strip);
    return strip;
}

/* The first row from `index` on that lies in the step, or their count. */
static size_t next_within(const StepTimeline *timeline, const Packed *rows, size_t index)
{
    for (; index < rows->len; index++) {
        int64_t start = numbers_at(&rows->start, index);
        if (start >= timeline->start + timeline->time)
            return rows->len;
        if (start + numbers_at(&rows->duration, index) > timeline->start)
            break;
    }
    return index;
}

#define FOR_WITHIN(index, timeline, rows)                                    \
    for (size_t index = next_within(timeline, rows, 0); index < (rows)->len; \
         index = next_within(timeline, rows, index + 1))

static void add_event(const StepTimeline *timeline, Strip *strip, int64_t start, int64_t end,
                      const char *name)
{
    Block block = {(double)MAX(start - timeline->start, 0) / timeline->width,
                   (double)MIN(end - timeline->start, timeline->time) / timeline->width, name};
    if (block.end - block.start >= LEAST_BLOCK && strip->blocks->len < MOST_BLOCKS) {
        g_array_append_val(strip->blocks, block);
        return;
    }
    double from = block.start * TIMELINE_CELLS, to = block.end * TIMELINE_CELLS;
    for (int cell = (int)from; cell < to && cell < TIMELINE_CELLS; cell++)
        strip->busy[cell] += fmin(to, cell + 1) - fmax(from, cell);
}

static void add_kernels(StepTimeline *timeline, const Activity *activity)
{
    const Queue *streams[MOST_STREAMS];
    Strip *strips[MOST_STREAMS + 1] = {0};
    size_t count = 0;
    FOR_WITHIN (index, timeline, activity->ops) {
        Op op = op_at(activity->ops, index);
        const Work *work = trace_work(activity->trace, &op);
        if (work->kind != WORK_KERNEL)
            continue;
        const Queue *queue = ROW(Queue, activity->trace->queues, op.queue);
        size_t i = 0;
        while (i < count &&
               (streams[i]->stream != queue->stream || streams[i]->device != queue->device))
            i++;
        if (!strips[i]) {
            g_autofree char *name = g_strdup_printf("stream %d", queue->stream);
            strips[i] = add_strip(timeline, STRIP_KERNELS,
                                  i == MOST_STREAMS          ? "other streams"
                                  : queue->stream == MISSING ? account_names[ACCOUNT_KERNELS].label
                                                             : name);
            if (i < MOST_STREAMS)
                streams[count++] = queue;
        }
        add_event(timeline, strips[i], op.start, op.end, trace_text(activity->trace, work->name));
    }
}

static void add_transfers(StepTimeline *timeline, const Activity *activity)
{
    static const char *const names[WORK_KINDS] = {
        [WORK_COPY] = "copy",         [WORK_MEMSET] = "memset", [WORK_MIGRATION] = "migration",
        [WORK_PREFETCH] = "prefetch", [WORK_FAULT] = "faults",  [WORK_REMOTE_MAP] = "remote map"};
    Strip *strips[ACCOUNT_COUNT] = {0};
    FOR_WITHIN (index, timeline, activity->ops) {
        Op op = op_at(activity->ops, index);
        WorkKind kind = trace_work(activity->trace, &op)->kind;
        if (kind == WORK_KERNEL)
            continue;
        Account account =
            kind < WORK_MIGRATION || kind == WORK_PREFETCH ? ACCOUNT_COPIES : ACCOUNT_MIGRATION;
        if (!strips[account])
            strips[account] = add_strip(timeline, STRIP_TRANSFERS, account_names[account].label);
        add_event(timeline, strips[account], op.start, op.end, names[kind]);
    }
}

static void add_calls(StepTimeline *timeline, const Activity *activity)
{
    if (activity->calls_inferred)
        return;
    Strip *strip = add_strip(timeline, STRIP_CALLS, "CUDA calls");
    FOR_WITHIN (index, timeline, activity->calls) {
        Call call = activity_call(activity, index);
        add_event(timeline, strip, call.start, call.end,
                  trace_text(activity->trace, activity_request(activity, index)->api));
    }
}

static void keep_cell(Id cell, const double *accounts, gpointer cells)
{
    memcpy((double *)cells + cell * ACCOUNT_COUNT, accounts, ACCOUNT_COUNT * sizeof *accounts);
}

static void add_idle(StepTimeline *timeline, const Activity *activity)
{
    double cell_time = (double)timeline->width / TIMELINE_CELLS;
    int64_t bounds[TIMELINE_CELLS + 1];
    for (size_t cell = 0; cell <= TIMELINE_CELLS; cell++)
        bounds[cell] = timeline->start + (int64_t)fmin(cell * cell_time, timeline->time);
    g_autofree double *cells = g_new0(double, TIMELINE_CELLS *ACCOUNT_COUNT);
    ledger_each_step(activity, &(Steps){TIMELINE_CELLS, .bounds = bounds}, keep_cell, cells);
    for (Account account = ACCOUNT_GPU_WAIT; account < ACCOUNT_COUNT; account++) {
        double time = 0;
        for (size_t cell = 0; cell < TIMELINE_CELLS; cell++)
            time += cells[cell * ACCOUNT_COUNT + account];
        if (time <= LEAST_IDLE * timeline->time)
            continue;
        Strip *strip = add_strip(timeline, STRIP_IDLE, account_names[account].label);
        for (size_t cell = 0; cell < TIMELINE_CELLS; cell++)
            strip->busy[cell] = cells[cell * ACCOUNT_COUNT + account] / cell_time;
    }
}

StepTimeline *step_timeline_new(const Activity *activity, const Steps *steps, size_t step,
                                int64_t width)
{
    activity = steps_is_timed(steps, step) ? activity : activity->by_calls;
    StepTimeline *timeline = g_new(StepTimeline, 1);
    *timeline = (StepTimeline){step,
                               steps->bounds[step],
                               steps->bounds[step + 1] - steps->bounds[step],
                               MAX(width, 1),
                               g_ptr_array_new_with_free_func(strip_free),
                               activity->timed};
    add_kernels(timeline, activity);
    add_transfers(timeline, activity);
    add_calls(timeline, activity);
    add_idle(timeline, activity);
    return timeline;
}

void step_timeline_free(StepTimeline *timeline)
{
    g_ptr_array_unref(timeline->strips);
    g_free(timeline);
}
