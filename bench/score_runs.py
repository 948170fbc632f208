"""Runs scenarios under gpuwhy, one at a time, and keeps a manifest from which to score them."""

import argparse
import json
import random
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from fnmatch import fnmatch
from pathlib import Path

import harness  # Puts the catalogue on the path.

# isort: split
from catalogue import FINISHED_MARK, SCENARIOS, SCRIPTS, SKIPPED_STATUS, Scenario

MANIFEST = "manifest.jsonl"
ARMS = {"both": (False, True), "planted": (False,), "healthy": (True,)}


@dataclass(frozen=True)
class Run:
    folder: str
    name: str
    arguments: list[str]
    causes: list[str]
    healthy: bool
    status: int | None
    seconds: float
    # The program's own closing line, which it prints only if its loop ended.
    summary: str | None

    @property
    def skipped(self) -> bool:
        return bool(self.status == SKIPPED_STATUS)


def is_selected(options: argparse.Namespace, name: str) -> bool:
    return any(fnmatch(name, glob) for glob in options.only)


def plan(options: argparse.Namespace) -> list[Scenario]:
    """Round by round, so that a budget cuts repeats before it cuts scenarios."""
    chosen = [
        scenario
        for scenario in SCENARIOS
        if is_selected(options, scenario.name)
        and (options.opt_in or not scenario.opt_in)
        and not (options.dense and scenario.is_python)
    ]
    return [
        scenario
        for number in range(max(options.rounds, options.python_rounds))
        for scenario in chosen
        if number < (options.python_rounds if scenario.is_python else options.rounds)
    ]


def warm_imports(scenarios: list[Scenario]) -> list[str]:
    """A command that reads the scripts' libraries into the page cache and runs nothing."""
    scripts = sorted({Path(scenario.program).stem for scenario in scenarios if scenario.is_python})
    return ["nice", sys.executable, "-c", f"import {', '.join(scripts)}"]


def record(
    options: argparse.Namespace,
    folder: Path,
    scenario: Scenario,
    arguments: list[str],
    healthy: bool,
) -> Run:
    folder.mkdir()
    flags = ["--depth", options.depth] if options.depth else []
    command = harness.gpuwhy_run(options, folder, *flags, *["--complete"] * options.complete)
    command += scenario.command(options.scenarios, arguments, healthy)
    start = time.monotonic()
    status = harness.run(
        command, folder / harness.OUTPUT, options.timeout, {} if healthy else scenario.environment
    )
    seconds = round(time.monotonic() - start, 2)
    lines = (folder / harness.OUTPUT).read_text(errors="replace").splitlines()
    summary = next((line for line in lines if line.startswith(FINISHED_MARK)), None)
    causes = list(scenario.causes)
    return Run(folder.name, scenario.name, arguments, causes, healthy, status, seconds, summary)


def record_all(options: argparse.Namespace, root: Path) -> Iterator[Run]:
    scenarios = plan(options)
    deadline = time.monotonic() + options.budget
    with ExitStack() as stack:
        manifest = stack.enter_context((root / MANIFEST).open("x"))
        if {scenario.is_python for scenario in scenarios} == {False, True}:
            # A first import from a cold disk is slow; it overlaps the C++ runs, and sees no GPU.
            environment = {"CUDA_VISIBLE_DEVICES": "", "PYTHONPATH": str(SCRIPTS)}
            stack.enter_context(
                harness.started(warm_imports(scenarios), root / "imports.txt", environment)
            )
        for number, scenario in enumerate(scenarios):
            if time.monotonic() > deadline:
                print(f"The budget is spent: {len(scenarios) - number} scenarios were not run.")
                return
            # Seeded by name and repeat, so that --only draws what the full run drew.
            repeat = scenarios[:number].count(scenario)
            generator = random.Random(f"{options.seed} {scenario.name} {repeat}")
            arguments = scenario.draw(generator, options.dense)
            for healthy in ARMS[options.arms]:
                folder = root / f"{scenario.name}.{repeat}{'.twin' if healthy else ''}"
                run = record(options, folder, scenario, arguments, healthy)
                print(json.dumps(asdict(run)), file=manifest, flush=True)
                yield run


def read_manifest(root: Path) -> list[Run]:
    return [Run(**json.loads(line)) for line in (root / MANIFEST).read_text().splitlines()]
