"""The time that each tool adds to a running workload, and that the hardware counters add.

A host's speed drifts more than the tools cost, so every arm starts once, and they take short turns
in random order. A second bare arm shows what two identical processes differ by.
"""

import itertools
import random
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from statistics import fmean

import harness
from overhead_arm import Arm
from overhead_bench import BASELINES, TORCH_WORKLOADS, Part, kernels_in, recording_bytes

# torch.profiler stops recording at 128 MB of records. Further rounds get new processes.
ROUNDS_A_SITTING = 100
PROFILER_IS_FULL = b"Exceeded max GPU buffer"
# The rest of a part's time is for starting and ending its arms.
SHARE_FOR_TURNS = 0.55
TURNS_BESIDE_COUNTERS = 10
# The default depth times the first 50,000 operations whatever their rate, at the cost that the
# `complete` arm shows. These turns, which are not measured, take it past them.
OPENING_TURNS = 32
GPUWHY_ARMS = (*harness.DEPTHS, "complete")


def commands(part: Part, root: Path) -> dict[str, list[str]]:
    program = part.program(part.name)
    arms = dict.fromkeys(BASELINES, program)
    for depth in harness.DEPTHS:
        # A paused gpuwhy would read every arm's counter samples in its own turn.
        arms[depth] = part.gpuwhy(root / depth, depth, counters=False) + program
    arms["complete"] = part.gpuwhy(root / "complete", "kernels", False, "--complete") + program
    arms["nsys"] = part.nsys(root / "nsys") + program
    if part.name in TORCH_WORKLOADS:
        arms["torch.profiler"] = [*program, "--profiled"]
    return arms


def warm_up(arm: Arm) -> None:
    for _ in range(OPENING_TURNS if arm.folder.name == "kernels" else 1):
        arm.take_turn()


class Sitting:
    """All the arms, each in one process. An arm that fails is left out, and the others go on."""

    def __init__(self, part: Part, stack: ExitStack, root: Path) -> None:
        self.part = part
        # gpuwhy polls even while its program idles. Paused between turns, it slows no other arm.
        self.arms = {
            name: Arm(stack, root / name, command, part.patience, name in GPUWHY_ARMS)
            for name, command in commands(part, root).items()
        }

    def each(self, action: Callable[[Arm], float | None]) -> dict[str, float]:
        figures = {}
        for name in random.sample(list(self.arms), len(self.arms)):
            try:
                figures[name] = action(self.arms[name]) or 0
            except harness.RunFailed as error:
                self.part.result.faults[name] = str(error)
                self.arms.pop(name).kill()
        return figures

    def take_turns(self, seconds: float) -> None:
        result = self.part.result
        self.each(Arm.wait_until_ready)
        self.each(warm_up)
        until = time.monotonic() + seconds
        for _ in range(ROUNDS_A_SITTING):
            if "bare" in self.arms and self.part.wants_round(len(result.rounds("unit")), until):
                result.add("unit", self.each(Arm.take_turn))

    def finish(self, arm: Arm) -> None:
        name, part = arm.folder.name, self.part
        if name not in GPUWHY_ARMS:
            # Its timings stand, whatever becomes of its trace.
            if harness.wait(arm.process, part.patience() / 3) is None:
                part.result.note(f"{name} was slow to end, and was killed")
            if PROFILER_IS_FULL in (arm.folder / harness.OUTPUT).read_bytes():
                raise harness.RunFailed("it stopped recording, as its buffers were full")
            return
        arm.finish()
        if name == "outside":
            part.check_recording(arm.folder, 0)
            return
        is_torch = part.name in TORCH_WORKLOADS
        kernels = part.check_recording(
            arm.folder, None if is_torch else kernels_in(part.name, arm.turns)
        )
        part.result.add(name, {"kernels": kernels, "bytes": recording_bytes(arm.folder)})


def measure_workload(part: Part) -> None:
    for number in itertools.count():
        began = time.monotonic()
        with ExitStack() as stack:
            sitting = Sitting(part, stack, part.folder / str(number))
            sitting.take_turns(SHARE_FOR_TURNS * (part.due - began))
            sitting.each(Arm.dismiss)
            sitting.each(sitting.finish)
        last_start = part.due - (time.monotonic() - began)
        if part.result.faults or not part.wants_round(len(part.result.rounds("unit")), last_start):
            return


def measure_counters(part: Part) -> None:
    """Counters run for the whole GPU, so any arm beside one that holds them pays too. Here a bare
    program takes its turns beside an idle gpuwhy that holds them, or one that does not."""
    program, result = part.program("10us"), part.result

    def beside_gpuwhy(timed: Arm, folder: Path, counters: bool) -> float:
        with ExitStack() as stack:
            # At this depth the program starts only once the counters have.
            command = part.gpuwhy(folder, "calls", counters) + program
            holder = Arm(stack, folder, command, part.patience)
            holder.wait_until_ready()
            holder.take_turn()
            seconds = fmean(timed.take_turn() for _ in range(TURNS_BESIDE_COUNTERS))
            holder.finish()
        part.check_recording(folder, kernels_in("10us", 1))
        if result.notes:
            raise harness.RunFailed(result.notes.pop())
        return seconds

    with ExitStack() as stack:
        timed = Arm(stack, part.folder / "timed", program, part.patience)
        timed.wait_until_ready()
        while part.wants_round(number := len(result.rounds("unit")), part.due):
            figures = {
                name: beside_gpuwhy(timed, part.folder / f"{name}-{number}", name == "counters")
                for name in random.sample(["bare", "counters"], 2)
            }
            result.add("unit", figures)
