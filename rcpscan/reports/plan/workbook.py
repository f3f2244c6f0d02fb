"""The live part of a plan's workbook: prices, utilisation and deadline as cells, and the choice from them."""

from collections.abc import Mapping

from rcpscan.document import numbers as n
from rcpscan.document.blocks import Cell, Formula, Input, Row, Table, Whole
from rcpscan.records.offers import HOURS_A_YEAR
from rcpscan.records.plans import PlanOption, Year
from rcpscan.records.settings import Settings
from rcpscan.reports.plan.sentences import Part

_HOURS, _BOUND, _ELIGIBLE = "GPU-hours", "Minutes to allow", "Cost, if it may be chosen"
_A_YEAR = "GPU-hours a year"


def price_formula(option: PlanOption, settings: Settings) -> Formula:
    """Of a GPU-hour, as `Offer.gpu_hour` reckons it."""
    offer, used = option.offer, Input("utilisation", "Utilisation", settings.utilisation, "0%")
    if offer is None:
        name = "any chip" if settings.price else option.chip
        return Formula("{0}", (Input("price", f"Price of a GPU-hour: {name}", settings.price),))
    if not offer.purchase:
        quoted = Input("price", f"Price of a GPU-{offer.period}: {offer.title}", offer.gpu_price)
        if not offer.is_held:
            return Formula("{0}", (quoted,))
        return Formula(f"{{0}}/({offer.period_hours}*{{1}})", (quoted, used))
    inputs = (
        Input("purchase", f"Purchase: {offer.name}", offer.price, "#,##0"),
        Input("support", f"Support a year: {offer.name}", offer.support or 0, "#,##0"),
        Input("years", f"Years: {offer.name}", offer.years, "0.0"),
        used,
    )
    standing = f"({{0}}+{{1}}*{{2}})/({{2}}*{HOURS_A_YEAR}*{{3}}*{offer.gpus})"
    if not offer.kw:
        return Formula(standing, inputs)
    power = (
        Input("pue", "Site overhead (PUE)", settings.pue),
        Input("electricity", "Price of a kWh", settings.electricity),
    )
    return Formula(f"({standing}+{offer.kw!r}*{{4}}*{{5}}/{offer.gpus})", (*inputs, *power))


def cost_formula(option: PlanOption, settings: Settings, hours: str = _HOURS) -> Formula:
    text, parts = price_formula(option, settings)
    return Formula(f'IF(ISNUMBER({{0}}),{text}*{{{len(parts)}}},"")', (*parts, hours))


def shared_formula(year: Year, options: Mapping[str, PlanOption], settings: Settings) -> Formula | None:
    """Empty once the workload alone fills the stated utilisation."""
    if not year.shared_cost:
        return None
    text, parts = cost_formula(options[year.options[0]], settings, _A_YEAR)
    used = Input("utilisation", "Utilisation", settings.utilisation, "0%")
    return Formula(f'IF({{{len(parts)}}}>{year.share_of_year!r},{text},"")', (*parts, used))


def outlay_formula(year: Year, options: Mapping[str, PlanOption], settings: Settings) -> Formula | None:
    """As `Offer.outlay` reckons it, from the cells of the price."""
    if not year.cost:
        return None
    option = options[year.options[0]]
    if not ((offer := option.offer) and year.held_gpus):
        return cost_formula(option, settings, _A_YEAR)
    cells = price_formula(option, settings).parts
    if not offer.purchase:
        return Formula(f"{{0}}*{HOURS_A_YEAR // offer.period_hours}*{year.held_gpus}", cells[:1])
    power = f"+{offer.kw!r}*{{4}}*{{5}}*{{6}}/{offer.gpus}" if offer.kw else ""
    return Formula(f"{{0}}/{{2}}+{{1}}{power}", (*cells, _A_YEAR))


def live_table(part: Part) -> Table:
    settings, cost = part.settings, n.titled("Cost per run", part.settings.currency)
    deadline = Input("deadline", "Deadline, minutes", settings.deadline_minutes)
    has_list = part.pick.basis == "cost"
    rows: list[Row] = []
    # Of two that cost the same, the formula takes the first, which must be the one that `choose` takes.
    options = sorted(part.options, key=lambda each: (each.minutes, each.id))
    for place, option in enumerate((each for each in options if not each.barred_because), 1):
        is_allowed = option.fits_deadline if settings.deadline_minutes else option.measured
        unbounded = "TRUE" if option.measured else "FALSE"
        rounded = 'IFERROR(ROUND({2},9),"")'
        allowed = Formula(
            f'IF(IF(ISNUMBER({{0}}),AND(ISNUMBER({{1}}),{{1}}<={{0}}),{unbounded}),{rounded},"")',
            (deadline, _BOUND, cost),
        )
        least = Formula(f'IF(IFERROR(MATCH(MIN({{0}}),{{0}},0),0)={place},"choice","")', (Whole(_ELIGIBLE),))
        rows.append(
            {
                "Option": option.label + ("" if option.measured else " (predicted)"),
                _BOUND: n.minutes(option.minutes_bound),
                _HOURS: n.fixed(option.gpu_hours, 2),
                cost: n.money(option.cost, cost_formula(option, settings)),
                _ELIGIBLE: n.money(option.cost if is_allowed else None, allowed),
                "Choice": Cell("choice" if option.recommended and has_list else "", formula=least),
            }
        )
    return Table(
        "Cost",
        f"{part.rules.title}: the cost and the choice at the figures above (unverified, derived).",
        rows,
    )
