#pragma once

#include <cupti_activity.h>
#include <stdbool.h>

/* Returns false for a record whose times CUPTI could not take. */
bool activity_emit_record(const CUpti_Activity *record);

bool activity_is_graph_kernel(const CUpti_Activity *record);
