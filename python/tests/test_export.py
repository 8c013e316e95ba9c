"""Tables as pyarrow, polars and DuckDB see them."""

import contextlib
import gc
import random
import struct
import subprocess
import sys
import threading
import uuid
from datetime import datetime, timedelta, timezone
from itertools import accumulate

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pytest

import tcbmap

ROWS = 4200
WORDS = ["", "a", "é\0", "twelve bytes", "thirteen byte", "한국어로 된 꽤 긴 문장"]
YEAR_ONE = datetime.min.replace(tzinfo=timezone.utc)


def random_instant(rng):
    return YEAR_ONE + timedelta(microseconds=rng.randrange(315537897600000000))


ELEMENTS = {
    "bool": (pa.bool_(), lambda rng: rng.random() < 0.5),
    "int": (pa.int32(), lambda rng: rng.getrandbits(32) - 2**31),
    "bigint": (pa.int64(), lambda rng: rng.getrandbits(64) - 2**63),
    "float": (pa.float32(), lambda rng: rng.randrange(-999, 999) / 8),
    "double": (pa.float64(), lambda rng: rng.gauss(0, 1e9)),
    "word": (pa.string(), lambda rng: rng.choice(WORDS)),
    "text": (pa.string(), lambda rng: rng.randbytes(rng.randrange(12)).hex()),
    "uuid": (pa.uuid(), lambda rng: rng.randbytes(16)),
    "datetime": (pa.timestamp("us"), lambda rng: random_instant(rng).replace(tzinfo=None)),
    "utc": (pa.timestamp("us", "UTC"), random_instant),
    "timespan": (
        pa.duration("us"),
        lambda rng: timedelta(microseconds=rng.randint(-(9**15), 9**15)),
    ),
}
# Whether rows are nullable, whether elements are (None for a scalar), and a fixed length.
SHAPES = [
    (False, None, -1),
    (True, None, -1),
    (False, False, -1),
    (True, True, -1),
    (False, True, 2),
    (True, False, 3),
]


def random_values(rng, element, nullable, count):
    kind, make = ELEMENTS[element]
    values = [None if nullable and rng.random() < 0.2 else make(rng) for _ in range(count)]
    return pa.array(values, kind)


def random_column(rng, element, nullable, element_nullable, length):
    if element_nullable is None:
        return random_values(rng, element, nullable, ROWS)
    kind = pa.list_(pa.field("item", ELEMENTS[element][0], element_nullable), length)
    mask = pa.array([nullable and rng.random() < 0.2 for _ in range(ROWS)])
    if length > 0:
        values = random_values(rng, element, element_nullable, ROWS * length)
        return pa.FixedSizeListArray.from_arrays(values, type=kind, mask=mask)
    offsets = list(accumulate((rng.randrange(4) for _ in range(ROWS)), initial=0))
    values = random_values(rng, element, element_nullable, offsets[-1])
    return pa.ListArray.from_arrays(offsets, values, kind, mask=mask)


@pytest.fixture(scope="module")
def source():
    rng = random.Random(5)
    fields, columns = [pa.field("id", pa.int32(), False)], [pa.array(range(ROWS), pa.int32())]
    for element in ELEMENTS:
        for number, shape in enumerate(SHAPES):
            columns.append(random_column(rng, element, *shape))
            fields.append(pa.field(f"{element}{number}", columns[-1].type, shape[0]))
    return pa.table(columns, pa.schema(fields))


@pytest.fixture(scope="module", params=["fast", "small", "raw"])
def stored(request, source, tmp_path_factory):
    """A path, and its columns as the C getters give them."""
    path = tmp_path_factory.mktemp("export") / "random.tcb"
    tcbmap.write(path, source, layout=request.param)
    with tcbmap.open(path) as table:
        return path, {name: list(table[name]) for name in table.columns}


def require_same(columns, cells, rows=slice(None)):
    """Up to how polars shows a uuid, and DuckDB a uuid or a duration."""

    def plain(value):
        if isinstance(value, list):
            return [plain(item) for item in value]
        if isinstance(value, pa.MonthDayNano):
            return timedelta(value.days, microseconds=value.nanoseconds // 1000)
        if isinstance(value, bytes):
            value = uuid.UUID(bytes=value)
        return str(value) if isinstance(value, uuid.UUID) else value

    assert list(columns) == list(cells)
    for name, values in columns.items():
        expected = cells[name][rows]
        assert values == expected or plain(values) == plain(expected), name


def test_pyarrow_gives_back_the_source(source, stored):
    path, cells = stored
    result = pa.table(tcbmap.open(path))
    result.validate(full=True)
    assert result.equals(source)
    require_same(result.to_pydict(), cells)


@pytest.mark.parametrize(
    ("stored", "strings"),
    [("fast", "view"), ("small", "dictionary"), ("raw", "utf8")],
    indirect=["stored"],
)
def test_from_row_5_in_batches_after_closing(stored, strings):
    path, cells = stored
    with tcbmap.open(path) as table:
        selection = table.select(rows=slice(5, None), strings=strings, batch_rows=2049)
        reader = pa.RecordBatchReader.from_stream(selection)
    batches = list(reader)
    assert [len(batch) for batch in batches] == [2049, 2049, 97]
    result, frame = pa.Table.from_batches(batches), pl.DataFrame(selection)
    fetched = duckdb.sql("select * from selection").to_arrow_table()
    del table, selection, reader, batches
    gc.collect()
    result.validate(full=True)
    for columns in (result.to_pydict(), frame.to_dict(as_series=False), fetched.to_pydict()):
        require_same(columns, cells, slice(5, None))


def test_polars_and_a_duckdb_self_join(stored):
    path, cells = stored
    with tcbmap.open(path) as table:
        frame = pl.DataFrame(table)
        joined = duckdb.sql(
            'select b.* from "table" a join "table" b on a.id + 1 = b.id order by b.id'
        ).to_arrow_table()
    require_same(frame.to_dict(as_series=False), cells)
    require_same(joined.to_pydict(), cells, slice(1, None))


def test_listed_rows(source, stored):
    rows = [4199, 0, 7, 7, -2, 2049]
    result = pa.table(tcbmap.open(stored[0]).select(rows=rows))
    result.validate(full=True)
    assert result.to_pylist() == [source.slice(row % ROWS, 1).to_pylist()[0] for row in rows]


def test_consumers_can_work_on_the_default_strings(written):
    t = written({"s": WORDS * 2, "n": range(12)})
    assert pa.table(t).filter(pc.field("s") == "a").sort_by("s")["n"].to_pylist() == [1, 7]
    assert pl.DataFrame(t).filter(pl.col("s") == WORDS[5])["n"].to_list() == [5, 11]
    assert duckdb.sql("select n from t where s = 'a' and n > 1").fetchall() == [(7,)]
    assert duckdb.sql("select s from t where n = 4").fetchall() == [(WORDS[4],)]


@pytest.mark.parametrize("kind", [pa.string(), pa.large_string(), pa.string_view()], ids=str)
def test_duckdb_joins_two_tables_on_strings(written, kind):
    left = written({"s": pa.array(WORDS, kind), "n": range(6)})
    right = written({"s": pa.array(WORDS[3:], kind), "m": range(3)})
    query = 'select n, m from "left" l join "right" r using (s) where l.s > \'a\' order by n'
    assert duckdb.sql(query).fetchall() == [(3, 0), (4, 1), (5, 2)]
    assert (len(left), len(right)) == (6, 3)


def test_a_requested_schema_is_honoured(written):
    table = written(
        {
            "s": WORDS[3:] * 50,
            "d": WORDS[3:] * 50,
            "n": [1, None, 3] * 50,
            "at": pa.array([0, 1, None] * 50, pa.timestamp("s", "UTC")),
            "l": [["a"], None, []] * 50,
        }
    )
    wanted = pa.schema(
        {
            "s": pa.string_view(),
            "d": pa.dictionary(pa.int32(), pa.string()),
            "n": pa.uint8(),
            "at": pa.timestamp("ns", "Asia/Seoul"),
            "l": pa.large_list(pa.large_string()),
        }
    )
    result = pa.RecordBatchReader.from_stream(table, wanted).read_all()
    result.validate(full=True)
    assert result.schema == wanted
    assert result.to_pylist() == list(table)
    with pytest.raises(ValueError, match="1 fields for 5 columns"):
        pa.RecordBatchReader.from_stream(table, pa.schema({"s": pa.string()}))


@pytest.mark.parametrize("layout", ["fast", "small"])
def test_long_arrays_of_listed_rows(written, layout):
    rng = random.Random(2)

    def array(length):
        values = [None if rng.random() < 0.02 else rng.randrange(99) for _ in range(length)]
        return None if rng.random() < 0.2 else values

    source = pa.table(
        {
            "fixed": pa.array([array(40) for _ in range(60)], pa.list_(pa.float32(), 40)),
            "any": [array(rng.choice([0, 30, 2500])) for _ in range(60)],
        }
    )
    rows = rng.choices([None, *range(60)], k=100)
    result = pa.table(written(source, layout=layout).select(rows=rows))
    result.validate(full=True)
    assert result.equals(source.take(rows))


def mapped_table(path, version):
    """Large enough to be mapped, with columns that can be lent."""
    numbers = np.random.default_rng(version).random(60_000)
    source = pa.table({"x": numbers, "s": pa.array(numbers).cast(pa.string())})
    tcbmap.write(path, source)
    return source


@pytest.mark.parametrize("leased", [True, False])
def test_overwriting_a_file_changes_no_frame(path, leased):
    mapped_table(path, 2)
    new_bytes = path.read_bytes()
    source = mapped_table(path, 1)
    # No lease is granted on a file that is open for writing.
    with contextlib.nullcontext() if leased else path.open("r+b"):
        table = tcbmap.open(path)
    frame, numbers = pl.DataFrame(table.select(strings="view")), np.asarray(table["x"])
    copy = "import sys; open(sys.argv[1], 'wb').write(sys.stdin.buffer.read())"
    subprocess.run([sys.executable, "-c", copy, path], input=new_bytes, check=True)
    if numbers.flags.writeable:  # a copy, so the table is not protected
        with pytest.raises(tcbmap.StaleError):
            table["s"][5]
        with pytest.raises(OSError, match="overwritten|changed"):
            pa.table(table)
    else:
        assert leased and pa.table(table).equals(source)
    table.close()
    assert frame.equals(pl.DataFrame(source))
    assert (numbers == source["x"].to_numpy()).all()


def test_numpy_views_the_file_where_the_bytes_allow(written, path):
    vectors = np.random.default_rng(4).random((50, 64), np.float32)
    columns = {
        "v": pa.FixedSizeListArray.from_arrays(vectors.ravel(), 64),
        "n": range(50),
        "u": pa.array([2**64 - 1] * 50, pa.uint64()),
        "b": [True, False] * 25,
        "gaps": [1, None] * 25,
        "s": ["a"] * 50,
    }
    with written(columns) as table:
        view = np.asarray(table["v"], copy=False)
        assert np.shares_memory(view, table["v"].to_numpy()) and not view.flags.writeable
        assert not np.shares_memory(view, np.array(table["v"]))
        for name, kind in {"n": "i8", "u": "u8", "b": "?", "gaps": "O", "s": "O"}.items():
            array = np.asarray(table[name])
            assert (array.dtype, array.tolist()) == (kind, table[name][:])
        assert table["n"].to_numpy(np.float32).dtype == np.float32
        with pytest.raises(ValueError, match="column n"):
            np.asarray(table["n"], copy=False)
    del table
    path.unlink()
    gc.collect()
    assert (view == vectors).all()


def test_string_layouts(written):
    table = written({"s": [WORDS[5], WORDS[4], WORDS[3]] * 50})
    layouts = {
        "utf8": pa.string(),
        "view": pa.string_view(),
        "dictionary": pa.dictionary(pa.int32(), pa.string()),
    }
    for strings, kind in layouts.items():
        assert pa.table(table.select(strings=strings))["s"].type == kind
    wanted = pa.schema({"s": pa.large_string()})
    assert pa.table(table, schema=wanted).schema == wanted


def test_a_table_without_rows_has_its_schema(source, written):
    t = written(source.slice(0, 0))
    assert pa.table(t).schema == source.schema
    assert pl.DataFrame(t).columns == source.column_names
    assert duckdb.sql("select * from t").shape == (0, source.num_columns)


def test_uuid_bytes_are_in_text_order(path):
    stored = bytes.fromhex("33221100 5544 7766 8899 aabbccddeeff")
    path.write_bytes(struct.pack("<I7BI", 103, 0, 2, 2, 2, 7, 0, 2, 16) + stored)
    t = tcbmap.open(path)
    text = "00112233-4455-6677-8899-aabbccddeeff"
    assert pa.table(t)["c1"].chunk(0).storage[0].as_py() == uuid.UUID(text).bytes
    assert duckdb.sql("select c1::varchar from t").fetchall() == [(text,)]
    assert str(t[0]["c1"]) == text


def test_times_finer_than_a_microsecond(written, path):
    nanoseconds = written({"at": pa.array([1_500], pa.timestamp("ns"))})
    assert pa.table(nanoseconds.select(times="truncate"))["at"].type == pa.timestamp("us")
    # As ticks, the column loses the unit that it came with.
    table = written(nanoseconds.select(times="ticks"))
    with pytest.raises(pa.ArrowInvalid, match=r"\(at\).*microseconds"):
        pa.table(table)
    with pytest.raises(ValueError, match=r"at.*microseconds"):
        table[0]
    assert pa.table(table.select(times="truncate"))["at"][0].value == 1
    assert tcbmap.open(path, times="truncate")[0]["at"].microsecond == 1
    assert pa.table(tcbmap.open(path, times="ticks"))["at"][0].as_py() == 621355968000000015
    assert written(table.select(times="ticks")).types == {"at": "datetime?"}


def test_damage_is_an_error_in_every_consumer(written, path):
    rng = random.Random(1)
    written({"noise": [rng.random() for _ in range(100_000)]}).close()
    damaged = bytearray(path.read_bytes())
    damaged[700_000] ^= 1
    path.write_bytes(damaged)
    t = tcbmap.open(path)
    selection = t.select(batch_rows=1000)
    with pytest.raises(OSError, match="noise"):
        pa.table(selection)
    with pytest.raises(duckdb.Error, match="noise"):
        duckdb.sql("select sum(noise) from selection").fetchall()
    with pytest.raises((pl.exceptions.PolarsError, pl.exceptions.PanicException), match="noise"):
        pl.DataFrame(selection)
    with pytest.raises(tcbmap.CorruptError, match="noise"):
        t.verify()


def test_threads_export_one_table(source, stored):
    table, results = tcbmap.open(stored[0]), []
    threads = [threading.Thread(target=lambda: results.append(pa.table(table))) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert [result.equals(source) for result in results] == [True] * 4


def test_exporter_files_equal_the_getters(shared):
    paths = sorted(shared.glob("corpus/v10?/*.?cb"))
    assert paths
    for path in paths:
        table = tcbmap.open(path, schema=path.with_suffix(".schema"), accept_102=True)
        cells = {name: table[name][:] for name in table.columns}
        for strings in ("utf8", "view", "dictionary"):
            result = pa.table(table.select(strings=strings))
            result.validate(full=True)
            assert result.to_pydict() == cells, path


@pytest.mark.parametrize("kind", ["<i8", ">i8", "<i4"])
def test_each_place_in_an_array_of_rows_is_checked(written, kind):
    table = written({"n": range(100)})
    for place in range(37):
        rows = np.arange(74, dtype=kind)[::2]
        for row in (99, -1, -100):
            rows[place] = row
            assert pa.table(table.select(rows=rows))["n"].to_pylist() == list(rows % 100)
        for row in (100, -101):
            rows[place] = row
            with pytest.raises(IndexError):
                table.select(rows=rows)
