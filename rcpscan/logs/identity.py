"""Which benchmark a log is of. Its own word counts, unless the user or the log's end says otherwise."""

from typing import NamedTuple

from rcpscan.logs import crossing as crossings
from rcpscan.logs.attempts import Attempt
from rcpscan.logs.rounds import Context, rules_of_log
from rcpscan.logs.runs import UNNAMED_BENCHMARK
from rcpscan.rules.benchmarks import Rules
from rcpscan.text import listed


class Identity(NamedTuple):
    rules: Rules
    note: str | None = None
    doubt: str | None = None
    """Why no time can be given before the user says which benchmark it is."""


def identify(attempt: Attempt, path: str, context: Context) -> Identity:
    book, scope, address = context

    def rules_named(name: str) -> Rules:
        rules = rules_of_log(name, attempt, path, context)
        return rules.at_batch_size(attempt.header.facts.get("global_batch_size"))

    logged = attempt.header.facts.get("submission_benchmark")
    asked = [text.rpartition("=") for text in scope.filters.get("benchmark", [])]
    for was, _, name in asked:
        if was and book.models_named(was) == book.models_named(logged or UNNAMED_BENCHMARK):
            return Identity(rules_named(name))
    stated = [name for _, _, name in asked if book.has(name)]
    folder = [name for name in f"{address}/{path}".split("/")[-2:-1] if book.has(name)]
    if not logged:
        return Identity(rules_named([*folder, *(stated if len(asked) == 1 else []), UNNAMED_BENCHMARK][0]))
    own = rules_named(logged)
    others = _ends_as(attempt, own) if scope.target is None else []
    if others and not any(own.is_named(name) for name in stated):
        for name in (*stated, *folder):
            if book.rules_for(name).name in others:
                note = f"Logs {logged}, but ends at the target of {name}, and is read as that."
                return Identity(rules_named(name), note)
        doubt = (
            f"it logs {logged}, but its run_stop is far past that crossing, at the target of "
            f"{listed(others).replace(' and ', ' or ')}; say which it is with --benchmark"
        )
        return Identity(own, doubt=doubt)
    if folder and not own.is_named(folder[0]):
        return Identity(
            own,
            f"Logs {logged} in a folder named {folder[0]}. If the folder is right, add --benchmark "
            f"{logged}={folder[0]}.",
        )
    return Identity(own)


def _ends_as(attempt: Attempt, own: Rules) -> list[str]:
    """The kindred benchmarks whose first crossing is where this run stopped, if its own was long before."""
    if len(own.targets) != 1 or not attempt.succeeded:
        return []
    values = [moment.value for moment in attempt.timeline if moment.key == "eval_accuracy"]
    if not any(map(own.targets[0].met_by, values[:-1])):
        return []
    evaluations = crossings.evaluations_of(attempt, own, "")
    if not crossings.runs_on(attempt, crossings.first_crossing(evaluations, own)):
        return []
    kindred = (
        row
        for row in own.book.rows
        if row.targets[0].metric == own.targets[0].metric
        and row.model != own.model
        and row.round in own.rounds
    )
    return sorted(
        {row.name for row in kindred if crossings.first_crossing(evaluations, row) is evaluations[-1]}
    )
