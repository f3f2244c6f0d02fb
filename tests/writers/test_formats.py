import csv
import html
import io
import json
import re
import zipfile
from xml.etree import ElementTree

import docx
import openpyxl
import pypdf
import pytest
from markdown_it import MarkdownIt

import rcpscan
from fixtures import logs
from rcpscan.store.notices import NOT_VERIFIED, TRADEMARK
from rcpscan.writers.markdown import escape

HOSTILE = ["=1+1", "<script>", '#read("x")', "$a$", "a|b", "Платформа", "_[x](y)*z*", "[/red] &amp;"]


def markup_text(markup):
    return html.unescape(re.sub(r"<[^>]*>", " ", markup))


def rendered(markdown):
    return MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown)


def texts(folder):
    """What a reader sees in each format."""
    word, book = docx.Document(folder / "report.docx"), openpyxl.load_workbook(folder / "report.xlsx")
    seen = {
        "md": markup_text(rendered((folder / "report.md").read_text())),
        "html": markup_text((folder / "report.html").read_text()),
        "pdf": " ".join(page.extract_text() for page in pypdf.PdfReader(folder / "report.pdf").pages),
        "docx": " ".join(word.element.xpath("//w:t/text()")),
        "xlsx": " ".join(
            cell.value for sheet in book for row in sheet for cell in row if cell.data_type == "s"
        ),
    }
    return {name: "".join(text.split()) for name, text in seen.items()}


def shows(text, phrase):
    return "".join(phrase.split()) in text


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("SOURCE_DATE_EPOCH", raising=False)
        return rcpscan.report("demo", tmp_path_factory.mktemp("demo"), price=3, deadline="3h").folder


def test_every_format_answers_in_order_with_its_notices(demo):
    questions = [
        "cheapest that meets",
        "each hour saved cost",
        "How sure",
        "Why does the cost",
        "What would flip",
        "Where is the data",
    ]
    for name, text in texts(demo).items():
        places = [text.index("".join(question.split())) for question in questions]
        assert places == sorted(places), name
        assert all(
            shows(text, phrase) for phrase in (NOT_VERIFIED, TRADEMARK, "derived metrics", "synthetic")
        ), name


def test_synthetic_is_on_every_page_sheet_and_chart(demo):
    assert all("synthetic" in page.extract_text() for page in pypdf.PdfReader(demo / "report.pdf").pages)
    assert all("synthetic" in sheet["A2"].value for sheet in openpyxl.load_workbook(demo / "report.xlsx"))
    assert "synthetic" in docx.Document(demo / "report.docx").sections[0].footer.paragraphs[0].text
    charts = list(demo.glob("figures/*.svg"))
    assert len(charts) == 6
    assert all("synthetic" in chart.read_text() for chart in charts)


@pytest.mark.parametrize(("paper", "width"), [("a4", 595), ("letter", 612)])
def test_page_one_stands_alone(tmp_path, paper, width):
    rcpscan.report("demo", tmp_path, formats="pdf", paper=paper, price=3, deadline="3h")
    page = pypdf.PdfReader(tmp_path / "report.pdf").pages[0]
    for phrase in (
        "faster",
        "Table 1",
        "Figure 1",
        "What these figures are not",
        "www.mlcommons.org",
        "Page 1 of",
    ):
        assert shows("".join(page.extract_text().split()), phrase)
    assert (round(page.mediabox.width), len(page.images)) == (width, 0)


def test_docx_has_real_structure(demo):
    word = docx.Document(demo / "report.docx")
    assert {"Title", "Heading 1", "Caption", "List Bullet"} <= {
        paragraph.style.name for paragraph in word.paragraphs
    }
    assert len(word.element.xpath("//wp:docPr[string-length(@descr) > 20]")) == len(word.inline_shapes) == 3
    assert len(word.element.xpath("//w:tblHeader")) == len(word.tables)
    assert not word.element.xpath("//w:rFonts | //w:sz | //w:color")


def test_xlsx_costs_follow_the_price_cell(demo):
    formulas, values = (
        openpyxl.load_workbook(demo / "report.xlsx", data_only=cached) for cached in (False, True)
    )
    assert (formulas.defined_names["price"].value, values["Cost"]["B3"].value) == ("Cost!$B$3", 3)
    found = [
        (sheet.title, cell) for sheet in formulas for row in sheet for cell in row if cell.data_type == "f"
    ]
    assert len(found) == 9
    for title, cell in found:
        quantity = values[title][re.search(r"price\*(\w+)", cell.value)[1]].value
        assert values[title][cell.coordinate].value == pytest.approx(3 * quantity)


def test_html_is_self_contained(demo):
    assert not re.search(r'(src|href)="(?!data:)|<link', (demo / "report.html").read_text())


def test_text_from_logs_stays_text(folder, tmp_path, cli):
    files = {
        f"{index}-{seed}.log": logs.log(seed=seed, platform=platform, block=8 + index + seed)
        for index, platform in enumerate(HOSTILE)
        for seed in (1, 2)
    }
    source = folder(files | {"escape.log": logs.log(platform="\x1b[2J\x00")})
    out = rcpscan.report(source, tmp_path / "out", gpus=8, price=1, title="=2+2 <b>").folder
    terminal = cli("summary", source).stdout
    chart = "".join(ElementTree.parse(out / "figures" / "seeds.svg").getroot().itertext())
    for name, text in (
        texts(out) | {"terminal": "".join(terminal.split()), "svg": "".join(chart.split())}
    ).items():
        assert [platform for platform in HOSTILE if not shows(text, platform)] == [], name
        assert "\x1b" not in text
    assert (out / "report.html").read_text().count("<script") == 1, "only the one that sorts tables"
    assert "<script" not in (out / "report.md").read_text()
    book = openpyxl.load_workbook(out / "report.xlsx")
    assert all(
        cell.value.startswith("=IF(ISNUMBER")
        for sheet in book
        for row in sheet
        for cell in row
        if cell.data_type == "f"
    )
    assert "'=1+1" in [
        row["platform"] for row in csv.DictReader(io.StringIO((out / "tables" / "groups.csv").read_text()))
    ]


@pytest.mark.parametrize(
    "text", ["- a", "1. a", "# a", "a_b_ _c_", "~~a~~ `b` ![c](d)", "a\\", "---", "> a", "<http://a>"]
)
def test_markdown_escaping(text):
    assert rendered(escape(text)) == f"<p>{html.escape(text)}</p>\n"


def test_the_same_bytes_from_another_process_and_from_saved_results(demo, cli, tmp_path):
    (tmp_path / "matplotlibrc").write_text("font.size: 30\n")
    cli(
        "report",
        demo / "results.json",
        "--out",
        "again",
        "--offline",
        env={"TZ": "Asia/Tokyo", "PYTHONHASHSEED": "5"},
    )
    assert (tmp_path / "again" / "manifest.json").read_text() == (demo / "manifest.json").read_text()


def test_source_date_epoch(tmp_path, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1790000000")
    rcpscan.report("demo", tmp_path)
    dates = (
        pypdf.PdfReader(tmp_path / "report.pdf").metadata.creation_date,
        docx.Document(tmp_path / "report.docx").core_properties.created,
        openpyxl.load_workbook(tmp_path / "report.xlsx").properties.created,
    )
    assert {f"{date:%F %T}" for date in dates} == {"2026-09-21 14:13:20"}


def test_a_report_holds_nothing_private(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("USER", "someone")
    monkeypatch.setenv("GITHUB_TOKEN", "synthetic-token")
    damaged = {"x.log": logs.log(seed=9) + ':::MLLOG {"file": "/home/someone/train.py\n'}
    written = rcpscan.report(folder(logs.scaling_set() | damaged, "someone"), tmp_path / "out")
    for path in written.files:
        parts = [path.read_bytes()]
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as package:
                parts = [package.read(name) for name in package.namelist()]
        assert not re.search(rb"someone|synthetic-token|%s" % re.escape(bytes(tmp_path)), b"".join(parts)), (
            path
        )
    assert all(shows(text, "x.log:27") and "someone" not in text for text in texts(written.folder).values())


def test_a_round_report(folder, tmp_path):
    files = logs.result("A", "one", range(10, 20)) | logs.result("A", "two", range(6, 16), nodes=2)
    out = rcpscan.report(folder(files, "v5.1"), tmp_path / "out", prices={"X1": 2}, deadline="1h").folder
    for name, text in texts(out).items():
        assert all(
            shows(text, phrase)
            for phrase in ("not the compliance checker", "have not been through", "Choose A one")
        ), name
    assert json.loads((out / "results.json").read_text())["groups"][0]["system"] == "two"


def test_a_vendors_name_stays_text_in_a_plan(tmp_path):
    with (tmp_path / "offers.csv").open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows(
            [("vendor", "accelerator", "price"), *((name, "B200", 5) for name in HOSTILE)]
        )
    out = tmp_path / "out"
    rcpscan.plan("v5.1", benchmark="llama2_70b_lora", size=8, prices=tmp_path / "offers.csv", out=out)
    for name, text in texts(out).items():
        assert [vendor for vendor in HOSTILE if not shows(text, vendor)] == [], name
    book = openpyxl.load_workbook(out / "report.xlsx")
    formulas = [cell.value for sheet in book for row in sheet for cell in row if cell.data_type == "f"]
    assert formulas
    assert [each for each in formulas if not each.startswith("=IF(")] == []
