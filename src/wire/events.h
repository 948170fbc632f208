/* What the injected library tells the gpuwhy process. Both come from one build, so nothing here is
 * a stable format. Texts travel once, and are then named by a key. */
#pragma once

#include "trace/rows.h"

/* Names the abstract Unix socket on which gpuwhy hands each process its ring. */
#define ENV_SOCKET "GPUWHY_SOCKET"
/* Set where CUPTI is wanted. */
#define ENV_DEVICE_TIMING "GPUWHY_DEVICE_TIMING"

/* A hash of a text; 0 is no text. */
typedef uint64_t TextKey;

typedef enum {
    EVENT_PADDING = 1,
    EVENT_TEXT, /* a TextKey, then the text */
    EVENT_CALL,
    EVENT_OP,
    EVENT_SPAN,
    EVENT_USAGE,
    EVENT_FUNCTION,
    EVENT_DEVICE,
    EVENT_FACT,
    EVENT_FLUSHED, /* empty: CUPTI holds nothing of the calls so far */
} EventKind;

/* Flags in CallEvent.kind. */
#define CALL_BLOCKS 0x80
#define CALL_UNTIMED 0x100

typedef struct {
    int64_t start, end, amount;
    TextKey api, kernel;
    int32_t tid;
    uint32_t kind;
} CallEvent;

typedef struct {
    int64_t start, end; /* on CUPTI's clock, CLOCK_REALTIME */
    Work work;
    TextKey name;
    int32_t ordinal, context, stream, channel;
    uint32_t correlation;
} OpEvent;

typedef struct {
    int64_t start, end;
    TextKey name;
    uint32_t kind;
    int32_t tid;
    uint32_t on_cupti_clock;
} SpanEvent;

typedef struct {
    Usage usage;
    int32_t tid;
} UsageEvent;

typedef struct {
    TextKey machine_code, ptx;
    int32_t debug;
} ModuleCode;

typedef struct {
    TextKey name;
    ModuleCode code;
} FunctionEvent;

typedef struct {
    TextKey uuid;
    int32_t ordinal;
} DeviceEvent;

typedef struct {
    TextKey key, value;
    int32_t ordinal; /* of a device, or MISSING for the process */
} FactEvent;
