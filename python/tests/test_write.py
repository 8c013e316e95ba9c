"""What real producers give to tcbmap.write."""

import _thread
import decimal
import lzma
import operator
import signal
import struct
import subprocess
import sys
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
BYTES = [b"\xff\0", None, b"", bytes(range(256))]
DAYS = [date.min, None, date(1969, 12, 31), date.max]
CLOCK = [time(), None, time(23, 59, 59)]
PRICES = [decimal.Decimal("-9999999.99"), None, decimal.Decimal("0.10")]
UNITS = ["s", "ms", "us", "ns"]
LANDING = datetime(1969, 7, 20, 20, 17, 40, tzinfo=timezone.utc)


def extremes(dtype):
    limits = np.iinfo(dtype)
    return pa.array([limits.min, None, limits.max, 1], pa.from_numpy_dtype(dtype))


ACCEPTED = [
    *[("int?", extremes(dtype)) for dtype in ("i1", "u1", "i2", "u2", "i4")],
    *[("bigint?", extremes(dtype)) for dtype in ("u4", "i8")],
    ("uint64?", extremes("u8")),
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
    *[("bytes?", pa.array(BYTES, t)) for t in (pa.binary(), pa.large_binary(), pa.binary_view())],
    ("bytes?", pa.array([b"\xff\0a", None, b"abc"], pa.binary(3))),
    ("bytes?", pa.array([b"", None], pa.binary(0))),
    *[("date?", pa.array(DAYS, kind)) for kind in (pa.date32(), pa.date64())],
    ("date?[]?", pa.array([DAYS, None, []])),
    *[("timespan?", pa.array(CLOCK, pa.time32(unit))) for unit in ("s", "ms")],
    *[("timespan?", pa.array(CLOCK, pa.time64(unit))) for unit in ("us", "ns")],
    *[("timespan?", pa.array([-3, None, 10**9], pa.duration(unit))) for unit in ("s", "ms", "us")],
    *[("datetime?", pa.array([-3000, None, 10**9], pa.timestamp(unit))) for unit in UNITS],
    *[
        ("datetime_utc?", pa.array([-3000, None, 10**9], pa.timestamp(unit, zone)))
        for unit, zone in zip(UNITS, ["UTC", "Asia/Seoul", "-03:30", "Europe/Paris"])
    ],
    *[
        (f"decimal({kind.precision},2)?", pa.array(PRICES, kind))
        for kind in (pa.decimal32(9, 2), pa.decimal64(18, 2), pa.decimal128(38, 2))
    ],
    *[(f"decimal({p},2)?", pa.array(PRICES, pa.decimal256(p, 2))) for p in (9, 76)],
    ("decimal(19,0)?", pa.array([-(2**63), 2**63 - 1], pa.decimal128(19, 0))),
    ("float?", pa.array([1.5, None, -65504.0], pa.float16())),
]
# These come back in another layout.
UNKEPT = ("view", "dictionary", "run_end_encoded", "extension", "decimal32", "decimal64")


@pytest.mark.parametrize(("kind", "values"), ACCEPTED, ids=[str(v.type) for _, v in ACCEPTED])
def test_types_whole_sliced_and_chunked(written, kind, values):
    column = pa.chunked_array([values, values[:0], values[1:], values[:-1]])
    table = written({"x": column})
    assert table.types == {"x": kind}
    assert table["x"][:] == column.to_pylist()
    result = pa.table(table)
    result.validate(full=True)
    if not any(word in str(values.type) for word in UNKEPT):
        assert result["x"].equals(column)
        rows = [len(column) - 1, None, 0, 1]
        assert pa.table(table.select(rows=rows))["x"].equals(column.take(rows))


@pytest.mark.parametrize("kind", [pa.decimal32(9, 2), pa.decimal64(18, 2)], ids=str)
def test_narrow_decimals_are_right_in_polars(written, kind):
    source = pa.table({"x": pa.array(PRICES, kind)})
    table = written(source)
    assert pl.DataFrame(table)["x"].to_list() == PRICES
    assert pa.RecordBatchReader.from_stream(table, source.schema).read_all().equals(source)


def test_a_dataset_has_types_that_duckdb_reads(written, path):
    written({"x": pa.array([1.5], pa.float16()), "d": pa.array(PRICES[:1], pa.decimal256(76, 2))})
    assert duckdb.from_arrow(tcbmap.dataset(path)).fetchall() == [(1.5, PRICES[0])]


@pytest.mark.parametrize("unit", UNITS)
def test_time_units_and_zones(written, unit):
    naive, span = LANDING.replace(tzinfo=None), timedelta(days=-3, seconds=5)
    table = written(
        {
            "naive": pa.array([naive], pa.timestamp(unit)),
            "zoned": pa.array([LANDING], pa.timestamp(unit, "Asia/Seoul")),
            "span": pa.array([span], pa.duration(unit)),
        }
    )
    assert table[0] == {"naive": naive, "zoned": LANDING, "span": span}


def test_a_struct_is_a_column_for_each_member(written):
    rows = [
        {"at": {"x": 1, "deep": {"s": "a"}}, "drops": [{"id": 1, "p": 0.5}, None]},
        {"at": None, "drops": None},
        {"at": {"x": None, "deep": None}, "drops": []},
        {"at": {"x": 4, "deep": {"s": "d"}}, "drops": [{"id": None, "p": 1.0}]},
    ]
    expected = {
        "at.x": [1, None, None, 4],
        "at.deep.s": ["a", None, None, "d"],
        "drops.id": [[1, None], None, [], [None]],
        "drops.p": [[0.5, None], None, [], [1.0]],
    }
    for first in range(4):
        table = written(pa.Table.from_pylist(rows)[first:], indexes="at.x")
        assert pa.table(table).to_pydict() == {name: v[first:] for name, v in expected.items()}
    with pytest.raises(TypeError, match=r"\(at\.odd\): TCB cannot hold a list of lists"):
        written({"at": [{"odd": [[1]]}]})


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
    fine = {"at": pd.Timestamp(-100), "span": pd.Timedelta(-100)}
    assert tcbmap.open(path)[0] == pa.table(tcbmap.open(path)).to_pylist()[0] == fine


def test_a_default_read_takes_any_nanoseconds_that_were_written(written, path):
    ends = pa.array([-(2**63) + 1, 2**63 - 1, 1_500], pa.timestamp("ns"))
    table = written({"at": ends}, truncate_times=True)
    expected = [-(2**63) + 8, 2**63 - 8, 1_500]
    assert [cell.value for cell in table["at"]] == expected
    assert pl.DataFrame(table)["at"].to_physical().to_list() == expected
    without_pandas = "import sys, tcbmap; sys.modules['pandas'] = None\n"
    without_pandas += "at = tcbmap.open(sys.argv[1])[2]['at']; print(at.microsecond, at.nanosecond)"
    assert subprocess.check_output([sys.executable, "-c", without_pandas, path]) == b"1 500\n"


@pytest.mark.parametrize(
    "values",
    [
        pa.array([[b"bytes"]]),
        pa.array([100], pa.decimal128(5, -2)),
        pa.array([{}]),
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
    for values in (
        pa.array([2**63], pa.decimal128(38, 0)),
        pa.array([2**60], pa.timestamp("s")),
        not_utf8,
    ):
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


def stored_indexes(table):
    tags = {str(table[name].tag): name for name in table.columns}
    listed = (pa.table(table).schema.metadata or {}).get(b"tcbmap.indexes", b"").decode()
    return sorted([tags[tag] for tag in index.split(",")] for index in listed.split(";") if index)


def test_rewriting_keeps_indexes_and_unique_keys(written, path):
    table = written({"a": [1, 2], "b": ["x", "y"], "c": [5, 5]}, indexes=[("c", "b")], unique="a")
    both, old_bytes = [["a"], ["c", "b"]], path.read_bytes()
    assert stored_indexes(written(pa.table(table).select(["c", "b", "a"]))) == both
    assert stored_indexes(written(table.select(["b", "a"]))) == [["a"]]
    assert stored_indexes(written(table.select(rows=[0, 0]))) == both
    assert stored_indexes(written(table, indexes="b")) == [["b"]]
    assert stored_indexes(written(table, bare=True)) == []
    assert stored_indexes(written(table)) == both
    assert len(path.read_bytes()) == len(old_bytes)
    with pytest.raises(ValueError, match="same key|repeat"):
        written(table, unique="c")


def test_sorting(written):
    table = written({"a": [2, None, 1, 2], "b": [4, 3, 2, 1]}, sort_by=["a", "b"])
    assert table["b"][:] == [2, 1, 4, 3]


def test_the_bytes_depend_on_neither_threads_nor_memory(path):
    rng = np.random.default_rng(3)
    numbers = rng.integers(0, 10**6, 150_000)
    source = pa.table({"n": numbers, "s": pa.array(numbers).cast(pa.string()), "x": numbers / 7})
    versions = set()
    for options in ({"threads": 1}, {"threads": 3}, {"memory_limit": 1 << 20}):
        tcbmap.write(path, source, indexes="s", **options)
        versions.add(path.read_bytes())
    assert len(versions) == 1
    assert pa.table(tcbmap.open(path, threads=3)).equals(source)


CAPPED_WRITE = """
import itertools, re, resource, sys, numpy, pyarrow, tcbmap
numbers = numpy.random.default_rng(1).random(50_000)
batch = pyarrow.record_batch({"x": numbers, "y": numbers * 3})
reader = pyarrow.RecordBatchReader.from_batches(batch.schema, itertools.repeat(batch, 200))
used = int(re.search(r"VmData:\\s+(\\d+)", open("/proc/self/status").read())[1]) << 10
resource.setrlimit(resource.RLIMIT_DATA, (used + (80 << 20),) * 2)
tcbmap.write(sys.argv[1], reader, memory_limit=int(sys.argv[2]), threads=2)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the cap is Linux's")
def test_160_megabytes_are_written_under_a_cap_of_80(path):
    def write(memory_limit):
        command = [sys.executable, "-c", CAPPED_WRITE, path, str(memory_limit)]
        return subprocess.run(command, check=False, capture_output=True, text=True).stderr

    assert "MemoryError" in write(1 << 30)
    assert write(32 << 20) == ""
    assert len(tcbmap.open(path)) == 10_000_000
    path.unlink()


def test_flights_through_parquet(shared, tmp_path, written):
    with lzma.open(shared / "data" / "flights.csv.xz") as text:
        pq.write_table(pyarrow.csv.read_csv(text), tmp_path / "flights.parquet")
    flights = pq.read_table(tmp_path / "flights.parquet")
    assert pa.table(written(flights)).equals(flights)

    bare = tcbmap.open(shared / "data" / "flights.tcb", schema=shared / "data" / "flights.schema")
    pq.write_table(pa.table(bare), tmp_path / "flights.parquet")
    flights = pq.read_table(tmp_path / "flights.parquet")
    assert len(flights) == 336_776
    assert pa.table(written(flights)).equals(flights)
