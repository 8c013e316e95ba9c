"""A table as a pyarrow Dataset. This module needs pyarrow, and is imported only when used."""

from __future__ import annotations

import functools
import math
import operator
from types import SimpleNamespace
from typing import Any, NamedTuple

import pyarrow
import pyarrow.dataset
import pyarrow.fs
import pyarrow.ipc
from pyarrow import types
from pyarrow.compute import Expression, field

from tcbmap import _native, _pushdown, _table, _times
from tcbmap._options import Condition
from tcbmap._pushdown import NotUnderstood

# Without conditions, so that a query that ends early has read little.
_BATCH_ROWS = 1 << 17
_MOST_DIGITS = 38
_HALF = pyarrow.float16()
_IPC = pyarrow.dataset.IpcFileFormat()
_IPC_MAGIC_SIZE = 8

_OPERATORS = {
    "equal": "==",
    "not_equal": "!=",
    "less": "<",
    "less_equal": "<=",
    "greater": ">",
    "greater_equal": ">=",
}
_JUNCTIONS = {"and_kleene": operator.and_, "or_kleene": operator.or_}
_KINDS = {
    "number": lambda kind: types.is_integer(kind) or kind in (pyarrow.float32(), pyarrow.float64()),
    "bool": types.is_boolean,
    "decimal": types.is_decimal,
    "string": lambda kind: types.is_string(kind) or types.is_large_string(kind),
    "bytes": lambda kind: types.is_binary(kind) or types.is_large_binary(kind),
    "date": types.is_date,
    "time": types.is_time,
    "duration": types.is_duration,
    "naive": lambda kind: types.is_timestamp(kind) and kind.tz is None,
    "zoned": types.is_timestamp,
}


class _Call(NamedTuple):
    """An argument is a _Call, a column's name or a pyarrow scalar."""

    function: str
    arguments: list[Any]
    options: Any = None


def _parse(expression: Expression) -> Any:
    """The tree of an expression, or None if it has parts that are not in _Call's description.

    Pickling is the only way to look inside: it gives an IPC file whose metadata lists the nodes,
    and whose columns hold the scalars that they refer to. Reading its two messages takes half as
    long as opening it.
    """
    try:
        file = pyarrow.BufferReader(expression.__reduce__()[1][0].slice(_IPC_MAGIC_SIZE))
        schema = pyarrow.ipc.read_schema(file)
        batch = pyarrow.ipc.read_record_batch(pyarrow.ipc.read_message(file), schema)
    except (pyarrow.ArrowException, OSError):
        return None
    texts = _native.metadata(schema.__arrow_c_schema__())
    open_calls = [_Call("", [])]
    for key, value in zip(texts[::2], texts[1::2]):
        if key == "call":
            open_calls.append(_Call(value, []))
        elif key == "options":
            open_calls[-1] = open_calls[-1]._replace(options=batch[int(value)][0])
        elif key in ("end", "field_ref", "literal"):
            node = open_calls.pop() if key == "end" else value
            open_calls[-1].arguments.append(batch[int(value)][0] if key == "literal" else node)
        else:
            return None
    return open_calls[0].arguments[0]


def _terms(node: Any, junction: str) -> list[Any]:
    if not isinstance(node, _Call) or node.function != junction:
        return [node]
    return [term for argument in node.arguments for term in _terms(argument, junction)]


def _column_names(node: Any) -> list[str]:
    if isinstance(node, _Call):
        return [name for argument in node.arguments for name in _column_names(argument)]
    return [node] if isinstance(node, str) else []


def _kind(kind: pyarrow.DataType) -> str:
    for name, test in _KINDS.items():
        if test(kind):
            return name
    raise NotUnderstood


def _constant(scalar: pyarrow.Scalar, column: pyarrow.DataType) -> Any:
    kind = _kind(scalar.type)
    comparable = kind == _kind(column) or types.is_integer(scalar.type) and types.is_decimal(column)
    if not scalar.is_valid or not comparable:
        raise NotUnderstood
    if not types.is_temporal(scalar.type):
        return scalar.as_py()
    unit = getattr(scalar.type, "unit", "D" if types.is_date32(scalar.type) else "ms")
    return _times.count_ticks(scalar.value, unit, since_1970=kind not in ("time", "duration"))


def _is_nanoseconds(kind: pyarrow.DataType) -> bool:
    return bool(types.is_timestamp(kind) and kind.unit == "ns")


def _compare_microseconds(name: str, sign: str, ticks: Any) -> list[Condition]:
    """Conditions on stored times, for a comparison of them once they are cut towards 1970."""
    epoch = _times.count_ticks(0, "us", since_1970=True)
    most_cut = _times.count_ticks(1, "us", since_1970=False) - 1
    least, most = ticks - most_cut * (ticks <= epoch), ticks + most_cut * (ticks >= epoch)
    if sign == "!=":
        raise NotUnderstood
    if sign == "==":
        return [(name, ">=", least), (name, "<=", most)]
    return [(name, sign, least if sign in ("<", ">=") else most)]


class _Translator:
    """DuckDB puts NaN above every number, as we do. In pyarrow it is unordered.

    DuckDB reads zoned nanoseconds as microseconds. It also cuts nanoseconds from the values of a
    list, so such a list is ignored: DuckDB passes lists only as hints, and tests the rows again.
    """

    def __init__(self, schema: pyarrow.Schema, for_duckdb: bool) -> None:
        self._schema = schema
        self._for_duckdb = for_duckdb

    def _type_of(self, name: Any) -> pyarrow.DataType:
        if not isinstance(name, str):
            raise NotUnderstood
        return self._schema.field(name).type

    def _compare(self, name: Any, sign: str, scalar: Any) -> list[Condition]:
        if isinstance(name, pyarrow.Scalar):
            name, sign, scalar = scalar, _pushdown.MIRRORED[sign], name
        if not isinstance(scalar, pyarrow.Scalar):
            raise NotUnderstood
        column = self._type_of(name)
        value = _constant(scalar, column)
        if self._for_duckdb:
            is_cut = _is_nanoseconds(column) and column.tz
            return _compare_microseconds(name, sign, value) if is_cut else [(name, sign, value)]
        if isinstance(value, float) and math.isnan(value):
            raise NotUnderstood
        not_nan = [(name, "<=", math.inf)] if types.is_floating(column) and ">" in sign else []
        return [(name, sign, value), *not_nan]

    def _is_in(self, name: Any, values: Any) -> list[Condition]:
        column = self._type_of(name)
        if self._for_duckdb and _is_nanoseconds(column):
            return []
        # pyarrow casts the values to the column's type, and tells -0.0 from 0.0.
        inexact = types.is_floating(column) or types.is_floating(values.type)
        if inexact and not self._for_duckdb:
            raise NotUnderstood
        return [(name, "in", [_constant(value, column) for value in values])]

    def conditions_of(self, node: Any) -> list[Condition]:
        if not isinstance(node, _Call):
            return (
                []
                if node == pyarrow.scalar(True)
                else self._compare(node, "==", pyarrow.scalar(True))
            )
        first = node.arguments[0]
        if node.function == "or_kleene":
            return _pushdown.any_of(
                [self.conditions_of(term) for term in _terms(node, "or_kleene")]
            )
        if node.function == "is_in":
            return self._is_in(first, node.options["value_set"].values)
        if node.function == "invert":
            return self._compare(first, "==", pyarrow.scalar(False))
        if node.function == "starts_with" and not node.options["ignore_case"].as_py():
            pattern = node.options["pattern"].cast(pyarrow.string())
            return self._compare(first, "startswith", pattern)
        return self._compare(first, _OPERATORS[node.function], node.arguments[1])

    def as_duckdb_means(self, node: Any) -> Expression:
        """A filter of DuckDB's, rewritten so that pyarrow gives DuckDB's answer."""
        if isinstance(node, str):
            kind = self._type_of(node)
            if _is_nanoseconds(kind) and kind.tz:
                return field(node).cast(pyarrow.timestamp("us", kind.tz), safe=False).cast(kind)
            return field(node)
        if not isinstance(node, _Call):
            return pyarrow.compute.scalar(node)
        arguments = [self.as_duckdb_means(argument) for argument in node.arguments]
        if node.function in _JUNCTIONS:
            return functools.reduce(_JUNCTIONS[node.function], arguments)
        is_real = self._is_real(node.arguments[0])
        if node.function == "is_in":
            if _is_nanoseconds(self._type_of(node.arguments[0])):
                return pyarrow.compute.scalar(True)
            values = node.options["value_set"].values
            if is_real and pyarrow.scalar(0.0) in values.cast(pyarrow.float64()):
                return arguments[0].isin(values) | (arguments[0] == 0)
            return arguments[0].isin(values)
        test = getattr(pyarrow.compute, node.function)(*arguments)
        return test | arguments[0].is_nan() if is_real and "greater" in node.function else test

    def _is_real(self, node: Any) -> bool:
        return isinstance(node, str) and types.is_floating(self._schema.field(node).type)


class _Read(NamedTuple):
    """What is left to pyarrow after the table has done its part."""

    selection: _table.Selection
    schema: pyarrow.Schema
    rest: Expression | None

    def to_reader(self) -> pyarrow.RecordBatchReader:
        return pyarrow.RecordBatchReader.from_stream(self.selection, self.schema)

    def to_scanner(self, columns: Any, **options: Any) -> pyarrow.dataset.Scanner:
        return pyarrow.dataset.Scanner.from_batches(
            self.to_reader(), columns=columns, filter=self.rest, **options
        )


class _AsIpcFile:
    """A file system of one file: the table in Arrow's IPC format, made when it is opened.

    Joins, sorts and unions of datasets read from C++, where no method of ours is called.
    """

    def __init__(self, table: _table.Table, schema: pyarrow.Schema) -> None:
        self._table = table
        self._schema = schema

    def get_type_name(self) -> str:
        return "tcbmap"

    def normalize_path(self, path: str) -> str:
        return path

    def open_input_file(self, _path: str) -> pyarrow.BufferReader:
        file = pyarrow.BufferOutputStream()
        with pyarrow.ipc.new_file(file, self._schema) as writer:
            for batch in pyarrow.RecordBatchReader.from_stream(self._table, self._schema):
                writer.write_batch(batch)
        return pyarrow.BufferReader(file.getvalue())


pyarrow.fs.FileSystemHandler.register(_AsIpcFile)


def _as_duckdb_field(given: pyarrow.Field) -> pyarrow.Field:
    kind = given.type
    if isinstance(kind, pyarrow.TimestampType) and kind.tz and kind.unit in ("s", "ms"):
        # DuckDB would cut a constant to the coarser unit.
        given = given.with_type(pyarrow.timestamp("us", kind.tz))
    elif isinstance(kind, pyarrow.Decimal256Type) and kind.scale <= _MOST_DIGITS:
        given = given.with_type(pyarrow.decimal128(min(kind.precision, _MOST_DIGITS), kind.scale))
    elif kind == _HALF:
        given = given.with_type(pyarrow.float32())
    return given.remove_metadata()


def _duckdb_schema(table: _table.Table) -> pyarrow.Schema:
    """In types that DuckDB reads, and without metadata, which it parses at each step."""
    capsule, formats = _native.bare_schema(table._stream(None, (0, 0), (), 0, 0, 0, None))
    schema = pyarrow.schema(SimpleNamespace(__arrow_c_schema__=lambda: capsule))
    if any(text.startswith(("d:", "e", "tsm:", "tss:", "w:")) for text in formats):
        return pyarrow.schema(map(_as_duckdb_field, schema))
    return schema


class _ScannerByCaller:
    """Dataset.scanner. DuckDB takes it from the class, and everyone else from the dataset."""

    def __get__(self, dataset: Dataset | None, owner: type[Dataset]) -> Any:
        return owner._scan_for_duckdb if dataset is None else dataset._scan


class Dataset(pyarrow.dataset.FileSystemDataset):  # type: ignore[misc]
    """See tcbmap.dataset()."""

    scanner = _ScannerByCaller()

    def __init__(self, table: _table.Table, condition: Expression | None = None) -> None:
        self._table = table
        self._filter = condition
        self._schema = _duckdb_schema(table)
        files = pyarrow.fs.PyFileSystem(_AsIpcFile(table, self._schema))
        super().__init__([_IPC.make_fragment("table", files)], self._schema, _IPC, files)
        if condition is not None:
            self._scan_options = {"filter": condition}

    def __reduce__(self) -> tuple[object, ...]:
        return Dataset, (self._table, self._filter)

    def filter(self, expression: Expression) -> Dataset:
        return Dataset(
            self._table, expression if self._filter is None else self._filter & expression
        )

    def _read_for(
        self,
        columns: Any,
        expression: Expression | None,
        *,
        for_duckdb: bool = False,
        batch_rows: int | None = None,
    ) -> _Read:
        names = self._schema.names
        trees = [_parse(e) for e in columns.values()] if isinstance(columns, dict) else columns
        needed = list(names if trees is None else trees)
        where: list[Condition] = []
        rest = None
        for given, by_duckdb in ((self._filter, False), (expression, for_duckdb)):
            if given is None:
                continue
            tree, translator = _parse(given), _Translator(self._schema, by_duckdb)
            terms = _terms(tree, "and_kleene")
            conditions, complete = _pushdown.translate(self._table, terms, translator.conditions_of)
            where += conditions
            if not complete:
                needed.append(tree)
                left = translator.as_duckdb_means(tree) if by_duckdb else given
                rest = left if rest is None else rest & left
        if not any(node is None for node in needed):
            used = dict.fromkeys(name for node in needed for name in _column_names(node))
            names = [name for name in used if name in self._table]
        batch_rows = batch_rows or (None if where else _BATCH_ROWS)
        selection = self._table.select(names, where=where, batch_rows=batch_rows)
        return _Read(selection, pyarrow.schema(map(self._schema.field, names)), rest)

    def _scan_for_duckdb(self, columns: Any = None, filter: Any = None, **options: Any) -> Any:
        """DuckDB only calls to_reader(), and a Scanner takes longer to start than many queries."""
        read = self._read_for(columns, filter, for_duckdb=True)
        if read.rest is None and read.schema.names == columns and not options:
            return read
        return read.to_scanner(columns, **options)

    def _scan(self, columns: Any = None, filter: Any = None, **options: Any) -> Any:
        batch_rows = options.get("batch_size")
        return self._read_for(columns, filter, batch_rows=batch_rows).to_scanner(columns, **options)

    def to_table(self, columns: Any = None, filter: Any = None, **options: Any) -> pyarrow.Table:
        read = self._read_for(columns, filter, batch_rows=options.get("batch_size"))
        if read.rest is None and columns in (None, read.schema.names):
            return read.to_reader().read_all()
        return read.to_scanner(columns, **options).to_table()

    def count_rows(self, filter: Any = None, **options: Any) -> int:
        read = self._read_for([], filter)
        if read.rest is None:
            return len(read.selection)
        return int(read.to_scanner(None, **options).count_rows())
