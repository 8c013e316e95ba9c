"""Tables, and selections of their columns and rows."""

from __future__ import annotations

import os
from array import array
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from tcbmap import _native, _options
from tcbmap._errors import Error, StaleError
from tcbmap._options import Key, Mode, Path, Strings, Times

_MOST_COLUMNS_SHOWN = 40
_NOT_GIVEN: Any = object()


class Origin(NamedTuple):
    """The arguments of open(), with absolute paths, for opening the table in another process."""

    path: str
    table: str | None
    schema: bytes | None
    encryption_key: Key | None
    mac_key: Key | None
    mode: int
    accept_102: bool
    checksums: bool
    memory_limit: int
    times: int

    def __repr__(self) -> str:
        return repr(self.path) + (f", table {self.table!r}" if self.table else "")

    def open(self) -> Table:
        try:
            table = Table(
                os.fsencode(self.path),
                None if self.table is None else os.fsencode(self.table),
                self.schema,
                _options.key(self.encryption_key),
                _options.key(self.mac_key),
                self.mode,
                self.accept_102,
                self.checksums,
                self.memory_limit,
                self.times,
            )
        except Error as error:
            raise type(error)(f"{error} (opening {self!r})") from None
        table._origin = self
        return table


def reopen(origin: Origin, rows: int, file_bytes: int) -> Table:
    """Opens a table again, unless it is plainly no longer the one that row numbers refer to."""
    table = origin.open()
    if (len(table), table.file_bytes) != (rows, file_bytes):
        table.close()
        raise StaleError(f"{origin!r} has changed since it was first opened")
    return table


class Table(_native.Table):
    """An open table; see open(). table[5] is a row and table["name"] is a column."""

    __slots__ = ("__weakref__", "_origin")
    _origin: Origin

    def __enter__(self) -> Table:  # noqa: PYI034 (typing.Self needs Python 3.11)
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return map(self.row, range(len(self)))

    def __contains__(self, name: object) -> bool:
        """Whether there is a column of this name."""
        return name in self.columns

    @property
    def types(self) -> dict[str, str]:
        """Each column's type, in the notation of schema files."""
        return {name: self.column(name).type for name in self.columns}

    def find(self, /, **key: object) -> dict[str, Any] | None:
        """The first row with these values, such as find(id=7), or None."""
        row = self.index(*key).find(*key.values())
        return None if row is None else self.row(row)

    def find_all(self, /, **key: object) -> list[dict[str, Any]]:
        """All rows with these values, in row order."""
        return [self.row(row) for row in self.index(*key).find_all(*key.values())]

    def select(
        self,
        columns: str | Iterable[str] | None = None,
        rows: slice | Iterable[int] | None = None,
        *,
        strings: Strings | None = None,
        times: Times | None = None,
        batch_rows: int | None = None,
        batch_bytes: int | None = None,
    ) -> Selection:
        """Some columns and rows as an Arrow source. Nothing is read until it is consumed.

        `rows` is a slice, a range or any row numbers. `strings` fixes the Arrow layout of text,
        which otherwise suits the consumer, and `times` takes the place of open()'s.
        """
        if columns is None:
            names = tuple(self.columns)
        else:
            names = tuple(self.column(name).name for name in _options.names(columns))
        shared = self._share()
        shared._origin = self._origin
        return Selection(
            shared,
            names,
            _choose_rows(self, rows),
            None if strings is None else _options.choice("strings", strings, Strings),
            -1 if times is None else _options.choice("times", times, Times),
            (_options.size("batch_rows", batch_rows), _options.size("batch_bytes", batch_bytes)),
        )

    def __arrow_c_stream__(self, requested_schema: object = _NOT_GIVEN) -> object:
        """A new stream of the whole table."""
        return self.select().__arrow_c_stream__(requested_schema)

    def __reduce__(self) -> tuple[object, ...]:
        for key in (self._origin.encryption_key, self._origin.mac_key):
            if key is not None and not isinstance(key, os.PathLike):
                raise TypeError("a pickle would hold the key; give it as the Path of a key file")
        return reopen, (self._origin, len(self), self.file_bytes)

    def __repr__(self) -> str:
        if self.closed:
            return f"<tcbmap.Table {self._origin!r}, closed>"
        return _describe("Table", self, self.columns, len(self))


class Selection:
    """Columns and rows from Table.select(). It keeps the file open even if the table is closed."""

    def __init__(
        self,
        table: Table,
        columns: tuple[str, ...],
        rows: range | array[int],
        strings: int | None,
        times: int,
        batch_limits: tuple[int, int],
    ) -> None:
        self._table = table
        self._columns = columns
        self._rows = rows
        self._strings = strings
        self._times = times
        self._batch_limits = batch_limits

    @property
    def columns(self) -> list[str]:
        """The names of the chosen columns."""
        return list(self._columns)

    def __len__(self) -> int:
        return len(self._rows)

    def __arrow_c_stream__(self, requested_schema: object = _NOT_GIVEN) -> object:
        """A new stream. The protocol leaves casting to `requested_schema` to the consumer."""
        strings = self._strings
        if strings is None:
            # polars and DuckDB hold text as views, and pass no argument. pyarrow always passes
            # one, and can neither filter, sort nor join views. Either layout is right for both.
            layout = "view" if requested_schema is _NOT_GIVEN else "utf8"
            strings = _options.choice("strings", layout, Strings)
        rows = self._rows
        chosen = (rows.start, len(rows)) if isinstance(rows, range) else rows.tobytes()
        return self._table._stream(self._columns, chosen, strings, self._times, *self._batch_limits)

    def __repr__(self) -> str:
        return _describe("Selection", self._table, self.columns, len(self))


def _choose_rows(table: Table, rows: slice | Iterable[int] | None) -> range | array[int]:
    """A range with a step of 1, or a list."""
    every = range(len(table))
    if rows is None:
        return every
    if isinstance(rows, slice):
        rows = every[rows]
    if isinstance(rows, range) and rows.step == 1 and rows.start >= 0 and rows.stop <= len(every):
        return rows or range(0)
    return array("I", table._pack_rows(rows))


def _describe(kind: str, table: Table, columns: list[str], rows: int) -> str:
    shown = columns[:_MOST_COLUMNS_SHOWN]
    labels = [name if name.isprintable() else repr(name) for name in shown]
    width = max(map(len, labels), default=0)
    lines = [f"<tcbmap.{kind} {table._origin!r}: {rows:,} rows, {len(columns):,} columns>"]
    for name, label in zip(shown, labels):
        lines.append(f"  {label:{width}}  {table.column(name).type}")
    if len(columns) > len(shown):
        lines.append(f"  and {len(columns) - len(shown):,} more")
    return "\n".join(lines)


def _absolute(path: Path) -> str:
    """Unlike abspath, this keeps "..", which may follow a symbolic link."""
    text = os.fsdecode(path)
    return text if not text or os.path.isabs(text) else os.path.join(os.getcwd(), text)


def open(
    path: Path,
    *,
    table: str | None = None,
    schema: Path | None = None,
    encryption_key: Key | None = None,
    mac_key: Key | None = None,
    times: Times = "exact",
    mode: Mode = "auto",
    accept_102: bool = False,
    checksums: bool = True,
    memory_limit: int | None = None,
) -> Table:
    """Opens a file, or the `table` of that name in a pack or a folder.

    `schema` names the columns of a bare file: a schema file's path, or its text if that has a
    newline. A key is 32 bytes, 64 hex digits or the pathlib.Path of a key file. `times` says what
    becomes of a time finer than a microsecond: an error, or it is truncated, or all are ticks.
    """
    return Origin(
        _absolute(path),
        table,
        _options.schema(schema),
        _options.portable_key(encryption_key),
        _options.portable_key(mac_key),
        _options.choice("mode", mode, Mode),
        accept_102,
        checksums,
        _options.size("memory_limit", memory_limit),
        _options.choice("times", times, Times),
    ).open()


def tables(path: Path) -> list[str]:
    """The names of the tables in a pack or a folder."""
    return _native.tables(os.fsencode(path))
