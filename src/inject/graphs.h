#pragma once

#include <cuda.h>
#include <stdint.h>

/* How many kernels each launch of the graph runs; MISSING if that is decided on the GPU. */
int64_t graph_count_kernels(CUgraph graph);
