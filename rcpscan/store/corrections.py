"""The figures that a version corrected, so that `verify` can name the cause where an older report differs."""

import re
from collections.abc import Collection
from typing import Literal, NamedTuple

_OfLogs = Literal["regrouped", "untimed", "repeats", "proof", "nights", "factor", "beside"]
_OfSettings = Literal["prices", "billing", "unpriced", "bid", "older round", "workload"]
Sign = _OfLogs | _OfSettings
"""What a report's own logs and settings must show before a wide correction is named."""
Signs = dict[Sign, Collection[str] | None]
"""Those that it shows, each with the groups or options whose own figures it can move, or None for all."""


class Correction(NamedTuple):
    version: str
    figures: str
    """A pattern for their keys in the data file."""
    where: str
    sign: Sign | None = None
    is_mark: bool = False
    """A mark beside the figures, whose change leaves a report standing."""


_PRICED = "price|billed_gpu_hours|cost|cost_mean|init_cost|cost_per_hour_saved|pareto_by_cost"
_SCORED = "score_minutes|score_raw_minutes|scaling_factor|runs_slowest|too_few_runs|energy_joules"
_CHOSEN = r"recommended|decisions\[.*"
_PLANNED = r"(options|picks|years|unanswered)\[.*"
_OWN_FIGURE = re.compile(
    r"(?:groups|options)\[(.*)\]\.((?:minutes|score|cost)\w*|scaling_factor|price|gpu_hours)"
)
_MEASURED = rf"(groups|runs|series|decisions|trend|benchmarks)\[.*|verdict|provenance_changed|{_PLANNED}"
CORRECTIONS = (
    Correction("0.2.0", "tied_with_previous", "a tie is now held against its first result", is_mark=True),
    Correction("0.2.0", "pareto", "a front is now a chip's, however its name is spelt", is_mark=True),
    Correction(
        "0.2.0",
        f"{_PRICED}|{_CHOSEN}",
        "a price list has counts, periods, vendors or other spellings, or a bill is rounded",
        "prices",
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
        _MEASURED,
        "runs differ in settings or speed, or are ranks, compressed or misnamed",
        "regrouped",
    ),
    Correction("0.2.0", _MEASURED, "a run is resumed, unreadable or evaluated off the clock", "untimed"),
    Correction("0.3.0", _MEASURED, "only published logs keep their scaling.json and their copies", "factor"),
    Correction("0.3.0", rf"{_MEASURED}|sources\[.*", "runs that are met twice count once", "repeats"),
    Correction("0.3.0", _MEASURED, "own results stand beside published ones", "beside"),
    Correction("0.3.0", "rent|break_even_utilisation", "a rented instance has idle GPUs", "prices"),
    Correction("0.3.0", _PLANNED, "an earlier round has as many results, and faster ones", "older round"),
    Correction(
        "0.3.0", _PLANNED, "a bid is judged as a delivery is, and adds no size to other offers", "bid"
    ),
    Correction("0.3.0", _CHOSEN, "the price list prices none of the rivals", "unpriced"),
    Correction(
        "0.3.0", r"years\[.*", "a workload has a monthly rent, or two spellings of a name", "workload"
    ),
    Correction(
        "0.3.0",
        rf"\w*gpu_hours|\w*cost\w*|equal_to|{_CHOSEN}|(picks|years)\[.*",
        "a purchase, a month or a bid's capacity was reckoned in billing steps",
        "billing",
    ),
    Correction(
        "0.3.0",
        r"verdict|runs|reasons\[.*|unread\[.*",
        "a file may hold runs, or a run is unreadable, unfinished or unlike the rest",
        "proof",
    ),
    Correction("0.3.0", r"verdict|groups\[.*", "nights are judged at least as their newest run is", "nights"),
)


def corrections_since(generator: str, figure: str, signs: Signs) -> list[Correction]:
    """Those after the version that wrote a report which could explain a difference in this figure."""
    row = _OWN_FIGURE.fullmatch(figure)
    shown = {None, *(sign for sign, moved in signs.items() if not row or moved is None or row[1] in moved)}
    later = (each for each in CORRECTIONS if release_of(each.version) > release_of(generator))
    return [each for each in later if each.sign in shown and re.search(rf"(^|\.)({each.figures})$", figure)]


def release_of(generator: str) -> tuple[int, ...]:
    """Empty for what is no version of rcpscan."""
    found = re.fullmatch(r"(?:rcpscan )?(\d{1,9})\.(\d{1,9})\.(\d{1,9})\S*", generator)
    return tuple(map(int, found.groups())) if found else ()
