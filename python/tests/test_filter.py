"""Conditions: select(where=), and those that polars, pyarrow and DuckDB push down."""

import math
import operator
import pickle
import random
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from functools import reduce
from zoneinfo import ZoneInfo

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
import pyarrow.parquet as pq
import pytest

import tcbmap

ROWS = 400
START = datetime(2024, 3, 30, 23, tzinfo=timezone.utc)
NAIVE_START = START.replace(tzinfo=None)
PARIS = ZoneInfo("Europe/Paris")
REALS = [-math.inf, -1.5, -0.0, 0.0, 0.1, 2.5, 3.0, math.inf, math.nan]
WORDS = ["", "a", "A", "ab", "a'b", "b", "é", "\uffff", "😀", "a text of more than twelve bytes"]
ELAPSED = [timedelta(milliseconds=500 * n) for n in range(6)] + [timedelta(days=1)]
# Each column's type, its values, and constants that it cannot hold.
COLUMNS = {
    "small": (pa.int8(), [-128, -1, 0, 2, 3, 127], [2.5, 1000]),
    "big": (pa.int64(), [-(2**63), -5, 0, 2**53 + 1, 2**63 - 1], [0.5]),
    "hash": (pa.uint64(), [0, 7, 2**63, 2**64 - 1], [-1]),
    "single": (pa.float32(), REALS, [3]),
    "real": (pa.float64(), REALS, [3]),
    "flag": (pa.bool_(), [False, True], []),
    "word": (pa.string(), WORDS, ["aa"]),
    "blob": (pa.binary(), [b"", b"\0", b"a", b"\xff"], [b"b"]),
    "price": (
        pa.decimal128(9, 2),
        [Decimal(n) / 100 for n in (-150, 0, 255, 256, 300)],
        [Decimal("2.555"), 3],
    ),
    "day": (pa.date32(), [date(1969, 12, 31), date(2024, 3, 30), date(2024, 3, 31)], [NAIVE_START]),
    "at": (
        pa.timestamp("ms"),
        [NAIVE_START + m for m in ELAPSED],
        [NAIVE_START + timedelta(microseconds=1)],
    ),
    "zoned": (
        pa.timestamp("ms", "Europe/Paris"),
        [(START + m).astimezone(PARIS) for m in ELAPSED],
        [(START + timedelta(microseconds=1)).astimezone(PARIS)],
    ),
    "clock": (pa.time64("us"), [time(), time(1, 2, 3, 4), time(23)], [time(5)]),
}
SIGNS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


@pytest.fixture(scope="module")
def source():
    rng = random.Random(13)
    columns = {
        name: pa.array(rng.choices([None, *values], k=ROWS), kind)
        for name, (kind, values, _) in COLUMNS.items()
    }
    lists = rng.choices([None, [], [1, None], [2, 3]], k=ROWS)
    return pa.table({"id": range(ROWS), **columns, "list": lists})


@pytest.fixture(scope="module", params=["fast", "small", "parts"])
def files(request, source, tmp_path_factory):
    """The table, and the same as Parquet, whose statistics would hide NaN from the engines."""
    folder = tmp_path_factory.mktemp("filter")
    options = {"split_rows": 150} if request.param == "parts" else {"layout": request.param}
    tcbmap.write(folder / "t.tcb", source, **options)
    pq.write_table(source, folder / "t.parquet", write_statistics=False)
    return folder / "t.tcb", folder / "t.parquet"


def random_condition(rng):
    name = rng.choice(list(COLUMNS))
    _, values, others = COLUMNS[name]
    sign = rng.choice([*SIGNS, "in"] + ["startswith"] * 2 * (name == "word"))
    if sign == "in":
        return name, sign, rng.choices(values, k=rng.randint(1, 4))
    return name, sign, rng.choice(values + others)


def random_conditions(seed, count):
    """Each query is a conjunction of disjunctions, of which few have more than one term."""
    rng = random.Random(str(seed))
    for _ in range(count):
        sizes = rng.choices([1, 1, 1, 2], k=rng.choice([1, 1, 2, 3]))
        yield [[random_condition(rng) for _ in range(size)] for size in sizes]


def combine(query, make):
    return reduce(
        operator.and_, (reduce(operator.or_, (make(*c) for c in terms)) for terms in query)
    )


def holds(cell, sign, constant):
    def ordered(value):
        if type(value) is date:
            value = datetime.combine(value, time())
        is_nan = isinstance(value, float) and math.isnan(value)
        return is_nan, 0 if is_nan else value

    if cell is None:
        return False
    if sign == "in":
        return any(holds(cell, "==", item) for item in constant)
    if sign == "startswith":
        return cell.startswith(constant)
    return SIGNS[sign](ordered(cell), ordered(constant))


def test_select_equals_a_plain_loop(source, files):
    table, rows = tcbmap.open(files[0]), source.to_pylist()
    for query in random_conditions(files[0].parent.name, 300):
        where = [terms[0] for terms in query]
        expected = [r["id"] for r in rows if all(holds(r[n], sign, c) for n, sign, c in where)]
        selection = table.select("id", where=where)
        assert pa.table(selection)["id"].to_pylist() == expected, where
        assert len(selection) == len(expected)


def answer(query, errors):
    """Where an engine refuses a comparison, it must do so whatever the file."""
    try:
        return query()
    except errors:
        return "refused"


def test_polars_gives_its_answer_on_parquet(files):
    def make(name, sign, value):
        column = pl.col(name)
        if sign == "in":
            return column.is_in(pl.Series(value, dtype=schema[name]).implode())
        return column.str.starts_with(value) if sign == "startswith" else SIGNS[sign](column, value)

    # scan_parquet() itself keeps too many rows when it filters a time64[us] column.
    frames = tcbmap.scan_polars(files[0]), pl.read_parquet(files[1]).lazy()
    schema = frames[1].collect_schema()
    assert frames[0].collect_schema() == schema
    for query in random_conditions(files[0].parent.name, 200):
        ours, theirs = (f.filter(combine(query, make)).select("id").collect() for f in frames)
        assert ours.equals(theirs), query


def test_duckdb_gives_its_answer_on_parquet(files):
    def make(name, sign, value):
        column, constant = duckdb.ColumnExpression(name), duckdb.ConstantExpression
        if sign == "in" and name in ("hash", "zoned"):
            # DuckDB fails to make these lists for any Arrow source, the second without pytz.
            return column == constant(value[0])
        if sign == "in":
            return column.isin(*map(constant, value))
        if sign == "startswith":
            return duckdb.FunctionExpression("starts_with", column, constant(value))
        return SIGNS[sign](column, constant(value))

    connection = duckdb.connect(config={"threads": 1})
    connection.execute("set TimeZone = 'America/New_York'")
    relations = (
        connection.from_arrow(tcbmap.dataset(files[0])),
        connection.read_parquet(str(files[1])),
    )
    for query in random_conditions(files[0].parent.name, 200):
        ours, theirs = (r.filter(combine(query, make)).select("id").fetchall() for r in relations)
        assert ours == theirs, query


def test_pyarrow_gives_its_own_answer(source, files):
    def make(name, sign, value):
        column = pc.field(name)
        if sign == "in":
            return column.isin(pa.array(value, COLUMNS[name][0]))
        if sign == "startswith":
            return pc.starts_with(column, value)
        is_large = isinstance(value, int) and value >= 2**63
        return SIGNS[sign](column, pa.scalar(value, pa.uint64() if is_large else None))

    dataset = tcbmap.dataset(files[0])
    for query in random_conditions(files[0].parent.name, 200):
        test = combine(query, make)
        try:
            expected = source.filter(test).select(["id"])
        except pa.ArrowInvalid:  # it will not compare a large uint64 with a signed number
            continue
        assert dataset.to_table(["id"], test).equals(expected), query


@pytest.fixture
def pushed(monkeypatch):
    """The columns, rows and conditions of the last select()."""
    calls, select = [], tcbmap.Table.select

    def recording(table, columns=None, rows=None, where=None, **options):
        calls[:] = columns, rows, where
        return select(table, columns, rows, where, **options)

    monkeypatch.setattr(tcbmap.Table, "select", recording)
    return calls


@pytest.mark.filterwarnings("ignore::polars.exceptions.PolarsInefficientMapWarning")
def test_what_polars_pushes_down(files, pushed):
    frame, col = tcbmap.scan_polars(files[0]), pl.col
    understood = {
        "small": [col("small") < 2.5, col("small").is_between(0, 2), 1 < col("small")],
        "big": [(col("big") == 0) | (col("big") == -5), col("big").is_in([0])],
        "flag": [col("flag"), ~col("flag")],
        "word": [col("word").str.starts_with("a"), col("word").is_in(["a", "b"])],
        "price": [col("price") > Decimal("2.5")],
        "day": [col("day") >= date(2024, 3, 31), col("day") < NAIVE_START],
        "zoned": [col("zoned") > START.astimezone(PARIS)],
        "single": [col("single") == 0.1],
        "list": [col("list").list.contains(2)],
    }
    for name, tests in understood.items():
        for test in tests:
            result = frame.filter(test, col("id") % 2 == 0).select("id").collect()
            assert set(pushed[0]) == {"id", name} and {c[0] for c in pushed[2]} == {name}, test
            assert result.equals(pl.read_parquet(files[1]).filter(test, col("id") % 2 == 0)[["id"]])
    assert len(frame.head(7).collect()) == 7 and pushed[1] == range(7)
    assert frame.head(7).filter(col("id") > 4).collect()["id"].to_list() == [5, 6]
    assert frame.filter(col("id") > 4).head(2).collect()["id"].to_list() == [5, 6]
    assert frame.select(pl.len()).collect().item() == ROWS and len(pushed[0]) == 1
    odd = col("id").map_elements(lambda n: divmod(n, 2)[1] > 0, pl.Boolean)
    assert len(frame.filter(odd, col("id") < 10).collect()) == 5


def test_what_duckdb_pushes_down(files, pushed):
    connection = duckdb.connect()
    connection.register("t", tcbmap.dataset(files[0]))
    connection.register("other", connection.read_parquet(str(files[1])))
    for name, test in [
        ("word", "word in ('a', 'b', 'é')"),
        ("word", "word like 'a%'"),
        ("real", "real > 0"),
        ("real", "real > 0 and (single > 1 or single < -1)"),
        ("day", "day between '2024-03-30' and '2024-04-05'"),
        ("zoned", "zoned >= '2024-03-30 23:00:00.0005+00'"),
        (None, "word collate nocase = 'A'"),
    ]:
        ours = connection.sql(f"select id from t where {test} order by id").fetchall()
        assert len(pushed[0]) <= 3 and {c[0] for c in pushed[2]} == {name} - {None}, test
        assert ours == connection.sql(f"select id from other where {test} order by id").fetchall()


def test_the_rest_of_a_pyarrow_dataset(source, files, tmp_path):
    dataset, test = tcbmap.dataset(files[0]), pc.field("id") < 5
    assert isinstance(dataset, ds.Dataset) and dataset.schema.names == source.column_names
    assert (dataset.count_rows(), dataset.count_rows(test)) == (ROWS, 5)
    assert dataset.count_rows(pc.field("word").is_null()) == source["word"].null_count
    assert dataset.head(2, ["id"]).to_pydict() == {"id": [0, 1]}
    assert dataset.take([9], ["id"]).to_pydict() == {"id": [9]}
    assert [len(b) for b in dataset.to_batches(filter=test, batch_size=3)][:1] == [3]
    doubled = dataset.to_table({"twice": pc.field("id") * 2}, test)
    assert doubled.to_pydict() == {"twice": [0, 2, 4, 6, 8]}
    few = pickle.loads(pickle.dumps(dataset.filter(test).filter(pc.field("id") > 2)))
    assert duckdb.from_arrow(few).select("id").fetchall() == [(3,), (4,)]
    assert few.sort_by([("id", "descending")]).to_table()["id"].to_pylist() == [4, 3]
    assert ds.dataset([dataset, dataset]).count_rows() == 2 * ROWS
    ds.write_dataset(few, tmp_path / "copy", format="parquet")
    assert ds.dataset(tmp_path / "copy").count_rows() == 2


def test_conditions_see_the_times_that_an_engine_does(written, path):
    written({"at": pa.array([1_500, 2_000], pa.timestamp("ns"))})
    later = pl.col("at") > pl.lit(1_000).cast(pl.Datetime("ns"))
    test = pc.field("at") > datetime.fromisoformat("1970-01-01 00:00:00.000001")
    for times, count in [("exact", 2), ("truncate", 1)]:
        assert len(tcbmap.scan_polars(path, times=times).filter(later).collect()) == count
        assert tcbmap.dataset(path, times=times).count_rows(test) == count


@pytest.mark.parametrize("zone", [None, "UTC"])
def test_duckdb_on_nanoseconds_equals_its_own_table(written, path, zone):
    times = pa.array(range(-2500, 2500, 100), pa.timestamp("ns", zone))
    written({"id": range(len(times)), "t": times, "x": [1.0] * len(times)})
    connection = duckdb.connect()
    connection.register("ours", tcbmap.dataset(path))
    connection.execute("set timezone = 'Etc/UTC'; create table own as from ours")
    moments = ["'1969-12-31 23:59:59.999999'", "'1970-01-01'", "'1970-01-01 00:00:00.000001'"]
    tests = [f"t {sign} {t}" for sign in ("=", "!=", "<", "<=", ">", ">=") for t in moments]
    if zone is None:  # a list of zoned times needs pytz
        tests += [f"t in ({moments[0]}, {moments[2]})", "t in (select t from own where id % 7 = 1)"]
    for test in tests + [f"{test} and x != 'nan'" for test in tests]:
        ours, own = (
            connection.sql(f"select id from {name} where {test} order by id").fetchall()
            for name in ("ours", "own")
        )
        assert ours == own, test


def test_polars_applies_functions_without_options(written, path):
    written({"id": [0, 1, 2], "b": [True, False, None]})
    for test in (pl.col("b").fill_null(True), pl.coalesce("b", True)):
        assert tcbmap.scan_polars(path).filter(test).collect()["id"].to_list() == [0, 2]


def test_a_numpy_integer_compares_exactly_with_doubles(written):
    table = written({"x": [2.0**53]})
    assert len(table.select(where=[("x", "<", np.int64(2**53 + 1))])) == 1


def test_contains_and_rows_with_conditions(written):
    table = written({"n": range(6), "tags": [["a"], None, [], ["b", "a"], [None], ["a"]]})
    where = [("tags", "contains", "a")]
    assert pa.table(table.select("n", slice(1, None), where))["n"].to_pylist() == [3, 5]
    selection = pickle.loads(pickle.dumps(table.select("n", [5, None, 1, 0], where)))
    assert pa.table(selection)["n"].to_pylist() == [5, 0]


@pytest.mark.parametrize(
    ("where", "error", "words"),
    [
        ([("nothing", "==", 1)], KeyError, "nothing"),
        ([("n", "==", "1")], TypeError, "column n"),
        ([("n", "==", None)], TypeError, "column n"),
        ([("n", "in", 1)], TypeError, "column n"),
        ([("s", "in", "ab")], TypeError, "column s"),
        ([("s", "<", 1)], TypeError, "column s"),
        ([("n", "startswith", 1)], TypeError, r"\(n\)"),
        ([("n", "~", 1)], ValueError, "'~'"),
        (("n", "==", 1), TypeError, "a list of"),
    ],
)
def test_a_wrong_condition_is_named(written, where, error, words):
    with pytest.raises(error, match=words):
        written({"n": [1], "s": ["a"]}).select(where=where)
