"""A plan's evidence, bids and years, on a small round whose figures can be worked out by hand."""

import pytest

from fixtures import logs
from fixtures.generated import CHIPS, FLAWS, Quote
from fixtures.scenes import around

LORA = "llama2_70b_lora"
# In four years at 70%, a GPU works 24,528 hours. So an hour costs 1, and 1 kW of power.
BOUGHT = Quote("Seller", "B200", 8, 24_528, bought=True)
OWNED = 1 + 1.3 * 0.2


def result(name, minutes, nodes=1, chip="B200", **changes):
    return logs.result("A", name, around(minutes, 10), nodes=nodes, model=CHIPS[chip], **changes)


ROUND = result("a", 30) | result("b", 18, 2) | result("c", 15, 4) | result("d", 60, chip="H200 SXM")


@pytest.fixture
def plan(desk):
    return lambda *asked, files=ROUND, **options: desk.plan(desk.folder(files), *asked, **options)


def by_label(plan):
    return {option.label: option for option in plan.options}


def named(plan):
    labels = {option.id: option.label for option in plan.options}
    pick = plan.picks[0]
    return [labels.get(key) for key in (pick.choice, pick.runner_up, pick.fastest, pick.best_measured)]


def test_the_choice_and_its_runner_up(plan):
    found = plan([Quote("X", "B200", 8, 5), Quote("Y", "H200 SXM", 1, 3)], 70)
    assert named(found) == ["8 × B200 from X", "8 × H200 SXM from Y", "32 × B200 from X", None]
    (pick,) = found.picks
    assert (pick.benchmark, pick.model, pick.divisions, pick.basis) == (LORA, LORA, ["closed"], "cost")
    assert (pick.runner_up_wins_at, pick.stops_paying, pick.tolerance) == (
        pytest.approx(2.5),
        {"B200": 16},
        0.005,
    )
    assert [(each.id, each.cost, each.recommended, each.doubling_speedup) for each in found.options] == [
        (f"{LORA}/B200/8/X", pytest.approx(20), True, None),
        (f"{LORA}/B200/16/X", pytest.approx(24), False, pytest.approx(30 / 18)),
        (f"{LORA}/B200/32/X", pytest.approx(40), False, pytest.approx(1.2)),
        (f"{LORA}/H200 SXM/8/Y", pytest.approx(24), False, None),
    ]
    first = found.options[0].model_dump(exclude={"id", "label", "cost", "offer"}, exclude_defaults=True)
    assert first == {"benchmark": LORA, "chip": "B200", "gpus": 8, "round": "5.1", "results": 1} | {
        **dict.fromkeys(["minutes", "minutes_low", "minutes_high"], pytest.approx(30)),
        "term": "on-demand",
        "evidence": "unreviewed results",
        "measured": True,
        "minutes_bound": pytest.approx(30.2635, abs=1e-3),
        "uncertainty": pytest.approx(0.0019149, rel=1e-3),
        "systems": ["a"],
        "vendor": "X",
        "price": 5,
        "gpu_hours": pytest.approx(4),
        "fits_deadline": True,
        "recommended": True,
    }


def test_with_one_offer_the_runner_up_is_the_next_size(plan):
    found = plan([Quote("X", "B200", 8, 5)], 20)
    assert named(found)[:2] == ["16 × B200 from X", "32 × B200 from X"]
    assert found.picks[0].runner_up_wins_at is None
    slow = by_label(found)["8 × B200 from X"]
    assert (slow.fits_deadline, slow.passed_over_because) == (False, "too slow")
    assert by_label(found)["8 × H200 SXM"].cost is None


def test_nothing_is_chosen_where_nothing_was_asked(plan):
    assert named(plan(accelerator="B200")) == [None, None, "32 × B200", None]
    assert named(plan((), 20, accelerator="B200"))[0] == "16 × B200"
    assert named(plan(price=2, accelerator="B200"))[:2] == ["8 × B200", "16 × B200"]
    other_chip = plan(price=2, size=8)
    assert (named(other_chip)[1], other_chip.picks[0].runner_up_wins_at) == ("8 × H200 SXM", pytest.approx(1))


def test_a_vendors_hour_and_month_are_two_offers(plan):
    rows = [
        {"vendor": "X", "accelerator": "B200", "gpus": gpus, "price": price}
        for gpus, price in ((1, 6), (8, 40), (1, f"{730 * 0.7 * 4}/month"))
    ]
    options = plan(rows, size=8, accelerator="B200").options
    assert [(each.label, each.price, each.recommended) for each in options] == [
        ("8 × B200 from X", 5, False),
        ("8 × B200 from X, by the month", pytest.approx(4), True),
    ]


def test_options_that_the_data_cannot_tell_apart(plan):
    def equals(found):
        return {
            each.label: found.options_by_id()[each.equal_to].label for each in found.options if each.equal_to
        }

    # Each time has a standard error of 0.19%, so the two are equal up to 0.53% apart.
    for price, is_equal in ((2.512, True), (2.515, False)):
        rows = [Quote("X", "B200", 1, 5), Quote("Y", "H200 SXM", 1, price), Quote("Z", "B200", 1, 5.001)]
        assert equals(plan(rows)) == ({"8 × H200 SXM from Y": "8 × B200 from X"} if is_equal else {})
    assert equals(plan([Quote("X", "B200", 1, 5), Quote("Z", "B200", 1, 5)])) == {
        "8 × B200 from Z": "8 × B200 from X"
    }
    close = result("a", 30.1) | result("b", 30.05, 2) | result("d", 30, chip="H200 SXM")
    assert equals(plan(files=close)) == {"8 × B200": "8 × H200 SXM"}
    assert equals(plan((), 1, files=close, price=1)) == {}


def test_a_prediction_has_the_best_measured_option_beside_it(plan):
    rows = [Quote("X", "B200", 1, 5), BOUGHT._replace(gpus=32)]
    found = plan(rows, 29, size=[12, 9999], accelerator="B200")
    assert named(found) == ["12 × B200 from X", None, *["32 × B200 from Seller"] * 2]
    choice = by_label(found)["12 × B200 from X"]
    assert (choice.measured, choice.evidence, choice.systems) == (False, "predicted", [])
    assert 18 < choice.minutes < choice.minutes_high == choice.minutes_bound < 29
    assert [
        (each.benchmark, each.chip, each.gpus, each.vendor, each.reason[:29]) for each in found.unanswered
    ] == [
        (LORA, "B200", 9999, None, "9,999 is too far: over 64 tim"),
        (LORA, "B200", 32, "Seller", "--size asks for another count"),
    ]
    assert named(plan(rows[:1], 29, size=12, accelerator="B200"))[3] == "16 × B200 from X"
    assert named(plan([BOUGHT._replace(gpus=12)], 29))[::3] == ["12 × B200 from Seller", None]


def test_a_purchase_is_set_against_the_cheapest_hourly_rent(plan):
    monthly = {"vendor": "M", "accelerator": "B200", "price": "1/month"}
    found = by_label(plan([BOUGHT, Quote("X", "B200", 1, 3.76), Quote("Y", "B200", 1, 9), monthly]))
    bought = found["8 × B200 from Seller"]
    assert (bought.price, bought.cost) == pytest.approx((OWNED, 4 * OWNED))
    assert (bought.rent, bought.break_even_utilisation) == pytest.approx((3.76, 0.2))
    assert found["8 × B200 from X"].rent is None
    assert by_label(plan([BOUGHT, Quote("X", "B200", 72, 1)]))["8 × B200 from Seller"].rent == 9
    assert "16 × B200 from Seller" not in found
    assert by_label(plan([BOUGHT], price=7))["8 × B200 from Seller"].rent == 7
    assert by_label(plan([BOUGHT]))["8 × B200 from Seller"].break_even_utilisation is None


def bid(plan, own, row=None, **options):
    rows = [row or Quote("V", "B200", 8, 2, logs="bid")]
    return plan(rows, bids={f"bid/{name}": text for name, text in own.items()}, **options)


@pytest.mark.parametrize(
    ("minutes", "claim"),
    [
        (28.5, "faster than any published"),
        (28.6, "in line"),
        (31.4, "in line"),
        (31.6, "slower than any published"),
    ],
)
def test_a_bids_logs_are_set_against_the_results(plan, minutes, claim):
    option = by_label(bid(plan, logs.lora_runs(around(minutes))))["8 × B200 from V"]
    assert (option.evidence, option.claim, option.recommended) == ("the bid's logs", claim, True)
    assert (option.minutes, option.expected.minutes, option.cost) == pytest.approx(
        (minutes, 30, minutes * 16 / 60)
    )
    assert (option.id, option.systems) == (f"{LORA}/B200/8/logs/V bid at 16 bid", [])


def test_a_barred_bid_is_shown_and_is_neither_chosen_nor_the_fastest(plan):
    found = bid(plan, FLAWS["a stray file"](logs.lora_runs(around(5, 4))))
    option = by_label(found)["8 × B200 from V"]
    assert [reason.code for reason in option.reasons] == ["not-read", "too-few-runs"]
    assert option.barred_because == option.passed_over_because
    assert option.barred_because.endswith(
        "ask what it is. Only 4 of 10 runs; copies and unfinished runs do not count"
    )
    assert named(found) == [None, None, "32 × B200", None]


@pytest.mark.parametrize(
    ("files", "row", "because"),
    [
        (logs.lora_runs(around(9, 2)), None, "Only 2 of 10 runs; copies and unfinished runs do not count"),
        (logs.lora_runs(around(9), platform="8xMI355X"), None, "its logs are of MI355X"),
        (result("a", 9, 2), None, "its logs are of 16 GPUs, not 8"),
        (result("a", 9, chip="H200 SXM"), None, "its logs are of H200 SXM"),
        (logs.result("A", "a", around(9), model="Other Z9"), None, "its logs are of Other Z9"),
        (logs.lora_runs(around(9), platform="2xB200"), None, "its logs are of 2xB200, which has 16 GPUs"),
        (
            {},
            BOUGHT._replace(chip="A100"),
            "it could be A100 PCIe 40GB and A100 SXM 80GB; name the chip fully",
        ),
        ({}, BOUGHT._replace(chip="MI300X"), "the sources have no timed result on MI300X for this benchmark"),
    ],
    ids=["no score", "platform", "count", "chip", "unknown chip", "platform's count", "family", "no results"],
)
def test_why_a_bid_has_no_figure(plan, files, row, because):
    others = result("b", 18, 2, platform="2xB200")
    for minutes, model in ((90, "NVIDIA A100-PCIE-40GB"), (70, "NVIDIA A100-SXM4-80GB")):
        others |= logs.result("A", model, around(minutes), model=model)
    (lost,) = bid(plan, files, row, files=ROUND | others).unanswered
    assert (lost.reason, lost.gpus, lost.chip) == (because, 8, row.chip if row else "B200")


def test_what_a_bid_is_judged_on(plan):
    option = by_label(bid(plan, logs.lora_runs(around(9), benchmark="bert")))["8 × B200 from V"]
    assert (option.evidence, option.minutes, option.recommended) == (
        "unreviewed results",
        pytest.approx(30),
        True,
    )
    new_chip = bid(plan, logs.lora_runs(around(9)), Quote("V", "AMD Instinct MI355X", 8, 2, logs="bid"))
    option = by_label(new_chip)["8 × MI355X from V"]
    assert (option.recommended, option.expected, option.claim) == (True, None, None)
    assert named(plan([BOUGHT._replace(chip="H200")]))[0] == "8 × H200 SXM from Seller"
    (lost,) = plan([BOUGHT], accelerator="H200").unanswered
    assert (lost.vendor, lost.reason) == ("Seller", "--accelerator asks for another chip")


@pytest.mark.parametrize(
    ("name", "minutes"), [("mine_v5.0", 13 * 322_560 / 300_000), ("mine_v5.1", 13 * 313_344 / 300_000)]
)
def test_a_bid_without_a_round_is_of_the_round_that_it_meets(desk, name, minutes):
    shape = {"benchmark": "llama31_405b", "values": (5.9, 5.7, 5.5), "batch": 1152, "samples": 100_000}
    results = {
        f"A/results/a/llama31_405b/result_{at}.txt": logs.lora_run(at, 20 + at, **shape) for at in range(3)
    }
    bids = {f"bid/{path}": text for path, text in logs.lora_runs([12.9, 13, 13.1], **shape).items()}
    found = desk.plan(desk.folder(results, name), [Quote("V", "B200", 8, 2, logs="bid")], bids=bids)
    assert by_label(found)["8 × B200 from V"].minutes == pytest.approx(minutes)


def test_own_logs_are_an_option_of_their_own(desk):
    sources = [desk.folder(ROUND), desk.folder(logs.lora_runs(around(20), platform="B200"), "mine")]
    found = desk.plan(sources, price=3, gpus=8)
    assert named(found)[0] == "8 × B200 (mine)"
    assert by_label(found)["8 × B200 (mine)"].id == f"{LORA}/B200/8/mine"


@pytest.mark.parametrize(
    ("earlier", "newest", "stands", "minutes"),
    [
        ([20], [21.1], "5.0", 20),
        ([20], [20.9], "5.1", 20.9),
        ([20], [30, 40], "5.1", 35),
        ([10, 20, 90], [30, 40], "5.0", 20),
        ([30], [20], "5.1", 20),
    ],
)
def test_an_earlier_round_stands_with_as_many_results_that_are_faster(desk, earlier, newest, stands, minutes):
    sources = [
        desk.folder({k: v for each in own for k, v in result(f"s{each}", each).items()}, name)
        for own, name in ((earlier, "mine_v5.0"), (newest, "mine_v5.1"))
    ]
    (option,) = desk.plan(sources, price=1).options
    own = earlier if stands == "5.0" else newest
    assert (option.round, option.results) == (stands, len(own))
    assert (option.minutes, option.minutes_low, option.minutes_high) == pytest.approx(
        (minutes, own[0], own[-1])
    )
    assert (option.newer and option.newer.round) == (None if stands == "5.1" else "5.1")


def years(plan, rows, runs, deadline=None, **options):
    found = plan(rows, deadline, workload={LORA: runs}, **options)
    return [year.model_dump(exclude_defaults=True, exclude={"options"}) for year in found.years], found


def test_a_year_pays_for_idle_time(plan):
    monthly = {"vendor": "M", "accelerator": "B200", "gpus": 8, "price": f"{8 * 730 * 0.7 * 2}/month"}
    found, whole = years(plan, [BOUGHT, Quote("X", "B200", 1, 5), monthly], 1752)
    held = {"chip": "B200", "gpu_hours": 7008, "held_gpus": 8, "share_of_year": 0.1}
    assert found == [
        pytest.approx(each)
        for each in (
            {"label": "B200 from X", "vendor": "X", "chip": "B200", "gpu_hours": 7008, "cost": 35_040},
            {"label": "8 × B200 from Seller", "vendor": "Seller", "cost": 49_056 + 7008 * 0.26}
            | {"shared_cost": 7008 * OWNED}
            | held,
            {"label": "B200 from M, by the month", "vendor": "M", "cost": 98_112, "shared_cost": 14_016}
            | held,
        )
    ]
    assert whole.years[0].options == [f"{LORA}/B200/8/X"]


def test_a_year_needs_the_capacity(plan):
    monthly = {"vendor": "M", "accelerator": "B200", "gpus": 8, "price": "8000/month"}
    rented_bid = Quote("V", "B200", 16, 1, logs="bid")
    bids = {f"bid/{name}": text for name, text in logs.lora_runs(around(15)).items()}
    found, _ = years(plan, [BOUGHT, monthly, rented_bid], 26_280, bids=bids)
    figures = [
        [each.get(key) for key in ("vendor", "cost", "held_gpus", "share_of_year", "shared_cost")]
        for each in found
    ]
    assert figures == [
        pytest.approx(["V", 105_120, None, 0.75, None]),
        pytest.approx(["M", 192_000, 16, 0.75, None]),
        pytest.approx(["Seller", None, None, 1.5, None]),
    ]
    assert found[2]["unranked_because"] == "it lacks the capacity: the runs take 150% of a year"


def test_a_rounded_bill_takes_no_capacity(plan):
    bids = {f"bid/{name}": text for name, text in logs.lora_runs(around(15)).items()}
    (year,), _ = years(plan, [Quote("V", "B200", 8, 1, logs="bid")], 17_520, bids=bids, billing="1h")
    assert (year["cost"], year["share_of_year"]) == pytest.approx((17_520 * 8, 0.5))


def test_a_year_says_why_an_offer_is_not_ranked(plan):
    rows = [Quote("X", "B200", 1, 5), Quote("Y", "H200 SXM", 1, 1), BOUGHT._replace(chip="MI300X")]
    found, whole = years(plan, [*rows, BOUGHT._replace(vendor="Z", gpus=12)], 100, 29)
    assert [(each["label"], each.get("measured", True), each.get("unranked_because")) for each in found] == [
        ("B200 from X", True, None),
        ("12 × B200 from Z", False, None),
        (
            "8 × MI300X from Seller",
            True,
            f"{LORA}: the sources have no timed result on MI300X for this benchmark",
        ),
        ("H200 SXM from Y", True, f"{LORA}: too slow"),
    ]
    assert (whole.years[0].options, found[2]["vendor"], found[2]["chip"]) == (
        [f"{LORA}/B200/16/X"],
        "Seller",
        "MI300X",
    )


def test_a_year_adds_up_its_benchmarks(plan):
    shape = {"benchmark": "llama31_405b", "values": (5.9, 5.7, 5.5), "batch": 1152, "samples": 110_000}
    large = {
        f"A/results/b/llama31_405b/result_{seed}.txt": logs.lora_run(seed, 59 + seed, **shape)
        for seed in range(3)
    }
    rows, workload = [Quote("X", "B200", 1, 5), Quote("Y", "H200 SXM", 1, 1)], {LORA: 7, "llama31_405b": 2}
    found = plan(rows, files=ROUND | large, workload=workload | {"LLAMA2-70B-LORA": 3})
    assert [(year.cost, year.unranked_because) for year in found.years] == [
        (pytest.approx(10 * 20 + 2 * 80), None),
        (None, "llama31_405b: no result on this chip"),
    ]
    narrowed = plan(rows, files=ROUND | large, workload=workload, benchmark=LORA)
    assert [year.cost for year in narrowed.years] == pytest.approx([56, 140])
    assert [(each.code, each.message) for each in narrowed.findings] == [
        ("left-out", "The workload's llama31_405b is left out of the year, as --benchmark does not name it.")
    ]


def test_a_system_takes_its_submitters_price_or_else_the_chips(desk):
    files = ROUND | logs.result("B", "e", around(29), model=CHIPS["B200"])
    rows = [
        Quote("A", "B200", 1, 9),
        Quote("X", "B200", 1, 5),
        Quote("Y", "B200", 1, 6),
        Quote("B", "H200", 1, 1),
    ]
    results = desk.summary(
        desk.folder(files), [*rows, BOUGHT._replace(gpus=24), Quote("X", "B201", 1, 1)], 40
    )
    assert {each.system: each.price for each in results.groups} == {"a": 9, "b": 9, "c": 9, "d": None, "e": 5}
    assert [each.system for each in results.groups if each.recommended] == ["e"]
    assert [
        (each.code, each.severity, each.message) for each in results.findings if each.code.startswith("price")
    ] == [
        (
            "price-missing",
            "warning",
            "No price, so no cost or recommendation, for 1 of 5 groups, on H200 SXM.",
        ),
        (
            "price-unused",
            "warning",
            "The price of H200 from B matches no accelerator of that submitter here; the nearest is B200.",
        ),
        (
            "price-unused",
            "warning",
            "The price of B201 from X matches no accelerator here; the nearest is B200.",
        ),
        (
            "price-unused",
            "info",
            "No system takes 24 × B200 from Seller and B200 from Y: another row is more specific or "
            "cheaper, or the size does not fit.",
        ),
    ]
    bought = desk.summary(desk.folder(ROUND), [BOUGHT, rows[1]]).groups
    assert {each.system: each.price for each in bought} == {
        "a": pytest.approx(OWNED),
        "b": 5,
        "c": 5,
        "d": None,
    }


def test_a_system_with_too_few_runs_is_never_the_choice(desk):
    results = desk.summary(desk.folder(ROUND | logs.result("A", "short", around(5, 4))), (), 40, price=1)
    assert [each.system for each in results.groups if each.recommended] == ["a"]


@pytest.mark.parametrize(("platform", "gpus"), [("2xB200", 16), ("rack", 8), ("B200", 32)])
def test_a_platform_tells_a_count_only_if_it_names_a_chip_and_has_one(plan, platform, gpus):
    files = result("a", 30, platform="B200") | result("b", 18, 2, platform="2xB200")
    files |= result("c", 17, 2, platform="B200") | result("d", 16, 2, platform="rack")
    found = bid(
        plan,
        logs.lora_runs(around(9), platform=platform),
        Quote("V", "B200", gpus, 2, logs="bid"),
        files=files,
    )
    assert named(found)[0] == f"{gpus} × B200 from V"


@pytest.mark.parametrize(("runs", "gpus"), [(1000, 8), (30_000, 16)])
def test_a_monthly_rent_runs_at_the_size_that_costs_least_in_a_year(plan, runs, gpus):
    """Sixteen GPUs take fewer GPU-hours, and eight are enough for up to 17,520 runs."""
    monthly = {"vendor": "M", "accelerator": "B200", "gpus": 8, "price": "8000/month"}
    (found,), whole = years(plan, [monthly], runs, files=result("a", 30) | result("b", 12, 2))
    assert (found["held_gpus"], found["cost"]) == (gpus, gpus * 12_000)
    assert whole.options_by_id()[whole.years[0].options[0]].gpus == gpus


def test_a_bid_with_logs_prices_no_system_of_another(desk):
    bids = {f"bid/{name}": text for name, text in logs.lora_runs(around(50)).items()}
    rows = [Quote("X", "B200", 8, 5), Quote("V", "B200", 8, 1, logs="bid")]
    found = desk.summary(desk.folder(result("a", 30)), rows, bids=bids)
    assert [group.price for group in found.groups] == [5]
    assert any("has logs" in finding.message for finding in found.findings)


def test_own_logs_with_too_few_runs_are_planned_with_a_warning(desk):
    found = desk.plan(desk.folder(logs.lora_runs(around(15, 5)), "mine"), gpus=8, price=5, round="5.1")
    assert [finding.code for finding in found.findings] == ["doubtful"]


@pytest.mark.parametrize(("runs", "held"), [(17_519, 8), (17_521, 16), (35_041, 24)])
def test_gpus_that_are_too_few_for_a_run_are_no_capacity(plan, runs, held):
    monthly = {"vendor": "M", "accelerator": "B200", "gpus": 1, "price": "1000/month"}
    (found,), _ = years(plan, [monthly], runs, files=result("a", 30))
    assert (found["held_gpus"], found["cost"]) == (held, held * 12_000)


def test_the_runner_up_is_the_next_offer_even_if_it_is_second(plan):
    rows = [Quote(name, "B200", 8, price) for name, price in (("X", 5), ("Y", 5.1), ("Z", 5.2))]
    assert named(plan(rows))[:2] == ["8 × B200 from X", "8 × B200 from Y"]
