"""Timings with the offers that could deliver them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from rcpscan.analysis.cost import offers_fitting
from rcpscan.analysis.plan.evidence import Benchmark, Estimate, own_estimate
from rcpscan.records.choices import Option
from rcpscan.records.groups import BY_AUTHOR, Group
from rcpscan.records.offers import Offer, vendor_key
from rcpscan.records.plans import Typical, Unanswered
from rcpscan.records.settings import Settings
from rcpscan.rules.chips import chip_of, fits
from rcpscan.text import listed

BidLogs = Mapping[str, Sequence[Group]]
"""By the path that the price list gives."""


class Candidate(NamedTuple):
    estimate: Estimate
    offer: Offer | None
    option: Option
    expected: Typical | None = None


def _candidate(estimate: Estimate, offer: Offer | None, settings: Settings) -> Candidate:
    typical = estimate.typical
    parts = (typical.benchmark, typical.chip, typical.gpus, estimate.name, offer and offer.key)
    option = Option(
        key="/".join(str(part) for part in parts if part),
        hardware=typical.chip,
        gpus=typical.gpus,
        timing=estimate.timing,
        price=offer.gpu_hour(settings) if offer else settings.price,
        billing_minutes=None if offer and offer.purchase else settings.billing_minutes,
        barred_because=estimate.barred_because,
        rented_gpus=offer.rented_for(typical.gpus) if offer else None,
    )
    return Candidate(estimate, offer, option)


def rented(estimate: Estimate, settings: Settings) -> list[Candidate]:
    """Each vendor's cheapest hourly and monthly rent, or the timing alone where nobody offers the chip."""
    rows = offers_fitting(estimate.typical.chip, (offer for offer in settings.all_offers if not offer.is_bid))
    rows = rows or [
        offer
        for group in estimate.groups[:1]
        for offer in offers_fitting(
            group.system.accelerator or group.setup.platform or "", settings.all_offers
        )
        if not offer.is_bid
    ]
    candidates = sorted(
        (_candidate(estimate, offer, settings) for offer in rows), key=lambda each: -(each.option.cost or 0)
    )
    cheapest = {(vendor_key(each.offer.vendor), each.offer.period): each for each in candidates if each.offer}
    return [cheapest[key] for key in sorted(cheapest)] or [_candidate(estimate, None, settings)]


def bid_on(
    benchmark: Benchmark, bid: Offer, logs: BidLogs, settings: Settings
) -> Iterator[Candidate | Unanswered]:
    """By its own logs where it has them, and otherwise by what others measured."""
    chips = _chips_of(bid, benchmark)
    chip = chips[0] if len(chips) == 1 else bid.accelerator
    others = (
        benchmark.at(chip, bid.gpus)
        if len(chips) == 1
        else f"it could be {listed(chips)}; name the chip fully"
    )
    own = [
        group
        for group in logs.get(bid.logs or "", ())
        if group.rules.model == benchmark.groups[0].rules.model
    ]
    estimate = (
        _by_its_logs(own, bid, chip, benchmark) if own else others if isinstance(others, str) else others[0]
    )
    if isinstance(estimate, str):
        yield Unanswered(
            benchmark=benchmark.name, chip=chip, gpus=bid.gpus, vendor=bid.vendor, reason=estimate
        )
    else:
        expected = others[0].typical if own and not isinstance(others, str) else None
        yield _candidate(estimate, bid, settings)._replace(expected=expected)


def _chips_of(bid: Offer, benchmark: Benchmark) -> list[str]:
    known = {group.hardware for group in benchmark.usable}
    if (named := chip_of(bid.accelerator)) in known:
        return [str(named)]
    return sorted(chip for chip in known if fits(bid.accelerator, chip)) or [named or bid.accelerator]


def _by_its_logs(groups: list[Group], bid: Offer, chip: str, benchmark: Benchmark) -> Estimate | str:
    fitting = [group for group in groups if group.system.gpus in (None, bid.gpus)]
    if not fitting:
        return (
            f"its logs are of {listed(sorted({str(group.system.gpus) for group in groups}))} GPUs, not "
            f"{bid.gpus}"
        )
    if len(fitting) > 1:
        return (
            f"its logs hold {len(fitting)} configurations ({listed((each.id for each in fitting), 3)}); "
            "hand in one"
        )
    group = fitting[0]
    if other := _of_another_system(group, bid, benchmark):
        return f"its logs are of {other}"
    if group.setup.division == "open":
        return "its logs are of the open division, which may change the model"
    system = group.system.but(accelerator=chip, gpus=bid.gpus, gpus_origin=BY_AUTHOR)
    group = replace(group, system=system, timed_by="score" if group.score.scored else "mean time")
    if not group.timing.minutes:
        return f"its logs give no figure: {group.timing.withheld_because}"
    estimate = own_estimate(group, benchmark.name, "the bid's logs", "logs")
    if group.convergence.rcp_verdict in ("fail", "missing"):
        return estimate._replace(barred_because="its runs do not pass the convergence (RCP) test")
    return estimate


def _of_another_system(group: Group, bid: Offer, benchmark: Benchmark) -> str | None:
    """A platform's name tells its chip and, where published results carry the same name, its count."""
    platform = group.setup.platform or ""
    logged = group.system.accelerator or chip_of(platform)
    if logged and not fits(bid.accelerator, logged):
        return chip_of(logged) or logged
    counts = {each.system.gpus for each in benchmark.usable if each.setup.platform == platform}
    if chip_of(platform) and len(counts) == 1 and bid.gpus not in counts:
        return f"{platform}, which has {counts.pop()} GPUs"
    return None
