/* A real run, cut at every length and with every byte changed. tests/replay/test_damage.py gives
 * what is left to the commands. */
#include "store/format.h"
#include "store/store.h"
#include "trace_digest.h"

#define FRAMES 8
#define FRAME_MAGIC "\x28\xb5\x2f\xfd"

static struct {
    char *bytes;
    size_t size;
    size_t ends[FRAMES + 1]; /* of the header, and of each frame */
    uint64_t digests[FRAMES + 1];
} file;

static void load(void)
{
    g_assert_true(g_file_get_contents(RECORDINGS "/formats/1/in-pieces.gpuwhy", &file.bytes,
                                      &file.size, NULL));
    for (size_t frames = 0, at = 0; frames <= FRAMES; frames++) {
        const char *next = memmem(file.bytes + at + 1, file.size - at - 1, FRAME_MAGIC, 4);
        at = file.ends[frames] = next ? (size_t)(next - file.bytes) : file.size;
        g_assert_true((next == NULL) == (frames == FRAMES));
        g_autoptr(Trace) trace = store_parse("start", file.bytes, at, NULL);
        file.digests[frames] = trace_digest(trace);
        g_assert_true(frames == 0 || file.digests[frames] != file.digests[frames - 1]);
    }
}

static size_t frames_within(size_t size)
{
    size_t frames = 0;
    while (frames < FRAMES && file.ends[frames + 1] <= size)
        frames++;
    return frames;
}

static gboolean warns(const Trace *trace)
{
    return trace_fact(trace, SCOPE_RUN, 0, FACT_LIMIT "cut") != NULL;
}

static void test_every_length(void)
{
    for (size_t size = 0; size <= file.size; size++) {
        g_autofree void *exact = g_memdup2(file.bytes, size);
        g_autoptr(Trace) trace = store_parse("cut", exact, size, NULL);
        g_assert_cmpuint(trace_digest(trace), ==, file.digests[frames_within(size)]);
        g_assert_cmpint(warns(trace), ==, size < file.size);
    }
}

/* zstd ignores a few bits, so a changed frame may still be read, but never with other values. */
static void assert_change_is_noticed(size_t at, uint8_t bits)
{
    g_autofree uint8_t *bytes = g_memdup2(file.bytes, file.size);
    bytes[at] ^= bits;
    g_autoptr(GError) error = NULL;
    g_autoptr(Trace) trace = store_parse("changed", bytes, file.size, &error);
    if (at == strlen(FORMAT_MAGIC) && bytes[at] > '0' + FORMAT_VERSION && bytes[at] <= '9') {
        g_assert_nonnull(strstr(error->message, "upgrade gpuwhy"));
        return;
    }
    g_assert_no_error(error);
    uint64_t digest = trace_digest(trace);
    size_t frames = at < file.ends[0] ? FRAMES : frames_within(at);
    while (frames <= FRAMES && file.digests[frames] != digest)
        frames++;
    g_assert_cmpuint(frames, <=, FRAMES);
    gboolean older = at == strlen(FORMAT_MAGIC) && bytes[at] >= '1' && bytes[at] <= '9';
    g_assert_true(warns(trace) || (frames == FRAMES && (older || at >= file.ends[0])));
}

static void test_every_byte(void)
{
    for (size_t at = 0; at < file.size; at++)
        assert_change_is_noticed(at, at % 9 == 8 ? 0xff : 1 << at % 9);
}

static void test_every_value_in_headers(void)
{
    for (int bits = 1; bits <= 0xff; bits++) {
        for (size_t at = 0; at < file.ends[0]; at++)
            assert_change_is_noticed(at, bits);
        /* A frame's header and its first block's, and the checksum before it. */
        for (size_t at = file.ends[1] - 4; at < file.ends[1] + 10; at++)
            assert_change_is_noticed(at, bits);
    }
}

int main(int count, char **arguments)
{
    g_test_init(&count, &arguments, NULL);
    load();
    g_test_add_func("/damage/every-length", test_every_length);
    g_test_add_func("/damage/every-byte", test_every_byte);
    g_test_add_func("/damage/headers", test_every_value_in_headers);
    return g_test_run();
}
