"""One function prices an option, one holds it to the buyer's limits, and one chooses."""

import math
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import NamedTuple

from rcpscan.records.choices import Basis, Option
from rcpscan.records.offers import Offer
from rcpscan.records.settings import Limits, Settings


def priced(option: Option, offer: Offer | None, settings: Settings) -> Option:
    """At the offer's price or, with none, at the general one if there is that."""
    price = offer.gpu_hour(settings) if offer else settings.price
    gpus = offer.rented_for(option.gpus) if offer and option.gpus else option.gpus
    minutes, step = option.timing.minutes, settings.billing_minutes
    if minutes and step and not (offer and offer.is_held):
        # Rounding first keeps a run of exactly one step from being billed for two.
        minutes = step * fmean(math.ceil(round(each / step, 9)) for each in option.timing.averaged)
    hours = gpus * minutes / 60 if gpus and minutes else None
    cost = hours * price if hours and price else None
    return option._replace(offer=offer, price=price, paid_gpus=gpus, billed_gpu_hours=hours, cost=cost)


def within(minutes: float | None, limits: Limits) -> bool | None:
    """None where there is no limit, or no time to hold to it."""
    return minutes <= limits.deadline_minutes if minutes and limits.deadline_minutes else None


def passed_over_because(option: Option, limits: Limits) -> str | None:
    if option.barred_because:
        return option.barred_because
    if not limits.deadline_minutes:
        # With no deadline, nothing bounds the risk of a prediction.
        return "a prediction needs a deadline" if option.is_predicted else None
    if option.timing.bound is None:
        return "one run cannot bound the time"
    return None if within(option.timing.bound, limits) else "too slow"


class Ranking(NamedTuple):
    basis: Basis
    options: list[Option]
    """Those that may be chosen, the choice first."""

    @property
    def choice(self) -> str | None:
        return self.options[0].key if self.options else None

    def expense_of(self, option: Option) -> float | None:
        return self.basis and (option.cost if self.basis == "cost" else option.billed_gpu_hours)


def choose(options: Sequence[Option], settings: Settings) -> Ranking:
    """The cheapest within the limits; of two that cost the same the faster, and then the first by name."""
    chips = {option.hardware for option in options if option.gpus and not option.barred_because}
    # GPU-minutes do not compare across chips.
    basis: Basis = "cost" if settings.has_prices else "gpu_minutes" if len(chips) == 1 else None
    ranking = Ranking(basis if chips else None, [])
    allowed = [
        each for each in options if ranking.expense_of(each) and not passed_over_because(each, settings)
    ]
    allowed.sort(key=lambda each: (_rounded(ranking.expense_of(each)), each.timing.minutes, each.key))
    return ranking._replace(options=allowed)


def at_best_price(option: Option, offers: Iterable[Offer], settings: Settings) -> Option:
    """With the cheapest of these offers, in whole instances; the order of their rows decides nothing."""
    quotes = (priced(option, offer, settings) for offer in sorted(offers, key=Offer.order))
    best = min(quotes, key=lambda each: _rounded(each.cost or each.price), default=None)
    return best or priced(option, None, settings)


def _rounded(expense: float | None) -> float:
    """Its last digits depend on how a price was quoted."""
    return float(f"{expense or 0:.11g}")
