"""`rcp` with a benchmark and no logs: what each batch size needs."""

import os
from collections.abc import Mapping, Sequence

from rcpscan.analysis.needs import needs_of
from rcpscan.errors import InputError
from rcpscan.files import Named
from rcpscan.records.convergence import OwnTable
from rcpscan.records.needs import Need, Needs
from rcpscan.records.settings import Settings
from rcpscan.rules.benchmarks import Rules
from rcpscan.rules.book import Rulebook
from rcpscan.sources.study import built_in_studies
from rcpscan.store.results import GENERATOR
from rcpscan.text import listed, nearest

DEFAULT_SOURCE = "dlrmv4"


def needs_alone(
    sources: Sequence[Named],
    settings: Settings,
    for_logs: Mapping[str, object],
    own: OwnTable | None,
    book: Rulebook,
) -> Needs | None:
    """None unless benchmarks are named in place of logs. `for_logs` are the options that ask for logs."""
    names = [each for each in sources if isinstance(each, str) and book.has(each) and not _is_source(each)]
    if len(names) < len(sources):
        return None
    names += settings.filters.get("benchmark", [])
    given = {**for_logs, "target": settings.target, **settings.filters, "benchmark": None}
    unusable = [f"--{name}" for name, value in given.items() if value]
    is_default = not sources and all(book.rules_for(name).name == DEFAULT_SOURCE for name in names)
    if is_default and (unusable or not names):
        return None
    if unusable:
        raise InputError(f"{listed(unusable)}: only for logs, and none are named. Name a source.")
    chosen = list(dict.fromkeys(_rules(name, settings.round, own, book) for name in names))
    return Needs(
        generator=GENERATOR,
        needs=[need for rules in chosen for need in _needs(rules, own)],
        runs_required={rules.name: rules.runs_required for rules in chosen},
        targets={rules.name: rules.target_text for rules in chosen},
    )


def _is_source(name: str) -> bool:
    return name in built_in_studies() or os.path.exists(name)


def _needs(rules: Rules, own: OwnTable | None) -> list[Need]:
    if own:
        return needs_of(rules, own.lists_for(rules), own.name)
    return needs_of(rules, rules.rcp_lists, f"v{rules.round}")


def _rules(name: str, asked: str | None, own: OwnTable | None, book: Rulebook) -> Rules:
    """Those of the newest round with a table, unless one is asked for."""
    if own:
        if not own.lists_for(rules := book.rules_for(name, asked)):
            raise InputError(f'{own.name}: has no entry for {name}. Check its "Benchmark" fields.')
        return rules
    if not book.has(name):
        raise InputError(f"--benchmark: no benchmark is named {name}{nearest(name, book.names)}.")
    tabled = [row for row in book.rows_of(name) if row.rcp_lists]
    if fitting := [row for row in tabled if asked in (None, row.round)]:
        return fitting[0]
    rounds = listed(sorted(str(row.round) for row in tabled), 20)
    raise InputError(
        f"--round {asked} has no RCP table for {name}. Rounds with one are {rounds}."
        if tabled
        else f"No round has an RCP table for {name}. Give your own with --table."
    )
