"""Writing tables."""

import os
import sys
from collections.abc import Iterable
from typing import Protocol

from tcbmap import _native, _options
from tcbmap._options import Key, Layout, Path


class ArrowSource(Protocol):
    def __arrow_c_stream__(self) -> object: ...


def _with_pandas_index(source: ArrowSource) -> ArrowSource:
    """A frame's own stream leaves out an index of evenly spaced keys, even one with a name."""
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(source, pandas.DataFrame) and source.index.name is not None:
        import pyarrow

        source = pyarrow.Table.from_pandas(source, preserve_index=True)
    return source


def write(
    path: Path,
    source: ArrowSource,
    *,
    indexes: str | Iterable[str | Iterable[str]] = (),
    layout: Layout = "fast",
    version: int = 106,
    bare: bool = False,
    truncate_times: bool = False,
    encryption_key: Key | None = None,
    mac_key: Key | None = None,
) -> None:
    """Writes a pyarrow table or reader, a polars or pandas frame, a DuckDB relation or the like.

    The file is replaced in one step, and not at all after an error. Each of `indexes` is a column's
    name, or several for a composite key. A type or a value that TCB cannot hold is an error that
    names the column; `truncate_times` allows nanoseconds to be cut to ticks of 100 ns.
    """
    if not hasattr(source, "__arrow_c_stream__"):
        raise TypeError(
            f"a {type(source).__name__} is not an Arrow source: it has no __arrow_c_stream__"
        )
    _native.write(
        os.fsencode(path),
        _with_pandas_index(source).__arrow_c_stream__(),
        tuple(map(_options.names, [indexes] if isinstance(indexes, str) else indexes)),
        version,
        _options.choice("layout", layout, Layout),
        bare,
        truncate_times,
        _options.key(encryption_key),
        _options.key(mac_key),
    )


def pack(folder: Path, path: Path) -> None:
    """Writes the tables of a folder, byte for byte, as one file; see open()'s `table`."""
    _native.pack(os.fsencode(folder), os.fsencode(path))
