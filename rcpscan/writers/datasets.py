"""Records as flat rows at full precision: for CSV files and polars frames."""

import csv
import io
from collections.abc import Sequence
from functools import cache
from types import NoneType
from typing import TYPE_CHECKING, Annotated, Any, Literal, get_args, get_origin

from rcpscan.records.base import Record
from rcpscan.text import printable

if TYPE_CHECKING:
    import polars as pl

Column = tuple[tuple[str, ...], frozenset[type]]


def _types(annotation: Any) -> set[Any]:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _types(arguments[0])
    if origin is Literal:
        return {type(value) for value in arguments}
    if origin in (None, list, dict, tuple):
        return {origin or annotation} - {NoneType}
    return set().union(*map(_types, arguments))


@cache
def _columns(model: type[Record]) -> dict[str, Column]:
    """Each single-valued field, with those of nested records as `outer_inner`."""
    columns: dict[str, Column] = {}
    for name, field in model.model_fields.items():
        types = _types(field.annotation)
        if types <= {bool, int, float, str}:
            columns[name] = ((name,), frozenset(types))
        for nested in (each for each in types if issubclass(each, Record)):
            columns |= {
                f"{name}_{key}": ((name, *path), kinds) for key, (path, kinds) in _columns(nested).items()
            }
    return columns


def flatten(records: Sequence[Record], model: type[Record] | None = None) -> dict[str, list[Any]]:
    table = {}
    for name, (path, _) in _columns(model or type(records[0])).items():
        values: list[Any] = list(records)
        for part in path:
            values = [value and getattr(value, part) for value in values]
        table[name] = values
    return table


def write_csv(records: Sequence[Record]) -> str:
    table, stream = flatten(records), io.StringIO()
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(table)
    writer.writerows(zip(*(map(_csv_value, values) for values in table.values()), strict=True))
    return stream.getvalue()


def _csv_value(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, str):
        return value
    # A spreadsheet would run such a cell as a formula.
    return printable(f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value)


def frame(records: Sequence[Record], model: type[Record]) -> pl.DataFrame:
    import polars as pl

    series = []
    for name, values in flatten(records, model).items():
        kinds = _columns(model)[name][1]
        # Seeds are integers unless one is text or too large, and then all are text.
        fits = all(value is None or (isinstance(value, int) and abs(value) < 2**63) for value in values)
        kind = bool if bool in kinds else float if float in kinds else int if int in kinds and fits else str
        dtype = {bool: pl.Boolean, float: pl.Float64, int: pl.Int64, str: pl.String}[kind]
        series.append(pl.Series(name, [None if value is None else kind(value) for value in values], dtype))
    return pl.DataFrame(series)
