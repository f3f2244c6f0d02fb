"""Which runs are one configuration: those of which nothing says that they differ."""

import posixpath
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rcpscan.analysis.counts import folder_count, key_for_paths
from rcpscan.grouping import gathered, grouped
from rcpscan.logs.runs import UNNAMED_BENCHMARK, Logged
from rcpscan.logs.settings import certainty
from rcpscan.logs.speeds import by_speed, lag_behind, name_prefix
from rcpscan.records.base import Scalar
from rcpscan.rules.chips import chip_of
from rcpscan.sources.layout import name_pattern

Facts = dict[str, Scalar]
_IN_THE_ID = ("benchmark", "platform", "batch size")
_PACE_NOISE = 0.02
_OF_THE_FOLDER = ("folder's count", "folder's chip")


class Pool(NamedTuple):
    members: list[Logged]
    facts: Facts

    @property
    def place(self) -> tuple[Scalar | None, ...]:
        return tuple(self.facts.get(name) for name in _IN_THE_ID)


def pools_of(
    members: Sequence[Logged], counts: Mapping[str, int], published: Mapping[str, str]
) -> list[Pool]:
    """`published` has each published log's result."""
    noise = _identifiers(members)
    known = [member for member in members if member.run.path in published]
    results = grouped(known, lambda member: (member.rules.model, published[member.run.path]))
    others = (member for member in members if member.run.path not in published)
    alike = grouped(others, lambda member: tuple(sorted(_facts(member, noise, counts).items())))
    pools: list[Pool] = []
    by_benchmark: dict[Scalar | None, list[Pool]] = defaultdict(list)
    failures = []
    # The fullest descriptions first, so that a log which lacks a key finds its place among them.
    for items in sorted(alike, key=lambda items: -len(items)):
        by_success = grouped(
            alike[items], lambda member: member.run.converged or member.run.status == "success"
        )
        pool, failed = Pool(by_success[True], dict(items)), Pool(by_success[False], dict(items))
        failures += [failed] if failed.members else []
        if not pool.members:
            continue
        rivals = by_benchmark[pool.facts.get("benchmark")]
        if len(fitting := [each for each in rivals if _agree(each.facts, pool.facts)]) == 1:
            fitting[0].members.extend(pool.members)
            fitting[0].facts.update(pool.facts)
        else:
            pools.append(pool)
            rivals.append(pool)
    pools = [Pool(part, pool.facts) for pool in pools for part in by_speed(pool.members)]
    for failed in failures:
        _place_failures(failed, pools)
    for (_, result), own in results.items():
        facts = _facts(own[0], noise, {})
        pools.append(
            Pool(own, {name: facts[name] for name in _IN_THE_ID if name in facts} | {"publication": result})
        )
    return [
        Pool(sorted(members, key=lambda each: (each.run.path, each.run.attempt)), facts)
        for members, facts in pools
    ]


def _facts(member: Logged, noise: set[str], counts: Mapping[str, int]) -> Facts:
    run, folder = member.run, posixpath.dirname(member.run.path)
    logged = {
        "benchmark": None if run.benchmark == UNNAMED_BENCHMARK else f"{run.benchmark} {member.rules.model}",
        "platform": run.platform,
        "batch size": run.batch_size,
        "division": member.division,
        "submitter": None if "placeholder" in str(member.org).casefold() else member.org,
        **{name: value for name, value in member.hyperparameters.items() if name not in noise},
    }
    facts = {name: _comparable(value) for name, value in logged.items() if value is not None}
    # Where the user gave one folder a count, that says nothing of the others.
    facts["folder's count"] = folder_count([run], counts) or 0
    return facts | ({"folder's chip": chip} if (chip := chip_of(folder)) else {})


def _comparable(value: Scalar) -> Scalar:
    """One spelling of a setting, which may have passed through text or a 32-bit float."""
    try:
        return value if isinstance(value, int) else float(f"{float(value):.6g}") if value != "nan" else value
    except ValueError:
        return str(value).strip().casefold()


def _identifiers(members: Sequence[Logged]) -> set[str]:
    """The keys of no known meaning that have another value in every run."""
    distinct = {member.trail: member for member in members}.values()
    values = gathered(setting for member in distinct for setting in member.hyperparameters.items())
    return {
        name
        for name, own in values.items()
        if certainty(name) == "possible" and 2 < len(own) == len(set(own))
    }


def _agree(one: Facts, other: Facts) -> bool:
    return all(one.get(name, value) == value for name, value in other.items())


def _place_failures(failed: Pool, pools: list[Pool]) -> None:
    """A failed run counts against every group that it could be of, so survivors are never recommended."""
    fitting = [pool for pool in pools if _agree(pool.facts, failed.facts)]
    if not fitting:
        pools.append(failed)
        return
    peers = [list(pool.members) for pool in fitting]
    for member in failed.members:
        nearness = [max(_nearness(member.run.path, peer.run.path) for peer in own) for own in peers]
        nearest = [index for index, near in enumerate(nearness) if near == max(nearness)]
        lags = {index: lag_behind(member, peers[index]) for index in nearest} if len(nearest) > 1 else {}
        least = min((lag for lag in lags.values() if lag is not None), default=0)
        for index in nearest:
            if (lags.get(index) or 0) <= 2 * least + _PACE_NOISE:
                fitting[index].members.append(member)


def _nearness(path: str, other: str) -> tuple[int, bool, bool]:
    shared = posixpath.commonpath([posixpath.dirname(path), posixpath.dirname(other)])
    return len(shared), name_pattern(path) == name_pattern(other), name_prefix(path) == name_prefix(other)


def variants_of(pools: Sequence[Pool]) -> list[str | None]:
    """For each pool, what sets it apart from the others of its benchmark, platform and batch size."""
    beside = grouped(pools, lambda pool: pool.place)
    variants = {}
    for own in beside.values():
        names = sorted({name for pool in own for name in pool.facts} - {*_IN_THE_ID, *_OF_THE_FOLDER})
        texts: list[list[str]] = [[] for _ in own]
        for name in sorted(names, key=lambda name: (name != "publication", certainty(name) != "certain")):
            longer = [[*text, _told(name, pool)] for text, pool in zip(texts, own, strict=True)]
            texts = longer if len(set(map(tuple, longer))) > len(set(map(tuple, texts))) else texts
        for pool, text in zip(own, texts, strict=True):
            variants[id(pool)] = (
                ", ".join([*text, *([_whereabouts(pool, own)] if texts.count(text) > 1 else [])]) or None
            )
    return [variants[id(pool)] for pool in pools]


def _told(name: str, pool: Pool) -> str:
    if (value := pool.facts.get(name)) is None:
        return f"no {name}"
    is_word = isinstance(value, str) and not value.startswith("#")
    return str(value) if is_word else f"{name} {value:g}" if isinstance(value, float) else f"{name} {value}"


def _whereabouts(pool: Pool, beside: Sequence[Pool]) -> str:
    """Its folders, or the start of its files' names where another pool lies there too."""
    paths = [member.run.path for member in pool.members]
    others = [member.run.path for each in beside if each is not pool for member in each.members]
    folders = sorted(set(map(posixpath.dirname, paths)))
    if set(folders) & set(map(posixpath.dirname, others)) and (key := key_for_paths(paths, others)):
        return key
    return (
        folders[0] or "top folder"
        if len(folders) == 1
        else f"{folders[0] or 'top folder'} and {len(folders) - 1} more"
    )
