"""PyTorch's, TensorFlow's and JAX's traces, whole and broken."""

import gzip
import json
import random

from trace_files import (
    COPY,
    DEVICE,
    KERNEL,
    MEMSET,
    PAGEABLE,
    PINNED,
    FileTest,
    chrome,
    dump,
    event,
    launches,
)


def call(name, start, duration=5, category="cuda_runtime", **args):
    return event(category, name, start, duration, **args)


def track(pid, name, tid=None):
    kind = {"name": "process_name"} if tid is None else {"name": "thread_name", "tid": tid}
    return {"ph": "M", "pid": pid, **kind, "args": {"name": name}}


class PyTorch(FileTest):
    def test_a_call_learns_what_it_asked_for_from_its_operation(self):
        shape = {"grid": [4, 2, 1], "block": [64, 1, 1], "registers_per_thread": 32}
        trace = self.read(
            chrome(
                [
                    event(
                        "kernel",
                        "void relax<float>(float*)",
                        30,
                        9,
                        stream=7,
                        correlation=81,
                        **shape,
                    ),
                    event(
                        "gpu_memcpy",
                        "Memcpy HtoD (Pageable -> Device)",
                        12,
                        2,
                        bytes=640,
                        correlation=80,
                    ),
                    event("gpu_memset", "Memset (Device)", 1, 1, bytes=8, correlation=3),
                    call("cudaLaunchKernel", 20, correlation=81),
                    call("cudaMemcpy", 10, correlation=80),
                    call("cudaMemsetAsync", 26, 1, correlation=82),
                    call("INVALID", 28, cbid=131, correlation=83),
                ]
            )
        )
        self.assert_rows(
            trace.ops,
            "kind bytes source target registers correlation",
            [
                (MEMSET, 8, 0, DEVICE, 0, 0),
                (COPY, 640, PAGEABLE, DEVICE, 0, 1),
                (KERNEL, 0, 0, 0, 32, 2),
            ],
        )
        self.assert_rows(
            trace.calls,
            "api kind amount kernel flags",
            [
                ("cudaMemcpy", "copy", 640, "", 1),
                ("cudaLaunchKernel", "launch", 8, "relax<float>(float*)", 0),
                ("cudaMemsetAsync", "memset", 0, "", 0),
                ("cudaStreamSynchronize", "wait", -1, "", 1),
            ],
        )

    def test_a_driver_call_inside_a_runtime_call_counts_once(self):
        trace = self.read(
            chrome(
                [
                    call("cudaGetDevice", 10, 0, correlation=1),
                    call("cudaLaunchKernel", 10, 20, correlation=2),
                    call("cuLibraryLoadData", 11, 9, "cuda_driver", correlation=3),
                    call("cuLaunchKernel", 22, 8, "cuda_driver", correlation=4),
                    call("cuMemAlloc_v2", 23, 1, "cuda_driver", tid=2, correlation=5),
                    call("cudaGetLastError", 30, 0, correlation=6),
                    event("kernel", "relax", 40, 1, correlation=4),
                ]
            )
        )
        self.assert_rows(
            trace.calls,
            "api kernel",
            [
                ("cudaGetDevice", ""),
                ("cudaLaunchKernel", "relax"),
                ("cuMemAlloc", ""),
                ("cudaGetLastError", ""),
            ],
        )
        self.assert_rows(trace.spans, "kind start", [("lazy", 11000)])

    def test_graphs(self):
        names = "cudaStreamBeginCapture cudaLaunchKernel cudaStreamEndCapture cudaGraphLaunch"
        calls = [call(name, 10 * n, correlation=n) for n, name in enumerate(names.split(), 1)]
        nodes = [event("kernel", "node", start, 1, correlation=4) for start in (50, 60)]
        trace = self.read(chrome(calls + nodes))
        self.assertEqual([row.kind for row in trace.calls], ["build"] * 3 + ["graph"])
        self.assert_rows(trace.ops, "in_graph correlation", [(1, 4), (1, 4)])

    def test_times_are_exact_to_the_nanosecond(self):
        line = '{"ph": "X", "cat": "kernel", "name": "k", "ts": %s, "dur": %s}'
        times = [("1712195495519689.047", "1.001"), ("1.712195495519699048e15", '"25e-4"')]
        trace = self.read(chrome(line % pair for pair in times))
        self.assertEqual(trace.facts["epoch_ns"], "1712195495519689047")
        self.assert_rows(trace.ops, "start end", [(0, 1001), (10001, 10004)])

    def test_the_set_up(self):
        gpu = {"id": 0, "name": "Some GPU", "computeMajor": 8, "computeMinor": 6, "numSms": 84}
        trace = self.read(
            chrome(
                launches(1),
                deviceProperties=[gpu],
                baseTimeNanoseconds=1727743122000000001,
                distributedInfo={"rank": 3},
                cuda_runtime_version=12040,
                username="private",
            )
        )
        expected = {"name": "Some GPU", "compute_capability": "86", "sms": "84", "env.RANK": "3"}
        expected |= {"runtime": "12.4", "epoch_ns": "1727743122000000001", "device_timing": "on"}
        self.assertEqual(trace.facts, trace.facts | expected)
        self.assertNotIn("private", json.dumps(trace.tables))

    def test_only_host_events_that_explain_a_gap_are_kept(self):
        events = [
            ("user_annotation", "ProfilerStep#4", "range"),
            (
                "user_annotation",
                "enumerate(DataLoader)#_MultiProcessingDataLoaderIter.__next__",
                "data",
            ),
            ("user_annotation", "compile_inner (dynamo_timed)", "compile"),
            ("python_function", "Python GC", "gc"),
            ("python_function", "<built-in function sleep>", "sleep"),
            ("overhead", "Lazy Function Loading", "lazy"),
            ("overhead", "Command Buffer Full", "full"),
            ("overhead", "Activity Buffer Request", "profiler"),
            ("Operator", "ProfilerStep#5", "range"),
            ("gpu_user_annotation", "ProfilerStep#4", None),
            ("python_function", "train.py(3): step", None),
            ("cpu_op", "aten::add", None),
        ]
        trace = self.read(chrome(event(row[0], row[1], n, 1) for n, row in enumerate(events)))
        self.assert_rows(trace.spans, "name kind", [row[1:] for row in events if row[2]])

    def test_the_oldest_kineto_and_rocm(self):
        trace = self.read(
            chrome(
                [
                    event("Kernel", "relax", 20, 3, tid="stream 7", pid=0, correlation=1),
                    call(
                        "hipExtModuleLaunchKernel", 10, category="Runtime", tid="189", correlation=1
                    ),
                    call("hipDeviceSynchronize", 16, category="Runtime", tid="189", correlation=2),
                ]
            )
        )
        self.assert_rows(trace.ops, "stream grid_x", [(7, -1)])
        self.assert_rows(trace.calls, "kind tid amount", [("launch", 189, -1), ("wait", 189, -1)])

    def test_operators_of_the_autograd_profiler_are_timings_and_no_kernels(self):
        lanes = ("CPU functions", "CUDA functions", "CUDA functions")
        trace = self.read(
            json.dumps([event(None, "add", 1, n, pid=p) for n, p in enumerate(lanes)])
        )
        self.assert_rows(trace.timings, "name values", [("add", [1000, 2000])])
        self.assertEqual(trace.ops, [])

    def test_merged_ranks_are_refused(self):
        events = [call("cudaLaunchKernel", 1, pid=pid, correlation=1) for pid in (100, 101)]
        self.assert_refused(chrome(events), "several processes")


class Xla(FileTest):
    def test_tracks_say_what_an_event_is_wherever_they_are_named(self):
        kernel = "regs:16 static_shared:8 dynamic_shared:4 grid:3,2,1 block:32,1,1"
        copy = "kind_src:pinned kind_dst:device size:64 dest:0 async:1"
        trace = self.read(
            chrome(
                [
                    event(None, "train", 1, 90, step_num="3"),
                    event(None, "cutlass_gemm", 10, 2, correlation_id="5"),
                    event(
                        None,
                        "cutlass_gemm",
                        20,
                        7,
                        pid=1,
                        tid=13,
                        correlation_id="5",
                        kernel_details=kernel,
                    ),
                    event(
                        None,
                        "MemcpyH2D",
                        30,
                        1,
                        pid=1,
                        tid=13,
                        correlation_id="6",
                        memcpy_details=copy,
                    ),
                    event(None, "dot", 20, 7, pid=1, tid=99, correlation_id="5", step_num="3"),
                    track(1, "/device:GPU:0"),
                    track(1, "Stream #13(Compute,MemcpyH2D)", 13),
                    track(1, "XLA Ops", 99),
                    {},
                ]
            )
        )
        self.assert_rows(
            trace.ops,
            "kind name bytes source shared_bytes stream",
            [
                (KERNEL, "cutlass_gemm", 0, 0, 12, 13),
                (COPY, "", 64, PINNED, 0, 13),
            ],
        )
        self.assert_rows(trace.calls, "kind kernel amount", [("launch", "cutlass_gemm", 6)])
        self.assert_rows(trace.spans, "kind name", [("range", "train")])
        self.assertNotIn("limit.skipped", trace.facts)

    def test_a_stream_that_lost_its_name_is_still_read(self):
        events = [
            track(1, "/device:GPU:0"),
            event(None, "k", 5, 4, pid=1, tid=13, correlation_id="1"),
        ]
        self.assert_rows(self.read(chrome(events)).ops, "name stream", [("k", 13)])

    def test_tensorflow_1_counts_each_stream_once(self):
        names = {1: "/device:GPU:0/stream:all Compute", 2: "/device:GPU:0/stream:23 Compute"}
        events = [track(pid, name) for pid, name in names.items()]
        events += [event("Op", "Conv2D", 5, 4, pid=pid) for pid in names]
        self.assert_rows(self.read(chrome(events)).ops, "name stream", [("Conv2D", 23)])


class Damage(FileTest):
    def test_invalid_events_are_skipped_and_counted(self):
        start = '{"ph": "X", "cat": "kernel", "ts": 1, '
        for broken in (
            '{"ph": "X", "cat": "cpu_op", "name": "say "hi"", "ts": 1, "dur": 1}',
            '{"ph": "X", "cat": "cpu_op", "name": "C:\\Users", "ts": 1, "dur": 1}',
            start + '"name": "a 5" disk {", "dur": 1, "args": {"a": [{"b": 1}, {"c": 2}]}}',
            start + '"dur": 1, "args": {"bandwidth": inf}}',
            start + '"dur": 1, "args": {}',
            start + '"dur": 1, "name": "open',
            start + '"dur": -1}',
            start + '"dur": 1e300}',
            "7",
        ):
            with self.subTest(broken):
                good = list(launches(4))
                events = [*good[:3], broken, *good[3:6], broken, broken, *good[6:]]
                trace = self.read(chrome(events, cuda_runtime_version=12040))
                self.assertEqual((len(trace.ops), len(trace.calls)), (4, 4))
                self.assertIn("Skipped 3 ", trace.facts["limit.skipped"])
                self.assertEqual(trace.facts["runtime"], "12.4")
                self.assertNotIn("limit.cut", trace.facts)

    def test_an_invalid_member_does_not_hide_the_events(self):
        text = '{"traceName": "a "b" c", "INFO": [nan, "x"y"], ' + chrome(launches(2))[1:]
        self.assertEqual(len(self.read(text).ops), 2)

    def test_names_become_valid_text_of_bounded_length(self):
        text = chrome([event("kernel", "a@b", 1, 1), event("kernel", "k" * 10**6, 2, 1)])
        trace = self.read(text.encode().replace(b"@", b"\xff"))
        self.assert_rows(trace.ops, "name", [("a\ufffdb",), ("k" * 65536,)])

    def test_a_cut_file_is_read_as_far_as_it_goes(self):
        text = chrome(launches(3000))
        for size in range(600_000, 600_450, 50):
            trace = self.read(text[:size])
            whole = [line for line in text[:size].splitlines() if line.rstrip(",").endswith("}}")]
            self.assertEqual(len(trace.ops), sum('"kernel"' in line for line in whole))
            self.assertIn("limit.cut", trace.facts)
        trace = self.read(gzip.compress(text.encode())[:-9000])
        self.assertTrue(0 < len(trace.ops) < 3000 and "limit.cut" in trace.facts)
        self.assert_refused(text[:60], "is cut")

    def test_layout_and_encoding_change_nothing(self):
        text = chrome(launches(1500))
        clean = self.read(text).tables
        for saved in (
            json.dumps(json.loads(text), indent="\t", sort_keys=True).replace("\n", "\r\n"),
            json.dumps(json.loads(text)["traceEvents"], separators=(",", ":")),
            "$ cat trace.json\n[1] 4242\n" + text,
            text.encode("utf-16"),
            gzip.compress(text.encode()),
        ):
            self.assertEqual(self.read(saved).tables, clean)

    def test_a_second_document_is_mentioned(self):
        self.assertIn("limit.more", self.read(chrome(launches(1)) * 2).facts)

    def test_refusals(self):
        self.assert_refused(chrome([event("cpu_op", "aten::add", 1, 1)]), "holds no GPU work")
        self.assert_refused(chrome(['{"args": ' + "[" * 10**5]), "more than 64 deep")
        self.assert_refused(chrome([event("kernel", "k" * (33 << 20), 1, 1)]), "over 32 MiB")

    def test_random_damage_never_crashes(self):
        text, chance = chrome(launches(5)).encode(), random.Random(1)
        for _ in range(100):
            damaged = bytearray(text)
            for _ in range(6):
                damaged[chance.randrange(len(damaged))] = chance.choice(b'{}[]",:\\\0-e9')
            result = dump(self.write(damaged))
            self.assertIn(result.returncode, (0, 2), result.stderr)
