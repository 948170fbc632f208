#include "inject/calls.h"

#include "base/clock.h"
#include "inject/activity.h"
#include "inject/driver.h"
#include "inject/emit.h"
#include "inject/graphs.h"
#include "inject/handles.h"
#include "inject/intervention.h"
#include "inject/pause.h"
#include "inject/session.h"
#include "inject/setup.h"

#include <sched.h>
#include <sys/resource.h>

/* A thread takes its usage when a call or a gap longer than this ends. Time off the CPU between two
 * readings then lies in that last stretch. Two system calls in 200 us cost about 0.3%. */
#define LONG_STRETCH (200 * MICROSECOND)
/* And at least this often, which catches what many short stretches add up to. */
#define USAGE_PERIOD (2 * MILLISECOND)
#define SLOW_CALL (10 * MICROSECOND)

#pragma weak gpuwhy_intervene

static PER_THREAD struct {
    bool inside;
    int64_t last_call_end, last_usage;
} self;

static _Atomic int open_captures;

bool calls_are_ours(void)
{
    return self.inside;
}

void calls_ignore_thread(void)
{
    self.inside = true;
}

static void emit_usage(int64_t time)
{
    struct rusage totals;
    getrusage(RUSAGE_THREAD, &totals);
    /* getrusage's own CPU time is as stale as the last tick. */
    UsageEvent event = {.usage = {.time = time,
                                  .cpu_time = clock_read(CLOCK_THREAD_CPUTIME_ID),
                                  .sleeps = totals.ru_nvcsw,
                                  .preemptions = totals.ru_nivcsw,
                                  .minor_faults = totals.ru_minflt,
                                  .major_faults = totals.ru_majflt,
                                  .disk_blocks = totals.ru_inblock + totals.ru_oublock,
                                  .cpu = sched_getcpu()},
                        .tid = emit_tid()};
    EMIT(EVENT_USAGE, event);
    self.last_usage = time;
}

static CUstream default_stream(const Hook *hook)
{
    return hook->per_thread_stream ? CU_STREAM_PER_THREAD : NULL;
}

static CUstream stream_of(const Hook *hook, const Word *arguments)
{
    const Api *api = hook->api;
    CUstream stream = api->stream ? (CUstream)arguments[api->stream - 1] : NULL;
    if (api->role == ROLE_LAUNCH_CONFIG && arguments[0])
        stream = ((const CUlaunchConfig *)arguments[0])->hStream;
    return stream ? stream : default_stream(hook);
}

static bool is_captured(CUstream stream)
{
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    /* The legacy stream cannot be captured. */
    return stream && driver.cuStreamIsCapturing &&
           driver.cuStreamIsCapturing(stream, &status) == CUDA_SUCCESS &&
           status != CU_STREAM_CAPTURE_STATUS_NONE;
}

/* Fills in what a successful call asked for, and keeps track of the handles it made. */
static void describe(const Hook *hook, const Word *arguments, CallEvent *call)
{
    const Api *api = hook->api;
    if (api->amount)
        call->amount = (int64_t)arguments[api->amount - 1];
    switch (api->role) {
    case ROLE_LAUNCH:
        call->kernel = handles_launched(arguments[0]);
        call->amount =
            (int64_t)(uint32_t)arguments[1] * (uint32_t)arguments[2] * (uint32_t)arguments[3];
        break;
    case ROLE_LAUNCH_CONFIG: {
        const CUlaunchConfig *config = (const CUlaunchConfig *)arguments[0];
        call->kernel = handles_launched(arguments[1]);
        call->amount = (int64_t)config->gridDimX * config->gridDimY * config->gridDimZ;
        break;
    }
    case ROLE_LOAD_IMAGE:
    case ROLE_LOAD_FILE:
        handles_add_module(*(Word *)arguments[0],
                           api->role == ROLE_LOAD_IMAGE ? (const void *)arguments[1] : NULL);
        break;
    case ROLE_GET_NAMED:
    case ROLE_GET_ALIAS:
        handles_derive(*(Word *)arguments[0], arguments[1],
                       api->role == ROLE_GET_NAMED ? (const char *)arguments[2] : NULL);
        break;
    case ROLE_INSTANTIATE:
        handles_set_graph(*(Word *)arguments[0], graph_count_kernels((CUgraph)arguments[1]));
        break;
    case ROLE_MASK_NODE:
        handles_set_graph(arguments[0], MISSING);
        break;
    case ROLE_LAUNCH_GRAPH:
        call->amount = handles_graph_kernels(arguments[0]);
        break;
    case ROLE_CONTEXT:
        session_await_counters();
        break;
    case ROLE_BEGIN_CAPTURE:
        open_captures++;
        break;
    case ROLE_END_CAPTURE:
        open_captures--;
        break;
    default:
        break;
    }
    if (open_captures > 0 && (api->stream || api->kind == CALL_LAUNCH) &&
        is_captured(stream_of(hook, arguments)))
        call->kind = CALL_GRAPH_BUILD;
}

static void describe_failure(const Api *api, int result, CallEvent *call)
{
    call->kind = CALL_OTHER; /* it queued no work */
    /* A capture that broke the rules ends all the same, without a graph. */
    if (api->role == ROLE_END_CAPTURE && (result == CUDA_ERROR_STREAM_CAPTURE_INVALIDATED ||
                                          result == CUDA_ERROR_STREAM_CAPTURE_UNJOINED))
        open_captures--;
}

static int perform(const Hook *hook, const Word *arguments)
{
    if (!gpuwhy_intervene)
        return calls_invoke(hook->real, arguments);
    return gpuwhy_intervene(&(DriverCall){hook->api, hook->real, arguments,
                                          stream_of(hook, arguments), default_stream(hook),
                                          open_captures > 0});
}

static int record(Hook *hook, const Word *arguments)
{
    const Api *api = hook->api;
    if (api->role == ROLE_INSTANTIATE)
        activity_expect_graphs();
    WorkTiming timing = pause_begin_work(api, arguments, open_captures > 0);
    CallEvent call = {.start = clock_now(), .amount = MISSING, .kind = api->kind};
    if (call.start - self.last_call_end > LONG_STRETCH)
        emit_usage(call.start);
    int result = perform(hook, arguments);
    self.last_call_end = call.end = clock_now();

    call.kind |= api->blocks ? CALL_BLOCKS : 0;
    if (result == CUDA_SUCCESS)
        describe(hook, arguments, &call);
    else
        describe_failure(api, result, &call);
    pause_end_work(timing, call.kind == CALL_GRAPH_LAUNCH ? call.amount : 0);
    if (timing == WORK_UNTIMED && (call.kind & ~CALL_BLOCKS) <= CALL_MEMSET)
        call.kind |= CALL_UNTIMED;
    if (!api->only_if_slow || call.end - call.start > SLOW_CALL) {
        if (!hook->name)
            hook->name = emit_text(api->name);
        call.api = hook->name;
        call.tid = emit_tid();
        EMIT(EVENT_CALL, call);
    }
    if (call.end - call.start > LONG_STRETCH || call.end - self.last_usage > USAGE_PERIOD)
        emit_usage(call.end);
    if (api->blocks)
        pause_after_wait(open_captures > 0);
    return result;
}

/* cuGetProcAddress(symbol, &function, version, flags, ...) also hands out itself. */
static int get_address(Hook *hook, const Word *arguments)
{
    int result = calls_invoke(hook->real, arguments);
    void **function = (void **)arguments[1];
    setup_note_api_version((int)arguments[2]);
    if (result == CUDA_SUCCESS && function)
        *function = hooks_wrap((const char *)arguments[0], *function,
                               arguments[3] & CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM);
    return result;
}

int calls_forward(Hook *hook, const Word *arguments)
{
    if (self.inside)
        return calls_invoke(hook->real, arguments);
    self.inside = true;
    int result;
    switch (hook->api->role) {
    case ROLE_GET_ADDRESS:
        result = get_address(hook, arguments);
        break;
    case ROLE_INIT:
        result = calls_invoke(hook->real, arguments);
        session_start(result);
        break;
    case ROLE_UNRECORDED:
        result = emit_active() ? perform(hook, arguments) : calls_invoke(hook->real, arguments);
        break;
    case ROLE_FOREIGN_CUPTI:
        activity_yield();
        result = calls_invoke(hook->real, arguments);
        break;
    default:
        result = emit_active() ? record(hook, arguments) : calls_invoke(hook->real, arguments);
    }
    self.inside = false;
    return result;
}
