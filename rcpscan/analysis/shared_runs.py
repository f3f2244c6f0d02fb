"""Groups that rest on the same runs, and so are no independent evidence."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from rcpscan.records.base import Finding
from rcpscan.records.groups import Group
from rcpscan.text import counted, listed


def shared_runs(groups: Sequence[Group], side_of: Callable[[Group], str]) -> list[Finding]:
    """Only what groups on different sides share."""
    owners: dict[object, dict[str, str]] = defaultdict(dict)
    for group in groups:
        for run in group.runs:
            identity = (run.seed, run.started_ms, run.fingerprint) if run.started_ms else run.sha256
            owners[identity][group.id] = side_of(group)
    shared = Counter(tuple(sides) for sides in owners.values() if len(set(sides.values())) > 1)
    return [
        Finding(
            code="shared-logs",
            message=f"Shares {counted(count, 'run')} with {listed((id for id in keys[:4] if id != key), 3)}.",
            group=key,
        )
        for keys, count in shared.items()
        for key in keys
    ]
