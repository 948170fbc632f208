/* Builds the trace of an imagined program, call by call. A launch returns at once and its work runs
 * when its stream is free; a wait returns when all work is done. */
#pragma once

#include "analysis/profile.h"
#include "base/clock.h"

#define CALL_TIME (4 * MICROSECOND)
#define START_DELAY (2 * MICROSECOND) /* from a launch's return to its start on an idle stream */
#define WAKE_TIME (3 * MICROSECOND)
#define STREAMS 4
#define THREADS 3

typedef struct {
    Trace *trace;
    Id thread;
    int32_t stream; /* that the next calls use; free to change, like `thread` */
    int64_t now, cpu_time, sleeps, stream_done[STREAMS];
    uint32_t correlation;
    gboolean untimed;    /* whether device timing is paused; free to change */
    int64_t timing_cost; /* that a call pays for each operation that is timed */
    GPtrArray *activities;
    const Activity *activity; /* these two are set by program_analyse() */
    Steps *steps;
} Program;

Program *program_new(int64_t start);
void program_free(Program *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Program, program_free)

/* Each returns the index of its call. */
Id program_call(Program *program, CallKind kind, const char *kernel, int64_t time);
Id program_launch(Program *program, const char *kernel, int64_t time);
Id program_copy(Program *program, int64_t time);
Id program_graph(Program *program, size_t kernels, int64_t time_each);
Id program_wait(Program *program);

void program_compute(Program *program, int64_t time);
void program_sleep(Program *program, int64_t time);

/* A span from `start` until now. */
void program_span(Program *program, SpanKind kind, const char *name, int64_t start);

/* Ends the program. No call may follow. */
const Steps *program_analyse(Program *program);
