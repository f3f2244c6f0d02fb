"""HTTP requests, retried whole: urllib3's own retries do not cover a body that breaks off."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any, TypeVar
from urllib.parse import urlsplit

import requests
from urllib3.exceptions import MaxRetryError

from rcpscan import __version__
from rcpscan.errors import FetchError

ATTEMPTS = 4
BACKOFF_SECONDS = 0.25
TIMEOUT_SECONDS = (3.05, 10.0)
LONGEST_WAIT_SECONDS = 120
UNSPECIFIED_WAIT_SECONDS = 60

T = TypeVar("T")


class Unreachable(FetchError):
    """No connection could be made."""


class Refused(FetchError):
    """The server answered with a status that retrying did not or would not mend."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class _TokenSession(requests.Session):
    def rebuild_auth(self, prepared_request: Any, response: Any) -> None:
        # requests would replace the token with a .netrc entry after a redirect.
        if self.should_strip_auth(response.request.url, prepared_request.url):  # type: ignore[no-untyped-call]
            prepared_request.headers.pop("Authorization", None)


class Client:
    """Shared by the download threads, so that a rate limit or a failure stops them all."""

    def __init__(self) -> None:
        self.cancelled = threading.Event()
        self._local = threading.local()
        self._sessions: list[requests.Session] = []
        self._not_before = 0.0

    def close(self) -> None:
        self.cancelled.set()
        for session in self._sessions:
            session.close()

    def get(
        self,
        url: str,
        what: str,
        consume: Callable[[Iterator[bytes]], T],
        *,
        accept: str = "*/*",
        token: str | None = None,
    ) -> T:
        """What `consume` makes of the body. It raises FetchError to have the download repeated."""
        host = urlsplit(url).netloc.rpartition("@")[2]
        for attempt in range(1, ATTEMPTS + 1):
            if self.cancelled.wait(max(0.0, self._not_before - time.monotonic())):
                raise FetchError(f"{what}: cancelled.")
            try:
                with self._request(url, accept, token) as response:
                    if response.status_code == 200:
                        return consume(self._body(response))
                    failure: FetchError = self._refusal(response, what, host, attempt)
            except Refused:
                raise
            except FetchError as error:
                failure = error
            except requests.RequestException as error:
                # The exception's own text can hold the URL's credentials.
                kind = type(error).__name__
                failure = FetchError(f"{what}: the download from {host} broke off ({kind}). Run it again.")
                if isinstance(error, ValueError) or (error.args and isinstance(error.args[0], MaxRetryError)):
                    failure = Unreachable(f"cannot reach {host} ({kind})")
                    if attempt > 1:
                        break
            if attempt < ATTEMPTS:
                self.cancelled.wait(BACKOFF_SECONDS * 2 ** (attempt - 1))
        raise failure

    def _request(self, url: str, accept: str, token: str | None) -> requests.Response:
        if not hasattr(self._local, "session"):
            self._local.session = _TokenSession()
            self._sessions.append(self._local.session)

        def sign(request: requests.PreparedRequest) -> requests.PreparedRequest:
            request.headers["Authorization"] = f"Bearer {token}"
            return request

        session: requests.Session = self._local.session
        headers = {"User-Agent": f"rcpscan/{__version__}", "Accept": accept}
        return session.get(
            url, headers=headers, auth=sign if token else None, stream=True, timeout=TIMEOUT_SECONDS
        )

    def _body(self, response: requests.Response) -> Iterator[bytes]:
        for block in response.iter_content(2**16):
            if self.cancelled.is_set():
                raise FetchError("cancelled.")
            yield block

    def _refusal(self, response: requests.Response, what: str, host: str, attempt: int) -> Refused:
        """The failure to retry; one that is final is raised."""
        status = response.status_code
        answered = f"{what}: {host} answered {status}"
        wait = _wait_asked(response, attempt) if status in (403, 429, 503) else None
        if wait is not None and wait > LONGEST_WAIT_SECONDS:
            until = datetime.fromtimestamp(time.time() + min(wait, 1e6), UTC)
            advice = "Run it again then, or set GITHUB_TOKEN for a higher limit"
            raise Refused(f"{answered}: rate limit reached until {until:%H:%M} UTC. {advice}.", status)
        if wait is not None:
            self._not_before = time.monotonic() + wait
        elif status < 500 and status not in (408, 429):
            advice = "Check the address; a private repository needs a valid GITHUB_TOKEN"
            raise Refused(f"{answered}. {advice}.", status)
        return Refused(f"{answered} {ATTEMPTS} times. Run it again later; what arrived is kept.", status)


def _wait_asked(response: requests.Response, attempt: int) -> float | None:
    """Seconds to wait, in the order of GitHub's documentation."""
    headers = response.headers
    if (retry_after := headers.get("retry-after", "")).isdecimal():
        return float(retry_after)
    with suppress(ValueError):
        return parsedate_to_datetime(retry_after).timestamp() - time.time()
    if headers.get("x-ratelimit-remaining") == "0" and headers.get("x-ratelimit-reset", "").isdecimal():
        return float(headers["x-ratelimit-reset"]) - time.time() + 1
    if b"secondary rate limit" in next(response.iter_content(2048), b"").lower():
        return float(UNSPECIFIED_WAIT_SECONDS * 2 ** (attempt - 1))
    return None
