/* When the recorder pauses device timing, for a program that switches after each step. */
#include "base/clock.h"
#include "record/pacing.h"

typedef struct {
    Pacing pacing;
    int64_t now, last_launches[2];
    gboolean untimed;
    int64_t steps[2]; /* timed and untimed */
    int64_t opening, window, shortest_window;
} Loop;

static void call(Loop *loop, Request request, int64_t time, int64_t *last_launch)
{
    request.untimed = loop->untimed;
    pacing_note_call(&loop->pacing, &(Call){loop->now, loop->now + time}, &request, last_launch);
    loop->now += time;
}

static void end_step(Loop *loop)
{
    loop->steps[loop->untimed]++;
    loop->window = loop->untimed ? 0 : loop->window + 1;
    if (loop->pacing.wants_pause && !loop->untimed && loop->opening > 0)
        loop->shortest_window = MIN(loop->shortest_window, loop->window);
    if (loop->pacing.wants_pause && loop->opening == 0) {
        loop->opening = loop->window;
        loop->shortest_window = INT64_MAX;
    }
    loop->untimed = loop->pacing.wants_pause;
}

static void run_steps(Loop *loop, int steps, int launches, int64_t time_each)
{
    for (int step = 0; step < steps; step++) {
        for (int i = 0; i < launches; i++)
            call(loop, (Request){1, CALL_LAUNCH}, time_each, &loop->last_launches[i > 0]);
        end_step(loop);
    }
}

static void test_a_low_rate_is_timed_throughout(void)
{
    Loop loop = {0};
    run_steps(&loop, 3000, 100, 70 * MICROSECOND);
    g_assert_cmpint(loop.steps[TRUE], ==, 0);
}

static void test_a_high_rate_is_timed_at_the_stated_rate(void)
{
    Loop loop = {0};
    run_steps(&loop, 60000, 100, 5 * MICROSECOND);
    g_assert_cmpint(loop.opening, >=, 500);
    g_assert_cmpint(loop.opening, <=, 550);
    double timed_a_second = 100.0 * (loop.steps[FALSE] - loop.opening) * SECOND / loop.now;
    g_assert_cmpfloat_with_epsilon(timed_a_second, 8000, 800);
}

static void test_a_window_holds_whole_steps(void)
{
    Loop launches = {0}, graphs = {0};
    run_steps(&launches, 400, 9000, 10 * MICROSECOND);
    for (int step = 0; step < 1000; step++) {
        call(&graphs, (Request){5000, CALL_GRAPH_LAUNCH}, 30 * MILLISECOND, NULL);
        end_step(&graphs);
    }
    for (const Loop **loop = (const Loop *[]){&launches, &graphs, NULL}; *loop; loop++) {
        g_assert_cmpint((*loop)->opening, >=, 12);
        g_assert_cmpint((*loop)->shortest_window, ==, 4);
    }
}

static void test_a_fall_in_the_rate_ends_a_pause(void)
{
    Loop loop = {0};
    run_steps(&loop, 560, 100, MICROSECOND);
    g_assert_true(loop.untimed);
    run_steps(&loop, 11, 1, 20 * MILLISECOND);
    g_assert_false(loop.untimed);
}

static int64_t untimed_steps(int64_t backlog, gboolean waits)
{
    Loop loop = {0};
    for (int step = 0; step < 1000; step++) {
        int64_t began = loop.now;
        gboolean timed = !loop.untimed;
        run_steps(&loop, 1, 100, 10 * MICROSECOND);
        for (int i = 1; timed && i <= 100; i++)
            pacing_note_kernel(&loop.pacing, &(Op){began + 10 * MICROSECOND * i + backlog});
        if (waits)
            call(&loop, (Request){0, CALL_WAIT, .blocks = TRUE}, backlog, NULL);
    }
    return loop.steps[TRUE];
}

static void test_a_backlog_that_is_never_waited_for_stays_timed(void)
{
    g_assert_cmpint(untimed_steps(10 * MICROSECOND, FALSE), >, 0);
    g_assert_cmpint(untimed_steps(2 * MILLISECOND, TRUE), >, 0);
    g_assert_cmpint(untimed_steps(2 * MILLISECOND, FALSE), ==, 0);
}

static void test_kernels_without_calls_are_noticed(void)
{
    Loop loop = {0};
    run_steps(&loop, 10, 100, MICROSECOND);
    loop.pacing.kernels_timed = 1000;
    g_assert_false(pacing_misses_launches(&loop.pacing));
    loop.pacing.kernels_timed = 1100;
    g_assert_true(pacing_misses_launches(&loop.pacing));
}

int main(int count, char **arguments)
{
    g_test_init(&count, &arguments, NULL);
    g_random_set_seed(1);
    g_test_add_func("/pacing/low-rate", test_a_low_rate_is_timed_throughout);
    g_test_add_func("/pacing/high-rate", test_a_high_rate_is_timed_at_the_stated_rate);
    g_test_add_func("/pacing/whole-steps", test_a_window_holds_whole_steps);
    g_test_add_func("/pacing/fall", test_a_fall_in_the_rate_ends_a_pause);
    g_test_add_func("/pacing/backlog", test_a_backlog_that_is_never_waited_for_stays_timed);
    g_test_add_func("/pacing/unseen", test_kernels_without_calls_are_noticed);
    return g_test_run();
}
