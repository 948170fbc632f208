"""Many threads in the injected library. With GPUWHY_SANITIZE_THREADS a race fails these."""

from collections import Counter

from harness import BUILD, ROUTES, RecorderTest, script

QUICK = {"DOUBLE_WORK_NS": 1000}
SHARED_KERNELS = 200


class Threads(RecorderTest):
    def test_64_launching_threads(self):
        recording = self.record_unchanged(script("init threads:64 copy"), QUICK)
        self.assertEqual(self.bare.returncode, 0, self.bare.stderr)
        for owners in (
            [call.thread.tid for call in recording.launches],
            [op.queue.stream for op in recording.kernels],
        ):
            self.assertEqual(list(Counter(owners).values()), [500] * 64)

    def test_threads_that_look_up_the_same_kernels(self):
        expected = {f"shared{number}": 8 for number in range(SHARED_KERNELS)}
        for program in ROUTES:
            with self.subTest(program.name):
                recording = self.record(script("init sharing-threads:8", program), QUICK)
                launched = Counter(call.request.kernel for call in recording.launches)
                ranges = Counter(span.name for span in recording.spans if span.kind == "range")
                self.assertEqual((launched, ranges), (expected, expected))
                self.assertEqual(len(recording.functions), SHARED_KERNELS)

    def test_capture_children_and_a_profiler_beside_launching_threads(self):
        words = "init background:8 graph:3 vfork:true push:range pop profile join"
        recording = self.record(script(words), QUICK)
        self.assertEqual(len(recording.launches), 8 * 500)
        self.assertEqual(recording.facts_of("process")["device_timing"], "yielded")

    def test_no_launch_overlaps_a_switch_of_timing(self):
        recording = self.record(script("init dense-threads:8"), {"DOUBLE_WORK_NS": 1})
        timed = [call for call in recording.launches if not call.request.untimed]
        self.assertLess(len(timed), len(recording.launches))
        self.assertEqual(len(recording.kernels), len(timed))

    def test_exit_while_threads_launch(self):
        # The script leaves its threads unjoined on purpose.
        env = {"TSAN_OPTIONS": "report_thread_leaks=0"}
        for how in ("exit", "_exit"):
            with self.subTest(how):
                recording = self.record(script(f"init steps:1 background:8 end:{how}"), env, 7)
                self.assertGreaterEqual(len(recording.kernels), 1)

    def test_experiments_beside_launching_threads(self):
        notes = self.scratch / "notes"
        notes.touch()
        for change in ("serialise", "wait_each", "prefetch", "cache_allocations", "keep_warm"):
            with self.subTest(change):
                env = {"GPUWHY_INTERVENTION": change, "GPUWHY_NOTES": notes, **QUICK}
                words = script("init background:4 managed:64 copy join")
                words.insert(1, f"preload:{BUILD}/libgpuwhy-intervene.so")
                recording = self.record(words, env, depth="calls")
                self.assertEqual((len(recording.launches), notes.read_text()), (4 * 500 + 1, ""))
