"""Spreading work over processes, where that is both safe and worth their start."""

import gc
import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence

from rcpscan.errors import InputError

_MOST_WORKERS = 4


def map_in_order[T, R](work: Callable[[T], R], items: Sequence[T], *, worth_it: bool) -> Iterator[R]:
    """Only by forking, as spawned processes would run the caller's script again.

    A program with threads of its own is not forked: one of them may hold a lock that a worker needs.
    """
    workers = min(os.process_cpu_count() or 1, _MOST_WORKERS, len(items)) if sys.platform == "linux" else 1
    if worth_it and workers > 1 and threading.active_count() == 1:
        import multiprocessing
        from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

        if not multiprocessing.current_process().daemon:
            pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _follow_parent)
            try:
                with warnings.catch_warnings():
                    # The workers use none of the libraries whose idle threads this warns of.
                    warnings.filterwarnings("ignore", "This process .* is multi-threaded")
                    results = pool.map(work, items, chunksize=max(1, min(32, len(items) // (8 * workers))))
                yield from results
            except BrokenProcessPool:
                raise InputError(
                    "A worker process was killed, perhaps for lack of memory. Run it again."
                ) from None
            finally:
                pool.shutdown(cancel_futures=True)
            return
    yield from map(work, items)


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end when it does, however it ends."""
    import multiprocessing

    gc.freeze()  # A collection would copy every page that the parent's objects lie in.
    gc.set_threshold(100_000)  # Events come by the thousand, and form no cycles.
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()
