#include "trace/schema.h"

#include "trace/rows.h"

#define COLUMN(field, kind, bound)                                   \
    {                                                                \
        offsetof(ROW, field), sizeof(((ROW *)0)->field), kind, bound \
    }
#define NUMBER(field) COLUMN(field, COLUMN_NUMBER, 0)
#define RISING(field) COLUMN(field, COLUMN_RISING, 0)
#define TIME(field) COLUMN(field, COLUMN_TIME, 0)
#define TOTAL TIME
#define INTERVAL TIME(start), COLUMN(end, COLUMN_END, 0)
#define TEXT(field) COLUMN(field, COLUMN_TEXT, 0)
#define REFERS(field, table) COLUMN(field, COLUMN_ROW, TABLE_##table)
#define ENUM(field, count) COLUMN(field, COLUMN_ENUM, count)

/* clang-format off */
#define ROW Process
static const Column processes[] = {NUMBER(pid), NUMBER(image)};
#undef ROW
#define ROW Thread
static const Column threads[] = {REFERS(process, PROCESSES), NUMBER(tid)};
#undef ROW
#define ROW Device
static const Column devices[] = {TEXT(uuid)};
#undef ROW
#define ROW Queue
static const Column queues[] = {
    REFERS(process, PROCESSES), REFERS(device, DEVICES), NUMBER(context), NUMBER(stream),
    NUMBER(channel)};
#undef ROW
#define ROW Work
static const Column works[] = {
    NUMBER(bytes), ENUM(kind, WORK_KINDS), TEXT(name), NUMBER(grid[0]), NUMBER(grid[1]),
    NUMBER(grid[2]), NUMBER(block[0]), NUMBER(block[1]), NUMBER(block[2]), NUMBER(registers),
    NUMBER(shared_bytes), NUMBER(local_bytes), ENUM(from, MEMORY_KINDS), ENUM(to, MEMORY_KINDS),
    ENUM(in_graph, 2)};
#undef ROW
#define ROW Request
static const Column requests[] = {
    NUMBER(amount), ENUM(kind, CALL_KINDS), TEXT(api), TEXT(kernel), ENUM(flags, 4)};
#undef ROW
#define ROW Module
static const Column modules[] = {
    REFERS(process, PROCESSES), TEXT(machine_code), TEXT(ptx), NUMBER(debug)};
#undef ROW
#define ROW Function
static const Column functions[] = {TEXT(name), REFERS(module, MODULES)};
#undef ROW
#define ROW Fact
static const Column facts[] = {ENUM(scope, SCOPE_KINDS), NUMBER(owner), TEXT(key), TEXT(value)};
#undef ROW
#define ROW Op
static const Column ops[] = {
    INTERVAL, REFERS(work, WORKS), REFERS(queue, QUEUES), RISING(correlation)};
#undef ROW
#define ROW Call
static const Column calls[] = {INTERVAL, REFERS(request, REQUESTS), REFERS(thread, THREADS)};
#undef ROW
#define ROW Span
static const Column spans[] = {
    INTERVAL, ENUM(kind, SPAN_KINDS), TEXT(name), REFERS(thread, THREADS)};
#undef ROW
#define ROW Usage
static const Column usage[] = {
    TIME(time), TOTAL(cpu_time), TOTAL(sleeps), TOTAL(preemptions), TOTAL(minor_faults),
    TOTAL(major_faults), TOTAL(disk_blocks), REFERS(thread, THREADS), NUMBER(cpu)};
#undef ROW
#define ROW Sample
static const Column samples[] = {
    TIME(time), REFERS(thread, THREADS), TEXT(function), TEXT(library)};
#undef ROW
#define ROW Counters
static const Column counters[] = {
    INTERVAL, NUMBER(values[0]), NUMBER(values[1]), NUMBER(values[2]), NUMBER(values[3]),
    NUMBER(values[4]), NUMBER(values[5]), REFERS(device, DEVICES)};
#undef ROW
#define ROW Reading
static const Column readings[] = {
    TIME(time), NUMBER(value), ENUM(metric, METRIC_KINDS), NUMBER(owner)};
#undef ROW

#define SCHEMA(columns, type) {columns, G_N_ELEMENTS(columns), sizeof(type)}
const Schema schemas[TABLE_COUNT] = {
    [TABLE_PROCESSES] = SCHEMA(processes, Process),
    [TABLE_THREADS] = SCHEMA(threads, Thread),
    [TABLE_DEVICES] = SCHEMA(devices, Device),
    [TABLE_QUEUES] = SCHEMA(queues, Queue),
    [TABLE_WORKS] = SCHEMA(works, Work),
    [TABLE_REQUESTS] = SCHEMA(requests, Request),
    [TABLE_MODULES] = SCHEMA(modules, Module),
    [TABLE_FUNCTIONS] = SCHEMA(functions, Function),
    [TABLE_FACTS] = SCHEMA(facts, Fact),
    [TABLE_OPS] = SCHEMA(ops, Op),
    [TABLE_CALLS] = SCHEMA(calls, Call),
    [TABLE_SPANS] = SCHEMA(spans, Span),
    [TABLE_USAGE] = SCHEMA(usage, Usage),
    [TABLE_SAMPLES] = SCHEMA(samples, Sample),
    [TABLE_COUNTERS] = SCHEMA(counters, Counters),
    [TABLE_READINGS] = SCHEMA(readings, Reading),
};
/* clang-format on */
