"""The acceptance sheet: one page to sign."""

from collections.abc import Sequence

from rcpscan.document import numbers as n
from rcpscan.document.blocks import Block, Document, Heading, Paragraph, Row, Table, bullets, notes, paragraph
from rcpscan.grouping import gathered
from rcpscan.records.acceptance import AcceptResults, BenchmarkVerdict
from rcpscan.records.base import Record
from rcpscan.records.dataset import Origin
from rcpscan.reports.findings import findings_blocks
from rcpscan.store.notices import FOOTER, source_of
from rcpscan.text import counted, listed

# What one page has room for. The rest goes to the appendix, which the paged formats leave out.
_MOST_RUNS = 12
_MOST_POINTS = 4
_LONGEST_POINT = 210
_LONGEST_NAME = 32
_SHORT_HASH = 16
_RULE = (
    "The score is the mean time from run_start to run_stop without the fastest and slowest runs, times the "
    "factor of the convergence (RCP) test. Logs cannot show which machine wrote them, or that they are "
    "unedited and none was withheld: witness the runs."
)


def accept_summary(results: AcceptResults) -> Document:
    return _document(
        results, [_lead(results), _verdicts(results), *bullets(*_reasons(results)), *notes(*results.notices)]
    )


def accept_document(results: AcceptResults) -> Document:
    points = [*_reasons(results), *_cautions(results)]
    shown = [_cut(point, _LONGEST_POINT) for point in points[:_MOST_POINTS]]
    is_cut = shown != points
    has_room = len(results.runs) + len(results.benchmarks) - 1 + max(len(shown) - 2, 0) <= _MOST_RUNS
    blocks: list[Block] = [
        _lead(results),
        _verdicts(results),
        *bullets(*shown, "accept.json and the web page give every point in full." if is_cut else None),
        *paragraph(*map(_system, results.benchmarks if len(results.benchmarks) < 3 else [])),
        *([_runs(results, whole=False)] if has_room and results.runs else []),
        *notes(*_hashes(results), _RULE),
        *_signature("buyer"),
        *_signature("vendor"),
        *notes(*results.notices),
    ]
    appendix: list[Block] = [
        *bullets(*(points if is_cut else [])),
        *paragraph(*map(_system, results.benchmarks if len(results.benchmarks) >= 3 else [])),
        *([_runs(results, whole=True)] if results.runs else []),
        *findings_blocks(results.findings),
    ]
    return _document(results, blocks, appendix)


def _document(results: AcceptResults, blocks: list[Block], appendix: Sequence[Block] = ()) -> Document:
    data: dict[str, Sequence[Record]] = {
        "benchmarks": results.benchmarks,
        "runs": results.runs,
        "findings": results.findings,
    }
    bid = f"Bid: {_sources(results.bid)}." if results.bid else "No bid's logs were compared (--bid)."
    return Document(
        results.terms.title or "Acceptance of a delivery",
        f"Delivery: {_sources(results.delivery)}. {bid}",
        FOOTER,
        blocks,
        any(origin.synthetic for origin in results.delivery),
        data,
        list(appendix),
        notices=results.notices,
    )


def _sources(origins: Sequence[Origin]) -> str:
    return listed(map(source_of, origins), 2)


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 3]}..."


def _lead(results: AcceptResults) -> Paragraph:
    verdict, share = results.verdict, results.terms.tolerance
    allowed = f"a tolerance of {share * 100:g}%" if share else "no tolerance"
    (first, *others) = results.benchmarks
    if others:
        kept = sum(each.verdict == "accepted" for each in results.benchmarks)
        text = f"{kept} of {len(results.benchmarks)} promises are shown to be kept, with {allowed}."
    elif verdict == "incomplete":
        text = f"these logs do not show whether {first.benchmark} trains in {_time(first.limit_minutes)}."
    elif first.score_minutes:
        scores = f"{first.benchmark} scores {first.score_minutes:,.3f} minutes"
        text = (
            f"{scores}, in runs that fail the convergence test."
            if first.rcp_verdict == "fail"
            else f"{scores}, against a promise of {_time(first.promised_minutes)} with {allowed}."
        )
    else:
        text = f"{first.benchmark} has no valid score."
    return Paragraph(f"{verdict.capitalize()}: {text}", "lead")


def _time(minutes: float) -> str:
    return f"{round(minutes, 3):,.10g} minutes"


def _verdicts(results: AcceptResults) -> Table:
    rows: list[Row] = [
        {
            "Benchmark": each.benchmark,
            "Promised": n.fixed(each.promised_minutes, 3),
            "Limit": n.fixed(each.limit_minutes, 3),
            "Score": n.fixed(each.score_minutes, 3),
            "Runs": n.fixed(each.runs),
            "Required": n.fixed(each.runs_required),
            "RCP": each.rcp_verdict and f"{each.rcp_verdict}{f' (v{each.round})' if each.round else ''}",
            "RCP factor": n.fixed(each.score_minutes and each.scaling_factor, 4),
            "Verdict": each.verdict,
        }
        for each in results.benchmarks
    ]
    return Table("Verdicts", "Minutes to train (unverified).", rows)


def _reasons(results: AcceptResults) -> list[str]:
    """One that holds for several benchmarks is given once."""
    owners = gathered(
        (reason.message, each.benchmark) for each in results.benchmarks for reason in each.reasons
    )
    return [
        message if len(names) == len(results.benchmarks) else f"{listed(names, 3)}: {message}"
        for message, names in owners.items()
    ]


def _cautions(results: AcceptResults) -> list[str]:
    """What does not change the verdict, and a signer should still know."""
    said = {each.message: None for each in results.findings if each.code.endswith("-the-bid")}
    others = [each for each in results.findings if each.severity != "info" and each.message not in said]
    filters = [f"--{name} {','.join(values)}" for name, values in results.terms.filters.items()]
    return [
        *said,
        *([f"Only the runs that match {listed(filters)} were judged."] if filters else []),
        *([f"{counted(len(others), 'warning')} on the logs: see tables/findings.csv."] if others else []),
    ]


def _system(verdict: BenchmarkVerdict) -> str | None:
    if not verdict.target:
        return None
    gpus = f"{verdict.gpus:,} × {_cut(verdict.chip or 'GPU', _LONGEST_NAME)}" if verdict.gpus else None
    facts = [
        verdict.system and f"on {_cut(verdict.system, _LONGEST_NAME)}",
        gpus or "GPU count not logged",
        verdict.batch_size and f"batch size {verdict.batch_size}",
    ]
    rules = f"; round v{verdict.round} ({verdict.round_origin})" if verdict.round else ""
    return f"{verdict.benchmark} to {verdict.target}, {', '.join(map(str, filter(None, facts)))}{rules}."


def _runs(results: AcceptResults, *, whole: bool) -> Table:
    rows: list[Row] = [
        {
            "Benchmark": run.benchmark if len(results.benchmarks) > 1 else None,
            "Log": (run.path if whole else _cut(run.path.rpartition("/")[2], _LONGEST_NAME))
            + (f" (attempt {run.attempt})" if run.attempt > 1 else ""),
            "Seed": None if run.seed is None else _cut(str(run.seed), 20),
            "Minutes": n.fixed(run.minutes, 3),
            "In the score": run.use if whole else _cut(run.use, _LONGEST_NAME),
            "SHA-256": run.sha256 if whole else run.sha256[:_SHORT_HASH],
        }
        for run in results.runs
    ]
    if whole:
        return Table("Hashes", "Every run, with the hash of its log.", rows)
    return Table("Runs", "The runs, with the start of each log's hash.", rows)


def _hashes(results: AcceptResults) -> list[str]:
    rounds = [name for name in results.compared_with if name.startswith("v")] or ["no round"]
    bid = f" Of the bid's: {results.bid_sha256}." if results.bid_sha256 else ""
    return [
        f"SHA-256 over the hashes of the delivery's {counted(results.delivery_files, 'file')}: "
        f"{results.delivery_sha256}.{bid} tables/runs.csv lists every run, and “rcpscan verify” recomputes "
        f"this sheet. The runs were compared with those published from {rounds[0]} to {rounds[-1]}."
    ]


def _signature(party: str) -> list[Block]:
    line = f"Name {'_' * 26} Date {'_' * 14} Signature {'_' * 32}"
    return [Heading(f"For the {party}", 2), Paragraph(line)]
