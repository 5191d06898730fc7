"""Writes this folder's Parquet files with pyarrow: the same rows in several ways."""

from datetime import datetime
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

SCHEMA = pa.schema({
    "n": pa.int32(), "text": pa.string(), "half": pa.float64(), "third": pa.bool_(), "money": pa.decimal128(20, 2),
    "big": pa.uint64(), "at": pa.timestamp("us"), "list": pa.list_(pa.int64()),
    "map": pa.map_(pa.string(), pa.struct({"x": pa.int16()})),
})


def row(i: int) -> dict[str, object]:
    values: list[object] = [
        i * i - 50, f"née {i // 3}", i + 0.5, i % 3 == 0, Decimal(f"-{i}.25"),
        2**64 - 1 - i, datetime(2024, 1, 31, microsecond=i), [i, None], [("k", {"x": i})],
    ]
    if i % 7 == 0:
        values[i % len(values)] = None
    return dict(zip(SCHEMA.names, values))


DELTAS = {"n": "DELTA_BINARY_PACKED", "big": "DELTA_BINARY_PACKED", "text": "DELTA_BYTE_ARRAY", "money": "DELTA_BYTE_ARRAY"}
SPLIT = {"half": "BYTE_STREAM_SPLIT", "n": "BYTE_STREAM_SPLIT", "text": "DELTA_LENGTH_BYTE_ARRAY", "third": "RLE"}
WAYS: dict[str, dict[str, object]] = {
    "dictionary": {"compression": "none", "use_deprecated_int96_timestamps": True},
    "delta": {"compression": "none", "use_dictionary": False, "column_encoding": DELTAS, "data_page_version": "2.0"},
    "split": {"compression": "brotli", "use_dictionary": False, "column_encoding": SPLIT, "row_group_size": 150},
    "pages": {"compression": "lz4", "data_page_size": 300, "write_batch_size": 50, "data_page_version": "2.0"},
}

table = pa.Table.from_pylist([row(i) for i in range(200)], SCHEMA)
for name, way in WAYS.items():
    pq.write_table(table, Path(__file__).with_name(f"{name}.parquet"), store_schema=False, **way)
