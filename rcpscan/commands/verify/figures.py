"""A report's recorded figures against those that its logs give now: one path for every kind."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from rcpscan.analysis.contests import analyse
from rcpscan.analysis.differences import differences
from rcpscan.commands.judging import judged
from rcpscan.commands.recording import dataset_of, recorded
from rcpscan.commands.verify.case import Case, Opened, Verification, not_checked
from rcpscan.commands.verify.logs import Located, reread
from rcpscan.commands.verify.price_lists import against_price_lists
from rcpscan.commands.verify.signs import signs_of
from rcpscan.errors import InputError, RcpscanError
from rcpscan.records.base import Record
from rcpscan.records.checks import CheckResults
from rcpscan.records.plans import PlanResults
from rcpscan.reports.summary import report_document
from rcpscan.sources.places import named_logs
from rcpscan.store.corrections import Signs, corrections_since
from rcpscan.store.results import GENERATOR, Results

# What was asked, what names the format, and what the hashes stand for.
_NO_FIGURES = re.compile(r"generator|settings|source|files|\w+_version")


def recomputed(opened: Opened, case: Case) -> Verification:
    found, book = not_checked(opened.unchecked), case.resolver.book
    if opened.compute is None:
        return found
    saved = {name: dataset_of(side.saved, book) for name, side in opened.sides.items() if side.saved}
    sources = {name: side.sources or recorded(saved[name]) for name, side in opened.sides.items()}
    parts = [(part, name in saved) for name in sources for part in sources[name]]
    given, read = iter(named_logs(parts, case.named if parts else [], case.resolver)), {}
    for name, side in opened.sides.items():
        own = [(part, next(given)) for part in sources[name]]
        if side.saved:
            found = found.plus(_saved_against_logs(side.saved, own, case), name)
        else:
            read[name], outcome = reread(own, case)
            found = found.plus(outcome, name)
    has_results = isinstance(opened.saved, CheckResults) and any(
        each.has_results for each in (saved | read).values()
    )
    try:
        sides = {name: saved.get(name) or judged(read[name], beside_results=has_results) for name in sources}
        if any(part.groups and not sides[name].groups for name in sources for part in sources[name]):
            raise InputError("the logs hold no run")
        again = opened.compute(sides)
    except InputError as error:
        return found.plus(Verification([f"The figures cannot be recomputed: {error}"], [], []))
    if isinstance(opened.saved, Results | PlanResults):
        found = found.plus(against_price_lists(opened.saved.settings, next(iter(sides.values())), case))
    return found.plus(_against(opened, again, case, signs_of(opened.saved, again, sources, sides)))


def _saved_against_logs(saved: Results, parts: Sequence[Located], case: Case) -> Verification:
    """Unless they are named, the report never promised to keep these logs, and a folder may have moved on."""
    is_named = any(source for _, source in parts)
    own = case._replace(generator=saved.generator, stored={})
    opened = Opened(saved, report_document)
    try:
        dataset, found = reread(parts, case)
        again = analyse(judged(dataset, beside_results=True), saved.settings)
        signs = signs_of(saved, again, {"": [part for part, _ in parts]}, {"": dataset})
        found = found.plus(_against(opened, again, own, signs))
        if found.ok or is_named:
            return found
        why = f"those found differ ({found.differences[0]})"
    except RcpscanError:
        if is_named:
            raise
        why = "they were not found"
    return not_checked(f"its saved results against the logs, as {why}; name them with --source")


def _against(opened: Opened, again: Record, case: Case, signs: Signs) -> Verification:
    """Of another version's report, only the figures count, and a correction since is named."""
    is_current, lines, marks = case.generator == GENERATOR, [], set()
    # An older version's figures count as it wrote them, without what a migration adds.
    before = _claims(opened.saved.model_dump(mode="json") | ({} if is_current else case.stored), is_current)
    now = _claims(again.model_dump(mode="json"), is_current)
    for figure, was, found in differences(before, now, exact=is_current):
        fixes = corrections_since(case.generator, figure, signs)
        if fixes and (fix := fixes[0]).is_mark:
            marks.add(f"the mark {fix.figures}, which rcpscan {fix.version} changed: {fix.where}")
        elif set(opened.unclaimed).isdisjoint(re.split(r"[.\[]", figure)):
            causes = [f"rcpscan {each.version} changed this figure where {each.where}" for each in fixes]
            cause = f"; a correction: {'; or '.join(causes)}" if causes else ""
            lines.append(f"{figure}: the report has {was}, the logs give {found}{cause}")
    return Verification(lines, ["every figure"], sorted(marks))


def _claims(data: Mapping[str, Any], is_current: bool) -> dict[str, Any]:
    # Warnings on no group depend on what else lies beside the logs, and versions word them all anew.
    warnings = [each for each in data["findings"] if each.get("group") and each["severity"] != "info"]
    claims = {key: value for key, value in data.items() if not _NO_FIGURES.fullmatch(key)}
    return claims | {"findings": warnings if is_current else []}
