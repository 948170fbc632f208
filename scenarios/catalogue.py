"""Every scenario: how to run it, what was planted, and the ranges its arguments are drawn from."""

import random
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

SKIPPED_STATUS = 77
FINISHED_MARK = "finished "
SCRIPTS = Path(__file__).resolve().parent / "python"

# A dense run has so many launches that the onset lies where they are timed only in windows.
DENSE_STEPS = (900, 1100)
CHATTER = 200

Range = tuple[float, float]


@dataclass(frozen=True)
class Scenario:
    name: str
    # All of them must be found, and one of them first.
    causes: tuple[str, ...]
    # A built program, or a script in python/.
    program: str
    # The twin, where it is another build. Otherwise it is the program with --healthy.
    twin: str | None = None
    variant: str | None = None
    # Part of the cause: the twin runs without it.
    environment: dict[str, str] = field(default_factory=dict)
    size: Range = (1.0, 1.5)
    strength: Range = (0.7, 1.4)
    steps: tuple[int, int] = (180, 240)
    # Onsets are shares of the steps.
    onset: Range = (0.3, 0.6)
    second_onset: Range | None = None
    opt_in: bool = False

    @property
    def is_python(self) -> bool:
        return self.program.endswith(".py")

    def draw(self, generator: random.Random, dense: bool = False) -> list[str]:
        """Fresh arguments, which suit the scenario and its twin alike."""
        steps = generator.randint(*(DENSE_STEPS if dense else self.steps))
        arguments = ["--steps", str(steps), *(["--chatter", str(CHATTER)] if dense else [])]
        for option, scale in (("--size", self.size), ("--strength", self.strength)):
            arguments += [option, f"{generator.uniform(*scale):.2f}"]
        for option, share in (("--onset", self.onset), ("--second-onset", self.second_onset)):
            if share:
                arguments += [option, str(round(steps * generator.uniform(*share)))]
        return arguments + (["--variant", self.variant] if self.variant else [])

    def command(self, built: Path, arguments: list[str], healthy: bool) -> list[str]:
        """`built` is the folder of the built programs."""
        program = self.twin if healthy and self.twin else self.program
        start = [sys.executable, SCRIPTS / program] if self.is_python else [built / program]
        return [*map(str, start), *arguments, *(["--healthy"] if healthy else [])]


def native(cause: str, suffix: str = "", also: tuple[str, ...] = (), **details: Any) -> Scenario:
    """A CUDA C++ program, which is named after its cause."""
    program = cause.split("/")[1]
    return Scenario(program + suffix, (cause, *also), program, **details)


def pair(first: str, second: str, **details: Any) -> Scenario:
    program = f"{native(first).program}+{native(second).program}"
    details = {"steps": (150, 180), "size": (0.7, 1.0), **details}
    return Scenario(program, (first, second), program, **details)


def script(name: str, cause: str, **details: Any) -> Scenario:
    details = {"steps": (120, 160), **details}
    return Scenario(name, (cause,), name.replace("-", "_") + ".py", **details)


FROM_START: Range = (0, 0)
EARLY: Range = (0.25, 0.35)
LATE: Range = (0.6, 0.7)

SCENARIOS = [
    native("kernel/data-path"),
    native("kernel/data-path", "-shift", variant="shift"),
    native("kernel/stalls"),
    native("kernel/cold-cache", strength=(0.9, 1.4)),
    native("kernel/launch-shape"),
    native("kernel/selection", strength=(0.9, 1.4)),
    native("kernel/occupancy"),
    native("kernel/debug-build", twin="debug-build-twin", steps=(150, 180)),
    native("memory/pageable-copy"),
    native("memory/copy-volume"),
    native("memory/host-access"),
    native("memory/host-access", "-constant", onset=FROM_START, steps=(150, 180)),
    native("memory/managed-migration", opt_in=True),
    native("sharing/stream-overlap"),
    native("sharing/other-process", steps=(800, 1000)),
    native("sharing/queue-aliasing", environment={"CUDA_DEVICE_MAX_CONNECTIONS": "1"}),
    native("sharing/straggler", also=("host/compute",), steps=(150, 180)),
    native("driver/ptx-jit", twin="ptx-jit-twin", environment={"CUDA_CACHE_DISABLE": "1"}),
    native("driver/lazy-loading", environment={"CUDA_MODULE_LOADING": "LAZY"}),
    native("driver/allocation"),
    native("driver/synchronization"),
    native(
        "driver/synchronization",
        "-constant",
        variant="implicit",
        environment={"CUDA_LAUNCH_BLOCKING": "1"},
    ),
    native("driver/slow-call"),
    native("driver/queue-full", steps=(240, 300), onset=(0.25, 0.45)),
    native("driver/graph-fallback", steps=(150, 200), strength=(0.9, 1.4)),
    native("host/compute"),
    native("host/sleep"),
    native("host/sleep", "-5ms", strength=(5, 5), steps=(120, 150), onset=(0.5, 0.65)),
    native("host/cpu-contention"),
    native("host/cpu-quota", steps=(400, 500)),
    native("host/io-wait"),
    native("host/wake-up", steps=(500, 600), size=(1.0, 1.2), strength=(0.9, 1.1)),
    pair("host/sleep", "kernel/data-path", variant="shift"),
    pair("host/compute", "memory/copy-volume", onset=EARLY, second_onset=LATE),
    pair("driver/allocation", "kernel/stalls", onset=EARLY, second_onset=LATE),
    pair("memory/pageable-copy", "kernel/launch-shape"),
    pair("driver/slow-call", "kernel/occupancy", onset=LATE, second_onset=EARLY),
    script("torch-autotuning", "driver/autotuning"),
    script("torch-recompilation", "driver/recompilation"),
    script("torch-gc-pause", "host/gc-pause"),
    script("torch-data-loading", "host/sleep"),
    script("torch-power-cap", "clock/power-cap", steps=(1100, 1300), size=(1, 1.15), onset=EARLY),
    script("cupy-pageable-copy", "memory/pageable-copy"),
    script("cupy-environment", "setup/environment", steps=(40, 60)),
    script("triton-launch-shape", "kernel/launch-shape"),
    script("jax-sleep", "host/sleep", steps=(100, 120), size=(1, 1.2)),
]
