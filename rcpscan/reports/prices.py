"""What a report says of the prices behind its costs."""

from collections.abc import Iterator, Sequence

from rcpscan.document import numbers as n
from rcpscan.document.blocks import Block, Formula, Input, Row, Table
from rcpscan.grouping import grouped
from rcpscan.records.offers import Offer, length
from rcpscan.records.price_lists import accounted_for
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


def about_the_lists(settings: Settings) -> Iterator[str]:
    """What became of their rows, and where those that were downloaded are from."""
    lists = settings.price_lists
    if any(each.sha256 or each.set_aside for each in lists):
        yield accounted_for(lists)
    pins = (each.pin for each in lists if each.pin)
    for pin, *_ in grouped(pins, lambda pin: (pin.repository, pin.commit)).values():
        version = f"commit {pin.commit[:8]}{f' of {pin.committed}' if pin.committed else ''}"
        yield f"Prices are from github.com/{pin.repository} at {version}, retrieved {pin.retrieved}."
    if settings.exchange:
        rates = listed(f"one {code} is {rate:g}" for code, rate in settings.exchange.items())
        yield f"In {settings.currency}, {rates}."


def implausible_rows(settings: Settings) -> str | None:
    """To stand beside a choice, which such a row might have won."""
    findings = (finding for each in settings.price_lists for finding in each.findings)
    places = [finding.where for finding in findings if finding.code == "price-implausible"]
    return f"Set aside as implausible, and worth a look: {listed(places, 3)}." if places else None


def commitment(offer: Offer | None, gpus: int, settings: Settings) -> str | None:
    """What a reservation binds the buyer to, which the cost of a run hides."""
    if not (offer and offer.term == "reserved"):
        return None
    held = offer.rented_for(gpus)
    yearly = offer.outlay(held, 0, settings)
    amounts = [f"{n.in_currency(yearly, settings.currency)} a year"]
    if offer.years and offer.years != 1:
        whole = f"{n.in_currency(yearly * offer.years, settings.currency)} over {length(offer.years)}"
        amounts = [whole, *amounts] if offer.years > 1 else [whole]
    return f"Reserving {held:,} GPUs commits you to {', or '.join(amounts)}, however little they run."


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
            "Read from": _read_from(offer) if offer else None,
        }
        for hardware, offer, price in sorted(applied, key=lambda each: (each[0], not each[2], repr(each[1])))
        if price
    ]
    if rows:
        yield Table("Prices", "The prices applied, as given by the report's author.", rows)


def offers_table(offers: Sequence[Offer], settings: Settings, most: int | None = None) -> Iterator[Block]:
    """The most important come first."""
    rows: list[Row] = [
        {
            "Offer": _quote(offer, settings),
            n.titled("Price per GPU-hour", settings.currency): n.money(offer.gpu_hour(settings)),
            "Read from": _read_from(offer),
        }
        for offer in offers[:most]
    ]
    if rows:
        which = f"{len(rows)} of the {len(offers):,} offers" if len(rows) < len(offers) else "The offers"
        yield Table(
            "Prices" if most else "All prices", f"{which} that price an option, and how each was read.", rows
        )


def _read_from(offer: Offer) -> str | None:
    return offer.read_from and f"{offer.read_from}: {offer.read_as}"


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
    used = f", {(settings.utilisation or 0) * 100:g}% utilised" if offer.is_held else ""
    return f"{offer.title}: {price} per {per}-{offer.period}{used}"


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
    if offer and offer.title != group.hardware:
        return f"{group.hardware} ({offer.title})"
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
