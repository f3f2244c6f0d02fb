"""Every promise against the delivery."""

from collections.abc import Iterator, Sequence
from copy import replace
from typing import NamedTuple

from rcpscan.analysis.judge.handed_in import Package, Standing, distinct, standing_of
from rcpscan.errors import InputError
from rcpscan.records.acceptance import BenchmarkVerdict, DeliveredRun, Promise, Terms
from rcpscan.records.base import Finding
from rcpscan.records.groups import Group
from rcpscan.records.runs import Run
from rcpscan.records.standings import Fault, Reason, acted_on, decisive, ruling_on
from rcpscan.rules.book import Rulebook
from rcpscan.stats.intervals import olympic
from rcpscan.text import listed


class Acceptance(NamedTuple):
    benchmarks: list[BenchmarkVerdict]
    runs: list[DeliveredRun]
    findings: list[Finding]


def acceptance_of(delivery: Package, bid: Sequence[Group], terms: Terms, book: Rulebook) -> Acceptance:
    outcome, promised = Acceptance([], [], []), set()
    for promise in terms.promises:
        name = promise.benchmark or _only_benchmark(delivery.dataset.groups)
        limit = min(promise.minutes * (1 + terms.tolerance), 1e17)
        standing, groups = standing_of(delivery, name, limit), delivery.groups_of(name)
        offered = [group for group in bid if group.rules.is_named(name)]
        if bid and not offered and not promise.benchmark:
            standing.reasons.append(Reason(code=Fault.OTHER_BENCHMARK, names=[name]))
        runs = [run for group in groups for run in group.runs]
        new = [run for run in distinct(runs) if not (run.unreadable or delivery.origin_of(run))]
        verdict = replace(
            _verdict(standing, book.rules_for(name).name, promise, limit),
            runs=sum(bool(run.status) or groups[0].kind == "submission" for run in new),
            runs_required=groups[0].rules.runs_required if groups else None,
        )
        rows = list(_rows(verdict.benchmark, runs, standing.group, delivery))
        promised |= {group.id for group in groups}
        outcome.benchmarks.append(verdict)
        outcome.runs.extend(rows)
        outcome.findings.extend([*_unlike_the_bid(verdict, offered), *_seeds_of_the_bid(rows, offered)])
    for group in delivery.dataset.groups:
        message = f"Nothing is promised of {group.rules.name}, so its runs are not judged."
        own = group.findings if group.id in promised else [Finding(code="not-promised", message=message)]
        outcome.findings.extend(replace(each, group=group.id) for each in own)
    outcome.findings.extend(finding for part in delivery.dataset.sources for finding in part.findings)
    return outcome


def _only_benchmark(groups: Sequence[Group]) -> str:
    judged = [group for group in groups if group.rules.targets] or groups[:1]
    names = sorted({group.rules.model: group.rules.name for group in judged}.values())
    if len(names) > 1:
        raise InputError(
            f"--promised: the delivery has {listed(names)}. Name each promise, like --promised "
            f"{names[0]}=9.5m."
        )
    return names[0]


def _verdict(standing: Standing, benchmark: str, promise: Promise, limit: float) -> BenchmarkVerdict:
    reasons = decisive(acted_on("accept", standing.reasons))
    verdict = BenchmarkVerdict(
        benchmark=benchmark,
        verdict=ruling_on(reasons),
        promised_minutes=promise.minutes,
        limit_minutes=limit,
        reasons=reasons,
    )
    if (group := standing.group) is None:
        return verdict
    return replace(
        verdict,
        score_minutes=group.score.score_minutes,
        score_raw_minutes=group.score.score_raw_minutes,
        scaling_factor=group.score.scaling_factor,
        rcp_verdict=group.convergence.rcp_verdict,
        round=group.rules.round,
        round_origin=group.setup.round_origin,
        target=group.rules.target_text,
        system=group.system.system_name or group.system.system or group.setup.platform,
        chip=group.chip,
        gpus=group.system.gpus,
        batch_size=group.setup.batch_size,
    )


def _rows(
    benchmark: str, runs: Sequence[Run], scored: Group | None, delivery: Package
) -> Iterator[DeliveredRun]:
    uses = _uses(scored) if scored else {}
    for run in runs:
        use = uses.get((run.path, run.attempt), "a copy") if scored else "not scored"
        yield DeliveredRun(
            benchmark=benchmark,
            path=run.path,
            attempt=run.attempt,
            seed=run.seed,
            minutes=run.minutes_to_stop,
            use=f"from {origin}" if (origin := delivery.origin_of(run)) else use,
            sha256=run.sha256,
        )


def _uses(group: Group) -> dict[tuple[str, int], str]:
    times = [(minutes, index) for index, run in enumerate(group.runs) if (minutes := run.scored_minutes[0])]
    kept = olympic(times, group.rules.runs_dropped, len(group.runs) - len(times))
    uses = {index: "dropped" if kept else "not scored" for _, index in times}
    uses |= {index: "averaged" for _, index in kept}
    return {
        (run.path, run.attempt): uses.get(index, f"failed: {run.slowest_because}")
        for index, run in enumerate(group.runs)
    }


def _unlike_the_bid(verdict: BenchmarkVerdict, offered: Sequence[Group]) -> Iterator[Finding]:
    for what, delivered, bids in (
        ("GPU count", verdict.gpus, {group.system.gpus for group in offered}),
        ("chip", verdict.chip, {group.chip for group in offered}),
    ):
        if delivered and bids and not bids & {None, delivered}:
            message = (
                f"The {what} of {verdict.benchmark} is {delivered}, and in the bid "
                f"{listed(sorted(map(str, bids)), 3)}."
            )
            yield Finding(code="unlike-the-bid", message=message, stage="asked")


def _seeds_of_the_bid(runs: Sequence[DeliveredRun], offered: Sequence[Group]) -> Iterator[Finding]:
    seeds = {run.seed for group in offered for run in group.runs} - {None}
    if count := sum(run.seed in seeds and run.use in ("averaged", "dropped") for run in runs):
        message = (
            f"{count} of {len(runs)} runs have a seed of the bid's, as its logs with edited times would."
        )
        yield Finding(code="seeds-of-the-bid", message=message, stage="asked")
