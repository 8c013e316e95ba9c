import os
from pathlib import Path

import pyarrow as pa
import pytest

import tcbmap


@pytest.fixture
def shared():
    """The folder of sample files, which is not part of the project."""
    folder = Path(os.environ.get("TCB_SHARED", Path(__file__).parents[3] / "shared"))
    if not (folder / "data" / "flights.tcb").exists():
        pytest.skip("TCB_SHARED does not name the sample files")
    return folder


@pytest.fixture
def path(tmp_path):
    return tmp_path / "table.tcb"


@pytest.fixture
def written(path):
    """Writes an Arrow source, or a dict of columns, and opens it."""

    def write(source, **options):
        tcbmap.write(path, pa.table(source) if isinstance(source, dict) else source, **options)
        return tcbmap.open(path)

    return write
