"""Memory-mapped tables in the TCB columnar format.

with tcbmap.open("flights.tcb") as flights:
    flights[5], flights.find(flight=1545), flights.select(where=[("month", "==", 7)])
"""

from tcbmap._dask import read_dask
from tcbmap._dataset import dataset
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
from tcbmap._polars import scan_polars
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
    "dataset",
    "has_openssl",
    "open",
    "pack",
    "read_dask",
    "scan_polars",
    "tables",
    "write",
]
