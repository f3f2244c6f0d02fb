"""Events sorted into attempts at training: a restarted job often appends to its old log."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import Annotated, Any, NamedTuple

from pydantic import Field, TypeAdapter, ValidationError

from rcpscan import limits
from rcpscan.errors import InputError
from rcpscan.logs.events import Damaged, Entry, Event, Metadata, Unmarked
from rcpscan.logs.settings import certainty, division_of, setting_of
from rcpscan.records.base import Finding, Number, Scalar
from rcpscan.rules.book import Rulebook

_LISTED_DAMAGE = 20
RANK_ECHO_MS = 60_000
"""The ranks of a job start within this time of each other."""
_QUICKEST_RESTART_MS = 30_000
_MOST_HYPERPARAMETERS = 200

_TEXT = TypeAdapter[str](Annotated[str, Field(max_length=1000, coerce_numbers_to_str=True)])
_QUALITY = TypeAdapter(float)
_FACTS: dict[str, TypeAdapter[Any]] = {
    "submission_benchmark": _TEXT,
    "submission_platform": _TEXT,
    "submission_org": _TEXT,
    "submission_division": _TEXT,
    "global_batch_size": TypeAdapter(Annotated[int, Field(gt=0, lt=10**12)]),
    "seed": TypeAdapter(
        Annotated[int | Annotated[str, Field(max_length=100)], Field(union_mode="left_to_right")]
    ),
}
_BOX_AND_MASK = ("BBOX", "SEGM")
_TIMELINE = frozenset({"block_start", "block_stop", "eval_start"})


class Moment(NamedTuple):
    """An event on the way to the target. Only evaluations have a value."""

    key: str
    line: int
    time_ms: Number | None
    metadata: Metadata
    value: float = math.nan


_moment = partial(tuple.__new__, Moment)
"""From a tuple of its fields, in a third of the constructor's time."""


class Doubt(NamedTuple):
    """A line that may have been an evaluation, with its value if that is known."""

    line: int
    value: float | None


@dataclass
class Header:
    facts: dict[str, Any] = field(default_factory=dict)
    hyperparameters: dict[str, Scalar] = field(default_factory=dict)
    init_start_ms: Number | None = None
    init_stop_ms: Number | None = None


@dataclass
class Attempt:
    line: int = 0
    """Where it took over from the attempt before."""
    header: Header = field(default_factory=Header)
    start: Moment | None = None
    stop: Moment | None = None
    timeline: list[Moment] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    damaged: bool = False
    namespace: str = ""
    train_samples: Number | None = None
    samples_are_final: bool = False
    """Logged after an evaluation, train_samples is the progress; before, it may be a plan or the data set."""

    @property
    def status(self) -> str | None:
        return (self.stop and self.stop.metadata.get("status", "").casefold()) or None

    @property
    def succeeded(self) -> bool:
        return self.status == "success"


def read_attempts(
    chunks: Iterable[list[Entry]], path: str, book: Rulebook
) -> tuple[list[Attempt], list[Finding]]:
    """No attempts means that the file is no training log."""
    reader = _Reader(path, book)
    for entries in chunks:
        reader.take_all(entries)
    return reader.finish()


class _Reader:
    def __init__(self, path: str, book: Rulebook) -> None:
        self.path, self.book = path, book
        self.current = Attempt()
        self.attempts = [self.current]
        self.findings: list[Finding] = []
        self.unlisted = 0
        # Settings logged after run_start belong to this attempt if training goes on, and to the
        # next if another run_start comes first.
        self.pending = Header()
        self.result_key = "eval_accuracy"
        self.echo_ms: Number | None = None
        self.echoed: set[object] = set()

    def take_all(self, entries: list[Entry]) -> None:
        """Most events are steps of a run that is under way, and take the short way into its timeline."""
        steps = None
        for line, event in entries:
            if isinstance(event, dict):
                key = event["key"]
                is_result = key == self.result_key and type(event.get("value")) is float
                if steps is not None and (is_result or key in _TIMELINE):
                    key, value = ("eval_accuracy", event["value"]) if is_result else (key, math.nan)
                    steps.append(_moment((key, line, event.get("time_ms"), event.get("metadata", {}), value)))
                    continue
                self.take(line, event)
            elif isinstance(event, Damaged):
                self.take_damaged(line, event)
            else:
                self.take_unmarked(line, event)
            pending = self.pending
            is_unsettled = pending.facts or pending.hyperparameters or pending.init_stop_ms or self.echo_ms
            steps = None if is_unsettled else self.current.timeline

    def take(self, line: int, event: Event) -> None:
        key, time_ms = event["key"], event.get("time_ms")
        if key in _TIMELINE:
            self._record(Moment(key, line, time_ms, event.get("metadata", {})))
        elif key == self.result_key:
            self._evaluation(line, event)
        elif key == "init_start":
            self._init_start(line, time_ms)
            self.current.namespace = self.current.namespace or str(event.get("namespace", ""))
        elif key == "init_stop":
            self.pending.init_stop_ms = time_ms
        elif key == "run_start":
            self._run_start(Moment(key, line, time_ms, {}))
        elif key == "run_stop":
            self._settle()
            self.current.stop = self.current.stop or Moment(key, line, time_ms, event.get("metadata", {}))
        else:
            self._describe(key, line, event)

    def _evaluation(self, line: int, event: Event) -> None:
        """Whatever its key, it is an eval_accuracy from here on, and one for each metric that it holds."""
        time_ms, metadata, value = event.get("time_ms"), event.get("metadata", {}), event.get("value")
        if isinstance(value, dict) and all(name in value for name in _BOX_AND_MASK):
            parts: list[tuple[Any, Any]] = [
                ({**metadata, "metric": name}, {**event, "value": value[name]}) for name in _BOX_AND_MASK
            ]
        else:
            parts = [(metadata, event)]
        for own, part in parts:
            if (quality := self._value(_QUALITY, line, part)) is not None:
                self._record(Moment("eval_accuracy", line, time_ms, own, quality))

    def _describe(self, key: str, line: int, event: Event) -> None:
        value, pending = event.get("value"), self.pending
        if value is None:
            return
        if key in _FACTS:
            # Every rank may log a seed of its own; the first is the run's.
            if (
                not (key == "seed" and key in pending.facts)
                and (fact := self._value(_FACTS[key], line, event)) is not None
            ):
                pending.facts[key] = division_of(fact) if key == "submission_division" else fact
                if key == "submission_benchmark":
                    self.result_key = self.book.rules_for(fact).result_key
        elif key == "train_samples":
            if isinstance(value, int | float) and 0 < value < 1e18:
                self.current.train_samples = value
                self.current.samples_are_final = bool(self.current.timeline)
        elif (sureness := certainty(key)) and (self.current.start is None or sureness == "certain"):
            setting = setting_of(key, value)
            if setting is not None and len(pending.hyperparameters) < _MOST_HYPERPARAMETERS:
                pending.hyperparameters[key] = setting

    def take_damaged(self, line: int, damage: Damaged) -> None:
        if damage.key == "run_start":
            self._run_start(Moment("run_start", line, None, {}))
        self.current.damaged = True
        if damage.key in (None, self.result_key):
            self.current.doubts.append(Doubt(line, None))
        self._report("damaged-event", line, f"Damaged {damage.key or 'MLLOG'} event ({damage.problem}).")

    def take_unmarked(self, line: int, unmarked: Unmarked) -> None:
        value = unmarked.event.get("value") if unmarked.event else None
        self.current.doubts.append(Doubt(line, value if isinstance(value, float) else None))
        self._report("unmarked-event", line, "An evaluation lacks its :::MLLOG marker and was not used.")

    def finish(self) -> tuple[list[Attempt], list[Finding]]:
        self._settle()
        first = self.attempts[0]
        began = "submission_benchmark" in first.header.facts or first.header.init_start_ms is not None
        if not (first.start or first.stop or first.timeline or began):
            return [], self.findings
        for earlier, later in zip(self.attempts, self.attempts[1:], strict=False):
            configuration = {key: fact for key, fact in earlier.header.facts.items() if key != "seed"}
            later.header.facts = configuration | later.header.facts
        if self.unlisted:
            message = f"{self.unlisted:,} more damaged or unmarked events are not listed."
            self.findings.append(Finding(code="damaged-event", message=message, path=self.path))
        return self.attempts, self.findings

    def _value(self, adapter: TypeAdapter[Any], line: int, event: Event) -> Any:
        key, value = event["key"], event.get("value")
        try:
            return adapter.validator.validate_python([] if isinstance(value, bool) else value)
        except ValidationError as error:
            problem = f"its value: {error.errors()[0]['msg']}"
        if key in (self.result_key, "global_batch_size"):
            self.take_damaged(line, Damaged(key, problem))
        else:
            self._report("unusable-value", line, f"The {key} event is not used ({problem}).")
        return None

    def _record(self, moment: Moment) -> None:
        named = "submission_benchmark"
        if named in self.pending.facts and named in self.current.header.facts and self._evaluated():
            self._next_attempt(moment.line)  # It introduces itself again: a restart whose run_start is lost.
        self._settle()
        if self.echo_ms and moment.metadata:
            # Every rank announces each step of the way, and the first to do so speaks for the job.
            step = (moment.key, *moment.metadata.values())
            if step in self.echoed:
                return
            self.echoed.add(step)
        self.current.timeline.append(moment)

    def _settle(self) -> None:
        pending, header = self.pending, self.current.header
        if not (pending.facts or pending.hyperparameters or pending.init_stop_ms):
            return
        header.facts = pending.facts | header.facts
        header.hyperparameters = pending.hyperparameters | header.hyperparameters
        header.init_stop_ms = header.init_stop_ms or pending.init_stop_ms
        self.pending = Header()

    def _init_start(self, line: int, time_ms: Number | None) -> None:
        current = self.current
        if current.start or current.stop or current.timeline:
            began_ms = current.start.time_ms if current.start else current.header.init_start_ms
            latest_ms = self.echo_ms or began_ms
            if time_ms and latest_ms and time_ms < latest_ms + _QUICKEST_RESTART_MS and not self._trained():
                return  # A slow rank's output.
            self._next_attempt(line)
        header = self.current.header
        if time_ms is not None and (header.init_start_ms is None or time_ms < header.init_start_ms):
            header.init_start_ms = time_ms

    def _run_start(self, moment: Moment) -> None:
        start, evaluated = self.current.start, self._evaluated()
        latest_ms = self.echo_ms or (start.time_ms if start else None)
        if (
            latest_ms
            and moment.time_ms
            and abs(moment.time_ms - latest_ms) < RANK_ECHO_MS
            and not self._trained()
        ):
            self.echo_ms = moment.time_ms  # Another rank announcing the same start.
            self.echoed |= {(each.key, *each.metadata.values()) for each in self.current.timeline}
            return
        if start or self.current.stop or (evaluated and self.pending.facts):
            self._next_attempt(moment.line)
        self._settle()
        self.current.start = moment
        # A sanity evaluation before the clock starts is no crossing.
        self.current.timeline = [
            each for each in self.current.timeline if (each.time_ms or 0) >= (moment.time_ms or math.inf)
        ]
        self.current.doubts = []

    def _evaluated(self) -> bool:
        return any(moment.key == "eval_accuracy" for moment in self.current.timeline)

    def _trained(self) -> bool:
        return bool(self.current.stop) or self._evaluated()

    def _next_attempt(self, line: int) -> None:
        if len(self.attempts) >= limits.ATTEMPTS_PER_LOG:
            raise InputError(
                f"{self.path}: more than the limit of {len(self.attempts):,} attempts. Split the log."
            )
        self.current, self.echo_ms, self.echoed = Attempt(line), None, set()
        self.attempts.append(self.current)

    def _report(self, code: str, line: int, message: str) -> None:
        if len(self.findings) < _LISTED_DAMAGE:
            self.findings.append(Finding(code=code, message=message, path=self.path, line=line))
        else:
            self.unlisted += 1
