/* Lists the GPUs in the opposite order to the driver, so only their UUIDs match them. It has no
 * setter, and lacks some getters, as an old NVML does. */
#include "settings.h"

#include <nvml.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

struct nvmlDevice_st {
    int ordinal;
};

#define MAX_PHASES 64
/* Past any real pid. */
#define FIRST_STRANGER 5000000

enum { SECONDS, SM_MHZ, REASONS, PERCENT, OTHERS, LOST, MEMORY_MHZ, PHASE_FIELDS };

static double phases[MAX_PHASES][PHASE_FIELDS], started, script_seconds;

static struct nvmlDevice_st instances[MAX_GPUS];

static bool is_instance(nvmlDevice_t device)
{
    return device == &instances[device->ordinal];
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

static void read_script(char *text)
{
    for (int phase = 0, field = 0; text && *text && phase < MAX_PHASES && field < PHASE_FIELDS;) {
        phases[phase][field] = strtod(text, &text);
        script_seconds += field == SECONDS ? phases[phase][field] : 0;
        field = *text == ',' ? field + 1 : 0;
        phase += field == 0;
        text += *text != '\0';
    }
    started = now();
}

static long scripted(nvmlDevice_t device, int field, long otherwise)
{
    if (script_seconds == 0 || device->ordinal >= setting("DOUBLE_NVML_SCRIPTED", 1))
        return otherwise;
    double time = now() - started;
    time -= (double)(long)(time / script_seconds) * script_seconds;
    int phase = 0;
    while (phase + 1 < MAX_PHASES && (time -= phases[phase][SECONDS]) >= 0)
        phase++;
    return field == MEMORY_MHZ && !phases[phase][field] ? otherwise : (long)phases[phase][field];
}

static nvmlReturn_t present(nvmlDevice_t device)
{
    if (is_instance(device))
        return NVML_ERROR_INVALID_ARGUMENT;
    return scripted(device, LOST, 0) ? NVML_ERROR_GPU_IS_LOST : NVML_SUCCESS;
}

static nvmlReturn_t optional(nvmlDevice_t device)
{
    return setting("DOUBLE_NVML_SPARSE", 0) ? NVML_ERROR_NOT_SUPPORTED : present(device);
}

nvmlReturn_t nvmlInit(void)
{
    read_script(getenv("DOUBLE_NVML_SCRIPT"));
    return setting("DOUBLE_NVML_ERROR", NVML_SUCCESS);
}

nvmlReturn_t nvmlShutdown(void)
{
    return NVML_SUCCESS;
}

const char *nvmlErrorString(nvmlReturn_t result)
{
    return result == NVML_ERROR_DRIVER_NOT_LOADED ? "Driver Not Loaded" : "Unknown Error";
}

nvmlReturn_t nvmlSystemGetDriverVersion(char *version, unsigned size)
{
    snprintf(version, size, "580.1");
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetCount(unsigned *count)
{
    *count = gpu_count();
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetHandleByIndex(unsigned index, nvmlDevice_t *device)
{
    static struct nvmlDevice_st devices[MAX_GPUS];
    devices[index].ordinal = gpu_count() - 1 - (int)index;
    *device = &devices[index];
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetUUID(nvmlDevice_t device, char *uuid, unsigned size)
{
    const char *start = is_instance(device)             ? "MIG-f0"
                        : setting("DOUBLE_NVML_MIG", 0) ? "GPU-00"
                                                        : "GPU-f0";
    snprintf(uuid, size, "%sf1f2f3-f4f5-f6f7-f8f9-fafbfcfdfe%02x", start, device->ordinal);
    return NVML_SUCCESS;
}

/* Finds only instances. */
nvmlReturn_t nvmlDeviceGetHandleByUUID(const char *uuid, nvmlDevice_t *device)
{
    for (int ordinal = 0; setting("DOUBLE_NVML_MIG", 0) && ordinal < gpu_count(); ordinal++) {
        char own[NVML_DEVICE_UUID_V2_BUFFER_SIZE];
        instances[ordinal].ordinal = ordinal;
        *device = &instances[ordinal];
        nvmlDeviceGetUUID(*device, own, sizeof own);
        if (strcmp(own, uuid) == 0)
            return NVML_SUCCESS;
    }
    return NVML_ERROR_NOT_FOUND;
}

nvmlReturn_t nvmlDeviceGetDeviceHandleFromMigDeviceHandle(nvmlDevice_t instance,
                                                          nvmlDevice_t *device)
{
    return nvmlDeviceGetHandleByIndex(gpu_count() - 1 - instance->ordinal, device);
}

nvmlReturn_t nvmlDeviceGetName(nvmlDevice_t device, char *name, unsigned size)
{
    snprintf(name, size, GPU_NAME, device->ordinal);
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetClockInfo(nvmlDevice_t device, nvmlClockType_t type, unsigned *mhz)
{
    *mhz = type == NVML_CLOCK_SM ? scripted(device, SM_MHZ, 1500 + device->ordinal)
                                 : scripted(device, MEMORY_MHZ, 2600);
    return present(device);
}

nvmlReturn_t nvmlDeviceGetMaxClockInfo(nvmlDevice_t device, nvmlClockType_t type, unsigned *mhz)
{
    *mhz = type == NVML_CLOCK_SM ? 1980 : 3200;
    return optional(device);
}

nvmlReturn_t nvmlDeviceGetEnforcedPowerLimit(nvmlDevice_t device, unsigned *milliwatts)
{
    *milliwatts = 700000;
    return optional(device);
}

nvmlReturn_t nvmlDeviceGetCurrentClocksThrottleReasons(nvmlDevice_t device,
                                                       unsigned long long *reasons)
{
    *reasons = scripted(device, REASONS, 0);
    return optional(device);
}

nvmlReturn_t nvmlDeviceGetFieldValues(nvmlDevice_t device, int count, nvmlFieldValue_t *fields)
{
    fields->value.uiVal = 310000;
    fields->nvmlReturn = optional(device);
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetPowerUsage(nvmlDevice_t device, unsigned *milliwatts)
{
    *milliwatts = 250000;
    return present(device);
}

nvmlReturn_t nvmlDeviceGetTemperature(nvmlDevice_t device, nvmlTemperatureSensors_t sensor,
                                      unsigned *celsius)
{
    *celsius = 61;
    return optional(device);
}

nvmlReturn_t nvmlDeviceGetPerformanceState(nvmlDevice_t device, nvmlPstates_t *state)
{
    *state = setting("DOUBLE_PSTATE", NVML_PSTATE_2);
    return optional(device);
}

nvmlReturn_t nvmlDeviceGetUtilizationRates(nvmlDevice_t device, nvmlUtilization_t *use)
{
    *use = (nvmlUtilization_t){.gpu = scripted(device, PERCENT, 97), .memory = 12};
    return optional(device);
}

/* The caller, the program, then the others. */
nvmlReturn_t nvmlDeviceGetComputeRunningProcesses(nvmlDevice_t device, unsigned *count,
                                                  nvmlProcessInfo_t *processes)
{
    *count = 2;
    if (!is_instance(device))
        *count += scripted(device, OTHERS, setting("DOUBLE_OTHER_PROCESSES", 0));
    for (unsigned i = 0; i < *count; i++)
        processes[i] = (nvmlProcessInfo_t){.pid = i ? FIRST_STRANGER + i : (unsigned)getpid()};
    if (device->ordinal == 0)
        processes[1].pid = setting("DOUBLE_JOB_PID", processes[1].pid);
    return is_instance(device) ? NVML_SUCCESS : optional(device);
}
