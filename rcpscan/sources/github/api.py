"""Resolving a GitHub ref to a commit, and listing a folder of it."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Annotated
from urllib.parse import quote

from pydantic import BaseModel, Field, ValidationError

from rcpscan import limits
from rcpscan.errors import FetchError, InputError
from rcpscan.sources.github.http import Client, Refused
from rcpscan.sources.github.urls import TreeUrl, api_url, token

_MOST_REF_PARTS = 8
_MOST_LISTINGS = 2_000


class Entry(BaseModel):
    path: str
    mode: str
    type: str
    sha: Annotated[str, Field(pattern=r"^[0-9a-f]{40}$")]
    size: Annotated[int, Field(ge=0)] = 0

    @property
    def is_file(self) -> bool:
        return self.type == "blob" and self.mode != "120000"

    def under(self, folder: str) -> Entry:
        return self.model_copy(update={"path": f"{folder}/{self.path}" if folder else self.path})


class _Tree(BaseModel):
    tree: list[Entry]
    truncated: bool = False


class _Signature(BaseModel):
    date: datetime


class _Commit(BaseModel):
    committer: _Signature


class Repository:
    def __init__(self, name: str, client: Client) -> None:
        self.name = name
        self._client = client
        self._listings = 0

    def resolve(self, url: TreeUrl) -> tuple[str, tuple[str, ...]]:
        """The commit, and the path that follows the ref in the URL."""
        for length in range(1, min(len(url.parts), _MOST_REF_PARTS) + 1):
            ref = "/".join(url.parts[:length])
            try:
                answer = self._get(f"commits/{quote(ref)}", "application/vnd.github.sha")
            except Refused as refusal:
                if refusal.status not in (404, 422):
                    raise
                continue
            commit = answer.decode(errors="replace").strip()
            if not re.fullmatch("[0-9a-f]{40}", commit):
                raise FetchError(f"{self.name}: the API gave no commit for {ref}. Check RCPSCAN_GITHUB_API.")
            return commit, url.parts[length:]
        raise FetchError(
            f"{self.name}: no branch, tag or commit {url.parts[0]!r} (404). "
            "Check the URL; a private repository needs GITHUB_TOKEN."
        )

    def date_of(self, commit: str) -> str | None:
        """None where a mirror does not serve commits."""
        try:
            answer = self._get(f"git/commits/{commit}", "application/vnd.github+json")
            return _Commit.model_validate_json(answer).committer.date.date().isoformat()
        except Refused, ValidationError:
            return None

    def list_path(self, commit: str, path: tuple[str, ...]) -> tuple[str, list[Entry]]:
        """The folder that the entries' paths start from, and the entries.

        Within a submitter's results that folder is the round's, and the system files come along.
        """
        sha, folder, submitter = commit, "", None
        systems: list[Entry] = []
        for depth, name in enumerate(path):
            children = {entry.path: entry for entry in self._tree(sha, recursive=False).tree}
            if name not in children:
                raise InputError(f"{self.name} has no {'/'.join(path)} at {commit[:8]}. Check the URL.")
            if children[name].type != "tree":
                return folder, [children[name]]
            if name == "results" and "systems" in children and children["systems"].type == "tree":
                submitter = path[: max(depth - 1, 0)]
                where = "/".join((*path[len(submitter) : depth], "systems"))
                systems = list(self._walk(children["systems"].sha, where))
            sha, folder = children[name].sha, "/".join(path[: depth + 1])
        if submitter is not None:
            return "/".join(submitter), [*self._walk(sha, "/".join(path[len(submitter) :])), *systems]
        entries = list(self._walk(sha, ""))
        if path and {"results", "systems"} <= {entry.path.partition("/")[0] for entry in entries}:
            return "/".join(path[:-1]), [entry.under(path[-1]) for entry in entries]
        return folder, entries

    def _walk(self, sha: str, folder: str) -> Iterator[Entry]:
        whole = self._tree(sha, recursive=True)
        if not whole.truncated:
            yield from (entry.under(folder) for entry in whole.tree if entry.type != "tree")
            return
        children = self._tree(sha, recursive=False).tree
        is_submitter = {"results", "systems"} <= {entry.path for entry in children}
        for entry in children:
            if entry.type != "tree":
                yield entry.under(folder)
            elif not is_submitter or entry.path in ("results", "systems"):
                yield from self._walk(entry.sha, entry.under(folder).path)

    def _tree(self, sha: str, *, recursive: bool) -> _Tree:
        self._listings += 1
        if self._listings > _MOST_LISTINGS:
            raise FetchError(f"{self.name}: needs over {_MOST_LISTINGS:,} listings. Name a smaller folder.")
        answer = self._get(
            f"git/trees/{sha}{'?recursive=1' if recursive else ''}", "application/vnd.github+json"
        )
        try:
            tree = _Tree.model_validate_json(answer)
        except ValidationError:
            raise FetchError(
                f"{self.name}: the API's listing is unreadable. Check RCPSCAN_GITHUB_API."
            ) from None
        if tree.truncated and not recursive:
            raise FetchError(
                f"{self.name}: one folder is too large for GitHub to list. Read a clone instead."
            )
        return tree

    def _get(self, rest: str, accept: str) -> bytes:
        def whole(body: Iterator[bytes]) -> bytes:
            answer = bytearray()
            for block in body:
                answer += block
                limits.check_size(self.name, len(answer), limits.API_ANSWER_BYTES, "Name a smaller folder.")
            return bytes(answer)

        return self._client.get(api_url(self.name, rest), self.name, whole, accept=accept, token=token())
