"""The tables and queries that are timed. Files are made once, and kept in .tools/speed."""

import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import duckdb

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
FILES = ROOT / ".tools/speed"

STAMPS = "TIMESTAMPFORMAT '%Y-%m-%d %H:%M:%S.%g'"
WRITING = {"csv": f"FORMAT csv, HEADER false, {STAMPS}", "json": f"FORMAT json, {STAMPS}", "parquet": "FORMAT parquet"}


@dataclass(frozen=True)
class Tables:
    """Some CREATE TABLE statements without options, and a folder with a folder of files for each."""

    declarations: list[str]
    folder: Path
    format: str

    def for_flink_sql(self) -> list[str]:
        options = "'connector' = 'filesystem', 'format' = '{}', 'path' = '{}'"
        return [f"{d} WITH ({options.format(self.format, self.folder / name_of(d))})" for d in self.declarations]

    def for_duckdb(self) -> list[str]:
        return [f"CREATE VIEW {name_of(d)} AS FROM {self.reader(d)}" for d in self.declarations]

    def reader(self, declaration: str) -> str:
        """Tells DuckDB the types too, so that it spends no time on guessing them."""
        files = f"'{self.folder / name_of(declaration)}/*'"
        if self.format == "parquet":
            return f"read_parquet({files})"
        columns = dict(re.findall(r"(\w+) (BIGINT|STRING|TIMESTAMP)", declaration))
        layout = "header = false" if self.format == "csv" else "format = 'newline_delimited'"
        return f"read_{self.format}({files}, auto_detect = false, {layout}, columns = {columns})"


def database(threads: int = 2) -> duckdb.DuckDBPyConnection:
    db = duckdb.connect(config={"threads": threads})
    db.execute("SET enable_progress_bar = false")
    return db


def name_of(declaration: str) -> str:
    return declaration.split()[2]


def statements(path: Path) -> list[str]:
    return [part.strip() for part in path.read_text().split(";\n") if part.strip()]


def queries(path: Path) -> dict[str, str]:
    """Returns the queries of a file, by the first word of the comment before each."""
    return dict(re.findall(r"^-- (\w+).*\n(?!--|\n)([^;]+);", path.read_text(), re.MULTILINE))


def made(folder: Path, make: Callable[[Path], None]) -> Path:
    if not folder.exists():
        print(f"making {folder.name}", file=sys.stderr)
        draft = folder.with_suffix(".draft")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True)
        make(draft)
        draft.rename(folder)
    return folder


def auction(events: int, format: str = "csv") -> Tables:
    """Returns an auction's events, 10,000 to a second. Each table is two files that span the same time."""
    declarations = statements(HERE / "tables.sql")

    def make(folder: Path) -> None:
        script = (HERE / "generate.sql").read_text()
        for name, value in {"EVENTS": events, "STEP_US": 100, "SEED": 1}.items():
            script = script.replace("${" + name + "}", str(value))
        with database() as db:
            db.execute(script)
            for table in map(name_of, declarations):
                (folder / table).mkdir()
                for part in range(2):
                    db.execute(f"COPY (FROM {table} WHERE rowid % 2 = {part}) TO '{folder}/{table}/part-{part}.{format}' ({WRITING[format]})")

    return Tables(declarations, made(FILES / f"auction-{events}-{format}", make), format)


def tpch(scale: int) -> Tables:
    """Returns TPC-H as DuckDB writes it to Parquet, with the columns' declared types."""
    declarations = statements(ROOT / "test/tpch/tables.sql")

    def make(folder: Path) -> None:
        subprocess.run([ROOT / ".tools/python/bin/tpchgen-cli", "csv", "--scale-factor", str(scale), "--output-dir", folder], check=True)
        with database() as db:
            for declaration in declarations:
                table = name_of(declaration)
                (folder / table).mkdir()
                db.execute(f"{declaration}; COPY {table} FROM '{folder / table}.csv' (HEADER); COPY {table} TO '{folder / table}/all.parquet'")
                (folder / f"{table}.csv").unlink()

    return Tables(declarations, made(FILES / f"tpch-{scale}", make), "parquet")
