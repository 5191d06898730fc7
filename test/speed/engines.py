"""Runs a query on runnel, DuckDB or Flink, and measures that."""

import csv
import io
import os
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from typing import Any

from data import HERE, ROOT, Tables, database

# Flink at its best: it reuses objects, and gathers rows into mini-batches.
FLINK_SETTINGS = [
    "parallelism.default=2",
    "table.exec.resource.default-parallelism=2",
    "pipeline.object-reuse=true",
    "table.exec.mini-batch.enabled=true",
    "table.exec.mini-batch.allow-latency=2 s",
    "table.exec.mini-batch.size=50000",
]
JAVA = ["java", "-Xmx10g", "-XX:+UseParallelGC", "-Duser.timezone=UTC", "-Dlog4j2.level=OFF"] + [
    f"--add-opens=java.base/java.{package}=ALL-UNNAMED" for package in ("util", "lang")
]


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_mb: float
    output: str = ""
    # The milliseconds that runnel gave under each result.
    footers: tuple[float, ...] = ()

    def rows(self) -> list[list[str]]:
        return list(csv.reader(io.StringIO(self.output)))[1:]


def process(command: list[Any], cores: int = 2) -> Run:
    """Measures a whole process, which may use only so many cores."""
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors, tempfile.NamedTemporaryFile("r") as peak:
        # A child of this process would start with its peak memory, so a small one stands between.
        measured = ["taskset", "--cpu-list", ",".join(map(str, allowed)), "time", "--format=%M", f"--output={peak.name}", *command]
        start = time.perf_counter()
        status = subprocess.run(measured, stdin=subprocess.DEVNULL, stdout=output, stderr=errors, check=False).returncode
        seconds = time.perf_counter() - start
        output.seek(0)
        errors.seek(0)
        if status != 0:
            sys.exit(f"{command[0]} failed:\n{errors.read()}")
        footers = re.findall(r" · <?([\d.]+) (m?s)\b", errors.read())
        return Run(seconds, int(peak.read()) / 1024, output.read(), tuple(float(n) * {"s": 1000, "ms": 1}[unit] for n, unit in footers))


def discarded(query: str, sink: str = "sink") -> str:
    return f"CREATE TABLE {sink} WITH ('connector' = 'blackhole') AS {query}"


@dataclass(frozen=True)
class Runnel:
    """Is timed as a whole process, start-up included, with its default settings."""

    binary: str

    def script(self, statements: list[str], cores: int = 2) -> Run:
        return process([self.binary, "run", "--format", "csv", "-e", ";\n".join(statements)], cores)

    def stream(self, tables: Tables, query: str, cores: int = 2) -> Run:
        return self.script([*tables.for_flink_sql(), discarded(query)], cores)

    def batch(self, tables: Tables, *queries: str, cores: int = 2) -> Run:
        return self.script(["SET 'execution.runtime-mode' = 'batch'", *tables.for_flink_sql(), *queries], cores)


def on_duckdb(tables: Tables, query: str, threads: int = 2) -> tuple[float, list[tuple[Any, ...]]]:
    """Times just the query, in a database that has read no rows yet."""
    with database(threads) as db:
        for view in tables.for_duckdb():
            db.execute(view)
        start = time.perf_counter()
        rows = db.execute(query).fetchall()
        return time.perf_counter() - start, rows


def on_flink(tables: Tables, warm_up: Tables, query: str) -> Run:
    """Times just the query, in a JVM that has run it over less data."""
    statements = [
        *warm_up.for_flink_sql(), discarded(query, "first"),
        "CREATE DATABASE timed", "USE timed", *tables.for_flink_sql(), discarded(query),
    ]
    run = process([*JAVA, "-cp", ROOT / ".tools/flink/lib/*", HERE / "TimeLast.java", *FLINK_SETTINGS, "--", *statements])
    return Run(float(run.output), run.peak_mb)
