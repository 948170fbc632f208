#include "analysis/evidence.h"

#include "base/demangle.h"

/* Clocks are set in steps of under 1%. */
#define CLOCK_CHANGE 1.01
/* A reason comes and goes within a reading, and NVML lags. */
#define REASON_SEEN 0.1
#define BUSY_PERCENT 80
#define OTHER_SHAPE 1.05
#define FEWEST_CODE_SAMPLES 3

double evidence_kernel_slowdown(const Contrast *c)
{
    if (!c->activity->timed)
        return TIMES(c, accounts[ACCOUNT_GPU_WAIT]);
    return c->of_kernel ? TIMES(c, kernels[c->kernel].time) : TIMES(c, all_kernels.time);
}

static gboolean clock_was_counted(const Contrast *c)
{
    return isfinite(c->slow->counters[COUNTER_CLOCK_KHZ]) &&
           (c->fast->steps == 0 || isfinite(c->fast->counters[COUNTER_CLOCK_KHZ]));
}

double evidence_clock(const Contrast *c, const Profile *profile)
{
    return clock_was_counted(c) ? profile->counters[COUNTER_CLOCK_KHZ] / 1000
                                : profile->readings[METRIC_SM_MHZ];
}

Answer evidence_claim_clock(const Contrast *c, Claim *claim)
{
    double fast = evidence_clock(c, c->fast), slow = evidence_clock(c, c->slow);
    double slowdown = evidence_kernel_slowdown(c);
    if (contrast_left(c, contrast_kernel_accounts(c)) < c->least)
        return ANSWER_NO;
    if (!(fast > 0 && slow > 0))
        return ANSWER_CANNOT_TELL;
    if (fast / slow < CLOCK_CHANGE) {
        /* NVML's ten readings a second cannot tell steps apart that alternate faster. */
        gboolean at_top =
            slow * CLOCK_CHANGE >= activity_device_number(c->activity, FACT_MAX_SM_MHZ);
        gboolean interleaved = c->pattern >= PATTERN_SPIKES;
        return clock_was_counted(c) || !interleaved || at_top ? ANSWER_NO : ANSWER_CANNOT_TELL;
    }
    claim_evidence(claim, "SM clock %.0f -> %.0f MHz", fast, slow);
    /* NVML smooths the clock, so a rough match is a match. */
    double part = log(fast / slow) / log(slowdown);
    return claim_share(c, claim, contrast_kernel_accounts(c), part > 0.5 ? 1 : part);
}

static void note_reason(const Contrast *c, Claim *claim, unsigned reasons, double seen)
{
    double watts = c->slow->readings[METRIC_MILLIWATTS] / 1000,
           celsius = c->slow->readings[METRIC_CELSIUS];
    double limit = activity_device_number(c->activity, FACT_POWER_LIMIT) / 1000.0;
    claim_evidence(claim, "the driver gives this reason %s of the time", units_share(seen).text);
    if ((reasons & REASON_POWER_CAP) && watts > 0 && limit > 0)
        claim_evidence(claim, "%.0f W of a %.0f W limit", watts, limit);
    if ((reasons & REASON_SOFTWARE_THERMAL) && celsius > 0)
        claim_evidence(claim, "%.0f C", celsius);
}

Answer evidence_claim_throttling(const Contrast *c, Claim *claim, unsigned reasons)
{
    Answer answer = evidence_claim_clock(c, claim);
    double seen = profile_reason_share(c->slow, reasons);
    if (seen < REASON_SEEN)
        return ANSWER_NO;
    if (answer != ANSWER_YES || isnan(seen))
        return answer == ANSWER_NO ? ANSWER_NO : ANSWER_CANNOT_TELL;
    note_reason(c, claim, reasons, seen);
    return ANSWER_YES;
}

Answer evidence_claim_constant_throttling(const Contrast *c, Claim *claim, unsigned reasons)
{
    double top = activity_device_number(c->activity, FACT_MAX_SM_MHZ),
           clock = evidence_clock(c, c->slow);
    double seen = profile_reason_share(c->slow, reasons);
    gboolean busy = c->activity->timed || c->slow->readings[METRIC_GPU_PERCENT] >= BUSY_PERCENT;
    if (!(seen >= 0.5 && clock > 0 && top > clock && busy))
        return ANSWER_NO;
    claim_evidence(claim, "SM clock %.0f of %.0f MHz under load", clock, top);
    note_reason(c, claim, reasons, seen);
    claim->is_a_bound = TRUE; /* kernels that wait on memory lose less */
    return claim_share(c, claim, contrast_kernel_accounts(c), 1 - clock / top);
}

gboolean evidence_same_launches(const Contrast *c)
{
    if (!c->activity->timed)
        return fabs(MORE(c, calls[CALL_LAUNCH])) <= 0.02 * c->fast->calls[CALL_LAUNCH] &&
               fabs(MORE(c, requested_bytes)) <= 0.02 * c->fast->requested_bytes;
    /* Kernels that come and go do not matter while they take little time. */
    double changed = 0;
    for (Id name = 0; name < c->activity->trace->texts->len; name++) {
        const KernelUse *use =
            c->slow->kernels[name].launches > 0 ? &c->slow->kernels[name] : &c->fast->kernels[name];
        if (use->launches > 0)
            changed += fabs(MORE(c, kernels[name].launches)) * use->time / use->launches;
    }
    return changed <= 0.2 * fabs(MORE(c, all_kernels.time));
}

/* Whether one kernel has the time that is left, and was long enough to be counted by itself. */
static gboolean counted_alone(const Contrast *c)
{
    if (c->kernel == NO_ID || c->fast->steps == 0)
        return FALSE;
    const KernelUse *fast = &c->fast->kernels[c->kernel], *slow = &c->slow->kernels[c->kernel];
    return fabs(slow->launches - fast->launches) <= 0.02 * fast->launches &&
           slow->time - fast->time >= 0.3 * c->left[ACCOUNT_KERNELS] &&
           isfinite(fast->counters[COUNTER_INSTRUCTIONS]) &&
           isfinite(slow->counters[COUNTER_INSTRUCTIONS]);
}

double evidence_counter(const Contrast *c, const Profile *profile, CounterKind counter)
{
    return counted_alone(c) ? profile->kernels[c->kernel].counters[counter]
                            : profile->counters[counter];
}

double evidence_counter_ratio(const Contrast *c, CounterKind counter)
{
    return evidence_counter(c, c->slow, counter) / evidence_counter(c, c->fast, counter);
}

/* Also where a side mixes two shapes, and so no other rule can name the change. */
static gboolean is_launched_otherwise(const Contrast *c)
{
    if (c->kernel == NO_ID || c->fast->steps == 0)
        return FALSE;
    const KernelUse *fast = &c->fast->kernels[c->kernel], *slow = &c->slow->kernels[c->kernel];
    const double ratios[] = {slow->blocks / fast->blocks, slow->threads / fast->threads,
                             slow->resources / fast->resources};
    for (size_t i = 0; i < G_N_ELEMENTS(ratios); i++)
        if (fabs(log(ratios[i] * fast->launches / slow->launches)) > log(OTHER_SHAPE))
            return TRUE;
    return FALSE;
}

double evidence_counted_slowdown(const Contrast *c)
{
    if (is_launched_otherwise(c))
        return NAN;
    if (counted_alone(c))
        return TIMES(c, kernels[c->kernel].time);
    /* Without device times another kernel, shape or overlap would look the same. */
    return c->activity->timed && evidence_same_launches(c) ? TIMES(c, accounts[ACCOUNT_KERNELS])
                                                           : NAN;
}

double evidence_counter_part(const Contrast *c, CounterKind counter)
{
    /* What a lower clock explains needs no counter. */
    double cycles = evidence_counted_slowdown(c) *
                    fmin(1, evidence_clock(c, c->slow) / evidence_clock(c, c->fast));
    return cycles > CLOCK_CHANGE ? log(evidence_counter_ratio(c, counter)) / log(cycles) : NAN;
}

gboolean evidence_all_instructions_rose(const Contrast *c)
{
    return c->activity->timed &&
           c->left[ACCOUNT_KERNELS] >= 0.7 * MORE(c, accounts[ACCOUNT_KERNELS]) &&
           TIMES(c, counters[COUNTER_INSTRUCTIONS]) > sqrt(TIMES(c, accounts[ACCOUNT_KERNELS]));
}

Answer evidence_claim_counted(const Contrast *c, Claim *claim)
{
    double fast = evidence_clock(c, c->fast), slow = evidence_clock(c, c->slow);
    if (fast / slow < CLOCK_CHANGE && slow / fast < CLOCK_CHANGE)
        claim_evidence(claim, "clock steady at %.0f MHz", slow);
    claim->kernel = c->kernel;
    /* The counts may be another process's, or, unless it was counted alone, another kernel's. */
    if (!c->activity->timed || c->slow->readings[METRIC_GPU_PROCESSES] > 1.5)
        claim->certainty = CERTAINTY_LIKELY;
    if (counted_alone(c))
        return claim_up_to(c, claim, ACCOUNT(KERNELS), MORE(c, kernels[c->kernel].time));
    if (c->left[ACCOUNT_KERNELS] < 0.7 * MORE(c, accounts[ACCOUNT_KERNELS]))
        claim->certainty = CERTAINTY_LIKELY;
    return claim_all(c, claim, contrast_kernel_accounts(c));
}

double evidence_bus_reads(const Profile *profile)
{
    /* The bus adds its headers to what copies move. */
    return profile->counters[COUNTER_PCIE_BYTES] -
           1.3 * fmax(profile->upload_bytes, profile->requested_bytes);
}

char *evidence_hot_code(const Contrast *c)
{
    const CodeUse *hottest = NULL;
    double most = 0, all = 0;
    FOR_ROWS (CodeUse, slow, c->slow->code) {
        double gained = slow->samples;
        FOR_ROWS (CodeUse, fast, c->fast->code)
            if (fast->function == slow->function && fast->library == slow->library)
                gained -= fast->samples;
        all += fmax(gained, 0);
        if (gained > most) {
            most = gained;
            hottest = slow;
        }
    }
    if (!hottest || !hottest->library || most * c->slow->steps < FEWEST_CODE_SAMPLES ||
        most < 0.3 * all)
        return NULL;
    if (!hottest->function)
        return g_strdup(contrast_text(c, hottest->library));
    g_autofree char *function = demangle_short(contrast_text(c, hottest->function));
    return g_strdup_printf("%s() in %s", function, contrast_text(c, hottest->library));
}

double evidence_cpu_slowdown(const Contrast *c)
{
    return TIMES(c, call_time[CALL_LAUNCH]) / TIMES(c, calls[CALL_LAUNCH]);
}
