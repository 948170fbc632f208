/* A stream is the time at which it will be idle. Waiting for it takes real time. */
#include "base/clock.h"
#include "driver.h"
#include "settings.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define MAX_STREAMS 256
#define MAX_NODES 8
#define NEVER (INT64_MAX / 2)

struct CUgraph_st {
    GpuEvent nodes[MAX_NODES];
    size_t count;
};

struct CUstream_st {
    _Atomic uint64_t idle_at;
    bool capturing, invalidated;
    struct CUgraph_st graph;
};

/* The legacy stream of each GPU, the one per-thread stream, then those that were created. */
static struct CUstream_st streams[MAX_STREAMS];
static _Atomic size_t stream_count = MAX_GPUS + 1;
static _Atomic uint32_t correlation;

void (*_Atomic driver_observer)(const GpuEvent *event);

static CUstream resolve(CUstream stream)
{
    if (stream == CU_STREAM_PER_THREAD)
        return &streams[MAX_GPUS];
    return stream ? stream : &streams[driver_current_device()];
}

int driver_stream_number(CUstream stream)
{
    return (int)(resolve(stream) - streams);
}

_Atomic uint64_t driver_kernel_extra;
_Atomic CUresult driver_sticky_error;

void double_slow_kernels(uint64_t nanoseconds)
{
    driver_kernel_extra = nanoseconds;
}

static CUresult sleep_until(uint64_t time)
{
    struct timespec end = clock_timespec((int64_t)time);
    while (clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &end, NULL) == EINTR)
        continue;
    return CUDA_SUCCESS;
}

static void run(CUstream stream, GpuEvent *event)
{
    uint64_t now = clock_read(CLOCK_REALTIME);
    event->start = stream->idle_at > now ? stream->idle_at : now;
    stream->idle_at = event->end =
        event->start + event->extra + setting("DOUBLE_WORK_NS", 100 * MICROSECOND);
    event->device = driver_current_device();
    event->context = driver_current_context();
    if (event->name && strcmp(event->name, "faulty") == 0) {
        driver_sticky_error = CUDA_ERROR_ILLEGAL_ADDRESS;
        event->end = NEVER;
    }
    void (*observer)(const GpuEvent *) = driver_observer; /* a profiler may clear it meanwhile */
    if (observer)
        observer(event);
}

void driver_perform(GpuEventKind kind)
{
    struct CUstream_st own = {0};
    run(&own, &(GpuEvent){kind});
    sleep_until(own.idle_at);
}

CUresult driver_submit(CUstream stream, GpuEvent event)
{
    stream = resolve(stream);
    event.stream = stream - streams;
    event.correlation = event.graph ? event.correlation : ++correlation;
    if (stream->capturing)
        stream->graph.nodes[stream->graph.count++] = event;
    else
        run(stream, &event);
    return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void **parameters, void **extra)
{
    /* The last two arguments show whether a wrapper passed all eleven on. */
    if (grid_x == 0 || ((parameters || grid_x > 1) && (!parameters || extra != parameters + 1)))
        return CUDA_ERROR_INVALID_VALUE;
    if (driver_sticky_error)
        return driver_sticky_error;
    driver_note("launch %s in %d", function->name, driver_stream_number(stream));
    size_t absent = driver_take_absent_bytes();
    if (absent)
        driver_submit(stream, (GpuEvent){GPU_PAGE_IN, .bytes = absent, .extra = absent});
    return driver_submit(
        stream, (GpuEvent){GPU_KERNEL, .name = function->name, .grid = {grid_x, grid_y, grid_z},
                           .block = {block_x, block_y, block_z}, .shared_bytes = shared_bytes,
                           .extra = driver_kernel_extra});
}

CUresult cuLaunchKernel_ptsz(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                             unsigned block_x, unsigned block_y, unsigned block_z,
                             unsigned shared_bytes, CUstream stream, void **parameters,
                             void **extra)
{
    return cuLaunchKernel(function, grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_bytes,
                          stream ? stream : CU_STREAM_PER_THREAD, parameters, extra);
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function, void **parameters,
                          void **extra)
{
    return cuLaunchKernel(function, config->gridDimX, config->gridDimY, config->gridDimZ,
                          config->blockDimX, config->blockDimY, config->blockDimZ,
                          config->sharedMemBytes, config->hStream, parameters, extra);
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags)
{
    *stream = &streams[stream_count++];
    return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream stream)
{
    driver_note("wait %d", driver_stream_number(stream));
    if (resolve(stream)->capturing) {
        resolve(stream)->invalidated = true;
        return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    }
    return driver_sticky_error ? driver_sticky_error : sleep_until(resolve(stream)->idle_at);
}

CUresult cuStreamQuery(CUstream stream)
{
    bool busy = resolve(stream)->idle_at > (uint64_t)clock_read(CLOCK_REALTIME);
    if (!busy)
        driver_note("found idle %d", driver_stream_number(stream));
    return busy ? CUDA_ERROR_NOT_READY : CUDA_SUCCESS;
}

/* The value never comes. */
CUresult cuStreamWaitValue32(CUstream stream, CUdeviceptr address, cuuint32_t value, unsigned flags)
{
    resolve(stream)->idle_at = NEVER;
    return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize(void)
{
    driver_note("wait for all");
    for (size_t i = 0; i < stream_count; i++)
        sleep_until(streams[i].idle_at);
    return CUDA_SUCCESS;
}

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode)
{
    resolve(stream)->capturing = true;
    resolve(stream)->invalidated = false;
    resolve(stream)->graph.count = 0;
    return CUDA_SUCCESS;
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus *status)
{
    *status = resolve(stream)->capturing ? CU_STREAM_CAPTURE_STATUS_ACTIVE
                                         : CU_STREAM_CAPTURE_STATUS_NONE;
    return CUDA_SUCCESS;
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph *graph)
{
    resolve(stream)->capturing = false;
    *graph = resolve(stream)->invalidated ? NULL : &resolve(stream)->graph;
    return *graph ? CUDA_SUCCESS : CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *executable, CUgraph graph,
                                     unsigned long long flags)
{
    *executable = (CUgraphExec)graph;
    return CUDA_SUCCESS;
}

CUresult cuGraphGetNodes(CUgraph graph, CUgraphNode *nodes, size_t *count)
{
    *count = graph->count;
    for (size_t i = 0; nodes && i < graph->count; i++)
        nodes[i] = (CUgraphNode)&graph->nodes[i];
    return CUDA_SUCCESS;
}

CUresult cuGraphNodeGetType(CUgraphNode node, CUgraphNodeType *type)
{
    bool is_kernel = ((const GpuEvent *)node)->kind == GPU_KERNEL;
    *type = setting("DOUBLE_NODE_TYPE",
                    is_kernel ? CU_GRAPH_NODE_TYPE_KERNEL : CU_GRAPH_NODE_TYPE_MEMCPY);
    return CUDA_SUCCESS;
}

CUresult cuGraphChildGraphNodeGetGraph(CUgraphNode node, CUgraph *graph)
{
    return CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream)
{
    CUgraph graph = (CUgraph)executable;
    uint32_t shared = ++correlation;
    for (size_t i = 0; i < graph->count; i++) {
        GpuEvent node = graph->nodes[i];
        node.graph = 1;
        node.correlation = shared;
        driver_submit(stream, node);
    }
    return CUDA_SUCCESS;
}
