"""Tell photographs from the other files in a folder, without decoding them."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.io.files import PathLike
from napari_vesselcrf.io.names import legible, listing

TIFF_SUFFIXES = (".tif", ".tiff")
IMAGE_SUFFIXES = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", *TIFF_SUFFIXES, ".bmp", ".ppm", ".pgm", ".pnm"),
    *(".jp2", ".j2k", ".j2c", ".jph", ".jhc", ".gif", ".webp", ".dcm", ".dicom"),
)
_UNSUPPORTED_SUFFIXES = (
    *(".heic", ".heif", ".avif", ".jxl", ".psd"),
    *(".dng", ".cr2", ".cr3", ".nef", ".arw", ".orf", ".raf", ".rw2"),
)
_DICOM_BOOKKEEPING = ("DICOMDIR", "LOCKFILE")
_LONGEST_STEM = 180  # bytes; a name may have 255, and needs room for our endings
_NOT_A_PHOTOGRAPH = "not a photograph"


def stem_of(photograph: Path) -> str:
    """What its outputs are named after. Only a picture's suffix is dropped: 1.2.3.4 is all name."""
    name = photograph.stem if photograph.suffix.lower() in IMAGE_SUFFIXES else photograph.name
    return legible(name).encode(errors="replace")[:_LONGEST_STEM].decode(errors="ignore")


def check_not_a_picture(path: PathLike) -> None:
    """Refuse to write a page or a table under a name that may be a photograph's."""
    if Path(path).suffix.lower() in IMAGE_SUFFIXES:
        raise VesselError(f"{legible(Path(path).name)} is a picture's name; choose another.")


def head_of(path: Path) -> bytes:
    """Enough of a file's start to tell its format."""
    with path.open("rb") as stream:
        return stream.read(132)


def is_dicom(head: bytes) -> bool:
    """Whether a file that starts so is DICOM. With no preamble, a tag of group 2 or 8 is first."""
    return head[128:] == b"DICM" or bool(re.match(rb"[\x02\x08]\0[\0-\x20]\0(\w\w|.\0\0\0)", head))


def is_dicom_document(path: Path) -> bool:
    """Whether the file is DICOM of a kind that holds no picture, such as a report or a PDF."""
    try:
        if not (path.is_file() and is_dicom(head_of(path))):
            return False
        from napari_vesselcrf.io.dicom import is_document

        return is_document(path)
    except Exception:  # a damaged file is reported when it is read
        return False


def reason_to_pass_over(path: Path) -> str | None:
    """Why a file that lies in a folder is not an input, or None if it is one.

    A damaged file that is named like a photograph is an input, so that its failure is recorded.
    """
    suffix = path.suffix.lower()
    if suffix in _UNSUPPORTED_SUFFIXES:
        return "this format is not read; save as JPEG, PNG or TIFF"
    if is_dicom_document(path):
        return "DICOM with no picture, such as a report or a PDF"
    if suffix in IMAGE_SUFFIXES:
        return None
    try:
        if path.name.upper() in _DICOM_BOOKKEEPING or not path.is_file():
            return _NOT_A_PHOTOGRAPH if path.exists() else "a broken link"
        head = head_of(path)
    except OSError as error:
        return unreadable(error)
    # Archives name pictures with no suffix, or a dotted number. Text has no zero bytes.
    unnamed = not suffix or suffix[1:].isdigit()
    binary = not head or (b"\0" in head and not head.startswith(b"%PDF"))
    return None if is_dicom(head) or (unnamed and binary) else _NOT_A_PHOTOGRAPH


def unreadable(error: OSError) -> str:
    """The reason to pass over a file or folder that the system would not open."""
    return f"cannot be read: {(error.strerror or str(error)).lower()}"


def passed_over_sentences(names_by_reason: Mapping[str, Sequence[str]]) -> list[str]:
    """One sentence for each reason that files were passed over."""
    return [
        f"Passed over {listing(names)} ({reason})." for reason, names in names_by_reason.items()
    ]
