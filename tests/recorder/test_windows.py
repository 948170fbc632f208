"""At a high rate of launches, GPU work is timed in windows, and every call says whether it was."""

from collections import Counter
from itertools import groupby

from harness import DOUBLES, GPUWHY, RecorderTest, execute, script
from recording import Recording

OPENING = 50_000
QUICK = {"DOUBLE_WORK_NS": 1}
# 100,000 launches, at under 200,000 a second.
DENSE = "init dense:1000"
TOLD = "they were timed in windows"


def stretches(recording):
    """(untimed, launches) of each stretch between switches."""
    launches = sorted(recording.launches, key=lambda call: call.start)
    return [(key, len(list(run))) for key, run in groupby(c.request.untimed for c in launches)]


class Windows(RecorderTest):
    def assert_paired(self, recording):
        timed = Counter(c.request.kernel for c in recording.launches if not c.request.untimed)
        ran = Counter(op.work.name for op in recording.kernels if not op.work.in_graph)
        self.assertEqual(ran, timed)

    def assert_complete(self, recording):
        self.assertFalse([request for request in recording.requests if request.untimed])
        self.assertNotIn(TOLD, " ".join(self.report()["limits"]))

    def record_with(self, flags, words):
        command = self.command(script(words))
        self.assertEqual(execute([*command[:2], *flags, *command[2:]], QUICK).returncode, 0)
        return Recording(self.folder)

    def test_timing_pauses_after_the_opening_and_comes_back(self):
        recording = self.record(script("init dense:2500"), QUICK)
        (untimed, opening), *later = stretches(recording)
        self.assertFalse(untimed)
        self.assertGreaterEqual(opening, OPENING)
        self.assertGreaterEqual(len(later), 2)
        self.assert_paired(recording)
        self.assertEqual(self.report()["totals"]["kernels"], 250_000)
        self.assert_told(self.result.stderr, TOLD, "--complete")
        exported = execute([GPUWHY, "export", "-o", "-", "--format", "csv", self.folder])
        self.assert_told(exported.stderr, TOLD)

    def test_graphs_are_counted_and_not_timed_in_a_pause(self):
        recording = self.record(script(DENSE + " graph:500 wait"), QUICK)
        graphs = [c.request for c in recording.calls if c.request.kind == "graph-launch"]
        self.assertEqual({request.amount for request in graphs}, {3})
        timed = sum(not request.untimed for request in graphs)
        self.assertEqual(sum(op.work.in_graph for op in recording.kernels), 3 * timed)
        self.assertEqual(self.report()["totals"]["kernels"], 101_500)

    def test_a_pause_spoils_no_time_of_a_graph(self):
        recording = self.record(script("init dense-graphs:1000"), QUICK)
        self.assertGreater(len(stretches(recording)), 1)
        self.assertLess(max(op.end - op.start for op in recording.kernels), 1000)

    def test_a_new_kernel_is_timed(self):
        recording = self.record(script(DENSE + " kernel:once launch:1 wait"), QUICK)
        self.assertGreater(len(stretches(recording)), 1)
        self.assertIn("once", {op.work.name for op in recording.kernels})

    def test_options_that_keep_it_complete(self):
        for flags in (["--complete"], ["--duration", "1h"]):
            with self.subTest(flags):
                self.assert_complete(self.record_with(flags, DENSE))

    def test_programs_that_are_always_timed(self):
        for reason, words, env in (
            ("a rank", DENSE, {"RANK": 0, "WORLD_SIZE": 2}),
            ("two GPUs", "init steps:1 device:1 dense:1000", {"DOUBLE_GPUS": 2}),
            ("a conditional graph", "init graph:1 dense:1000", {"DOUBLE_NODE_TYPE": 13}),
            ("CUPTI 12", DENSE, {"GPUWHY_CUPTI": DOUBLES / "cuda12/libcupti.so.12"}),
        ):
            with self.subTest(reason):
                variables = [f"{name}={value}" for name, value in env.items()]
                recording = self.record(["env", *variables, *script(words)], QUICK)
                self.assertGreaterEqual(len(recording.kernels), 100_000)
                self.assert_complete(recording)
