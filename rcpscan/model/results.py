"""The results of an analysis, and their file: results.json."""

import json
from collections import Counter, defaultdict
from pathlib import Path
from typing import Literal

from pydantic_core import to_json

from rcpscan import __version__, limits
from rcpscan.errors import InputError
from rcpscan.files import read_text
from rcpscan.model.base import Count, FileRecord, Finding, Record, parse_json, refuse_newer, validate
from rcpscan.model.choices import Decision, Series
from rcpscan.model.groups import Group
from rcpscan.model.runs import Run
from rcpscan.model.settings import Settings

SCHEMA_VERSION = 1
_ADVICE = "Write it again with `rcpscan summary --format json`."


class Origin(Record):
    """Where the logs came from, in terms that are safe to publish."""

    name: str
    study: str | None = None
    repository: str | None = None
    commit: str | None = None
    path: str | None = None
    synthetic: bool = False
    logs_absent: Count = 0
    """How many of the study's logs the source lacks: a selection can flatter."""


class Results(Record):
    schema_version: Literal[1] = 1
    generator: str = f"rcpscan {__version__}"
    source: Origin
    settings: Settings
    groups: list[Group]
    series: list[Series] = []
    decisions: list[Decision] = []
    findings: list[Finding]
    runs: list[Run]
    files: list[FileRecord]

    @property
    def is_round(self) -> bool:
        return self.groups[0].is_result

    def groups_by_id(self) -> dict[str, Group]:
        return {group.id: group for group in self.groups}

    def runs_by_group(self) -> dict[str, list[Run]]:
        grouped = defaultdict(list)
        for run in self.runs:
            grouped[run.group].append(run)
        return grouped


def dump(record: Record) -> str:
    """JSON with one entry of each top-level list a line, so that diffs stay readable."""
    entries = []
    for key, value in record:
        if isinstance(value, list) and value:
            body = "[\n" + ",\n".join(f"    {to_json(item).decode()}" for item in value) + "\n  ]"
        else:
            body = to_json(value).decode()
        entries.append(f"  {json.dumps(key)}: {body}")
    return "{\n" + ",\n".join(entries) + "\n}\n"


def read_json_file(path: Path) -> dict[str, object]:
    return parse_json(read_text(path, limits.RESULTS_FILE_BYTES), path, "Restore or rewrite the file.")


def load_results(data: dict[str, object], path: Path) -> Results:
    refuse_newer(data, "schema_version", SCHEMA_VERSION, path)
    if "schema_version" not in data or "runs" not in data:
        raise InputError(f"{path}: neither saved results of logs nor a lock. {_ADVICE}")
    results = validate(Results, data, path, _ADVICE)
    if not _belongs_together(results):
        raise InputError(f"{path}: its runs, groups, series and decisions do not belong together. {_ADVICE}")
    return results


def _belongs_together(results: Results) -> bool:
    counts = Counter(run.group for run in results.runs)
    homes = {key: keys for keys in (set(decision.groups) for decision in results.decisions) for key in keys}
    decided = [key for decision in results.decisions for key in decision.groups]
    if (
        not counts
        or counts != {group.id: group.runs for group in results.groups}
        or sorted(decided) != sorted(group.id for group in results.groups)
    ):
        return False
    mentions = [
        {*series.groups, *(key for step in series.steps for key in (step.start, step.end))}
        if series.steps and series.groups
        else set()
        for series in results.series
    ]
    for decision in results.decisions:
        picks = [
            decision.cheapest,
            decision.fastest,
            decision.recommended,
            *(band.group for band in decision.bands),
        ]
        picks += [key for scenario in decision.scenarios for key in (scenario.recommended, *scenario.minutes)]
        if not decision.groups or len({tuple(scenario.minutes) for scenario in decision.scenarios}) > 1:
            return False
        mentions.append({*decision.groups, *(key for key in picks if key is not None)})
    return all(keys and keys <= homes.get(min(keys), set()) for keys in mentions)
