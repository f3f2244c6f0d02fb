"""Narrowing results to some benchmarks, submitters, accelerators, divisions or availabilities."""

from rcpscan.errors import InputError
from rcpscan.model.groups import Group
from rcpscan.model.results import Results
from rcpscan.parsing.benchmarks import find_benchmark
from rcpscan.text import listed, words

_FIELDS = {"submitter": "org", "accelerator": "hardware"}


def narrow(results: Results, filters: dict[str, list[str]]) -> None:
    groups = results.groups
    for name, wanted in filters.items():
        chosen: set[str] = set()
        values = sorted({_value(group, name) for group in results.groups} - {""})
        for text in wanted:
            if not (matching := _matching(name, text, values)):
                raise InputError(
                    f"--{name} {text}: nothing matches. The source has: {listed(values, 30) or 'none'}."
                )
            chosen.update(matching)
        groups = [group for group in groups if _value(group, name) in chosen]
    if not groups:
        raise InputError("No group passes all the filters together. Drop one of them.")
    if len(groups) < len(results.groups):
        kept = {group.id for group in groups}
        results.groups = groups
        results.runs = [run for run in results.runs if run.group in kept]
        results.findings = [
            finding for finding in results.findings if finding.group in kept or not finding.group
        ]


def _value(group: Group, name: str) -> str:
    return getattr(group, _FIELDS.get(name, name)) or ""


def _matching(name: str, text: str, values: list[str]) -> list[str]:
    if name == "benchmark":
        family = find_benchmark(text).family.casefold()
        return [value for value in values if find_benchmark(value).family.casefold() == family]
    asked = words("on-premise" if name == "availability" and "prem" in text.casefold() else text)
    exact = [value for value in values if name == "submitter" and words(value) == asked]
    return exact or [value for value in values if asked and asked <= words(value)]
