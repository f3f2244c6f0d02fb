"""Narrowing groups to some benchmarks, submitters, accelerators, divisions or availabilities."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from rcpscan.analysis.cost import full_name
from rcpscan.errors import InputError
from rcpscan.records.base import Finding
from rcpscan.records.groups import Group
from rcpscan.rules.benchmarks import models_named
from rcpscan.rules.chips import chip_of, fits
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
    has_results = any(group.kind == "submission" for group in groups)
    kept, has_match = [], False
    for group in groups:
        wanted = filters[group.source]
        for key in ((name, text) for name in wanted for text in wanted[name]):
            passing[key] = passing.get(key) or _matching(groups, *key)
        failed = [
            name for name in wanted if not any(group.id in passing[name, text] for text in wanted[name])
        ]
        if not failed:
            kept.append(group)
            has_match = True
        elif has_results and all(_picks_its_peers(name, group) for name in failed):
            kept.append(_on_chip(group, wanted["accelerator"]) if "accelerator" in failed else group)
    if not has_match:
        raise InputError("No group passes all the filters together. Drop one of them.")
    return kept


def _picks_its_peers(name: str, group: Group) -> bool:
    """Beside results, a filter that own logs do not contradict chooses what they are compared with."""
    is_open = {
        "accelerator": not group.chip,
        "size": not group.system.gpus,
        "submitter": True,
        "availability": True,
    }
    return group.kind == "logs" and not group.published and is_open.get(name, False)


def _on_chip(group: Group, asked: Sequence[str]) -> Group:
    if len(asked) > 1 or not (chip := chip_of(asked[0])):
        return group
    message = f"Its logs name no chip, so it is taken to have run on {chip}, as --accelerator says."
    finding = Finding(code="chip-stated", severity="info", message=message)
    return replace(group, system=group.system.but(accelerator=chip), findings=(*group.findings, finding))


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
        has = f"has: {listed(values, 30)}" if values else f"states no {name.replace('size', 'GPU count')}"
        raise InputError(f"--{name} {text}: nothing matches. The source {has}.")
    return found
