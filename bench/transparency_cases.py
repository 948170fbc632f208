"""The cases of transparency.py, and what is done to a program while it runs."""

import argparse
import os
import resource
import signal
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import harness

# Longer than gpuwhy's periods of flushing and writing.
MOMENT_SECONDS = 0.8
CUT = "no end|is cut"


@dataclass(frozen=True)
class Running:
    leader: int  # of the process group: gpuwhy, or the bare program
    recorded: bool
    go_on: Callable[[], None]  # ends the program's pause
    wait_for: Callable[[str], None]  # in its output


def interrupt(run: Running) -> None:
    os.killpg(run.leader, signal.SIGINT)
    time.sleep(MOMENT_SECONDS)


def suspend(run: Running) -> None:
    os.killpg(run.leader, signal.SIGSTOP)
    time.sleep(MOMENT_SECONDS)
    os.killpg(run.leader, signal.SIGCONT)


def kill_gpuwhy(run: Running) -> None:
    if run.recorded:
        os.kill(run.leader, signal.SIGKILL)
    run.go_on()
    run.wait_for("flooded")


def fill_disk(run: Running) -> None:
    """Files may grow no further, but for room for the error message."""
    if run.recorded:
        resource.prlimit(run.leader, resource.RLIMIT_FSIZE, (1024, 1024))


def stall_gpuwhy(run: Running) -> None:
    if run.recorded:
        os.kill(run.leader, signal.SIGSTOP)
    run.go_on()
    run.wait_for("flooded")
    os.kill(run.leader, signal.SIGCONT)


@dataclass(frozen=True)
class Case:
    name: str
    command: list[str]
    kernels: int = 1  # at least so many must be timed at the deepest depth
    status: int = 0  # of a bare run
    environment: Mapping[str, str] = field(default_factory=dict)
    meddle: Callable[[Running], None] | None = None
    module: str | None = None  # of Python, that it needs
    alone: bool = False  # on the GPU, and therefore with hardware counters
    admits: str = ""  # a pattern for the report's limits, where calls are recorded
    admits_at_depth: str = ""  # and another, at the deepest depth
    exact: bool = False  # whether there must be no more kernels either


def all_cases(options: argparse.Namespace) -> list[Case]:
    """The slowest come first."""
    folder = options.scenarios.resolve() / "transparency"
    neighbour = str(folder / "libneighbour.so")
    frameworks = [options.python, str(harness.ROOT / "scenarios/transparency/frameworks.py")]

    def runtime(words: str, program: str = "runtime") -> list[str]:
        return [str(folder / program), *words.split()]

    cases = [
        Case("torch.compile", [*frameworks, "compile"], 20, module="torch"),
        Case("DataLoader, spawn", [*frameworks, "loader-spawn"], 50, module="torch"),
        Case("DataLoader, fork", [*frameworks, "loader-fork"], 50, module="torch"),
        Case(
            "torch.profiler",
            [*frameworks, "profiler"],
            0,
            module="torch",
            admits_at_depth="yielded",
        ),
        Case("JAX", [*frameworks, "jax"], 20, module="jax"),
        Case("CuPy", [*frameworks, "cupy"], 60, module="cupy"),
        Case("gpuwhy killed", runtime("pause flood"), 0, meddle=kill_gpuwhy, admits=CUT),
        Case("disk full", runtime("pause flood"), 0, meddle=fill_disk, admits=CUT),
        Case("gpuwhy stalled", runtime("pause flood"), meddle=stall_gpuwhy, admits="dropped"),
        Case("interrupt", runtime("pause work"), 100, meddle=interrupt),
        Case("stop and continue", runtime("pause work"), 100, meddle=suspend),
        Case("fork", runtime("work fork work"), 200),
        Case("vfork", runtime("work vfork work"), 300),
        Case("exec", runtime("work exec"), 200),
        Case("_exit", runtime("work _exit"), 100, 7),
        Case("abort", runtime("work abort"), 0, -signal.SIGABRT),
        Case("segfault", runtime("work segfault"), 0, -signal.SIGSEGV),
        Case("several contexts", runtime("contexts"), 400),
        Case("stream capture", runtime("capture"), 101),
        Case("64 threads", runtime("threads"), 6400),
        Case("per-thread streams", runtime("threads capture", "runtime-per-thread"), 6501),
        Case("descriptors closed first", runtime("close work"), 100),
        Case("descriptors closed last", runtime("work close _exit"), 0, 7),
        Case("change of folder", runtime("chdir work"), 100),
        Case("driver by linking", runtime("", "by-linking"), 100),
        Case("driver by dlsym", runtime("", "by-dlsym"), 100),
        Case("RTLD_NEXT", runtime("", "by-next"), 100),
        Case("LD_PRELOAD", runtime("", "by-linking"), 100, environment={"LD_PRELOAD": neighbour}),
        Case("injection", runtime("work"), 0, environment={"CUDA_INJECTION64_PATH": neighbour}),
        Case("cudaDeviceReset", runtime("work reset work"), 200, alone=True),
        Case(
            "timing in windows",
            runtime("windows reset threads"),
            436_800,
            alone=True,
            admits_at_depth="timed in windows",
            exact=True,
        ),
        Case("kernel fault", runtime("work fault"), 0, alone=True),
    ]
    for library in options.cupti:
        chosen = {"GPUWHY_CUPTI": str(library.resolve())}
        name = f"{library.name} ({options.cupti.index(library) + 1})"
        cases.append(Case(name, runtime("threads capture"), 6501, environment=chosen))
    return cases
