"""The regression check of one source against another."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from rcpscan.analysis.comparison import compare
from rcpscan.errors import InputError
from rcpscan.files import Named
from rcpscan.model.base import validate
from rcpscan.model.checks import CheckResults, Tolerances
from rcpscan.model.quantities import parse_fraction
from rcpscan.model.settings import Settings
from rcpscan.progress import Progress, silent
from rcpscan.sources.options import parse_options
from rcpscan.sources.resolving import Resolver
from rcpscan.workflows.analysing import results_of, settings_for
from rcpscan.workflows.gathering import is_benchmark


class Checked(NamedTuple):
    results: CheckResults
    inputs: list[Path]


def parse_tolerances(**typed: float | str | None) -> Tolerances:
    fractions: dict[str, float] = {}
    for name, value in typed.items():
        try:
            fractions |= {} if value is None else {name: parse_fraction(str(value))}
        except ValueError as error:
            raise InputError(f"--{name.replace('_', '-')}: {error}.") from None
    return validate(Tolerances, fractions, "tolerances", "Correct the value.")


def check_sources(
    baseline: Named,
    new: Named,
    options: Mapping[str, Any],
    tolerances: Tolerances,
    *,
    offline: bool = False,
    progress: Progress = silent,
) -> Checked:
    asked, resolver = parse_options(options), Resolver(is_benchmark, offline, progress)
    old_source, new_source = resolver.resolve(baseline), resolver.resolve(new)
    old_settings, new_settings = settings_for(old_source, asked), settings_for(new_source, asked)
    if not new_source.saved:
        # New logs are judged and narrowed as the baseline was, unless they bring a target of their own.
        inherited = Settings(**old_settings.model_dump(include={"target", "direction", "filters"}))
        new_settings = inherited.overridden_by(new_settings)
    results = compare(
        results_of(old_source, old_settings, progress),
        results_of(new_source, new_settings, progress),
        tolerances,
    )
    return Checked(results, old_source.inputs + new_source.inputs)
