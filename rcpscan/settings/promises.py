"""The promises and the tolerance of an acceptance, as people type them."""

from collections.abc import Mapping, Sequence
from datetime import timedelta

from rcpscan.errors import InputError, typed_at
from rcpscan.records.acceptance import Promise, Terms
from rcpscan.records.base import validate
from rcpscan.records.settings import Settings
from rcpscan.rules.book import Rulebook
from rcpscan.settings.options import as_list
from rcpscan.settings.quantities import parse_fraction, parse_minutes
from rcpscan.text import nearest

Promised = str | timedelta | Sequence[str] | Mapping[str, str | timedelta]


def parse_terms(
    promised: Promised, tolerance: float | str | None, settings: Settings, book: Rulebook
) -> Terms:
    promises = [_promise(name.strip(), time, book) for name, time in _pairs(promised)]
    if not promises:
        raise InputError("--promised: give the promised score, like 9.5m or llama31_8b=2h.")
    if len(promises) > 1 and not all(each.benchmark for each in promises):
        raise InputError("--promised: several promises each need their benchmark, like llama31_8b=2h.")
    models = [model for each in promises for model in book.models_named(each.benchmark or "")]
    if len(set(models)) < len(models):
        raise InputError("--promised: one benchmark is promised twice. Keep one promise.")
    return Terms(
        promises=promises, tolerance=_tolerance(tolerance), filters=settings.filters, title=settings.title
    )


def _pairs(promised: Promised) -> list[tuple[str, object]]:
    if isinstance(promised, Mapping):
        return list(promised.items())
    return [each.rpartition("=")[::2] if isinstance(each, str) else ("", each) for each in as_list(promised)]


def _promise(name: str, time: object, book: Rulebook) -> Promise:
    if name and not book.has(name):
        raise InputError(f"--promised: no benchmark is named {name}{nearest(name, book.names)}.")
    with typed_at("--promised"):
        fields = {"benchmark": name or None, "minutes": parse_minutes(time)}
    return validate(Promise, fields, "--promised", "Write it like 9.5m.")


def _tolerance(typed: float | str | None) -> float:
    with typed_at("--tolerance"):
        share = 0.0 if typed is None else parse_fraction(str(typed))
    if not 0 <= share <= 1:
        raise InputError(f"--tolerance: {typed} must be from 0% to 100%; write it like 5%.")
    return share
