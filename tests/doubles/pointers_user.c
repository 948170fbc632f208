/* Launches one kernel through the pointers, as a program or as a plug-in. */
#include "pointers.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

/* Each takes an absolute relocation. */
static const void *volatile writable = &cuInit;
__attribute__((section(".data.rel.ro"))) static const void *const volatile past_end = &cuInit + 1;

static void print_protection(const volatile void *place)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    for (char line[8192], *rest; fgets(line, sizeof line, maps);)
        if (strtoul(line, &rest, 16) <= (uintptr_t)place &&
            strtoul(rest + 1, &rest, 16) > (uintptr_t)place)
            printf("protection:%.5s\n", rest);
    fclose(maps);
}

int main(void)
{
    static const char image[64] = "no code";
    void *context, *module, *kernel;
    pointers_load();
    printf("first value: %d\n", cuMemFree(0));
    printf("addresses: %d %d\n", writable == &cuInit, past_end == &cuInit + 1);
    printf("dlsym: %d\n", dlsym(RTLD_DEFAULT, "cuInit") == &cuInit);
    print_protection(&past_end);
    return cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0) || cuCtxSetCurrent(context) ||
           cuModuleLoadData(&module, image) || cuModuleGetFunction(&kernel, module, "relax") ||
           cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL) ||
           cuStreamSynchronize(NULL);
}
