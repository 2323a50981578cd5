"""Reading and writing that fail with one sentence and never leave half a file."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

from napari_vesselcrf.core.errors import VesselError

PathLike = str | os.PathLike[str]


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
            f"Cannot read {path.name} as {kind}: {cause[0].lower()}{cause[1:]}."
        ) from error


@contextmanager
def writing(path: PathLike) -> Iterator[BinaryIO]:
    """A stream whose contents replace ``path`` only once they are wholly on disk."""
    path = Path(path)
    partial = path.with_name(f".{uuid4().hex}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("w+b") as stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise VesselError(f"Cannot write {path}: {error.strerror or error}.") from error


def write_bytes(path: PathLike, content: bytes) -> None:
    with writing(path) as stream:
        stream.write(content)


def checksum(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def relative_path(path: Path, folder: Path) -> str:
    """The way from ``folder`` to ``path``, which survives moving both."""
    if path.resolve().drive != folder.resolve().drive:
        return path.resolve().as_posix()
    return Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()
