"""The sides of bench/cases/python.c: single calls, selections and writing."""

import random
import sqlite3
import zlib
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import polars
import pyarrow
import pyarrow.parquet
import tcbmap
from timing import Result, digest_frame, read_ipc, time_frame, timed

T = TypeVar("T")

CALLS = 50_000
OPENS = 500
SLICE_ROWS = 1_000
TAKEN_ROWS = 100_000


def digest_values(values: Iterable[Any]) -> int:
    plain = [int(value) if isinstance(value, bool) else value for value in values]
    return zlib.crc32(repr(plain).encode())


def call_at_random(call: Callable[[int], T], limit: int) -> tuple[float, list[T]]:
    """The time of one call, after a pass over other arguments has paid the one-time costs."""
    picks = random.Random(1).choices(range(limit), k=2 * CALLS)
    for pick in picks[CALLS:]:
        call(pick)
    seconds, values = timed(lambda: [call(pick) for pick in picks[:CALLS]])
    return seconds / CALLS, values


def time_values(call: Callable[[int], Any], limit: int) -> Result:
    seconds, values = call_at_random(call, limit)
    return seconds, digest_values(values)


def time_rows(call: Callable[[int], dict[str, Any]], limit: int) -> Result:
    seconds, rows = call_at_random(call, limit)
    return seconds, digest_values(value for row in rows for value in row.values())


def time_opens(count_columns: Callable[[], int]) -> Result:
    seconds, columns = timed(lambda: sum(count_columns() for _ in range(OPENS)))
    return seconds / OPENS, columns


def time_slices(select: Callable[[list[str], float], Any], columns: str) -> Result:
    """`select` opens its file, and starts at the given share of the rows."""
    names = distinct_names(columns)
    seconds, tables = timed(lambda: [select(names, call / OPENS) for call in range(OPENS)])
    return seconds / OPENS, digest_frame(pyarrow.concat_tables(tables))


def time_take(take: Callable[[list[str], list[int]], Any], columns: str, limit: int) -> Result:
    names, rows = distinct_names(columns), random.Random(1).choices(range(limit), k=TAKEN_ROWS)
    return time_frame(lambda: take(names, rows))


def distinct_names(text: str) -> list[str]:
    return list(dict.fromkeys(text.split("\x1e")[:-1]))


def big_key(number: int) -> int:
    """As in bench/data/copies.h."""
    return number * 2654435761 & 0x7FFFFFFF


def open_tcb(path: str) -> tcbmap.Table:
    """The peers' files hold times as ticks."""
    return tcbmap.open(path, times="ticks")


def read_parquet(path: str) -> Any:
    return pyarrow.parquet.ParquetFile(path, memory_map=True).read()


def tcb_to_arrow(path: str) -> Result:
    return time_frame(lambda: pyarrow.table(open_tcb(path)))


def parquet_to_arrow(path: str) -> Result:
    return time_frame(lambda: read_parquet(path))


def tcb_open(path: str) -> Result:
    def count_columns() -> int:
        with tcbmap.open(path) as table:
            return len(table.columns)

    return time_opens(count_columns)


def ipc_open(path: str) -> Result:
    def count_columns() -> int:
        with pyarrow.memory_map(path) as file:
            return len(pyarrow.ipc.open_file(file).schema.names)

    return time_opens(count_columns)


def tcb_cell(path: str, name: str) -> Result:
    column = open_tcb(path).column(name)
    return time_values(lambda row: column[row], len(column))


def ipc_cell(path: str, name: str) -> Result:
    column = read_ipc(path)[name].chunk(0)
    return time_values(lambda row: column[row].as_py(), len(column))


def polars_cell(path: str, name: str) -> Result:
    column = polars.Series(read_ipc(path)[name])
    return time_values(lambda row: column.item(row), len(column))


def tcb_row(path: str) -> Result:
    table = open_tcb(path)
    return time_rows(lambda row: table[row], len(table))


def polars_row(path: str) -> Result:
    frame = polars.DataFrame(read_ipc(path))
    return time_rows(lambda row: frame.row(row, named=True), len(frame))


def tcb_lookup(path: str, name: str) -> Result:
    table = open_tcb(path)
    index = table.index(name)
    return time_values(lambda number: index.find(big_key(number)), len(table))


def sqlite_lookup(path: str, name: str) -> Result:
    cursor = sqlite3.connect(path).cursor()
    cursor.executescript("PRAGMA mmap_size=4000000000; BEGIN")
    rows = cursor.execute("SELECT max(rowid) FROM big").fetchone()[0]
    query = f"SELECT rowid - 1 FROM big WHERE {name} = ?"
    return time_values(lambda number: cursor.execute(query, (big_key(number),)).fetchone()[0], rows)


def tcb_slice(path: str, columns: str) -> Result:
    def select(names: list[str], share: float) -> Any:
        table = open_tcb(path)
        first = int(share * len(table))
        return pyarrow.table(table.select(names, slice(first, first + SLICE_ROWS)))

    return time_slices(select, columns)


def ipc_slice(path: str, columns: str) -> Result:
    def select(names: list[str], share: float) -> Any:
        table = read_ipc(path)
        return table.select(names).slice(int(share * len(table)), SLICE_ROWS)

    return time_slices(select, columns)


def tcb_take(path: str, columns: str) -> Result:
    def take(names: list[str], rows: list[int]) -> Any:
        return pyarrow.table(open_tcb(path).select(names, rows))

    return time_take(take, columns, len(open_tcb(path)))


def ipc_take(path: str, columns: str) -> Result:
    def take(names: list[str], rows: list[int]) -> Any:
        return read_ipc(path).select(names).take(pyarrow.array(rows, pyarrow.uint32()))

    return time_take(take, columns, len(read_ipc(path)))


def tcb_write(path: str, output: str) -> Result:
    table = read_parquet(path)
    return timed(lambda: tcbmap.write(output, table))[0], digest_frame(open_tcb(output))


def parquet_write(path: str, output: str) -> Result:
    table = read_parquet(path)
    seconds, _ = timed(lambda: pyarrow.parquet.write_table(table, output))
    return seconds, digest_frame(read_parquet(output))
