#include "pointers.h"

#include <dlfcn.h>
#include <stdio.h>

#define LOADED(X)               \
    X(cuInit)                   \
    X(cuDevicePrimaryCtxRetain) \
    X(cuCtxSetCurrent)          \
    X(cuModuleLoadData) X(cuModuleGetFunction) X(cuLaunchKernel) X(cuStreamSynchronize)

#define DEFINE(name) __typeof__(name) name;
LOADED(DEFINE)

static int not_loaded(uintptr_t memory)
{
    return 42;
}

__typeof__(cuMemFree) cuMemFree = not_loaded;

#ifdef IN_CONSTRUCTOR
__attribute__((constructor))
#endif
void pointers_load(void)
{
    int were_null = 0;
#define LOAD(name)                                             \
    if (!name) {                                               \
        name = dlsym(dlopen("libcuda.so.1", RTLD_NOW), #name); \
        were_null++;                                           \
    }
    LOADED(LOAD)
    printf("null: %d\n", were_null);
}
