"""Small helpers for text that came from logs or users, and for sentences about it."""

import re
from collections.abc import Iterable
from unicodedata import normalize

# Controls, lone surrogates, and the marks that reorder or break a line of text.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """The text with anything that a terminal or an XML file would act on spelled out."""
    if text.isprintable():
        return text
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def words(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"[^\W_]+", normalize("NFKC", text).casefold()))


def listed(items: Iterable[str], most: int = 8) -> str:
    """`a, b and c`, cut short after `most` items."""
    shown = list(items)
    if len(shown) > most:
        shown = [*shown[:most], f"{len(shown) - most:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def joined(*parts: str | None) -> str:
    """Those that have anything to say, with spaces between."""
    return " ".join(filter(None, parts))


def clause(sentence: str | None) -> str | None:
    """A sentence as the end of another."""
    return sentence and sentence[0].lower() + sentence[1:].rstrip(".")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def nearest(typed: str, names: set[str]) -> str:
    """A clause to end a message about a name that matches nothing."""
    from difflib import get_close_matches

    folded = {name.casefold(): name for name in sorted(names)}
    found = get_close_matches(typed.casefold(), folded, 1, 0)
    return f"; the nearest is {folded[found[0]]}" if found else ""
