#!/usr/bin/env python3
"""Runs the scenarios and their healthy twins with fresh arguments, and scores gpuwhy's answers."""

import argparse
import json
import math
import secrets
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

import harness
from harness import Report, RunFailed
from score_runs import ARMS, MANIFEST, Run, is_selected, plan, read_manifest, record_all
from score_tally import Tally


def parse() -> argparse.Namespace:
    parser = harness.tool_parser(__doc__)
    add = parser.add_argument
    add("--only", nargs="+", default=["*"], metavar="GLOB", help="scenario names")
    add("--opt-in", action="store_true", help="allow the scenario that uses managed memory")
    add("--arms", choices=ARMS, default="both", help="run the scenarios, their twins, or both")
    add("--rounds", type=int, default=1, metavar="N", help="of the C++ scenarios")
    add("--python-rounds", type=int, default=1, metavar="N")
    add("--seed", type=int, default=secrets.randbelow(1_000_000), help="repeats a run's arguments")
    add("--budget", type=float, default=math.inf, metavar="SECONDS", help="start nothing later")
    add("--depth", choices=harness.DEPTHS, help="passed to gpuwhy run")
    add("--complete", action="store_true", help="passed to gpuwhy run")
    add(
        "--dense",
        action="store_true",
        help="C++ scenarios with so many launches that timing pauses",
    )
    add("--record-only", action="store_true", help="do not score; needs --keep")
    add("--rescore", type=Path, metavar="DIR", help="explain kept recordings again; needs no GPU")
    add("--verbose", action="store_true", help="print every run's own step times")
    options = parser.parse_args()
    if options.record_only and not options.keep:
        parser.error("--record-only needs --keep")
    if options.rescore and not (options.rescore / MANIFEST).exists():
        parser.error(f"{options.rescore} holds no {MANIFEST}; name a folder made by --keep")
    if not options.rescore and not plan(options):
        parser.error("no scenario is selected; their names are in scenarios/catalogue.py")
    return options


def explain_again(options: argparse.Namespace, folder: Path) -> Report:
    command = [options.gpuwhy, "explain", "--json", "-", folder / "recording"]
    try:
        done = subprocess.run(command, capture_output=True, timeout=options.timeout, check=True)
        report: Report = json.loads(done.stdout)
    except (OSError, subprocess.SubprocessError, ValueError) as error:
        raise RunFailed(str(error)) from error
    return report


def mark(options: argparse.Namespace, folder: Path, run: Run, tally: Tally) -> list[str]:
    """Returns what was amiss."""
    # A recording of a finished loop is worth scoring again even if its first analysis failed.
    if not run.summary or (run.status != 0 and not options.rescore):
        status = harness.describe_status(run.status)
        raise RunFailed(f"{status}: {harness.last_line(folder / harness.OUTPUT)}")
    if options.record_only:
        return []
    report = explain_again(options, folder) if options.rescore else harness.read_report(folder)
    return tally.mark_healthy(report) if run.healthy else tally.mark_planted(report, run.causes)


def score(options: argparse.Namespace, root: Path, runs: Iterable[Run]) -> bool:
    tally = Tally()
    total = skipped = failed = 0
    for run in runs:
        total += 1
        notes = []
        if run.skipped:
            skipped += 1
            notes.append("skipped")
        else:
            try:
                notes += mark(options, root / run.folder, run, tally)
            except RunFailed as error:
                failed += 1
                notes.append(f"FAILED, {error}")
        if run.summary and (options.verbose or options.record_only):
            notes.append(f"{run.summary} ({run.seconds:.1f} s)")
        if notes:
            print(f"{run.folder}: {' | '.join(notes)}", flush=True)
    print(f"{total} runs, {skipped} skipped, {failed} failed")
    return tally.print_totals() and not failed and total > skipped


def main(options: argparse.Namespace, root: Path) -> bool:
    if options.rescore:
        kept = (run for run in read_manifest(options.rescore) if run.healthy in ARMS[options.arms])
        return score(
            options, options.rescore, (run for run in kept if is_selected(options, run.name))
        )
    print(f"seed {options.seed}", flush=True)
    return score(options, root, record_all(options, root))


if __name__ == "__main__":
    sys.exit(harness.run_bench(main, parse()))
