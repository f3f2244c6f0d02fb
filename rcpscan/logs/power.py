"""Power logs of a results round, each reduced to its mean draw."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from rcpscan.logs.events import Damaged, Entry, Event


class Power(NamedTuple):
    """Mean watts after conversion efficiency, or why the log is unusable."""

    watts: float | None
    problem: str | None = None


def read_power(chunks: Iterable[list[Entry]], *, is_switch: bool) -> Power:
    events = []
    for entries in chunks:
        for line, event in entries:
            if isinstance(event, dict):
                events.append(event)
            elif isinstance(event, Damaged) and event.key != "power_reading":
                return Power(None, f"line {line} is damaged")
    try:
        watts = _switch_watts(events) if is_switch else _node_watts(events)
    except ValueError as error:
        return Power(None, str(error))
    return Power(watts)


def _number(event: Event) -> float:
    value = event.get("value")
    if not (type(value) is int or type(value) is float) or not 0 <= value < 1e12:
        raise ValueError(f"a {event['key']} event has no usable number")
    return value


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
    efficiency, watt_ms = 1.0, []
    start = previous = stop = None
    for event in sorted(events, key=lambda event: event.get("time_ms") or 0):
        key, time_ms = event["key"], event.get("time_ms")
        if key == "power_reading":
            if not (time_ms is None or previous is None) and stop is None:
                watt_ms.append(_number(event) * (time_ms - previous))
                previous = time_ms
        elif key == "conversion_eff":
            efficiency = _number(event)
        elif time_ms is None:
            continue
        elif key == "power_measurement_start":
            start = previous = time_ms
        elif key == "power_measurement_stop":
            stop = time_ms
    if start is None or previous is None:
        raise ValueError("it has no power_measurement_start")
    window_ms = (previous if stop is None else stop) - start
    if window_ms <= 0 or not any(watt_ms):
        raise ValueError("its measurement window is empty")
    return efficiency * math.fsum(watt_ms) / window_ms
