"""Everything that follows from the measurements and what is asked of them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from rcpscan.analysis.choice import decide
from rcpscan.analysis.cost import option_of, price_findings
from rcpscan.analysis.counts import count_findings
from rcpscan.analysis.labels import labels_of
from rcpscan.analysis.ranks import places
from rcpscan.analysis.scaling import lineups, series_of, step_between
from rcpscan.analysis.scenarios import scenarios, with_initialisation
from rcpscan.analysis.shared_runs import shared_runs
from rcpscan.analysis.sizes import among_peers, sizes_of
from rcpscan.records.base import Finding
from rcpscan.records.choices import Analysis, Place, Standing
from rcpscan.records.dataset import Dataset
from rcpscan.records.groups import Group
from rcpscan.records.settings import Settings
from rcpscan.records.timing import TimedBy
from rcpscan.rules.publications import CATALOGUED, EVERY_ROUND, later_rounds
from rcpscan.text import listed


def analyse(dataset: Dataset, settings: Settings) -> Analysis:
    groups = {group.id: group for group in dataset.groups}
    options = {key: option_of(group, settings) for key, group in groups.items()}
    standings, series, decisions = [], [], []
    for timed_by, rivals in _contests(dataset.groups):
        lines = lineups(rivals)
        labels = labels_of(rivals, lines)
        own_series = [series_of(line, options) for line in lines if len(line) > 1]
        steps = {group.id: step_between(line[0], group, options) for line in lines for group in line}
        is_ranked = timed_by == "score"
        placed = places([options[group.id] for group in rivals]) if is_ranked else {}
        order = [*placed, *(group.id for group in rivals if group.id not in placed)]
        decision = decide([options[key] for key in order], settings.deadline_minutes).but(timed_by=timed_by)
        decision = decision.but(
            with_initialisation=with_initialisation(
                [options[key] for key in order], groups, settings.deadline_minutes
            )
        )
        if is_ranked:
            decision = decision.but(sizes=sizes_of(rivals, options))
            placed = {key: among_peers(place, groups[key], rivals) for key, place in placed.items()}
        else:
            cases = scenarios([options[key] for key in order], groups, own_series, settings.deadline_minutes)
            decision = decision.but(scenarios=list(cases))
        standings += [
            Standing(groups[key], labels[key], options[key], steps.get(key), placed.get(key, Place()))
            for key in order
        ]
        series += own_series
        decisions.append(decision)
    findings = [
        *count_findings(dataset),
        *price_findings(dataset.groups, settings),
        *_withheld(dataset.groups),
        *(shared_runs(dataset.groups, _side) if len(set(map(_side, dataset.groups))) > 1 else []),
        *later_rounds_finding(dataset),
    ]
    return Analysis(
        dataset, settings, standings, series, decisions, [each.but(stage="asked") for each in findings]
    )


def _contests(groups: Sequence[Group]) -> list[tuple[TimedBy, list[Group]]]:
    """The groups that may be set against each other: scores within a round, mean times within a span."""
    rivals: dict[tuple[tuple[str, ...], TimedBy], list[Group]] = defaultdict(list)
    for group in groups:
        rules, setup = group.rules, group.setup
        if group.timed_by == "score":
            among = (rules.model, rules.round, setup.division or "closed")
        else:
            among = (rules.name, rules.span, f"{setup.target} {setup.division == 'open'}")
        rivals[tuple(map(str, among)), group.timed_by].append(group)
    return [(timed_by, sorted(members, key=_by_size)) for (_, timed_by), members in sorted(rivals.items())]


def _side(group: Group) -> str:
    """Rounds carry results over from each other, which is no news."""
    return "" if group.published and group.kind == "submission" else group.source


def later_rounds_finding(dataset: Dataset) -> Iterator[Finding]:
    rounds = {f"v{group.rules.round}" for group in dataset.groups if group.published}
    absent = [name for name in later_rounds() if name not in rounds]
    if absent and sum(source.origin.catalogued for source in dataset.sources) == len(CATALOGUED):
        message = (
            f"Newer results exist and are not built in: {listed(absent)}. Name them as sources to download "
            "them: "
            f"`{EVERY_ROUND} {absent[-1]}`."
        )
        yield Finding(code="later-rounds", message=message)


def _by_size(group: Group) -> tuple[str, int, int, str]:
    return group.hardware, group.system.gpus or 0, group.setup.batch_size or 0, group.id


def _withheld(groups: Sequence[Group]) -> Iterator[Finding]:
    for group in groups:
        if (reason := group.timing.withheld_because) and group.timing.minutes:
            message = (
                f"Means are over converged runs only; ratios and a recommendation are withheld: {reason}."
            )
            yield Finding(code="withheld", message=message, group=group.id)
