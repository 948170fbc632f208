#include "base/error.h"
#include "cli/inputs.h"
#include "cli/job_folder.h"
#include "cli/long_runs.h"
#include "experiment/interleave.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

int cli_end_like(int wait_status)
{
    if (WIFEXITED(wait_status))
        return WEXITSTATUS(wait_status);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    signal(WTERMSIG(wait_status), SIG_DFL);
    raise(WTERMSIG(wait_status));
    return 128 + WTERMSIG(wait_status);
}

/* Gives the status of the first run that fails. If that is the first of all, there is no second. */
static gboolean record_runs(const RecordOptions *options, int runs, int *wait_status,
                            GError **cut_short, GError **error)
{
    if (!runner_check_folder(options->folder, RUN_SERIES, error))
        return FALSE;
    g_autoptr(Runner) runner = runner_new(FALSE);
    for (int nth = 0; nth < runs; nth++) {
        cli_progress("run %d of %d", nth + 1, runs);
        g_autofree char *folder = runner_folder(options->folder, RUN_SERIES, nth);
        RecordOptions one = *options;
        one.folder = folder;
        one.folder_given = FALSE;
        RunEnd end;
        if (!runner_record(runner, &one, INT64_MAX, &end, nth ? cut_short : error))
            return nth > 0;
        *wait_status = *wait_status ? *wait_status : end.wait_status;
        if (runner_stop_signal(runner)) {
            *wait_status = runner_stop_signal(runner);
            if (nth > 0)
                interrupted_run_remove(folder);
            break;
        }
        if (nth == 0 && end.wait_status != 0) {
            error_set(cut_short,
                      "The first run failed, so it was not repeated; make the program succeed.");
            break;
        }
    }
    return TRUE;
}

/* One node keeps the name that was asked for, so that no two write one file. */
static void name_for_node(char **path)
{
    if (!*path || g_str_equal(*path, "-"))
        return;
    g_autofree char *shared = *path;
    *path = g_strconcat(shared, ".", g_get_host_name(), NULL);
}

/* The last rank of a node to end reports on the node's ranks: others may still be writing. */
static void report_node(const JobFolder *job, ReportOptions *report)
{
    g_auto(GStrv) ranks = job_folder_leave(job);
    if (!ranks)
        return;
    g_autofree char *first = g_strconcat(job->job, "/" RANK_PREFIX "0", NULL);
    if (!g_strv_contains((const char **)ranks, first)) {
        name_for_node(&report->json);
        name_for_node(&report->html);
    }
    g_auto(Inputs) inputs = inputs_find((const char **)ranks, NULL);
    inputs.of_job = inputs.one_node = TRUE;
    fputc('\n', stderr);
    inputs_report(&inputs, report, stderr);
    fprintf(stderr, "Recorded  %s\n", job->job);
}

static gboolean join_job(JobFolder *job, RecordOptions *options, GError **error)
{
    if (!job_folder_join(job, options->folder_given ? options->folder : NULL, error))
        return FALSE;
    /* Said now, as a launcher may kill the ranks before any can report. */
    if (job->first_on_node)
        fprintf(stderr, "gpuwhy: recording this node's ranks in %s\n", job->job);
    options->folder = job->own;
    options->job = job->id;
    return TRUE;
}

int command_run(char **arguments)
{
    g_auto(ReportOptions) report = {0};
    RecordOptions options;
    int runs = 1;
    gboolean complete = FALSE;
    const GOptionEntry entries[] = {{"runs", 'n', 0, G_OPTION_ARG_INT, &runs,
                                     "Run it so many times, and say why runs differ", "RUNS"},
                                    {"complete", 0, 0, G_OPTION_ARG_NONE, &complete,
                                     "Time every kernel, however many there are", NULL},
                                    entry_delay,
                                    entry_duration,
                                    entry_max_size,
                                    {NULL}};
    g_auto(GStrv) command = cli_parse(
        arguments,
        &(Syntax){"-- COMMAND...", "Record a program, then explain its speed on standard error.",
                  "Examples:\n  gpuwhy run -- ./solver\n  gpuwhy run -n 20 -- ./solver\n"
                  "  gpuwhy run -o slow-run --json report.json -- python train.py",
                  entries, &report, .stop_at_operand = TRUE, .record = &options});
    if (!command)
        return EXIT_BAD_INPUT;
    if (runs < 1 || runs > MAX_RUNS)
        return cli_fail("-n takes 1 to %d runs, not %d.", MAX_RUNS, runs);
    g_auto(JobFolder) job = {0};
    gboolean is_rank = job_folder_detect(&job);
    g_autoptr(GError) error = NULL;
    if ((runs > 1 && !job_check_repeatable("run -n", &error)) ||
        !folder_check_unused(options.folder, is_rank, &error))
        return cli_fail("%s", error->message);

    /* Runs and ranks are set against each other, and a part is chosen to be seen closely. */
    options.in_windows = !complete && runs == 1 && !is_rank && !options.delay && !options.duration;
    g_autoptr(GError) cut_short = NULL;
    int wait_status = 0;
    if (is_rank && !join_job(&job, &options, &error))
        return cli_fail("%s", error->message);
    if (!(runs == 1 ? record_run(&options, &wait_status, &cut_short, &error)
                    : record_runs(&options, runs, &wait_status, &cut_short, &error)))
        return cli_fail("%s", error->message);
    /* A reader that has gone must not replace the program's status with SIGPIPE. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    if (!is_rank)
        fputc('\n', stderr);
    if (cut_short)
        cli_fail("%s", cut_short->message);
    if (is_rank) {
        report_node(&job, &report);
        return cli_end_like(wait_status);
    }
    g_auto(Inputs) inputs = inputs_find((const char *[]){options.folder, NULL}, NULL);
    inputs_report(&inputs, &report, stderr);
    terminal_say_recorded(options.folder);
    return cli_end_like(wait_status);
}
