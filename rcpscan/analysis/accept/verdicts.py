"""One benchmark's runs against its promise, scored afresh by MLPerf's rules."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rcpscan.analysis.accept import evidence
from rcpscan.analysis.accept.evidence import Known, incomplete
from rcpscan.analysis.rcp import judged
from rcpscan.analysis.score import scored
from rcpscan.records.acceptance import BenchmarkVerdict, Decision, DeliveredRun, Reason
from rcpscan.records.groups import Group
from rcpscan.records.runs import Run
from rcpscan.rules.rcp_tables import official_lists
from rcpscan.stats.intervals import olympic
from rcpscan.text import counted, listed

STRICTEST = "the strictest that fits, as none is named"


def verdict_on(
    blank: BenchmarkVerdict, groups: Sequence[Group], known: Known, doubts: Sequence[Reason]
) -> tuple[BenchmarkVerdict, list[DeliveredRun]]:
    """`blank` holds the promise, and `doubts` what is wrong with the delivery as a whole."""
    runs = [run for group in groups for run in group.runs]
    reasons = [*evidence.seen_before(runs, known), *doubts]
    own = evidence.distinct(runs)
    # A submission is handed in as it stands. Elsewhere a run without a run_stop may still be going.
    is_final = all(group.kind == "submission" for group in groups)
    new = (run for run in own if not (run.unreadable or evidence.origin_of(run, known)))
    ended = sum(is_final or bool(run.status) for run in new)
    old = {_key(run): f"from {origin}" for run in runs if (origin := evidence.origin_of(run, known))}
    if len(groups) != 1:
        reasons.append(_not_one(groups))
        blank = blank.but(runs=ended, runs_required=groups[0].rules.runs_required if groups else None)
        return blank.but(reasons=reasons), [
            _row(blank, run, old.get(_key(run), "not scored")) for run in runs
        ]
    by_round = _in_each_round(_as_handed_in(groups[0], own))
    group = max(reversed(by_round), key=lambda each: each.score.score_minutes or 0)
    is_in_doubt = len({_outcome(each, blank.limit_minutes) for each in by_round}) > 1
    reasons += [*evidence.of_the_runs(group), *evidence.gaps_in(_paths(groups[0]))]
    if not any(reason.code == "not-new" for reason in reasons):
        reasons += _too_few(group, ended, len(runs) - len(own))
    # Logs that are no evidence neither keep a promise nor break it.
    if not reasons:
        reasons += [_round_in_doubt(by_round)] if is_in_doubt else _shortfalls(group, blank.limit_minutes)
    verdicts = {group.convergence.rcp_verdict for group in by_round}
    is_testable = is_final or sum(not run.status for run in own) <= group.rules.runs_dropped
    verdict = blank.but(
        verdict=worst([reason.verdict for reason in reasons]),
        score_minutes=group.score.score_minutes,
        score_raw_minutes=group.score.score_raw_minutes,
        scaling_factor=group.score.scaling_factor,
        runs=ended,
        runs_required=group.rules.runs_required,
        rcp_verdict=verdicts.pop() if len(verdicts) == 1 and is_testable else "untested",
        round=group.rules.round,
        round_origin=group.setup.round_origin,
        target=group.rules.target_text,
        system=group.system.system_name or group.system.system or group.setup.platform,
        chip=group.chip,
        gpus=group.system.gpus,
        batch_size=group.setup.batch_size,
        reasons=reasons,
    )
    uses = _uses(group) | old
    return verdict, [_row(blank, run, uses.get(_key(run), "a copy")) for run in runs]


def worst(verdicts: Sequence[Decision]) -> Decision:
    return "rejected" if "rejected" in verdicts else "incomplete" if "incomplete" in verdicts else "accepted"


def _key(run: Run) -> tuple[str, int, str]:
    return run.path, run.attempt, run.sha256


def _paths(group: Group) -> list[str]:
    copies = (each.path for each in group.findings if each.code == "duplicate-run" and each.path)
    return [*(run.path for run in group.runs), *copies]


def _not_one(groups: Sequence[Group]) -> Reason:
    if not groups:
        return incomplete("no-runs", "The delivery has no run of this benchmark.")
    names = listed((group.id for group in groups), 2)
    return incomplete("mixed", f"The runs are of {len(groups)} configurations ({names}). Ask for one.")


def _as_handed_in(group: Group, runs: Sequence[Run]) -> Group:
    """Every run counts, and once. The factor is the RCP test's, never that of the vendor's scaling.json."""
    entries = tuple(
        run.but(
            # A submission counts files, and one loose log may hold several runs.
            path=str(index),
            copies=(),
            slowest_because=run.slowest_because or (None if run.converged else "it missed the target"),
        )
        for index, run in enumerate(runs)
    )
    score = scored(replace(group, kind="submission", runs=entries), 1.0, "RCP test").score
    named = tuple(entry.but(path=run.path) for entry, run in zip(entries, runs, strict=True))
    return replace(group, kind="submission", runs=named, score=score)


def _in_each_round(group: Group) -> list[Group]:
    if group.rules.round:
        return [judged(group, [])]
    setup = group.setup.but(round_origin=STRICTEST)
    fitting = (group.rules.in_round(name).at_batch_size(setup.batch_size) for name in group.rules.rounds)
    tabled = [rules for rules in fitting if official_lists(rules)]
    return [judged(replace(group, rules=rules, setup=setup), []) for rules in tabled] or [judged(group, [])]


def _outcome(group: Group, limit: float) -> Decision:
    return worst([reason.verdict for reason in _shortfalls(group, limit)])


def _round_in_doubt(by_round: Sequence[Group]) -> Reason:
    first, last = by_round[0].rules.round, by_round[-1].rules.round
    message = f"The verdict differs between the RCP tables of v{first} to v{last}. Add --round {last}, say."
    return incomplete("round-in-doubt", message)


def _too_few(group: Group, ended: int, copies: int) -> Iterator[Reason]:
    required = group.rules.runs_required or 0
    if ended >= required:
        return
    copies += sum(each.code == "duplicate-run" and bool(each.path) for each in group.findings)
    unended = [run for run in group.runs if not (run.status or run.unreadable)]
    yield incomplete(
        "too-few-runs",
        f"{ended} of the {required} required runs."
        + (f" Copies of a run count once ({copies} left out)." if copies else "")
        + (f" No run_stop in {evidence.paths_of(unended)}." if unended else ""),
    )


def _shortfalls(group: Group, limit: float) -> Iterator[Reason]:
    failed = [run for run in group.runs if run.slowest_because]
    if len(failed) > group.rules.runs_dropped:
        message = (
            f"{counted(len(failed), 'run')} failed, and the rules forgive {group.rules.runs_dropped} "
            f"({evidence.paths_of(failed[:1])}: {failed[0].slowest_because})."
        )
        yield Reason(code="runs-failed", verdict="rejected", message=message)
        return
    verdict, test = group.convergence.rcp_verdict, group.convergence.rcp
    if verdict == "fail" and test:
        why = "the runs converge faster than the reference allows" if test.margin else test.reason
        yield Reason(code="rcp", verdict="rejected", message=f"The convergence (RCP) test fails: {why}.")
    elif verdict != "pass":
        why = test.reason if test and verdict != "missing" else "its table has no point for this batch size"
        yield incomplete("rcp", f"The convergence (RCP) test cannot pass these runs: {why}.")
    # The factor never lowers a score, so a raw score over the limit is over it.
    score = group.score.score_minutes or group.score.score_raw_minutes
    if score and score > limit and not math.isclose(score, limit, rel_tol=1e-9):
        excess = score / limit - 1
        share = f"{excess:.1%}" if excess >= 0.001 else "under 0.1%"
        message = f"The score exceeds the limit by {share}."
        yield Reason(code="too-slow", verdict="rejected", message=message)
    elif verdict == "pass" and not group.score.score_minutes:
        yield incomplete("no-score", "The runs give no score.")


def _uses(group: Group) -> dict[tuple[str, int, str], str]:
    times = [(minutes, index) for index, run in enumerate(group.runs) if (minutes := run.scored_minutes[0])]
    kept = olympic(times, group.rules.runs_dropped, len(group.runs) - len(times))
    uses = {index: "dropped" if kept else "not scored" for _, index in times}
    uses |= {index: "averaged" for _, index in kept}
    return {
        _key(run): uses.get(index, f"failed: {run.slowest_because}") for index, run in enumerate(group.runs)
    }


def _row(verdict: BenchmarkVerdict, run: Run, use: str) -> DeliveredRun:
    return DeliveredRun(
        benchmark=verdict.benchmark,
        path=run.path,
        attempt=run.attempt,
        seed=run.seed,
        minutes=run.minutes_to_stop,
        use=use,
        sha256=run.sha256,
    )
