"""Settings from what people type: on the command line, in a study file or in Python."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from datetime import date, timedelta
from pathlib import Path
from typing import Any, Literal, TypedDict, get_args

from rcpscan.errors import InputError, typed_at
from rcpscan.records.base import validate
from rcpscan.records.checks import Tolerances
from rcpscan.records.offers import Term
from rcpscan.records.price_lists import NamedLists
from rcpscan.records.settings import FILTERS, Settings
from rcpscan.settings.quantities import (
    code_of,
    one_currency,
    parse_fraction,
    parse_minutes,
    parse_number,
    parse_price,
)

_Names = str | Sequence[str] | None
_Prices = str | os.PathLike[str] | Mapping[str, float | str]


class Options(TypedDict, total=False):
    """Each has the name and the meaning of a command-line option."""

    title: str | None
    target: float | str | None
    direction: Literal["higher", "lower"] | None
    round: str | None
    gpus: Mapping[int, int] | Mapping[str, int] | _Names | int
    price: float | str | None
    prices: _Prices | Sequence[_Prices] | None
    term: _Names
    region: _Names
    exchange: Mapping[str, float | str] | _Names
    utilisation: float | str | None
    electricity: float | str | None
    pue: float | str | None
    workload: Mapping[str, float] | None
    currency: str | None
    price_date: str | date | None
    price_source: str | None
    deadline: str | timedelta | None
    billing: str | timedelta | None
    benchmark: _Names
    submitter: _Names
    accelerator: _Names
    division: _Names
    availability: _Names
    size: int | Sequence[int] | _Names


def parse_options(options: Mapping[str, Any], study: Path | None = None) -> Settings:
    fields: dict[str, Any] = {"filters": {}}
    for typed, value in options.items():
        name = typed.replace("-", "_")
        where = f"{study}: {typed}" if study else f"--{name.replace('_', '-')}"
        if name not in Options.__annotations__:
            raise InputError(f"{where}: no such setting. There are: {', '.join(Options.__annotations__)}.")
        if value is None or value in ((), []):
            continue
        with typed_at(where):
            _parse(name, value, fields, study)
    if "workload" in fields:
        fields["filters"].setdefault("benchmark", list(fields["workload"]))
    return validate(Settings, fields, study or "options", "Correct the value.")


def _parse(name: str, value: Any, fields: dict[str, Any], study: Path | None) -> None:
    currency = None
    if name in FILTERS:
        fields["filters"][name] = _sizes(value) if name == "size" else _names(value)
    elif name in ("deadline", "billing"):
        fields[f"{name}_minutes"] = parse_minutes(value)
    elif name == "price":
        fields[name], currency = parse_price(str(value))
    elif name == "electricity":
        text = re.sub(r"(?i)\s*(/|per )\s*kwh$", "", str(value).strip())
        fields[name], currency = (0, None) if re.fullmatch(r"0([.,]0*)?", text) else parse_price(text)
    elif name == "prices":
        fields["named_lists"] = NamedLists(names=list(map(_price_list, as_list(value))), study=study)
    elif name in ("term", "region"):
        parts = filter(None, _names(value))
        fields[f"{name}s"] = sorted(set(map(_term, parts) if name == "term" else parts))
    elif name == "currency":
        currency = str(value)
    else:
        fields[name] = _READERS.get(name, str)(value)
    if currency:
        fields["currency"] = one_currency(fields.get("currency"), currency)


def _names(value: Any) -> list[str]:
    return [part.strip() for item in as_list(value) for part in str(item).split(",")]


def _sizes(value: Any) -> list[str]:
    """A comma parts counts, except in 1,024."""
    texts = [part for item in as_list(value) for part in re.split(r",(?!0\d\d)", str(item))]
    counts = [text.replace(",", "").strip() for text in texts]
    if not all(count.isdecimal() and 0 < int(count) < 10**9 for count in counts):
        raise ValueError(f"{', '.join(texts)!r} is no count of GPUs; write it like 24")
    return [str(int(count)) for count in counts]


def _workload(value: Any) -> dict[str, float]:
    if not isinstance(value, Mapping):
        raise ValueError("write it as a table of runs a year, like llama31_8b = 500")
    return {str(name): parse_number(str(runs)) for name, runs in value.items()}


def _price_list(value: Any) -> Path | str | dict[str, Any]:
    if isinstance(value, Mapping):
        return {str(name): price for name, price in value.items()}
    return Path(value) if isinstance(value, os.PathLike) else str(value)


def _term(text: str) -> str:
    term = re.sub(r"^on\W?_?demand$", "on-demand", text.casefold())
    if term not in get_args(Term):
        raise ValueError(f"{text!r} is no term; write on-demand, reserved or spot")
    return term


def _exchange(value: Any) -> dict[str, float]:
    items = (
        [f"{name}={rate}" for name, rate in value.items()] if isinstance(value, Mapping) else as_list(value)
    )
    rates: dict[str, float] = {}
    for item in (part for each in items for part in re.split(r",(?=[^,=\d]+=)", str(each))):
        name, _, text = (part.strip() for part in item.partition("="))
        if not (name and text) or (rate := parse_number(text)) <= 0:
            raise ValueError(f"{item!r} is no rate; write what one unit is worth, like USD=0.92")
        if rates.setdefault(code_of(str(one_currency(name))), rate) != rate:
            raise ValueError(f"two rates for {name}; keep one")
    return rates


def _utilisation(value: Any) -> float:
    text = str(value)
    # Nobody means one percent by a bare 1.
    share = 1.0 if text in ("1", "1.0") else parse_fraction(text)
    if not 0 < share <= 1:
        raise ValueError(f"{text!r} must be above zero and at most 100%; write it like 70%")
    return share


def _round(value: Any) -> str:
    if not (found := re.fullmatch(r"v?(\d\.\d)(\.0)?", str(value).strip(), re.I)):
        raise ValueError(f"{value!r} is not a round; write it like 5.1")
    return found[1]


def as_list(value: Any) -> Sequence[Any]:
    return value if isinstance(value, list | tuple) else [value]


def _gpu_counts(value: Any) -> dict[str, int]:
    if isinstance(value, Mapping):
        value = [f"{key}={count}" for key, count in value.items()]
    counts: dict[str, int] = {}
    for item in (part for entry in as_list(value) for part in re.split(r"(?<=\d),(?=[^=]*=)", str(entry))):
        key, _, count = (part.strip() for part in item.rpartition("="))
        if not count.isdecimal() or int(count) == 0:
            raise ValueError(
                f"{item!r} is not a count above zero, alone or for a folder or a batch size; write it like "
                "8, n2=16 or 8192=8"
            )
        if counts.setdefault(key or "*", int(count)) != int(count):
            raise ValueError(f"two counts for {key or 'every group'}; keep one")
    return counts


_READERS: dict[str, Callable[[Any], Any]] = {
    "target": lambda value: parse_number(str(value)),
    "pue": lambda value: parse_number(str(value)),
    "direction": lambda value: str(value).casefold(),
    "utilisation": _utilisation,
    "exchange": _exchange,
    "gpus": _gpu_counts,
    "round": _round,
    "workload": _workload,
}


def parse_tolerances(**typed: float | str | None) -> Tolerances:
    fractions: dict[str, float] = {}
    for name, value in typed.items():
        with typed_at(f"--{name.replace('_', '-')}"):
            fractions |= {} if value is None else {name: parse_fraction(str(value))}
    return validate(Tolerances, fractions, "tolerances", "Correct the value.")
