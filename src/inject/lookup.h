/* Replaces dlsym, so that a lookup of a driver function gives its wrapper. */
#pragma once

#include <link.h>
#include <stdbool.h>

/* dlsym without the wrapping. */
void *lookup_unwrapped(void *library, const char *symbol);

/* True of every name that is wrapped, and safe to ask before a sanitizer has started. */
bool lookup_looks_like_cuda(const char *symbol);

/* The first definition after ours in the global scope, else in `library` or what it needs. */
void *lookup_behind_us(const char *symbol, const struct link_map *library);

/* The function that the code at `caller` meant by linking to `symbol`, kept loaded; or NULL. */
void *lookup_linked(const char *symbol, const void *caller);
