"""Published logs, recognised by their hashes outside their round."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from rcpscan.catalogue.index import first_published
from rcpscan.logs.runs import Logged
from rcpscan.records.base import Finding
from rcpscan.records.groups import Group
from rcpscan.rules.publications import CATALOGUED

BY_HASH = "its logs are those of a published result"


def published_results(members: Sequence[Logged], address: str) -> dict[str, Group]:
    """By path. Of the results that share a log, the one that the path names is taken, or else the first."""
    known = {each.run.path: each.text_sha256 for each in members if first_published(each.text_sha256)}
    if not known:
        return {}
    from rcpscan.catalogue.tables import results_with

    holders = defaultdict(list)
    for result in results_with(set(known.values())):
        for sha256 in {run.sha256 for run in result.runs}:
            holders[sha256].append(result)

    def named_by(path: str, result: Group) -> tuple[bool, bool]:
        where = f"{address}/{path}"
        return f"/{result.system.system}/" in where, f"v{result.rules.round}" in where

    return {
        path: max(holders[sha256], key=lambda result: named_by(path, result))
        for path, sha256 in known.items()
        if holders[sha256]
    }


def is_reviewed(group: Group) -> bool:
    """Own logs may lie in a copy of a round, or among published ones."""
    if not (group.published and any(each.round == group.rules.round for each in CATALOGUED)):
        return group.published
    return all(first_published(run.sha256) or first_published(run.fingerprint) for run in group.runs)


def as_published(group: Group, result: Group) -> Group:
    """With the system, round and division that the result was published under."""
    message = (
        f"These are logs of the published result {result.id} in v{result.rules.round}, whose system applies."
    )
    return replace(
        group,
        published=True,
        rules=result.rules,
        system=result.system,
        setup=group.setup.but(division=result.setup.division, round_origin=BY_HASH),
        findings=(*group.findings, Finding(code="published-logs", severity="info", message=message)),
    )
