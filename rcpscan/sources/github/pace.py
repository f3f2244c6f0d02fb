"""One rate limit for all the threads of a download."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext


class Pace:
    """After a limit, every request waits for its end, and they then go one at a time, as GitHub advises."""

    def __init__(self, cancelled: threading.Event) -> None:
        self._cancelled = cancelled
        self._state, self._one_at_a_time = threading.Lock(), threading.Lock()
        self._limited_at = self._not_before = float("-inf")
        self._in_a_row = 0

    @contextmanager
    def turn(self) -> Iterator[float]:
        """Waits until a request may be made, or is cancelled, and gives that moment."""
        with self._one_at_a_time if self._limited_at > float("-inf") else nullcontext():
            # Another thread's refusal can move the end while this one waits.
            while (left := self._not_before - time.monotonic()) > 0 and not self._cancelled.wait(left):
                pass
            yield time.monotonic()

    def refused(self, started: float) -> int:
        """How many limits have come in a row. Requests that were under way together count once."""
        with self._state:
            if started > self._limited_at:
                self._in_a_row, self._limited_at = self._in_a_row + 1, time.monotonic()
            return max(self._in_a_row, 1)

    def served(self, started: float) -> None:
        with self._state:
            if started > self._limited_at:
                self._in_a_row = 0

    def hold(self, seconds: float) -> None:
        with self._state:
            self._not_before = max(self._not_before, time.monotonic() + seconds)
