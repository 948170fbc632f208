/* Charges every instant of the chosen steps to one account, in one pass through time.
 *
 * While the GPU works, the time is the work's, however much overlaps. While it does not, either the
 * next operation has been queued and waits for the GPU, or the thread that will queue it is busy,
 * and the time is whatever that thread is doing. */
#include "analysis/profile.h"

#include "base/clock.h"

/* A queued operation starts within microseconds on a GPU that is free. */
#define LONG_GPU_WAIT (150 * MICROSECOND)
/* Other profilers keep every getter and setter, which cost what any host code does. */
#define QUICK_CALL (20 * MICROSECOND)

typedef struct {
    size_t next_call, off_cpu, mark;
    Id index; /* of the last call that was read, which is kept since reading takes time */
    Call call;
} Cursor;

typedef struct {
    const Activity *activity;
    Profile *profile;
    Cursor *cursors; /* by thread */
    size_t next_op, next_call;
    int64_t next_start; /* of that operation, or INT64_MAX */
    int64_t busy_until[ACCOUNT_MIGRATION + 1];
    gboolean launches_wait; /* for room in the queue, and so for the GPU */
} Sweep;

static Account account_of_other_call(const Activity *activity, const Call *call,
                                     const Request *request)
{
    if (activity->imported && request->kind == CALL_OTHER && call->end - call->start < QUICK_CALL)
        return ACCOUNT_HOST;
    const char *api = trace_text(activity->trace, request->api);
    return g_str_equal(api, "cuInit") || g_str_has_prefix(api, "cuCtxCreate") ||
                   g_str_equal(api, "cuDevicePrimaryCtxRetain")
               ? ACCOUNT_CONTEXT
               : ACCOUNT_OTHER_CALLS;
}

static Account account_of_call(const Activity *activity, const Cursor *cursor,
                               const Request *request)
{
    /* A small copy takes long only by waiting for the work before it. */
    if (!activity->timed &&
        (request->blocks || (request->kind == CALL_COPY && request->amount >= 0 &&
                             request->amount < SMALL_COPY_BYTES)))
        return ACCOUNT_GPU_WAIT;
    switch (request->kind) {
    case CALL_LAUNCH:
        return activity_loads_code(activity, cursor->index, request) ? ACCOUNT_LOADING
                                                                     : ACCOUNT_LAUNCH_CALLS;
    case CALL_GRAPH_LAUNCH:
    case CALL_MEMSET:
        return ACCOUNT_LAUNCH_CALLS;
    case CALL_COPY:
        return ACCOUNT_COPIES;
    case CALL_WAIT:
        return ACCOUNT_WAKE_UP;
    case CALL_ALLOCATION:
        return ACCOUNT_ALLOCATION;
    case CALL_MODULE_LOAD:
    case CALL_FUNCTION_LOAD:
        return ACCOUNT_LOADING;
    default:
        return account_of_other_call(activity, &cursor->call, request);
    }
}

/* Charges the parts of [start, end) that `stretches` of the `allowed` accounts cover, up to `most`.
 * Returns how much that was. */
static double charge_stretches(Profile *profile, const GArray *stretches, size_t *cursor,
                               int64_t start, int64_t end, AccountSet allowed, double most)
{
    while (*cursor < stretches->len && ROW(Stretch, stretches, *cursor)->end <= start)
        ++*cursor;
    double charged = 0;
    for (size_t i = *cursor; i < stretches->len && ROW(Stretch, stretches, i)->start < end; i++) {
        const Stretch *stretch = ROW(Stretch, stretches, i);
        if (!(allowed & (1u << stretch->account)))
            continue;
        double covered =
            (double)(MIN(end, stretch->end) - MAX(start, stretch->start)) * stretch->share;
        covered = MIN(covered, most - charged);
        profile->accounts[stretch->account] += covered;
        charged += covered;
    }
    return charged;
}

/* A piece of the cursor's call, or of a gap between calls. */
static void charge_piece(Sweep *sweep, Id thread, gboolean in_call, int64_t start, int64_t end)
{
    const Lane *lane = sweep->activity->lanes[thread];
    Cursor *cursor = &sweep->cursors[thread];
    Profile *profile = sweep->profile;
    const Request *request =
        in_call ? ROW(Request, sweep->activity->requests, cursor->call.request) : NULL;
    Account account = in_call            ? account_of_call(sweep->activity, cursor, request)
                      : lane->usage->len ? ACCOUNT_ON_CPU
                                         : ACCOUNT_HOST;
    if (account == ACCOUNT_LAUNCH_CALLS && sweep->launches_wait)
        account = ACCOUNT_GPU_WAIT;
    /* A call that sleeps does so for its own reasons. */
    AccountSet marks = in_call ? ACCOUNT(JIT) | ACCOUNT(RECORDER) | ACCOUNT(LOADING) : ALL_ACCOUNTS;
    AccountSet absences = in_call ? ACCOUNT(CPU_WAIT) | ACCOUNT(THROTTLED) : ALL_ACCOUNTS;
    double left = end - start;
    left -= charge_stretches(profile, lane->marks, &cursor->mark, start, end, marks, left);
    left -= charge_stretches(profile, lane->off_cpu, &cursor->off_cpu, start, end, absences, left);
    profile->accounts[account] += left;
    if (in_call && account != ACCOUNT_HOST)
        profile->exposed_by_api[request->api] += left;
}

/* Moves on to the thread's first call that ends after `time`, if there is one. */
static gboolean find_call(const Activity *activity, Id thread, Cursor *cursor, int64_t time)
{
    const Lane *lane = activity->lanes[thread];
    if (cursor->next_call > 0 && cursor->call.end > time)
        return TRUE;
    while (cursor->next_call < lane->calls.len) {
        cursor->index = lane_call(lane, cursor->next_call++);
        if (activity_call(activity, cursor->index).end > time) {
            cursor->call = activity_call(activity, cursor->index);
            return TRUE;
        }
    }
    return FALSE;
}

static void charge_thread(Sweep *sweep, Id thread, int64_t start, int64_t end)
{
    Cursor *cursor = &sweep->cursors[thread];
    while (start < end) {
        gboolean found = find_call(sweep->activity, thread, cursor, start);
        gboolean in_call = found && cursor->call.start <= start;
        int64_t until = !found ? end : MIN(end, in_call ? cursor->call.end : cursor->call.start);
        charge_piece(sweep, thread, in_call, start, until);
        start = until;
    }
}

/* With no operation to say which thread matters, it is the one that makes the next call. */
static void charge_callers(Sweep *sweep, int64_t start, int64_t end)
{
    const Packed *calls = sweep->activity->calls;
    while (start < end) {
        while (sweep->next_call + 1 < calls->len && call_at(calls, sweep->next_call).end <= start)
            sweep->next_call++;
        Call call = call_at(calls, sweep->next_call);
        int64_t until = call.end > start ? MIN(end, call.end) : end;
        charge_thread(sweep, call.thread, start, until);
        start = until;
    }
}

static void charge_idle(Sweep *sweep, int64_t start, int64_t end)
{
    const Activity *activity = sweep->activity;
    Id launch =
        sweep->next_op < activity->ops->len ? activity_launch_of(activity, sweep->next_op) : NO_ID;
    if (sweep->next_op < activity->queued_before) {
        sweep->profile->accounts[ACCOUNT_GPU_WAIT] += end - start;
        return;
    }
    if (launch == NO_ID) {
        charge_callers(sweep, start, end);
        return;
    }
    Call call = activity_call(activity, launch);
    int64_t queued = CLAMP(call.end, start, end);
    charge_thread(sweep, call.thread, start, queued);
    sweep->profile->accounts[ACCOUNT_GPU_WAIT] += end - queued;
    if (end - queued > LONG_GPU_WAIT)
        sweep->profile->long_gpu_waits += end - queued;
}

static int64_t start_of_op(const Packed *ops, size_t index)
{
    return index < ops->len ? op_at(ops, index).start : INT64_MAX;
}

static void start_ops(Sweep *sweep, int64_t time)
{
    static const Account accounts[WORK_KINDS] = {
        [WORK_KERNEL] = ACCOUNT_KERNELS,      [WORK_COPY] = ACCOUNT_COPIES,
        [WORK_MEMSET] = ACCOUNT_COPIES,       [WORK_MIGRATION] = ACCOUNT_MIGRATION,
        [WORK_PREFETCH] = ACCOUNT_COPIES,     [WORK_FAULT] = ACCOUNT_MIGRATION,
        [WORK_REMOTE_MAP] = ACCOUNT_MIGRATION};
    const Packed *ops = sweep->activity->ops;
    for (; sweep->next_start <= time; sweep->next_start = start_of_op(ops, ++sweep->next_op)) {
        WorkKind kind = trace_work_at(sweep->activity->trace, ops, sweep->next_op)->kind;
        int64_t end = sweep->next_start + numbers_at(&ops->duration, sweep->next_op);
        sweep->busy_until[accounts[kind]] = MAX(sweep->busy_until[accounts[kind]], end);
    }
}

static void charge_step(Sweep *sweep, int64_t time, int64_t end)
{
    /* A kernel that faults stands still while its pages move. */
    static const Account by_rank[] = {ACCOUNT_MIGRATION, ACCOUNT_KERNELS, ACCOUNT_COPIES};
    while (time < end) {
        start_ops(sweep, time);
        int64_t until = MIN(end, sweep->next_start);
        for (size_t rank = 0; rank < G_N_ELEMENTS(by_rank); rank++) {
            int64_t busy = CLAMP(sweep->busy_until[by_rank[rank]], time, until);
            sweep->profile->accounts[by_rank[rank]] += busy - time;
            time = busy;
        }
        if (time < until)
            charge_idle(sweep, time, until);
        time = until;
    }
}

static void charge_whole_step(Sweep *sweep, const Steps *steps, Id step)
{
    int64_t start = steps->bounds[step], end = steps->bounds[step + 1], busy = end;
    /* Under a backlog the GPU is taken to be busy from the step's first work on. */
    if (steps->timing && steps->timing[step] == STEP_BACKLOG)
        busy = CLAMP(steps_first_queued(sweep->activity, steps, step), start, end);
    sweep->launches_wait = sweep->activity->queue_is_full && end <= steps->known_until;
    charge_step(sweep, start, busy);
    sweep->profile->accounts[ACCOUNT_GPU_WAIT] += end - busy;
}

void profiler_add_ledger(const Profiler *profiler)
{
    const Activity *activity = profiler->activity;
    g_autofree Cursor *cursors = g_new0(Cursor, activity->trace->threads->len + 1);
    Sweep sweep = {
        .activity = activity, .cursors = cursors, .next_start = start_of_op(activity->ops, 0)};
    /* Another thread is filling the rest of the profiles, and would share their cache lines. */
    Profile sums[3] = {0};
    for (Side side = SIDE_FAST; side <= SIDE_SLOW; side++)
        sums[side].exposed_by_api = profiler->by_side[side]->exposed_by_api;
    const Steps *steps = profiler->steps;
    for (Id step = 0; activity->calls->len > 0 && step < steps->count; step++) {
        sweep.profile = &sums[profiler->sides[step]];
        if (profiler_side(profiler, step))
            charge_whole_step(&sweep, steps, step);
    }
    for (Side side = SIDE_FAST; side <= SIDE_SLOW; side++) {
        memcpy(profiler->by_side[side]->accounts, sums[side].accounts, sizeof sums->accounts);
        profiler->by_side[side]->long_gpu_waits = sums[side].long_gpu_waits;
    }
}

void ledger_each_step(const Activity *activity, const Steps *steps, StepLedger *take, gpointer data)
{
    g_autofree Cursor *cursors = g_new0(Cursor, activity->trace->threads->len + 1);
    g_auto(Profile) profile = {.exposed_by_api = g_new0(double, activity->trace->texts->len)};
    Sweep sweep = {activity, &profile, cursors, .next_start = start_of_op(activity->ops, 0)};
    Sweep by_calls = {activity->by_calls ? activity->by_calls : activity, &profile, cursors,
                      .next_start = INT64_MAX};
    for (Id step = 0; step < steps->count; step++) {
        memset(profile.accounts, 0, sizeof profile.accounts);
        charge_whole_step(steps_is_timed(steps, step) ? &sweep : &by_calls, steps, step);
        take(step, profile.accounts, data);
    }
}
