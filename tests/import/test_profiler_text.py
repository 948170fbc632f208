"""What nsys stats and nvprof print. The files are written here, in their layouts."""

import unittest

import text_files as files
from text_files import assert_same_however_saved, facts, ops, read, refusal, totals

LAUNCH, WAIT = 0, 4


def ruled(*rows):
    """A table as nsys aligns it. Cells are parted by semicolons here."""
    cells = [row.split(";") for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells)]
    cells.insert(1, ["-" * width for width in widths])
    return "".join(" " + "  ".join(map(str.rjust, row, widths)) + "\n" for row in cells) + "\n"


TIMES = "Time (%);Total Time (ns);{};Min (ns);Max (ns);{}"
NSYS_KERNELS = ruled(TIMES.format("Instances", "Name"), "100.0;2,500,000;1,000;2,100;3,900;f(int)")
NSYS_SUMMARY = (
    ruled(TIMES.format("Num Calls", "Name"), "99.0;7,000,000;3;1,000;5,000;poll")
    + ruled(TIMES.format("Num Calls", "Name"), "99.0;9,000;1,000;4;50;cudaLaunchKernel")
    + ruled(TIMES.format("Instances", "Range"), "99.0;8,000;2;4,000;4,000;step")
    + NSYS_KERNELS
    + ruled(
        TIMES.format("Count", "Operation"), "9.0;800;4;9;500;[CUDA memcpy Unified Host-to-Device]"
    )
    + ruled(
        "Total (MB);Count;Min (MB);Operation",
        "1,024.500;4;0.004;[CUDA memcpy Unified Host-to-Device]",
    )
)
NSYS_TRACE = [
    "Start (ns);Duration (ns);CorrId;GrdX;GrdY;GrdZ;BlkX;BlkY;BlkZ;Bytes (MB);SrcMemKd;DstMemKd;"
    "Device;Ctx;Strm;Name",
    "1000000;1500;5;;;;;;;0.250;Pageable;Device;Card X (0);1;7;[CUDA memcpy Host-to-Device]",
    "1004000;2500;6;8;2;1;64;1;1;;;;Card X (0);1;9;void f<int>(int)",
]
NVPROF_SUMMARY = """\
==41== NVPROF is profiling process 41, command: ./app
==41== Profiling application: ./app --token hunter2
==41== Profiling result:
            Type  Time(%)      Time     Calls       Avg       Min       Max  Name
 GPU activities:   90.00%  1.50000s      1000  1.5000ms  900.00us  2.0000ms  ns::f(int, float*)
                   10.00%  4.0000us         2  2.0000us     800ns  3.2000us  [CUDA memcpy DtoH]
      API calls:   99.00%  1.60000s      1000  1.6000ms  1.0000ms  3.0000ms  cudaDeviceSynchronize

==41== Unified Memory profiling result:
Device "Card X (0)"
   Count  Avg Size  Min Size  Max Size  Total Size  Total Time  Name
      16  128.00KB  4.0000KB  1.0000MB  2.000000MB  300.0000us  Host To Device
       5         -         -         -           -  2.500000ms  Gpu page fault groups
Total CPU Page faults: 12
"""
NVPROF_TRACE = """\
==41== Profiling result:
   Start  Duration  Grid Size  Block Size  Regs*      Size      Device  Stream  Unified Memory  Name
1.20000s         -          -           -      -         -           -       -       PC 0x4000  [Unified Memory CPU page faults]
1.20010s  40.000us    (8 2 1)    (64 1 1)     24         -  Card X (0)       7               -  f(int, float*) [113]
1.20011s  9.0000us          -           -      -         -  Card X (0)       -              18  [Unified Memory GPU page faults]
1.20012s  2.0000us          -           -      -         -  Card X (0)       -     64.000000KB  [Unified Memory Memcpy HtoD]
"""  # noqa: E501


def pick(row, names):
    return [row[name] for name in names.split()]


class Nsys(unittest.TestCase):
    def test_summaries(self):
        trace = read(NSYS_SUMMARY)
        (kernel,) = totals(trace, files.KERNEL)
        self.assertEqual(
            pick(kernel, "name count time least most"), ["f(int)", 1000, 2500000, 2100, 3900]
        )
        (moved,) = totals(trace, files.MIGRATION)
        self.assertEqual(
            pick(moved, "count time bytes source"), [4, 800, 1024500000, files.MANAGED]
        )
        self.assertEqual(
            [pick(r, "api kind") for r in trace["requests"]], [["cudaLaunchKernel", LAUNCH]]
        )
        self.assertEqual((len(trace["totals"]), len(trace["processes"])), (3, 1))

    def test_columns_in_any_order(self):
        turned = [";".join(row.split(";")[::-1]) for row in NSYS_TRACE]
        self.assertEqual(read("\n".join(turned) + "\n"), read("\n".join(NSYS_TRACE) + "\n"))

    def test_old_headings(self):
        header = "Time(%);Total Time;{};Average;Name"
        trace = read(
            ruled(header.format("Calls"), "99.0;7000;3;2333.3;poll")
            + ruled(header.format("Instances"), "99.0;800;2;400.0;f")
        )
        self.assertEqual([pick(total, "count time") for total in trace["totals"]], [[2, 800]])

    def test_decimal_commas(self):
        swapped = NSYS_SUMMARY.translate(str.maketrans(".,", ",."))
        self.assertEqual(read(swapped), read(NSYS_SUMMARY))

    def test_a_repeated_report_is_another_run(self):
        runs = [total["process"] for total in totals(read(NSYS_KERNELS * 2), files.KERNEL)]
        self.assertEqual(runs, [0, 1])

    def test_another_report_of_the_same_kernels_counts_once(self):
        again = ruled(
            TIMES.format("Instances", "Category;Operation"),
            "9.0;2,500,000;1,000;2,100;3,900;CUDA_KERNEL;f(int)",
        )
        self.assertEqual(read(NSYS_KERNELS + again)["totals"], read(NSYS_KERNELS)["totals"])

    def test_trace_in_each_layout(self):
        separated = "\n".join(NSYS_TRACE) + "\n"
        for text in [ruled(*NSYS_TRACE), separated, separated.replace(";", ",")]:
            trace = read(text)
            (copy,), (kernel,) = ops(trace, files.COPY), ops(trace, files.KERNEL)
            self.assertEqual(
                pick(copy, "start end bytes source"), [1000000, 1001500, 250000, files.PAGEABLE]
            )
            self.assertEqual(
                pick(kernel, "name end grid_y block_x"), ["f<int>(int)", 1006500, 2, 64]
            )
            self.assertEqual([queue["stream"] for queue in trace["queues"]], [7, 9])
            self.assertEqual(facts(trace, files.GPU)["name"], "Card X")

    def test_trace_without_starts_keeps_durations(self):
        trace = read(ruled(NSYS_TRACE[0], *[NSYS_TRACE[2].replace("1004000", "0")] * 3))
        self.assertEqual((trace["ops"], trace["timings"][0]["values"]), ([], [2500] * 3))

    def test_however_saved(self):
        assert_same_however_saved(self, NSYS_SUMMARY)
        assert_same_however_saved(self, ruled(*NSYS_TRACE))


class Nvprof(unittest.TestCase):
    def test_summary(self):
        trace = read(NVPROF_SUMMARY)
        (kernel,) = totals(trace, files.KERNEL)
        self.assertEqual(
            pick(kernel, "name count time least"), ["ns::f(int, float*)", 1000, 1.5e9, 9e5]
        )
        self.assertEqual(
            pick(totals(trace, files.COPY)[0], "source target"), [files.DEVICE, files.UNKNOWN]
        )
        self.assertEqual(
            pick(totals(trace, files.MIGRATION)[0], "count time bytes"), [16, 3e5, 2 << 20]
        )
        self.assertEqual(pick(totals(trace, files.FAULT)[0], "count time"), [5, 2.5e6])
        self.assertEqual(pick(trace["requests"][0], "kind flags"), [WAIT, 1])
        self.assertEqual(facts(trace, files.PROCESS)["cpu_page_faults"], "12")
        self.assertNotIn("hunter2", str(trace))

    def test_csv_with_a_row_of_units(self):
        trace = read(
            '"Type","Time(%)","Time","Calls","Avg","Min","Max","Name"\n,%,ms,,us,us,ms,\n'
            '"GPU activities",100.0,1.500,3,500.000,400.000,0.600,"f(int, int)"\n'
        )
        self.assertEqual(pick(trace["totals"][0], "time least most"), [1.5e6, 4e5, 6e5])

    def test_old_layout_without_types(self):
        table = "Time(%) Time Calls Avg Min Max Name\n100.00% 2.0ms 2 1.0ms 1.0ms 1.0ms {}\n"
        trace = read(
            "==7== Profiling result:\n"
            + table.format("f(int)")
            + "==7== API calls:\n"
            + table.format("cudaFree")
        )
        self.assertEqual([pick(t, "work request") for t in trace["totals"]], [[0, -1], [-1, 0]])

    def test_ranges_do_not_count_kernels_again(self):
        table = "".join(NVPROF_SUMMARY.splitlines(keepends=True)[3:6])
        ranges = '==41== NVTX result:\n==41==   Range "step"\n' + table
        self.assertEqual(read(NVPROF_SUMMARY + ranges), read(NVPROF_SUMMARY))

    def test_pasted_runs_stay_apart(self):
        trace = read(NVPROF_SUMMARY + NVPROF_SUMMARY.replace("1.50000s", "3.00000s"))
        kernels = [pick(total, "process time") for total in totals(trace, files.KERNEL)]
        self.assertEqual(kernels, [[0, 1.5e9], [1, 3e9]])

    def test_trace(self):
        trace = read(NVPROF_TRACE)
        self.assertEqual(
            pick(ops(trace, files.KERNEL)[0], "name start end grid_x block_x registers"),
            ["f(int, float*)", 1200100000, 1200140000, 8, 64, 24],
        )
        self.assertEqual(
            [ops(trace, k)[0]["bytes"] for k in (files.FAULT, files.MIGRATION)], [18, 65536]
        )
        self.assertEqual(facts(trace)["start_resolution_ns"], "10000")

    def test_cut_row_is_left_out(self):
        trace = read(NVPROF_TRACE[:-20])
        self.assertEqual(len(trace["ops"]), 2)
        self.assertIn("limit.cut", facts(trace))

    def test_metrics_hold_no_times(self):
        self.assertIn("without times", refusal("==7== Profiling result:\n==7== Metric result:\n"))

    def test_however_saved(self):
        assert_same_however_saved(self, NVPROF_SUMMARY)
        assert_same_however_saved(self, NVPROF_TRACE)
