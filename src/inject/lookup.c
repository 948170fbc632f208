/* This library exports the driver's names, and a lookup must still find what it would find, and
 * fail as it would fail, without it. */
#include "inject/lookup.h"

#include "inject/calls.h"
#include "inject/objects.h"
#include "inject/sanitizers.h"
#include "wire/library.h"

#include <dlfcn.h>
#include <limits.h>
#include <string.h>

BEFORE_SANITIZERS static SymbolLookup *next_dlsym(void)
{
    static SymbolLookup *_Atomic next;
    if (!next) {
        SymbolLookup *libc = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34");
        /* Another preloaded library may wrap dlsym too. */
        next = libc(RTLD_NEXT, "dlsym");
    }
    return next;
}

void *lookup_unwrapped(void *library, const char *symbol)
{
    return next_dlsym()(library, symbol);
}

/* True of the program, and of libraries that were preloaded before this one. */
static bool precedes_us(const struct link_map *library)
{
    const struct link_map *earlier = object_at((void *)precedes_us)->l_prev;
    while (earlier && earlier != library)
        earlier = earlier->l_prev;
    return earlier != NULL;
}

static void *find_in_loaded(const char *path, const char *symbol)
{
    void *library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    if (!library)
        return NULL;
    void *found = lookup_unwrapped(library, symbol);
    dlclose(library);
    return hooks_is_ours(found) ? NULL : found;
}

static bool has_local_scope(const struct link_map *library)
{
    return library && !precedes_us(library);
}

void *lookup_behind_us(const char *symbol, const struct link_map *library)
{
    void *found = lookup_unwrapped(RTLD_NEXT, symbol);
    return found || !has_local_scope(library) ? found : find_in_loaded(library->l_name, symbol);
}

/* What `symbol` would mean to the code in `caller` if this library did not export it. A plug-in
 * also sees the libraries that were loaded with it. The loader does not say which those are, so a
 * driver that is loaded counts as one. */
static void *find_hidden(const char *symbol, const struct link_map *caller)
{
    void *found = lookup_behind_us(symbol, caller);
    return found || !has_local_scope(caller) ? found : find_in_loaded(DRIVER_LIBRARY, symbol);
}

void *lookup_linked(const char *symbol, const void *caller)
{
    void *found = find_hidden(symbol, object_at(caller));
    /* After a tail call, `caller` is not the code that was linked. */
    char path[PATH_MAX];
    if (!found && library_find_loaded(strstr(symbol, "cupti") ? "libcupti.so" : "libcuda.so", path,
                                      sizeof path))
        found = find_in_loaded(path, symbol);
    const struct link_map *home = object_at(found);
    if (home)
        dlopen(home->l_name, RTLD_LAZY | RTLD_NOLOAD);
    return found;
}

static void *wrapping_dlsym(void *library, const char *symbol)
{
    /* Asked from here, RTLD_DEFAULT would put this library before the program. */
    void *found =
        lookup_unwrapped(library == RTLD_DEFAULT ? dlopen(NULL, RTLD_LAZY) : library, symbol);
    if (found ? hooks_is_ours(found) : library == RTLD_DEFAULT) {
        const void *caller = library == RTLD_DEFAULT ? __builtin_return_address(0) : NULL;
        found = find_hidden(symbol, object_at(caller));
        /* The last lookup decides what dlerror() says. */
        if (found)
            dlerror();
        else
            lookup_unwrapped(RTLD_NEXT, symbol);
    }
    return calls_are_ours() || object_has_variable_at(found) ? found
                                                             : hooks_wrap(symbol, found, false);
}

/* Whether this library's export is what RTLD_NEXT would give the code at `caller`. */
static bool is_next_for(const void *caller, const char *symbol)
{
    return precedes_us(object_at(caller)) && hooks_is_ours(lookup_unwrapped(RTLD_DEFAULT, symbol));
}

BEFORE_SANITIZERS bool lookup_looks_like_cuda(const char *symbol)
{
    return symbol && symbol[0] == 'c' && symbol[1] == 'u' &&
           (symbol[2] == 'p' || (symbol[2] >= 'A' && symbol[2] <= 'Z'));
}

BEFORE_SANITIZERS __attribute__((used)) SymbolLookup *
lookup_choose(void *library, const char *symbol, const void *caller)
{
    return lookup_looks_like_cuda(symbol) && api_find(symbol) &&
                   (library != RTLD_NEXT || is_next_for(caller, symbol))
               ? wrapping_dlsym
               : next_dlsym();
}

/* dlsym reads its return address to give RTLD_NEXT and RTLD_DEFAULT their meaning, so it must be
 * jumped to, not called, and C cannot promise that. */
__asm__(".text\n.globl dlsym\n.type dlsym, %function\ndlsym:\n"
#if defined(__x86_64__)
        "endbr64\n"
        "mov (%rsp), %rdx\n"
        "push %rdi\npush %rsi\npush %rax\n"
        "call lookup_choose\n"
        "pop %rsi\npop %rsi\npop %rdi\n"
        "jmp *%rax\n"
#elif defined(__aarch64__)
        "mov x2, x30\n"
        "stp x0, x1, [sp, #-32]!\nstr x30, [sp, #16]\n"
        "bl lookup_choose\n"
        "mov x16, x0\nldr x30, [sp, #16]\nldp x0, x1, [sp], #32\n"
        "br x16\n"
#else
#error "Recording needs x86-64 or AArch64"
#endif
        ".size dlsym, . - dlsym\n");
