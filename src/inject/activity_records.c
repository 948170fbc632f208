/* Records are read through their CUDA 11.8 layouts: later versions only append fields. */
#include "inject/activity_records.h"

#include "inject/emit.h"

static bool emit_op(const OpEvent *op)
{
    bool timed = op->start > 0 && op->end >= op->start;
    if (timed)
        EMIT(EVENT_OP, *op);
    return timed;
}

#define OP_OF(record)                                                                             \
    .start = (record)->start, .end = (record)->end, .ordinal = (record)->deviceId,                \
    .context = (record)->contextId, .stream = (record)->streamId, .channel = (record)->channelID, \
    .correlation = (record)->correlationId, .work.in_graph = (record)->graphId != 0

static MemoryKind memory_kind(unsigned kind)
{
    switch (kind) {
    case CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE:
        return MEMORY_PAGEABLE;
    case CUPTI_ACTIVITY_MEMORY_KIND_PINNED:
        return MEMORY_PINNED;
    case CUPTI_ACTIVITY_MEMORY_KIND_DEVICE:
    case CUPTI_ACTIVITY_MEMORY_KIND_ARRAY:
    case CUPTI_ACTIVITY_MEMORY_KIND_DEVICE_STATIC:
        return MEMORY_DEVICE;
    case CUPTI_ACTIVITY_MEMORY_KIND_MANAGED:
    case CUPTI_ACTIVITY_MEMORY_KIND_MANAGED_STATIC:
        return MEMORY_MANAGED;
    default:
        return MEMORY_UNKNOWN;
    }
}

#define COPY_OF(record)                                                   \
    OP_OF(record), .work.kind = WORK_COPY, .work.bytes = (record)->bytes, \
                   .work.from = memory_kind((record)->srcKind),           \
                   .work.to = memory_kind((record)->dstKind)

static bool emit_kernel(const CUpti_ActivityKernel8 *kernel)
{
    return emit_op(&(OpEvent){
        OP_OF(kernel),
        .name = emit_text(kernel->name),
        .work.kind = WORK_KERNEL,
        .work.grid = {kernel->gridX, kernel->gridY, kernel->gridZ},
        .work.block = {kernel->blockX, kernel->blockY, kernel->blockZ},
        .work.registers = kernel->registersPerThread,
        .work.shared_bytes = kernel->staticSharedMemory + kernel->dynamicSharedMemory,
        .work.local_bytes = kernel->localMemoryPerThread,
    });
}

static bool emit_managed(const CUpti_ActivityUnifiedMemoryCounter2 *counter)
{
    OpEvent op = {
        .start = counter->start,
        .end = counter->end > counter->start ? counter->end : counter->start,
        .ordinal = counter->srcId,
        .context = MISSING,
        .stream = MISSING,
        .channel = MISSING,
        .work = {.bytes = counter->value,
                 .kind = counter->flags == CUPTI_ACTIVITY_UNIFIED_MEMORY_MIGRATION_CAUSE_USER
                             ? WORK_PREFETCH
                             : WORK_MIGRATION,
                 .from = MEMORY_DEVICE,
                 .to = MEMORY_DEVICE}};
    switch (counter->counterKind) {
    case CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD:
        op.work.from = MEMORY_MANAGED;
        op.ordinal = counter->dstId;
        break;
    case CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOH:
        op.work.to = MEMORY_MANAGED;
        break;
    case CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOD:
        break;
    case CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_GPU_PAGE_FAULT:
        op.work.kind = WORK_FAULT;
        break;
    case CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_REMOTE_MAP:
        op.work.kind = WORK_REMOTE_MAP;
        op.ordinal = counter->dstId; /* the source is where the memory lies */
        op.end = op.start;
        break;
    default:
        return true;
    }
    return emit_op(&op);
}

static void emit_cupti_span(SpanKind kind, uint64_t start, uint64_t end, int32_t tid)
{
    SpanEvent span = {.start = start, .end = end, .kind = kind, .tid = tid, .on_cupti_clock = 1};
    if (start > 0 && end >= start)
        EMIT(EVENT_SPAN, span);
}

/* The first three fields and the times are where they were in the first overhead record. */
static void emit_overhead(const CUpti_ActivityOverhead *overhead)
{
    SpanKind kind = SPAN_RECORDER;
    switch (overhead->overheadKind) {
    case CUPTI_ACTIVITY_OVERHEAD_DRIVER_COMPILER:
        return; /* JIT records say more */
    case CUPTI_ACTIVITY_OVERHEAD_RUNTIME_TRIGGERED_MODULE_LOADING:
    case CUPTI_ACTIVITY_OVERHEAD_LAZY_FUNCTION_LOADING:
        kind = SPAN_LAZY_LOAD;
        break;
    case CUPTI_ACTIVITY_OVERHEAD_COMMAND_BUFFER_FULL:
        kind = SPAN_QUEUE_FULL;
        break;
    default:
        break;
    }
    if (overhead->objectKind == CUPTI_ACTIVITY_OBJECT_THREAD)
        emit_cupti_span(kind, overhead->start, overhead->end, overhead->objectId.pt.threadId);
}

bool activity_emit_record(const CUpti_Activity *record)
{
    switch (record->kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
        return emit_kernel((const void *)record);
    case CUPTI_ACTIVITY_KIND_MEMCPY:
        return emit_op(&(OpEvent){COPY_OF((const CUpti_ActivityMemcpy5 *)record)});
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
        return emit_op(&(OpEvent){COPY_OF((const CUpti_ActivityMemcpyPtoP4 *)record)});
    case CUPTI_ACTIVITY_KIND_MEMSET: {
        const CUpti_ActivityMemset4 *set = (const void *)record;
        return emit_op(&(OpEvent){OP_OF(set), .work.kind = WORK_MEMSET, .work.bytes = set->bytes,
                                  .work.to = memory_kind(set->memoryKind)});
    }
    case CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER:
        return emit_managed((const void *)record);
    case CUPTI_ACTIVITY_KIND_JIT: {
        const CUpti_ActivityJit *jit = (const void *)record;
        bool compiled = jit->jitOperationType == CUPTI_ACTIVITY_JIT_OPERATION_COMPILE;
        emit_cupti_span(compiled ? SPAN_JIT_COMPILE : SPAN_JIT_CACHE, jit->start, jit->end,
                        MISSING);
        return true;
    }
    case CUPTI_ACTIVITY_KIND_OVERHEAD:
        emit_overhead((const void *)record);
        return true;
    default:
        return true;
    }
}

bool activity_is_graph_kernel(const CUpti_Activity *record)
{
    return record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL &&
           ((const CUpti_ActivityKernel8 *)record)->graphId != 0;
}
