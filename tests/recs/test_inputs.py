import pytest

import rcpscan
from rcpscan.recs import evaluate

EVENTS = "account,film,time\n" + "".join(
    f"é{user},€{user},2026-01-01\né{user},€{(user + 1) % 30},2026-01-09\n" for user in range(30)
)
RANKS = "".join(f"é{user},€{(user + 1) % 30},1\n" for user in range(30))


@pytest.fixture
def run(tmp_path):
    def with_scores(header, encoding="utf-8"):
        (tmp_path / "events.csv").write_text(EVENTS, encoding=encoding)
        (tmp_path / "model.csv").write_text(f"{header}\n{RANKS}", encoding="utf-8")
        columns = {"user_column": "account", "item_column": "film"}
        times = {"trained_until": "2026-01-04", "cuts": ["2026-01-05"]}
        return evaluate(tmp_path / "events.csv", scores=[tmp_path / "model.csv"], k=1, **columns, **times)

    return with_scores


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("header", ["account,film,rank", "user,item,rank"])
def test_the_column_options_apply_to_scores_in_any_encoding(run, header, encoding):
    evaluation = run(header, encoding)
    assert evaluation.methods.filter(method="model")["hits"].item() == 30
    assert evaluation.comparisons["high"].max() == 1


def test_scores_for_each_user_are_not_taken_for_one_list(run):
    with pytest.raises(rcpscan.InputError, match="no column names a user"):
        run("member,item,rank")
