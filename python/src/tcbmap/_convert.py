"""Conversions that the extension calls, for types that the stable ABI has no functions for."""

from __future__ import annotations

import math
import os
import sys
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from numbers import Integral, Rational, Real
from typing import TYPE_CHECKING, Any
from uuid import UUID

from tcbmap import _errors, _times

if TYPE_CHECKING:
    from tcbmap import _native

make_time = _times.make_time

# Arrow types whose arrays give the same objects through numpy, several times as fast.
_SAME_IN_NUMPY = {"int32", "int64", "uint32", "uint64", "double", "string", "large_string"}

# By tcb_status. Any other is a ValueError.
_EXCEPTIONS: dict[int, type[Exception]] = {
    -1: OSError,
    -2: _errors.NotTcbError,
    -3: _errors.UnsupportedError,
    -4: _errors.CorruptError,
    -5: _errors.SealError,
    -6: _errors.LimitError,
    -7: MemoryError,
    -8: TypeError,
    -11: _errors.SchemaError,
    -12: KeyError,
    -14: _errors.StaleError,
}


def make_error(status: int, errno: int, message: bytes, path: bytes | None) -> Exception:
    text = message.decode(errors="backslashreplace")
    text = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
    if errno:
        return OSError(errno, text, None if path is None else os.fsdecode(path))
    return _EXCEPTIONS.get(status, ValueError)(text)


def make_uuid(stored: bytes) -> UUID:
    return UUID(bytes_le=stored)


def make_decimal(scaled: int, scale: int) -> Decimal:
    """From text, which no context rounds."""
    return Decimal(f"{scaled}E-{scale}")


def _exact(value: object, *, as_written: bool = False) -> Rational | float | None:
    """A number as a fraction, or as infinity, which also stands for NaN: both are above all."""
    if isinstance(value, Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    if isinstance(value, Real):
        value = Decimal(repr(float(value)) if as_written else float(value))
    if not isinstance(value, Decimal):
        return None
    if value.is_nan():
        return math.inf
    if not value or abs(value.adjusted()) < 400:
        return Fraction(value) if value.is_finite() else float(value)
    # Spelling out such a power of ten would take long, and any as far out compares the same.
    return Fraction(10) ** (400 if value.adjusted() > 0 else -400) * (-1 if value < 0 else 1)


def _nearest_integer(number: Any, least: int, most: int) -> tuple[int, int]:
    nearest = math.floor(min(max(number, least), most))
    return nearest, (number > nearest) - (number < nearest)


def _nearest_float(value: Any, is_key: bool) -> tuple[float, int]:
    try:
        nearest = float(value)
    except OverflowError:
        nearest = math.inf if value > 0 else -math.inf
    if is_key or not isinstance(value, Integral):
        return nearest, 0
    whole = int(value)  # numpy would compare its integers as floats
    return nearest, (whole > nearest) - (whole < nearest)


def _stored_number(kind: str, scale: int, value: Any, is_key: bool) -> Any:
    """The number that a column of integers would store for `value`, or None."""
    if kind in _times.KINDS:
        ticks = _times.ticks_of(kind, value)
        is_ticks = isinstance(value, Rational) and type(value).__name__ != "timedelta64"
        return _exact(value) if is_ticks else ticks
    if kind.startswith("decimal"):
        number = _exact(value, as_written=True)
        return None if number is None else number * 10**scale
    return None if is_key and not isinstance(value, Rational) else _exact(value)


def make_constant(
    column: str, kind: str, scale: int, value: Any, is_key: bool
) -> tuple[object, int]:
    """The nearest value that a column can store, and 1 or -1 if `value` lies above or below it."""
    if kind == "uuid":
        if isinstance(value, UUID | str):
            return (UUID(value) if isinstance(value, str) else value).bytes_le, 0
    elif kind == "bool":
        if isinstance(value, bool) or getattr(value, "dtype", None) == "bool":
            return bool(value), 0
    elif kind in ("float", "double"):
        if isinstance(value, Real | Decimal):
            return _nearest_float(value, is_key)
    elif kind not in ("string", "bytes"):
        number = _stored_number(kind, scale, value, is_key)
        if number is not None:
            least = 0 if kind == "uint64" else -(2**63)
            return _nearest_integer(number, least, least + 2**64 - 1)
    wanted = f", which takes {_times.KINDS[kind]}, or ticks," if kind in _times.KINDS else ","
    raise TypeError(f"column {column} is {kind}{wanted} so it cannot be compared with {value!r}")


def _is_whole_pyarrow(values: Any) -> bool:
    is_pyarrow = type(values).__module__ == "pyarrow.lib"
    return is_pyarrow and values.null_count == 0 and "numpy" in sys.modules


def make_tuple(values: Any) -> tuple[Any, ...]:
    """The items of any iterable, or of a numpy, pandas, polars or Arrow array, as objects."""
    if isinstance(values, list | tuple):
        return tuple(values)
    if isinstance(values, str | bytes):
        raise TypeError(f"expected several values, not {values!r}")
    dtype = getattr(values, "dtype", None)
    if hasattr(dtype, "na_value"):
        return tuple(values.to_numpy(object, na_value=None))  # pandas has its own None
    if getattr(dtype, "kind", None) in ("m", "M"):
        # tolist() would give plain integers for nanoseconds. NaT differs from itself.
        return tuple(None if value != value else value for value in values)  # noqa: PLR0124
    if str(getattr(values, "type", "")) in _SAME_IN_NUMPY and _is_whole_pyarrow(values):
        values = values.to_numpy(zero_copy_only=False)
    if hasattr(values, "tolist"):
        items = values.tolist()
        return tuple(map(tuple, items) if getattr(values, "ndim", 1) == 2 else items)
    if hasattr(values, "to_list") and getattr(values.dtype, "time_unit", None) != "ns":
        return tuple(values.to_list())
    if hasattr(values, "__arrow_c_stream__") or hasattr(values, "__arrow_c_array__"):
        import pyarrow

        read = pyarrow.array if hasattr(values, "__arrow_c_array__") else pyarrow.chunked_array
        return tuple(read(values).to_pylist())
    return tuple(values)


def merge_by_key(
    table: _native.Table, names: Iterable[str], rows: list[int], parts: int, greatest: bool
) -> list[int]:
    """Sorts the rows that several parts found, or keeps those of the greatest `parts` values."""
    ticks = table._share(2)
    columns = [ticks.column(name) for name in names]

    def key(row: int) -> list[tuple[bool, Any]]:
        cells = (column[row] for column in columns)
        return [(True, 0) if cell != cell else (False, cell) for cell in cells]  # noqa: PLR0124

    rows.sort(key=key)
    if not greatest:
        return rows
    last = key(rows[-1])[:parts]
    return [row for row in rows if key(row)[:parts] == last]


class _LentNumbers:
    """The file's own bytes, for numpy, which keeps this and so the table."""

    def __init__(self, table: object, address: int, kind: str, shape: tuple[int, ...]) -> None:
        self._table = table
        self.__array_interface__ = {
            "version": 3,
            "typestr": kind,
            "shape": shape,
            "data": (address, True),
        }


def make_numpy(
    column: _native.Column, numbers: tuple[Any, ...] | None, dtype: Any, copy: bool | None
) -> Any:
    import numpy

    lent = False
    array: Any
    if numbers is None:
        array = numpy.fromiter(column[:], object, len(column))
    else:
        kind, length, data, table = numbers
        shape = (len(column), length) if length else (len(column),)
        lent = table is not None
        if lent:
            array = numpy.asarray(_LentNumbers(table, data, kind, shape))
        else:
            array = numpy.frombuffer(data, kind).reshape(shape)
    dtype = array.dtype if dtype is None else dtype
    if copy is False and not (lent and array.dtype == dtype):
        raise ValueError(f"column {column.name} is not stored in a way that numpy can view")
    return array.astype(dtype, copy=bool(copy) and lent)
