/* The GPUs as NVML shows them. Only getters are bound, so no setting can be changed. */
#pragma once

#include "trace/trace.h"

#include <sys/types.h>

#define GPU_METRICS (METRIC_GPU_PROCESSES + 1)
#define GPU_MAX_PROCESSES 256

/* A number that NVML does not give is MISSING, and a text empty. */
typedef struct {
    struct nvmlDevice_st *handle;
    struct nvmlDevice_st *instance; /* the MIG instance that this stands for, or NULL */
    unsigned index;                 /* as in nvidia-smi */
    char uuid[96], name[96], driver[80];
    int64_t max_sm_mhz, max_memory_mhz, power_limit, default_power_limit, numa_node;
} Gpu;

typedef struct {
    int64_t count;                 /* of those that compute or draw, or MISSING */
    size_t computing;              /* how many of them are in `pids` */
    pid_t pids[GPU_MAX_PROCESSES]; /* in a container, the host's */
} GpuProcesses;

/* Gpu; NULL if there is none. */
GArray *gpus_open(GError **error);
void gpus_close(GArray *gpus);

/* The MIG instance that CUDA knows by `uuid`, with the readings of its GPU and its own processes.
 */
gboolean gpu_open_instance(const char *uuid, Gpu *gpu);

/* Sets the facts of `device`, and the driver's version. */
void gpu_describe(const Gpu *gpu, Trace *trace, Id device);

/* Fills GPU_METRICS values, leaving the count of processes MISSING. */
void gpu_read(const Gpu *gpu, int64_t *values);

void gpu_read_power_limit(Gpu *gpu);

/* Leaves gpuwhy itself out. It can stall a program: at most once a second. */
void gpu_list_processes(const Gpu *gpu, GpuProcesses *listed);
