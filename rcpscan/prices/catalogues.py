"""What the makers of three public catalogues document, and their columns leave unsaid."""

import re
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from rcpscan.prices.tables import Table
from rcpscan.records.price_lists import Aside
from rcpscan.settings.quantities import parse_number

_IN_DOLLARS = "USD per instance-hour"
# On GCP, the accelerators of a row need this machine as well.
_HOSTS = {
    "A100": "a2-highgpu-{gpus}g",
    "A100-80GB": "a2-ultragpu-{gpus}g",
    "H100": "a3-highgpu-{gpus}g",
    "H100-MEGA": "a3-megagpu-{gpus}g",
    "H200": "a3-ultragpu-{gpus}g",
    "B200": "a4-highgpu-{gpus}g",
    "GB200": "a4x-highgpu-{gpus}g",
}


class Catalogue(NamedTuple):
    table: Table
    vendor: str = ""
    """Where the table has no column for it."""
    aside: Mapping[int, Aside] = {}
    """By line."""
    joined: Mapping[int, str] = {}
    """By line, how a price was put together."""


def as_documented(table: Table, path: Path) -> Catalogue:
    at = {re.sub(r"[\W_]", "", heading.casefold()): index for index, heading in enumerate(table.headings)}
    if at.keys() >= {"instancetype", "acceleratorname", "acceleratorcount", "price"}:
        return _skypilot(table, at, path.parent.name if path.stem.casefold() == "vms" else path.stem)
    if at.keys() >= {"instancename", "location", "price", "gpucount", "gpuname", "spot"}:
        return _gpuhunt(table, at, path.stem)
    if at.keys() >= {"armskuname", "retailprice", "unitofmeasure", "type"}:
        return _azure(table, at)
    return Catalogue(table)


def _skypilot(table: Table, at: Mapping[str, int], cloud: str) -> Catalogue:
    instance, chip, count = at["instancetype"], at["acceleratorname"], at["acceleratorcount"]
    places = [at[name] for name in ("region", "availabilityzone") if name in at]
    hosts = {(row[instance], *(row[each] for each in places)): row for row in table.rows if not row[chip]}
    aside, joined, info = dict[int, Aside](), {}, at.get("gpuinfo")
    for line, row in zip(table.lines, table.rows, strict=True):
        row.insert(len(table.headings), row[chip] and _form(row[chip], "" if info is None else row[info]))
        if not row[chip]:
            aside[line] = "no-accelerator"
        # The price of a TPU includes its host.
        elif not row[instance] and not row[chip].startswith("tpu"):
            name = _HOSTS.get(row[chip], "").format(gpus=row[count].partition(".")[0])
            host = hosts.get((name.replace("highgpu-16g", "megagpu-16g"), *(row[each] for each in places)))
            sums = {at[name]: _sum(row, host, at[name]) for name in ("price", "spotprice") if name in at}
            if host and any(sums.values()):
                row[:] = [sums.get(index, cell) for index, cell in enumerate(row)]
                row[instance], joined[line] = host[instance], f"with its host {host[instance]}"
            else:
                aside[line] = "host-apart"
    whole = table._replace(headings=[*table.headings, "form"], unit=_IN_DOLLARS)
    return Catalogue(whole, cloud, aside, joined)


@lru_cache(4096)
def _form(chip: str, info: str) -> str:
    """The catalogue's plain A100 is that of 40 GB, and only GpuInfo tells some PCIe cards from SXM."""
    form = re.search(r"(?i)pcie|sxm|nvl(?!ink)", info)
    memory = ("80GB" if re.search(r"SizeInMiB\W+(80|81920)\b", info) else "40GB") if chip == "A100" else ""
    return f"{form[0] if form else ''} {memory}".strip()


def _sum(row: list[str], host: list[str] | None, at: int) -> str:
    """Empty unless both have a price. A host at zero is one whose price the catalogue failed to get."""
    try:
        parts = [parse_number(row[at]), parse_number(host[at] if host else "")]
    except ValueError:
        return ""
    return f"{sum(parts):.5f}" if min(parts) > 0 else ""


def _gpuhunt(table: Table, at: Mapping[str, int], provider: str) -> Catalogue:
    for row in table.rows if "gpumemory" in at else ():
        row[at["gpumemory"]] = row[at["gpumemory"]].partition(".")[0] + "GB each"
    return Catalogue(table._replace(unit=_IN_DOLLARS), provider)


def _azure(table: Table, at: Mapping[str, int]) -> Catalogue:
    """The price of a reservation is that of its whole term, though its unit says an hour."""
    for row in table.rows:
        if row[at["type"]].casefold() == "reservation":
            row[at["unitofmeasure"]] = "for the term"
    # Each price has the day from which it holds, and none replaces another.
    headings = [
        "valid" if at.get("effectivestartdate") == index else each
        for index, each in enumerate(table.headings)
    ]
    return Catalogue(table._replace(headings=headings), "Azure")
