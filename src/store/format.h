/* The layout of a recording, as docs/recording-format.md describes it. */
#pragma once

#include "trace/trace.h"

#define FORMAT_FILE_NAME "trace.gpuwhy"
#define FORMAT_SUCCESSOR_NAME ".next.gpuwhy"
#define FORMAT_MAGIC "gpuwhy recording "
#define FORMAT_VERSION 2
#define FORMAT_HEADER FORMAT_MAGIC G_STRINGIFY(FORMAT_VERSION) "\n"

/* Whether this is a recording with one wrong byte in its first line, which names no other version.
 */
gboolean header_is_damaged(const char *bytes, size_t size);

/* Whether it ends inside its first line, as when a power cut leaves the file empty. */
gboolean header_is_cut(const char *bytes, size_t size);

/* A reader refuses a larger chunk, so that a small hostile file cannot ask for all memory. */
#define CHUNK_MAX_BYTES (256u << 20)

/* How far each table and the texts have been written. */
typedef struct {
    size_t texts;
    size_t rows[TABLE_COUNT];
} ChunkStart;

/* Encodes everything in `trace` past `start`. */
GByteArray *chunk_encode(const Trace *trace, const ChunkStart *start);

/* Appends a chunk to `trace`. If it is not valid, no row is added and FALSE is returned. */
gboolean chunk_decode(Trace *trace, const uint8_t *bytes, size_t size);
