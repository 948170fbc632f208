"""Each planted cause is named, and nothing is found where nothing was planted."""

from replay import DEMO, RECORDINGS, ReplayTest, causes, explain, planted, recording

# Recording: cause, the kernel that it is about, and the account that holds most of the loss.
SHIFTS = {
    "h200/data-path-shift": ("kernel/data-path", "relax", "kernels"),
    "h200/stalls": ("kernel/stalls", "histogram", "kernels"),
    "h200/cold-cache": ("kernel/cold-cache", "walk_table", "kernels"),
    "h200/host-access": ("memory/host-access", "score_items", "kernels"),
    "h200/sleep-5ms": ("host/sleep", None, "host_asleep"),
    "h100/launch-shape": ("kernel/launch-shape", "transform", "kernels"),
    "h100/triton-launch-shape": ("kernel/launch-shape", "relax", "kernels"),
    "h100/occupancy": ("kernel/occupancy", "stencil", "kernels"),
    "h100/selection": ("kernel/selection", None, "kernels"),
    "h100/pageable-copy": ("memory/pageable-copy", None, "copies"),
    "h100/cupy-pageable-copy": ("memory/pageable-copy", None, "copies"),
    "h100/copy-volume": ("memory/copy-volume", None, "copies"),
    "h100/stream-overlap": ("sharing/stream-overlap", None, "kernels"),
    "h100/other-process": ("sharing/other-process", None, None),
    "h100/queue-aliasing": ("sharing/queue-aliasing", None, "kernels"),
    "h100/allocation": ("driver/allocation", None, "allocation_calls"),
    "h100/synchronization": ("driver/synchronization", None, None),
    "h100/slow-call": ("driver/slow-call", None, "other_calls"),
    "h100/graph-fallback": ("driver/graph-fallback", None, None),
    "h100/compute": ("host/compute", None, "host_on_cpu"),
    "h100/sleep-5ms": ("host/sleep", None, "host_asleep"),
    "h100/torch-data-loading": ("host/sleep", None, "host_asleep"),
    "h100/jax-sleep": ("host/sleep", None, "host_asleep"),
    "h100/io-wait": ("host/io-wait", None, "host_io"),
    "h100/wake-up": ("host/wake-up", None, None),
}
CONSTANTS = {
    "h100/debug-build": "kernel/debug-build",
    "h100/ptx-jit": "driver/ptx-jit",
    "h100/synchronization-constant": "driver/synchronization",
    "h200/host-access-constant": "memory/host-access",
}
# Recording: cause, and the period that was planted.
INTERRUPTIONS = {
    "h100/torch-gc-pause": ("host/gc-pause", 17),
    "h100/lazy-loading": ("driver/lazy-loading", 13),
    "h100/torch-autotuning": ("driver/autotuning", None),
    "h100/torch-recompilation": ("driver/recompilation", None),
    "h100/cpu-contention": ("host/cpu-contention", None),
}
PAIRS = {
    "h100/compute+copy-volume": {"host/compute", "memory/copy-volume"},
    "h100/pageable-copy+launch-shape": {"memory/pageable-copy", "kernel/launch-shape"},
    "h100/slow-call+occupancy": {"driver/slow-call", "kernel/occupancy"},
    "h100/straggler": {"host/compute", "sharing/straggler"},
    "h200/slow-call+occupancy": {"driver/slow-call", "kernel/occupancy"},
    "h200/sleep+data-path": {"host/sleep", "kernel/data-path"},
    "h200/allocation+stalls": {"driver/allocation", "kernel/stalls"},
}


class Planted(ReplayTest):
    def test_shifts(self):
        for name, (cause, kernel, account) in SHIFTS.items():
            with self.subTest(name):
                report = explain(recording(name))
                finding = self.assert_first(report, cause, "shift", "observed")
                self.assertEqual((report["verdict"], set(causes(report))), ("varies", {cause}))
                self.assert_at(report, finding, planted(report, "--onset"))
                self.assertEqual(finding["subject"]["kind"], "kernel" if kernel else "step")
                self.assertEqual(finding["subject"]["name"], kernel or "step")
                if account:
                    self.assertGreater(finding["ledger"][account], finding["lost_ns"] / 2)

    def test_warm_up(self):
        report = explain(DEMO)
        finding = self.assert_first(report, "kernel/data-path", "warmup", "observed")
        self.assert_at(report, finding, planted(report, "--onset"), within=5)
        self.assertEqual(finding["subject"]["name"], "relax")
        self.assertLessEqual({"clock/thermal", "clock/power-cap"}, set(finding["ruled_out"]))

    def test_power_cap(self):
        for name in ("h100/torch-power-cap", "h200/torch-power-cap"):
            with self.subTest(name):
                report = explain(recording(name))
                finding = self.assert_first(report, "clock/power-cap", "shift", "observed")
                # The clock falls some tens of milliseconds after the power rises.
                self.assert_at(report, finding, planted(report, "--onset") + 12, within=15)
                self.assertIn("clock/thermal", finding["ruled_out"])

    def test_constant_costs(self):
        for name, cause in CONSTANTS.items():
            with self.subTest(name):
                report = explain(recording(name))
                finding = self.assert_first(report, cause, "constant", "observed")
                self.assertEqual((report["verdict"], causes(report)), ("steady", [cause]))
                self.assertIsNone(finding["at"])

    def test_interruptions(self):
        for name, (cause, period) in INTERRUPTIONS.items():
            with self.subTest(name):
                report = explain(recording(name))
                finding = self.assert_first(report, cause, "periodic" if period else None)
                self.assertEqual(set(causes(report)), {cause})
                if period:
                    self.assertEqual(finding["period"], period)

    def test_full_queue_slows_the_launches_and_not_the_steps(self):
        report = explain(recording("h100/queue-full"))
        finding = self.assert_first(report, "driver/queue-full", "shift", "observed")
        self.assert_at(report, finding, planted(report, "--onset"), within=10)
        self.assertEqual(report["verdict"], "steady")

    def test_two_causes_share_the_blame(self):
        for name, expected in PAIRS.items():
            with self.subTest(name):
                self.assertEqual(set(causes(explain(recording(name)))), expected)

    def test_two_causes_keep_their_own_onsets(self):
        report = explain(recording("h100/compute+copy-volume"))
        found = {finding["cause"]: finding for finding in report["findings"]}
        self.assert_at(report, found["host/compute"], planted(report, "--onset"))
        self.assert_at(report, found["memory/copy-volume"], planted(report, "--second-onset"))

    def test_straggler_and_its_victim_are_different_processes(self):
        findings = explain(recording("h100/straggler"))["findings"]
        self.assertEqual(len({finding["subject"]["pid"] for finding in findings}), 2)

    def test_pauses_are_not_blamed_on_clocks_that_held(self):
        for name in ("h100/sleep-5ms", "h200/sleep-5ms"):
            with self.subTest(name):
                (finding,) = explain(recording(name))["findings"]
                self.assertIn("clock/idle-ramp", finding["ruled_out"])
                self.assertAlmostEqual(finding["slow_ns"] - finding["fast_ns"], 5e6, delta=2e5)

    def test_twins_are_steady(self):
        twins = sorted(RECORDINGS.glob("*/*.twin.gpuwhy"))
        self.assertGreater(len(twins), 30)
        for path in twins:
            with self.subTest(path.relative_to(RECORDINGS)):
                report = explain(path)
                self.assertEqual((report["verdict"], causes(report)), ("steady", []))
                # Some twins run the loop's body beforehand, to load or tune its kernels.
                self.assertIn(report["series"][0]["count"] - planted(report, "--steps"), range(10))
