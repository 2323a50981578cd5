"""Unsaved work, kept as case files so that it outlives a crash."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

import platformdirs

from napari_vesselcrf.case.archive import SUFFIX, Archive
from napari_vesselcrf.case.case import Case
from napari_vesselcrf.case.file import write_case
from napari_vesselcrf.case.writer import OTHER_VERSION, remove
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.io.files import followed
from napari_vesselcrf.io.images import Photograph

_CHECKSUM_DIGITS = 24


def drafts_folder() -> Path:
    """In the user's own application data."""
    return platformdirs.user_data_path("napari-vesselcrf", appauthor=False) / "drafts"


def draft_path(photograph: Photograph, home: Path | None) -> Path:
    """Two cases of one photograph, by two graders perhaps, have two drafts."""
    key = hashlib.sha256(str(home and home.resolve()).encode(errors="replace")).hexdigest()
    return drafts_folder() / f"{photograph.checksum[:_CHECKSUM_DIGITS]}-{key[:8]}{SUFFIX}"


def drafts_of(photograph: Photograph) -> Iterator[Path]:
    """Whichever case they belong to."""
    found = drafts_folder().glob(f"{photograph.checksum[:_CHECKSUM_DIGITS]}-*{SUFFIX}")
    return (path for path in sorted(found) if OTHER_VERSION not in path.name)


def home_of(draft: Archive) -> Path | None:
    """The case file that a draft will be saved to."""
    home = draft.document.belongs_at
    return followed(home, drafts_folder().resolve()) if home else None


def drafts() -> dict[Path, str]:
    """All of them, the newest first, with each photograph's name."""
    found = {}
    for path in sorted(drafts_folder().glob(f"*{SUFFIX}"), key=lambda p: -p.stat().st_mtime):
        try:
            found[path] = Path(Archive.read(path).document.photograph or "Image layer").name
        except VesselError:
            found[path] = "Unreadable draft"
    return found


def keep_draft(case: Case, home: Path | None) -> None:
    """Write the case's draft. One that another window wrote is kept beside it."""
    drafts_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    write_case(draft_path(case.photograph, home), case, belongs_at=home)


def drop_drafts(case: Case) -> None:
    """Delete the drafts that this case was read from or written to, unless they have changed."""
    folder = drafts_folder().resolve()
    for path in [path for path in map(Path, case.lineage) if path.parent == folder]:
        remove(path, case.lineage.values())
