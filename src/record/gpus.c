#include "record/gpus.h"

#include "base/error.h"
#include "record/procfs.h"
#include "wire/library.h"

#include <dlfcn.h>
#include <nvml.h>
#include <unistd.h>

/* Deprecated in CUDA 13, but the only forms that older drivers have. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

#define NVML_FUNCTIONS(X)                           \
    X(nvmlInit)                                     \
    X(nvmlShutdown)                                 \
    X(nvmlErrorString)                              \
    X(nvmlSystemGetDriverVersion)                   \
    X(nvmlDeviceGetCount)                           \
    X(nvmlDeviceGetHandleByIndex)                   \
    X(nvmlDeviceGetHandleByUUID)                    \
    X(nvmlDeviceGetDeviceHandleFromMigDeviceHandle) \
    X(nvmlDeviceGetUUID)                            \
    X(nvmlDeviceGetName)                            \
    X(nvmlDeviceGetPciInfo)                         \
    X(nvmlDeviceGetMaxClockInfo)                    \
    X(nvmlDeviceGetEnforcedPowerLimit)              \
    X(nvmlDeviceGetPowerManagementDefaultLimit)     \
    X(nvmlDeviceGetClockInfo)                       \
    X(nvmlDeviceGetCurrentClocksThrottleReasons)    \
    X(nvmlDeviceGetFieldValues)                     \
    X(nvmlDeviceGetPowerUsage)                      \
    X(nvmlDeviceGetTemperature)                     \
    X(nvmlDeviceGetPerformanceState)                \
    X(nvmlDeviceGetUtilizationRates)                \
    X(nvmlDeviceGetComputeRunningProcesses)         \
    X(nvmlDeviceGetGraphicsRunningProcesses)

static struct {
    NVML_FUNCTIONS(LIBRARY_FIELD)
} nvml;

/* Any function and any field may be missing: WSL, Jetson, MIG. */
#define SUCCEEDS(function, ...) (nvml.function && nvml.function(__VA_ARGS__) == NVML_SUCCESS)
#define READ(type, function, ...)                                             \
    ({                                                                        \
        type value_;                                                          \
        SUCCEEDS(function, __VA_ARGS__, &value_) ? (int64_t)value_ : MISSING; \
    })

static int64_t read_numa_node(nvmlDevice_t handle)
{
    nvmlPciInfo_t pci;
    if (!SUCCEEDS(nvmlDeviceGetPciInfo, handle, &pci))
        return MISSING;
    g_autofree char *node = procfs_read("/sys/bus/pci/devices/%04x:%02x:%02x.0/numa_node",
                                        pci.domain, pci.bus, pci.device);
    return procfs_number(node, "");
}

void gpu_read_power_limit(Gpu *gpu)
{
    gpu->power_limit = READ(unsigned, nvmlDeviceGetEnforcedPowerLimit, gpu->handle);
}

static nvmlDevice_t own_part(const Gpu *gpu)
{
    return gpu->instance ? gpu->instance : gpu->handle;
}

static gboolean read_facts(Gpu *gpu)
{
    if (!SUCCEEDS(nvmlDeviceGetUUID, own_part(gpu), gpu->uuid, sizeof gpu->uuid))
        return FALSE;
    if (!SUCCEEDS(nvmlDeviceGetName, own_part(gpu), gpu->name, sizeof gpu->name))
        *gpu->name = '\0';
    if (!SUCCEEDS(nvmlSystemGetDriverVersion, gpu->driver, sizeof gpu->driver))
        *gpu->driver = '\0';
    gpu->max_sm_mhz = READ(unsigned, nvmlDeviceGetMaxClockInfo, gpu->handle, NVML_CLOCK_SM);
    gpu->max_memory_mhz = READ(unsigned, nvmlDeviceGetMaxClockInfo, gpu->handle, NVML_CLOCK_MEM);
    gpu->default_power_limit =
        READ(unsigned, nvmlDeviceGetPowerManagementDefaultLimit, gpu->handle);
    gpu->numa_node = read_numa_node(gpu->handle);
    gpu_read_power_limit(gpu);
    return TRUE;
}

static void add_gpu(GArray *gpus, unsigned index)
{
    Gpu gpu = {.index = index};
    if (SUCCEEDS(nvmlDeviceGetHandleByIndex, index, &gpu.handle) && read_facts(&gpu))
        g_array_append_val(gpus, gpu);
}

gboolean gpu_open_instance(const char *uuid, Gpu *gpu)
{
    /* CUDA gives bare bytes, which uuid_format() takes for a GPU's. */
    g_autofree char *name = g_strconcat("MIG", strchr(uuid, '-'), NULL);
    *gpu = (Gpu){0};
    return SUCCEEDS(nvmlDeviceGetHandleByUUID, name, &gpu->instance) &&
           SUCCEEDS(nvmlDeviceGetDeviceHandleFromMigDeviceHandle, gpu->instance, &gpu->handle) &&
           read_facts(gpu);
}

static gboolean start_nvml(GError **error)
{
    LIBRARY_BIND(dlopen("libnvidia-ml.so.1", RTLD_LAZY), dlsym, NVML_FUNCTIONS, nvml);
    if (!nvml.nvmlInit)
        return error_set(error, "No NVIDIA driver was found (libnvidia-ml.so.1), so no GPU was "
                                "watched; install the driver, or in a container pass --gpus all.");
    nvmlReturn_t result = nvml.nvmlInit();
    return result == NVML_SUCCESS ||
           error_set(error,
                     "NVML did not start (%s), so no GPU was watched; check that nvidia-smi works.",
                     nvml.nvmlErrorString(result));
}

GArray *gpus_open(GError **error)
{
    if (!start_nvml(error))
        return NULL;
    GArray *gpus = g_array_new(FALSE, FALSE, sizeof(Gpu));
    unsigned count = 0;
    for (unsigned i = 0; (i > 0 || SUCCEEDS(nvmlDeviceGetCount, &count)) && i < count; i++)
        add_gpu(gpus, i);
    if (gpus->len > 0)
        return gpus;
    gpus_close(gpus);
    error_set(error,
              "The driver sees no GPU; check nvidia-smi, or in a container pass --gpus all.");
    return NULL;
}

void gpus_close(GArray *gpus)
{
    g_array_unref(gpus);
    nvml.nvmlShutdown();
}

void gpu_describe(const Gpu *gpu, Trace *trace, Id device)
{
    const struct {
        const char *key;
        int64_t value;
    } facts[] = {
        {FACT_MAX_SM_MHZ, gpu->max_sm_mhz},   {FACT_MAX_MEMORY_MHZ, gpu->max_memory_mhz},
        {FACT_POWER_LIMIT, gpu->power_limit}, {FACT_DEFAULT_POWER_LIMIT, gpu->default_power_limit},
        {FACT_NUMA_NODE, gpu->numa_node},
    };
    if (*gpu->driver)
        trace_set_fact(trace, SCOPE_RUN, 0, FACT_DRIVER, gpu->driver);
    if (*gpu->name)
        trace_set_fact(trace, SCOPE_DEVICE, device, FACT_NAME, gpu->name);
    for (size_t i = 0; i < G_N_ELEMENTS(facts); i++)
        if (facts[i].value != MISSING)
            trace_set_number(trace, SCOPE_DEVICE, device, facts[i].key, facts[i].value);
}

/* The plain reading is an average over a second. */
static int64_t read_milliwatts(nvmlDevice_t handle)
{
    nvmlFieldValue_t field = {.fieldId = NVML_FI_DEV_POWER_INSTANT};
    if (SUCCEEDS(nvmlDeviceGetFieldValues, handle, 1, &field) && field.nvmlReturn == NVML_SUCCESS)
        return field.value.uiVal;
    return READ(unsigned, nvmlDeviceGetPowerUsage, handle);
}

void gpu_read(const Gpu *gpu, int64_t *values)
{
    nvmlDevice_t handle = gpu->handle;
    nvmlUtilization_t use;
    values[METRIC_SM_MHZ] = READ(unsigned, nvmlDeviceGetClockInfo, handle, NVML_CLOCK_SM);
    values[METRIC_MEMORY_MHZ] = READ(unsigned, nvmlDeviceGetClockInfo, handle, NVML_CLOCK_MEM);
    values[METRIC_CLOCK_REASONS] =
        READ(unsigned long long, nvmlDeviceGetCurrentClocksThrottleReasons, handle);
    values[METRIC_MILLIWATTS] = read_milliwatts(handle);
    values[METRIC_CELSIUS] = READ(unsigned, nvmlDeviceGetTemperature, handle, NVML_TEMPERATURE_GPU);
    int64_t state = READ(nvmlPstates_t, nvmlDeviceGetPerformanceState, handle);
    values[METRIC_PSTATE] = state == NVML_PSTATE_UNKNOWN ? MISSING : state;
    values[METRIC_GPU_PERCENT] =
        SUCCEEDS(nvmlDeviceGetUtilizationRates, handle, &use) ? (int64_t)use.gpu : MISSING;
    values[METRIC_GPU_PROCESSES] = MISSING;
}

void gpu_list_processes(const Gpu *gpu, GpuProcesses *listed)
{
    nvmlProcessInfo_t processes[2 * GPU_MAX_PROCESSES];
    unsigned computing = GPU_MAX_PROCESSES, drawing = GPU_MAX_PROCESSES;
    *listed = (GpuProcesses){.count = MISSING};
    if (!SUCCEEDS(nvmlDeviceGetComputeRunningProcesses, own_part(gpu), &computing, processes))
        return;
    if (!SUCCEEDS(nvmlDeviceGetGraphicsRunningProcesses, own_part(gpu), &drawing,
                  processes + computing))
        drawing = 0;
    listed->count = 0;
    for (unsigned i = 0; i < computing + drawing; i++) {
        gboolean counted = processes[i].pid == (unsigned)getpid();
        for (unsigned j = 0; i >= computing && j < computing; j++)
            counted |= processes[j].pid == processes[i].pid;
        listed->count += !counted;
        if (!counted && i < computing)
            listed->pids[listed->computing++] = (pid_t)processes[i].pid;
    }
}
