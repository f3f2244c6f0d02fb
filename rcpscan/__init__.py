"""Analyse MLPerf Training logs and report what scaling costs."""

from importlib import import_module
from typing import TYPE_CHECKING

from rcpscan.errors import FetchError, InputError, RcpscanError

if TYPE_CHECKING:
    from rcpscan.api import (
        Acceptance,
        Check,
        Plan,
        Summary,
        accept,
        check,
        fetch,
        plan,
        rcp,
        report,
        summary,
        verify,
    )

__version__ = "0.3.0"
__all__ = [
    "Acceptance",
    "Check",
    "FetchError",
    "InputError",
    "Plan",
    "RcpscanError",
    "Summary",
    "accept",
    "check",
    "fetch",
    "plan",
    "rcp",
    "report",
    "summary",
    "verify",
]


def __getattr__(name: str) -> object:
    # Loaded on first use, so that `rcpscan --help` imports no heavy library.
    if name in __all__:
        return getattr(import_module("rcpscan.api"), name)
    raise AttributeError(f"module 'rcpscan' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
