"""What scan_polars() and dataset() share: an engine's filter, as conditions of ours."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TypeVar, get_args

from tcbmap._options import Condition, Times
from tcbmap._table import Table

T = TypeVar("T")

MIRRORED = {"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}


class NotUnderstood(Exception):
    """Part of a filter has no equal among our conditions, and is left to the engine."""


def translate(
    table: Table, terms: Iterable[T], conditions_of: Callable[[T], list[Condition]]
) -> tuple[list[Condition], bool]:
    """The conditions for those terms of a conjunction that have some, and whether all have."""
    conditions: list[Condition] = []
    complete = True
    for term in terms:
        try:
            found = conditions_of(term)
            if any(_is_truncated(table, column) for column, _, _ in found):
                raise NotUnderstood
        # An expression of a shape that this code does not know fails in one of these ways.
        except (NotUnderstood, AttributeError, LookupError, TypeError, ValueError):
            complete = False
        else:
            conditions += found
    return conditions, complete


def _is_truncated(table: Table, column: str) -> bool:
    """Whether the engine sees other values than the stored ones, which conditions test."""
    truncating = get_args(Times)[table._origin.times] == "truncate"
    return truncating and table.column(column).type.startswith(("datetime", "timespan"))


def any_of(alternatives: list[list[Condition]]) -> list[Condition]:
    """`a == 1 or a == 5` as `a in (1, 5)`."""
    columns = set()
    values: list[object] = []
    for ((column, operator, value),) in alternatives:
        if operator not in ("==", "in"):
            raise NotUnderstood
        columns.add(column)
        values += value if operator == "in" else [value]
    (column,) = columns
    return [(column, "in", values)]
