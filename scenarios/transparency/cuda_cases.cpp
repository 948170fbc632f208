#include "work.h"

#include <cstdio>
#include <cuda.h>
#include <dlfcn.h>
#include <thread>
#include <vector>

static void fault()
{
    count(reinterpret_cast<unsigned *>(8), 1);
    printf("after the fault: %s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}

/* With work in flight, and often enough to meet gpuwhy's thread in a flush. */
static void reset()
{
    for (int i = 0; i < 4; i++) {
        count(new_counter(), 100);
        CHECK(cudaDeviceReset());
    }
}

static void use_contexts()
{
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    auto create = (CUresult(*)(CUcontext *, unsigned, CUdevice))dlsym(driver, "cuCtxCreate_v2");
    auto choose = (CUresult(*)(CUcontext))dlsym(driver, "cuCtxSetCurrent");
    auto destroy = (CUresult(*)(CUcontext))dlsym(driver, "cuCtxDestroy_v2");
    CHECK(cudaFree(nullptr));
    CUcontext contexts[2];
    for (CUcontext &context : contexts) {
        CHECK(create(&context, 0, 0));
        work();
    }
    for (CUcontext context : contexts) {
        CHECK(choose(context));
        work();
        CHECK(destroy(context));
    }
}

/* The first capture breaks the rules. Each stays open across gpuwhy's periodic flush. */
static void capture()
{
    unsigned *counter = new_counter();
    cudaStream_t stream;
    CHECK(cudaStreamCreate(&stream));
    count(counter, 1, stream);
    cudaGraph_t graph = nullptr;
    for (bool broken : {true, false}) {
        CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
        count(counter, 5, stream);
        std::this_thread::sleep_for(std::chrono::milliseconds(500));
        if (broken)
            printf("wait: %s\n", cudaGetErrorName(cudaStreamSynchronize(stream)));
        count(counter, 5, stream);
        printf("end: %s\n", cudaGetErrorName(cudaStreamEndCapture(stream, &graph)));
        cudaGetLastError();
    }
    cudaGraphExec_t executable;
    CHECK(cudaGraphInstantiateWithFlags(&executable, graph, 0));
    for (int i = 0; i < 10; i++)
        CHECK(cudaGraphLaunch(executable, stream));
    printf("counted %u\n", read_counter(counter));
}

static void launch_from_threads()
{
    unsigned *counter = new_counter();
    std::vector<std::thread> threads;
    for (int i = 0; i < 64; i++)
        threads.emplace_back([counter] {
            count(counter, 100);
            CHECK(cudaStreamSynchronize(nullptr));
        });
    for (std::thread &thread : threads)
        thread.join();
    printf("counted %u\n", read_counter(counter));
}

/* More launches than gpuwhy's ring holds. */
static void flood()
{
    unsigned *counter = new_counter();
    count(counter, 320000);
    printf("flooded %u\n", read_counter(counter));
}

/* Fast enough for timing to pause, with graphs that are made and replayed on both sides of it. */
static void cross_windows()
{
    unsigned *counter = new_counter(), *scratch = new_counter();
    cudaStream_t stream;
    CHECK(cudaStreamCreate(&stream));
    count(counter, 70000, stream);
    for (int round = 0; round < 60; round++) {
        cudaGraph_t graph;
        cudaGraphExec_t executable;
        CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
        count(counter, 10, stream);
        CHECK(cudaMemsetAsync(scratch, 0, sizeof *scratch, stream));
        CHECK(cudaStreamEndCapture(stream, &graph));
        CHECK(cudaGraphInstantiateWithFlags(&executable, graph, 0));
        for (int i = 0; i < 100; i++) {
            CHECK(cudaGraphLaunch(executable, stream));
            count(counter, 50, stream);
        }
    }
    printf("counted %u\n", read_counter(counter));
}

const Cases cuda_cases = {
    {"work", work},       {"fault", fault},
    {"reset", reset},     {"contexts", use_contexts},
    {"capture", capture}, {"threads", launch_from_threads},
    {"flood", flood},     {"windows", cross_windows},
};
