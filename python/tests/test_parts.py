"""Tables in several parts, and appending to them."""

import pickle
import random
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import tcbmap

ROWS = 1000


@pytest.fixture
def source():
    rng = random.Random(9)
    return pa.table(
        {
            "id": range(ROWS),
            "s": rng.choices([None, "a", "a text of more than twelve bytes"], k=ROWS),
            "l": [rng.choice([None, [], [n, None]]) for n in range(ROWS)],
            "v": pa.array([[n] * 20 for n in range(ROWS)], pa.list_(pa.float32(), 20)),
        }
    )


def test_parts_read_as_one_table(written, source, path):
    table = written(source, split_rows=300)
    assert len(list(path.parent.iterdir())) == 5
    table.verify()
    assert list(table) == source.to_pylist() == list(pickle.loads(pickle.dumps(table)))
    assert table["id"][250:950] == list(range(250, 950))
    assert (table["l"][-1:0:-299], table.find(id=777)) == (
        source["l"].to_pylist()[-1:0:-299],
        table[777],
    )
    assert np.asarray(table["v"])[:, 3].tolist() == list(range(ROWS))
    rows = random.Random(1).choices([None, *range(ROWS)], k=3000)
    for strings in ("utf8", "view", "dictionary"):
        for chosen, expected in [(slice(299, 901), source[299:901]), (rows, source.take(rows))]:
            result = pa.table(table.select(rows=chosen, strings=strings))
            result.validate(full=True)
            assert result.to_pydict() == expected.to_pydict()
    matching = table.select("id", rows, [("id", ">", 450), ("s", "==", "a")])
    kept = [row for row in rows if row and row > 450 and table["s"][row] == "a"]
    assert (pa.table(matching)["id"].to_pylist(), len(matching)) == (kept, len(kept))


def test_the_engines_read_parts(written, source, path):
    written(source, split_rows=300)
    frame = tcbmap.scan_polars(path).filter(pl.col("id").is_between(298, 301)).collect()
    assert frame.equals(pl.DataFrame(source[298:302]))
    relation = duckdb.from_arrow(tcbmap.dataset(path))
    assert relation.filter("id >= 600").aggregate("count(*), min(id)").fetchall() == [(400, 600)]


def test_parts_that_cannot_match_are_not_read(written, path):
    marks = [f"text of part {n // 100}, row {n}" for n in range(300)]
    written({"id": [n * 7 % 100 + n // 100 * 100 for n in range(300)], "s": marks}, split_rows=100)
    (middle,) = (file for file in path.parent.iterdir() if b"part 1, row 150" in file.read_bytes())
    middle.write_bytes(middle.read_bytes().replace(b"part 1, row 150", b"part 1, row 999"))
    table = tcbmap.open(path)
    assert table.find(s=marks[250]) == table[250]
    assert table.index("s").find_many([marks[0], marks[299]]) == [0, 299]
    assert len(pa.table(table.select(where=[("id", ">=", 200)]))) == 100
    with pytest.raises(OSError, match="checksum"):
        pa.table(table.select(where=[("id", ">=", 100)]))


def test_a_glob_gives_the_rows_of_parts_once(written, path):
    written({"n": range(10)}, split_rows=4)
    assert list(tcbmap.read_dask(path.parent / "*").compute()["n"]) == list(range(10))


def test_appending_adds_a_part(path):
    schema = pa.schema([pa.field("n", pa.int8(), False), ("s", pa.string())])
    tcbmap.write(path, pa.table({"n": [1], "s": ["a"]}, schema), indexes="n", append=True)
    before = tcbmap.open(path)
    tcbmap.write(path, pl.DataFrame({"s": ["b"], "n": [300]}), append=True)
    parts = {file: file.stat().st_ino for file in path.parent.iterdir() if file != path}
    tcbmap.write(path, pd.DataFrame({"n": [3], "s": ["c"]}), append=True)
    assert {file: file.stat().st_ino for file in parts} == parts
    table = tcbmap.open(path)
    assert pa.table(table).to_pydict() == {"n": [1, 300, 3], "s": ["a", "b", "c"]}
    assert (table.types, len(before)) == (before.types, 1)
    assert table.content_id != before.content_id


@pytest.mark.parametrize("units", [("ns", "us"), ("s", "ms", "ns")])
def test_parts_with_nanoseconds_keep_them(path, units):
    parts = [pa.array([100], pa.timestamp(unit)) for unit in units]
    for part in parts:
        tcbmap.write(path, pa.table({"t": part}), append=True)
    expected = pa.chunked_array([part.cast(pa.timestamp("ns")) for part in parts])
    assert pa.table(tcbmap.open(path))["t"] == expected


@pytest.mark.parametrize(
    ("columns", "words"),
    [
        ({"n": [1]}, 'lacks the column "s"'),
        ({"n": [1], "s": ["a"], "more": [1]}, '"more"'),
        ({"n": [2**31], "s": ["a"]}, r"\(n\): row 0"),
        ({"n": [1, None], "s": ["a", "b"]}, r"\(n\): row 1"),
        ({"n": [1], "s": [Decimal(1)]}, r"\bs\b"),
    ],
)
def test_appending_other_columns_changes_nothing(written, path, columns, words):
    schema = pa.schema([pa.field("n", pa.int32(), False), ("s", pa.string())])
    table = written(pa.table({"n": [1], "s": ["a"]}, schema))
    with pytest.raises((TypeError, ValueError), match=words):
        tcbmap.write(path, pa.table(columns), append=True)
    assert list(path.parent.iterdir()) == [path]
    assert tcbmap.open(path).content_id == table.content_id
