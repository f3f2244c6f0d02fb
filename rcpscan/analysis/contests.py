"""Everything that follows from the measurements and what is asked of them."""

from collections.abc import Iterator, Mapping, Sequence
from copy import replace
from typing import Any

from rcpscan.analysis.counts import count_findings
from rcpscan.analysis.labels import labels_of
from rcpscan.analysis.market import choose, within
from rcpscan.analysis.ranks import places
from rcpscan.analysis.repeats import shared_runs
from rcpscan.analysis.scaling import lineups, ratios, series_of
from rcpscan.analysis.scenarios import bands, picks_among, scenarios, with_initialisation
from rcpscan.analysis.sizes import among_peers, sizes_of
from rcpscan.analysis.systems import options_of, price_findings
from rcpscan.grouping import grouped
from rcpscan.records.base import Finding
from rcpscan.records.choices import Decision, Option, Place, Ratios
from rcpscan.records.dataset import Dataset
from rcpscan.records.groups import Group
from rcpscan.records.settings import Settings
from rcpscan.records.timing import TimedBy
from rcpscan.rules.book import EVERY_ROUND
from rcpscan.store.projection import measured_columns, results_of
from rcpscan.store.results import GroupRow, Results
from rcpscan.text import listed


def analyse(dataset: Dataset, settings: Settings) -> Results:
    groups = {group.id: group for group in dataset.groups}
    options = options_of(dataset.groups, settings)
    rows, series, decisions = [], [], []
    for timed_by, rivals in _contests(dataset.groups):
        lines = lineups(rivals)
        labels = labels_of(rivals, lines)
        own_series = [series_of(line, options) for line in lines if len(line) > 1]
        steps = {group.id: ratios(options[line[0].id], options[group.id]) for line in lines for group in line}
        placed = places([options[group.id] for group in rivals]) if timed_by == "score" else {}
        own = [options[key] for key in dict.fromkeys([*placed, *(group.id for group in rivals)])]
        decision = _decision(own, groups, settings, timed_by)
        if timed_by == "score":
            decisions.append(replace(decision, sizes=sizes_of(rivals, options)))
            placed = {key: among_peers(place, groups[key], rivals) for key, place in placed.items()}
        else:
            decisions.append(replace(decision, scenarios=list(scenarios(own, groups, own_series, settings))))
        for key in decision.groups:
            among_rivals = vars(steps.get(key, Ratios())) | vars(placed.get(key, Place()))
            among_rivals |= {"label": labels[key], "recommended": key == decision.recommended}
            rows.append(_row(groups[key], options[key], settings, among_rivals))
        series += own_series
    findings = [
        *count_findings(dataset),
        *price_findings(dataset.groups, list(options.values()), settings),
        *_withheld(dataset.groups),
        *(shared_runs(dataset.groups, _side) if len(set(map(_side, dataset.groups))) > 1 else []),
        *later_rounds_finding(dataset),
    ]
    return results_of(dataset, rows, findings, settings=settings, series=series, decisions=decisions)


def _decision(
    options: Sequence[Option], groups: Mapping[str, Group], settings: Settings, timed_by: TimedBy
) -> Decision:
    unlimited = choose(options, replace(settings, deadline_minutes=None))
    eligible = [option for option in options if not option.barred_because]
    return Decision(
        **vars(picks_among(options, settings)),
        groups=[option.key for option in options],
        timed_by=timed_by,
        basis=unlimited.basis,
        fastest=min(eligible, key=lambda option: option.timing.minutes or 0).key if eligible else None,
        bands=bands(unlimited.options),
        scenarios=[],
        with_initialisation=with_initialisation(eligible, groups, settings),
    )


def _row(group: Group, option: Option, settings: Settings, among_rivals: Mapping[str, Any]) -> GroupRow:
    timing, statistics = option.timing, group.statistics
    gpus, sample, samples = option.gpus or 0, timing.sample, statistics.samples_mean
    low, high = sample.interval() if sample and gpus else (None, None)
    steady = statistics.phases.steady_minutes * 60 * gpus if statistics.phases and sample else None
    minute = option.price * option.paid_gpus / 60 if option.price and option.paid_gpus else None
    met = [within(minutes, settings) for minutes in timing.times]
    return GroupRow(
        **measured_columns(group),
        **among_rivals,
        chip=group.chip,
        hardware=option.hardware,
        minutes=timing.minutes,
        withheld_because=timing.withheld_because,
        reasons=list(group.reasons),
        barred_because=option.barred_because,
        no_interval_because="a single run has no spread" if sample and sample.size == 1 else None,
        minutes_p90=timing.bound,
        gpu_minutes_mean=option.gpu_minutes,
        gpu_minutes_low=low and low * gpus,
        gpu_minutes_high=high and high * gpus,
        samples_per_gpu_second=samples / steady if samples and steady else None,
        offer=option.offer,
        price=option.price,
        billed_gpu_hours=option.billed_gpu_hours,
        cost_mean=option.cost,
        init_cost=minute and statistics.init_minutes and minute * statistics.init_minutes,
        met_deadline=met.count(True) if met and None not in met else None,
        fits_deadline=within(timing.bound, settings),
    )


def _contests(groups: Sequence[Group]) -> list[tuple[TimedBy, list[Group]]]:
    """The groups that may be set against each other: scores within a round, mean times within a span."""
    rivals = sorted(grouped(groups, _contest_of).items())
    return [(timed_by, sorted(members, key=_by_size)) for (_, timed_by), members in rivals]


def _contest_of(group: Group) -> tuple[tuple[str, ...], TimedBy]:
    rules, setup = group.rules, group.setup
    if group.timed_by == "score":
        return (rules.model, str(rules.round), setup.division or "closed"), "score"
    return (rules.name, rules.span, f"{setup.target} {setup.division == 'open'}"), "mean time"


def _side(group: Group) -> str:
    """Rounds carry results over from each other, which is no news."""
    return "" if group.published and group.kind == "submission" else group.source


def later_rounds_finding(dataset: Dataset) -> Iterator[Finding]:
    book = dataset.groups[0].rules.book
    present = {group.rules.round for group in dataset.groups if group.kind == "submission"}
    newest = max(each.round for each in book.catalogued if each.suite == "Training")
    absent = [f"v{name}" for name in book.rounds["Training"] if name > newest and name not in present]
    built_in = {source.origin.name for source in dataset.sources if source.origin.catalogued}
    if absent and len(built_in) == len(book.catalogued):
        message = (
            f"Newer results exist and are not built in: {listed(absent)}. Name them as sources to download "
            f"them: `{EVERY_ROUND} {absent[-1]}`."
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
