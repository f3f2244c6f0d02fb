"""The report on an evaluation."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from rcpscan.document import numbers as n
from rcpscan.document.blocks import Block, Cell, Document, Heading, Paragraph, Row, Table, bullets, notes
from rcpscan.document.charts import Axis, Chart, Trace
from rcpscan.grouping import gathered
from rcpscan.recs.model import Comparison, Metrics, RecsResults, Result
from rcpscan.reports.findings import findings_blocks
from rcpscan.text import counted, listed

_FOOTER = "Offline evaluation. It does not measure how users would respond."
_MOST_CHARTED = 21
_PROTOCOLS = {
    "time": (
        "Every method sees only events before the cut; one exactly at the cut is in the future. Cuts in "
        "percent divide the time range, not the rows. The cuts share users, so they are never pooled."
    ),
    "last": (
        "Each user's last event is held out; of events tied for last, the first in the file. No method "
        "sees that user's later events, but it does see other users', which time cuts rule out."
    ),
    "random": (
        "One random event of each user is held out, so methods train on what users did afterwards. This is "
        "a leaking control: none of its figures shows quality."
    ),
}


def recs_document(results: RecsResults, *, detailed: bool = True) -> Document:
    honest, leaking = ([row for row in results.results if row.leaking is flag] for flag in (False, True))
    blocks: list[Block] = [Paragraph(_lead(results), "lead")]
    if honest:
        blocks += [
            Heading("Methods that saw only the past"),
            _quality(honest, results.k, "Quality"),
            *_spreads(honest),
        ]
        blocks += _chart(honest, results.k) if detailed else []
    if leaking:
        blocks += [
            Heading("Leaking controls"),
            Paragraph(
                "These saw what was not yet known. They show how far a leak inflates a figure, and win "
                "nothing."
            ),
            _quality(leaking, results.k, "Leaking controls"),
        ]
    if results.comparisons:
        blocks += [Heading("Differences on the same users"), _paired(results.comparisons, results.k)]
    if results.segments:
        rows: list[Row] = [
            {**_identity(row), "Segment": row.segment, **_figures(row, results.k)}
            for row in results.segments
            if not row.seed
        ]
        blocks += [
            Heading("Segments"),
            Table("Segments", "Quality by the flag of a user's targets, or by kind of item.", rows),
        ]
    blocks += [Heading("Who and what was counted"), _population(results), *bullets(*_remarks(results))]
    if detailed:
        hashes: list[Row] = [{"File": file.path, "SHA-256": file.sha256} for file in results.files]
        blocks += [*findings_blocks(results.findings), Table("Inputs", "The inputs.", hashes)]
    blocks += notes(_method(results))
    subtitle = (
        f"{results.source}: {counted(results.events, 'event')}, {counted(results.users, 'user')}, "
        f"{counted(results.items, 'item')}."
    )
    datasets = {
        name: getattr(results, name) for name in ("results", "comparisons", "segments", "splits", "findings")
    }
    return Document(
        "Offline evaluation of recommenders", subtitle, _FOOTER, blocks, results.synthetic, datasets
    )


def _lead(results: RecsResults) -> str:
    sentences = []
    for facts in results.splits[:5]:
        own = (row for row in results.results if row.split == facts.split and not row.leaking)
        rates = gathered((row.method, row.hit_rate) for row in own if row.hit_rate is not None)
        if not rates:
            continue
        top = max(map(fmean, rates.values()))
        best = [method for method in rates if fmean(rates[method]) == top]
        where = f"At the cut {facts.split}" if facts.cut else "With the last event held out"
        verb = "has a" if len(rates) == 1 else "has the highest" if len(best) == 1 else "tie for the highest"
        pairs = [each for each in results.comparisons if each.split == facts.split and [each.method] == best]
        is_clear = all(each.low is not None and each.low > 0 for each in pairs)
        against = f", {'clearly' if is_clear else 'not clearly'} above {pairs[0].baseline}" if pairs else ""
        mean = " on average over its seeds" if len(rates[best[0]]) > 1 else ""
        sentences.append(
            f"{where}, {listed(best)} {verb} Hit@{results.k}{' of' if len(rates) == 1 else ','} "
            f"{top:.2%}{mean}{against}."
        )
    return (
        " ".join(sentences)
        or "No method here both saw only the past and had a reachable target, so none is ranked."
    )


def _name(row: Metrics | Comparison) -> str:
    return (
        row.method
        + ("" if row.seed is None else f", seed {row.seed}")
        + (" (leaking)" if row.leaking else "")
    )


def _identity(row: Metrics | Comparison) -> Row:
    return {"Split": row.split, "Method": _name(row)}


def _figures(row: Metrics, k: int) -> Row:
    return {
        "Users": n.fixed(row.users),
        "Hits": n.fixed(row.hits),
        f"Hit@{k}": n.percent(row.hit_rate, 2),
        "95% interval": n.interval(n.percent(row.hit_low), n.percent(row.hit_high)),
        f"Recall@{k}": n.fixed(row.recall, 4),
        f"NDCG@{k}": n.fixed(row.ndcg, 4),
    }


def _quality(results: Sequence[Result], k: int, name: str) -> Table:
    rows: list[Row] = [
        {
            **_identity(row),
            **_figures(row, k),
            "Coverage": n.fixed(row.coverage, 4),
            "Hits without duplicates": n.fixed(row.hits_without_duplicates),
            "List": ", ".join(row.items) if row.items and k <= 3 else None,
        }
        for row in results
    ]
    return Table(name, f"{name}: means over users, with Wilson intervals.", rows)


def _spreads(results: Sequence[Result]) -> list[Block]:
    hits = gathered(((row.method, row.split), row.hits) for row in results if row.seed is not None)
    return notes(
        *(
            f"Over {counted(len(each), 'seed')}, {method} ({split}) has {min(each):,} to {max(each):,} "
            f"hits, {fmean(each):,.1f} on average."
            for (method, split), each in hits.items()
        )
    )


def _paired(comparisons: Sequence[Comparison], k: int) -> Table:
    def points(share: float | None) -> Cell:
        return n.fixed(None if share is None else share * 100, 2)

    rows: list[Row] = [
        {
            **_identity(row),
            "Against": row.baseline,
            "Difference": points(row.difference),
            "95% interval": n.interval(points(row.low), points(row.high)),
            "Users gained": n.fixed(row.gained),
            "Users lost": n.fixed(row.lost),
        }
        for row in sorted(comparisons, key=lambda row: row.leaking)
    ]
    return Table("Differences", f"Paired differences in Hit@{k}, in percentage points.", rows)


def _population(results: RecsResults) -> Table:
    rows: list[Row] = [
        {
            "Split": facts.split,
            "Cut": facts.cut if facts.cut != facts.split else None,
            "Users": n.fixed(facts.users),
            "Targets": n.fixed(facts.target_pairs),
            "Candidates": n.fixed(facts.candidates),
            "Reachable targets": n.percent(facts.reachability),
            "Users left out": "; ".join(f"{count:,}: {reason}" for reason, count in facts.left_out.items())
            or "none",
        }
        for facts in results.splits
    ]
    return Table(
        "Population",
        "Users and targets of each split. No method can find a target that is not reachable.",
        rows,
    )


def _remarks(results: RecsResults) -> Iterator[str]:
    again = (
        "; they are kept, and a second pass without them gives the hits shown"
        if results.duplicate_rows
        else ""
    )
    yield f"The file has {counted(results.duplicate_rows, 'exact duplicate row')}{again}."
    for facts in results.splits:
        if facts.tied_users:
            yield (
                f"For {counted(facts.tied_users, 'user')}, several events tie for last. Another tie rule "
                "would give other hits."
            )
        if facts.leaked_users is not None:
            yield f"For {facts.leaked_users:,} of {facts.users:,} users, later events leaked into training."
        for reason, count in facts.unavailable.items():
            yield (
                f"At {facts.split}, {reason}: {counted(count, 'item')}, such as "
                f"{listed(facts.unavailable_examples[reason])}."
            )


def _method(results: RecsResults) -> str:
    parts = [_PROTOCOLS[results.protocol]]
    if results.protocol == "time":
        parts.append(
            "Targets are a user's items "
            + ("at their first time after the cut." if results.targets == "next" else "after the cut.")
        )
        parts.append(
            "Candidates are the catalogue's items available at the cut, and the metrics count reachable "
            "targets only."
            if results.has_catalogue
            else "Candidates are the items seen before the cut; a target outside them counts as a miss."
        )
    seen = "are not recommended" if results.excludes_seen else "may be recommended"
    rest = f"Items that a user already has {seen}. No negatives are sampled, and ties go to the smaller id."
    return " ".join([*parts, rest])


def _chart(results: Sequence[Result], k: int) -> list[Block]:
    rows = [row for row in results if row.hit_rate is not None][:_MOST_CHARTED]
    methods = list(dict.fromkeys(row.method for row in rows))
    traces = [
        Trace(
            "points",
            [100 * (row.hit_rate or 0)],
            [place],
            methods.index(row.method),
            x_intervals=[(100 * (row.hit_low or 0), 100 * (row.hit_high or 0))],
        )
        for place, row in enumerate(rows)
    ]
    caption = f"Hit@{k} of the methods that saw only the past, with 95% Wilson intervals."
    names = [f"{row.split}: {_name(row)}" for row in rows]
    axis = Axis(f"Users with a hit in the top {k}, %", from_zero=True)
    return (
        [
            Chart(
                "hit-rates",
                caption,
                f"Interval chart for {listed(methods)}.",
                axis,
                Axis(""),
                traces,
                rows=names,
            )
        ]
        if rows
        else []
    )
