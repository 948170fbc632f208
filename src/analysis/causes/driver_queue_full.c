#include "analysis/evidence.h"

/* No CPU slows down this much. */
#define BLOCKED 2.5

static Answer explains(const Contrast *c, Claim *claim)
{
    /* Launches that are blocked set the pace of the whole step. */
    if (c->of_kernel || c->slow->waits > 0 || c->slow->call_time[CALL_LAUNCH] < c->slow->wall / 2 ||
        c->slow->accounts[ACCOUNT_KERNELS] < (c->activity->timed ? c->slow->wall / 2 : 0) ||
        !(evidence_cpu_slowdown(c) > BLOCKED))
        return c->slow->waits > 0 ? ANSWER_NO : ANSWER_CANNOT_TELL;
    claim_evidence(claim, "a launch call takes %s -> %s, and the loop never waits",
                   units_time(c->fast->call_time[CALL_LAUNCH] / c->fast->calls[CALL_LAUNCH]).text,
                   units_time(c->slow->call_time[CALL_LAUNCH] / c->slow->calls[CALL_LAUNCH]).text);
    if (!c->activity->timed)
        claim->certainty = CERTAINTY_LIKELY;
    /* The steps around it keep the GPU's pace, so this time is truly lost, to something unseen. */
    if (!c->activity->timed && c->pattern == PATTERN_SPIKES && c->steps && c->steps->timing) {
        claim->wording = cause_find("unknown");
        claim->certainty = CERTAINTY_UNKNOWN;
    }
    return claim_all(c, claim, ACCOUNT(LAUNCH_CALLS));
}

const Cause cause_driver_queue_full = {
    .id = "driver/queue-full",
    .title = "the launch queue fills, so a timer around launches measures the queue",
    .about = "Launches return at once until about a thousand are queued, then each waits for "
             "one to finish. A timer without a wait shows a slowdown that the GPU never had.",
    .shows = "Launch calls turn slow in a loop that never waits, while the GPU's pace is "
             "steady.",
    .ruled_out_by = "The loop waits in every step, or its launches never block.",
    .fix = "wait for the GPU before reading the timer, or time with CUDA events",
    .explains = explains,
};
