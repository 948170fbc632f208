/* The program and its libraries, as the loader has laid them out. */
#pragma once

#include <link.h>
#include <stdbool.h>

/* NULL if `address` is in none. */
struct link_map *object_at(const void *address);

bool object_has_variable_at(const void *address);

typedef struct {
    const char *names;
    const Elf64_Sym *symbols;
    const Elf64_Rela *relocations; /* the first `relative_count` name no symbol */
    size_t relative_count, count;
} ObjectTables;

ObjectTables object_tables(const struct link_map *object);

/* The program, or the library given to dlopen, that `object` was loaded for. No object before it
 * may be unloaded meanwhile. */
const struct link_map *object_root(const struct link_map *object);

/* Writes to a place in an object, even one that has been made read-only. */
void object_overwrite(void *place, uintptr_t value);
