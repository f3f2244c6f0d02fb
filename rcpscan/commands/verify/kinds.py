"""The kinds of report: how each is told from its files, and opened."""

from collections.abc import Callable, Set
from functools import partial
from typing import NamedTuple

from rcpscan.analysis.contests import analyse
from rcpscan.commands.accept import DELIVERY, decided
from rcpscan.commands.check import BASELINE, NEW, compared
from rcpscan.commands.plan import EVIDENCE, planned
from rcpscan.commands.rcp import audits_of, tested
from rcpscan.commands.recording import dataset_of, recorded
from rcpscan.commands.summary import data_files
from rcpscan.commands.verify import first_release
from rcpscan.commands.verify.case import Case, Opened
from rcpscan.errors import InputError
from rcpscan.records.acceptance import AcceptResults
from rcpscan.records.base import Record
from rcpscan.records.checks import CheckResults
from rcpscan.records.plans import PlanResults
from rcpscan.reports.accept import accept_document
from rcpscan.reports.check import check_document
from rcpscan.reports.plan.sections import plan_document
from rcpscan.reports.rcp import rcp_document
from rcpscan.reports.summary import report_document
from rcpscan.store.inputs import INPUTS, RCP_TABLE, Inputs, RecordedSide, TableUsed
from rcpscan.store.json import dump, load_record
from rcpscan.store.results import GENERATOR, Results, load_results
from rcpscan.text import listed

_ADVICE = "Restore the file, or write the report again."


class Kind(NamedTuple):
    name: str
    files: tuple[str, ...]
    """The data files that this version always writes. The first tells the kind and names the generator."""
    open: Callable[[Case], Opened]
    format_of_0_1: tuple[str, int] | None = None
    """What marks the first of them as rcpscan 0.1 wrote it. None for a kind that came later."""
    fits: Callable[[Set[str]], bool] = lambda names: True
    """For kinds that share the first file."""


def _read[R: Record](case: Case, name: str, model: type[R]) -> R:
    return load_record(model, case.folder / f"{name}.json", _ADVICE)


def _with_inputs(case: Case, name: str, opened: Opened, *needed: str) -> Opened:
    inputs = _read(case, "inputs", Inputs)
    if tuple(inputs.sides)[: len(needed)] != needed:
        raise InputError(f"{case.folder / INPUTS}: sides: must start with {listed(needed)}. {_ADVICE}")
    return opened._replace(
        data={f"{name}.json": dump(opened.saved), INPUTS: dump(inputs)}, sides=inputs.sides
    )


def _results(case: Case) -> tuple[Results, dict[str, RecordedSide]]:
    """They are their own record of what was read, which is one side without a name."""
    saved = load_results(case.stored, case.folder / "results.json")
    return saved, {"": RecordedSide(sources=recorded(dataset_of(saved, case.resolver.book)))}


def _report(case: Case) -> Opened:
    saved, sides = _results(case)
    return Opened(
        saved, report_document, data_files(saved), sides, lambda read: analyse(read[""], saved.settings)
    )


def _is_rcp(names: Set[str]) -> bool:
    return RCP_TABLE in names or not names & {"logs.sha256", "tables/runs.csv"}


def _rcp(case: Case) -> Opened:
    saved, sides = _results(case)
    if not (case.folder / RCP_TABLE).exists():
        return first_release.rcp(case, saved, sides)
    used = _read(case, "rcp", TableUsed)
    compose = partial(rcp_document, audits=audits_of(saved, used.table, case.resolver.book))
    data = {"results.json": dump(saved), RCP_TABLE: dump(used)}
    return Opened(saved, compose, data, sides, lambda read: tested(read[""], saved.settings, used.table))


def _check(case: Case) -> Opened:
    saved = _read(case, "check", CheckResults)
    if saved.check_version == 1 and case.generator != GENERATOR:
        return first_release.check(case, saved)
    compute = partial(compared, tolerances=saved.tolerances)
    return _with_inputs(case, "check", Opened(saved, check_document, compute=compute), BASELINE, NEW)


def _plan(case: Case) -> Opened:
    saved = _read(case, "plan", PlanResults)
    compute = partial(planned, settings=saved.settings, book=case.resolver.book)
    return _with_inputs(case, "plan", Opened(saved, plan_document, compute=compute), EVIDENCE)


def _accept(case: Case) -> Opened:
    saved = _read(case, "accept", AcceptResults)
    compute = partial(decided, terms=saved.terms, book=case.resolver.book)
    return _with_inputs(case, "accept", Opened(saved, accept_document, compute=compute), DELIVERY)


def _recs(case: Case) -> Opened:
    from rcpscan.recs.model import RecsResults
    from rcpscan.recs.report import recs_document

    saved = _read(case, "recs", RecsResults)
    unchecked = "the figures, as an evaluation of recommenders is not run again"
    return Opened(saved, recs_document, {"recs.json": dump(saved)}, unchecked=unchecked)


KINDS = (
    Kind("report", ("results.json", "logs.sha256"), _report, ("schema_version", 1), lambda n: not _is_rcp(n)),
    Kind("rcp", ("results.json", RCP_TABLE), _rcp, ("schema_version", 1), _is_rcp),
    Kind("check", ("check.json", INPUTS), _check, ("check_version", 1)),
    Kind("plan", ("plan.json", INPUTS), _plan),
    Kind("accept", ("accept.json", INPUTS), _accept),
    Kind("recs", ("recs.json",), _recs, ("recs_version", 1)),
)
