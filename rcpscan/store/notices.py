"""The labels and footnotes that MLCommons requires of anyone who quotes its benchmarks."""

from collections import defaultdict
from collections.abc import Sequence

from rcpscan.records.dataset import Dataset, Origin
from rcpscan.records.groups import Group
from rcpscan.text import listed

# Quoted word for word from sections 1, 5 and 11.2 of the MLPerf Results Messaging Guidelines.
NOT_VERIFIED = "Result not verified by MLCommons Association."
NOT_REVIEWED = (
    "Unverified results have not been through an MLPerf® review and may use measurement methodologies and/or "
    "workload implementations that are inconsistent with the MLPerf specification for verified results."
)
TRADEMARK = (
    "The MLPerf name and logo are registered and unregistered trademarks of MLCommons Association in the "
    "United States and other countries. All rights reserved. Unauthorized use strictly prohibited. See "
    "www.mlcommons.org for more information."
)

FOOTER = f"Unverified. {NOT_VERIFIED}"
DERIVED = (
    "GPU-minutes (GPU count × minutes), speedup, efficiency, energy (from the submitters' power logs), cost "
    "(GPU-hours × the stated price) and any prediction are derived metrics; they are unverified and not "
    "official."
)
_OPEN = (
    "Open results may change the model and its settings and take no convergence test, so they do not "
    "qualify as Closed."
)


def suite_of(groups: Sequence[Group], most: int = 30) -> str:
    """Suite, version, division and benchmark."""
    suites = defaultdict(set)
    for group in groups:
        suites[group.rules.suite].add(
            f"v{group.rules.round}" if group.rules.round else "(version not stated)"
        )
    rounds = "; ".join(f"MLPerf® {suite} {listed(sorted(names), 20)}" for suite, names in suites.items())
    divisions = sorted(
        {
            group.setup.division.capitalize() if group.setup.division else "(division not stated)"
            for group in groups
        }
    )
    titles = sorted({group.rules.title for group in groups})
    return f"{rounds} {listed(divisions)} {listed(titles, most)}"


def source_of(origin: Origin) -> str:
    if origin.repository:
        path = f", {origin.path}" if origin.path else ""
        part = f", without {origin.logs_absent:,} of its logs" if origin.logs_absent else ""
        retrieved = f", retrieved {origin.retrieved}" if origin.retrieved else ""
        return f"github.com/{origin.repository}{path}, commit {origin.commit}{part}{retrieved}"
    if origin.synthetic:
        return f"synthetic logs ({origin.name})"
    return f"local copy “{origin.id}”"


def _rounds(origins: Sequence[Origin]) -> str:
    names = (f"{str(each.repository).partition('/')[2]} ({str(each.commit)[:8]})" for each in origins)
    return f"github.com/mlcommons: {listed(names, 20)}, retrieved {origins[0].retrieved}"


def notices_of(*datasets: Dataset) -> list[str]:
    parts = [part for dataset in datasets for part in dataset.sources if part.groups]
    built_in = [part for part in parts if part.origin.catalogued]
    cited = [
        ([*part.groups], source_of(part.origin))
        for part in parts
        if not (part.origin.catalogued and built_in[1:])
    ]
    if built_in[1:]:
        cited.append((Dataset(tuple(built_in)).groups, _rounds([part.origin for part in built_in])))
    lines = dict.fromkeys(
        f"Unverified {suite_of(groups)} {_what(groups)}. Source: {source}." for groups, source in cited
    )
    groups = [group for part in parts for group in part.groups]
    is_mixed = any(group.is_complete for group in groups)
    is_beside = {group.published for group in groups} == {True, False}
    beside = "Unreviewed runs are set beside published results. " if is_beside else ""
    has_open = any(group.setup.division == "open" for group in groups)
    return [
        " ".join([*lines, NOT_VERIFIED, DERIVED, *([_OPEN] if has_open else [])]),
        f"{beside}{NOT_REVIEWED} {TRADEMARK}" if is_mixed else TRADEMARK,
    ]


def _what(groups: Sequence[Group]) -> str:
    kinds = (
        "scores recomputed from the logs" if group.is_complete else "logs, not a reviewed submission"
        for group in groups
    )
    return listed(dict.fromkeys(kinds))
