/* Steps are found on the whole run and narrowed after, so that a short window has the same ones. */
#include "analysis/steps.h"

void steps_keep(Steps *steps, size_t first, size_t end)
{
    g_autofree Id *narrowed = g_new(Id, steps->count);
    for (size_t step = 0; step < steps->count; step++)
        narrowed[step] = step >= first && step < end ? step - first : NO_ID;
    steps_renumber_ops(steps, narrowed);
    steps->count = end - first;
    steps->skipped += first;
    steps->startup = CLAMP(steps->startup, first, end) - first;
    memmove(steps->bounds, steps->bounds + first, (steps->count + 1) * sizeof *steps->bounds);
    memmove(steps->first_call, steps->first_call + first, (steps->count + 1) * sizeof(Id));
    for (size_t step = 0; steps->timing && step < steps->count; step++) {
        steps->timing[step] = steps->timing[first + step];
        steps->timed_share[step] = steps->timed_share[first + step];
        if (steps->costs)
            steps->costs[step] = steps->costs[first + step];
    }
}

void steps_narrow(const Activity *activity, Steps *steps)
{
    int64_t from, to;
    if (!focus_window(activity->trace, &from, &to))
        return;
    size_t first = 0, end = steps->count;
    while (first < end && steps->bounds[first] < from)
        first++;
    while (end > first && steps->bounds[end] > to)
        end--;
    steps_keep(steps, first, end);
}

Steps *steps_of_focus(const Activity *activity)
{
    int64_t from, to;
    focus_window(activity->trace, &from, &to);
    return steps_single(activity, packed_first_from(activity->calls, from),
                        packed_first_from(activity->calls, to));
}
