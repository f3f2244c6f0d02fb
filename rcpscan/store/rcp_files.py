"""A user's own reference convergence table, in the official JSON format."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import AliasChoices, BaseModel, Field

from rcpscan.errors import InputError
from rcpscan.files import read_text
from rcpscan.records.base import Number, parse_json, validate
from rcpscan.records.convergence import OwnTable
from rcpscan.records.groups import Group

_ADVICE = "`rcpscan rcp SOURCE --export FILE` shows the format."
_LISTS = AliasChoices("Epochs to converge", "samples to converge")


class _Entry(BaseModel):
    benchmark: Annotated[str, Field(validation_alias="Benchmark")]
    batch_size: Annotated[int, Field(validation_alias="BS", gt=0, lt=10**12)]
    values: Annotated[
        list[Annotated[float, Field(gt=0, lt=1e18)]], Field(validation_alias=_LISTS, min_length=3)
    ]


def read_rcp_table(path: Path) -> OwnTable:
    lists: dict[str, dict[int, list[float]]] = {}
    for key, fields in parse_json(read_text(path), path, _ADVICE).items():
        entry = validate(_Entry, fields, f"{path}: {key}", _ADVICE)
        if entry.batch_size in lists.setdefault(entry.benchmark, {}):
            raise InputError(f"{path}: two entries have the same benchmark and batch size. Keep one.")
        lists[entry.benchmark][entry.batch_size] = entry.values
    return OwnTable(name=path.name, lists=lists)


def export_table(groups: Sequence[tuple[Group, Sequence[Number | None]]]) -> str:
    """Each group comes with the progress that its runs needed."""
    table: dict[str, Any] = {}
    for group, values in groups:
        setup = group.setup
        if None in values or setup.batch_size is None:
            raise InputError(
                f"--export: {group.id} has runs without a crossing or a batch size. A reference table needs "
                "all of them."
            )
        key = f"{group.rules.name}_ref_{setup.batch_size}"
        if key in table:
            raise InputError(
                f"Two groups have batch size {setup.batch_size}. Export from the logs of one system."
            )
        table[key] = {
            "Benchmark": group.rules.name,
            "Platform": setup.platform or "",
            "BS": setup.batch_size,
            "Hyperparams": setup.hyperparameters,
            group.rules.rcp_list: values,
        }
    return json.dumps(table, indent=2) + "\n"
