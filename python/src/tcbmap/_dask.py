"""Many files as one Dask frame. Dask, pandas and pyarrow are imported only when this is used."""

from __future__ import annotations

import errno
import glob
import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from tcbmap import _options, _table
from tcbmap._errors import SchemaError
from tcbmap._options import Path

if TYPE_CHECKING:
    import dask.dataframe
    import pandas


@dataclass(frozen=True)
class _Partition:
    origin: _table.Origin
    file_rows: int
    file_bytes: int
    modified: int  # only gives the tasks of a rewritten file new names
    rows: range
    first_label: int


def _read_partition(partition: _Partition, columns: list[str]) -> pandas.DataFrame:
    import pandas
    import pyarrow

    with _table.reopen(partition.origin, partition.file_rows, partition.file_bytes) as table:
        arrow = pyarrow.table(table.select(columns, partition.rows, strings="utf8"))
    # With NumPy's types, an absent value would turn the integers of its partition into floats.
    frame = arrow.to_pandas(types_mapper=pandas.ArrowDtype, use_threads=False)
    frame.index = pandas.RangeIndex(len(partition.rows)) + partition.first_label
    return frame


def _expand(patterns: Path | Iterable[Path]) -> list[str]:
    paths: list[str] = []
    for given in [patterns] if isinstance(patterns, str | os.PathLike) else patterns:
        pattern = os.fspath(given)
        found = [pattern] if os.path.exists(pattern) else sorted(glob.glob(pattern, recursive=True))
        if not found:
            raise FileNotFoundError(errno.ENOENT, "no file matches", pattern)
        paths += found
    if not paths:
        raise ValueError("there are no files to read")
    return paths


def _value_types(table: _table.Table, columns: tuple[str, ...] | None) -> dict[str, str]:
    """Whether a row may be absent makes no difference to a frame."""
    types = table.types
    chosen = types if columns is None else {name: types.get(name, "missing") for name in columns}
    return {name: kind.removesuffix("?") for name, kind in chosen.items()}


def _require_same(path: str, types: dict[str, str], first_path: str, first: dict[str, str]) -> None:
    for name in first | types:
        if types.get(name) != first.get(name):
            raise SchemaError(
                f"column {name!r} is {types.get(name, 'missing')} in {path} "
                f"but {first.get(name, 'missing')} in {first_path}"
            )


def _split(table: _table.Table, partition_rows: int, first_label: int) -> list[_Partition]:
    origin, rows = table._origin, range(len(table))
    identity = (origin, len(rows), table.file_bytes, os.stat(origin.path).st_mtime_ns)
    return [
        _Partition(*identity, rows[first : first + partition_rows], first_label + first)
        for first in rows[::partition_rows]
    ]


def read_dask(
    paths: Path | Iterable[Path],
    columns: str | Iterable[str] | None = None,
    *,
    partition_rows: int = 2_000_000,
    **open_options: Any,
) -> dask.dataframe.DataFrame:
    """The files that match a glob, or several, as a frame with a partition per file and row range.

    Each worker opens the files itself, with `open_options` as for open(), and reads only the
    columns that the computation uses. The index numbers the rows of all files from 0.
    """
    import dask.dataframe

    _options.size("partition_rows", partition_rows)
    chosen = None if columns is None else _options.names(columns)
    files = _expand(paths)
    with _table.open(files[0], **open_options) as table:
        types = _value_types(table, chosen)
        empty = _Partition(table._origin, len(table), table.file_bytes, 0, range(0), 0)
    meta = _read_partition(empty, list(types))

    partitions: list[_Partition] = []
    total = 0
    for path in files:
        with _table.open(path, **open_options) as table:
            _require_same(path, _value_types(table, chosen), files[0], types)
            partitions += _split(table, partition_rows, total)
            total += len(table)
    return dask.dataframe.from_map(
        _read_partition,
        partitions or [empty],
        columns=list(types),
        meta=meta,
        divisions=[*(part.first_label for part in partitions), total - 1] if total else None,
        label="read-tcb",
        enforce_metadata=False,
    )
