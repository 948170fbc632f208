/* The C workloads of overhead.py. They use the driver's API and PTX, so that they need no nvcc and
 * also run against the doubles. overhead_arm.py describes the turns. */
#include "base/clock.h"
#include "overhead_switch.h"
#include "wire/library.h"

#include <cuda.h>
#include <dlfcn.h>
#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_THREADS 8
#define LEAD_IN_SHARE 4

#define SPIN(name, nanoseconds)                 \
    ".visible .entry " name "() {\n"            \
    "  .reg .u64 now, end; .reg .pred early;\n" \
    "  mov.u64 end, %globaltimer;\n"            \
    "  add.u64 end, end, " nanoseconds ";\n"    \
    "again:\n"                                  \
    "  mov.u64 now, %globaltimer;\n"            \
    "  setp.lt.u64 early, now, end;\n"          \
    "  @early bra again;\n"                     \
    "  ret;\n"                                  \
    "}\n"

static const char ptx[] =
    ".version 7.0\n.target sm_75\n.address_size 64\n"
    ".visible .entry empty() { ret; }\n" SPIN("spin_10us", "10000") SPIN("spin_100us", "100000");

#define DRIVER_FUNCTIONS(X)        \
    X(cuInit)                      \
    X(cuDeviceGet)                 \
    X(cuDevicePrimaryCtxRetain)    \
    X(cuCtxSetCurrent)             \
    X(cuModuleLoadData)            \
    X(cuModuleGetFunction)         \
    X(cuStreamCreate)              \
    X(cuStreamSynchronize)         \
    X(cuStreamBeginCapture)        \
    X(cuStreamEndCapture)          \
    X(cuGraphInstantiateWithFlags) \
    X(cuGraphLaunch)               \
    X(cuLaunchKernel)

static struct {
    DRIVER_FUNCTIONS(LIBRARY_FIELD)
} driver;

#define CUDA(call) check(driver.call, #call)

typedef struct {
    const char *name, *kernel;
    void (*queue)(CUstream stream, long kernels);
    int threads;
} Workload;

static const Workload *workload;
static CUcontext context;
static CUfunction kernel;
static CUstream streams[MAX_THREADS];
static CUgraphExec graph;
static long graph_nodes, kernels_a_thread;
static pthread_barrier_t barrier;

static void check(CUresult result, const char *call)
{
    if (result != CUDA_SUCCESS)
        errx(1, "%s gave CUDA error %d", call, result);
}

static void launch(CUstream stream, long kernels)
{
    for (long i = 0; i < kernels; i++)
        CUDA(cuLaunchKernel(kernel, 1, 1, 1, 32, 1, 1, 0, stream, NULL, NULL));
}

static void launch_and_wait(CUstream stream, long kernels)
{
    for (long i = 0; i < kernels; i++) {
        launch(stream, 1);
        CUDA(cuStreamSynchronize(stream));
    }
}

static void replay(CUstream stream, long kernels)
{
    for (long i = 0; i < kernels; i += graph_nodes)
        CUDA(cuGraphLaunch(graph, stream));
}

static const Workload workloads[] = {
    {"empty", "empty", launch, 1},    {"wait", "empty", launch_and_wait, 1},
    {"10us", "spin_10us", launch, 1}, {"100us", "spin_100us", launch, 1},
    {"graph", "empty", replay, 1},    {"threads", "empty", launch, MAX_THREADS},
};

static void do_share(CUstream stream)
{
    pthread_barrier_wait(&barrier);
    workload->queue(stream, kernels_a_thread);
    CUDA(cuStreamSynchronize(stream));
    pthread_barrier_wait(&barrier);
}

static void *help(void *stream)
{
    CUDA(cuCtxSetCurrent(context));
    for (;;)
        do_share(stream);
    return NULL;
}

static double seconds_now(void)
{
    return (double)clock_now() / SECOND;
}

/* Returns the seconds until the last of them had ended. */
static double run(long kernels)
{
    /* Two streams can differ by 1% in how soon a kernel follows another, so one thread uses all. */
    static int runs;
    double start = seconds_now();
    kernels_a_thread = kernels / workload->threads;
    do_share(streams[workload->threads > 1 ? 0 : runs++ / 2 % MAX_THREADS]);
    return seconds_now() - start;
}

static void capture_graph(void)
{
    CUgraph captured;
    CUDA(cuStreamBeginCapture(streams[0], CU_STREAM_CAPTURE_MODE_GLOBAL));
    launch(streams[0], graph_nodes);
    CUDA(cuStreamEndCapture(streams[0], &captured));
    CUDA(cuGraphInstantiateWithFlags(&graph, captured, 0));
}

static void prepare(void)
{
    if (!LIBRARY_BIND(dlopen(DRIVER_LIBRARY, RTLD_NOW), dlsym, DRIVER_FUNCTIONS, driver))
        errx(1, "there is no " DRIVER_LIBRARY ", or it is too old");
    CUdevice device;
    CUmodule module;
    CUDA(cuInit(0));
    CUDA(cuDeviceGet(&device, 0));
    CUDA(cuDevicePrimaryCtxRetain(&context, device));
    CUDA(cuCtxSetCurrent(context));
    CUDA(cuModuleLoadData(&module, ptx));
    CUDA(cuModuleGetFunction(&kernel, module, workload->kernel));
    pthread_barrier_init(&barrier, NULL, workload->threads);
    for (int i = 0; i < MAX_THREADS; i++) {
        CUDA(cuStreamCreate(&streams[i], CU_STREAM_NON_BLOCKING));
        if (i > 0 && i < workload->threads &&
            pthread_create(&(pthread_t){0}, NULL, help, streams[i]) != 0)
            errx(1, "cannot start a thread");
    }
    if (workload->queue == replay)
        capture_graph();
}

static void take_turns(const char *folder, long kernels)
{
    FILE *go = chdir(folder) == 0 ? fopen("go", "r") : NULL, *done = go ? fopen("done", "w") : NULL;
    if (!done)
        err(1, "no FIFOs in %s", folder);
    setlinebuf(done);
    __typeof__(overhead_switch) *switch_cupti = dlsym(RTLD_DEFAULT, "overhead_switch");
    fprintf(done, "%d\n", getpid());
    for (int command; (command = getc(go)) != EOF;) {
        if (command == '.') {
            double lead_in = run(kernels / LEAD_IN_SHARE), timed = run(kernels);
            fprintf(done, "%.9g %.9g\n", timed / (double)kernels, lead_in + timed);
        } else if (switch_cupti) {
            fprintf(done, "%.9g\n", switch_cupti(command));
        } else {
            errx(1, "libgpuwhy-switch.so is not preloaded");
        }
    }
}

/* Prints when the first kernel had ended, and the last. */
static void run_once(long kernels)
{
    run(1);
    double first = seconds_now();
    run(kernels - 1);
    printf("first and last %.6f %.6f\n", first, seconds_now());
}

int main(int count, char **arguments)
{
    bool turns = count == 6 && strcmp(arguments[4], "--turns") == 0;
    if (count != 4 && !turns)
        errx(2, "give WORKLOAD KERNELS GRAPH_NODES [--turns DIR]");
    for (size_t i = 0; i < sizeof workloads / sizeof *workloads; i++)
        if (strcmp(arguments[1], workloads[i].name) == 0)
            workload = &workloads[i];
    long kernels = strtol(arguments[2], NULL, 10);
    graph_nodes = strtol(arguments[3], NULL, 10);
    if (!workload || kernels < 1 || graph_nodes < 1)
        errx(2, "give a known workload, and counts above 0");
    long batch = workload->queue == replay ? graph_nodes : workload->threads;
    if (turns ? kernels % (batch * LEAD_IN_SHARE) != 0 : batch > 1)
        errx(2, "%s cannot split %ld kernels into batches of %ld", workload->name, kernels, batch);
    prepare();
    if (turns)
        take_turns(arguments[5], kernels);
    else
        run_once(kernels);
    return 0;
}
