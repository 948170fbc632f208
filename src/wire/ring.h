/* Shared memory from the threads of one recorded process to gpuwhy. Writers never wait: an event
 * that does not fit is dropped and counted. What was written survives the writer's death. */
#pragma once

#include "wire/events.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

#define RING_BYTES (16u << 20)
#define RING_MAX_EVENT_BYTES (64u << 10)

typedef struct {
    _Alignas(64) _Atomic uint64_t reserved;
    _Alignas(64) _Atomic uint64_t consumed;
    _Atomic uint64_t dropped;
    /* What gpuwhy tells the process, which may also call a pause off. */
    _Alignas(64) _Atomic bool pause_timing;
    _Atomic bool counters_settled;
    _Alignas(64) uint64_t words[RING_BYTES / sizeof(uint64_t)];
} Ring;

/* The event is `head` followed by `tail`. */
bool ring_put(Ring *ring, EventKind kind, const void *head, size_t head_size, const void *tail,
              size_t tail_size);

typedef void RingReader(void *context, EventKind kind, const void *event, size_t size);

/* Passes on the finished events, in order. `writers_gone` steps over those that never will be. */
void ring_drain(Ring *ring, bool writers_gone, RingReader *reader, void *context);
