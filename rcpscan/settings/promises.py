"""The promises and the tolerance of an acceptance, as people type them."""

from collections.abc import Mapping, Sequence
from datetime import timedelta

from rcpscan.errors import InputError
from rcpscan.records.acceptance import Promise, Terms
from rcpscan.records.base import validate
from rcpscan.records.settings import Settings
from rcpscan.rules.benchmarks import all_rules, is_benchmark, models_named
from rcpscan.settings.quantities import parse_fraction, parse_minutes
from rcpscan.text import nearest

Promised = str | timedelta | Sequence[str] | Mapping[str, str | timedelta]


def parse_terms(promised: Promised, tolerance: float | str | None, settings: Settings) -> Terms:
    promises = [_promise(name.strip(), time) for name, time in _pairs(promised)]
    if not promises:
        raise InputError("--promised: give the promised score, like 9.5m or llama31_8b=2h.")
    if len(promises) > 1 and not all(each.benchmark for each in promises):
        raise InputError("--promised: several promises each need their benchmark, like llama31_8b=2h.")
    models = [model for each in promises for model in models_named(each.benchmark or "")]
    if len(set(models)) < len(models):
        raise InputError("--promised: one benchmark is promised twice. Keep one promise.")
    return Terms(
        promises=promises, tolerance=_tolerance(tolerance), filters=settings.filters, title=settings.title
    )


def _pairs(promised: Promised) -> list[tuple[str, object]]:
    if isinstance(promised, Mapping):
        return list(promised.items())
    typed = promised if isinstance(promised, list | tuple) else [promised]
    return [each.rpartition("=")[::2] if isinstance(each, str) else ("", each) for each in typed]


def _promise(name: str, time: object) -> Promise:
    if name and not is_benchmark(name):
        hint = nearest(name, {row.name for row in all_rules()})
        raise InputError(f"--promised: no benchmark is named {name}{hint}.")
    try:
        minutes = time.total_seconds() / 60 if isinstance(time, timedelta) else parse_minutes(str(time))
    except ValueError as error:
        raise InputError(f"--promised: {error}.") from None
    fields = {"benchmark": name or None, "minutes": minutes}
    return validate(Promise, fields, "--promised", "Write it like 9.5m.")


def _tolerance(typed: float | str | None) -> float:
    try:
        share = 0.0 if typed is None else parse_fraction(str(typed))
    except ValueError as error:
        raise InputError(f"--tolerance: {error}.") from None
    if not 0 <= share <= 1:
        raise InputError(f"--tolerance: {typed} must be from 0% to 100%; write it like 5%.")
    return share
