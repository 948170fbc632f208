/* Some libraries export variables with the driver's names, such as a function pointer `cuInit`. The
 * loader binds their uses to this library's functions; here they are given the variables back. */
#include "inject/emit.h"
#include "inject/hooks.h"
#include "inject/lookup.h"
#include "inject/objects.h"
#include "inject/sanitizers.h"

#include <dlfcn.h>
#include <errno.h>

#if defined(__x86_64__)
#define RELOCATION(kind) R_X86_64_##kind
#define R_X86_64_ABS64 R_X86_64_64
#else
#define RELOCATION(kind) R_AARCH64_##kind
#endif

typedef Word Slot __attribute__((aligned(1), may_alias));

/* Returns the variable's object, or NULL if `name` means no variable. */
static const struct link_map *rebind(const struct link_map *object, const char *name, Slot *slot,
                                     const Elf64_Rela *relocation)
{
    int error = errno;
    const Slot *variable = lookup_behind_us(name, object_root(object));
    const struct link_map *home = object_has_variable_at(variable) ? object_at(variable) : NULL;
    if (home)
        object_overwrite(slot, ELF64_R_TYPE(relocation->r_info) == RELOCATION(COPY)
                                   ? *variable
                                   : (Word)variable + relocation->r_addend);
    dlerror();
    errno = error;
    return home;
}

BEFORE_SANITIZERS static bool may_be_misbound(const Elf64_Sym *symbol, const Slot *slot,
                                              const Elf64_Rela *relocation)
{
    switch (ELF64_R_TYPE(relocation->r_info)) {
    case RELOCATION(GLOB_DAT):
    case RELOCATION(ABS64):
        return hooks_is_ours((const void *)(*slot - relocation->r_addend)) &&
               ELF64_ST_TYPE(symbol->st_info) != STT_FUNC;
    case RELOCATION(COPY): /* our exports have no size, so it was left without its first value */
        return symbol->st_size == sizeof *slot && !*slot;
    default:
        return false;
    }
}

/* Returns another object whose variables it uses, if there is one. */
BEFORE_SANITIZERS static const struct link_map *repair(const struct link_map *object)
{
    const struct link_map *provider = NULL;
    ObjectTables tables = object_tables(object);
    for (size_t i = tables.relative_count; i < tables.count; i++) {
        const Elf64_Rela *relocation = &tables.relocations[i];
        const Elf64_Sym *symbol = &tables.symbols[ELF64_R_SYM(relocation->r_info)];
        Slot *slot = (Slot *)(object->l_addr + relocation->r_offset);
        if (!may_be_misbound(symbol, slot, relocation) ||
            !lookup_looks_like_cuda(tables.names + symbol->st_name))
            continue;
        const struct link_map *home =
            rebind(object, tables.names + symbol->st_name, slot, relocation);
        if (home && home != object)
            provider = home;
    }
    return provider;
}

/* The C library's start files have each object call this hook of gprof's, if anything defines it:
 * once, after relocation and before its constructors. Any later, as in dlsym, its code may already
 * have read the wrong address. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
BEFORE_SANITIZERS EXPORTED void __gmon_start__(void)
{
    static bool program_is_repaired;
    const struct link_map *caller = object_at(__builtin_return_address(0));
    /* The program's own turn comes last, after the libraries have used its copies. */
    if (caller && !program_is_repaired) {
        program_is_repaired = true;
        const struct link_map *program = caller;
        while (program->l_prev)
            program = program->l_prev;
        repair(program);
    }
    const struct link_map *provider = caller && caller->l_prev ? repair(caller) : NULL;
    /* Of two libraries with the same code, one can call the other's before that has had its turn.
     */
    if (provider)
        repair(provider);
}
