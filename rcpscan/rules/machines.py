"""How many accelerators a cloud's instance type or a maker's system holds."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from rcpscan.rules.chips import chip_of, spaced

_USUAL_NODE = 8


class Instance(NamedTuple):
    cloud: str
    chip: str
    gpus: int


def instance_named(text: str) -> Instance | None:
    name = spaced(text)
    if not _any_instance().search(name):
        return None
    for cloud, types in _table()["instances"].items():
        for pattern, (chip, gpus) in types.items():
            if found := re.search(rf"\b(?:{pattern})\b", name):
                return Instance(cloud, chip, gpus or int(found[1]))
    return None


def gpus_of_system(text: str) -> int | None:
    """8 for `DGX B200`, and 4 for `TPU v5p-8`."""
    name = spaced(text)
    if (cores := _table()["cores"].get(chip_of(text))) and (size := re.search(r"v\d[a-z]* (\d{1,5})$", name)):
        return int(size[1]) // cores or None
    for pattern, gpus in _table()["systems"].items():
        if found := re.search(rf"{pattern}\b", name):
            return gpus or int(found[1])
    return None


def usual_node(chip: str) -> int:
    return int(_table()["nodes"].get(chip, _USUAL_NODE))


@cache
def _any_instance() -> re.Pattern[str]:
    patterns = (pattern for types in _table()["instances"].values() for pattern in types)
    return re.compile(rf"\b(?:{'|'.join(patterns)})\b")


@cache
def _table() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
