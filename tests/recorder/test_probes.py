"""What gpuwhy reads from outside the program."""

import sys
import time
from pathlib import Path

from harness import DOUBLES, RecorderTest, eventually, execute, script
from recording import Recording

INSUFFICIENT_PRIVILEGES = 35
TIMER, PEER = 2, 4  # ThreadState


def has(metric):
    return lambda recording: recording.values(metric)


def has_counters(recording):
    return recording.counters


class Gpus(RecorderTest):
    def test_readings(self):
        others = {"DOUBLE_OTHER_PROCESSES": 2}
        recording = self.record_until(has("gpu-processes"), env=others, depth="outside")
        expected = {
            "sm-mhz": {1500},
            "memory-mhz": {2600},
            "clock-reasons": {0},
            "milliwatts": {310_000},
            "celsius": {61},
            "pstate": {2},
            "gpu-percent": {97},
            "gpu-processes": {3},
        }
        self.assertEqual({metric: recording.values(metric) for metric in expected}, expected)
        self.assertEqual(recording.facts_of("device")["power_limit_mw"], "700000")

    def test_missing_fields_are_absent_and_not_zero(self):
        recording = self.record_until(has("sm-mhz"), env={"DOUBLE_NVML_SPARSE": 1})
        self.assertEqual(recording.values("milliwatts"), {250_000})
        for metric in ("clock-reasons", "celsius", "pstate", "gpu-percent", "gpu-processes"):
            self.assertEqual(recording.values(metric), set(), metric)
        self.assertNotIn("max_sm_mhz", recording.facts_of("device"))

    def test_readings_belong_to_the_gpu_that_ran_the_kernels(self):
        def has_both(recording):
            return recording.kernels and 1501 in recording.values("sm-mhz")

        recording = self.record_until(has_both, "init device:1 steps:2", {"DOUBLE_GPUS": 2})
        self.assertEqual(recording.values("sm-mhz", recording.kernels[0].queue.device), {1501})

    def test_mig_instance_has_the_readings_of_its_gpu_and_its_own_processes(self):
        def values(recording, metric):
            return recording.kernels and recording.values(metric, recording.kernels[0].queue.device)

        env = {"DOUBLE_GPUS": 2, "DOUBLE_NVML_MIG": 1, "DOUBLE_OTHER_PROCESSES": 5}
        recording = self.record_until(
            lambda recording: values(recording, "gpu-processes"), "init device:1 steps:2", env
        )
        self.assertEqual(values(recording, "sm-mhz"), {1501})
        self.assertEqual(values(recording, "gpu-processes"), {1})


class UnknownValues(RecorderTest):
    def test_unknown_performance_state_is_no_reading(self):
        recording = self.record_until(has("sm-mhz"), env={"DOUBLE_PSTATE": 32})
        self.assertEqual(recording.values("pstate"), set())

    def test_host_memory_mapped_by_a_gpu_belongs_to_that_gpu(self):
        recording = self.record(script("init managed:4096 wait"), {"DOUBLE_REMOTE_MAPS": 1})
        self.assertIn("remote-map", [op.work.kind for op in recording.ops])
        self.assertNotIn("dropped_records", recording.facts_of("process"))


class Counters(RecorderTest):
    def test_granted(self):
        recording = self.record_until(has_counters, counters=True)
        self.assertEqual(
            {(c.clock_khz, c.instructions, c.dram_bytes, c.pcie_bytes) for c in recording.counters},
            {(1_980_000, 5000, 70, -1)},
        )
        run = recording.facts_of("run")
        self.assertGreater(recording.counters[0].start, int(run["started_ns"]))
        self.assertLess(recording.counters[0].start, int(run["ended_ns"]))

    def test_refused(self):
        refuse = {"DOUBLE_COUNTERS_ERROR": INSUFFICIENT_PRIVILEGES}
        recording = self.record(script("init steps:3"), refuse, counters=True)
        self.assertEqual((recording.counters, len(recording.kernels)), ([], 3))
        self.assertIn("INSUFFICIENT_PRIVILEGES", recording.facts_of("device")["counters_refused"])

    def test_not_asked_for(self):
        self.assertEqual(self.record_until(has("sm-mhz")).counters, [])

    def test_left_to_a_profiler_around_gpuwhy(self):
        around = {"NSYS_PROFILING_SESSION_ID": 1}
        self.assertEqual(self.record_until(has("sm-mhz"), env=around, counters=True).counters, [])

    def test_overflow_is_reported(self):
        recording = self.record_until(has_counters, env={"DOUBLE_COUNTERS_LOST": 1}, counters=True)
        self.assertIn(recording.limits["counters"], self.report()["limits"])

    def test_overflow_that_fails_the_decoding_is_reported(self):
        def has_limit(recording):
            return "counters" in recording.limits

        recording = self.record_until(has_limit, env={"DOUBLE_COUNTERS_LOST": 2}, counters=True)
        self.assertIn(recording.limits["counters"], self.report()["limits"])

    def test_cupti_12_6_times_kernels_and_samples_counters(self):
        cuda_12 = {"DOUBLE_DRIVER_VERSION": 12060, "LD_LIBRARY_PATH": f"{DOUBLES}/cuda12:{DOUBLES}"}

        def is_decided(recording):
            return recording.counters or "counters_refused" in recording.text

        recording = self.record_until(is_decided, env=cuda_12, counters=True)
        self.assertEqual(recording.facts_of("process")["library.libcupti.so"], "24")
        self.assertEqual(len(recording.kernels), 3)
        self.assertTrue(recording.counters)

    def test_only_the_used_gpu_is_taken(self):
        words, two = "init device:1 steps:2", {"DOUBLE_GPUS": 2}
        recording = self.record_until(has_counters, words, two, counters=True)
        self.assertEqual({sample.device.uuid[-2:] for sample in recording.counters}, {"01"})


class Host(RecorderTest):
    def test_totals_and_libraries_from_outside(self):
        def has_all(recording):
            return recording.values("sleeps") and "library.libcuda.so" in recording.text

        recording = self.record_until(has_all, depth="outside")
        self.assertEqual([process.pid for process in recording.processes], [self.pid])
        self.assertTrue(recording.values("cpu-time"))
        self.assertGreater(max(recording.values("minor-faults")), 0)

    def skip_without_system_calls(self):
        scope = Path("/proc/sys/kernel/yama/ptrace_scope")
        if not Path("/proc/self/syscall").exists() or (
            scope.exists() and int(scope.read_text()) > 1
        ):
            self.skipTest("a child's system call cannot be read")

    def test_what_a_thread_sleeps_in(self):
        self.skip_without_system_calls()
        self.record_until(lambda recording: PEER in recording.values("thread-state"))
        sleeper = [sys.executable, "-uc", "import time; print('paused 0'); time.sleep(999)"]
        self.paused_pid(self.start(self.command(sleeper, "outside")))
        self.recorded(lambda recording: TIMER in recording.values("thread-state"))

    def test_uninterruptible_wait_for_a_child_is_not_storage(self):
        self.skip_without_system_calls()
        process = self.start(self.command(script("init steps:1 pause vfork-pause")))
        self.paused_pid(process)
        self.resume(process)
        stat = Path(f"/proc/{self.paused_pid(process)}/stat")
        eventually(lambda: ") D " in stat.read_text())
        since = time.monotonic_ns()

        def states():
            readings = Recording(self.folder).readings
            return {r.value for r in readings if r.metric == "thread-state" and r.time > since}

        self.assertEqual(eventually(states), {PEER})
        self.finish(process)

    def test_running_code_is_named(self):
        if execute(script("perf-events")).returncode != 0:
            self.skipTest("perf events are not permitted")
        stop = self.scratch / "stop"
        process = self.start(self.command(script(f"init steps:1 pause spin:{stop}")))
        self.paused_pid(process)
        self.resume(process)
        self.recorded(
            lambda recording: (
                ("spin_until_file", "by-address")
                in {(sample.function, sample.library) for sample in recording.samples}
            )
        )
        stop.touch()
        self.finish(process)
