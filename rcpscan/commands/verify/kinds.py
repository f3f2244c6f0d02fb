"""The kinds of report: how each is told from its files, opened, composed and recomputed."""

from collections.abc import Callable, Mapping, Set
from functools import partial
from typing import Any, NamedTuple

from rcpscan.commands.accept import DELIVERY, decided
from rcpscan.commands.check import compared
from rcpscan.commands.load import load
from rcpscan.commands.plan import EVIDENCE, planned
from rcpscan.commands.rcp import audits_of, tested
from rcpscan.commands.report import data_files
from rcpscan.commands.verify.case import Case, Verification, not_checked
from rcpscan.commands.verify.figures import (
    figure_differences,
    logs_of,
    reread_sides,
    results_against,
    warnings_of,
)
from rcpscan.document.blocks import Document
from rcpscan.errors import InputError
from rcpscan.records.acceptance import AcceptResults
from rcpscan.records.base import Record, refuse_newer, validate
from rcpscan.records.checks import CheckResults
from rcpscan.records.convergence import OwnTable
from rcpscan.records.dataset import Dataset
from rcpscan.records.plans import PlanResults
from rcpscan.records.settings import Settings
from rcpscan.reports.accept import accept_document
from rcpscan.reports.check import check_document
from rcpscan.reports.plan.sections import plan_document
from rcpscan.reports.rcp import rcp_document
from rcpscan.reports.summary import report_document
from rcpscan.store.inputs import INPUTS, RCP_TABLE, Inputs, TableUsed
from rcpscan.store.json import dump, read_json_file
from rcpscan.store.results import GENERATOR, Results, load_results
from rcpscan.text import counted, listed

_ADVICE = "Restore the file, or write the report again."


class Opened(NamedTuple):
    data: Mapping[str, str]
    """The data files as they would be written now."""
    document: Callable[[], Document]
    recompute: Callable[[], Verification]


class Kind(NamedTuple):
    name: str
    files: tuple[str, ...]
    """The data files that this version always writes. The first tells the kind and names the generator."""
    open: Callable[[Case], Opened]
    format_of_0_1: tuple[str, int] | None = None
    """What marks the first of them as rcpscan 0.1 wrote it. None for a kind that came later."""
    fits: Callable[[Set[str]], bool] = lambda names: True
    """For kinds that share the first file."""


def read_record[R: Record](case: Case, name: str, model: type[R], version: tuple[str, int]) -> R:
    data = read_json_file(case.folder / name)
    refuse_newer(data, *version, case.folder / name)
    return validate(model, data, case.folder / name, _ADVICE)


def _report(case: Case) -> Opened:
    saved = load_results(case.stored, case.folder / "results.json")
    return Opened(
        data_files(saved),
        lambda: report_document(saved),
        lambda: results_against(logs_of(saved, case), saved, case.stored),
    )


def _is_rcp(names: Set[str]) -> bool:
    return RCP_TABLE in names or not names & {"logs.sha256", "tables/runs.csv"}


def _rcp(case: Case) -> Opened:
    saved = load_results(case.stored, case.folder / "results.json")
    if not (case.folder / RCP_TABLE).exists():
        return Opened({}, lambda: rcp_document(saved, []), lambda: _rcp_of_0_1(saved, case))
    used = read_record(case, RCP_TABLE, TableUsed, ("rcp_version", 1))
    return Opened(
        {"results.json": dump(saved), RCP_TABLE: dump(used)},
        lambda: rcp_document(saved, audits_of(saved, used.table)),
        lambda: results_against(logs_of(saved, case), saved, case.stored, partial(tested, own=used.table)),
    )


def _rcp_of_0_1(saved: Results, case: Case) -> Verification:
    """It kept neither the place of its logs nor the user's own table."""
    logs = logs_of(saved, case, required=False)
    if not any(group.rcp and group.rcp.table_origin == "given with --table" for group in saved.groups):
        return results_against(logs, saved, case.stored, partial(tested, own=None))
    groups = [row | {"rcp": None, "rcp_verdict": None} for row in case.stored["groups"]]
    unknown = partial(tested, own=OwnTable(name="", lists={}))
    found = results_against(logs, saved, case.stored | {"groups": groups}, unknown)
    return found.plus(not_checked(f"the RCP verdicts, as {case.generator} did not record the author's table"))


def _check(case: Case) -> Opened:
    saved = read_record(case, "check.json", CheckResults, ("check_version", 2))
    document = partial(check_document, saved, detailed=True)
    if saved.check_version == 1 and case.generator != GENERATOR:
        return Opened({}, document, lambda: _check_of_0_1(saved, case))
    inputs = read_record(case, INPUTS, Inputs, ("inputs_version", 1))
    if list(inputs.sides) != ["baseline", "new"]:
        raise InputError(f"{case.folder / INPUTS}: sides: must be baseline and new. {_ADVICE}")

    def recompute() -> Verification:
        if saved.verdict == "regressed" and saved.unread and not any(group.new for group in saved.groups):
            return not_checked("the figures, as the new side holds no run")
        sides, found = reread_sides(inputs.sides, case)
        if sides is None:
            return found
        again = compared(sides["baseline"], sides["new"], saved.tolerances)
        return found.plus(_check_against(saved, again, case, {"check_version", "generator"}))

    return Opened({"check.json": dump(saved), INPUTS: dump(inputs)}, document, recompute)


def _check_of_0_1(saved: CheckResults, case: Case) -> Verification:
    """It kept no hashes or settings, so only the user can say what was compared."""
    unrecorded = f"which logs were compared, and their provenance, as {case.generator} recorded no hashes"
    if len(case.named) != 2:
        return not_checked(f"the figures and {unrecorded}; name both sides with --source to recompute them")
    # The groups that it names stand in for its filters.
    wanted = ({each.before for each in saved.groups}, {each.after for each in saved.groups})
    try:
        before = load(case.named[0], Settings(), case.resolver)
        target = Settings(target=before.settings.target, direction=before.settings.direction)
        after = load(case.named[1], Settings(), case.resolver, target)
    except InputError as error:
        return not_checked(f"the figures, as {case.generator} recorded no settings: {error}")
    baseline, new = (
        side.dataset.with_groups([group for group in side.dataset.groups if group.id in ids])
        for side, ids in zip((before, after), wanted, strict=True)
    )
    again = compared(baseline, new, saved.tolerances)
    if _is_at_another_target(saved, again):
        return not_checked(
            "the figures, as these logs reach the official target at other evaluations than the report's, "
            f"and {case.generator} recorded neither its --target nor its logs"
        )
    stated = {"check_version", "baseline", "new", "rounds", "provenance_changed"}
    return _check_against(saved, again, case, stated).plus(not_checked(unrecorded))


def _is_at_another_target(saved: CheckResults, again: CheckResults) -> bool:
    """Another target leaves the runs as they are, and moves their samples and their minutes together."""
    runs, samples, minutes = (
        [each.model_dump(include=keys) for each in saved.groups]
        != [each.model_dump(include=keys) for each in again.groups]
        for keys in (
            {"before", "after", "added", "removed"},
            {"samples_before", "samples_after"},
            {"minutes_before", "minutes_after"},
        )
    )
    return samples and minutes and not runs


def _check_against(saved: CheckResults, again: CheckResults, case: Case, stated: set[str]) -> Verification:
    def claims(results: CheckResults) -> dict[str, Any]:
        dumped = results.model_dump(mode="json", exclude=stated, exclude_unset=results is saved)
        return dumped | {"findings": warnings_of(results.findings, case.generator)}

    what = f"the verdict and the figures of {counted(len(saved.groups), 'group')}"
    return figure_differences(claims(saved), claims(again), case.generator, what)


def _plan(case: Case) -> Opened:
    saved = read_record(case, "plan.json", PlanResults, ("plan_version", 1))
    return _with_inputs(
        case,
        "plan.json",
        saved,
        partial(plan_document, saved),
        [EVIDENCE],
        lambda sides: planned(sides, saved.settings),
    )


def _accept(case: Case) -> Opened:
    saved = read_record(case, "accept.json", AcceptResults, ("accept_version", 1))
    delivery = read_record(case, INPUTS, Inputs, ("inputs_version", 1)).sides.get(DELIVERY)
    compute = partial(decided, terms=saved.terms, is_saved=bool(delivery and delivery.saved))
    return _with_inputs(case, "accept.json", saved, partial(accept_document, saved), [DELIVERY], compute)


def _with_inputs(
    case: Case,
    name: str,
    saved: Record,
    document: Callable[[], Document],
    needed: list[str],
    compute: Callable[[dict[str, Dataset]], Record],
) -> Opened:
    inputs = read_record(case, INPUTS, Inputs, ("inputs_version", 1))
    if list(inputs.sides)[: len(needed)] != needed:
        raise InputError(f"{case.folder / INPUTS}: sides: must start with {listed(needed)}. {_ADVICE}")

    def recompute() -> Verification:
        sides, found = reread_sides(inputs.sides, case)
        if sides is None:
            return found
        before, now = (
            each.model_dump(mode="json", exclude={"generator", "findings"})
            for each in (saved, compute(sides))
        )
        return found.plus(figure_differences(before, now, case.generator, f"every figure of {name}"))

    return Opened({name: dump(saved), INPUTS: dump(inputs)}, document, recompute)


def _recs(case: Case) -> Opened:
    from rcpscan.recs.model import RecsResults
    from rcpscan.recs.report import recs_document

    saved = read_record(case, "recs.json", RecsResults, ("recs_version", 2))
    return Opened(
        {"recs.json": dump(saved)},
        lambda: recs_document(saved, detailed=True),
        lambda: not_checked("the figures, as an evaluation of recommenders is not run again"),
    )


KINDS = (
    Kind("report", ("results.json", "logs.sha256"), _report, ("schema_version", 1), lambda n: not _is_rcp(n)),
    Kind("rcp", ("results.json", RCP_TABLE), _rcp, ("schema_version", 1), _is_rcp),
    Kind("check", ("check.json", INPUTS), _check, ("check_version", 1)),
    Kind("plan", ("plan.json", INPUTS), _plan),
    Kind("accept", ("accept.json", INPUTS), _accept),
    Kind("recs", ("recs.json",), _recs, ("recs_version", 1)),
)
