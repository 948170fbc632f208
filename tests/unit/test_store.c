#include "../reopen.h"
#include "store/format.h"
#include "store/store.h"

#include <glib/gstdio.h>

#define CHUNKS 3
#define ROWS_PER_CHUNK 4

typedef struct {
    char *folder, *path, *bytes;
    size_t size, chunk_ends[CHUNKS];
    Trace *expected;
} Fixture;

/* A valid value that is awkward for its column: extremes, and steps backwards. */
static int64_t cell(const Trace *trace, const Column *column, const void *row, size_t serial)
{
    static const int64_t numbers[] = {MISSING, INT64_MAX, 0, INT64_MIN, INT32_MIN, 300};
    switch (column->kind) {
    case COLUMN_TIME:
        return column->offset == 0 ? (INT64_C(1) << 61) + (int64_t)serial
                                   : (int64_t)(serial % 3) * 1000;
    case COLUMN_END:
        return *(const int64_t *)row + serial % 2;
    case COLUMN_TEXT:
        return serial % trace->texts->len;
    case COLUMN_ROW:
        return serial % trace->tables[column->bound]->len;
    case COLUMN_ENUM:
        return serial % column->bound;
    default:
        return numbers[(serial + column->offset) % G_N_ELEMENTS(numbers)];
    }
}

static void add_chunk_of_rows(Trace *trace, size_t chunk)
{
    g_autofree char *text = g_strdup_printf("text \xff %zu", chunk);
    trace_intern_text(trace, text);
    for (Table table = 0; table < TABLE_COUNT; table++) {
        const Schema *schema = &schemas[table];
        g_autofree void *row = g_malloc0(schema->row_size);
        for (size_t serial = chunk * ROWS_PER_CHUNK; serial < (chunk + 1) * ROWS_PER_CHUNK;
             serial++) {
            for (size_t i = 0; i < schema->column_count; i++)
                column_set(&schema->columns[i], row, cell(trace, &schema->columns[i], row, serial));
            trace_add(trace, table, row);
        }
    }
}

static void set_up(Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
    fixture->folder = g_dir_make_tmp(NULL, NULL);
    fixture->path = g_build_filename(fixture->folder, FORMAT_FILE_NAME, NULL);
    fixture->expected = trace_new();
    g_autoptr(Trace) trace = trace_new();
    g_autoptr(StoreWriter) writer = store_create(fixture->folder, NULL);
    for (size_t chunk = 0; chunk < CHUNKS; chunk++) {
        add_chunk_of_rows(trace, chunk);
        add_chunk_of_rows(fixture->expected, chunk);
        g_assert_true(store_append(writer, trace, NULL));
        g_free(fixture->bytes);
        g_file_get_contents(fixture->path, &fixture->bytes, &fixture->size, NULL);
        fixture->chunk_ends[chunk] = fixture->size;
    }
}

static void tear_down(Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
    g_remove(fixture->path);
    g_remove(fixture->folder);
    g_free(fixture->folder);
    g_free(fixture->path);
    g_free(fixture->bytes);
    trace_free(fixture->expected);
}

/* Every table holds exactly the rows of the first `chunks`, and the reader's note on the cut. */
static void assert_prefix(const Trace *trace, const Trace *expected, size_t chunks)
{
    size_t rows = chunks * ROWS_PER_CHUNK;
    for (Table table = 0; table < TABLE_COUNT; table++) {
        const Schema *schema = &schemas[table];
        g_assert_cmpuint(trace->tables[table]->len, ==, rows + (table == TABLE_FACTS));
        for (size_t at = 0; at < rows * schema->row_size; at += schema->row_size)
            for (size_t i = 0; i < schema->column_count; i++)
                g_assert_cmpint(
                    column_get(&schema->columns[i], trace->tables[table]->data + at), ==,
                    column_get(&schema->columns[i], expected->tables[table]->data + at));
    }
    for (size_t text = 0; text <= chunks; text++)
        g_assert_cmpstr(trace_text(trace, text), ==, trace_text(expected, text));
    g_assert_nonnull(trace_fact(trace, SCOPE_RUN, 0, FACT_LIMIT "cut"));
}

static size_t chunks_within(const Fixture *fixture, size_t size)
{
    size_t chunks = 0;
    while (chunks < CHUNKS && fixture->chunk_ends[chunks] <= size)
        chunks++;
    return chunks;
}

static size_t header_size(const Fixture *fixture)
{
    return strcspn(fixture->bytes, "\n") + 1;
}

static void test_round_trip(Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
    g_autoptr(Trace) by_folder = trace_reopen(store_read(fixture->folder, NULL));
    g_autoptr(Trace) by_file = trace_reopen(store_read(fixture->path, NULL));
    assert_prefix(by_folder, fixture->expected, CHUNKS);
    assert_prefix(by_file, fixture->expected, CHUNKS);
}

static void test_cut_at_every_length(Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
    for (size_t size = 0; size < fixture->size; size++) {
        g_autofree void *exact = g_memdup2(fixture->bytes, size);
        g_autoptr(Trace) trace = trace_reopen(store_parse("cut", exact, size, NULL));
        assert_prefix(trace, fixture->expected, chunks_within(fixture, size));
    }
}

/* zstd ignores a few bits, so a damaged chunk may survive, but never with other values. */
static void test_every_bit_flipped(Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
    uint8_t *bytes = (uint8_t *)fixture->bytes;
    for (size_t bit = 0; bit < 8 * fixture->size; bit++) {
        bytes[bit / 8] ^= 1 << bit % 8;
        g_autoptr(Trace) trace = trace_reopen(store_parse("flipped", bytes, fixture->size, NULL));
        gboolean names_version =
            bit / 8 == strlen(FORMAT_MAGIC) && bytes[bit / 8] > '1' && bytes[bit / 8] <= '9';
        bytes[bit / 8] ^= 1 << bit % 8;
        if (names_version) {
            g_assert_null(trace);
            continue;
        }
        size_t chunks = trace->op_rows->len / ROWS_PER_CHUNK;
        g_assert_cmpuint(chunks, >=,
                         bit / 8 < header_size(fixture) ? CHUNKS : chunks_within(fixture, bit / 8));
        assert_prefix(trace, fixture->expected, chunks);
    }
}

static void test_never_overwrites(Fixture *fixture, G_GNUC_UNUSED gconstpointer data)
{
    g_autoptr(GError) error = NULL;
    g_assert_null(store_create(fixture->folder, &error));
    g_assert_nonnull(strstr(error->message, "already holds"));
    test_round_trip(fixture, NULL);
}

static void assert_refused(const char *bytes, const char *reason)
{
    g_autoptr(GError) error = NULL;
    g_assert_null(trace_reopen(store_parse("file", bytes, strlen(bytes), &error)));
    g_assert_nonnull(strstr(error->message, reason));
}

static void test_other_files_are_refused(void)
{
    assert_refused("gpuwhy recording 9\n", "upgrade gpuwhy");
    assert_refused("gpuwhy recording 0\n", "not a gpuwhy recording");
    assert_refused("gpuwhy recording 1x\n", "not a gpuwhy recording");
    assert_refused("{\"traceEvents\": []}\n", "not a gpuwhy recording");
}

/* The example in docs/recording-format.md. */
static const uint8_t example[] = {2, 'a', 0,   2, 14, 0, 2, 0, 16, 0, 0, 0, 0, 0, 0, 0, 0,
                                  0, 4,   200, 1, 20, 6, 8, 0, 0,  2, 2, 0, 0, 0, 0, 0, 0};

static void test_documented_example(void)
{
    g_autoptr(Trace) trace = trace_new();
    Id name = trace_intern_text(trace, "a");
    trace_add(trace, TABLE_PROCESSES, &(Process){7, 0});
    trace_add(trace, TABLE_THREADS, &(Thread){0, 8});
    trace_add(trace, TABLE_SPANS, &(Span){100, 103, SPAN_RANGE, name, 0});
    trace_add(trace, TABLE_SPANS, &(Span){110, 114, SPAN_RANGE, name, 0});
    g_autoptr(GByteArray) chunk = chunk_encode(trace, &(ChunkStart){.texts = 1});
    g_assert_cmpmem(chunk->data, chunk->len, example, sizeof example);
}

/* A checksum does not stop a writer's mistake. */
static void test_invalid_chunks_add_nothing(void)
{
    enum { THREADS_PROCESS = 7, SPAN_COUNT = 18, FIRST_LENGTH = 22, FIRST_KIND = 24, NAME = 26 };
    static const uint8_t damage[][2] = {
        {THREADS_PROCESS, 2},         {SPAN_COUNT, 126}, {FIRST_LENGTH, 1},
        {FIRST_KIND, 2 * SPAN_KINDS}, {NAME, 4},         {sizeof example - 1, 0x80}};
    for (size_t i = 0; i < G_N_ELEMENTS(damage); i++) {
        g_autoptr(Trace) trace = trace_new();
        g_autofree uint8_t *chunk = g_memdup2(example, sizeof example);
        chunk[damage[i][0]] = damage[i][1];
        g_assert_false(chunk_decode(trace, chunk, sizeof example));
        g_assert_cmpuint(trace->processes->len + trace->spans->len, ==, 0);
    }
}

int main(int count, char **arguments)
{
    g_test_init(&count, &arguments, NULL);
    g_test_add("/store/round-trip", Fixture, NULL, set_up, test_round_trip, tear_down);
    g_test_add("/store/cut", Fixture, NULL, set_up, test_cut_at_every_length, tear_down);
    g_test_add("/store/flipped", Fixture, NULL, set_up, test_every_bit_flipped, tear_down);
    g_test_add("/store/never-overwrites", Fixture, NULL, set_up, test_never_overwrites, tear_down);
    g_test_add_func("/store/other-files", test_other_files_are_refused);
    g_test_add_func("/store/example", test_documented_example);
    g_test_add_func("/store/invalid-chunks", test_invalid_chunks_add_nothing);
    return g_test_run();
}
