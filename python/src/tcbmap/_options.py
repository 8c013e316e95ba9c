"""Arguments as the extension takes them."""

import os
import pathlib
import sys
from collections.abc import Iterable
from typing import Literal, SupportsIndex, TypeAlias, get_args

Path: TypeAlias = str | os.PathLike[str]
Key: TypeAlias = bytes | bytearray | str | os.PathLike[str]

# Each in the order of its C enum.
Mode: TypeAlias = Literal["auto", "map", "copy"]
Layout: TypeAlias = Literal["fast", "small", "raw"]
Strings: TypeAlias = Literal["utf8", "view", "dictionary"]
Times: TypeAlias = Literal["exact", "truncate", "ticks"]

_LONGEST_KEY_FILE = 4096


def choice(argument: str, value: str, choices: object) -> int:
    names = get_args(choices)
    if value not in names:
        raise ValueError(f"{argument} is one of {', '.join(map(repr, names))}, not {value!r}")
    return names.index(value)


def size(argument: str, value: int | None) -> int:
    """0 asks the library for its default."""
    if value is None:
        return 0
    if not isinstance(value, SupportsIndex):
        raise TypeError(f"{argument} is an integer, not {value!r}")
    if value < 1:
        raise ValueError(f"{argument} is at least 1, not {value!r}")
    return min(value, sys.maxsize)


def names(columns: str | Iterable[str]) -> tuple[str, ...]:
    return (columns,) if isinstance(columns, str) else tuple(columns)


def schema(given: Path | None) -> bytes | None:
    if isinstance(given, str) and "\n" in given:
        return given.encode()
    return None if given is None else pathlib.Path(given).read_bytes()


def key(given: Key | None) -> bytes | str | None:
    if isinstance(given, os.PathLike):
        with open(given, "rb") as file:
            return file.read(_LONGEST_KEY_FILE).decode(errors="replace")
    return bytes(given) if isinstance(given, bytearray) else given


def portable_key(given: Key | None) -> Key | None:
    """A key that means the same in any working directory."""
    return pathlib.Path(given).absolute() if isinstance(given, os.PathLike) else given
