#include "export/export.h"
#include "base/error.h"
#include "cli/inputs.h"
#include "export/draft.h"
#include "trace/join_telemetry.h"

#include <limits.h>
#include <signal.h>
#include <unistd.h>

#define SPREADSHEET_ROWS 1048576

typedef enum { FORMAT_PERFETTO, FORMAT_SQLITE, FORMAT_CSV, FORMAT_COUNT } Format;

typedef struct {
    char *format_name, *output, *table;
    int pid;
    double min_effect;
    Format format;
    const Sheet *sheet; /* or NULL */
} ExportOptions;

static char draft_path[PATH_MAX];

static void remove_draft_and_end(int number)
{
    unlink(draft_path);
    signal(number, SIG_DFL);
    raise(number);
}

static void remove_on_signals(const Draft *draft)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGABRT, SIGTRAP};
    g_strlcpy(draft_path, draft->path, sizeof draft_path);
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++)
        if (signal(endings[i], remove_draft_and_end) == SIG_IGN) /* as under nohup */
            signal(endings[i], SIG_IGN);
    /* A limit on the size of files is then a failed write like any other. */
    signal(SIGXFSZ, SIG_IGN);
}

static gboolean choose_table(ExportOptions *options, GError **error)
{
    if (options->format != FORMAT_CSV)
        return error_set(error, "Only CSV holds a single table; leave --table out.");
    options->sheet = sheet_find(options->table);
    if (options->sheet)
        return TRUE;
    g_autoptr(GString) names = g_string_new(NULL);
    for (const Sheet *const *sheet = sheets; *sheet; sheet++)
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", (*sheet)->name);
    return error_set(error, "There is no table %s; --table takes %s.", options->table, names->str);
}

static gboolean check_options(ExportOptions *options, const char *min_effect, GError **error)
{
    static const char *const formats[FORMAT_COUNT] = {"perfetto", "sqlite", "csv"};
    while (options->format_name && options->format < FORMAT_COUNT &&
           g_ascii_strcasecmp(options->format_name, formats[options->format]) != 0)
        options->format++;
    if (!options->format_name || options->format == FORMAT_COUNT)
        return error_set(error, "Name the format with --format perfetto, sqlite or csv.");
    if (!options->output || !*options->output)
        return error_set(error, "Name the file to write with -o FILE; - is standard output.");
    if (min_effect && !cli_parse_percent("--min-effect", min_effect, &options->min_effect, NULL))
        return error_set(error, "--min-effect takes a percentage such as 5%%, not %s.", min_effect);
    return !options->table || choose_table(options, error);
}

/* One run, with the telemetry that was given beside it. */
static Trace *read_run(Inputs *inputs, GError **error)
{
    guint count = inputs->paths->len;
    Trace *first = count <= 2 ? inputs_trace(inputs, 0, error) : NULL;
    Trace *second = first && count == 2 ? inputs_trace(inputs, 1, error) : NULL;
    if (count == 1 || (count == 2 && !second))
        return count == 1 ? first : NULL;
    if (count > 2 || trace_is_telemetry(first) == trace_is_telemetry(second)) {
        error_set(error, "An export holds one run, and these are %u; name one, such as %s.", count,
                  (char *)inputs->paths->pdata[0]);
        return NULL;
    }
    Trace *run = trace_is_telemetry(first) ? second : first;
    trace_join_telemetry(run, run == first ? second : first);
    return run;
}

/* Of the programs that one pid ran, the last. */
static gboolean find_process(const Trace *trace, int pid, Id *process, GError **error)
{
    for (Id each = 0; pid && each < trace->processes->len; each++)
        if (ROW(Process, trace->processes, each)->pid == pid)
            *process = each;
    return !pid || *process != NO_ID ||
           error_set(error, "The input has no process %d; --format csv --table setup lists them.",
                     pid);
}

static gboolean write_source(const Source *source, const ExportOptions *options, Draft *draft,
                             GError **error)
{
    const char *failure = NULL;
    size_t rows = 0;
    if (options->format == FORMAT_PERFETTO)
        export_perfetto(source, draft->file);
    else if (options->format == FORMAT_SQLITE)
        failure = export_sqlite(source, draft->path);
    else
        rows = export_csv(source, options->sheet ? options->sheet : sheet_main(source->trace),
                          draft->file);
    if (!draft_finish(draft, failure, error))
        return FALSE;
    /* A table of CSV has no place for it, and its reader may never see the others' notes. */
    const char *cut = trace_fact(source->trace, SCOPE_RUN, 0, FACT_LIMIT "cut");
    if (cut)
        terminal_say(cut);
    const GPtrArray *limits = source->report->limits;
    for (size_t i = 0; i < limits->len; i++)
        if (g_str_has_prefix(limits->pdata[i], LIMIT_WINDOWS))
            terminal_say(limits->pdata[i]);
    if (rows >= SPREADSHEET_ROWS)
        fprintf(stderr,
                "gpuwhy: Wrote %zu rows, more than a spreadsheet shows; --table totals and "
                "--table steps are shorter.\n",
                rows);
    return TRUE;
}

static gboolean export(Inputs *inputs, const ExportOptions *options, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    g_ptr_array_extend(paths, inputs->paths, NULL, NULL);
    g_ptr_array_add(paths, NULL);
    g_auto(Draft) draft = {0};
    if (!draft_open(&draft, options->output, (char **)paths->pdata, error))
        return FALSE;
    if (draft.path)
        remove_on_signals(&draft);
    else if (options->format == FORMAT_SQLITE)
        return error_set(error, "A database cannot go to a pipe or a device; name a file with -o.");
    const Trace *trace = read_run(inputs, error);
    Id process = NO_ID;
    if (!trace || !find_process(trace, options->pid, &process, error))
        return FALSE;
    g_autoptr(Report) report = report_new(trace, options->min_effect);
    g_autoptr(Source) source = source_new(report, process);
    return write_source(source, options, &draft, error);
}

int command_export(char **arguments)
{
    g_autofree char *format = NULL, *output = NULL, *table = NULL, *min_effect = NULL;
    int pid = 0;
    ImportOptions import = {0};
    const GOptionEntry entries[] = {
        {"format", 0, 0, G_OPTION_ARG_FILENAME, &format, "perfetto, sqlite or csv", "FORMAT"},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "The file; - is standard output",
         "FILE"},
        {"table", 0, 0, G_OPTION_ARG_FILENAME, &table,
         "For CSV: steps, totals, findings or another", "TABLE"},
        {"pid", 0, 0, G_OPTION_ARG_INT, &pid, "Only this process's events", "PID"},
        {"min-effect", 0, 0, G_OPTION_ARG_FILENAME, &min_effect, "The least effect to mark (2%)",
         "N%"},
        {NULL}};
    g_auto(GStrv) paths = cli_parse(
        arguments,
        &(Syntax){"INPUT [TELEMETRY]",
                  "Write a run, its steps and its findings for other tools; - is standard input.",
                  "Examples:\n  gpuwhy export --format perfetto -o trace.json slow-run\n"
                  "  gpuwhy export --format sqlite -o run.db slow-run\n"
                  "  gpuwhy export --format csv --table steps -o steps.csv slow-run",
                  entries, .import = &import});
    if (!paths)
        return EXIT_BAD_INPUT;
    if (!*paths)
        return cli_fail("No input was named; write gpuwhy export --format FORMAT -o FILE INPUT.");
    g_auto(Inputs) inputs = inputs_find((const char **)paths, &import);
    ExportOptions options = {format, output, table, pid, DEFAULT_MIN_EFFECT};
    g_autoptr(GError) error = NULL;
    return check_options(&options, min_effect, &error) && export(&inputs, &options, &error)
               ? EXIT_SUCCESS
               : cli_fail("%s", error->message);
}
