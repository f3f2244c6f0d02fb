"""Which offer a group gets, and what the output says of it."""

import pytest

import rcpscan
from fixtures import logs
from rcpscan.reports.prices import price_name

MINUTES = [20 + run / 100 for run in range(10)]
MODELS = {"A": "NVIDIA H100-SXM5-80GB", "B": "NVIDIA H100 80GB HBM3", "C": "NVIDIA H100-PCIe-80GB"}


@pytest.fixture
def market(folder):
    files = {}
    for org, model in MODELS.items():
        files |= logs.result(org, "system", MINUTES, model=model)
    return folder(files, "v5.1")


@pytest.fixture
def listing(tmp_path):
    def save(text):
        (tmp_path / "prices.csv").write_text(text)
        return tmp_path / "prices.csv"

    return save


def prices(summary):
    return summary.groups.sort("org", "gpus")["price"].to_list()


def test_a_form_outranks_its_family_and_a_chip_a_word(market):
    assert prices(rcpscan.summary(market, prices={"NVIDIA": 1, "H100": 2, "HGX H100": 3})) == [3, 3, 2]
    assert rcpscan.summary(market, accelerator="H100 SXM").groups.height == 2
    assert rcpscan.summary(market, accelerator="nvidia").groups.height == 3


def test_a_vendors_row_is_its_own(market, listing):
    summary = rcpscan.summary(market, prices=listing("vendor,gpu,price\na Inc.,H100,4\n,H100 SXM,3"))
    assert prices(summary) == [4, 3, None]
    assert "1 of 3 results, on H100 PCIe" in " ".join(repr(summary).split())
    assert len({price_name(group, summary.results.settings) for group in summary.results.groups}) == 3


def test_a_row_that_matches_nothing_is_a_warning_with_the_nearest_name(market):
    findings = rcpscan.summary(market, prices={"H100": 2, "H200 SXM": 3}).findings.filter(code="price-unused")
    assert findings["severity"].item() == "warning"
    assert "the nearest is H100 SXM" in findings["message"].item()


def test_the_size_that_costs_least_in_whole_instances(listing):
    summary = rcpscan.summary("demo", prices=listing("gpu,gpus,price\nSynthetic,1,3\nSynthetic,8,16"))
    assert prices(summary) == [3, 2, 2]


def test_monthly_prices_need_a_utilisation_and_saved_results_take_a_new_one(listing, tmp_path):
    monthly, saved = listing("gpu,gpus,price per month\nSynthetic,4,2920"), tmp_path / "saved.json"
    with pytest.raises(rcpscan.InputError, match="--utilisation 70%"):
        rcpscan.summary("demo", prices=monthly)
    with pytest.raises(rcpscan.InputError, match="at most 100%"):
        rcpscan.summary("demo", prices=monthly, utilisation="120%")
    text = rcpscan.summary("demo", prices=monthly, utilisation="50%").to_json()
    assert str(tmp_path) not in text
    saved.write_text(text, encoding="utf-16")
    assert prices(rcpscan.summary(saved)) == [2] * 3
    assert prices(rcpscan.summary(saved, utilisation=0.25)) == [4] * 3


def test_a_new_list_replaces_the_old_in_either_form(listing, tmp_path):
    forms, saved = [{"Synthetic GPU": 2}, listing("gpu,price\nSynthetic,3")], tmp_path / "saved.json"
    for old, new, price in ((*forms, 3), (*forms[::-1], 2)):
        saved.write_text(rcpscan.summary("demo", prices=old).to_json())
        summary = rcpscan.summary(saved, prices=new)
        assert (prices(summary), len(summary.results.settings.all_offers)) == ([price] * 3, 1)


def test_a_run_smaller_than_an_instance_pays_for_all_of_it(listing):
    summary = rcpscan.summary("demo", prices=listing("gpu,price (per 8 GPUs)\nSynthetic,55"))
    small = summary.groups.filter(gpus=4).row(0, named=True)
    assert (small["price"], small["cost_mean"]) == (6.875, pytest.approx(55 * small["minutes"] / 60))
