/* A shell makes a job's first process the leader of the foreground group. In that place, a program
 * that starts a group of its own, as `timeout` does, would have kept the terminal; so gpuwhy lends
 * it. Not in a pipeline, whose other commands are in gpuwhy's group and may need it too. */
#pragma once

#include <glib.h>
#include <sys/types.h>

typedef struct {
    int file;       /* -1 if there is none to lend */
    pid_t borrower; /* 0 if it is not lent */
} Terminal;

void terminal_open(Terminal *terminal);
void terminal_close(Terminal *terminal);

/* Lends it if gpuwhy has it and `program` leads a group. Returns whether this call did. */
gboolean terminal_lend(Terminal *terminal, pid_t program);

void terminal_take_back(Terminal *terminal);
