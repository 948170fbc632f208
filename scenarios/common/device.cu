#include "common/chain.cuh"

#include <cstring>

constexpr int ROUNDS_PER_MICROSECOND = 470;

__device__ float never_written;

__global__ void work(int rounds)
{
    float value = chain<float>(threadIdx.x, rounds);
    if (value < 0)
        never_written = value;
}

__global__ void tick()
{
}

int device_attribute(cudaDeviceAttr attribute)
{
    int value;
    CHECK(cudaDeviceGetAttribute(&value, attribute, 0));
    return value;
}

int multiprocessors()
{
    static const int count = device_attribute(cudaDevAttrMultiProcessorCount);
    return count;
}

cudaStream_t new_stream()
{
    cudaStream_t stream;
    CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return stream;
}

int chain_rounds(double microseconds)
{
    return microseconds * ROUNDS_PER_MICROSECOND;
}

void launch_work(double microseconds, cudaStream_t stream, int blocks, int threads)
{
    work<<<blocks ? blocks : multiprocessors(), threads, 0, stream>>>(chain_rounds(microseconds));
    CHECK_LAUNCH();
}

void launch_ticks(int count)
{
    for (int i = 0; i < count; i++)
        tick<<<1, 1>>>();
    CHECK_LAUNCH();
}

void *pinned_buffer(size_t bytes)
{
    void *buffer;
    CHECK(cudaHostAlloc(&buffer, bytes, cudaHostAllocMapped));
    return memset(buffer, 0, bytes);
}
