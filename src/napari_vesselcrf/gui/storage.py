"""Where the panel's cases come from and go to."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from napari_vesselcrf.anatomy.fov import find_fov
from napari_vesselcrf.anatomy.proposal import propose
from napari_vesselcrf.batch.folder import publish, write_summaries
from napari_vesselcrf.batch.ledger import FILE_NAME, Entry, Ledger, open_ledger
from napari_vesselcrf.batch.outputs import Outputs
from napari_vesselcrf.case.analysis import refreshed
from napari_vesselcrf.case.archive import SUFFIX, Archive
from napari_vesselcrf.case.case import Case
from napari_vesselcrf.case.file import unpack, write_case
from napari_vesselcrf.case.measures import Measures, measure
from napari_vesselcrf.case.record import Record
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.gui.drafts import draft_path, drafts_folder, drafts_of, home_of
from napari_vesselcrf.io.files import checksum, followed
from napari_vesselcrf.io.images import Photograph, open_photograph
from napari_vesselcrf.io.recognition import stem_of
from napari_vesselcrf.model.roles import Models

RESULTS_FOLDER = "vesselcrf-results"
RESTORED = "Your unsaved work on this photograph is back."


@dataclass(frozen=True)
class Opened:
    """A case, and how it stands to the disk."""

    case: Case
    home: Path | None  # the case file that Save writes to
    saved: Case | None  # what that file holds
    note: str = ""


def case_beside(photograph: Path) -> Path:
    """Where a photograph's own case is saved unless the user chooses otherwise."""
    return photograph.with_name(stem_of(photograph) + SUFFIX)


def open_case(path: Path, photograph: Path | None = None) -> Opened:
    """A case file or a draft. ``photograph`` says where its photograph has moved to."""
    archive = Archive.read(path)
    case = unpack(archive, path, photograph)
    if path.parent == drafts_folder():
        return Opened(case, home_of(archive), None)
    return _with_draft(Opened(case, path.resolve(), None if photograph else case))


def open_source(
    source: Path | Photograph, home: Path | None, kept: Case | None, models: Models
) -> Opened:
    """A photograph with any earlier work on it, else with proposed or ``kept`` measurements.

    With a ``home`` in a results folder, that folder's case is the only one. If it has none yet,
    it starts from work on the photograph that belongs to no other folder.
    """
    photograph = open_photograph(source) if isinstance(source, Path) else source
    if home and home.exists():
        archive = Archive.read(home)
        if archive.document.record.holds_work or archive.document.checksum == photograph.checksum:
            case = unpack(archive, home, photograph)
            return _with_draft(Opened(case, home, case))
    notes: list[str] = []
    found = None
    for opened in _earlier_work(photograph, home, notes):
        if opened.case.record.holds_work:
            found = opened
            break
        found = found or opened
    if found:
        return found if home in (None, found.home) else Opened(found.case, home, None, found.note)
    return _with_draft(_fresh(photograph, home, kept, models, " ".join(notes)))


def _earlier_work(photograph: Photograph, home: Path | None, notes: list[str]) -> Iterator[Opened]:
    """The likeliest first. What cannot be read is explained in ``notes``."""
    places = []
    if path := photograph.path:
        places = [case_beside(path), path.with_suffix(SUFFIX)]  # the second is 0.1's name for 1.2.3
        places += [] if home else [path.parent / RESULTS_FOLDER / places[0].name]
    own = [draft_path(photograph, home)] if home and draft_path(photograph, home).exists() else []
    yield from _drafted(own, photograph, home)
    for place in dict.fromkeys(place.resolve() for place in places if place.exists()):
        try:
            archive = Archive.read(place)
            if archive.document.checksum == photograph.checksum or place == places[0].resolve():
                case = unpack(archive, place, photograph)
                yield _with_draft(Opened(case, place, case))
        except VesselError as error:
            notes.append(f"{error} That case file was left as it is.")
    yield from _drafted(list(drafts_of(photograph)), photograph, home)


def _drafted(paths: list[Path], photograph: Photograph, home: Path | None) -> Iterator[Opened]:
    for path in paths:
        with suppress(VesselError):
            archive = Archive.read(path)
            owner, same_file = home_of(archive), _is_of_this_file(archive, photograph)
            if (home and owner == home) or (same_file and None in (home, owner)):
                yield Opened(unpack(archive, path, photograph), owner, None, RESTORED)


def _is_of_this_file(draft: Archive, photograph: Photograph) -> bool:
    """A copy of a photograph must not take the work, and the home, of one that is still there."""
    if draft.document.photograph is None or photograph.path is None:
        return True
    recorded = followed(draft.document.photograph, drafts_folder().resolve())
    return not recorded.exists() or recorded.samefile(photograph.path)


def _fresh(
    photograph: Photograph, home: Path | None, kept: Case | None, models: Models, note: str
) -> Opened:
    fov = find_fov(photograph.pixels)
    if kept and kept.fov.shape == fov.shape:
        measured = propose(photograph.pixels, fov, models, *kept.record.measurements.known_lengths)
        record = Record(measurements=measured, microns_per_pixel=kept.record.microns_per_pixel)
    else:
        record = Record(measurements=propose(photograph.pixels, fov, models))
        if kept:
            note = "This photograph is another size, so the kept measurements were not used."
    return Opened(Case(photograph, fov, record), home, None, note)


def _with_draft(opened: Opened) -> Opened:
    path = draft_path(opened.case.photograph, opened.home)
    if not path.exists():
        return opened
    try:
        archive = Archive.read(path)
        if opened.home is None and not _is_of_this_file(archive, opened.case.photograph):
            return opened
        case = unpack(archive, path, opened.case.photograph)
    except VesselError as error:
        aside = path.replace(path.with_suffix(".unreadable"))
        return replace(opened, note=f"{error} It is now {aside}.")
    saved = opened.saved and replace(opened.saved, lineage=case.lineage)  # Undo leads back to it
    return Opened(case, opened.home, saved, RESTORED)


def save(case: Case, path: Path, previous: Measures | None, models: Models) -> list[str]:
    """Save a case; in a results folder, with its mask, its tables and its row.

    Returns
    -------
    list of str
        What the user must know, although the case was saved.
    """
    if (path.parent / FILE_NAME).exists():
        with open_ledger(path.parent) as ledger:
            if entry := ledger.entry(path.stem):
                return _save_in_folder(ledger, entry, case, previous, models)
    summary = measure(case, previous).summary.values if case.arteries else None
    return _about(write_case(path, case, summary))


def _save_in_folder(
    ledger: Ledger, entry: Entry, case: Case, previous: Measures | None, models: Models
) -> list[str]:
    with suppress(OSError):
        if checksum(entry.source) != case.photograph.checksum:
            raise VesselError(
                f"{entry.output}{SUFFIX} belongs to {entry.label}; choose another name."
            )
    outputs = Outputs(ledger.folder, entry.output)
    with suppress(VesselError):  # a stale case is still saved, and its row says so
        case = refreshed(case, models)
    staged = outputs.stage(case, previous=previous)
    problems = _about(publish(ledger, entry.output, staged, seen=case.lineage.values()))
    case.lineage[str(outputs.case)] = staged.fingerprint
    try:
        write_summaries(ledger)
    except VesselError as error:
        problems.append(f"The case is saved, and the table will follow at the next save. {error}")
    return problems


def _about(other: Path | None) -> list[str]:
    if other is None:
        return []
    return [f"Someone else had changed this case. Yours is saved, and theirs is now {other.name}."]
