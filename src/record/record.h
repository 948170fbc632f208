/* Runs a program and records it. */
#pragma once

#include "trace/trace.h"

typedef enum { DEPTH_OUTSIDE, DEPTH_CALLS, DEPTH_KERNELS, DEPTH_COUNT } Depth;

#define DEFAULT_MAX_SIZE INT64_C(1000000000)

typedef struct {
    char **command;
    const char *folder;
    Depth depth;
    gboolean counters;        /* sample hardware counters where permitted */
    const char *intervention; /* loads the experiments' library to make this change; or NULL */
    /* For a runner, which calls it in the process that then records; or NULL. */
    void (*prepare)(gconstpointer data);
    gconstpointer prepare_data;
    int64_t delay, duration; /* of the recorded part, from the program's start; 0 for all of it */
    int64_t max_size;        /* in bytes; 0 for DEFAULT_MAX_SIZE */
    gboolean folder_given;
    gboolean in_windows; /* whether GPU work at a high rate may be timed only now and then */
    const char *job;     /* its id, if the command is one rank of a job; else NULL */
} RecordOptions;

/* Returns once the program has ended, with its wait status. Fails only if it was not started.
 * `write_error` is set if the recording is incomplete because it could not be written. */
gboolean record_run(const RecordOptions *options, int *wait_status, GError **write_error,
                    GError **error);

static inline const char *depth_name(Depth depth)
{
    return (const char *[]){"outside", "calls", "kernels"}[depth];
}
