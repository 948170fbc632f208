/* Decides when a process's GPU work is timed. CUPTI costs each operation about 2 us, which matters
 * only at high rates; there it is on in windows. Calls are recorded throughout. */
#pragma once

#include "trace/trace.h"

#define GRAPH_SIZES 61

typedef struct {
    int64_t ops, time;
} Effort;

typedef struct {
    gboolean paused; /* as the last call found it */
    gboolean wants_pause;
    gboolean never_again; /* something would go uncounted, or be mistaken, in a pause */
    int64_t ops, last_call_end, switched_at;
    int64_t last_graph_launch[GRAPH_SIZES]; /* graphs are told apart by their size */
    int64_t longest_step;                   /* in operations */
    Effort stretch, recent; /* since the last switch, and since the rate was last judged */
    Effort window;          /* the last one */
    int64_t kernels_asked, kernels_timed;
    int64_t last_wait, between_waits; /* in operations */
    struct {
        int64_t kernel, queued; /* its number among those that were asked for; 0 for none */
    } probe;
    gboolean host_runs_ahead; /* as the last probe found */
} Pacing;

/* `last_launch` is kept by the caller for each kernel, from 0; NULL for a call that names none. */
void pacing_note_call(Pacing *pacing, const Call *call, const Request *request,
                      int64_t *last_launch);

void pacing_note_kernel(Pacing *pacing, const Op *op);

void pacing_restart_window(Pacing *pacing);

/* Whether CUPTI has timed kernels that no wrapped call launched. */
gboolean pacing_misses_launches(const Pacing *pacing);
