#include "analysis/launch_loop.h"

#include "analysis/loop.h"

#define RECENT_SYMBOLS 1024

typedef struct {
    Tokens tokens;
    Numbers calls; /* the call of each */
} Sequence;

static uint32_t *kernels_by_call(const Activity *activity)
{
    uint32_t *kernels = g_new0(uint32_t, activity->calls->len + 1);
    for (size_t i = 0; i < activity->ops->len; i++) {
        Id call = activity_launch_of(activity, i);
        if (call != NO_ID && trace_work_at(activity->trace, activity->ops, i)->kind == WORK_KERNEL)
            kernels[call]++;
    }
    return kernels;
}

typedef struct {
    size_t key;
    uint32_t symbol_after; /* 0 while it is empty */
} Recent;

typedef struct {
    GHashTable *all;
    Recent recent[RECENT_SYMBOLS]; /* by name; spares nearly every look-up */
} Symbols;

static uint32_t symbol_for(Symbols *symbols, Id thread, Id name, CallKind kind)
{
    size_t key = (size_t)thread << 36 | (size_t)kind << 32 | name;
    Recent *recent = &symbols->recent[name % RECENT_SYMBOLS];
    if (recent->key != key || recent->symbol_after == 0) {
        uint32_t after = GPOINTER_TO_UINT(g_hash_table_lookup(symbols->all, GSIZE_TO_POINTER(key)));
        if (after == 0) {
            after = g_hash_table_size(symbols->all) + 1;
            g_hash_table_insert(symbols->all, GSIZE_TO_POINTER(key), GUINT_TO_POINTER(after));
        }
        *recent = (Recent){key, after};
    }
    return recent->symbol_after - 1;
}

static guint hash_symbol(gconstpointer key)
{
    return (GPOINTER_TO_SIZE(key) * UINT64_C(0x9e3779b97f4a7c15)) >> 32;
}

/* Launches, and the first wait after each run of them. */
static Sequence sequence_new(const Activity *activity, Id only_thread, CallKind work)
{
    g_autofree uint32_t *kernels = kernels_by_call(activity);
    Sequence sequence = {0};
    g_autoptr(GHashTable) all = g_hash_table_new(hash_symbol, NULL);
    Symbols symbols = {all};
    gboolean launched = FALSE;
    for (Id index = 0; index < activity->calls->len; index++) {
        Id thread = activity_call(activity, index).thread;
        const Request *request = activity_request(activity, index);
        gboolean launch = request->kind == work || request->kind == CALL_GRAPH_LAUNCH;
        /* Another profiler's file tells of a launch only through the kernels that it timed. */
        if (activity->imported && (work == CALL_COPY ? !activity->timed : kernels[index] == 0))
            launch = FALSE;
        if ((only_thread != NO_ID && thread != only_thread) ||
            !(launch || (request->blocks && launched)))
            continue;
        launched = launch;
        numbers_append(&sequence.tokens.symbols, symbol_for(&symbols, thread, request->kernel,
                                                            launch ? request->kind : CALL_WAIT));
        numbers_append(&sequence.tokens.kernels, !launch ? 0
                                                 : kernels[index]
                                                     ? kernels[index]
                                                     : MIN(request_ops(request), INT32_MAX));
        numbers_append(&sequence.calls, index);
    }
    numbers_finish(&sequence.tokens.symbols);
    numbers_finish(&sequence.tokens.kernels);
    numbers_finish(&sequence.calls);
    sequence.tokens.count = sequence.calls.len;
    sequence.tokens.symbol_count = g_hash_table_size(all);
    return sequence;
}

GArray *launch_loop_find(const Activity *activity, Id only_thread, CallKind work, double *coverage)
{
    Sequence sequence = sequence_new(activity, only_thread, work);
    GArray *starts = loop_find(&sequence.tokens, coverage);
    /* What precedes a step's first launch prepares it; before the first step, it is set-up. */
    for (size_t i = 0; i < starts->len; i++) {
        Id *start = ROW(Id, starts, i);
        *start = i == 0 ? numbers_at(&sequence.calls, *start)
                        : numbers_at(&sequence.calls, *start - 1) + 1;
    }
    numbers_clear(&sequence.tokens.symbols);
    numbers_clear(&sequence.tokens.kernels);
    numbers_clear(&sequence.calls);
    return starts;
}
