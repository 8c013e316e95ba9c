"""One side of a case in Python: `python_side.py TASK PATH [ARGUMENT]` prints seconds and a digest.

Everything runs on one thread, which bench/python arranges for polars.
"""

import io
import random
import sqlite3
import sys
import time
import zlib
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import polars
import pyarrow
import pyarrow.csv
import pyarrow.ipc
import pyarrow.parquet
import tcbmap

Result = tuple[float, int]
T = TypeVar("T")

CALLS = 50_000
OPENS = 500
SLICE_ROWS = 1_000
TAKEN_ROWS = 100_000
TASKS: dict[str, Callable[..., Result]] = {}


def task(function: Callable[..., Result]) -> Callable[..., Result]:
    TASKS[function.__name__] = function
    return function


def timed(work: Callable[[], T]) -> tuple[float, T]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def canonical(column: polars.Series) -> polars.Series:
    """The same values get the same type, whichever format held them."""
    if column.dtype == polars.Date or column.dtype == polars.Datetime:
        return column.dt.epoch("us")
    if column.dtype.is_float():
        return column.cast(polars.Float64)
    if column.dtype.is_integer() or column.dtype == polars.Boolean:
        return column.cast(polars.Int64)
    return column.cast(polars.String)


def digest_frame(source: Any) -> int:
    columns = polars.DataFrame(source).iter_columns()
    return zlib.crc32(repr([(c.name, canonical(c).hash().sum()) for c in columns]).encode())


def time_frame(load: Callable[[], Any]) -> Result:
    seconds, frame = timed(load)
    return seconds, digest_frame(frame)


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
    names = distinct_lines(columns)
    seconds, tables = timed(lambda: [select(names, call / OPENS) for call in range(OPENS)])
    return seconds / OPENS, digest_frame(pyarrow.concat_tables(tables))


def time_take(take: Callable[[list[str], list[int]], Any], columns: str, limit: int) -> Result:
    names, rows = distinct_lines(columns), random.Random(1).choices(range(limit), k=TAKEN_ROWS)
    return time_frame(lambda: take(names, rows))


def distinct_lines(text: str) -> list[str]:
    return list(dict.fromkeys(text.splitlines()))


def open_tcb(path: str) -> tcbmap.Table:
    """The peers' files hold times as ticks."""
    return tcbmap.open(path, times="ticks")


def read_ipc(path: str) -> Any:
    return pyarrow.ipc.open_file(pyarrow.memory_map(path)).read_all()


def read_parquet(path: str) -> Any:
    return pyarrow.parquet.ParquetFile(path, memory_map=True).read(use_threads=False)


def read_csv(path: str) -> Any:
    absent = pyarrow.csv.ConvertOptions(
        null_values=[""], strings_can_be_null=True, quoted_strings_can_be_null=False
    )
    lines = pyarrow.csv.ParseOptions(ignore_empty_lines=False)
    return pyarrow.csv.read_csv(path, pyarrow.csv.ReadOptions(use_threads=False), lines, absent)


@task
def tcb_to_polars(path: str) -> Result:
    return time_frame(lambda: polars.DataFrame(open_tcb(path)))


@task
def parquet_to_polars(path: str) -> Result:
    return time_frame(lambda: polars.read_parquet(path))


@task
def tcb_to_arrow(path: str) -> Result:
    return time_frame(lambda: pyarrow.table(open_tcb(path)))


@task
def parquet_to_arrow(path: str) -> Result:
    return time_frame(lambda: read_parquet(path))


@task
def csv_to_parquet(path: str, output: str) -> Result:
    return timed(lambda: pyarrow.parquet.write_table(read_csv(path), output))[0], 0


@task
def parquet_to_csv(path: str, output: str) -> Result:
    return timed(lambda: pyarrow.csv.write_csv(read_parquet(path), output))[0], 0


@task
def require_same(ours: str, theirs: str) -> Result:
    """Compares two CSV files, or a table and a Parquet file, where they inferred the same type."""
    is_csv = ours.endswith(".csv")
    left = polars.DataFrame(read_csv(ours) if is_csv else tcbmap.open(ours))
    right = polars.DataFrame(read_csv(theirs) if is_csv else read_parquet(theirs))
    if left.shape != right.shape:
        sys.exit(f"{ours} and {theirs} differ in shape")
    for a, b in zip(map(canonical, left), map(canonical, right), strict=True):
        if a.dtype != b.dtype:
            print(f"note: {a.name!r} is {a.dtype} for us and {b.dtype} for them", file=sys.stderr)
        elif not a.equals(b):
            sys.exit(f"{ours} and {theirs} differ in column {a.name!r}")
    return 0.0, 0


@task
def tcb_open(path: str) -> Result:
    def count_columns() -> int:
        with tcbmap.open(path) as table:
            return len(table.columns)

    return time_opens(count_columns)


@task
def ipc_open(path: str) -> Result:
    def count_columns() -> int:
        with pyarrow.memory_map(path) as file:
            return len(pyarrow.ipc.open_file(file).schema.names)

    return time_opens(count_columns)


@task
def tcb_cell(path: str, name: str) -> Result:
    column = open_tcb(path).column(name)
    return time_values(lambda row: column[row], len(column))


@task
def ipc_cell(path: str, name: str) -> Result:
    column = read_ipc(path)[name].chunk(0)
    return time_values(lambda row: column[row].as_py(), len(column))


@task
def polars_cell(path: str, name: str) -> Result:
    column = polars.Series(read_ipc(path)[name])
    return time_values(lambda row: column.item(row), len(column))


@task
def tcb_row(path: str) -> Result:
    table = open_tcb(path)
    return time_rows(lambda row: table[row], len(table))


@task
def polars_row(path: str) -> Result:
    frame = polars.DataFrame(read_ipc(path))
    return time_rows(lambda row: frame.row(row, named=True), len(frame))


@task
def tcb_lookup(path: str, name: str) -> Result:
    table = open_tcb(path)
    index = table.index(name)
    return time_values(lambda key: index.find(key), len(table))


@task
def sqlite_lookup(path: str, name: str) -> Result:
    cursor = sqlite3.connect(path).cursor()
    cursor.executescript("PRAGMA mmap_size=4000000000; BEGIN")
    rows = cursor.execute("SELECT max(rowid) FROM big").fetchone()[0]
    query = f"SELECT rowid - 1 FROM big WHERE {name} = ?"
    return time_values(lambda key: cursor.execute(query, (key,)).fetchone()[0], rows)


@task
def tcb_slice(path: str, columns: str) -> Result:
    def select(names: list[str], share: float) -> Any:
        table = open_tcb(path)
        first = int(share * len(table))
        return pyarrow.table(table.select(names, slice(first, first + SLICE_ROWS)))

    return time_slices(select, columns)


@task
def ipc_slice(path: str, columns: str) -> Result:
    def select(names: list[str], share: float) -> Any:
        table = read_ipc(path)
        return table.select(names).slice(int(share * len(table)), SLICE_ROWS)

    return time_slices(select, columns)


@task
def tcb_take(path: str, columns: str) -> Result:
    def take(names: list[str], rows: list[int]) -> Any:
        return pyarrow.table(open_tcb(path).select(names, rows))

    return time_take(take, columns, len(open_tcb(path)))


@task
def ipc_take(path: str, columns: str) -> Result:
    def take(names: list[str], rows: list[int]) -> Any:
        return read_ipc(path).select(names).take(pyarrow.array(rows, pyarrow.uint32()))

    return time_take(take, columns, len(read_ipc(path)))


@task
def tcb_write(path: str, output: str) -> Result:
    table = read_parquet(path)
    return timed(lambda: tcbmap.write(output, table))[0], digest_frame(open_tcb(output))


@task
def parquet_write(path: str, output: str) -> Result:
    table = read_parquet(path)
    seconds, _ = timed(lambda: pyarrow.parquet.write_table(table, output))
    return seconds, digest_frame(read_parquet(output))


def warm_peers() -> None:
    """The peers load more of themselves on first use, which is no part of any task."""
    table = pyarrow.table({"number": [1, None], "text": ["a", "b"]})
    parquet, csv = io.BytesIO(), io.BytesIO()
    pyarrow.parquet.write_table(table, parquet)
    pyarrow.csv.write_csv(table, csv)
    pyarrow.parquet.ParquetFile(parquet).read(use_threads=False)
    pyarrow.csv.read_csv(io.BytesIO(csv.getvalue()))
    polars.read_parquet(parquet.getvalue())
    polars.DataFrame(table.take([1]))


def main() -> None:
    pyarrow.set_cpu_count(1)
    pyarrow.set_io_thread_count(1)
    warm_peers()
    print(*TASKS[sys.argv[1]](*sys.argv[2:]))


if __name__ == "__main__":
    main()
