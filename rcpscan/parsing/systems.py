"""The JSON files of a results round: system descriptions and scaling factors."""

import hashlib
import json
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field

from rcpscan.model.base import Positive, parse_json, validate

_Count = Annotated[int, Field(ge=0, lt=10**7)]
_Text = Annotated[str | None, BeforeValidator(lambda value: " ".join(str(value or "").split()) or None)]
_ADVICE = "Mend the file."


class System(BaseModel):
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


def read_system(data: bytes, path: str) -> System:
    fields = _fields(data, path)
    # Who submitted it is no part of what the system is.
    described = json.dumps({key: str(fields[key]) for key in fields if key != "submitter"}, sort_keys=True)
    fingerprint = hashlib.sha256(described.encode()).hexdigest()[:16]
    return validate(System, fields | {"fingerprint": fingerprint}, path, _ADVICE)


def read_scaling_factor(data: bytes, path: str) -> float:
    return validate(_Scaling, _fields(data, path), path, _ADVICE).scaling_factor
