/* Why a straggler is late: the usual rules, on its late steps against its timely ones or, if it has
 * too few of those, against the same steps of the typical rank. Waiting is taken out of both. */
#include "analysis/comparison.h"
#include "analysis/ranks/job.h"

/* Each costs another reading of its input. */
#define STRAGGLERS_EXPLAINED 4
#define ENOUGH_TIMELY_STEPS 3
#define NEARLY_ALWAYS 0.8

const Activity *rank_activity(const Rank *rank, const GPtrArray *activities)
{
    for (size_t i = 0; i < activities->len; i++)
        if (((const Activity *)activities->pdata[i])->process == rank->process)
            return activities->pdata[i];
    return NULL;
}

/* A rank's steps, with those in which the straggler is late as the slow side. */
typedef struct {
    const Rank *rank;
    GPtrArray *activities;
    const Activity *activity;
    Steps *steps;
    uint8_t *sides;
    Profile by_side[SIDE_SLOW + 1];
} Sided;

static void sided_clear(Sided *sided)
{
    profile_clear(&sided->by_side[SIDE_FAST]);
    profile_clear(&sided->by_side[SIDE_SLOW]);
    g_free(sided->sides);
    g_clear_pointer(&sided->steps, steps_free);
    g_clear_pointer(&sided->activities, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sided, sided_clear)

static void take_from(Profile *profile, AccountSet accounts, double time)
{
    double held = accounts_sum(profile->accounts, accounts), taken = CLAMP(time, 0, held);
    for (Account account = 0; account < ACCOUNT_COUNT && held > 0; account++)
        if (accounts & (1u << account))
            profile->accounts[account] *= 1 - taken / held;
    profile->wall -= taken;
}

static void remove_waiting(const Job *job, Sided *sided, Side side)
{
    Profile *profile = &sided->by_side[side];
    double waited[WAIT_KINDS] = {0};
    for (size_t step = 0; step < sided->rank->count; step++)
        for (WaitKind kind = 0; kind < WAIT_KINDS && sided->sides[step] == side; kind++)
            waited[kind] += sided->rank->steps[step].waited[kind] / profile->steps;
    take_from(profile, sided->activity->timed ? ACCOUNT(KERNELS) : ACCOUNT(GPU_WAIT),
              waited[WAIT_COLLECTIVE]);
    if (job->wait_kind >= WAIT_BLOCKED)
        take_from(profile, ACCOUNT(ASLEEP), waited[WAIT_BLOCKED] - waited[WAIT_COLLECTIVE]);
    if (job->wait_kind >= WAIT_HOST) {
        double waking = profile->accounts[ACCOUNT_WAKE_UP];
        take_from(profile, ACCOUNT(WAKE_UP), waking);
        take_from(profile, SPINNING, waited[job->wait_kind] - waited[WAIT_BLOCKED] - waking);
    }
    const Trace *trace = sided->activity->trace;
    for (Id name = 0; name < trace->texts->len; name++) {
        KernelUse *use = &profile->kernels[name];
        if (use->launches == 0 || !kernel_is_collective(trace_text(trace, name)))
            continue;
        profile->all_kernels.time -= use->time;
        profile->all_kernels.launches -= use->launches;
        *use = (KernelUse){0};
    }
}

/* FALSE if the input is no longer what it was. */
static gboolean sided_init(Sided *sided, const Job *job, const Rank *rank, const Trace *trace,
                           const Rank *straggler)
{
    *sided = (Sided){rank, activities_new(trace)};
    sided->activity = rank_activity(rank, sided->activities);
    sided->steps = sided->activity ? rank_steps_find(sided->activity) : NULL;
    if (!sided->steps || sided->steps->count < rank->count)
        return FALSE;
    sided->sides = g_new0(uint8_t, sided->steps->count + 1);
    for (size_t step = 0; step < job->count; step++)
        if (rank_step(rank, step) && !isnan(job->steps[step].own))
            sided->sides[step - rank->offset] = straggler->late[step] ? SIDE_SLOW : SIDE_FAST;
    profiles_build(sided->activity, sided->steps, sided->sides, &sided->by_side[SIDE_FAST],
                   &sided->by_side[SIDE_SLOW]);
    remove_waiting(job, sided, SIDE_FAST);
    remove_waiting(job, sided, SIDE_SLOW);
    return sided->by_side[SIDE_SLOW].steps > 0;
}

/* Its timely steps are the better control, being of the same GPU and host. */
static gboolean is_own_control(const Sided *own)
{
    const Profile *timely = &own->by_side[SIDE_FAST], *late = &own->by_side[SIDE_SLOW];
    return timely->steps >= ENOUGH_TIMELY_STEPS &&
           late->steps < NEARLY_ALWAYS * (late->steps + timely->steps) &&
           late->wall - timely->wall > NEARLY_ALWAYS * own->rank->excess / own->rank->late_steps;
}

/* The pattern of its own time, if that is the pattern of its lateness. */
static void describe(const Diagnosis *diagnosis, const Sided *own, Finding *finding)
{
    const Job *job = diagnosis->report->job;
    const Rank *rank = own->rank;
    size_t count = own->steps->count;
    g_autofree double *times = g_new(double, count);
    for (size_t step = 0; step < count; step++)
        times[step] = own->sides[step] == SIDE_NEITHER
                          ? NAN
                          : rank->steps[step].wall - rank->steps[step].waited[job->wait_kind];
    g_autoptr(Patterns) patterns = patterns_find(times, count, diagnosis->min_effect);
    FOR_ROWS (Pattern, pattern, patterns->patterns) {
        size_t slow = 0, late = 0;
        for (size_t step = 0; step < count; step++) {
            slow += pattern->sides[step] == SIDE_SLOW;
            late += pattern->sides[step] == SIDE_SLOW && own->sides[step] == SIDE_SLOW;
        }
        if (late >= NEARLY_ALWAYS * slow && 2 * late >= rank->late_steps) {
            diagnosis_describe(diagnosis, finding, pattern, times);
            return;
        }
    }
    finding->pattern = rank->late_steps >= NEARLY_ALWAYS * job->compared ? "constant" : "modes";
    finding->sides = g_memdup2(own->sides, count);
}

/* Stragglers with one cause share a finding. */
static gboolean join_earlier(Report *report, const Finding *finding)
{
    for (size_t i = 0; i < report->findings->len; i++) {
        Finding *earlier = report->findings->pdata[i];
        if (earlier->cause != finding->cause)
            continue;
        for (Account account = 0; account < ACCOUNT_COUNT; account++)
            earlier->ledger[account] += finding->ledger[account];
        earlier->lost += finding->lost;
        earlier->share = fmin(1, earlier->lost / report->job->time);
        g_ptr_array_add(earlier->evidence, g_strconcat("likewise ", finding->subject, NULL));
        return TRUE;
    }
    return FALSE;
}

static void blame_straggler(Report *report, const Sided *own, const Sided *typical,
                            double min_effect)
{
    const Job *job = report->job;
    const Profile *slow = &own->by_side[SIDE_SLOW],
                  *fast = typical ? &typical->by_side[SIDE_SLOW] : &own->by_side[SIDE_FAST];
    g_autoptr(GPtrArray) added = g_ptr_array_new();
    Diagnosis diagnosis = {report,    own->activity, own->activities, own->steps, min_effect,
                           job->time, added};
    Contrast contrast = diagnosis_contrast(&diagnosis, own->steps, own->sides, fast, slow);
    contrast.pattern = PATTERN_SHIFT;
    g_autoptr(GArray) kernels = g_array_new(FALSE, FALSE, sizeof(Id));
    g_autoptr(GPtrArray) findings = blame_contrast(&contrast, min_effect, kernels);
    g_autofree char *control = rank_name(job->typical);
    for (size_t i = 0; i < findings->len; i++) {
        Finding *finding = findings->pdata[i];
        finding->subject_kind = "rank";
        finding->subject = rank_name(own->rank);
        finding->rank = own->rank;
        finding->kernel = *ROW(Id, kernels, i);
        finding->fast = fast->wall;
        finding->slow = slow->wall;
        describe(&diagnosis, own, finding);
        finding_scale_loss(finding, own->rank->lost / (contrast.extra * slow->steps));
        if (typical) {
            comparison_temper(finding, fast, slow, 1);
            g_ptr_array_add(finding->evidence, g_strconcat("set against ", control, NULL));
        }
        if (!focus_keeps_kernel(own->activity->trace, finding->kernel) ||
            join_earlier(report, finding))
            finding_free(finding);
        else
            diagnosis_add(&diagnosis, finding);
    }
}

void job_add_causes(Report *report, TraceSource *source, gpointer data, double min_effect)
{
    const Job *job = report->job;
    for (size_t i = 0; i < MIN(job->stragglers->len, STRAGGLERS_EXPLAINED); i++) {
        const Rank *rank = job->stragglers->pdata[i];
        const Trace *typical = report->trace, *trace = source ? source(rank->input, data) : typical;
        if (source && trace && trace->texts != typical->texts)
            trace_share_ids(source(job->typical->input, data), source(rank->input, data));
        g_auto(Sided) own = {0};
        g_auto(Sided) other = {0};
        if (!trace || rank->lost == 0 || !sided_init(&own, job, rank, trace, rank))
            continue;
        if (is_own_control(&own))
            blame_straggler(report, &own, NULL, min_effect);
        else if (sided_init(&other, job, job->typical, typical, rank))
            blame_straggler(report, &own, &other, min_effect);
    }
}
