#include "analysis/kernel_times.h"

#include <math.h>

double *kernel_times_by_step(const Activity *activity, const Steps *steps, Id kernel)
{
    double *times = g_new0(double, steps->count + 1);
    g_autofree uint32_t *launches = g_new0(uint32_t, steps->count + 1);
    for (Id i = activity->first_run[kernel]; i != NO_ID; i = activity_next_run(activity, i)) {
        Op op = op_at(activity->ops, i);
        if (steps_of_op(steps, i) != NO_ID) {
            times[steps_of_op(steps, i)] += op.end - op.start;
            launches[steps_of_op(steps, i)]++;
        }
    }
    for (size_t step = 0; step < steps->count; step++)
        times[step] = steps_is_timed(steps, step) ? times[step] / launches[step] : NAN;
    return times;
}

double *kernel_times_total(const Activity *activity, const Steps *steps, double *all)
{
    double *times = g_new0(double, activity->trace->texts->len);
    g_autofree uint8_t *kept = focus_mark_kernels(activity->trace);
    *all = 0;
    for (size_t i = 0; i < activity->ops->len; i++) {
        Op op = op_at(activity->ops, i);
        const Work *work = trace_work(activity->trace, &op);
        Id step = steps_of_op(steps, i);
        if (work->kind == WORK_KERNEL && kept[work->name] && step != NO_ID &&
            step >= steps->startup) {
            times[work->name] += op.end - op.start;
            *all += op.end - op.start;
        }
    }
    return times;
}
