#include "record/channel.h"

#include "base/clock.h"
#include "record/pacing.h"
#include "record/setup.h"
#include "trace/launchers.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>

#define MAX_ORDINALS 256

typedef struct {
    TextKey key;
    Id id; /* NO_ID until a row uses it: libraries name thousands of kernels that never run */
    int64_t last_launch;
    char text[];
} Text;

struct Channel {
    Sink *sink;
    Ring *ring;
    pid_t pid;
    Id process;
    GHashTable *texts; /* Text, by its key */
    Id devices[MAX_ORDINALS];
    gboolean has_worked;
    int32_t last_tid;
    Id last_thread;
    gboolean timing, unflushed; /* whether CUPTI is on, and may hold records */
    Pacing pacing;
    gboolean asked_pause, has_paused;
    uint64_t unplaced, reported_drops;
};

static Text *find_text(const Channel *channel, TextKey key)
{
    return key ? g_hash_table_lookup(channel->texts, &key) : NULL;
}

static const char *text_of(const Channel *channel, TextKey key)
{
    const Text *text = find_text(channel, key);
    return text ? text->text : "";
}

static Id id_of_text(Channel *channel, Text *text)
{
    if (text && text->id == NO_ID)
        text->id = trace_intern_text(channel->sink->trace, text->text);
    return text ? text->id : 0;
}

static Id text_id(Channel *channel, TextKey key)
{
    return id_of_text(channel, find_text(channel, key));
}

static Id thread_id(Channel *channel, int32_t tid)
{
    if (tid != channel->last_tid || tid == 0)
        channel->last_thread = sink_thread(channel->sink, channel->process, tid);
    channel->last_tid = tid;
    return channel->last_thread;
}

static Id device_id(const Channel *channel, int32_t ordinal)
{
    return ordinal >= 0 && ordinal < MAX_ORDINALS ? channel->devices[ordinal] : NO_ID;
}

static void read_text(Channel *channel, const void *event, size_t size)
{
    size_t length = size - sizeof(TextKey);
    Text *text = g_malloc0(sizeof *text + length + 1);
    text->key = *(const TextKey *)event;
    text->id = NO_ID;
    memcpy(text->text, (const TextKey *)event + 1, length);
    g_hash_table_add(channel->texts, text);
}

static void read_call(Channel *channel, const CallEvent *event)
{
    Trace *trace = channel->sink->trace;
    Text *kernel = find_text(channel, event->kernel);
    Request request = {event->amount,
                       event->kind & ~(CALL_BLOCKS | CALL_UNTIMED),
                       text_id(channel, event->api),
                       id_of_text(channel, kernel),
                       .blocks = (event->kind & CALL_BLOCKS) != 0,
                       .untimed = (event->kind & CALL_UNTIMED) != 0};
    Call call = {event->start, event->end, trace_intern(trace, TABLE_REQUESTS, &request),
                 thread_id(channel, event->tid)};
    trace_add(trace, TABLE_CALLS, &call);
    pacing_note_call(&channel->pacing, &call, &request, kernel ? &kernel->last_launch : NULL);
    channel->has_paused |= request.untimed;
    channel->has_worked |= request.kind < CALL_WAIT;
    channel->unflushed |= request.kind < CALL_WAIT;
    if (request.kind <= CALL_WAIT)
        g_hash_table_insert(channel->sink->last_calls, GUINT_TO_POINTER(call.thread),
                            GUINT_TO_POINTER(call.end / SECOND));
}

static void read_op(Channel *channel, const OpEvent *event)
{
    Sink *sink = channel->sink;
    Queue queue = {channel->process, device_id(channel, event->ordinal), event->context,
                   event->stream, event->channel};
    Op op = {.start = event->start, .end = event->end, .correlation = event->correlation};
    if (queue.device == NO_ID || !sink_from_wall_clock(sink, &op.start, &op.end)) {
        channel->unplaced++;
        return;
    }
    Work work = event->work;
    if (work.kind == WORK_KERNEL)
        pacing_note_kernel(&channel->pacing, &op);
    work.name = text_id(channel, event->name);
    op.work = trace_intern(sink->trace, TABLE_WORKS, &work);
    size_t known_queues = sink->trace->queues->len;
    op.queue = trace_intern(sink->trace, TABLE_QUEUES, &queue);
    if (op.queue == known_queues)
        g_hash_table_add(sink->used_devices, GUINT_TO_POINTER(queue.device));
    trace_add(sink->trace, TABLE_OPS, &op);
}

static void read_span(Channel *channel, const SpanEvent *event)
{
    Span span = {event->start, event->end, event->kind, text_id(channel, event->name),
                 thread_id(channel, event->tid)};
    if (!event->on_cupti_clock || sink_from_wall_clock(channel->sink, &span.start, &span.end))
        trace_add(channel->sink->trace, TABLE_SPANS, &span);
}

static void read_usage(Channel *channel, const UsageEvent *event)
{
    Usage usage = event->usage;
    usage.thread = thread_id(channel, event->tid);
    trace_add(channel->sink->trace, TABLE_USAGE, &usage);
}

static void read_function(Channel *channel, const FunctionEvent *event)
{
    Trace *trace = channel->sink->trace;
    Module module = {channel->process, text_id(channel, event->code.machine_code),
                     text_id(channel, event->code.ptx), event->code.debug};
    Function function = {text_id(channel, event->name),
                         trace_intern(trace, TABLE_MODULES, &module)};
    trace_intern(trace, TABLE_FUNCTIONS, &function);
}

static void read_device(Channel *channel, const DeviceEvent *event)
{
    if (event->ordinal >= 0 && event->ordinal < MAX_ORDINALS)
        channel->devices[event->ordinal] =
            sink_device(channel->sink, text_of(channel, event->uuid));
}

static gboolean tells_of_other_ranks(const char *key, const char *value)
{
    for (size_t i = 0; g_str_has_prefix(key, FACT_ENVIRONMENT) && i < LAUNCHER_COUNT; i++)
        if (g_str_equal(key + strlen(FACT_ENVIRONMENT), launchers[i].size))
            return g_ascii_strtoll(value, NULL, 10) > 1;
    return FALSE;
}

static void read_fact(Channel *channel, const FactEvent *event)
{
    const char *key = text_of(channel, event->key);
    gboolean of_device = event->ordinal != MISSING;
    trace_set_fact(channel->sink->trace, of_device ? SCOPE_DEVICE : SCOPE_PROCESS,
                   of_device ? device_id(channel, event->ordinal) : channel->process, key,
                   text_of(channel, event->value));
    channel->pacing.never_again |= tells_of_other_ranks(key, text_of(channel, event->value));
    if (g_str_equal(key, FACT_PROFILER))
        channel->sink->other_profiler = TRUE;
    if (g_str_equal(key, FACT_DEVICE_TIMING))
        channel->timing = g_str_equal(text_of(channel, event->value), TIMING_ON);
}

static void read_event(void *channel, EventKind kind, const void *event, size_t size)
{
#define READ_AS(event_kind, type, reader)           \
    if (kind == event_kind && size == sizeof(type)) \
    reader(channel, event)
    READ_AS(EVENT_CALL, CallEvent, read_call);
    READ_AS(EVENT_OP, OpEvent, read_op);
    READ_AS(EVENT_SPAN, SpanEvent, read_span);
    READ_AS(EVENT_USAGE, UsageEvent, read_usage);
    READ_AS(EVENT_FUNCTION, FunctionEvent, read_function);
    READ_AS(EVENT_DEVICE, DeviceEvent, read_device);
    READ_AS(EVENT_FACT, FactEvent, read_fact);
    if (kind == EVENT_TEXT && size >= sizeof(TextKey))
        read_text(channel, event, size);
    if (kind == EVENT_FLUSHED)
        ((Channel *)channel)->unflushed = FALSE;
}

Channel *channel_open(Sink *sink, pid_t pid, Ring *ring)
{
    Channel *channel = g_new0(Channel, 1);
    *channel = (Channel){.sink = sink,
                         .ring = ring,
                         .pid = pid,
                         .texts = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL)};
    for (size_t i = 0; i < MAX_ORDINALS; i++)
        channel->devices[i] = NO_ID;
    g_mutex_lock(&sink->lock);
    gpointer key = GINT_TO_POINTER(pid);
    g_hash_table_insert(
        sink->images, key,
        GINT_TO_POINTER(GPOINTER_TO_INT(g_hash_table_lookup(sink->images, key)) + 1));
    channel->process = sink_process(sink, pid);
    g_mutex_unlock(&sink->lock);
    setup_record_process(sink, pid, TRUE);
    return channel;
}

static gboolean is_gone(const Channel *channel)
{
    return kill(channel->pid, 0) != 0 && errno == ESRCH;
}

static void skip_event(G_GNUC_UNUSED void *channel, G_GNUC_UNUSED EventKind kind,
                       G_GNUC_UNUSED const void *event, G_GNUC_UNUSED size_t size)
{
}

gboolean channel_skip(Channel *channel)
{
    gboolean gone = is_gone(channel);
    ring_drain(channel->ring, gone, skip_event, NULL);
    return !gone;
}

gboolean channel_drain(Channel *channel)
{
    gboolean gone = is_gone(channel);
    SINK_LOCKED(channel->sink);
    ring_drain(channel->ring, gone, read_event, channel);
    uint64_t drops = channel->ring->dropped + channel->unplaced;
    if (drops != channel->reported_drops)
        trace_set_number(channel->sink->trace, SCOPE_PROCESS, channel->process, FACT_DROPPED,
                         drops);
    channel->reported_drops = drops;
    if (gone && channel->timing && channel->unflushed)
        trace_set_fact(channel->sink->trace, SCOPE_RUN, 0, FACT_LIMIT "unflushed",
                       "A process ended before its last GPU times were collected, so its last "
                       "kernels may be missing; let it exit by itself.");
    return !gone;
}

static void look_for_reasons_to_time(Channel *channel)
{
    Pacing *pacing = &channel->pacing;
    SINK_LOCKED(channel->sink);
    if (!pacing->never_again && channel->has_paused && pacing_misses_launches(pacing))
        trace_set_fact(channel->sink->trace, SCOPE_PROCESS, channel->process, FACT_LIMIT "unseen",
                       "Some kernels are launched by a route that gpuwhy does not see, so the "
                       "count misses those in pauses of timing; record with --complete.");
    pacing->never_again |=
        pacing_misses_launches(pacing) || g_hash_table_size(channel->sink->used_devices) > 1;
}

void channel_steer(Channel *channel, Timing timing)
{
    if (!channel->sink->counters_starting && !channel->ring->counters_settled)
        channel->ring->counters_settled = true;
    look_for_reasons_to_time(channel);
    /* The process calls a pause off for a kernel that is new. */
    if (channel->asked_pause && !channel->ring->pause_timing) {
        channel->asked_pause = FALSE;
        pacing_restart_window(&channel->pacing);
    }
    gboolean pause =
        timing == TIME_NOTHING || (timing == TIME_WINDOWS && channel->timing &&
                                   channel->pacing.wants_pause && !channel->pacing.never_again);
    if (pause != channel->asked_pause)
        channel->ring->pause_timing = pause;
    channel->asked_pause = pause;
}

gboolean channel_has_worked(const Channel *channel)
{
    return channel->has_worked;
}

void channel_close(Channel *channel)
{
    munmap(channel->ring, sizeof *channel->ring);
    g_hash_table_unref(channel->texts);
    g_free(channel);
}
