/* gpuwhy stands where the program would, so it gets the program's signals. Each reaches the program
 * once, and gpuwhy is suspended only when the program is. */
#pragma once

#include "record/terminal.h"
#include "record/witness.h"

#include <signal.h>
#include <stdint.h>

typedef struct {
    sigset_t relayed, original_mask;
    Witness witness;
    Terminal terminal;
    gboolean asked_to_suspend;
} Relay;

/* Blocks the signals in this thread, and in those that it makes later. */
void relay_open(Relay *relay);

/* Waits up to `duration` for a signal, or for the program's end. */
void relay_signals(Relay *relay, pid_t program, int64_t duration);

void relay_close(Relay *relay);
