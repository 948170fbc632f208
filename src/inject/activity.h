/* Device times from CUPTI's activity records. No callback or API record is enabled: those run on
 * the launch path, and the wrapper sees the calls for less. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

/* Starts where the depth asks for it. Says why, as a fact, if it cannot. */
void activity_start(void);

/* `force` also takes buffers that hold unfinished work, whose times are then lost. */
void activity_flush(bool force);

/* Stops or restarts the timing of kernels, copies and memsets. Fails if the lock is not free by
 * `deadline`, and does not stop while a timed graph is still running. */
bool activity_pause(bool pause, const struct timespec *deadline);

/* Call after each timed launch of a graph. */
void activity_await_graph(int64_t kernels);

/* Call before a graph is instantiated. */
void activity_expect_graphs(void);

/* Leaves CUPTI to the program for good. Queued work gets a moment to finish first. */
void activity_yield(void);
