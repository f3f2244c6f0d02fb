"""What a report says of the prices behind its costs."""

from collections.abc import Iterator

from rcpscan.document import numbers as n
from rcpscan.document.blocks import Block, Row, Table
from rcpscan.records.settings import Settings
from rcpscan.reports.choice import Choice
from rcpscan.store.results import GroupRow, Results
from rcpscan.text import listed

GENERAL_PRICE = "any GPU"


def price_basis(settings: Settings) -> str | None:
    if not (settings.price or settings.prices):
        return None
    price = (
        "the price list"
        if settings.prices
        else f"{n.in_currency(settings.price or 0, settings.currency, exact=True)} per GPU-hour"
    )
    cited = listed(
        filter(None, [settings.price_source, settings.price_date and f"dated {settings.price_date}"])
    )
    billing = (
        f"each run rounded up to steps of {n.duration(settings.billing_minutes)}"
        if settings.billing_minutes
        else "billed for the exact time"
    )
    return (
        f"Cost rests on {price}{f' ({cited})' if cited else ''}, as given by the report's author, {billing}."
    )


def price_blocks(results: Results) -> Iterator[Block]:
    prices = {group.hardware: group.price for group in results.groups if group.price}
    if results.settings.prices:
        rows: list[Row] = [
            {
                "Accelerator": name,
                n.titled("Price per hour", results.settings.currency): n.fixed(prices[name], 4),
            }
            for name in sorted(prices)
        ]
        yield Table("Prices", "The prices applied, as given by the report's author.", rows)


def unpriced_note(choice: Choice) -> str | None:
    unpriced = sorted({group.hardware for group in choice.groups if group.price is None})
    if choice.decision.basis == "cost" and unpriced:
        return f"Not priced, and so not considered: {listed(unpriced, 3)}."
    return None


def price_name(group: GroupRow, settings: Settings) -> str:
    """Which of the spreadsheet's price cells applies: across chips, each has its own."""
    return (
        group.hardware
        if settings.prices or (group.timed_by == "score" and not settings.price)
        else GENERAL_PRICE
    )
