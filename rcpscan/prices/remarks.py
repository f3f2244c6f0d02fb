"""What titles, notes and a column of terms say of a price. Free text is followed only where it is plain."""

import re
from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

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
from rcpscan.settings.quantities import is_dollar

_PERIODS = "sec|second|min|minute|hour|hr|day|week|wk|month|mo|quarter|year|yr|annum"
_PHRASE = re.compile(
    rf"(?:\bper[ -]|/ ?)(?:(?:{GPU}|{INSTANCE})[ -])?(?:{GPU}|{INSTANCE}|{_PERIODS})\b"
    rf"|\b(?:hourly|monthly|daily|weekly|quarterly|yearly|annual|annually)(?= (?:{MONEY})\b(?! card)|$)"
    r"|\b(?:partial|all|full)[- ]?up-?front\b"
    rf"|\b(?:cents|thousands?|millions?|tsd|mio)\b|(?<![\d,.])'?000s\b|'000\b|\b[kmt](?:eur|usd|gbp|chf)\b"
    rf"|(?<![\w.])[km] ?[$€£]|[$€£] ?[km]\b|\b(?:{GPU}|{INSTANCE})[ -](?:hour|month)s?\b|^(?:month"
    r"|node|instance)$"
)
_ANY_TERM = "|".join(TERMS[term] for term in ("on-demand", "spot", "reserved", "other"))
# Most cells say nothing of a price, and this spares them the closer look.
MAY_SPEAK = re.compile(
    r"(?i)[$€£¥₹₩/×]|(?<![a-z])x|\dx|000|gpu|per\b|ly\b|annual|hour|month|year|yr|card|chip|device"
    r"|acceler|node|instance|cents|thousand|million|tsd|mio|way|pack|sxm|oam|pcie|nvl|dual|quad|octo|two|four"
    rf"|eight|sixteen|vat|tax|front|week|day|demand|{_ANY_TERM}|{CURRENCY.replace(r'\b', '')}"
)
_HEDGE = re.compile(r"\b(also|see|not|no|non|rights|vary|varies|unlike)\b")
_ADVERTISING = re.compile(r"\b(available|request|contact|ask|save|talk to)\b")
_OF_SOMETHING_ELSE = re.compile(
    r"\b(storage|egress|disk|traffic|per [gt]i?b)\b"
    r"|\b(billed|billing|metered|charged) (per|by the) (second|minute)\b|\b(billed|invoiced|paid) monthly$"
)
_BINDING = re.compile(r"\b(min|minimum|contract|term|lease)\b")
_NO_TERM = re.compile(
    r"|none|n/?a|-|0|consumption|regular|dedicated|flexible|default|\d+ (second|minute|hour)s?"
)
FEW_WORDS = 5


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
    on_support: str = ""
    """A text that gives support a period."""


def remark_in(text: str, where: Literal["name", "title", "footer", "note"]) -> Remark:
    """In a name or a short title, a term or a currency holds whatever other words stand beside it."""
    prose = re.sub(r"https?://\S+", "", plain(text))
    if (
        re.search(r"\b(support|maintenance)\b.*\b(per|for the|monthly|total)\b", prose)
        and len(prose.split()) < 2 * FEW_WORDS
    ):
        return Remark(on_support=text)
    is_short = len(prose.split()) < FEW_WORDS
    is_brief = is_short and where in ("name", "note")
    said: list[PriceUnit] = []
    doubts = [Doubt.of_count(gpus, is_brief) for gpus in counts_in(prose)]
    for clause in _clauses(prose):
        phrases, named = _PHRASE.findall(clause), _named_in(clause, _ADVERTISING.search(prose) is not None)
        if length := re.fullmatch(DURATION, clause):
            is_term = where != "note" or any(each.term for each in said)
            named, length_alone = [], PriceUnit(term="reserved", years=durations_in(length[0])[0])
            said += [length_alone] if is_term else []
            doubts += [] if is_term else [Doubt(clause, length_alone, is_brief)]
        # Alone, "GPU" and "instances" say what the list is about, and not what a price is for.
        whole = understood(
            clause if phrases else re.sub(rf"\b(?:{GPU}|{INSTANCE}|min|minimum)\b", "", clause)
        )
        if whole and (phrases or named or whole.tax) and (is_short or where != "note"):
            said.append(whole._replace(gpus=None))
            continue
        doubts += [Doubt(phrase, understood(phrase), is_brief) for phrase in phrases]
        is_label = where == "name" or (where == "title" and len(clause.split()) <= FEW_WORDS)
        for each in named:
            if is_label or (where == "title" and each.currency):
                said.append(each)
            else:
                doubts.append(Doubt(each.term or str(each.currency), each, is_brief))
    return together([Remark(NOTHING, tuple(doubts)), *map(Remark, said)])


def _clauses(prose: str) -> list[str]:
    parts = map(str.strip, re.split(r"[;:()\[\]|–—]|(?<!\bmin)[.,](?!\d)(?! ?(?:vat|tax))| - ", prose))
    return [part for part in parts if part and not _OF_SOMETHING_ELSE.search(part)]


def _named_in(clause: str, is_advertising: bool) -> list[PriceUnit]:
    """Its terms, and its currencies other than those of an amount."""
    is_hedged = is_advertising or _HEDGE.search(re.sub(f"{TERMS['on-demand']}|no upfront", "", clause))
    currencies = currencies_in(re.sub(rf"(?:{CURRENCY}) ?\d|\d ?(?:{CURRENCY})", " ", clause))
    return [*([] if is_hedged else _terms_in(clause)), *(PriceUnit(currency=name) for name in currencies)]


def titles_of(table: Table, heading: str, texts: Mapping[int, str]) -> dict[int, Remark]:
    """What holds from the top (0), and from each line of text that starts a section.

    `texts` are the rows that are only text, by line, and `heading` is that of the accelerators.
    """
    last = max((line for line in table.lines if line not in texts), default=0)
    above = [remark_in(text, "title") for text in (*table.titles, heading) if text]
    whole = together([*above, *(_footer(text) for line, text in texts.items() if line > last)])
    sections = {0: whole._replace(unit=whole.unit.over(unit_in(table.unit)))}
    before = sections[0]
    for line, text in ((line, text) for line, text in texts.items() if line < last):
        own = remark_in(text, "title")
        if not own.unit.term and re.match(r"(standard|regular|dedicated)\b", plain(text)):
            own = own._replace(unit=own.unit._replace(term="on-demand"))
        unit, doubts = own.unit.over(sections[0].unit), [*own.doubts, *whole.doubts]
        # "Europe" may be a part of "Spot instances", or come after it.
        earlier = [before.unit, *(doubt.unit for doubt in before.doubts if doubt.unit)]
        for term in (
            {each.term for each in earlier} - {None, "on-demand", unit.term} if not own.unit.term else ()
        ):
            doubts.append(Doubt(str(term), PriceUnit(term=term), is_brief=False))
        sections[line] = before = Remark(
            unit, tuple(dict.fromkeys(doubts)), own.on_support or whole.on_support
        )
    return sections


def _footer(text: str) -> Remark:
    """A footnote may be about one row or about all, so only its currency and tax are taken as they stand."""
    remark = remark_in(text.lstrip("*†‡ "), "footer")
    general = PriceUnit(currency=remark.unit.currency, tax=remark.unit.tax)
    if not re.match(r"[*†‡¹²³⁴-⁹]", text) or remark.unit == general:
        return remark
    return remark._replace(
        unit=general, doubts=(*remark.doubts, Doubt(text, remark.unit._replace(currency=None), False))
    )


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
    return Remark(unit, tuple(dict.fromkeys(doubts)), max((each.on_support for each in own), default=""))


def _terms_in(prose: str) -> list[PriceUnit]:
    found = [term for phrase in re.findall(rf"\b(?:{_ANY_TERM})\b", prose) if (term := _term_of(phrase))]
    lengths = durations_in(prose)
    found = found or (["reserved"] if lengths and _BINDING.search(prose) else [])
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
    return unit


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
                f"a title, a footer or another cell says {phrase!r}, and the price's heading does "
                "not; say it there or in a column named unit, term or gpus, or remove it"
            )


def _holds(name: str, said: PriceUnit, read: PriceUnit) -> bool:
    value = getattr(said, name)
    if name == "gpus" and read.per == "GPU":
        return True
    if name == "per" and value == "GPU" and read.gpus == 1:
        return True
    if name == "currency" and value == "$" and is_dollar(read.currency or ""):
        return True
    return value in (None, getattr(read, name))
