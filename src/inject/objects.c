#include "inject/objects.h"

#include "inject/sanitizers.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

BEFORE_SANITIZERS struct link_map *object_at(const void *address)
{
    Dl_info unused;
    struct link_map *object = NULL;
    dladdr1(address, &unused, (void **)&object, RTLD_DL_LINKMAP);
    return object;
}

bool object_has_variable_at(const void *address)
{
    const Elf64_Sym *symbol = NULL;
    dladdr1(address, &(Dl_info){0}, (void **)&symbol, RTLD_DL_SYMENT);
    return symbol && ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT;
}

BEFORE_SANITIZERS static Elf64_Xword dynamic_value(const struct link_map *object, Elf64_Sxword tag)
{
    for (const Elf64_Dyn *entry = object->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

/* The loader has added the base already, unless the dynamic section is read-only. */
BEFORE_SANITIZERS static const void *dynamic_address(const struct link_map *object,
                                                     Elf64_Sxword tag)
{
    Elf64_Addr address = dynamic_value(object, tag);
    return (const void *)(address < object->l_addr ? object->l_addr + address : address);
}

BEFORE_SANITIZERS ObjectTables object_tables(const struct link_map *object)
{
    return (ObjectTables){dynamic_address(object, DT_STRTAB), dynamic_address(object, DT_SYMTAB),
                          dynamic_address(object, DT_RELA), dynamic_value(object, DT_RELACOUNT),
                          dynamic_value(object, DT_RELASZ) / sizeof(Elf64_Rela)};
}

static bool is_named(const struct link_map *object, const char *path)
{
    return strcmp(basename(object->l_name), basename(path)) == 0;
}

static bool needs(const struct link_map *object, const struct link_map *library)
{
    const char *names = dynamic_address(object, DT_STRTAB);
    for (const Elf64_Dyn *entry = object->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_NEEDED && is_named(library, names + entry->d_un.d_val))
            return true;
    return false;
}

static const struct link_map *first_to_need(const struct link_map *library)
{
    const struct link_map *first = NULL;
    for (const struct link_map *earlier = library->l_prev; earlier; earlier = earlier->l_prev) {
        /* Whatever needs this name has been given the namesake. */
        if (is_named(earlier, library->l_name))
            return NULL;
        if (needs(earlier, library))
            first = earlier;
    }
    return first;
}

const struct link_map *object_root(const struct link_map *object)
{
    const struct link_map *parent = first_to_need(object);
    return parent ? object_root(parent) : object;
}

static uintptr_t page_of(uintptr_t address)
{
    return address & -(uintptr_t)getpagesize();
}

/* The protection that the loader left at `place`, or 0 if that is in another object. */
static int protection_at(struct dl_phdr_info *object, size_t size, void *place)
{
    (void)size;
    int protection = 0;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &object->dlpi_phdr[i];
        uintptr_t start = object->dlpi_addr + segment->p_vaddr, end = start + segment->p_memsz;
        if ((uintptr_t)place < start || (uintptr_t)place >= end)
            continue;
        if (segment->p_type == PT_GNU_RELRO && (uintptr_t)place < page_of(end))
            return PROT_READ;
        if (segment->p_type == PT_LOAD)
            protection = PROT_READ | (segment->p_flags & PF_W ? PROT_WRITE : 0) |
                         (segment->p_flags & PF_X ? PROT_EXEC : 0);
    }
    return protection;
}

void object_overwrite(void *place, uintptr_t value)
{
    int protection = dl_iterate_phdr(protection_at, place);
    char *page = (char *)page_of((uintptr_t)place);
    size_t length = (char *)place + sizeof value - page;
    if (!protection || mprotect(page, length, protection | PROT_WRITE) != 0)
        return;
    memcpy(place, &value, sizeof value);
    mprotect(page, length, protection);
}
