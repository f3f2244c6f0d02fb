"""Failures that a user can mend. Each message says where, what and how to fix it."""

from collections.abc import Iterator
from contextlib import contextmanager


class RcpscanError(Exception):
    exit_status = 2


class InputError(RcpscanError):
    """Bad usage, bad input, or an output that cannot be written."""


class SeveralErrors(InputError):
    """Each has a line of its own."""

    def __str__(self) -> str:
        return "\n".join(self.args)


class FetchError(RcpscanError):
    """A download or a hash failed."""

    exit_status = 3


@contextmanager
def typed_at(where: str) -> Iterator[None]:
    """Says where the value was typed that a parser refuses."""
    try:
        yield
    except ValueError as error:
        raise InputError(f"{where}: {error}.") from None


def hash_mismatch(path: str, expected: str, found: str, advice: str) -> FetchError:
    return FetchError(f"{path}: hash mismatch: expected {expected}, found {found}. {advice}")
