/* Turns the events of one recorded process into rows. */
#pragma once

#include "record/sink.h"
#include "wire/ring.h"

typedef struct Channel Channel;

/* Takes over `ring`. These take the sink's lock themselves. */
Channel *channel_open(Sink *sink, pid_t pid, Ring *ring);

/* Returns FALSE once the process is gone and all it wrote has been read. */
gboolean channel_drain(Channel *channel);

/* The same, once the recording is over: it makes no rows. */
gboolean channel_skip(Channel *channel);

/* Whether the process has queued any work. Tools start helpers that only look at the driver. */
gboolean channel_has_worked(const Channel *channel);

void channel_close(Channel *channel);

typedef enum { TIME_ALL, TIME_WINDOWS, TIME_NOTHING } Timing;

/* Tells the process whether to time its GPU work now, and whether the counters have started. */
void channel_steer(Channel *channel, Timing timing);
