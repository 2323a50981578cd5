"""Run jobs on this machine's cores or on a Dask cluster, and outlive dead workers."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from functools import cache
from importlib.metadata import version
from itertools import chain
from typing import Any

from napari_vesselcrf.batch.job import Job, Outcome, do_job
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.core.threads import limit_threads

Done = tuple[Job, Outcome]
PATIENCE = 30  # seconds that a cluster may be without workers
_MOST_ON_WINDOWS = 61
_STOPPED = "The cluster stopped; run the command again to resume."


def on_this_machine(jobs: Iterator[Job], workers: int) -> Iterator[Done]:
    """Yield each job with its outcome as one of ``workers`` processes finishes it.

    Raises
    ------
    VesselError
        If no process can start.
    """
    if sys.platform == "win32":
        workers = min(workers, _MOST_ON_WINDOWS)
    while (first := next(jobs, None)) is not None:
        suspects = []
        with _pool(workers) as pool:
            for job, future in _in_flight(pool, chain([first], jobs), lambda: 2 * workers):
                if _broke_the_pool(future):
                    suspects.append(job)
                else:
                    yield job, _outcome(future)
        # A death breaks the whole pool. Alone, only the photograph that caused it dies again.
        for job in suspects:
            yield job, _alone(job, tries=2)


def on_cluster(jobs: Iterator[Job], address: str) -> Iterator[Done]:
    """Yield each job with its outcome from a Dask cluster, which itself outlives dead workers.

    Raises
    ------
    VesselError
        If the scheduler does not answer, has no workers for `PATIENCE` seconds, or has one
        without this version of the package.
    """
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise VesselError("--scheduler needs Dask; install the 'cluster' extra.") from None
    try:
        client = Client(address, timeout=15, set_as_default=False)
    except (OSError, ValueError):
        raise VesselError(f"No Dask scheduler answers at {address}.") from None
    checked: set[str] = set()
    with client:
        pool = client.get_executor(pure=False)
        for job, future in _in_flight(pool, jobs, lambda: 2 * _slots(client, address, checked)):
            if future.cancelled():
                raise VesselError(_STOPPED)
            if isinstance(future.exception(), KilledWorker):
                message = "Every worker that tried this photograph died; their logs say why."
                yield job, Outcome.failure(message)
            else:
                yield job, _outcome(future)


def _slots(client: Any, address: str, checked: set[str]) -> int:
    """How many jobs the cluster runs at once. Workers not yet in ``checked`` are checked."""
    try:
        if not (threads := client.nthreads()):
            client.wait_for_workers(1, timeout=PATIENCE)
            threads = client.nthreads()
        new = sorted(threads.keys() - checked)
        versions = client.run(_version, workers=new, on_error="return") if new else {}
    except TimeoutError:
        raise VesselError(
            f"The Dask scheduler at {address} has had no workers for {PATIENCE} seconds; start "
            "some with 'dask worker', then run the command again."
        ) from None
    except (OSError, RuntimeError, AttributeError):  # a closed client has no scheduler to ask
        raise VesselError(_STOPPED) from None
    for worker, theirs in versions.items():
        # One that has just died is Dask's to replace.
        if not isinstance(theirs, OSError) and theirs != _version():
            cause = f"it has {theirs}" if isinstance(theirs, str) else theirs
            raise VesselError(
                f"The Dask worker at {worker} cannot run napari-vesselcrf {_version()} ({cause}); "
                "install it on every machine."
            )
    checked.update(new)
    return max(1, sum(threads.values()))


def _version() -> str:
    return version("napari-vesselcrf")


def _in_flight(
    pool: Executor, jobs: Iterator[Job], capacity: Callable[[], int]
) -> Iterator[tuple[Job, Future]]:
    """Keep only a few jobs queued, so that memory stays flat. Stop early if the pool breaks."""
    running: dict[Future, Job] = {}
    broken = False
    while True:
        room = capacity()
        while not broken and len(running) < room and (job := next(jobs, None)):
            try:
                future = pool.submit(_do_on_one_thread, job)
            except BrokenProcessPool as error:
                future, broken = Future(), True
                future.set_exception(error)
            running[future] = job
        if not running:
            return
        # The timeout lets ``capacity`` notice that every worker has gone.
        for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
            broken |= _broke_the_pool(future)
            yield running.pop(future), future


def _broke_the_pool(future: Future) -> bool:
    return not future.cancelled() and isinstance(future.exception(), BrokenProcessPool)


def _outcome(future: Future) -> Outcome:
    if error := future.exception():
        return Outcome.failure(f"The worker failed on this photograph: {_cause(error)}")
    return future.result()


def _cause(error: BaseException) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())


def _alone(job: Job, tries: int) -> Outcome:
    with _pool(1) as pool:
        try:
            pid = pool.submit(os.getpid).result()
        except BrokenProcessPool:
            raise VesselError("No worker process can start; any error above says why.") from None
        process = next(child for child in multiprocessing.active_children() if child.pid == pid)
        future = pool.submit(_do_on_one_thread, job)
    if not _broke_the_pool(future):
        return _outcome(future)
    return _alone(job, tries - 1) if tries > 1 else Outcome.failure(_death(process.exitcode or 0))


def _death(status: int) -> str:
    if status == -9:  # how the system ends a process when memory runs out
        return "The worker was killed on this photograph, perhaps for lack of memory."
    cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
    return f"The worker died on this photograph ({cause})."


def _pool(workers: int) -> ProcessPoolExecutor:
    return ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker)


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the main process decides what Ctrl-C means
    threading.Thread(target=_die_with_parent, daemon=True).start()
    gc.freeze()  # or each full collection would walk the libraries


def _do_on_one_thread(job: Job) -> Outcome:
    _keep_to_one_thread()
    return do_job(job)


@cache
def _keep_to_one_thread() -> None:
    """The workers already fill the cores."""
    from threadpoolctl import threadpool_limits

    limit_threads(1)
    threadpool_limits(1)


def _die_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
