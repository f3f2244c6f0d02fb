"""What a row's amount is for, in the forms that people write."""

import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

import rcpscan
from fixtures.price_lists import read_lists
from rcpscan.files import decoded

RUNNING = {"utilisation": "50%", "electricity": 0.2, "pue": 1.3}


@pytest.fixture
def read(tmp_path):
    def save_and_read(text, name="a.csv", encoding="utf-8", **options):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return read_lists(tmp_path / name, **RUNNING | options)

    return save_and_read


def rates(settings):
    return pytest.approx({offer.accelerator: offer.gpu_hour(settings) for offer in settings.all_offers})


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
        ("a.csv", "Rate card 2027 (EUR, excl. VAT)\nproduct,rate\nH100,2.5\nB200,5\nAll rights reserved"),
        ("a.tsv", "MODEL\tEUR/hour\rH100\t2.5\rB200\t5\r"),
        ("a.toml", 'currency = "EUR"\n[prices]\nH100 = 2.5\nB200 = "5 €"'),
    ],
)
def test_price_lists_as_people_save_them(read, name, text, encoding):
    found = read(text, name, encoding)
    assert (rates(found), found.currency) == ({"H100": 2.5, "B200": 5}, "EUR")


@pytest.mark.parametrize(
    "text",
    [
        "All prices in CAD\ngpu,price\nB200,$5",
        "gpu,price\nB200,$5\nRates in Canadian dollars",
        "gpu,price ($)\nB200,C$5",
    ],
)
def test_a_title_says_which_dollar_a_sign_is(read, text):
    assert read(text).currency == "CAD"


@pytest.mark.parametrize(("title", "worth"), [("Prices in CNY", 125), ("Prices in JPY", 6), ("Prices", 6)])
def test_a_title_says_whether_a_sign_is_the_yuan_or_the_yen(read, title, worth):
    found = read(f"{title}\ngpu,price\nB200,¥1000", currency="EUR", exchange=["CNY=0.125", "JPY=0.006"])
    assert rates(found) == {"B200": worth}


def test_yen_are_not_taken_for_the_yuan_that_is_asked_for(read):
    with pytest.raises(rcpscan.InputError, match="--exchange JPY=RATE"):
        read("Prices in JPY\ngpu,price\nB200,¥1000", currency="CNY")


@given(st.text(st.characters(codec="utf-8", exclude_characters="\ufeff", exclude_categories=["Cc"])))
def test_valid_utf8_is_never_read_as_anything_else(tmp_path, text):
    assert decoded(text.encode(), tmp_path)[0] == text


@pytest.mark.parametrize(
    "text",
    [
        "Instance,GPU,GPUs,vCPUs,Memory,Price per hour\nbig,H100,8,192,2 TB per node,$16",
        "gpu,GPU count,price per GPU-hour\nH100,8,2",
        "gpu,gpus per node,PricePerNodeHour\nH100,8x,16",
        "GPU type,GPU,price\nH100,8,16",
        "gpu,price (per 8 GPUs)\nH100,16",
        "gpu,hourly cost of 4-GPU server\nH100,8",
        "gpu,price per instance\n8x H100,16",
        "gpu,price per instance\nH100 (x8),16",
        "gpu,price\n8x H100,2",
        "instance,gpu,price\ngpu_8x_h100,H100,16",
        "gpu,$/GPU/hr\n8xH100,2",
        "gpu,price (USD/mo)\nH100,730",
        "gpu,price\nH100,730 per month",
        'gpu,price\nH100,"$8,760/year"',
        "gpu,price (kEUR a year)\nH100,8.76",
        "Monthly prices\ngpu,price\nH100,730",
        "gpu,price (per day)\nH100,48",
        "gpu,price (cents)\nH100,200",
        "gpu,price\nH100,200p",
        "gpu,price per instance\nDual H100,4",
        "gpu,price\nH100,2\n½ H100,1\nHalf H100,1\n0.5x H100,1\nH100-20C,1\nH100 50%,1\nMIG slices\nH100,1",
        "gpu,price\nH100,2\nH100 (sold out),1\nH100 scratch storage,1\nComing soon\nH100,1",
        "gpu,cards,price per month\nH100,8,5840",
        "gpu,price,valid from\nH100,1,2025-01-01\nH100,2,2026-12-01",
        "gpu,price,billing cycle\nH100,8760,Annually",
        "vendor,gpu,price\nA 1-year commit,H100,1",
        "gpu,price,min. term,min GPUs\nH100,2,1 hour,1",
        "gpu,price per month (billed annually)\nH100,730",
        "date,gpu,label,price\n2025-01-01,NVIDIA H100,old,1\n2026-01-01,H100,new,2",
        "gpu,price 2027 (as of 1 May),notes\nH100,2,supports MIG\nH100,1,MIG 1g.10gb",
        "gpu,gpus,PRICE/GPU/HR*\nH100²,8¹,$2³",
        "gpu,gpus,GPU price per hour\nH100,8,2",
        "gpu,gpus,price per GPU-hour\nH100,1-8,2",
        "gpu,price,Year,Month\nH100,2,2025,12",
        "gpu,gpus,price\n,,per GPU\nH100,8,2",
        "Reserved capacity: contact sales\nAnnual rate card\ngpu,price\nH100,2\nBilled per second",
        "gpu,price\nH100,2\nStorage is 0.10 per GB per month\nSupport: per month",
        "gpu,price,notes\nH100,2,\nH100,1,sold out\nH100,from 1,\nH100 (shared),1,\nH100 20GB,1,",
        "time stamp,date,gpu,price\n,2027-01-02 00:44,H100,1\n,2027-01-02 3:23 pm,H100,2",
        "gpu,price,notes\nH100,1,12 month minimum",
        "gpu,price,years\nH100,1,3",
        "gpu,price,type\nH100,1,1yr",
        "gpu,price\nSavings Plans\nH100,1",
        "gpu,price\nH100,0.000555555556/s",
        "gpu,price excl. VAT,price incl. VAT\nH100,2,2.4",
        "gpu,price\nH100,2 excl. VAT",
        "gpu,gpus,price,unit,period\nH100,8,5840,per node,monthly",
        "gpu,gpus,price,note\nH100,8,2,per GPU",
        "gpu,gpus,price\nH100,8,2\nAll prices are per GPU-hour",
        "gpu,price,source\nH100,2,https://example.com/instance",
        "Prices per node\ngpu,gpus,price\nH100,8,16",
        "gpu,gpus,On-demand,Per-GPU,Spot\nH100,8,16,2.00,4",
        "gpu,gpus,On-demand,Per-GPU,Spot\nH100,8,,2.00,4",
        "gpu,min price,median price,max price\nH100,1,2,3",
        "gpu,price,rating,notes\nH100,2,4.5,spot also available",
        "gpu,price,term\nH100,1,3-year reserved",
        "gpu,price,commitment (months)\nH100,1,12",
        "gpu,reserved 1 yr\nH100,1",
        "gpu,price for the term,term\nH100,26280,3 years",
    ],
)
def test_what_a_price_is_for(read, text):
    assert rates(read(text)) == {"H100": 2}


@pytest.mark.parametrize(
    "text",
    [
        "gpu,price,billing\nH100,1,spot\nH100,2,on demand",
        "gpu,price,spot\nH100,1,True\nH100,2,False",
        "gpu,price,spot price\nH100,2,1",
        "gpu,price per GPU-hour,Spot,gpus\nH100,2,1.00,8",
        "gpu,price,type\nH100,1,Preemptible\nH100,2,Standard",
        "gpu,price,notes\nH100,1,spot\nH100,2,",
        "gpu,price\nH100,1 (spot)\nH100,2",
        "vendor,gpu,price\nA (spot),H100,1\nA,H100,2",
        "gpu,price\nSpot instances\nH100,1\nDedicated servers\nH100,2",
        ",,On demand,,Spot,\ngpu,gpus,per node,per GPU,per node,per GPU\nH100,8,16,2,8,1.00",
        "gpu,On demand,Spot\n,per GPU,per GPU\nH100,2,1.00",
        "On-demand prices\ngpu,price\nH100,2\nSpot instances\nH100,1",
        "Spot\ngpu,price\nH100,1\n\nOn demand\ngpu,price\nH100,2",
    ],
)
def test_spot_counts_only_when_asked_for(read, text):
    assert (rates(read(text)), rates(read(text, term="spot"))) == ({"H100": 2}, {"H100": 1})


@pytest.mark.parametrize(
    ("name", "price", "chip", "gpus", "each"),
    [
        ("DGX B200", 48, "DGX B200", 8, 6),
        ("HGX H200", 3.5, "HGX H200", 1, 3.5),
        ("GB200 NVL72", 720, "GB200 NVL72", 72, 10),
        ("GB200 NVL72", 10, "GB200 NVL72", 1, 10),
        ("Standard_ND96isr_H100_v5", 96, "H100 SXM", 8, 12),
        ("p4de.24xlarge", 40, "A100 SXM 80GB", 8, 5),
        ("TPU v5p-128", 256, "TPU v5p-128", 64, 4),
    ],
)
def test_the_amount_tells_a_system_from_its_gpu_and_the_offer_says_so(read, name, price, chip, gpus, each):
    (offer,) = read(f"accelerator,price\n{name},{price}").offers
    assert (offer.accelerator, offer.gpus, offer.gpu_price, offer.machine) == (chip, gpus, each, gpus > 1)
    assert ("for one GPU" if gpus == 1 else f"for all {gpus} GPUs") in offer.read_as


@pytest.mark.parametrize(
    ("text", "is_machine"),
    [
        ("gpu,gpus,price\nH100,1,2", False),
        ("gpu,gpus,VRAM,price\nH100,1,80,2", False),
        ("gpu,vCPUs,price per GPU-hour\nH100,16,2", False),
        ("gpu,vCPUs,price\nH100,16,2", True),
        ("gpu,gpus,RAM,price per GPU-hour\nH100,2,200,2", True),
        ("instance type,gpu,gpus,price\nsmall,H100,1,2", True),
    ],
)
def test_a_rate_or_a_machine(read, text, is_machine):
    assert [offer.machine for offer in read(text).offers] == [is_machine]


@pytest.mark.parametrize(
    "name", ["Synthetic X1", "Acme 9X", "MI300X 192 GB", "H100 PCIe x16", "Gaudi 2 card"]
)
def test_other_numbers_in_a_name_are_no_count(read, name):
    assert rates(read(f"gpu,price\n{name},2")) == {name: 2}


def test_a_column_for_the_form_or_memory_narrows_the_chip(read):
    prices = read(
        "gpu,form factor,VRAM (GB),gpus,price\nA100,SXM,40,1,1\nA100,SXM,640,8,16\nB200,SXM,180,1,5"
    )
    assert rates(prices) == {"A100 SXM 40GB": 1, "A100 SXM 80GB": 2, "B200": 5}
    assert rates(read("gpu,notes,price\nH100,PCIe version,2\nSXM\nH100,,3")) == {
        "H100 PCIe": 2,
        "H100 SXM": 3,
    }


@pytest.mark.parametrize(
    ("headings", "cells", "title"),
    [
        ("purchase,support,years,kw", '"400,000",10000,4,14', ""),
        ("purchase,unit,support,years,kw", "50000,per GPU,10000,4,14", ""),
        ("purchase per 4-GPU node,support per GPU,years,kw per GPU", "200000,1250,4,1.75", ""),
        ("purchase (kEUR),support (3 years),years,kw", "400,30000,4,14", ""),
        ("Capex ($M),support a month,life (months),power (W)", "0.4,833.333333,48,14000", ""),
        ("purchase,support,years,kw", "400k,2.5%,4 years,14 kW", ""),
        ("purchase ('000),support (%),years,kw", "400,2.5,4,14", ""),
        ("purchase,total support,years,kw", "0.4 million,40000,4,14", ""),
        ("purchase,support for the term,years,kw", "400000,10%,4,14", ""),
        ("purchase,support,years,kw", "400,10,4,14", "All amounts in thousands of EUR\n"),
        ("purchase,3-year support,months,kw", "400000,30000,48,14", ""),
        ("purchase,support,term,kw", "400000,40000 one-time,4 years,14", ""),
        ("purchase,support per quarter,years,kw", "400000,2500,4,14", ""),
        ("price,term,support,years,kw", "400000,purchase,10000,4,14", ""),
    ],
)
def test_a_purchase_in_any_units(read, headings, cells, title):
    (offer,) = read(f"{title}gpu,gpus,{headings}\nB200,8,{cells}").offers
    figures = (offer.purchase, offer.price, offer.support, offer.years, offer.kw)
    assert figures == pytest.approx((True, 400_000, 10_000, 4, 14))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("gpu,price\nH100,2,50", ":2: more cells"),
        ("gpu;price\nH100;1.250", ":2: '1.250' could be"),
        ("gpu,price\n\nH100,", "no row is an offer.*1 for no price"),
        ("gpu,price\nH100,2-3", "is a range"),
        ("term,gpu,price\nOn demand,H100,3\n,B200,5\nSpot,H100,1\n,B200,2", "^[^\n]*:5: its term is blank"),
        ("gpu,price per GPU-hour,min GPUs\nH100,2,64", "under 'min GPUs'"),
        ("gpu,gpus,purchase,years,delivery fee\nB200,8,400000,4,5000", "under 'delivery fee'"),
        ("gpu,list price,discounted price\nH100,6,4.5", "each look like the price"),
        ("gpu,gpus,unit price\nB200,8,400000", "what period"),
        ("gpu,total VRAM,price\nH100,640 GB,23.92", "under 'gpu memory'"),
        ("gpu,price\nH100,2.5\nH100,1.5*\n* Spot price", "says '. Spot price'"),
        ("gpu,price\nH100,about 2", "what 'about'"),
        ("gpu,gpus,price\n,8,20", ":2: Set aside as implausible: it has a count of GPUs and no accelerator"),
        ("vendor,gpu,price\nA,H100,2\nB, K80,H100,1", ":3: more cells"),
        ("gpu,price\nSpot\nH100,1\nEurope\nH100,2", ":5: .* says 'spot'"),
        ("gpu,term,payment option,price\nH100,3 years,Partial Upfront,1", "under 'payment option'"),
        ("gpu,gpus,price per system\nDGX B200,16,48", "one DGX B200 or for 16"),
        ("gpu,qty,purchase,years\nDGX B200,2,800000,4", "under 'qty'"),
        ("gpu,gpus,purchase,support,years\nB200,8,400000,3 years,4", "is no amount"),
        ("gpu,gpus,purchase,support,years\nB200,8,400000,0.08,4", "check its unit"),
        ("In kEUR\ngpu,gpus,purchase,support,years\nB200,8,400,10000 EUR,4", "check its unit"),
        ("gpu,gpus,purchase,support,years\nB200,8,400000,1000,4\nSupport: per month", "'support per month'"),
        ("gpu,price\nH100,#REF!", "no amount"),
        ("H100,2", "no header row"),
        ('gpu,price,note\nH100,2,"open\nB200,5,', "quotes"),
        ("gpu,price (per week)\nH100,2", "what 'week'"),
        ("gpu,price per 1000 hours\nH100,2000", "what '1000'"),
        ("gpu,GPU component cost\nH100,2", "what 'component'"),
        ("gpu,price per node\nH100,2", "how many GPUs"),
        ("instance,gpu,price\nbig,H100,16", "how many GPUs"),
        ("gpu,vCPUs,price\nH100,192,98", "how many GPUs"),
        ("gpu,Anzahl,price\nH100,8,98", "how many GPUs"),
        ("gpu,price\nTPU v5p-8,16", "one GPU or for 4"),
        ("gpu,price\n8x H100,16", "one GPU or for 8"),
        ("gpu,price\nHGX H100,16", "one GPU or for 8"),
        ("gpu,price (JPY)\nDGX H100,9000", "one GPU or for 8"),
        ("gpu,gpus,price\nDGX B200,1,48", "count GPUs, not systems"),
        ("gpu,gpus,price\nB200,8,44\nB200,,46", ":3: its count of GPUs is blank"),
        ("gpu,gpus,price per 8 GPUs\nH100,4,16", "for 8 GPUs and for 4"),
        ("gpu,gpus,price\nH100,2.5,16", "no count"),
        ("gpu,count (nodes),price\nH100,2,16", "unclear what"),
        ("gpu,internal rate,external rate\nH100,2,3", "each look like the price"),
        ("gpu,gpus,nodes,price\nH100,8,2,32", "under 'nodes'"),
        ("gpu,price,discount\nH100,2,10%", "under 'discount'"),
        ("gpu,price,term\nH100,2,gold", "'gold' under 'term'"),
        ("gpu,price,term\nH100,2,1 year partial upfront", "under 'term'"),
        ("gpu,price,billing\nH100,2,monthly", "what period"),
        ("gpu,price,term\nH100,26280,3 years", "what period"),
        ("gpu,price,note\nH100,1,this is a spot offer that we got by email", "says 'spot'"),
        ("gpu,price,note\nH100,16,what they ask per node", "says 'per node'"),
        ("gpu,price,description\nH100,16,8x H100 with NVLink", "says '8 GPUs'"),
        ("In thousands\ngpu,price\nH100,2", "if rents are too"),
        ("gpu,price\nH100,2\ngpu,spot price\nH100,1", ":3: starts a second table"),
        ("gpu,price,date\nH100,2,01/02/2026\nH100,3,02/01/2026", "which of the dates"),
        ("gpu,gpus,purchase\nH100,8,400000", "needs its years"),
        ("gpu,gpus,purchase,years\nH100,8,400,4", "cannot be the price of 8"),
        ("gpu,gpus,purchase (kEUR),years\nH100,8,400000,4", "cannot be the price of 8"),
        ("gpu,gpus,purchase (kEUR),support,years\nH100,8,400,10,4", "if support is too"),
        ("gpu,gpus,purchase per node,years\nH100,64,400000,4", "how many nodes"),
        ("gpu,gpus,price,purchase,years\nH100,8,16,400000,4", "both a price and a purchase"),
    ],
)
def test_what_can_be_read_two_ways_stops_the_plan(read, rows, message):
    with pytest.raises(rcpscan.InputError, match=message):
        read(rows)


@pytest.mark.parametrize(
    "row", ["DGX B200,16,400000 per system", "2x DGX B200,16,800000", "DGX B200,16,800k total"]
)
def test_a_bid_of_several_systems_beside_a_line_that_is_no_bid(tmp_path, row):
    (tmp_path / "a.csv").write_text(f"gpu,gpus,purchase,years\n{row},4\nInstallation,,20000,")
    plan = rcpscan.plan(benchmark="llama2_70b_lora", prices=tmp_path / "a.csv", utilisation=0.5).results
    assert [(each.gpus, each.price) for each in plan.settings.offers] == [(16, 800_000)]


def test_the_price_of_an_instance_that_looks_like_one_gpus_is_named(read):
    lists = [read(f"gpu,gpus,{heading}\nB200,8,5.5").price_lists for heading in ("price", "price per node")]
    assert [[each.code for each in own.findings] for (own,) in lists] == [["price-low"], []]


def test_all_unclear_rows_are_listed_at_once_and_only_those_that_could_count(tmp_path, cli):
    rows = ["B200,2-3,", "B200,~5,", "B200,5,", "B200,2-3,", "K80,2-3,", "B200,2-3,spot"]
    (tmp_path / "a.csv").write_text("\n".join(["gpu,price,term", *rows]))
    lines = cli("plan", "--benchmark", "llama2_70b_lora", "--prices", "a.csv", status=2).stderr.splitlines()
    assert [line.split(": ")[1] for line in lines] == ["a.csv:2 (and line 5)", "a.csv:3"]


def test_a_second_table_is_noticed_though_its_heading_is_no_chip(tmp_path):
    (tmp_path / "a.csv").write_text("gpu,price\nB200,5\nmodel,spot price\nB200,2\nSee a, b, and c")
    with pytest.raises(rcpscan.InputError, match=r"^[^\n]*:3: starts a second table[^\n]*$"):
        rcpscan.plan(benchmark="llama2_70b_lora", prices=tmp_path / "a.csv")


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
    assert rates(read(f"accelerator,{heading},gpus,price\nB200,{cell},8,32\n")) == {"B200": 4}


@pytest.mark.parametrize("cell", ["1x OAM", "PCIe x16", "x86 host", "2x Xeon", "8x 400G IB", "24x7 support"])
def test_other_multiples_are_no_count_of_gpus(read, cell):
    assert rates(read(f"accelerator,configuration,price\nB200,{cell},4\n")) == {"B200": 4}
