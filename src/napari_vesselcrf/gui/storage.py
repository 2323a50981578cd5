"""Where the panel's cases come from and go to, recovery drafts included."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from napari_vesselcrf.anatomy.fov import find_fov
from napari_vesselcrf.anatomy.proposal import propose
from napari_vesselcrf.batch.ledger import FILE_NAME, open_ledger
from napari_vesselcrf.batch.outputs import Outputs, write_summaries
from napari_vesselcrf.case.case import Case, Record
from napari_vesselcrf.case.file import SUFFIX, read_case, read_document, write_case
from napari_vesselcrf.case.measures import Measures, measure
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.io.images import Photograph, open_photograph

RESULTS_FOLDER = "vesselcrf-results"
RESTORED = "Your unsaved work on this photograph is back."


@dataclass(frozen=True)
class Opened:
    case: Case
    home: Path | None  # the case file that Save writes to
    saved: Case | None  # what that file holds
    note: str = ""


def drafts_folder() -> Path:
    return platformdirs.user_data_path("napari-vesselcrf", appauthor=False) / "drafts"


def draft_path(photograph: Photograph, home: Path | None) -> Path:
    """Two cases of one photograph, by two graders perhaps, have two drafts."""
    key = hashlib.sha256(str(home and home.resolve()).encode(errors="replace")).hexdigest()
    return drafts_folder() / f"{photograph.checksum[:24]}-{key[:8]}{SUFFIX}"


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
    return Opened(case, _home_of(path), None)


def _home_of(draft: Path) -> Path | None:
    home = read_document(draft).belongs_at
    return (draft.parent / home).resolve() if home else None


def open_source(source: Path | Photograph, home: Path | None, kept: Case | None) -> Opened:
    """A photograph with any earlier work on it, else with proposed or ``kept`` measurements."""
    photograph = open_photograph(source) if isinstance(source, Path) else source
    places = [home]
    if photograph.path:
        beside = photograph.path.with_suffix(SUFFIX)
        places += [beside, beside.parent / RESULTS_FOLDER / beside.name]
    found, note = [], ""
    for place in dict.fromkeys(p.resolve() for p in places if p and p.exists()):
        try:
            case = read_case(place, photograph)
            found.append(_with_draft(Opened(case, place, case), photograph))
        except VesselError as error:
            if home and place == home.resolve():
                raise
            note = f"{error} That case file was left as it is."
    for draft in drafts_folder().glob(f"{photograph.checksum[:24]}-*{SUFFIX}"):
        with suppress(VesselError):
            owner = _home_of(draft)
            if None in (home, owner) or owner == home:  # not a draft for some other folder's case
                found.append(Opened(read_case(draft, photograph), owner, None, RESTORED))
    if found:
        best = next((opened for opened in found if opened.case.record.holds_work), found[0])
        return best if home in (None, best.home) else Opened(best.case, home, None, best.note)
    return _with_draft(_fresh(photograph, home, kept, note), photograph)


def _fresh(photograph: Photograph, home: Path | None, kept: Case | None, note: str) -> Opened:
    fov = find_fov(photograph.pixels)
    if kept and kept.fov.shape == fov.shape:
        before = kept.record.measurements
        measured = propose(photograph.pixels, fov, before.disc_diameter, before.calibre)
        record = Record(measurements=measured, microns_per_pixel=kept.record.microns_per_pixel)
    else:
        record = Record(measurements=propose(photograph.pixels, fov))
        if kept:
            note = "This photograph is another size, so the kept measurements were not used."
    return Opened(Case(photograph, fov, record), home, None, note)


def _with_draft(opened: Opened, photograph: Photograph) -> Opened:
    path = draft_path(photograph, opened.home)
    if not path.exists():
        return opened
    try:
        case = read_case(path, photograph)
    except VesselError as error:
        aside = path.replace(path.with_suffix(".unreadable"))
        return Opened(opened.case, opened.home, opened.saved, f"{error} It is now {aside}.")
    return Opened(case, opened.home, opened.saved, RESTORED)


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
