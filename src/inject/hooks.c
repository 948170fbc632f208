#include "inject/hooks.h"

#include "inject/calls.h"
#include "inject/emit.h"
#include "inject/lookup.h"
#include "inject/sanitizers.h"

#include <string.h>

#define PARAMETERS \
    Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i, Word j, Word k
#define ARGUMENTS ((const Word[API_MAX_ARGUMENTS]){a, b, c, d, e, f, g, h, i, j, k})

/* CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND */
#define SYMBOL_NOT_FOUND 302

/* One name has several versions in the driver, and each needs a wrapper that knows its own, so
 * wrappers come from a pool. The numbers are octal, 0000 to 0777. */
/* clang-format off */
#define EIGHT(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
#define SIXTY_FOUR(X, n) EIGHT(X, n##0) EIGHT(X, n##1) EIGHT(X, n##2) EIGHT(X, n##3) \
                         EIGHT(X, n##4) EIGHT(X, n##5) EIGHT(X, n##6) EIGHT(X, n##7)
#define POOL(X) SIXTY_FOUR(X, 00) SIXTY_FOUR(X, 01) SIXTY_FOUR(X, 02) SIXTY_FOUR(X, 03) \
                SIXTY_FOUR(X, 04) SIXTY_FOUR(X, 05) SIXTY_FOUR(X, 06) SIXTY_FOUR(X, 07)
/* clang-format on */
#define POOL_SIZE 01000

static Hook pool[POOL_SIZE];
static _Atomic size_t pool_used;

#define DEFINE_WRAPPER(n)                          \
    static int wrapper_##n(PARAMETERS)             \
    {                                              \
        return calls_forward(&pool[n], ARGUMENTS); \
    }
POOL(DEFINE_WRAPPER)

#define WRAPPER(n) wrapper_##n,
static DriverFunction *const wrappers[POOL_SIZE] = {POOL(WRAPPER)};

BEFORE_SANITIZERS bool hooks_is_ours(const void *function)
{
    /* Both are defined by the linker. */
    extern const char first_byte[] __asm__("__ehdr_start") __attribute__((visibility("hidden")));
    extern const char end_of_code[] __asm__("etext");
    return (Word)function >= (Word)first_byte && (Word)function < (Word)end_of_code;
}

/* The pool's entry for `real`, or POOL_SIZE once it is full. Takes no lock, as the caller may hold
 * the loader's: two threads that race only use up an entry. */
static size_t pool_entry(const Api *api, void *real, bool per_thread_stream)
{
    for (size_t entry = 0; entry < pool_used && entry < POOL_SIZE; entry++)
        if (pool[entry].real == real && pool[entry].api == api)
            return entry;
    size_t entry = pool_used++;
    if (entry >= POOL_SIZE)
        return POOL_SIZE;
    pool[entry].api = api;
    pool[entry].per_thread_stream = per_thread_stream;
    pool[entry].real = real;
    return entry;
}

void *hooks_wrap(const char *symbol, void *real, bool per_thread_stream)
{
    const Api *api = api_find(symbol);
    if (!api || !real || hooks_is_ours(real))
        return real;
    size_t entry = pool_entry(api, real, per_thread_stream || strstr(symbol, "_pt"));
    return entry < POOL_SIZE ? (void *)wrappers[entry] : real;
}

static int forward_linked(Hook *_Atomic *known, const char *symbol, const void *caller,
                          const Word *arguments)
{
    if (!*known) {
        void *real = lookup_linked(symbol, caller);
        size_t entry = real ? pool_entry(api_find(symbol), real, strstr(symbol, "_pt")) : POOL_SIZE;
        if (entry == POOL_SIZE)
            return real ? calls_invoke(real, arguments) : SYMBOL_NOT_FOUND;
        *known = &pool[entry];
    }
    return calls_forward(*known, arguments);
}

#if defined(__x86_64__)
#define JUMP_TO "endbr64\njmp "
#else
#define JUMP_TO "b "
#endif

/* The export is a jump without a size. A program that copies a library's variable of the same name
 * would otherwise be given our code as its value, and a warning from the loader. */
#define EXPORT(symbol)                                                                       \
    __attribute__((used)) int linked_##symbol(PARAMETERS)                                    \
    {                                                                                        \
        static Hook *_Atomic known;                                                          \
        return forward_linked(&known, #symbol, __builtin_return_address(0), ARGUMENTS);      \
    }                                                                                        \
    __asm__(".pushsection .text\n.globl " #symbol "\n.type " #symbol ", %function\n" #symbol \
            ":\n" JUMP_TO "linked_" #symbol "\n.popsection");
/* Forms that the driver lacks are never linked to, and dlsym does not find them. */
#define EXPORT_FORMS(name, ...) \
    EXPORT(name)                \
    EXPORT(name##_v2)           \
    EXPORT(name##_ptsz) EXPORT(name##_ptds) EXPORT(name##_v2_ptsz) EXPORT(name##_v2_ptds)
#define EXPORT_PLAIN(name, ...) EXPORT(name)

DRIVER_APIS(EXPORT_FORMS)
CUPTI_APIS(EXPORT_PLAIN)
EXPORT(cuCtxCreate_v3)
EXPORT(cuCtxCreate_v4)
EXPORT(cuptiSubscribe_v2)
