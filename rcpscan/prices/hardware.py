"""Which chip a row is for and how many of it, from its name and the cells that describe it."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from rcpscan.prices.units import GPU, plain
from rcpscan.records.price_lists import Aside
from rcpscan.rules.chips import chip_of, chips_named, names_nothing
from rcpscan.rules.machines import gpus_of_system, instance_named
from rcpscan.settings.quantities import parse_number

# "8x H100" and "8-GPU"; and, after a known chip only, "x8": X1 may be a name, and PCIe x16 is a slot.
_COUNT_BEFORE = rf"(?<![a-z0-9])(\d{{1,3}})(?: ?[x×](?=[ _-]+[a-z]|[a-z]+\d)|[- ]?(?:{GPU})\b)"
_COUNT_AFTER = r"(?<![a-rt-wyz])(?!(?<=pcie )x16)[x×] ?(\d{1,3})\b(?! ?g)|(?<![a-z0-9])(\d{1,3})[x×](?![a-z])"
_SIZE_IN_NAME = re.compile(
    r"^\d{1,2} |(?:[-.:(]|(?<=[0x]) )(2|4|8|16|32|64|72|128|256)\)?$|\d+xlarge|\b(node|instance|server$)"
)
_FORMS = r"sxm\d?|oam|pcie|nvl"
_COUNT_WORDS = {"dual|two": 2, "quad|four": 4, "octo|eight": 8, "sixteen": 16}
_LOOSE_COUNT = re.compile(
    rf"(?<![\w.])(\d{{1,3}})(?: ?[x×](?![a-z])|[x×](?!l(?:arge)?\b)|[- ](?:way|pack|{_FORMS})\b)"
    r"|(?:(?<![a-z0-9])|(?<=sxm|oam))[x×] ?(\d{1,3})\b"
)
_OTHER_MULTIPLE = re.compile(
    r"\bx86\b|\b24 ?[x×] ?7\b|\b(?:pcie|gen) ?[\d.]* x16\b|\b\d+ ?[x×] ?(?:[\d.]+ ?(?:tb|gbe|gbps|gb/s|g)\b"
    r"|(?:intel|amd )? ?(?:xeon|epyc)|v?cpu|nvme|ssd|nic|connectx|infiniband|faster)"
)
SLICE = (
    r"(?<![a-z])(?:mig|vgpu|fractional|time[- ]?sliced|(?:shared|partial|half|quarter)[- ]gpu"
    r"|gpu[- ](?:slice|share))(?![a-z])|\b[1-7]g\.\d+gb\b|(?<![\d/])1/[2-8]\b(?![/.-]\d)|[½¼⅛]"
)
_PART_IN_A_NAME = r"\bshared\b|^(half|quarter)\b|\b\d\d? ?%|\b0\.\d+ ?[x×]|1⁄\d|(?<=\d)-\d\d?[cq]\b"
_SOMETHING_ELSE = r"(cpu|no gpu)s?([- ]only)?|((?!with|incl|\+).)*\b(storage|egress|licen[cs]e)"
FORM = r"(?<![a-z])(?:sxm|pci-?e|[hd]gx|nvl(?!ink|\d\d))|(?<![\d.])(?:40|80|94) ?g(?:i?b)?(?![a-z])"
_SPELT = {"sxm": "SXM", "pci": "PCIe", "hgx": "SXM", "dgx": "SXM", "nvl": "NVL"}
_LEAST_MEMORY = {"A100": 40, r"G?[HB]\d00|MI3": 64}
_MEMORY_SIZES = {40, 80, 94}


class SetAside(Exception):
    """The row is no offer."""

    def __init__(self, reason: Aside, detail: str = "", chip: str = "") -> None:
        self.reason, self.detail, self.chip = reason, detail, chip


class Hardware(NamedTuple):
    name: str
    gpus: int | None
    """From the column of counts."""
    named: int | None
    """What its name counts, or the instance type holds."""
    system: int | None
    """The GPUs of the system whose name it has, which may be meant for one of them."""
    is_instance: bool
    """Whether a column names its instance type."""
    cloud: str | None


def hardware_of(
    accelerator: str | None, count: str, instance: str, names: Sequence[str], memory: str
) -> Hardware:
    """`accelerator` is None where the list has no such column. `names` may tell the chip's form."""
    known = next(filter(None, map(instance_named, (accelerator or "", instance, *names))), None)
    if accelerator is None:
        accelerator = next((text for text in (instance, *names) if chips_named(text)), "")
    is_named_by_type = known and (instance_named(accelerator) or not chips_named(accelerator))
    name, named = count_in(known.chip if known and is_named_by_type else accelerator)
    if names_nothing(name) or re.fullmatch(_SOMETHING_ELSE, plain(name)):
        raise SetAside("no-accelerator")
    if any(re.search(SLICE, text.casefold()) for text in (accelerator, instance, count, *names)):
        raise SetAside("slice")
    if re.search(_PART_IN_A_NAME, plain(accelerator)) or _has_part_of_its_memory(name, memory):
        raise SetAside("slice")
    gpus, system = _count(count), gpus_of_system(name) or gpus_of_system(instance)
    if known and not chips_named(known.chip) & chips_named(name):
        raise SetAside("implausible", f"its instance type has {known.chip}, not {name}", name)
    if known and gpus not in (None, known.gpus):
        raise SetAside("implausible", f"its instance type has {known.gpus} GPUs, not {gpus}", name)
    if known:
        return Hardware(
            known.chip, gpus, known.gpus, None, bool(instance) or not instance_named(accelerator), known.cloud
        )
    if system and gpus == 1 and (chip := chip_of(name) or "").startswith("TPU"):
        # Catalogues count the slices of a TPU, and not its chips.
        return Hardware(chip, system, None, None, True, None)
    if named and system and gpus == named * system:
        named = gpus
    if instance and not (gpus or named):
        named = count_in(f"{name} {instance}")[1]
    name = _narrowed(name, [instance, *names, _per_gpu(memory, gpus or named or 1)])
    return Hardware(name, gpus, named, system, bool(instance), None)


def _has_part_of_its_memory(name: str, memory: str) -> bool:
    least = next((size for chips, size in _LEAST_MEMORY.items() if re.match(chips, chip_of(name) or "")), 0)
    sizes = re.findall(
        r"(?<![\w.])(\d{1,4}) ?g(?:i?b)?\b", plain(f"{name} {memory}{'GB' * memory.isdecimal()}")
    )
    return any(0 < int(size) < least for size in sizes)


def _count(cell: str) -> int | None:
    if not re.search(r"\d", cell) and names_nothing(cell):
        return None
    try:
        count = parse_number(re.sub(r"(?i)^[x×]|\s*[x×]?\s*(gpus?)?$", "", cell))
    except ValueError:
        count = -1
    if 0 <= count < 1:
        raise SetAside("slice" if count else "no-accelerator")
    if not (count.is_integer() and 0 < count < 10**9):
        raise ValueError(f"{cell!r} is no count of GPUs; write it like 8")
    return int(count)


def _per_gpu(memory: str, gpus: int) -> str:
    """A column of GPU memory may hold that of one GPU or of all."""
    found = re.fullmatch(r"(\d{1,6}(?:\.\d+)?) ?(?:gi?b?)?", memory.casefold())
    if not found:
        return memory
    sizes = {float(found[1]), float(found[1]) / gpus} & _MEMORY_SIZES
    return f"{sizes.pop():g}GB" if len(sizes) == 1 else ""


def _narrowed(name: str, texts: Sequence[str]) -> str:
    for clue in (clue for text in texts for clue in re.findall(FORM, text.casefold())):
        fuller = f"{name} {_SPELT.get(clue[:3], f'{clue[:2]}GB')}"
        name = fuller if frozenset() < chips_named(fuller) < chips_named(name) else name
    return name


@lru_cache(4096)
def family_of(name: str) -> str:
    """Equal for the forms of a chip, whose prices are alike."""
    return re.sub(r" (SXM|PCIe|NVL|\d+GB)", "", chip_of(name) or name).casefold()


def count_in(name: str) -> tuple[str, int | None]:
    """`8x H100` is H100 and 8."""
    chips = chips_named(name)
    for word, count in _COUNT_WORDS.items() if chips else ():
        name = re.sub(rf"(?i)^(?:{word})[ -]", f"{count}x ", name)
    # The X of MI300X is the chip's own.
    masked = re.sub(r"(?<=\d{3})x(?!\d)", "_", name.lower())
    for found in re.finditer(f"{_COUNT_BEFORE}|{_COUNT_AFTER}" if chips else _COUNT_BEFORE, masked):
        rest = " ".join(f"{name[: found.start()]} {name[found.end() :]}".replace("( )", "").split())
        # The 2 of "Gaudi 2 card" is no count.
        if chips_named(rest) == chips:
            return rest.strip("-_, "), int(found[found.lastindex or 1]) or None
    return name, None


def hints_at_instance(name: str) -> bool:
    """Such as `GPU.MI300X.8`, whose number need not be a count of chips."""
    rest, hints = _SIZE_IN_NAME.subn(" ", name.lower())
    return bool(hints and chips_named(name)) and chips_named(rest) == chips_named(name)


def counts_in(text: str, *, is_of_gpus: bool = True) -> list[int]:
    """What may be counts of GPUs. In a text on other hardware, only those that are called so."""
    prose = plain(text)
    for word, count in _COUNT_WORDS.items():
        prose = re.sub(rf"\b(?:{word})(?=[ -](?:{GPU}|{_FORMS})\b|$)", f"{count}x", prose)
    named = count_in(prose)[1] if chips_named(prose) else None
    found = re.findall(rf"\b(\d+) ?[-x×]? ?(?:{GPU})\b|\b(?:{GPU}) ?[:=] ?(\d+)\b", prose)
    if is_of_gpus:
        found += _LOOSE_COUNT.findall(_OTHER_MULTIPLE.sub(" ", prose))
    return [*([named] if named else []), *(int("".join(digits)) for digits in found)]
