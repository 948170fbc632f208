/* The rows of a trace. Needs libc alone: the injected library fills some of them.
 *
 * Enum values and column order (schema.c) are part of the recording format: append, never
 * renumber. A number that was not measured is MISSING, never zero. */
#pragma once

#include <stdint.h>

/* An index into a table. Text 0 is the empty text. */
typedef uint32_t Id;
#define NO_ID UINT32_MAX
#define MISSING (-1)

typedef struct {
    int32_t pid;
    int32_t image; /* counts the programs that one pid has run CUDA in, through exec */
} Process;

typedef struct {
    Id process;
    int32_t tid;
} Thread;

typedef struct {
    Id uuid;
} Device;

typedef struct {
    Id process;
    Id device;
    int32_t context, stream, channel;
} Queue;

typedef enum {
    WORK_KERNEL,
    WORK_COPY,
    WORK_MEMSET,
    WORK_MIGRATION,  /* managed pages moved because something touched them */
    WORK_PREFETCH,   /* managed pages moved because the program asked */
    WORK_FAULT,      /* a group of GPU page faults; `bytes` counts them */
    WORK_REMOTE_MAP, /* managed pages left where they are and mapped across the bus */
    WORK_KINDS
} WorkKind;

typedef enum {
    MEMORY_UNKNOWN,
    MEMORY_PAGEABLE,
    MEMORY_PINNED,
    MEMORY_DEVICE,
    MEMORY_MANAGED,
    MEMORY_KINDS
} MemoryKind;

/* What a GPU operation does. Shared by all operations that do the same. */
typedef struct {
    int64_t bytes;
    uint32_t kind; /* WorkKind */
    Id name;       /* mangled */
    int32_t grid[3], block[3];
    int32_t registers, shared_bytes, local_bytes;
    uint32_t from, to; /* MemoryKind */
    uint32_t in_graph;
} Work;

/* One operation on a GPU. */
typedef struct {
    int64_t start, end;
    Id work, queue;
    uint32_t correlation; /* rises with each CUDA call of the process; a graph's nodes share one */
} Op;

typedef enum {
    CALL_LAUNCH,
    CALL_GRAPH_LAUNCH,
    CALL_COPY,
    CALL_MEMSET,
    CALL_WAIT,
    CALL_ALLOCATION,
    CALL_MODULE_LOAD,
    CALL_FUNCTION_LOAD,
    CALL_GRAPH_BUILD, /* also work that a capture recorded and did not run */
    CALL_TIMER,
    CALL_OTHER,
    CALL_KINDS
} CallKind;

/* What a driver call asks for. Shared by all calls that ask the same. */
typedef struct {
    int64_t amount; /* bytes, a launch's blocks, or a graph's kernels */
    uint32_t kind;  /* CallKind */
    Id api;
    Id kernel; /* mangled */
    union {
        struct {
            uint32_t blocks : 1;  /* the call returns only once the GPU has done it */
            uint32_t untimed : 1; /* its work was queued in a pause of device timing */
            uint32_t spare : 30;  /* named, so that it starts as zero */
        };
        uint32_t flags;
    };
} Request;

/* How many operations a call that queues work is taken to queue. */
static inline int64_t request_ops(const Request *request)
{
    return request->kind == CALL_GRAPH_LAUNCH && request->amount > 0 ? request->amount : 1;
}

typedef struct {
    int64_t start, end;
    Id request, thread;
} Call;

typedef enum {
    SPAN_RANGE, /* NVTX */
    SPAN_GARBAGE_COLLECTION,
    SPAN_JIT_COMPILE,
    SPAN_JIT_CACHE,
    SPAN_LAZY_LOAD,
    SPAN_QUEUE_FULL,
    SPAN_RECORDER, /* gpuwhy's or CUPTI's own work on a thread of the program */
    /* These come only from other profilers' files. They may overlap, and may lie inside a call. */
    SPAN_DATA_LOADING,      /* a framework fetches the next batch */
    SPAN_FRAMEWORK_COMPILE, /* torch.compile or XLA at work */
    SPAN_SLEEP,
    SPAN_READ_WRITE, /* of a file, a pipe or a socket */
    SPAN_BLOCKED,    /* on a lock, a poll or a child */
    SPAN_KINDS
} SpanKind;

/* A stretch of host time that is not a driver call. */
typedef struct {
    int64_t start, end;
    uint32_t kind; /* SpanKind */
    Id name, thread;
} Span;

/* A thread's running totals, which it takes itself when a long call or a long gap ends. */
typedef struct {
    int64_t time, cpu_time;
    int64_t sleeps, preemptions, minor_faults, major_faults, disk_blocks;
    Id thread;
    int32_t cpu;
} Usage;

/* Where a thread's program counter was while it ran. */
typedef struct {
    int64_t time;
    Id thread, function, library;
} Sample;

typedef enum {
    COUNTER_CLOCK_KHZ,
    COUNTER_INSTRUCTIONS,
    COUNTER_ACTIVE_CYCLES,
    COUNTER_DRAM_BYTES,
    COUNTER_PCIE_BYTES,
    COUNTER_L2_SECTORS,
    COUNTER_KINDS
} CounterKind;

/* Device-wide hardware counters over one interval. */
typedef struct {
    int64_t start, end;
    int64_t values[COUNTER_KINDS];
    Id device;
} Counters;

typedef enum {
    /* Of a device. */
    METRIC_SM_MHZ,
    METRIC_MEMORY_MHZ,
    METRIC_CLOCK_REASONS, /* ClockReason bits */
    METRIC_MILLIWATTS,
    METRIC_CELSIUS,
    METRIC_PSTATE,
    METRIC_GPU_PERCENT,
    METRIC_GPU_PROCESSES,
    /* Of a thread. All but the first two are running totals. */
    METRIC_THREAD_STATE, /* ThreadState */
    METRIC_THREAD_CPU,
    METRIC_THREAD_CPU_TIME,
    METRIC_THREAD_SLEEPS,
    METRIC_THREAD_PREEMPTIONS,
    METRIC_THREAD_MINOR_FAULTS,
    METRIC_THREAD_MAJOR_FAULTS,
    /* Running totals of a process, or of its cgroup. */
    METRIC_READ_BYTES,
    METRIC_WRITTEN_BYTES,
    METRIC_THROTTLED_TIME,
    /* Of the machine. */
    METRIC_CPU_PRESSURE_TIME,
    METRIC_IO_PRESSURE_TIME,
    METRIC_MEMORY_PRESSURE_TIME,
    METRIC_WALL_CLOCK_OFFSET,
    METRIC_KINDS
} Metric;

/* NVML's clock event reasons. */
typedef enum {
    REASON_IDLE = 0x1,
    REASON_APPLICATION_CLOCKS = 0x2,
    REASON_POWER_CAP = 0x4,
    REASON_HARDWARE_SLOWDOWN = 0x8,
    REASON_SYNC_BOOST = 0x10,
    REASON_SOFTWARE_THERMAL = 0x20,
    REASON_HARDWARE_THERMAL = 0x40,
    REASON_POWER_BRAKE = 0x80,
    REASON_DISPLAY_CLOCKS = 0x100,
} ClockReason;

typedef enum {
    STATE_RUNNABLE,
    STATE_IO,
    STATE_TIMER,
    STATE_LOCK,
    STATE_PEER, /* a pipe, a socket or a child */
    STATE_ASLEEP,
    STATE_KINDS
} ThreadState;

typedef struct {
    int64_t time, value;
    uint32_t metric; /* Metric */
    Id owner;        /* a device, thread or process, as the metric says; 0 for the machine */
} Reading;

/* Device code as the program handed it to the driver. */
typedef struct {
    Id process;
    Id machine_code, ptx; /* the compute capabilities it holds of each, as in "80 90" */
    int32_t debug;        /* built with -G: 1, 0 or MISSING */
} Module;

/* A kernel that was launched, and where its code came from. */
typedef struct {
    Id name, module;
} Function;

typedef enum { SCOPE_RUN, SCOPE_PROCESS, SCOPE_DEVICE, SCOPE_KINDS } Scope;

/* One item of the set-up. The keys are in facts.h. A later value replaces an earlier one. */
typedef struct {
    uint32_t scope; /* Scope */
    Id owner;
    Id key, value;
} Fact;
