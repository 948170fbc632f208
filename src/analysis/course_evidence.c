/* What else was measured in each step, chosen by the cause that it bears on. */
#include "analysis/course.h"

#define MOST_ACCOUNTS 3
#define LEAST_ACCOUNT 0.1
/* Of a step, that samples must cover to speak for it. */
#define LEAST_COVER 0.5

typedef struct Gauge Gauge;
/* Sets a value for each step; they start as 0. */
typedef void Gauging(const Gauge *gauge, const Stepped *run, double *values);

struct Gauge {
    const char *name;
    Unit unit;
    Gauging *read;
    unsigned what;
    float per_unit;
    /* How the ids of the causes begin; "overview" is a run with none, and "gpu" mere readings. */
    const char *bears_on[4];
};

/* A reading stands for the time since the one before it. */
static void read_metric(const Gauge *gauge, const Stepped *run, double *values)
{
    const GArray *readings = run->activity->readings[gauge->what];
    const int64_t *bounds = run->steps->bounds;
    for (size_t step = 0, next = 0; step < run->steps->count; step++) {
        int64_t middle = bounds[step] + (bounds[step + 1] - bounds[step] + 1) / 2;
        while (next < readings->len && ROW(Reading, readings, next)->time < middle)
            next++;
        gboolean covered = next < readings->len &&
                           (next > 0 || ROW(Reading, readings, 0)->time - middle <= SECOND);
        values[step] = covered ? ROW(Reading, readings, next)->value / gauge->per_unit : NAN;
    }
}

/* Spreads each sample evenly over its time. The clock is a mean, and the others are sums. */
static void read_counter(const Gauge *gauge, const Stepped *run, double *values)
{
    const Steps *steps = run->steps;
    gboolean is_mean = gauge->what == COUNTER_CLOCK_KHZ;
    g_autofree double *covered = g_new0(double, steps->count + 1);
    FOR_ROWS (Counters, sample, run->activity->trace->counters) {
        if (sample->device != run->activity->device || sample->values[gauge->what] == MISSING)
            continue;
        double rate = (double)sample->values[gauge->what] /
                      (is_mean ? 1 : MAX(sample->end - sample->start, 1));
        for (Id step = steps_at(steps, MAX(sample->start, steps->bounds[0]));
             step < steps->count && steps->bounds[step] < sample->end; step++) {
            double time =
                MIN(sample->end, steps->bounds[step + 1]) - MAX(sample->start, steps->bounds[step]);
            covered[step] += time;
            values[step] += rate * time;
        }
    }
    for (size_t step = 0; step < steps->count; step++) {
        double time = steps->bounds[step + 1] - steps->bounds[step];
        values[step] *= covered[step] < LEAST_COVER * time
                            ? NAN
                            : (is_mean ? 1 : time) / covered[step] / gauge->per_unit;
    }
}

typedef enum { OPS_COMPANY, OPS_BLOCKS, OPS_COPIED, OPS_PAGEABLE, OPS_MIGRATED } OpsSum;

static gboolean moves_bytes(const Work *work, OpsSum sum)
{
    if (work->kind != WORK_COPY)
        return work->kind == WORK_MIGRATION && sum == OPS_MIGRATED;
    return sum == OPS_COPIED ||
           (sum == OPS_PAGEABLE && (work->from == MEMORY_PAGEABLE || work->to == MEMORY_PAGEABLE));
}

static void read_ops(const Gauge *gauge, const Stepped *run, double *values)
{
    const Activity *activity = run->activity;
    g_autofree double *kernel_time = g_new0(double, run->steps->count + 1);
    for (size_t i = 0; i < activity->ops->len; i++) {
        Op op = op_at(activity->ops, i);
        const Work *work = trace_work(activity->trace, &op);
        Id step = steps_of_op(run->steps, i);
        if (step == NO_ID)
            continue;
        if (work->kind == WORK_KERNEL && gauge->what == OPS_COMPANY) {
            kernel_time[step] += op.end - op.start;
            values[step] += (double)(op.end - op.start) * activity->company[i];
        } else if (work->kind == WORK_KERNEL && gauge->what == OPS_BLOCKS) {
            values[step] +=
                work->grid[0] < 0 ? NAN : (double)work->grid[0] * work->grid[1] * work->grid[2];
        } else if (moves_bytes(work, gauge->what)) {
            values[step] += work->bytes == MISSING ? NAN : work->bytes;
        }
    }
    for (size_t step = 0; step < run->steps->count; step++) {
        if (!steps_is_timed(run->steps, step))
            values[step] = NAN;
        else if (gauge->what == OPS_COMPANY)
            values[step] /= kernel_time[step];
    }
}

/* Of two with one name, the first that was measured is shown. */
static const Gauge gauges[] = {
    {"SM clock", UNIT_MHZ, read_counter, COUNTER_CLOCK_KHZ, 1000, {"clock", "kernel", "overview"}},
    {"SM clock", UNIT_MHZ, read_metric, METRIC_SM_MHZ, 1, {"clock", "kernel", "overview", "gpu"}},
    {"Power", UNIT_WATTS, read_metric, METRIC_MILLIWATTS, 1000, {"clock", "gpu"}},
    {"Temperature", UNIT_CELSIUS, read_metric, METRIC_CELSIUS, 1, {"clock/thermal", "gpu"}},
    {"Memory clock", UNIT_MHZ, read_metric, METRIC_MEMORY_MHZ, 1, {"clock/setting", "gpu"}},
    {"GPU use", UNIT_PERCENT, read_metric, METRIC_GPU_PERCENT, 1, {"gpu"}},
    {"Processes on the GPU", UNIT_NUMBER, read_metric, METRIC_GPU_PROCESSES, 1, {"sharing/other"}},
    {"Instructions a step", UNIT_NUMBER, read_counter, COUNTER_INSTRUCTIONS, 1, {"kernel"}},
    {"Read from DRAM a step", UNIT_BYTES, read_counter, COUNTER_DRAM_BYTES, 1, {"kernel/cold"}},
    {"Read over PCIe a step", UNIT_BYTES, read_counter, COUNTER_PCIE_BYTES, 1, {"memory/host"}},
    {"Kernels beside each one",
     UNIT_NUMBER,
     read_ops,
     OPS_COMPANY,
     1,
     {"sharing/stream", "sharing/queue"}},
    {"Blocks a step", UNIT_NUMBER, read_ops, OPS_BLOCKS, 1, {"kernel/launch-shape"}},
    {"Copied a step", UNIT_BYTES, read_ops, OPS_COPIED, 1, {"memory/copy"}},
    {"Pageable copies a step", UNIT_BYTES, read_ops, OPS_PAGEABLE, 1, {"memory/pageable"}},
    {"Migrated a step", UNIT_BYTES, read_ops, OPS_MIGRATED, 1, {"memory/managed"}},
};

static gboolean bears_on(const Gauge *gauge, const char *topic)
{
    for (size_t i = 0; i < G_N_ELEMENTS(gauge->bears_on) && gauge->bears_on[i]; i++)
        if (g_str_has_prefix(topic, gauge->bears_on[i]))
            return TRUE;
    return FALSE;
}

static void add_gauge(Course *course, const Gauge *gauge, const Stepped *runs, size_t count)
{
    guint before = course->tracks->len;
    Track *track = course_track(course, gauge->name, gauge->unit);
    if (course->tracks->len == before)
        return;
    for (const Stepped *run = runs; run < runs + count; run++) {
        if (gauge->read == read_ops && !run->activity->timed)
            continue;
        g_autofree double *values = g_new0(double, run->steps->count + 1);
        gauge->read(gauge, run, values);
        for (size_t step = run->steps->startup; step < run->steps->count; step++)
            course_add(course, track, step, stepped_side(run, step), values[step]);
    }
    if (!(track_extent(track).high > 0))
        g_ptr_array_remove(course->tracks, track);
}

typedef struct {
    Course *course;
    const Stepped *run;
    gboolean untimed; /* which steps to show, where the accounts of the two kinds differ */
    Track *tracks[ACCOUNT_COUNT];
} AccountTracks;

static void add_accounts_of_step(Id step, const double *accounts, gpointer data)
{
    const AccountTracks *to = data;
    if (steps_is_timed(to->run->steps, step) == to->untimed)
        return;
    for (Account account = 0; step >= to->run->steps->startup && account < ACCOUNT_COUNT; account++)
        if (to->tracks[account])
            course_add(to->course, to->tracks[account], step, stepped_side(to->run, step),
                       accounts[account]);
}

/* Those that hold the loss. A kernel's own time is already the subject. */
static void add_accounts(Course *course, const Stepped *runs, size_t count, const Finding *finding)
{
    AccountTracks to = {course, .untimed = finding->untimed};
    size_t chosen = 0;
    for (Account account = 0; account < ACCOUNT_COUNT && chosen < MOST_ACCOUNTS; account++) {
        if (finding->ledger[account] <= LEAST_ACCOUNT * finding->lost || finding->lost == 0 ||
            account == ACCOUNT_UNEXPLAINED ||
            (account == ACCOUNT_KERNELS && finding->kernel != NO_ID))
            continue;
        g_autofree char *name = g_strconcat("Of each step: ", account_names[account].label, NULL);
        to.tracks[account] = course_track(course, name, UNIT_TIME);
        chosen++;
    }
    for (to.run = runs; chosen > 0 && to.run < runs + count; to.run++)
        ledger_each_step(to.run->activity, to.run->steps, add_accounts_of_step, &to);
    for (Account account = 0; account < ACCOUNT_COUNT; account++)
        if (to.tracks[account] && !(track_extent(to.tracks[account]).high > 0))
            g_ptr_array_remove(course->tracks, to.tracks[account]);
}

void course_add_evidence(Course *course, const Stepped *runs, size_t count, const Finding *finding)
{
    gboolean only_readings = runs->activity->calls->len == 0;
    const char *topic = only_readings ? "gpu" : finding ? finding->cause->id : "overview";
    if (finding && !only_readings)
        add_accounts(course, runs, count, finding);
    for (const Gauge *gauge = gauges; gauge < gauges + G_N_ELEMENTS(gauges); gauge++)
        if (bears_on(gauge, topic))
            add_gauge(course, gauge, runs, count);
}
