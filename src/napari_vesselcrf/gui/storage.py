"""Where the panel's cases come from and go to, recovery drafts included."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from napari_vesselcrf.anatomy.fov import find_fov
from napari_vesselcrf.anatomy.proposal import propose
from napari_vesselcrf.batch.ledger import FILE_NAME, open_ledger
from napari_vesselcrf.batch.outputs import Outputs, write_summaries
from napari_vesselcrf.case import Case, Record
from napari_vesselcrf.errors import VesselError
from napari_vesselcrf.export.case_file import SUFFIX, read_case, read_document, write_case
from napari_vesselcrf.io.images import Photograph, open_photograph
from napari_vesselcrf.morphometry.measures import Measures, measure


@dataclass(frozen=True)
class Opened:
    case: Case
    home: Path | None  # the case file that Save writes to
    saved: Case | None  # what that file holds
    note: str = ""


def drafts_folder() -> Path:
    return platformdirs.user_data_path("napari-vesselcrf", appauthor=False) / "drafts"


def draft_path(photograph: Photograph, home: Path | None) -> Path:
    key = f"{photograph.checksum} {home and home.resolve()}"
    return drafts_folder() / (
        hashlib.sha256(key.encode(errors="replace")).hexdigest()[:24] + SUFFIX
    )


def drafts() -> dict[Path, str]:
    """Unsaved work, the newest first, with each photograph's name."""
    found = {}
    for path in sorted(drafts_folder().glob(f"*{SUFFIX}"), key=lambda p: -p.stat().st_mtime):
        try:
            found[path] = Path(read_document(path).photograph or "Image layer").name
        except VesselError:
            found[path] = "Unreadable draft"
    return found


def keep_draft(case: Case, home: Path | None, unsaved: bool) -> None:
    path = draft_path(case.photograph, home)
    if unsaved:
        drafts_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        write_case(path, case, belongs_at=home)
    else:
        path.unlink(missing_ok=True)


def open_case(path: Path, photograph: Path | None = None) -> Opened:
    case = read_case(path, photograph)
    if path.parent != drafts_folder():
        return _with_draft(Opened(case, path, None if photograph else case), case.photograph)
    home = read_document(path).belongs_at
    return Opened(case, (path.parent / home).resolve() if home else None, None)


def open_source(source: Path | Photograph, home: Path | None, kept: Case | None) -> Opened:
    """A photograph with its saved case if it has one, else with proposed or ``kept`` lengths."""
    photograph = open_photograph(source) if isinstance(source, Path) else source
    stored = home or (photograph.path and photograph.path.with_suffix(SUFFIX))
    note = ""
    if stored and stored.exists():
        try:
            case = read_case(stored, photograph)
            return _with_draft(Opened(case, stored, case), photograph)
        except VesselError as error:
            home, note = None, f"{error} Its case file was left as it is."
    fov = find_fov(photograph.pixels)
    lengths: tuple[float, ...] = ()
    if kept and kept.fov.shape == fov.shape:
        lengths = (kept.record.measurements.disc_diameter, kept.record.measurements.calibre)
    elif kept:
        note = "This photograph is another size, so the kept measurements were not used."
    record = Record(measurements=propose(photograph.pixels, fov, *lengths))
    return _with_draft(Opened(Case(photograph, fov, record), home, None, note), photograph)


def _with_draft(opened: Opened, photograph: Photograph) -> Opened:
    path = draft_path(photograph, opened.home)
    if not path.exists():
        return opened
    try:
        case = read_case(path, photograph)
    except VesselError as error:
        aside = path.replace(path.with_suffix(".unreadable"))
        return Opened(opened.case, opened.home, opened.saved, f"{error} It is now {aside}.")
    return Opened(case, opened.home, opened.saved, "Your unsaved work on this photograph is back.")


def save(case: Case, path: Path, previous: Measures | None) -> None:
    """A case in a batch's folder also brings its mask, its tables and its row up to date."""
    measures = measure(case, previous) if case.arteries else None
    write_case(path, case, measures.summary.values if measures else None)
    if measures and (path.parent / FILE_NAME).exists():
        with open_ledger(path.parent) as ledger:
            if path.stem in ledger:
                row = Outputs(path.parent, path.stem).write(measures, report=False, case=False)
                ledger.record(path.stem, row, recipe="")
                write_summaries(ledger)
