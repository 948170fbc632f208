#include "script.h"
#include "settings.h"

#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <stdio.h>

#define LAUNCHES_PER_THREAD 500
#define GRAPH_KERNELS 3
#define DENSE_LAUNCHES 100
#define DENSE_THREAD_STEPS 300
#define MAX_THREADS 64

static ScriptDriver cuda;
static CUlibrary library;
static CUfunction function;
static void *parameters[2];
static _Thread_local CUstream stream;

static void use_kernel(Value name)
{
    CUkernel kernel;
    CHECK(cuda.cuLibraryGetKernel(&kernel, library, name.text));
    CHECK(cuda.cuKernelGetFunction(&function, kernel));
}

static void use_device(Value ordinal)
{
    CUcontext context;
    CHECK(cuda.cuDevicePrimaryCtxRetain(&context, (CUdevice)ordinal.number));
    CHECK(cuda.cuCtxSetCurrent(context));
    CHECK(cuda.cuStreamCreate(&stream, 0));
}

static void start(Value unused)
{
    cuda = route_to_driver();
    CHECK(cuda.cuInit(0));
    use_device((Value){0});
    CHECK(cuda.cuLibraryLoadData(&library, ".version 8.0\n.target sm_80\n", NULL, NULL, 0, NULL,
                                 NULL, 0));
    use_kernel((Value){"_Z5relaxPf"});
}

/* By a function that gpuwhy does not wrap. */
static void use_enumerated(Value unused)
{
    CHECK(cuda.cuLibraryEnumerateKernels((CUkernel *)&function, 1, library));
}

static void use_image(Value path)
{
    static _Alignas(8) char image[1 << 20];
    FILE *file = fopen(path.text, "r");
    CHECK(!file);
    image[fread(image, 1, sizeof image - 1, file)] = '\0';
    fclose(file);
    CUmodule module;
    CHECK(cuda.cuModuleLoadData(&module, image));
    CHECK(cuda.cuModuleGetFunction(&function, module, path.text));
}

static void launch(Value count)
{
    __auto_type call = stream ? cuda.cuLaunchKernel : cuda.launch_per_thread;
    for (long i = 0; i < count.number; i++)
        CHECK(call(function, 2, 3, 4, 32, 2, 1, 512, stream, parameters, parameters + 1));
}

static void launch_config(Value count)
{
    CUlaunchConfig config = {5, 1, 2, 64, 1, 1, .hStream = stream};
    for (long i = 0; i < count.number; i++)
        CHECK(cuda.cuLaunchKernelEx(&config, function, parameters, parameters + 1));
}

static void launch_badly(Value unused)
{
    printf("launch: %d\n", cuda.cuLaunchKernel(function, 0, 0, 0, 0, 0, 0, 0, stream, NULL, NULL));
}

/* Says what the calls after a faulting kernel return. */
static void fault(Value unused)
{
    CUfunction healthy = function;
    use_kernel((Value){"faulty"});
    launch((Value){.number = 1});
    function = healthy;
    printf("wait: %d\n", cuda.cuStreamSynchronize(stream));
    printf("launch: %d\n", cuda.cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, stream, NULL, NULL));
}

static void reset(Value unused)
{
    CHECK(cuda.cuDevicePrimaryCtxReset(0));
    start(unused);
}

/* A wait is not allowed in a capture, which then fails. */
static void capture_badly(Value unused)
{
    CUgraph graph;
    CHECK(cuda.cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    launch((Value){.number = 1});
    printf("wait: %d\n", cuda.cuStreamSynchronize(stream));
    printf("end: %d\n", cuda.cuStreamEndCapture(stream, &graph));
}

static void use_per_thread_stream(Value unused)
{
    stream = NULL;
}

/* Nothing that follows in the stream ever ends. */
static void stall_stream(Value unused)
{
    CHECK(cuda.cuStreamWaitValue32(stream, 0, 1, 0));
}

static CUstream explicit_stream(void)
{
    return stream ? stream : CU_STREAM_PER_THREAD;
}

static void wait_for_stream(Value unused)
{
    CHECK(cuda.cuStreamSynchronize(explicit_stream()));
}

static void copy(Value unused)
{
    char pageable[4096] = "----there and back";
    void *pinned;
    CUdeviceptr device;
    CHECK(cuda.cuMemAlloc(&device, 8192));
    CHECK(cuda.cuMemHostAlloc(&pinned, 2048, 0));
    CHECK(cuda.cuMemcpyHtoD(device, pageable, sizeof pageable));
    CHECK(cuda.cuMemsetD8Async(device, '>', 4, stream));
    CHECK(cuda.cuMemcpyDtoHAsync(pinned, device, 2048, stream));
    wait_for_stream(unused);
    CHECK(cuda.cuMemFree(device));
    puts(pinned);
}

static void touch_managed(Value bytes)
{
    CUdeviceptr managed;
    CHECK(cuda.cuMemAllocManaged(&managed, bytes.number, CU_MEM_ATTACH_GLOBAL));
    launch((Value){.number = 1});
    CHECK(cuda.cuMemFree(managed));
}

static void replay_graph(Value count)
{
    CUgraph graph;
    CUgraphExec executable;
    CHECK(cuda.cuStreamBeginCapture(explicit_stream(), CU_STREAM_CAPTURE_MODE_GLOBAL));
    launch((Value){.number = GRAPH_KERNELS});
    CHECK(cuda.cuStreamEndCapture(explicit_stream(), &graph));
    CHECK(cuda.cuGraphInstantiateWithFlags(&executable, graph, 0));
    for (long i = 0; i < count.number; i++)
        CHECK(cuda.cuGraphLaunch(executable, explicit_stream()));
}

static void step(Value count)
{
    for (long i = 0; i < count.number; i++) {
        launch((Value){.number = 1});
        wait_for_stream(count);
    }
}

/* Slowly enough for gpuwhy to answer, on any machine. */
static void step_densely(Value count)
{
    for (long i = 0; i < count.number; i++) {
        launch((Value){.number = DENSE_LAUNCHES});
        nanosleep(&(struct timespec){.tv_nsec = 5000L * DENSE_LAUNCHES}, NULL);
        wait_for_stream(count);
    }
}

static void replay_densely(Value count)
{
    for (long i = 0; i < count.number; i++) {
        replay_graph((Value){.number = 1});
        step_densely((Value){.number = 1});
    }
}

static void *work_densely(void *unused)
{
    CHECK(cuda.cuStreamCreate(&stream, 0));
    step_densely((Value){.number = DENSE_THREAD_STEPS});
    return NULL;
}

static void *work(void *unused)
{
    CHECK(cuda.cuStreamCreate(&stream, 0));
    launch((Value){.number = LAUNCHES_PER_THREAD});
    wait_for_stream((Value){0});
    return NULL;
}

static pthread_barrier_t together;

/* All threads meet each kernel for the first time at once. */
static void *share_kernels(void *unused)
{
    CHECK(cuda.cuStreamCreate(&stream, 0));
    for (int i = 0; i < SHARED_KERNELS; i++) {
        char name[32];
        CUkernel kernel;
        snprintf(name, sizeof name, "shared%d", i);
        pthread_barrier_wait(&together);
        nvtxRangeId_t range = nvtxRangeStartA(name);
        CHECK(cuda.cuLibraryGetKernel(&kernel, library, name));
        CHECK(cuda.cuLaunchKernel((CUfunction)kernel, 1, 1, 1, 1, 1, 1, 0, stream, NULL, NULL));
        nvtxRangeEnd(range);
    }
    wait_for_stream((Value){0});
    return NULL;
}

static pthread_t threads[MAX_THREADS];
static long thread_count;

static void start_threads(long count, void *(*run)(void *))
{
    for (thread_count = 0; thread_count < count; thread_count++)
        CHECK(pthread_create(&threads[thread_count], NULL, run, NULL));
}

static void join_threads(Value unused)
{
    while (thread_count > 0)
        pthread_join(threads[--thread_count], NULL);
}

static void work_in_background(Value count)
{
    start_threads(count.number, work);
}

static void share_in_threads(Value count)
{
    /* NVTX starts itself with plain stores, which ThreadSanitizer would report. */
    nvtxMarkA("start");
    pthread_barrier_init(&together, NULL, count.number);
    start_threads(count.number, share_kernels);
    join_threads(count);
}

static void work_in_threads(Value count)
{
    work_in_background(count);
    join_threads(count);
}

static void work_densely_in_threads(Value count)
{
    start_threads(count.number, work_densely);
    join_threads(count);
}

const Verb cuda_verbs[] = {
    {"init", start},
    {"device", use_device},
    {"kernel", use_kernel},
    {"enumerated", use_enumerated},
    {"image", use_image},
    {"per-thread", use_per_thread_stream},
    {"stall", stall_stream},
    {"launch", launch},
    {"launch-config", launch_config},
    {"launch-badly", launch_badly},
    {"wait", wait_for_stream},
    {"copy", copy},
    {"managed", touch_managed},
    {"graph", replay_graph},
    {"steps", step},
    {"dense", step_densely},
    {"dense-graphs", replay_densely},
    {"dense-threads", work_densely_in_threads},
    {"threads", work_in_threads},
    {"background", work_in_background},
    {"join", join_threads},
    {"sharing-threads", share_in_threads},
    {"fault", fault},
    {"reset", reset},
    {"capture-badly", capture_badly},
    {0},
};
