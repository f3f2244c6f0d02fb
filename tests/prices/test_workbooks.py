"""A workbook counts as it is shown."""

import openpyxl
import pytest

import rcpscan
from fixtures.price_lists import read_lists, save_ods, save_xlsx

HEADER = ["vendor", "GPU", "price"]
ROWS = [["Quote"], HEADER, ["A", "B200", 5.125], [], ["B", "B200", 1]]


def prices(settings):
    return sorted((offer.vendor, offer.gpu_price) for offer in settings.offers)


def test_a_hidden_row_is_set_aside(tmp_path):
    for path in (
        save_xlsx(tmp_path / "a.xlsx", {"Prices": ROWS}, [5]),
        save_ods(tmp_path / "a.ods", ROWS, [5]),
    ):
        found = read_lists(path)
        assert (prices(found), found.price_lists[0].set_aside) == ([("A", 5.125)], {"hidden": 1})
        assert found.offers[0].read_from == f"{path.name}:3"


@pytest.mark.parametrize(
    ("shown", "currency"),
    [
        ("#,##0.00 [$€-407]", "€"),
        ('_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_)', "$"),
        ("[$$-1009]0.00", "CAD"),
        ("[$$-en-AU]0.00", "AUD"),
        ("[$GBP]\\ 0.00", "GBP"),
        ('0.00" CHF/h"', "CHF"),
        ("[$-409]0.00_€", None),
    ],
)
def test_a_currency_in_a_cells_format_counts(tmp_path, shown, currency):
    found = read_lists(save_xlsx(tmp_path / "a.xlsx", {"Prices": [HEADER, ["A", "B200", (5, shown)]]}))
    assert (prices(found), found.currency) == ([("A", 5)], currency)


def test_an_ods_cell_has_its_currency(tmp_path):
    with pytest.raises(rcpscan.InputError, match=r"GBP .* and USD"):
        read_lists(
            save_ods(tmp_path / "a.ods", [HEADER, ["A", "B200", (5, "USD")], ["B", "B200", (4, "GBP")]])
        )


@pytest.mark.parametrize("purchase", [(400, '0" kEUR"'), (400_000, '#,##0," kEUR"')])
def test_a_format_gives_thousands_and_percentages(tmp_path, purchase):
    rows = [["gpu", "gpus", "purchase", "support", "years"], ["B200", 8, purchase, (0.025, "0.0%"), 4]]
    found = read_lists(save_xlsx(tmp_path / "a.xlsx", {"Bids": rows}))
    assert (found.offers[0].price, found.offers[0].support, found.currency) == (400_000, 10_000, "EUR")


@pytest.mark.parametrize(
    ("value", "shown"), [(400, "CHF 400.00 k"), (400_000, "400 kCHF"), (400_000, "400'000 CHF")]
)
def test_an_ods_cell_counts_with_the_text_that_its_format_shows(tmp_path, value, shown):
    cell = f'<table:table-cell office:value-type="float" office:value="{value}">'
    cell += f"<text:p>{shown}</text:p></table:table-cell>"
    rows = [["gpu", "gpus", "purchase", "years"], ["B200", 8, cell.encode(), 4]]
    found = read_lists(save_ods(tmp_path / "a.ods", rows))
    assert (found.offers[0].price, found.currency) == (400_000, "CHF")


def test_two_sheets_with_one_bid_must_agree(tmp_path):
    sheets = {
        name: [["gpu", "gpus", "purchase", "years"], ["B200", 8, price, 4]]
        for name, price in (("A", 4e5), ("B", 5e5))
    }
    with pytest.raises(rcpscan.InputError, match="two sheets"):
        read_lists(save_xlsx(tmp_path / "a.xlsx", sheets))


def test_each_sheet_is_read_or_named(tmp_path):
    sheets = {"Read me": [["Ask us"]], "On demand": ROWS[:3], "Spot": [HEADER, ["A", "B200", 2]]}
    path = save_xlsx(tmp_path / "a.xlsx", sheets)
    found = read_lists(path)
    assert (prices(found), prices(read_lists(path, term="spot"))) == ([("A", 5.125)], [("A", 2)])
    assert found.offers[0].read_from == "a.xlsx [On demand]:3"
    assert "'Read me'" in found.price_lists[0].findings[0].message
    with pytest.raises(rcpscan.InputError, match=r"\[2026\]:3 and .*\[2027\]:2: two sheets"):
        read_lists(save_xlsx(path, {"2026": ROWS[:3], "2027": [HEADER, ["A", "B200", 6]]}))


def edited(path, change):
    book = openpyxl.load_workbook(save_xlsx(path, {"Prices": ROWS}))
    change(book.active)
    book.save(path)
    return path


def test_a_merged_cell_holds_for_its_rows(tmp_path):
    found = read_lists(edited(tmp_path / "a.xlsx", lambda sheet: sheet.merge_cells("A3:A5")))
    assert (prices(found), found.price_lists[0].rows) == ([("A", 1)], 2)


def test_a_formula_without_a_saved_value_is_named(tmp_path):
    paths = [
        edited(tmp_path / "blank.xlsx", lambda sheet: sheet.cell(3, 3, "=44/8")),
        save_xlsx(tmp_path / "zero.xlsx", {"Prices": [*ROWS[:2], ["A", "B200", "=44/8"]]}),
        save_ods(
            tmp_path / "a.ods", [*ROWS[:2], ["A", "B200", b'<table:table-cell table:formula="of:=44/8"/>']]
        ),
    ]
    for path in paths:
        with pytest.raises(rcpscan.InputError, match=":3: a formula there has no saved value"):
            read_lists(path)


def test_a_far_cell_and_a_broken_file_are_refused(tmp_path):
    with pytest.raises(rcpscan.InputError, match="reaches to row 100,000 and column 16,000"):
        read_lists(edited(tmp_path / "a.xlsx", lambda sheet: sheet.cell(100_000, 16_000, "x")))
    far = b'<table:table-cell table:number-columns-repeated="9999999" office:value-type="string"/>'
    with pytest.raises(rcpscan.InputError, match="past the limit"):
        read_lists(save_ods(tmp_path / "a.ods", [HEADER, [far]]))
    whole = save_xlsx(tmp_path / "a.xlsx", {"Prices": ROWS}).read_bytes()
    for data in (b"no workbook", whole[:200] + bytes(900) + whole[1100:]):
        (tmp_path / "a.xlsx").write_bytes(data)
        with pytest.raises(rcpscan.InputError, match="as a workbook"):
            read_lists(tmp_path / "a.xlsx")
