#!/usr/bin/env python3
"""Measures what recording costs a program, beside nsys and torch.profiler, against the targets.

The arms are named after gpuwhy's depths; `kernels` is the default, and `complete` is
that with --complete. Brackets hold 95% intervals. The
exit status is 1 if a target is missed or could not be measured.
"""

import argparse
import shutil
import sys
from collections import Counter
from pathlib import Path

import harness
import overhead_parts
from overhead_bench import KERNELS_A_TURN, parser_for, positive
from overhead_parts import Plan
from overhead_runs import measure_ends, measure_memory
from overhead_targets import FAILED, MISSED, VERDICTS, judge
from overhead_turns import measure_counters, measure_workload

# The last part takes whatever time the others leave.
PLANS = {
    "training": Plan(measure_workload, 85),
    "decoding": Plan(measure_workload, 60),
    "ends": Plan(measure_ends, 65),
    **dict.fromkeys(KERNELS_A_TURN, Plan(measure_workload, 19)),
    "counters": Plan(measure_counters, 16),
    "memory": Plan(measure_memory, 40),
}


def main(options: argparse.Namespace, root: Path) -> bool:
    needs_nsys = not options.read and set(options.only) - {"counters", "memory"}
    if needs_nsys and not shutil.which(options.nsys):
        sys.exit(f"There is no {options.nsys}; name it with --nsys.")
    if options.no_counters:
        options.only = [name for name in options.only if name != "counters"]
    verdicts: Counter[str] = Counter()
    for name, result in overhead_parts.results(options, root, PLANS):
        verdicts.update(row.verdict for row in judge(name, result))
    print("targets:", ", ".join(f"{verdicts[verdict]} {verdict}" for verdict in VERDICTS))
    return not verdicts[MISSED] and not verdicts[FAILED]


if __name__ == "__main__":
    parser = parser_for(__doc__, nsys=True)
    overhead_parts.add_options(parser, PLANS)
    parser.add_argument("--launches", type=positive, default=250_000, help="in a run of `ends`")
    sys.exit(harness.run_bench(main, parser.parse_args()))
