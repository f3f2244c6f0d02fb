"""Power logs of a results round, each reduced to its mean draw."""

import math
from collections.abc import Iterable
from operator import mul
from typing import Any, NamedTuple

from rcpscan.logs.events import Damaged, Entry, Event


class Power(NamedTuple):
    """Mean watts after conversion efficiency, or why the log is unusable."""

    watts: float | None
    problem: str | None = None


def read_power(chunks: Iterable[list[Entry]], *, is_switch: bool) -> Power:
    events: list[Event] = []
    for entries in chunks:
        sound = [event for _, event in entries if type(event) is dict]
        for line, event in entries if len(sound) < len(entries) else ():
            if isinstance(event, Damaged) and event.key != "power_reading":
                return Power(None, f"line {line} is damaged")
        events += sound
    try:
        watts = _switch_watts(events) if is_switch else _node_watts(events)
    except ValueError as error:
        return Power(None, str(error))
    return Power(watts)


def _are_usable(values: list[Any]) -> bool:
    """All at once, as a round has a million readings."""
    if not set(map(type, values)) <= {int, float}:
        return False
    return not values or (min(values) >= 0 and max(values) < 1e12 and not any(map(math.isnan, values)))


def _number(event: Event) -> float:
    if not _are_usable([event.get("value")]):
        raise ValueError(f"a {event['key']} event has no usable number")
    return float(event["value"])


def _switch_watts(events: list[Event]) -> float:
    efficiency = 1.0
    for event in events:
        if event["key"] == "conversion_eff":
            efficiency = _number(event)
        elif event["key"] == "interconnect_power_est":
            return efficiency * _number(event)
    return 0.0


def _node_watts(events: list[Event]) -> float:
    """Each reading stands for the interval before it, within the measurement window."""
    efficiency, start, previous, stop = 1.0, None, None, None
    watts: list[Any] = []
    intervals_ms = []
    times = [event.get("time_ms") for event in events]
    for index in sorted(range(len(events)), key=[time_ms or 0 for time_ms in times].__getitem__):
        event, time_ms = events[index], times[index]
        if (key := event["key"]) == "power_reading":
            if not (time_ms is None or previous is None) and stop is None:
                watts.append(event.get("value"))
                intervals_ms.append(time_ms - previous)
                previous = time_ms
        elif key == "conversion_eff":
            efficiency = _number(event)
        elif time_ms is None:
            continue
        elif key == "power_measurement_start":
            start = previous = time_ms
        elif key == "power_measurement_stop":
            stop = time_ms
    if not _are_usable(watts):
        raise ValueError("a power_reading event has no usable number")
    watt_ms = list(map(mul, watts, intervals_ms))
    if start is None or previous is None:
        raise ValueError("it has no power_measurement_start")
    window_ms = (previous if stop is None else stop) - start
    if window_ms <= 0 or not any(watt_ms):
        raise ValueError("its measurement window is empty")
    return efficiency * math.fsum(watt_ms) / window_ms
