"""Where the figures that a report recorded differ from those that its logs give now."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

# Of the text in results.json, these keys state a figure or a choice. The rest is wording.
_STATEMENTS = {"rcp_verdict", "recommended", "cheapest", "fastest", "group", "groups", "sha256", "benchmark"}
_STATEMENTS |= {"accelerator", "org", "system", "division", "availability", "platform", "study", "commit"}
_STATEMENTS |= {"verdict", "choice", "runner_up"}
_WORDING = ("hyperparameters", "differences", "changes", "causes", "notices", "divisions", "systems")
_NAMES = ("id", "path", "start", "groups", "code", "after", "before")


class Discrepancy(NamedTuple):
    figure: str
    recorded: object
    recomputed: object


def differences(recorded: Any, recomputed: Any, *, exact: bool, where: str = "") -> Iterator[Discrepancy]:
    """Only recorded keys count. Unless `exact`, neither do wording, order, or what was then unknown."""
    if isinstance(recorded, dict) and isinstance(recomputed, dict):
        for key, value in recorded.items():
            if exact or not _is_wording(key, value):
                figure = f"{where}.{key}".lstrip(".")
                yield from differences(value, recomputed.get(key), exact=exact, where=figure)
    elif isinstance(recorded, list) and isinstance(recomputed, list):
        if not exact and all(isinstance(each, str) for each in [*recorded, *recomputed]):
            recorded, recomputed = sorted(recorded), sorted(recomputed)
        before, now = _by_name(recorded), _by_name(recomputed)
        for name in before | now:
            if name in before and name in now:
                yield from differences(before[name], now[name], exact=exact, where=f"{where}[{name}]")
            elif exact or name in before or where in ("groups", "runs"):
                yield Discrepancy(
                    f"{where}[{name}]", *("it" if name in each else "none" for each in (before, now))
                )
    elif recorded != recomputed and not _is_rounding(recorded, recomputed):
        yield Discrepancy(where, recorded, recomputed)


def _is_wording(key: str, value: object) -> bool:
    is_text = isinstance(value, str) or key in _WORDING
    return value is None or (is_text and key not in _STATEMENTS)


def _by_name(entries: list[Any]) -> dict[str, Any]:
    named: dict[str, Any] = {}
    for index, entry in enumerate(entries):
        # A reason has a verdict, and goes by its code, as older ones have no path.
        fields = entry if isinstance(entry, dict) else {}
        keys = ("code", *_NAMES) if "verdict" in fields else _NAMES
        name = next((fields[key] for key in keys if fields.get(key)), index)
        name = str(min(name) if isinstance(name, list) else name)
        while name in named:
            name += "+"
        named[name] = entry
    return named


def _is_rounding(recorded: object, recomputed: object) -> bool:
    """The last digit of a logarithm differs between machines."""
    is_number = isinstance(recorded, int | float) and isinstance(recomputed, float)
    return is_number and math.isclose(recorded, recomputed, abs_tol=1e-12)  # type: ignore[arg-type]
