"""The tables of a plan."""

from collections import Counter
from collections.abc import Iterator, Sequence

from rcpscan.document import numbers as n
from rcpscan.document.blocks import Row, Table
from rcpscan.grouping import grouped
from rcpscan.records.plans import PlanOption, PlanResults, TrendPoint
from rcpscan.reports.plan.sentences import Part
from rcpscan.reports.plan.workbook import cost_formula, outlay_formula, price_formula, shared_formula
from rcpscan.text import joined, listed

_USUAL_COUNTS = 6
_OTHERS = "others' results"
_JUDGED_ON = {"published": _OTHERS, "unreviewed results": _OTHERS, "predicted": "a prediction"}


def by_importance(part: Part) -> list[PlanOption]:
    """Without prices, a chip's counts stay together, and the newest and fastest chips lead."""
    pick, leading = part.pick, {}
    for chip, own in grouped(part.options, lambda option: option.chip).items():
        leading[chip] = max(each.round or "9" for each in own), -min(each.minutes * each.gpus for each in own)
    chips = sorted(leading, key=lambda chip: leading[chip], reverse=True)
    usual = (
        "published" if any(each.evidence == "published" for each in part.options) else "unreviewed results"
    )

    def importance(option: PlanOption) -> tuple[object, ...]:
        is_own = option.measured and option.evidence != usual
        is_named = is_own or option.id in (pick.choice, pick.runner_up, pick.best_measured)
        is_bid = bool(option.offer and option.offer.is_bid)
        return (
            not (is_named or is_bid),
            option.id not in (pick.choice, pick.runner_up),
            option.cost is None,
            option.fits_deadline is False,
            option.cost or 0,
            chips.index(option.chip),
            option.gpus,
        )

    ordered = sorted(part.options, key=importance)
    # Every offer shows its best size before any shows a second.
    best = set({(each.chip, each.offer): each.id for each in reversed(ordered) if each.cost}.values())
    return sorted(ordered, key=lambda each: bool(importance(each)[0]) and each.id not in best)


def basis_of(option: PlanOption) -> str:
    if not option.systems:
        return "prediction" if option.evidence == "predicted" else f"{option.evidence}, unreviewed"
    newer = f"(v{option.newer.round}: {n.minutes(option.newer.minutes).text} min)" if option.newer else None
    mark = None if option.evidence == "published" else "unreviewed"
    return joined(str(option.results), mark, option.round and f"in v{option.round}", newer)


def _note(option: PlanOption, part: Part) -> str | None:
    pick = part.pick
    if option.passed_over_because and (
        option.barred_because or option.cost or part.settings.deadline_minutes
    ):
        return "barred" if option.barred_because else option.passed_over_because
    if option.equal_to:
        return (
            "equal to the choice"
            if option.equal_to == pick.choice
            else f"equal to {part.by_id[option.equal_to].chip}"
        )
    chosen = "cheapest run" if part.settings.workload else "choice"
    second = "best other offer" if pick.runner_up_wins_at else "runner-up"
    named = {pick.runner_up: second, pick.best_measured: "best measured", pick.choice: chosen}
    return named.get(option.id)


def options_table(part: Part, most: int | None = None) -> Table:
    options, is_priced = by_importance(part), part.pick.basis == "cost"
    shown = ([each for each in options if each.cost or not most] or options)[:most]
    if is_priced:
        shown.sort(key=lambda each: (each.cost is None, bool(each.passed_over_because), each.cost))
    elif len({each.chip for each in shown}) == 1:
        shown.sort(key=lambda each: each.gpus)
    currency = part.settings.currency
    rows: list[Row] = [
        {
            "Option": option.label + ("" if option.measured else " (predicted)"),
            "Region": option.region,
            "Minutes a run": n.minutes(option.minutes),
            "Range": n.interval(n.minutes(option.minutes_low), n.minutes(option.minutes_high))
            if option.minutes_low < option.minutes_high
            else None,
            "Time to allow": n.minutes(option.minutes_bound if part.settings.deadline_minutes else None),
            "Results": basis_of(option),
            "Gain per doubling": n.times(None if is_priced else option.doubling_speedup),
            "GPU-hours": n.fixed(option.gpu_hours, 2),
            n.titled("Cost per run", currency): n.money(
                option.cost, cost_formula(option, part.settings) if is_priced else None
            ),
            "Note": _note(option, part),
            "Systems": None if most else "; ".join(option.systems),
        }
        for option in shown
    ]
    predicted = (
        " A prediction is no MLPerf® result; its range is a 90% interval, and it assumes that the model fits."
        if not all(each.measured for each in shown)
        else ""
    )
    median = " Minutes are the median of the results named." if any(each.systems for each in shown) else ""
    allow = (
        " Nine runs in ten should finish within the time to allow." if part.settings.deadline_minutes else ""
    )
    part_of = f"{len(shown)} of {len(options)} options" if len(shown) < len(options) else "by chip and count"
    caption = f"{part.rules.title}: {part_of} (unverified).{median}{allow}{predicted}"
    return Table(
        "Options" if most else "All options", caption, rows, marked=[each.recommended for each in shown]
    )


def chips_table(part: Part) -> Table:
    """Too many options for a row each: a row a chip, and a column for each of the usual counts."""
    lines: dict[str, dict[int, PlanOption]] = {}
    for option in by_importance(part):
        mark = {"published": "", "predicted": " (predicted)"}.get(option.evidence, " (unreviewed)")
        lines.setdefault(option.label.partition(" × ")[2] + mark, {})[option.gpus] = option
    usual = sorted(gpus for gpus, _ in Counter(each.gpus for each in part.options).most_common(_USUAL_COUNTS))
    rows: list[Row] = []
    for name, own in lines.items():
        fastest = min(own.values(), key=lambda each: each.minutes)
        rounds = sorted({f"v{each.round}" for each in own.values() if each.round})
        rows.append(
            {
                "Chip": name,
                **{f"{gpus:,} GPUs": n.minutes(own[gpus].minutes if gpus in own else None) for gpus in usual},
                "At best": n.minutes(fastest.minutes),
                "On GPUs": n.fixed(fastest.gpus),
                "Results": n.fixed(sum(each.results for each in own.values()) or None),
                "Rounds": "–".join(dict.fromkeys(rounds[:1] + rounds[-1:])),
            }
        )
    caption = f"{part.rules.title}: minutes a run (unverified), as the median of their results."
    return Table("Chips", caption, rows)


def bids_table(part: Part, most: int | None = None) -> Iterator[Table]:
    """Where there are more than `most`, the cheapest that may be chosen."""
    rows: list[Row] = []
    bids = [each for each in part.options if each.offer and each.offer.is_bid]
    is_cut = bool(most and bids[most:])
    for option in (
        sorted(bids, key=lambda each: (bool(each.passed_over_because), each.cost))[:most] if is_cut else bids
    ):
        expected, even = option.expected, option.break_even_utilisation
        pays = None if option.rent is None else f"{even:.1%} use" if even and even <= 1 else "never"
        rows.append(
            {
                "Bid": option.label,
                n.titled("Price of a GPU-hour", part.settings.currency): n.money(
                    option.price, price_formula(option, part.settings)
                ),
                "Judged on": _JUDGED_ON.get(option.evidence, option.evidence),
                "Minutes a run": n.minutes(option.minutes),
                "Others' range": n.interval(n.minutes(expected.minutes_low), n.minutes(expected.minutes_high))
                if expected
                else None,
                "Its logs are": option.claim
                and option.claim + ("" if expected and expected.results else " (by prediction)"),
                "Beats rent from": pays and f"{pays}, at {part.money(option.rent)}",
            }
        )
    if rows:
        which = f"the best {most} of {len(bids):,} bids" if is_cut else "the bids"
        yield Table("Bids" if most else "All bids", f"{part.rules.title}: {which} (unverified).", rows)


def years_table(plan: PlanResults, most: int | None = None) -> Table:
    options, years = plan.options_by_id(), plan.years[:most]
    rows: list[Row] = [
        {
            "Offer": year.label + ("" if year.measured else " (predicted)"),
            "Region": listed(dict.fromkeys(filter(None, (options[key].region for key in year.options)))),
            "GPUs to use": " and ".join(f"{options[key].gpus:,}" for key in year.options),
            "GPU-hours a year": n.amount(year.gpu_hours),
            "GPUs held": n.fixed(year.held_gpus),
            "Busy": n.percent(year.share_of_year, 0),
            n.titled("Cost a year", plan.settings.currency): n.money(
                year.cost, outlay_formula(year, options, plan.settings)
            ),
            "Its part, if shared": n.money(year.shared_cost, shared_formula(year, options, plan.settings)),
            "Not ranked": year.unranked_because,
        }
        for year in years
    ]
    runs = listed((f"{count:,.10g} of {name}" for name, count in plan.settings.workload.items()), 20)
    held = (
        " What is bought, reserved or rented by the month is paid for all year; if other work shares it, the "
        "workload bears only its part."
        if any(year.held_gpus for year in plan.years)
        else ""
    )
    which = f"The first {len(years)} of {len(plan.years):,} offers" if years != plan.years else "Offers"
    caption = f"{which} by the cost of a year's runs: {runs} (unverified).{held}"
    return Table(
        "Year" if most else "All years",
        caption,
        rows,
        marked=[index == 0 and not year.unranked_because for index, year in enumerate(years)],
    )


def trend_tables(part: Part, trend: Sequence[TrendPoint], *, every_count: bool = False) -> Iterator[Table]:
    own = [point for point in trend if point.benchmark == part.pick.benchmark]
    gains = Counter(point.gpus for point in own if point.software_speedup or point.generation_speedup)
    if not gains:
        return
    asked = [int(size) for size in part.settings.filters.get("size", []) if int(size) in gains]
    count = (asked or [gains.most_common(1)[0][0]])[0]
    shown = own if every_count else [point for point in own if point.gpus == count]
    rounds = sorted({str(point.round) for point in shown})[None if every_count else -5 :]
    shown = sorted((point for point in shown if point.round in rounds), key=lambda point: str(point.round))
    lines = grouped(shown, lambda point: (point.gpus, point.chip))
    ordered = sorted(lines.items(), key=lambda line: (line[0][0], line[1][-1].minutes))
    rows: list[Row] = []
    for (gpus, chip), points in ordered[: None if every_count else 12]:
        times, first = {point.round: point.minutes for point in points}, points[0]
        rows.append(
            {
                "Chip": f"{gpus:,} × {chip}" if every_count else chip,
                **{f"v{name}": n.minutes(times.get(name)) for name in rounds},
                "Gain from software": n.times(first.minutes / points[-1].minutes if points[1:] else None),
                "Gain when new": n.times(first.generation_speedup),
                "Over": first.older_chip,
            }
        )
    at = "" if every_count else f" on {count:,} GPUs"
    caption = (
        f"{part.rules.title}: median minutes{at}, round by round (unverified). Software gain is from a "
        "chip's first round here to its last, in which the submitters may differ too."
    )
    yield Table("All trends" if every_count else "Trend", caption, rows)
