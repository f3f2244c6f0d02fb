"""Laws 3, 4 and 5: an option's figures rest on its own offer, and the choice on the figures."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fixtures.generated import RUNNING, deadlines, law, quotes, rounds

limits = st.none() | deadlines
billing = st.sampled_from([None, "15m"])
# These say how an option stands to other offers.
RELATIVE = {"equal_to": True, "rent": True, "break_even_utilisation": True, "offer": {"read_from"}}


@law
@given(
    files=rounds(), rows=quotes(least=3), deadline=limits, size=st.sampled_from([None, 24]), data=st.data()
)
def test_3_taking_away_a_losing_offer_changes_nothing_else(desk, files, rows, deadline, size, data):
    desk.clear()
    source = desk.folder(files)
    before = desk.plan(source, rows, deadline, size=size)
    winners = {option.vendor for option in before.options if option.recommended}
    loser = data.draw(st.sampled_from([row for row in rows if row.vendor not in winners]))
    after = desk.plan(source, [row for row in rows if row != loser], deadline, size=size)
    assert after.picks[0].choice == before.picks[0].choice
    # Beside a prediction stands the best measured option, whoever offers it.
    beside = {plan.picks[0].best_measured for plan in (before, after)}
    kept, left = (
        [
            each.model_dump(exclude=RELATIVE)
            for each in plan.options
            if each.vendor not in (None, loser.vendor) and each.id not in beside
        ]
        for plan in (before, after)
    )
    assert kept == left


@law
@given(files=rounds(), rows=quotes(least=3), deadline=limits, data=st.data())
def test_3_a_row_that_prices_no_system_changes_no_summary(desk, files, rows, deadline, data):
    desk.clear()
    source = desk.folder(files)
    before = desk.summary(source, rows, deadline)
    chosen = {key for each in before.decisions for key in (each.recommended, each.cheapest)}
    winners = {group.offer.vendor for group in before.groups if group.id in chosen}
    loser = data.draw(st.sampled_from([row for row in rows if row.vendor not in winners]))
    after = desk.summary(source, [row for row in rows if row != loser], deadline)
    assert [(each.recommended, each.cheapest) for each in after.decisions] == [
        (each.recommended, each.cheapest) for each in before.decisions
    ]
    for was, now in zip(before.groups, after.groups, strict=True):
        assert now.cost_mean == was.cost_mean or was.offer.vendor == loser.vendor


@law
@given(files=rounds(), rows=quotes(), tight=deadlines, slack=st.integers(0, 40), step=billing)
def test_4_a_looser_limit_loses_no_option(desk, files, rows, tight, slack, step):
    desk.clear()
    source = desk.folder(files)
    plans = [desk.plan(source, rows, each, billing=step).options for each in (tight, tight + slack)]
    allowed = [
        {each.id: each.cost for each in own if each.cost and not each.passed_over_because} for own in plans
    ]
    assert allowed[0].items() <= allowed[1].items()
    for options, costs, deadline in zip(plans, allowed, (tight, tight + slack), strict=True):
        assert all(each.minutes_bound <= deadline for each in options if each.id in costs)
        chosen = [each.cost for each in options if each.recommended]
        assert chosen == pytest.approx(sorted(costs.values())[:1])
    summaries = [desk.summary(source, rows, each, billing=step).groups for each in (tight, tight + slack)]
    fitting = [{each.id for each in own if each.fits_deadline} for own in summaries]
    assert fitting[0] <= fitting[1]


def costs(plan):
    rows = sorted(plan.options, key=lambda each: (each.chip, each.gpus, each.vendor or ""))
    return [each.cost or 0 for each in rows], [each.recommended for each in rows]


@law
@given(files=rounds(), rows=quotes(), deadline=limits, k=st.sampled_from([0.01, 0.92, 3, 150]), step=billing)
def test_5_every_price_times_k_gives_every_cost_times_k(desk, files, rows, deadline, k, step):
    desk.clear()
    source, scaled = desk.folder(files), [row._replace(price=row.price * k) for row in rows]
    dearer = {"billing": step, "electricity": RUNNING["electricity"] * k}
    was, chosen = costs(desk.plan(source, rows, deadline, billing=step))
    assert costs(desk.plan(source, scaled, deadline, **dearer)) == (
        pytest.approx([cost * k for cost in was]),
        chosen,
    )
    before, after = (
        desk.summary(source, rows, deadline, billing=step),
        desk.summary(source, scaled, deadline, **dearer),
    )
    assert [(each.cost_mean or 0, each.recommended) for each in after.groups] == [
        (pytest.approx((each.cost_mean or 0) * k), each.recommended) for each in before.groups
    ]


@law
@given(files=rounds(), rows=quotes(), deadline=limits, data=st.data())
def test_5_a_price_in_other_units_costs_the_same(desk, files, rows, deadline, data):
    desk.clear()
    source, respelt = desk.folder(files), []
    for row in rows:
        per_gpu, monthly = data.draw(st.booleans()), data.draw(st.booleans())
        amount = row.price * (1 if per_gpu else row.gpus) * (730 * (1 if row.term else 0.7) if monthly else 1)
        unit = f"per {'GPU' if per_gpu else 'instance'} per {'month' if monthly else 'hour'}"
        respelt.append(row.cells() | ({} if row.bought else {"price": f"{amount:.6f}", "unit": unit}))
    was, chosen = costs(desk.plan(source, rows, deadline))
    assert costs(desk.plan(source, respelt, deadline)) == (pytest.approx(was), chosen)
