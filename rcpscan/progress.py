"""How long jobs tell their caller where they are."""

from collections.abc import Callable

Progress = Callable[[str, int, int | None], None]
"""Called with what is being done, the steps finished, and the steps in all if known."""


def silent(doing: str, done: int, total: int | None) -> None:
    """The progress callback of a caller that shows none."""
