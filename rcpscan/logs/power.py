"""Power logs of a results round, each reduced to its mean draw."""

import math
import re
from collections.abc import Callable
from itertools import repeat
from operator import itemgetter
from typing import Any, NamedTuple

from rcpscan import limits
from rcpscan.logs.events import MARKER, Damaged, scan

_READING = "power_reading"
# A round has a million readings. Those in the standard spelling are taken out before the rest is parsed.
_PLAIN_READING = re.compile(
    MARKER + rb' \{"namespace": "", "time_ms": ([1-9][0-9]{12}), "event_type": "[A-Z_]++", '
    rb'"key": "power_reading", "value": ([0-9]{1,11}+(?:\.[0-9]++)?+), '
    rb'"metadata": (?:""|\{[^{}\n]*+\})\}(?=\r?\n)'
)
_Logged = tuple[Any, str, Any]
"""The time, which is 0 if absent, the key and the value."""


class Power(NamedTuple):
    """Mean watts after conversion efficiency, or why the log is unusable."""

    watts: float | None
    problem: str | None = None


def read_power(read: Callable[[int], bytes], name: str, *, is_switch: bool) -> Power:
    events: list[_Logged] = []

    def without_plain_readings(size: int) -> bytes:
        if len(events) > limits.EVENTS_PER_LOG:
            return read(size)
        parts = _PLAIN_READING.split(read(size))
        events.extend(zip(map(int, parts[1::3]), repeat(_READING), map(float, parts[2::3])))
        return b"".join(parts[::3])

    for entries in scan(without_plain_readings, name, is_bare=True):
        for line, event in entries:
            if isinstance(event, dict):
                events.append((event.get("time_ms") or 0, event["key"], event.get("value")))
            elif isinstance(event, Damaged) and event.key != _READING:
                return Power(None, f"line {line} is damaged")
    try:
        watts = _switch_watts(events) if is_switch else _node_watts(events)
    except ValueError as error:
        return Power(None, str(error))
    return Power(watts)


def _number(key: str, value: Any) -> float:
    if not (type(value) is float or type(value) is int) or not 0 <= value < 1e12:
        raise ValueError(f"a {key} event has no usable number")
    return value


def _switch_watts(events: list[_Logged]) -> float:
    efficiency = 1.0
    for _, key, value in events:
        if key == "conversion_eff":
            efficiency = _number(key, value)
        elif key == "interconnect_power_est":
            return efficiency * _number(key, value)
    return 0.0


def _node_watts(events: list[_Logged]) -> float:
    """Each reading stands for the interval before it, within the measurement window."""
    efficiency, watt_ms = 1.0, []
    start = previous = stop = None
    for time_ms, key, value in sorted(events, key=itemgetter(0)):
        if key == _READING:
            if previous is not None and stop is None:
                watt_ms.append(_number(key, value) * (time_ms - previous))
                previous = time_ms
        elif key == "conversion_eff":
            efficiency = _number(key, value)
        elif time_ms and key == "power_measurement_start":
            start = previous = time_ms
        elif time_ms and key == "power_measurement_stop":
            stop = time_ms
    if start is None or previous is None:
        raise ValueError("it has no power_measurement_start")
    window_ms = (previous if stop is None else stop) - start
    if window_ms <= 0 or not any(watt_ms):
        raise ValueError("its measurement window is empty")
    return efficiency * math.fsum(watt_ms) / float(window_ms)
