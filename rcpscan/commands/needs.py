"""`rcp` with a benchmark and no logs: what each batch size needs."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from rcpscan.analysis.needs import needs_of
from rcpscan.errors import InputError
from rcpscan.files import Named
from rcpscan.records.convergence import OwnTable
from rcpscan.records.needs import Need, Needs
from rcpscan.rules.benchmarks import Rules, all_rules, is_benchmark, rows_of, rules_for
from rcpscan.rules.rcp_tables import official_lists
from rcpscan.settings.options import parse_options
from rcpscan.sources.study import built_in_studies
from rcpscan.store.rcp_files import read_rcp_table
from rcpscan.store.results import GENERATOR
from rcpscan.text import listed, nearest

DEFAULT_SOURCE = "dlrmv4"


def benchmarks_alone(
    sources: Sequence[Named], options: Mapping[str, Any], for_logs: Mapping[str, object]
) -> list[str]:
    """The benchmarks that are named in place of logs. `for_logs` are the options that ask for logs."""
    settings = parse_options(options)
    names = [each for each in sources if isinstance(each, str) and _is_only_a_benchmark(each)]
    if len(names) < len(sources):
        return []
    names += settings.filters.get("benchmark", [])
    given = {**for_logs, "target": settings.target, **settings.filters, "benchmark": None}
    unusable = [f"--{name}" for name, value in given.items() if value]
    if unusable and not sources and all(rules_for(name).name == DEFAULT_SOURCE for name in names):
        return []
    if unusable:
        raise InputError(f"{listed(unusable)}: only for logs, and none are named. Name a source.")
    return names


def _is_only_a_benchmark(name: str) -> bool:
    return is_benchmark(name) and not (name in built_in_studies() or os.path.exists(name))


def needs(names: Sequence[str], options: Mapping[str, Any], table: Path | None) -> Needs:
    settings = parse_options(options)
    own = read_rcp_table(table) if table else None
    chosen = list(dict.fromkeys(_rules(name, settings.round, own) for name in names))
    return Needs(
        generator=GENERATOR,
        needs=[need for rules in chosen for need in _needs(rules, own)],
        runs_required={rules.name: rules.runs_required for rules in chosen},
        targets={rules.name: rules.target_text for rules in chosen},
    )


def _needs(rules: Rules, own: OwnTable | None) -> list[Need]:
    if own:
        return needs_of(rules, own.lists_for(rules), own.name)
    return needs_of(rules, official_lists(rules), f"v{rules.round}")


def _rules(name: str, asked: str | None, own: OwnTable | None) -> Rules:
    """Those of the newest round with a table, unless one is asked for."""
    if own:
        if not own.lists_for(rules := rules_for(name, asked)):
            raise InputError(f'{own.name}: has no entry for {name}. Check its "Benchmark" fields.')
        return rules
    if not is_benchmark(name):
        hint = nearest(name, {row.name for row in all_rules()})
        raise InputError(f"--benchmark: no benchmark is named {name}{hint}.")
    tabled = [row for row in rows_of(name) if official_lists(row)]
    if fitting := [row for row in tabled if asked in (None, row.round)]:
        return fitting[0]
    rounds = listed(sorted(str(row.round) for row in tabled), 20)
    raise InputError(
        f"--round {asked} has no RCP table for {name}. Rounds with one are {rounds}."
        if tabled
        else f"No round has an RCP table for {name}. Give your own with --table."
    )
