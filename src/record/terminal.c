#include "record/terminal.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

/* Some shells join a pipeline with sockets. */
static gboolean is_piped(int file)
{
    struct stat status;
    return fstat(file, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));
}

void terminal_open(Terminal *terminal)
{
    gboolean is_whole_job =
        getpgrp() == getpid() && !is_piped(STDOUT_FILENO) && !is_piped(STDERR_FILENO);
    *terminal = (Terminal){is_whole_job ? open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1};
}

void terminal_close(Terminal *terminal)
{
    terminal_take_back(terminal);
    if (terminal->file >= 0)
        close(terminal->file);
}

gboolean terminal_lend(Terminal *terminal, pid_t program)
{
    if (terminal->file < 0 || getpgid(program) != program ||
        tcgetpgrp(terminal->file) != getpgrp() || tcsetpgrp(terminal->file, program) != 0)
        return FALSE;
    terminal->borrower = program;
    return TRUE;
}

void terminal_take_back(Terminal *terminal)
{
    if (terminal->borrower && tcgetpgrp(terminal->file) == terminal->borrower) {
        /* It would stop gpuwhy for asking from the background. */
        sigset_t stop, before;
        sigemptyset(&stop);
        sigaddset(&stop, SIGTTOU);
        pthread_sigmask(SIG_BLOCK, &stop, &before);
        tcsetpgrp(terminal->file, getpgrp());
        pthread_sigmask(SIG_SETMASK, &before, NULL);
    }
    terminal->borrower = 0;
}
