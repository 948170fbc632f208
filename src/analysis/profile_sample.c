/* Profiles of a process whose GPU work was timed only in windows. Timed steps stand for the others
 * if they show the same difference. Otherwise the steps are read by their calls alone. */
#include "analysis/profile.h"

#include <math.h>

/* A sample's difference must be within this factor of the whole's. */
#define ALIKE 2
/* The opening is thinned in runs of steps, so that counter samples still fall within them. */
#define RUN_STEPS 8
/* Of the difference, by which a step may be off the fast side's mean to stand in for it. */
#define LIKE_FAST 0.25

typedef enum { PICK_TIMED, PICK_THINNED, PICK_WINDOWS, PICK_UNTIMED, PICK_ALL, PICKS } Pick;

typedef struct {
    double steps, time, bare_time; /* with and without timing's cost */
} Sum;

typedef struct {
    const Steps *steps;
    const uint8_t *sides;
    size_t opening;
    size_t thinning; /* later, one step in so many is timed */
    Sum sums[SIDE_SLOW + 1][PICKS];
} Census;

static gboolean is_picked(const Census *census, Pick pick, size_t step)
{
    StepTiming timing = census->steps->timing[step];
    switch (pick) {
    case PICK_TIMED:
        return timing == STEP_TIMED;
    case PICK_THINNED:
        return timing == STEP_TIMED &&
               (step >= census->opening || step / RUN_STEPS % census->thinning == 0);
    case PICK_WINDOWS:
        return timing == STEP_TIMED && step >= census->opening;
    case PICK_UNTIMED:
        return census->steps->timed_share[step] == 0 && timing != STEP_MIXED;
    default:
        return TRUE;
    }
}

static Census census_of(const Steps *steps, const uint8_t *sides)
{
    Census census = {steps, sides, steps_opening(steps)};
    size_t timed_later = 1;
    for (size_t step = census.opening; step < steps->count; step++)
        timed_later += steps_is_timed(steps, step);
    census.thinning = MAX(1, (steps->count - census.opening) / timed_later);
    for (size_t step = 0; step < steps->count; step++) {
        for (Pick pick = 0; pick < PICKS; pick++) {
            if (!is_picked(&census, pick, step))
                continue;
            Sum *sum = &census.sums[sides[step]][pick];
            sum->steps++;
            sum->time += steps->bounds[step + 1] - steps->bounds[step];
            sum->bare_time += steps_time(steps, step);
        }
    }
    return census;
}

static double bare_mean(const Census *census, Side side, Pick pick)
{
    return census->sums[side][pick].bare_time / census->sums[side][pick].steps;
}

/* The opening is timed throughout, and so may outweigh the rest. */
static Pick truer_timed(const Census *census, Side side)
{
    double all = bare_mean(census, side, PICK_ALL);
    Pick best = PICK_TIMED;
    for (Pick pick = PICK_THINNED; pick <= PICK_WINDOWS; pick++)
        if (fabs(bare_mean(census, side, pick) - all) < fabs(bare_mean(census, side, best) - all))
            best = pick;
    return best;
}

/* A fast side that lies in a pause borrows timed steps of neither side that are as fast.
 * Returns the new sides, or NULL if it needs none. */
static uint8_t *borrow_fast_steps(const Census *census)
{
    const Steps *steps = census->steps;
    double fast = bare_mean(census, SIDE_FAST, PICK_ALL),
           extra = bare_mean(census, SIDE_SLOW, PICK_ALL) - fast;
    if (census->sums[SIDE_FAST][PICK_TIMED].steps > 0 ||
        census->sums[SIDE_SLOW][PICK_TIMED].steps == 0)
        return NULL;
    uint8_t *sides = g_memdup2(census->sides, steps->count);
    for (size_t step = steps->startup; step < steps->count; step++)
        if (sides[step] == SIDE_NEITHER && steps_is_timed(steps, step) &&
            fabs(steps_time(steps, step) - fast) < LIKE_FAST * extra)
            sides[step] = SIDE_FAST;
    return sides;
}

static gboolean stands_for_all(const Census *census, const Pick *picks)
{
    size_t in_use = 0;
    gboolean is_all = TRUE;
    double more = 0, truly_more = 0;
    for (Side side = SIDE_FAST; side <= SIDE_SLOW; side++) {
        const Sum *all = &census->sums[side][PICK_ALL], *picked = &census->sums[side][picks[side]];
        if (all->steps == 0)
            continue;
        if (picked->steps == 0)
            return FALSE;
        in_use++;
        is_all &= picked->steps == all->steps;
        more = picked->time / picked->steps - more;
        truly_more = all->bare_time / all->steps - truly_more;
    }
    return in_use < 2 || is_all || fabs(log(more / truly_more)) < log(ALIKE);
}

static void profile_sample(const Activity *activity, const Steps *steps, const uint8_t *marked,
                           Profile **profiles)
{
    const Census given = census_of(steps, marked);
    g_autofree uint8_t *borrowed = borrow_fast_steps(&given);
    const Census census = borrowed ? census_of(steps, borrowed) : given;
    const uint8_t *sides = census.sides;
    const Pick choices[][SIDE_SLOW + 1] = {
        {0, truer_timed(&census, SIDE_FAST), truer_timed(&census, SIDE_SLOW)},
        {0, PICK_TIMED, PICK_TIMED},
        {0, PICK_UNTIMED, PICK_UNTIMED},
        {0, PICK_ALL, PICK_ALL}};
    size_t choice =
        census.sums[SIDE_FAST][PICK_ALL].steps + census.sums[SIDE_SLOW][PICK_ALL].steps ==
        census.sums[SIDE_FAST][PICK_TIMED].steps + census.sums[SIDE_SLOW][PICK_TIMED].steps;
    while (choice + 1 < G_N_ELEMENTS(choices) && !stands_for_all(&census, choices[choice]))
        choice++;
    const Pick *picks = choices[choice];
    g_autofree uint8_t *sample = g_new0(uint8_t, steps->count + 1);
    for (size_t step = 0; step < steps->count; step++)
        sample[step] = is_picked(&census, picks[sides[step]], step) ? sides[step] : SIDE_NEITHER;
    profiles_build_exactly(picks[SIDE_SLOW] >= PICK_UNTIMED ? activity->by_calls : activity, steps,
                           sample, profiles[SIDE_FAST], profiles[SIDE_SLOW]);
    for (Side side = SIDE_FAST; side <= SIDE_SLOW; side++) {
        Profile *profile = profiles[side];
        profile->sampled_steps = profile->steps;
        profile->steps = (size_t)given.sums[side][PICK_ALL].steps;
        profile->bare_wall = profile->steps ? bare_mean(&given, side, PICK_ALL) : 0;
        profile->mixes_timing = picks[side] == PICK_ALL;
    }
}

/* Cuts the calls at each switch, and again after a window's first work, which ends only once the
 * untimed work before it has. */
static Steps *cut_at_switches(const Activity *activity, Id first, Id end)
{
    g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(Id));
    g_array_append_val(starts, first);
    gboolean untimed = FALSE, opened = FALSE;
    for (Id call = first; call < end; call++) {
        const Request *request = activity_request(activity, call);
        if (request->kind > CALL_MEMSET)
            continue;
        if (call > first && (request->untimed != untimed || opened))
            g_array_append_val(starts, call);
        opened = untimed && !request->untimed;
        untimed = request->untimed;
    }
    g_array_append_val(starts, end);
    return steps_between(activity, ROW(Id, starts, 0), starts->len - 1);
}

/* One step that spans pauses: its opening, start-up included, counts once, and its windows stand
 * for the rest. FALSE if it has no timed part. */
static gboolean profile_span(const Activity *activity, Id first, Id end, Profile *whole)
{
    g_autoptr(Steps) parts = cut_at_switches(activity, first, end);
    g_autofree uint8_t *sides = g_new0(uint8_t, parts->count + 1);
    double calls[SIDE_SLOW + 1] = {0};
    for (size_t part = 0; part < parts->count; part++) {
        if (steps_is_timed(parts, part))
            sides[part] = part == 0 ? SIDE_FAST : SIDE_SLOW;
        calls[sides[part]] += parts->first_call[part + 1] - parts->first_call[part];
    }
    if (calls[SIDE_FAST] + calls[SIDE_SLOW] == 0)
        return FALSE;
    g_auto(Profile) opening = {0};
    g_auto(Profile) windows = {0};
    profiles_build_exactly(activity, parts, sides, &opening, &windows);
    Profile *base = windows.steps ? &windows : &opening;
    if (windows.steps) {
        profile_divide(&windows,
                       calls[SIDE_SLOW] / (calls[SIDE_SLOW] + calls[SIDE_NEITHER]) / windows.steps);
        profile_add(&windows, &opening);
    }
    *whole = *base;
    *base = (Profile){0};
    whole->steps = 1;
    return TRUE;
}

void profiles_build(const Activity *activity, const Steps *steps, const uint8_t *sides,
                    Profile *fast, Profile *slow)
{
    if (!steps->timing || !activity->timed) {
        profiles_build_exactly(activity, steps, sides, fast, slow);
    } else if (steps->count == 1 && sides[0] == SIDE_SLOW && steps->timing[0] == STEP_MIXED &&
               profile_span(activity, steps->first_call[0], steps->first_call[1], slow)) {
        g_auto(Profile) none = {0};
        profiles_build_exactly(activity, &(Steps){.bounds = steps->bounds}, NULL, fast, &none);
    } else {
        profile_sample(activity, steps, sides, (Profile *[]){NULL, fast, slow});
    }
}
