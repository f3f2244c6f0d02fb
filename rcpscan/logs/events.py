"""MLLOG lines, picked out of a byte stream and validated in batches."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import accumulate, groupby, repeat
from operator import itemgetter
from typing import Any, NotRequired, TypedDict

from pydantic import OnErrorOmit, TypeAdapter, ValidationError

from rcpscan import limits
from rcpscan.errors import InputError
from rcpscan.records.base import Number

MARKER = b":::MLLOG"
CHUNK_BYTES = 4 * limits.MIB
_FEW_EVENTS = 100


class Metadata(TypedDict, total=False):
    samples_count: OnErrorOmit[Number]
    epoch_num: OnErrorOmit[Number]
    step_num: OnErrorOmit[Number]
    train_samples: OnErrorOmit[Number]
    status: OnErrorOmit[str]
    metric: OnErrorOmit[str]


class _BareEvent(TypedDict):
    key: str
    time_ms: NotRequired[Number | None]
    value: NotRequired[Any]


class Event(_BareEvent):
    namespace: NotRequired[Any]
    metadata: NotRequired[OnErrorOmit[Metadata]]


@dataclass(frozen=True)
class Damaged:
    """A line that should have been an event. `key` is what is still legible of it."""

    key: str | None
    problem: str


@dataclass(frozen=True)
class Unmarked:
    """An evaluation without the marker, which the official tools do not see."""

    event: Event | None


Entry = tuple[int, Event | Damaged | Unmarked]

_EVENT = TypeAdapter(Event)
_EVENTS = TypeAdapter(list[Event])
_BARE_EVENTS: TypeAdapter[Any] = TypeAdapter(list[_BareEvent], config={"defer_build": True})

# Four in five events are step statistics that no figure uses. Those that are well-formed in the
# standard logger's spelling are passed over by the pattern; any other is validated like the rest.
_STRING = rb'"[^"]*+"'
_SCALAR = rb"(?:-?[0-9]++(?:\.[0-9]++)?+(?:e[-+][0-9]++)?+|%s|true|false|null|NaN)" % _STRING
_OBJECT = rb"\{%s: %s(?:, %s: %s)*+\}" % (_STRING, _SCALAR, _STRING, _SCALAR)
_UNUSED = (
    rb' \{"namespace": "", "time_ms": [0-9]++, "event_type": "[A-Z_]++", '
    rb'"key": "(?:weights_initialization|tracked_stats|eval_stop|cache_clear|train_loss|throughput|current_lr'
    rb'|epoch_start|epoch_stop)", '
    rb'"value": (?:%s|%s), "metadata": %s\}' % (_OBJECT, _SCALAR, _OBJECT)
)
# Every rank announces its init_start, which makes thousands of them in a large job.
_INIT_START = re.compile(
    rb' \{"namespace": "", "time_ms": [1-9][0-9]{12}, "event_type": "INTERVAL_START", "key": "init_start", '
    rb'"value": null, "metadata": %s\}\r?' % _OBJECT
)
_AFTER_TIME = len(b' {"namespace": "", "time_ms": ') + 13
_TRAINING = re.compile(rb"_(?:start|stop|accuracy|error)(?<!init_start)(?<!init_stop)\"")
_CANDIDATE = re.compile(MARKER + rb"(?!%s)(.*)" % _UNUSED)
_ANY_EVENT = re.compile(MARKER + rb"(.*)")
_DOCKER_LINE = re.compile(rb'^\{(?:"\w++": ?"[^"\\\n]*+", ?)*?"log": ?("(?:[^"\\\n]++|\\.)*+").*\n?', re.M)
_LEGIBLE_KEY = re.compile(rb'"key"\s*:\s*"(\w{1,80})"\s*[,}]')
_EVALUATION = b'"eval_accuracy"'
_EVALUATION_KEY = re.compile(rb'"key"\s*:\s*' + _EVALUATION)


def scan(read: Callable[[int], bytes], name: str, *, is_bare: bool = False) -> Iterator[list[Entry]]:
    """The entries of a log with their line numbers, a chunk at a time.

    `is_bare` is for power logs, of which every event counts, and no metadata.
    """
    line, seen, damaged = 1, 0, 0
    for chunk, is_last in _whole_lines(read, name):
        entries, line, broken = _scan_chunk(_unwrapped(chunk), line, is_last, name, is_bare)
        seen += len(entries)
        damaged += broken
        if seen > limits.EVENTS_PER_LOG:
            raise InputError(
                f"{name}: more than the limit of {limits.EVENTS_PER_LOG:,} events. Split the log."
            )
        _check_damage(damaged, name)
        yield entries


def _unwrapped(chunk: bytes) -> bytes:
    """Docker stores each line, or each 16 KiB of a longer one, as a string in a line of JSON."""
    if not _DOCKER_LINE.match(chunk):
        return chunk
    return _DOCKER_LINE.sub(lambda found: _docker_text(found[1]) or found[0], chunk)


def _docker_text(quoted: bytes) -> bytes | None:
    try:
        return str(json.loads(quoted.decode(errors="replace"))).encode(errors="replace")
    except ValueError:
        return None


def _check_damage(count: int, name: str) -> None:
    if count > limits.DAMAGED_EVENTS_PER_LOG:
        raise InputError(
            f"{name}: more than the limit of {limits.DAMAGED_EVENTS_PER_LOG:,} damaged events. "
            "Restore the log, or move it out of the source."
        )


def _whole_lines(read: Callable[[int], bytes], name: str) -> Iterator[tuple[bytes, bool]]:
    carried, total = b"", 0
    block = read(CHUNK_BYTES)
    while block:
        total += len(block)
        limits.check_size(name, total, limits.FILE_BYTES, "Keep only its lines with :::MLLOG.")
        chunk, block = carried + block, read(CHUNK_BYTES)
        if not block:
            yield chunk, True
            return
        cut = max(chunk.rfind(b"\n"), chunk.rfind(b"\r")) + 1
        if len(chunk) - cut > limits.EVENT_BYTES:
            # Framework output may go on for ever without a line end; only an event must be kept whole.
            marker = chunk.rfind(MARKER, cut)
            cut = marker if marker >= 0 else len(chunk) - len(MARKER)
            _check_event_length(len(chunk) - cut, name)
        yield chunk[:cut], False
        carried = chunk[cut:]


def _check_event_length(length: int, where: str) -> None:
    limits.check_size(f"{where}: an event's line", length, limits.EVENT_BYTES, "Shorten or remove that line.")


def _scan_chunk(
    chunk: bytes, first_line: int, is_last: bool, name: str, is_bare: bool
) -> tuple[list[Entry], int, int]:
    """The entries, the line that the next chunk starts on, and how many entries are no sound events."""
    parts = (_ANY_EVENT if is_bare else _CANDIDATE).split(chunk)
    gaps, texts = parts[::2], parts[1::2]
    counts = map(bytes.count, gaps[:-1] if is_last else gaps, repeat(b"\n"))
    ends = list(accumulate(counts, initial=first_line))
    lines = ends[1 : len(texts) + 1]
    if first_line == 1 and len(texts) > _FEW_EVENTS and not is_bare:
        lines, texts = _without_echoes(lines, texts)
    sound = _validated(lines, texts, _BARE_EVENTS if is_bare else _EVENTS)
    entries = _salvaged(lines, texts, name) if sound is None else sound
    if _EVALUATION in b"\n".join(gaps):
        entries = sorted([*entries, *_unmarked(chunk, first_line)], key=lambda entry: entry[0])
    return entries, ends[-1], 0 if entries is sound else sum(type(event) is not dict for _, event in entries)


def _without_echoes(lines: list[int], texts: list[bytes]) -> tuple[list[int], list[bytes]]:
    """Of the init_starts that open a log and differ in time alone, only the earliest tells anything."""
    kept: list[tuple[int, bytes]] = []
    at = 0
    for _, alike in groupby(texts, itemgetter(slice(_AFTER_TIME, None))):
        run = list(alike)
        if _TRAINING.search(run[0]):
            break
        # Text that sorts between two of the standard form starts like them.
        if len(run) > 2 and _INIT_START.fullmatch(first := min(run)) and _INIT_START.fullmatch(max(run)):
            kept.append((lines[at], first))
        else:
            kept += zip(lines[at : at + len(run)], run, strict=True)
        at += len(run)
    return [line for line, _ in kept] + lines[at:], [text for _, text in kept] + texts[at:]


def _validated(lines: list[int], texts: list[bytes], adapter: TypeAdapter[Any]) -> list[Entry] | None:
    """All at once; None where any is faulty."""
    if max(map(len, texts), default=0) > limits.EVENT_BYTES:
        return None
    try:
        events = adapter.validate_json(b"[%b]" % b",".join(texts))
    except ValidationError:
        return None
    return list(zip(lines, events, strict=True)) if len(events) == len(texts) else None


def _salvaged(lines: list[int], texts: list[bytes], name: str) -> list[Entry]:
    entries: list[Entry] = []
    damaged = 0
    for line, text in zip(lines, texts, strict=True):
        for piece in text.split(MARKER):
            first, _, rest = piece.partition(b"\r")
            _check_event_length(len(first), f"{name}:{line}")
            if (event := _salvage(first)) is not None:
                entries.append((line, event))
                damaged += isinstance(event, Damaged)
                _check_damage(damaged, name)
            if _EVALUATION_KEY.search(rest):
                entries.append((line, Unmarked(None)))
    return entries


def _salvage(text: bytes) -> Event | Damaged | None:
    """One event from a dirty line; None where the marker is merely mentioned, as in a traced grep."""
    try:
        return _EVENT.validate_json(text)
    except ValidationError as error:
        problem = error.errors()[0]["msg"].partition(" at line")[0]
    if text != b" " and not text.lstrip().startswith((b"{", b"[")) and b'":' not in text:
        return None
    source = text.decode(errors="replace").lstrip()
    try:
        end = json.JSONDecoder().raw_decode(source)[1]
        if _EVALUATION.decode() not in source[end:]:
            return _EVENT.validate_json(source[:end])
    except ValueError, RecursionError:
        pass
    if _EVALUATION in text:
        return Damaged("eval_accuracy", problem)
    key = _LEGIBLE_KEY.search(text)
    return Damaged(key[1].decode() if key else None, problem)


def _unmarked(chunk: bytes, first_line: int) -> Iterator[Entry]:
    for line, text in enumerate(chunk.split(b"\n"), first_line):
        if _EVALUATION not in text:
            continue
        before, marker, _ = text.partition(MARKER)
        if _EVALUATION_KEY.search(before):
            event = _salvage(before[max(before.find(b"{"), 0) :])
            yield line, Unmarked(event if isinstance(event, dict) else None)
        elif marker and not _CANDIDATE.search(text) and _EVALUATION_KEY.search(text):
            yield line, Unmarked(None)
