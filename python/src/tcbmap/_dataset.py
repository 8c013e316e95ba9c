"""tcbmap.dataset(), apart from its class, whose definition imports pyarrow."""

from typing import Any

from tcbmap import _table
from tcbmap._options import Path


def dataset(path: Path, **open_options: Any) -> Any:
    """A pyarrow Dataset, through which DuckDB reads only the columns and rows that a query needs.

    The table is opened now, with `open_options` as for open(), and every scan sees that version.
    """
    from tcbmap._pyarrow import Dataset

    return Dataset(_table.open(path, **open_options))
