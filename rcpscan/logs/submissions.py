"""Groups from the results of a round."""

import math
import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from rcpscan.analysis.score import scored
from rcpscan.catalogue.index import first_published
from rcpscan.logs.files import LFS_POINTER, Reading
from rcpscan.logs.groups import distinct_runs, group_of
from rcpscan.logs.published import BY_HASH, as_published, published_results
from rcpscan.logs.ranks import without_ranks
from rcpscan.logs.rounds import Round, choose_round, names_round, stated_round, without_systems
from rcpscan.logs.runs import Logged
from rcpscan.logs.settings import division_of
from rcpscan.logs.systems import scaling_in, system_in
from rcpscan.records.base import Finding
from rcpscan.records.groups import BY_SYSTEM_FILE, Group, System
from rcpscan.records.runs import Draw
from rcpscan.records.settings import Scope
from rcpscan.rules.benchmarks import Rules, models_named
from rcpscan.sources.layout import Cell, file_name
from rcpscan.text import words


def submissions(
    cells: Sequence[Cell], readings: Mapping[str, Reading], address: str, scope: Scope
) -> Iterator[Group]:
    by_root = defaultdict(list)
    for cell in cells:
        if rules := _rules_of(cell, readings):
            by_root[posixpath.dirname(cell.org_folder)].append((cell, rules))
    for root, entered in by_root.items():
        named = without_systems(f"{address}/{root}", [cell.system for cell, _ in entered], is_root=True)
        round_of = choose_round(scope.round, named, (rules for _, rules in entered))
        if not stated_round(scope.round, named).name:
            # A round carries some results over from earlier ones.
            known = [
                first_published(readings[path].text_sha256) for cell, _ in entered for path in cell.results
            ]
            if rounds := [each.round for each in known if each]:
                round_of = Round(max(rounds), BY_HASH) if not names_round(named) else round_of
        # A submission in the making is one submitter's, and the checker has yet to write its factors.
        orgs, is_scaled = (
            {cell.org_folder for cell, _ in entered},
            any(cell.scaling_file for cell, _ in entered),
        )
        is_published = names_round(named) or len(orgs) > 1 or is_scaled
        for cell, rules in entered:
            known = [
                first_published(readings[path].text_sha256) for path in cell.results if readings[path].runs
            ]
            is_official = any(known) or stated_round(None, named).name is not None
            group = _submission(cell, rules, readings, round_of, scope, is_official)
            if any(known) and not cell.system_file:
                logs = [logged for path in cell.results for logged in readings[path].runs]
                group = as_published(group, next(iter(published_results(logs, named).values())))
            if any(readings[path].problem == LFS_POINTER for path in cell.results):
                finding = Finding(code="no-score", message="No score: some logs are LFS pointers.")
                yield replace(group, findings=(*group.findings, finding))
            else:
                yield scored(
                    group,
                    *scaling_in(
                        readings.get(cell.scaling_file or ""), is_published=is_published or is_official
                    ),
                )


def _rules_of(cell: Cell, readings: Mapping[str, Reading]) -> Rules | None:
    """Those of the folder's benchmark, unless its logs all name others."""
    logged = [each.rules for path in cell.results for each in readings[path].runs]
    named = models_named(cell.benchmark)
    return next((rules for rules in [*(each for each in logged if each.model in named), *logged]), None)


def _submission(
    cell: Cell,
    rules: Rules,
    readings: Mapping[str, Reading],
    round_of: Round,
    scope: Scope,
    is_official: bool,
) -> Group:
    logs = [readings[path] for path in cell.results]
    members = without_ranks([logged for log in logs for logged in _entered(log, rules)])
    restarted = {path for path, count in Counter(each.run.path for each in members).items() if count > 1}
    for index, logged in enumerate(members if cell.power or restarted else []):
        run = logged.run.but(power=_draw(cell, logged.run.path, readings))
        run = run.but(slowest_because="its log holds several attempts") if run.path in restarted else run
        members[index] = logged._replace(run=run)
    group = group_of(
        cell.folder,
        "submission",
        distinct_runs(members, "all" if is_official else "differing"),
        rules,
        round_of,
        scope,
    )
    return _described(replace(group, published=is_official), cell, readings.get(cell.system_file or ""))


def _entered(log: Reading, rules: Rules) -> Sequence[Logged]:
    """Every result file is an entry in the score, whatever it holds."""
    if stray := next((each.rules for each in log.runs if each.rules.model != rules.model), None):
        return [log.without_figure(rules, f"it is a log of {stray.name} among {rules.name} results")]
    return log.runs or [log.without_figure(rules)]


def _draw(cell: Cell, log: str, readings: Mapping[str, Reading]) -> Draw | None:
    if not cell.power:
        return None
    paths = cell.power.get(file_name(log).partition(".")[0], [])
    meters = {path: power for path in paths if (power := readings[path].power)}
    nodes = sum("/node_" in path.lower() for path in meters)
    if not nodes:
        return Draw(problem=f"{file_name(log)} has no node power log")
    for path, power in meters.items():
        if power.watts is None:
            return Draw(problem=f"in {path.removeprefix(f'{cell.folder}/')}, {power.problem}")
    watts = [power.watts or 0 for power in meters.values()]
    return Draw(watts=math.fsum(watts), nodes=nodes, silent_switches=watts.count(0))


def _described(group: Group, cell: Cell, reading: Reading | None) -> Group:
    described, findings = system_in(reading, cell.system)
    org = file_name(cell.org_folder) or (described and described.submitter) or group.system.org or "unnamed"
    if described is None:
        return replace(group, system=System(org=org, system=cell.system), findings=group.findings + findings)
    logged = group.setup.division
    division = division_of(" ".join(sorted(words(described.division or "")))) or logged
    if logged not in (None, division):
        message = f"The system file says {division} division and the logs say {logged}; the file is used."
        findings += (Finding(code="division-differs", message=message),)
    system = System(
        org=org,
        system=cell.system,
        system_name=described.system_name,
        availability=described.availability,
        accelerator=described.accelerator_model_name,
        gpus=described.number_of_nodes * described.accelerators_per_node,
        gpus_origin=BY_SYSTEM_FILE,
        gpus_fixed=True,
        accelerators_per_node=described.accelerators_per_node,
        cpu=described.host_processor_model_name,
        framework=described.framework,
        system_fingerprint=described.fingerprint,
    )
    setup = group.setup.but(division=division)
    return replace(group, setup=setup, system=system, findings=group.findings + findings)
