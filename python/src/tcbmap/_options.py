"""Arguments as the extension takes them."""

import os
import pathlib
import sys
from collections.abc import Iterable
from typing import Any, Literal, SupportsIndex, TypeAlias, get_args

from tcbmap import _convert

Path: TypeAlias = str | os.PathLike[str]
Key: TypeAlias = bytes | bytearray | str | os.PathLike[str]
Condition: TypeAlias = tuple[str, str, Any]
# As the extension takes conditions: a column, a tcb_operator and a constant.
Where: TypeAlias = tuple[tuple[str, int, Any], ...]

# Each in the order of its C enum.
Mode: TypeAlias = Literal["auto", "map", "copy"]
Layout: TypeAlias = Literal["fast", "small", "raw"]
Strings: TypeAlias = Literal["utf8", "view", "dictionary"]
Times: TypeAlias = Literal["exact", "truncate", "ticks"]

_LONGEST_KEY_FILE = 4096
_ALL_CORES = 2**32 - 1
_OPERATORS = {
    "==": 0,
    "=": 0,
    "!=": 1,
    "<": 2,
    "<=": 3,
    ">": 4,
    ">=": 5,
    "in": 7,
    "startswith": 8,
    "contains": 9,
}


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


def threads(count: int | None) -> int:
    return min(size("threads", count), _ALL_CORES) or _ALL_CORES


def _condition(condition: Condition) -> tuple[str, int, Any]:
    if not isinstance(condition, tuple | list) or len(condition) != 3:
        raise TypeError(f"where is a list of (column, operator, value), and has {condition!r}")
    column, operator, value = condition
    if not isinstance(operator, str) or operator not in _OPERATORS:
        raise ValueError(f"an operator is one of {', '.join(_OPERATORS)}, not {operator!r}")
    if operator == "in":
        try:
            value = tuple(item for item in _convert.make_tuple(value) if item is not None)
        except TypeError as error:
            raise TypeError(f"column {column}: 'in' takes several values, not {value!r}") from error
    return column, _OPERATORS[operator], value


def where(conditions: Iterable[Condition] | None) -> Where:
    return () if conditions is None else tuple(map(_condition, conditions))


def repeatable(conditions: Iterable[Condition] | None) -> list[Condition]:
    """The same conditions with no iterator left in them, for using more than once."""
    signs = {number: sign for sign, number in _OPERATORS.items()}
    return [(column, signs[number], value) for column, number, value in where(conditions)]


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
