"""Laws 1, 2 and 10: how sources are ordered, named and mixed decides nothing."""

import zipfile
from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st

import rcpscan
from fixtures import generated, logs
from fixtures.generated import deadlines, deliveries, law, quotes, rounds

NAMES = ("id", "label", "source", "vendor", "offer", "equal_to", "reasons", "barred_because")


def figures(rows):
    """Without what only names things, and in no order."""
    return sorted(repr(row.model_dump(exclude={*NAMES, "passed_over_because"})) for row in rows)


def unplaced(rows):
    return [row.model_dump(exclude={"offer": {"read_from"}}) for row in rows]


def ruling(delivery):
    (row,) = rcpscan.accept(delivery, "llama2_70b_lora=10m", round="5.1", offline=True).results.benchmarks
    return row.verdict, row.score_minutes, row.runs, [reason.code for reason in row.reasons]


def packed(files, order, path):
    with zipfile.ZipFile(path, "w") as archive:
        for name in order:
            archive.writestr(name, files[name])
    return path


@law
@given(files=rounds(), own=generated.times(), rows=quotes(), deadline=deadlines, data=st.data())
def test_1_any_order_of_sources_and_rows_gives_the_same_figures(desk, files, own, rows, deadline, data):
    desk.clear()
    sources = [desk.folder(files), desk.folder(logs.lora_runs(own, platform="B200"), "own")]
    others, shuffled = sources[::-1], data.draw(st.permutations(rows))
    one, other = desk.plan(sources, rows, deadline, gpus=8), desk.plan(others, shuffled, deadline, gpus=8)
    assert (unplaced(one.options), one.picks, one.trend) == (
        unplaced(other.options),
        other.picks,
        other.trend,
    )
    one, other = (
        desk.summary(sources, rows, deadline, gpus=8),
        desk.summary(others, shuffled, deadline, gpus=8),
    )
    assert (unplaced(one.groups), one.decisions) == (unplaced(other.groups), other.decisions)


@law
@given(files=deliveries(), data=st.data())
def test_1_any_order_of_files_gives_the_same_verdict(desk, files, data):
    desk.clear()
    folder = desk.folder(files, "delivery")
    assert ruling(packed(files, data.draw(st.permutations(list(files))), desk.root / "d.zip")) == ruling(
        folder
    )


@law
@given(files=rounds(), rows=quotes(), deadline=deadlines, data=st.data())
def test_1_naming_a_source_twice_changes_nothing(desk, files, rows, deadline, data):
    desk.clear()
    whole = desk.folder(files)
    part = whole / data.draw(st.sampled_from(list(files))).partition("/")[0]
    again = data.draw(st.sampled_from([whole, whole / ".." / whole.name, part, desk.folder(files)]))
    twice = data.draw(st.permutations([whole, again]))
    assert figures(desk.plan(twice, rows, deadline).options) == figures(
        desk.plan(whole, rows, deadline).options
    )
    counted = [
        sorted((each.system, each.minutes, each.cost_mean, each.rank, each.recommended) for each in groups)
        for groups in (desk.summary(source, rows, deadline).groups for source in (whole, twice))
    ]
    assert counted[0] == counted[1]


@law
@given(
    files=rounds(),
    rows=quotes(),
    deadline=deadlines,
    place=st.sampled_from(["training_results_v5.1", "mlcommons/training_results_v5.1", "a b/é", "published"]),
)
def test_2_moving_a_source_or_renaming_vendors_changes_no_figure(desk, files, rows, deadline, place):
    desk.clear()
    folders = {name.rpartition("/")[0] for name in files if "/results/" in name}
    files = files | {f"{min(folders)}/scaling.json": '{"scaling_factor": 0.5}'}
    renamed = [row._replace(vendor=f"{9 - index} Renamed") for index, row in enumerate(rows)]
    here, there = desk.folder(files, "mine"), desk.folder(files, place)
    plans = [desk.plan(*each, deadline, round="5.1") for each in ((here, rows), (there, renamed))]
    assert figures(plans[0].options) == figures(plans[1].options)
    summaries = [desk.summary(*each, deadline, round="5.1") for each in ((here, rows), (there, renamed))]
    assert figures(summaries[0].groups) == figures(summaries[1].groups)


@law
@given(
    files=deliveries(),
    data=st.data(),
    pattern=st.sampled_from(["slurm-{}.out", "{}.txt", "deep/er/job {}.log"]),
    place=st.sampled_from(["delivery", "training_results_v5.1", "rcp_logs"]),
)
def test_2_renaming_files_changes_no_verdict(desk, files, data, pattern, place):
    desk.clear()
    runs = [name for name in files if name.endswith(".log")]

    def named(template, numbers):
        """Not as result_N or run_N, where a gap has a meaning."""
        names = {name: template.format(number) for name, number in zip(runs, numbers, strict=True)}
        return {names.get(name, name): text for name, text in files.items()}

    numbers = range(1000, 1000 + len(runs))
    before = desk.folder(named("job{}.log", numbers), "logs")
    assert ruling(desk.folder(named(pattern, data.draw(st.permutations(numbers))), place)) == ruling(before)


OPTIONS = st.fixed_dictionaries(
    {},
    optional={
        "benchmark": st.sampled_from(
            ["llama2_70b_lora", "llama2_70b_lora", "dlrmv4", "ssd", "a=llama2_70b_lora"]
        ),
        "accelerator": st.sampled_from(["B200", "H200", "no such chip"]),
        "submitter": st.sampled_from(["Alpha", "Dell"]),
        "size": st.sampled_from([8, 24, [16, 4096]]),
        "gpus": st.sampled_from([8, {"1024": 8}, "own=16"]),
        "round": st.sampled_from(["5.1", "4.0", "0.7", "9.9"]),
        "target": st.sampled_from([0.95, 0.1]),
        "price": st.sampled_from([3, 1e-9, 1e15]),
        "deadline": st.sampled_from(["1s", "20m", "9000d"]),
        "billing": st.just("1h"),
        "term": st.sampled_from(["spot", ["reserved", "on-demand"]]),
        "region": st.just("north"),
        "exchange": st.sampled_from(["GBP=1.2", "USD"]),
        "workload": st.sampled_from([{"llama2_70b_lora": 10}, {"llama2-70b-lora": 1e9, "dlrmv4": 1}]),
    },
)


@law
@given(files=rounds(), own=deliveries(), rows=quotes(), data=st.data())
def test_10_any_mix_gives_a_result_or_an_rcpscan_error(desk, files, own, rows, data):
    desk.clear()
    results, mine = desk.folder(files), desk.folder(own, "own")
    saved = desk.folder({"saved.json": rcpscan.summary(results).to_json()}) / "saved.json"
    sizes = desk.folder(logs.scaling_set(2) | {"crash.log": ""}, "sizes")
    pool = [results, mine, mine / "run_0.log", saved, sizes, "demo", "hpc-v3.0", "v4.0", desk.root / "absent"]
    bid = generated.Quote("Bidder", "B200", 8, 3, logs=str(mine))
    for _ in range(4):
        sources = data.draw(st.lists(st.sampled_from(pool), min_size=1, max_size=3))
        asked = {"offline": True} | dict(data.draw(st.permutations(list(data.draw(OPTIONS).items())))[:3])
        asked = desk.asked([*rows, bid]) | asked if data.draw(st.booleans()) else asked
        command, arguments = data.draw(
            st.sampled_from(
                [
                    (rcpscan.summary, sources),
                    (rcpscan.plan, sources),
                    (rcpscan.rcp, sources),
                    (rcpscan.check, [sources[0], sources[-1]]),
                    (rcpscan.accept, [sources, "10m"]),
                ]
            )
        )
        with suppress(rcpscan.RcpscanError):
            outcome = command(*arguments, **asked)
            assert outcome.to_json() and repr(outcome) and outcome.document.blocks
