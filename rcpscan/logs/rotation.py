"""A log that was rotated into several files while its job ran."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from rcpscan.logs.attempts import Attempt, Doubt, Header
from rcpscan.logs.files import Reading, runs_of
from rcpscan.records.base import Finding
from rcpscan.records.settings import Scope
from rcpscan.sources.layout import rotation_of


def rejoined(readings: Sequence[Reading], scope: Scope, address: str) -> list[Reading]:
    """What continues an older piece moves to that piece's run."""
    families = defaultdict(list)
    for reading in readings:
        if reading.pieces:
            families[rotation_of(reading.path)[0]].append(reading)
    changed: dict[str, Reading] = {}
    for pieces in families.values():
        if len(pieces) > 1:
            changed |= _joined(sorted(pieces, key=lambda each: _first_ms(each.pieces[0])), scope, address)
    return [changed.get(reading.path, reading) for reading in readings]


def _first_ms(attempt: Attempt) -> float:
    moments = (attempt.start, *attempt.timeline[:1], attempt.stop)
    return attempt.header.init_start_ms or next((each.time_ms or 0 for each in moments if each), 0)


def _joined(pieces: list[Reading], scope: Scope, address: str) -> dict[str, Reading]:
    attempts = {piece.path: list(piece.pieces) for piece in pieces}
    owner, notes = pieces[0].path, {}
    for older, newer in pairwise(pieces):
        head, tail = attempts[owner][-1], newer.pieces[0]
        is_before_start = not (head.start or head.timeline)
        if not (head.stop or tail.header.init_start_ms or (tail.start and not is_before_start)):
            attempts[owner][-1] = _continued(
                head, attempts[newer.path].pop(0), _skips(older.path, newer.path)
            )
            message = f"Continues the run in {owner}, whose line numbers go on into this file."
            notes[newer.path] = (Finding(code="rotated", severity="info", message=message, path=newer.path),)
        owner = newer.path if attempts[newer.path] else owner
    return {
        piece.path: piece._replace(
            runs=runs_of(attempts[piece.path], piece.path, piece.sha256, scope, address),
            findings=piece.findings + notes.get(piece.path, ()),
        )
        for piece in pieces
    }


def _skips(older: str, newer: str) -> bool:
    """Whether a numbered piece between two is missing."""
    numbers = [rotation_of(path)[1] or "0" for path in (older, newer)]
    is_counted = all(re.fullmatch(r"\d{1,4}", number) for number in numbers)
    return is_counted and bool(rotation_of(older)[1]) and abs(int(numbers[0]) - int(numbers[1])) > 1


def _continued(head: Attempt, tail: Attempt, is_after_gap: bool) -> Attempt:
    lines = max((moment.line for moment in (head.start, *head.timeline) if moment), default=0)
    header = Header(
        tail.header.facts | head.header.facts,
        (tail.header.hyperparameters if not head.start else {}) | head.header.hyperparameters,
        head.header.init_start_ms,
        head.header.init_stop_ms or tail.header.init_stop_ms,
    )
    doubts = [*([Doubt(0, None)] if is_after_gap else []), *tail.doubts]
    return replace(
        head,
        header=header,
        start=head.start or tail.start,
        stop=tail.stop and tail.stop._replace(line=tail.stop.line + lines),
        timeline=head.timeline + [moment._replace(line=moment.line + lines) for moment in tail.timeline],
        doubts=head.doubts + [doubt._replace(line=doubt.line + lines) for doubt in doubts],
        damaged=head.damaged or tail.damaged,
    )
