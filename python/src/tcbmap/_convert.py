"""Conversions that the extension calls, for types that the stable ABI has no functions for."""

import os
from datetime import datetime, timedelta, timezone
from uuid import UUID

from tcbmap import _errors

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

# By tcb_logical: datetime, datetime_utc and timespan.
_UTC_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
_EPOCHS: dict[int, datetime | timedelta] = {
    1: _UTC_EPOCH.replace(tzinfo=None),
    2: _UTC_EPOCH,
    3: timedelta(),
}
_KINDS = {1: "a naive datetime", 2: "an aware datetime", 3: "a timedelta"}
_MICROSECOND = timedelta(microseconds=1)


def make_error(status: int, errno: int, message: bytes, path: bytes | None) -> Exception:
    text = message.decode(errors="backslashreplace")
    text = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
    if errno:
        return OSError(errno, text, None if path is None else os.fsdecode(path))
    return _EXCEPTIONS.get(status, ValueError)(text)


def make_uuid(stored: bytes) -> UUID:
    return UUID(bytes_le=stored)


def bytes_of_uuid(column: str, key: object) -> bytes:
    if not isinstance(key, UUID | str):
        raise TypeError(f"a key of column {column} is a UUID or its text, not {key!r}")
    return (UUID(key) if isinstance(key, str) else key).bytes_le


def make_time(column: str, logical: int, microseconds: int) -> datetime | timedelta:
    try:
        return _EPOCHS[logical] + _MICROSECOND * microseconds
    except OverflowError:
        raise ValueError(
            f"column {column}: a time is outside the years 1 to 9999; "
            "open the table with times='ticks'"
        ) from None


def ticks_of(column: str, logical: int, key: object) -> int | None:
    """None if the key lies between two ticks, as one from pandas can."""
    epoch = _EPOCHS[logical]
    if isinstance(key, timedelta) and isinstance(epoch, timedelta):
        span, nanoseconds, epoch_microseconds = key, getattr(key, "nanoseconds", 0), 0
    elif (
        isinstance(key, datetime)
        and isinstance(epoch, datetime)
        and (key.tzinfo is None) == (epoch.tzinfo is None)
    ):
        span, nanoseconds = key - epoch, getattr(key, "nanosecond", 0)
        epoch_microseconds = (epoch - epoch.replace(year=1)) // _MICROSECOND
    else:
        raise TypeError(f"a key of column {column} is {_KINDS[logical]} or ticks, not {key!r}")
    if nanoseconds % 100:
        return None
    return (span // _MICROSECOND + epoch_microseconds) * 10 + int(nanoseconds) // 100
