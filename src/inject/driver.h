/* The driver's functions that the injected library calls itself. NULL where the driver lacks one.
 */
#pragma once

#include "wire/library.h"

#include <cuda.h>

#define DRIVER_FUNCTIONS(X)          \
    X(cuDriverGetVersion)            \
    X(cuGetErrorString)              \
    X(cuDeviceGetCount)              \
    X(cuDeviceGet)                   \
    X(cuDeviceGetName)               \
    X(cuDeviceGetUuid)               \
    X(cuDeviceGetAttribute)          \
    X(cuStreamIsCapturing)           \
    X(cuGraphGetNodes)               \
    X(cuGraphNodeGetType)            \
    X(cuGraphChildGraphNodeGetGraph) \
    X(cuFuncGetName)                 \
    X(cuKernelGetName)

typedef struct {
    DRIVER_FUNCTIONS(LIBRARY_FIELD)
} Driver;

extern Driver driver;
