/* Prints a recording's tables as JSON. A text is written out; a reference is its row's index. */
#include "import/import.h"
#include "reopen.h"

#include <stdio.h>
#include <yajl/yajl_gen.h>

/* The table's name, then its columns'. */
static const char *const names[TABLE_COUNT] = {
    [TABLE_PROCESSES] = "processes pid image",
    [TABLE_THREADS] = "threads process tid",
    [TABLE_DEVICES] = "devices uuid",
    [TABLE_QUEUES] = "queues process device context stream channel",
    [TABLE_WORKS] = ("works bytes kind name grid_x grid_y grid_z block_x block_y block_z registers "
                     "shared_bytes local_bytes source target in_graph"),
    [TABLE_REQUESTS] = "requests amount kind api kernel flags",
    [TABLE_MODULES] = "modules process machine_code ptx debug",
    [TABLE_FUNCTIONS] = "functions name module",
    [TABLE_FACTS] = "facts scope owner key value",
    [TABLE_OPS] = "ops start end work queue correlation",
    [TABLE_CALLS] = "calls start end request thread",
    [TABLE_SPANS] = "spans start end kind name thread",
    [TABLE_USAGE] = ("usage time cpu_time sleeps preemptions minor_faults major_faults disk_blocks "
                     "thread cpu"),
    [TABLE_SAMPLES] = "samples time thread function library",
    [TABLE_COUNTERS] = ("counters start end clock_khz instructions active_cycles dram_bytes "
                        "pcie_bytes l2_sectors device"),
    [TABLE_READINGS] = "readings time value metric owner",
};

static void print_bytes(void *file, const char *bytes, size_t size)
{
    fwrite(bytes, 1, size, file);
}

static void put_text(yajl_gen json, const char *text)
{
    yajl_gen_string(json, (const unsigned char *)text, strlen(text));
}

static void put_table(yajl_gen json, const Trace *trace, Table table)
{
    const Schema *schema = &schemas[table];
    g_auto(GStrv) words = g_strsplit(names[table], " ", 0);
    g_assert_cmpuint(g_strv_length(words), ==, 1 + schema->column_count);
    put_text(json, words[0]);
    yajl_gen_array_open(json);
    for (size_t row = 0; row < trace->tables[table]->len; row++) {
        yajl_gen_map_open(json);
        for (size_t i = 0; i < schema->column_count; i++) {
            const Column *column = &schema->columns[i];
            int64_t value = column_get(column, trace->tables[table]->data + row * schema->row_size);
            put_text(json, words[1 + i]);
            if (column->kind == COLUMN_TEXT)
                put_text(json, trace_text(trace, value));
            else
                yajl_gen_integer(json, value);
        }
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
}

static void put_integer(yajl_gen json, const char *key, int64_t value)
{
    put_text(json, key);
    yajl_gen_integer(json, value);
}

static void put_double(yajl_gen json, double value)
{
    if (yajl_gen_double(json, value) == yajl_gen_invalid_number)
        yajl_gen_null(json);
}

static void put_timings(yajl_gen json, const Trace *trace)
{
    put_text(json, "timings");
    yajl_gen_array_open(json);
    for (size_t i = 0; i < trace->timings->len; i++) {
        const Timings *timings = trace->timings->pdata[i];
        yajl_gen_map_open(json);
        put_text(json, "name");
        put_text(json, timings->name);
        put_integer(json, "has_unit", timings->has_unit);
        put_integer(json, "from_rate", timings->from_rate);
        put_integer(json, "count", timings->count);
        put_text(json, "mean");
        put_double(json, timings->mean);
        put_text(json, "deviation");
        put_double(json, timings->deviation);
        put_text(json, "values");
        yajl_gen_array_open(json);
        FOR_ROWS (double, value, timings->values)
            put_double(json, *value);
        yajl_gen_array_close(json);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
}

static void put_totals(yajl_gen json, const Trace *trace)
{
    put_text(json, "totals");
    yajl_gen_array_open(json);
    FOR_ROWS (Total, total, trace->totals) {
        yajl_gen_map_open(json);
        put_integer(json, "count", total->count);
        put_integer(json, "time", total->time);
        put_integer(json, "least", total->least);
        put_integer(json, "most", total->most);
        put_integer(json, "bytes", total->bytes);
        put_integer(json, "process", total->process);
        put_integer(json, "work", (int32_t)total->work);
        put_integer(json, "request", (int32_t)total->request);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
}

int main(int count, char **arguments)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Trace) trace =
        count > 1 ? trace_reopen(import_read(arguments[1], &(ImportOptions){arguments[2]}, &error))
                  : NULL;
    if (!trace) {
        fprintf(stderr, "%s\n", error ? error->message : "usage: dump-recording INPUT [COLUMN]");
        return 2;
    }
    yajl_gen json = yajl_gen_alloc(NULL);
    yajl_gen_config(json, yajl_gen_print_callback, print_bytes, stdout);
    yajl_gen_map_open(json);
    for (Table table = 0; table < TABLE_COUNT; table++)
        put_table(json, trace, table);
    put_timings(json, trace);
    put_totals(json, trace);
    yajl_gen_map_close(json);
    yajl_gen_free(json);
    return 0;
}
