"""What the overhead benchmarks share: options, the commands of workloads and tools, and results."""

import argparse
import os
import shutil
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path

import harness
from overhead_intervals import LEAST_ROUNDS, Round

BASELINES = ("bare", "control")
TORCH_WORKLOADS = ("training", "decoding")
# At an H200's rates, a turn takes about 20 ms.
KERNELS_A_TURN = {
    "empty": 4000,
    "wait": 2000,
    "10us": 1600,
    "100us": 200,
    "graph": 8000,
    "threads": 4000,
}
WORKLOADS = (*TORCH_WORKLOADS, *KERNELS_A_TURN)
# overhead_launches.c runs a quarter as many again, untimed.
WITH_LEAD_IN = 1.25
# So that eight launching threads leave the tools' own threads some room.
MORE_CORES_FOR_THREADS = 4
ALLOWED_CORES = sorted(os.sched_getaffinity(0))
NSIGHT_COMPUTE = ("/opt/nvidia", "/usr/local/cuda")
# A recorder that lost records, or never started CUPTI, would look cheap.
SIGNS_OF_LOSS = ("dropped", "not timed", "calls are missing", "The program ran on")


@dataclass
class Result:
    """The raw figures of one part of a benchmark."""

    series: dict[str, list[Round]] = field(default_factory=dict)
    # Why an arm's figures are missing, or cannot be trusted.
    faults: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def add(self, series: str, figures: Round) -> None:
        self.series.setdefault(series, []).append(figures)

    def rounds(self, series: str) -> list[Round]:
        return self.series.get(series, [])

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)


@dataclass
class Part:
    """One part's place in a benchmark. The times are those of time.monotonic()."""

    name: str
    options: argparse.Namespace
    folder: Path
    due: float
    # Until then it may go on for the rounds that an interval needs.
    overdue: float
    # The whole benchmark's limit, which no wait passes.
    cut_off: float
    result: Result = field(default_factory=Result)

    def patience(self) -> float:
        return min(float(self.options.timeout), self.cut_off - time.monotonic())

    def wants_round(self, rounds: int, until: float) -> bool:
        if self.options.rounds and rounds >= self.options.rounds:
            return False
        return time.monotonic() < (self.overdue if rounds < LEAST_ROUNDS else until)

    def pin(self) -> int:
        """Returns the number of cores."""
        more = MORE_CORES_FOR_THREADS if self.name == "threads" else 0
        os.sched_setaffinity(0, ALLOWED_CORES[-self.options.cores - more :])
        return len(os.sched_getaffinity(0))

    def program(self, workload: str, kernels: int = 0) -> list[str]:
        options = self.options
        if workload in TORCH_WORKLOADS:
            script = harness.ROOT / "bench" / f"torch_{workload}.py"
            return [options.python, str(script), "--device", options.torch_device]
        counts = (kernels or KERNELS_A_TURN[workload], options.graph_nodes)
        return [str(built(options) / "overhead-launches"), workload, *map(str, counts)]

    def gpuwhy(self, folder: Path, depth: str, counters: bool, *flags: str) -> list[str]:
        flags += () if counters or self.options.no_counters else ("--no-counters",)
        return harness.gpuwhy_run(self.options, folder, "--depth", depth, "--max-size=20G", *flags)

    def with_nsys_libraries(self, command: list[str]) -> list[str]:
        folders = (os.environ.get("LD_LIBRARY_PATH"), str(built(self.options) / "for-nsys"))
        return ["env", f"LD_LIBRARY_PATH={':'.join(filter(None, folders))}", *command]

    def nsys(self, folder: Path) -> list[str]:
        return self.with_nsys_libraries(harness.nsys_profile(self.options, folder))

    def check_recording(self, folder: Path, kernels: int | None) -> int:
        """Returns how many kernels gpuwhy saw. None expects some, and 0 leaves them uncounted."""
        report = harness.read_report(folder)
        for limit in report["limits"]:
            if any(sign in limit for sign in SIGNS_OF_LOSS):
                raise harness.RunFailed(limit)
            if "timed in windows" in limit:
                self.result.note(limit.partition(". ")[0])
            if limit.startswith("Hardware counters were not read"):
                self.result.note(limit.partition(";")[0])
        seen: int = report["totals"]["kernels"] or 0
        if (kernels is None and not seen) or (kernels and seen != kernels):
            raise harness.RunFailed(f"gpuwhy saw {seen} kernels, not {kernels or 'some'}")
        return seen


def kernels_in(workload: str, turns: int) -> int:
    return round(turns * KERNELS_A_TURN[workload] * WITH_LEAD_IN)


def recording_bytes(folder: Path) -> int:
    return sum(path.stat().st_size for path in (folder / "recording").iterdir())


def built(options: argparse.Namespace) -> Path:
    return Path(options.gpuwhy).resolve().parent / "bench" / "overhead"


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parser_for(description: str | None, nsys: bool = False) -> argparse.ArgumentParser:
    parser = harness.tool_parser(description, nsys)
    parser.set_defaults(timeout=60)
    if nsys:
        within = "nsight-compute*/**/host/target-linux-*/nsys"
        found = [path for root in NSIGHT_COMPUTE for path in Path(root).glob(within)]
        parser.set_defaults(nsys=shutil.which("nsys") or str(max(found, default="nsys")))
    parser.add_argument("--cores", type=positive, default=8, help="that the arms are pinned to")
    parser.add_argument("--rounds", type=positive, help="at most, in each part; for a rehearsal")
    parser.add_argument("--graph-nodes", type=positive, default=100, metavar="KERNELS")
    parser.add_argument("--python", default=sys.executable, metavar="PATH", help="has PyTorch")
    parser.add_argument("--torch-device", choices=("cuda", "cpu"), default="cuda")
    return parser
