"""Groups from logs that are not laid out as a round."""

import posixpath
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from copy import replace

from rcpscan.errors import InputError
from rcpscan.logs.files import Reading
from rcpscan.logs.groups import distinct_runs, group_of
from rcpscan.logs.pools import pools_of, variants_of
from rcpscan.logs.published import as_published, published_results
from rcpscan.logs.ranks import RANK_OR_HOST, without_ranks
from rcpscan.logs.rounds import Context, choose_round, without_systems
from rcpscan.logs.runs import UNNAMED_BENCHMARK, Logged
from rcpscan.logs.systems import with_scaling
from rcpscan.records.base import Finding
from rcpscan.records.groups import Group, Kind
from rcpscan.rules.book import Rulebook
from rcpscan.sources import layout
from rcpscan.sources.study import Study, study_by_hash
from rcpscan.text import counted


def loose_groups(
    readings: Mapping[str, Reading], studies: Sequence[Study], context: Context
) -> Iterator[Group]:
    scope = context.scope
    members = without_ranks([logged for reading in readings.values() for logged in reading.runs])
    if not members:
        return
    scaled = {
        posixpath.dirname(path): each for path, each in readings.items() if layout.role_of(path) == "scaling"
    }
    results = published_results(members, context)
    entered = {
        path: f"{result.system.org} {result.system.system}, v{result.rules.round}"
        for path, result in results.items()
    }
    pools = pools_of([*members, *_lost_runs(readings, context.book)], scope.gpus, entered)
    taken: Counter[str] = Counter()
    for pool, variant in zip(pools, variants_of(pools), strict=True):
        folder = posixpath.commonpath([posixpath.dirname(each.run.path) for each in pool.members])
        address = f"{context.address}/{folder}"
        runs = distinct_runs(pool.members)
        first = max(runs, key=lambda each: (each.run.benchmark != UNNAMED_BENCHMARK, each.run.converged))
        round_of = choose_round(scope.round, without_systems(address, [first.run.platform]), [first.rules])
        group = group_of("", _kind(runs, address), runs, first.rules, round_of, scope)
        place = f"{group.rules.name}/{group.setup.platform or '-'}/{group.setup.batch_size or '-'}"
        taken[key := f"{place}/{variant}"] += 1
        own = variant if taken[key] == 1 else f"{variant or 'set'} ({taken[key]})"
        group = replace(group, id=f"{place}/{own}" if own else place, setup=replace(group.setup, variant=own))
        group = _with_stated_facts(_with_logged_count(group), studies)
        if result := results.get(first.run.path):
            yield as_published(group, result)
        elif any(run.status for run in group.runs):
            yield with_scaling(group, scaled.get(posixpath.dirname(first.run.path)))
        else:
            yield group


def _lost_runs(readings: Mapping[str, Reading], book: Rulebook) -> Iterator[Logged]:
    """The files that look like runs and hold none. A rank that logs nothing is no run of its own."""
    patterns = {layout.name_pattern(path) for path, reading in readings.items() if reading.runs}
    for path, reading in readings.items():
        is_named_alike = layout.name_pattern(path) in patterns and not RANK_OR_HOST.search(
            layout.file_name(path)
        )
        is_piece = bool(reading.is_piece or layout.rotation_of(path)[1])
        if not reading.runs and (reading.problem or (is_named_alike and not is_piece)):
            yield reading.without_figure(book.rules_for(UNNAMED_BENCHMARK))


def _kind(runs: Sequence[Logged], address: str) -> Kind:
    is_studied = all(each.run.sha256 in study_by_hash() for each in runs)
    return "reference" if is_studied or "rcp_logs" in address.split("/") else "logs"


def _with_logged_count(group: Group) -> Group:
    nodes, each = map(group.setup.hyperparameters.get, ("number_of_nodes", "accelerators_per_node"))
    if not (isinstance(nodes, int) and isinstance(each, int) and 0 < nodes * each < 10**9):
        return group
    return replace(
        group, system=replace(group.system, gpus=nodes * each, gpus_origin="the logs", gpus_fixed=True)
    )


def _with_stated_facts(group: Group, studies: Sequence[Study]) -> Group:
    by_hash, system, findings = study_by_hash(), group.system, group.findings
    recognised = [by_hash[run.sha256] for run in group.runs if run.sha256 in by_hash]
    for study in [*recognised[:1], *studies]:
        for facts in (facts for facts in study.declared.groups if facts.fit(group.setup)):
            system = replace(system, accelerator=facts.accelerator or system.accelerator)
            if facts.gpus and system.gpus_fixed and facts.gpus != system.gpus:
                raise InputError(
                    f"{study.file}: gives {group.id} {facts.gpus} GPUs, but it has {system.gpus} by "
                    f"{system.gpus_origin}. Remove that count."
                )
            if facts.gpus and not system.gpus_fixed:
                is_fixed = len(recognised) == len(group.runs) and study is recognised[0]
                system = replace(system, gpus=facts.gpus, gpus_origin=facts.origin, gpus_fixed=is_fixed)
    if 0 < len(recognised) < len(group.runs):
        message = (
            f"The GPU count is that of the study {recognised[0].name}, whose lock lacks "
            f"{counted(len(group.runs) - len(recognised), 'log')} of these settings and this speed."
        )
        findings += (Finding(code="partly-locked", message=message),)
    return replace(group, system=system, findings=findings)
