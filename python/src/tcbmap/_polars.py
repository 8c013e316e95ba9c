"""A table as a polars LazyFrame. polars is imported only when this is used."""

from __future__ import annotations

import io
import json
import struct
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from tcbmap import _convert, _pushdown, _table, _times
from tcbmap._options import Condition, Path
from tcbmap._pushdown import NotUnderstood

if TYPE_CHECKING:
    import polars

# polars stops asking for frames once a query has enough rows, so a long table comes in several.
_FRAME_ROWS = 1 << 22

_OPERATORS = {"Eq": "==", "NotEq": "!=", "Lt": "<", "LtEq": "<=", "Gt": ">", "GtEq": ">="}
_BETWEEN = {"Both": (">=", "<="), "Left": (">=", "<"), "Right": (">", "<="), "None": (">", "<")}
_UNITS = {"Milliseconds": "ms", "Microseconds": "us", "Nanoseconds": "ns"}
_LARGEST_EXACT_DOUBLE = 2**53


def _kind(dtype: Any) -> str:
    """The name of a type, as polars' JSON has it, with one name for all integers."""
    name = str(dtype.base_type()) if not isinstance(dtype, str) else dtype
    return "Int" if name.startswith(("Int", "UInt")) else name


def _literal(node: Any) -> tuple[str, Any]:
    """The kind of a literal, and its value as select() takes it."""
    ((name, value),) = node["Literal"]["Scalar"].items()
    kind = _kind(name)
    if value is None:  # JSON's spelling of NaN and the infinities
        raise NotUnderstood
    if kind == "Float32":
        (value,) = struct.unpack("f", struct.pack("f", value))
    elif kind == "Binary":
        value = bytes(value)
    elif kind == "Decimal":
        value = _convert.make_decimal(value[0], value[-1])
    elif kind in ("Date", "Time"):
        value = _times.count_ticks(
            value, "D" if kind == "Date" else "ns", since_1970=kind == "Date"
        )
    elif kind in ("Datetime", "Duration"):
        value = _times.count_ticks(value[0], _UNITS[value[1]], since_1970=kind == "Datetime")
    elif kind not in ("Int", "Float64", "Boolean", "String"):
        raise NotUnderstood
    return kind, value


def _list_literal(node: Any) -> tuple[str, list[Any]]:
    import polars

    values = polars.read_ipc_stream(
        io.BytesIO(bytes(node["Literal"]["Scalar"]["List"]))
    ).to_series()
    kind = _kind(values.dtype)
    if values.has_nulls():
        raise NotUnderstood
    if values.dtype.is_temporal():
        unit = getattr(values.dtype, "time_unit", "D" if kind == "Date" else "ns")
        since_1970 = kind.startswith("Date")
        counts = values.to_physical()
        return kind, [_times.count_ticks(n, unit, since_1970=since_1970) for n in counts]
    if kind not in ("Int", "Float32", "Float64", "String", "Binary", "Decimal"):
        raise NotUnderstood
    return kind, values.to_list()


def _cast_keeps_order(dtype: Any, target: Any, constants: list[Any]) -> bool:
    """Whether a column compares with the constants after a cast just as it does before."""
    source = _kind(dtype)
    if isinstance(target, dict):
        ((name, details),) = target.items()
        if name == "Decimal":
            return source == "Decimal" and bool(
                details[1] == dtype.scale and details[0] >= dtype.precision
            )
        naive = name == "Datetime" and details[0] != "Nanoseconds" and details[1] is None
        return bool(naive) and source == "Date"
    if target == "Float64" and source == "Int":
        return all(abs(constant) < _LARGEST_EXACT_DOUBLE for constant in constants)
    if target == "Int64":
        return source == "Int" and str(dtype) != "UInt64"
    return (source, target) in (("Float32", "Float64"), ("Int", "Int128"))


class _Translator:
    """From the JSON of a predicate, after polars has given both sides of each comparison one type.

    polars orders NaN, strings and nulls as we do.
    """

    def __init__(self, table: _table.Table, schema: polars.Schema) -> None:
        self._table = table
        self._schema = schema

    def _column(self, node: Any, kind: str, constants: list[Any]) -> str:
        """The name of the column, perhaps under a cast, that is compared with constants."""
        name: str = node.get("Cast", {}).get("expr", node)["Column"]
        seen = _kind(self._schema[name])
        if "Cast" in node:
            target = node["Cast"]["dtype"]["Literal"]
            if not _cast_keeps_order(self._schema[name], target, constants):
                raise NotUnderstood
            seen = _kind(next(iter(target)) if isinstance(target, dict) else target)
        if seen != kind or self._table.column(name).type.startswith("uuid"):
            raise NotUnderstood
        return name

    def _compare(self, column: Any, operator: str, literal: Any) -> Condition:
        if "Literal" in column:
            column, operator, literal = literal, _pushdown.MIRRORED[operator], column
        kind, value = _literal(literal)
        return self._column(column, kind, [value]), operator, value

    def _function(self, function: Any, inputs: list[Any]) -> list[Condition]:
        if function == {"Boolean": "Not"}:
            return [(self._column(inputs[0], "Boolean", []), "==", False)]
        if function in ({"StringExpr": "StartsWith"}, {"BinaryExpr": "StartsWith"}):
            return [self._compare(inputs[0], "startswith", inputs[1])]
        if "Contains" in function.get("ListExpr", ()):
            name, (kind, value) = inputs[0]["Column"], _literal(inputs[1])
            inner = getattr(self._schema[name], "inner", "")
            if _kind(inner) != kind or kind not in ("Int", "String", "Boolean"):
                raise NotUnderstood
            return [(name, "contains", value)]
        if "IsIn" in function["Boolean"]:
            kind, values = _list_literal(inputs[1])
            return [(self._column(inputs[0], kind, values), "in", values)]
        operators = _BETWEEN[function["Boolean"]["IsBetween"]["closed"]]
        return [self._compare(inputs[0], *end) for end in zip(operators, inputs[1:], strict=True)]

    def conditions_of(self, node: Any) -> list[Condition]:
        if "Column" in node:
            return [(self._column(node, "Boolean", []), "==", True)]
        if "Function" in node:
            return self._function(node["Function"]["function"], node["Function"]["input"])
        left, operator, right = (node["BinaryExpr"][side] for side in ("left", "op", "right"))
        if operator in ("Or", "LogicalOr"):
            return _pushdown.any_of([self.conditions_of(left), self.conditions_of(right)])
        return [self._compare(left, _OPERATORS[operator], right)]


def _conjunction(node: Any) -> list[Any]:
    binary = node.get("BinaryExpr", {}) if isinstance(node, dict) else {}
    if binary.get("op") not in ("And", "LogicalAnd"):
        return [node]
    return _conjunction(binary["left"]) + _conjunction(binary["right"])


class _Source:
    def __init__(self, table: _table.Table) -> None:
        import polars

        self._table = table
        self.schema = polars.DataFrame(table.select(rows=range(0), strings="view")).schema

    def _translate(self, predicate: polars.Expr) -> tuple[list[Condition], bool]:
        import polars

        try:
            terms = _conjunction(json.loads(predicate.meta.serialize(format="json")))
        except (polars.exceptions.PolarsError, RecursionError):
            return [], False
        translator = _Translator(self._table, self.schema)
        return _pushdown.translate(self._table, terms, translator.conditions_of)

    def __call__(
        self,
        columns: list[str] | None,
        predicate: polars.Expr | None,
        limit: int | None,
        _batch_size: int | None,
    ) -> Iterator[polars.DataFrame]:
        """`limit` applies before the predicate: polars passes none for a head() after a filter."""
        import polars

        where, complete = ([], True) if predicate is None else self._translate(predicate)
        read = columns
        if columns is not None and predicate is not None and not complete:
            read = list(dict.fromkeys([*columns, *predicate.meta.root_names()]))
        rows = range(len(self._table))[:limit]
        for first in rows[::_FRAME_ROWS] or [0]:
            part = rows[first : first + _FRAME_ROWS]
            frame = polars.DataFrame(self._table.select(read, part, where, strings="view"))
            if predicate is not None and not complete:
                frame = frame.filter(predicate)
            yield frame if columns is None or read == columns else frame[columns]


def scan_polars(path: Path, **open_options: Any) -> polars.LazyFrame:
    """A LazyFrame whose queries read only the columns and rows that they need.

    The table is opened now, with `open_options` as for open(), and every query sees that version.
    """
    from polars.io.plugins import register_io_source

    source = _Source(_table.open(path, **open_options))
    return register_io_source(source, schema=source.schema)
