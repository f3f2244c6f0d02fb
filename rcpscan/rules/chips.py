"""One short name for all spellings of an accelerator, and which accelerators a typed name means."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any
from unicodedata import normalize

from rcpscan.text import words

_BEFORE = r"(?<![a-z0-9])|(?<=\dx)|(?<=x\d)|(?<=x\d\d)|(?<=[hd]gx)"
_AFTER = r"(?![a-z0-9])|(?=x\d|sxm|pcie|nvl)"
_NO_ACCELERATOR = re.compile(r"(n ?a|none|null|nil|not applicable|0)?")

Meaning = frozenset[str]


@cache
def chip_of(text: str) -> str | None:
    """The chip of a system. None where the text names no chip that the table knows, or two."""
    names = [chip.split() for chip in _chips_of_system(text)]
    # Where the form stays open, the name is what the candidates share: "A100 80GB".
    return " ".join(each[0] for each in zip(*names, strict=True) if len(set(each)) == 1) or None


def names_nothing(text: str) -> bool:
    """What a system of CPUs has for its accelerator, such as "N/A"."""
    return bool(_NO_ACCELERATOR.fullmatch(spaced(text)))


@cache
def chips_named(text: str) -> Meaning:
    """Every chip that the text may mean: "H100" is each of its forms."""
    plain, table = spaced(text), _table()
    found = [name for name, spelling in table["spellings"].items() if _is_in(spelling, plain)]
    if len(found) != 1:
        return frozenset()
    forms = table["families"].get(found[0], {}).get("forms", [])
    chips = [f"{found[0]} {form}" for form in forms] or found
    for clue, parts in table["clues"].items():
        if len(chips) > 1 and re.search(clue, plain):
            chips = [chip for chip in chips if any(part in chip for part in parts)] or chips
    return frozenset(chips)


def fits(typed: str, accelerator: str) -> bool:
    """By chip where the table knows both, and otherwise by whole words, such as "NVIDIA"."""
    if chips_named(typed) and chips_named(accelerator):
        return _chips_of_system(accelerator) <= chips_named(typed)
    return bool(words(typed)) and words(typed) <= words(f"{accelerator} {chip_of(accelerator) or ''}")


def is_narrower(one: str, other: str) -> bool:
    """Of two names that fit an accelerator: a form is narrower than its family, and a chip than a word."""
    if chips_named(other):
        return frozenset() < chips_named(one) < chips_named(other)
    return bool(chips_named(one)) or words(one) > words(other)


def _chips_of_system(text: str) -> Meaning:
    chips = chips_named(text)
    return chips & _table()["usual"] or chips


def _is_in(spelling: str, plain: str) -> bool:
    # The bare spelling is much quicker to compile, and rules out all but one or two.
    return bool(re.search(spelling, plain) and re.search(f"(?:{_BEFORE})(?:{spelling})(?:{_AFTER})", plain))


def spaced(text: str) -> str:
    """In lower case, with one space for any punctuation."""
    unmarked = re.sub(r"[®™]|\((r|tm)\)", " ", text.casefold())
    return re.sub(r"[\W_]+", " ", normalize("NFKC", unmarked)).strip()


@cache
def _table() -> dict[str, Any]:
    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    families = table["families"].items()
    return table | {
        "spellings": table["chips"] | {name: family["spelling"] for name, family in families},
        "usual": frozenset(f"{name} {family['usual']}" for name, family in families if "usual" in family),
    }


def maker_of(chip: str) -> str | None:
    return next((maker for maker, start in _table()["makers"].items() if re.match(start, chip)), None)
