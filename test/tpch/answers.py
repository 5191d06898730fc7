"""Prints DuckDB's answers to queries.sql over the CSV files of a folder, as JSON."""

import json
import sys
from pathlib import Path

import duckdb


def statements(name: str) -> list[str]:
    text = (Path(__file__).parent / name).read_text()
    return [part.strip() for part in text.split(";\n") if part.strip()]


def main(folder: Path) -> None:
    db = duckdb.connect()
    for declaration in statements("tables.sql"):
        table = declaration.split()[2]
        db.execute(declaration)
        db.execute(f"COPY {table} FROM ? (HEADER)", [str(folder / f"{table}.csv")])
    answers = [db.execute(query).fetchall() for query in statements("queries.sql")]
    spelt = [[["NULL" if value is None else str(value) for value in row] for row in rows] for rows in answers]
    json.dump(spelt, sys.stdout)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
