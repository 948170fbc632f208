#include "analysis/profile.h"

#include "base/parallel.h"

#include <math.h>

ALWAYS_INLINE void add_kernel(KernelUse *use, const Op *op, const Work *work, double company,
                              double idle)
{
    double time = op->end - op->start;
    use->launches++;
    use->time += time;
    use->blocks += (double)work->grid[0] * work->grid[1] * work->grid[2];
    use->threads += (double)work->block[0] * work->block[1] * work->block[2];
    use->resources += (double)work->shared_bytes + work->registers;
    use->company += company * time;
    use->idle_before += idle;
    use->work = op->work;
}

static void add_transfer(Profile *profile, const Work *work)
{
    if (work->kind == WORK_COPY) {
        profile->copies++;
        profile->copy_bytes += work->bytes;
        if (work->from == MEMORY_PAGEABLE || work->to == MEMORY_PAGEABLE)
            profile->pageable_bytes += work->bytes;
    }
    if (work->kind == WORK_MIGRATION)
        profile->migrated_bytes += work->bytes;
    if (work->kind == WORK_MIGRATION && work->from == MEMORY_DEVICE && work->to != MEMORY_DEVICE)
        profile->returned_bytes += work->bytes;
    if (work->kind == WORK_FAULT)
        profile->faults += work->bytes;
    if (work->kind == WORK_REMOTE_MAP)
        profile->remote_bytes += work->bytes;
    if (work->from != MEMORY_UNKNOWN && work->from != MEMORY_DEVICE && work->to == MEMORY_DEVICE)
        profile->upload_bytes += work->bytes;
}

/* How long a kernel that was ready waited, if the one that started before it belongs to another
 * stream on the same hardware queue. `stream_done` is when its own stream's last work ended. */
static double time_aliased(const Activity *activity, size_t index, const Op *op, Id previous_queue,
                           int64_t stream_done)
{
    const Queue *queue = ROW(Queue, activity->trace->queues, op->queue);
    const Queue *other = ROW(Queue, activity->trace->queues, previous_queue);
    if (queue->stream == other->stream || queue->channel != other->channel ||
        queue->channel == MISSING || queue->device != other->device ||
        trace_work(activity->trace, op)->in_graph)
        return 0;
    Id call = activity_launch_of(activity, index);
    if (call == NO_ID)
        return 0;
    int64_t queued = activity_call(activity, call).end;
    return fmax(0, op->start - MAX(stream_done, queued));
}

static void add_ops(const Profiler *profiler)
{
    const Activity *activity = profiler->activity;
    Id previous_queue = NO_ID;
    int64_t busy_until = INT64_MAX;
    g_autofree int64_t *queue_done = g_new0(int64_t, activity->trace->queues->len + 1);
    for (size_t i = 0; i < MIN(profiler->steps->step_of_op.len, activity->ops->len); i++) {
        Op op = op_at(activity->ops, i);
        const Work *work = trace_work(activity->trace, &op);
        Profile *profile = profiler_side(profiler, steps_of_op(profiler->steps, i));
        double idle = op.start > busy_until ? op.start - busy_until : 0;
        busy_until = i == 0 ? op.end : MAX(busy_until, op.end);
        if (profile && work->kind == WORK_KERNEL) {
            add_kernel(&profile->kernels[work->name], &op, work, activity->company[i], idle);
            add_kernel(&profile->all_kernels, &op, work, activity->company[i], idle);
            if (previous_queue != NO_ID && previous_queue != op.queue)
                profile->aliased_time +=
                    time_aliased(activity, i, &op, previous_queue, queue_done[op.queue]);
        } else if (profile) {
            add_transfer(profile, work);
        }
        queue_done[op.queue] = op.end;
        if (work->kind == WORK_KERNEL)
            previous_queue = op.queue;
    }
}

static void add_calls(Profile *profile, const Activity *activity, Id first, Id end)
{
    for (Id index = first; index < end; index++) {
        Call call = activity_call(activity, index);
        const Request *request = ROW(Request, activity->requests, call.request);
        profile->calls[request->kind]++;
        profile->call_time[request->kind] += call.end - call.start;
        profile->waits += request->blocks;
        profile->first_launches +=
            request->kind == CALL_LAUNCH && activity_loads_code(activity, index, request);
        if (request->kind == CALL_COPY && request->amount > 0)
            profile->requested_bytes += request->amount;
        if (request->kind == CALL_MODULE_LOAD)
            profile->compiled_loads +=
                !g_str_equal(trace_text(activity->trace, request->api), "cuLibraryLoadData");
    }
}

static void add_events(void *data)
{
    const Profiler *profiler = data;
    const Steps *steps = profiler->steps;
    for (Id step = 0; step < steps->count; step++) {
        Profile *profile = profiler_side(profiler, step);
        if (!profile)
            continue;
        profile->steps++;
        profile->wall += steps->bounds[step + 1] - steps->bounds[step];
        add_calls(profile, profiler->activity, steps->first_call[step],
                  steps->first_call[step + 1]);
    }
    add_ops(profiler);
    profiler_add_host(profiler);
}

static void add_ledger(void *profiler)
{
    profiler_add_ledger(profiler);
}

static void average(Profile *profile, size_t texts)
{
    for (size_t name = 0; name <= texts; name++) {
        KernelUse *use = name < texts ? &profile->kernels[name] : &profile->all_kernels;
        if (use->time > 0)
            use->company /= use->time;
    }
    profile_divide(profile, MAX(profile->steps, 1));
}

void profiles_build_exactly(const Activity *activity, const Steps *steps, const uint8_t *sides,
                            Profile *fast, Profile *slow)
{
    size_t texts = activity->trace->texts->len;
    Profiler profiler = {activity, steps, sides, {[SIDE_FAST] = fast, [SIDE_SLOW] = slow}};
    for (Side side = SIDE_FAST; side <= SIDE_SLOW; side++)
        *profiler.by_side[side] = (Profile){.activity = activity,
                                            .kernels = g_new0(KernelUse, texts),
                                            .exposed_by_api = g_new0(double, texts),
                                            .code = g_array_new(FALSE, FALSE, sizeof(CodeUse))};
    run_both((Task){add_events, &profiler}, (Task){add_ledger, &profiler},
             steps->count ? steps->first_call[steps->count] - steps->first_call[0] : 0);
    average(fast, texts);
    average(slow, texts);
    profiler_set_readings(&profiler);
    profiler_set_counters(&profiler);
}

void profile_clear(Profile *profile)
{
    g_free(profile->kernels);
    g_free(profile->exposed_by_api);
    g_clear_pointer(&profile->code, g_array_unref);
}

double profile_reason_share(const Profile *profile, unsigned reasons)
{
    double share = NAN;
    for (size_t bit = 0; bit < G_N_ELEMENTS(profile->reasons); bit++)
        if (reasons & (1u << bit))
            share = fmax(share, profile->reasons[bit]);
    return share;
}
