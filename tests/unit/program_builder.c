#include "program_builder.h"

static void take_usage(Program *program)
{
    trace_add(
        program->trace, TABLE_USAGE,
        &(Usage){program->now, program->cpu_time, program->sleeps, .thread = program->thread});
}

Program *program_new(int64_t start)
{
    Program *program = g_new(Program, 1);
    Trace *trace = trace_new();
    *program = (Program){.trace = trace, .now = start};
    trace_add(trace, TABLE_PROCESSES, &(Process){.pid = 100});
    trace_add(trace, TABLE_DEVICES, &(Device){0});
    for (int32_t thread = 0; thread < THREADS; thread++)
        trace_add(trace, TABLE_THREADS, &(Thread){.tid = 100 + thread});
    for (int32_t stream = 0; stream < STREAMS; stream++)
        trace_add(trace, TABLE_QUEUES, &(Queue){.stream = stream, .channel = stream});
    take_usage(program);
    return program;
}

void program_free(Program *program)
{
    g_clear_pointer(&program->steps, steps_free);
    g_clear_pointer(&program->activities, g_ptr_array_unref);
    trace_free(program->trace);
    g_free(program);
}

void program_compute(Program *program, int64_t time)
{
    program->now += time;
    program->cpu_time += time;
    take_usage(program);
}

void program_sleep(Program *program, int64_t time)
{
    program->now += time;
    program->sleeps++;
    take_usage(program);
}

static Id call_for(Program *program, int64_t amount, CallKind kind, const char *kernel,
                   int64_t time)
{
    Trace *trace = program->trace;
    gboolean is_work = kind <= CALL_MEMSET;
    Request request = {amount, kind, .kernel = trace_intern_text(trace, kernel),
                       .blocks = kind == CALL_WAIT, .untimed = is_work && program->untimed};
    time += is_work && !program->untimed ? amount * program->timing_cost : 0;
    trace_add(trace, TABLE_CALLS,
              &(Call){program->now, program->now + time,
                      trace_intern(trace, TABLE_REQUESTS, &request), program->thread});
    program->correlation++;
    program_compute(program, time);
    return trace->call_rows->len - 1;
}

Id program_call(Program *program, CallKind kind, const char *kernel, int64_t time)
{
    return call_for(program, 1, kind, kernel, time);
}

static void enqueue(Program *program, Work work, int64_t time)
{
    int64_t *done = &program->stream_done[program->stream];
    int64_t start = MAX(*done, program->now + START_DELAY);
    *done = start + time;
    if (program->untimed)
        return;
    trace_add(program->trace, TABLE_OPS,
              &(Op){start, *done, trace_intern(program->trace, TABLE_WORKS, &work), program->stream,
                    program->correlation});
}

static Work kernel_work(Program *program, const char *name, gboolean in_graph)
{
    return (Work){.name = trace_intern_text(program->trace, name),
                  .grid = {1, 1, 1},
                  .block = {32, 1, 1},
                  .in_graph = in_graph};
}

Id program_launch(Program *program, const char *kernel, int64_t time)
{
    Id call = program_call(program, CALL_LAUNCH, kernel, CALL_TIME);
    enqueue(program, kernel_work(program, kernel, FALSE), time);
    return call;
}

Id program_copy(Program *program, int64_t time)
{
    Id call = program_call(program, CALL_COPY, "", CALL_TIME);
    enqueue(program, (Work){1, WORK_COPY, .from = MEMORY_PINNED, .to = MEMORY_DEVICE}, time);
    return call;
}

Id program_graph(Program *program, size_t kernels, int64_t time_each)
{
    Id call = call_for(program, (int64_t)kernels, CALL_GRAPH_LAUNCH, "", CALL_TIME);
    while (kernels--)
        enqueue(program, kernel_work(program, "node", TRUE), time_each);
    return call;
}

Id program_wait(Program *program)
{
    int64_t done = program->now;
    for (int stream = 0; stream < STREAMS; stream++)
        done = MAX(done, program->stream_done[stream]);
    return program_call(program, CALL_WAIT, "", done - program->now + WAKE_TIME);
}

void program_span(Program *program, SpanKind kind, const char *name, int64_t start)
{
    trace_add(program->trace, TABLE_SPANS,
              &(Span){start, program->now, kind, trace_intern_text(program->trace, name),
                      program->thread});
}

const Steps *program_analyse(Program *program)
{
    trace_finish(program->trace);
    program->activities = activities_new(program->trace);
    program->activity = program->activities->pdata[0];
    return program->steps = steps_find(program->activity);
}
