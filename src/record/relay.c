#include "record/relay.h"

#include "base/clock.h"

#include <sys/wait.h>
#include <unistd.h>

/* A scheduler signals a job's processes one by one, and `timeout` its child and then the group. */
#define SENDING_TIME (20 * MILLISECOND)

void relay_open(Relay *relay)
{
    static const int relayed[] = {SIGCHLD, SIGINT,  SIGQUIT, SIGTERM, SIGHUP,  SIGUSR1,
                                  SIGUSR2, SIGXFSZ, SIGXCPU, SIGALRM, SIGABRT, SIGWINCH,
                                  SIGURG,  SIGPWR,  SIGTSTP, SIGCONT};
    *relay = (Relay){0};
    sigemptyset(&relay->relayed);
    for (size_t i = 0; i < G_N_ELEMENTS(relayed); i++)
        sigaddset(&relay->relayed, relayed[i]);
    for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
        sigaddset(&relay->relayed, number);
    sigprocmask(SIG_BLOCK, &relay->relayed, &relay->original_mask);
    witness_start(&relay->witness);
    terminal_open(&relay->terminal);
}

static sigset_t only(int number)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    return set;
}

/* A terminal sends its keys to the group, but its hang-up only to the session's leader. */
static gboolean is_from_terminal(const siginfo_t *info)
{
    return info->si_code == SI_KERNEL && info->si_signo != SIGALRM && info->si_signo != SIGXCPU &&
           (info->si_signo != SIGHUP || getsid(0) != getpid());
}

static gboolean went_to_group(Relay *relay, const siginfo_t *info)
{
    /* Copies of a real-time signal count; those of another may merge anyway. */
    if (!is_from_terminal(info) && info->si_signo < SIGRTMIN) {
        sigset_t same = only(info->si_signo);
        g_usleep(SENDING_TIME / MICROSECOND);
        sigtimedwait(&same, NULL, &(struct timespec){0});
    }
    return witness_saw(&relay->witness, info->si_signo) || is_from_terminal(info);
}

static void pass_on(Relay *relay, pid_t program, const siginfo_t *info)
{
    int number = info->si_signo;
    /* These are about gpuwhy's own children, file and CPU time. */
    if (number == SIGCHLD || number == SIGXFSZ || (number == SIGXCPU && info->si_code == SI_KERNEL))
        return;
    if (number == SIGTSTP || number == SIGCONT)
        relay->asked_to_suspend = number == SIGTSTP;
    gboolean to_group = went_to_group(relay, info);
    if (info->si_pid == program)
        return;
    if (!to_group)
        kill(program, number);
    else if (getpgid(program) == program) /* in gpuwhy's place, it would not have left the group */
        killpg(program, number);
}

/* Only if asked to, or if the keys go straight to the program: nobody would continue gpuwhy after
 * stopping the program by its own pid. */
static void follow_into_suspension(Relay *relay, pid_t program)
{
    siginfo_t stopped = {0};
    if ((!relay->asked_to_suspend && !relay->terminal.borrower) ||
        waitid(P_PID, program, &stopped, WSTOPPED | WNOHANG | WNOWAIT) != 0 || !stopped.si_pid)
        return;
    sigset_t suspension = only(SIGTSTP);
    relay->asked_to_suspend = FALSE;
    terminal_take_back(&relay->terminal);
    raise(SIGTSTP);
    sigprocmask(SIG_UNBLOCK, &suspension, NULL);
    sigprocmask(SIG_BLOCK, &suspension, NULL);
}

void relay_signals(Relay *relay, pid_t program, int64_t duration)
{
    struct timespec timeout = clock_timespec(duration);
    siginfo_t info;
    int number = sigtimedwait(&relay->relayed, &info, &timeout);
    /* It may have been stopped for using the terminal too soon. After `fg`, the shell's SIGCONT
     * sees to that, and can be queued behind a SIGCHLD. */
    if (number != SIGCHLD && terminal_lend(&relay->terminal, program) && number != SIGCONT)
        killpg(program, SIGCONT);
    if (number > 0)
        pass_on(relay, program, &info);
    else
        follow_into_suspension(relay, program);
}

void relay_close(Relay *relay)
{
    terminal_close(&relay->terminal);
    witness_stop(&relay->witness);
    /* Those still pending were meant for the program. */
    while (sigtimedwait(&relay->relayed, NULL, &(struct timespec){0}) > 0)
        continue;
    sigprocmask(SIG_SETMASK, &relay->original_mask, NULL);
}
