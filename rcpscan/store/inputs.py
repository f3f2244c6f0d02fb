"""What a report records of its inputs, so that `verify` can read them again."""

from typing import Literal, Self

from pydantic import model_validator

from rcpscan.records.base import Count, FileRecord, Record
from rcpscan.records.convergence import OwnTable
from rcpscan.records.dataset import Origin
from rcpscan.records.groups import Kind, ScalingOrigin
from rcpscan.store.results import Results

INPUTS = "inputs.json"
RCP_TABLE = "rcp.json"


class Stated(Record):
    """A group's facts that came from a path, a study file or the author, which no log can confirm."""

    round: str | None
    round_origin: str | None
    accelerator: str | None
    gpus: Count | None
    gpus_origin: str | None
    kind: Kind
    scaling_origin: ScalingOrigin | None


class RecordedSource(Record):
    origin: Origin
    files: list[FileRecord]
    groups: dict[str, Stated]
    """By the ids within the source."""


class RecordedSide(Record):
    """What one argument of a command gave: logs, or saved measurements, whose logs may be long gone."""

    sources: list[RecordedSource] = []
    saved: Results | None = None

    @model_validator(mode="after")
    def _one_of_them(self) -> Self:
        if bool(self.sources) == bool(self.saved):
            raise ValueError("needs either sources or saved results")
        return self


class Inputs(Record):
    """inputs.json: apart from a command's results, which the hashes would swamp."""

    inputs_version: Literal[1] = 1
    sides: dict[str, RecordedSide]


class TableUsed(Record):
    """rcp.json: the user's own table, or None for the official ones."""

    rcp_version: Literal[1] = 1
    table: OwnTable | None
