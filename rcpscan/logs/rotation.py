"""A log that was rotated into several files while its job ran."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import replace
from itertools import pairwise

from rcpscan.grouping import grouped
from rcpscan.logs.attempts import RANK_ECHO_MS, Attempt, read_attempts
from rcpscan.logs.events import Damaged, Entry
from rcpscan.logs.files import Reading, runs_of
from rcpscan.logs.rounds import Context
from rcpscan.records.base import Finding
from rcpscan.rules.book import Rulebook
from rcpscan.sources.layout import rotation_of

_COUNTER = re.compile(r"\d{1,4}")


def rejoined(readings: Sequence[Reading], context: Context) -> list[Reading]:
    """The pieces are read again as one log, and each run goes to the piece in which it begins."""
    families = grouped(
        (reading for reading in readings if reading.entries is not None),
        lambda reading: rotation_of(reading.path)[0],
    )
    changed = {
        piece.path: piece
        for family in families.values()
        if len(family) > 1
        for chain in _chains(_oldest_first(family), context.book)
        if len(chain) > 1
        for piece in _joined(chain, context)
    }
    return [changed.get(reading.path, reading) for reading in readings]


def _number(piece: Reading) -> str:
    return rotation_of(piece.path)[1] or ""


def _times(piece: Reading) -> list[float]:
    events = (event for _, event in piece.entries or () if isinstance(event, dict))
    return [time_ms for event in events if (time_ms := event.get("time_ms"))]


def _oldest_first(family: list[Reading]) -> list[Reading]:
    """Counters usually run backwards and dates forwards. The clock decides where it can."""
    rising = sorted(filter(_number, family), key=lambda piece: _number(piece).zfill(40))
    plain = [piece for piece in family if not _number(piece)]
    orders = [rising + plain, plain + rising]
    orders.insert(0 if all(_COUNTER.fullmatch(_number(each)) for each in rising) else 2, rising[::-1] + plain)
    began = {piece.path: _times(piece)[:1] for piece in family}

    def steps_back(order: list[Reading]) -> float:
        times = [time_ms for piece in order for time_ms in began[piece.path]]
        return sum(earlier > later + RANK_ECHO_MS for earlier, later in pairwise(times))

    return min(orders, key=steps_back)


def _chains(pieces: list[Reading], book: Rulebook) -> Iterator[list[Reading]]:
    """Files that are named like pieces may also be logs of their own."""
    chain = pieces[:1]
    for older, newer in pairwise(pieces):
        latest = next((piece for piece in reversed(chain) if piece.entries), older)
        if not _continues(latest, newer, _skips(older, newer), book):
            yield chain
            chain = []
        chain.append(newer)
    yield chain


def _continues(older: Reading, newer: Reading, is_after_gap: bool, book: Rulebook) -> bool:
    before, after = (read_attempts([each.entries or []], each.path, book)[0] for each in (older, newer))
    head, tail = before[-1] if before else Attempt(), after[0] if after else Attempt()
    if _number(older) == _number(newer) or (is_after_gap and head.stop):
        return False
    if not (tail.start or tail.header.init_start_ms):
        return True
    ended, began = _times(older)[-1:], _times(newer)[:1]
    pause_ms = began[0] - ended[0] if began and ended else 0
    is_closed = head.stop and older.entries and head.stop.line == older.entries[-1][0]
    has_crashed = head.header.init_start_ms and tail.header.init_start_ms and pause_ms > RANK_ECHO_MS
    return not (is_after_gap or is_closed or has_crashed or pause_ms < -RANK_ECHO_MS)


def _skips(older: Reading, newer: Reading) -> bool:
    """Whether a numbered piece between two is missing."""
    one, other = _number(older), _number(newer) or "0"
    return bool(_COUNTER.fullmatch(one) and _COUNTER.fullmatch(other)) and abs(int(one) - int(other)) > 1


def _joined(chain: list[Reading], context: Context) -> Iterator[Reading]:
    entries: list[Entry] = []
    offsets = []
    for older, piece in zip([None, *chain], chain, strict=False):
        offsets.append(offset := entries[-1][0] if entries else 0)
        if older and _skips(older, piece):
            entries.append((offset, Damaged(None, "a piece is missing")))
        entries += [(line + offset, event) for line, event in piece.entries or ()]
    owned = defaultdict(list)
    for attempt in read_attempts([entries], chain[0].path, context.book)[0]:
        index = bisect_left(offsets, attempt.line or 1) - 1
        owned[index].append(_moved_up(attempt, offsets[index]))
    for index, piece in enumerate(chain):
        findings = [finding for finding in piece.findings if not (owned and finding.code == "not-a-log")]
        if earlier := [each for each in owned if each < index]:
            message = f"Continues {chain[max(earlier)].path}, whose line numbers go on into this file."
            findings.append(Finding(code="rotated", severity="info", message=message, path=piece.path))
        runs = runs_of(owned.get(index, []), piece, context)
        yield piece._replace(runs=runs, findings=tuple(findings), is_piece=bool(owned))


def _moved_up(attempt: Attempt, lines: int) -> Attempt:
    return replace(
        attempt,
        start=attempt.start and attempt.start._replace(line=attempt.start.line - lines),
        stop=attempt.stop and attempt.stop._replace(line=attempt.stop.line - lines),
        timeline=[moment._replace(line=moment.line - lines) for moment in attempt.timeline],
        doubts=[doubt._replace(line=doubt.line - lines) for doubt in attempt.doubts],
    )
