/* The cost shows at the switches, where neighbours differ by it alone. It is taken out in four
 * parts: what is usual; what one window differs by from the values around it; the noise that it
 * adds; and the stalls at the switches. Each part is bounded, so a value that is slow for another
 * reason stays slow. */
#include "stats/discount.h"

#include "stats/robust.h"

#include <glib.h>
#include <math.h>

#define FARTHEST_PAIR 8
#define LEAST_SWITCH 0.1F
/* Windows come at random, so what repeats at this many switches is the instrument's doing. */
#define ENOUGH_SWITCHES 4
#define MOST_REACH 1024
/* The first stretch is about this many windows long. */
#define OPENING_WINDOWS 12
#define OUTLIER 3
/* Times the median jump. A host's speed wanders, with long tails. */
#define FAR_OUT 10
#define NOISIER 1.5
#define RUNNING_MEDIAN 7

enum { BEFORE, AFTER, ENDS };

typedef struct {
    Range range;
    Range inside[ENDS], outside[ENDS]; /* near each end; outside is empty at the series' own */
    double offset;
} Window;

typedef struct {
    const Instrumented *series;
    float *left; /* of each value */
    GArray *windows;
    double usual, noise;
} Discount;

#define FOR_WINDOWS(window, discount)                          \
    for (Window *window = (Window *)(discount)->windows->data; \
         window < (Window *)(discount)->windows->data + (discount)->windows->len; window++)

static GArray *floats_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(float));
}

static void add(GArray *floats, double value)
{
    g_array_append_vals(floats, &(float){(float)value}, 1);
}

static double quantile(const GArray *floats, double share)
{
    return floats->len ? robust_quantile((float *)floats->data, floats->len, share) : 0;
}

static double spread(const GArray *floats)
{
    return floats->len > 1 ? robust_spread((float *)floats->data, floats->len) : 0;
}

static double level(const Discount *discount, Range range)
{
    return robust_median(discount->left + range.from, range_length(range));
}

static gboolean is_edge(const Instrumented *series, size_t i)
{
    return i > 0 && series->shares[i] != series->shares[i - 1];
}

static double usual_cost(const Instrumented *series)
{
    g_autoptr(GArray) slopes = floats_new();
    const float *shares = series->shares;
    size_t switches = 0;
    for (size_t i = 1; i < series->count; i++) {
        switches += (shares[i] > 0) != (shares[i - 1] > 0);
        for (size_t j = i - MIN(i, FARTHEST_PAIR); j < i; j++)
            if (fabsf(shares[i] - shares[j]) >= LEAST_SWITCH)
                add(slopes, (series->values[i] - series->values[j]) / (shares[i] - shares[j]));
    }
    double cost = quantile(slopes, 0.5);
    return switches < ENOUGH_SWITCHES ? CLAMP(cost, -series->most, series->most) : cost;
}

static GArray *find_windows(const Instrumented *series)
{
    GArray *windows = g_array_new(FALSE, FALSE, sizeof(Window));
    g_autoptr(GArray) lengths = floats_new();
    for (size_t from = 0, to; from < series->count; from = to + 1) {
        for (to = from; to < series->count && series->shares[to] > 0;)
            to++;
        if (to == from)
            continue;
        g_array_append_vals(windows, &(Window){{from, to}}, 1);
        add(lengths, (double)(to - from) / (from ? 1 : OPENING_WINDOWS));
    }
    size_t reach = (size_t)CLAMP(quantile(lengths, 0.5), FARTHEST_PAIR, MOST_REACH);
    Window *all = (Window *)windows->data;
    for (size_t i = 0; i < windows->len; i++) {
        size_t from = all[i].range.from, to = all[i].range.to, within = MIN(reach, to - from),
               earliest = i > 0 ? all[i - 1].range.to : 0,
               latest = i + 1 < windows->len ? all[i + 1].range.from : series->count;
        all[i] =
            (Window){{from, to},
                     {{from, from + within}, {to - within, to}},
                     {{from - MIN(reach, from - earliest), from}, {to, MIN(to + reach, latest)}}};
    }
    return windows;
}

static gboolean has_outside(const Window *window, int end)
{
    return range_length(window->outside[end]) > 0;
}

/* NAN at the series' own end. */
static double outside_level(const Discount *discount, const Window *window, int end)
{
    return has_outside(window, end) ? level(discount, window->outside[end]) : NAN;
}

/* Either may be NAN; 0 if both are. */
static double nearer_zero(double a, double b)
{
    return isnan(a) && isnan(b) ? 0 : fabs(a) < fabs(b) || isnan(b) ? a : b;
}

/* The middle one of the quartiles' jumps: between two modes, a median jumps by chance. */
static double jump_between(const Discount *discount, Range inside, Range outside)
{
    float jumps[3];
    for (size_t i = 0; i < G_N_ELEMENTS(jumps); i++)
        jumps[i] =
            robust_quantile(discount->left + inside.from, range_length(inside), (i + 1) / 4.0) -
            robust_quantile(discount->left + outside.from, range_length(outside), (i + 1) / 4.0);
    return robust_median(jumps, G_N_ELEMENTS(jumps));
}

static double jump_at(const Discount *discount, const Window *window, int end)
{
    return has_outside(window, end)
               ? jump_between(discount, window->inside[end], window->outside[end])
               : NAN;
}

/* A true change of level shows at one end alone. */
static double offset_of(const Discount *discount, const Window *window)
{
    double before = jump_at(discount, window, BEFORE), after = jump_at(discount, window, AFTER);
    if (before * after <= 0)
        return 0;
    double nearer = nearer_zero(before, after);
    double most = fmax(discount->series->most, fabs(discount->usual));
    return CLAMP(nearer, -most, most);
}

/* With one end to go by, a true change of level looks the same, unless it lies beside the switch
 * or would have the instrument save time. */
static double offset_at_one_end(const Discount *discount, const Window *window)
{
    int end = has_outside(window, BEFORE) ? BEFORE : AFTER;
    if (!has_outside(window, end))
        return 0;
    Range first = end == BEFORE ? window->outside[end] : window->inside[end],
          second = end == BEFORE ? window->inside[end] : window->outside[end];
    first.from = first.to - MIN(FARTHEST_PAIR, range_length(first));
    second.to = second.from + MIN(FARTHEST_PAIR, range_length(second));
    double near = jump_between(discount, first, second) * (end == BEFORE ? -1 : 1);
    return near / window->offset > 0.5 ? fmax(window->offset, -fmax(0, discount->usual)) : 0;
}

static void level_windows(Discount *discount)
{
    g_autoptr(GArray) jumps = floats_new();
    FOR_WINDOWS (window, discount) {
        window->offset = offset_of(discount, window);
        for (int end = BEFORE; end < ENDS; end++)
            if (has_outside(window, end))
                add(jumps, fabs(jump_at(discount, window, end)));
    }
    /* With one end to go by, the usual cost is the better guess unless it is clearly wrong. */
    double clear = jumps->len < ENOUGH_SWITCHES ? INFINITY : FAR_OUT * quantile(jumps, 0.5);
    FOR_WINDOWS (window, discount) {
        if (!has_outside(window, BEFORE) || !has_outside(window, AFTER))
            window->offset = fabs(window->offset) > clear ? offset_at_one_end(discount, window) : 0;
        for (size_t i = window->range.from; i < window->range.to; i++)
            discount->left[i] -= window->offset * discount->series->shares[i];
    }
}

static void add_deviations(const Discount *discount, Range range, GArray *deviations)
{
    double middle = level(discount, range);
    for (size_t i = range.from; i < range.to; i++)
        if (!is_edge(discount->series, i))
            add(deviations, discount->left[i] - middle);
}

static void calm_windows(Discount *discount)
{
    g_autoptr(GArray) inside = floats_new();
    g_autoptr(GArray) outside = floats_new();
    FOR_WINDOWS (window, discount) {
        if (has_outside(window, AFTER)) {
            add_deviations(discount, window->inside[AFTER], inside);
            add_deviations(discount, window->outside[AFTER], outside);
        }
    }
    discount->noise = spread(outside);
    if (spread(inside) <= NOISIER * discount->noise)
        return;
    double added = 1 - discount->noise / spread(inside), most_jitter = OUTLIER * spread(inside),
           most_wander = fabs(discount->usual) / 2;
    FOR_WINDOWS (window, discount) {
        double before = outside_level(discount, window, BEFORE),
               after = outside_level(discount, window, AFTER);
        float *left = discount->left + window->range.from;
        size_t count = range_length(window->range);
        /* A true change of level, which the opening may well hold, is no jitter. */
        g_autofree float *levels =
            count < RUNNING_MEDIAN ? NULL : robust_running_median(left, count);
        double middle = level(discount, window->range);
        for (size_t i = 0; i < count; i++) {
            double here = levels ? levels[i] : middle,
                   wander = nearer_zero(here - before, here - after);
            left[i] -= added * (CLAMP(left[i] - here, -most_jitter, most_jitter) +
                                CLAMP(wander, -most_wander, most_wander));
        }
    }
}

/* A switch may fall inside a value, and then the next is the first on the new side. */
static gboolean find_edge(const Discount *discount, const Window *window, int end, int nth,
                          size_t *index)
{
    *index = (end == BEFORE ? window->range.from : window->range.to - 1) + nth;
    return has_outside(window, end) && *index < discount->series->count &&
           is_edge(discount->series, *index);
}

static void smooth_edges(Discount *discount, int end, int nth)
{
    const Instrumented *series = discount->series;
    g_autoptr(GArray) stalls = floats_new();
    size_t i;
    FOR_WINDOWS (window, discount)
        if (find_edge(discount, window, end, nth, &i))
            add(stalls, discount->left[i] - outside_level(discount, window, end));
    double usual = CLAMP(quantile(stalls, 0.5), -series->stall, series->stall),
           leeway = stalls->len < ENOUGH_SWITCHES ? fabs(usual) : OUTLIER * spread(stalls);
    FOR_WINDOWS (window, discount) {
        if (!find_edge(discount, window, end, nth, &i))
            continue;
        /* The cost need not be spread evenly over a value. */
        double uneven = fabs(discount->usual) * fminf(series->shares[i], 1 - series->shares[i]),
               off = discount->left[i] - usual - outside_level(discount, window, end);
        discount->left[i] -= usual;
        if (fabs(off) <= fmin(leeway, series->stall) + uneven)
            discount->left[i] -= off - CLAMP(off, -discount->noise, discount->noise);
    }
}

double discount_estimate(const Instrumented *series, float *costs)
{
    g_autoptr(GArray) windows = find_windows(series);
    Discount discount = {series, costs, windows, usual_cost(series)};
    for (size_t i = 0; i < series->count; i++)
        discount.left[i] = series->values[i] - discount.usual * series->shares[i];
    level_windows(&discount);
    calm_windows(&discount);
    for (int edge = 0; edge < 2 * ENDS; edge++)
        smooth_edges(&discount, edge / 2, edge % 2);
    /* What would be left with nothing says nothing, and is taken as it came. */
    for (size_t i = 0; i < series->count; i++)
        costs[i] = discount.left[i] > 0 ? series->values[i] - discount.left[i] : 0;
    return discount.usual;
}
