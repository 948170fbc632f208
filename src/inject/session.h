/* The life of the recording in one process: from its first cuInit to its exit. */
#pragma once

#include <stdbool.h>

/* Call after every cuInit, with its result. */
void session_start(int init_result);

/* Call once a context is made, so that the hardware counters see the first kernel. */
void session_await_counters(void);

/* Collects the device times that CUPTI still holds. Safe in a signal handler, and does nothing in
 * a vfork child, which shares this memory. */
void session_flush(bool last);
