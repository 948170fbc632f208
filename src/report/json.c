/* The fields are a promise (docs/reports.md): add, never rename. */
#include "analysis/ranks/rank.h"
#include "report/json_parts.h"
#include "report/views.h"

#define SCHEMA_VERSION 1

void put_time(Json *json, const char *key, double time)
{
    json_count(json, key, isfinite(time) ? llround(time) : MISSING);
}

void put_scaled(Json *json, const char *key, Scale scale, double value)
{
    put_time(json, key, scale == SCALE_NONE ? NAN : value);
}

void put_scale(Json *json, Scale scale)
{
    json_text(json, "unit",
              (const char *[]){
                  [SCALE_TIME] = "ns", [SCALE_RATE] = "ns/item", [SCALE_NONE] = NULL}[scale]);
}

static void put_texts(Json *json, const char *key, const GPtrArray *texts)
{
    json_open_array(json, key);
    for (size_t i = 0; i < texts->len; i++)
        json_text(json, NULL, texts->pdata[i]);
    json_close_array(json);
}

static void put_indices(Json *json, const char *key, const GArray *indices)
{
    json_open_array(json, key);
    FOR_ROWS (size_t, index, indices)
        json_integer(json, NULL, *index);
    json_close_array(json);
}

void put_ledger(Json *json, const int64_t *ledger)
{
    json_open_object(json, "ledger");
    for (Account account = 0; account < ACCOUNT_COUNT; account++)
        json_integer(json, account_names[account].key, ledger[account]);
    json_close_object(json);
}

static void put_series(gpointer data, gpointer json)
{
    const Series *series = data;
    json_open_object(json, NULL);
    json_text(json, "name", series->name);
    json_integer(json, "count", series->count);
    put_scaled(json, "median_ns", series->scale, series->median);
    if (series->mean > 0) {
        put_scale(json, series->scale);
        json_number(json, "mean", series->mean);
        json_number(json, "noise", series->noise);
    }
    json_count(json, "warm_from", series->settles_at);
    put_indices(json, "changes", series->changes);
    put_indices(json, "spikes", series->spikes);
    json_close_object(json);
}

static void put_finding(gpointer data, gpointer json)
{
    const Finding *finding = data;
    json_open_object(json, NULL);
    json_open_object(json, "subject");
    json_text(json, "kind", finding->subject_kind);
    json_text(json, "name", finding->subject);
    json_text(json, "full_name", finding->full_name);
    json_count(json, "pid", finding->pid);
    json_count(json, "rank", finding->rank ? finding->rank->number : MISSING);
    json_text(json, "host", finding->rank ? finding->rank->host : NULL);
    json_close_object(json);
    json_text(json, "pattern", finding->pattern);
    json_count(json, "at", finding->at);
    json_count(json, "period", finding->period);
    json_number(json, "ratio", finding->slow / finding->fast);
    put_scaled(json, "fast_ns", finding->scale, finding->fast);
    put_scaled(json, "slow_ns", finding->scale, finding->slow);
    if (finding->only_share)
        json_text(json, "lost_ns", NULL);
    else
        json_integer(json, "lost_ns", finding->lost);
    json_boolean(json, "lost_is_upper_bound", finding->lost_is_a_bound);
    json_number(json, "share", finding->share);
    json_text(json, "cause", finding->cause->id);
    json_text(json, "certainty", certainty_name(finding->certainty));
    if (finding->only_share)
        json_text(json, "ledger", NULL);
    else
        put_ledger(json, finding->ledger);
    put_texts(json, "evidence", finding->evidence);
    json_open_array(json, "ruled_out");
    for (size_t i = 0; i < finding->ruled_out->len; i++)
        json_text(json, NULL, ((const Cause *)finding->ruled_out->pdata[i])->id);
    json_close_array(json);
    json_text(json, "fix", finding->cause->fix);
    json_text(json, "next", finding->next);
    json_close_object(json);
}

static void put_facts(Json *json, const Trace *trace, Scope scope, Id owner)
{
    g_autoptr(GHashTable) written = g_hash_table_new(NULL, NULL);
    FOR_ROWS (Fact, fact, trace->facts) {
        const char *key = trace_text(trace, fact->key);
        if (fact->scope == scope && fact->owner == owner && !g_str_has_prefix(key, FACT_LIMIT) &&
            g_hash_table_add(written, (gpointer)key))
            json_text(json, key, trace_fact(trace, scope, owner, key));
    }
}

static void put_process(Json *json, const Trace *trace, Id process)
{
    json_open_object(json, NULL);
    json_integer(json, "pid", ROW(Process, trace->processes, process)->pid);
    put_facts(json, trace, SCOPE_PROCESS, process);
    json_open_array(json, "modules");
    FOR_ROWS (Module, module, trace->modules) {
        if (module->process != process)
            continue;
        json_open_object(json, NULL);
        json_text(json, "machine_code", trace_text(trace, module->machine_code));
        json_text(json, "ptx", trace_text(trace, module->ptx));
        json_boolean(json, "debug", module->debug == 1);
        json_close_object(json);
    }
    json_close_array(json);
    json_close_object(json);
}

static void put_setup(Json *json, const Trace *trace)
{
    json_open_object(json, "setup");
    put_facts(json, trace, SCOPE_RUN, 0);
    json_open_array(json, "gpus");
    for (Id device = 0; device < trace->devices->len; device++) {
        json_open_object(json, NULL);
        put_facts(json, trace, SCOPE_DEVICE, device);
        json_close_object(json);
    }
    json_close_array(json);
    json_open_array(json, "processes");
    for (Id process = 0; process < trace->processes->len; process++)
        put_process(json, trace, process);
    json_close_array(json);
    json_close_object(json);
}

const char *change_name(Change change)
{
    return (const char *[]){[CHANGE_UNCLEAR] = "not-enough-data",
                            [CHANGE_NONE] = "same",
                            [CHANGE_SLOWER] = "slower",
                            [CHANGE_FASTER] = "faster"}[change];
}

GString *view_json(const Report *report)
{
    static const char *const verdicts[] = {[VERDICT_NOT_ENOUGH_DATA] = "not-enough-data",
                                           [VERDICT_STEADY] = "steady",
                                           [VERDICT_VARIES] = "varies"};
    Json *json = json_new();
    json_open_object(json, NULL);
    json_integer(json, "schema", SCHEMA_VERSION);
    json_text(json, "verdict",
              report->comparison && !report->run_set ? change_name(report->comparison->change)
                                                     : verdicts[report->verdict]);
    json_open_object(json, "totals");
    json_count(json, "kernels", report->kernels);
    json_count(json, "kernel_ns", report->kernel_time);
    json_close_object(json);
    json_boolean(json, "timed_in_windows", requests_have_pauses(report->trace->requests));
    json_open_array(json, "series");
    g_ptr_array_foreach(report->series, put_series, json);
    json_close_array(json);
    json_open_array(json, "findings");
    g_ptr_array_foreach(report->findings, put_finding, json);
    json_close_array(json);
    if (report->job)
        put_job(json, report->job);
    if (report->run_set)
        put_run_set(json, report->run_set);
    if (report->comparison)
        put_comparison(json, report->comparison);
    json_open_object(json, "startup");
    json_count(json, "ns", report->startup.time);
    json_integer(json, "steps", report->startup.steps);
    put_ledger(json, report->startup.ledger);
    json_close_object(json);
    json_open_array(json, "experiments");
    g_ptr_array_foreach(report->experiments, put_experiment, json);
    json_close_array(json);
    put_texts(json, "limits", report->limits);
    put_setup(json, report->trace);
    json_close_object(json);
    return json_finish(json);
}
