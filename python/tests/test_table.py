"""Opening, cells, rows, keys, closing and pickling."""

import pickle
import subprocess
import sys
import uuid
from datetime import datetime, timedelta, timezone

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import tcbmap

ITEMS = {"id": [30, 10, 20, 10], "name": ["c", "a", None, "b"], "drops": [[1], [], None, [None]]}
KEY = bytes(range(32))
needs_openssl = pytest.mark.skipif(not tcbmap.has_openssl, reason="built without OpenSSL")


@pytest.fixture
def items(written):
    return written(ITEMS, indexes=["id", ("id", "name")])


def test_importing_loads_no_other_package():
    heavy = "{'pyarrow', 'pandas', 'numpy', 'dask', 'polars'}"
    script = f"import sys, tcbmap; sys.exit(len({heavy} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_rows_and_cells(items):
    assert (len(items), items.columns) == (4, list(ITEMS))
    assert items[0] == items.row(-4) == {"id": 30, "name": "c", "drops": [1]}
    assert list(items) == pa.table(ITEMS).to_pylist()
    name = items["name"]
    assert (name.name, name.tag, name.type, len(name)) == ("name", 2, "string?", 4)
    assert (name[np.int8(1)], name[-2], name[::-2], name[3:99]) == ("a", None, ["b", "a"], ["b"])
    for row in (4, -5, 2**70):
        with pytest.raises(IndexError):
            items[row]
        with pytest.raises(IndexError):
            name[row]
    assert "id" in items and "nothing" not in items
    for several in (slice(2), ["id", "name"]):
        with pytest.raises(TypeError, match="select"):
            items[several]
    for missing in ("nothing", "id\0"):
        with pytest.raises(KeyError, match="no column"):
            items[missing]


def test_repr(items, written):
    assert "4 rows, 3 columns>\n  id     bigint?\n" in repr(items)
    assert "1 rows, 1 columns" in repr(items.select("id", [2]))
    assert repr(items["id"]) == "<tcbmap.Column 'id': bigint?>"
    assert "\x1b" not in repr(written({"\x1b[2J": [1]}))


def test_keys(items):
    assert items.find(id=20) == items[2]
    assert items.find(id=10, name="b") == items[3]
    assert items.find_all(id=10) == [items[1], items[3]]
    assert [items.find(id=key) for key in (11, None, 2**64 + 10)] == [None] * 3
    index = items.index("id", "name")
    assert (index.find(np.int32(10), "b"), index.find_all(10), index.find_all(1)) == (3, [1, 3], [])
    for key in [("10",), (10.5,), (10, 1), (), (10, "a", 1)]:
        with pytest.raises(TypeError):
            index.find(*key)


def test_keys_of_every_type(written):
    leap_day = datetime(2024, 2, 29, 1, 2, 3, 4, timezone.utc)
    keys = {
        "flag": True,
        "real": 0.1,
        "uuid": uuid.UUID("00112233-4455-6677-8899-aabbccddeeff"),
        "naive": leap_day.replace(tzinfo=None),
        "aware": leap_day,
        "span": timedelta(days=-1, microseconds=1),
    }
    columns = {name: [None, key] for name, key in keys.items()}
    table = written(columns | {"uuid": pa.array([None, keys["uuid"].bytes], pa.uuid())})
    for name, key in keys.items():
        assert table.find(**{name: key}) == keys
    assert table.find(uuid=str(keys["uuid"])) == keys
    assert table.find(aware=leap_day.astimezone(timezone(timedelta(hours=9)))) == keys
    assert table.find(aware=pd.Timestamp(leap_day) + pd.Timedelta(1, "ns")) is None
    with pytest.raises(TypeError, match="naive"):
        table.find(naive=leap_day)


def test_selections(items):
    def ids(rows):
        return pa.table(items.select("id", rows))["id"].to_pylist()

    assert ids(range(1, 3)) == ids(slice(1, -1)) == ids(np.array([1, 2])) == [10, 20]
    assert ids(slice(None, None, -2)) == [10, 10]
    assert ids([]) == ids(range(9, 2)) == ids(slice(7, 9)) == []
    assert pa.table(items.select(["name", "id"])).column_names == ["name", "id"]
    with pytest.raises(IndexError):
        ids(range(5))
    with pytest.raises(TypeError, match="mask"):
        ids([True, False, True, False])
    with pytest.raises(ZeroDivisionError):
        ids(1 // n for n in (1, 0))
    with pytest.raises(TypeError, match="batch_rows"):
        items.select(batch_rows=1e6)
    with pytest.raises(KeyError, match="nothing"):
        items.select(["nothing"])
    with pytest.raises(ValueError, match="'utf8', 'view', 'dictionary'"):
        items.select(strings="large")


def test_use_after_close(items):
    with items:
        column, index, selection = items["id"], items.index("id"), items.select("id")
    items.close()
    assert items.closed and "closed" in repr(items) and "closed" in repr(column)
    uses = [
        lambda: len(items),
        lambda: items[0],
        lambda: column[0],
        lambda: index.find(10),
        lambda: pa.table(items),
        lambda: pickle.dumps(items),
    ]
    for use in uses:
        with pytest.raises(ValueError, match="closed"):
            use()
    assert pa.table(selection)["id"].to_pylist() == ITEMS["id"]


def test_closing_in_the_middle_of_a_call(items):
    class Closer:
        def __index__(self):
            items.close()
            return 1

    assert items["name"][Closer()] == "a"


def test_errors_on_opening(path):
    with pytest.raises(FileNotFoundError, match="table.tcb"):
        tcbmap.open(path)
    path.write_text("id,name\n")
    with pytest.raises(tcbmap.NotTcbError):
        tcbmap.open(path)
    path.write_bytes(bytes([102, 0, 0, 0, 0, 0, 0]))
    with pytest.raises(tcbmap.UnsupportedError, match="version 102"):
        tcbmap.open(path)
    assert len(tcbmap.open(path, accept_102=True)) == 0
    with pytest.raises(FileNotFoundError):
        tcbmap.write(path.parent / "no" / "folder.tcb", pa.table(ITEMS))


def test_system_errors_name_the_file(path):
    missing = path / "table.tcb"
    for use in (tcbmap.open, tcbmap.tables, lambda to: tcbmap.write(to, pa.table(ITEMS))):
        with pytest.raises(FileNotFoundError) as caught:
            use(missing)
        assert caught.value.filename == str(missing)


def test_a_schema_names_a_bare_file(written, path):
    assert written({"a": [5]}, bare=True)[0] == {"c1": 5}
    schema = path.with_suffix(".schema")
    schema.write_text("level bigint?")
    for given in (schema, str(schema), "level bigint?\n"):
        assert tcbmap.open(path, schema=given)[0] == {"level": 5}
    with pytest.raises(tcbmap.SchemaError):
        tcbmap.open(path, schema="level string\n")


def test_the_memory_limit(written, path):
    written({"x": [[0] * 100_000]})
    with pytest.raises(MemoryError, match="limit"):
        pa.table(tcbmap.open(path, memory_limit=200_000))


def test_a_table_of_a_folder_or_a_pack(items, path, tmp_path_factory):
    tcbmap.write(path.with_name("bare.tcb"), pa.table({"a": [5]}), bare=True)
    pack = tmp_path_factory.mktemp("pack") / "all.tcb"
    tcbmap.pack(path.parent, pack)
    for place in (path.parent, pack):
        assert tcbmap.tables(place) == ["bare", "table"]
        assert pa.table(tcbmap.open(place, table="table")).equals(pa.table(items))
        named = tcbmap.open(place, table="bare", schema="level bigint?\n")
        assert pickle.loads(pickle.dumps(named))[0] == {"level": 5}
        with pytest.raises(KeyError, match="other"):
            tcbmap.open(place, table="other")
    with pytest.raises(ValueError, match="table="):
        tcbmap.open(pack)


def test_pickling_opens_the_file_again(items, path, monkeypatch):
    monkeypatch.chdir(path.parent)
    relative = tcbmap.open(path.name)
    monkeypatch.chdir("/")
    table, selection = pickle.dumps(relative), pickle.dumps(relative.select("id", [2, 0]))
    assert list(pickle.loads(table)) == list(items)
    assert pa.table(pickle.loads(selection)).to_pydict() == {"id": [20, 30]}
    tcbmap.write(path, items.select(rows=[0]))
    with pytest.raises(tcbmap.StaleError):
        pickle.loads(selection)


@needs_openssl
def test_sealed_files(path):
    tcbmap.write(path, pa.table({"secret": ["plain words"]}), encryption_key=KEY, mac_key=KEY[::-1])
    assert b"plain words" not in path.read_bytes()
    key_file = path.with_suffix(".key")
    key_file.write_text(KEY.hex() + "\r\n")
    for key in (KEY, bytearray(KEY), KEY.hex(), key_file):
        table = tcbmap.open(path, encryption_key=key, mac_key=KEY[::-1])
        assert table[0] == {"secret": "plain words"}
        assert KEY.hex() not in repr(table)
    for keys in (
        {},
        {"encryption_key": KEY[::-1]},
        {"encryption_key": KEY.hex()[:32]},
        {"encryption_key": KEY, "mac_key": KEY},
        {"encryption_key": KEY, "mac_key": b""},
    ):
        with pytest.raises(tcbmap.SealError):
            tcbmap.open(path, **keys)

    with pytest.raises(TypeError, match="key file"):
        pickle.dumps(tcbmap.open(path, encryption_key=KEY))
    pickled = pickle.dumps(tcbmap.open(path, encryption_key=key_file))
    assert KEY not in pickled and KEY.hex().encode() not in pickled
    assert len(pickle.loads(pickled)) == 1


@needs_openssl
def test_a_seal_is_dropped_only_on_request(path):
    reader = pa.table({"a": [2]}).to_reader()
    tcbmap.write(path, pa.table({"a": [1]}), encryption_key=KEY, mac_key=KEY)
    with pytest.raises(tcbmap.SealError, match="may_drop_encryption"):
        tcbmap.write(path, reader, mac_key=KEY)
    with pytest.raises(tcbmap.SealError, match="may_drop_mac"):
        tcbmap.write(path, reader, may_drop_encryption=True)
    tcbmap.write(path, reader, may_drop_encryption=True, may_drop_mac=True)
    assert list(tcbmap.open(path)) == [{"a": 2}]
