"""A queue of work on one thread, whose results arrive on the GUI thread."""

import logging
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from qtpy.QtCore import QObject, Qt, Signal

from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.pipeline import Progress


class _Cancelled(Exception):
    pass


@dataclass(eq=False)
class _Job:
    work: Callable[[Progress], Any]
    done: Callable[[Any], None] | None
    key: Hashable
    label: str
    cancelled: bool = False


class Jobs(QObject):
    """Python finishes queued jobs before it exits, so a write that was queued is never lost."""

    activity = Signal(str, float)  # what is under way and the share done; empty when idle
    failed = Signal(object)
    _progressed = Signal(object, str, float)
    _finished = Signal(object, object, object)

    def __init__(self) -> None:
        super().__init__()
        self._thread = ThreadPoolExecutor(1)
        self._pending: list[_Job] = []
        self._listening = True
        self._progressed.connect(self._report)
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        """Whether any job has yet to deliver."""
        return bool(self._pending)

    @property
    def announced(self) -> bool:
        """Whether the user is waiting for one of the jobs."""
        return any(job.label and not job.cancelled for job in self._pending)

    def has(self, key: Hashable) -> bool:
        """Whether a job with this key is waiting or running."""
        return any(job.key == key and not job.cancelled for job in self._pending)

    def submit(
        self,
        work: Callable[[Progress], Any],
        done: Callable[[Any], None] | None = None,
        *,
        key: Hashable = None,
        label: str = "",
    ) -> None:
        """A job replaces any earlier one with the same ``key``."""
        if key is not None:
            self.cancel(key)
        job = _Job(work, done, key, label)
        self._pending.append(job)
        self._report(job, label, 0.0)
        try:
            self._thread.submit(self._run, job)
        except RuntimeError:  # Python is exiting, and this may be the last save
            self._run(job)

    def cancel(self, key: Hashable) -> None:
        """Drop the jobs with this key; a running one stops at its next progress report."""
        for job in self._pending:
            job.cancelled |= job.key == key
        self._report_idle()

    def finish(self) -> None:
        """Wait for everything that is queued."""
        with suppress(RuntimeError):  # Python is already exiting, and waits by itself
            self._thread.submit(lambda: None).result()

    def stop_listening(self) -> None:
        """Let the jobs finish, but deliver nothing more."""
        self._listening = False

    def _run(self, job: _Job) -> None:
        def progress(stage: str, done: float) -> None:
            if job.cancelled:
                raise _Cancelled
            self._progressed.emit(job, stage, done)

        result = failure = None
        try:
            result = None if job.cancelled else job.work(progress)
        except (VesselError, _Cancelled) as error:
            failure = error
        except Exception as error:
            logging.getLogger(__name__).exception("A background job failed")
            failure = VesselError(f"Something unexpected went wrong: {error!r}")
        with suppress(RuntimeError):  # the window may have gone
            self._finished.emit(job, result, failure)

    def _report(self, job: _Job, stage: str, done: float) -> None:
        if job.label and not job.cancelled and self._listening:
            self.activity.emit(stage, done)

    def _report_idle(self) -> None:
        if self._listening and not self.announced:
            self.activity.emit("", 0.0)

    def _deliver(self, job: _Job, result: Any, failure: Exception | None) -> None:
        self._pending.remove(job)
        self._report_idle()
        if job.cancelled or not self._listening:
            return
        try:
            if failure is not None:
                self.failed.emit(failure)
            elif job.done:
                job.done(result)
        except VesselError as error:
            self.failed.emit(error)
