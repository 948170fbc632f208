/* What an analysis found. The terminal and JSON reports are views of this. A number that is not
 * known is NAN or MISSING. */
#pragma once

#include "analysis/cause.h"
#include "trace/content.h"

#define SPARK_POINTS 24
/* How the limit begins that tells of pauses in device timing. */
#define LIMIT_WINDOWS "Kernels came so fast that they were timed in windows, "

typedef struct {
    const char *subject_kind; /* "step", "kernel", "run", "series" or "gpu" */
    char *subject;            /* short enough to read */
    char *full_name;          /* of a kernel, else NULL */
    Id kernel;                /* its name in the trace, or NO_ID */
    gboolean of_kernel;       /* the pattern is in that kernel's time, and not in the step's */
    gboolean untimed;         /* it rests on calls alone, though other steps were timed */
    uint8_t *sides;           /* the Side of each step, or NULL */
    int64_t pid;
    const struct Rank *rank; /* in which it shows, if the report is on a job; else NULL */
    const char *pattern;
    int64_t at, period;
    double fast, slow; /* typical times of the subject */
    Scale scale;       /* of those two */
    gboolean ends_slow;
    size_t slow_steps;
    int64_t lost;
    gboolean lost_is_a_bound; /* what the cause could cost at most */
    gboolean only_share;      /* `lost` and the ledger are not known */
    double share;
    int64_t ledger[ACCOUNT_COUNT]; /* sums to `lost` */
    const Cause *cause;
    Certainty certainty;
    GPtrArray *evidence;  /* sentences */
    GPtrArray *ruled_out; /* Cause */
    char *next;
    double spark[SPARK_POINTS]; /* the series, with its peaks kept */
    size_t spark_points;
} Finding;

typedef struct {
    char *name;
    size_t count;
    double median;
    int64_t settles_at;       /* where its opening is over, or MISSING */
    GArray *changes, *spikes; /* size_t */
    Scale scale;
    double mean, noise; /* of a list, as in TimingsSum; else 0 */
} Series;

typedef enum { VERDICT_NOT_ENOUGH_DATA, VERDICT_STEADY, VERDICT_VARIES } Verdict;

typedef struct {
    int64_t time; /* from the first CUDA call to the first steady step, or MISSING */
    size_t steps;
    int64_t ledger[ACCOUNT_COUNT];
} Startup;

typedef struct {
    const Trace *trace; /* for the set-up */
    Verdict verdict;
    int64_t kernels, kernel_time;
    size_t steps; /* of the main process */
    int64_t steps_time;
    const char *gpu;
    double lost_share;
    Startup startup;
    GPtrArray *series;      /* Series; the main process's steps first */
    GPtrArray *findings;    /* Finding, most time lost first */
    GPtrArray *limits;      /* sentences */
    GPtrArray *experiments; /* Result */
    /* Where the findings are about several inputs; else NULL. They own the report. */
    const struct Comparison *comparison;
    const struct RunSet *run_set;
    struct Job *job; /* if it is on several ranks; the report owns it */
} Report;

#define DEFAULT_MIN_EFFECT 0.02

/* The report borrows from `trace`. */
Report *report_new(const Trace *trace, double min_effect);
void report_free(Report *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Report, report_free)

/* The totals of a report, each MISSING if it is not known. */
void activities_count_kernels(const GPtrArray *activities, int64_t *count, int64_t *total_time);
void report_count_kernels(Report *report, const GPtrArray *activities);

Series *series_new(const char *name, size_t count, double median);

Finding *finding_new(void);
void finding_scale_loss(Finding *finding, double factor);
void finding_free(Finding *finding);
