"""What a reader sees in a report's file, apart from the bytes that vary with the libraries."""

import io
import logging
import re
import zipfile
from base64 import b64decode
from collections.abc import Callable
from html.parser import HTMLParser
from xml.etree.ElementTree import Element, fromstring

from rcpscan import limits
from rcpscan.document.blocks import Document, Table


def reads_the_same(name: str, found: bytes, rendered: bytes, document: Document) -> bool:
    """A PNG has no text to compare, so any is let through. Plain text has no library to excuse it."""
    readers: dict[str, Callable[[bytes], object]] = {
        "png": lambda data: data[:8],
        "svg": _svg,
        "html": _html,
        "docx": _docx,
        "xlsx": _xlsx,
        "pdf": lambda data: _pdf(data, document),
    }
    read = readers.get(name.rpartition(".")[2], bytes)
    expected = read(rendered)
    try:
        return read(found) == expected
    except Exception:  # Each parser has its own ways to refuse a damaged file.
        return False


def _text(element: Element) -> str:
    return " ".join("".join(element.itertext()).split())


def _svg(data: bytes) -> list[str]:
    return [_text(each) for each in fromstring(data).iterfind(".//{*}text")]


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.words: list[str] = []

    def handle_data(self, data: str) -> None:
        self.words += data.split()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "img":
            self.words += _svg(b64decode((dict(attrs)["src"] or "").partition(",")[2]))


def _html(data: bytes) -> list[str]:
    page = _Page()
    page.feed(data.decode())
    page.close()
    return page.words


def _parts(data: bytes, pattern: str) -> dict[str, Element]:
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        entries = [each for each in package.infolist() if re.fullmatch(pattern, each.filename)]
        size = sum(each.file_size for each in entries)
        limits.check_size("the document", size, limits.RESULTS_FILE_BYTES, "")
        return {each.filename: fromstring(package.read(each)) for each in entries}


def _docx(data: bytes) -> dict[str, list[str]]:
    texts = {
        name: [
            "".join(run.text or "" for run in each.iterfind(".//{*}t")) for each in part.iterfind(".//{*}p")
        ]
        for name, part in _parts(data, r"word/.*\.xml").items()
    }
    return {name: paragraphs for name, paragraphs in texts.items() if any(paragraphs)}


def _xlsx(data: bytes) -> list[object]:
    parts = _parts(data, r"xl/.*\.xml")
    strings, book = [_text(each) for each in parts["xl/sharedStrings.xml"]], parts["xl/workbook.xml"]
    seen: list[object] = [(each.get("name"), each.get("state")) for each in book.iterfind(".//{*}sheet")]
    seen += [(each.get("name"), each.text) for each in book.iterfind(".//{*}definedName")]
    for name, part in sorted(parts.items()):
        for cell in part.iterfind(".//{*}row/{*}c"):
            value, kind = cell.findtext("{*}v") or "", cell.get("t", "n")
            if value and kind in ("s", "n"):
                value = strings[int(value)] if kind == "s" else f"{float(value):.14g}"
            if value := value or _text(cell):
                seen.append((name, cell.get("r"), value, cell.findtext("{*}f")))
    return seen


def _pdf(data: bytes, document: Document) -> str:
    """Without what moves when lines and pages break elsewhere: spaces, footers and repeated table heads."""
    from pypdf import PdfReader

    # Its complaints about a damaged file would otherwise go to standard error.
    if not (logger := logging.getLogger("pypdf")).handlers:
        logger.addHandler(logging.NullHandler())
    pages, text = PdfReader(io.BytesIO(data)).pages, ""
    for number, page in enumerate(pages, 1):
        text += _packed(page.extract_text()).replace(
            _packed(f"{document.footer} Page {number} of {len(pages)}"), "", 1
        )
        notes = (each.get_object() for each in page.annotations or ())
        text += "".join(str(note["/Subtype"]) for note in notes if note["/Subtype"] != "/Link")
    tables = (block for block in document.blocks if isinstance(block, Table))
    heads = {_packed("".join(column.title for column in table.columns)) for table in tables}
    for head in sorted(heads, key=lambda each: (-len(each), each)):
        text = text.replace(head, "")
    return text


def _packed(text: str) -> str:
    return re.sub(r"[\s\xad\u200b]", "", text)
