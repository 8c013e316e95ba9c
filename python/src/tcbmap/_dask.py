"""Tables and their parts as one Dask frame. Dask, pandas and pyarrow are imported only when this is used."""

from __future__ import annotations

import errno
import glob
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from tcbmap import _options, _table
from tcbmap._errors import SchemaError, StaleError
from tcbmap._options import Condition, Path

if TYPE_CHECKING:
    import dask.dataframe
    import pandas

_PART = re.compile(r"\.[0-9a-f]{16}\.part$")


@dataclass(frozen=True)
class _Partition:
    origin: _table.Origin
    version: _table.Version
    rows: range
    first_label: int


def _read_partition(
    partition: _Partition, columns: list[str], where: list[Condition], schema: bytes
) -> pandas.DataFrame:
    import pandas
    import pyarrow
    import pyarrow.ipc

    fields = pyarrow.ipc.read_schema(pyarrow.py_buffer(schema))
    try:
        table = _table.reopen(partition.origin, partition.version)
    except FileNotFoundError as error:
        raise StaleError(f"{partition.origin!r} is gone, or this worker cannot see it") from error
    with table:
        selection = table.select(columns, partition.rows, where)
        arrow = pyarrow.table(selection, schema=pyarrow.schema(map(fields.field, columns)))
    # With NumPy's types, an absent value would turn the integers of its partition into floats.
    frame = arrow.to_pandas(types_mapper=pandas.ArrowDtype, use_threads=False)
    frame.index = (
        pandas.RangeIndex(len(arrow) if columns else len(selection)) + partition.first_label
    )
    return frame


def _matching_tables(pattern: str) -> list[str]:
    """Leaves out the files of parts, whose rows their tables already give."""
    return sorted(path for path in glob.glob(pattern, recursive=True) if not _PART.search(path))


def _expand(patterns: Path | Iterable[Path]) -> list[str]:
    paths: list[str] = []
    for given in [patterns] if isinstance(patterns, str | os.PathLike) else patterns:
        pattern = os.fspath(given)
        found = [pattern] if os.path.exists(pattern) else _matching_tables(pattern)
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


def _split(
    table: _table.Table, where: list[Condition], partition_rows: int, first_label: int
) -> Iterator[_Partition]:
    """Leaves out the parts whose bounds rule the conditions out. A worker opens only its part."""
    for path, first_row, count, file_bytes, content_id in table._parts(_options.where(where)):
        origin, version, rows = table._origin, table._version(), range(count)
        if path is not None:
            origin = origin._replace(path=os.fsdecode(path))
            version = _table.Version(count, file_bytes, content_id)
        for first in rows[::partition_rows]:
            label = first_label + first_row + first
            yield _Partition(origin, version, rows[first : first + partition_rows], label)


def _common_schema(schemas: list[Any]) -> bytes:
    """Files that agree in their TCB types may have been written from different Arrow types."""
    import pyarrow

    try:
        schema = pyarrow.unify_schemas(schemas, promote_options="permissive")
    except pyarrow.ArrowException as error:
        raise SchemaError(str(error)) from None
    return bytes(schema.serialize())


def read_dask(
    paths: Path | Iterable[Path],
    columns: str | Iterable[str] | None = None,
    where: Iterable[Condition] | None = None,
    *,
    partition_rows: int = 2_000_000,
    **open_options: Any,
) -> dask.dataframe.DataFrame:
    """The tables that match a glob, or several, as a frame with a partition per part and row range.

    Each worker opens the files itself, with `open_options` as for open(), and reads only the
    columns that the computation uses and the rows that meet `where`, as for Table.select(). The
    index numbers the rows of all files from 0; under `where`, from the start of each partition.
    """
    import dask.dataframe
    import pyarrow

    _options.size("partition_rows", partition_rows)
    open_options.setdefault("threads", 1)  # Dask runs a partition on each core
    chosen = None if columns is None else _options.names(columns)
    conditions = _options.repeatable(where)
    files = _expand(paths)
    with _table.open(files[0], **open_options) as table:
        types = _value_types(table, chosen)
        empty = _Partition(table._origin, table._version(), range(0), 0)

    partitions: list[_Partition] = []
    schemas = []
    total = 0
    for path in files:
        with _table.open(path, **open_options) as table:
            _require_same(path, _value_types(table, chosen), files[0], types)
            schemas.append(pyarrow.table(table.select(types, range(0), conditions)).schema)
            partitions += _split(table, conditions, partition_rows, total)
            total += len(table)
    arguments: dict[str, Any] = {"where": conditions, "schema": _common_schema(schemas)}
    return dask.dataframe.from_map(
        _read_partition,
        partitions or [empty],
        columns=list(types),
        meta=_read_partition(empty, list(types), **arguments),
        divisions=[*(part.first_label for part in partitions), total - 1] if partitions else None,
        label="read-tcb",
        enforce_metadata=False,
        **arguments,
    )
