"""Which rows count, and that every row and column is accounted for."""

import pytest

import rcpscan
from fixtures.price_lists import read_lists
from rcpscan.records.price_lists import accounted_for

LORA = "llama2_70b_lora"
CARD = """Synthetic rate card
vendor,accelerator,gpus,price,per GPU,term,region,status,mood
A,B200,8,44,5.50,,north,,calm
A,B200,8,48,6.00,,south,,
B,B200,8,46,,,north,,
B,B200,8,0.08,,,north,,
C,B200,8,0,,,north,,
C,B200,8,20,5.50,,north,,
A,B200,8,19,,spot,north,,
A,B200,8,30,,1 year,north,,
A,B200,8,10,,,north,sold out,
A,GB300,4,on request,,,north,,
A,CPU only,0,0.40,,,north,,
A,H100 MIG 1g.10gb,1,0.40,,,north,,
A,L4,0.25,0.10,,,north,,
A,T4,1,0.30,,,north,,
Total,,,92.40,,,,,
Prices exclude tax,,,,,,,,
"""


@pytest.fixture
def save(tmp_path):
    def saved(text, name="a.csv"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return saved


def prices(settings):
    return sorted((offer.vendor or "", round(offer.gpu_price, 6)) for offer in settings.offers)


def test_every_row_and_column_is_accounted_for(save):
    found = read_lists(save(CARD), region="north")
    (card,) = found.price_lists
    assert (card.rows, card.offers) == (16, 2)
    assert card.set_aside == {"implausible": 3, "slice": 2, "total-or-footer": 2} | dict.fromkeys(
        [
            "other-region",
            "other-term",
            "no-utilisation",
            "unavailable",
            "no-price",
            "no-accelerator",
            "no-results",
        ],
        1,
    )
    assert [(each.code, each.line) for each in card.findings] == [
        ("price-unread", None),
        *(("price-implausible", line) for line in (7, 8, 6)),
    ]
    assert "'mood'" in card.findings[0].message
    assert accounted_for([card]).startswith(
        "Of 16 rows in a.csv, 2 were used and 14 set aside: 3 as implausible"
    )


def test_the_cheapest_row_counts_and_the_page_says_where_it_is_and_how_it_was_read(save, tmp_path):
    plan = rcpscan.plan(benchmark=LORA, prices=save(CARD), out=tmp_path / "out")
    (choice,) = plan.options.filter(recommended=True).select("vendor", "price", "region", "term").rows()
    assert choice == ("A", 5.5, "north", "on-demand")
    page = (tmp_path / "out" / "report.md").read_text().replace("\\", "")
    for text in (" ".join(repr(plan).split()), page):
        assert "from A in north" in text
        assert "Of 16 rows in a.csv, 3 were used" in text
        assert "implausible, and worth a look: a.csv:7, a.csv:8 and a.csv:6" in text
    assert "a.csv:3: 44 under “price”" in page
    assert str(tmp_path) not in page + plan.to_json()


@pytest.mark.parametrize(("others", "is_kept"), [([5, 6], True), ([5, 6, 7], False), ([5, 5, 70], True)])
def test_a_row_is_implausible_under_a_tenth_of_three_others(save, others, is_kept):
    rows = "".join(f"V{at},B200,{price}\n" for at, price in enumerate(others))
    found = read_lists(save(f"vendor,gpu,price\n{rows}"), save("vendor,gpu,price\nX,B200,0.55", "b.csv"))
    assert (("X", 0.55) in prices(found)) == is_kept


@pytest.mark.parametrize(
    "days",
    [("2026-03-01T10:00Z", "2026-11-02T09:00Z"), ("31/03/2026", "2/11/2026"), ("Mar 1, 2026", "Nov 2, 2026")],
)
def test_of_a_history_only_the_latest_price_counts(save, days):
    old, new = (f'"{day}"' for day in days)
    found = read_lists(save(f"date,vendor,gpu,price\n{new},A,B200,6\n{old},A,B200,4\n{old},B,B200,5"))
    assert (prices(found), found.price_lists[0].set_aside) == ([("A", 6), ("B", 5)], {"older": 1})


def test_a_region_is_named_whole_or_by_its_first_words(save):
    regions = ["eastus", "eastus2", "eu-north1", '"Paris, FR, EU"', ""]
    path = save(
        "vendor,gpu,price,region\n" + "".join(f"{at},B200,5,{name}\n" for at, name in enumerate(regions))
    )
    vendors = [[vendor for vendor, _ in prices(read_lists(path, region=name))] for name in ("EastUS", "eu")]
    assert vendors == [["0"], ["2", "3"]]
    with pytest.raises(rcpscan.InputError, match=r"--region east: .* eastus, eastus2"):
        read_lists(path, region="east")


@pytest.mark.parametrize("cells", [("$5", "£4"), ("US$5", "C$4"), ("$5", "C$4"), ("5 USD", "4 ZAR")])
def test_two_currencies_need_a_rate(save, cells):
    with pytest.raises(rcpscan.InputError, match=r"mix currencies.*--exchange"):
        read_lists(save("vendor,gpu,price\nA,B200,{}\nB,B200,{}".format(*cells)))


def test_rates_convert_into_the_currency(save):
    lists = save("vendor,gpu,price\nA,B200,$5\nB,B200,£4"), save("vendor,gpu,price\nC,B200,4.7", "b.csv")
    found = read_lists(*lists, currency="EUR", exchange=["USD=0,9", "gbp=1.2"])
    assert (prices(found), found.currency) == ([("A", 4.5), ("B", 4.8), ("C", 4.7)], "EUR")
    assert "at 1.2 for one GBP" in found.offers[1].read_as
    assert [each.code for each in found.price_lists[1].findings] == ["price-currency"]
    assert prices(read_lists(lists[0], exchange={"GBP": 1.3})) == [("A", 5), ("B", 5.2)]
    with pytest.raises(rcpscan.InputError, match="£"):
        read_lists(lists[0], currency="EUR", exchange="USD=0.9")
    with pytest.raises(rcpscan.InputError, match=":4: names no currency"):
        read_lists(save("gpu,price\nB200,$5\nH100,£4\nH200,3"), exchange="GBP=1.3")


def test_a_studys_rates_do_not_hold_for_another_currency(save):
    save("gpu,price\nSynthetic,$5")
    study = save('source = "demo"\nprices = "a.csv"\ncurrency = "EUR"\nexchange = { USD = 0.9 }', "s.toml")
    assert set(rcpscan.summary(study).groups["price"]) == {4.5}
    with pytest.raises(rcpscan.InputError, match="--currency GBP --exchange USD=RATE"):
        rcpscan.summary(study, prices=study.with_name("a.csv"), currency="GBP")


def test_a_reservation_costs_its_whole_year_and_the_headline_states_the_commitment(save):
    path = save("vendor,gpu,gpus,price,term\nA,B200,8,38,3-year reserved")
    asked = {"prices": path, "utilisation": "80%"}
    assert rcpscan.plan(workload={LORA: 10}, **asked).years["cost"].to_list() == [pytest.approx(332_880)]
    plan = rcpscan.plan(benchmark=LORA, **asked)
    assert plan.options.filter(recommended=True)["price"].item() == pytest.approx(38 / 8 / 0.8)
    assert "commits you to 998,640 over 3 years, or 332,880 a year" in " ".join(repr(plan).split())
    for options, message in (({}, "with no utilisation given"), ({"term": "reserved"}, "--utilisation 70%")):
        with pytest.raises(rcpscan.InputError, match=message):
            rcpscan.plan(benchmark=LORA, prices=path, **options)


def test_a_small_machine_does_not_serve_the_time_of_a_large_node(save):
    path = save("instance,gpu,gpus,price\nsmall,B200,1,4\nlarge,B200,8,42\nsmall,H200 SXM,4,4")
    plan = rcpscan.plan(benchmark=LORA, prices=path)
    assert set(plan.options["price"].drop_nulls()) == {5.25}
    assert "H200 SXM" in plan.findings.filter(code="price-too-small")["message"].item()
    assert set(rcpscan.summary("v5.1", benchmark=LORA, prices=path).groups["price"].drop_nulls()) == {5.25}


def test_of_very_many_vendors_the_cheapest_are_listed_and_none_that_matters_is_lost(save):
    rows = [f"V{at},H100,{5 + at / 100}" for at in range(80)]
    # These look cheapest, and have a dearer row for the form that has results.
    rows += [row for at in range(40) for row in (f"W{at},H100,3", f"W{at},H100 SXM,9")]
    path = save("\n".join(["vendor,gpu,price", *rows, "Dell,H100,8"]))
    plan = rcpscan.plan(benchmark=LORA, accelerator="H100 SXM", size=8, prices=path)
    assert set(plan.options["vendor"]) == {f"V{at}" for at in range(30)}
    assert (plan.results.price_lists[0].offers, plan.findings.filter(code="price-many").height) == (161, 1)
    groups = rcpscan.summary("v4.0", benchmark=LORA, accelerator="H100 SXM", prices=path).groups
    assert set(groups.select(groups["org"] == "Dell", "price").rows()) == {(True, 8), (False, 5)}


def test_a_name_in_one_list_outranks_none_in_another(save):
    lists = [save("gpu,price\nH100,1.8"), save("gpu,price\nH100 SXM,3", "b.csv")]
    assert rcpscan.plan(benchmark=LORA, prices=lists).options.filter(recommended=True)["price"].item() == 1.8


def test_a_list_that_is_named_twice_counts_once(save):
    path = save(CARD)
    assert read_lists(path, str(path)) == read_lists(path)


def test_saved_results_take_a_new_list_and_no_new_term(save):
    saved = save(rcpscan.summary("demo", prices=save("gpu,price\nSynthetic,€3")).to_json(), "saved.json")
    with pytest.raises(rcpscan.InputError, match=r"--term: .* Give --prices again"):
        rcpscan.summary(saved, term="spot")
    for cell, currency in (("$2", "$"), ("2", "€")):
        again = rcpscan.summary(saved, prices=save(f"gpu,spot\nSynthetic,{cell}"), term="spot")
        assert (set(again.groups["price"]), again.results.settings.currency) == ({2}, currency)


def test_the_real_comparison_table_gives_a_plan(data):
    plan = rcpscan.plan(benchmark=LORA, prices=data / "prices" / "cloud-gpus.csv").results
    (table,) = plan.price_lists
    assert table.rows == table.offers + sum(table.set_aside.values()) == 257
    at_eight = {each.vendor: each.price for each in plan.options if (each.chip, each.gpus) == ("H100 SXM", 8)}
    # Lambda has only a machine of one H100.
    assert at_eight.keys() == {"Dataoorts", "FluidStack", "Latitude.sh", "NovoNimbus", "Oracle Cloud"}
    assert (at_eight["Oracle Cloud"], at_eight["NovoNimbus"]) == (10, 4.78)
