/* A library that exports pointers with the driver's names, as cuew does. Tests build it and its
 * users in many ways, so they need no header of NVIDIA's. */
#pragma once

#include <stdint.h>

extern int (*cuInit)(unsigned flags);
extern int (*cuDevicePrimaryCtxRetain)(void **context, int device);
extern int (*cuCtxSetCurrent)(void *context);
extern int (*cuModuleLoadData)(void **module, const void *image);
extern int (*cuModuleGetFunction)(void **function, void *module, const char *name);
extern int (*cuLaunchKernel)(void *function, unsigned x, unsigned y, unsigned z, unsigned block_x,
                             unsigned block_y, unsigned block_z, unsigned shared_bytes,
                             void *stream, void **parameters, void **extra);
extern int (*cuStreamSynchronize)(void *stream);
/* Never assigned: it starts as a function that gives 42. */
extern int (*cuMemFree)(uintptr_t memory);

/* Assigns those that are null, and says how many were. */
void pointers_load(void);
