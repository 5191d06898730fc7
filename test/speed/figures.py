"""Measures runnel beside Flink and DuckDB, and prints the tables of docs/performance.md.

It needs Linux with two cores, and nothing else running. The status is 1 if a figure misses its goal.
"""

import argparse
import re
import subprocess
import sys
from collections.abc import Callable, Iterable
from statistics import geometric_mean, median
from typing import Any

import data
from engines import Run, Runnel, on_duckdb, on_flink

STREAM = data.queries(data.HERE / "stream.sql")
BATCH = data.queries(data.HERE / "batch.sql")
TPCH = data.queries(data.ROOT / "test/tpch/queries.sql")
# The stream queries whose state time frees, or that have none.
WINDOWED = ["convert", "filter", "tumble", "hot_items", "new_sellers", "early_bids", "visits", "url_parts"]
SCANS_AND_AGGREGATIONS = ["scan", "search", "by_channel", "many_groups", "uniques"]


def table(*names: str) -> None:
    print()
    row(*names)
    row("---", *["---:"] * (len(names) - 1))


def row(*cells: str | float) -> None:
    print("|", " | ".join(c if isinstance(c, str) else f"{c:.{0 if c >= 100 else 1 if c >= 10 else 2}f}" for c in cells), "|", flush=True)


def same_value(ours: str, theirs: Any) -> bool:
    """Lets a quotient differ in the sixth decimal, where Flink rounds it and DuckDB does not."""
    try:
        return ours == str(theirs) or abs(float(ours) - float(theirs)) <= 1e-6 + 1e-15 * abs(float(theirs))
    except (TypeError, ValueError):
        return False


def same_rows(ours: list[list[str]], theirs: list[tuple[Any, ...]]) -> bool:
    return [len(r) for r in ours] == [len(r) for r in theirs] and all(same_value(*pair) for rows in zip(ours, theirs) for pair in zip(*rows))


class Figures:
    """Has a method for each table."""

    def __init__(self, runnel: Runnel, events: int, runs: int) -> None:
        self.runnel, self.events, self.runs = runnel, events, runs
        self.goals: list[tuple[str, float, str, bool]] = []

    def at_least(self, figure: str, value: float, goal: float) -> None:
        self.goals.append((figure, value, f"at least {goal}", value >= goal))

    def at_most(self, figure: str, value: float, goal: float) -> None:
        self.goals.append((figure, value, f"at most {goal}", value <= goal))

    def in_turn(self, *runs: Callable[[], Run]) -> list[Run]:
        """Takes turns, so that a change in the machine's speed hits all alike, and returns the medians."""
        results = zip(*([run() for run in runs] for _ in range(self.runs)))
        return [Run(median(r.seconds for r in own), median(r.peak_mb for r in own), own[0].output) for own in results]

    def stream(self) -> None:
        tables, speeds, shares, windowed = data.auction(self.events), [], [], []
        table("stream query", "Flink s", "runnel s", "speed", "Flink MB", "runnel MB")
        for name, query in STREAM.items():
            flink = on_flink(tables, data.auction(self.events // 5), query)
            (ours,) = self.in_turn(lambda: self.runnel.stream(tables, query))
            row(name, flink.seconds, ours.seconds, flink.seconds / ours.seconds, flink.peak_mb, ours.peak_mb)
            speeds.append(flink.seconds / ours.seconds)
            shares.append(ours.peak_mb / flink.peak_mb)
            windowed += [ours.peak_mb] if name in WINDOWED else []
        self.at_least("streams against Flink, mean", geometric_mean(speeds), 10)
        self.at_least("streams against Flink, least", min(speeds), 4)
        self.at_most("peak memory over Flink's, greatest", max(shares), 0.25)
        self.at_most("peak MB with windowed state, greatest", max(windowed), 150)

    def beside_duckdb(self, heading: str, tables: data.Tables, queries: dict[str, str]) -> Iterable[tuple[float, float]]:
        table(heading, "DuckDB s", "runnel s", "speed")
        for name, query in queries.items():
            answer: list[tuple[Any, ...]] = []

            def peer() -> Run:
                seconds, answer[:] = on_duckdb(tables, query)
                return Run(seconds, 0)

            theirs, ours = self.in_turn(peer, lambda: self.runnel.batch(tables, query))
            if not same_rows(ours.rows(), answer):
                sys.exit(f"{name}: the answer differs from DuckDB's")
            row(name, theirs.seconds, ours.seconds, theirs.seconds / ours.seconds)
            yield theirs.seconds, ours.seconds

    def batch(self) -> None:
        for format, goal in {"csv": 1.2, "json": 1.0, "parquet": 0.5}.items():
            speeds = [theirs / ours for theirs, ours in self.beside_duckdb(f"query over {format}", data.auction(self.events, format), BATCH)]
            self.at_least(f"{format} against DuckDB, mean", geometric_mean(speeds), goal)
            if format == "csv":
                self.at_least("csv against DuckDB, least", min(speeds), 0.7)

    def tpch(self) -> None:
        theirs, ours = zip(*self.beside_duckdb("TPC-H query", data.tpch(1), TPCH))
        row("all", sum(theirs), sum(ours), sum(theirs) / sum(ours))
        self.at_most("TPC-H, total time over DuckDB's", sum(ours) / sum(theirs), 3)
        self.at_most("TPC-H, greatest time over DuckDB's", max(o / t for o, t in zip(ours, theirs)), 8)

    def cores(self) -> None:
        tables, gains = data.auction(self.events), []
        table("query", "one core s", "two cores s", "gain", "DuckDB's gain")
        for name in SCANS_AND_AGGREGATIONS:
            query = BATCH[name]
            one, two, peer_one, peer_two = self.in_turn(
                lambda: self.runnel.batch(tables, query, cores=1),
                lambda: self.runnel.batch(tables, query),
                lambda: Run(on_duckdb(tables, query, threads=1)[0], 0),
                lambda: Run(on_duckdb(tables, query)[0], 0),
            )
            row(name, one.seconds, two.seconds, one.seconds / two.seconds, peer_one.seconds / peer_two.seconds)
            gains.append(one.seconds / two.seconds)
        self.at_least("two cores against one, mean", geometric_mean(gains), 1.7)

    def scale(self) -> None:
        """Starts from fewer events, so that no query has to go to disk with ten times as many."""
        small, large, times, peaks = data.auction(self.events * 2 // 5), data.auction(self.events * 4), [], []
        table("query", "s", "s with ten times", "growth", "MB", "MB with ten times")
        for name, query in (STREAM | BATCH).items():
            run = self.runnel.stream if name in STREAM else self.runnel.batch
            less, more = self.in_turn(lambda: run(small, query), lambda: run(large, query))
            row(name, less.seconds, more.seconds, more.seconds / less.seconds, less.peak_mb, more.peak_mb)
            times.append(more.seconds / less.seconds)
            peaks += [more.peak_mb / less.peak_mb] if name in WINDOWED else []
        self.at_most("ten times the data, greatest growth in time", max(times), 12)
        self.at_most("ten times the data, greatest growth in windowed memory", max(peaks), 1.25)

    def memory(self) -> None:
        """Starts from the usual size, at which even a query of the small tables has filled its buffers."""
        usual, large, peaks = data.auction(self.events), data.auction(self.events * 10), []
        table("windowed query", "MB", "MB with ten times", "growth")
        for name in WINDOWED:
            less, more = self.in_turn(lambda: self.runnel.stream(usual, STREAM[name]), lambda: self.runnel.stream(large, STREAM[name]))
            row(name, less.peak_mb, more.peak_mb, more.peak_mb / less.peak_mb)
            peaks.append(more.peak_mb / less.peak_mb)
        self.at_most("the same, from the usual size", max(peaks), 1.25)

    def again(self) -> None:
        """Compares with a session's first query, and with one that keeps nothing and so is quicker."""
        tables, gains, session_gains = data.auction(self.events), [], []
        table("query", "first ms", "second ms", "gain", "first, keeping nothing, ms", "gain over that")
        for name, query in BATCH.items():
            alone = median(self.runnel.batch(tables, query).footers[0] for _ in range(self.runs))
            keeping, second = map(median, zip(*(self.runnel.batch(tables, query, query).footers for _ in range(self.runs))))
            row(name, keeping, second, keeping / second, alone, alone / second)
            session_gains.append(keeping / second)
            gains.append(alone / second)
        self.at_least("a session's second query against its first, mean", geometric_mean(session_gains), 5)
        self.at_least("the same, against a first that keeps nothing", geometric_mean(gains), 5)

    def latency(self) -> None:
        command = ["go", "test", "./engine/stream", "-run", "^$", "-bench", "Latency", "-benchtime", "1x"]
        output = subprocess.run(command, cwd=data.ROOT, capture_output=True, text=True, check=True).stdout
        millis = {name: float(value) for value, name in re.findall(r"([\d.]+) (p[\d.]+)-ms", output)}
        table("share of records", "within ms")
        for name, value in millis.items():
            row(name[1:] + "%", value)
        self.at_most("ms from socket to sink, for 99%", millis["p99"], 10)


def main() -> int:
    parts = ["stream", "batch", "tpch", "cores", "scale", "memory", "again", "latency"]
    parser = argparse.ArgumentParser(prog="test/speed/run", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"some of {', '.join(parts)}; all by default")
    parser.add_argument("--runnel", required=True, help="the binary to measure, instead of a fresh build")
    parser.add_argument("--events", type=int, default=5_000_000, help="the size of the auction")
    parser.add_argument("--runs", type=int, default=3, help="how many runs each median is of")
    args = parser.parse_args()
    if unknown := set(args.parts) - set(parts):
        parser.error(f"there is no part {unknown.pop()!r}; choose from {', '.join(parts)}")
    figures = Figures(Runnel(args.runnel), args.events, args.runs)
    for part in args.parts or parts:
        getattr(figures, part)()
    table("figure", "measured", "goal")
    for figure, value, goal, met in figures.goals:
        row(figure, value, goal if met else f"**missed**: {goal}")
    return int(not all(met for *_, met in figures.goals))


if __name__ == "__main__":
    sys.exit(main())
