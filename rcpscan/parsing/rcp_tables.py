"""Reference convergence tables in the official JSON format."""

import json
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import AliasChoices, BaseModel, Field

from rcpscan.errors import InputError
from rcpscan.files import read_text
from rcpscan.model.base import Number, parse_json, validate
from rcpscan.model.groups import Group
from rcpscan.parsing.benchmarks import find_benchmark

_ADVICE = "`rcpscan rcp SOURCE --export FILE` shows the format."
_LISTS = AliasChoices("Epochs to converge", "samples to converge")


class RcpRecord(BaseModel):
    benchmark: Annotated[str, Field(validation_alias="Benchmark")]
    batch_size: Annotated[int, Field(validation_alias="BS", gt=0, lt=10**12)]
    values: Annotated[
        list[Annotated[float, Field(gt=0, lt=1e18)]], Field(validation_alias=_LISTS, min_length=3)
    ]


class RcpTable(NamedTuple):
    name: str
    records: list[RcpRecord]

    def lists_for(self, benchmark: str) -> dict[int, list[float]]:
        family = find_benchmark(benchmark).family
        own = (record for record in self.records if find_benchmark(record.benchmark).family == family)
        return {record.batch_size: record.values for record in own}


def read_rcp_table(path: Path, name: str | None = None) -> RcpTable:
    entries = parse_json(read_text(path), path, _ADVICE)
    records = [validate(RcpRecord, entry, f"{path}: {key}", _ADVICE) for key, entry in entries.items()]
    if len({(record.benchmark, record.batch_size) for record in records}) != len(records):
        raise InputError(f"{path}: two entries have the same benchmark and batch size. Keep one.")
    return RcpTable(name or path.name, records)


@cache
def official_table(round_name: str, benchmark: str) -> RcpTable:
    """The table that mlperf-logging ships; an empty one where the round has none for the benchmark."""
    folder = Path(str(files("mlperf_logging"))) / "rcp_checker" / f"training_{round_name}.0"
    family = find_benchmark(benchmark).family
    for path in sorted(folder.glob("rcps_*.json")):
        if find_benchmark(path.stem.removeprefix("rcps_")).family == family:
            return read_rcp_table(path, f"v{round_name}")
    return RcpTable(f"v{round_name}", [])


def export_table(groups: list[tuple[Group, list[Number]]]) -> str:
    table: dict[str, Any] = {}
    for group, values in groups:
        key = f"{group.benchmark}_ref_{group.batch_size}"
        if key in table:
            raise InputError(
                f"Two groups have batch size {group.batch_size}. Export from the logs of one system."
            )
        table[key] = {
            "Benchmark": group.benchmark,
            "Platform": group.platform or "",
            "BS": group.batch_size,
            "Hyperparams": group.hyperparameters,
            find_benchmark(group.benchmark).rcp_list: values,
        }
    return json.dumps(table, indent=2) + "\n"
