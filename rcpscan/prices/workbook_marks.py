"""What a workbook shows beside its values, and the library leaves out: hidden rows, formats and formulas."""

import posixpath
import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from xml.etree.ElementTree import Element, iterparse, parse
from xml.parsers.expat import ParserCreate
from zipfile import ZipFile

from rcpscan import limits

Place = tuple[int, int]
_TRUE = ("1", "true")
_BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%"}
# In `[$$-1009]` and `[$$-en-CA]`, what follows the sign is a country.
_DOLLARS = {
    "409|en-US": "USD",
    "1009|C0C|..-CA": "CAD",
    "C09|en-AU": "AUD",
    "1409|en-NZ": "NZD",
    "4809|..-SG": "SGD",
}


@dataclass
class Marks:
    """Of one sheet. Rows and columns count from 0."""

    height: int = 0
    width: int = 0
    hidden: set[int] = field(default_factory=set)
    formats: dict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    """By row and column, the text that is shown with the number: a currency, a unit or `%`."""
    formulas: list[Place] = field(default_factory=list)
    merged: list[tuple[Place, Place]] = field(default_factory=list)
    is_stale: bool = False
    """Whether the file asks to be calculated on opening, as it does if a program wrote 0 for each formula."""


def marks_in(archive: ZipFile) -> dict[str, Marks]:
    """By the names of the sheets. Empty for a binary workbook."""
    names = archive.namelist()
    return (
        _of_xlsx(archive)
        if "xl/workbook.xml" in names
        else _of_ods(archive)
        if "content.xml" in names
        else {}
    )


def _of_xlsx(archive: ZipFile) -> dict[str, Marks]:
    book, links = (parse(archive.open(name)) for name in ("xl/workbook.xml", "xl/_rels/workbook.xml.rels"))
    parts = {link.get("Id"): posixpath.join("/xl", link.get("Target", ""))[1:] for link in links.getroot()}
    is_stale = any(each.get("fullCalcOnLoad") in _TRUE for each in book.iterfind(".//{*}calcPr"))
    shown, marks = _shown_by_style(archive), {}
    for sheet in book.iterfind(".//{*}sheet"):
        if sheet.get("state", "visible") == "visible":
            reader = _SheetReader(Marks(is_stale=is_stale), shown)
            # Expat alone is several times as fast as a tree, and a sheet may have millions of elements.
            parser = ParserCreate()
            parser.StartElementHandler = reader.start
            parser.ParseFile(archive.open(parts[_attribute(sheet, "id")]))
            marks[sheet.get("name", "")] = reader.marks
    return marks


class _SheetReader:
    def __init__(self, marks: Marks, shown: dict[str, str]) -> None:
        self.marks, self.shown = marks, shown
        self.row = self.column = -1
        self.cell: dict[str, str] = {}

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        marks = self.marks
        match tag.rpartition(":")[2]:
            case "c":
                self.cell, place = attributes, attributes.get("r")
                self.column = _column(place.rstrip("0123456789")) if place else self.column + 1
            case "v" | "is" | "f" as part:
                if self.row >= marks.height:
                    marks.height = self.row + 1
                if self.column >= marks.width:
                    marks.width = self.column + 1
                if shown := self.shown.get(self.cell.get("s", "0")):
                    marks.formats[self.row][self.column] = shown
                # A formula whose result is text may rightly be empty.
                if part == "f" and self.cell and self.cell.get("t") != "str":
                    marks.formulas.append((self.row, self.column))
            case "row":
                self.row, self.column = int(attributes.get("r", self.row + 2)) - 1, -1
                if attributes.get("hidden") in _TRUE or attributes.get("ht") == "0":
                    marks.hidden.add(self.row)
            case "mergeCell":
                ends = re.findall(r"([A-Z]+)(\d+)", attributes["ref"])
                first, last = ((int(row) - 1, _column(letters)) for letters, row in (ends[0], ends[-1]))
                marks.merged.append((first, last))
            case "extLst":
                self.cell = {}


@cache
def _column(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(letters[::-1])) - 1


def _shown_by_style(archive: ZipFile) -> dict[str, str]:
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = parse(archive.open("xl/styles.xml"))
    own = {
        each.get("numFmtId"): each.get("formatCode", "") for each in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    codes = (own.get(key) or _BUILT_IN_FORMATS.get(key, "") for key in _format_ids(styles.getroot()))
    return {str(index): _shown_by(code) for index, code in enumerate(codes)}


def _format_ids(styles: Element) -> list[str]:
    return [each.get("numFmtId", "") for each in styles.iterfind("{*}cellXfs/{*}xf")]


def _shown_by(code: str) -> str:
    """The text that a number format puts beside a positive number."""
    # A character after _ or * only makes room.
    section = re.sub(r"[_*].", "", code).partition(";")[0]
    bare = re.sub(r'"[^"]*"|\[[^\]]*\]|\\.', "", section)
    if "%" in bare:
        return "%"
    text = ""
    for sign, country, quoted, escaped, loose in re.findall(
        r'\[\$([^\]-]*)(?:-([\w-]+))?\]|\[[^\]]*\]|"([^"]*)"|\\(.)|([A-Z]{0,2}\$|[€£¥₹₩])', section
    ):
        dollar = (
            code for countries, code in _DOLLARS.items() if re.fullmatch(f"(?i)0*({countries})", country)
        )
        text += f" {next(dollar, sign) if sign == '$' else sign} " if sign else quoted + escaped + loose
    # A comma after the digits shows thousands of a number that is stored in full.
    return _without_multiple(text) if re.search(r"[0#],+(?![0#,])", bare) else " ".join(text.split())


def _without_multiple(text: str) -> str:
    multiples = r"(?i)\b(?:[kmt](?=eur|usd|gbp|chf)|(?:k|m|mn|mio|tsd|thousands?|millions?)\b)"
    return " ".join(re.sub(multiples, "", text).split())


def _of_ods(archive: ZipFile) -> dict[str, Marks]:
    sheets, marks, row = {}, Marks(), 0
    for _, element in iterparse(archive.open("content.xml")):
        if element.tag.endswith("}table-row"):
            row = _mark_ods_row(element, row, marks)
            element.clear()
        elif element.tag.endswith("}table"):
            sheets[_attribute(element, "name")], marks, row = marks, Marks(), 0
    return sheets


def _mark_ods_row(element: Element, row: int, marks: Marks) -> int:
    """Gives the number of the next row. One element may stand for many rows or cells that are alike."""
    rows, column = range(row, row + int(_attribute(element, "number-rows-repeated") or 1)), 0
    for cell in element:
        said = {key.rpartition("}")[2]: value for key, value in cell.items()}
        columns = range(column, column := column + int(said.get("number-columns-repeated", 1)))
        if not ("value-type" in said or "formula" in said):
            continue
        marks.height, marks.width = rows.stop, max(marks.width, columns.stop)
        if marks.height * marks.width > limits.WORKBOOK_CELLS:
            break
        if shown := _shown_in_ods(said, " ".join("".join(each.itertext()) for each in cell.findall("{*}p"))):
            for each in rows:
                marks.formats[each] |= dict.fromkeys(columns, shown)
        if "value-type" not in said and len(cell) == 0:
            marks.formulas += [(each, place) for each in rows for place in columns]
        if (span := int(said.get("number-rows-spanned", 1))) > 1:
            marks.merged.append(((row, columns.start), (row + span - 1, columns.start)))
    if _attribute(element, "visibility") in ("collapse", "filter"):
        marks.hidden.update(range(row, min(rows.stop, marks.height, limits.WORKBOOK_CELLS)))
    return rows.stop


def _shown_in_ods(said: dict[str, str], shown: str) -> str:
    """An ODS cell keeps the text that its format gave, so the number is taken out of that."""
    if said.get("value-type") not in ("float", "currency"):
        return "%" if said.get("value-type") == "percentage" else ""
    number = re.search(r"\d([\d.,'’\s]*\d)?([eE][-+]?\d+)?", shown)
    text = f"{shown[: number.start()]} {shown[number.end() :]}".strip("-−() ") if number else ""
    if currency := said.get("currency"):
        return f"{currency} {''.join(text.partition('/')[1:])}".strip()
    value = abs(float(said.get("value", 0)))
    is_in_full = number and re.sub(r"\D", "", number[0]).startswith((f"{value // 1:.0f}", f"{value:.0f}"))
    return text.strip() if is_in_full else _without_multiple(text)


def _attribute(element: Element, name: str) -> str:
    """In whatever namespace."""
    return next((value for key, value in element.items() if key.endswith(f"}}{name}")), "")
