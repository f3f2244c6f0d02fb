import hashlib
import json
import sys
import zipfile
from datetime import UTC, datetime
from fractions import Fraction

import polars as pl
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import rcpscan
from fixtures import naive_recs
from rcpscan.recs import datasets, evaluate, rankers, splits
from rcpscan.recs.clock import Clock
from rcpscan.recs.protocol import Protocol, methods_of

EVENTS = st.lists(
    st.tuples(st.integers(0, 5), st.integers(0, 12), st.integers(0, 20)), min_size=8, max_size=60
)
DEMO = [tuple(map(int, line.split(",")[:3])) for line in datasets.demo_events().splitlines()[1::40]]


@pytest.fixture
def write(tmp_path):
    def save(content, name="events.csv"):
        text = (
            content
            if isinstance(content, str)
            else "user,item,time\n" + "".join(f"{u},{i},{t}\n" for u, i, t in content)
        )
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return save


def agrees(result, expected):
    return {name: getattr(result, name) for name in expected if name != "hit_users"} == pytest.approx(
        {name: value for name, value in expected.items() if name != "hit_users"}
    )


@given(EVENTS, st.integers(2, 18), st.integers(1, 6))
def test_time_cuts_agree_with_plain_counters(write, events, cut, k):
    expected = naive_recs.at_cut(events, cut, k)
    assume(expected)
    results = evaluate(write(events), cuts=cut, k=k).results
    distinct = naive_recs.at_cut(list(dict.fromkeys(events)), cut, k)
    for result in results.results:
        assert agrees(result, expected[result.method])
        assert result.hits_without_duplicates == (
            distinct[result.method]["hits"] if results.duplicate_rows else None
        )
    for pair in results.comparisons:
        own, base = expected[pair.method]["hit_users"], expected["popularity"]["hit_users"]
        assert (pair.gained, pair.lost) == (len(own - base), len(base - own))


@given(EVENTS, st.integers(1, 6))
def test_leave_last_out_agrees_with_plain_counters(write, events, k):
    assert agrees(
        evaluate(write(events), split="last", k=k).results.results[0], naive_recs.last_out(events, k)
    )


@pytest.mark.parametrize("names", ["popularity,recent", "bpr"])
@given(EVENTS, EVENTS, EVENTS, st.booleans())
def test_the_future_never_changes_an_honest_list(request, names, past, one, other, exclude_seen):
    if names == "bpr":
        request.getfixturevalue("bpr")
    protocol = Protocol(methods=names, seeds=1, k=3, exclude_seen=exclude_seen)
    lists = []
    for future in (one, other):
        later = [(user, item + 5, time + 21) for user, item, time in [*future, past[0]]]
        events = pl.DataFrame(past + later, ["user", "item", "time"], orient="row")
        split = splits.at_cut(
            events.cast({"item": pl.UInt32}), 18, "cut", Fraction(21), None, None, next_only=True
        )
        user = pl.DataFrame({"user": [past[0][0]]})
        methods = methods_of(protocol, [], Clock(None))
        lists.append(
            [
                rankers.top_lists(each.score(split, events), split, user, 3, exclude_seen=exclude_seen).rows()
                for each in methods
            ]
        )
    assert lists[0] == lists[1]


@pytest.fixture
def shop(write):
    return {
        "events": write("user,item,time\nbuyer,B,2026-09-06\nbuyer,C,2026-09-07\nother,C,2026-09-08\n"),
        "catalogue": write(
            "item,published\nA,2026-08-01\nB,2026-08-20\nC,2026-09-05\nD,2026-07-01\n", "catalogue.csv"
        ),
        "scores": write("item,score\nA,0.8\nB,0.7\nC,0.95\nD,0.6\n", "model.csv"),
        "trained_until": "2026-08-31",
        "cuts": "2026-09-01",
        "k": 2,
    }


def test_the_catalogue_example(shop, write):
    results = evaluate(**shop).results
    assert (results.splits[0].left_out, results.splits[0].unavailable_examples) == (
        {"no reachable target": 1},
        {"not yet published": ["C"]},
    )
    write("user,item,time\nbuyer,B,2026-09-06\nbuyer,C,2026-09-07\n")
    evaluation = evaluate(**shop)
    model = evaluation.results.results[-1]
    assert (model.method, model.items, model.recall, model.reachability) == ("model", ["A", "B"], 1.0, 0.5)
    assert evaluation.segments.filter(method="model").select("users", "recall").rows() == [
        (0, None),
        (1, 1.0),
    ]
    assert "buyer" not in repr(evaluation) + evaluation.results.model_dump_json()


def test_withdrawals_regions_and_ranked_lists(shop, write):
    write(
        "item,published,withdrawn,region\nA,2026-08-01,2026-09-01,\nB,2026-08-20,,EU;US\nD,2026-07-01,,US\n",
        "catalogue.csv",
    )
    write("user,item,rank\nbuyer,D,1\nbuyer,A,2\nbuyer,C,3\nbuyer,B,4\n", "model.csv")
    with pytest.raises(rcpscan.InputError, match="--region"):
        evaluate(**shop)
    results = evaluate(**shop, region="eu").results
    assert results.splits[0].unavailable == {
        "not in the catalogue": 1,
        "not offered in the region": 1,
        "withdrawn": 1,
    }
    assert results.results[-1].ndcg == 1


@pytest.mark.parametrize(("until", "message"), [("2026-09-02", "after the cut"), (None, "--trained-until")])
def test_scores_from_the_future_or_of_no_date_are_refused(shop, until, message):
    with pytest.raises(rcpscan.InputError, match=message):
        evaluate(**shop | {"trained_until": until})


def test_a_leaking_method_never_wins(write):
    evaluation = evaluate(write([(1, 1, 1), (1, 1, 2), (2, 2, 2), (1, 2, 9), (2, 2, 9)]), cuts=5, k=1)
    assert evaluation.methods.select("method", "hits", "leaking").rows()[::2] == [
        ("popularity", 0, False),
        ("future", 2, True),
    ]
    assert "future" not in evaluation.headline
    assert "none is ranked" in evaluate(write(DEMO), split="random").headline


def test_flag_segments(write):
    rows = "user,item,time,is_organic\n1,1,0,1\n2,1,0,1\n3,1,0,1\n1,1,9,1\n2,2,9,FALSE\n3,1,9,0\n3,2,9,true\n"
    segments = evaluate(write(rows), cuts=5, methods="popularity").segments
    assert segments.select("segment", "recall").rows() == [
        ("flag: all", 1),
        ("flag: mixed", 0.5),
        ("flag: none", 0),
    ]


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%dT%H:%M:%SZ",
        "%d.%m.%Y %H:%M:%S",
        "%m/%d/%Y %I:%M:%S %p",
        "%d %B %Y %H:%M:%S",
        "%Y/%m/%d %H:%M:%S +0000",
    ],
)
def test_date_spellings(write, spelling):
    rows = "".join(
        f"{item};{user};{datetime.fromtimestamp(time, UTC):{spelling}}\r\n" for user, item, time in DEMO
    )
    saved = evaluate(write(f"\ufeffExport\r\n\r\nMovieId;User ID;Timestamp\r\n{rows};;\r\n", "saved.csv"))
    assert saved.methods.equals(evaluate(write(DEMO)).methods)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1,1,01/02/2026\n1,2,03/04/2026\n", ":2: '01/02/2026' could be day first"),
        ("1,1,2026-01-01\n1,2,soon\n", ":3: 'soon'"),
        ("1,1,5\n1,2,soon\n", ":3: 'soon'"),
        ("1,1,5\n,2,6\n", ":3: the user is empty"),
        ("1,1,5\n1,2,nan\n", ":3: 'nan'"),
        ("", "no rows"),
    ],
)
def test_bad_events(write, rows, message):
    with pytest.raises(rcpscan.InputError, match=message):
        evaluate(write(f"user,item,time\n{rows}"))


def test_parquet_movielens_and_yambda(write, tmp_path, github, monkeypatch):
    expected = evaluate(write(DEMO)).methods
    frame = pl.DataFrame(DEMO, ["uid", "item_id", "timestamp"], orient="row").cast(pl.UInt32)
    frame.write_parquet(tmp_path / "likes.parquet")
    with zipfile.ZipFile(tmp_path / "ml.zip", "w") as archive:
        archive.writestr(
            "ml-1m/ratings.dat", "".join(f"{user}::{item}::3.5::{time}\n" for user, item, time in DEMO)
        )
    tabbed = write("".join(f"{user}\t{item}\t3\t{time}\n" for user, item, time in DEMO), "u.data")
    content = (tmp_path / "likes.parquet").read_bytes()
    github.publish({datasets.YAMBDA_FILE: content}, commit=datasets.YAMBDA_REVISION)
    with pytest.raises(rcpscan.FetchError, match=f"expected {datasets.YAMBDA_SHA256}"):
        evaluate("yambda")
    monkeypatch.setattr(datasets, "YAMBDA_SHA256", hashlib.sha256(content).hexdigest())
    for source in (tmp_path / "likes.parquet", tmp_path / "ml.zip", tabbed, "yambda"):
        assert evaluate(source).methods.equals(expected)
    assert evaluate("yambda", offline=True).methods.equals(expected)


def test_the_demo_report_is_reproducible(cli, tmp_path):
    for name in ("a", "b"):
        cli("recs", "demo", "--out", name)
    assert (tmp_path / "a" / "manifest.json").read_text() == (tmp_path / "b" / "manifest.json").read_text()
    assert "synthetic" in (tmp_path / "a" / "figures" / "hit-rates.svg").read_text()


def test_movielens_100k(cli, movielens):
    results = json.loads(cli("recs", movielens, "--split", "last", "--format", "json").stdout)
    (row,) = results["results"]
    assert (row["method"], row["users"], row["hits"], round(row["coverage"], 4)) == (
        "popularity",
        943,
        79,
        0.0541,
    )
    assert results["splits"][0]["tied_users"] == 415


def test_bpr_on_movielens(bpr, movielens):
    hits = evaluate(movielens, split="last", methods="bpr").methods["hits"]
    assert (len(hits), hits.n_unique() > 1, 70 < hits.mean() < 110) == (5, True, True)


def test_without_its_library_bpr_names_the_python_that_it_needs(monkeypatch):
    monkeypatch.setitem(sys.modules, "implicit", None)
    with pytest.raises(rcpscan.InputError, match=r"with Python 3\.14, run: pip install"):
        evaluate("demo", methods="bpr")


def test_a_catalogue_with_other_ids(write):
    events = write([(1, 12, 1), (1, 12, 9), (1, 7, 9)])
    saved = evaluate(events, cuts=5, catalogue=write("item,published\n1.2E+01,0\n3.0,0\n", "c.csv")).results
    assert (saved.results[0].recall, saved.findings[0].code) == (1, "not-in-catalogue")
    with pytest.raises(rcpscan.InputError, match="none of the events' items"):
        evaluate(events, cuts=5, catalogue=write("item,published\nsku-12,0\n", "c.csv"))
