/* Arithmetic on all of a profile's sums at once. */
#include "analysis/profile.h"

/* Without `others` it only divides. */
static void blend(double *values, const double *others, size_t count, double divisor)
{
    for (size_t i = 0; i < count; i++)
        values[i] = (values[i] + (others ? others[i] : 0)) / divisor;
}

#define BLEND_EACH(field, count) blend(own->field, other ? other->field : NULL, count, divisor)
#define BLEND(field) blend(&own->field, other ? &other->field : NULL, 1, divisor)

static void blend_kernel(KernelUse *own, const KernelUse *other, double divisor)
{
    if (own->launches == 0 && other) {
        *own = *other;
        other = NULL;
    }
    if (own->launches == 0)
        return;
    BLEND(launches), BLEND(time), BLEND(blocks), BLEND(threads), BLEND(resources);
    BLEND(idle_before), BLEND_EACH(counters, COUNTER_KINDS);
}

static void blend_profile(Profile *own, const Profile *other, double divisor)
{
    size_t texts = own->activity->trace->texts->len;
    BLEND(wall), BLEND(copy_bytes), BLEND(pageable_bytes), BLEND(upload_bytes), BLEND(copies);
    BLEND(migrated_bytes), BLEND(returned_bytes), BLEND(faults), BLEND(remote_bytes);
    BLEND(long_gpu_waits), BLEND(aliased_time), BLEND(waits), BLEND(first_launches);
    BLEND(requested_bytes), BLEND(compiled_loads), BLEND(sleeping_waits), BLEND(foreign_busy);
    BLEND_EACH(accounts, ACCOUNT_COUNT), BLEND_EACH(calls, CALL_KINDS);
    BLEND_EACH(call_time, CALL_KINDS), BLEND_EACH(states, STATE_KINDS);
    BLEND_EACH(exposed_by_api, texts);
    for (CounterKind kind = 0; kind < COUNTER_KINDS; kind++)
        if (kind != COUNTER_CLOCK_KHZ)
            BLEND(counters[kind]);
    for (size_t name = 0; name < texts; name++)
        blend_kernel(&own->kernels[name], other ? &other->kernels[name] : NULL, divisor);
    blend_kernel(&own->all_kernels, other ? &other->all_kernels : NULL, divisor);
}

void profile_divide(Profile *profile, double divisor)
{
    blend_profile(profile, NULL, divisor);
    FOR_ROWS (CodeUse, code, profile->code)
        code->samples /= divisor;
}

void profile_add(Profile *profile, const Profile *other)
{
    blend_profile(profile, other, 1);
}
