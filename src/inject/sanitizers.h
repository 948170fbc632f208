#pragma once

/* For code that can run before a sanitizer's runtime has started: while that looks up the C
 * library's functions, or before its constructor. */
#define BEFORE_SANITIZERS __attribute__((no_sanitize("address", "thread", "undefined")))
