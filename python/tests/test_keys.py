"""Lookups by key, in a table of one part and of several."""

import math
import random
from datetime import date, datetime, time, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import tcbmap

KEYS = {
    "int": (pa.int32(), lambda n: 3 * n),
    "uint64": (pa.uint64(), lambda n: 2**63 + 2**57 * n),
    "double": (pa.float64(), lambda n: n / 4),
    "string": (pa.string(), lambda n: chr(0xFFF0 + n) if n > 0 else f"k{99 + n}"),
    "bytes": (pa.binary(), lambda n: bytes([128 + n, 0])),
    "date": (pa.date32(), lambda n: date(1970, 1, 1) + timedelta(n)),
    "decimal": (pa.decimal128(9, 2), lambda n: Decimal(n) / 4),
}


@pytest.mark.parametrize("split_rows", [None, 23])
@pytest.mark.parametrize("name", KEYS)
def test_lookups_equal_a_search_of_the_rows(written, name, split_rows):
    rng = random.Random(name)
    kind, make = KEYS[name]
    keys = [None if rng.random() < 0.1 else make(rng.randrange(-30, 30)) for _ in range(80)]
    second = [rng.randrange(3) for _ in keys]
    table = written({"k": pa.array(keys, kind), "n": second}, split_rows=split_rows)
    single, pair = table.index("k"), table.index("k", "n")
    order = sorted((key, row) for row, key in enumerate(keys) if key is not None)
    pairs = sorted((key, second[row], row) for key, row in order)

    def first(key):
        return keys.index(key) if key is not None and key in keys else None

    asked = [make(n) for n in range(-32, 32)]
    assert single.find_many([*asked, None]) == [*map(first, asked), None]
    for key in asked:
        below = max((k for k, _ in order if k <= key), default=None)
        above = min((k for k, _ in order if k >= key), default=None)
        high = rng.choice(asked)
        assert single.find(key) == first(key)
        assert (single.at_or_below(key), single.at_or_above(key)) == (first(below), first(above))
        assert single.range(key, high) == [row for k, row in order if key <= k <= high]
        assert single.range(high=key) == [row for k, row in order if k <= key]
        assert pair.find_all(key) == [row for k, _, row in pairs if k == key]
        assert pair.at_or_below(key) == next((row for k, _, row in pairs if k == below), None)
        assert pair.range((key, 1)) == [row for k, n, row in pairs if (k, n) >= (key, 1)]
    assert pair.find_many([(key, 1) for key in asked]) == [pair.find(key, 1) for key in asked]


def test_find_many_takes_arrays_and_select_takes_its_misses(written):
    table = written({"id": range(0, 6000, 2), "name": [f"n{i}" for i in range(3000)]})
    index, keys = table.index("id"), [4, 5, *range(5998, 0, -2)]
    expected = [2, None, *range(2999, 0, -1)]
    for make in (iter, np.array, pa.array, pd.Series, pl.Series, lambda k: pa.chunked_array([k])):
        assert index.find_many(make(keys)) == expected
    assert table.index("name").find_many(pa.array(["n7", None, "x"])) == [7, None, None]
    for dtype in ("Int64", "int64[pyarrow]"):
        assert index.find_many(pd.Series([4, None], dtype=dtype)) == [2, None]
    for rows in (index.find_many([4, 5]), pa.array([2, None]), np.ma.array([2, 0], mask=[0, 1])):
        assert pa.table(table.select("name", rows))["name"].to_pylist() == ["n2", None]
    with pytest.raises(TypeError, match="column id"):
        index.find_many([1, "2"])
    with pytest.raises(TypeError, match="2 values"):
        table.index("id", "name").find_many([4])


def test_bounds_that_no_key_can_equal(written):
    table = written(
        {
            "n": [-(2**63), 2**63 - 1],
            "u": pa.array([0, 2**64 - 1], pa.uint64()),
            "price": [Decimal("1.10"), Decimal("1.11")],
            "x": [math.inf, math.nan],
            "clock": [time(1), time(2)],
            "at": [datetime.fromisoformat("2024-02-29"), datetime.fromisoformat("2024-03-01")],
        }
    )
    for name, low, high in [("n", -(2**70), 2**70), ("u", -1, 2**64)]:
        index = table.index(name)
        assert index.range(low, high) == [0, 1] and index.range(high) == []
        assert (index.at_or_below(low), index.at_or_below(high)) == (None, 1)
        assert (index.at_or_above(low), index.at_or_above(high)) == (0, None)
    price, between = table.index("price"), Decimal("1.105")
    assert (price.at_or_below(between), price.at_or_above(between)) == (0, 1)
    assert price.find_many([between, 1.1, Decimal("1E999999999")]) == [None, 0, None]
    assert table.index("x").at_or_below(math.nan) == table.index("clock").find(time(2)) == 1
    assert table.index("at").find(date(2024, 3, 1)) == 1
    assert table.index("at").find_many(np.array(["2024-03-01"], "datetime64[ns]")) == [1]
    with pytest.raises(TypeError, match="column n"):
        table.index("n").range("a")


def test_a_closed_table_has_no_lookups(written):
    with written({"id": [1]}) as table:
        index = table.index("id")
    assert isinstance(index, tcbmap.Index)
    for use in (index.range, lambda: index.find_many([1]), lambda: index.at_or_below(1)):
        with pytest.raises(ValueError, match="closed"):
            use()


def test_not_a_time_is_a_miss(written):
    index = written({"t": pa.array([100], pa.timestamp("ns"))}).index("t")
    assert index.find_many(np.array([100, "NaT"], "datetime64[ns]")) == [0, None]
