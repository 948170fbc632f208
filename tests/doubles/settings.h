/* The doubles are steered by numbers in the environment:
 *
 *   DOUBLE_GPUS            how many there are (1)
 *   DOUBLE_DRIVER_VERSION  the CUDA version of the driver (13000)
 *   DOUBLE_WORK_NS         how long each GPU operation takes (100000)
 *   DOUBLE_NODE_TYPE       the CUgraphNodeType that every node of a graph claims
 *   DOUBLE_CUPTI_ERROR     what enabling an activity kind returns (0)
 *   DOUBLE_CUPTI_TAKEN     1: another subscriber was there first
 *   DOUBLE_CUPTI_DROPS     how many records, from the first, are dropped and counted (0)
 *   DOUBLE_CUPTI_UNTIMED   how many after those come with zero timestamps (0)
 *   DOUBLE_CUPTI_INVALID   1: the last record of each buffer cannot be read
 *   DOUBLE_REMOTE_MAPS     1: managed memory is mapped from the host, and does not move
 *   DOUBLE_NO_MIGRATIONS   1: managed memory cannot be traced, as on Arm
 *   DOUBLE_COUNTERS_ERROR  what enabling PM or PC sampling returns (0)
 *   DOUBLE_COUNTERS_LOST   1: the hardware buffer overflows; 2: and decoding fails with that
 *   DOUBLE_STALLS          1: slow kernels stall, and issue no more instructions
 *   DOUBLE_NVML_ERROR      what nvmlInit returns (0)
 *   DOUBLE_NVML_SPARSE     1: most fields are not supported, as under WSL
 *   DOUBLE_NVML_MIG        1: each of CUDA's devices is a MIG instance, which others do not use
 *   DOUBLE_PSTATE          the performance state (2)
 *   DOUBLE_OTHER_PROCESSES how many others use each GPU (0)
 *   DOUBLE_JOB_PID         the program that NVML lists on the first GPU (one that is not here)
 *   DOUBLE_NVML_SCRIPT     phases that repeat from nvmlInit on, with spaces between, each
 *                          seconds,SM MHz,reasons,percent[,other processes[,lost[,memory MHz]]]
 *   DOUBLE_NVML_SCRIPTED   how many GPUs, from the first, follow it (1)
 *
 * A kernel named `faulty` faults.
 */
#pragma once

#include <stdlib.h>

#define MAX_GPUS 4
#define SHARED_KERNELS 200
#define GPU_NAME "Double GPU %d"

static inline long setting(const char *name, long otherwise)
{
    const char *value = getenv(name);
    return value ? strtol(value, NULL, 10) : otherwise;
}

static inline int gpu_count(void)
{
    return (int)setting("DOUBLE_GPUS", 1);
}
