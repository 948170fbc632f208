/* The driver's entry points that are wrapped, and where their arguments of interest are. */
#pragma once

#include "wire/events.h"

#include <stdbool.h>

/* Every wrapped function takes at most this many arguments, each an integer or a pointer, so one
 * signature forwards them all: on x86-64 and AArch64, surplus arguments are ignored. */
#define API_MAX_ARGUMENTS 11
typedef uintptr_t Word;
typedef int DriverFunction(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word);

typedef enum {
    ROLE_PLAIN,
    ROLE_INIT,
    ROLE_GET_ADDRESS,
    ROLE_LAUNCH,        /* (function, grid x, y, z, ...) */
    ROLE_LAUNCH_CONFIG, /* (config, function, ...) */
    ROLE_LOAD_IMAGE,    /* (&module, image, ...) */
    ROLE_LOAD_FILE,     /* (&module, path, ...) */
    ROLE_GET_NAMED,     /* (&function, module, name) */
    ROLE_GET_ALIAS,     /* (&handle, handle) */
    ROLE_CONTEXT,
    ROLE_INSTANTIATE,  /* (&executable, graph, ...) */
    ROLE_MASK_NODE,    /* (executable, ...) */
    ROLE_LAUNCH_GRAPH, /* (executable, ...) */
    ROLE_BEGIN_CAPTURE,
    ROLE_END_CAPTURE,
    ROLE_UNRECORDED,    /* of interest only to experiments */
    ROLE_FOREIGN_CUPTI, /* the program itself starts to use CUPTI */
} Role;

typedef struct {
    const char *name;
    CallKind kind;
    Role role;
    uint8_t amount, stream; /* argument numbers from 1, or 0 */
    bool blocks;
    bool only_if_slow; /* called in storms, and seldom worth a row */
} Api;

/* Calls X(name, Api fields) for each. A name stands for its _v2, _ptsz and _ptds forms too. */
#define DRIVER_APIS(X)                                                               \
    X(cuInit, CALL_OTHER, ROLE_INIT, .only_if_slow = true)                           \
    X(cuGetProcAddress, CALL_OTHER, ROLE_GET_ADDRESS, .only_if_slow = true)          \
    X(cuLaunchKernel, CALL_LAUNCH, ROLE_LAUNCH, .stream = 9)                         \
    X(cuLaunchCooperativeKernel, CALL_LAUNCH, ROLE_LAUNCH, .stream = 9)              \
    X(cuLaunchKernelEx, CALL_LAUNCH, ROLE_LAUNCH_CONFIG)                             \
    X(cuGraphLaunch, CALL_GRAPH_LAUNCH, ROLE_LAUNCH_GRAPH, .stream = 2)              \
    X(cuMemcpy, CALL_COPY, .amount = 3, .blocks = true)                              \
    X(cuMemcpyHtoD, CALL_COPY, .amount = 3, .blocks = true)                          \
    X(cuMemcpyDtoH, CALL_COPY, .amount = 3, .blocks = true)                          \
    X(cuMemcpyDtoD, CALL_COPY, .amount = 3)                                          \
    X(cuMemcpyPeer, CALL_COPY, .amount = 5)                                          \
    X(cuMemcpy2D, CALL_COPY)                                                         \
    X(cuMemcpy2DUnaligned, CALL_COPY)                                                \
    X(cuMemcpy3D, CALL_COPY)                                                         \
    X(cuMemcpyAsync, CALL_COPY, .amount = 3, .stream = 4)                            \
    X(cuMemcpyHtoDAsync, CALL_COPY, .amount = 3, .stream = 4)                        \
    X(cuMemcpyDtoHAsync, CALL_COPY, .amount = 3, .stream = 4)                        \
    X(cuMemcpyDtoDAsync, CALL_COPY, .amount = 3, .stream = 4)                        \
    X(cuMemcpyPeerAsync, CALL_COPY, .amount = 5, .stream = 6)                        \
    X(cuMemcpy2DAsync, CALL_COPY, .stream = 2)                                       \
    X(cuMemcpy3DAsync, CALL_COPY, .stream = 2)                                       \
    X(cuMemsetD8, CALL_MEMSET, .amount = 3)                                          \
    X(cuMemsetD16, CALL_MEMSET)                                                      \
    X(cuMemsetD32, CALL_MEMSET)                                                      \
    X(cuMemsetD2D8, CALL_MEMSET)                                                     \
    X(cuMemsetD8Async, CALL_MEMSET, .amount = 3, .stream = 4)                        \
    X(cuMemsetD16Async, CALL_MEMSET, .stream = 4)                                    \
    X(cuMemsetD32Async, CALL_MEMSET, .stream = 4)                                    \
    X(cuMemsetD2D8Async, CALL_MEMSET, .stream = 6)                                   \
    X(cuCtxSynchronize, CALL_WAIT, .blocks = true)                                   \
    X(cuStreamSynchronize, CALL_WAIT, .blocks = true)                                \
    X(cuEventSynchronize, CALL_WAIT, .blocks = true)                                 \
    X(cuMemAlloc, CALL_ALLOCATION, .amount = 2)                                      \
    X(cuMemAllocPitch, CALL_ALLOCATION)                                              \
    X(cuMemAllocManaged, CALL_ALLOCATION, .amount = 2)                               \
    X(cuMemAllocAsync, CALL_ALLOCATION, .amount = 2)                                 \
    X(cuMemAllocFromPoolAsync, CALL_ALLOCATION, .amount = 2)                         \
    X(cuMemAllocHost, CALL_ALLOCATION, .amount = 2)                                  \
    X(cuMemHostAlloc, CALL_ALLOCATION, .amount = 2)                                  \
    X(cuMemHostRegister, CALL_ALLOCATION, .amount = 2)                               \
    X(cuMemHostUnregister, CALL_ALLOCATION)                                          \
    X(cuMemFree, CALL_ALLOCATION)                                                    \
    X(cuMemFreeAsync, CALL_ALLOCATION)                                               \
    X(cuMemFreeHost, CALL_ALLOCATION)                                                \
    X(cuMemCreate, CALL_ALLOCATION, .amount = 2)                                     \
    X(cuMemMap, CALL_ALLOCATION)                                                     \
    X(cuMemSetAccess, CALL_ALLOCATION)                                               \
    X(cuMemUnmap, CALL_ALLOCATION)                                                   \
    X(cuMemRelease, CALL_ALLOCATION)                                                 \
    X(cuModuleLoad, CALL_MODULE_LOAD, ROLE_LOAD_FILE)                                \
    X(cuModuleLoadData, CALL_MODULE_LOAD, ROLE_LOAD_IMAGE)                           \
    X(cuModuleLoadDataEx, CALL_MODULE_LOAD, ROLE_LOAD_IMAGE)                         \
    X(cuModuleLoadFatBinary, CALL_MODULE_LOAD, ROLE_LOAD_IMAGE)                      \
    X(cuLibraryLoadFromFile, CALL_MODULE_LOAD, ROLE_LOAD_FILE)                       \
    X(cuLibraryLoadData, CALL_MODULE_LOAD, ROLE_LOAD_IMAGE)                          \
    X(cuLinkAddData, CALL_MODULE_LOAD)                                               \
    X(cuLinkComplete, CALL_MODULE_LOAD)                                              \
    X(cuModuleGetFunction, CALL_FUNCTION_LOAD, ROLE_GET_NAMED, .only_if_slow = true) \
    X(cuLibraryGetKernel, CALL_FUNCTION_LOAD, ROLE_GET_NAMED, .only_if_slow = true)  \
    X(cuLibraryGetModule, CALL_FUNCTION_LOAD, ROLE_GET_ALIAS, .only_if_slow = true)  \
    X(cuKernelGetFunction, CALL_FUNCTION_LOAD, ROLE_GET_ALIAS, .only_if_slow = true) \
    X(cuStreamBeginCapture, CALL_GRAPH_BUILD, ROLE_BEGIN_CAPTURE)                    \
    X(cuStreamBeginCaptureToGraph, CALL_GRAPH_BUILD, ROLE_BEGIN_CAPTURE)             \
    X(cuStreamEndCapture, CALL_GRAPH_BUILD, ROLE_END_CAPTURE)                        \
    X(cuGraphInstantiate, CALL_GRAPH_BUILD, ROLE_INSTANTIATE)                        \
    X(cuGraphInstantiateWithFlags, CALL_GRAPH_BUILD, ROLE_INSTANTIATE)               \
    X(cuGraphInstantiateWithParams, CALL_GRAPH_BUILD, ROLE_INSTANTIATE)              \
    X(cuGraphNodeSetEnabled, CALL_OTHER, ROLE_MASK_NODE, .only_if_slow = true)       \
    X(cuGraphExecUpdate, CALL_GRAPH_BUILD)                                           \
    X(cuGraphExecDestroy, CALL_GRAPH_BUILD)                                          \
    X(cuEventElapsedTime, CALL_TIMER)                                                \
    X(cuEventRecord, CALL_OTHER, .only_if_slow = true)                               \
    X(cuEventCreate, CALL_OTHER, .only_if_slow = true)                               \
    X(cuStreamWaitEvent, CALL_OTHER, .stream = 1)                                    \
    X(cuStreamCreate, CALL_OTHER)                                                    \
    X(cuStreamCreateWithPriority, CALL_OTHER)                                        \
    X(cuStreamDestroy, CALL_OTHER)                                                   \
    X(cuLaunchHostFunc, CALL_OTHER)                                                  \
    X(cuMemPrefetchAsync, CALL_OTHER, .amount = 2)                                   \
    X(cuMemAdvise, CALL_OTHER, .amount = 2)                                          \
    X(cuMemGetInfo, CALL_OTHER)                                                      \
    X(cuDeviceGetAttribute, CALL_OTHER, .only_if_slow = true)                        \
    X(cuFuncGetAttribute, CALL_OTHER, .only_if_slow = true)                          \
    X(cuFuncSetAttribute, CALL_OTHER, .only_if_slow = true)                          \
    X(cuCtxCreate, CALL_OTHER, ROLE_CONTEXT)                                         \
    X(cuCtxDestroy, CALL_OTHER)                                                      \
    X(cuCtxSetLimit, CALL_OTHER)                                                     \
    X(cuDevicePrimaryCtxRetain, CALL_OTHER, ROLE_CONTEXT, .only_if_slow = true)      \
    X(cuDevicePrimaryCtxRelease, CALL_OTHER, ROLE_UNRECORDED)                        \
    X(cuDevicePrimaryCtxReset, CALL_OTHER)

/* Whichever of these a CUPTI client calls first, gpuwhy lets go before it runs. */
#define CUPTI_APIS(X)                                                     \
    X(cuptiSubscribe, .role = ROLE_FOREIGN_CUPTI)                         \
    X(cuptiActivityRegisterCallbacks, .role = ROLE_FOREIGN_CUPTI)         \
    X(cuptiActivityRegisterTimestampCallback, .role = ROLE_FOREIGN_CUPTI) \
    X(cuptiActivitySetAttribute, .role = ROLE_FOREIGN_CUPTI)              \
    X(cuptiSetThreadIdType, .role = ROLE_FOREIGN_CUPTI)                   \
    X(cuptiActivityEnable, .role = ROLE_FOREIGN_CUPTI)                    \
    X(cuptiProfilerInitialize, .role = ROLE_FOREIGN_CUPTI)                \
    X(cuptiFinalize, .role = ROLE_FOREIGN_CUPTI)

/* NULL for a symbol that is not wrapped. */
const Api *api_find(const char *symbol);
