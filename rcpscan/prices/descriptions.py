"""What a row says apart from its amounts. Rows that say the same are read once."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from rcpscan.prices.columns import NO, YES, Layout
from rcpscan.prices.hardware import FORM, SLICE, Hardware, SetAside, counts_in, hardware_of
from rcpscan.prices.headings import Role
from rcpscan.prices.remarks import FEW_WORDS, MAY_SPEAK, Doubt, Remark, remark_in, term_in, together
from rcpscan.prices.tables import Table
from rcpscan.prices.units import (
    GPU,
    NOTHING,
    UNSAVED,
    PriceUnit,
    agreed,
    plain,
    understood,
    unit_in,
    unmarked,
)
from rcpscan.records.price_lists import Aside
from rcpscan.rules.chips import chips_named
from rcpscan.rules.machines import instance_named

NUMBER = re.compile(r"[-+$€£x×]? ?\d[\d.,]* ?[%$€£x×]?")
_TOTAL = re.compile(
    r"(?i)((grand |sub-? ?)?totals?|sum|average|mean|median)\b(\s*[:(].*)?|.*\s(sub-?)?totals?:?"
)
_SOLD_OUT = re.compile(
    r"(?i)(currently )?(un-?available|not available|sold[- _]out|out[- _]of[- _]stock|discontinued|retired"
    r"|coming soon|pre-?order|wait[- ]?list(ed)?)\W*"
)
_A_SLICE = re.compile(
    r"(?i)\b[1-7]g\.\d+gb\b|^(a )?(mig|fractional gpu|(mig |gpu )?slice)$|^1/[2-8] (of|gpu)"
)
_NOTHING_TO_ADD = re.compile(r"(?i)1|[\W0]*(no|none|n/?a|included|free|false)?[\W0]*")
_TELLS_HARDWARE = re.compile(f"(?i){FORM}|{SLICE}|[dh]gx|nvl|tpu")
_COUNTING = re.compile(
    rf"\b(nodes|servers|systems|instances|qty|quantity|units|count|size|factor|hours|{GPU})\b|^(n|x"
    r"|num|number|amount|)$"
)
_TERM_OF_A_VENDOR = re.compile(
    r"(?<=\S)\s+(\W*(?:\d.*)?\b(?:spot|preemptible|reserved|commit\w*|on[- ]demand)\b.*)"
)
_MORE_THAN_A_NAME = re.compile(r"=|spot|preempt|reserved|commit|demand|total|sum|average|mean|median")
_MOST_GB_A_GPU = 300
_ANY, _A_COUNT = "given", "2"


class Description(NamedTuple):
    hardware: Hardware
    stated: PriceUnit
    """By the columns that are there to say it."""
    remark: Remark
    """By its other cells."""
    gives_host: bool
    years: tuple[str, str] | None
    """The cell and its heading."""
    counted: tuple[str, ...]
    """The headings of whole numbers that nothing explains."""
    problem: str | None
    """What stops the plan, if the row turns out to count."""
    aside: Aside | None

    @property
    def what_is_priced(self) -> tuple[object, ...]:
        """Equal for two rows that price the same thing, however they spell it."""
        hardware = self.hardware
        chip = chips_named(hardware.name) or hardware.name.casefold()
        return chip, hardware.gpus or hardware.named, self.stated, self.remark.unit, self.years

    def refuse_other_counts(self) -> None:
        for heading in filter(_COUNTING.search, map(plain, self.counted)):
            raise ValueError(
                f"it is unclear what the number under {heading!r} means for the price; give all the "
                "GPUs that the price is for in a column named gpus, and remove the other"
            )


def gists(table: Table, layout: Layout) -> Iterator[tuple[str, ...]]:
    """Each row with only what could change how its price is read."""
    columns = []
    for at, role in enumerate(layout.roles):
        gist = _GISTS.get(role)
        if role in ("instance", "name") and "accelerator" not in layout.roles:
            gist = str
        columns.append(map(cache(gist), table.column(at)) if gist else [""] * len(table.rows))
    return zip(*columns, strict=True)


def _of_a_name(cell: str) -> str:
    is_telling = MAY_SPEAK.search(cell) or _TELLS_HARDWARE.search(cell) or _TOTAL.fullmatch(cell)
    return cell if is_telling or instance_named(cell) else cell and _ANY


def _of_a_note(cell: str) -> str:
    return cell if MAY_SPEAK.search(cell) or _SOLD_OUT.fullmatch(cell) or _A_SLICE.search(cell) else ""


def _of_an_unknown(cell: str) -> str:
    if not NUMBER.fullmatch(cell):
        return _of_a_note(cell)
    return _A_COUNT if re.fullmatch(r"[x×]? ?(?![01]\b)\d+([.,]0+)? ?[x×]?", cell) else ""


def _of_a_vendor(cell: str) -> str:
    if not _MORE_THAN_A_NAME.search(cell.casefold()):
        return ""
    if cell == UNSAVED or _TOTAL.fullmatch(cell):
        return cell
    return found[1] if (found := _TERM_OF_A_VENDOR.search(cell.casefold())) else ""


def _of_an_extra(cell: str) -> str:
    return "" if _NOTHING_TO_ADD.fullmatch(cell) else _ANY


_GISTS: dict[Role, Callable[[str], str]] = {
    **dict.fromkeys(("accelerator", "gpus", "currency", "unit", "term", "spot", "memory", "years"), str),
    **dict.fromkeys(("instance", "name"), _of_a_name),
    **dict.fromkeys(("adjustment", "host price"), _of_an_extra),
    **dict.fromkeys(("support", "kw"), lambda cell: _of_an_extra(cell) if NUMBER.fullmatch(cell) else ""),
    "vendor": _of_a_vendor,
    "note": _of_a_note,
    "unknown": _of_an_unknown,
    "host": lambda cell: _ANY if re.search(r"[1-9]", cell) else "",
    "hardware": lambda cell: cell if re.search(f"(?i){GPU}", cell) else "",
    "availability": lambda cell: "sold out" if cell.casefold() in NO - {""} else _of_a_note(cell),
}


class _Cells(NamedTuple):
    gist: Sequence[str]
    layout: Layout

    def headed(self, *roles: Role) -> list[tuple[str, str]]:
        places = (at for role in roles for at in self.layout.at(role))
        return [(self.gist[at], self.layout.headings[at]) for at in places if self.gist[at]]

    def all(self, *roles: Role) -> list[str]:
        return [cell for cell, _ in self.headed(*roles)]

    def one(self, role: Role) -> str:
        return next(iter(self.all(role)), "")


def described(gist: Sequence[str], layout: Layout, section: str) -> Description:
    """`section` is the line of text that stands last above the row. Raises SetAside."""
    cells, problem = _Cells(gist, layout), None
    if any(map(_TOTAL.fullmatch, cells.all("vendor", "accelerator", "instance"))):
        raise SetAside("total-or-footer")
    accelerator = cells.one("accelerator") if "accelerator" in layout.roles else None
    instance, names, memory = cells.one("instance"), cells.all("name"), cells.one("memory")
    # Of a short note, only the form of the chip is taken as part of its name.
    notes = [cell for cell in cells.all("note", "unknown") if len(cell.split()) < FEW_WORDS]
    forms = [
        *re.findall(r"(?i)sxm|pci-?e", " ".join([section, *notes])),
        *re.findall(SLICE, section.casefold()),
    ]
    counted = tuple(heading for cell, heading in cells.headed("unknown") if cell == _A_COUNT)
    if re.fullmatch(r"1 ?(-|–|to) ?\d+", count := unmarked(cells.one("gpus"))):
        count, counted = "", (*counted, "gpus")
    if accelerator == "" and re.match("[1-9]", count) and not (instance or names):
        raise SetAside("implausible", "it has a count of GPUs and no accelerator")
    try:
        hardware = hardware_of(
            accelerator and unmarked(accelerator), count, instance, [*names, *forms], memory
        )
    except ValueError as error:
        hardware, problem = hardware_of(accelerator, "", instance, names, memory), str(error)
    gigabytes = re.match(r"\d{3,4}\b(?! ?m)", memory.replace(",", "").casefold().replace("g", " g"))
    if (
        gigabytes
        and int(gigabytes[0]) > _MOST_GB_A_GPU
        and not (hardware.gpus or hardware.named or hardware.system)
    ):
        counted += ("gpu memory",)
    try:
        stated = _stated(cells)
    except ValueError as error:
        stated, problem = NOTHING, str(error)
    if any(map(_A_SLICE.search, cells.all("note", "unknown"))):
        raise SetAside("slice")
    is_sold_out = any(map(_SOLD_OUT.fullmatch, cells.all("availability", "note", "unknown")))
    is_sold_out = is_sold_out or any(map(_SOLD_OUT.search, [accelerator or "", section]))
    aside: Aside | None = "unavailable" if is_sold_out else "host-apart" if cells.all("host price") else None
    for _, heading in cells.headed("adjustment"):
        problem = (
            f"it is unclear what the cell under {heading!r} means for the price; work it in, and remove it"
        )
    if UNSAVED in gist:
        problem = UNSAVED
    return Description(
        hardware,
        stated,
        _remark(cells),
        bool(cells.all("host")),
        next(iter(cells.headed("years")), None),
        counted,
        problem,
        aside,
    )


def _stated(cells: _Cells) -> PriceUnit:
    said = [unit_in(re.sub(r"(?i)^1 (?=hour|month|year|day)", "", cell)) for cell in cells.all("unit")]
    said += [term_in(cell, heading) for cell, heading in cells.headed("term")]
    for cell in cells.all("currency"):
        said.append(understood(cell) or _other_currency(cell))
    for flag in map(str.casefold, cells.all("spot")):
        said.append(NOTHING if flag in NO else PriceUnit(term="spot") if flag in YES else unit_in(flag))
    return agreed(*said)


def _other_currency(cell: str) -> PriceUnit:
    if not re.fullmatch(r"[^\W\d_]{1,3}\.?|[^\w\s]", cell):
        raise ValueError(f"{cell!r} is no currency; write it like EUR")
    return NOTHING if cell == "-" else PriceUnit(currency=cell.upper().rstrip("."))


def _remark(cells: _Cells) -> Remark:
    # A count in the name of the chip or the instance is read with the hardware.
    names = [remark_in(cell, "name") for cell in cells.all("accelerator", "instance", "vendor")]
    remarks = [Remark(unit, tuple(each for each in doubts if not each.is_count)) for unit, doubts, _ in names]
    remarks += [remark_in(cell, "name") for cell in cells.all("name")]
    remarks += [remark_in(cell, "note") for cell in cells.all("note", "unknown")]
    counts = [count for cell in cells.all("memory") for count in counts_in(cell)]
    counts += [count for cell in cells.all("hardware") for count in counts_in(cell, is_of_gpus=False)]
    return together([*remarks, Remark(NOTHING, tuple(Doubt.of_count(each, True) for each in counts))])
