"""Narrowing groups to some benchmarks, submitters, accelerators, divisions or availabilities."""

from collections.abc import Callable, Sequence
from copy import replace
from functools import cache

from rcpscan.errors import InputError
from rcpscan.records.base import Finding
from rcpscan.records.dataset import Dataset
from rcpscan.records.groups import Group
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
_OF_A_RESULT = {"submitter", "accelerator", "size", "availability"}


def narrowed(dataset: Dataset, *, beside_results: bool = False) -> list[Group]:
    """By each source's filters. Each must match something, but may leave one of several sources empty.

    Beside results, the filters that pick someone's result drop only the own logs that contradict them, and
    never all that there is. `beside_results` says that the results are in another dataset, as in a check.
    """
    groups, filters = dataset.groups, {part.origin.id: part.origin.scope.filters for part in dataset.sources}
    has_results = dataset.has_results
    excused = _OF_A_RESULT if beside_results and not has_results else set()
    matching = cache(lambda name, text: _matching(groups, name, text, may_be_none=name in excused))
    failed = {
        group.id: {
            name
            for name, texts in filters[group.source].items()
            if True not in [group.id in matching(name, text) for text in texts]
        }
        for group in groups
    }
    if groups and all(names - excused for names in failed.values()):
        raise InputError("No group passes all the filters together. Drop one of them.")
    own = [
        group
        for group in groups
        if (excused or (has_results and group.kind == "logs" and not group.published))
        and failed[group.id] <= _OF_A_RESULT
    ]
    fitting = [group for group in own if not failed[group.id] & _stated_of(group)]
    fitting = fitting or ([] if has_results else own)
    kept = {group.id: on_chip(group, filters[group.source].get("accelerator", [])) for group in fitting}
    return [kept.get(group.id, group) for group in groups if group.id in kept or not failed[group.id]]


def _stated_of(group: Group) -> set[str]:
    """The filters that own logs can contradict."""
    return {name for name, fact in (("accelerator", group.chip), ("size", group.system.gpus)) if fact}


def on_chip(group: Group, asked: Sequence[str]) -> Group:
    if group.chip or len(asked) != 1 or not (chip := chip_of(asked[0])):
        return group
    message = f"Its logs name no chip, so it is taken to have run on {chip}, as --accelerator says."
    finding = Finding(code="chip-stated", severity="info", message=message)
    return replace(group, system=replace(group.system, accelerator=chip), findings=(*group.findings, finding))


def _matching(groups: Sequence[Group], name: str, text: str, *, may_be_none: bool) -> set[str]:
    value_of = _VALUES[name]
    values = sorted(
        {value for group in groups if (value := value_of(group))},
        key=lambda each: each.zfill(9) if name == "size" else each,
    )
    if name == "benchmark":
        found = {group.id for group in groups if group.rules.is_named(text)}
    elif name == "accelerator":
        values = sorted({group.hardware for group in groups})
        found = {group.id for group in groups if fits(text, group.full_name)}
    else:
        asked = words("on-premise" if name == "availability" and "prem" in text.casefold() else text)
        exact = {value for value in values if name == "submitter" and words(value) == asked}
        fitting = exact or {value for value in values if asked and asked <= words(value)}
        found = {group.id for group in groups if value_of(group) in fitting}
    if not (found or may_be_none):
        has = f"has: {listed(values, 30)}" if values else f"states no {name.replace('size', 'GPU count')}"
        raise InputError(f"--{name} {text}: nothing matches. The source {has}.")
    return found
