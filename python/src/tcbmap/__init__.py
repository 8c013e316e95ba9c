"""Memory-mapped tables in the TCB columnar format.

with tcbmap.open("flights.tcb") as flights:
    flights[5], flights.find(flight=1545), polars.DataFrame(flights)
"""

from tcbmap._dask import read_dask
from tcbmap._errors import (
    CorruptError,
    Error,
    LimitError,
    NotTcbError,
    SchemaError,
    SealError,
    StaleError,
    UnsupportedError,
)
from tcbmap._native import Column, Index, has_openssl
from tcbmap._native import version as __version__
from tcbmap._table import Selection, Table, open, tables
from tcbmap._write import pack, write

__all__ = [
    "Column",
    "CorruptError",
    "Error",
    "Index",
    "LimitError",
    "NotTcbError",
    "SchemaError",
    "SealError",
    "Selection",
    "StaleError",
    "Table",
    "UnsupportedError",
    "__version__",
    "has_openssl",
    "open",
    "pack",
    "read_dask",
    "tables",
    "write",
]
