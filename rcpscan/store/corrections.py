"""The figures that a version corrected, so that `verify` can name the cause where an older report differs."""

import re
from typing import NamedTuple


class Correction(NamedTuple):
    version: str
    figures: str
    """A pattern for their keys in results.json."""
    change: str


CORRECTIONS = (
    Correction(
        "0.2.0",
        r"billed_gpu_hours|cost_mean",
        "a rounded bill rests on the same runs as the score",
    ),
)


def correction_since(generator: str, figure: str) -> Correction | None:
    """The first after the version that wrote a report."""
    later = (each for each in CORRECTIONS if _numbers(each.version) > _numbers(generator))
    return next((each for each in later if re.search(rf"(^|\.)({each.figures})$", figure)), None)


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,9}", version)]
