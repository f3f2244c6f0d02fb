"""One writer at a time in a folder. The system holds the lock, so a killed writer leaves none."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from rcpscan.errors import InputError

LOCK = ".rcpscan-lock"
LONGEST_WAIT_SECONDS = 60.0
_POLL_SECONDS = 0.02

if sys.platform == "win32":
    import msvcrt

    def _take(stream: IO[bytes]) -> None:
        stream.seek(0)
        msvcrt.locking(stream.fileno(), msvcrt.LK_NBLCK, 1)

    def _release(stream: IO[bytes], path: Path) -> None:
        # Windows removes no open file, so this one stays exactly if the next writer has it.
        with stream:
            msvcrt.locking(stream.fileno(), msvcrt.LK_UNLCK, 1)
        with suppress(OSError):
            path.unlink()

else:
    import fcntl

    def _take(stream: IO[bytes]) -> None:
        fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)

    def _release(stream: IO[bytes], path: Path) -> None:
        with stream, suppress(OSError):
            path.unlink()


@contextmanager
def sole_writer(folder: Path) -> Iterator[None]:
    """Excludes other threads as well as other processes, since each opens the file anew."""
    path, deadline = folder / LOCK, time.monotonic() + LONGEST_WAIT_SECONDS
    while (stream := _locked(path)) is None:
        if time.monotonic() > deadline:
            raise InputError(f"{folder}: another rcpscan is writing there. Wait, or choose another --out.")
        time.sleep(_POLL_SECONDS)
    try:
        yield
    finally:
        _release(stream, path)


def _locked(path: Path) -> IO[bytes] | None:
    stream = path.open("ab")
    try:
        _take(stream)
        # The last holder may have removed the file between our opening and our locking it.
        if os.path.samestat(os.fstat(stream.fileno()), path.stat()):
            return stream
    except BlockingIOError, PermissionError, FileNotFoundError:
        pass
    except OSError as error:
        stream.close()
        with suppress(OSError):
            path.unlink()
        raise InputError(
            f"{path.parent}: cannot be locked against a second writer ({error.strerror}). "
            "Choose an --out on a local disk, and copy the report."
        ) from None
    stream.close()
    return None
