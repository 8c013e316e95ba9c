"""What real producers give to tcbmap.write."""

import _thread
import decimal
import lzma
import operator
import signal
import struct
from datetime import date, datetime, time, timedelta, timezone

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest

import tcbmap

TEXTS = ["a", None, "", "a text of more than twelve bytes", "é"]
LISTS = [[1, None], None, [3, 4], [5, 6], [None, None]]
MOMENT = datetime(1969, 7, 20, 20, 17, 40, tzinfo=timezone.utc)


def extremes(dtype):
    limits = np.iinfo(dtype)
    return pa.array([limits.min, None, min(limits.max, 2**63 - 1), 1], pa.from_numpy_dtype(dtype))


ACCEPTED = [
    *[("int?", extremes(dtype)) for dtype in ("i1", "u1", "i2", "u2", "i4")],
    *[("bigint?", extremes(dtype)) for dtype in ("u4", "i8", "u8")],
    ("bool?", pa.array([True, None, False])),
    ("bool?", pa.array([1, None, 0], pa.int8()).view(pa.bool8())),
    ("string?", pa.nulls(3)),
    ("string?", pa.array(["{}", None], pa.json_())),
    *[("string?", pa.array(TEXTS, t)) for t in (pa.string(), pa.large_string(), pa.string_view())],
    ("string?", pa.array(TEXTS).dictionary_encode()),
    (
        "string?",
        pa.DictionaryArray.from_arrays(pa.array([2, 0, 3], pa.uint8()), pa.array(TEXTS)[1:]),
    ),
    ("double?", pa.array([1.5, None, 1.5]).dictionary_encode()),
    ("string?[]?", pa.array([["a", None], []], pa.list_(pa.dictionary(pa.int8(), pa.string())))),
    ("string?[]?", pa.array([[], None, [None]])),
    ("bigint?", pa.RunEndEncodedArray.from_arrays([2, 5, 6], [7, None, 9])),
    *[
        ("int?[]?", pa.array([*LISTS, []], kind(pa.int16())))
        for kind in (pa.list_, pa.large_list, pa.list_view, pa.large_list_view)
    ],
    ("bigint?[2]?", pa.array(LISTS, pa.list_(pa.int64(), 2))),
    ("bigint?[]?", pa.ListArray.from_arrays([0, 2, 3], [1, 2, 3], mask=pa.array([True, False]))),
]


@pytest.mark.parametrize(("kind", "values"), ACCEPTED, ids=[str(v.type) for _, v in ACCEPTED])
def test_types_whole_sliced_and_chunked(written, kind, values):
    column = pa.chunked_array([values, values[:0], values[1:], values[:-1]])
    table = written({"x": column})
    assert table.types == {"x": kind}
    assert table["x"][:] == column.to_pylist()


@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns"])
def test_time_units_and_zones(written, unit):
    naive, span = MOMENT.replace(tzinfo=None), timedelta(days=-3, seconds=5)
    table = written(
        {
            "naive": pa.array([naive], pa.timestamp(unit)),
            "zoned": pa.array([MOMENT], pa.timestamp(unit, "Asia/Seoul")),
            "span": pa.array([span], pa.duration(unit)),
        }
    )
    assert table[0] == {"naive": naive, "zoned": MOMENT, "span": span}


@pytest.mark.parametrize("kind", [pa.date32(), pa.date64()])
def test_dates_become_midnight(written, kind):
    days = [date.min, date(1969, 12, 31), date.max]
    cells = written({"day": pa.array(days, kind)})["day"][:]
    assert cells == [datetime.combine(day, time()) for day in days]


@pytest.mark.parametrize("kind", [pa.int32(), pa.int8(), pa.float64(), pa.string_view()], ids=str)
def test_long_slices_that_start_within_a_byte(written, kind):
    values = pa.array([None if n % 7 == 0 else n % 100 for n in range(9000)]).cast(kind)
    lists = pa.ListArray.from_arrays([min(n * n // 8999, 9000) for n in range(9001)], values)
    source = pa.table({"x": values, "lists": lists})[3:]
    assert list(written(source)) == source.to_pylist()


def test_every_float16(written):
    halves = np.arange(65536, dtype=np.uint16).view(np.float16)
    result = pa.table(written({"x": halves}))["x"].to_numpy()
    np.testing.assert_array_equal(result, halves)
    np.testing.assert_array_equal(np.signbit(result), np.signbit(halves))


def test_nanoseconds_are_cut_only_on_request(written, path):
    source = {"at": pa.array([-1], pa.timestamp("ns")), "span": pa.array([-199], pa.duration("ns"))}
    with pytest.raises(ValueError, match=r"\(at\): row 0"):
        written(source)
    written(source, truncate_times=True)
    assert tcbmap.open(path, times="ticks")[0] == {"at": 621355967999999999, "span": -1}


@pytest.mark.parametrize(
    "values",
    [
        pa.array([b"bytes"]),
        pa.array([b"0123456789abcdef"], pa.binary(16)),
        pa.array([decimal.Decimal("1.5")]),
        pa.array([time(1, 2)]),
        pa.array([{"a": 1}]),
        pa.array([[[1]]]),
        pa.array([[("k", 1)]], pa.map_(pa.string(), pa.int8())),
        pa.array([(1, 2, 3)], pa.month_day_nano_interval()),
        pa.array(pd.period_range("2020-01", periods=1, freq="M").array),
    ],
    ids=lambda values: str(values.type),
)
def test_other_types_name_the_column(written, path, values):
    with pytest.raises(TypeError, match=r"\(odd\): TCB cannot hold"):
        written({"fine": [1], "odd": values})
    assert not list(path.parent.iterdir())


def test_bad_values_name_the_column_and_keep_the_old_file(written, path):
    written({"old": [1]})
    offsets = pa.py_buffer(struct.pack("<2i", 0, 1))
    not_utf8 = pa.Array.from_buffers(pa.string(), 1, [None, offsets, pa.py_buffer(b"\xff")])
    for values in (pa.array([2**63], pa.uint64()), pa.array([2**60], pa.timestamp("s")), not_utf8):
        with pytest.raises(ValueError, match="odd"):
            written({"odd": values})
    with pytest.raises(ValueError, match="twice"):
        written(pa.table([[1], [2]], names=["twice", "twice"]))
    with pytest.raises(ValueError, match=r"\(c1\): the name is repeated"):
        written({"": [1], "c1": [2]})
    assert tcbmap.open(path).columns == ["old"]


def test_sources_that_are_not_tables(path):
    for source in ({"a": [1]}, pa.chunked_array([[1]])):
        with pytest.raises(TypeError, match="Arrow source"):
            tcbmap.write(path, source)
    with pytest.raises(ValueError, match="row 1 is null"):
        tcbmap.write(path, pa.chunked_array([[{"a": 1}, None]]))


def test_a_failing_source_writes_nothing(path):
    batch = pa.record_batch({"a": [1]})

    def batches():
        yield batch
        raise RuntimeError("the feed broke")

    with pytest.raises(OSError, match="the feed broke"):
        tcbmap.write(path, pa.RecordBatchReader.from_batches(batch.schema, batches()))
    assert not path.exists()


def test_a_wrong_index_is_refused_before_the_source_is_read(path):
    reader = pa.table({"a": [1]}).to_reader()
    with pytest.raises(KeyError, match="nothing"):
        tcbmap.write(path, reader, indexes=["a", "nothing"])
    assert len(reader.read_all()) == 1


@pytest.fixture
def interruptible():
    """A job that a shell starts in the background ignores SIGINT."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.usefixtures("interruptible")
def test_an_interrupt_ends_a_write_between_batches(path):
    """The source is C alone, so no Python code but the write can notice the signal."""
    batch = pa.record_batch({"a": [1]})
    left = iter([batch] * 9)
    interrupts = iter(_thread.interrupt_main, "never")
    steps = map(operator.itemgetter(0), zip(left, interrupts))
    with pytest.raises(KeyboardInterrupt):
        tcbmap.write(path, pa.RecordBatchReader.from_batches(batch.schema, steps))
    assert len(list(left)) == 8
    assert not path.exists()


def test_frames_and_relations(written):
    rows = [{"n": 1, "s": "a text of more than twelve bytes"}, {"n": 2, "s": None}]
    frame = pl.DataFrame([rows[1], *rows])[1:]
    sources = [
        frame,
        frame.cast({"s": pl.Categorical}),
        pd.DataFrame(rows),
        pd.DataFrame(rows).astype({"s": "category"}),
        duckdb.from_arrow(pa.Table.from_pylist(rows)),
    ]
    for source in sources:
        assert list(written(source)) == rows
    assert list(written(pl.DataFrame({"a": [None], "b": [[None]]}))) == [{"a": None, "b": [None]}]


@pytest.mark.parametrize("keys", [[101, 102, 103], [0, 1, 2], [9, 6, 3], [5, 1, 7]])
def test_a_named_pandas_index_is_a_column(written, keys):
    frame = pd.DataFrame({"id": keys, "n": [1, 2, 3]})
    assert written(frame.set_index("id"), indexes="id")["id"][:] == keys
    assert written(frame).columns == ["id", "n"]


def test_version_103_takes_lists_until_an_element_is_null(written):
    assert written({"x": [[1], None]}, version=103)["x"][:] == [[1], None]
    with pytest.raises(ValueError, match=r"\(x\): row 1"):
        written({"x": [[1], [None]]}, version=103)


def test_tags_survive_unless_they_clash(written):
    source = pa.table(written({"a": [1], "b": [2], "c": [3]}))
    table = written(source.select(["c", "a"]).append_column("new", [[4]]))
    assert [table[name].tag for name in table.columns] == [3, 1, 4]
    table = written(source.append_column(source.field("a").with_name("again"), [[4]]))
    assert [table[name].tag for name in table.columns] == [1, 2, 3, 4]


def test_flights_through_parquet(shared, tmp_path, written):
    with lzma.open(shared / "data" / "flights.csv.xz") as text:
        pq.write_table(pyarrow.csv.read_csv(text), tmp_path / "flights.parquet")
    flights = pq.read_table(tmp_path / "flights.parquet")
    # Every instant comes back in microseconds.
    assert pa.table(written(flights)).cast(flights.schema).equals(flights)

    bare = tcbmap.open(shared / "data" / "flights.tcb", schema=shared / "data" / "flights.schema")
    pq.write_table(pa.table(bare), tmp_path / "flights.parquet")
    flights = pq.read_table(tmp_path / "flights.parquet")
    assert len(flights) == 336_776
    assert pa.table(written(flights)).equals(flights)
