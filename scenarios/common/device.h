#pragma once

#include "common/scenario.h"

/* One warp for each of an SM's four schedulers. */
constexpr int BLOCK = 128;

int device_attribute(cudaDeviceAttr attribute);
int multiprocessors();
cudaStream_t new_stream();

/* Rounds of chain() that last about that long at 2 GHz. */
int chain_rounds(double microseconds);

/* The useful work of most scenarios. It is bound by latency, so it repeats to a fraction of a
 * percent and draws little power. No `blocks` means one for each SM. */
void launch_work(double microseconds, cudaStream_t stream = nullptr, int blocks = 0,
                 int threads = BLOCK);

/* Kernels that do nothing. */
void launch_ticks(int count);

/* Zeroed, and kept until the program ends. */
template <typename T> T *device_array(size_t count)
{
    T *array;
    CHECK(cudaMalloc(&array, count * sizeof(T)));
    CHECK(cudaMemset(array, 0, count * sizeof(T)));
    return array;
}

/* Page-locked and mapped for the GPU; likewise zeroed and kept. */
void *pinned_buffer(size_t bytes);
