"""HTTP requests, retried whole: urllib3's own retries do not cover a body that breaks off."""

import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import urlsplit

import requests
from urllib3.exceptions import MaxRetryError

from rcpscan import __version__
from rcpscan.errors import FetchError
from rcpscan.sources.github.pace import Pace

ATTEMPTS = 4
BACKOFF_SECONDS = 0.25
TIMEOUT_SECONDS = (3.05, 10.0)
LONGEST_WAIT_SECONDS = 120
UNSPECIFIED_WAIT_SECONDS = 60
UNSPECIFIED_WAITS = 2

_CERTIFICATE = re.compile(r"CERTIFICATE_VERIFY_FAILED|NO_CERTIFICATE|CertificateError|TLS CA certificate")
_LIMIT_ADVICE = "Run it again {}, or set GITHUB_TOKEN for a higher limit; what arrived is kept."


class Unreachable(FetchError):
    """No connection could be made."""


class Refused(FetchError):
    """The server answered with a status that retrying did not or would not mend."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class RateLimited(Refused):
    """A rate limit that is not waited out."""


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
        self._pace = Pace(self.cancelled)
        # By the token, since requests with and without one have separate limits.
        self._given_up: dict[str | None, RateLimited] = {}

    def close(self) -> None:
        self.cancelled.set()
        for session in self._sessions:
            session.close()

    def get[T](
        self,
        url: str,
        what: str,
        consume: Callable[[Iterator[bytes]], T],
        *,
        accept: str = "*/*",
        token: str | None = None,
        patient: bool = True,
    ) -> T:
        """What `consume` makes of the body. It raises FetchError to have the download repeated.

        A caller with another way to the file is not `patient` with a limit that names no end.
        """
        host = urlsplit(url).netloc.rpartition("@")[2]
        for attempt in range(1, ATTEMPTS + 1):
            try:
                with self._turn(token) as started, self._request(url, accept, token) as response:
                    if response.status_code == 200:
                        self._pace.served(started)
                        return consume(self._body(response))
                    failure: FetchError = self._refusal(response, f"{what}: {host}", started, patient)
            except Refused:
                raise
            except FetchError as error:
                failure = error
            except OSError as error:
                failure = _broken(error, what, host)
                if isinstance(failure, Unreachable) and attempt > 1:
                    break
            if attempt < ATTEMPTS and self.cancelled.wait(BACKOFF_SECONDS * 2 ** (attempt - 1)):
                break
        raise failure

    @contextmanager
    def _turn(self, token: str | None) -> Iterator[float]:
        with self._pace.turn() as started:
            if self.cancelled.is_set():
                raise FetchError("cancelled.")
            if known := self._given_up.get(token):
                raise RateLimited(str(known), known.status)
            try:
                yield started
            except RateLimited as refusal:
                self._given_up[token] = refusal
                raise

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

    def _refusal(self, response: requests.Response, who: str, started: float, patient: bool) -> Refused:
        """The failure to retry; one that is final is raised."""
        status = response.status_code
        answered = f"{who} answered {status}"
        wait = _wait_asked(response) if status in (403, 429, 503) else None
        if wait is not None and wait > LONGEST_WAIT_SECONDS:
            until = datetime.fromtimestamp(time.time() + min(wait, 1e6), UTC)
            advice = _LIMIT_ADVICE.format("then")
            raise RateLimited(f"{answered}: rate limit reached until {until:%H:%M} UTC. {advice}", status)
        if wait is not None:
            self._pace.hold(wait)
        elif status == 429 or (status in (403, 503) and _names_a_limit(response)):
            # GitHub asks for a minute, then for ever longer, and then to give up.
            in_a_row = self._pace.refused(started)
            self._pace.hold(UNSPECIFIED_WAIT_SECONDS * 2 ** (in_a_row - 1))
            if in_a_row > UNSPECIFIED_WAITS or not patient:
                raise RateLimited(f"{answered}: rate limit reached. {_LIMIT_ADVICE.format('later')}", status)
        elif status < 500 and status != 408:
            advice = "Check the address; a private repository needs a valid GITHUB_TOKEN"
            raise Refused(f"{answered}. {advice}.", status)
        return Refused(f"{answered} {ATTEMPTS} times. Run it again later; what arrived is kept.", status)


def _broken(error: OSError, what: str, host: str) -> FetchError:
    """The exception's own text is never shown: it can hold the URL's credentials."""
    kind = type(error).__name__
    if _CERTIFICATE.search(repr(error)):
        return Unreachable(
            f"the certificate of {host} could not be verified (behind a proxy that inspects TLS, set "
            "REQUESTS_CA_BUNDLE to a PEM file with its authority's certificate)"
        )
    if isinstance(error, ValueError) or (error.args and isinstance(error.args[0], MaxRetryError)):
        return Unreachable(f"cannot reach {host} ({kind})")
    return FetchError(f"{what}: the download from {host} broke off ({kind}). Run it again.")


def _names_a_limit(response: requests.Response) -> bool:
    return b"secondary rate limit" in next(response.iter_content(2048), b"").lower()


def _wait_asked(response: requests.Response) -> float | None:
    """Seconds to wait, in the order of GitHub's documentation."""
    headers = response.headers
    if (retry_after := headers.get("retry-after", "")).isdecimal():
        return float(retry_after)
    with suppress(ValueError):
        return parsedate_to_datetime(retry_after).timestamp() - time.time()
    if headers.get("x-ratelimit-remaining") == "0" and headers.get("x-ratelimit-reset", "").isdecimal():
        return float(headers["x-ratelimit-reset"]) - time.time() + 1
    return None
