"""Failures that a user can mend. Each message says where, what and how to fix it."""


class RcpscanError(Exception):
    exit_status = 2


class InputError(RcpscanError):
    """Bad usage, bad input, or an output that cannot be written."""


class FetchError(RcpscanError):
    """A download or a hash failed."""

    exit_status = 3


def hash_mismatch(path: str, expected: str, found: str, advice: str) -> FetchError:
    return FetchError(f"{path}: hash mismatch: expected {expected}, found {found}. {advice}")
