"""Groups from the results of a round."""

import math
import posixpath
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from copy import replace

from rcpscan.catalogue.index import published_in, result_key
from rcpscan.grouping import gathered
from rcpscan.logs.files import LFS_POINTER, Reading
from rcpscan.logs.groups import group_of, without_duplicates
from rcpscan.logs.published import BY_HASH, as_published, published_results
from rcpscan.logs.ranks import without_ranks
from rcpscan.logs.rounds import Context, Round, choose_round, names_round, without_systems
from rcpscan.logs.runs import Logged
from rcpscan.logs.settings import division_of
from rcpscan.logs.systems import system_in, with_scaling
from rcpscan.records.base import Finding
from rcpscan.records.groups import BY_SYSTEM_FILE, Group, System
from rcpscan.records.runs import Draw
from rcpscan.records.settings import Scope
from rcpscan.rules.benchmarks import Rules
from rcpscan.sources.layout import Cell, file_name
from rcpscan.text import words


def submissions(
    cells: Sequence[Cell], readings: Mapping[str, Reading], context: Context, *, is_downloaded: bool
) -> Iterator[Group]:
    """Each as it stands if it was published so, as published if only its logs were, and else as own runs.

    `is_downloaded` says that the files came from MLCommons' own repository of a round.
    """
    others = []
    for cell, group in _unscored(cells, readings, context):
        scaling = readings.get(cell.scaling_file or "")
        result = with_scaling(replace(group, published=True), scaling)
        rounds = [each.round for each in published_in(result_key(result), context.book)]
        if any(readings[path].problem == LFS_POINTER for path in cell.results):
            finding = Finding(code="lfs-pointers", message="No score: some logs are LFS pointers.")
            yield replace(group, published=is_downloaded, findings=(*group.findings, finding))
        elif is_downloaded or group.rules.round in rounds or (rounds and context.scope.round):
            yield result
        elif rounds:
            yield result.in_round(rounds[0], BY_HASH)
        else:
            others.append((group, scaling, [each for path in cell.results for each in readings[path].runs]))
    results = published_results([each for _, _, logs in others for each in logs], context)
    for group, scaling, (first, *rest) in others:
        known = results.get(first.run.path)
        if known and all(results.get(each.run.path) is known for each in rest):
            yield as_published(group, known)
        else:
            runs = tuple(replace(run, copies=()) for run in group.runs)
            yield with_scaling(replace(group, runs=runs), scaling)


def _unscored(
    cells: Sequence[Cell], readings: Mapping[str, Reading], context: Context
) -> Iterator[tuple[Cell, Group]]:
    known = ((cell, rules) for cell in cells if (rules := _rules_of(cell, readings)))
    by_root = gathered((posixpath.dirname(cell.org_folder), (cell, rules)) for cell, rules in known)
    book, scope, address = context
    for root, entered in by_root.items():
        named = without_systems(f"{address}/{root}", [cell.system for cell, _ in entered], is_root=True)
        round_of = choose_round(scope.round, named, (rules for _, rules in entered))
        if not (scope.round or names_round(named)):
            # A round carries some results over from earlier ones.
            hashes = (readings[path].text_sha256 for cell, _ in entered for path in cell.results)
            if rounds := [each.round for sha256 in hashes for each in published_in(sha256, book)[:1]]:
                round_of = Round(max(rounds), BY_HASH)
        yield from ((cell, _submission(cell, rules, readings, round_of, scope)) for cell, rules in entered)


def _rules_of(cell: Cell, readings: Mapping[str, Reading]) -> Rules | None:
    """Those of the folder's benchmark, unless its logs all name others."""
    logged = [each.rules for path in cell.results for each in readings[path].runs]
    return max(logged, key=lambda rules: rules.is_named(cell.benchmark), default=None)


def _submission(
    cell: Cell, rules: Rules, readings: Mapping[str, Reading], round_of: Round, scope: Scope
) -> Group:
    logs = [readings[path] for path in cell.results]
    members = without_ranks([logged for log in logs for logged in _entered(log, rules)])
    restarted = {path for path, count in Counter(each.run.path for each in members).items() if count > 1}
    for index, logged in enumerate(members if cell.power or restarted else []):
        slowest = (
            "its log holds several attempts" if logged.run.path in restarted else logged.run.slowest_because
        )
        members[index] = logged.having(power=_draw(cell, logged.run.path, readings), slowest_because=slowest)
    # Some published runs log their evaluations late and out of order, so none is compared with its peers.
    runs = without_duplicates(members, noting_copies=True)
    group = group_of(cell.folder, "submission", runs, rules, round_of, scope)
    return _described(group, cell, readings.get(cell.system_file or ""))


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
    setup = replace(group.setup, division=division)
    if logged not in (None, division):
        setup = replace(setup, varying=[*setup.varying, "division"])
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
    return replace(group, setup=setup, system=system, findings=group.findings + findings)
