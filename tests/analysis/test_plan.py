import json

import openpyxl
import pytest

import rcpscan
from fixtures import logs
from fixtures.generated import FLAWS
from fixtures.scenes import around

LORA = "llama2_70b_lora"
OWNERSHIP = {"utilisation": "70%", "pue": 1.3, "electricity": 0.2}
HEADER = "vendor,accelerator,gpus,price,purchase,support,years,kw,logs\n"


@pytest.fixture
def offers(tmp_path):
    def save(*rows):
        (tmp_path / "offers.csv").write_text(HEADER + "".join(f"{row}\n" for row in rows))
        return tmp_path / "offers.csv"

    return save


def chosen(plan):
    return [option for option in plan.results.options if option.recommended]


def by_vendor(plan, vendor):
    (option,) = (each for each in plan.results.options if each.vendor == vendor)
    return option


def test_typical_times_round_by_round():
    plan = rcpscan.plan(benchmark=LORA)
    trend = {
        (each.chip, each.round): (round(each.minutes, 3), each.results)
        for each in plan.results.trend
        if each.gpus == 8
    }
    expected = {
        ("H100 SXM", "4.0"): (29.521, 14),
        ("H100 SXM", "4.1"): (27.869, 6),
        ("H200 SXM", "4.0"): (24.689, 1),
        ("H200 SXM", "4.1"): (23.489, 7),
        ("H200 SXM", "5.0"): (23.678, 7),
        ("H200 SXM", "5.1"): (23.500, 4),
        ("B200", "5.0"): (11.324, 11),
        ("B200", "5.1"): (9.805, 11),
        ("MI300X", "5.0"): (29.423, 4),
        ("MI300X", "5.1"): (28.511, 4),
        ("MI355X", "5.1"): (10.259, 4),
    }
    assert {key: trend[key] for key in expected} == expected
    eight = {each.chip: each for each in plan.results.options if each.gpus == 8}
    assert (eight["H100 SXM"].round, round(eight["H100 SXM"].minutes, 3)) == ("4.1", 27.869)
    assert not chosen(plan)


def test_software_and_generations():
    trend = rcpscan.plan(benchmark=LORA).results.trend
    at = {(each.chip, each.round): each for each in trend if each.gpus == 8}
    assert at["B200", "5.1"].software_speedup == pytest.approx(11.324 / 9.805, rel=1e-3)
    assert at["B200", "5.0"].generation_speedup == pytest.approx(23.678 / 11.324, rel=1e-3)
    assert at["B300", "5.1"].older_chip == "B200"


def test_rounds_that_do_not_compare_stay_apart():
    assert "1.0" not in rcpscan.plan(benchmark="rnnt").trend["round"]
    trend = rcpscan.plan(benchmark="ssd").results.trend
    assert {(each.benchmark, each.round < "2") for each in trend} == {("ssd", True), ("retinanet", False)}


def test_the_ownership_example(offers):
    prices = offers("Cloud,B200,1,5.50,,,,,", "Reseller,B200,8,,400000,10000,4,14,")
    plan = rcpscan.plan(benchmark=LORA, prices=prices, **OWNERSHIP)
    bid = by_vendor(plan, "Reseller")
    assert (round(bid.price, 4), round(bid.break_even_utilisation, 3)) == (2.6973, 0.311)
    assert chosen(plan) == [bid]
    assert bid.cost == pytest.approx(2.6973 * 8 * 9.805 / 60, rel=1e-3)


@pytest.mark.parametrize("lacking", OWNERSHIP)
def test_no_assumption_has_a_default(offers, lacking):
    stated = {name: value for name, value in OWNERSHIP.items() if name != lacking}
    with pytest.raises(rcpscan.InputError, match=f"--{lacking}"):
        rcpscan.plan(benchmark=LORA, prices=offers("Reseller,B200,8,,400000,10000,4,14,"), **stated)


def test_the_runner_up_wins_at_its_stated_price(offers):
    def plan(price):
        prices = offers("A,B200,1,5.50,,,,,", f"B,H200 SXM,1,{price},,,,,")
        return rcpscan.plan(benchmark=LORA, prices=prices, deadline="30m")

    turning = plan(4).results.picks[0].runner_up_wins_at
    assert [chosen(plan(round(turning * factor, 4)))[0].vendor for factor in (1.01, 0.99)] == ["A", "B"]
    assert any(
        each.equal_to and each.vendor == "B" for each in plan(round(turning * 1.01, 4)).results.options
    )


def test_a_prediction_is_chosen_only_if_its_upper_bound_fits():
    def plan(deadline):
        return rcpscan.plan(benchmark=LORA, accelerator="B200", size=24, price=5, deadline=deadline)

    (option,) = plan(None).results.options
    assert not (option.measured or option.recommended)
    assert option.minutes_low < option.minutes < option.minutes_high
    assert not chosen(plan(f"{(option.minutes + option.minutes_high) / 2:.3f}m"))
    fitting = plan(f"{option.minutes_high + 0.01:.3f}m")
    assert [each.gpus for each in chosen(fitting)] == [24]
    assert "The best measured option is 32 × B200" in " ".join(repr(fitting).split())


def test_three_sizes_are_enough_and_far_is_too_far():
    plan = rcpscan.plan("demo", benchmark="dlrmv4", size=[12, 4096]).results
    (option,) = plan.options
    assert 108 < option.minutes < 152
    assert [each.gpus for each in plan.unanswered] == [4096]


@pytest.mark.parametrize(
    ("options", "listed"),
    [({"benchmark": "lama"}, LORA), ({"benchmark": LORA, "accelerator": "Z9"}, "MI355X"), ({}, "flux1")],
)
def test_an_unknown_name_lists_the_known(options, listed):
    with pytest.raises(rcpscan.InputError, match=listed):
        rcpscan.plan(**options)


def loose(minutes, runs=10):
    files = logs.result("V", "box", [minutes + k / 100 for k in range(runs)])
    return {name.rpartition("/")[2]: text for name, text in files.items() if name.endswith(".txt")}


def test_a_bid_is_judged_on_its_logs(offers, folder):
    folder(loose(5), "bold"), folder(loose(9.7), "plain"), folder(loose(4, runs=3), "short")
    rows = (f"{name},B200,8,40,,,,,{name}" for name in ("bold", "plain", "short"))
    plan = rcpscan.plan(benchmark=LORA, prices=offers(*rows))
    bold, plain, short = (by_vendor(plan, name) for name in ("bold", "plain", "short"))
    assert bold.minutes == pytest.approx(5.045, abs=0.01)
    assert (bold.claim, plain.claim) == ("faster than any published", "in line")
    assert "3 of 10 runs" in short.barred_because
    assert chosen(plan) == [bold]


@pytest.mark.parametrize(
    ("flaw", "code"),
    [
        ("copies", "too-few-runs"),
        ("one seed", "repeated-seed"),
        ("backdated", "off-the-clock"),
        (None, "rcp"),
    ],
)
def test_a_bid_that_accept_would_refuse_cannot_win(offers, folder, flaw, code):
    folder(logs.lora_runs(around(10)), "fair")
    folder(FLAWS[flaw](logs.lora_runs(around(8))) if flaw else logs.lora_runs(around(8), samples=500), "bold")
    plan = rcpscan.plan(benchmark=LORA, prices=offers("A,B200,8,40,,,,,fair", "B,B200,8,30,,,,,bold"))
    assert [reason.code for reason in by_vendor(plan, "B").reasons] == [code]
    assert (chosen(plan), plan.results.picks[0].runner_up) == ([by_vendor(plan, "A")], None)
    assert "from B is barred" in " ".join(repr(plan).split())


def test_a_bids_own_factor_is_not_used(offers, folder):
    folder(FLAWS["own factor"](logs.lora_runs(around(10), samples=1000)), "bold")
    plan = rcpscan.plan(benchmark=LORA, prices=offers("B,B200,8,30,,,,,bold"))
    assert by_vendor(plan, "B").minutes == pytest.approx(10.595555)


def test_one_slow_result_does_not_replace_an_earlier_round():
    plan = rcpscan.plan(benchmark="retinanet", accelerator="B200", price=5, deadline="6m")
    (choice,) = chosen(plan)
    assert (choice.gpus, choice.round, round(choice.minutes, 2)) == (64, "5.0", 4.44)
    assert (choice.newer.round, round(choice.newer.minutes, 1)) == ("5.1", 17.6)
    assert "Oracle" in plan.to_json() and "at a slower 17.6 minutes" in " ".join(repr(plan).split())
    (near,) = rcpscan.plan(benchmark="retinanet", accelerator="B200", size=72).results.options
    assert near.minutes_high < 10


def own_package(folder, minutes, **changes):
    return folder(logs.result("Us", "box", around(minutes), model="NVIDIA B200-SXM-180GB", **changes), "mine")


def test_an_own_result_is_an_option_of_its_own_and_moves_no_prediction(folder):
    asked, mine = {"benchmark": LORA, "accelerator": "B200", "size": [8, 24]}, own_package(folder, 20)
    *published, own, predicted = rcpscan.plan("published", mine, **asked).results.options
    assert [*published, predicted] == rcpscan.plan(**asked).results.options
    assert (own.evidence, own.round, own.minutes) == ("unreviewed results", "5.1", pytest.approx(20))
    assert len(rcpscan.summary("v5.1", mine, benchmark=LORA).results.decisions) == 1


def test_own_runs_at_a_count_leave_its_prediction_standing(folder):
    asked = {"benchmark": LORA, "accelerator": "B200", "size": 24}
    options = rcpscan.plan("published", own_package(folder, 20, nodes=3), **asked).results.options
    assert [each.evidence for each in options] == ["predicted", "unreviewed results"]


def test_own_runs_that_fail_the_rcp_test_do_not_meet_published_results(folder):
    asked, mine = {"benchmark": LORA, "accelerator": "B200", "price": 5}, own_package(folder, 5, samples=500)
    beside, alone = rcpscan.plan("v5.1", mine, **asked), rcpscan.plan(mine, **asked)
    assert [option.evidence for option in chosen(beside)] == ["published"]
    for plan, code in ((beside, "left-out"), (alone, "doubtful")):
        assert "test fails" in plan.findings.filter(code=code)["message"].item()


def test_own_logs_that_name_no_chip_are_on_the_one_asked_for(folder):
    mine = folder(logs.lora_runs(around(8)), "mine")
    plan = rcpscan.plan("v5.1", mine, benchmark=LORA, accelerator="B200", gpus=8, price=5)
    assert ([option.label for option in chosen(plan)], plan.findings["code"].to_list()) == (
        ["8 × B200 (mine)"],
        ["chip-stated"],
    )
    plan = rcpscan.plan("v5.1", mine, benchmark=LORA, accelerator=["B200", "H200"], gpus=8)
    assert plan.findings["message"].to_list() == ["Left out of the plan: its logs name no chip."]


def test_two_spellings_of_a_benchmark_add_up(offers):
    prices = offers("Cloud,B200,1,5.50,,,,,")
    workloads = ({LORA: 100, "Llama2-70B-LoRA": 50}, {LORA: 150})
    spelt, plain = (rcpscan.plan(prices=prices, workload=each).results.years for each in workloads)
    assert spelt == plain
    assert plain[0].cost == pytest.approx(150 * 5.5 * 8 * 9.805 / 60, rel=1e-3)


def test_a_plan_in_which_nothing_has_a_price_is_still_shown(offers, tmp_path):
    plan = rcpscan.plan(
        benchmark=LORA, accelerator="B200", prices=offers("A,MI300X,1,2,,,,,"), out=tmp_path / "o"
    )
    assert not chosen(plan)
    assert "8 × B200" in repr(plan)


def test_a_vendor_prices_its_own_systems_if_it_has_any_and_else_the_chip(offers):
    prices = offers("Dell,B200,1,9,,,,,", "Some cloud,B200,1,5,,,,,")
    groups = rcpscan.summary("v5.1", benchmark=LORA, accelerator="B200", prices=prices).groups
    assert {(org == "Dell", price) for org, price in groups.select("org", "price").rows()} == {
        (True, 9),
        (False, 5),
    }
    alone = rcpscan.summary("v5.1", benchmark=LORA, submitter="Nebius", prices=offers("Dell,B200,1,9,,,,,"))
    assert set(alone.groups["price"]) == {None}


def test_a_workload_ranks_offers_by_the_year(offers, tmp_path):
    offers("A,B200,1,5,,,,,", "B,MI300X,1,1,,,,,", "C,B200,8,,1000,0,4,,")
    study = tmp_path / "study.toml"
    study.write_text(
        f'source = "published"\nprices = "offers.csv"\nutilisation = "50%"\n'
        f"[workload]\n{LORA} = 40000\nflux1 = 2\n"
    )
    plan = rcpscan.plan(study).results
    years, options = {year.vendor: year for year in plan.years}, plan.options_by_id()
    costs = {options[key].benchmark: options[key].cost for key in years["A"].options}
    assert years["A"].cost == pytest.approx(40000 * costs[LORA] + 2 * costs["flux1"])
    assert plan.years[0].vendor == "A"
    assert years["B"].unranked_because == "flux1: no result on this chip"
    assert years["C"].unranked_because.startswith("flux1")


def test_a_report_marks_predictions_is_live_and_verifies(offers, tmp_path, cli):
    prices = offers("Cloud,B200,1,5.50,,,,,", "Reseller,B200,24,,1200000,30000,4,42,")
    out = tmp_path / "out"
    rcpscan.plan(benchmark=LORA, prices=prices, deadline="6m", out=out, **OWNERSHIP)
    lines = [line for line in (out / "report.md").read_text().splitlines() if "24 × B200" in line]
    assert [line for line in lines if "4.2" in line and "predict" not in line] == []
    assert {"utilisation", "deadline", "price"} <= set(
        openpyxl.load_workbook(out / "report.xlsx").defined_names
    )
    assert rcpscan.verify(out).differences == []
    stored = json.loads((out / "plan.json").read_text())
    stored["options"][0]["minutes"] *= 0.9
    (out / "plan.json").write_text(json.dumps(stored))
    assert "minutes" in cli("verify", out, status=1).stdout


def test_idle_time_is_paid_for_in_a_year(offers, tmp_path):
    prices = offers("Cloud,B200,1,5.50,,,,,", "Reseller,B200,8,,400000,10000,4,14,")

    def years(runs):
        return rcpscan.plan(prices=prices, workload={LORA: runs}, **OWNERSHIP).results.years

    rented, bought = years(100)
    hours = 100 * 9.805 / 60
    assert (rented.vendor, rented.cost) == ("Cloud", pytest.approx(5.5 * 8 * hours, rel=1e-3))
    assert bought.cost == pytest.approx(110_000 + 14 * 1.3 * 0.2 * hours, abs=1)
    assert bought.shared_cost == pytest.approx(2.6973 * 8 * hours, rel=1e-3)
    assert years(45_000)[0].vendor == "Reseller"
    assert "capacity" in years(60_000)[-1].unranked_because


def test_a_losing_bid_adds_no_size_to_another_vendor(offers):
    prices = offers("Cloud,B200,1,1,,,,,", "Reseller,B200,24,,1200000,30000,4,42,")
    (choice,) = chosen(rcpscan.plan(benchmark=LORA, prices=prices, deadline="6m", **OWNERSHIP))
    assert (choice.vendor, choice.gpus, choice.measured) == ("Cloud", 32, True)


@pytest.mark.parametrize(
    ("platform", "reason"), [("1xMI355X", "of MI355X"), ("2xXE9680Lx8B200-SXM-180GB", "16 GPUs")]
)
def test_a_bid_with_another_systems_logs_has_no_figure(offers, folder, platform, reason):
    folder({name: text.replace('"synthetic"', f'"{platform}"') for name, text in loose(9).items()}, "theirs")
    plan = rcpscan.plan(benchmark=LORA, prices=offers("V,B200,8,40,,,,,theirs")).results
    assert reason in plan.unanswered[0].reason
    assert not any(option.recommended for option in plan.options)


@pytest.mark.parametrize(
    ("row", "named"),
    [("400000,0,48,14", "months"), ("400000,0,4,14000", "watts"), ("300,0,4,14", "in full")],
)
def test_a_slip_in_a_purchase_is_refused(offers, row, named):
    with pytest.raises(rcpscan.InputError, match=named):
        rcpscan.plan(benchmark=LORA, prices=offers(f"R,B200,8,,{row},"), **OWNERSHIP)


def test_a_workbook_in_two_currencies_is_refused(tmp_path):
    book = openpyxl.Workbook()
    for row in (("accelerator", "price"), ("B200", 5), ("H200", 3)):
        book.active.append(row)

    def plan(*formats):
        book.active["B2"].number_format, book.active["B3"].number_format = formats
        book.save(tmp_path / "prices.xlsx")
        return rcpscan.plan(benchmark=LORA, prices=tmp_path / "prices.xlsx")

    assert chosen(plan("0.00 [$€-407]", '"€"0.00'))
    with pytest.raises(rcpscan.InputError, match="mix currencies"):
        plan("0.00 [$€-407]", '"$"0.00')
