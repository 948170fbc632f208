#include "analysis/blame.h"

/* Shares of a contrast's extra time. */
#define LEAST_CLAIM 0.05
#define SECOND_CAUSE 0.2
/* A cause with less than that still counts if it costs this share of a fast step by itself. */
#define NOTABLE_ALONE 0.15
/* 73 years, so that sums of absurd times do not overflow. */
#define LONGEST 0x1p61

typedef struct {
    const Cause *cause;
    Claim claim;
} Blame;

static double total(const Blame *blame)
{
    return accounts_sum(blame->claim.accounts, ALL_ACCOUNTS);
}

static int larger_first(gconstpointer a, gconstpointer b)
{
    return (total(a) < total(b)) - (total(a) > total(b));
}

static void blame_clear(gpointer blame)
{
    g_ptr_array_unref(((Blame *)blame)->claim.evidence);
}

static gboolean is_blamed(const GArray *blames, const Cause *cause, Id kernel)
{
    FOR_ROWS (Blame, blame, blames)
        if (cause ? blame->cause == cause : blame->claim.kernel == kernel)
            return TRUE;
    return FALSE;
}

/* Among those that no cause has claimed. */
static Id kernel_that_gained_most(const Contrast *contrast, const GArray *blames)
{
    Id most = NO_ID;
    for (Id name = 0; name < contrast->activity->trace->texts->len; name++)
        if (MORE(contrast, kernels[name].time) >
                (most == NO_ID ? 0 : MORE(contrast, kernels[most].time)) &&
            !is_blamed(blames, NULL, name))
            most = name;
    return most;
}

static Answer ask(Rule *rule, const Contrast *contrast, Claim *claim)
{
    *claim = (Claim){.certainty = CERTAINTY_OBSERVED,
                     .kernel = NO_ID,
                     .evidence = g_ptr_array_new_with_free_func(g_free)};
    Answer answer = rule(contrast, claim);
    if (answer != ANSWER_YES)
        g_ptr_array_unref(claim->evidence);
    return answer;
}

static GArray *run_rules(Contrast *contrast, gboolean constant)
{
    GArray *blames = g_array_new(FALSE, FALSE, sizeof(Blame));
    g_array_set_clear_func(blames, blame_clear);
    if (!contrast->of_kernel)
        contrast->kernel = kernel_that_gained_most(contrast, blames);
    for (const Cause *const *next = catalogue; *next;) {
        Blame blame = {*next++};
        Rule *rule = constant ? blame.cause->costs_always : blame.cause->explains;
        if (!rule || is_blamed(blames, blame.cause, NO_ID) ||
            ask(rule, contrast, &blame.claim) != ANSWER_YES)
            continue;
        for (Account account = 0; account < ACCOUNT_COUNT; account++)
            contrast->left[account] -= blame.claim.accounts[account];
        g_array_append_val(blames, blame);
        /* Another kernel may be slower for a reason of its own. */
        if (!contrast->of_kernel && blame.claim.kernel != NO_ID) {
            contrast->kernel = kernel_that_gained_most(contrast, blames);
            next = catalogue;
        }
    }
    g_array_sort(blames, larger_first);
    return blames;
}

/* Time of which only the place is known clears none of the causes that could hide in it. */
static gboolean is_unseen(const Contrast *contrast, const Cause *cause)
{
    if (contrast_left(contrast, ACCOUNT(HOST) | DATA_LOADING) < contrast->least)
        return FALSE;
    return g_str_has_prefix(cause->id, "host/") || cause == cause_find("driver/recompilation") ||
           (contrast->activity->calls_inferred &&
            (g_str_has_prefix(cause->id, "driver/") || g_str_has_prefix(cause->id, "sharing/")));
}

/* Each rule is asked with all the time still there: coming too late to claim it rules nothing out.
 */
static GPtrArray *rule_out(Contrast contrast, const GArray *blames)
{
    g_autoptr(GArray) none = g_array_new(FALSE, FALSE, sizeof(Blame));
    if (!contrast.of_kernel)
        contrast.kernel = kernel_that_gained_most(&contrast, none);
    GPtrArray *ruled_out = g_ptr_array_new();
    for (const Cause *const *cause = catalogue; *cause; cause++) {
        if (!(*cause)->explains || cause_is_family(*cause) || is_unseen(&contrast, *cause) ||
            is_blamed(blames, *cause, NO_ID))
            continue;
        Claim claim;
        Answer answer = ask((*cause)->explains, &contrast, &claim);
        if (answer == ANSWER_YES)
            g_ptr_array_unref(claim.evidence);
        else if (answer == ANSWER_NO)
            g_ptr_array_add(ruled_out, (gpointer)*cause);
    }
    return ruled_out;
}

int64_t ledger_round(const double *accounts, double steps, int64_t *ledger)
{
    double exact = 0;
    int64_t rounded = 0;
    for (Account account = 0; account < ACCOUNT_COUNT; account++) {
        exact += accounts[account] * steps;
        ledger[account] = llround(fmin(fmax(exact, -LONGEST), LONGEST)) - rounded;
        rounded += ledger[account];
    }
    return rounded;
}

static void note_sample(const Contrast *contrast, Finding *finding)
{
    const Profile *slow = contrast->slow;
    finding->untimed = slow->sampled_steps > 0 && !slow->activity->timed;
    if (slow->sampled_steps > 0 && slow->sampled_steps < slow->steps)
        g_ptr_array_add(finding->evidence,
                        g_strdup_printf("seen in %zu %s steps of %zu", slow->sampled_steps,
                                        finding->untimed ? "untimed" : "timed", slow->steps));
}

static GPtrArray *to_findings(const Contrast *contrast, const GArray *blames, GPtrArray *ruled_out,
                              GArray *kernels)
{
    GPtrArray *findings = g_ptr_array_new();
    FOR_ROWS (Blame, blame, blames) {
        Finding *finding = finding_new();
        finding->cause = blame->claim.wording ? blame->claim.wording : blame->cause;
        /* A family places the time; no mechanism was seen. */
        finding->certainty =
            MIN(blame->claim.certainty,
                cause_is_family(blame->cause) ? CERTAINTY_LIKELY : CERTAINTY_OBSERVED);
        finding->lost = ledger_round(blame->claim.accounts, contrast->slow->steps, finding->ledger);
        finding->lost_is_a_bound = blame->claim.is_a_bound;
        finding->slow_steps = contrast->slow->steps;
        finding->evidence = g_ptr_array_ref(blame->claim.evidence);
        note_sample(contrast, finding);
        finding->ruled_out = g_ptr_array_ref(ruled_out);
        g_ptr_array_add(findings, finding);
        g_array_append_val(kernels, blame->claim.kernel);
    }
    return findings;
}

static void open_ledger(Contrast *contrast)
{
    for (Account account = 0; account < ACCOUNT_COUNT; account++)
        contrast->left[account] = contrast->of_kernel ? 0 : MORE(contrast, accounts[account]);
    if (contrast->of_kernel) {
        const KernelUse *fast = &contrast->fast->kernels[contrast->kernel],
                        *slow = &contrast->slow->kernels[contrast->kernel];
        double extra = slow->time - fast->time / fast->launches * slow->launches;
        contrast->left[ACCOUNT_MIGRATION] =
            fmin(extra, fmax(0, MORE(contrast, accounts[ACCOUNT_MIGRATION])));
        contrast->left[ACCOUNT_KERNELS] = extra - contrast->left[ACCOUNT_MIGRATION];
    }
    contrast->extra = contrast_left(contrast, ALL_ACCOUNTS);
}

static gboolean stands_alone(const Contrast *contrast, const Blame *blame, double min_effect)
{
    gboolean named = !cause_is_family(blame->cause);
    double of_extra = total(blame) / contrast->extra, of_step = total(blame) / contrast->fast->wall;
    double of_run = of_step * contrast->slow->steps / contrast->steps->count;
    if (of_run < min_effect)
        return FALSE;
    return named ? (of_extra >= SECOND_CAUSE && of_step >= min_effect) || of_step >= NOTABLE_ALONE
                 : of_extra >= 2 * SECOND_CAUSE && of_step >= min_effect;
}

GPtrArray *blame_contrast(Contrast *contrast, double min_effect, GArray *kernels)
{
    open_ledger(contrast);
    const Activity *other = contrast->fast->activity;
    if (!(contrast->extra > 0) || (other && other->timed != contrast->slow->activity->timed))
        return g_ptr_array_new();
    contrast->least = LEAST_CLAIM * contrast->extra;
    const Contrast untouched = *contrast;
    g_autoptr(GArray) blames = run_rules(contrast, FALSE);
    g_autoptr(GPtrArray) ruled_out = rule_out(untouched, blames);
    /* Small claims, and accounts that shrank, are side effects of the largest cause. */
    for (size_t i = blames->len; i-- > 0;) {
        Blame *blame = ROW(Blame, blames, i);
        /* Most causes bring some host code of their own along. */
        if (i > 0 && blame->claim.accounts[ACCOUNT_ON_CPU] == total(blame) &&
            total(blame) < total(blame - i) / 2)
            blame->claim.certainty = CERTAINTY_LIKELY;
        if (i > 0 && stands_alone(contrast, blame, min_effect))
            continue;
        double *into = i > 0 ? contrast->left : blame->claim.accounts;
        const double *from = i > 0 ? blame->claim.accounts : contrast->left;
        for (Account account = 0; account < ACCOUNT_COUNT; account++)
            into[account] += from[account];
        if (i > 0)
            g_array_remove_index(blames, i);
    }
    return to_findings(contrast, blames, ruled_out, kernels);
}

GPtrArray *blame_constants(Contrast *contrast, double min_effect, GArray *kernels)
{
    open_ledger(contrast);
    contrast->least = min_effect * contrast->extra;
    g_autoptr(GPtrArray) ruled_out = g_ptr_array_new();
    g_autoptr(GArray) blames = run_rules(contrast, TRUE);
    return to_findings(contrast, blames, ruled_out, kernels);
}
