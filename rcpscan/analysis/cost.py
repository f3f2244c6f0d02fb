"""What a run occupies and costs, and whether it fits a deadline."""

import math
from statistics import fmean

from rcpscan.analysis.timing import Timing
from rcpscan.errors import InputError
from rcpscan.model.groups import Group
from rcpscan.model.settings import Settings
from rcpscan.text import listed, words


def price_entry(group: Group, settings: Settings) -> str | None:
    """The most specific entry whose words are all in the accelerator's name: B200 is no GB200."""
    name = words(group.hardware)
    fitting = [entry for entry in settings.prices if words(entry) <= name]
    best = [entry for entry in fitting if not any(words(entry) < words(other) for other in fitting)]
    if len({settings.prices[entry] for entry in best}) > 1:
        raise InputError(f"--prices: {listed(best)} all fit {group.hardware}. Add a row with that full name.")
    return best[0] if best else None


def billed_gpu_hours(gpus: int, timing: Timing, increment: float | None) -> float:
    if increment is None:
        return gpus * timing.sample.mean / 60
    # Rounding first keeps a run of exactly one increment from being billed for two.
    return (
        gpus * fmean(math.ceil(round(minutes / increment, 9)) for minutes in timing.averaged) * increment / 60
    )


def add_costs(group: Group, timing: Timing | None, settings: Settings) -> None:
    entry = price_entry(group, settings)
    group.price = settings.prices[entry] if entry else settings.price
    if timing is None:
        return
    if timing.sample.size == 1:
        group.no_interval_because = "a single run has no spread"
    group.minutes_p90 = None if group.withheld_because else timing.sample.p90()
    if deadline := settings.deadline_minutes:
        group.met_deadline = sum(minutes <= deadline for minutes in timing.minutes)
        group.fits_deadline = None if group.minutes_p90 is None else group.minutes_p90 <= deadline
    if not group.gpus:
        return
    group.gpu_minutes_mean = group.gpus * timing.sample.mean
    low, high = timing.sample.interval()
    if low is not None and high is not None:
        group.gpu_minutes_low, group.gpu_minutes_high = group.gpus * low, group.gpus * high
    if group.phases and group.samples_mean:
        group.samples_per_gpu_second = group.samples_mean / (group.phases.steady_minutes * 60 * group.gpus)
    group.billed_gpu_hours = billed_gpu_hours(group.gpus, timing, settings.billing_minutes)
    group.cost_mean = group.billed_gpu_hours * group.price if group.price else None
