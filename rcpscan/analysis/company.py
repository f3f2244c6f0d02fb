"""A user's own runs among the results of a round."""

from collections import defaultdict
from collections.abc import Sequence
from copy import replace

from rcpscan.analysis.judge.rcp import tested
from rcpscan.records.groups import Group

BY_COMPANY = "that of the results beside it"


def among_results(groups: Sequence[Group]) -> list[Group]:
    """Where results of its benchmark are present, a scored group is held to its score, as they are."""
    rounds = defaultdict(set)
    for group in groups:
        if group.kind == "submission" and group.rules.round:
            rounds[group.rules.model].add(group.rules.round)
    return [_placed(group, rounds[group.rules.model]) for group in groups]


def _placed(group: Group, rounds: set[str]) -> Group:
    if (group.kind == "submission" and group.rules.round) or not (rounds and group.score.score_raw_minutes):
        return group
    if group.setup.target != group.rules.target_text:
        return group
    if not group.rules.round:
        group = tested(group.in_round(max(rounds), BY_COMPANY))
    return (
        replace(group, timed_by="score")
        if group.rules.round in rounds and group.score.score_minutes
        else group
    )
