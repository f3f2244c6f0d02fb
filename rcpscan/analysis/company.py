"""A user's own runs among the results of a round."""

from collections.abc import Sequence
from copy import replace

from rcpscan.analysis.judge.rcp import tested
from rcpscan.grouping import gathered
from rcpscan.records.groups import Group

BY_COMPANY = "that of the results beside it"


def among_results(groups: Sequence[Group]) -> list[Group]:
    """Where results of its benchmark are present, a scored group is held to its score, as they are."""
    results = (group.rules for group in groups if group.kind == "submission")
    rounds = gathered({(rules.model, rules.round) for rules in results if rules.round})
    return [_placed(group, rounds[group.rules.model]) for group in groups]


def _placed(group: Group, rounds: list[str]) -> Group:
    if (group.kind == "submission" and group.rules.round) or not (rounds and group.score.score_raw_minutes):
        return group
    if group.setup.target != group.rules.target_text:
        return group
    if not group.rules.round:
        group = tested(group.in_round(max(rounds), BY_COMPANY))
    is_among = group.rules.round in rounds and group.score.score_minutes
    return replace(group, timed_by="score") if is_among else group
