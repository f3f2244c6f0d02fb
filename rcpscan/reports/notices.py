"""The labels and footnotes that MLCommons requires of anyone who quotes its benchmarks."""

from collections import defaultdict

from rcpscan.records.dataset import Origin
from rcpscan.store.results import GroupRow, Results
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

_KINDS = {
    "submission": "scores recomputed from the logs",
    "reference": "logs, not a reviewed submission",
    "logs": "logs, not a reviewed submission",
}
FOOTER = f"Unverified. {NOT_VERIFIED}"
DERIVED = (
    "GPU-minutes (GPU count × minutes), speedup, efficiency and cost (GPU-hours × the stated price) are "
    "derived metrics, calculated from the logged times; they are unverified and not official."
)


def benchmark_title(group: GroupRow) -> str:
    return group.rules.title


def suite_of(groups: list[GroupRow]) -> str:
    """Suite, version, division and benchmark."""
    suites = defaultdict(set)
    for group in groups:
        suites[group.suite].add(f"v{group.round}" if group.round else "(version not stated)")
    rounds = "; ".join(f"MLPerf® {suite} {listed(sorted(names), 20)}" for suite, names in suites.items())
    divisions = sorted({(group.division or "").capitalize() for group in groups} - {""})
    titles = dict.fromkeys(benchmark_title(group) for group in groups)
    return " ".join(filter(None, [rounds, listed(divisions), listed(titles, 20)]))


def source_of(origin: Origin) -> str:
    if origin.repository:
        path = f", {origin.path}" if origin.path else ""
        part = f", without {origin.logs_absent:,} of its logs" if origin.logs_absent else ""
        how = ", as rcpscan's catalogue holds it" if origin.catalogued else ""
        return f"github.com/{origin.repository}{path}, commit {origin.commit}{part}{how}"
    if origin.synthetic:
        return f"synthetic logs ({origin.name})"
    return f"local copy “{origin.id}”, commit not known, identified by its SHA-256 hashes"


def footnotes(results: Results) -> list[str]:
    cited = []
    for origin in results.sources:
        if groups := [group for group in results.groups if group.source == origin.id]:
            kinds = listed(dict.fromkeys(_KINDS[group.kind] for group in groups))
            cited.append(f"Unverified {suite_of(groups)} {kinds}. Source: {source_of(origin)}.")
    has_submissions = any(group.kind == "submission" for group in results.groups)
    return [
        " ".join([*cited, NOT_VERIFIED, DERIVED]),
        f"{NOT_REVIEWED} {TRADEMARK}" if has_submissions else TRADEMARK,
    ]
