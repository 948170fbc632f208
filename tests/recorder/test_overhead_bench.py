"""The overhead benchmarks in miniature, against the doubles. No speed is checked."""

import json
import os
import re
import sys
import unittest
from pathlib import Path

from harness import DOUBLES, GPUWHY, RecorderTest, execute

ROOT = Path(__file__).resolve().parents[2]
NSYS = ("--nsys", ROOT / "tests/bench/stand_in_nsys.py")
ARMS = {"bare", "control", "outside", "calls", "kernels", "complete", "nsys"}
C_WORKLOADS = ("empty", "wait", "10us", "100us", "graph", "threads")
TORCH_PYTHON = os.environ.get("GPUWHY_TORCH_PYTHON")


class OverheadBench(RecorderTest):
    def bench(self, name, *arguments, **env):
        """Returns the raw figures."""
        raw = self.scratch / "raw.json"
        miniature = ["--rounds", "2", "--graph-nodes", "8", "--budget", "9000", "--timeout", "100"]
        command = [sys.executable, "-B", ROOT / "bench" / name, "--gpuwhy", GPUWHY, "--json", raw]
        result = execute([*command, *miniature, *arguments], {"DOUBLE_WORK_NS": 0, **env})
        self.assertEqual(result.stderr, "")
        self.output, self.status = result.stdout, result.returncode
        return json.loads(raw.read_text())

    def assert_rounds(self, part, series, arms):
        self.assertEqual([set(each) for each in part["series"][series]], [arms] * 2)

    def test_every_part_is_measured_though_the_first_two_fail(self):
        parts = self.bench("overhead.py", *NSYS, "--python", "false", "--launches", "3000")
        self.assertEqual(self.status, 1)
        self.assertEqual(
            [name for name in parts if parts[name]["faults"]], ["training", "decoding"]
        )
        verdicts = re.findall(r"^  > (\w+)", self.output, re.MULTILINE)
        self.assertEqual((len(verdicts), verdicts.count("FAILED")), (29, 6))
        for name in C_WORKLOADS:
            self.assert_rounds(parts[name], "unit", ARMS)
        # Three turns, each with its lead-in.
        self.assertEqual(parts["graph"]["series"]["complete"][0]["kernels"], 3 * (2000 + 8000))
        ends = parts["ends"]
        self.assert_rounds(ends, "exit", {"bare", "control", "kernels", "nsys", "nsys+stats"})
        self.assertEqual((ends["series"]["bytes"][0]["nsys"], ends["notes"]), (64, []))
        self.assert_rounds(parts["counters"], "unit", {"bare", "counters"})
        readings = parts["memory"]["series"]["memory"]
        self.assertEqual([each["launches"] for each in readings], [20_000, 40_000])

    def test_a_failed_peer_costs_only_its_own_figures(self):
        part = self.bench("overhead.py", "--only", "100us", "--nsys", "false")["100us"]
        self.assertEqual(list(part["faults"]), ["nsys"])
        self.assert_rounds(part, "unit", ARMS - {"nsys"})

    def test_a_recorder_that_loses_kernels_is_not_believed(self):
        for loss in ("DOUBLE_CUPTI_DROPS", "DOUBLE_CUPTI_ERROR", "DOUBLE_CUPTI_TAKEN"):
            part = self.bench("overhead.py", "--only", "100us", *NSYS, **{loss: 1})["100us"]
            self.assertEqual(sorted(part["faults"]), ["complete", "kernels"], loss)
            self.assertRegex(self.output, "> FAILED +kernels")

    def test_refused_counters_are_not_taken_for_free_ones(self):
        self.bench("overhead.py", "--only", "counters", DOUBLE_COUNTERS_ERROR=35)
        self.assertRegex(self.output, "counters were not read.*\n  > FAILED")

    def test_switches_turn_the_records_on_and_off(self):
        series = self.bench("overhead_switches.py", "--only", "graph")["graph"]["series"]
        self.assertEqual(self.status, 0, self.output)
        for states, kernels in (
            (("no CUPTI", "never enabled", "disabled", "finalized"), 0),
            (("enabled", "attached again"), 10_000),
        ):
            for state in states:
                self.assertEqual([each["kernels"] for each in series[state]], [kernels] * 2, state)

    def test_what_needs_no_gpu(self):
        parts = self.bench("overhead_host.py", "--only", "wrapper", "memory")
        self.assertEqual(self.status, 0, self.output)
        self.assert_rounds(parts["wrapper"], "unit", {"bare", "control", "calls"})

    @unittest.skipUnless(TORCH_PYTHON, "GPUWHY_TORCH_PYTHON names a Python with PyTorch")
    def test_pytorch_workloads_on_the_cpu(self):
        on_cpu = (
            "--only",
            "decoding",
            "training",
            "--python",
            TORCH_PYTHON,
            "--torch-device",
            "cpu",
        )
        env = {"OMP_NUM_THREADS": 1, "GPUWHY_CUPTI": DOUBLES / "libcupti.so.13"}
        for part in self.bench("overhead.py", *NSYS, *on_cpu, **env).values():
            self.assert_rounds(part, "unit", ARMS | {"torch.profiler"})
            self.assertEqual(set(part["faults"].values()), {"gpuwhy saw 0 kernels, not some"})
        self.bench("overhead_switches.py", *on_cpu, **env)
        self.assertEqual(self.status, 0, self.output)
