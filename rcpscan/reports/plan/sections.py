"""The pages of a plan, and its short form for the terminal."""

from collections.abc import Iterator
from copy import replace

from rcpscan.document.blocks import Block, Document, Heading, Paragraph, bullets, notes, paragraph
from rcpscan.grouping import gathered
from rcpscan.records.offers import Offer
from rcpscan.records.plans import PlanResults
from rcpscan.reports.findings import findings_blocks
from rcpscan.reports.plan import sentences, tables
from rcpscan.reports.plan.sentences import Part, parts_of, time_of
from rcpscan.reports.plan.workbook import live_table
from rcpscan.reports.prices import about_the_lists, offers_table, price_basis
from rcpscan.reports.sizes import Point, sizes_chart
from rcpscan.store.notices import FOOTER
from rcpscan.text import clause, listed

_ON_A_PAGE, _ON_A_SCREEN = 12, 11
_MOST_BIDS = 20
_METHOD = (
    "A chip's time at a count is the median score of its closed, available results in the newest round "
    "that has any, unless an earlier round has as many and is over 5% faster. Scores are recomputed from the "
    "logs; rcpscan is not the compliance checker.",
    "An option fits a deadline if nine runs in ten should; a prediction, if the upper end of its interval "
    "does. Two options are equal if their gap is within what systems of one chip and count differ by.",
)


def plan_summary(plan: PlanResults) -> Document:
    parts = parts_of(plan)
    blocks = list(_year(plan))
    for part in parts if not plan.years else []:
        blocks += [
            *_answer(part),
            *_options(part, _ON_A_SCREEN // len(parts) + 1),
            *tables.bids_table(part, _MOST_BIDS),
        ]
        blocks += [*_unanswered(part), *paragraph(sentences.scaling(part))]
    return _framed(
        plan,
        parts,
        [*blocks, *paragraph(*about_the_lists(plan.settings)), *notes(_rest(parts), *plan.notices)],
    )


def whole_plan(plan: PlanResults) -> Document:
    """For the terminal, which has no appendix."""
    document = plan_document(plan)
    return replace(document, blocks=[*document.blocks, *document.appendix], appendix=[])


def plan_document(plan: PlanResults) -> Document:
    parts = parts_of(plan)
    blocks = list(_year(plan))
    appendix: list[Block] = []
    for part in parts:
        prefix = f"{part.pick.benchmark}-" if parts[1:] else ""
        blocks += [Heading(part.rules.title)] if parts[1:] or plan.years else []
        blocks += [*_answer(part, is_lead=not plan.years), *_options(part, _ON_A_PAGE)]
        blocks += sizes_chart(prefix, list(_points(part)), plan.settings)
        blocks += [
            *paragraph(sentences.scaling(part), sentences.yardstick(part.rules)),
            *tables.bids_table(part, _MOST_BIDS),
            *_unanswered(part),
        ]
        if trend := list(tables.trend_tables(part, plan.trend)):
            blocks += [Heading("What did software and new chips gain?", 1 + bool(prefix)), *trend]
        appendix += [*_options(part, None), *tables.trend_tables(part, plan.trend, every_count=True)]
        has_many_bids = sum(bool(each.offer and each.offer.is_bid) for each in part.options) > _MOST_BIDS
        appendix += tables.bids_table(part) if has_many_bids else []
    if plan.settings.has_prices:
        blocks += [
            Heading("What do the costs rest on?"),
            *paragraph(price_basis(plan.settings), *about_the_lists(plan.settings)),
            *offers_table(offers := _offers(plan, parts), plan.settings, _ON_A_PAGE),
        ]
        appendix += offers_table(offers, plan.settings) if offers[_ON_A_PAGE:] else []
    appendix += [tables.years_table(plan)] if plan.years[_MOST_BIDS:] else []
    if clause := bullets(*sentences.clause(parts)):
        blocks += [Heading("A clause for the tender"), *clause]
    blocks += [
        Heading("Method and sources"),
        *bullets(*_METHOD),
        *findings_blocks(plan.findings, 8),
        *notes(*plan.notices),
    ]
    return _framed(plan, parts, blocks, appendix)


def _offers(plan: PlanResults, parts: list[Part]) -> list[Offer]:
    """Those that price an option, with the chosen ones first."""
    options = plan.options_by_id()
    chosen = [options[key] for year in plan.years[:2] for key in year.options]
    chosen += [options[pick.choice] for pick in plan.picks if pick.choice]
    ordered = (*chosen, *(option for part in parts for option in tables.by_importance(part)))
    return list(dict.fromkeys(option.offer for option in ordered if option.offer))


def _framed(
    plan: PlanResults, parts: list[Part], blocks: list[Block], appendix: list[Block] | None = None
) -> Document:
    return Document(
        plan.settings.title or f"What to get for {listed(part.rules.title for part in parts)}",
        f"Unverified figures derived from {plan.suite}.",
        FOOTER,
        blocks,
        any(origin.synthetic for origin in plan.sources),
        {"options": plan.options, "trend": plan.trend, "years": plan.years, "findings": plan.findings},
        appendix or [],
        [
            live_table(part)
            for part in parts
            if appendix and any(not each.barred_because for each in part.options)
        ],
        plan.notices,
    )


def _year(plan: PlanResults) -> Iterator[Block]:
    if plan.years:
        yield Paragraph(sentences.yearly_answer(plan), "lead")
        yield tables.years_table(plan, _MOST_BIDS)


def _answer(part: Part, *, is_lead: bool = True) -> list[Block]:
    return [
        Paragraph(sentences.answer(part), "lead" if is_lead else "body"),
        *paragraph(*sentences.qualifications(part)),
    ]


def _options(part: Part, most: int | None) -> list[Block]:
    if most and part.pick.basis != "cost" and len(part.options) > most and not part.settings.deadline_minutes:
        return [tables.chips_table(part)]
    return [tables.options_table(part, most)] if part.options else []


def _unanswered(part: Part) -> list[Block]:
    """Each bid that is barred or has no figure has its line; chips that share a reason share one."""
    lost = sorted(part.unanswered, key=lambda each: each.vendor is None)
    by_reason = gathered((clause(each.reason), each.label) for each in lost)
    lines = [f"No figure for {listed(names, 4)}: {reason}." for reason, names in by_reason.items()]
    most = max(3, sum(each.vendor is not None for each in part.unanswered))
    barred = (each for each in part.options if each.barred_because)
    return bullets(
        *(f"{each.label} is barred: {clause(each.barred_because)}." for each in barred),
        *lines[:most],
        f"{len(lines) - most} more sizes have no figure; the JSON has each reason." if lines[most:] else None,
    )


def _rest(parts: list[Part]) -> str:
    return (
        "A benchmark run is a yardstick, not the cost of training that model. --all adds each option and "
        f"the trend{'' if 'size' in parts[0].settings.filters else ', and --size predicts other counts'}."
    )


def _points(part: Part) -> Iterator[Point]:
    for option in tables.by_importance(part):
        systems = f": {listed(option.systems, 4)}" if option.systems else ""
        yield Point(
            option.label.partition(" × ")[2] + (" (barred)" if option.barred_because else ""),
            option.gpus,
            option.minutes,
            option.cost,
            f"{option.label}, {time_of(option)}{systems}",
            None if option.measured else (option.minutes_low, option.minutes_high),
            option.recommended and not part.settings.workload,
        )
