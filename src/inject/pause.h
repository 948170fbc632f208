/* Stops and restarts device timing as gpuwhy asks. Operations are paired with their calls by order,
 * so each call must know whether its work was timed: none overlaps a switch. */
#pragma once

#include "inject/apis.h"

/* Until this is called, all work is timed. */
void pause_allow(void);

typedef enum { WORK_UNGUARDED, WORK_TIMED, WORK_UNTIMED } WorkTiming;

/* These enclose each call. `graph_kernels` is above 0 if it has launched a graph. */
WorkTiming pause_begin_work(const Api *api, const Word *arguments, bool capturing);
void pause_end_work(WorkTiming timing, int64_t graph_kernels);

/* The end of a wait is the best moment for a switch, as it usually ends a step. */
void pause_after_wait(bool capturing);
