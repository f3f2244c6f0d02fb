"""From what people save to offers."""

import subprocess
import sys

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

import rcpscan
from rcpscan.files import decoded
from rcpscan.records.offers import Running
from rcpscan.settings.prices import read_price_list


@pytest.fixture
def read(tmp_path):
    def save_and_read(text, name="a.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return read_price_list(tmp_path / name)

    return save_and_read


def rates(prices):
    return {
        offer.accelerator: offer.gpu_hour(Running(utilisation=0.5)) for offer in prices.offers
    }, prices.currency


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "accelerator,price,currency\nH100,2.5,EUR\nB200,5,EUR\n"),
        (
            "a.csv",
            "Prices of May;;\r\n;;\r\nGPU;Note;Price per GPU-hour (EUR)\r\nH100;x;2,50\r\n;;\r\n B200 ;;5",
        ),
        ("a.csv", 'sep=,\n"Price","Accelerator"\n"2,50 EUR",H100\n5 €,B200'),
        ("a.tsv", "MODEL\tEUR/hour\rH100\t2.5\rB200\t5\r"),
        ("a.toml", 'currency = "EUR"\n[prices]\nH100 = 2.5\nB200 = "5 €"'),
    ],
)
def test_price_lists_as_people_save_them(read, name, text, encoding):
    assert rates(read(text, name, encoding)) == ({"H100": 2.5, "B200": 5}, "EUR")


@given(st.text(st.characters(codec="utf-8", exclude_characters="\ufeff", exclude_categories=["Cc"])))
def test_valid_utf8_is_never_read_as_anything_else(tmp_path, text):
    assert decoded(text.encode(), tmp_path)[0] == text


def test_workbooks(tmp_path):
    def save(*sheets):
        with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
            for rows in sheets:
                sheet = book.add_worksheet()
                for number, row in enumerate(rows, 2):
                    sheet.write_row(number, 1, row)
        return read_price_list(tmp_path / "a.xlsx")

    table = [["Quote"], ["GPU", "GPUs", "Price (€)"], ["H100", 8, 17], [], ["B200", 1, 5.125]]
    assert rates(save([], [["Read me"]], table)) == ({"H100": 2.125, "B200": 5.125}, "€")
    with pytest.raises(rcpscan.InputError, match=r"a\.xlsx:8: needs"):
        save([*table, ["X1"]])
    with pytest.raises(rcpscan.InputError, match="Sheet1 and Sheet2"):
        save(table, table)
    (tmp_path / "a.xlsx").write_text("no workbook")
    with pytest.raises(rcpscan.InputError, match="as a workbook"):
        read_price_list(tmp_path / "a.xlsx")


@pytest.mark.parametrize(
    "text",
    [
        "Instance,GPU,GPUs,vCPUs,Memory,Price per hour\nbig,H100,8,192,2 TB per node,$16",
        "gpu,GPU count,price per GPU-hour\nH100,8,2",
        "gpu,gpus per node,PricePerNodeHour\nH100,8x,16",
        "gpu,price (per 8 GPUs)\nH100,16",
        "gpu,hourly cost of 4-GPU server\nH100,8",
        "gpu,price per instance\n8x H100,16",
        "gpu,price per instance\nH100 (x8),16",
        "gpu,$/GPU/hr\n8xH100,2",
        "gpu,price (USD/mo)\nH100,730",
        "gpu,price\nH100,730 per month",
        "gpu,gpus,price,unit,period\nH100,8,5840,per node,monthly",
        "gpu,price,source\nH100,2,https://example.com/instance",
        "Prices per node\ngpu,gpus,price\nH100,8,16",
    ],
)
def test_what_a_price_is_for(read, text):
    assert rates(read(text))[0] == {"H100": 2}


@pytest.mark.parametrize(
    "name", ["Synthetic X1", "Acme 9X", "MI300X 192 GB", "H100 PCIe x16", "Gaudi 2 card"]
)
def test_other_numbers_in_a_name_are_no_count(read, name):
    assert rates(read(f"gpu,price\n{name},2"))[0] == {name: 2}


def test_a_column_for_the_form_or_memory_narrows_the_chip(read):
    prices = read("gpu,form factor,VRAM (GB),price\nA100,SXM,40,1\nA100,SXM,80,2\nB200,SXM,180,5")
    assert rates(prices)[0] == {"A100 SXM 40GB": 1, "A100 SXM 80GB": 2, "B200": 5}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("gpu,price\nH100,2,50", ":2: more cells"),
        ("gpu;price\nH100;1.250", ":2: '1.250' could be"),
        ("gpu,price\n\nH100,", ":3: needs"),
        ("gpu,price\nH100,$2\nB200,€3", ":3: mixes"),
        ("gpu,price\nH100 SXM,2\nNVIDIA h100-sxm5,3", ":3: a second price"),
        ("H100,2", "no header row"),
        ('gpu,price,note\nH100,2,"open\nB200,5,', "quotes"),
        ("gpu,price (per day)\nH100,2", "what 'day'"),
        ("gpu,price (cents)\nH100,2", "what 'cents'"),
        ("gpu,price per node\nH100,2", "how many GPUs"),
        ("instance,gpu,price\nbig,H100,16", "how many GPUs"),
        ("gpu,price\nTPU v5p-8,16", "how many GPUs"),
        ("gpu,price\n8x H100,16", "one GPU or for 8"),
        ("gpu,gpus,price per 8 GPUs\nH100,4,16", "for 8 GPUs and for 4"),
        ("gpu,gpus,price\nH100,0.5,16", "no count"),
        ("gpu,count (nodes),price\nH100,2,16", "unclear what"),
        ("gpu,price,spot price\nH100,2,1", "each look like the price"),
        ("gpu,nodes,price\nH100,2,32", "under 'nodes'"),
        ("gpu,price,discount\nH100,2,10%", "under 'discount'"),
        ("gpu,price,note\nH100,16,per node", "says 'per node'"),
        ("gpu,price,description\nH100,16,8x H100 with NVLink", "says '8 GPUs'"),
        ("Monthly prices\ngpu,price\nH100,1500", "says 'monthly'"),
        ("gpu,gpus,purchase\nH100,8,400000", "needs its years"),
    ],
)
def test_unclear_price_lists_are_refused(read, rows, message):
    with pytest.raises(rcpscan.InputError, match=message):
        read(rows)


def test_a_key_of_a_table_that_is_no_accelerator_is_refused(read):
    with pytest.raises(rcpscan.InputError, match="gpus: a table holds"):
        read("gpus = 8\nH100 = 16", "a.toml")


def test_a_small_list_needs_no_polars(tmp_path):
    (tmp_path / "a.csv").write_text("gpu,price\nSynthetic GPU,2")
    code = "import rcpscan, sys; rcpscan.summary('demo', prices='a.csv'); assert 'polars' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)


@pytest.mark.parametrize(
    ("heading", "cell"),
    [
        *(
            ("configuration", cell)
            for cell in ("8x SXM", "8xSXM5", "SXM x8", "8-way", "eight GPUs", "8 cards")
        ),
        ("notes", "HGX board (8×)"),
        ("GPU memory", "8x 180GB"),
        ("network", "NVLink over 8 GPUs"),
    ],
)
def test_a_count_in_a_column_that_is_not_read_is_never_ignored(read, heading, cell):
    with pytest.raises(rcpscan.InputError, match=r"(?i)says '8 GPUs'"):
        read(f"accelerator,{heading},price\nB200,{cell},32\n")
    assert rates(read(f"accelerator,{heading},gpus,price\nB200,{cell},8,32\n"))[0] == {"B200": 4}


@pytest.mark.parametrize("cell", ["1x OAM", "PCIe x16", "x86 host", "2x Xeon", "8x 400G IB", "24x7 support"])
def test_other_multiples_are_no_count_of_gpus(read, cell):
    assert rates(read(f"accelerator,configuration,price\nB200,{cell},4\n"))[0] == {"B200": 4}
