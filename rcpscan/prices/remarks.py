"""What titles, notes and a column of terms say of a price. Free text is followed only where it is plain."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from rcpscan.prices.hardware import counts_in
from rcpscan.prices.tables import Table
from rcpscan.prices.units import (
    CURRENCY,
    DURATION,
    GPU,
    INSTANCE,
    MONEY,
    NOTHING,
    TERMS,
    PriceUnit,
    agreed,
    currencies_in,
    durations_in,
    plain,
    understood,
    unit_in,
)

_PERIODS = "sec|second|min|minute|hour|hr|day|week|wk|month|mo|quarter|year|yr|annum"
_PHRASE = re.compile(
    rf"(?:\bper[ -]|/ ?)(?:(?:{GPU}|{INSTANCE})[ -])?(?:{GPU}|{INSTANCE}|{_PERIODS})\b"
    rf"|\b(?:hourly|monthly|daily|weekly|yearly|annual)(?= (?:{MONEY})|$)"
    rf"|\b(?:cents|thousands?|millions?|tsd|mio)\b|(?<![\d,.])'?000s\b|'000\b|\b[kmt](?:eur|usd|gbp|chf)\b"
    rf"|(?<![\w.])[km] ?[$€£]|[$€£] ?[km]\b|\b(?:{GPU}|{INSTANCE})[ -](?:hour|month)s?\b|^(?:month"
    r"|node|instance)$"
)
_ANY_TERM = "|".join(TERMS[term] for term in ("on-demand", "spot", "reserved", "other"))
# Most cells say nothing of a price, and this spares them the closer look.
MAY_SPEAK = re.compile(
    r"(?i)[$€£¥₹₩/×]|(?<![a-z])x|\dx|000|gpu|per\b|ly\b|annual|hour|month|year|yr|card|chip|device"
    r"|acceler|node"
    r"|instance|cents|thousand|million|tsd|mio|way|pack|sxm|oam|pcie|nvl|dual|quad|octo|two|four"
    r"|eight|sixteen"
    rf"|vat|tax|demand|{_ANY_TERM}|{CURRENCY.replace(r'\b', '')}"
)
_HEDGE = re.compile(r"\b(available|request|contact|ask|also|see|not|no|non|rights|vary|varies|unlike)\b")
_NO_TERM = re.compile(r"|none|n/?a|-|0|consumption|regular|dedicated|flexible|default")
_MOST_WORDS_TO_CONTRADICT = 4


class Doubt(NamedTuple):
    """A phrase in free text that may or may not be about the price."""

    phrase: str
    unit: PriceUnit | None
    """None if no price can be read so, as with `per week`."""
    is_brief: bool
    """A longer text is taken to be about something else, where the row itself says otherwise."""

    @classmethod
    def of_count(cls, gpus: int, is_brief: bool) -> Doubt:
        return cls(f"{gpus} GPUs", PriceUnit(gpus=gpus), is_brief)

    @property
    def is_count(self) -> bool:
        return bool(self.unit and self.unit.gpus)


class Remark(NamedTuple):
    unit: PriceUnit = NOTHING
    doubts: tuple[Doubt, ...] = ()


def remark_in(text: str, *, is_name: bool = False, is_footer: bool = False) -> Remark:
    """In a name or a title, a term or a currency holds whatever other words stand beside it."""
    prose = re.sub(r"https?://\S+", "", plain(text))
    is_brief = len(prose.split()) <= _MOST_WORDS_TO_CONTRADICT
    said, doubts = [], [Doubt.of_count(gpus, is_brief) for gpus in counts_in(prose)]
    for clause in filter(
        None, map(str.strip, re.split(r"[;:()\[\]|–—]|[.,](?!\d)(?! ?(?:vat|tax))| - ", prose))
    ):
        phrases = _PHRASE.findall(clause)
        terms = [] if _HEDGE.search(re.sub(TERMS["on-demand"], "", clause)) else _terms_in(clause)
        currencies = list(currencies_in(re.sub(rf"(?:{CURRENCY}) ?\d|\d ?(?:{CURRENCY})", " ", clause)))
        named = [*terms, *(PriceUnit(currency=name) for name in currencies)]
        # Alone, "GPU" and "instances" say what the list is about, and not what a price is for.
        bare = clause if phrases else re.sub(rf"\b(?:{GPU}|{INSTANCE})\b", "", clause)
        if (whole := understood(bare)) and (phrases or named or whole.tax):
            if is_name or is_footer or is_brief:
                said.append(whole._replace(gpus=None))
            else:
                doubts.append(Doubt(clause, whole, is_brief))
            continue
        doubts += [Doubt(phrase, understood(phrase), is_brief) for phrase in phrases]
        if is_name:
            said += named
        else:
            doubts += [Doubt(each.term or str(each.currency), each, is_brief) for each in named]
        if re.fullmatch(DURATION, clause):
            said += [PriceUnit(years=durations_in(clause)[0])] if any(each.term for each in said) else []
            doubts.append(Doubt(clause, PriceUnit(term="reserved"), is_brief=False))
    return together([Remark(NOTHING, tuple(doubts)), *map(Remark, said)])


def titles_of(table: Table, heading: str, texts: Mapping[int, str]) -> dict[int, Remark]:
    """What holds from the top (0), and from each line of text that starts a section.

    `texts` are the rows that are only text, by line, and `heading` is that of the accelerators.
    """
    last = max((line for line in table.lines if line not in texts), default=0)
    above = [remark_in(text, is_name=True) for text in (*table.titles, heading) if text]
    whole = together(
        [*above, *(remark_in(text, is_footer=True) for line, text in texts.items() if line > last)]
    )
    sections = {0: whole._replace(unit=whole.unit.over(unit_in(table.unit)))}
    for line, text in texts.items():
        if line < last and (own := remark_in(text, is_name=True)) != Remark():
            sections[line] = Remark(own.unit.over(sections[0].unit), (*own.doubts, *whole.doubts))
    return sections


def together(remarks: Iterable[Remark]) -> Remark:
    """What they disagree about is in doubt."""
    own = list(remarks)
    doubts = [doubt for each in own for doubt in each.doubts]
    unit = NOTHING
    for name in PriceUnit._fields:
        parts = [PriceUnit(**{name: value}) for each in own if (value := getattr(each.unit, name))]
        try:
            unit = agreed(unit, *parts)
        except ValueError:
            doubts += [Doubt(str(getattr(part, name)), part, is_brief=False) for part in parts]
    return Remark(unit, tuple(dict.fromkeys(doubts)))


def _terms_in(prose: str) -> list[PriceUnit]:
    found = [term for phrase in re.findall(rf"\b(?:{_ANY_TERM})\b", prose) if (term := _term_of(phrase))]
    lengths = durations_in(prose)
    years = lengths[0] if len(lengths) == 1 and not re.search(r"\d ?(to|-|–) ?\d", prose) else None
    return [
        PriceUnit(term=term, years=years if term == "reserved" else None) for term in dict.fromkeys(found)
    ]


def _term_of(phrase: str) -> str | None:
    return next((term for term, pattern in TERMS.items() if re.fullmatch(pattern, phrase)), None)


def term_in(cell: str, heading: str) -> PriceUnit:
    """From a column of terms, in which every cell must name one."""
    prose = plain(cell)
    if _NO_TERM.fullmatch(prose):
        return NOTHING
    if re.fullmatch(r"[\d.]+", prose) and (length := re.search("year|month|week|day", plain(heading))):
        prose = f"{prose} {length[0]}"
    unit = understood(prose) or _term_among_words(prose, cell, heading)
    if unit.period == "year":
        unit = unit._replace(period=None, years=unit.years or 1)
    elif unit.period in ("second", "minute", "hour"):
        # That is how often the meter is read, and no unit of the price.
        unit = unit._replace(period=None)
    return unit._replace(term=unit.term or ("reserved" if unit.years else None))


def _term_among_words(prose: str, cell: str, heading: str) -> PriceUnit:
    terms = _terms_in(prose) or (_terms_in(f"reserved {prose}") if durations_in(prose) else [])
    changes_amount = re.search(r"(?<!no )up-?front|%|discount", prose) or _PHRASE.search(
        re.sub(r"per (second|minute|hour)", "", prose)
    )
    if len(terms) != 1 or changes_amount:
        raise ValueError(
            f"it is unclear what {cell!r} under {heading!r} means for the price; write on-demand, spot or "
            "reserved, and work anything else into the price"
        )
    return terms[0]


def refuse_doubts(doubts: Iterable[Doubt], read: PriceUnit, stated: PriceUnit) -> None:
    """`read` is how the price is taken, and `stated` the part of that which the list spells out."""
    for phrase, unit, is_brief in doubts:
        differing = [
            name
            for name in ("gpus", "per", "period", "multiple", "term", "currency")
            if not _holds(name, unit or PriceUnit(period=phrase), read)
        ]
        if any(not getattr(stated, name) or (is_brief and name != "term") for name in differing):
            raise ValueError(
                f"a title or another cell says {phrase!r}, and the price's heading does not; say it there "
                "or in a column named unit, term or gpus, or remove it"
            )


def _holds(name: str, said: PriceUnit, read: PriceUnit) -> bool:
    value = getattr(said, name)
    if name == "gpus" and read.per == "GPU":
        return True
    if name == "per" and value == "GPU" and read.gpus == 1:
        return True
    return value in (None, getattr(read, name))
