"""A recording's tables, with references followed and enums named as in src/trace/rows.h."""

import json
import os
import subprocess
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

BUILD = Path(os.environ["GPUWHY_BUILD"])

MEMORY_KINDS = "unknown pageable pinned device managed"
ENUMS = {
    ("works", "kind"): "kernel copy memset migration prefetch fault remote-map",
    ("works", "source"): MEMORY_KINDS,
    ("works", "target"): MEMORY_KINDS,
    ("requests", "kind"): "launch graph-launch copy memset wait allocation module-load "
    "function-load graph-build timer other",
    ("spans", "kind"): "range gc jit-compile jit-cache lazy-load queue-full recorder",
    ("facts", "scope"): "run process device",
    ("readings", "metric"): "sm-mhz memory-mhz clock-reasons milliwatts celsius pstate gpu-percent "
    "gpu-processes thread-state thread-cpu cpu-time sleeps preemptions minor-faults major-faults "
    "read-bytes written-bytes throttled-time cpu-pressure io-pressure memory-pressure wall-clock",
}
REFERENCES = {
    "process": "processes",
    **{name: name + "s" for name in ("thread", "device", "queue", "work", "request", "module")},
}


class Recording:
    def __init__(self, folder):
        dump = subprocess.check_output([BUILD / "tests/dump-recording", folder])
        self.text = dump.decode(errors="replace")
        for table, rows in json.loads(self.text).items():
            setattr(self, table, [self._row(table, i, row) for i, row in enumerate(rows)])

    def _row(self, table, index, row):
        for column, value in row.items():
            if column in REFERENCES:
                row[column] = getattr(self, REFERENCES[column])[value]
            elif (table, column) in ENUMS:
                row[column] = ENUMS[table, column].split()[value]
        if table == "requests":
            row["untimed"], row["blocks"] = divmod(row.pop("flags"), 2)
        return SimpleNamespace(id=index, **row)

    def facts_of(self, scope, owner=None):
        """The facts of one process or device, or of them all together."""
        return {
            fact.key: fact.value
            for fact in self.facts
            if fact.scope == scope and (owner is None or fact.owner == owner.id)
        }

    @property
    def limits(self):
        prefix = "limit."
        return {f.key[len(prefix) :]: f.value for f in self.facts if f.key.startswith(prefix)}

    @property
    def launches(self):
        return [call for call in self.calls if call.request.kind == "launch"]

    @property
    def kernels(self):
        return [op for op in self.ops if op.work.kind == "kernel"]

    def values(self, metric, owner=None):
        return {
            reading.value
            for reading in self.readings
            if reading.metric == metric and (owner is None or reading.owner == owner.id)
        }

    def counts_by_process(self):
        """(launches, kernels) of each process that has either, sorted."""
        launches = Counter(call.thread.process.id for call in self.launches)
        kernels = Counter(op.queue.process.id for op in self.kernels)
        return sorted((launches[process], kernels[process]) for process in launches | kernels)
