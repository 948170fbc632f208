"""Real runs whose kernels were timed in windows. The first slows down in a pause between them."""

import csv
import io

from replay import ReplayTest, explain, gpuwhy, output, planted, recording

WINDOWED = recording("formats/2/in-windows")
STEPS, KERNELS_A_STEP = 1023, 202


class Windows(ReplayTest):
    def exported(self, table):
        result = gpuwhy("export", "--format", "csv", "--table", table, "-o", "-", WINDOWED)
        self.assertIn("timed in windows", result.stderr)
        return list(csv.DictReader(io.StringIO(result.stdout.lstrip("\ufeff"))))

    def test_the_cause_and_its_step_are_found(self):
        report = explain(WINDOWED)
        self.assert_first(report, "kernel/stalls", "shift")
        self.assertAlmostEqual(report["findings"][0]["at"], planted(report, "--onset"), delta=1)
        self.assertEqual(report["series"][0]["count"], STEPS)
        self.assertTrue(report["timed_in_windows"])

    def test_a_shift_before_the_first_pause_is_not_taken_for_timing(self):
        report = explain(recording("formats/2/shift-in-opening"))
        self.assert_first(report, "driver/graph-fallback", "shift")

    def test_every_launch_is_counted_and_says_whether_it_was_timed(self):
        launches = [call for call in self.exported("calls") if call["kind"] == "launch"]
        self.assertEqual(explain(WINDOWED)["totals"]["kernels"], len(launches))
        self.assertGreaterEqual(len(launches), STEPS * KERNELS_A_STEP)
        kernels = [op for op in self.exported("operations") if op["kind"] == "kernel"]
        self.assertEqual(len(kernels), sum(call["untimed"] == "0" for call in launches))
        self.assertLess(len(kernels), len(launches) / 2)
        self.assertTrue(all(op["call"] for op in kernels))

    def test_parts_of_it_add_up(self):
        parts = [explain(WINDOWED, option, "1.5s")["totals"] for option in ("--to", "--from")]
        whole = explain(WINDOWED)["totals"]
        self.assertAlmostEqual(sum(part["kernels"] for part in parts), whole["kernels"], delta=500)

    def test_it_is_the_same_as_itself(self):
        self.assertIn('"verdict": "same"', output("compare", "--json", "-", WINDOWED, WINDOWED))

    def test_the_page_shows_timed_steps(self):
        page = output("explain", "--html", "-", WINDOWED)
        self.assertIn("timed in windows", page)
        self.assertIn(">stream ", page)
