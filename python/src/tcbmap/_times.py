"""Ticks of 100 ns as Python's dates and times, and back."""

from __future__ import annotations

import functools
import re
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from fractions import Fraction
from typing import Any

# By tcb_logical.
_DATETIME_UTC, _TIMESPAN, _DATE = 2, 3, 4

_MICROSECOND = timedelta(microseconds=1)
_UTC_YEAR_ONE = datetime.min.replace(tzinfo=timezone.utc)
_YEAR_ONE = _UTC_YEAR_ONE.replace(tzinfo=None)
_UNIX_EPOCH_TICKS = 621_355_968_000_000_000
_TICKS_PER_UNIT: dict[str, int | Fraction] = {
    "W": 7 * 864 * 10**9,
    "D": 864 * 10**9,
    "h": 36 * 10**9,
    "m": 6 * 10**8,
    "s": 10**7,
    "ms": 10**4,
    "us": 10,
    "ns": Fraction(1, 100),
}

# What each type's constants may be, besides ticks.
KINDS = {
    "date": "a date or a naive datetime",
    "datetime": "a naive datetime or a date",
    "datetime_utc": "an aware datetime",
    "timespan": "a timedelta or a time",
}


class FineDatetime(datetime):
    """A datetime with the nanoseconds that follow its microseconds, where pandas is missing."""

    nanosecond = 0


class FineTime(time):
    """A time of day with the nanoseconds that follow its microseconds."""

    nanosecond = 0


class FineTimedelta(timedelta):
    """A timedelta with the nanoseconds that follow its microseconds, where pandas is missing."""

    nanosecond = 0


def _with_nanoseconds(value: datetime | time | timedelta, nanoseconds: int) -> object:
    fine: FineDatetime | FineTime | FineTimedelta
    if isinstance(value, time):
        fine = FineTime(value.hour, value.minute, value.second, value.microsecond)
    else:
        try:
            return _add_in_pandas(value, nanoseconds)
        except (ImportError, OverflowError, ValueError):  # its range ends early in some zones
            if isinstance(value, datetime):
                fine = FineDatetime.combine(value, value.timetz())
            else:
                fine = FineTimedelta(value.days, value.seconds, value.microseconds)
    fine.nanosecond = nanoseconds
    return fine


def _add_in_pandas(value: datetime | timedelta, nanoseconds: int) -> object:
    """In one step, since the whole microseconds alone may be out of pandas' range."""
    import pandas

    if isinstance(value, timedelta):
        return pandas.Timedelta(value // _MICROSECOND * 1000 + nanoseconds, "ns")
    since_1970 = _ticks_of_datetime(value) - _UNIX_EPOCH_TICKS
    return pandas.Timestamp(since_1970 * 100 + nanoseconds, tz=value.tzinfo)


@functools.lru_cache(maxsize=64)
def _find_zone(name: str) -> tzinfo:
    """UTC stands in for a zone that this system does not know, which leaves the instant right."""
    import zoneinfo

    try:
        if offset := re.fullmatch(r"([+-])(\d\d):(\d\d)", name):
            span = timedelta(hours=int(offset[2]), minutes=int(offset[3]))
            return timezone(-span if offset[1] == "-" else span)
        return zoneinfo.ZoneInfo(name)
    except (KeyError, OSError, ValueError):
        return timezone.utc


def _from_microseconds(
    logical: int, microseconds: int, zone: str | None, origin: str
) -> date | time | timedelta:
    span = _MICROSECOND * microseconds
    if logical == _TIMESPAN:
        is_time_of_day = origin.startswith("tt") and span.days == 0
        return (_YEAR_ONE + span).time() if is_time_of_day else span
    if logical == _DATE:
        return date.min + span
    if logical != _DATETIME_UTC:
        return _YEAR_ONE + span
    instant = _UTC_YEAR_ONE + span
    try:
        return instant if zone is None else instant.astimezone(_find_zone(zone))
    except OverflowError:
        return instant


def make_time(
    column: str, logical: int, ticks: int, zone: str | None, origin: str | None, truncate: bool
) -> object:
    origin = (origin or "").removeprefix("+L")
    microseconds, rest = divmod(ticks, 10)
    if rest and truncate:
        microseconds, rest = microseconds + (logical == _TIMESPAN and ticks < 0), 0
    if rest and origin[2:3] != "n":
        raise ValueError(
            f"column {column}: {ticks} ticks are not a whole number of microseconds; "
            "open the table with times='truncate' or times='ticks'"
        )
    try:
        value: Any = _from_microseconds(logical, microseconds, zone, origin)
    except OverflowError:
        raise ValueError(
            f"column {column}: a time is outside the years 1 to 9999; "
            "open the table with times='ticks'"
        ) from None
    return _with_nanoseconds(value, rest * 100) if rest else value


def count_ticks(count: int, unit: str, *, since_1970: bool) -> int | Fraction:
    """`unit` is as numpy spells it."""
    return count * _TICKS_PER_UNIT[unit] + (_UNIX_EPOCH_TICKS if since_1970 else 0)


def _ticks_of_datetime(value: datetime) -> int:
    """Goes by the fields, since a subclass may have arithmetic of a narrower range."""
    span = datetime.combine(value.date(), value.time()) - _YEAR_ONE
    return (span - (value.utcoffset() or timedelta())) // _MICROSECOND * 10


def _ticks_of_numpy(kind: str, value: Any) -> int | Fraction | None:
    import numpy

    if value.dtype.kind != ("m" if kind == "timespan" else "M") or numpy.isnat(value):
        return None
    if kind != "timespan" and numpy.datetime_data(value.dtype)[0] in ("Y", "M"):
        value = value.astype("datetime64[D]")
    unit, step = numpy.datetime_data(value.dtype)
    if unit not in _TICKS_PER_UNIT:
        return None
    return count_ticks(int(value.astype("int64")) * step, unit, since_1970=kind != "timespan")


def ticks_of(kind: str, value: Any) -> int | Fraction | None:
    """None if `value` is not one of the KINDS[kind]. A time from pandas may lie between ticks."""
    if type(value).__name__ in ("datetime64", "timedelta64"):
        return _ticks_of_numpy(kind, value)
    if value != value:  # noqa: PLR0124 (pandas.NaT claims to be a datetime)
        return None
    if kind == "timespan" and isinstance(value, timedelta):
        ticks = ((value.days * 86_400 + value.seconds) * 10**6 + value.microseconds) * 10
    elif kind == "timespan" and isinstance(value, time) and value.tzinfo is None:
        ticks = _ticks_of_datetime(datetime.combine(date.min, value))
    elif kind == "timespan" or not isinstance(value, date):
        return None
    else:
        as_datetime = value if isinstance(value, datetime) else datetime.combine(value, time())
        if (as_datetime.utcoffset() is not None) != (kind == "datetime_utc"):
            return None
        ticks = _ticks_of_datetime(as_datetime)
    nanoseconds = getattr(value, "nanosecond", 0) or getattr(value, "nanoseconds", 0)
    return ticks + Fraction(nanoseconds, 100) if nanoseconds else ticks
