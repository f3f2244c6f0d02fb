"""The figures that a version corrected, so that `verify` can name the cause where an older report differs."""

import re
from typing import NamedTuple


class Correction(NamedTuple):
    version: str
    figures: str
    """A pattern for their keys in results.json."""
    where: str
    is_mark: bool = False
    """A mark beside the figures, whose change leaves a report standing."""


_PRICED = "price|billed_gpu_hours|cost_mean|cost_per_hour_saved|pareto_by_cost"
_SCORED = "score_minutes|score_raw_minutes|scaling_factor|runs_slowest|too_few_runs|energy_joules"
CORRECTIONS = (
    Correction("0.2.0", "tied_with_previous", "a tie is now held against its first result", is_mark=True),
    Correction("0.2.0", "pareto", "a front is now a chip's, however its name is spelt", is_mark=True),
    Correction(
        "0.2.0", _PRICED, "a price list has counts, periods, vendors or other spellings, or a bill is rounded"
    ),
    Correction(
        "0.2.0", _SCORED, "own runs lack the RCP factor of a submission, or a round is older than v4.0"
    ),
    Correction(
        "0.2.0",
        r"rcp_verdict|rcp(\.\w+)?",
        "a key is missing, a run is unfinished, or a round is older than v4.0",
    ),
    Correction(
        "0.2.0", r"phases(\.\w+)?|samples_per_gpu_second|split", "the events support no split by cause"
    ),
    Correction(
        "0.2.0",
        "gpus|accelerator",
        "--gpus relabelled a count that the source states, or the logs are published",
    ),
    Correction(
        "0.2.0",
        r"verdict|runs_needed|(time|samples|pace)(\.\w+)?",
        "a check has one or two new runs, a failed run, a faster result, scores of two rounds, another GPU "
        "count or a renamed group, or the runs behind it changed",
    ),
    Correction(
        "0.2.0",
        r"[\w\[\]]*|.*\]",
        "runs differ in settings or speed, or are ranks of one job, resumed, compressed, unreadable, "
        "misnamed or "
        "evaluated off the clock, or where it follows from another figure that changed",
    ),
)


def correction_since(generator: str, figure: str) -> Correction | None:
    """The first after the version that wrote a report."""
    later = (each for each in CORRECTIONS if _numbers(each.version) > _numbers(generator))
    return next((each for each in later if re.search(rf"(^|\.)({each.figures})$", figure)), None)


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,9}", version)]
