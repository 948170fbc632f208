#!/usr/bin/env python3
"""Runs programs bare and at each depth: output and status must match, and recordings open."""

import argparse
import os
import re
import resource
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import harness
from transparency_cases import Case, Running, all_cases, kill_gpuwhy

BARE = "bare"
ARMS = (BARE, *harness.DEPTHS)
OK, NO_TIME = "ok", "no time"
CACHES = ("TORCHINDUCTOR_CACHE_DIR", "TRITON_CACHE_DIR", "CUPY_CACHE_DIR")


@dataclass(frozen=True)
class Result:
    folder: Path
    status: int | None = None
    output: bytes = b""
    problem: str = ""


class Bench:
    def __init__(self, options: argparse.Namespace, root: Path) -> None:
        self.options, self.root = options, root
        self.deadline = time.monotonic() + options.budget
        self.abandoned = threading.Event()

    def is_over(self) -> bool:
        return self.abandoned.is_set() or time.monotonic() > self.deadline

    def command(self, case: Case, arm: str, folder: Path) -> list[str]:
        # One process at a time can have the counters.
        flags = ["--depth", arm, *([] if case.alone else ["--no-counters"])]
        recorder = [] if arm == BARE else harness.gpuwhy_run(self.options, folder, *flags)
        return ["sh", "-c", 'exec "$@" >"$0"', str(folder / "stdout"), *recorder, *case.command]

    def follow(self, case: Case, arm: str, folder: Path, process: subprocess.Popen[bytes]) -> None:
        limit = time.monotonic() + self.options.timeout

        def wait_until(condition: Callable[[], bool]) -> None:
            while not condition():
                if self.is_over() or time.monotonic() > limit:
                    raise harness.RunFailed(NO_TIME if self.is_over() else "timed out")
                time.sleep(0.02)

        def has_printed(text: str) -> bool:
            return text.encode() in (folder / "stdout").read_bytes()

        def has_ended() -> bool:
            return process.poll() is not None

        if case.meddle:
            wait_until(lambda: has_printed("ready") or has_ended())
            if has_ended():
                return
            go_on = (folder / "go").touch
            case.meddle(
                Running(
                    process.pid,
                    arm != BARE,
                    go_on,
                    lambda text: wait_until(lambda: has_printed(text)),
                )
            )
            go_on()
        wait_until(has_ended)

    def run(self, case: Case, arm: str) -> Result:
        folder = self.root / re.sub(r"\W+", "-", case.name) / arm
        if self.is_over():
            return Result(folder, problem=NO_TIME)
        folder.mkdir(parents=True)
        (folder / "stdout").touch()
        # Each arm compiles for itself, with few workers.
        environment = {name: str(folder / "cache") for name in CACHES}
        environment |= {"TORCHINDUCTOR_COMPILE_THREADS": "2", "GO": str(folder / "go")}
        command, log = self.command(case, arm, folder), folder / harness.OUTPUT
        try:
            with harness.started(command, log, {**environment, **case.environment}) as process:
                self.follow(case, arm, folder, process)
        except (harness.RunFailed, OSError) as error:
            return Result(folder, problem=str(error))
        problem = "" if arm == BARE else self.check_recording(case, arm, folder)
        return Result(folder, process.returncode, (folder / "stdout").read_bytes(), problem)

    def check_recording(self, case: Case, depth: str, folder: Path) -> str:
        report = folder / "report.json"
        report.unlink(missing_ok=True)
        explain = [self.options.gpuwhy, "explain", "--json", report, folder / "recording"]
        if harness.run(explain, folder / "explained.txt", self.options.timeout) != 0:
            return "unreadable"
        found = harness.read_report(folder)
        kernels = found["totals"]["kernels"] or 0
        if depth == "kernels" and case.kernels and not found["totals"]["kernel_ns"]:
            return "no kernel timed"
        if depth == "kernels" and (kernels < case.kernels or case.exact and kernels > case.kernels):
            return f"{kernels} of {case.kernels} kernels"
        admissions = [case.admits] * (depth != "outside") + [case.admits_at_depth] * (
            depth == "kernels"
        )
        if not all(re.search(each, " ".join(found["limits"])) for each in admissions):
            return "loss not stated"
        return ""


def judge(case: Case, arm: str, result: Result, bare: Result) -> str:
    status = -signal.SIGKILL if arm != BARE and case.meddle is kill_gpuwhy else case.status
    if result.status is None:
        return result.problem
    if result.status != status:
        return f"status {result.status}"
    if bare.status != case.status:
        return "no baseline"
    if result.output != bare.output:
        return "output differs"
    return result.problem or (OK if result.output else "no output")


def has_module(python: str, module: str) -> bool:
    code = f"import importlib.util as u, sys; sys.exit(not u.find_spec({module!r}))"
    return subprocess.run([python, "-c", code], capture_output=True, check=False).returncode == 0


def run_all(bench: Bench, cases: list[Case]) -> dict[tuple[str, str], Result]:
    """Those that need the GPU alone come last, so that a fault can spoil no other."""
    results = {}
    for alone, jobs in ((False, bench.options.jobs), (True, 1)):
        runs = [(case, arm) for case in cases if case.alone == alone for arm in ARMS]
        with ThreadPoolExecutor(jobs) as pool:
            try:
                for (case, arm), result in zip(runs, pool.map(lambda run: bench.run(*run), runs)):
                    results[case.name, arm] = result
            except KeyboardInterrupt:
                bench.abandoned.set()
                raise
    return results


def main(options: argparse.Namespace, root: Path) -> bool:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    cases = [case for case in all_cases(options) if re.search(options.only, case.name)]
    if not cases:
        sys.exit(f"No case matches {options.only}.")
    missing = {c.module for c in cases if c.module and not has_module(options.python, c.module)}
    began = time.monotonic()
    results = run_all(Bench(options, root), [c for c in cases if c.module not in missing])

    def print_row(name: str, cells: list[str]) -> None:
        print(f"{name:26}" + "  ".join(f"{cell:18}" for cell in cells).rstrip())

    print_row("case", list(ARMS))
    passed, details = 0, []
    for case in cases:
        if case.module in missing:
            print_row(case.name, [f"not run: no {case.module}"])
            continue
        arms = [results[case.name, arm] for arm in ARMS]
        cells = [judge(case, arm, result, arms[0]) for arm, result in zip(ARMS, arms)]
        print_row(case.name, cells)
        passed += set(cells) == {OK}
        details += [
            f"{case.name}, {arm}: output ends {result.output[-80:]!r}; errors begin "
            f"{(result.folder / harness.OUTPUT).read_bytes()[:400]!r}"
            for arm, result, cell in zip(ARMS, arms, cells)
            if cell not in (OK, NO_TIME, "no baseline")
        ]
    seconds = time.monotonic() - began
    print(f"{passed} of {len(cases)} cases unchanged, in {seconds:.0f} s", *details, sep="\n")
    return passed == len(cases)


if __name__ == "__main__":
    parser = harness.tool_parser(__doc__)
    parser.add_argument("--budget", type=float, default=230, metavar="SECONDS", help="for all runs")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)), help="at once")
    parser.add_argument("--only", default="", metavar="REGEX", help="the cases to run")
    parser.add_argument("--python", default=sys.executable, metavar="PATH", help="with frameworks")
    parser.add_argument(
        "--cupti", type=Path, action="append", default=[], metavar="LIBRARY", help="try it too"
    )
    parser.set_defaults(timeout=150)
    sys.exit(harness.run_bench(main, parser.parse_args()))
