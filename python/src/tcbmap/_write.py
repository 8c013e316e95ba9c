"""Writing tables."""

import os
import sys
from collections.abc import Iterable
from typing import Protocol, TypeAlias

from tcbmap import _native, _options
from tcbmap._options import Key, Layout, Path
from tcbmap._table import Selection, Table

Keys: TypeAlias = str | Iterable[str | Iterable[str]]


class ArrowSource(Protocol):
    def __arrow_c_stream__(self) -> object: ...


def _with_pandas_index(source: ArrowSource) -> ArrowSource:
    """A frame's own stream leaves out an index of evenly spaced keys, even one with a name."""
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(source, pandas.DataFrame) and source.index.name is not None:
        import pyarrow

        source = pyarrow.Table.from_pandas(source, preserve_index=True)
    return source


def _keys(keys: Keys) -> tuple[tuple[str, ...], ...]:
    return tuple(map(_options.names, [keys] if isinstance(keys, str) else keys))


def _original(source: ArrowSource) -> Table | None:
    """The table whose unique keys and references are sure to hold for the source too."""
    if isinstance(source, Selection):
        return None if isinstance(source._rows, bytes) else source._table
    return source if isinstance(source, Table) else None


def write(
    path: Path,
    source: ArrowSource,
    *,
    indexes: Keys | None = None,
    unique: Keys = (),
    sort_by: str | Iterable[str] | None = None,
    append: bool = False,
    split_rows: int | None = None,
    layout: Layout = "fast",
    version: int = 106,
    bare: bool = False,
    truncate_times: bool = False,
    encryption_key: Key | None = None,
    mac_key: Key | None = None,
    may_drop_encryption: bool = False,
    may_drop_mac: bool = False,
    memory_limit: int | None = None,
    threads: int | None = None,
) -> None:
    """Writes a pyarrow table or reader, a polars or pandas frame, a DuckDB relation or the like.

    The table is replaced in one step, and not at all after an error; `append` adds the rows to it
    as a new part. Each of `indexes` and `unique` is a column's name, or several for a composite
    key. Without `indexes`, a source that came from a table keeps that table's. A type or a value
    that TCB cannot hold is an error that names the column; `truncate_times` allows nanoseconds to
    be cut to ticks of 100 ns. Past `memory_limit` bytes, rows are spilled to temporary files.
    """
    if not hasattr(source, "__arrow_c_stream__"):
        raise TypeError(
            f"a {type(source).__name__} is not an Arrow source: it has no __arrow_c_stream__"
        )
    inherit = indexes is None and not bare and not append
    order = () if sort_by is None else (_options.names(sort_by),)
    _native.write(
        os.fsencode(path),
        (_with_pandas_index(source).__arrow_c_stream__(), truncate_times),
        (
            _keys(indexes or ()),
            _keys(unique),
            order,
            inherit,
            _original(source) if inherit else None,
        ),
        (
            version,
            _options.choice("layout", layout, Layout),
            bare,
            append,
            _options.size("split_rows", split_rows),
        ),
        (_options.key(encryption_key), _options.key(mac_key), may_drop_encryption, may_drop_mac),
        (_options.size("memory_limit", memory_limit), _options.threads(threads)),
    )


def pack(folder: Path, path: Path) -> None:
    """Writes the tables of a folder, byte for byte, as one file; see open()'s `table`."""
    _native.pack(os.fsencode(folder), os.fsencode(path))
