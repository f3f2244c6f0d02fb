"""Groups from the results of a round."""

import math
import posixpath
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from rcpscan.analysis.score import scored
from rcpscan.logs.files import Reading
from rcpscan.logs.groups import group_of, without_duplicates
from rcpscan.logs.rounds import Round, choose_round
from rcpscan.logs.runs import Logged
from rcpscan.logs.systems import scaling_factor_in, system_in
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
        round_of = choose_round(scope.round, f"{address}/{root}", (rules for _, rules in entered))
        yield from (_submission(cell, rules, readings, round_of, scope) for cell, rules in entered)


def _rules_of(cell: Cell, readings: Mapping[str, Reading]) -> Rules | None:
    """Those of the folder's benchmark, unless its logs all name others."""
    logged = [each.rules for path in cell.results for each in readings[path].runs]
    named = models_named(cell.benchmark)
    return next((rules for rules in [*(each for each in logged if each.model in named), *logged]), None)


def _submission(
    cell: Cell, rules: Rules, readings: Mapping[str, Reading], round_of: Round, scope: Scope
) -> Group:
    logs = [readings[path] for path in cell.results]
    members = [logged for log in logs for logged in _entered(log, rules, _draw(cell, log.path, readings))]
    group = group_of(
        cell.folder, "submission", without_duplicates(members, count_files=True), round_of, scope
    )
    group = _described(group, cell, readings.get(cell.system_file or ""))
    if any(log.is_pointer for log in logs):
        finding = Finding(code="no-score", message="No score: some logs are LFS pointers.")
        return replace(group, findings=(*group.findings, finding))
    return scored(group, *scaling_factor_in(readings.get(cell.scaling_file or "")))


def _entered(log: Reading, rules: Rules, power: Draw | None) -> list[Logged]:
    """Every result file is an entry in the score, whatever it holds."""
    if stray := next((each.rules for each in log.runs if each.rules.model != rules.model), None):
        return [log.without_figure(rules, f"it is a log of {stray.name} among {rules.name} results")]
    if not log.runs:
        return [log.without_figure(rules, "it holds no run")]
    changes = {"power": power} | (
        {"slowest_because": "its log holds several attempts"} if log.runs[1:] else {}
    )
    return [each._replace(run=each.run.but(**changes)) for each in log.runs]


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
    division = " ".join(sorted(words(described.division or ""))) or logged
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
        accelerators_per_node=described.accelerators_per_node,
        cpu=described.host_processor_model_name,
        framework=described.framework,
        system_fingerprint=described.fingerprint,
    )
    setup = group.setup.but(division=division)
    return replace(group, setup=setup, system=system, findings=group.findings + findings)
