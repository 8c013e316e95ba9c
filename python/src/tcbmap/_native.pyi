from collections.abc import Iterator
from typing import Any, final, overload

from typing_extensions import Self

version: str
has_openssl: bool

@final
class Column:
    @property
    def name(self) -> str: ...
    @property
    def tag(self) -> int: ...
    @property
    def type(self) -> str: ...
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[Any]: ...
    @overload
    def __getitem__(self, rows: slice, /) -> list[Any]: ...
    @overload
    def __getitem__(self, row: int, /) -> Any: ...

@final
class Index:
    def find(self, *key: object) -> int | None: ...
    def find_all(self, *key: object) -> list[int]: ...

class Table:
    def __new__(
        cls,
        path: bytes,
        table: bytes | None,
        schema: bytes | None,
        encryption_key: bytes | str | None,
        mac_key: bytes | str | None,
        mode: int,
        accept_102: bool,
        checksums: bool,
        memory_limit: int,
        times: int,
        /,
    ) -> Self: ...
    @property
    def columns(self) -> list[str]: ...
    @property
    def file_bytes(self) -> int: ...
    @property
    def closed(self) -> bool: ...
    def __len__(self) -> int: ...
    @overload
    def __getitem__(self, row: int, /) -> dict[str, Any]: ...
    @overload
    def __getitem__(self, column: str, /) -> Column: ...
    def row(self, number: int, /) -> dict[str, Any]: ...
    def column(self, name: str, /) -> Column: ...
    def index(self, *columns: str) -> Index: ...
    def verify(self) -> None: ...
    def close(self) -> None: ...
    def _share(self) -> Self: ...
    def _stream(
        self,
        columns: tuple[str, ...],
        rows: tuple[int, int] | bytes,
        strings: int,
        times: int,
        batch_rows: int,
        batch_bytes: int,
        /,
    ) -> object: ...

def tables(path: bytes, /) -> list[str]: ...
def write(
    path: bytes,
    stream: object,
    indexes: tuple[tuple[str, ...], ...],
    version: int,
    layout: int,
    bare: bool,
    truncate_times: bool,
    encryption_key: bytes | str | None,
    mac_key: bytes | str | None,
    /,
) -> None: ...
