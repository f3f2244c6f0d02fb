"""Addresses on GitHub, or on the mirror that the environment names."""

import os
import re
from typing import NamedTuple
from urllib.parse import quote, unquote

from rcpscan.errors import InputError

_TREE_URL = re.compile(
    r"(?:https?://)?(?:www\.)?github\.com/(?P<repository>[\w-][\w.-]*/[\w.-]+?)(?:\.git)?"
    r"(?:/(?:tree|blob)/(?P<rest>[^?#]+))?/?(?:[?#].*)?",
    re.ASCII | re.I,
)


class TreeUrl(NamedTuple):
    repository: str
    parts: tuple[str, ...]
    """The ref and then the path. Only GitHub knows where a branch name with slashes ends."""


def is_url(text: str) -> bool:
    return bool(re.match(r"[a-z]+://|(www\.)?github\.com/", text, re.I))


def parse_tree_url(text: str) -> TreeUrl:
    found = _TREE_URL.fullmatch(text.strip())
    parts = tuple(filter(None, unquote(found["rest"] or "HEAD").split("/"))) if found else ()
    if not found or not parts or ".." in parts:
        # The text is not repeated: it may hold a token.
        raise InputError("The URL is not of the form https://github.com/OWNER/REPOSITORY/tree/REF/PATH.")
    return TreeUrl(found["repository"], parts)


def api_url(repository: str, rest: str) -> str:
    base = os.environ.get("RCPSCAN_GITHUB_API") or "https://api.github.com"
    return f"{base.rstrip('/')}/repos/{repository}/{rest}"


def raw_url(repository: str, commit: str, *path: str) -> str:
    base = os.environ.get("RCPSCAN_GITHUB_RAW") or "https://raw.githubusercontent.com"
    return f"{base.rstrip('/')}/{repository}/{commit}/{quote('/'.join(filter(None, path)))}"


def contents_url(repository: str, commit: str, *path: str) -> str:
    """A file by its path, for a lock, which has no blob SHAs. It serves up to 100 MB, as blobs do."""
    return api_url(repository, f"contents/{quote('/'.join(filter(None, path)))}?ref={commit}")


def token() -> str | None:
    value = os.environ.get("GITHUB_TOKEN", "").strip()
    if not re.fullmatch(r"[!-~]*", value):
        raise InputError("GITHUB_TOKEN holds spaces or other characters that no token has. Set it again.")
    return value or None
