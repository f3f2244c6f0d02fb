"""The sentence for each of the judge's reasons."""

from collections.abc import Iterable
from copy import replace

from rcpscan.records.standings import Fault, Reason
from rcpscan.text import listed

_SENTENCES = {
    Fault.SAVED_RESULTS: "Saved results can be edited. Name the logs themselves.",
    Fault.NOT_READ: "No run could be read from {names}, which may hold some. Unpack it, or ask what it is.",
    Fault.FILTERED: "A study file chooses among the logs. Name the logs themselves.",
    Fault.UNKNOWN_BENCHMARK: "No known benchmark in {names}. Say which it is with --benchmark.",
    Fault.OTHER_BENCHMARK: "The bid has no run of {names}. Name the benchmark: --promised NAME=TIME.",
    Fault.NO_RUNS: "The logs have no run of this benchmark.",
    Fault.NOT_NEW: "{found:,.0f} of {allowed:,.0f} runs came from {detail}, and prove no delivery. "
    "Ask for runs on the delivered system.",
    Fault.RUNS_WITHHELD: "The logs' numbers skip {names}, as if runs were left out. Ask for every run.",
    Fault.OTHER_TARGET: "Judged at {names}, where the rules say {detail}. Name the logs themselves.",
    Fault.OPEN_DIVISION: "Open division runs may change the model. Ask for closed ones.",
    Fault.UNREADABLE: "Cannot read {names}: {detail}. Ask for it again.",
    Fault.BENCHMARK_IN_DOUBT: "In {names}, {detail}.",
    Fault.MIXED: "The runs differ in {names}, and a score needs one configuration.",
    Fault.REPEATED_SEED: "{found:,.0f} runs share the seed {names}. The rules want a fresh one for each.",
    Fault.OFF_THE_CLOCK: "In {names}, the clock stops before the evaluation that met the target.",
    Fault.TOO_FEW_RUNS: "Only {found:,.0f} of {allowed:,.0f} runs; copies and unfinished runs do not count.",
    Fault.UNFINISHED: "No run_stop in {names}, so the score is provisional.",
    Fault.RUNS_FAILED: "No score: {found:,.0f} runs failed, and the rules forgive {allowed:,.0f}. "
    "The first, {path}: {detail}.",
    Fault.RCP: "The convergence (RCP) table has no point that could pass this batch size.",
    Fault.RCP_UNTESTED: "The convergence (RCP) test cannot be made: {detail}.",
    Fault.ROUND_IN_DOUBT: "The verdict differs between the RCP tables of {names}. Name one with --round.",
    Fault.NO_SCORE: "The runs give no score.",
    Fault.TOO_SLOW: "The score of {found:,.3f} minutes is over the limit of {allowed:,.3f}.",
}


def worded(reasons: Iterable[Reason]) -> list[Reason]:
    return [replace(reason, message=_sentence(reason)) for reason in reasons]


def _sentence(reason: Reason) -> str:
    if reason.code == Fault.RCP and reason.verdict == "rejected":
        why = "the runs converge faster than the reference allows" if reason.allowed else reason.detail
        return f"The convergence (RCP) test fails: {why}."
    names = listed(reason.names, 20 if reason.code == Fault.ROUND_IN_DOUBT else 2)
    if reason.code == Fault.MIXED and reason.found:
        return f"The runs are of {reason.found:,.0f} configurations ({names}). Ask for one."
    return _SENTENCES[reason.code].format_map(vars(reason) | {"names": names})
