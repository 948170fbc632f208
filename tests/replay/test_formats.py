"""A recording of every format that was ever written still opens, with all that it held.

The files are in tests/recordings/formats. If a test here fails, change the reader, never them.
"""

import hashlib
import json

from replay import RECORDINGS, ReplayTest, explain, tables

FORMATS = RECORDINGS / "formats"
DIGESTS = {
    "1/every-value.gpuwhy": "c3f63ab35d63831e",
    "1/every-value.json": "74e3865dc12f1fac",
    "1/in-pieces.gpuwhy": "56bb21a171f60ce4",
    "2/every-value.gpuwhy": "8914858e62e41830",
    "2/every-value.json": "1654c6a0cea1ebbb",
    "2/in-windows.gpuwhy": "4defda00ad05f6f6",
    "2/shift-in-opening.gpuwhy": "bfde1b4ded026c1c",
}
RENAMED = {"blocks": "flags"}
NEWEST = max(int(name.split("/")[0]) for name in DIGESTS)


class Formats(ReplayTest):
    def test_the_files_are_as_they_were_written(self):
        found = {
            str(path.relative_to(FORMATS)): hashlib.sha256(path.read_bytes()).hexdigest()[:16]
            for path in FORMATS.glob("*/*")
        }
        self.assertEqual(found, DIGESTS)

    def test_the_format_that_is_written_today_is_among_them(self):
        written = self.altered("h100/compute", "set-command:x") / "trace.gpuwhy"
        self.assertEqual(written.read_bytes().split(b"\n")[0], b"gpuwhy recording %d" % NEWEST)

    def test_every_cell(self):
        for version in range(1, NEWEST + 1):
            found = tables(FORMATS / f"{version}/every-value.gpuwhy")
            expected = json.loads((FORMATS / f"{version}/every-value.json").read_bytes())
            for table, (columns, *rows) in expected.items():
                with self.subTest(version=version, table=table):
                    cells = [[row[RENAMED.get(c, c)] for c in columns] for row in found[table]]
                    self.assertEqual(cells, rows)

    def test_a_real_run(self):
        report = explain(FORMATS / "1/in-pieces.gpuwhy")
        self.assert_first(report, "host/compute", "shift")
        self.assertEqual(report["totals"], explain(RECORDINGS / "h100/compute.gpuwhy")["totals"])

    def test_a_newer_format_is_refused_by_every_command(self):
        known = FORMATS / "1/in-pieces.gpuwhy"
        for version in (NEWEST + 1, 10, 4294967297):
            (folder := self.scratch / str(version)).mkdir()
            file = folder / "trace.gpuwhy"
            file.write_bytes(known.read_bytes().replace(b" 1\n", b" %d\n" % version, 1))
            reason = f"format {version} and this gpuwhy reads up to {NEWEST}; upgrade gpuwhy"
            for words in (
                ["explain", file],
                ["explain", folder],
                ["explain", known, folder],
                ["compare", known, folder],
                ["export", "--format", "csv", "-o", "-", folder],
            ):
                with self.subTest(words):
                    self.assert_refused(*words, naming=reason)
            with file.open() as piped:
                self.assert_refused("explain", "-", stdin=piped, naming=reason)
