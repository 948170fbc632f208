/* CUPTI's activity interface, with the traps of the real one: a single subscriber, buffers that go
 * to whoever registered last, a plain flush that withholds unfinished work, a forced one that loses
 * its times, no flush in a forked child, graphs that stay timed if all else is off, and untimed
 * graphs that spoil the times of those that have not been collected. */
#include "base/clock.h"
#include "cupti_records.h"
#include "settings.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

typedef struct {
    Record record;
    uint64_t end;
} Slot;

typedef struct Buffer {
    struct Buffer *older;
    Slot *slots;
    size_t size, count;
    uint64_t end;
} Buffer;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static CUpti_BuffersCallbackRequestFunc request;
static CUpti_BuffersCallbackCompleteFunc complete;
static _Atomic bool subscribed, enabled[CUPTI_ACTIVITY_KIND_COUNT], managed_configured;
static Buffer *newest;
static _Atomic size_t dropped;
static pid_t owner;
CUpti_CallbackFunc cupti_subscriber;

static void store(const Record *record, uint64_t end)
{
    static long made;
    long drops = setting("DOUBLE_CUPTI_DROPS", 0);
    if (++made <= drops) {
        dropped++;
        return;
    }
    if (!newest || (newest->count + 1) * sizeof(Slot) > newest->size) {
        Buffer *buffer = calloc(1, sizeof *buffer);
        request((uint8_t **)&buffer->slots, &buffer->size, &(size_t){0});
        buffer->older = newest;
        newest = buffer;
    }
    Slot *slot = &newest->slots[newest->count++];
    *slot = (Slot){*record, end};
    newest->end = end > newest->end ? end : newest->end;
    if (made <= drops + setting("DOUBLE_CUPTI_UNTIMED", 0))
        records_erase_times(&slot->record);
}

static bool keeps_timing_graphs(void)
{
    return subscribed && !enabled[CUPTI_ACTIVITY_KIND_MEMCPY] &&
           !enabled[CUPTI_ACTIVITY_KIND_MEMCPY2] && !enabled[CUPTI_ACTIVITY_KIND_MEMSET] &&
           enabled[CUPTI_ACTIVITY_KIND_JIT];
}

static void spoil_graph_times(void)
{
    for (Buffer *buffer = newest; buffer; buffer = buffer->older)
        for (Slot *slot = buffer->slots; slot < buffer->slots + buffer->count; slot++)
            if (slot->record.any.kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL &&
                slot->record.kernel.graphId)
                slot->record.kernel.end += SECOND;
}

static void observe(const GpuEvent *event)
{
    Record records[MAX_RECORDS_PER_EVENT];
    size_t count = records_describe(event, records);
    pthread_mutex_lock(&lock);
    if (event->graph && !enabled[CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL])
        spoil_graph_times();
    for (size_t i = 0; i < count; i++)
        if (enabled[records[i].any.kind] || (event->graph && keeps_timing_graphs()))
            store(&records[i], event->end);
    pthread_mutex_unlock(&lock);
}

/* Newest first, as records come in no order. */
CUptiResult cuptiActivityFlushAll(uint32_t flags)
{
    if (owner != getpid())
        abort();
    pthread_mutex_lock(&lock);
    uint64_t now = clock_read(CLOCK_REALTIME);
    for (Buffer **link = &newest, *buffer; (buffer = *link);) {
        if (buffer->end > now && !(flags & CUPTI_ACTIVITY_FLAG_FLUSH_FORCED)) {
            link = &buffer->older;
            continue;
        }
        for (size_t i = 0; i < buffer->count; i++)
            if (buffer->slots[i].end > now)
                records_erase_times(&buffer->slots[i].record);
        complete(NULL, 0, (uint8_t *)buffer->slots, buffer->size, buffer->count * sizeof(Slot));
        *link = buffer->older;
        free(buffer);
    }
    pthread_mutex_unlock(&lock);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t used, CUpti_Activity **record)
{
    uint8_t *next = *record ? (uint8_t *)*record + sizeof(Slot) : buffer;
    *record = (CUpti_Activity *)next;
    if (next + sizeof(Slot) == buffer + used && setting("DOUBLE_CUPTI_INVALID", 0))
        return CUPTI_ERROR_INVALID_KIND;
    return next < buffer + used ? CUPTI_SUCCESS : CUPTI_ERROR_MAX_LIMIT_REACHED;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t stream, size_t *count)
{
    *count = atomic_exchange(&dropped, 0);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc on_request,
                                           CUpti_BuffersCallbackCompleteFunc on_complete)
{
    request = on_request;
    complete = on_complete;
    owner = getpid();
    driver_observer = observe;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind)
{
    CUptiResult result = kind == CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER && !managed_configured
                             ? CUPTI_ERROR_NOT_READY
                             : setting("DOUBLE_CUPTI_ERROR", CUPTI_SUCCESS);
    enabled[kind] = result == CUPTI_SUCCESS;
    return result;
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind)
{
    enabled[kind] = false;
    return CUPTI_SUCCESS;
}

CUptiResult
cuptiActivityConfigureUnifiedMemoryCounter(CUpti_ActivityUnifiedMemoryCounterConfig *config,
                                           uint32_t count)
{
    managed_configured = !setting("DOUBLE_NO_MIGRATIONS", 0);
    return managed_configured ? CUPTI_SUCCESS : CUPTI_ERROR_UM_PROFILING_NOT_SUPPORTED;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback,
                           void *context)
{
    cupti_subscriber = callback;
    if (setting("DOUBLE_CUPTI_TAKEN", 0) || atomic_exchange(&subscribed, true))
        return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    *subscriber = (CUpti_SubscriberHandle)&subscribed;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle subscriber)
{
    subscribed = false;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiFinalize(void)
{
    driver_observer = NULL;
    return cuptiUnsubscribe(NULL);
}

static _Atomic CUpti_ActivityThreadIdType thread_id_type;

CUptiResult cuptiGetThreadIdType(CUpti_ActivityThreadIdType *type)
{
    *type = thread_id_type;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiSetThreadIdType(CUpti_ActivityThreadIdType type)
{
    thread_id_type = type;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetVersion(uint32_t *version)
{
#ifdef AS_CUPTI_12_6
    *version = 24;
#else
    *version = 130001;
#endif
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult result, const char **text)
{
    *text = result == CUPTI_ERROR_INSUFFICIENT_PRIVILEGES ? "CUPTI_ERROR_INSUFFICIENT_PRIVILEGES"
                                                          : "CUPTI_ERROR_UNKNOWN";
    return CUPTI_SUCCESS;
}
