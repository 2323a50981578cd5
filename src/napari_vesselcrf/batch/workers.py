"""Run jobs on this machine's cores or on a Dask cluster, and outlive dead workers."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from itertools import chain

from napari_vesselcrf.batch.job import Job, Outcome, do_job
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.core.threads import limit_threads

Done = tuple[Job, Outcome]
DIED = "The worker died on this photograph, perhaps for lack of memory."


def on_this_machine(jobs: Iterator[Job], workers: int) -> Iterator[Done]:
    while (first := next(jobs, None)) is not None:
        suspects = []
        with _pool(workers) as pool:
            for job, outcome in _in_flight(pool, chain([first], jobs), lambda: 2 * workers):
                if outcome:
                    yield job, outcome
                else:
                    suspects.append(job)
        # A death breaks the whole pool. Alone, only the photograph that caused it dies again.
        for job in suspects:
            yield job, _alone(job) or _alone(job) or Outcome.failure(DIED)


def on_cluster(jobs: Iterator[Job], address: str) -> Iterator[Done]:
    """Dask itself moves a dead worker's jobs to the others."""
    try:
        from distributed import Client
    except ImportError:
        raise VesselError("--scheduler needs Dask; install the 'cluster' extra.") from None
    try:
        client = Client(address, timeout=15, set_as_default=False)
    except (OSError, ValueError):
        raise VesselError(f"No Dask scheduler answers at {address}.") from None

    def capacity() -> int:
        return 2 * max(1, sum(client.nthreads().values()))

    with client:
        for job, outcome in _in_flight(client.get_executor(pure=False), jobs, capacity):
            yield job, outcome or Outcome.failure(DIED)
        if next(jobs, None):
            raise VesselError("The cluster stopped; run the command again to resume.")


def _in_flight(
    pool: Executor, jobs: Iterator[Job], capacity: Callable[[], int]
) -> Iterator[tuple[Job, Outcome | None]]:
    """Keep only a few jobs queued, so that memory stays flat. None means the worker died."""
    running: dict[Future, Job] = {}
    broken = False
    while True:
        room = 0 if broken else capacity()
        while len(running) < room and (job := next(jobs, None)):
            try:
                running[pool.submit(do_job, job)] = job
            except BrokenProcessPool:
                broken, room = True, 0
                yield job, None
        if not running:
            return
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            lost = future.cancelled() or future.exception()
            broken |= future.cancelled() or isinstance(lost, BrokenProcessPool)
            yield running.pop(future), None if lost else future.result()


def _alone(job: Job) -> Outcome | None:
    with _pool(1) as pool:
        return next(_in_flight(pool, iter([job]), lambda: 1))[1]


def _pool(workers: int) -> ProcessPoolExecutor:
    return ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker)


def _start_worker() -> None:
    from threadpoolctl import threadpool_limits

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the main process decides what Ctrl-C means
    limit_threads(1)
    threadpool_limits(1)
    threading.Thread(target=_die_with_parent, daemon=True).start()


def _die_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
