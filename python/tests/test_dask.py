"""tcbmap.read_dask, on a local cluster and on Dask's own thread."""

import pickle
import random

import duckdb
import pyarrow as pa
import pytest
from distributed import Client, LocalCluster

import tcbmap


def write_parts(folder, table, count):
    size = -(-len(table) // count)
    for part in range(count):
        tcbmap.write(folder / f"part-{part:02}.tcb", table.slice(part * size, size))
    return str(folder / "part-*.tcb")


@pytest.fixture(scope="module")
def client():
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            # The scheduler serves HTTP even without a dashboard, by default on a fixed port.
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


@pytest.fixture(params=["generated", "real"])
def flights(request):
    if request.param == "real":
        data = request.getfixturevalue("shared") / "data"
        return pa.table(tcbmap.open(data / "flights.tcb", schema=data / "flights.schema"))
    rng = random.Random(7)
    return pa.table(
        {
            "carrier": rng.choices(["AA", "B6", "UA"], k=9000),
            "dep_delay": rng.choices([None, *range(-20, 90)], k=9000),
            "flight": range(9000),
        }
    )


def test_mean_delay_by_carrier_equals_duckdb(client, flights, tmp_path):
    frame = tcbmap.read_dask(write_parts(tmp_path, flights, 30))
    assert frame.npartitions == 30
    means = client.compute(frame.groupby("carrier")["dep_delay"].mean()).result()
    expected = duckdb.sql("select carrier, avg(dep_delay) from flights group by 1").fetchall()
    assert means.to_dict() == pytest.approx(dict(expected), rel=1e-12)


def test_row_ranges_types_and_labels(tmp_path):
    source = pa.table({"n": [2**62 + 1] * 9 + [None], "s": list("abcdefghij"), "l": [[1]] * 10})
    frame = tcbmap.read_dask(write_parts(tmp_path, source, 6), ["s", "n", "l"], partition_rows=1)
    assert (frame.npartitions, list(frame.columns)) == (10, ["s", "n", "l"])
    result = frame.compute(scheduler="sync")
    assert pa.table(result).select(["n", "s", "l"]).to_pydict() == source.to_pydict()
    assert list(result.index) == list(range(10))
    assert (result.dtypes == frame.dtypes).all()
    assert frame.loc[7:8]["s"].compute(scheduler="sync").tolist() == ["h", "i"]


def test_only_the_columns_in_use_are_read(path):
    # Reading `unreadable` is an error, since its ticks are finer than a microsecond.
    ticks = pa.field("unreadable", pa.int64(), metadata={"tcbmap.type": "timespan"})
    tcbmap.write(path, pa.table({"n": [1, 2]}).append_column(ticks, [[1, 1]]))
    frame = tcbmap.read_dask(path)
    assert frame["n"].sum().compute(scheduler="sync") == 3
    with pytest.raises(ValueError, match="unreadable"):
        frame.compute(scheduler="sync")


def test_a_partition_for_each_part_that_may_match(client, path):
    source = pa.table({"day": range(1000), "kind": ["a", "b"] * 500})
    tcbmap.write(path, source, split_rows=100)
    assert tcbmap.read_dask(path).npartitions == 10
    where = [("day", ">=", 250), ("day", "<", 420), ("kind", "in", iter(["b"]))]
    frame = tcbmap.read_dask(path, "day", where)
    assert frame.npartitions == 3
    result = client.compute(frame).result()
    assert result["day"].tolist() == list(range(251, 420, 2))
    assert result.index.is_unique and result.index.is_monotonic_increasing
    assert len(tcbmap.read_dask(path, where=[("day", "<", 0)]).compute(scheduler="sync")) == 0
    with pytest.raises(KeyError, match="nothing"):
        tcbmap.read_dask(path, where=[("nothing", "==", 1)])
    tcbmap.write(path, source.slice(1), split_rows=100)
    with pytest.raises(tcbmap.StaleError):
        client.compute(frame["day"].sum()).result()


@pytest.mark.parametrize("bare", [False, True])
def test_an_edit_that_keeps_the_size_is_noticed(path, bare):
    tcbmap.write(path, pa.table({"c1": [1, 9, 5]}), bare=bare)
    size, lazy = path.stat().st_size, tcbmap.read_dask(path)
    pickled = pickle.dumps(tcbmap.open(path))
    tcbmap.write(path, pa.table({"c1": [1, 9, 6]}), bare=bare)
    assert path.stat().st_size == size
    with pytest.raises(tcbmap.StaleError):
        lazy.compute(scheduler="sync")
    with pytest.raises(tcbmap.StaleError):
        pickle.loads(pickled)
    assert tcbmap.read_dask(path)["c1"].sum().compute(scheduler="sync") == 16


def test_files_from_different_arrow_types(tmp_path):
    tcbmap.write(tmp_path / "a.tcb", pa.table({"n": pa.array([1], pa.int8())}))
    tcbmap.write(tmp_path / "b.tcb", pa.table({"n": pa.array([70_000], pa.int32())}))
    result = tcbmap.read_dask(tmp_path / "*.tcb").compute(scheduler="sync")
    assert (result["n"].tolist(), str(result["n"].dtype)) == ([1, 70_000], "int32[pyarrow]")


def test_files_without_rows(path):
    tcbmap.write(path, pa.table({"n": pa.array([], pa.int32())}))
    assert tcbmap.read_dask([path, path]).compute(scheduler="sync").shape == (0, 1)


def test_missing_mismatched_and_replaced_files(tmp_path):
    with pytest.raises(FileNotFoundError):
        tcbmap.read_dask(tmp_path / "*.tcb")
    pattern = write_parts(tmp_path, pa.table({"a": [1, 2], "b": [3, 4]}), 2)
    lazy = tcbmap.read_dask(pattern)
    tcbmap.write(tmp_path / "part-01.tcb", pa.table({"a": [5, 6], "b": ["x", "y"]}))
    with pytest.raises(tcbmap.StaleError, match="part-01"):
        lazy.compute(scheduler="sync")
    with pytest.raises(tcbmap.SchemaError, match=r"'b' is string in .*part-01"):
        tcbmap.read_dask(pattern)
    assert tcbmap.read_dask(pattern, "a")["a"].sum().compute(scheduler="sync") == 12
    with pytest.raises(KeyError, match="nothing"):
        tcbmap.read_dask(pattern, ["nothing"])
