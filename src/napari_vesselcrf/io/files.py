"""Reading and writing that fail with one sentence and never leave half a file."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.io.names import legible

PathLike = str | os.PathLike[str]
PARTIAL = ".partial"


@contextmanager
def reading(path: PathLike, kind: str) -> Iterator[Path]:
    """Report whatever goes wrong inside as a failure to read ``path`` as ``kind``."""
    path = Path(path)
    try:
        if path.stat().st_size == 0:
            raise VesselError("the file is empty")
        yield path
    except Exception as error:  # decoders raise all sorts on damaged bytes
        cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
        cause = cause.splitlines()[0].rstrip(".")
        raise VesselError(
            legible(f"Cannot read {path.name} as {kind}: {cause[0].lower()}{cause[1:]}.")
        ) from error


@contextmanager
def reporting_write_errors(path: Path) -> Iterator[None]:
    """Report the system's errors inside as a failure to write ``path``."""
    try:
        yield
    except OSError as error:
        held = isinstance(error, PermissionError) and path.is_file()  # as Windows reports it
        advice = " If it is open in Excel or another program, close it and try again." * held
        cause = f"Cannot write {path}: {error.strerror or error}.{advice}"
        raise VesselError(legible(cause)) from error


def partial_file(folder: Path) -> Path:
    """A hidden name for a file that is not finished."""
    return folder / f".{uuid4().hex}{PARTIAL}"


@contextmanager
def writing(path: PathLike) -> Iterator[BinaryIO]:
    """A stream whose contents replace ``path`` only once they are wholly on disk."""
    path = Path(path)
    partial = partial_file(path.parent)
    with reporting_write_errors(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("w+b") as stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


def write_bytes(path: PathLike, content: bytes) -> None:
    """Replace ``path`` with ``content``, atomically."""
    with writing(path) as stream:
        stream.write(content)


def checksum(path: Path) -> str:
    """The file's SHA-256."""
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def real_path(path: Path) -> Path:
    """Absolute, and with every link followed."""
    return Path(os.path.realpath(path))  # Path.resolve raises on a loop of links


def relative_path(path: Path, folder: Path) -> str:
    """The way from ``folder`` to ``path``, which survives moving both, as text fit to store."""
    path, folder = real_path(path), folder.resolve()
    way = path if path.drive != folder.drive else Path(os.path.relpath(path, folder))
    return legible(way.as_posix())


def followed(way: str, folder: Path) -> Path:
    """Where a ``relative_path`` leads, even through names that are not UTF-8."""
    path = Path(os.path.normpath(folder / way))
    if way.isascii() or os.path.lexists(path):
        return path
    found = Path(path.anchor)
    for name in path.parts[1:]:
        names = os.listdir(found) if found.is_dir() and not (found / name).exists() else []  # noqa: PTH208
        found /= next((real for real in names if legible(real) == name), name)
    return found
