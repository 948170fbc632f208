#!/usr/bin/env python3
"""Measures what CUPTI costs in each of its states, and how long each switch stalls the program.

That is the floor for timing in windows. One process goes round the states, with
libgpuwhy-switch.so preloaded, and a bare one takes turns with it to cancel the host's drift.
"""

import argparse
import sys
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import harness
import overhead_parts
from overhead_arm import Arm
from overhead_bench import TORCH_WORKLOADS, WORKLOADS, Part, Result, built, parser_for
from overhead_parts import Plan
from overhead_targets import (
    Figures,
    added,
    added_share,
    microseconds,
    percent,
    print_remarks,
    shown,
)

# Each phase's states, in order, with the commands of overhead_switch.c that lead to them. What is
# likeliest to crash the program comes last.
PHASES = {
    "before CUPTI": {"no CUPTI": "-"},
    "subscribed": {"never enabled": "-"},
    "switching": {"disabled": "d", "enabled": "e"},
    "detaching": {"finalized": "f", "attached again": "a"},
}
# What can be done for the first time only once, before the phase that it opens.
OPENINGS = {
    "subscribed": ("s", "loading and subscribing"),
    "switching": ("e", "the first enabling"),
}
# The rest is for starting.
SHARE_FOR_TURNS = 0.8


def enter(arm: Arm, command: str) -> dict[str, float]:
    """The driver may put off some of a switch's work, so two turns follow, and are compared."""
    call = arm.ask(command)[0]
    (_, first_turn), (unit, second_turn) = arm.ask("."), arm.ask(".")
    kernels = arm.ask("K")[0] / 2
    stall = call + first_turn - second_turn
    return {"unit": unit, "call": call, "stall": stall, "kernels": kernels}


def go_round(part: Part, phase: str, bare: Arm, switched: Arm) -> None:
    bare.take_turn()
    units = {"bare": bare.take_turn()}
    switched.take_turn()
    switched.ask("K")
    for state, command in PHASES[phase].items():
        figures = enter(switched, command)
        units[state] = figures.pop("unit")
        part.result.add(state, figures)
    part.result.add(phase, units)


def measure(part: Part) -> None:
    program, result = part.program(part.name), part.result
    preload = 'LD_PRELOAD="$LD_PRELOAD $0" exec "$@"'
    library = str(built(part.options) / "libgpuwhy-switch.so")
    seconds = SHARE_FOR_TURNS * (part.due - time.monotonic()) / len(PHASES)
    with ExitStack() as stack:
        bare, switched = (
            Arm(stack, part.folder / name, tool + program, part.patience)
            for name, tool in (("bare", []), ("switched", ["sh", "-c", preload, library]))
        )
        bare.wait_until_ready()
        switched.wait_until_ready()
        for phase in PHASES:
            if phase in OPENINGS:
                command, what = OPENINGS[phase]
                result.note(f"{what} stalled it {1000 * enter(switched, command)['stall']:.1f} ms")
            until = time.monotonic() + seconds
            while part.wants_round(len(result.rounds(phase)), until):
                go_round(part, phase, bare, switched)


def report(result: Result) -> None:
    for phase in filter(result.rounds, PHASES):
        units = Figures(result, phase)
        for state in PHASES[phase]:
            share, time_added = (
                units.counted_from("bare", partial(each, state)) for each in (added_share, added)
            )
            switches = Figures(result, state)
            stall = switches.bootstrap.of(lambda means: means["stall"])
            mean = switches.means
            print(
                f"  {state:15}{percent(share):29}{microseconds(time_added):33}"
                f"{1000 * mean['call']:7.3f}  {shown(stall, '+.2f', 1000):24}"
                f"{mean['kernels']:.0f}"
            )
    print_remarks(result)


PLANS = {name: Plan(measure, 35 if name in TORCH_WORKLOADS else 10) for name in WORKLOADS}


def main(options: argparse.Namespace, root: Path) -> bool:
    print(
        f"  {'state':15}{'added to bare':29}{'a kernel, or a PyTorch step':33}{'call ms':9}"
        f"{'whole stall, ms':24}kernel records a turn"
    )
    worked = True
    for _, result in overhead_parts.results(options, root, PLANS):
        report(result)
        worked &= not result.faults
    return worked


if __name__ == "__main__":
    parser = parser_for(__doc__)
    overhead_parts.add_options(parser, PLANS)
    sys.exit(harness.run_bench(main, parser.parse_args()))
