#include "record/pacing.h"

#include "base/clock.h"

/* Always timed: most short runs are complete, and a warm-up is seen whole. */
#define OPENING_OPS 50000
/* Operations a second. Below this, timing stays on. */
#define HIGH_RATE 16000
/* Above it, about so many a second are timed. */
#define TIMED_RATE 8000
#define WINDOW_OPS 4096
/* The analysis uses whole steps, and not the first of a window. */
#define WINDOW_STEPS 4
#define OPENING_STEPS 12
/* A longer time between calls is idleness, and says nothing of the pace. */
#define LONGEST_GAP (10 * MILLISECOND)
#define RATE_PERIOD (100 * MILLISECOND)
/* A record can overtake its call, if the thread is preempted before it reports that. */
#define OVERTAKING 64
/* A kernel that is queued for longer has a backlog before it. */
#define LONGEST_LAUNCH MILLISECOND

static gboolean is_faster(Effort effort, int64_t rate)
{
    return (double)effort.ops * SECOND >= (double)rate * effort.time;
}

/* No kernel comes again later than a step after its last launch. */
static void learn_step(Pacing *pacing, int64_t *last_launch)
{
    if (*last_launch > 0 && pacing->ops <= OPENING_OPS)
        pacing->longest_step = MAX(pacing->longest_step, pacing->ops - *last_launch);
    *last_launch = pacing->ops;
}

/* Without device times, calls show the GPU's pace only if it keeps up or is waited for. */
static gboolean calls_show_pace(const Pacing *pacing)
{
    return !pacing->host_runs_ahead ||
           MAX(pacing->between_waits, pacing->ops - pacing->last_wait) <= pacing->recent.ops;
}

static void judge_window(Pacing *pacing)
{
    if (pacing->wants_pause ||
        pacing->recent.ops < MAX(WINDOW_OPS, WINDOW_STEPS * pacing->longest_step))
        return;
    pacing->wants_pause = is_faster(pacing->recent, HIGH_RATE) && calls_show_pace(pacing) &&
                          pacing->ops >= MAX(OPENING_OPS, OPENING_STEPS * pacing->longest_step);
    /* Only the last part of a long timed stretch is paid for by the pause after it. */
    pacing->stretch = pacing->recent;
    pacing->recent = (Effort){0};
}

static void judge_pause(Pacing *pacing)
{
    if (!is_faster((Effort){pacing->window.ops, pacing->window.time + pacing->stretch.time},
                   TIMED_RATE))
        pacing->wants_pause = FALSE;
    if (pacing->recent.time < RATE_PERIOD)
        return;
    pacing->wants_pause &= is_faster(pacing->recent, TIMED_RATE);
    pacing->recent = (Effort){0};
}

static void note_switch(Pacing *pacing)
{
    pacing->wants_pause = pacing->paused = !pacing->paused;
    /* By chance, so that the windows lock on to no rhythm of the program's. */
    pacing->window = (Effort){(int64_t)(pacing->stretch.ops * g_random_double_range(0.75, 1.25)),
                              pacing->stretch.time};
    pacing->stretch = pacing->recent = (Effort){0};
}

static void note_launch(Pacing *pacing, const Call *call, const Request *request)
{
    pacing->never_again |= request->kind == CALL_GRAPH_LAUNCH && request->amount == MISSING;
    if (request->untimed)
        return;
    if (pacing->probe.kernel == 0) {
        pacing->probe.kernel = pacing->kernels_asked + 1;
        pacing->probe.queued = call->end;
    }
    pacing->kernels_asked += request->kind == CALL_LAUNCH ? 1 : request->amount;
}

/* Records come in about the order of their calls. */
void pacing_note_kernel(Pacing *pacing, const Op *op)
{
    if (++pacing->kernels_timed < pacing->probe.kernel || pacing->probe.kernel == 0)
        return;
    pacing->host_runs_ahead = op->start - pacing->probe.queued > LONGEST_LAUNCH;
    pacing->probe.kernel = 0;
}

void pacing_note_call(Pacing *pacing, const Call *call, const Request *request,
                      int64_t *last_launch)
{
    gboolean is_work = request->kind <= CALL_MEMSET;
    /* Another thread may report an earlier call late. */
    if (is_work && request->untimed != pacing->paused && call->start > pacing->switched_at) {
        pacing->switched_at = call->start;
        note_switch(pacing);
    }
    Effort effort = {is_work ? request_ops(request) : 0,
                     MAX(0, call->end - MAX(pacing->last_call_end, call->start - LONGEST_GAP))};
    pacing->last_call_end = MAX(pacing->last_call_end, call->end);
    pacing->ops += effort.ops;
    if (request->kind == CALL_GRAPH_LAUNCH)
        last_launch = &pacing->last_graph_launch[effort.ops % GRAPH_SIZES];
    if (last_launch)
        learn_step(pacing, last_launch);
    Effort *sums[] = {&pacing->stretch, &pacing->recent};
    for (size_t i = 0; i < G_N_ELEMENTS(sums); i++)
        *sums[i] = (Effort){sums[i]->ops + effort.ops, sums[i]->time + effort.time};

    if (request->blocks) {
        pacing->between_waits = pacing->ops - pacing->last_wait;
        pacing->last_wait = pacing->ops;
    }
    if (request->kind <= CALL_GRAPH_LAUNCH)
        note_launch(pacing, call, request);
    if (pacing->paused)
        judge_pause(pacing);
    else
        judge_window(pacing);
}

void pacing_restart_window(Pacing *pacing)
{
    pacing->wants_pause = FALSE;
    pacing->recent = (Effort){0};
}

gboolean pacing_misses_launches(const Pacing *pacing)
{
    return pacing->kernels_timed > pacing->kernels_asked + OVERTAKING;
}
