"""The JSON files of a results round: system descriptions and scaling factors."""

import hashlib
import json
from copy import replace
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field

from rcpscan.analysis.judge.score import scored
from rcpscan.errors import InputError
from rcpscan.logs.files import Reading
from rcpscan.records.base import Finding, Positive, parse_json, validate
from rcpscan.records.groups import Group

_Count = Annotated[int, Field(ge=0, lt=10**7)]
_Text = Annotated[str | None, BeforeValidator(lambda value: " ".join(str(value or "").split()) or None)]
_ADVICE = "Mend the file."


class Description(BaseModel):
    number_of_nodes: _Count
    accelerators_per_node: _Count
    submitter: _Text = None
    system_name: _Text = None
    division: _Text = None
    status: _Text = None
    accelerator_model_name: _Text = None
    host_processor_model_name: _Text = None
    framework: _Text = None
    fingerprint: str = ""

    @property
    def availability(self) -> str | None:
        """One spelling for each of the rules' categories."""
        status = (self.status or "").casefold()
        for clue, name in (
            ("preview", "Preview"),
            ("research", "RDI"),
            ("rdi", "RDI"),
            ("cloud", "Available cloud"),
            ("prem", "Available on-premise"),
            ("available", "Available"),
        ):
            if clue in status:
                return name
        return self.status


class _Scaling(BaseModel):
    scaling_factor: Annotated[Positive, Field(gt=1e-3, lt=1e6)]


def _fields(data: bytes, path: str) -> dict[str, Any]:
    parsed = parse_json(data.decode("utf-8-sig", errors="replace"), path, _ADVICE)
    return {key.strip().casefold(): value for key, value in parsed.items()}


def system_in(reading: Reading | None, name: str) -> tuple[Description | None, tuple[Finding, ...]]:
    if reading is None or reading.json is None:
        message = f"No system file, so no accelerator count. Add systems/{name}.json beside results/."
        return None, (Finding(code="no-system-file", message=message),)
    try:
        fields = _fields(reading.json, reading.path)
        # Who submitted it is no part of what the system is.
        described = json.dumps(
            {key: str(fields[key]) for key in fields if key != "submitter"}, sort_keys=True
        )
        fingerprint = hashlib.sha256(described.encode()).hexdigest()[:16]
        return validate(Description, fields | {"fingerprint": fingerprint}, reading.path, _ADVICE), ()
    except InputError as error:
        return None, _unusable(error, reading.path, "no accelerator count")


def with_scaling(group: Group, reading: Reading | None) -> Group:
    """Scored. Only a published result takes its factor from the file; any other gets that of its RCP test."""
    factor = None
    try:
        if reading and reading.json is not None:
            fields = _fields(reading.json, reading.path)
            factor = validate(_Scaling, fields, reading.path, _ADVICE).scaling_factor
    except InputError as error:
        loss = "no scaled score" if group.published else "no factor to show beside the RCP test's"
        unusable = _unusable(error, reading.path if reading else "", loss)
        group = replace(group, findings=group.findings + unusable)
    if group.published and reading:
        return scored(group, "scaling.json", factor)
    if group.published:
        return scored(group, "published without one", 1.0)
    group = scored(group)
    return replace(group, score=replace(group.score, stated_factor=factor))


def _unusable(error: InputError, path: str, loss: str) -> tuple[Finding]:
    """One submitter's broken file must not stop the analysis of a round."""
    message = f"Unusable, so there is {loss}: {str(error).removeprefix(f'{path}: ')}"
    return (Finding(code="bad-json", severity="error", message=message, path=path),)
