"""What the sides share: the clock, and digests that do not depend on the format."""

import functools
import itertools
import time
import zlib
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numpy
import polars
import pyarrow
import pyarrow.ipc

Result = tuple[float, int]
T = TypeVar("T")

TAKEN_ROWS = 1_000
TAKES = 20


def timed(work: Callable[[], T]) -> tuple[float, T]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def canonical(column: polars.Series) -> polars.Series:
    """The same values get the same type, whichever format held them."""
    if column.dtype.is_nested():
        return canonical(column.explode())
    if column.dtype in (polars.Date, polars.Datetime):
        return column.dt.epoch("us")
    if column.dtype.is_float():
        return column.cast(polars.Float64)
    if column.dtype.is_integer() or column.dtype == polars.Boolean:
        return column.cast(polars.Int64)
    return column.cast(polars.String)


def digest_frame(source: Any) -> int:
    """Does not depend on the order of rows, which a query engine may change."""
    columns = polars.DataFrame(source).iter_columns()
    return zlib.crc32(repr([(c.name, canonical(c).hash().sum()) for c in columns]).encode())


def time_frame(load: Callable[[], Any]) -> Result:
    seconds, frame = timed(load)
    return seconds, digest_frame(frame)


def read_ipc(path: str) -> Any:
    return pyarrow.ipc.open_file(pyarrow.memory_map(path)).read_all()


@functools.cache
def seeds(_path: str) -> Iterator[int]:
    return itertools.count()


def time_takes(path: str, take: Callable[[Any], Any], row_count: int) -> Result:
    """Each timed take has new rows. The digest is of rows that every side takes, spelt by pyarrow,
    because polars' hashes differ between its releases."""
    picks = numpy.random.RandomState(next(seeds(path))).randint(row_count, size=(TAKES, TAKEN_ROWS))
    seconds = sum(timed(functools.partial(take, rows))[0] for rows in picks)
    common = take(numpy.random.RandomState(2**31).randint(row_count, size=10))
    values = [str(value) for row in common.to_pylist() for value in row.values()]
    return seconds / TAKES, zlib.crc32(repr(values).encode())
