/* The end is the split with the highest standardised cumulative sum (Hinkley, Biometrika 57, 1970)
 * of clipped distances from the settled level. The rest of the series is the control, so no
 * model of how outliers cluster is needed. */
#include "stats/unrest.h"

#include <math.h>

#define MIN_COUNT 200
#define OPENING_SHARE 0.25
#define MIN_LENGTH 8    /* fewer are outliers, which need stronger proof */
#define CLIP_SHARE 0.95 /* distances are clipped where this much of the control lies within */
#define MIN_LULL 16
#define CALM_SIGMAS 2.5
#define BLOCKS 48
#define LEAST_DEVIATION 0.03
#define MIN_RATIO_TO_CONTROL 1.5
/* Of the least effect. In a series that is all but constant, far less would stand out. */
#define LEAST_UNREST 0.3

/* The deviation of a sum of n values, over the root of n. Batch means allow for correlation
 * (Schmeiser, Operations Research 30, 1982). */
static double long_run_deviation(const float *values, size_t count, double mean)
{
    size_t width = MAX(count / BLOCKS, (size_t)sqrt((double)count) / 2), blocks = count / width;
    g_autofree float *means = robust_block_means(values, count, width);
    double squares = 0;
    for (size_t b = 0; b < blocks; b++)
        squares += (means[b] - mean) * (means[b] - mean);
    return fmax(sqrt(squares * width / blocks), LEAST_DEVIATION);
}

static bool is_calm(const float *unrest, Range range, double usual, double deviation)
{
    size_t length = range_length(range);
    return length >= MIN_LULL &&
           (robust_mean(unrest + range.from, length) - usual) * sqrt((double)length) <
               CALM_SIGMAS * deviation;
}

size_t unrest_find_end(const Series *series, size_t count, Range lull, double least_sigmas)
{
    if (count < MIN_COUNT)
        return 0;
    size_t opening = (size_t)(OPENING_SHARE * count), control = count - opening;
    /* The values as measured: slow modes that crowd the opening are part of the unrest. */
    g_autofree float *logs = series_measured_logs(series);
    float level = robust_median(logs + opening, control);
    g_autofree float *unrest = g_new0(float, count);
    for (size_t i = 0; i < count; i++)
        unrest[i] = fabsf(logs[i] - level);
    double clip = fmax(series->min_step, series->noise_floor);
    clip = fmax(clip, robust_quantile(unrest + opening, control, CLIP_SHARE));
    for (size_t i = 0; i < count; i++)
        unrest[i] = (float)MIN(unrest[i] / clip, 1);
    double usual = robust_mean(unrest + opening, control);

    size_t end = 0;
    double deviation = long_run_deviation(unrest + opening, control, usual);
    size_t latest =
        lull.to < opening && is_calm(unrest, lull, usual, deviation) ? lull.to : opening;
    double peak = least_sigmas * deviation, sum = 0, slowness = 0;
    bool stands_out = false;
    for (size_t length = 1; length <= latest; length++) {
        sum += unrest[length - 1];
        slowness += logs[length - 1] - level;
        double score = (sum - usual * length) / sqrt((double)length);
        if (score > peak) {
            peak = score;
            end = length;
            stands_out = length >= MIN_LENGTH && slowness > 0 &&
                         sum > MIN_RATIO_TO_CONTROL * usual * length &&
                         sum * clip > LEAST_UNREST * series->min_step * length;
        }
    }
    return stands_out ? end : 0;
}
