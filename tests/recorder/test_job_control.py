"""Keys on a terminal under a real shell, and signals that are sent to a whole group."""

import contextlib
import fcntl
import os
import pty
import select
import shlex
import signal
import sys
import termios
from pathlib import Path

from harness import DEPTHS, PATIENCE_SECONDS, RecorderTest, eventually, python_program, script
from recording import Recording

INTERRUPT, SUSPEND = "\x03", "\x1a"
# Names each signal as it comes, and ends after the highest.
LISTENER = f"""
import faulthandler, os, signal
names = signal.valid_signals() - {{signal.SIGCHLD}}
signal.pthread_sigmask(signal.SIG_BLOCK, names)
faulthandler.dump_traceback_later({PATIENCE_SECONDS}, exit=True)
print("paused", os.getpid(), flush=True)
while (number := signal.sigwait(names)) != signal.SIGRTMAX:
    print(int(number), flush=True)
"""


def state(pid):
    return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0]


class Terminal(RecorderTest):
    def setUp(self):
        def take_terminal():
            for number in (signal.SIGINT, signal.SIGTSTP, signal.SIGTTIN, signal.SIGTTOU):
                signal.signal(number, signal.SIG_DFL)
            fcntl.ioctl(0, termios.TIOCSCTTY, 0)

        super().setUp()
        self.terminal, inner = pty.openpty()
        self.addCleanup(os.close, self.terminal)
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), inner)
        shell = ["bash", "--norc", "--noediting", "-ib"]
        self.start(shell, {"HISTFILE": ""}, preexec_fn=take_terminal, **streams)
        os.close(inner)
        self.unread = ""

    def type(self, keys):
        os.write(self.terminal, keys.encode())

    def expect(self, text):
        """Gives what came before it."""
        while text not in self.unread:
            self.assertTrue(
                select.select([self.terminal], [], [], PATIENCE_SECONDS)[0], self.unread
            )
            self.unread += os.read(self.terminal, 4096).decode(errors="replace")
        before, _, self.unread = self.unread.partition(text)
        return before

    def run_until_paused(self, command, depth="kernels", rest=""):
        """Returns the program's pid. It is killed with the test."""
        line = self.scratch / "line"
        line.write_text("exec " + shlex.join(map(str, self.command(command, depth))))
        self.type(f"sh {line}{rest}\n")
        self.expect("paused ")
        pid = int(self.expect("\r\n"))
        self.addCleanup(self.end_group, os.getpgid(pid))
        return pid

    @staticmethod
    def end_group(group):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(group, signal.SIGKILL)

    def assert_ends_with(self, status):
        self.expect("Recorded")
        self.type("echo status' '$?.\n")
        self.expect("status ")
        self.assertEqual(self.expect("."), str(status))
        self.assertNotIn("cut", Recording(self.folder).limits)

    def suspend(self, pid):
        self.type(SUSPEND)
        self.expect("Stopped")
        self.assertEqual(state(pid), "T")

    def resume_in_foreground(self, pid):
        self.type("fg\n")
        eventually(lambda: state(pid) != "T")

    def test_interrupt(self):
        for depth in DEPTHS:
            with self.subTest(depth):
                self.run_until_paused(script("init steps:2 pause"), depth)
                self.type(INTERRUPT)
                self.assert_ends_with(128 + signal.SIGINT)

    def test_suspend_background_and_foreground(self):
        for depth in DEPTHS:
            with self.subTest(depth):
                pid = self.run_until_paused(script("init steps:2 pause steps:3 end"), depth)
                self.suspend(pid)
                # It reads the terminal, which stops it again.
                self.type("bg\n")
                self.expect("Stopped")
                eventually(lambda pid=pid: state(pid) == "T")
                self.resume_in_foreground(pid)
                self.type("\n")
                self.assert_ends_with(7)
        self.assertEqual(Recording(self.folder).counts_by_process(), [(5, 5)])

    def test_program_that_handles_suspension_keeps_the_terminal(self):
        code = """
            import os, signal
            signal.signal(signal.SIGTSTP, lambda *_: os.write(1, b"not now"))
            print("paused", os.getpid(), flush=True)
            sys.exit(int(input()))"""
        self.run_until_paused(python_program(code))
        self.type(SUSPEND)
        self.expect("not now")
        self.type("6\n")
        self.assertNotIn("Stopped", self.expect("\r\n\r\n"))
        self.assert_ends_with(6)

    def test_keys_reach_a_program_that_leads_its_own_group_as_timeout_does(self):
        code = """
            import os, signal, time
            os.setpgid(0, 0)
            signal.signal(signal.SIGINT, lambda *_: os._exit(8))
            print("paused", os.getpid(), flush=True)
            while True: time.sleep(0.05)"""
        pid = self.run_until_paused(python_program(code))
        self.suspend(pid)
        self.resume_in_foreground(pid)
        self.type(INTERRUPT)
        self.assert_ends_with(8)

    def test_command_under_timeout_reads_the_terminal(self):
        command = ["timeout", PATIENCE_SECONDS * 2, *script("init pause pause pause end")]
        for depth in DEPTHS:
            with self.subTest(depth):
                pid = self.run_until_paused(command, depth)
                self.type("\n")
                self.expect("paused ")
                self.suspend(pid)
                self.resume_in_foreground(pid)
                self.type("\n")
                self.expect("paused ")
                self.type("\n")
                self.assert_ends_with(7)

    def test_command_under_timeout_gets_the_terminal_only_in_the_foreground(self):
        command = ["timeout", PATIENCE_SECONDS * 2, *script("init pause end")]
        pid = self.run_until_paused(command, rest=" &")
        eventually(lambda: state(pid) == "T")
        self.recorded(lambda recording: recording.values("sm-mhz"))
        self.assertEqual((state(pid), os.tcgetpgrp(self.terminal)), ("T", os.getsid(pid)))
        self.resume_in_foreground(pid)
        self.type("\n")
        self.assert_ends_with(7)

    def test_gpuwhy_has_the_terminal_back_for_its_report(self):
        self.type("stty tostop\n")
        self.run_until_paused(["timeout", PATIENCE_SECONDS * 2, *script("init pause end")])
        self.type("\n")
        self.assert_ends_with(7)

    def test_rest_of_a_pipeline_keeps_the_terminal(self):
        command = ["timeout", PATIENCE_SECONDS, "sh", "-c", "echo paused $$; exec sleep inf"]
        pid = self.run_until_paused(command, rest=" | cat")
        self.recorded(lambda recording: recording.values("sm-mhz"))
        self.assertNotEqual(os.tcgetpgrp(self.terminal), os.getpgid(pid))
        self.type(INTERRUPT)
        self.expect("Recorded")


class Senders(RecorderTest):
    def heard(self, depth, *sendings):
        """What the program gets, if each signal is sent once it has had the one before."""
        process = self.start(self.command([sys.executable, "-Sc", LISTENER], depth))
        self.paused_pid(process)
        heard = []
        for send, number in sendings:
            send(process.pid, number)
            heard.append(process.stdout.readline())
            # A mark that passes through gpuwhy, behind any second copy.
            os.kill(process.pid, signal.SIGRTMIN + 1)
            while (line := process.stdout.readline()) not in (f"{signal.SIGRTMIN + 1}\n", ""):
                heard.append(line)
        os.kill(process.pid, signal.SIGRTMAX)
        self.finish(process)
        return [int(line) for line in heard]

    def test_signal_arrives_once_whether_sent_to_gpuwhy_or_to_the_group(self):
        numbers = [signal.SIGINT, signal.SIGTERM, signal.SIGUSR1, signal.SIGALRM, signal.SIGXCPU]
        sendings = [(send, number) for number in numbers for send in (os.killpg, os.kill)]
        for depth in DEPTHS:
            with self.subTest(depth):
                self.assertEqual(self.heard(depth, *sendings), [number for _, number in sendings])

    def test_killed_gpuwhy_leaves_only_the_program(self):
        def members():
            for stat in Path("/proc").glob("[0-9]*/stat"):
                with contextlib.suppress(OSError):
                    status, _, group = stat.read_text().rpartition(") ")[2].split()[:3]
                    if int(group) == process.pid and status != "Z":
                        yield int(stat.parent.name)

        process = self.start(self.command(script("init pause")))
        pid = self.paused_pid(process)
        process.kill()
        eventually(lambda: list(members()) == [pid])
        self.finish(process, status=-signal.SIGKILL)

    def test_stopping_the_program_alone_leaves_gpuwhy_running(self):
        process = self.start(self.command(script("init steps:2 pause steps:1")))
        pid = self.paused_pid(process)
        os.kill(pid, signal.SIGSTOP)
        self.recorded(lambda recording: len(recording.launches) == 2)
        os.kill(pid, signal.SIGCONT)
        self.assertEqual(self.finish(process).counts_by_process(), [(3, 3)])
