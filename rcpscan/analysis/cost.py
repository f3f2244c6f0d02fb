"""A group as an option: its timing with the price that applies to it."""

from collections.abc import Iterator, Sequence

from rcpscan.errors import InputError
from rcpscan.records.base import Finding
from rcpscan.records.choices import Option
from rcpscan.records.groups import Group
from rcpscan.records.settings import Settings
from rcpscan.text import listed, words


def option_of(group: Group, settings: Settings) -> Option:
    entry = price_entry(group, settings)
    is_short = group.timed_by == "score" and group.score.too_few_runs
    return Option(
        key=group.id,
        hardware=group.hardware,
        gpus=group.system.gpus,
        timing=group.timing,
        price=settings.prices[entry] if entry else settings.price,
        billing_minutes=settings.billing_minutes,
        barred_because=group.timing.withheld_because or ("too few runs" if is_short else None),
    )


def price_entry(group: Group, settings: Settings) -> str | None:
    """The most specific entry whose words are all in the accelerator's name: B200 is no GB200."""
    fitting = [entry for entry in settings.prices if words(entry) <= words(group.hardware)]
    best = [entry for entry in fitting if not any(words(entry) < words(other) for other in fitting)]
    if len({settings.prices[entry] for entry in best}) > 1:
        raise InputError(f"--prices: {listed(best)} all fit {group.hardware}. Add a row with that full name.")
    return best[0] if best else None


def price_findings(groups: Sequence[Group], settings: Settings) -> Iterator[Finding]:
    if not settings.prices:
        return
    entries = {group.hardware: price_entry(group, settings) for group in groups}
    if unused := sorted(settings.prices.keys() - entries.values()):
        message = f"No accelerator here takes the price of {listed(unused)}."
        yield Finding(code="price-unused", severity="info", message=message)
    if not settings.price and (unpriced := sorted(name for name in entries if not entries[name])):
        message = f"No price, so no cost or recommendation, for {listed(unpriced)}."
        yield Finding(code="price-missing", message=message)
