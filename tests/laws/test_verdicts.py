"""Laws 6, 7 and 8: worse runs never fare better, and one judge sees bids and deliveries."""

from hypothesis import given
from hypothesis import strategies as st

import rcpscan
from fixtures import logs
from fixtures.generated import CRASHED, MISSED, RUNNING, Quote, deliveries, law, rounds, samples, times

RULINGS = ["rejected", "incomplete", "accepted"]
OUTCOMES = ["regressed", "inconclusive", "ok"]
slowdowns = st.sampled_from([1.001, 1.03, 1.2, 3])
harms = st.sampled_from(["crashed", "missed", "empty", "garbled"])


def harmed(harm, seed, minutes, **shape):
    if harm in ("crashed", "missed"):
        return logs.lora_run(seed, minutes, **shape | (CRASHED if harm == "crashed" else MISSED))
    return "" if harm == "empty" else logs.lora_run(seed, minutes, **shape).replace('0.92, "', '0.9\0\0 "')


def ruling(desk, files, promised, round_name):
    folder = desk.folder(files, "delivery")
    return rcpscan.accept(folder, f"{promised}m", round=round_name, offline=True).verdict


@law
@given(
    minutes=times(9, 12),
    each=samples,
    promised=st.sampled_from([9.5, 9.9, 10.1, 10.6, 12]),
    round_name=st.sampled_from(["5.1", None]),
    slower=slowdowns,
    harm=harms,
    data=st.data(),
)
def test_6_a_worse_run_never_helps_a_delivery(desk, minutes, each, promised, round_name, slower, harm, data):
    desk.clear()
    files, at = logs.lora_runs(minutes, samples=each), data.draw(st.integers(0, len(minutes) - 1))
    before = ruling(desk, files, promised, round_name)
    # The small addition keeps it from becoming the twin of another run.
    late = files | logs.lora_runs([minutes[at] * slower + 0.0003], at, samples=each)
    assert RULINGS.index(ruling(desk, late, promised, round_name)) <= RULINGS.index(before)
    # With a run lost, the rest may no longer show what they failed. They never pass for it.
    broken = files | {f"run_{at}.log": harmed(harm, at, minutes[at], samples=each)}
    assert ruling(desk, broken, promised, round_name) != "accepted" or before == "accepted"


def outcome(desk, baseline, files):
    return OUTCOMES.index(rcpscan.check(baseline, desk.folder(files, "new"), offline=True).verdict)


@law
@given(
    old=times(4, 8),
    new=times(1, 6),
    shift=st.sampled_from([0.8, 1, 1.1, 1.3]),
    slower=slowdowns,
    harm=harms,
    data=st.data(),
)
def test_6_a_worse_run_never_helps_a_check(desk, old, new, shift, slower, harm, data):
    desk.clear()
    baseline, new = desk.folder(logs.lora_runs(old), "old"), [each * shift + 0.0003 for each in new]
    files, at = logs.lora_runs(new, 20), data.draw(st.integers(0, len(new) - 1))
    before = outcome(desk, baseline, files)
    assert outcome(desk, baseline, logs.lora_runs([each * slower for each in new], 20)) <= before
    # One run also moves the spread, and with it what can be proven. It never makes a regression ok.
    late = outcome(desk, baseline, files | logs.lora_runs([new[at] * slower], 20 + at))
    assert (OUTCOMES[before], OUTCOMES[late]) != ("regressed", "ok")
    assert outcome(desk, baseline, files | {f"run_{20 + at}.log": harmed(harm, 20 + at, new[at])}) == 0


@law
@given(old=times(3, 8), nights=times(2, 9), data=st.data())
def test_7_nights_are_never_judged_more_mildly_than_the_newest_alone(desk, old, nights, data):
    desk.clear()
    shifts = data.draw(
        st.lists(st.sampled_from([0.8, 1, 1, 1.08, 1.25]), min_size=len(nights), max_size=len(nights))
    )
    files = logs.lora_runs([each * shift + 0.0003 for each, shift in zip(nights, shifts, strict=True)], 20)
    baseline, newest = desk.folder(logs.lora_runs(old), "old"), dict([*files.items()][-1:])
    assert outcome(desk, baseline, files) <= outcome(desk, baseline, newest)


@law
@given(files=rounds(), bids=st.lists(deliveries(), min_size=1, max_size=3))
def test_8_a_bid_can_win_only_on_logs_that_accept_would_take(desk, files, bids):
    desk.clear()
    rows = [Quote(f"Bidder {at}", "B200", 8, 1 + at, logs=f"bid{at}") for at in range(len(bids))]
    handed_in = {f"bid{at}/{name}": text for at, own in enumerate(bids) for name, text in own.items()}
    prices = desk.prices(rows, handed_in)
    plan = rcpscan.plan(desk.folder(files), prices=prices, round="5.1", offline=True, **RUNNING).results
    allowed = {each.vendor: each for each in plan.options if each.vendor and not each.passed_over_because}
    assert {each.vendor for each in plan.options if each.recommended} <= allowed.keys()
    for row in rows:
        sheet = rcpscan.accept(prices.parent / row.logs, "llama2_70b_lora=99h", round="5.1", offline=True)
        score = sheet.results.benchmarks[0].score_minutes if sheet.verdict == "accepted" else None
        assert (allowed[row.vendor].minutes if row.vendor in allowed else None) == score
