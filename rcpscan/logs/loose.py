"""Groups from logs that are not laid out as a round."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from rcpscan.analysis.score import scored
from rcpscan.logs.files import Reading
from rcpscan.logs.groups import group_of, without_duplicates
from rcpscan.logs.rounds import choose_round
from rcpscan.logs.runs import Logged
from rcpscan.logs.systems import scaling_factor_in
from rcpscan.records.base import Finding
from rcpscan.records.groups import Group
from rcpscan.records.settings import Scope
from rcpscan.sources import layout
from rcpscan.sources.resolver import Source
from rcpscan.sources.study import Study, study_by_hash
from rcpscan.text import counted


def loose_groups(readings: Mapping[str, Reading], source: Source, scope: Scope) -> Iterator[Group]:
    alike: dict[str, list[Logged]] = defaultdict(list)
    for reading in readings.values():
        for logged in reading.runs:
            run = logged.run
            alike[f"{run.benchmark}/{run.platform or '-'}/{run.batch_size or '-'}"].append(logged)
    for key, members in alike.items():
        round_of = choose_round(scope.round, source.address, [members[0].rules])
        group = group_of(key, "logs", without_duplicates(members, count_files=False), round_of, scope)
        group = _with_stated_facts(group, source.studies)
        folders = {posixpath.dirname(run.path) for run in group.runs}
        is_result = len(folders) == 1 and all(layout.is_result_name(run.path) for run in group.runs)
        if is_result and any(run.status for run in group.runs):
            group = scored(group, *scaling_factor_in(readings.get(posixpath.join(*folders, "scaling.json"))))
        yield group


def _with_stated_facts(group: Group, studies: Sequence[Study]) -> Group:
    by_hash, system, findings = study_by_hash(), group.system, group.findings
    recognised = [by_hash[run.sha256] for run in group.runs if run.sha256 in by_hash]
    for study in [*recognised[:1], *studies]:
        for facts in study.declared.groups:
            if facts.fit(group.setup):
                system = system.but(accelerator=facts.accelerator or system.accelerator)
                system = system.but(gpus=facts.gpus, gpus_origin=facts.origin) if facts.gpus else system
    if 0 < len(recognised) < len(group.runs):
        message = (
            f"The GPU count is that of the study {recognised[0].name}, whose lock lacks "
            f"{counted(len(group.runs) - len(recognised), 'log')} of this platform and batch size."
        )
        findings += (Finding(code="partly-locked", message=message),)
    return replace(group, system=system, findings=findings)
