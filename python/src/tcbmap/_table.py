"""Tables, and selections of their columns and rows."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, cast

from tcbmap import _convert, _native, _options
from tcbmap._errors import Error, StaleError
from tcbmap._options import Condition, Key, Mode, Path, Strings, Times, Where

_MOST_COLUMNS_SHOWN = 40
_PLAIN = ("utf8", None)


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
    threads: int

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
                self.threads,
            )
        except Error as error:
            raise type(error)(f"{error} (opening {self!r})") from None
        table._origin = self
        table._stamp = None if table.content_id else os.stat(self.path)
        return table


class Version(NamedTuple):
    """What tells one version of a table from another. Without a content id, its file has to."""

    rows: int
    file_bytes: int
    content_id: int | None
    modified: int = 0
    host: str = ""
    inode: int = 0  # catches a replacement within one tick of the file system's clock

    def is_same(self, other: Version) -> bool:
        """A copy on another host has another inode."""
        return self == other if self.host == other.host else self[:4] == other[:4]


def reopen(origin: Origin, version: Version) -> Table:
    """Opens a table again, unless it is no longer the one that row numbers refer to."""
    table = origin.open()
    if not table._version().is_same(version):
        table.close()
        raise StaleError(f"{origin!r} has changed since it was first opened")
    return table


class Table(_native.Table):
    """An open table; see open(). table[5] is a row and table["name"] is a column."""

    __slots__ = ("__weakref__", "_origin", "_stamp")
    _origin: Origin
    _stamp: os.stat_result | None  # of a file that has no content id, when it was opened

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
        rows: slice | Iterable[int | None] | None = None,
        where: Iterable[Condition] | None = None,
        *,
        strings: Strings = "utf8",
        times: Times | None = None,
        batch_rows: int | None = None,
        batch_bytes: int | None = None,
    ) -> Selection:
        """Some columns and rows as an Arrow source. Nothing is read until it is consumed.

        `rows` is a slice, a range or any row numbers, where None gives a row of nulls. `where`
        keeps those rows that meet all of its conditions, such as [("age", ">=", 18)]. `strings` is
        the Arrow layout of text, and `times` takes the place of open()'s.
        """
        names = None
        if columns is not None:
            names = tuple(self.column(name).name for name in _options.names(columns))
        # Taking a few rows is so quick that the calls for arguments not given would show.
        conditions = () if where is None else _options.where(where)
        layout = _options.choice("strings", strings, Strings) if strings not in _PLAIN else 0
        limits = (0, 0)
        if batch_rows is not None or batch_bytes is not None:
            limits = (
                _options.size("batch_rows", batch_rows),
                _options.size("batch_bytes", batch_bytes),
            )
        if conditions:
            self._stream((), (0, 0), conditions, 0, 0, 0, None)  # raises for a wrong one
        return Selection(
            self._twin(times), names, _choose_rows(self, rows), conditions, layout, limits
        )

    def _twin(self, times: Times | None = None) -> Table:
        """The same open table, which closing this one leaves open."""
        origin = self._origin
        if times is not None:
            origin = origin._replace(times=_options.choice("times", times, Times))
        twin = self._share(origin.times)
        twin._origin, twin._stamp = origin, self._stamp
        return twin

    def _version(self) -> Version:
        version = Version(len(self), self.file_bytes, self.content_id)
        if self._stamp is None:
            return version
        from platform import node

        return Version(*version[:3], self._stamp.st_mtime_ns, node(), self._stamp.st_ino)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """A new stream of the whole table."""
        return self.select().__arrow_c_stream__(requested_schema)

    def __reduce__(self) -> tuple[object, ...]:
        for key in (self._origin.encryption_key, self._origin.mac_key):
            if key is not None and not isinstance(key, os.PathLike):
                raise TypeError("a pickle would hold the key; give it as the Path of a key file")
        return reopen, (self._origin, self._version())

    def __repr__(self) -> str:
        if self.closed:
            return f"<tcbmap.Table {self._origin!r}, closed>"
        return _describe("Table", self, self.columns, len(self))


class Selection:
    """Columns and rows from Table.select(). It keeps the file open even if the table is closed."""

    __slots__ = (
        "__weakref__",
        "_batch_limits",
        "_columns",
        "_rows",
        "_strings",
        "_table",
        "_where",
    )

    def __init__(
        self,
        table: Table,
        columns: tuple[str, ...] | None,
        rows: tuple[int, int] | bytes,
        where: Where,
        strings: int,
        batch_limits: tuple[int, int],
    ) -> None:
        self._table = table
        self._columns = columns
        self._rows = rows
        self._where = where
        self._strings = strings
        self._batch_limits = batch_limits

    @property
    def columns(self) -> list[str]:
        """The names of the chosen columns."""
        return self._table.columns if self._columns is None else list(self._columns)

    def __len__(self) -> int:
        """With conditions, this tests the rows."""
        rows = self._rows
        if self._where:
            return _native.count(self._table._stream((), rows, self._where, 0, 0, 0, None))
        return len(rows) // 8 if isinstance(rows, bytes) else rows[1]

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """A new stream. A column takes its requested type if that means the same as its own."""
        return self._table._stream(
            self._columns,
            self._rows,
            self._where,
            self._strings,
            *self._batch_limits,
            requested_schema,
        )

    def __repr__(self) -> str:
        return _describe("Selection", self._table, self.columns, len(self))


def _as_int64(rows: Any) -> bytes | None:
    """The bytes of an array of integers without nulls, which spares making an object of each."""
    numpy = sys.modules.get("numpy")
    if numpy is None:
        return None
    if type(rows) is not numpy.ndarray:
        if not hasattr(rows, "__array__") or hasattr(rows, "_mask"):
            return None
        rows = numpy.asarray(rows)
    if rows.dtype.type is not numpy.int64 or not rows.dtype.isnative:
        kind = rows.dtype.kind
        if kind not in "iu" or (kind == "u" and rows.max(initial=0) > sys.maxsize):
            return None
        rows = rows.astype(numpy.int64)
    return cast(bytes, rows.tobytes()) if rows.ndim == 1 else None


def _choose_rows(
    table: Table, rows: slice | Iterable[int | None] | None
) -> tuple[int, int] | bytes:
    """A first row and a count, or a packed list."""
    if rows is None:
        return 0, len(table)
    if isinstance(rows, slice):
        rows = range(len(table))[rows]
    if isinstance(rows, range) and rows.step == 1 and rows.start >= 0 and rows.stop <= len(table):
        return (rows.start, len(rows)) if rows else (0, 0)
    integers = _as_int64(rows)
    if integers is None:
        return table._pack_rows(_convert.make_tuple(rows))
    return table._pack_integers(integers)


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
    threads: int | None = None,
) -> Table:
    """Opens a file, a table in parts, or the `table` of that name in a pack or a folder.

    `schema` names the columns of a bare file: a schema file's path, or its text if that has a
    newline. A key is 32 bytes, 64 hex digits or the pathlib.Path of a key file. `times` says what
    becomes of a time finer than a microsecond: an error, or it is truncated, or all are ticks.
    `threads` limits the threads that make Arrow batches and verify, by default one for each core.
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
        _options.threads(threads),
    ).open()


def tables(path: Path) -> list[str]:
    """The names of the tables in a pack or a folder."""
    return _native.tables(os.fsencode(path))
