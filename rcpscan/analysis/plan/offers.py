"""Timings with the offers that could deliver them."""

from collections.abc import Mapping, Sequence
from copy import replace
from typing import NamedTuple

from rcpscan.analysis.judge.handed_in import Standing
from rcpscan.analysis.market import at_best_price
from rcpscan.analysis.plan.evidence import Benchmark, Estimate, own_estimate
from rcpscan.analysis.shelf import Shelf
from rcpscan.grouping import grouped
from rcpscan.records.choices import Option
from rcpscan.records.groups import BY_AUTHOR, Group
from rcpscan.records.offers import Offer, vendor_key
from rcpscan.records.plans import Typical
from rcpscan.records.settings import Settings
from rcpscan.records.standings import Fault, Reason, acted_on, decisive
from rcpscan.rules.chips import chip_of, fits
from rcpscan.text import listed

BidLogs = Mapping[tuple[str, str], Standing]
"""By the path that the price list gives, and the model."""


class Candidate(NamedTuple):
    estimate: Estimate
    option: Option
    expected: Typical | None = None
    reasons: Sequence[Reason] = ()


def _candidate(estimate: Estimate, offers: Sequence[Offer], settings: Settings) -> Candidate:
    typical, is_predicted = estimate.typical, estimate.evidence == "predicted"
    option = Option("", typical.chip, typical.gpus, estimate.timing, is_predicted=is_predicted)
    option = at_best_price(option, offers, settings)
    parts = (typical.benchmark, typical.chip, typical.gpus, estimate.name, option.offer and option.offer.key)
    return Candidate(estimate, option._replace(key="/".join(str(part) for part in parts if part)))


def rents_for(estimate: Estimate, benchmark: Benchmark, rents: Shelf) -> list[Offer]:
    return rents.serving(benchmark.names_of(estimate.typical.chip), benchmark.node_of(estimate))


def rented(estimate: Estimate, benchmark: Benchmark, rents: Shelf, settings: Settings) -> list[Candidate]:
    """Each vendor's cheapest rent on each of its terms, or the timing alone where nobody offers the chip."""
    alike = grouped(
        rents_for(estimate, benchmark, rents), lambda offer: (vendor_key(offer.vendor), offer.condition)
    )
    return [_candidate(estimate, own, settings) for own in list(alike.values()) or [[]]]


def chips_of(bid: Offer, benchmark: Benchmark) -> list[str]:
    if (named := chip_of(bid.accelerator)) in benchmark.names:
        return [str(named)]
    return [chip for chip in benchmark.names if fits(bid.accelerator, chip)] or [named or bid.accelerator]


def bid_on(benchmark: Benchmark, bid: Offer, logs: BidLogs, settings: Settings) -> Candidate | str:
    """By its own logs where it has them, and otherwise by what others measured; or why it has no figure."""
    chips = chips_of(bid, benchmark)
    if len(chips) > 1 and not bid.logs:
        return f"it could be {listed(chips)}; name the chip fully"
    chip = chips[0] if len(chips) == 1 else bid.accelerator
    others = benchmark.at(chip, bid.gpus)
    group, found = logs.get((bid.logs or "", benchmark.groups[0].rules.model), Standing(None, []))
    reasons = decisive(acted_on("bid", found))
    refusal = " ".join(reason.message for reason in reasons).rstrip(".") or None
    if {reason.code for reason in reasons} <= {Fault.NO_RUNS} and not group:
        return others if isinstance(others, str) else _candidate(others[0], [bid], settings)
    if group and (other := _of_another_system(group, bid, benchmark)):
        return f"its logs are of {other}"
    if not (group and group.timing.minutes):
        return refusal or "its logs give no score"
    system = replace(group.system, accelerator=chip, gpus=bid.gpus, gpus_origin=BY_AUTHOR)
    estimate = own_estimate(replace(group, system=system), benchmark.name, "the bid's logs", "logs")
    option = _candidate(estimate, [bid], settings).option._replace(barred_because=refusal)
    return Candidate(estimate, option, None if isinstance(others, str) else others[0].typical, reasons)


def _of_another_system(group: Group, bid: Offer, benchmark: Benchmark) -> str | None:
    """A platform's name tells its chip and, where published results carry the same name, its count."""
    if group.system.gpus not in (None, bid.gpus):
        return f"{group.system.gpus} GPUs, not {bid.gpus}"
    platform = group.setup.platform or ""
    logged = group.system.accelerator or chip_of(platform)
    if logged and not fits(bid.accelerator, logged):
        return chip_of(logged) or logged
    counts = {each.system.gpus for each in benchmark.usable if each.setup.platform == platform}
    if chip_of(platform) and len(counts) == 1 and bid.gpus not in counts:
        return f"{platform}, which has {counts.pop()} GPUs"
    return None
