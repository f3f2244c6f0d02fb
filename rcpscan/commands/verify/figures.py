"""A report's recorded figures against those that its logs give now."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from rcpscan.analysis.contests import analyse
from rcpscan.analysis.differences import differences
from rcpscan.commands.recording import dataset_of, recorded
from rcpscan.commands.verify.case import Case, Verification
from rcpscan.commands.verify.logs import Reread, reread, reread_if_at_hand
from rcpscan.errors import InputError
from rcpscan.records.base import Finding
from rcpscan.records.dataset import Dataset
from rcpscan.records.settings import Settings
from rcpscan.sources.places import named_logs
from rcpscan.store.corrections import correction_since
from rcpscan.store.inputs import Side
from rcpscan.store.projection import project
from rcpscan.store.results import GENERATOR, Results
from rcpscan.text import counted

_FIGURES = {"groups", "series", "decisions", "runs"}


def figure_differences(
    before: Mapping[str, Any], now: Mapping[str, Any], generator: str, what: str
) -> Verification:
    """Of another version's report, only the figures count, and a correction since is named."""
    lines, marks = [], set()
    for figure, was, found in differences(before, now, exact=generator == GENERATOR):
        fix = correction_since(generator, figure)
        if fix and fix.is_mark:
            marks.add(f"the mark {fix.figures}, which rcpscan {fix.version} changed: {fix.where}")
        else:
            cause = f"; rcpscan {fix.version} changed this figure where {fix.where}" if fix else ""
            lines.append(f"{figure}: the report has {was}, the logs give {found}{cause}")
    return Verification(lines, [what], sorted(marks))


def warnings_of(findings: Iterable[Finding], generator: str) -> list[dict[str, Any]]:
    """Those on groups: the rest depend on what else lies beside the logs. Versions word them anew."""
    kept = (each for each in findings if generator == GENERATOR and each.group and each.severity != "info")
    return [each.model_dump() for each in kept]


def summarised(dataset: Dataset, settings: Settings) -> Results:
    return project(analyse(dataset, settings))


def results_against(
    logs: Reread,
    saved: Results,
    stored: Mapping[str, Any] | None = None,
    compute: Callable[[Dataset, Settings], Results] = summarised,
) -> Verification:
    """`stored` has an older version's figures as it wrote them, without what a migration adds."""
    if logs.dataset is None:
        return logs.found
    try:
        again = compute(logs.dataset, saved.settings)
    except InputError as error:
        return logs.found.plus(Verification([f"The figures cannot be recomputed: {error}"], [], []))
    before, now = (_claims(each, saved.generator) for each in (saved, again))
    if stored and saved.generator != GENERATOR:
        before |= {key: stored[key] for key in _FIGURES if key in stored}
    what = f"the figures of {counted(len(saved.groups), 'group')} and {counted(len(saved.runs), 'run')}"
    return logs.found.plus(figure_differences(before, now, saved.generator, what))


def logs_of(saved: Results, case: Case, *, required: bool = True) -> Reread:
    sources = recorded(dataset_of(saved))
    given = named_logs(sources, case.named, case.folder, case.resolver)
    return (
        reread(sources, given, case) if required else reread_if_at_hand(sources, given, case, "the figures")
    )


def reread_sides(sides: Mapping[str, Side], case: Case) -> tuple[dict[str, Dataset] | None, Verification]:
    """Each side's measurements, or None if one gave none. Saved ones are held to their logs if possible."""
    sources = {
        name: recorded(dataset_of(side.saved)) if side.saved else side.sources for name, side in sides.items()
    }
    owners = [name for name in sides for _ in sources[name]]
    saved = [index for index, name in enumerate(owners) if sides[name].saved]
    parts = [part for name in sides for part in sources[name]]
    given = named_logs(parts, case.named, case.folder, case.resolver, saved)
    datasets: dict[str, Dataset] = {}
    found = Verification([], [], [])
    for name, side in sides.items():
        own = [source for source, owner in zip(given, owners, strict=True) if owner == name]
        dataset: Dataset | None
        if side.saved:
            logs = reread_if_at_hand(sources[name], own, case, "its saved results")
            dataset, outcome = dataset_of(side.saved), results_against(logs, side.saved)
        else:
            dataset, outcome = reread(sources[name], own, case)
        datasets |= {name: dataset} if dataset else {}
        found = found.plus(Verification(*([f"{name}: {line}" for line in lines] for lines in outcome)))
    return datasets if len(datasets) == len(sides) else None, found


def _claims(results: Results, generator: str) -> dict[str, Any]:
    return results.model_dump(mode="json", include=_FIGURES) | {
        "findings": warnings_of(results.findings, generator),
        "sources": [each.model_dump() for each in results.sources],
        **(results.model_dump(include={"subtitle", "notices"}) if generator == GENERATOR else {}),
    }
