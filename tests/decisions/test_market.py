"""Pricing, limits and the choice, against figures worked out by hand."""

import pytest

from rcpscan import InputError
from rcpscan.analysis.market import at_best_price, choose, passed_over_because, priced, within
from rcpscan.analysis.shelf import Shelf
from rcpscan.records.choices import Option
from rcpscan.records.offers import Offer, vendor_key
from rcpscan.records.settings import Settings
from rcpscan.records.timing import Timing
from rcpscan.stats.intervals import Sample

RUNNING = Settings(utilisation=0.5, electricity=0.2, pue=1.5)
BOUGHT = Offer(accelerator="B200", gpus=8, price=270_400, purchase=True, support=20_000, years=4, kw=16)
MONTHLY = Offer(accelerator="B200", gpus=8, price=11_680, period="month")


def option(key="a", gpus=8, minutes=30, bound=33, chip="B200", **others):
    return Option(key, chip, gpus, Timing(Sample(minutes, None, 1), bound, averaged=[minutes]), **others)


def rent(price, accelerator="B200", **others):
    return Offer(accelerator=accelerator, price=price, **others)


@pytest.mark.parametrize(
    ("offer", "gpus", "step", "price", "paid", "hours"),
    [
        (None, 8, None, 7, 8, 4),
        (rent(5), 8, None, 5, 8, 4),
        (rent(40, gpus=8), 12, None, 5, 16, 8),
        (rent(5, gpus=8, per_gpu=True), 12, None, 5, 16, 8),
        (rent(5), 8, 20, 5, 8, 8 * 40 / 60),
        (rent(5), 8, 30, 5, 8, 4),
        (rent(5), 8, 0.1, 5, 8, 4),
        (MONTHLY, 8, 60, 4, 8, 4),
        # 10,950 a GPU and year over 4,380 hours of work, and 2 kW at 0.30. Nobody bills an owner in steps.
        (BOUGHT, 8, 60, 2.5 + 0.6, 8, 4),
    ],
)
def test_what_a_run_costs(offer, gpus, step, price, paid, hours):
    settings = RUNNING.model_copy(update={"price": 7, "billing_minutes": step})
    found = priced(option(gpus=gpus), offer, settings)
    assert found.offer is offer
    figures = found.price, found.paid_gpus, found.billed_gpu_hours, found.cost
    assert figures == pytest.approx((price, paid, hours, price * hours))


def test_each_run_is_rounded_up_on_its_own():
    timing = Timing(Sample(60, 10, 2), averaged=[50, 70])
    found = priced(option()._replace(timing=timing), rent(1), Settings(billing_minutes=60))
    assert found.billed_gpu_hours == 12
    tenths = priced(option(minutes=0.1 + 0.2), rent(1), Settings(billing_minutes=0.3))
    assert tenths.billed_gpu_hours == pytest.approx(0.04)


def test_what_is_unknown_has_no_cost():
    assert priced(option(), None, Settings())[-4:] == (None, 8, 4, None)
    assert priced(option(gpus=None), rent(5), Settings())[-4:] == (5, None, None, None)
    untimed = option()._replace(timing=Timing(None))
    assert priced(untimed, rent(5), Settings(billing_minutes=1))[-4:] == (5, 8, None, None)


def test_a_year_and_the_break_even():
    assert BOUGHT.outlay(8, 1000, RUNNING) == pytest.approx(87_600 + 600)
    assert MONTHLY.outlay(16, 1000, RUNNING) == pytest.approx(2 * 12 * 11_680)
    assert rent(40, gpus=8).outlay(8, 1000, RUNNING) == 5000
    assert BOUGHT.break_even(5.6, RUNNING) == pytest.approx(0.25)
    assert BOUGHT.break_even(16 * 1.5 * 0.2 / 8, RUNNING) is None
    unpowered = BOUGHT.model_copy(update={"kw": None})
    assert unpowered.gpu_hour(Settings(utilisation=0.5)) == pytest.approx(2.5)
    assert BOUGHT.gpu_hour(Settings(utilisation=0.5, electricity=0, pue=1)) == pytest.approx(2.5)


@pytest.mark.parametrize(
    ("offer", "settings", "said"),
    [
        (
            BOUGHT,
            Settings(),
            "^--prices: 8 × B200 is bought, .* works. Give that share, such as --utilisation 70%.$",
        ),
        (MONTHLY, Settings(), "is priced by the month, so a GPU-hour depends"),
        (
            BOUGHT,
            Settings(utilisation=1, pue=1),
            "draws 16 kW. .* overhead, such as --electricity 0.20 --pue 1.3.$",
        ),
        (BOUGHT, Settings(utilisation=1, electricity=1), "draws 16 kW"),
        (BOUGHT.model_copy(update={"kw": None}), RUNNING, "states no kw"),
    ],
)
def test_nothing_is_assumed(offer, settings, said):
    with pytest.raises(InputError, match=said):
        offer.gpu_hour(settings)


def test_the_deadline_itself_is_within_it():
    limits = Settings(deadline_minutes=33)
    assert [within(minutes, limits) for minutes in (32, 33, 33.001, None)] == [True, True, False, None]
    assert within(33, Settings()) is None


@pytest.mark.parametrize(
    ("own", "deadline", "because"),
    [
        (option(), None, None),
        (option(), 33, None),
        (option(), 32, "too slow"),
        (option(bound=None), None, None),
        (option(bound=None), 99, "one run cannot bound the time"),
        (option(is_predicted=True), None, "a prediction needs a deadline"),
        (option(is_predicted=True), 33, None),
        (option(barred_because="no proof"), 99, "no proof"),
    ],
)
def test_why_an_option_is_passed_over(own, deadline, because):
    assert passed_over_because(own, Settings(deadline_minutes=deadline)) == because


def ranked(options, **asked):
    settings = Settings(**asked)
    ranking = choose([priced(each, None, settings) for each in options], settings)
    return ranking.basis, "".join(each.key for each in ranking.options), ranking.choice


def test_the_cheapest_wins_then_the_faster_then_the_first_by_name():
    options = [
        option("d", 16, 20, 21),
        option("c"),
        option("b"),
        option("e", 16, 15, 16),
        option("a", 4, 50, 60),
    ]
    assert ranked(options, price=2) == ("cost", "aebcd", "a")
    assert ranked(options, price=2, deadline_minutes=33) == ("cost", "ebcd", "e")
    assert ranked(options) == ("gpu_minutes", "aebcd", "a")
    assert ranked(options, deadline_minutes=1) == ("gpu_minutes", "", None)


def test_the_last_digits_of_a_cost_decide_nothing():
    options = [option("b", minutes=30)._replace(cost=0.3), option("a", minutes=30)._replace(cost=0.1 + 0.2)]
    assert choose(options, Settings(price=1)).choice == "a"
    assert choose([options[0], options[1]._replace(cost=0.3000001)], Settings(price=1)).choice == "b"


def test_gpu_minutes_choose_only_within_one_chip():
    other = option("b", chip="H200 SXM", minutes=10)
    assert ranked([option(), other]) == (None, "", None)
    assert ranked([option(), other], price=1) == ("cost", "ba", "b")
    assert ranked([option(), other._replace(barred_because="no proof")]) == ("gpu_minutes", "a", "a")
    assert ranked([option(), other._replace(gpus=None)]) == ("gpu_minutes", "a", "a")
    assert ranked([option(gpus=None)], price=1) == (None, "", None)


def test_each_vendors_most_specific_row_counts():
    family, exact = rent(2, "H100", vendor="A"), rent(3, "H100 SXM", vendor="a Inc.")
    rival, other = rent(4, "H100", vendor="B"), rent(1, "B200", vendor="A")
    shelf = Shelf([family, exact, rival, other], 30)
    assert shelf.serving(["H100 SXM"], 8) == [exact, rival]
    assert shelf.serving(["H100 PCIe"], 8) == [family, rival]
    assert (vendor_key("DELL Technologies, Inc."), vendor_key("Dell_Mango"), vendor_key(None)) == (
        "dell",
        "dellmango",
        "",
    )


@pytest.mark.parametrize(
    ("one", "other", "is_one_list"),
    [
        ("quote [1].csv:2", "quote [2].csv:2", False),
        ("quote [1].xlsx [East]:2", "quote [2].xlsx [East]:2", False),
        ("quote [1].xlsx [East]:2", "quote [1].xlsx [West]:2", True),
    ],
)
def test_a_row_that_names_no_vendor_outranks_only_rows_of_its_own_list(one, other, is_one_list):
    family, exact = rent(2, "H100", read_from=one), rent(3, "H100 SXM", read_from=other)
    assert Shelf([family, exact], 30).serving(["H100 SXM"], 8) == (
        [exact] if is_one_list else [family, exact]
    )


def test_a_machine_serves_only_nodes_that_it_can_hold_and_hides_no_row_that_can():
    small, rate = rent(8, "H100 SXM", gpus=4, machine=True), rent(3, "H100")
    shelf = Shelf([small, rate], 30)
    assert [shelf.serving(["H100 SXM"], node) for node in (4, 5)] == [[small], [rate]]


def test_a_long_shelf_keeps_the_cheapest_of_each_shape_and_term():
    shapes = [{}, {"gpus": 8}, {"term": "spot"}, {"period": "month"}]
    offers = [rent(price, vendor=f"V{price}", **shape) for price in (3, 1, 2) for shape in shapes]
    whole, cut = Shelf(offers, 3), Shelf(offers, 2)
    assert (len(whole.serving(["B200"], 8)), whole.is_cut) == (12, False)
    assert (set(cut.serving(["B200"], 8)), cut.is_cut) == (set(offers[4:]), True)


def test_a_reservation_is_paid_for_while_idle():
    reserved = rent(38, gpus=8, term="reserved", years=3)
    assert reserved.gpu_hour(RUNNING) == pytest.approx(4.75 / RUNNING.utilisation)
    assert reserved.outlay(8, 1, RUNNING) == pytest.approx(332_880)
    assert reserved.condition == "reserved for 3 years"


def test_the_best_price_counts_the_idle_gpus_of_an_instance():
    single, node = rent(5), rent(32, gpus=8)
    assert [
        at_best_price(option(gpus=count), [single, node], Settings()).offer for count in (4, 8, None)
    ] == [
        single,
        node,
        node,
    ]
    twins = [rent(5, vendor="B"), rent(5, vendor="A")]
    assert {at_best_price(option(), each, Settings()).offer.vendor for each in (twins, twins[::-1])} == {"A"}
    assert at_best_price(option(), [], Settings(price=2)).cost == 8
