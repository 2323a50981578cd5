"""The one way that a case file is replaced, so that two writers never lose each other's work."""

import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from napari_vesselcrf.case.archive import SUFFIX, Archive
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.io.files import reporting_write_errors, writing

OTHER_VERSION = ".other-version-"
_LOCK, _PATIENCE = ".vesselcrf.lock", 600  # seconds


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Be the only writer of ``folder``, among threads, processes and machines. It may be nested."""
    with reporting_write_errors(folder):
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder.resolve() / _LOCK, _PATIENCE, mode=0o666, is_singleton=True)
        try:
            lock.acquire()
        except Timeout:
            raise VesselError(f"Another program is still writing to {folder}; try again.") from None
    try:
        yield
    finally:
        lock.release()


def stored(path: Path) -> Archive | None:
    """What is at ``path``, if anything. A damaged or newer file is an error, and must stay."""
    if not path.exists():
        return None
    try:
        return Archive.read(path)
    except VesselError as error:
        raise VesselError(f"{error} It was left as it is.") from None


def store(path: Path, archive: Archive, seen: Collection[str]) -> Path | None:
    """Write a case. Work there whose fingerprint was not ``seen`` is first copied beside it.

    Returns
    -------
    Path or None
        Where that other version now is.
    """
    with locked(path.parent):
        present, other = stored(path), None
        known = present is None or present.fingerprint in (*seen, archive.fingerprint)
        if present and not known and present.document.record.holds_work:
            other = path.with_name(f"{path.stem}{OTHER_VERSION}{present.fingerprint[:8]}{SUFFIX}")
            with writing(other) as copy, path.open("rb") as original:
                shutil.copyfileobj(original, copy)
        with writing(path) as stream:
            stream.write(archive.to_bytes())
        return other


def remove(path: Path, seen: Collection[str]) -> None:
    """Delete a case, unless it holds work whose fingerprint was not ``seen``."""
    if path.exists():
        with locked(path.parent), reporting_write_errors(path):
            present = stored(path)
            if present and (present.fingerprint in seen or not present.document.record.holds_work):
                path.unlink()
