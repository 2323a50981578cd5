"""Where the panel's cases come from and go to."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from napari_vesselcrf.anatomy.fov import find_fov
from napari_vesselcrf.anatomy.proposal import propose
from napari_vesselcrf.batch.folder import publish
from napari_vesselcrf.batch.ledger import FILE_NAME, Entry, Ledger, open_ledger
from napari_vesselcrf.batch.outputs import Outputs, packed
from napari_vesselcrf.batch.readings import (
    folder_of_shelf,
    keep_automatic,
    keep_on_shelf,
    reading_path,
)
from napari_vesselcrf.case.analysis import refreshed
from napari_vesselcrf.case.archive import SUFFIX, Archive
from napari_vesselcrf.case.case import Case
from napari_vesselcrf.case.file import pack, unpack, write_case
from napari_vesselcrf.case.inspection import Inspection
from napari_vesselcrf.case.measures import Measures, measure
from napari_vesselcrf.case.record import Record
from napari_vesselcrf.case.writer import store, stored
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.gui.drafts import draft_path, drafts_folder, drafts_of, home_of
from napari_vesselcrf.io.files import checksum, followed
from napari_vesselcrf.io.images import Photograph, open_photograph
from napari_vesselcrf.io.names import person
from napari_vesselcrf.io.recognition import stem_of
from napari_vesselcrf.model.roles import Models
from napari_vesselcrf.study.listing import RESULTS_FOLDER
from napari_vesselcrf.study.regrading import regrading_at, untouched

RESTORED = "Your unsaved work on this photograph is back."


@dataclass(frozen=True)
class Opened:
    """A case, and how it stands to the disk."""

    case: Case
    home: Path | None  # the case file that Save writes to
    saved: Case | None  # what that file holds
    note: str = ""
    measures: Measures | None = None  # if they were taken ahead of need
    inspection: Inspection | None = None  # likewise
    is_first_result: bool = False  # automatic, and stored nowhere yet
    settling: str = ""  # if it is open to settle a disagreement, the shelf that it comes from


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


def open_masked(source: Path, home: Path, kept: Case | None, models: Models) -> Opened:
    """A photograph with the work of the round whose shelf ``home`` is on, and with no other."""
    photograph, folder = open_photograph(source), home.parents[2]
    found = (home, Archive.read(home)) if home.exists() else None
    if found := found or untouched(folder, home.stem, photograph.checksum):
        case = unpack(found[1], found[0], photograph)
        return _with_draft(Opened(case, home, case))
    opened = _fresh(photograph, home, kept, models, "")
    if first := stored(Outputs(folder, home.stem).case):  # a scale is the camera's, not a reading
        scaled = opened.case.noting(microns_per_pixel=first.document.record.microns_per_pixel)
        opened = replace(opened, case=scaled)
    return _with_draft(opened)


def open_to_settle(photograph: Photograph, home: Path, shelf: str = "") -> Opened:
    """One of a photograph's readings, to go in place of its own case. Only an edit is saved."""
    with open_ledger(home.parent) as ledger:
        readings, in_results = ledger.readings_of(home.stem), ledger.shelf_in_results(home.stem)
    people = [name for name, row in readings.items() if row["round"]]
    chosen = shelf or (in_results if in_results in people else people[0])
    path = reading_path(home.parent, chosen, home.stem)
    case = unpack(Archive.read(path), path, photograph)
    if present := stored(home):
        case.lineage[str(home)] = present.fingerprint
    if readings[chosen]["reading"] != "settled":
        case = case.noting(mark="")
    opened = Opened(case, home, case)
    return replace(opened if shelf else _with_draft(opened), settling=chosen)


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


def output_folder(path: Path) -> Path | None:
    """The folder whose tables a case file belongs in, as its own case or as a reading."""
    return path.parent if (path.parent / FILE_NAME).exists() else folder_of_shelf(path.parent)


def keep_first_result(case: Case, home: Path, previous: Measures | None) -> None:
    """Keep the automatic result that a person is about to work on, to compare theirs with."""
    if folder := output_folder(home):
        with open_ledger(folder) as ledger:
            keep_automatic(ledger, home.stem, packed(case, ledger.folder, previous)[0])


def save(
    case: Case, path: Path, previous: Measures | None, models: Models, *, settles: bool = False
) -> list[str]:
    """Save a case; in an output folder, with its files and its row, for the tables to follow.

    Returns
    -------
    list of str
        What the user must know, although the case was saved.
    """
    if folder := output_folder(path):
        with open_ledger(folder) as ledger:
            if entry := ledger.entry(path.stem):
                case = _fit_for(entry, case, models)
                if folder != path.parent:
                    return _about(_save_masked(ledger, path, case, previous))
                staged = Outputs(ledger.folder, entry.output).stage(case, previous=previous)
                seen = case.lineage.values()
                other = publish(ledger, entry.output, staged, seen=seen, settles=settles)
                case.lineage[str(path.resolve())] = staged.fingerprint
                return _about(other)
    return _save_alone(case, path, previous)


def _fit_for(entry: Entry, case: Case, models: Models) -> Case:
    with suppress(OSError):
        if checksum(entry.source) != case.photograph.checksum:
            raise VesselError(
                f"{entry.output}{SUFFIX} belongs to {entry.label}; choose another name."
            )
    with suppress(VesselError):  # a stale case is still saved, and its row says so
        return refreshed(case, models)
    return case


def _save_masked(ledger: Ledger, path: Path, case: Case, previous: Measures | None) -> Path | None:
    plan = regrading_at(path.parent)
    if plan is None or person(case.record.grader) not in ("", person(plan.grader)):
        raise VesselError(
            f"That file is the record of a reading, and stays as it is. Open {ledger.folder} to "
            "work on the photograph, or use Save as."
        )
    archive = packed(case.noting(grader=plan.grader), ledger.folder, previous)[0]
    other = keep_on_shelf(ledger, path.stem, archive, plan.reading, [*case.lineage.values()])
    case.lineage[str(path.resolve())] = archive.fingerprint
    return other


def _save_alone(case: Case, path: Path, previous: Measures | None) -> list[str]:
    summary = measure(case, previous).summary.values if case.arteries else None
    present = stored(path)
    earlier = present.document.record.grader if present else ""
    if person(earlier) in ("", person(case.record.grader)):
        return _about(write_case(path, case, summary))
    archive = pack(case, path.parent, summary)
    other = store(path, archive, seen=())
    case.lineage[str(path.resolve())] = archive.fingerprint
    return [f"Yours is saved, and the reading by {earlier} is now {other.name}."] if other else []


def _about(other: Path | None) -> list[str]:
    if other is None:
        return []
    return [f"Someone else had changed this case. Yours is saved, and theirs is now {other.name}."]
