#include "inject/handles.h"

#include "inject/driver.h"
#include "inject/emit.h"
#include "inject/image.h"

#define CAPACITY_BITS 17
#define MAX_PROBES 32

/* The fields are written when the driver gives the handle out, perhaps to several threads at once,
 * which then write the same values. A handle that the driver reuses is simply written again. */
typedef struct {
    _Atomic Word handle;
    _Atomic TextKey name;
    _Atomic TextKey machine_code, ptx;
    _Atomic int32_t kernels_plus_one; /* of a graph; 0 if they are not known */
    _Atomic bool debug, has_code, launched;
} Entry;

static Entry entries[1 << CAPACITY_BITS];

/* NULL once the table is crowded. */
static Entry *find_or_add(Word handle)
{
    size_t slot = (handle * UINT64_C(0x9e3779b97f4a7c15)) >> (64 - CAPACITY_BITS);
    for (int probe = 0; probe < MAX_PROBES; probe++) {
        Entry *entry = &entries[(slot + probe) % (1 << CAPACITY_BITS)];
        Word held = entry->handle;
        if (held == 0 && atomic_compare_exchange_strong(&entry->handle, &held, handle))
            return entry;
        if (held == handle)
            return entry;
    }
    return NULL;
}

static ModuleCode code_of(const Entry *entry)
{
    return (ModuleCode){entry->machine_code, entry->ptx, entry->debug};
}

static void set_code(Entry *entry, ModuleCode code, bool known)
{
    entry->machine_code = code.machine_code;
    entry->ptx = code.ptx;
    entry->debug = code.debug;
    entry->has_code = known;
}

void handles_add_module(Word module, const void *image)
{
    Entry *entry = find_or_add(module);
    if (!entry)
        return;
    entry->name = 0;
    ModuleCode code = {0};
    bool known = image && image_describe(image, &code);
    set_code(entry, code, known);
}

void handles_derive(Word handle, Word parent, const char *name)
{
    Entry *entry = find_or_add(handle), *origin = find_or_add(parent);
    if (!entry || !origin)
        return;
    TextKey key = name ? emit_text(name) : origin->name;
    /* Programs look one function up again and again, from any thread. */
    if (key && key == entry->name)
        return;
    set_code(entry, code_of(origin), origin->has_code);
    entry->launched = false;
    entry->name = key;
}

/* For handles that came by a route that is not wrapped. A launch takes either kind. */
static TextKey ask_driver(Word function)
{
    const char *name = NULL;
    if (driver.cuFuncGetName && driver.cuKernelGetName &&
        driver.cuFuncGetName(&name, (CUfunction)function) != CUDA_SUCCESS)
        driver.cuKernelGetName(&name, (CUkernel)function);
    return emit_text(name ? name : "(unnamed)");
}

void handles_set_graph(Word executable, int64_t kernels)
{
    Entry *entry = find_or_add(executable);
    if (entry)
        entry->kernels_plus_one = (int32_t)(kernels - MISSING);
}

int64_t handles_graph_kernels(Word executable)
{
    const Entry *entry = find_or_add(executable);
    return MISSING + (entry ? entry->kernels_plus_one : 0);
}

bool handles_was_launched(Word function)
{
    const Entry *entry = find_or_add(function);
    return entry && entry->launched;
}

TextKey handles_launched(Word function)
{
    Entry *entry = find_or_add(function);
    if (!entry)
        return ask_driver(function);
    if (!entry->name)
        entry->name = ask_driver(function);
    if (!entry->launched && entry->name && !atomic_exchange(&entry->launched, true) &&
        entry->has_code) {
        FunctionEvent event = {entry->name, code_of(entry)};
        EMIT(EVENT_FUNCTION, event);
    }
    return entry->name;
}
