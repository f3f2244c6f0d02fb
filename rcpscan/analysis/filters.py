"""Narrowing groups to some benchmarks, submitters, accelerators, divisions or availabilities."""

from collections.abc import Callable, Mapping, Sequence

from rcpscan.analysis.cost import full_name
from rcpscan.errors import InputError
from rcpscan.records.groups import Group
from rcpscan.rules.benchmarks import models_named
from rcpscan.rules.chips import fits
from rcpscan.text import listed, words

_VALUES: dict[str, Callable[[Group], str | None]] = {
    "benchmark": lambda group: group.rules.name,
    "submitter": lambda group: group.system.org,
    "accelerator": lambda group: group.hardware,
    "division": lambda group: group.setup.division,
    "size": lambda group: str(group.system.gpus or ""),
    "availability": lambda group: group.system.availability,
}


def narrowed(groups: Sequence[Group], filters: Mapping[str, Mapping[str, list[str]]]) -> list[Group]:
    """`filters` are by source. Each must match something, but may leave one of several sources empty."""
    passing: dict[tuple[str, str], set[str]] = {}
    kept = []
    for group in groups:
        wanted = filters[group.source]
        for key in ((name, text) for name in wanted for text in wanted[name]):
            passing[key] = passing.get(key) or _matching(groups, *key)
        if all(any(group.id in passing[name, text] for text in wanted[name]) for name in wanted):
            kept.append(group)
    if not kept:
        raise InputError("No group passes all the filters together. Drop one of them.")
    return kept


def _matching(groups: Sequence[Group], name: str, text: str) -> set[str]:
    value_of = _VALUES[name]
    values = sorted(
        {value for group in groups if (value := value_of(group))},
        key=lambda each: each.zfill(9) if name == "size" else each,
    )
    if name == "benchmark":
        found = {group.id for group in groups if group.rules.model.casefold() in models_named(text)}
    elif name == "accelerator":
        values = sorted({group.hardware for group in groups})
        found = {group.id for group in groups if fits(text, full_name(group.system, group.setup))}
    else:
        asked = words("on-premise" if name == "availability" and "prem" in text.casefold() else text)
        exact = {value for value in values if name == "submitter" and words(value) == asked}
        fitting = exact or {value for value in values if asked and asked <= words(value)}
        found = {group.id for group in groups if value_of(group) in fitting}
    if not found:
        raise InputError(f"--{name} {text}: nothing matches. The source has: {listed(values, 30) or 'none'}.")
    return found
