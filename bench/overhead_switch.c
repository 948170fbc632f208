/* Turns CUPTI's records on and off inside a workload, for overhead_switches.py. It attaches as
 * src/inject does, and only counts the records. */
#include "overhead_switch.h"

#include "base/clock.h"
#include "wire/library.h"

#include <cupti_activity.h>
#include <cupti_callbacks.h>
#include <dlfcn.h>
#include <err.h>
#include <stdatomic.h>
#include <stdlib.h>

#define BUFFER_BYTES (128 << 10)

#define CUPTI_FUNCTIONS(X)            \
    X(cuptiSubscribe)                 \
    X(cuptiFinalize)                  \
    X(cuptiActivityRegisterCallbacks) \
    X(cuptiActivityEnable)            \
    X(cuptiActivityDisable)           \
    X(cuptiActivityFlushAll)          \
    X(cuptiActivityGetNextRecord)

static struct {
    CUPTI_FUNCTIONS(LIBRARY_FIELD)
} cupti;

#define CUPTI(call) check(cupti.call, #call)

static bool attached;
static _Atomic long kernel_records;

static void check(CUptiResult result, const char *call)
{
    if (result != CUPTI_SUCCESS)
        errx(1, "%s gave CUPTI error %d", call, result);
}

static void CUPTIAPI lend_buffer(uint8_t **buffer, size_t *size, size_t *max_records)
{
    *buffer = malloc(*size = BUFFER_BYTES);
    *max_records = 0;
}

static void CUPTIAPI count_records(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                                   size_t used)
{
    (void)context, (void)stream, (void)size;
    for (CUpti_Activity *record = NULL;
         cupti.cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS;)
        kernel_records += record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
    free(buffer);
}

static void CUPTIAPI ignore(void *context, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                            const void *data)
{
    (void)context, (void)domain, (void)id, (void)data;
}

static void subscribe(void)
{
    if (!cupti.cuptiSubscribe &&
        !LIBRARY_BIND(library_open_cupti(CUDA_VERSION), dlsym, CUPTI_FUNCTIONS, cupti))
        errx(1, "no CUPTI was found; set " ENV_CUPTI);
    CUPTI(cuptiSubscribe(&(CUpti_SubscriberHandle){0}, ignore, NULL));
    CUPTI(cuptiActivityRegisterCallbacks(lend_buffer, count_records));
    attached = true;
}

/* Any call of CUPTI's would attach it again. */
static void flush(void)
{
    if (attached)
        CUPTI(cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));
}

static void switch_kinds(__typeof__(cuptiActivityEnable) *change)
{
    static const CUpti_ActivityKind kinds[] = {
        CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
        CUPTI_ACTIVITY_KIND_MEMSET, CUPTI_ACTIVITY_KIND_MEMCPY2};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        check(change(kinds[i]), "a switch");
}

double overhead_switch(int command)
{
    int64_t start = clock_now();
    switch (command) {
    case 's':
        subscribe();
        break;
    case 'a':
        subscribe();
        __attribute__((fallthrough));
    case 'e':
        switch_kinds(cupti.cuptiActivityEnable);
        break;
    case 'd':
        switch_kinds(cupti.cuptiActivityDisable);
        break;
    case 'f':
        flush();
        CUPTI(cuptiFinalize());
        attached = false;
        break;
    case 'K':
        flush();
        return (double)atomic_exchange(&kernel_records, 0);
    case '-':
        break;
    default:
        errx(1, "there is no switch %c", command);
    }
    return (double)(clock_now() - start) / SECOND;
}
