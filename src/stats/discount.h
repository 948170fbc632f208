/* Takes out of a series of durations what an instrument added while it was switched on. */
#pragma once

#include <stddef.h>

typedef struct {
    const float *values;
    const float *shares; /* of each value, for which the instrument was on */
    size_t count;
    double most;  /* that it can plausibly add to a whole value */
    double stall; /* and that a switch can */
} Instrumented;

/* Sets what it added to each value, and returns what it usually adds to a whole one. */
double discount_estimate(const Instrumented *series, float *costs);
