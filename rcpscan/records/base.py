"""What every stored record shares."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic_core import from_json

from rcpscan.errors import InputError

# The bounds lie far outside any measurement, and keep every product and quotient finite.
Count = Annotated[int, Field(ge=0, lt=10**18)]
Positive = Annotated[float, Field(gt=1e-12, lt=1e18)]
Number = Annotated[int, Field(strict=True, ge=0, lt=10**18)] | Positive | Annotated[int, Field(ge=0, le=0)]
Figure = Annotated[float, Field(gt=-1e100, lt=1e100)]
Factor = Annotated[float, Field(gt=1e-100, lt=1e100)]
Scalar = bool | int | float | str
Sha256 = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
Repository = Annotated[str, Field(pattern=r"^[\w-][\w.-]*/[\w.-]+$")]
Commit = Annotated[str, Field(pattern=r"^[0-9a-f]{40}$")]
Severity = Literal["error", "warning", "info"]
Stage = Literal["logs", "rcp", "asked"]


class Record(BaseModel):
    # NaN would be saved as null and then not reload.
    model_config = ConfigDict(allow_inf_nan=False, extra="forbid", frozen=True, defer_build=True)

    def part[R: BaseModel](self, model: type[R]) -> R:
        """The fields that this record has in common with a smaller one."""
        fields = self.__dict__
        return model(**{name: fields[name] for name in model.__pydantic_fields__})


class Finding(Record):
    """Something that a reader must know about the input or the figures."""

    code: str
    severity: Severity = "warning"
    message: str
    path: str | None = None
    line: Count | None = None
    group: str | None = None
    stage: Stage = "logs"
    """What found it. Saved results bring their measured stages back; the rest is asked anew."""

    @property
    def where(self) -> str:
        if self.path:
            return f"{self.path}:{self.line}" if self.line else self.path
        return self.group or ""


class FileRecord(Record):
    path: str
    size: Count
    sha256: Sha256


def validate[R: BaseModel](model: type[R], data: object, where: Path | str, advice: str) -> R:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(str(part) for part in first["loc"]) or "top level"
        problem = "no such key" if first["type"] == "extra_forbidden" else first["msg"]
        raise InputError(f"{where}: {field}: {problem}. {advice}") from None


def parse_json(text: str, where: Path | str, advice: str) -> dict[str, object]:
    try:
        data = from_json(text)
    except ValueError as error:
        raise InputError(f"{where}: not valid JSON ({error}). {advice}") from None
    if not isinstance(data, dict):
        raise InputError(f"{where}: expected a JSON object. {advice}")
    return data


def refuse_newer(data: dict[str, object], key: str, known: int, where: Path) -> None:
    version = data.get(key)
    if isinstance(version, int) and version > known:
        raise InputError(
            f"{where}: written by a newer rcpscan ({key} {version}; this one reads up to {known}). "
            "Upgrade rcpscan."
        )
