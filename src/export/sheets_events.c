/* The tables of what the GPU and the host did. */
#include "base/demangle.h"
#include "export/labels.h"
#include "export/sheet.h"

static Cell known_if(gboolean applies, int64_t value)
{
    return cell_known(applies ? value : MISSING);
}

static void write_works(const Source *source, Sink *sink)
{
    FOR_ROWS (Work, work, source->trace->works) {
        g_autofree char *name = label_work(source->trace, work, FALSE);
        g_autofree char *full_name = label_work(source->trace, work, TRUE);
        gboolean kernel = work->kind == WORK_KERNEL, fault = work->kind == WORK_FAULT;
        PUT_ROW(sink, cell_text(work_labels[work->kind]), cell_text(name),
                known_if(kernel, work->grid[0]), known_if(kernel, work->grid[1]),
                known_if(kernel, work->grid[2]), known_if(kernel, work->block[0]),
                known_if(kernel, work->block[1]), known_if(kernel, work->block[2]),
                known_if(kernel, work->registers), known_if(kernel, work->shared_bytes),
                known_if(kernel, work->local_bytes), known_if(!kernel && !fault, work->bytes),
                known_if(fault, work->bytes), cell_text(memory_labels[work->from]),
                cell_text(memory_labels[work->to]), cell_integer(work->in_graph),
                cell_text(full_name));
    }
}

SHEET(works, TEXT(kind), TEXT(name), INTEGER(grid_x), INTEGER(grid_y), INTEGER(grid_z),
      INTEGER(block_x), INTEGER(block_y), INTEGER(block_z), INTEGER(registers),
      INTEGER(shared_bytes), INTEGER(local_bytes), INTEGER(bytes), INTEGER(faults),
      TEXT(from_memory), TEXT(to_memory), INTEGER(in_graph), TEXT(full_name));

static void write_streams(const Source *source, Sink *sink)
{
    FOR_ROWS (Queue, queue, source->trace->queues)
        PUT_ROW(sink, cell_pid(source, queue->process), cell_id(queue->device),
                cell_known(queue->context), cell_known(queue->stream), cell_known(queue->channel));
}

SHEET(streams, INTEGER(pid), INTEGER(gpu), INTEGER(context), INTEGER(stream), INTEGER(channel));

static void write_operations(const Source *source, Sink *sink)
{
    for (Id index = 0; index < source->trace->ops->len; index++) {
        Op op = op_at(source->trace->ops, index);
        if (source_has_op(source, &op))
            PUT_ROW(sink, cell_time(source, op.start), cell_integer(op.end - op.start),
                    cell_id(source->step_of_op[index]), cell_id(source->call_of_op[index]),
                    cell_id(op.queue), cell_id(op.work));
    }
}

SHEET(operations, INTEGER(start_ns), INTEGER(duration_ns), INTEGER(step), INTEGER(call),
      DETAILS(stream), DETAILS(work));

static void write_threads(const Source *source, Sink *sink)
{
    FOR_ROWS (Thread, thread, source->trace->threads)
        PUT_ROW(sink, cell_pid(source, thread->process), cell_known(thread->tid));
}

SHEET(threads, INTEGER(pid), INTEGER(tid));

static void write_requests(const Source *source, Sink *sink)
{
    const Trace *trace = source->trace;
    FOR_ROWS (Request, request, trace->requests) {
        g_autofree char *kernel = demangle_short(trace_text(trace, request->kernel));
        gboolean has_bytes = request->kind == CALL_COPY || request->kind == CALL_MEMSET ||
                             request->kind == CALL_ALLOCATION;
        PUT_ROW(sink, cell_text(call_labels[request->kind]),
                cell_text(trace_text(trace, request->api)), cell_text(kernel),
                known_if(request->kind == CALL_LAUNCH, request->amount),
                known_if(has_bytes, request->amount), cell_integer(request->blocks),
                cell_integer(request->untimed));
    }
}

SHEET(requests, TEXT(kind), TEXT(name), TEXT(kernel), INTEGER(blocks), INTEGER(bytes),
      INTEGER(waits), INTEGER(untimed));

static void write_calls(const Source *source, Sink *sink)
{
    for (Id index = 0; index < source->trace->calls->len; index++) {
        Call call = call_at(source->trace->calls, index);
        if (source_has_thread(source, call.thread))
            PUT_ROW(sink, cell_time(source, call.start), cell_integer(call.end - call.start),
                    cell_id(source->step_of_call[index]), cell_id(index), cell_id(call.thread),
                    cell_id(call.request));
    }
}

SHEET(calls, INTEGER(start_ns), INTEGER(duration_ns), INTEGER(step), INTEGER(call), DETAILS(thread),
      DETAILS(request));

static void write_ranges(const Source *source, Sink *sink)
{
    FOR_ROWS (Span, span, source->trace->spans)
        if (source_has_thread(source, span->thread))
            PUT_ROW(sink, cell_time(source, span->start), cell_integer(span->end - span->start),
                    cell_id(span->thread), cell_text(span_labels[span->kind]),
                    cell_text(trace_text(source->trace, span->name)));
}

SHEET(ranges, INTEGER(start_ns), INTEGER(duration_ns), DETAILS(thread), TEXT(kind), TEXT(name));

static void write_steps(const Source *source, Sink *sink)
{
    FOR_ROWS (Sequence, steps, source->sequences) {
        if (steps->scope != SCOPE_PROCESS || !source_has_process(source, steps->owner))
            continue;
        for (Id step = 0; step < steps->count; step++)
            PUT_ROW(sink, cell_pid(source, steps->owner), cell_id(step),
                    cell_time(source, steps->bounds[step]),
                    cell_integer(steps->bounds[step + 1] - steps->bounds[step]),
                    cell_integer(step < steps->startup));
    }
}

SHEET(steps, INTEGER(pid), INTEGER(step), INTEGER(start_ns), INTEGER(duration_ns),
      INTEGER(startup));

static void write_totals(const Source *source, Sink *sink)
{
    const Trace *trace = source->trace;
    g_autoptr(GArray) totals = source_totals(source);
    FOR_ROWS (Total, total, totals) {
        g_autofree char *name = label_total(trace, total, FALSE);
        g_autofree char *full_name = label_total(trace, total, TRUE);
        PUT_ROW(sink, cell_pid(source, total->process),
                cell_text(total->work == NO_ID
                              ? "call"
                              : work_labels[ROW(Work, trace->works, total->work)->kind]),
                cell_text(name), cell_known(total->count), cell_known(total->time),
                cell_real(total->count > 0 && total->time >= 0
                              ? (double)total->time / (double)total->count
                              : NAN),
                cell_known(total->least), cell_known(total->most), cell_known(total->bytes),
                cell_text(full_name));
    }
}

SHEET(totals, INTEGER(pid), TEXT(kind), TEXT(name), INTEGER(count), INTEGER(total_ns),
      REAL(mean_ns), INTEGER(min_ns), INTEGER(max_ns), INTEGER(bytes), TEXT(full_name));
