"""What a report says of the prices behind its costs."""

from collections.abc import Iterator

from rcpscan.document import numbers as n
from rcpscan.document.blocks import Block, Formula, Input, Row, Table
from rcpscan.records.offers import Offer
from rcpscan.records.settings import Settings
from rcpscan.reports.choice import Choice
from rcpscan.store.results import GroupRow, Results
from rcpscan.text import counted, listed

GENERAL_PRICE = "any GPU"
_BILLED = "GPU-hours billed"


def price_basis(settings: Settings) -> str | None:
    if not settings.has_prices:
        return None
    price = (
        "the price list"
        if settings.has_price_list
        else f"{n.in_currency(settings.price or 0, settings.currency, exact=True)} per GPU-hour"
    )
    cited = listed(
        filter(None, [settings.price_source, settings.price_date and f"dated {settings.price_date}"])
    )
    step = settings.billing_minutes
    billing = f", each run rounded up to steps of {n.duration(step)}" if step else ""
    whole = " Instances are paid for whole." if any(offer.gpus > 1 for offer in settings.offers) else ""
    return (
        f"Cost rests on {price}{f' ({cited})' if cited else ''}, as given by the report's author, and on the "
        f"timed training only (initialisation is outside it){billing}.{whole}"
    )


def price_blocks(results: Results) -> Iterator[Block]:
    settings = results.settings
    if not settings.has_price_list:
        return
    applied = {(group.hardware, group.offer, group.price) for group in results.groups}
    rows: list[Row] = [
        {
            "Accelerator": hardware,
            "Vendor": offer.vendor if offer else None,
            n.titled("Price per GPU-hour", settings.currency): n.fixed(
                price, 2 if round(price or 0, 2) == price else 4
            ),
            "From": _quote(offer, settings) if offer else "--price",
        }
        for hardware, offer, price in sorted(applied, key=lambda each: (each[0], not each[2], repr(each[1])))
        if price
    ]
    if rows:
        yield Table("Prices", "The prices applied, as given by the report's author.", rows)


def offers_table(settings: Settings) -> Iterator[Block]:
    rows: list[Row] = [
        {
            "Offer": _quote(offer, settings),
            n.titled("Price per GPU-hour", settings.currency): n.money(offer.gpu_hour(settings)),
        }
        for offer in settings.all_offers
    ]
    if rows:
        yield Table("Prices", "The offers, as given by the report's author.", rows)


def _quote(offer: Offer, settings: Settings) -> str:
    price = n.in_currency(offer.price, settings.currency, exact=True)
    if offer.purchase:
        support = (
            f", support {n.in_currency(offer.support, settings.currency, exact=True)} a year"
            if offer.support
            else ""
        )
        power = (
            f", {offer.kw:g} kW at {n.in_currency(settings.electricity or 0, settings.currency)} a kWh and "
            f"PUE {settings.pue:g}"
            if offer.kw
            else ""
        )
        return (
            f"{offer.name}: bought for {price}{support}, over {offer.years:g} years, "
            f"{(settings.utilisation or 0) * 100:g}% utilised{power}"
        )
    per = "instance" if offer.gpus > 1 and not offer.per_gpu else "GPU"
    used = f", {(settings.utilisation or 0) * 100:g}% utilised" if offer.period == "month" else ""
    return f"{offer.name}: {price} per {per}-{offer.period}{used}"


def unpriced_note(*choices: Choice) -> str | None:
    """For any sentence that names a cheapest."""
    groups = [group for choice in choices for group in choice.groups]
    unpriced = [group.hardware for group in groups if group.price is None]
    if not (unpriced and choices[0].settings.has_prices and any(each.decision.cheapest for each in choices)):
        return None
    among = counted(len(groups), "result" if groups[0].kind == "submission" else "group")
    outcome = ", and so not considered" if any(each.decision.basis == "cost" for each in choices) else ""
    return f"Not priced{outcome}: {len(unpriced):,} of {among}, on {listed(sorted(set(unpriced)), 3)}."


def price_name(group: GroupRow, settings: Settings) -> str:
    """Which of the spreadsheet's price cells applies: each chip has its own, and each row of a list."""
    offer = group.offer
    if offer and (offer.name != group.hardware or offer.period != "hour"):
        return f"{group.hardware} ({offer.name}{', by the month' if offer.period == 'month' else ''})"
    is_by_chip = settings.has_price_list or (group.timed_by == "score" and not settings.price)
    return group.hardware if is_by_chip else GENERAL_PRICE


def priced(group: GroupRow, settings: Settings, column: str) -> Formula:
    price = Input("price", f"Price of a GPU-hour: {price_name(group, settings)}", group.price)
    return Formula('IF(ISNUMBER({0}),{0}*{1},"")', (price, column))


def cost_cells(group: GroupRow, choice: Choice, *, initialisation: bool = True) -> Row:
    if choice.decision.basis != "cost" and not any(each.cost_mean for each in choice.groups):
        return {}
    settings = choice.settings
    formula = priced(group, settings, _BILLED) if group.billed_gpu_hours else None
    cells: Row = {
        _BILLED: n.fixed(group.billed_gpu_hours, 2),
        n.titled("Cost per run", settings.currency): n.money(group.cost_mean, formula),
    }
    if initialisation and choice.has_long_initialisation:
        cells |= {
            "Initialisation, min": n.fixed(group.init_minutes, 1),
            "Its cost, on top": n.fixed(group.init_cost, 2),
        }
    return cells


def short_initialisation(choice: Choice) -> str | None:
    """In words, where it is too short for columns of its own."""
    known = [
        (each.init_minutes, each.init_cost) for each in choice.groups if each.init_minutes and each.init_cost
    ]
    if choice.has_long_initialisation or not known:
        return None
    minutes, cost = map(max, zip(*known, strict=True))
    return (
        f"Initialisation, before the clock starts, adds at most {n.minutes(minutes).text} minutes and "
        f"{n.in_currency(cost, choice.settings.currency)} to a run."
    )


def calculator(results: Results) -> list[Table]:
    """Costs for the workbook, where they can be priced later."""
    rows: list[Row] = [
        {
            "Configuration": group.label,
            "Accelerator": group.hardware,
            "Benchmark": group.benchmark,
            _BILLED: n.fixed(group.billed_gpu_hours, 2),
            n.titled("Cost per run", results.settings.currency): n.money(
                group.cost_mean, priced(group, results.settings, _BILLED)
            ),
        }
        for group in results.groups
        if group.billed_gpu_hours and not group.withheld_because
    ]
    return [Table("Cost", "Cost per run at the price above (unverified, derived).", rows)] if rows else []
