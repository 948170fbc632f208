"""seeds.py FOLDER: fills it with the import tests' inputs and small pieces of real files."""

import contextlib
import gzip
import hashlib
import json
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

TESTS = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(TESTS / "import"))
from trace_files import CORPUS, chrome, launches  # noqa: E402

LARGEST = 64 << 10
PIECE = 4 << 10
KERNEL = "__global__ void scale(float *x) { x[0] *= 2; }"
run = subprocess.run


def shrink_database(content):
    known = "".join(path.read_text() for path in TESTS.glob("../src/import/database/*.c"))
    with tempfile.NamedTemporaryFile() as file, contextlib.suppress(sqlite3.Error):
        Path(file.name).write_bytes(content)
        with contextlib.closing(sqlite3.connect(file.name, isolation_level=None)) as database:
            tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
            for (name,) in tables.fetchall():
                is_read = f'"{name.removeprefix("CUPTI_ACTIVITY_KIND_")}"' in known
                rest = f"SELECT rowid FROM {name} LIMIT -1 OFFSET 40"
                database.execute(
                    f"DELETE FROM {name} WHERE rowid IN ({rest})"
                    if is_read
                    else f"DROP TABLE {name}"
                )
            database.executescript("PRAGMA journal_mode = OFF; PRAGMA page_size = 512; VACUUM")
        return Path(file.name).read_bytes()
    return content


def shrink_json(value):
    if isinstance(value, dict):
        return {key: shrink_json(item) for key, item in value.items()}
    if isinstance(value, list):
        is_nested = value and isinstance(value[0], dict) and "ph" not in value[0]
        return [shrink_json(item) for item in value[:: 1 + len(value) // (2 if is_nested else 16)]]
    return value


def piece(content):
    with contextlib.suppress(OSError, EOFError):
        content = gzip.decompress(content) if len(content) > 200 else content
    if content.startswith(b"SQLite"):
        return shrink_database(content)
    if len(content) <= PIECE or content.startswith(b"gpuwhy"):
        return content
    with contextlib.suppress(ValueError, RecursionError):
        return json.dumps(shrink_json(json.loads(content))).encode()
    if b"NVSMI" in content or b"<?xml" in content:
        lines = content.splitlines(keepends=True)
        return b"".join(line.lstrip() for line in lines if b"N/A" not in line)[: 2 * PIECE]
    return content[:PIECE]


def inputs_of_tests():
    inputs = []

    def note_and_run(words, **options):
        inputs.append(options.get("input") or b"")
        inputs.extend(Path(word).read_bytes() for word in words[1:] if Path(word).is_file())
        return run(words, **options)

    with mock.patch("subprocess.run", note_and_run):
        for path in sorted(TESTS.glob("import/test_*.py")):
            if not path.stem.endswith(("corpus", "limits")):
                unittest.defaultTestLoader.loadTestsFromName(path.stem).run(unittest.TestResult())
    return inputs


def programs():
    yield b"export PATH='/bin'\nCUDA_MODULE_LOADING=EAGER # note\ndeclare -x A=\"b\"\n"
    yield b"_ZN2at6native6kernelILi4ENS0_7FunctorIfEENS_5ArrayIPcLi1EEEZ4mainEUlvE_EEviT0_T1_"
    if not shutil.which("nvcc"):
        return
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "a.cu").write_text(KERNEL)
        for form in "-c", "-lib", "-cubin", "-ptx", "-fatbin", "-fatbin -Xfatbin=-compress-all":
            run(["nvcc", *form.split(), "a.cu", "-o", "out"], cwd=folder, check=True)
            yield Path(folder, "out").read_bytes()


def main(folder):
    files = [*CORPUS.glob("*/*"), *TESTS.glob("recordings/**/*.gpuwhy")]
    real = (path.read_bytes() for path in files)
    loop = chrome(launches(16)).encode()
    for seed in {*map(piece, {*inputs_of_tests(), *real}), *programs(), loop}:
        if len(seed) <= (12 << 10 if seed.startswith(b"gpuwhy") else LARGEST):
            (folder / hashlib.sha1(seed).hexdigest()).write_bytes(seed)


main(Path(sys.argv[1]))
