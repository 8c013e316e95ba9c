"""The sides of bench/suite/engines.c: frames, takes, imports and filters."""

import functools
import io
import multiprocessing
import operator
import sys
from collections.abc import Callable
from typing import Any

import duckdb
import numpy
import polars
import pyarrow
import pyarrow.ipc
import tcbmap
from timing import Result, digest_frame, read_ipc, time_frame, time_takes, timed

Condition = tuple[str, str, Any]

OPERATORS = {"=": operator.eq, "<": operator.lt, "<=": operator.le, ">": operator.gt}
EMBEDDINGS = (100_000, 384)

open_table = functools.cache(tcbmap.open)
open_ipc = functools.cache(read_ipc)


def our_file(path: str) -> str:
    return path.rpartition(".")[0] + ".tcb"


@functools.cache
def schema_of(path: str) -> polars.Schema:
    """The types that our import found, which the peers are given."""
    return polars.DataFrame(open_table(our_file(path)).select(rows=range(1))).schema


def read_csv(path: str) -> polars.DataFrame:
    return polars.read_csv(path, schema=schema_of(path))


def write_ipc(table: Any, path: str) -> None:
    """One record batch, which is the quickest to take from."""
    with pyarrow.ipc.new_file(path, table.schema) as writer:
        writer.write_table(table.combine_chunks())


def csv_to_parquet(csv: str, parquet: str) -> Result:
    return timed(lambda: read_csv(csv).write_parquet(parquet, compression="snappy"))[0], 0


def csv_to_ipc(csv: str, ipc: str) -> Result:
    table = read_csv(csv).to_arrow(compat_level=polars.CompatLevel.oldest())
    narrow = {pyarrow.large_string(): pyarrow.string()}
    fields = [(field.name, narrow.get(field.type, field.type)) for field in table.schema]
    write_ipc(table.cast(pyarrow.schema(fields)), ipc)
    return 0, 0


def csv_to_duckdb(csv: str, database: str) -> Result:
    with duckdb.connect(database) as connection:
        connection.from_arrow(read_csv(csv).to_arrow()).create("t")
    return 0, 0


def write_embeddings(ours: str, ipc: str) -> Result:
    floats = numpy.random.default_rng(1).standard_normal(EMBEDDINGS, dtype=numpy.float32)
    vectors = pyarrow.FixedSizeListArray.from_arrays(floats.ravel(), EMBEDDINGS[1])
    table = pyarrow.table({"vector": vectors})
    tcbmap.write(ours, table)
    write_ipc(table, ipc)
    return 0, 0


def require_same(ours: str, parquet: str) -> Result:
    if digest_frame(tcbmap.open(ours)) != digest_frame(polars.read_parquet(parquet)):
        sys.exit(f"{ours} and {parquet} differ")
    return 0, 0


def tcb_to_polars(path: str) -> Result:
    return time_frame(lambda: tcbmap.scan_polars(path).collect())


def parquet_to_polars(path: str) -> Result:
    return time_frame(lambda: polars.read_parquet(path))


def after_imports(load: Callable[[str], Result], path: str) -> Result:
    """Both sides first load one row, since they import more of themselves on first use."""
    parquet = io.BytesIO()
    tcbmap.scan_polars(our_file(path)).head(1).collect().write_parquet(parquet)
    polars.read_parquet(parquet.getvalue())
    return load(path)


def in_new_process(load: Callable[[str], Result], path: str) -> Result:
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(after_imports, (load, path))


first_tcb_to_polars = functools.partial(in_new_process, tcb_to_polars)
first_parquet_to_polars = functools.partial(in_new_process, parquet_to_polars)


def tcb_take(path: str) -> Result:
    table = open_table(path)
    return time_takes(path, lambda rows: pyarrow.table(table.select(rows=rows)), len(table))


def ipc_take(path: str) -> Result:
    table = open_ipc(path)
    return time_takes(path, table.take, len(table))


def parse_query(path: str, text: str) -> tuple[str, list[Condition]]:
    """The column to select, and the conditions `COL OP VALUE, ...` with values of their columns'
    types. No text asks for the rows that share the last column's middle value."""
    table, schema = open_table(our_file(path)), schema_of(path)
    first, last = table.columns[0], table.columns[-1]
    if not text:
        values = polars.DataFrame(table.select([last]))[last].drop_nulls()
        return first, [(last, "=", values[len(values) // 2])]
    conditions = []
    for name, sign, value in map(str.split, text.split(", ")):
        kind = schema[name].to_python()
        conditions.append((name, sign, value == "true" if kind is bool else kind(value)))
    return first, conditions


def ask_duckdb(relation: Any, column: str, conditions: list[Condition]) -> Any:
    for name, sign, value in conditions:
        test = OPERATORS[sign](duckdb.ColumnExpression(name), duckdb.ConstantExpression(value))
        relation = relation.filter(test)
    return relation.select(duckdb.ColumnExpression(column)).to_arrow_table()


def ask_polars(frame: polars.LazyFrame, column: str, conditions: list[Condition]) -> Any:
    tests = [OPERATORS[sign](polars.col(name), value) for name, sign, value in conditions]
    return frame.filter(tests).select(column).collect()


@functools.cache
def connect(database: str = ":memory:") -> Any:
    return duckdb.connect(database)


def tcb_select(path: str, text: str) -> Result:
    table = open_table(path)
    column, conditions = parse_query(path, text)
    where = [(name, "==" if sign == "=" else sign, value) for name, sign, value in conditions]
    return time_frame(lambda: pyarrow.table(table.select([column], where=where)))


def duckdb_select(path: str, text: str) -> Result:
    connection, query = connect(path), parse_query(path, text)
    return time_frame(lambda: ask_duckdb(connection.table("t"), *query))


def duckdb_on_tcb(path: str, text: str) -> Result:
    connection, query = connect(), parse_query(path, text)
    return time_frame(lambda: ask_duckdb(connection.from_arrow(tcbmap.dataset(path)), *query))


def duckdb_on_parquet(path: str, text: str) -> Result:
    connection, query = connect(), parse_query(path, text)
    return time_frame(lambda: ask_duckdb(connection.read_parquet(path), *query))


def polars_on_tcb(path: str, text: str) -> Result:
    query = parse_query(path, text)
    return time_frame(lambda: ask_polars(tcbmap.scan_polars(path), *query))


def polars_on_parquet(path: str, text: str) -> Result:
    query = parse_query(path, text)
    return time_frame(lambda: ask_polars(polars.scan_parquet(path), *query))
