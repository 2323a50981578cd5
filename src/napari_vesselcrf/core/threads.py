"""One thread budget for OpenCV, the networks and our own kernels.

Kernels are serial and release the GIL: numba's parallel mode can abort napari.
"""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise
from threading import main_thread
from typing import TypeVar

import cv2
import numpy as np

Item = TypeVar("Item")
Output = TypeVar("Output")

_limit: int | None = None  # kept here, because on macOS OpenCV forgets what it is told


def thread_count() -> int:
    """The threads that may be used: the limit, or else one for each core open to us."""
    return _limit or max(1, cv2.getNumThreads())


def limit_threads(count: int) -> None:
    """Use at most ``count`` threads in this process from now on."""
    global _limit
    _limit = count
    cv2.setNumThreads(0 if count == 1 else count)  # 0 is serial, which macOS does obey


def in_threads(function: Callable[[Item], Output], items: Iterable[Item]) -> list[Output]:
    """Map ``function`` over ``items`` within the budget.

    The caller does whatever no helper has begun: waking a thread can take as long as a small job.
    """
    if _must_be_serial():
        return list(map(function, items))
    helpers = _pool(thread_count() - 1, os.getpid())
    work = list(items)
    jobs = {i: helpers.submit(function, work[i]) for i in range(1, len(work))}
    done = {i: function(item) for i, item in enumerate(work) if i == 0 or jobs[i].cancel()}
    return [done[i] if i in done else jobs[i].result() for i in range(len(work))]


def together(first: Callable[[], Item], second: Callable[[], Output]) -> tuple[Item, Output]:
    """Both results. With threads to spare, each fills the other's serial stretches.

    ``second`` runs in the caller's thread, and ``first`` in a new one that the budget does not
    count. Either may call ``in_threads``, or this again.
    """
    if _must_be_serial():
        return first(), second()
    with ThreadPoolExecutor(1) as helper:
        early = helper.submit(first)
        try:
            late = second()
        finally:
            early.result()  # its error comes first, as it would with one thread
    return early.result(), late


def _must_be_serial() -> bool:
    # Python's pools take no more work once it is exiting, but a queued save must still finish.
    return thread_count() == 1 or not main_thread().is_alive()


@cache
def _pool(count: int, process: int) -> ThreadPoolExecutor:
    """A forked process inherits the pool but not its threads, so each process has its own."""
    return ThreadPoolExecutor(count)


def bands(height: int) -> list[tuple[int, int]]:
    """One range of rows for each thread."""
    return list(pairwise(np.linspace(0, height, thread_count() + 1).astype(int).tolist()))
