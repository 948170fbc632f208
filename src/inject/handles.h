/* Follows the driver's handles from a loaded module to a launched function, so that a launch knows
 * its kernel's name and how its code was built. */
#pragma once

#include "inject/apis.h"

/* `image` is NULL where the module came from a file. */
void handles_add_module(Word module, const void *image);

/* `handle` was got from `parent`; a NULL `name` is inherited. */
void handles_derive(Word handle, Word parent, const char *name);

/* The kernel's name. Its first launch also reports its module. */
TextKey handles_launched(Word function);

bool handles_was_launched(Word function);

/* The kernels that a launch of the graph runs, or MISSING. */
void handles_set_graph(Word executable, int64_t kernels);
int64_t handles_graph_kernels(Word executable);
